"""Programs from text and from files, and back to files.

How a listing is laid out is decided once for the whole of it, because `12` alone may be a number: where it
starts, and whether it numbers every step, only its labels, or nothing. Its steps are then taken out from
among line numbers, comments and prose. Every line that gives no step is reported as passed over.
"""

import csv
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from oddsbook._support import textfile
from oddsbook._support.saving import checked_path, write_file
from oddsbook.errors import OddsbookError, as_text, quoted, warn_reading
from oddsbook.hp41.lines import END, Line
from oddsbook.hp41.programs import END_BYTES, XROM, Program, raw_lines
from oddsbook.hp41.spellings import COMMENT, LABEL_MARK, StepReader, is_over, nearest
from oddsbook.limits import MAX_FILE_BYTES, MAX_LISTING_LINE_LENGTH, MAX_LISTING_STEPS, MAX_LISTING_TEXT_LINES
from oddsbook.resources import data_path

_LABEL_NUMBER = re.compile(rf"([0-9]{{1,5}})(?:{LABEL_MARK} ?| ?[♦◆▸▶►•] ?)?(?=LBL)", re.IGNORECASE)
_LINE_NUMBER = re.compile(r"([0-9]{1,5})(?:[.:)]?\s+(?![\s;#@]|//)|(?=[\"“ᵀ]))")
_FIRST_LABEL = re.compile(rf"(?<=\s)0{{1,2}}1 ?{LABEL_MARK}? ?LBL")
_COLUMN = re.compile(r"(?<=\S)(?:\s\s|\t)\s*(?=[0-9]{2,3}\D)")
_NUMBER_OR_COMMENT = re.compile(rf"(?<=\s)(?:[0-9]{{2,5}}|{COMMENT.pattern})")
_FENCE = re.compile(r"(?:```|~~~)[`~]*\s*[\w-]*|\[/?code\]|</?(?:pre|code)>", re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^\n;,\t])"[^"\n;]*""[^"\n]+"""|^"[0-9]+"[;,\t]"', re.MULTILINE)
_CELL_NUMBER = re.compile(r"\d{1,5}(?:\.\d*)?(?:[Ee]\+?0?\d)?")
_SMALL_LETTERS = re.compile(r"[a-z]{2}")
_WORD = re.compile(r"[^\W\d][^\s\"'ᵀ]+")
_HEADINGS = ("Time", "Date")  # Among functions in capitals, these are a note's words.
_MOST_DOUBTS = 5  # Of one kind, that are each given a warning.
_LONGEST_PREFACE = 1000  # Rows that are searched for an unnumbered first step.
_SAMPLE = 200  # Rows enough to tell a listing's habits by.
_SAMPLE_STEPS = 20  # Steps enough of each row.


class ListingRow(NamedTuple):
    """A line of the file that is not blank or a comment. `lead` may be its line number; `body` follows it."""

    place: int
    text: str
    lead: str
    body: str

    @property
    def number(self) -> int:
        """The line number, or 0."""
        return int(self.lead or 0)

    @property
    def padded(self) -> bool:
        """Does it start as only a line number does, with 01 to 09?"""
        return self.lead.startswith("0") and self.number > 0


def _row(place: int, text: str) -> ListingRow:
    match = _LABEL_NUMBER.match(text) or _LINE_NUMBER.match(text)
    if match and (body := text[match.end() :]):
        return ListingRow(place, text, match[1], body)
    return ListingRow(place, text, "", text)


def _from_table(text: str) -> list[str]:
    """Return the lines of a listing. A table's rows, of a number, a step and remarks, become plain lines."""
    lines = [line.strip() for line in text.split("\n")]
    read = StepReader(text).attempt
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if _QUOTED_CELL.search(text) else csv.QUOTE_NONE
    filled = [at for at, line in enumerate(lines) if line]
    if filled[2:] and all(lines[at] == f"{n:02d}" for n, at in enumerate(filled[::2], start=1)):
        for number, step in zip(filled[::2], filled[1::2], strict=False):  # It was pasted a cell to a line.
            lines[number], lines[step] = "", f"{lines[number]} {lines[step]}"
        return lines
    for mark in ";,\t" if quoting == csv.QUOTE_MINIMAL else ";,":
        table = (next(csv.reader([line], delimiter=mark, quoting=quoting)) for line in lines)
        rows = [[*map(str.strip, cells), "", ""] for cells in table]
        led = [(n, row[1]) for row in rows[:_SAMPLE] if (n := _cell_number(row[0])) and read(row[1])]
        in_order = sum(after[0] == row[0] + 1 for row, after in pairwise(led))
        if 2 * in_order >= len(led) and any(not step[0].isdigit() for _, step in led):
            return [_from_cells(row, is_step=read(row[1]) is not None) for row in rows]
    return lines if quoting == csv.QUOTE_NONE else [" ; ".join(row).strip("; ") for row in csv.reader(lines)]


def _cell_number(cell: str) -> int:
    """Return the line number in a cell, which a spreadsheet may write as 1.0 or 1E+00, or else 0."""
    return int(float(cell)) if _CELL_NUMBER.fullmatch(cell) else 0


def _from_cells(cells: list[str], is_step: bool) -> str:
    """Write a table's row as a line. If the cell before a step is no line number, it joins the remarks."""
    first, step, *remarks = cells
    if number := _cell_number(first):
        return " ; ".join(filter(None, [f"{number:02d} {step}".strip(), *remarks]))
    return " ; ".join(filter(None, [step, first, *remarks] if is_step else cells))


def _is_aside(line: str) -> bool:
    """Is this line a comment, or the mark round a block of code in a web page or a forum's post?"""
    return is_over(line) or _FENCE.fullmatch(line) is not None


def _one_column(rows: list[ListingRow]) -> list[ListingRow]:
    """Put in order a listing that is printed in columns."""
    pieces = [_row(row.place, piece) for row in rows if row.lead for piece in _COLUMN.split(row.text, 8)]
    in_order = sorted(pieces, key=lambda piece: piece.number)
    if in_order != pieces and all(piece.number == n for n, piece in enumerate(in_order, start=1)):
        return in_order
    return rows


class ListingLayout:
    """The rows of a listing from its first step on, and its habits."""

    def __init__(self, text: str) -> None:
        self.spelling = StepReader(text)
        #: The lines that are not blank, by their places in the file.
        self.lines = {place: line for place, line in enumerate(_from_table(text), start=1) if line}
        #: The places of the lines on which words beside the steps were taken for a comment.
        self.remarked: set[int] = set()
        rows = _one_column([self._row(at, line) for at, line in self.lines.items() if not _is_aside(line)])
        words = [_WORD.match(row.body) for row in rows[:_SAMPLE] if self.first_step(row)]
        #: Are functions in capitals? Then a word in small letters, even "mean", starts a comment.
        self.capitals = any(word[0].isupper() for word in words if word)
        rows = [row for row in rows if not (self.capitals and row.text in _HEADINGS)]
        self.rows = rows[self._start(rows) :]
        sample = self.rows[:_SAMPLE]
        self.numbers_steps = self._numbers_steps(sample)
        self.numbers_labels = not self.numbers_steps and any(map(self._is_numbered_label, sample))
        #: May a row hold several steps?
        self.several = self.numbers_labels or any(self.whole_steps(row.text) > 1 for row in sample)

    def first_step(self, row: ListingRow) -> Line | None:
        step = self.spelling.attempt(row.body)
        return step and step.line

    def is_label(self, row: ListingRow) -> bool:
        return (step := self.first_step(row)) is not None and step.instruction.name == "LBL"

    def is_one_number(self, row: ListingRow) -> bool:
        """Could this row be a number such as "1 E3", and have no line number?"""
        alone = self.spelling.attempt(row.text) if row.body[0] in "Ee" and not row.padded else None
        return alone is not None and is_over(alone.rest)

    def is_word(self, text: str) -> bool:
        word = _WORD.match(text)
        return self.capitals and word is not None and word[0][1:].islower() and word[0] != "Rv"

    def is_prose(self, text: str) -> bool:
        """Are these the words of a heading or a sentence, and not a step or a misspelt one?"""
        words = COMMENT.split(text, 1)[0].split(None, 3)
        if not any(character.isalnum() for character in text):
            return len(text) > 2  # A rule of dashes.
        if self._starts_like_step(text) or (self.spelling.attempt(text) and not self.is_word(text)):
            return False
        if len(words) > 3 or (len(words) > 1 and self.is_word(text)):
            return True
        return bool(_SMALL_LETTERS.search(words[0])) and not nearest(words[0], 0.8)

    def whole_steps(self, text: str) -> int:
        """Count the steps that make up a text. It is 0 if there are other words too."""
        for count in range(_SAMPLE_STEPS):
            if is_over(text):
                return count
            step = None if count and self.is_word(text) else self.spelling.attempt(text)
            if step is None:
                return 0
            text = step.rest
        return _SAMPLE_STEPS

    def is_steps(self, text: str) -> bool:
        """Do these words, which stand where a comment may, all read as steps?"""
        return self.whole_steps(text) > 0 and not self.is_word(text)

    def cut_at_step(self, row: ListingRow, rest: str, number: int) -> tuple[str, str]:
        """Part the `rest` of a row where the step of that number starts. With no such step, it ends in ""."""
        start = len(row.text) - len(rest)
        for found in _NUMBER_OR_COMMENT.finditer(row.text, start):
            if not found[0].isdigit():
                break
            later = _row(row.place, row.text[found.start() :])
            if later.number == number and self.first_step(later):
                return row.text[start : found.start()].rstrip(), later.body
        return rest, ""

    def _row(self, place: int, text: str) -> ListingRow:
        """Drop the words that run into line 01 when a page is copied as one paragraph."""
        row = _row(place, text)
        first = "LBL" in text and _FIRST_LABEL.search(text)
        if first and not row.lead and not self.spelling.attempt(text):
            self.remarked.add(place)
            return _row(place, text[first.start() :])
        return row

    def _is_numbered_label(self, row: ListingRow) -> bool:
        return (row.padded or bool(_LABEL_NUMBER.match(row.text))) and self.is_label(row)

    def _start(self, rows: list[ListingRow]) -> int:
        """Return the index of the first row that is not a title or prose."""
        sure = next((at for at, row in enumerate(rows) if self._surely_starts(row, rows[at + 1 : at + 2])), 0)
        if sure and rows[sure].number == 1:
            return sure
        for at, row in enumerate(rows[:_LONGEST_PREFACE]):
            if self._may_be_step(row) if at >= sure else self._is_step_or_slip(row):
                return at
        return sure if sure or len(rows) > _LONGEST_PREFACE else len(rows)

    def _may_be_step(self, row: ListingRow) -> bool:
        text = row.text
        return bool(row.lead or self.whole_steps(text)) or text.isalpha() or not self.is_prose(text)

    def _is_step_or_slip(self, row: ListingRow) -> bool:
        return self.whole_steps(row.text) > 0 or (self._starts_like_step(row.text) and row.text[0].isalpha())

    def _starts_like_step(self, text: str) -> bool:
        """Does it open with a quote, or with a word in capitals that is an instruction or nearly one?"""
        word = text[:20].split()[0]
        return word[0] in '"“>' or (word.isupper() and (word in XROM or nearest(word, 0.75) is not None))

    def _surely_starts(self, row: ListingRow, after: list[ListingRow]) -> bool:
        """Is this a global label, or a step that is plainly numbered?"""
        if row.body.lstrip("*♦◆▸▶>")[:3].upper() == "LBL":
            step = self.first_step(row)
            return bool(step and step.global_label) or row.padded or self._is_numbered_label(row)
        if row.padded and self.whole_steps(row.body):
            return True
        if not (row.lead and after and after[0].number == row.number + 1) or self.is_one_number(row):
            return False
        steps = [self.whole_steps(each.body) for each in (row, *after)]
        return steps == [1, 1] or (row.padded and any(map(self.first_step, (row, *after))))

    def _numbers_steps(self, rows: list[ListingRow]) -> bool:
        led = [row for row in rows if row.lead and not self.is_one_number(row)]
        for row in led:
            step = self.spelling.attempt(row.body)
            runs_on = step and self.cut_at_step(row, step.rest, row.number + 1)[1]
            if row.padded and step and (runs_on or not self.is_label(row)):
                return True
        in_order = sum(after.number == row.number + 1 for row, after in pairwise(led))
        return in_order > 0 and 2 * in_order >= len(rows) - 1


class ListingReader(ListingLayout):
    """One pass over one listing. `doubts` collects what it read one way, that may be meant another."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.doubts: list[str] = []
        self._used: set[int] = set()
        self._next = 1  # The number that the next step has, by counting.
        self._last = 0  # The latest number that the listing gave.

    def steps(self) -> Iterator[Line]:
        ended = False
        read = self._numbered if self.numbers_steps else self._unnumbered
        for row in self.rows:
            if ended and self._is_afterword(row):
                continue
            try:
                for line in read(row):
                    ended = line.is_end
                    self._used.add(row.place)
                    self._next = 1 if ended else self._next + 1
                    yield line
            except OddsbookError as error:
                step = f" (step {self._next:02d})" if self._next != row.place else ""
                raise OddsbookError(f"line {row.place}{step}: {error}\n    {row.text[:100]}") from None

    def passed_over(self) -> Iterator[str]:
        """Once the steps have been read, say what else the listing holds."""
        places: dict[str, list[int]] = defaultdict(list)
        for place, line in self.lines.items():
            if place in self._used:
                if place in self.remarked:
                    places["the words beside the steps"].append(place)
            elif _is_aside(line):
                places["marked as a comment" if is_over(line) else "a code block's marks"].append(place)
            else:
                is_step = self.whole_steps(line) or self.whole_steps(_row(place, line).body)
                places["like steps but outside the program" if is_step else "a title or notes"].append(place)
        yield from (f"{textfile.places('line', lines)}, {why}" for why, lines in places.items() if lines)

    def _commented(self, line: Line, row: ListingRow, comment: str) -> Line:
        self._check_for_steps(row, comment)
        mark = COMMENT.match(comment)
        if comment and not mark:
            self.remarked.add(row.place)
        return replace(line, comment=comment[mark.end() if mark else 0 :]) if comment else line

    def _check_for_steps(self, row: ListingRow, comment: str) -> None:
        """Steps that are parted by commas or semicolons must not pass for a comment."""
        pieces = [piece.strip() for piece in re.split("[,;]", comment) if piece.strip()]
        are_steps = list(map(self.is_steps, pieces))
        if comment.startswith(",") and are_steps and are_steps[0]:
            raise OddsbookError("commas do not part steps. Give each step a line of its own.")
        if comment.startswith(";") and len(pieces) > 1 and all(are_steps) and not pieces[-1].isdigit():
            self._doubt_comment(row, comment)

    def _is_afterword(self, row: ListingRow) -> bool:
        """Is this row, which follows an END, a note such as "35 BYTES" and not the start of a program?"""
        if self.is_label(row) or row.text[:3].upper() == "LBL":
            return False
        if row.padded and row.number == 1:
            return not (self.first_step(row) or self._starts_like_step(row.body))
        if self.numbers_steps:
            return not (self._is_expected(row.number) and self.whole_steps(row.body))
        return self.numbers_labels or not self.whole_steps(row.text)

    def _is_expected(self, number: int) -> bool:
        return number in (self._next, self._last + 1)

    def _count(self, number: int, row: ListingRow) -> None:
        if self._last and number > self._next and not self._is_expected(number):
            self.doubts.append(
                f"line {row.place} is numbered {number:02d}, where {self._next:02d} was due. Is one missing?"
            )
        self._next = self._last = number

    def _numbered(self, row: ListingRow) -> Iterator[Line]:
        """Read a row of a listing that numbers every step. An unnumbered step may have been added to it."""
        text = row.text
        if row.lead and (self._is_expected(row.number) or not self.is_one_number(row)):
            self._count(row.number, row)
            body = row.body
            while body:
                line, rest = self.spelling.read(body)
                self._last = self._next
                between, body = self.cut_at_step(row, rest, self._next + 1)
                if self.is_steps(between):
                    self._doubt_comment(row, between)
                yield self._commented(line, row, between)
        elif text == f"{self._last + 1:02d}" and self._last + 1 == self._next:
            raise OddsbookError("this line has a number but no instruction.")
        elif self.whole_steps(text) or not self.is_prose(text):
            yield from self._unnumbered(row)

    def _unnumbered(self, row: ListingRow) -> Iterator[Line]:
        """Read a row of one step or several, where at most the labels and the END have numbers."""
        rest = row.text
        is_end = row.number == self._next and self.first_step(row) == END
        if self.numbers_labels and row.lead and (is_end or self.is_label(row)):
            self._count(row.number, row)
            rest = row.body
        while True:
            line, rest = self.spelling.read(rest)
            if self.numbers_labels and (label := _LABEL_NUMBER.match(rest)):
                yield line
                self._count(int(label[1]), row)
                rest = rest[label.end() :]
            elif self._is_comment(rest, line, row):
                yield self._commented(line, row, rest)
                return
            else:
                yield line

    def _doubt_comment(self, row: ListingRow, words: str) -> None:
        advice = "Give a step a line of its own, or put ; before a comment."
        self.doubts.append(f"line {row.place}: {quoted(words)} is read as a comment. {advice}")

    def _is_comment(self, rest: str, line: Line, row: ListingRow) -> bool:
        """Is what follows a line a comment? If not it is read as a step, and a misspelt one is reported."""
        if is_over(rest) or self.is_word(rest) or rest[0] in "([":
            return True
        if self.spelling.attempt(rest):
            if not self.several:
                self._doubt_comment(row, rest)
            return not self.several
        word = rest[:20].split()[0]
        if word.isupper() and (self.several or not line.instruction.name):
            return False
        return not nearest(word, 0.8) or (len(word) == 1 and word.isalpha())


def _check_limit(count: int, limit: int, things: str, where: str = "this") -> None:
    if count > limit:
        raise OddsbookError(f"{where} has more than the limit of {limit:,} {things}. Split it up.")


def _program(steps: Iterator[Line], passed_over: Iterable[str]) -> Program:
    """Read the steps. Only then is it known what was passed over."""
    lines = tuple(islice(steps, MAX_LISTING_STEPS + 1))
    if not lines:
        raise OddsbookError('there are no instructions here. A listing has one to a line, such as LBL "A".')
    _check_limit(len(lines), MAX_LISTING_STEPS, "steps")
    return Program(lines, tuple(passed_over))


def parse_listing(text: str) -> Program:
    """Return the program in a listing's text, in any published dialect. A missing END is supplied.

    It warns where line numbers skip, and where a text such as ">AB" is taken to append.

    >>> parse_listing('01♦LBL "HALF"  2  ÷  END') == parse_listing("lbl 'HALF'\\n2\\n/")
    True
    >>> parse_listing("1\\nSQR")
    Traceback (most recent call last):
    oddsbook.errors.OddsbookError: line 2: there is no instruction 'SQR'. The nearest is SQRT.
        SQR
    """
    if not isinstance(text, str):
        raise OddsbookError(f"a listing is text, not {quoted(text)}. read_listing reads a file or its bytes.")
    text = textfile.decode(text[: MAX_FILE_BYTES + 1].encode("utf-8", "replace"), "the listing")
    _check_limit(text.count("\n"), MAX_LISTING_TEXT_LINES, "lines")
    for place, line in enumerate(text.split("\n"), start=1):
        _check_limit(len(line), MAX_LISTING_LINE_LENGTH, "characters", f"line {place}")
    reader = ListingReader(text)
    program = _program(reader.steps(), reader.passed_over())
    appends = [
        f'"{text}" is read as appending to Alpha. If its first character is meant as text, '
        rf'write "\x{ord(text[0]):02X}{text[1:]}".'
        for text in reader.spelling.doubts
    ]
    for doubt in reader.doubts[:_MOST_DOUBTS] + appends[:_MOST_DOUBTS]:
        warn_reading(doubt)
    return program


def _is_raw(data: bytes, name: str) -> bool:
    """A .raw file is known by its name, its first global label or its END, or else by not being text."""
    opens_with_label = 0xC0 <= data[0] <= 0xCD and data[2:3] > b"\xf0" and 0 in data
    if name.lower().endswith(".raw") or opens_with_label or data.endswith(END_BYTES):
        return True
    try:
        textfile.decode(data, name)
    except OddsbookError:
        return not Path(name).suffix
    return False


def read_listing(path: textfile.Source) -> Program:
    """Return the program in a text listing or a .raw file. It takes a path, an open file or a file's bytes.

    >>> read_listing(data_path("hp41/o6.txt"))
    <Program O6: ... lines, ... bytes>
    """
    data, name = textfile.read_bytes(path, "listing")
    text = None if data and _is_raw(data, name) else textfile.decode(data, name)
    trailer: list[str] = []
    try:
        return _program(raw_lines(data, trailer), trailer) if text is None else parse_listing(text)
    except OddsbookError as error:
        raise OddsbookError(f"{name}{',' if str(error).startswith('line') else ':'} {error}") from None


def as_program(listing: Program | textfile.Source) -> Program:
    """Return a program given as itself, as text, as a file's bytes or as a `Path`."""
    if isinstance(listing, Program):
        return listing
    if not isinstance(listing, str):
        return read_listing(listing)
    if listing.lower().endswith((".txt", ".raw")) and "\n" not in listing and os.path.isfile(listing):
        raise OddsbookError(f"{quoted(listing)} is a file's name, not a listing. Pass read_listing(name).")
    return parse_listing(listing)


def with_remarks(listing: Program | textfile.Source) -> tuple[Program, list[str]]:
    """Return a program, and what its reader should be told: each doubt, and what was passed over."""
    with warnings.catch_warnings(record=True, action="always") as doubts:
        program = as_program(listing)
    account = [textfile.account(program.passed_over)] if program.passed_over else []
    return program, [f"warning: {doubt.message}" for doubt in doubts or ()] + account


def write_listing(listing: Program | str, path: str | os.PathLike[str]) -> None:
    """Write a program to a file: as bytes if the name ends in .raw, and otherwise as UTF-8 text."""
    target = checked_path(path, "write_listing takes the program")
    program = as_program(listing)
    write_file(target, program.raw() if target.suffix.lower() == ".raw" else program.text().encode("utf-8"))


def program_names() -> list[str]:
    return sorted(path.stem for path in data_path("hp41").glob("*.txt"))


def program(name: str) -> str:
    """Return the commented listing of one of oddsbook's programs: o6, o6-short, wari, dragon or yi.

    >>> parse_listing(program("wari")).name
    'WARI'
    """
    stem = as_text(name).strip().lower()
    if stem not in program_names():
        raise OddsbookError(f"there is no program {quoted(name)}. There are {', '.join(program_names())}.")
    return textfile.read_text(data_path(f"hp41/{stem}.txt"), "listing")
