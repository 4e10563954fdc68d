"""The instructions: what each does, and the one table of their codes, spellings and arguments."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from enum import Enum
from functools import cached_property
from typing import Any

from oddsbook.hp41 import arithmetic as maths
from oddsbook.hp41 import processor
from oddsbook.hp41.arithmetic import NONEXISTENT, ONE, TEN, ZERO, HPFault, numeric, require
from oddsbook.hp41.formats import APPEND, DisplayFormat
from oddsbook.hp41.processor import ALPHA_MODE, GRAD, MESSAGE, RAD, Action, Address, Halt, Processor

_OfTwo = Callable[[Decimal, Decimal], Decimal]

# Arithmetic


def unary(function: Callable[[Decimal], Decimal]) -> Action:
    def action(m: Processor, _: None) -> None:
        m.last_x, m.x = m.x, m.fit(function(numeric(m.x)))  # As `answer`, but one call quicker.

    return action


def binary(function: _OfTwo) -> Action:
    def action(m: Processor, _: None) -> None:
        x = m.x
        y = m.y
        if isinstance(x, str) or isinstance(y, str):
            raise HPFault(maths.ALPHA_DATA)
        m.x = m.fit(function(y, x))
        m.last_x = x
        m.y = m.z
        m.z = m.t

    return action


def keeping_y(function: _OfTwo) -> Action:
    def action(m: Processor, _: None) -> None:
        m.answer(function(numeric(m.y), numeric(m.x)))

    return action


def angular(function: _OfTwo) -> Action:
    def action(m: Processor, _: None) -> None:
        m.answer(function(numeric(m.x), m.right_angle))

    return action


def coordinates(function: Callable[[Decimal, Decimal, Decimal], tuple[Decimal, Decimal]]) -> Action:
    def action(m: Processor, _: None) -> None:
        y, x = function(numeric(m.y), numeric(m.x), m.right_angle)
        m.last_x, m.y, m.x = m.x, m.fit(y), m.fit(x)

    return action


def change_sign(m: Processor, _: None) -> None:
    m.x = m.fit(numeric(m.x).copy_negate())


def sign(m: Processor, _: None) -> None:
    m.answer(ZERO if isinstance(m.x, str) else ONE.copy_sign(m.x))


def round_off(m: Processor, _: None) -> None:
    m.answer(TEN.plus(m.format.round(numeric(m.x))))


# The stack and the registers


def enter(m: Processor, _: None) -> None:
    m.t, m.z, m.y = m.z, m.y, m.x


def clear_x(m: Processor, _: None) -> None:
    m.x = ZERO


def clear_stack(m: Processor, _: None) -> None:
    m.x = m.y = m.z = m.t = ZERO


def swap(m: Processor, _: None) -> None:
    m.x, m.y = m.y, m.x


def roll_down(m: Processor, _: None) -> None:
    m.x, m.y, m.z, m.t = m.y, m.z, m.t, m.x


def roll_up(m: Processor, _: None) -> None:
    m.x, m.y, m.z, m.t = m.t, m.x, m.y, m.z


def exchange(m: Processor, address: Address) -> None:
    held = m.get(address)
    m.put(address, m.x)
    m.x = held


def in_register(function: _OfTwo) -> Action:
    return lambda m, address: m.put(address, m.fit(function(numeric(m.get(address)), numeric(m.x))))


def clear_registers(m: Processor, _: None) -> None:
    m.registers = [ZERO] * len(m.registers)


def indirect(action: Action) -> Action:
    """Make an action take its argument from the register that the line names."""
    return lambda m, address: action(m, abs(int(numeric(m.get(address)))))


# Tests, loops and flags


def compare(holds: Callable[[Decimal, Decimal], bool], with_zero: bool = False) -> Action:
    return lambda m, _: not holds(numeric(m.x), ZERO if with_zero else numeric(m.y))


def loop(direction: int) -> Action:
    def action(m: Processor, address: Address) -> bool:
        value, excess = maths.count(numeric(m.get(address)), direction)
        m.put(address, m.fit(value))
        return excess > 0 if direction > 0 else excess <= 0

    return action


def flag(*, test: bool | None = None, leave: bool | None = None) -> Action:
    """Test that a flag is in the state `test`, put it in the state `leave`, or both."""
    limit = processor.ALL_FLAGS if leave is None else processor.USER_FLAGS

    def action(m: Processor, number: int) -> bool:
        require(number < limit, NONEXISTENT)
        was = m.flags[number]
        if leave is not None:
            m.flags[number] = leave
        return test is not None and was != test

    return action


# Branching


def jump(find: Callable[[Processor, Any], int | None], returns: bool = False) -> Action:
    def action(m: Processor, label: int | str) -> None:
        target = find(m, label)
        if target is None:
            raise HPFault(NONEXISTENT)
        if returns:
            m.returns.append(m.position)
        m.position = target

    return action


def halt(status: processor.Status) -> Action:
    def action(m: Processor, _: None) -> None:
        raise Halt(status)

    return action


def switch_off(m: Processor, _: None) -> None:
    m.on = False
    raise Halt("stopped")


# Alpha, the display and sound


def text(m: Processor, characters: str) -> None:
    if characters.startswith(APPEND):
        m.append(characters[1:])
    else:
        m.alpha = characters


def shift_alpha(m: Processor, _: None) -> None:
    m.alpha = m.alpha[6:]


def view(m: Processor, address: Address | None) -> None:
    m.show(m.alpha if address is None else m.format.shown(m.get(address)))
    raise Halt("stopped" if m.flags[processor.PRINTER] else "showing")


def prompt(m: Processor, _: None) -> None:
    m.show(m.alpha)
    raise Halt("stopped")


def modes(settings: dict[int, bool]) -> Action:
    def action(m: Processor, _: None) -> None:
        for number, state in settings.items():
            m.flags[number] = state

    return action


def notation(*, fix: bool = False, eng: bool = False) -> Action:
    def action(m: Processor, digits: int) -> None:
        require(digits <= 9)
        m.flags[processor.DIGITS] = [bit == "1" for bit in f"{digits:04b}"]
        m.flags[processor.FIX] = fix
        m.flags[processor.ENG] = eng

    return action


def sound(m: Processor, tone: int | None) -> None:
    require(tone is None or tone <= 9)
    if m.flags[processor.SOUND]:
        m.tones.extend([7, 5, 8, 7] if tone is None else [tone])


# Statistics


def _sums(m: Processor, first: int) -> slice:
    require(first + 6 <= len(m.registers), NONEXISTENT)
    return slice(first, first + 6)


def _totals(m: Processor) -> list[Decimal]:
    return [numeric(value) for value in m.registers[_sums(m, m.statistics)]]


def move_sums(m: Processor, first: int) -> None:
    m.statistics = _sums(m, first).start


def clear_sums(m: Processor, _: None) -> None:
    m.registers[_sums(m, m.statistics)] = [ZERO] * 6


def accumulate(function: _OfTwo) -> Action:
    def action(m: Processor, _: None) -> None:
        totals = _totals(m)
        x = numeric(m.x)
        y = numeric(m.y)
        terms = x, TEN.multiply(x, x), y, TEN.multiply(y, y), TEN.multiply(x, y), ONE
        sums = [m.fit(function(total, term)) for total, term in zip(totals, terms, strict=True)]
        m.registers[_sums(m, m.statistics)] = sums
        m.answer(sums[-1])

    return action


def summary(function: Callable[[Decimal, Decimal, Decimal], Decimal]) -> Action:
    def action(m: Processor, _: None) -> None:
        x, xx, y, yy, _xy, n = _totals(m)
        m.last_x, m.x, m.y = m.x, m.fit(function(x, xx, n)), m.fit(function(y, yy, n))

    return action


# The five functions from beyond the HP-41C that published dice programs need


def random_number(m: Processor, _: None) -> None:
    """RAN# of the HP-11C and HP-15C. The recurrence is sequence A384568 of the OEIS."""
    m.seed = (1574352261 * m.seed + 1017980433) % 10**10
    m.push(m.fit(TEN.scaleb(m.seed, -10)))


def time_of_day(m: Processor, _: None) -> None:
    """Recall HH.MMSShh. Programs draw their dice from it, so even at our speed no two readings are alike."""
    m.push(m.fit(Decimal(f"{m.now():%H.%M%S%f}"[:9])))
    m.clock += timedelta(milliseconds=10)


def exchange_flags(m: Processor, _: None) -> None:
    """Swap X with flags 00 to 07, of which flag n is worth 2 to the power n."""
    bits = abs(int(numeric(m.x)))
    require(bits < 256)
    m.x = Decimal(sum(is_set << n for n, is_set in enumerate(m.flags[:8])))
    m.flags[:8] = [bool(bits >> n & 1) for n in range(8)]


def append_integer(m: Processor, _: None) -> None:
    whole = m.x if isinstance(m.x, str) else maths.integer(m.x)
    m.append(DisplayFormat("FIX", 0, point=True, grouping=False).text(whole))


# The table

STACK_NAMES = "TZYXL"
LOCAL_LETTERS = "ABCDEFGHIJabcde"


class Takes(Enum):
    """The kinds of argument. Each value is how a message describes it."""

    NOTHING = "nothing"
    REGISTER = "a register, 00 to 99 or one of X, Y, Z, T and L"
    BLOCK = "a register, 00 to 99"
    FLAG = "a flag, 00 to 55"
    DIGIT = "a digit, 0 to 9"
    LABEL = "a label, 00 to 99, A to J or a to e"
    NAME = "a quoted name of 1 to 7 characters"
    POINTER = "IND and a register"
    NUMBER = "digits"
    TEXT = "characters"


@dataclass(frozen=True, eq=False)
class Instruction:
    """A function with one kind of argument."""

    code: int
    written: str
    action: Action
    takes: Takes = Takes.NOTHING

    @cached_property
    def spellings(self) -> list[str]:
        return self.written.split(", ")

    @property
    def name(self) -> str:
        return self.spellings[0]

    @cached_property
    def lifts(self) -> bool:
        """Does it leave stack lift enabled? If not, the next number replaces X."""
        return self.name not in ("ENTER", "CLX", "Σ+", "Σ-")

    @property
    def is_test(self) -> bool:
        return "?" in self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_table, (self.name, self.takes)


def _in_table(name: str, takes: Takes) -> Instruction:
    """Give a copied line, or one sent to another process, the table's own row."""
    return {Takes.NUMBER: NUMBER, Takes.TEXT: TEXT}.get(takes) or FORMS[name][takes]


NUMBER = Instruction(0x10, "", Processor.push, Takes.NUMBER)
TEXT = Instruction(0xF0, "", text, Takes.TEXT)

#: The code of a module's function is its two bytes. It is 0 where no module of HP's has the function.
FROM_MODULES = (
    Instruction(0xA66E, "X<>F", exchange_flags),
    Instruction(0xA68C, "DATE", lambda m, _: m.push(Decimal(f"{m.now():%m.%d}{m.clock.year:04d}"))),
    Instruction(0xA69C, "TIME", time_of_day),
    Instruction(0, "RAN#", random_number),
    Instruction(0, "ARCLINT", append_integer),
)

# These stand in the order of HP's byte table. The first spelling is the calculator's own, and a blank in a
# spelling may be left out.
_ONE_BYTE: dict[str, Action] = {
    "+": binary(TEN.add),  # 0x40
    "-": binary(TEN.subtract),
    "*, ×, ∗": binary(TEN.multiply),
    "/, ÷": binary(maths.divide),
    "X<Y?, X < Y, X LT Y": compare(operator.lt),
    "X>Y?, X > Y, X GT Y": compare(operator.gt),
    "X<=Y?, X <= Y, X ≤ Y, X LE Y": compare(operator.le),
    "Σ+, S+, SIGMA+, SUM+": accumulate(TEN.add),
    "Σ-, S-, SIGMA-, SUM-": accumulate(TEN.subtract),
    "HMS+": binary(maths.hms_add),
    "HMS-": binary(maths.hms_subtract),
    "MOD": binary(maths.modulo),
    "%": keeping_y(maths.percent),
    "%CH": keeping_y(maths.percent_change),
    "P-R, P->R, P→R, →REC": coordinates(maths.to_rectangular),
    "R-P, R->P, R→P, →POL": coordinates(maths.to_polar),
    "LN": unary(maths.ln),  # 0x50
    "X^2, X**2, X↑2, X²": unary(lambda x: TEN.multiply(x, x)),
    "SQRT, √X, √": unary(maths.square_root),
    "Y^X, Y**X, Y↑X": binary(maths.power),
    "CHS, +/-": change_sign,
    "E^X, E**X, E↑X": unary(maths.exp),
    "LOG": unary(maths.log),
    "10^X, 10**X, 10↑X": unary(lambda x: maths.power(Decimal(10), x)),
    "E^X-1, E**X-1, E↑X-1": unary(maths.exp_minus_one),
    "SIN": angular(maths.sin),
    "COS": angular(maths.cos),
    "TAN": angular(maths.tan),
    "ASIN": angular(maths.asin),
    "ACOS": angular(maths.acos),
    "ATAN": angular(maths.atan),
    "DEC, →DEC": unary(maths.from_octal),
    "1/X": unary(lambda x: maths.divide(ONE, x)),  # 0x60
    "ABS": unary(TEN.abs),
    "FACT, N!": unary(maths.factorial),
    "X≠0?, X ≠ 0, X # 0, X != 0, X<>0?, X NE 0": compare(operator.ne, with_zero=True),
    "X>0?, X > 0, X GT 0": compare(operator.gt, with_zero=True),
    "LN1+X": unary(maths.ln_one_plus),
    "X<0?, X < 0, X LT 0": compare(operator.lt, with_zero=True),
    "X=0?, X = 0, X EQ 0": compare(operator.eq, with_zero=True),
    "INT, IP": unary(maths.integer),
    "FRC, FRAC, FP": unary(maths.fraction),
    "D-R, D->R, D→R, →RAD": unary(maths.to_radians),
    "R-D, R->D, R→D, →DEG": unary(maths.to_degrees),
    "HMS, →HMS": unary(maths.to_hms),
    "HR, →HR": unary(maths.to_hours),
    "RND": round_off,
    "OCT, →OCT": unary(maths.to_octal),
    "CLΣ, CLS, CLSIGMA": clear_sums,  # 0x70
    "X<>Y, X↔Y, X⇄Y": swap,
    "PI, π": lambda m, _: m.push(maths.PI),
    "CLST": clear_stack,
    "R^, RUP, R↑": roll_up,
    "RDN, R↓, RV": roll_down,
    "LASTX, LAST X, LSTX": lambda m, _: m.push(m.last_x),
    "CLX": clear_x,
    "X=Y?, X = Y, X EQ Y": lambda m, _: m.x != m.y,
    "X≠Y?, X ≠ Y, X # Y, X != Y, X<>Y?, X NE Y": lambda m, _: m.x == m.y,
    "SIGN": sign,
    "X<=0?, X <= 0, X ≤ 0, X LE 0": compare(operator.le, with_zero=True),
    "MEAN": summary(lambda total, _squares, n: maths.divide(total, n)),
    "SDEV": summary(maths.deviation),
    "AVIEW": view,
    "CLD": modes({MESSAGE: False}),
    "DEG": modes({GRAD: False, RAD: False}),  # 0x80
    "RAD": modes({GRAD: False, RAD: True}),
    "GRAD": modes({GRAD: True, RAD: False}),
    "ENTER, ENTER^, ENTER↑": enter,
    "STOP, R/S": halt("stopped"),
    "RTN": Processor.go_back,
    "BEEP": sound,
    "CLA": lambda m, _: text(m, ""),
    "ASHF": shift_alpha,
    "PSE": halt("paused"),
    "CLRG": clear_registers,
    "AOFF": modes({ALPHA_MODE: False}),
    "AON": modes({ALPHA_MODE: True}),
    "OFF": switch_off,
    "PROMPT": prompt,
    "ADV": lambda m, _: None,
}
_ON_REGISTERS: dict[str, Action] = {
    "RCL": lambda m, at: m.push(m.get(at)),
    "STO": lambda m, at: m.put(at, m.x),
    "ST+, STO +": in_register(TEN.add),
    "ST-, STO -": in_register(TEN.subtract),
    "ST*, STO *, ST×, STO ×": in_register(TEN.multiply),
    "ST/, STO /, ST÷, STO ÷": in_register(maths.divide),
    "ISG": loop(+1),
    "DSE": loop(-1),
    "VIEW": view,
}
_ON_DIGITS: dict[str, Action] = {
    "FIX": notation(fix=True),
    "SCI": notation(),
    "ENG": notation(eng=True),
    "TONE": sound,
}
_ON_FLAGS: dict[str, Action] = {
    "SF": flag(leave=True),
    "CF": flag(leave=False),
    "FS?C, FSC": flag(test=True, leave=False),
    "FC?C, FCC": flag(test=False, leave=False),
    "FS?, FS": flag(test=True),
    "FC?, FC": flag(test=False),
}


def _counting_from(first: int, actions: dict[str, Action], takes: Takes) -> Iterator[Instruction]:
    for code, written in enumerate(actions, first):
        yield Instruction(code, written, actions[written], takes)


INSTRUCTIONS = (
    *_counting_from(0x40, _ONE_BYTE, Takes.NOTHING),
    *_counting_from(0x90, _ON_REGISTERS, Takes.REGISTER),
    Instruction(0x99, "ΣREG, SREG, SIGREG, SIGMAREG", move_sums, Takes.BLOCK),
    Instruction(0x9A, "ASTO", lambda m, at: m.put(at, m.alpha[:6]), Takes.REGISTER),
    Instruction(0x9B, "ARCL", lambda m, at: m.append(m.format.text(m.get(at))), Takes.REGISTER),
    *_counting_from(0x9C, _ON_DIGITS, Takes.DIGIT),
    *_counting_from(0xA8, _ON_FLAGS, Takes.FLAG),
    Instruction(0xCE, "X<>", exchange, Takes.REGISTER),
    Instruction(0xCF, "LBL", Processor.local_label, Takes.LABEL),
    Instruction(0xC0, "LBL", Processor.global_label, Takes.NAME),
    Instruction(0xD0, "GTO, GOTO", jump(Processor.find_local), Takes.LABEL),
    Instruction(0x1D, "GTO, GOTO", jump(Processor.find_global), Takes.NAME),
    Instruction(0xAE, "GTO, GOTO", jump(Processor.find_indirect), Takes.POINTER),
    Instruction(0xE0, "XEQ", jump(Processor.find_local, returns=True), Takes.LABEL),
    Instruction(0x1E, "XEQ", jump(Processor.find_global, returns=True), Takes.NAME),
    Instruction(0xAE, "XEQ", jump(Processor.find_indirect, returns=True), Takes.POINTER),
    Instruction(0xC0, "END, .END.", Processor.end),
    *FROM_MODULES,
)

#: The rows of each name. Only LBL, GTO and XEQ have more than one.
FORMS = {
    row.name: {form.takes: form for form in INSTRUCTIONS if form.name == row.name} for row in INSTRUCTIONS
}

_LOOKALIKES = str.maketrans("−–‑∑", "---Σ", " \t\u00a0")


def _folded(spelling: str) -> str:
    return spelling.upper().translate(_LOOKALIKES)


_NAMES = {_folded(spelling): row.name for row in INSTRUCTIONS for spelling in row.spellings}


def known_name(spelling: str) -> str | None:
    """Return the calculator's name for a function, however a listing spells it.

    >>> known_name("x#y?"), known_name("X<>Y"), known_name("SWAP")
    ('X≠Y?', 'X<>Y', None)
    """
    folded = _folded(spelling)
    if folded in _NAMES:
        return _NAMES[folded]
    test = _NAMES.get(folded.removesuffix("?"), "")
    return test if "?" in test else None
