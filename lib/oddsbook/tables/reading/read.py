"""`read_table`: read a file, and warn of whatever could make its table mislead, or ask."""

import re
from collections.abc import Callable
from typing import Any

from oddsbook._support.textfile import Source
from oddsbook.errors import OddsbookError, warn_reading
from oddsbook.tables.reading.choice import Choice, choose
from oddsbook.tables.reading.remarks import joined, summary

__all__ = ["Choice", "choose", "read_table", "respelt", "summary"]

_OPTIONS = "kind|column|sheet|where|header|by|trials|decimals|dialect"
_OPTION = re.compile(rf"""\b({_OPTIONS})=(?:'([^'\n]*)'|"([^"\n]*)"|(\w*))(, (?=\w+=))?""")


def respelt(message: str, spell: Callable[[str, str], str], between: str) -> str:
    """Turn the library's advice, such as kind='log', into a command's or a panel's."""
    return _OPTION.sub(lambda m: spell(m[1], m[2] or m[3] or m[4] or "") + (between if m[5] else ""), message)


def read_table(
    path: Source,
    kind: str | None = None,
    *,
    column: str | int | None = None,
    sheet: str | None = None,
    where: str | None = None,
    header: bool | None = None,
    dice: Any = None,
    by: str | int | None = None,
) -> Any:
    r"""Return a table's whole counts, or its shares from 0 to 1, as a Series by outcome.

    Raw throws are counted. Shares are never rescaled, so those of a partial table add up to less than 1.
    `attrs["kind"]` says how the file was read, and `attrs["passed_over"]` lists all that was not used.
    A file with several readings is refused with the options for each, or, where one is the default,
    gets a `ReadingWarning`: two columns of whole numbers with no header are outcomes and counts.

    `path` may also be bytes or an open file. `kind` is one of `KINDS`. `column` picks columns by heading
    or by number from 1, as in "Red" or "2,3". `sheet` picks the sheet of a workbook, and `where` picks rows,
    as in "Die=d6". `header` says whether a first row of numbers is a heading. `dice` are the dice that
    were thrown, which rule out any reading with an outcome that they cannot give.

    With `by`, the result is a DataFrame with a column of counts for each die or pupil. `by` is the heading of
    the column that names them, or "columns" or "rows" where each has a column or a row of its own.

    >>> read_table(b"Face;Share\n2;75 %\n1;12,5 %").to_dict()
    {1: 0.125, 2: 0.75}
    >>> table = read_table(b"Sides,Result\n6,4\n6,1\n6,4")
    >>> table.to_dict(), table.attrs["passed_over"]
    ({1: 1, 4: 2}, ('column Sides, which is always 6',))
    >>> read_table(b"Name,Result\nAnn,4\nBo,1\nAnn,4", by="Name").to_dict()
    {'Ann': {1: 0, 4: 2}, 'Bo': {1: 1, 4: 0}}
    """
    options = {"kind": kind, "column": column, "sheet": sheet, "where": where, "header": header, "by": by}
    choice = choose(path, dice, options)
    message = joined(choice.doubt, choice.caution, choice.question())
    if not choice.has_default:
        raise OddsbookError(message)
    if message:
        warn_reading(f"{message}\nThe first was taken." if len(choice.tables) > 1 else message)
    return choice.tables[0]
