"""A program as a value, and as the calculator's own bytes, which emulators keep in .raw files."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from oddsbook.errors import OddsbookError
from oddsbook.hp41 import formats
from oddsbook.hp41.instructions import FORMS, INSTRUCTIONS, NUMBER, Takes
from oddsbook.hp41.lines import END, Line, function_line, named_line, number_line, text_line
from oddsbook.resources import data_path

REGISTER_BYTES = 7


@dataclass(frozen=True)
class Program:
    """The lines of one program, or of several, through the last END. Comments are not compared.

    `passed_over` says what in its file was not read as a step, and why. It is not compared either.

    >>> from oddsbook.hp41 import parse_listing
    >>> double = parse_listing("LBL 'TWICE'  2  *  ; doubles X")
    >>> print(double)
    01 LBL "TWICE"
    02 2
    03 *                  ; doubles X
    04 END
    >>> double, double.raw().hex()
    (<Program TWICE: 4 lines, 14 bytes>, 'c000f60054574943451242c0000d')
    """

    lines: tuple[Line, ...]
    passed_over: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not self.lines or not self.lines[-1].is_end:
            object.__setattr__(self, "lines", (*self.lines, END))

    def __len__(self) -> int:
        return len(self.lines)

    def __str__(self) -> str:
        return self.text().rstrip("\n")

    def __repr__(self) -> str:
        return f"<Program{f' {self.name}' if self.name else ''}: {len(self):,} lines, {self.size:,} bytes>"

    @property
    def name(self) -> str | None:
        """The first global label."""
        return next((line.global_label for line in self.lines if line.global_label), None)

    @property
    def size(self) -> int:
        """The bytes that it takes in the calculator, with its END."""
        return len(_bytes(self.lines))

    @property
    def registers(self) -> int:
        """The registers of program memory that it takes."""
        return -(-self.size // REGISTER_BYTES)

    def parts(self) -> Iterator["Program"]:
        """Yield each program, through its END."""
        start = 0
        for stop, line in enumerate(self.lines, start=1):
            if line.is_end:
                yield Program(self.lines[start:stop])
                start = stop

    def text(self) -> str:
        """Return a numbered listing, which `parse_listing` reads back as the same program."""
        return "".join(
            f"{number:02d} {line!s:<18} ; {line.comment}\n" if line.comment else f"{number:02d} {line}\n"
            for part in self.parts()
            for number, line in enumerate(part.lines, start=1)
        )

    def raw(self) -> bytes:
        """Return the bytes of a .raw file, which emulators and the DM41X load."""
        if line := next((line for line in self.lines if not line.instruction.code), None):
            raise OddsbookError(f"{line} is in no module of HP's, so .raw has no code for it. Save as text.")
        return _bytes(self.lines)


_DIGITS = dict(enumerate("0123456789.E-", start=NUMBER.code))
_LETTERS = dict(zip(range(0x66, 0x80), "ABCDEFGHIJTZYXLMNOPQRabcde", strict=True))
_DIGIT_CODES = {key: code for code, key in _DIGITS.items()}
_LETTER_CODES = {letter: code for code, letter in _LETTERS.items()}
_INDIRECT, _TEXT = 0x80, 0xF0
END_BYTES = bytes([0xC0, 0x00, 0x0D])  # The last byte says: not yet packed, and not private.
_BY_CODE = {row.code: row for row in INSTRUCTIONS}
_SHORT = {
    row.short.code + n: (Line(row, n), row.short.size)
    for row in INSTRUCTIONS
    if row.short
    for n in range(row.short.limit)
}
_NOT_NULL = re.compile(rb"[^\0]")
_WINDOW = 25  # Bytes enough for any line, and to see that a number is too long.
_CUT_SHORT = "the bytes stop in the middle of this line, so the file is cut short."
_PADDING = 4096  # The most that is taken for padding after an END.


def _encoded(line: Line) -> bytes:
    row, argument = line.instruction, line.argument
    if row.short and line.is_short:
        return bytes([row.short.code + argument]).ljust(row.short.size, b"\0")
    if row.takes is Takes.NOTHING:
        return END_BYTES if line.is_end else row.code.to_bytes(row.size)
    if row.takes is Takes.NUMBER:
        return bytes(_DIGIT_CODES[key] for key in argument)
    if row.takes is Takes.TEXT:
        return bytes([_TEXT + len(argument)]) + formats.encode(argument)
    if row.takes is Takes.NAME:
        is_label = line.global_label is not None
        text = b"\0" * is_label + formats.encode(argument)  # A label's first byte is its assigned key.
        return bytes([row.code, *[0] * is_label, _TEXT + len(text)]) + text
    marked = row.name == "XEQ" if row.takes is Takes.POINTER else line.indirect
    last = _LETTER_CODES.get(argument, argument) + _INDIRECT * marked
    return bytes([row.code, *[0] * (row.size - 2), last])


def _bytes(lines: tuple[Line, ...]) -> bytes:
    """A null keeps two numbers in a row apart."""
    return b"".join(
        b"\0" * (before.instruction is line.instruction is NUMBER) + _encoded(line)
        for before, line in pairwise((END, *lines))
    )


def _argument(code: int) -> int | str:
    return _LETTERS.get(code % _INDIRECT, code % _INDIRECT)


def _characters(data: bytes) -> str:
    """Return the text whose length is given by the first byte."""
    length = data[0] - _TEXT
    return formats.decode(bytes(data[1 + place] for place in range(length)))


def _decoded(data: bytes) -> tuple[Line, int]:
    """Return the line that the bytes start with, and its size. If they stop too soon, raise `IndexError`."""
    code = data[0]
    if code in _SHORT:
        return _SHORT[code]
    if code in _DIGITS:
        keys = "".join(_DIGITS[key] for key in takewhile(_DIGITS.__contains__, data))
        return number_line(keys), len(keys)
    if code >= _TEXT:
        return text_line(_characters(data)), 1 + code - _TEXT
    if code >= 0xD0:
        return function_line(_BY_CODE[code & 0xF0].name, _argument(data[2])), 3
    if 0xC0 <= code <= 0xCD:
        if data[2] < _TEXT:
            return END, 3
        key_and_name = _characters(data[2:])
        return named_line("LBL", key_and_name[1:]), 3 + len(key_and_name)
    if 0xA0 <= code <= 0xA7:
        return module_line(*divmod((code - 0xA0) * 256 + data[1], 64)), 2
    row = _BY_CODE.get(code)
    if row is None:
        raise OddsbookError(f"the byte {code:02X} starts no instruction. Is this an HP-41 .raw file?")
    if row.takes is Takes.NOTHING:
        return Line(row), 1
    if row.takes is Takes.NAME:
        name = _characters(data[1:])
        return named_line(row.name, name), 2 + len(name)
    argument, is_marked = _argument(data[1]), data[1] >= _INDIRECT
    if row.takes is Takes.POINTER:
        return function_line("XEQ" if is_marked else "GTO", argument, indirect=True), 2
    return function_line(row.name, argument, is_marked), 2


def _is_trailer(rest: bytes, program: bytes) -> bool:
    """Is what follows an END only a checksum and padding? Padding may be whatever the disk held."""
    if len(set(rest[1:])) <= 1:
        return True
    is_program = rest.endswith(END_BYTES) or (0xC0 <= rest[0] <= 0xCD and rest[2] > _TEXT)
    return rest[0] == sum(program) % 256 and not is_program


def raw_lines(data: bytes, passed_over: list[str]) -> Iterator[Line]:
    """Yield the lines of every program in a .raw file, and add what follows them to `passed_over`."""
    start = at = number = 0
    while found := _NOT_NULL.search(data, at):
        at = found.start()
        try:
            line, size = _decoded(data[at : at + _WINDOW])
        except (OddsbookError, IndexError) as error:
            cause = _CUT_SHORT if isinstance(error, IndexError) else error
            raise OddsbookError(f"line {number + 1:02d} (byte {at + 1}): {cause}") from None
        yield line
        at, number = at + size, number + 1
        if line.is_end:
            if len(data) - at <= _PADDING and _is_trailer(data[at:], data[start:at]):
                passed_over += [f"everything after byte {at:,}, a checksum or padding"] * (at < len(data))
                return
            start, number = at, 0
    raise OddsbookError(f"the file is cut short: it stops after line {number:02d}, with no END.")


# The name and the module of each function of HP's common plug-in modules, by its two XROM numbers.
_FUNCTIONS = {
    (int(row["xrom"]), number): (name, row["module"])
    for row in csv.DictReader(data_path("hp41/modules.csv").read_text(encoding="utf-8").splitlines())
    for number, name in enumerate(row["functions"].split(), start=1)
    if name != "-"
}
XROM = {name: numbers for numbers, (name, _) in _FUNCTIONS.items()}


def missing(what: str, module: str = "a plug-in module") -> OddsbookError:
    return OddsbookError(
        f"{what} is a function of {module}, which this HP-41 lacks. "
        "Replace it with built-in functions, or run the program on a full emulator."
    )


def module_line(module: int, number: int) -> Line:
    """Return the function with those XROM numbers, or refuse it, by name where that is known."""
    code, known = f"XROM {module:02d},{number:02d}", _FUNCTIONS.get((module, number))
    if known and known[0] in FORMS:
        return function_line(known[0])
    raise missing(f"{known[0]} ({code})", known[1]) if known else missing(code)
