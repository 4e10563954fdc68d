"""Outcomes that are words: those that the dice name, or else those that the file shows."""

import re
from collections.abc import Mapping
from itertools import islice, takewhile
from typing import Any

from oddsbook.exact import Distribution
from oddsbook.model.faces import label
from oddsbook.tables.reading import cells
from oddsbook.tables.reading.cells import AMOUNTS, COIN, is_number
from oddsbook.tables.reading.columns import Column, having
from oddsbook.tables.reading.grid import Grid, Row, cell

_NAMES_HEADING = re.compile(r"(?i)(?:outcome|result|face|side|symbol|card)s?")


def names_of(dice: Any) -> dict[str, Any]:
    """Return the spellings of the dice's named outcomes. A coin's sides go by letter and by word."""
    outcomes = () if dice is None or isinstance(dice, Distribution) else dice.weights()
    names = {label(each): each for each in outcomes if not isinstance(each, int)}
    sides = {COIN.get(text.casefold()): each for text, each in names.items()}
    coin = {word: sides[side] for word, side in COIN.items()} if set(sides) == {"H", "T"} else {}
    return coin | {text.casefold(): each for text, each in names.items()} | names


def _top(grid: Grid) -> list[Row]:
    return list(islice(filter(None, map(grid.cut, grid.lines)), 200))


def shows_a_coin(grid: Grid) -> bool:
    """A file with heads or tails in half of its rows is a coin's.

    H ⏎ T ⏎ H → log of 3
    """
    top = _top(grid)
    return 2 * sum(any(map(cells.is_coin, row[:9])) for row in top) >= len(top) > 0


def _is_above_the_header(row: Row, below: list[Row]) -> bool:
    """Where words and then numbers follow a row, it is a title if it is narrow or has a date or the like.

    Results ⏎ Name,Roll ⏎ Ann,3 ⏎ Bo,4 → log of 2
    """
    if [any(map(is_number, each)) for each in below[:2]] != [False, True]:
        return False
    return len(row) < len(below[0]) or any(map(cells.has_digit, row))


def _heads_a_coins_counts(header: Row) -> bool:
    """Columns headed "Heads" and "Tails" hold a coin's counts.

    Name,Heads,Tails ⏎ Ann,4,6 ⏎ Bo,5,5  with by=rows → counts of 20
    """
    return {"heads", "tails"} <= set(map(str.casefold, header))


def _has_numbered_throws(columns: list[Column]) -> bool:
    """Where a column of numbers is headed as the throws, words beside it are only remarks.

    Outcome,Roll ⏎ hit,17 ⏎ miss,3 → log of 2
    """
    return any(each.family and each.numbers and not each.steps for each in columns)


def _is_our_own(columns: list[Column]) -> bool:
    """In a tally that is headed as `write_table` heads one, names may stand among numbers.

    outcome,count ⏎ 1,5 ⏎ 2,4 ⏎ fumble,1 ⏎ 3,2 → counts of 12
    """
    return columns[0].heading == "outcome" and bool(having(columns, AMOUNTS))


def _names_under(grid: Grid, header: Row, column: Column, is_tally: bool) -> dict[str, Any]:
    """Return the names in a column. A log's may differ in letter case, and the first spelling is kept."""
    rows = grid.rows[grid.rows.index(header) + 1 :]
    texts = dict.fromkeys(
        cell(row, column.number) for row in rows if not is_tally or any(map(is_number, row))
    )
    is_sure = is_tally and 2 * len(column.numbers) < column.size
    names = {text.removeprefix("'"): cells.name(text) for text in texts if cells.is_name(text, is_sure)}
    return names if is_tally else {text.casefold(): name for text, name in reversed(names.items())}


def names_in(grid: Grid) -> Mapping[str, Any]:
    """Return a file's own names for outcomes: a coin's, or the words under a heading such as "Result"."""
    top = _top(grid)
    is_coin = shows_a_coin(grid)
    for start, header in enumerate(takewhile(lambda row: not any(map(is_number, row)), top[:20]), 1):
        if _is_above_the_header(header, top[start:]):
            continue
        columns = [
            Column(at, text, [cell(row, at) for row in top[start:]]) for at, text in enumerate(header[:50])
        ]
        is_tally = bool(having(columns, AMOUNTS))
        if not is_tally and _heads_a_coins_counts(header):
            return COIN
        if not is_tally and _has_numbered_throws(columns):
            return {}
        for each in columns:
            may_be_names = _is_our_own(columns) or not (is_coin or each.numbers)
            if may_be_names and _NAMES_HEADING.fullmatch(each.heading):
                return _names_under(grid, header, each, is_tally)
    return COIN if is_coin else {}
