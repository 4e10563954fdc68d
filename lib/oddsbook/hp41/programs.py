"""A program as a value, and as the calculator's own bytes, which emulators keep in .raw files."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from oddsbook.errors import OddsbookError
from oddsbook.hp41 import formats
from oddsbook.hp41.instructions import FORMS, FROM_MODULES, INSTRUCTIONS, NUMBER, Takes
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


_DIGITS = "0123456789.E-"  # Their codes count up from that of NUMBER.
#: What a function's last byte names, once the bit that marks it as indirect is taken off.
_ARGUMENTS: tuple[int | str, ...] = (*range(0x66), *"ABCDEFGHIJTZYXLMNOPQRabcde")
_INDIRECT = 0x80
_LOCAL_JUMP = 0xD0
_TEXT = 0xF0
END_BYTES = bytes([0xC0, 0x00, 0x0D])  # The last byte says: not yet packed, and not private.
_BY_CODE = {row.code: row for row in INSTRUCTIONS}
#: Low registers and labels have shorter forms, whose codes count up from argument 00.
_SHORT_FORMS = {
    "LBL": range(0x01, 0x10),
    "RCL": range(0x20, 0x30),
    "STO": range(0x30, 0x40),
    "GTO": range(0xB1, 0xC0),
}
_SHORT = {
    code: function_line(name, code - codes.start) for name, codes in _SHORT_FORMS.items() for code in codes
}
_SHORT_CODES = {line: code for code, line in _SHORT.items()}
_ANY_TEXT = b"|".join(b"%c.{%d}" % (_TEXT + length, length) for length in range(16))
#: The bytes of one line. Nulls between lines match nothing.
_LINE = re.compile(
    rb"""
    (?P<number> [\x10-\x1C]{1,25} )                  # Enough to see that a number is too long.
    | (?: [\x1D\x1E] | [\xC0-\xCD]. )? (?: %b )      # A text, or a GTO, XEQ or LBL with a name.
    | (?: [\x1D\x1E] | [\xC0-\xCD]. ) [^\xF0-\xFF]   # An END, or a GTO or XEQ that lacks its name.
    | [\xD0-\xEF]..                                  # A jump to a local label.
    | [\x90-\xAE\xB1-\xBF\xCE\xCF].                  # The codes of two bytes,
    | [\x01-\x0F\x1F-\x8F\xAF\xB0]                   # and those of one.
    | (?P<cut_short> [^\0] )
    """
    % _ANY_TEXT,
    re.VERBOSE | re.DOTALL,
)
_PADDING = 4096  # The most that is taken for padding after an END.


def _text(characters: str) -> bytes:
    return bytes([_TEXT + len(characters)]) + formats.encode(characters)


def _encoded(line: Line) -> bytes:
    row = line.instruction
    argument = line.argument
    distance = b"\0" if row.code >= _LOCAL_JUMP else b""  # The calculator fills it in when it first jumps.
    if code := _SHORT_CODES.get(line):
        return bytes([code]) + distance
    if row.takes is Takes.NOTHING:
        return END_BYTES if line.is_end else row.code.to_bytes(2 if row in FROM_MODULES else 1)
    if row.takes is Takes.NUMBER:
        return bytes(row.code + _DIGITS.index(key) for key in argument)
    if row.takes is Takes.TEXT:
        return _text(argument)
    if line.global_label:
        return bytes([row.code, 0]) + _text("\0" + argument)  # The text starts with the label's assigned key.
    if row.takes is Takes.NAME:
        return bytes([row.code]) + _text(argument)
    marked = row.name == "XEQ" if row.takes is Takes.POINTER else line.indirect
    last = _ARGUMENTS.index(argument) + _INDIRECT * marked
    return bytes([row.code]) + distance + bytes([last])


def _bytes(lines: tuple[Line, ...]) -> bytes:
    """A null keeps two numbers in a row apart."""
    data = bytearray()
    for before, line in pairwise((END, *lines)):
        if before.instruction is line.instruction is NUMBER:
            data.append(0)
        data += _encoded(line)
    return bytes(data)


def _decoded(found: re.Match[bytes]) -> Line:
    if found["cut_short"]:
        raise OddsbookError("the bytes stop in the middle of this line, so the file is cut short.")
    data = found[0]
    code = data[0]
    argument = _ARGUMENTS[data[-1] % _INDIRECT]
    if found["number"]:
        return number_line("".join(_DIGITS[key - NUMBER.code] for key in data))
    if code in _SHORT:
        return _SHORT[code]
    if code >= _TEXT:
        return text_line(formats.decode(data[1:]))
    if code >= _LOCAL_JUMP:
        return function_line(_BY_CODE[code & 0xF0].name, argument)
    if 0xC0 <= code <= 0xCD:
        return END if data[2] < _TEXT else named_line("LBL", formats.decode(data[4:]))
    if 0xA0 <= code <= 0xA7:
        return module_line(*divmod(int.from_bytes(data) - 0xA000, 64))
    row = _BY_CODE.get(code)
    if row is None:
        raise OddsbookError(f"the byte {code:02X} starts no instruction. Is this an HP-41 .raw file?")
    if row.takes is Takes.NOTHING:
        return Line(row)
    if row.takes is Takes.NAME:
        return named_line(row.name, formats.decode(data[2:]))
    is_marked = data[1] >= _INDIRECT
    if row.takes is Takes.POINTER:
        return function_line("XEQ" if is_marked else "GTO", argument, indirect=True)
    return function_line(row.name, argument, is_marked)


def _is_trailer(rest: bytes, program: bytes) -> bool:
    """Is what follows an END only a checksum and padding? Padding may be whatever the disk held."""
    if len(set(rest[1:])) <= 1:
        return True
    is_program = rest.endswith(END_BYTES) or (0xC0 <= rest[0] <= 0xCD and rest[2] > _TEXT)
    return rest[0] == sum(program) % 256 and not is_program


def raw_lines(data: bytes, passed_over: list[str]) -> Iterator[Line]:
    """Yield the lines of every program in a .raw file, and add what follows them to `passed_over`."""
    start = number = 0
    for found in _LINE.finditer(data):
        number += 1
        try:
            line = _decoded(found)
        except OddsbookError as error:
            raise OddsbookError(f"line {number:02d} (byte {found.start() + 1}): {error}") from None
        yield line
        if line.is_end:
            at = found.end()
            if len(data) - at <= _PADDING and _is_trailer(data[at:], data[start:at]):
                if at < len(data):
                    passed_over.append(f"everything after byte {at:,}, a checksum or padding")
                return
            start = at
            number = 0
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
    code = f"XROM {module:02d},{number:02d}"
    known = _FUNCTIONS.get((module, number))
    if known and known[0] in FORMS:
        return function_line(known[0])
    raise missing(f"{known[0]} ({code})", known[1]) if known else missing(code)
