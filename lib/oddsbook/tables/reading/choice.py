"""Choosing among the readings of a file.

The options rule readings out first, then the headings and the shape, then the dice. How well a reading
fits the dice plays no part, since the counts are about to be tested for just that.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple

import pandas as pd

from oddsbook._support.textfile import Source
from oddsbook.errors import OddsbookError, quoted
from oddsbook.exact import Distribution
from oddsbook.model.faces import is_die
from oddsbook.tables.reading import groups, remarks
from oddsbook.tables.reading.amounts import amounts_of, refuse_slips
from oddsbook.tables.reading.cells import COIN, KINDS, LARGEST
from oddsbook.tables.reading.grid import Grid, cell, choices
from oddsbook.tables.reading.layout import Layout
from oddsbook.tables.reading.logs import with_digits
from oddsbook.tables.reading.names import names_in, names_of, shows_a_coin
from oddsbook.tables.reading.orientation import orientations
from oddsbook.tables.reading.readings import list_readings
from oddsbook.tables.reading.remarks import MOST_SHOWN, joined, summary
from oddsbook.tables.reading.table_reading import Possible, TableReading
from oddsbook.tables.reading.workbook import read_grid

_MOST_LONE_COLUMNS = 4
_HEADS_AND_TAILS = (
    "heads and tails, which these dice never give. Give the dice as coin, or die(['H', 'T']) in Python."
)


class Options(NamedTuple):
    """What the reader has said of a file. `read_table` explains each."""

    kind: str | None
    column: str | int | None
    sheet: str | None
    where: str | None
    header: bool | None
    by: str | int | None


@dataclass(frozen=True)
class Choice:
    """The readings of a file that are left. Each table's `attrs["options"]` are those that pick it."""

    name: str
    tables: list[Any]
    #: Whether the first table may stand until somebody chooses.
    has_default: bool
    #: Says so if the dice can give none of the readings, or the file mixes dice, and is otherwise empty.
    doubt: str
    #: Whatever else could make the first table mislead, such as that it pools several dice.
    caution: str = ""

    def question(self, remark: Callable[[Any], str] = lambda _: "") -> str:
        """Ask which reading is meant, with a `remark` on each. Return "" if there is only one."""
        if len(self.tables) == 1:
            return ""
        shown = self.tables[:MOST_SHOWN]
        more = len(self.tables) - MOST_SHOWN
        lines = [f"{self.name} can be read in {len(self.tables)} ways. Choose by how it was recorded:"]
        lines += [f"  {each.attrs['options']}: {summary(each)}{remark(each)}" for each in shown]
        if more > 0:
            lines.append(f"  and {more} more like these")
        return "\n".join(lines)


def _one_output(grid: Grid, column: str | int | None) -> tuple[Grid, str | int | None]:
    """Keep one output of an AnyDice export that has several. `column` names it, and is then used up."""
    rows = grid.rows if ("#", "%") in map(grid.cut, grid.lines[:20]) else []
    starts = [index for index, row in enumerate(rows[1:]) if row == ("#", "%")]
    names = [cell(rows[index], 0).removeprefix("'") for index in starts]
    if len(starts) < 2 and column not in names:
        return grid, column
    keys = names if column in names else [str(number) for number, _ in enumerate(names, 1)]
    if str(column) not in keys:
        raise grid.error(
            starts[1], f"this export holds the outputs {choices(names)}. Choose one with column={names[0]!r}."
        )
    at = keys.index(str(column))
    del names[at]
    others = tuple(f"output {quoted(name)}, which was not chosen" for name in names)
    lines = [""] * starts[at] + list(grid.lines[starts[at] : [*starts, None][at + 1]])
    return replace(grid, lines=lines, passed_over=grid.passed_over + others), None


def _index(outcomes: Collection[Any]) -> pd.Index:
    """Return numbers in rising order, and any other outcomes as they came."""
    if all(type(outcome) is int and abs(outcome) <= LARGEST for outcome in outcomes):
        return pd.Index(sorted(outcomes), name="outcome")
    return pd.Index(list(outcomes), object, name="outcome", tupleize_cols=False)


def _table(reading: TableReading, kind: str | None) -> Any:
    """Return a reading's Series, or a DataFrame that has a column of counts for each of its groups."""
    by = reading.layout.by
    parts = groups.split(reading) if by else {"": reading}
    if not parts:
        raise OddsbookError("no group has any throws. Check by=.")
    amounts = {}
    for name, part in parts.items():
        found, amounts[name] = amounts_of(part, kind or ("counts" if by == "columns" else None))
        if by and found == "shares":
            raise OddsbookError("by= compares counts, and this table holds shares. Pick one group at a time.")
    outcomes = _index(dict.fromkeys(chain(*amounts.values())))
    columns = {name: [each.get(k, 0) for k in outcomes] for name, each in amounts.items()}
    table = pd.DataFrame(columns, outcomes)
    if not by:
        table = table[""].rename("share" if found == "shares" else "count")
    table.attrs["kind"] = found
    return table


def _picked_by(reading: TableReading, listed: list[TableReading], option: str) -> str:
    """Return the options that pick a reading from among those `listed`."""
    sort = (bool(reading.keys), reading.is_digits)
    plain = [each for each in listed if each.is_plain and (bool(each.keys), each.is_digits) == sort]
    kind = "digits" if reading.is_digits else reading.table.attrs["kind"]
    options = [f"kind={kind!r}"]
    if plain != [reading]:
        options.append(f"column={','.join(map(reading.layout.reference, reading.used))!r}")
    return ", ".join(filter(None, [*options, option]))


def _can_give(dice: Any, outcome: Any) -> bool:
    if not isinstance(dice, Distribution):
        return outcome in dice.weights()
    try:
        return bool(dice.pmf(outcome))
    except OddsbookError:  # A name for numbered dice, or a total of endless dice too far out to reckon.
        return isinstance(outcome, int)


def _impossible(table: Any, can_give: Possible) -> list[Any]:
    seen = table.index[table.to_numpy().reshape(len(table), -1).any(axis=1)]
    return list(islice((outcome for outcome in seen if not can_give(outcome)), 4)) if can_give else []


def _counted(grid: Grid, dice: Any, options: Options) -> Iterator[TableReading]:
    """Count every reading of every way that the table may lie."""
    grid, column = _one_output(grid, options.column)
    can_give: Possible = None if dice is None else cache(partial(_can_give, dice))
    names = names_in(grid) if dice is None else names_of(dice)
    for layout, kind, option, may_stand in orientations(
        grid, names, options.kind, options.header, options.by
    ):
        if options.where:
            layout = layout.where(*options.where.split("=", 1))
        layout.may_stand = may_stand
        told = [] if column is None else layout.find(column)
        if options.by is None:
            listed = list_readings(layout, kind, told, can_give)
        else:
            layout.by = groups.grouping(layout, options.by)
            listed = groups.grouped_readings(layout, kind, told, can_give)
        listed = with_digits(listed, options.kind, dice)
        for reading in listed:
            refuse_slips(reading)
            try:
                reading.table = table = _table(reading, kind)
            except OddsbookError as error:
                reading.fault = error
            else:
                table.attrs["options"] = _picked_by(reading, listed, option)
                reading.never = _impossible(table, can_give)
        yield from listed


def _suiting_the_dice(counted: list[TableReading]) -> list[TableReading]:
    """A single column suits the dice only if its whole log does too, so that one slip loses no column."""
    suiting = {each for each in counted if not each.never}
    return [each for each in counted if (each.whole or each) in suiting]


def _meant_by_the_kind(left: list[TableReading]) -> list[TableReading]:
    """Once the kind is given, a plain reading of it rules out the others that lie the same way."""
    settled = {each.layout for each in left if each.is_plain}
    return [each for each in left if each.is_plain or each.layout not in settled]


def _is_rival(other: TableReading, left: list[TableReading]) -> bool:
    """A column that suits the dice, though the one beside it does not, is still a rival to another log.

    Natural,Bonus,Result ⏎ 9,1,10 ⏎ 9,0,9 ⏎ 8,1,9  with dice=d20 → log of 3, or else log of 3
    """
    is_lone_column = other.whole is not None and not other.never
    return is_lone_column and not any(each.keys or each.is_plain or each is other.whole for each in left)


def _is_a_tally_with_a_fault(faulty: TableReading, left: list[TableReading], is_borne_out: bool) -> bool:
    """A tally with a fault in it is most likely still a tally, unless the dice bear out another reading.

    1,5 ⏎ 2,-6 → refused
    """
    is_tally = faulty.is_plain and faulty.keys is not None
    return is_tally and not is_borne_out and not any(each.is_plain and each.keys for each in left)


def _offer(readings: list[TableReading], options: Options, is_settled: bool) -> str:
    if options.by is not None:
        return ""
    is_told = options.kind is not None or options.column is not None
    widest = {each.layout: each for each in reversed(readings)}
    return next(filter(None, (groups.offer(each, is_told, is_settled) for each in widest.values())), "")


def _refusal(faulty: list[TableReading], left: list[TableReading], options: Options) -> OddsbookError:
    others = (f"Or say {each.table.attrs['options']} if it is {summary(each.table)}." for each in left[:3])
    return OddsbookError(joined(str(faulty[0].fault), _offer(faulty, options, is_settled=False), *others))


def _without_lone_columns(left: list[TableReading]) -> list[TableReading]:
    """Leave out the readings of one pupil's column each, where there are many and `by` is on offer."""
    lone = [each for each in left if len(each.columns) == 1 and not each.columns[0].is_sum]
    if len({each.columns for each in lone}) <= _MOST_LONE_COLUMNS:
        return left
    return [each for each in left if each not in lone[1:]]


def _choice(grid: Grid, dice: Any, options: Options) -> Choice:
    readings = list(_counted(grid, dice, options))
    if not readings:
        raise OddsbookError(f"{grid.name} cannot be read by={options.by!r}. Check that, and the kind.")
    counted = [each for each in readings if not each.fault]
    faulty = [each for each in readings if each.fault]

    suiting = _suiting_the_dice(counted)
    left = suiting or [each for each in counted if not each.whole]
    if options.kind:
        left = _meant_by_the_kind(left)
    is_borne_out = dice is not None and bool(suiting)
    broken = [each for each in faulty if _is_a_tally_with_a_fault(each, left, is_borne_out)]
    if broken or not left:
        raise _refusal(broken or faulty, left, options)

    has_default = len(left) == 1 or any(each.is_default and each.layout.may_stand for each in counted)
    left.sort(key=lambda each: not each.is_default)
    left += [each for each in counted if _is_rival(each, left)]
    offer = _offer(left, options, is_settled=len(left) == 1)
    if offer:
        left = _without_lone_columns(left)
    if len(left) > MOST_SHOWN:  # Those that take in several columns are the ones to show.
        left.sort(key=lambda each: (not each.is_default, len(each.columns) == 1))
    for each in left[:MOST_SHOWN]:
        each.table.attrs["passed_over"] = tuple(remarks.passed_over(each))

    first = left[0]
    doubt = "" if dice is None else remarks.doubt(first)
    caution = joined(offer, first.layout.caution, "" if options.kind else remarks.strokes(first))
    return Choice(grid.name, [each.table for each in left], has_default, doubt, caution)


def choose(path: Source, dice: Any, options: Mapping[str, Any]) -> Choice:
    """Return the readings of a file that the headings, the dice and the options of `read_table` leave."""
    given = Options(*map(options.get, Options._fields))
    if given.kind is not None and not (isinstance(given.kind, str) and given.kind in KINDS):
        raise OddsbookError(f"kind must be one of {', '.join(map(repr, KINDS))}, not {quoted(given.kind)}.")
    if given.where is not None and not (isinstance(given.where, str) and "=" in given.where):
        raise OddsbookError(
            f"rows are picked by a heading and a value, as in 'Die=d6', not {quoted(given.where)}."
        )
    if dice is not None and not (is_die(dice) and hasattr(dice, "pmf")):
        raise OddsbookError(f"dice must be a die, such as dice('3d6'), not {quoted(dice)}.")
    names = names_of(dice)
    grid = read_grid(path, "table", given.sheet, Layout(Grid("", (), ""), names or COIN).is_value)
    is_wrong_dice = dice is not None and not names and shows_a_coin(grid)
    try:
        choice = _choice(grid, dice, given)
    except OddsbookError:
        if is_wrong_dice:
            raise OddsbookError(f"{grid.name} holds {_HEADS_AND_TAILS}") from None
        raise
    if choice.doubt and is_wrong_dice:
        return replace(choice, doubt=f"{choice.doubt} It holds {_HEADS_AND_TAILS}")
    if choice.doubt and "h" in names and set(choice.tables[0].index) <= {0, 1}:
        return replace(choice, doubt="This coin is written as 0 and 1, not H and T. Give the dice as d{0,1}.")
    return choice
