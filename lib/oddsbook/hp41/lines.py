"""One line of a program: an instruction with its argument."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from oddsbook.errors import OddsbookError, quoted
from oddsbook.hp41 import instructions
from oddsbook.hp41.arithmetic import TEN, ZERO
from oddsbook.hp41.formats import APPEND, escape
from oddsbook.hp41.instructions import FORMS, LOCAL_LETTERS, NUMBER, STACK_NAMES, TEXT, Instruction, Takes
from oddsbook.hp41.processor import Code

NAME_LENGTH = 7
TEXT_LENGTH = 15
_NUMBER = re.compile(r"(-?)([0-9]*\.?[0-9]*)(?:E(-?)([0-9]{0,2}))?")
_SYNTHETIC_REGISTERS = frozenset("MNOPQRabcde[\\]^_`⊢ABCDEFGHIJ")
_ADDRESSES = {*range(100), *STACK_NAMES}
_ARGUMENTS: dict[Takes, Container[object]] = {
    Takes.NOTHING: {None},
    Takes.REGISTER: _ADDRESSES,
    Takes.BLOCK: range(100),
    Takes.FLAG: range(100),
    Takes.DIGIT: range(10),
    Takes.LABEL: {*range(100), *LOCAL_LETTERS},
}


@dataclass(frozen=True)
class Line:
    """A program line. A number's argument is its keystrokes, such as "-1.50E3". Comments are not compared."""

    instruction: Instruction
    argument: Any = None
    indirect: bool = False
    comment: str = field(default="", compare=False)

    def __str__(self) -> str:
        name = self.instruction.name
        takes = self.instruction.takes
        argument = self.argument
        if takes is Takes.NOTHING:
            return name
        if takes is Takes.NUMBER:
            return re.sub(r"(?<=[\d.])E", " E", argument)
        if takes is Takes.TEXT:
            return f'>"{escape(argument[1:])}"' if argument.startswith(APPEND) else f'"{escape(argument)}"'
        if takes is Takes.NAME:
            return f'{name} "{escape(argument)}"'
        if isinstance(argument, int) and (takes is not Takes.DIGIT or self.indirect):
            argument = f"{argument:02d}"
        return f"{name} IND {argument}" if self.indirect else f"{name} {argument}"

    def __repr__(self) -> str:
        return f"<{self}>"

    @property
    def is_end(self) -> bool:
        return self.instruction is END.instruction

    @property
    def global_label(self) -> str | None:
        return self.argument if self.instruction is FORMS["LBL"][Takes.NAME] else None

    @property
    def local_label(self) -> int | str | None:
        return self.argument if self.instruction is FORMS["LBL"][Takes.LABEL] else None

    def compiled(self) -> Code:
        """Return what the machine needs to run this line, so that nothing is decoded twice."""
        row = self.instruction
        if row is NUMBER:
            return row.action, keyed_value(self.argument), row.lifts
        if self.indirect and row.takes is not Takes.POINTER:
            return instructions.indirect(row.action), self.argument, row.lifts
        return row.action, self.argument, row.lifts


END = Line(FORMS["END"][Takes.NOTHING])


def number_parts(keys: str) -> tuple[str, ...]:
    """Return the sign, the mantissa, the exponent's sign and the exponent among a number's keystrokes."""
    match = _NUMBER.fullmatch(keys)
    if not match or keys == "-":
        raise OddsbookError(f"{quoted(keys)} is not a number that the calculator can hold.")
    return match.groups("")


def keyed_value(keys: str) -> Decimal:
    """Return the value of a number's keystrokes. `E` alone is 1, and `.` alone is 0."""
    sign, mantissa, exponent_sign, exponent = number_parts(keys)
    return Decimal(f"{sign}0{mantissa or 1}E{exponent_sign}0{exponent}") or ZERO


def number_line(keys: str) -> Line:
    value = keyed_value(keys)
    if len(keys) > 24 or TEN.plus(value) != value or abs(value.adjusted()) > 99:
        raise OddsbookError(
            f"the calculator cannot hold {quoted(keys)}. It has ten digits and an exponent from -99 to 99."
        )
    return Line(NUMBER, keys)


def text_line(text: str) -> Line:
    if len(text) > TEXT_LENGTH:
        raise OddsbookError(
            f"the text {quoted(text.removeprefix(APPEND))} is too long. "
            f"A line holds {TEXT_LENGTH} characters, "
            f'or {TEXT_LENGTH - 1} when it appends; put the rest on a line of its own, as >"REST".'
        )
    return Line(TEXT, text)


def named_line(function: str, name: str) -> Line:
    """Return LBL, GTO or XEQ with a global name."""
    if Takes.NAME not in FORMS[function] or not 0 < len(name) <= NAME_LENGTH:
        raise _refusal(function, f'"{escape(name[:20])}"')
    return Line(FORMS[function][Takes.NAME], name)


def function_line(function: str, argument: int | str | None = None, indirect: bool = False) -> Line:
    """Return a function with its register, flag, digit or local label, or say what it takes."""
    forms = FORMS[function]
    row = next(iter(forms.values()))
    allowed = _ARGUMENTS[row.takes]
    if indirect:
        row = forms.get(Takes.POINTER, row)
        allowed = () if function == "LBL" else _ADDRESSES
    if argument in allowed:
        return Line(row, argument, indirect)
    given = "" if argument is None else f"{'IND ' if indirect else ''}{argument}"
    if allowed is _ADDRESSES and argument in _SYNTHETIC_REGISTERS:
        step = f"{function} {given}"
        advice = (
            "For the flags, write X<>F" if step == "X<> F" else "If it only stores, use a numbered register"
        )
        raise OddsbookError(f"{step} is synthetic, which oddsbook does not run. {advice}.")
    raise _refusal(function, given)


def _refusal(function: str, given: str) -> OddsbookError:
    wanted = ", or ".join(takes.value for takes in FORMS[function])
    return OddsbookError(f"{function} takes {wanted}{f', not {given}' if given else ''}.")
