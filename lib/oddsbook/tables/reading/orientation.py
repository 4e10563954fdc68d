"""Whether a table runs down the page or across it, and whether a first row of numbers is its header."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

from oddsbook.errors import OddsbookError
from oddsbook.tables.reading.cells import AMOUNTS, Role, is_number, role
from oddsbook.tables.reading.columns import SAMPLE_COLUMNS, SAMPLE_ROWS, THROWN, Column
from oddsbook.tables.reading.grid import Grid, Row, first_cell, trimmed
from oddsbook.tables.reading.layout import Layout, find_layout
from oddsbook.tables.reading.slips import is_slip


class Orientation(NamedTuple):
    """One way that a table may lie."""

    layout: Layout
    #: The kind of table that it must then be, if that is known.
    kind: str | None
    #: The option that picks it from among the others, if there are any.
    option: str = ""
    #: Whether it may stand until somebody chooses.
    may_stand: bool = True


def _names_head_counts(top: Row, below: list[Row]) -> bool:
    """Names of outcomes above nothing but numbers head their counts.

    Heads,Tails ⏎ 27,33 → counts of 60
    """
    is_counts = all(any(map(is_number, row)) for row in below)
    return is_counts and not any(map(is_number, top))


def _has_headings_down_the_side(layout: Layout, rows: list[Row]) -> bool:
    """A few rows that start with headings, of a numbering or of outcomes and counts, are columns.

    face,1,2 ⏎ count,22,18 → counts of 40
    """
    first, second, *_ = labels = list(map(first_cell, rows))
    keys = Column(0, first, list(filter(is_number, rows[0])))
    is_labelled = len(rows) <= 4 and first != second and not any(map(layout.is_value, labels))
    is_keyed = keys.role in (Role.SERIAL, *THROWN) and keys.steps > 2
    is_counted = keys.role not in AMOUNTS and role(second) in AMOUNTS
    return is_labelled and (is_keyed or is_counted)


def _turned(layout: Layout, is_sure: bool = False) -> Grid | None:
    """Return a table that runs across the page as one that runs down it, and None for any other."""
    grid = layout.grid
    rows = grid.rows if len(grid.lines) < SAMPLE_ROWS else []
    wide = {at: row for at, row in enumerate(rows) if sum(map(layout.is_value, row[:SAMPLE_COLUMNS])) > 1}
    if len(wide) < 2:
        return None
    top, *below = wide.values()
    if not (is_sure or _names_head_counts(top, below) or _has_headings_down_the_side(layout, [top, *below])):
        return None
    others = [f"{grid.place(at)}, outside the table" for at, row in enumerate(rows) if row and at not in wide]
    lines = list(zip_longest(*wide.values(), fillvalue=""))
    return replace(grid, lines=lines, cut=trimmed, across=True, passed_over=(*grid.passed_over, *others))


def _may_be_headings(layout: Layout, top: Column) -> bool:
    """With no other headings, a first row of 1, 2, 3 may list the faces, or number the columns.

    1 2 3 4 5 6 ⏎ 20 18 22 19 21 20 → log of 12 or counts of 120 or log of 6
    """
    lead = layout.columns[0]
    if len(layout.rows) == 1 or layout.grid.label or any(each.heading for each in layout.columns):
        return False
    if top.numbers == [0, 1]:
        return not (lead.cells[0] and lead.counts_up)
    return top.numbers == [0] or (top.is_sorted and top.run > 2)


def _is_index_under_a_corner(lead: Column) -> bool:
    """An empty corner above a numbering shows that the first row is a header.

    ,0 ⏎ 0,3 ⏎ 1,5 ⏎ 2,3  with kind=log → log of 3
    """
    return lead.counts_up and not lead.cells[0]


def _could_be_luck(layout: Layout, top: Column) -> bool:
    """A short run such as 1, 2, 3 may well have been thrown, so taking it for data is the default.

    1 2 3 ⏎ 4 4 1 ⏎ 4 1 6 → log of 9, or else log of 6 or log of 2 or log of 2 or log of 2
    """
    return top.steps < (3 if len(layout.rows) == 2 else 4)


def _rows_are_named(lead: Column) -> bool:
    """Under a row of faces, rows that start with a name may each hold one pupil's counts.

    Name,1,2,3 ⏎ Ann,9,7,8 ⏎ Bo,7,9,8  with dice=d3
    → counts of 48, or else counts of 24 or counts of 24, with a warning
    """
    return bool(lead.sample) and not lead.has_numbers


def orientations(
    grid: Grid, names: Mapping[str, Any], kind: str | None, header: bool | None, by: object
) -> Iterator[Orientation]:
    """Yield each way that a table may lie, given the options of `read_table`."""
    try:
        layout = find_layout(_turned(Layout(grid, names)) or grid, names)
    except OddsbookError:
        promised = find_layout(grid, names, header)  # Its headings may only have looked like a slip.
        if not (header and is_slip(promised, tuple(each.heading for each in promised.columns))):
            raise
        yield Orientation(promised, kind)
        return
    lead = layout.columns[0]
    top = Column(0, "", [each.cells[0] for each in layout.columns if is_number(each.cells[0])])
    is_open = header is None and _may_be_headings(layout, top)
    is_named_by_option = lead.cells[0].casefold() == str(by).casefold()
    if is_open and (_is_index_under_a_corner(lead) or is_named_by_option):
        header = True
        is_open = False
    if is_open:
        yield Orientation(layout, kind, "header=False", _could_be_luck(layout, top))
    elif not header:
        yield Orientation(layout, kind)
        return

    option = "header=True" if is_open else ""
    across = _turned(layout, is_sure=True) if top.steps else None
    if across and (len(layout.rows) == 2 or kind == "counts"):
        yield Orientation(find_layout(across, names), kind, option, not is_open)
        return
    if across and not kind and _rows_are_named(lead):
        yield Orientation(find_layout(across, names), "counts", option, may_stand=False)
    yield Orientation(find_layout(grid, names, header=True), kind, option, not is_open)
