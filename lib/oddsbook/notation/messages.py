"""What is said about text that cannot be read: the cause, carets under the place, and a way forward.

A spelling that well-known dice rollers read differently is answered with a question, not a guess.
"""

import re

from oddsbook.errors import OddsbookError
from oddsbook.notation.bounds import most_dice
from oddsbook.notation.tree import (
    Arithmetic,
    Comparison,
    Node,
    Roll,
    Span,
    loose,
    negated,
    pools_in,
    signed_number,
)
from oddsbook.notation.words import listed

_SHOWN = 36  # Characters either side of the place, in a long text.

_STARTS = {"NUMBER", "_D", "_OPEN", "FUNCTION"}
_EXPECTED = {
    "NUMBER": "a number",
    "PERCENT": "%, F",
    "_BRACE": "a list of faces such as {1,1,2}",
    "KEEP": "a modifier such as kh3 or !",
    "TIMES": "an operator such as +",
    "_OPEN": "(",
    "_COMMA": "a comma",
    "_CLOSE": ")",
    "_UNBRACE": "}",
    "END": "the end",
}

# A pattern for the text before the place, one for the text from the place on, and the advice.
_ADVICE = [
    (r"(x|xo)\s+$", r"[0-9(]", "An x explodes a die. To multiply, write *."),
    (r"[\d)]\s*$", r"x", "To multiply, write *."),
    (r"(!|![!po])\s+$", r"\d", "Put the face that explodes right after the mark, as in d6!5."),
    (r"!!$", r"[po]", "An explosion is one of !, !!, !p and !o."),
    (
        r"[d%f\d}]\s*$",
        r"d\s*\d",
        "To drop the lowest die write dl1. For a random number of dice write (d4)d6.",
    ),
    (r"d\s*$", r"\(", "The number of sides must be a plain number."),
    (r"[\d%f}]\s*$", r"min\s*\d", "A floor for each die is written mi, as in 2d6mi3."),
    (r"(cs|f|ro|rr)\s*$", r"", "Say which faces, as in 10d10cs>=8, 10d10cs>=8f1, 2d6ro1 or d6rr<3."),
    (r"[<>=≤≥]\s*\d+\s*$", r"f", "To count successes and failures, write cs, as in 6d10cs>=8f1."),
    (r"\)\s*$", r"k|d[hl]|!|cs|r[or]|mi", "Brackets hold one total. To pool dice use braces: {2d6, d8}kh2."),
    (r"[\d%f)}]\s*$", r"\(", "To multiply, write *."),
    (r"\d$", r"[.,]\d", "Numbers are whole, with no separators. Division rounds down: 3*d6/2."),
    (r"/$", r"/", "A single / divides and rounds down."),
    (r"[<>=≤≥≠].*[^<>=\s]\s*$", r"[<>=≤≥≠]", "Comparisons do not chain. Use brackets to compare again."),
    (r"", r"\[", "A label is text in one pair of square brackets, as in 2d6[fire]."),
    (r"\s$", r"[a-z#]{3}", "Put a label in square brackets, as in 2d6[fire]."),
]
_EXAMPLES = "Expressions look like 3d6, 4d6kh3 + 2, 2d10! >= 12 or 10d10cs>=8."


def _columns(text: str) -> int:
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)


def printable(text: str) -> str:
    """Return `text` on one line and at the same length, with nothing that a terminal would obey."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def _shown(before: str, after: str) -> tuple[str, str]:
    """Return the text on either side of a place, printable, and cut short if it is long."""
    before = before if len(before) <= _SHOWN else "…" + before[-_SHOWN:]
    after = after if len(after) <= _SHOWN else after[:_SHOWN] + "…"
    return printable(before), printable(after)


def pointed(text: str, span: Span, cause: str) -> str:
    """Return three lines: `cause`, the text, and carets under `span`."""
    start, end = span
    end = min(end, start + 2 * _SHOWN)
    before, after = _shown(text[:start], text[end:])
    place = printable(text[start:end])
    carets = " " * _columns(before) + "^" * max(_columns(place), 1)
    return f"{cause}\n    {before}{place}{after}\n    {carets}\n"


def refusal(text: str, span: Span, cause: str, advice: str) -> OddsbookError:
    """Return the error for `cause`, with carets under `span`.

    >>> print(refusal("2 + d0", (4, 6), "a die needs at least 1 side.", "Try d6."))
    a die needs at least 1 side.
        2 + d0
            ^^
    Try d6.
    """
    return OddsbookError(pointed(text, span, cause) + advice)


def respelled(text: str, start: int, end: int, new: str) -> str:
    """Return the text with one part changed, cut short if it is long, to show as a way forward."""
    before, after = _shown(text[:start].lstrip(), text[end:].rstrip())
    return before + printable(new) + after


def _as_in_roll20(spelling: str) -> str:
    """Let the sign of every modifier include its number, so that advice holds for the whole text."""
    return re.sub(r"(?i)(?:r\s*|[!posf])[<>](?!=)", r"\g<0>=", spelling)


def syntax_error(text: str, plain: str, at: int, expected: set[str]) -> OddsbookError:
    """Return the error for text that stops making sense at `at`. `plain` is what the grammar saw."""
    place = at, at + 1
    rest = plain[at:]
    if "REROLL" in expected and re.match(r"r\s*[-<>=≤≥\d]|r\b", rest):
        once = respelled(text, *place, "ro")
        again = _as_in_roll20(respelled(text, *place, "rr"))
        cause = "a bare r rerolls once in Foundry, but again and again in Roll20. Which do you mean?"
        return refusal(text, place, cause, f"Write {once} to reroll once, or {again} until it passes.")

    if expected >= _STARTS:
        wanted = ["a number", "a die such as d6", "an opening bracket"]
    else:
        wanted = [words for name, words in _EXPECTED.items() if name in expected]
    found = f"found {text[at]!r}" if rest else "the text ends"
    tail = plain[:at][-2 * _SHOWN :]
    fitting = (advice for left, right, advice in _ADVICE if re.match(right, rest) and re.search(left, tail))
    return refusal(text, place, f"expected {listed(wanted, 'or')}, but {found}.", next(fitting, _EXAMPLES))


def _last(node: Node) -> Node:
    """Return the part that is typed last, unless a bracket closes it off."""
    if isinstance(node, Arithmetic):
        return _last(node.rest[-1][1])
    return negated(node) or node


def _first(node: Node) -> Node:
    return _first(node.first) if isinstance(node, Arithmetic) else node


def check_comparison(text: str, node: Comparison, sign: Span) -> None:
    """Ask what is meant where a comparison touches some dice and its number is one of their faces."""
    start, end = sign
    pool = loose(_last(node.left))
    number = signed_number(_first(node.right))
    if pool is None or number is None or text[start - 1].isspace():
        return
    if not any(each.die and number in each.die.faces for each in pools_in(pool)):
        return
    typed = text[start:end]
    after = len(text) - len(text[end:].lstrip())
    spaced = respelled(text, start, after, f" {typed} ")
    if typed == "!=":
        explode = respelled(text, start, after, "!" if number >= 0 else "x=")
        cause = f"this may mean “explode on {number}” or “is not {number}”. Which do you mean?"
        raise refusal(text, sign, cause, f"Write {explode} to explode, or {spaced} to compare.")
    if node.sign != "!=" and most_dice(pool) > 1:  # With one die, the two readings agree.
        count = _as_in_roll20(respelled(text, start, after, f"cs{typed}"))
        cause = "this counts dice in Roll20, but compares their total in AnyDice. Which do you mean?"
        raise refusal(
            text, sign, cause, f"Write {count} to count the dice, or {spaced} to compare the total."
        )


def compound_or_unequal(text: str, place: Span) -> OddsbookError:
    """Return the question for `!!=3`."""
    start, end = place
    number = text[start + 3 : end].strip()
    compound = respelled(text, *place, f"!!{number}")
    unequal = respelled(text, *place, f"! != {number}")
    cause = f"this may mean “explode on {number}” or “explode, and is not {number}”. Which do you mean?"
    return refusal(text, place, cause, f"Write {compound} for the first, or {unequal} for the second.")


def check_group(text: str, pool: Roll) -> None:
    """Ask what is meant by a modifier on `{2d6 + d8}`, which Roll20 applies to the dice one by one."""
    if len(pool.members) == 1 and isinstance(pool.members[0], Arithmetic):
        cause = "a modifier on these braces may mean each die, or their one total. Which do you mean?"
        advice = "Write {2d6, d8} with a comma for the dice, or {(2d6 + d8)} for the total."
        raise refusal(text, pool.members[0].span, cause, advice)
