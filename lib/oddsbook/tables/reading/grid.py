"""Text cut into cells: delimited files, wiki, Markdown and LaTeX tables, and numbers in free text."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any

from oddsbook._support.textfile import places
from oddsbook.errors import OddsbookError, quoted
from oddsbook.tables.reading.cells import NUMBER, has_digit, is_number, tidy

#: Stripped cells, with no empty ones at the end. An empty line is `()`.
Row = tuple[str, ...]
#: Says whether a cell holds a number or the name of an outcome.
CellTest = Callable[[str], bool]

#: The label of a grid whose lines say that they list throws.
LIST = "throws"

_SAMPLE_LINES = 400
_SAMPLE_WIDTH = 2000
_LINES_IN_A_CELL = 20
_MOST_CUT = 200
_LONG_TEXT = 50_000

_RULE = re.compile(r"[-=_+|: \t]++|```\w*|[ \t]*+\\(?:[a-z]{0,9}rule|hline|begin|end)\b.*+")
_LABELLED = re.compile(r"^([^\W\d][\w ]*+): (?=-?\d+[,;\t])")
_TALLY_MARKS = re.compile(r'[,;\t]"?\|\|')
_REMARK = re.compile(r"(?i)\s(?=#)|, (?=total: ?-?\d+$)")
_GAP = re.compile(r"[,;]?\s++(?!%)")
_PAIR = re.compile(
    rf"(?i)(?P<label>[^\W\d_][^\d:=]{{0,60}}?)?(?P<first>[-+]?\d++) ?(?:[:)→]|=>?|->|to ) ?"
    rf"(?P<second>{NUMBER}(?: (?:or|≈|=) [a-z. ]{{0,20}}{NUMBER}| ?\([^()]*+\))?)"
    r"(?P<unit> (?:times?|throws?|rolls?))?[.,;]?"
)
_CLOCK = re.compile(r"\d\d?:[0-5]\d,")
_CAPTION = re.compile(r"(?i)table|fig|session|test|set|day|page|part|version|date|week")
_LISTED = re.compile(r"(?i)(?:(throws|rolls|casts|results)|cont(?:inued|'d|d)?\.?) ?[:=]? ")


def cell(row: Row, column: int) -> str:
    """Return a cell of a row, which is empty past the row's end."""
    return row[column] if column < len(row) else ""


def first_cell(row: Row) -> str:
    """Return the first cell of a row that is filled."""
    return next(filter(None, row), "")


def choices(values: Iterable[object], most: int = 20) -> str:
    """List the first of the headings, sheets or the like that a reader may choose from."""
    return ", ".join(map(quoted, islice(values, most)))


def trimmed(cells: Iterable[str]) -> Row:
    """Return cells as a row."""
    row = list(map(str.strip, cells))
    while row and not row[-1]:
        row.pop()
    return tuple(row)


@dataclass(frozen=True)
class Pieces(Sequence[str]):
    """The lines of a long text, or one column of them, as offsets. A million strings are slow to make."""

    data: bytes
    #: NumPy arrays: the same bytes, and where each piece starts and ends in them.
    codes: Any
    starts: Any
    ends: Any

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice | list):
            return Pieces(self.data, self.codes, self.starts[at], self.ends[at])
        return self.data[self.starts[at] : self.ends[at]].decode()

    def __iter__(self) -> Iterator[str]:
        spans = zip(memoryview(self.starts), memoryview(self.ends), strict=True)
        return (self.data[start:end].decode() for start, end in spans)

    def cut(self, separator: str) -> list["Pieces"]:
        """Return the columns of these lines, or none unless all have as many cells, with no padding."""
        codes = self.codes
        first = self.starts[0]
        last = self.ends[-1]
        marks = first + (codes[first:last] == ord(separator)).nonzero()[0]
        if len(marks) % len(self) or len(marks) > _MOST_CUT * len(self):
            return []
        marks = marks.reshape(len(self), -1).T
        starts = marks + 1 + (codes[marks + 1] == 32)  # One space may follow a separator.
        spans = list(zip([self.starts, *starts], [*marks, self.ends], strict=True))
        is_padded = (((codes[a] <= 32) | (codes[b - 1] <= 32)) & (a != b) | (a > b) for a, b in spans)
        return [] if any(each.any() for each in is_padded) else [Pieces(self.data, codes, *s) for s in spans]

    def counts(self) -> Counter[str]:
        """Count each text. Those of up to eight bytes are packed into integers, which sort quickly."""
        import numpy as np

        codes = self.codes
        sizes = self.ends - self.starts
        if (longest := sizes.max()) > 8:
            return Counter(self)
        packed = np.zeros((len(self), 2 if longest <= 2 else 8), np.uint8)
        for at in range(longest):
            packed[:, at] = codes.take(self.starts + at, mode="clip") * (sizes > at)
        found = zip(*np.unique(packed.view(f"u{packed.shape[1]}"), return_counts=True), strict=True)
        return Counter({code.tobytes().rstrip(b"\0").decode(): int(times) for code, times in found})


@dataclass(frozen=True)
class Grid:
    """The lines of a text file or a sheet. A line is cut into cells only when it is asked for."""

    name: str
    lines: Sequence[Any]
    #: What parts the cells: a character, " " for free text, or "" in a workbook.
    separator: str
    cut: Callable[[Any], Row] = tuple
    #: The words that free text puts before its numbers, as in "Sum 26: 0.03" or "throws 4 1 6".
    label: str = ""
    #: Whether `lines` are the file's columns.
    across: bool = False
    #: What was left out on the way here, such as other sheets.
    passed_over: tuple[str, ...] = ()

    def row(self, index: int) -> Row:
        """Return the cells of line `index + 1`."""
        return self.cut(self.lines[index])

    @cached_property
    def rows(self) -> list[Row]:
        """The cells of every line."""
        return list(map(self.cut, self.lines))

    @property
    def column_word(self) -> str:
        """What the file's author calls one of the table's columns."""
        return "row" if self.across else "column"

    def place(self, *indices: int) -> str:
        """Name rows as their author's editor does."""
        unit = "column" if self.across else "line" if self.separator else "row"
        return places(unit, [index + 1 for index in indices])

    def error(self, index: int, problem: str) -> OddsbookError:
        """Return the error for a problem in one row."""
        return OddsbookError(f"{self.name}, {self.place(index)}: {problem}")

    def slip(self, index: int, advice: str = "") -> OddsbookError:
        """Return the error for a row that is neither data nor plainly a note."""
        text = quoted((self.separator or ", ").join(self.row(index)[:20]))
        return self.error(
            index, f"{text} is not a row of numbers. Correct it, or start it with # if it is a note.{advice}"
        )


def _delimited(line: str, separator: str) -> Row:
    if _RULE.fullmatch(line):
        return ()
    if separator == "&":
        line = re.sub(r"(?<!\\)[${}]", "", line.partition("\\\\")[0].replace(r"\mbox{}", "'"))
    if separator in "|&":
        cells = re.split(rf"(?<!\\)[{separator}]", re.sub(r"^[%&]?\||\|[%&]?$", "", line.strip()))
        return trimmed(re.sub(r"\\([\W_])", r"\1", text.strip(" *`")) for text in cells)
    if ": " in line:  # "Ann: 3, 4" holds two throws.
        line = _LABELLED.sub(rf"\1{separator}", line)
    if '"' in line and len(line) < csv.field_size_limit():
        return trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    return trimmed(line.split(separator))


def _is_caption(words: str) -> bool:
    """A line such as "Session 2: 37 throws" is a caption, and no outcome with its count.

    Session 3: 37 throws ⏎ Face 1: 20 times ⏎ Face 2: 17 times → counts of 37
    """
    return bool(_CAPTION.match(words))


def _free(line: str, is_value: CellTest) -> tuple[str | None, Row]:
    """Return a line's label and values. A line of other text has the label None, and is one cell."""
    line = "" if _RULE.fullmatch(line) else line.strip()
    text, *remark = _REMARK.split(line, maxsplit=1)
    label = ""
    bare = text.replace('"', "").strip(" \t[]{}")
    aside = tuple(f"#{each}" for each in remark)
    if listed := _LISTED.match(bare):
        label = LIST
        bare = bare[listed.end() :].lstrip(" [{").replace(",", " ")
    values = trimmed(_GAP.split(bare.rstrip(",;")))
    if values and all(map(is_value, values)) and not (listed and listed[1] and len(values) == 1):
        return label, values + aside
    words = " ".join(bare.split())
    if not listed and (pair := _PAIR.fullmatch(words)) and not _is_caption(words):
        label = "count" if pair["unit"] else (pair["label"] or "").strip().lower()
        return label, (pair["first"], pair["second"], *aside)
    first, _, rest = words.partition(" ")
    if is_value(first := first.removesuffix(":")) and is_number(rest):
        return label, (first, rest, *aside)
    return None, (line,) if line else ()


def _starts_with_times(sample: list[str]) -> bool:
    """Under a header with a comma, 10:05,3 is a time and a throw. Elsewhere it is 10, and a share of 5.3.

    Time,Roll ⏎ 10:05,3 ⏎ 10:06,3 → log of 2
    """
    return any("," in line and not has_digit(line) for line in sample[:3]) and bool(_CLOCK.match(sample[-1]))


def _bars_are_strokes(line: str) -> bool:
    """Bars that fill a cell are a tally's strokes, and part no cells.

    Face,Tally,Count ⏎ 1,||| 3 |,3 ⏎ 2,|| 2 |,2 → counts of 5
    """
    return bool(_TALLY_MARKS.search(line))


def _separator(first_line: str, sample: list[str], is_value: CellTest) -> str:
    """Choose the separator that finds values in the most lines, or " " for free text."""
    free = [_free(line, is_value)[0] is not None for line in sample]
    lone = sum(line.strip(' "').lstrip("-").isdigit() for line in sample)
    is_timed = _starts_with_times(sample)
    scores = {}
    for separator in "|\t;&,":
        found = 0
        for line, is_free in zip(sample, free, strict=True):
            if separator in line and not (separator == "|" and _bars_are_strokes(line)):
                cells = [text for text in _delimited(line, separator) if text]
                # In "3: 0,0052" a comma has a number after it, but is no separator.
                found += any(map(is_value, cells[:1] if is_free and not is_timed else cells))
        is_headed = separator in "\t;," and separator in first_line
        scores[separator] = found + lone if found or is_headed else 0
    scores[" "] = sum(free)
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    if any(map(has_digit, sample)):
        return " "
    return max(",;\t|", key="".join(sample).count)  # The cells hold names that are not yet known.


def _join_quoted_lines(lines: list[str], separator: str) -> None:
    """Move a quoted cell that runs over several lines onto the first of them."""
    for start, line in enumerate(lines):
        if line.count('"') % 2 and line[: line.rfind('"')].strip(' "')[-1:] in separator:
            for end in range(start + 1, min(start + _LINES_IN_A_CELL, len(lines))):
                if lines[end].count('"') % 2:
                    lines[start : end + 1] = [" ".join(lines[start : end + 1])] + [""] * (end - start)
                    break


def split_text(text: str, name: str, is_value: CellTest = is_number) -> Grid:
    r"""Cut text into cells, by whichever separator it uses.

    >>> split_text("face;share\n1;0,25", "x").rows, split_text("Sum 26: 0.0305", "x").rows
    ([('face', 'share'), ('1', '0,25')], [('26', '0.0305')])
    """
    lines: Any
    if len(text) > _LONG_TEXT and text.rfind('"') < text.find("\n"):
        import numpy as np

        codes = np.frombuffer(data := f"{tidy(text)}\n".encode(), np.uint8)
        ends = np.flatnonzero(codes == 10)
        lines = Pieces(data, codes, np.append(0, ends[:-1] + 1), ends)
    else:
        lines = tidy(text).split("\n")
    filled = (line[:_SAMPLE_WIDTH] for line in lines if line.strip() and not line.startswith("#"))
    sample = list(islice(filled, _SAMPLE_LINES))
    separator = _separator(lines[0], sample, is_value)
    if separator != " ":
        if isinstance(lines, list) and separator in "\t;,":
            _join_quoted_lines(lines, separator)
        return Grid(name, lines, separator, lru_cache(4096)(partial(_delimited, separator=separator)))
    labels = Counter(_free(line, is_value)[0] for line in sample)
    if set(labels) == {None}:  # Perhaps columns of words stand beside the numbers.
        return Grid(name, lines, " ", lambda line: tuple(line.replace('"', "").split()))
    label = next((label for label, _ in labels.most_common() if label and label != LIST), "")

    @lru_cache(4096)
    def cut(line: str) -> Row:
        found, row = _free(line, is_value)
        # After lines such as "Roll 1: 11", a list of casts only repeats them.
        return (line.strip(),) if label and found == LIST else row

    return Grid(name, lines, " ", cut, label or (LIST if LIST in labels else ""))
