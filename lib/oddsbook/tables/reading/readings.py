"""The readings of a table that its headings and its shape allow. Nothing here chooses among them."""

import re

from oddsbook.errors import quoted
from oddsbook.tables.reading.cells import AMOUNTS, Role, is_date, is_plural, role
from oddsbook.tables.reading.columns import THROWN, Column, having, is_like_throws, is_long_numbering
from oddsbook.tables.reading.grid import LIST
from oddsbook.tables.reading.layout import Layout
from oddsbook.tables.reading.logs import logs
from oddsbook.tables.reading.table_reading import Possible, TableReading
from oddsbook.tables.reading.tallies import tallies


def _is_one_of_a_series(column: Column, found: list[Column]) -> bool:
    """Headings such as "Round 1" and "Round 2" name columns of throws. Over a bare list, one is a title.

    Session 1 ⏎ 3 ⏎ 6 → log of 2
    """
    if column.role not in (Role.SERIAL, Role.ROLL, Role.ASIDE) or not column.is_numbered:
        return False
    return len(found) == 1 or sum(each.stem == column.stem for each in found) > 1


def _is_strokes(column: Column, found: list[Column]) -> bool:
    """Ones under "Tally" are strokes, if another column can hold the counts.

    Score,Tally,Frequency ⏎ 1,111,3 ⏎ 2,11,2 → counts of 5
    """
    return len(found) > 2 and "tally" in column.heading.lower() and set("".join(column.sample)) == {"1"}


def _lines_number_throws(said: Role, first: Column, second: Column) -> bool:
    """Lines such as "Roll 1: 11" that count up are a log. Others, such as "Sum 26: 0.03", are a tally.

    Roll 1: 6 ⏎ Roll 2: 4 → log of 2
    """
    return said in (Role.ROLL, Role.SERIAL) and first.counts_up and second.is_whole


def _is_headed_n(first: Column) -> bool:
    """Over the first column, a letter such as n is no count.

    n,roll ⏎ 1,3 ⏎ 2,3 → log of 2
    """
    return first.role in AMOUNTS and len(first.heading) == 1


def _is_headed_by_a_title(first: Column) -> bool:
    """Over the first column, four words or more are a title with a comma in it.

    Counts for my red one, May ⏎ 1,20 ⏎ 2,17 → counts of 37, or else log of 2 or log of 4
    """
    return first.role in AMOUNTS and first.heading.count(" ") > 2


def _is_unnamed_index(first: Column, second: Column) -> bool:
    """pandas and R write a numbering with no heading. Beside one other column, it may hold the outcomes.

    ,Ann,Bo ⏎ 1,3,4 ⏎ 2,3,5 → counts of 6 or log of 4 or log of 2 or log of 2, with a warning
    """
    return bool(second.heading) and not first.heading and first.steps > 0


def valued_columns(layout: Layout) -> list[Column]:
    """Return the columns in which at least half of the filled cells hold numbers or name outcomes."""
    return [c for c in layout.columns if c.sample and 2 * sum(map(layout.is_value, c.sample)) >= c.size]


def _candidates(layout: Layout, kind: str | None) -> list[Column]:
    """Return the columns that could hold throws, outcomes or amounts, with the role of each settled."""
    found = valued_columns(layout)
    for each in found:
        if _is_one_of_a_series(each, found):
            each.role = Role.UNKNOWN
        if _is_strokes(each, found):
            each.role = Role.ASIDE
        if each.role is Role.ROLL and lists_faces(each):  # Names number no throws.
            each.role = Role.OUTCOME
    if len(found) > 1:
        first, second = found[:2]
        if layout.grid.label not in ("", LIST):
            said = role(layout.grid.label)
            is_log = kind == "log" or _lines_number_throws(said, first, second)
            first.role = Role.SERIAL if is_log else Role.OUTCOME
            second.role = said if said in (*AMOUNTS, Role.CUMULATIVE) else Role.UNKNOWN
        elif _is_headed_n(first):
            first.role = Role.ROLL
        elif _is_headed_by_a_title(first):
            first.role = Role.UNKNOWN
        elif _is_unnamed_index(first, second):
            first.role = Role.SERIAL if len(found) > 2 else Role.ROLL
    return [each for each in found if each.role not in (Role.ASIDE, Role.CUMULATIVE)]


def lists_faces(column: Column) -> bool:
    """Names once each, or sorted numbers once each under "Face", are too like a list of faces to be throws.

    H 2 ⏎ T 1 → counts of 3
    """
    is_headed = column.role is Role.OUTCOME and not re.search(r"(?i)die|dice|d\d", column.heading)
    return column.is_distinct and ((is_headed and column.is_sorted) or not column.has_numbers)


def _may_list_throws(counted: Column, layout: Layout, found: list[Column]) -> bool:
    """A heading such as "Rolls" may list throws or count them. So may any, if the numbers look like a log.

    Throws ⏎ 3 ⏎ 6 → log of 2
    """
    if having(layout.columns, (Role.OUTCOME,)):
        return False
    return is_like_throws(counted) if any(map(is_long_numbering, found)) else bool(is_plural(counted.heading))


def _is_long_numbered_log(found: list[Column]) -> bool:
    """Where it could be a tally too, only a long numbering beside throws is a log by default.

    Roll,Total ⏎ 1,3 ⏎ 2,5 ⏎ … ⏎ 21,3 → log of 21, or else counts of 83
    """
    return len(found) == 2 and is_long_numbering(found[0]) and found[1].role in THROWN


def _is_half_a_tally(layout: Layout, column: Column) -> bool:
    """A lone column of numbers is no log if it counts up beside another, or each has a label of its own.

    Face 1,20 ⏎ Face 2,18 → refused
    """
    before = layout.columns[: column.number - 1]
    after = layout.columns[column.number :]
    if column.counts_up and any(each.sample or each.role in (*AMOUNTS, Role.OUTCOME) for each in after):
        return True
    labels = [each for each in before if each.sample and each.is_distinct and each.role is not Role.ASIDE]
    return column.role is Role.UNKNOWN and any(not is_date(each.sample[0]) for each in labels)


def _logs(
    layout: Layout, found: list[Column], is_log: bool, told: list[Column], can_give: Possible
) -> list[TableReading]:
    """Return the logs, of which a table with a column of counts has none unless it `is_log` for sure."""
    throws = told or found
    if counted := having(throws, AMOUNTS):
        throws = [each for each in counted if _may_list_throws(each, layout, found)]
    if told and throws:
        return [TableReading(layout, tuple(told), is_plain=True)]
    if is_log:
        throws = throws or found
    return list(logs(layout, throws, can_give)) if throws else []


def _are_headed_as_a_tally(first: Column, second: Column) -> bool:
    """Columns that the reader picks are throws, unless they are headed as outcomes and then their amounts.

    Face,Count ⏎ 1,20 ⏎ 2,17  with column=Face,Count → counts of 37
    """
    return first.role in THROWN and second.role in AMOUNTS


def list_readings(
    layout: Layout, kind: str | None, told: list[Column], can_give: Possible
) -> list[TableReading]:
    """Return the readings that the headings and the shape leave, of a `kind` and with the columns `told`."""
    found = _candidates(layout, kind)
    is_log = kind in ("log", "digits")
    if len(told) > 1 and not is_log and (kind or _are_headed_as_a_tally(*told[:2])):
        keys, *amounts = told[:2] if kind == "shares" else told
        return [TableReading(layout, tuple(amounts), keys)]
    if len(told) > 1 or (told and is_log):
        return [TableReading(layout, tuple(told), is_plain=True)]

    listed = [] if is_log else tallies(layout, found, kind, told, can_give)
    is_tally = kind in ("counts", "shares") or any(r.is_plain and lists_faces(r.used[0]) for r in listed)
    if not is_tally:
        as_logs = _logs(layout, found, is_log, told, can_give)
        if listed:
            for each in as_logs:
                each.is_default = _is_long_numbered_log(found)
        listed += as_logs

    is_half = len(found) == 1 and not told and _is_half_a_tally(layout, found[0])
    if not listed or (is_half and (not kind or found[0].counts_up)) or having(told, (Role.CUMULATIVE,)):
        raise layout.error(0, _why_none(layout, found))
    return listed


def _why_none(layout: Layout, found: list[Column]) -> str:
    if having(layout.columns, (Role.CUMULATIVE,)):
        return "this table is cumulative. Give each outcome's own count or share instead."
    for each in having([each for each in layout.columns if each not in found], (*AMOUNTS, Role.OUTCOME)):
        return f"the column {quoted(each.heading)} holds no numbers. Fill it in with bare numbers."
    if len(found) != 1 or found[0].role is Role.SERIAL:
        return "no column of numbers is headed as throws or counts. Choose one with column=."
    return (
        f"only column {found[0].number} holds numbers, and a tally needs outcomes and counts as such. "
        f"If it lists throws, say kind='log', column={found[0].number}."
    )
