"""Where the table lies in a file: its columns, and the titles and notes around them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, dropwhile, islice, pairwise, takewhile, zip_longest
from typing import Any

from oddsbook.errors import OddsbookError, quoted
from oddsbook.limits import MAX_TABLE_CELLS, MAX_TABLE_COLUMNS
from oddsbook.tables.reading.cells import Role, has_digit, is_aside, is_comment, is_number, is_run, is_spoilt
from oddsbook.tables.reading.columns import SAMPLE_COLUMNS, SAMPLE_ROWS, Column
from oddsbook.tables.reading.grid import LIST, Grid, Pieces, Row, cell, choices, first_cell
from oddsbook.tables.reading.headers import find_header, headings_of
from oddsbook.tables.reading.slips import has_a_spoilt_value, is_slip


def _uncommented(row: Row) -> Iterator[str]:
    return takewhile(lambda text: not is_comment(text), row)


def _is_a_player(row: Row) -> bool:
    """Max is a player if his row is full, and otherwise the largest throw.

    player,roll ⏎ Ann,3 ⏎ Max,6 → log of 2
    """
    return first_cell(row) == "Max" and all(row)


@dataclass(eq=False)
class Layout:
    """A table in its grid. A row that is not blank is its header, one of its `rows`, or among `others`."""

    grid: Grid
    #: From each spelling of a named outcome to the outcome.
    names: Mapping[str, Any]
    #: The indices of the columns that hold most of the values.
    main: Sequence[int] = ()
    rows: Sequence[int] = ()
    columns: list[Column] = field(default_factory=list)
    #: The indices of the rows that are passed over, under what each is taken for.
    others: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    #: What the reader should be warned of, however the table is read.
    caution: str = ""
    #: What parts it into groups, if anything: its "columns", its "rows", or the column that names them.
    by: str | Column | None = None
    #: Whether a default reading of it may stand until somebody chooses which way the table lies.
    may_stand: bool = True

    def name(self, text: str) -> Any:
        """Return the outcome that a cell names, in any letter case, or None."""
        bare = text.removeprefix("'")
        return self.names.get(bare, self.names.get(bare.casefold(), self.names.get(text)))

    def is_value(self, text: str) -> bool:
        """Say whether a cell holds a number or names an outcome."""
        return is_number(text) or self.name(text) is not None or ("h" in self.names and bool(is_run(text)))

    def is_data(self, row: Row) -> bool:
        """Say whether a row holds values, and is no comment, total or the like."""
        label = first_cell(row)
        return self.is_value(label) or (
            (not is_aside(label) or _is_a_player(row)) and any(map(self.is_value, _uncommented(row)))
        )

    def in_line(self, row: Row) -> list[str]:
        """Return the cells of a row that lie in the `main` columns."""
        return [cell(row, at) for at in self.main]

    def find(self, wanted: object) -> list[Column]:
        """Return a column by its heading or its number from 1, or several that commas part."""
        text = str(wanted).strip().casefold()
        headed = [each for each in self.columns if each.heading.casefold() == text and type(wanted) is str]
        if found := headed or [each for each in self.columns if str(each.number) == text]:
            return found[:1]
        if "," in text:
            return list(dict.fromkeys(chain.from_iterable(map(self.find, text.split(",")))))
        known = choices(each.heading or each.number for each in self.columns)
        raise OddsbookError(f"{self.grid.name} has no column {quoted(wanted)}. Give one of {known}.")

    def error(self, place: int, problem: str) -> OddsbookError:
        """Return the error for a problem in one row, given by its place in the table."""
        return self.grid.error(self.rows[place], problem)

    def reference(self, column: Column) -> str:
        """Name a column so that `find` finds it again."""
        is_plain = re.fullmatch(r"\w[\w .]{0,30}", column.heading) and self.find(column.heading) == [column]
        return column.heading if is_plain else str(column.number)

    def only(self, places: list[int]) -> "Layout":
        """Return the table with only some of its rows, given by their places in it."""
        columns = []
        for each in self.columns:
            cells = (
                each.cells[places] if isinstance(each.cells, Pieces) else [each.cells[at] for at in places]
            )
            columns.append(Column(each.number, each.heading, cells))
            columns[-1].role = each.role
        rows = [self.rows[at] for at in places]
        return Layout(self.grid, self.names, self.main, rows, columns, caution=self.caution)

    def where(self, heading: str, wanted: str) -> "Layout":
        """Keep the rows in which a column holds a given text, in any letter case."""
        chosen = self.find(heading)[0]
        places = [at for at, text in enumerate(chosen.cells) if text.casefold() == wanted.strip().casefold()]
        if not places:
            seen = choices(chosen.texts, 8)
            raise OddsbookError(f"{self.grid.name} has {seen} under {quoted(heading)}, not {quoted(wanted)}.")
        kept = self.only(places)
        kept.columns[chosen.number - 1].role = Role.ASIDE
        left = sorted(set(self.rows).difference(kept.rows))
        kept.others |= {**self.others, f"where {heading} is not {wanted}": left}
        return kept


def _plain_columns(layout: Layout, span: range, header: Row) -> Sequence[Sequence[str]]:
    """Cut a long file into columns in one go, which is many times faster, if no line is out of the way."""
    grid = layout.grid
    lines = grid.lines[span.start : span.stop]
    if not isinstance(lines, Pieces) or grid.label or grid.separator not in ",;\t ":
        return []
    block = lines.data[lines.starts[0] : lines.ends[-1]]
    is_free = grid.separator == " " and (block.translate(None, b"0123456789 \n") or b"  " in block)
    if is_free or b"#" in block or not (columns := lines.cut(grid.separator)):
        return []
    edges = lines.codes[columns[0].starts].tobytes() + lines.codes[columns[0].ends - 1].tobytes()
    labels = () if edges.isdigit() and not has_digit(cell(header, 0)[:1]) else columns[0].counts()
    is_ordinary = layout.is_value if 0 in layout.main else lambda text: text and not is_aside(text)
    return columns if all(is_ordinary(text) and text != cell(header, 0) for text in labels) else []


def _repeats_a_title(row: Row, above: list[Row]) -> bool:
    """A line that is a title again, but for its number, begins another sitting of the same table.

    Evening 1 ⏎ 2 5 1 ⏎ Evening 2 ⏎ 4 4 1  with kind=log → log of 6, with a warning
    """
    wording, *titles = (re.sub(r"\d+", "0", " ".join(each)) for each in (row, *above))
    return wording.count("0") == 1 and wording in titles


def _data_rows(layout: Layout, span: range, header: Row) -> dict[int, Row]:
    """Return the rows of data in a span, by their indices. The other rows are passed over, or refused."""
    grid = layout.grid
    body = {}
    above = list(filter(None, map(grid.row, range(span.start))))
    for index in span:
        row = grid.row(index)
        if any(map(is_comment, row)) and row != header and not layout.name(row[0]):
            row = tuple(_uncommented(row))
            layout.others["a remark after the numbers" if any(row) else "a comment"].append(index)
        if layout.is_data(row):
            body[index] = row
        elif row == header or not any(layout.in_line(row)):
            if any(row):
                layout.others["a repeated header" if row == header else "with no throw"].append(index)
        elif _repeats_a_title(row, above):
            layout.others["the title of another part"].append(index)
            layout.caution = (
                f"The parts of the file, such as {quoted(first_cell(row))}, were read as one. "
                "To test one alone, give it a file of its own."
            )
        else:
            raise grid.slip(index, " More numbers follow it, and a second table needs its own file.")
    return body


def _body(layout: Layout, span: range, header: Row) -> tuple[list[int], list[Sequence[str]]]:
    """Return the rows of data in a span, and their columns. A list of throws makes one long column."""
    grid = layout.grid
    body = _data_rows(layout, span, header)
    width = max(map(len, body.values()))
    if grid.label != LIST and width <= MAX_TABLE_COLUMNS and width * len(body) <= MAX_TABLE_CELLS:
        return list(body), list(zip_longest(*body.values(), fillvalue=""))
    if header[1:]:
        raise OddsbookError(
            f"{grid.name} passes the limit of {MAX_TABLE_COLUMNS:,} columns or {MAX_TABLE_CELLS:,} cells. "
            "Save the throws as a bare list."
        )
    lists = {at: list(dropwhile(lambda text: not layout.is_value(text), row)) for at, row in body.items()}
    layout.others["the words before the numbers"] += [at for at in body if len(lists[at]) < len(body[at])]
    return [at for at, row in lists.items() for _ in row], [list(chain.from_iterable(lists.values()))]


def _is_title(layout: Layout, index: int, following: int) -> bool:
    """A row with a number in it is a title if it is not full, and starts with words or has words beneath it.

    Class,7 ⏎ 1,20 ⏎ 2,30 → counts of 50, or else log of 2 or log of 4
    """
    cells = layout.in_line(layout.grid.row(index))
    lead = cells[0]
    is_full = all(map(layout.is_value, cells))
    is_worded = bool(lead) and not layout.is_value(lead) and not is_spoilt(lead)
    return not is_full and (is_worded or any(map(layout.grid.row, range(index + 1, following))))


def _why_no_data(grid: Grid) -> OddsbookError:
    """Say what a file holds in place of rows of numbers. Its last lines are the least likely to be titles."""
    lines = {at: " ".join(_uncommented(row)).strip() for at, row in enumerate(grid.rows)}
    if numbered := [at for at, text in lines.items() if has_digit(text)]:
        return grid.error(
            numbered[-1],
            f"{quoted(lines[numbered[-1]])} is not a row of numbers. "
            "Part the numbers with commas or spaces, as in 1,8 for an outcome and its count.",
        )
    words = " ".join(lines.values()).split()
    is_header_alone = sum(map(bool, lines.values())) <= 1 and len(set(words)) == len(words)
    if not is_header_alone:
        return OddsbookError(
            f"{grid.name} holds words such as {quoted(words[-1])}, and no numbers. If they are outcomes, "
            "head them 'result', or give the dice that name them, as die(['red', 'black']) does in Python."
        )
    return OddsbookError(f"{grid.name} holds no rows of numbers. Check that it is the right file.")


def find_layout(grid: Grid, names: Mapping[str, Any], header: bool | None = None) -> Layout:
    """Find the one table in a grid. With `header`, its first row that holds a number is its header."""
    layout = Layout(grid, names)
    indices = range(len(grid.lines))
    data = (item for item in enumerate(map(grid.cut, grid.lines)) if layout.is_data(item[1]))
    top = dict(islice(data, SAMPLE_ROWS))
    corner = chain.from_iterable(enumerate(row[:SAMPLE_COLUMNS]) for row in top.values())
    filled = Counter(at for at, text in corner if layout.is_value(text))
    if not filled:
        raise _why_no_data(grid)
    layout.main = sorted(at for at, count in filled.items() if 2 * count >= max(filled.values()))

    first = next((at for at, following in pairwise(top) if not _is_title(layout, at, following)), max(top))
    heads = find_header(layout, first, is_promised=bool(header))
    headings = headings_of(heads)
    if header and first < max(top) and not (heads and is_slip(layout, headings)):
        if all(layout.in_line(headings)):
            layout.caution = (
                f"The numbers on {grid.place(first)} were dropped as a heading, because of header=True. "
                "But words already head every column, so leave that out if they are throws."
            )
        heads = {first: top[first]}
        headings = top[first]
    first = min(index for index in top if index > max(heads, default=first - 1))
    last = next(index for index in reversed(indices) if layout.is_data(grid.row(index)))

    for index in filter(grid.row, chain(indices[:first], indices[last + 1 :])):
        row = grid.row(index)
        is_beneath = index == last + 1
        is_in_the_table = is_beneath or max(heads, default=first) < index < first
        is_spoilt_row = is_in_the_table and has_a_spoilt_value(layout, row)
        if index in heads:
            if any(map(is_number, row)):
                layout.others["the headings"].append(index)
        elif is_spoilt_row or (index > max(heads, default=-1) and is_slip(layout, row, is_beneath)):
            raise grid.slip(index)
        else:
            layout.others["a title" if index < first else "a note"].append(index)

    span = indices[first : last + 1]
    plain = _plain_columns(layout, span, headings)
    layout.rows, columns = (span, plain) if plain else _body(layout, span, headings)
    for number, (heading, column) in enumerate(zip_longest(headings, columns, fillvalue=""), 1):
        layout.columns.append(Column(number, heading, column or [""] * len(layout.rows)))
    return layout
