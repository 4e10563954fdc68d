"""Throws of several dice or pupils in one table: reading each group alone, and seeing when that is wanted."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from oddsbook.errors import OddsbookError
from oddsbook.limits import MAX_TABLE_COLUMNS
from oddsbook.tables.reading.cells import Role, is_date
from oddsbook.tables.reading.columns import BEYOND_LUCK, THROWN, Column, is_long_numbering
from oddsbook.tables.reading.layout import Layout
from oddsbook.tables.reading.readings import list_readings, lists_faces, valued_columns
from oddsbook.tables.reading.table_reading import Possible, TableReading

_GROUP_HEADING = re.compile(
    r"(?i)(?:dic?e|coin|pupil|student|player|person|character|thrower|roller|user|group|team|class|colou?r)"
    r"[ _]?(?:id|name|no\.?|number|#)?|name|who"
)
_MOST_NAMED = 3


def grouping(layout: Layout, by: object) -> str | Column:
    """Return what the option `by` means in a table, which may have been turned."""
    word = str(by).strip().casefold()
    if word in ("columns", "rows"):
        return "columns" if word == f"{layout.grid.column_word}s" else "rows"
    column, *others = layout.find(by)
    if others:
        raise OddsbookError("by= takes one column, or 'columns' for a group in each column.")
    if layout.grid.across and column.number == 1:  # Its heading stood above the names of the file's rows.
        return "columns"
    column.role = Role.ASIDE
    return column


def _is_numbering(column: Column) -> bool:
    """Only a first column, or one headed "Throw", is a numbering here. A pupil may well write 1, 2, 3, 4.

    Throw,Ann,Bo ⏎ 1,1,5 ⏎ 2,2,5 ⏎ 3,3,1  with by=columns, kind=log → log of 6
    """
    may_be_a_pupil = column.heading.upper() == "I" or column.is_numbered
    if column.role in (Role.SERIAL, Role.ROLL) and not may_be_a_pupil:
        return column.steps > 0 or (column.is_distinct and column.size > BEYOND_LUCK)
    return column.number == 1 and column.counts_up and column.steps > 0


def _is_no_group(column: Column) -> bool:
    """Totals, dates and the pupils' own numbers are no throws. But one letter, such as P or N, is a name.

    Face,N,P,Total ⏎ 1,3,4,7 ⏎ 2,5,5,10  with by=columns → counts of 17
    """
    is_aside = column.role in (Role.ASIDE, Role.CUMULATIVE, Role.PERCENT) and not column.is_numbered
    return is_aside or column.is_sum or bool(_GROUP_HEADING.fullmatch(column.heading))


def _may_list_outcomes(lead: Column) -> bool:
    """A first column with nothing twice may list the outcomes, unless it is headed as a numbering.

    Roll,Ann,Bo ⏎ 1,3,4 ⏎ 2,5,5  with by=columns → counts of 17 or log of 4
    """
    is_serial = lead.role is Role.SERIAL or (lead.heading.lower() == "throw" and is_long_numbering(lead))
    is_listed = lead.is_sorted or lead.role in THROWN or not lead.has_numbers
    return lead.is_distinct and is_listed and not is_serial


def _side_by_side(layout: Layout, kind: str | None, by: object) -> list[TableReading]:
    """Return the readings that take every column for the same sort of thing: all counts, or all throws."""
    found = valued_columns(layout)
    peers = tuple(each for each in found if not (each is by or _is_no_group(each) or _is_numbering(each)))
    if not peers:
        return []
    lead = found[0]
    amounts = tuple(each for each in peers if each is not lead)
    tally = TableReading(layout, amounts, lead, is_plain=True)
    log = TableReading(layout, peers, is_default=is_long_numbering(lead), is_plain=True)
    can_be_tally = by == "columns" and bool(amounts)
    if kind in ("counts", "shares"):
        return [tally] if can_be_tally else []
    if kind or not can_be_tally or not _may_list_outcomes(lead):
        return [log]
    return [tally] if lists_faces(lead) else [tally, log]


def grouped_readings(
    layout: Layout, kind: str | None, told: list[Column], can_give: Possible
) -> list[TableReading]:
    """Return the readings of a table that can be parted into groups."""
    by = layout.by
    if told or (isinstance(by, Column) and not by.is_distinct):
        return [each for each in list_readings(layout, kind, told, can_give) if not each.whole]
    return _side_by_side(layout, kind, by)


def _column_name(reading: TableReading, column: Column) -> str:
    """Name a column by its heading, or by its place if that does not tell it from the others."""
    if column.heading and sum(each.heading == column.heading for each in reading.columns) == 1:
        return column.heading
    return f"{column.heading} {reading.layout.grid.column_word} {column.number}".strip()


def _row_names(reading: TableReading) -> Sequence[str]:
    """Name each row's group. Rows that are groups go by a spare column that differs in each, or by place."""
    layout = reading.layout
    if isinstance(layout.by, Column):
        return layout.by.cells
    for each in reading.unused:
        if len(each.texts) == len(layout.rows):
            return each.cells
    return list(map(layout.grid.place, layout.rows))


def _places(reading: TableReading) -> dict[str, list[int]]:
    """Return the places of each group's rows. Names may differ in letter case, and the first is kept."""
    layout = reading.layout
    spellings: dict[str, str] = {}
    places = defaultdict(list)
    for at, name in enumerate(_row_names(reading)):
        places[spellings.setdefault(name.casefold(), name)].append(at)
    for at in places.pop("", ()):
        if any(each.cells[at] for each in reading.columns):
            raise layout.error(at, "this row names no group. Fill in the name on every row.")
    if len(places) > MAX_TABLE_COLUMNS:
        raise OddsbookError(
            f"{layout.grid.name} passes the limit of {MAX_TABLE_COLUMNS:,} groups. Check by=."
        )
    return places


def split(reading: TableReading) -> dict[str, TableReading]:
    """Return each group's part of a reading, by the group's name. A group with no cell filled is left out."""
    if reading.layout.by == "columns":
        return {_column_name(reading, each): replace(reading, columns=(each,)) for each in reading.columns}
    parts = {}
    for name, places in _places(reading).items():
        layout = reading.layout.only(places)
        columns = [layout.columns[each.number - 1] for each in reading.columns]
        if filled := tuple(each for each in columns if each.sample):
            keys = reading.keys and layout.columns[reading.keys.number - 1]
            parts[name] = replace(reading, layout=layout, columns=filled, keys=keys)
    return parts


def _names_groups(column: Column) -> bool:
    """A column headed "Die" or "Name" names groups, if several names stand in it and most do so often.

    Name,Result ⏎ A,1 ⏎ A,1 ⏎ A,2 ⏎ A,1 ⏎ A,3 ⏎ B,6 ⏎ B,5 ⏎ B,6 ⏎ B,6 ⏎ B,4 → log of 10, with a warning
    """
    if not _GROUP_HEADING.fullmatch(column.heading):
        return False
    groups = len(set(map(str.casefold, column.texts)))
    return 1 < groups <= column.texts.total() / BEYOND_LUCK


def _has_a_row_for_each(lead: Column, reading: TableReading) -> bool:
    """Long rows of throws that each start with a name of their own are one pupil's each.

    Ann,3,4,1,1,6 ⏎ Bo,2,2,5,6,1 → log of 10, with a warning
    """
    is_named = not lead.has_numbers or bool(_GROUP_HEADING.fullmatch(lead.heading))
    is_names = is_named and lead.size > 1 and lead.is_distinct and not is_date(lead.sample[0])
    return is_names and lead not in reading.used and len(reading.columns) >= BEYOND_LUCK


def _are_peers(columns: tuple[Column, ...]) -> bool:
    """Columns whose headings all say the same sort of thing, or nothing that we know, are one pupil's each.

    Ann,Bo ⏎ 3,4 ⏎ 3,1 → counts of 6 or log of 4 or log of 2 or log of 2, with a warning
    """
    roles = {(each.role, each.family) for each in columns if len(each.heading) > 1}
    is_named = all(each.heading and not each.heading.isdigit() for each in columns)
    return len(columns) > 1 and is_named and len(roles) <= 1 and columns[0].role is not Role.SHARE


def _offer(what: str, names: list[str], by: str) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    listed = ", ".join(name[:40] for name in names[:_MOST_NAMED])
    return f"{what} {listed}{more}. Pooling can hide a bad die, so test each alone with by={by!r}."


def offer(reading: TableReading, is_told: bool, is_settled: bool) -> str:
    """Offer `by` where a table plainly holds groups.

    A reader who `is_told` us the kind or the columns has seen how the table lies. Two columns are no groups
    where the table `is_settled` on one reading.
    """
    layout = reading.layout
    for each in reading.unused:
        if _names_groups(each):
            return _offer(
                f"The column {each.heading} names the groups", [*each.texts], layout.reference(each)
            )
    if is_told:
        return ""
    column, row = ("row", "column") if layout.grid.across else ("column", "row")
    if _has_a_row_for_each(layout.columns[0], reading):
        return _offer(f"There is a {row} for each of", layout.columns[0].sample, f"{row}s")
    peers = _side_by_side(layout, None, "columns")[-1:]
    if peers and _are_peers(peers[0].columns) and (len(peers[0].columns) > 2 or not is_settled):
        return _offer(f"There is a {column} for each of", [c.heading for c in peers[0].columns], f"{column}s")
    return ""
