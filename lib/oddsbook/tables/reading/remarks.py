"""What the reader is told of a reading: what it holds, what it passes over, and what is doubtful in it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pandas as pd

from oddsbook._support.textfile import several
from oddsbook.errors import quoted
from oddsbook.model.faces import label
from oddsbook.tables.reading.cells import Role, numeral
from oddsbook.tables.reading.columns import Column
from oddsbook.tables.reading.table_reading import TableReading

MOST_SHOWN = 12


def joined(*remarks: str) -> str:
    """Give each remark a line, unless it is empty."""
    return "\n".join(filter(None, remarks))


def _first_few(outcomes: Sequence[Any], most: int) -> str:
    listed = ", ".join(map(label, outcomes[:most]))
    return f"{listed}, …" if len(outcomes) > most else listed


def summary(table: pd.Series | pd.DataFrame) -> str:
    """Say in words how a file was read, so that a wrong reading shows.

    >>> from oddsbook import read_table
    >>> summary(read_table(b"throws 6 4 1 4 6"))
    'a log of 5 throws, with outcomes from 1 to 6'
    """
    total = table.to_numpy().sum()
    outcomes = f"outcomes from {table.index[0]} to {table.index[-1]}"
    if table.index.dtype != "int64":
        outcomes = f"the outcomes {_first_few(table.index, 6)}"
    if table.attrs["kind"] == "shares":
        return f"a table of shares that add up to {total:.2%}, with {outcomes}"
    what = "a log of" if table.attrs["kind"] == "log" else "a table that counts"
    groups = f" in {several(table.shape[1], 'group')}" if table.ndim == 2 else ""
    return f"{what} {several(total, 'throw')}{groups}, with {outcomes}"


def _why_unused(column: Column) -> str:
    if column.is_constant:
        return f"which is always {column.sample[0][:40]}"
    if column.steps > 1 or (column.role is Role.SERIAL and column.is_distinct):
        return "which numbers the rows"
    if not column.has_numbers:
        return f"which holds text such as {quoted(column.sample[0])}"
    return "by its heading" if column.role in (Role.ASIDE, Role.CUMULATIVE) else "left out of this reading"


def passed_over(reading: TableReading) -> Iterator[str]:
    """Yield all that a reading does not use. It is found by taking away what it does use."""
    layout = reading.layout
    yield from layout.grid.passed_over
    yield from (f"{layout.grid.place(*indices)}, {why}" for why, indices in layout.others.items() if indices)
    for each in reading.unused:
        yield f"{layout.grid.column_word} {each.heading[:40] or each.number}, {_why_unused(each)}"
    for each in reading.columns if reading.keys else ():
        if restated := [text for text in each.texts if text != numeral(text)]:
            yield f"all but the first number in cells such as {quoted(restated[0])}"


def _names_dice(column: Column) -> bool:
    """A column of d6 and d4, or of their sizes under "Sides", shows that the rows come from several dice.

    Die,Result ⏎ d6,3 ⏎ d4,1  with dice=d6 → log of 2, with a warning
    """
    sizes = r"\d*d\d+|4|6|8|10|12|20|100" if re.search(r"(?i)sides|^dic?e$", column.heading) else r"\d*d\d+"
    texts = {text.lower() for text in column.sample}
    return len(texts) > 1 and all(re.fullmatch(sizes, text) for text in texts)


def doubt(reading: TableReading) -> str:
    """Say if no reading suits the dice, and how to pick out one die's rows if the file may hold several."""
    never = reading.never
    unused = reading.unused
    words = (
        f"No reading suits these dice: the file holds {_first_few(never, 3)}, which they never give. "
        "The dice or the reading may be wrong."
    )
    mixed = list(filter(_names_dice, unused))
    if never:
        mixed += [each for each in unused if 1 < len(set(each.sample)) <= min(MOST_SHOWN, each.size / 3)]
    if not mixed:
        return words if never else ""
    rows = (f"{reading.layout.reference(mixed[0])}={text}" for text in islice(mixed[0].texts, MOST_SHOWN))
    advice = f"pick the rows of one with {' or '.join(f'where={text!r}' for text in rows)}."
    return f"{words} If it mixes several dice, {advice}" if never else f"The file mixes dice, so {advice}"


def _may_be_strokes(column: Column) -> bool:
    """Counts that are written with nothing but ones, up to 111 or under "Tally", may be strokes.

    Number,Tally ⏎ 1,111 ⏎ 2,11 → counts of 122, with a warning
    """
    least = 2 if "tally" in column.heading.lower() else 3
    return set("".join(column.sample)) == {"1"} and max(map(len, column.sample)) >= least


def strokes(reading: TableReading) -> str:
    """Say if a tally's counts may be strokes."""
    if not (reading.keys and all(map(_may_be_strokes, reading.columns))):
        return ""
    longest = max(reading.columns[0].sample, key=len)
    return (
        f"The counts may be strokes, but {longest} was read as the number {int(longest):,}. "
        f"If it means {len(longest)}, write each count as a number. If not, say kind='counts'."
    )
