"""A row beside the table may be a title or a note, or data with a slip in it. A slip is never passed over."""

import re
from itertools import filterfalse
from typing import TYPE_CHECKING

from oddsbook.tables.reading.cells import has_digit, is_aside, is_date, is_spoilt
from oddsbook.tables.reading.grid import LIST, Row, first_cell

if TYPE_CHECKING:
    from oddsbook.tables.reading.layout import Layout

_WORD = re.compile(r"(?i)[^\W\d_]{3}|d[\df%]")  # Or the name of dice.
_NUMBER_AND_WORD = re.compile(r"(?i)\d+\W+(?!throws|rolls|trials)\w+")
_THROWS = re.compile(r"(?<![\d.])(?:\d\d?,? ){4}\d\d?\b")


def _has_digits_but_no_word(text: str) -> bool:
    """Digits with no word beside them, unless they are a date, were meant as data.

    3 4 5 6 ⏎ 1 2 S 6 → refused
    """
    return bool(has_digit(text)) and not (_WORD.search(text) or is_date(text))


def _is_garbled(row: Row) -> bool:
    """A row of nothing but cells such as "six" and "n/a" was meant as data.

    six ⏎ 3 ⏎ 4 → refused
    """
    return all(map(is_spoilt, filter(None, row)))


def _is_too_short_for_a_note(layout: "Layout", word: str) -> bool:
    """Straight beneath the throws, a letter or two is one of them, and among names so is any one word.

    H ⏎ T ⏎ edge → refused
    """
    return len(word) < 3 or (bool(layout.names) and " " not in word)


def _is_remarked_throw(text: str) -> bool:
    """Straight beneath the throws, a number and a word is one of them.

    3 ⏎ 4 ⏎ 5 cocked → refused
    """
    return bool(_NUMBER_AND_WORD.fullmatch(text))


def _lists_throws(layout: "Layout", text: str) -> bool:
    """Five small numbers in a row are throws, whatever words stand beside them.

    Mine: 2 5 5 2 3 ⏎ 1 2 6 4 4 → refused
    """
    return layout.grid.label in ("", LIST) and bool(_THROWS.search(text))


def has_a_spoilt_value(layout: "Layout", row: Row) -> bool:
    """As a table's first or last row, one with "six", "n/a" or "l8" in a value's place was meant as data.

    Name,Result ⏎ Ann,six ⏎ Bo,1 ⏎ Bo,2 → refused
    """
    others = filterfalse(layout.is_value, layout.in_line(row))
    has_one = any(is_spoilt(text) or _has_digits_but_no_word(text) for text in others)
    return has_one and not is_aside(first_cell(row))


def is_slip(layout: "Layout", row: Row, is_beneath: bool = False) -> bool:
    """Say whether a row could be data with a slip in it. More can be, if it `is_beneath` the last row."""
    if is_aside(first_cell(row)):
        return False
    text = " ".join(row).strip()
    if _has_digits_but_no_word(text) or _is_garbled(row) or _lists_throws(layout, text):
        return True
    is_too_short = any(_is_too_short_for_a_note(layout, word) for word in layout.in_line(row) if word)
    return is_beneath and (is_too_short or _is_remarked_throw(text))
