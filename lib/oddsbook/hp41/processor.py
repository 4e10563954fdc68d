"""The machine behind the keys: its registers, flags and program memory, and the loop that runs a program."""

from collections import deque
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from oddsbook.hp41 import arithmetic
from oddsbook.hp41.arithmetic import LARGEST, NONEXISTENT, OUT_OF_RANGE, ZERO, HPFault, Value, require
from oddsbook.hp41.formats import DisplayFormat

#: "showing" and "paused" are a program that will run on after VIEW or AVIEW, and after PSE.
Status = Literal["stopped", "running", "showing", "paused", "error", "budget"]
#: A numbered register, or one of X, Y, Z, T and L.
Address = int | str
#: What a line does. It takes the line's argument, and returns true to skip the next line. It raises any
#: fault before it changes anything, so an error leaves the stack as it was.
Action = Callable[["Processor", Any], bool | None]
#: A line made ready to run: its action, its argument, and whether it leaves stack lift enabled.
Code = tuple[Action, Any, bool]

ALPHA_LENGTH = 24
PENDING_RETURNS = 6
USER_FLAGS = 30
ALL_FLAGS = 56

AUTOSTART = 11
PRINTER = 21
NUMBER_KEYED = 22
ALPHA_KEYED = 23
IGNORE_RANGE = 24
IGNORE_ERROR = 25
SOUND = 26
USER = 27
POINT = 28
GROUPING = 29
DIGITS = slice(36, 40)
FIX = 40
ENG = 41
GRAD = 42
RAD = 43
ALPHA_MODE = 48
MESSAGE = 50
_SET_WHEN_CLEARED = (SOUND, POINT, GROUPING, 37, FIX)
_STACK = {"X": "x", "Y": "y", "Z": "z", "T": "t", "L": "last_x"}


class Halt(Exception):
    """Raised by a line that interrupts the run, with the status that the machine is left in."""


class Processor:
    """A cleared HP-41, without its keyboard."""

    def __init__(self, size: int, seed: int, clock: datetime | None) -> None:
        self.seed = seed  # Of RAN#: its ten decimals, as a whole number.
        self.clock = clock or datetime.now()
        self.keeps_time = clock is None
        self.x: Value = ZERO
        self.y: Value = ZERO
        self.z: Value = ZERO
        self.t: Value = ZERO
        self.last_x: Value = ZERO
        self.lift = True
        self.registers: list[Value] = [ZERO] * size
        self.statistics = 11  # The first of the six summation registers.
        self.alpha = ""
        self.flags = [flag in _SET_WHEN_CLEARED for flag in range(ALL_FLAGS)]
        self.message = ""
        self.tones: deque[int] = deque(maxlen=16)
        self.on = True
        self.returns: deque[int] = deque(maxlen=PENDING_RETURNS)
        self.status: Status = "stopped"
        self.steps = 0
        self.load([(Processor.end, None, True)], 0)

    def load(self, code: list[Code], position: int) -> None:
        """Make program memory hold lines that end with an END. Pending returns are lost."""
        self.code = code
        #: The line that runs next. A position counts from 0 through all programs.
        self.position = position
        #: For each position, all the positions of its program.
        self.spans: list[range] = []
        #: The position of each global label. The last in memory wins.
        self.names: dict[str, int] = {}
        for at, (action, argument, _) in enumerate(code):
            if action is Processor.end:
                span = range(len(self.spans), at + 1)
                self.spans += [span] * len(span)
            elif action is Processor.global_label:
                self.names[argument] = at
        self._found: dict[tuple[int, int | str], int | None] = {}
        self.returns.clear()

    def run(self, lines: int) -> None:
        """Run at most that many lines. The status is still "running" if the program has more to do."""
        code = self.code
        spans = self.spans
        done = 0
        self.status = "running"
        for done in range(1, lines + 1):  # noqa: B007
            here = self.position
            action, argument, lifts = code[here]
            self.position = here + 1
            try:
                if action(self, argument) and here + 2 in spans[here]:  # An END is never skipped.
                    self.position = here + 2
                self.lift = lifts
            except Halt as halt:
                self.lift = True
                self.status = halt.args[0]
                break
            except HPFault as fault:
                if self.complain(fault):
                    self.position = here
                    break
        self.steps += done

    def complain(self, fault: HPFault) -> bool:
        """Show a fault and stop, unless flag 25 is set. Return whether it was shown."""
        if self.flags[IGNORE_ERROR]:
            self.flags[IGNORE_ERROR] = False
            self.lift = True
            return False
        self.show(str(fault))
        self.status = "error"
        return True

    def show(self, message: str) -> None:
        self.message = message
        self.flags[MESSAGE] = True

    def fit(self, value: Decimal) -> Decimal:
        """Bring a ten-digit result into the range of a register."""
        exponent = value.adjusted()
        if not value or exponent < -99:
            return ZERO
        if exponent <= 99:
            return value
        require(self.flags[IGNORE_RANGE], OUT_OF_RANGE)
        return LARGEST.copy_sign(value)

    def answer(self, value: Decimal) -> None:
        """Put a function's result in X, and keep what was there in LAST X."""
        self.last_x, self.x = self.x, self.fit(value)

    def push(self, value: Value) -> None:
        if self.lift:
            self.t, self.z, self.y = self.z, self.y, self.x
        self.x = value

    def get(self, address: Address) -> Value:
        if isinstance(address, str):
            return getattr(self, _STACK[address])
        if address >= len(self.registers):
            raise HPFault(NONEXISTENT)
        return self.registers[address]

    def put(self, address: Address, value: Value) -> None:
        if isinstance(address, str):
            setattr(self, _STACK[address], value)
        elif address >= len(self.registers):
            raise HPFault(NONEXISTENT)
        else:
            self.registers[address] = value

    def append(self, text: str) -> None:
        self.alpha = (self.alpha + text)[-ALPHA_LENGTH:]

    def now(self) -> datetime:
        """Read the clock. One that keeps the computer's time catches up with it first."""
        self.clock = max(self.clock, datetime.now()) if self.keeps_time else self.clock
        return self.clock

    def state(self) -> tuple[object, ...]:
        """Return all that decides what a program will do from a given line."""
        stack = self.x, self.y, self.z, self.t, self.last_x, self.alpha
        return *stack, *self.registers, *self.flags, *self.returns, self.seed, self.clock

    def local_label(self, _: int | str) -> None:
        """A label does nothing when it is run. It marks its place for `find_local`."""

    def global_label(self, _: str) -> None:
        """As `local_label`, for `find_global`."""

    def find_global(self, name: str) -> int | None:
        return self.names.get(name)

    def find_local(self, label: int | str) -> int | None:
        """Find a local label, from here down to the END and then from the top of the same program."""
        here = self.position
        if (here, label) not in self._found:
            span = self.spans[here]
            wanted = (Processor.local_label, label, True)
            order = (*range(here, span.stop), *range(span.start, here))
            self._found[here, label] = next((at for at in order if self.code[at] == wanted), None)
        return self._found[here, label]

    def find_indirect(self, address: Address) -> int | None:
        label = self.get(address)
        return self.find_global(label) if isinstance(label, str) else self.find_local(abs(int(label)))

    def go_back(self, _: None) -> None:
        if not self.returns:
            raise Halt("stopped")
        self.position = self.returns.pop()

    def end(self, _: None) -> None:
        self.position = self.spans[self.position - 1].start
        self.go_back(None)

    @property
    def format(self) -> DisplayFormat:
        flags = self.flags
        eight, four, two, one = flags[DIGITS]
        mode = "FIX" if flags[FIX] else "ENG" if flags[ENG] else "SCI"
        return DisplayFormat(mode, 8 * eight + 4 * four + 2 * two + one, flags[POINT], flags[GROUPING])

    @property
    def right_angle(self) -> Decimal:
        if self.flags[RAD]:
            return arithmetic.RADIANS
        return arithmetic.GRADS if self.flags[GRAD] else arithmetic.DEGREES
