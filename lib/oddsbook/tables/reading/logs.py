"""The readings of a table as a log: which of its columns hold throws."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from oddsbook.exact import Distribution
from oddsbook.tables.reading.cells import Role
from oddsbook.tables.reading.columns import BEYOND_LUCK, THROWN, Column, having, is_orderly
from oddsbook.tables.reading.layout import Layout
from oddsbook.tables.reading.table_reading import Possible, TableReading

_MOST_DOUBTFUL = 6


def _numbers_the_throws(column: Column) -> bool:
    """Beside other columns, one that rises in steps of one is a numbering if it is long, or headed "Roll".

    Roll,Ann ⏎ 1,3 ⏎ 2,5  with kind=log → log of 2
    """
    is_headed = column.role is Role.ROLL and column.run > 0
    return is_headed or column.steps >= BEYOND_LUCK


def _is_a_setting(column: Column, pool: list[Column]) -> bool:
    """Beside results that vary, a long column that never does is a setting, whatever its heading.

    Die,Result ⏎ 6,3 ⏎ 6,5 ⏎ 6,1 ⏎ 6,1 ⏎ 6,2 ⏎ 6,4 → log of 6
    """
    is_fixed = column.is_constant and column.size > BEYOND_LUCK
    return is_fixed and any(each.family == "result" and not each.is_constant for each in pool)


def _is_unlike_the_throws(column: Column, seen: list[int]) -> bool:
    """Beside a column that is headed as throws, another must look as the numbers `seen` there do.

    Age,Result ⏎ 31,3 ⏎ 31,5 ⏎ 32,5 → log of 3
    """
    if not seen or column.role in THROWN:
        return False
    return column.is_constant or not column.is_whole or max(column.numbers) > 2 * max(seen)


def _is_mostly_impossible(column: Column, can_give: Possible) -> bool:
    """One number that the dice cannot give is a slip, but a column of them holds something else.

    Age,Ann ⏎ 31,3 ⏎ 31,5 ⏎ 32,5  with dice=d6 → log of 3
    """
    return can_give is not None and 2 * sum(map(can_give, column.numbers)) < len(column.numbers)


def _pool(found: list[Column], can_give: Possible) -> list[Column]:
    """Return the columns that could be throws."""
    pool = [each for each in found if each.role is not Role.SERIAL]
    if len(found) > 1:
        pool = [each for each in pool if not _numbers_the_throws(each)]
    pool = [each for each in pool if not each.has_numbers] or pool  # Names and numbers are not pooled.
    pool = [each for each in pool if not _is_a_setting(each, pool)]
    seen = [number for each in having(pool, THROWN) for number in each.numbers]
    pool = [each for each in pool if not _is_unlike_the_throws(each, seen)]
    if all(each.heading for each in pool):
        pool = [each for each in pool if not _is_mostly_impossible(each, can_give)] or pool
    return pool or [each for each in found[1:] if each.role is not Role.SERIAL]


def _may_be_an_index(lead: Column) -> bool:
    """A first column that rises in steps of one may number the rows, however short it is.

    1,3,6 ⏎ 2,1,3 ⏎ 3,3,5 ⏎ 4,2,6  with kind=log → log of 8
    """
    return lead.run > 1


def _is_sparse(group: list[Column]) -> bool:
    """Where the first column has nearly all the cells, the others may hold only jottings.

    3,1 ⏎ 3 ⏎ 5 ⏎ 1  with kind=log → log of 4 or log of 5
    """
    return 2 * sum(each.size for each in group[1:]) < group[0].size


def _is_headed(found: list[Column]) -> bool:
    """Where some columns have headings, one without may hold only jottings.

    Red,,Blue ⏎ 3,1,2 ⏎ 5,4,1  with kind=log → log of 4 or log of 2 or log of 2 or log of 6
    """
    return any(each.heading for each in found)


def _is_orderly_by_design(column: Column, group: list[Column], found: list[Column]) -> bool:
    """An orderly column may not be throws. But two cells prove nothing, nor does the middle of a wide grid.

    3,6 ⏎ 5,6 ⏎ 1,6  with kind=log → log of 6, or else log of 3
    """
    is_at_an_edge = len(group) <= 9 or column in (*group[:2], group[-1])
    return is_at_an_edge and is_orderly(column) and (len(column.numbers) > 2 or len(found) == 2)


def _is_small_grid(group: list[Column], lead: Column) -> bool:
    """In three rows of several throws, a first column of 1, 2, 3 is most likely luck.

    1,4,4 ⏎ 2,6,1 ⏎ 3,3,5  with dice=d6 → counts of 23 or counts of 13 or counts of 10 or log of 9 or log of 6
    """
    return len(group) > 2 and lead.size < 4


def _choices(group: list[Column], found: list[Column]) -> tuple[list[tuple[Column, ...]], bool]:
    """Return each part of a group that could be all the throws, likeliest first, and whether it is plain."""
    index = [found[0]] if _may_be_an_index(found[0]) else []
    stray = []
    if _is_headed(found):
        stray = [each for each in group if not each.heading]
    elif len(group) > 1 and _is_sparse(group):
        stray = [each for each in group if each is not found[0]]
    odd = [each for each in group if _is_orderly_by_design(each, group, found)]
    doubtful = [each for each in group if each in index + stray + odd]
    likeliest = [] if _is_small_grid(group, found[0]) and not stray else index + stray
    left_out: list[Sequence[Column]] = [likeliest, doubtful]
    for size in range(1, _MOST_DOUBTFUL + 1):
        left_out += combinations(doubtful[:_MOST_DOUBTFUL], size)
    choices = dict.fromkeys(tuple(each for each in group if each not in out) for out in [*left_out, []])
    wholes = [each for each in choices if each and (list(each) != index or len(found) == 1)]
    return wholes, not stray and set(odd) <= set(index)


def _is_bare_grid(columns: tuple[Column, ...], found: list[Column]) -> bool:
    """A grid with no headings is by default all throws.

    6,3 ⏎ 6,5 ⏎ 6,1  with kind=log → log of 6, or else log of 3
    """
    return len(columns) == len(found) and (len(found) == 1 or not _is_headed(found))


def _is_the_one_named(columns: tuple[Column, ...], pool: list[Column]) -> bool:
    """The one column that is headed as throws is the default, unless it is headed as a sum.

    Level,Result ⏎ 2,3 ⏎ 2,5 ⏎ 1,5 → log of 3, or else log of 3
    """
    return len(columns) == 1 and having(pool, THROWN) == [*columns] and not columns[0].is_sum


def logs(layout: Layout, found: list[Column], can_give: Possible) -> Iterator[TableReading]:
    """Yield each set of columns that could be all the throws, and then each headed column alone."""
    pool = _pool(found, can_give)
    for family in ("result", "", "sum"):
        group = [each for each in pool if each.family == family]
        wholes, is_plain = _choices(group, found)
        for columns in wholes:
            is_likeliest = columns is wholes[0]
            is_default = (is_likeliest and _is_bare_grid(columns, found)) or _is_the_one_named(columns, pool)
            whole = TableReading(
                layout, columns, None, is_default, is_likeliest and is_plain and group == pool
            )
            yield whole
            if is_likeliest and _is_headed(found):
                yield from (
                    TableReading(layout, (each,), whole=whole) for each in columns if (each,) not in wholes
                )


def _is_runs_of_throws(column: Column, dice: Any) -> bool:
    """Where most cells are long and the faces are short, each digit or letter may be a throw.

    31415 ⏎ 26535  with dice=d6 → log of 10
    """
    if isinstance(dice, Distribution) and not dice.at_least(0) == dice.cdf(9) == 1:
        return False
    run = re.compile(rf"(?i)[0-9]{{{5 if dice is None else 3},}}|[HT]{{2,}}")
    return 2 * sum(bool(run.fullmatch(text)) for text in column.sample) >= column.size


def with_digits(readings: list[TableReading], kind: str | None, dice: Any) -> list[TableReading]:
    """Add the logs that take each digit for a throw."""
    if kind == "digits":
        return [replace(each, is_digits=True) for each in readings]
    if kind and dice is None:
        return readings
    wholes = [each for each in readings if not each.keys and not each.whole]
    runs = [each for each in wholes if _is_runs_of_throws(each.columns[0], dice)]
    return readings + [replace(each, is_digits=True, is_default=False) for each in runs]
