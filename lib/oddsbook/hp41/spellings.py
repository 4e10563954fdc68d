"""Reading one step of a listing, in any of its published spellings."""

import difflib
import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from oddsbook.errors import OddsbookError, quoted
from oddsbook.hp41.formats import APPEND, DOUBTFUL_MARKS, SURE_MARKS, unescape
from oddsbook.hp41.instructions import FORMS, INSTRUCTIONS, Takes, known_name
from oddsbook.hp41.lines import Line, function_line, named_line, number_line, text_line
from oddsbook.hp41.programs import XROM, missing, module_line

COMMENT = re.compile(r"(?:[;#@]|//)+\s*")
_MARKED_COMMENT = re.compile(r"(?:[;#@]|//).*")
_ENDS = r"(?=[\s;#@]|//|$)"
_SIGN = "[-−–]"

_QUOTED = re.compile(
    r"""
    \s*["“”„]((?:\\["\\]|[^"“”])*)["“”]
    | \s*['‘’`´](.*?)['‘’`´](?=[\s;#@]|//|$)
    | \s*[ᵀ⊤'‘’`´]((?:[^\s;]|\ (?=[^\s;]))*)
    """,
    re.VERBOSE,
)
_APPENDS = re.compile(r"(?:>|\|-|[├⊢~]|APPEND|APND)\s*(?=[\"“'‘ᵀ])", re.IGNORECASE)
_BARE_APPEND = re.compile(r"(?:[├⊢]|\|-)((?:[^\s;]| (?=[^\s;]))*)")
_NUMBER = re.compile(
    rf"""
    (?P<sign> {_SIGN} | \+(?=[0-9.]) )?
    (?P<mantissa> [0-9.,]* )
    (?: (?:(?<=[0-9.,])[ ])?
        (?P<mark> [Eeᴇ] (?: [ ]?{_SIGN}(?=[0-9]) | \+(?=[0-9]) )? )
        (?: (?=[0-9]{{3}}) 0*+ )?  # An exponent of more than two digits loses its leading zeros.
        (?P<exponent> [0-9]* )
    )?
    {_ENDS}
    """,
    re.VERBOSE,
)
_AS_KEYS = str.maketrans("−–eᴇ", "--EE", "+ ")
_ARGUMENT = re.compile(
    rf"\s*(IND\s*)?(?:ST\s+(?=[XYZTL]{_ENDS}))?([0-9]{{1,4}}|[^\s;#@]){_ENDS}", re.IGNORECASE
)
_BARE_NAME = re.compile(rf"\s+(?!IND{_ENDS})([^\W\d][^\s;]+)", re.IGNORECASE)
_WORD = re.compile(r"[^\s;]+")
_XROM = re.compile(r"XROM\s*(?:([0-9]{1,2})\s*,\s*([0-9]{1,2})|(\S+))", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(,[0-9]{3})+")
_SPELLINGS = {spelling: row for row in INSTRUCTIONS for spelling in row.spellings}
_KEYBOARD_ONLY = {"SIZE", "ASN", "CAT", "CATALOG", "CLP", "DEL", "PACK", "SST", "BST", "COPY", "ON"}
_NOT_A_SLIP = "A module's function must be replaced, a program is called with XEQ, and a note follows a ;."
#: Functions that the HP-41 lacks, where the nearest name would do something else, and what does their job.
_INSTEAD = {
    r"X(>=|≥)([Y0])\??": r"X≠\2? and then X>\2?, which together do the same",
    r"RAN|RAND|RANDOM|RNDM|RNG": "RAN# for a random number",
    r"AINT|AIP|ARCLIP?": "ARCLINT to append the whole part of X",
}


def _pattern(spelling: str) -> str:
    """A blank may be left out, and a test may gain its question mark."""
    body = re.escape(spelling).replace("\\ ", " ?").replace("\\-", "[-−–‑]").replace("Σ", "[Σ∑]")
    lacks_mark = _SPELLINGS[spelling].is_test and "?" not in spelling
    return body + r"\??" if lacks_mark else body


def _names(with_argument: bool) -> str:
    names = [name for name, row in _SPELLINGS.items() if (row.takes is not Takes.NOTHING) == with_argument]
    return "|".join(map(_pattern, sorted(names, key=len, reverse=True)))


_PLAIN_FUNCTION = re.compile(f"(?:{_names(False)}){_ENDS}", re.IGNORECASE)
_FUNCTION = re.compile(f"(?:{_names(True)})(?:(?<=[>+*/×÷-])|(?![A-Z?])|(?=IND))", re.IGNORECASE)
#: What printers and editors put before a label to make it stand out.
LABEL_MARK = r"[^\w\s\"';#@+-]"
_MARKED_LABEL = re.compile(f"(?:{LABEL_MARK}|[♦◆▸▶►•] ?)(?=LBL)", re.IGNORECASE)


class Step(NamedTuple):
    """A step that has been read, and the `rest` of its text from the next word on."""

    line: Line
    rest: str


#: A line, with the match that ends it.
_Found = tuple[Line, re.Match[str]] | None


class StepReader:
    """What is ambiguous in one step, but is settled by the rest of its listing."""

    def __init__(self, text: str = "") -> None:
        self._listing = text
        #: The texts whose start was taken for an append mark on no other evidence.
        self.doubts: dict[str, None] = {}

    @cached_property
    def _code(self) -> str:
        return _MARKED_COMMENT.sub("", self._listing)

    @cached_property
    def _marks_append(self) -> bool:
        """Does the listing append in a way that leaves no doubt?"""
        sure = "|".join(map(re.escape, SURE_MARKS))
        return bool(re.search(rf"(?<!\S)(?:{_APPENDS.pattern}|[\"“']?(?:{sure}))", self._code, re.IGNORECASE))

    @cached_property
    def _radix(self) -> str | None:
        """The decimal mark that the listing's clear numbers use, if they agree."""
        numbers = re.findall(r"(?<!\S)-?([0-9]*([.,])[0-9]+)(?!\S)", self._code)
        marks = {mark for number, mark in numbers if not _GROUPED.fullmatch(number)}
        return marks.pop() if len(marks) == 1 else None

    def read(self, text: str) -> Step:
        """Return the step that the text starts with."""
        step = self._find(text)
        if step is None:
            raise _unknown(text.lstrip())
        return step

    def attempt(self, text: str) -> Step | None:
        """As `read`, but None where there is no good step."""
        try:
            return self._find(text)
        except OddsbookError:
            return None

    def _find(self, text: str) -> Step | None:
        text = text.lstrip()
        if mark := _MARKED_LABEL.match(text):
            text = text[mark.end() :]
        found = _function(text) or self._number(text) or self._text(text) or _module_function(text)
        if found is None:
            return None
        line, last_match = found
        return Step(line, text[last_match.end() :].lstrip())

    def _number(self, text: str) -> _Found:
        match = _NUMBER.match(text)
        if not match or not (match["mantissa"] or match["mark"]) or match["mantissa"] == ",":
            return None
        sign, mantissa, mark, exponent = match.groups("")
        written = sign + self._point(mantissa) + mark + exponent
        return number_line(written.translate(_AS_KEYS)), match

    def _point(self, mantissa: str) -> str:
        """Remove digit grouping, and turn a decimal comma into a point."""
        whole, point, _ = mantissa.partition(".")
        if _GROUPED.fullmatch(whole):
            if point or whole.count(",") > 1 or self._radix == ".":
                return mantissa.replace(",", "")
            if self._radix is None:
                raise OddsbookError(
                    f"the comma in {mantissa} could be a decimal mark or group the digits. "
                    f"Write {mantissa.replace(',', '.')} or {mantissa.replace(',', '')}."
                )
        if mantissa.count(",") == 1 and mantissa.rfind(".") < mantissa.find(","):
            return mantissa.replace(".", "").replace(",", ".")
        return mantissa

    def _text(self, text: str) -> _Found:
        mark = _APPENDS.match(text)
        if not (match := _QUOTED.match(text, mark.end() if mark else 0)):
            bare = _BARE_APPEND.match(text)
            return bare and (text_line(APPEND + unescape(bare[1])), bare)
        written = _inside(match)
        if mark:
            return text_line(APPEND + unescape(written)), match
        start = next(filter(written.startswith, SURE_MARKS + DOUBTFUL_MARKS), "")
        if start in DOUBTFUL_MARKS and written != start and not self._marks_append:
            self.doubts[written] = None
        if start in SURE_MARKS or written in self.doubts:
            written = APPEND + written.removeprefix(start)
        return text_line(unescape(written)), match


def _function(text: str) -> _Found:
    if (match := _PLAIN_FUNCTION.match(text)) and (name := known_name(match[0])):
        return function_line(name), match
    if not (match := _FUNCTION.match(text)) or not (name := known_name(match[0])):
        return None
    at = match.end()
    if argument := _ARGUMENT.match(text, at):
        given = argument[2] if argument[2] in "abcde" else argument[2].upper()
        is_number = given.isascii() and given.isdigit()
        return function_line(name, int(given) if is_number else given, bool(argument[1])), argument
    if in_quotes := _QUOTED.match(text, at):
        return named_line(name, unescape(_inside(in_quotes))), in_quotes
    if Takes.NAME in FORMS[name] and (bare := _BARE_NAME.match(text, at)):
        return named_line(name, unescape(bare[1])), bare
    return function_line(name, COMMENT.split(text[at:].lstrip()[:20])[0].strip() or None), match


def _module_function(text: str) -> _Found:
    """Read a module's function, by its XROM numbers or its name. All but a few are refused."""
    if xrom := _XROM.match(text):
        if xrom[3]:
            raise missing(f"XROM {xrom[3][:20]}")
        return module_line(int(xrom[1]), int(xrom[2])), xrom
    word = _WORD.match(text)
    numbers = word and XROM.get(word[0].upper().replace("≠", "#"))
    return (module_line(*numbers), word) if word and numbers else None


def is_over(text: str) -> bool:
    """Is there nothing more on this line, or only a marked comment?"""
    return not text or COMMENT.match(text) is not None


def _inside(quotes: re.Match[str]) -> str:
    """Return what stands between the quotes, whichever kind they are."""
    return "".join(quotes.groups(""))


@lru_cache(maxsize=1024)
def nearest(word: str, cutoff: float = 0.66) -> str | None:
    """Return the name of the instruction for which `word` could be a slip, if there is one."""
    word = word[:20].upper()
    as_long = [spelling for spelling in _SPELLINGS if abs(len(spelling) - len(word)) <= 1]
    close = difflib.get_close_matches(word, as_long, n=5, cutoff=cutoff)
    # Of two that are as near, prefer the one with the same letters: a slip of the fingers swaps them.
    same = [spelling for spelling in close if sorted(spelling) == sorted(word)]
    return _SPELLINGS[(same or close)[0]].name if close else None


def _unknown(text: str) -> OddsbookError:
    """Say why the first word is no instruction."""
    match = _WORD.match(text)
    if not match or is_over(text):
        return OddsbookError("there is no instruction here.")
    word = match[0].upper()
    if word in _KEYBOARD_ONLY:
        return OddsbookError(
            f"{word} works only from the keyboard, not in a program. Make this line a comment, with ;."
        )
    for pattern, instead in _INSTEAD.items():
        if lacking := re.fullmatch(pattern, word):
            return OddsbookError(f"the HP-41 has no {word}. Use {lacking.expand(instead)}.")
    if word[0] in '"“':
        return OddsbookError(f"the text {quoted(text)} has no closing quote.")
    hint = f"The nearest is {nearest(word)}." if nearest(word) else _NOT_A_SLIP
    return OddsbookError(f"there is no instruction {quoted(match[0])}. {hint}")
