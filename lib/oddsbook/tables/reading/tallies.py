"""The readings of a table as a tally: a column of `keys`, the outcomes, and one of their `amounts`."""

from oddsbook.tables.reading.cells import AMOUNTS, Role
from oddsbook.tables.reading.columns import (
    MOST_FACES,
    THROWN,
    Column,
    having,
    is_like_throws,
    is_long_numbering,
    is_orderly,
)
from oddsbook.tables.reading.layout import Layout
from oddsbook.tables.reading.table_reading import Possible, TableReading

_MOST_OUTCOMES = 10_000  # So long a run of 1, 2, 3, … numbers throws, whatever the dice.


def _are_of_one_series(keys: Column, amounts: Column) -> bool:
    """Columns such as "Die 1" and "Die 2" hold the same sort of thing, so neither counts the other.

    Game 1,Game 2 ⏎ 3,4 ⏎ 2,5  with dice=d6 → log of 4 or log of 2 or log of 2, with a warning
    """
    return keys.stem == amounts.stem and keys.is_numbered


def _either_is_a_numbering(keys: Column, amounts: Column) -> bool:
    """A column that numbers the throws is no half of a tally.

    Trial,Ann ⏎ 1,3 ⏎ 2,5 → log of 2
    """
    numbers_throws = amounts.role is Role.ROLL and (amounts.steps > 0 or keys.number > amounts.number)
    return numbers_throws or Role.SERIAL in (keys.role, amounts.role)


def _is_headed_as_throws(keys: Column, amounts: Column) -> bool:
    """Whole numbers under "Result" are throws, unless another column is headed as the outcomes.

    Throw,Result ⏎ 1,3 ⏎ 2,5 → log of 2
    """
    return amounts.role in THROWN and amounts.is_whole and keys.role is not Role.OUTCOME


def _is_long_log(keys: Column, amounts: Column, can_give: Possible) -> bool:
    """Beside a long numbering such throws are a log, unless there are dice to say, or they may be totals.

    Nummer,Result ⏎ 1,3 ⏎ 2,5 ⏎ … ⏎ 21,3 → log of 21
    """
    is_vast = len(keys.cells) > _MOST_OUTCOMES
    may_be_totals = amounts.is_sum and keys.role is Role.ROLL and not is_vast
    is_thrown = _is_headed_as_throws(keys, amounts) and not can_give and not may_be_totals
    return is_long_numbering(keys) and (is_thrown or (is_vast and is_like_throws(amounts)))


def _belies_a_numbering(keys: Column, amounts: Column) -> bool:
    """Under "Roll, Result", results that are all larger than the rolls may be their counts.

    Roll,Result ⏎ 1,20 ⏎ 2,18 ⏎ 3,22 ⏎ 4,20 → counts of 80 or log of 4
    """
    is_beyond = keys.steps > 2 and min(amounts.numbers) > max(keys.numbers)
    return (is_beyond and keys.heading.lower() != "throw") or not (keys.heading or keys.counts_up)


def _looks_like_outcomes(keys: Column, varied: list[Column]) -> bool:
    """Among several columns, outcomes show by their heading, by being words, or by rising in steps of one.

    1,20,22 ⏎ 2,18,19 ⏎ 3,25,21  with dice=d3 → counts of 125 or counts of 63 or counts of 62
    """
    least_steps = 1 if varied[0].counts_up else 2
    return keys.role is Role.OUTCOME or not keys.has_numbers or keys.steps >= least_steps


def _is_a_list_of_outcomes(keys: Column, varied: list[Column]) -> bool:
    """Four or more different numbers may be outcomes if they are sorted, or lead a narrow table.

    2,20,22 ⏎ 4,18,19 ⏎ 6,25,21 ⏎ 8,20,20  with dice=d8 → counts of 165 or counts of 83 or counts of 82
    """
    return keys.size > 3 and (keys.is_sorted or (keys is varied[0] and len(varied) < 5))


def _may_repeat_by_a_slip(keys: Column, varied: list[Column]) -> bool:
    """In a table of two columns, an outcome that is listed twice is a slip, unless most of them are.

    1,5 ⏎ 2,6 ⏎ 1,7 → refused
    """
    may_be_outcomes = len(varied) <= 2 and (keys.role is Role.OUTCOME or not keys.heading)
    return may_be_outcomes and 2 * len(set(keys.sample)) >= keys.size


def _could_tally(keys: Column, amounts: Column, varied: list[Column], can_give: Possible) -> bool:
    """Say whether two columns could be outcomes and their amounts. `varied` could all be outcomes."""
    if amounts.role in AMOUNTS:
        return True
    if _are_of_one_series(keys, amounts) or _either_is_a_numbering(keys, amounts):
        return False
    if _is_long_log(keys, amounts, can_give):
        return False
    if _is_headed_as_throws(keys, amounts) and keys.role is Role.ROLL and not amounts.is_sum:
        return _belies_a_numbering(keys, amounts)
    is_keyed = keys.is_distinct and (len(varied) <= 2 or _looks_like_outcomes(keys, varied))
    if keys.number > amounts.number:
        return is_keyed and not amounts.counts_up
    is_listed = keys.is_distinct and _is_a_list_of_outcomes(keys, varied)
    return is_keyed or is_listed or _may_repeat_by_a_slip(keys, varied)


def _restates_a_fraction(headed: list[Column]) -> bool:
    """Of two columns of amounts, one of them fractions, the second only restates the first.

    face,chance,probability ⏎ 1,1/4,0.25 ⏎ 2,3/4,0.75 → shares of 1
    """
    return len(headed) == 2 and sum("/" in each.sample[0] for each in headed) == 1


def _is_bare_pair(found: list[Column], keys: Column, amounts: Column) -> bool:
    """Two columns alone are by default outcomes and then counts, unless their headings hint otherwise.

    1,6 ⏎ 2,4 ⏎ 3,6 → counts of 16, or else log of 3 or log of 6
    """
    is_vague = amounts.role is Role.UNKNOWN and (keys.role is Role.UNKNOWN or not keys.heading)
    return found == [keys, amounts] and (is_vague or keys.role is Role.OUTCOME)


def _is_like_a_log(keys: Column, amounts: Column) -> bool:
    """A long numbering beside what looks like throws is no tally by default.

    No.,Rolls ⏎ 1,3 ⏎ 2,5 ⏎ … ⏎ 21,3 → counts of 83 or log of 21
    """
    return is_long_numbering(keys) and is_like_throws(amounts) and keys.role is not Role.OUTCOME


def _can_be_added_up(parts: tuple[Column, ...]) -> bool:
    """A column of counts for each group may be added up, unless the sheet has done so.

    Face,Ann,Bo ⏎ 1,3,4 ⏎ 2,5,5  with kind=counts → counts of 17 or counts of 8 or counts of 9
    """
    return len(parts) > 1 and all(not each.is_sum for each in parts)


def tallies(
    layout: Layout, found: list[Column], kind: str | None, told: list[Column], can_give: Possible
) -> list[TableReading]:
    """Return each pair of columns that could be outcomes and their amounts, which may have been `told`."""
    roles = AMOUNTS[::-1] if kind == "shares" else AMOUNTS
    headed = having(found, *((role,) for role in roles))
    if _restates_a_fraction(headed):
        del headed[1]
    varied = [each for each in found[:MOST_FACES] if each.is_distinct or not is_orderly(each)]
    if headed:
        varied += [
            each for each in having(found, (Role.OUTCOME,)) if not each.is_constant and each not in varied
        ]

    is_likely = {}
    for amounts in told or headed or [each for each in found[1:] + found[:1] if each.has_numbers]:
        others = [each for each in varied if each is not amounts]
        best = having(others, (Role.OUTCOME,), (Role.ROLL, Role.UNKNOWN), (Role.SERIAL,))
        for keys in [each for each in best if each.is_distinct or each is best[0]]:
            is_only_pair = _is_bare_pair(found, keys, amounts) or (headed, best) == ([amounts], [keys])
            is_default = is_only_pair and not _is_like_a_log(keys, amounts)
            is_plain = keys.number < amounts.number or amounts in headed
            reading = TableReading(layout, (amounts,), keys, is_default, is_plain)
            is_likely[reading] = _could_tally(keys, amounts, varied, can_give)

    # Where the reader says that it is a tally, one is found, however unlikely.
    is_overruled = kind and not any(each.is_plain and is_likely[each] for each in is_likely)
    listed = [each for each in is_likely if is_likely[each] or (each.is_plain and is_overruled)]
    parts = tuple(each.columns[0] for each in listed if each.is_plain and each.keys is found[0])
    if kind != "shares" and _can_be_added_up(parts):
        listed.insert(0, TableReading(layout, parts, found[0], is_plain=True))
    return listed
