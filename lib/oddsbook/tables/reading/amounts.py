"""What a reading gives: each outcome's count or share, held to the rules of its kind."""

import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal, localcontext
from itertools import accumulate
from typing import Any, NamedTuple

from oddsbook.errors import OddsbookError, quoted
from oddsbook.tables.reading import cells
from oddsbook.tables.reading.cells import Role, is_percentage, is_unclear
from oddsbook.tables.reading.columns import Column
from oddsbook.tables.reading.grid import Grid, cell, first_cell
from oddsbook.tables.reading.layout import Layout
from oddsbook.tables.reading.table_reading import TableReading

_LEAST_SLACK = Decimal("0.01")
_MOST_SLACK = Decimal("0.1")


class Amount(NamedTuple):
    """A count, a share or a total in a tally."""

    row: int
    text: str
    number: Decimal


def _dots_part_thousands(grid: Grid, texts: Collection[str]) -> bool:
    """Among counts, 1.200 has a thousands mark, unless commas part the cells or every number ends in .000.

    face;count ⏎ 1;1.200 ⏎ 2;17 → counts of 1217
    """
    return grid.separator not in ("", ",") and not all(text.endswith(".000") for text in texts)


def decimal_mark(grid: Grid, texts: Collection[str], whole: bool) -> str:
    """Return the decimal mark of a column. If the numbers are `whole`, `1,234` has a thousands mark."""
    if shown := cells.decimal_mark(texts):
        return shown
    unclear = next(filter(is_unclear, texts), "")
    if whole:
        return "," if "." in unclear and _dots_part_thousands(grid, texts) else "."
    return "," if "," in unclear else "."


def _number(grid: Grid, index: int, text: str, mark: str, what: str) -> Decimal:
    if (number := cells.value(text, mark)) is None:
        found = f"{quoted(text)} is not a number" if text else "the cell is empty"
        raise grid.error(index, f"the {what} is missing: {found}. Correct it, or delete the row.")
    if not -cells.LARGEST <= number <= cells.LARGEST:
        raise grid.error(index, f"the {what} {quoted(text)} is past the limit of 2⁶³ − 1.")
    return number


def whole_number(grid: Grid, index: int, text: str, mark: str, what: str) -> int:
    """Return the whole number in a cell of row `index`, or say that it is not the `what` it should be."""
    number = _number(grid, index, text, mark, what)
    if number != int(number) or is_percentage(text) or (what != "count" and text != cells.numeral(text)):
        raise grid.error(index, f"the {what} {quoted(text)} is not a whole number. Correct it.")
    return int(number)


def _outcomes(layout: Layout, column: Column, what: str) -> dict[str, Any]:
    """Return the outcome that each text in a column stands for."""
    mark = decimal_mark(layout.grid, column.texts, whole=True)
    found = {}
    for text in column.texts:
        try:
            name = layout.name(text)
            found[text] = whole_number(layout.grid, 0, text, mark, what) if name is None else name
        except OddsbookError:  # Only now is it worth finding the row.
            whole_number(layout.grid, layout.rows[column.cells.index(text)], text, mark, what)
    return found


def refuse_slips(reading: TableReading) -> None:
    """Refuse a cell that is no value. It must not hand the choice to some other reading."""
    layout = reading.layout
    last = layout.columns[-1]
    is_beside = last.heading and last.numbers and last not in reading.used
    if layout.grid.separator == " " and is_beside and "" in last.cells:
        raise layout.error(
            last.cells.index(""), "spaces do not show which cell is blank. Part the cells with commas."
        )
    for column in reading.used:
        what = "outcome" if column is reading.keys else "count" if reading.keys else "throw"
        for text in column.texts:
            if not layout.is_value(text) and not (reading.is_digits or cells.is_run(text)):
                _number(layout.grid, layout.rows[column.cells.index(text)], text, ".", what)


def _ends_in_a_bare_total(reading: TableReading) -> bool:
    """In a numbered log, a last row with no number may be a total.

    throw,result ⏎ 1,4 ⏎ 2,6 ⏎ 3,1 ⏎ ,11 → refused
    """
    lead = reading.layout.columns[0]
    return lead.steps > 1 and not lead.cells[-1] and lead not in reading.columns


def _count_throws(reading: TableReading) -> dict[Any, int]:
    layout = reading.layout
    counts: Counter[Any] = Counter()
    if _ends_in_a_bare_total(reading):
        raise layout.error(-1, "this row is not numbered. Number it, or label it 'Total'.")
    for column in reading.columns:
        if reading.is_digits:
            counts += _count_digits(layout, column)
        else:
            for text, outcome in _outcomes(layout, column, "throw").items():
                counts[outcome] += column.texts[text]
    return dict(sorted(counts.items(), key=str))


def _count_digits(layout: Layout, column: Column) -> Counter[Any]:
    counts: Counter[Any] = Counter()
    for text, times in column.texts.items():
        if not cells.is_run(text):
            raise layout.error(column.cells.index(text), "this is not a run of digits.")
        for sign, repeats in Counter(text).items():
            outcome = int(sign) if sign.isdigit() else layout.name(sign) or sign.upper()
            counts[outcome] += times * repeats
    return counts


def _totals(layout: Layout, column: Column, mark: str) -> list[Amount]:
    """Return the totals beneath a column."""
    found = []
    for index in layout.others["a note"]:
        row = layout.grid.row(index)
        words = re.split(r"[\s:=]+", row[0]) if len(row) == 1 else ()  # Free text, such as "total   100".
        text = words[1] if len(words) == 2 else cell(row, column.number - 1)
        if cells.is_total(first_cell(row)) and (number := cells.value(text, mark)) is not None:
            found.append(Amount(index, text, number))
    return found


def _as_counts(layout: Layout, amounts: list[Amount], totals: list[Amount], mark: str) -> list[int]:
    grid = layout.grid
    for index in layout.others["a title"] + layout.others["a note"]:
        # Shares stay right without a row for "above 30", but counts would lose throws.
        text = " ".join(grid.row(index)[:2]).strip()
        if cells.is_tail(key := re.sub(r"[\s:]+[\d,.]+$", "", text)) and text != f"{key} 0":
            raise grid.error(
                index,
                f"{quoted(key)} is not one outcome. "
                "Give each its own row, or delete it and give fit the number of throws with trials=.",
            )
    counts = [whole_number(grid, each.row, each.text, mark, "count") for each in amounts]
    for index, _, total in totals[:1]:
        if total != sum(counts):
            raise grid.error(
                index, f"the total is {total}, but the counts add up to {sum(counts)}. Correct one."
            )
    return counts


def _most(whole: int, numbers: list[Decimal]) -> Decimal:
    """Return how much shares may add up to. Rounding or a misprint may take them a little past the whole."""
    last_place = min(int(number.as_tuple().exponent) for number in numbers)
    rounding = Decimal(len(numbers)).scaleb(last_place) / 2
    return whole + min(max(rounding, whole * _LEAST_SLACK), whole * _MOST_SLACK)


def _are_percentages(numbers: list[Decimal], totals: list[Amount], role: Role) -> bool:
    """Shares that pass 1 with no % sign are percentages if they add up to 100, or are said to be shares.

    1,12.5 ⏎ 2,87.5 → shares of 1
    """
    has_fractions = any(number % 1 for number in numbers)
    is_said = any(total.number == 100 for total in totals) or (role is Role.SHARE and has_fractions)
    is_whole = abs(sum(numbers, Decimal(0)) - 100) <= _most(100, numbers) - 100
    return is_whole or (is_said and max(numbers) > 1)


def _whole_of(grid: Grid, amounts: list[Amount], totals: list[Amount], role: Role) -> int:
    """Return what shares are parts of: 1, or 100 if they are percentages."""
    if role is Role.PERCENT:
        return 100
    if any(is_percentage(each.text) for each in amounts):
        for index, text, number in amounts:
            if number and not is_percentage(text):
                raise grid.error(index, f"{quoted(text)} has no % sign, though others do. Write all one way.")
        return 100
    numbers = [each.number for each in amounts]
    added = sum(numbers)
    if added > _most(1, numbers):
        if _are_percentages(numbers, totals, role):
            return 100
        if role is not Role.SHARE:
            index, text, _ = max(amounts, key=lambda each: each.number % 1 > 0)
            raise grid.error(
                index,
                f"{quoted(text)} is not a whole count, and the column adds up to {added:.6g}, not 1 or 100. "
                "For percentages, say kind='shares'. If the mark parts thousands, say kind='counts'.",
            )
    return 1


def _as_shares(grid: Grid, amounts: list[Amount], whole: int) -> list[float]:
    numbers = [each.number for each in amounts]
    most = _most(whole, numbers)
    for each, added in zip(amounts, accumulate(numbers), strict=True):
        if added > most or each.number > whole:
            raise grid.error(
                each.row,
                f"the shares so far add up to {added / whole:.1%}. Give each outcome's own share. "
                "Head percentages with %. For counts, say kind='counts'.",
            )
    return [float(share / whole) for share in numbers]


def _is_spill(grid: Grid, column: Column, beside: Column) -> bool:
    """Numbers with no heading, beside amounts that have one, are the ends of numbers with a comma in them.

    face,count ⏎ 1,17 ⏎ 2,1,200 → refused
    """
    return bool(beside.numbers and column.heading) and not beside.heading and grid.separator in (",", " ")


def _are_counts(amounts: list[Amount]) -> bool:
    """Where no heading says, whole numbers are counts and any others are shares.

    Face,Ann ⏎ 1,40 ⏎ 2,60 → counts of 100
    """
    return all(number == int(number) and not is_percentage(text) for _, text, number in amounts)


def _tally_rows(
    layout: Layout, keys: Column, column: Column, mark: str, what: str
) -> tuple[dict[Any, Amount], list[Amount]]:
    """Return the amount of each outcome, and the totals. A last row with no outcome is a total."""
    grid = layout.grid
    outcomes = _outcomes(layout, keys, "outcome")
    totals = _totals(layout, column, mark)
    rows: dict[Any, Amount] = {}
    for index, key, text in zip(layout.rows, keys.cells, column.cells, strict=True):
        if not key and not text:
            continue
        if (number := _number(grid, index, text, mark, what)) < 0:
            raise grid.error(index, f"the {what} {quoted(text)} is negative. Correct it.")
        amount = Amount(index, text, number)
        if key:
            first = rows.setdefault(outcomes[key], amount)
            if first is not amount:
                raise grid.error(
                    index,
                    f"the outcome {key} is already on {grid.place(first.row)}. "
                    "Keep one row, name the column of groups with by=, or pick one group's rows with where=.",
                )
        elif rows and index == layout.rows[-1]:
            totals.insert(0, amount)
        else:
            raise grid.error(index, "the outcome is missing: the cell is empty. Fill it in.")
    return rows, totals


def _read_tally(layout: Layout, keys: Column, column: Column, kind: str | None) -> tuple[str, dict[Any, Any]]:
    grid = layout.grid
    role = column.role
    if kind == "counts":
        role = Role.COUNT
    elif kind == "shares" and role is not Role.PERCENT:
        role = Role.SHARE
    for beside in layout.columns[column.number : column.number + 1]:
        if _is_spill(grid, column, beside):
            raise layout.error(
                beside.cells.index(beside.sample[0]),
                "this row has more numbers than the table has columns. Take any comma out of a number.",
            )
    is_counts = role is Role.COUNT
    mark = decimal_mark(grid, column.texts, is_counts)
    rows, totals = _tally_rows(layout, keys, column, mark, "count" if is_counts else "count or share")
    amounts = list(rows.values())
    if role not in (Role.COUNT, Role.SHARE, Role.PERCENT):
        is_counts = _are_counts(amounts)
        may_group = is_counts or (mark == "," and grid.separator != ";")
        is_open = may_group and not cells.decimal_mark(column.texts)
        for index, text, _ in amounts:
            if is_open and is_unclear(text):
                raise grid.error(
                    index,
                    f"the mark in {quoted(text)} could part thousands or decimals. "
                    "Say kind='counts' or kind='shares'.",
                )
    with localcontext(cells.ARITHMETIC):
        if is_counts:
            return "counts", dict(zip(rows, _as_counts(layout, amounts, totals, mark), strict=True))
        shares = _as_shares(grid, amounts, _whole_of(grid, amounts, totals, role))
        return "shares", dict(zip(rows, shares, strict=True))


def amounts_of(reading: TableReading, kind: str | None) -> tuple[str, dict[Any, Any]]:
    """Return the kind of a reading and the amount of each outcome, or say why it cannot be read so."""
    layout = reading.layout
    if not all(column.sample for column in reading.used):
        raise layout.error(0, "that column is empty. Choose another.")
    if not reading.keys:
        return "log", _count_throws(reading)
    added: Counter[Any] = Counter()
    for column in reading.columns:
        found, amounts = _read_tally(layout, reading.keys, column, "counts" if reading.columns[1:] else kind)
        added.update(amounts)
    if added.total() > cells.LARGEST:
        raise layout.error(-1, "the counts add up to more than the limit of 2⁶³ − 1.")
    return found, added
