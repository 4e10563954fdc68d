"""Which of the rows above a table holds its headings."""

import re
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from oddsbook.tables.reading.cells import AMOUNTS, Role, is_spoilt, role
from oddsbook.tables.reading.grid import Row
from oddsbook.tables.reading.slips import is_slip

if TYPE_CHECKING:
    from oddsbook.tables.reading.layout import Layout

#: What may part the headings in free text, and the most words that each may then have.
_GAPS = ((r"\t|\s{2,}", 6), (r"[:,;]", 2), (r"\s", 1))
_CODE = re.compile(r"(?![lIO]\d)[^\W\d_]{1,2}[ ._-]?\d+|\d+(?:st|nd|rd|th)")  # But l8 is a slip for 18.


def _ends_in_an_amount(line: str) -> bool:
    """Over two columns, a short line that ends in a word such as "percent" is their two headings.

    Roll of the die percent ⏎ 1 20 ⏎ 2 80 → shares of 1
    """
    return len(line.split()) <= 6 and role(line.rpartition(" ")[2]) in AMOUNTS[1:]


def _split_heading(line: str, width: int) -> Row:
    """Cut a line of free text into `width` headings, or return `()` if it reads as a title."""
    spellings = [line, line.lstrip("# ")]
    if line.startswith('"'):  # R's index has no name.
        spellings.append(f'"" {line}')
    for text in spellings:
        for gap, most_words in _GAPS:
            headings = [part.strip(' "') for part in re.split(gap, text[:500]) if part.strip()]
            if len(headings) == width and all(len(part.split()) <= most_words for part in headings):
                return tuple(headings)
    return line.rpartition(" ")[::2] if width == 2 and _ends_in_an_amount(line) else ()


def _has_known_word(row: Row) -> bool:
    """Of two rows of words, the one with a heading that we know is the header. The # of #DIV/0! is none.

    Face,Count ⏎ mine,all ⏎ 1,2 ⏎ 2,1 → counts of 3
    """
    return any(role(text) is not Role.UNKNOWN and not is_spoilt(text) for text in row[:50])


def _is_too_narrow(layout: "Layout", row: Row) -> bool:
    """A row that does not reach the last column is a title, unless it has several cells and we know one.

    Counts ⏎ 1,20 ⏎ 2,30 → counts of 50, or else log of 2 or log of 4
    """
    return not layout.in_line(row)[-1] and not (_has_known_word(row) and sum(map(bool, row)) > 1)


def _has_a_value_in_line(layout: "Layout", row: Row) -> bool:
    """A row with a number over the table is a title, unless it is wide and we know one of its words.

    Count,7 ⏎ 1,20 ⏎ 2,30 → counts of 50, or else log of 2 or log of 4
    """
    has_value = any(map(layout.is_value, layout.in_line(row)))
    return has_value and not (_has_known_word(row) and len(row) > 2)


def _is_codes(row: Row) -> bool:
    """Short names with a number in them are headings, and no slips.

    P1,P2 ⏎ 4,2 ⏎ 1,5  with kind=log → log of 4
    """
    others = [text for text in row if text and not text.isalpha()]
    return bool(others) and all(map(_CODE.fullmatch, others))


def _is_units(row: Row) -> bool:
    """A row of words in brackets belongs to the headings above it.

    face,expected,seen ⏎ ,(%),(%) ⏎ 1,50,20 ⏎ 2,50,80 → shares of 1
    """
    return all(re.fullmatch(r"[(\[].*[)\]]|[-%]?", text) for text in row)


def find_header(layout: "Layout", first: int, is_promised: bool) -> dict[int, Row]:
    """Return the rows of the header above row `first`, by their indices.

    Where a header `is_promised`, it may look like a slip.
    """
    grid = layout.grid
    is_free = grid.separator == " " and len(layout.main) > 1
    above = filter(grid.row, reversed(range(first)))
    found = {}  # The nearest comes first.
    for at in islice(above, 1 if is_free else 2):
        row = grid.row(at)
        if is_free and len(row) == 1:
            row = _split_heading(row[0], layout.main[-1] + 1)
        is_heading = is_promised or _is_codes(row) or not is_slip(layout, row)
        if is_heading and not _is_too_narrow(layout, row) and not _has_a_value_in_line(layout, row):
            found[at] = row
    if len(found) < 2 or _is_units(found[max(found)]):
        return found
    best = max(found, key=lambda at: _has_known_word(found[at]))
    return {best: found[best]}


def headings_of(header: dict[int, Row]) -> Row:
    """Return the heading of each column."""
    stacked = zip_longest(*reversed(header.values()), fillvalue="")
    return tuple(" ".join(words).strip() for words in stacked)
