"""Boards from files: your own, and the classic one."""

import re
from collections import defaultdict
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple

from oddsbook._support.textfile import Source, read_bytes
from oddsbook.errors import OddsbookError, quoted, warn_reading
from oddsbook.games.snakes.board import Board, add_jump
from oddsbook.limits import MAX_BOARD_FILE_BYTES
from oddsbook.resources import data_path
from oddsbook.tables.reading.amounts import decimal_mark, whole_number
from oddsbook.tables.reading.cells import has_digit, is_aside, is_comment, is_number, is_spoilt
from oddsbook.tables.reading.grid import Grid, Row, cell
from oddsbook.tables.reading.workbook import read_grid

_BOTTOM = "bottom|foot|low(?:er)?"
_TOP = "top|high(?:er)?|upper"
_FROM = f"from|start|source|origin|begin|von|head|mouth|{_BOTTOM}"
_TO = f"to|end|target|dest(?:ination)?|finish|nach|tail|{_TOP}"
_SNAKE = "snakes?|chutes?|slides?"
_LADDER = "ladders?"
_SQUARE = "square|cell|field|space|position|number"
_DISTANCE = "climbs?|distance|moves?|steps|squares|spaces|length|gain|offset|change|advance|drop|fall"
#: What the lid of the box says beside a range of numbers.
_BOX = "players?|ages?|aged|years?|minutes|mins?|time|pages?"
_JUMP = f"{_SNAKE}|{_LADDER}|{_FROM}|{_TO}|{_SQUARE}|jump|up|down|[sl]"
_HEADING = f"{_FROM}|{_TO}|{_SQUARE}|{_DISTANCE}"
_UNKNOWN_WORDS = "the words beside numbers that were read as a jump"
_GAP = re.compile(r"(?:(?<=\d) to |\bfrom (?=\d)|[-=]+>|(?<=\d) ?-(?!-*>)|[→—:;()\[\]{}\s]|,(?!0\b))+")


class Pair(NamedTuple):
    """Two whole numbers, and the line of the file that they stand on."""

    line: int
    first: int
    second: int


def _marked(row: Row, words: str) -> list[int]:
    return [at for at, text in enumerate(row) if re.search(rf"(?i)(?<![a-z])(?:{words})(?![a-z])", text)]


def _headed(row: Row) -> list[tuple[int, int]]:
    """Return each pair of columns that a header names."""
    starts = _marked(row, _FROM)
    ends = _marked(row, _TO)
    is_header = len(starts) == len(ends) and not set(starts) & set(ends) and not any(map(is_number, row))
    return list(zip(starts, ends, strict=True)) if is_header else []


def _is_backwards(words: Row) -> bool:
    """Say whether two headings, such as "Destination" and "Square", put the square reached first."""
    starts = _marked(words, f"{_FROM}|{_SQUARE}")
    ends = _marked(words, f"{_TO}|{_SQUARE}")
    is_said = _marked(words, _TO) == [0] or _marked(words, _FROM) == [1]
    return is_said and 1 in starts and 0 in ends


def _ordered(grid: Grid, index: int, pair: tuple[int, int], words: Row) -> tuple[int, int]:
    """Hold two columns to the `words` above them, which are not a pair such as "from" and "to"."""
    if len(words) != 2:
        return pair
    is_heading = grid.separator != " " or _marked(words[:1], f"{_FROM}|{_SQUARE}")  # Or else a title.
    if is_heading and _marked(words[1:], _DISTANCE) and not _marked(words[1:], _TO):
        raise grid.error(
            index, f"{quoted(words[1])} heads distances. Give the square that each jump reaches."
        )
    return pair[::-1] if _is_backwards(words) else pair


def _columns(row: Row, header: Row, section: Row, is_free: bool) -> list[tuple[int, int]]:
    """Return where the pairs of a row stand. The words of free text need not line up with its header."""
    headed = _headed(header)
    at = [at for at, text in enumerate(row) if is_number(text)]
    if headed and (not is_free or (len(row) == len(header) and len(at) > 1)):
        return [pair for pair in headed if at and any(cell(row, each) for each in pair)]
    if len(at) == 2 and at[1] == at[0] + 1 and (at[0] < 2 or not is_free):
        return [(at[1], at[0]) if any(start > end for start, end in headed) else (at[0], at[1])]
    if is_free and _marked(row[:1], f"{_SNAKE}|{_LADDER}") and at == [*range(1, len(row))] and len(row) % 2:
        return list(zip(at[::2], at[1::2], strict=True))
    is_side_by_side = len(at) == 4 and _marked(section, _SNAKE) and _marked(section, _LADDER)
    return [(at[0], at[1]), (at[2], at[3])] if is_side_by_side else []


def _jump(grid: Grid, index: int, texts: list[str], labels: list[Row], heading: Row) -> Pair:
    """Return a pair, held to the nearest of the `labels` that calls it a snake or a ladder."""
    mark = decimal_mark(grid, texts, whole=True)
    start = whole_number(grid, index, texts[0], mark, "first number")
    end = whole_number(grid, index, texts[1], mark, "second number")
    if texts[1].startswith("+"):
        raise grid.error(index, f"{texts[1]} looks like a distance. Give the square that the jump reaches.")
    marks = ((_marked(words, _SNAKE)[-1:], _marked(words, _LADDER)[-1:]) for words in labels)
    is_snake = next((snake > ladder for snake, ladder in marks if snake != ladder), None)
    if _marked(heading, _BOTTOM):
        if is_snake is None:
            raise grid.error(index, "bottom and top give no direction. Add 'snake' or 'ladder' to the row.")
        start, end = (end, start) if is_snake else (start, end)
    if start != end and is_snake == (start < end):
        called = "a snake, but leads up" if is_snake else "a ladder, but leads down"
        raise grid.error(index, f"{start} to {end} is called {called}. Put the square that it leaves first.")
    return Pair(index + 1, start, end)


class _Reader:
    """One pass over a file's rows. Words in one row may say how to read those beneath it."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.pairs: list[Pair] = []
        #: The rows that are passed over, under what each is taken for, and the columns.
        self.others: dict[str, list[int]] = defaultdict(list)
        self.unused: set[str] = set()
        #: The rows that hold one number, which must count the pairs beneath.
        self.counts: dict[int, str] = {}
        #: The latest rows of words: the likeliest headings, "from" and "to", and the kind of jump.
        self.words = self.header = self.section = Row()
        self.start = next((index for index, row in enumerate(grid.rows) if row[1:] and _headed(row)), -1)

    def read(self, index: int, row: Row) -> None:
        grid = self.grid
        is_free = bool(row) and (grid.separator == " " or not row[1:]) and not is_comment(row[0])
        if is_free:
            text, *remark = (grid.lines[index] if grid.separator == " " else row[0]).split(" #", 1)
            self.others["a remark after the numbers"] += [index] * len(remark)
            row = tuple(filter(None, _GAP.split(text.replace('"', ""))))
        text = " ".join(row).strip()
        numbers = sum(map(is_number, row))
        is_garbled = any(is_spoilt(each) and not is_number(each) for each in row)
        is_words = re.search(r"[^\W\d_]{3}|\d{4}", text) and not re.match(r"(?i)(snake|ladder|chute)\b", text)
        is_from_the_box = _marked(row, _BOX) and not _marked(row, _JUMP) and not self.header
        if not has_digit(text) and not is_garbled:
            if row and (_marked(row, _HEADING) or not _marked(self.words, _HEADING)):
                self.words = row
            self.header = row if _headed(row) else self.header
            self._note_section(row)
        elif index < self.start or is_aside(text) or is_from_the_box:
            self._pass_over(index)
        elif numbers > 1 and re.fullmatch(f"(?i){_TO}", row[0]):
            raise grid.error(index, "this table runs across the page. Give each jump a row of its own.")
        elif text.isdecimal() and is_free:
            self.counts[index] = text
        elif columns := _columns(row, self.header, self.section, is_free):
            self._take(index, row, columns)
        elif is_words and not is_garbled and (numbers < 2 or not self.pairs):
            self._pass_over(index)
            self._note_section(row)
        else:
            raise grid.slip(index, " Keep one pair to a row, or head the columns 'from' and 'to'.")

    def _note_section(self, row: Row) -> None:
        if _marked(row, f"{_SNAKE}|{_LADDER}"):
            self.section = row

    def _pass_over(self, index: int) -> None:
        self.others["a note" if self.pairs else "a title"].append(index)

    def _take(self, index: int, row: Row, columns: list[tuple[int, int]]) -> None:
        header = self.header
        section = self.section
        for pair in columns:
            labels = [row[: pair[0]], row, section[: pair[0] + 1], section]
            heading = header[pair[0] :][:1] if pair in _headed(header) else header
            if not header and len(self.words) <= len(row):
                pair = _ordered(self.grid, index, pair, self.words[pair[0] : pair[1] + 1])
            self.pairs.append(_jump(self.grid, index, [cell(row, at) for at in pair], labels, heading))
        rest = (at for at, each in enumerate(row) if has_digit(each) and at not in sum(columns, ()))
        self.unused.update(f"column {cell(header, at) or at + 1}, which is no square" for at in rest)
        is_in_a_table = header or len(self.words) == len(row) > 2
        if any(map(str.isalpha, row)) and not _marked(row, _JUMP) and not is_in_a_table:
            self.others[_UNKNOWN_WORDS].append(index)


def _read(grid: Grid) -> tuple[list[Pair], tuple[str, ...]]:
    """Return the pairs in a file, and what else it holds."""
    reader = _Reader(grid)
    for index, row in enumerate(grid.rows):
        reader.read(index, row)
    pairs = reader.pairs
    counts = reader.counts
    others = reader.others
    for index, following in pairwise([*counts, len(grid.rows)]):
        if counts[index] != str(sum(index < pair.line <= following for pair in pairs)):
            raise grid.slip(index, " Each row needs two numbers, unless it counts the pairs beneath it.")
        others["the number of pairs beneath"].append(index)
    if not pairs and not reader.header:
        raise OddsbookError(f"{grid.name} holds no rows of numbers. Check that it is the right file.")
    if doubtful := others[_UNKNOWN_WORDS]:
        warn_reading(
            f"{grid.name}, {grid.place(*doubtful)}: the numbers were read as a jump, though the words "
            "beside them name no snake or ladder. Start a line with # if it is a note."
        )
    lines = (f"{grid.place(*indices)}, {why}" for why, indices in others.items() if indices)
    return pairs, (*grid.passed_over, *lines, *sorted(reader.unused))


def read_pairs(path: Source, what: str = "table") -> list[Pair]:
    r"""Return the rows of a two-column table of whole numbers, in the file's order and with repeats kept.

    Columns headed "from" and "to" come in that order, wherever they stand. `what` names the file in messages.

    >>> read_pairs(b"Ladders\n1 -> 38\nSnakes\n16 -> 6")
    [Pair(line=2, first=1, second=38), Pair(line=4, first=16, second=6)]
    """
    return _read(read_grid(path, what))[0]


def read_board(path: Source, size: int = 100, finish: str = "exact") -> Board:
    r"""Return the board whose jumps are in a two-column table: the square left, then the square reached.

    The table does not say how many squares there are, so give `size` for any board but one of 100.
    The board's `passed_over` lists what else the file holds.

    >>> read_board(b"from;to\n3;22\n27;1", size=30)
    Board(30, {3: 22, 27: 1}, finish='exact')
    """
    size = Board(size, finish=finish).size
    data, name = read_bytes(path, "board")
    if len(data) > MAX_BOARD_FILE_BYTES:
        raise OddsbookError(
            f"{name} is larger than the limit of {MAX_BOARD_FILE_BYTES // 2**10} kB for a board. "
            "Save only the two columns of jumps."
        )
    file = BytesIO(data)
    file.name = name
    jumps: dict[int, int] = {}
    pairs, passed_over = _read(read_grid(file, "board"))
    for line, start, end in pairs:
        try:
            add_jump(jumps, size, start, end)
        except OddsbookError as error:
            raise OddsbookError(f"{name}, line {line}: {error}") from None
    board = Board(size, jumps, finish)
    vars(board)["passed_over"] = passed_over
    return board


def classic(finish: str = "exact") -> Board:
    """Return Milton Bradley's board of 100 squares, as Althoen, King and Schilling analysed it.

    >>> round(float(classic().turns().mean()), 4)
    39.2251
    """
    return read_board(data_path("boards/classic.csv"), finish=finish)
