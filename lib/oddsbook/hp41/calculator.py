"""The calculator as a user meets it: load a program, press keys, read the display."""

import os
import re
import secrets
from collections import deque
from collections.abc import Callable, Container, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from oddsbook.errors import OddsbookError, as_text, quoted, whole
from oddsbook.hp41 import keys
from oddsbook.hp41.arithmetic import TEN, HPFault, Value, tidy
from oddsbook.hp41.formats import CELLS, filled
from oddsbook.hp41.instructions import LOCAL_LETTERS, known_name
from oddsbook.hp41.keyboard import MAX_MODULES, Editor, Keyboard, registers_with
from oddsbook.hp41.lines import Line, function_line
from oddsbook.hp41.listing import as_program
from oddsbook.hp41.processor import GRAD, MESSAGE, RAD, USER, USER_FLAGS, Processor, Status
from oddsbook.hp41.programs import Program
from oddsbook.hp41.spellings import StepReader, is_over
from oddsbook.limits import MAX_HP41_STEPS, MAX_LISTING_STEPS

_SLICE = 20_000  # The lines that `advance` runs, a few hundredths of a second's worth.
_CLEARED_PROGRAM_REGISTERS = 46
_SEED = re.compile(r"0|0?\.([0-9]{1,10})[0-9]*")
_NUMBER = re.compile(r"(?:\+|(-))?([0-9]*\.?[0-9]*)(?: ?E(?:\+|(-))?0*([0-9]{1,2}))?", re.IGNORECASE)
_NUMBER_KEYS = {"-": "CHS", "E": "EEX"}


def _ten_decimals(seed: object) -> int:
    match = _SEED.fullmatch(f"{seed:.10f}" if isinstance(seed, float) else as_text(seed))
    if seed is not None and not match:
        raise OddsbookError(f"the seed of RAN# lies from 0 to below 1, such as .5, not {quoted(seed)}.")
    return int((match[1] or "").ljust(10, "0")) if match else secrets.randbelow(10**10)


def _as_time(clock: object) -> datetime | None:
    try:
        return None if clock is None else datetime.fromisoformat(as_text(clock))
    except ValueError:
        raise OddsbookError(f'the clock is set as in "1982-07-04 13:30", not {quoted(clock)}.') from None


def _lines_of(memory: Program, leaving_out: Container[str | None] = ()) -> tuple[Line, ...]:
    """Return the lines of the programs that hold more than an END, except those with some names."""
    kept = (part for part in memory.parts() if len(part) > 1 and part.name not in leaving_out)
    return tuple(line for part in kept for line in part.lines)


class Calculator:
    """A cleared HP-41C/CV with `size` data registers.

    A fault raises nothing: as on the real machine it is shown in the display, and `error` holds it. One
    keystroke runs at most `budget` lines; then `status` is "budget", and R/S goes on.

    With `modules`, from 0 to 4 memory modules, programs and data must share that much memory. Without it a
    program may be of any length. With `paced`, a key only starts a program, and `advance` runs it.

    `seed`, from 0 to 1, starts RAN#, which otherwise starts at random. `clock` is a `datetime`, or text such
    as "1982-07-04 13:30", for TIME and DATE, which otherwise follow the computer's clock.

    >>> calc = Calculator()
    >>> calc.load('LBL "AREA"  X^2  PI  *')
    >>> calc.key_in("2"); calc.xeq("AREA")
    >>> calc.display, calc.x
    ('12.5664', Decimal('12.56637062'))
    >>> calc.press("0", "/"); calc.display
    'DATA ERROR'
    """

    def __init__(
        self,
        size: int | None = None,
        *,
        modules: int | None = None,
        budget: int = MAX_HP41_STEPS,
        paced: bool = False,
        seed: float | str | Decimal | None = None,
        clock: datetime | str | None = None,
    ) -> None:
        modules = None if modules is None else whole(modules, "the number of memory modules", 0, MAX_MODULES)
        most = registers_with(modules)
        size = most - _CLEARED_PROGRAM_REGISTERS if size is None else whole(size, "SIZE", 0, most)
        self.budget = whole(budget, "the step budget", low=1)
        self.paced = paced
        #: What VIEW, AVIEW and PSE displayed since the last start, oldest first: the last 1,000 of them.
        self.shown: deque[str] = deque(maxlen=1000)
        self._machine = Processor(size, _ten_decimals(seed), _as_time(clock))
        self._editor = Editor(self._machine, modules)
        self._keyboard = Keyboard(self._machine, self._editor)
        self._started = 0
        self._idle = False
        self._paused_in: dict[int, tuple[object, ...]] = {}

    def __repr__(self) -> str:
        return f"<HP-41 showing {self.display!r}>"

    def load(self, listing: Program | str | bytes | os.PathLike[str]) -> None:
        """Add a program to memory and go to its first line. It replaces one that has the same name."""
        new = as_program(listing)
        self._key(self._keyboard.settle)
        kept = _lines_of(self.memory, leaving_out={part.name for part in new.parts()})
        lines = kept + new.lines
        try:
            self._editor.replace(lines, len(kept))
        except HPFault:
            short = -self._editor.free(lines)
            raise OddsbookError(
                f"memory would hold more than the limit of {MAX_LISTING_STEPS:,} steps. Use a new Calculator."
                if self._editor.modules is None
                else f"this program needs {short:,} more registers than are free. Lower SIZE, or add modules."
            ) from None
        self._keyboard.programming = self._editor.above = False

    def press(self, *names: str) -> None:
        """Press keys in turn, each named by a legend: "R/S", "7", the shifted "FIX", or the Alpha "C"."""
        self._press([key for name in names for key in keys.named(name)])

    def key_in(self, text: str | int | float | Decimal) -> None:
        """Key in a number, such as "-1.5E-3", or in Alpha mode some characters. Entry is left open.

        As on the real keyboard, digits after the tenth are ignored.
        """
        text = as_text(text)
        if self._keyboard.spelling:
            self._press([key for character in text for key in keys.for_character(character)])
            return
        match = _NUMBER.fullmatch(text.strip())
        if not match or not (match[2] or match[4]):
            raise OddsbookError(
                f'{quoted(text)} is not a number to key in, such as "-1.5E-3". For text, press "ALPHA" first.'
            )
        sign, mantissa, exponent_sign, exponent = match.groups("")
        if len(mantissa) > 11:
            mantissa = mantissa.lstrip("0")  # A leading zero would use up one of the ten digits.
        if exponent and len(mantissa.partition(".")[0]) > 8:
            return self.key_in(f"{TEN.create_decimal(text.strip().replace(' ', '')):E}")
        strokes = (mantissa or "1") + sign
        if exponent:
            strokes += "E" + exponent + exponent_sign
        self._press([keys.KEYS[_NUMBER_KEYS.get(stroke, stroke)] for stroke in strokes])

    def xeq(self, name: str | int) -> None:
        """Run a global label, a local one such as "A" or 5, or a built-in function, as the XEQ key does."""
        text = as_text(name)
        if text in tuple(LOCAL_LETTERS) or not isinstance(name, str):
            line = function_line("XEQ", text if isinstance(name, str) else whole(name, "a label"))
            self._do(self._keyboard.execute, line)
        else:
            spelt = text if text in self._machine.names else known_name(text) or text
            self._do(self._keyboard.execute_name, spelt)

    def execute(self, *steps: str) -> None:
        """Do instructions from the keyboard, each written as in a listing: "SF 00", "STO IND Y", "12"."""
        for step in map(as_text, steps):
            line, rest = StepReader().read(step)
            if not is_over(rest):
                raise OddsbookError(f"{quoted(step)} is more than one instruction. Give each on its own.")
            self._do(self._keyboard.execute, line)

    def control(self, name: str) -> None:
        """Run or stop with "R/S", step with "SST", or go to the top with "RTN", in whatever mode.

        It is for the buttons of a front end: unlike a key, it never adds a line to the program.
        """
        if name not in ("R/S", "SST", "RTN"):
            raise OddsbookError(f'the controls are "R/S", "SST" and "RTN", not {quoted(name)}. Use press.')
        self._do(self._keyboard.control, name)

    def set_flag(self, number: int, state: bool = True) -> None:
        """Set or clear one of flags 00 to 29, without disturbing the display or what is being keyed."""
        self._machine.flags[whole(number, "a flag that can be changed", 0, USER_FLAGS - 1)] = bool(state)

    def trace(self, label: str | int | None = None) -> Iterator[tuple[int, Line]]:
        """Run from a label, or from the current line, and yield each line and its number once it has run."""
        machine = self._machine
        paced = self.paced
        self.paced = True
        try:
            if label is None:
                self.press("R/S")
            else:
                self.xeq(label)
        finally:
            self.paced = paced
        while self._keyboard.busy:
            ran = self._editor.number, self._editor.line
            self.advance(1)
            if machine.status != "error":
                yield ran

    def advance(self, lines: int = _SLICE) -> None:
        """Run a started program for at most that many lines, or until it displays something or stops."""
        machine = self._machine
        keyboard = self._keyboard
        if not keyboard.busy:
            return
        keyboard.number = keyboard.text = None  # What was keyed during a pause is complete.
        machine.run(min(lines, self._started + self.budget - machine.steps))
        if machine.status == "showing" or (machine.status == "paused" and self.message is None):
            self.shown.append((self.message or self.display).strip(" "))
        if machine.status == "paused":
            state = machine.state()
            self._idle = self._paused_in.get(machine.position) == state
            self._paused_in[machine.position] = state
        if keyboard.busy and machine.steps - self._started >= self.budget:
            machine.status = "budget"

    def _press(self, pressed: list[keys.Key]) -> None:
        for key in pressed:
            self._key(self._keyboard.press, key, resuming=self._keyboard.busy)

    def _do(self, action: Callable[[Any], None], argument: Line | str) -> None:
        self._machine.on = True
        self._keyboard.shifted = False
        self._key(action, argument)

    def _key(self, action: Callable[..., None], *arguments: object, resuming: bool = False) -> None:
        """Do something at the keyboard, and run any program that it starts."""
        try:
            action(*arguments)
        except HPFault as fault:
            self._machine.complain(fault)
        if self._keyboard.busy and not resuming:
            self._started = self._machine.steps
            self._paused_in = {}
            self.shown.clear()
        try:
            while self._keyboard.busy and not self.paced:
                self.advance()
        except KeyboardInterrupt:
            self._machine.status = "stopped"
            raise

    @property
    def display(self) -> str:
        """What the display shows, without the blank cells at its ends."""
        return self._keyboard.shown().strip(" ")

    @property
    def cells(self) -> list[str]:
        """The twelve cells. A point, comma or colon shares the cell of the character before it."""
        return filled(self._keyboard.shown(), CELLS)

    @property
    def message(self) -> str | None:
        """The whole of a message that is showing, even if its start has scrolled out of the display."""
        return self._machine.message if self._machine.flags[MESSAGE] and self._machine.on else None

    @property
    def annunciators(self) -> list[str]:
        """The words and flag numbers that are lit under the display."""
        flags = self._machine.flags
        keyboard = self._keyboard
        lit = {"USER": flags[USER], "GRAD": flags[GRAD], "RAD": flags[RAD]}
        lit |= {"SHIFT": keyboard.shifted} | {str(number): flags[number] for number in range(5)}
        lit |= {"PRGM": keyboard.programming or keyboard.busy, "ALPHA": keyboard.spelling}
        return [name for name, is_lit in lit.items() if is_lit and self._machine.on]

    @property
    def x(self) -> Value:
        """The X register: a `Decimal`, or a `str` if it holds Alpha data. So are y, z, t and last_x."""
        return tidy(self._machine.x)

    @property
    def y(self) -> Value:
        """The Y register."""
        return tidy(self._machine.y)

    @property
    def z(self) -> Value:
        """The Z register."""
        return tidy(self._machine.z)

    @property
    def t(self) -> Value:
        """The T register."""
        return tidy(self._machine.t)

    @property
    def last_x(self) -> Value:
        """The LAST X register."""
        return tidy(self._machine.last_x)

    @property
    def alpha(self) -> str:
        """The text in the Alpha register."""
        return self._machine.alpha

    @property
    def registers(self) -> tuple[Value, ...]:
        """R00 and up, as many as SIZE gives."""
        return tuple(map(tidy, self._machine.registers))

    @property
    def flags(self) -> frozenset[int]:
        """The numbers of the flags that are set."""
        return frozenset(number for number, is_set in enumerate(self._machine.flags) if is_set)

    @property
    def status(self) -> Status:
        """One of "stopped", "error" and "budget"; when `paced`, also "running", "showing" and "paused"."""
        return self._machine.status

    @property
    def waiting(self) -> bool:
        """Is a paced program at a PSE that waits for a key?

        It is if it goes on to test flag 22 or 23, or if nothing has changed since it last paused there.
        """
        after = self._editor.lines[self._machine.position : self._machine.position + 3]
        asks = any(line.instruction.is_test and line.argument in (22, 23) for line in after)
        return self.status == "paused" and (asks or self._idle)

    @property
    def error(self) -> str | None:
        """The fault that is showing, if any."""
        return self._machine.message if self.status == "error" else None

    @property
    def program(self) -> Program:
        """The current program."""
        return Program(self._editor.lines[self._editor.span.start : self._editor.span.stop])

    @property
    def memory(self) -> Program:
        """Every program in memory, with any number or text that is still being keyed into one."""
        if self._keyboard.programming and self._keyboard.prompt:
            raise OddsbookError("the line being keyed lacks its argument. Finish it, or delete it with ←.")
        keyed = self._keyboard.keyed_line()
        held = Program(self._editor.with_line(keyed)[0] if keyed else self._editor.lines)
        return Program(_lines_of(held))

    @property
    def line(self) -> int:
        """The number of the line that runs next. After an error, it is the line that failed."""
        return self._editor.number

    @property
    def steps(self) -> int:
        """The program lines run so far."""
        return self._machine.steps

    def take_tones(self) -> list[int]:
        """Return the tones, 0 to 9, that TONE and BEEP have sounded since this was last called."""
        tones = self._machine.tones
        return [tones.popleft() for _ in range(len(tones))]


def written(value: Value) -> str:
    """Write what a register holds in full, with Alpha data in quotes."""
    return f'"{value}"' if isinstance(value, str) else str(value)


def stack(calc: Calculator) -> dict[str, str]:
    """Return the stack and Alpha, written out under their names."""
    held = {"T": calc.t, "Z": calc.z, "Y": calc.y, "X": calc.x, "L": calc.last_x, "Alpha": calc.alpha}
    return {name: written(value) for name, value in held.items()}
