"""What each key does, in each mode. A key may start a program; running it is the caller's business."""

from oddsbook.errors import OddsbookError
from oddsbook.hp41.arithmetic import LARGEST, NONEXISTENT, OUT_OF_RANGE, ZERO, HPFault, require
from oddsbook.hp41.formats import APPEND, at_rest
from oddsbook.hp41.instructions import FORMS, FROM_MODULES, LOCAL_LETTERS, TEXT, Takes
from oddsbook.hp41.keys import COMMANDS, DIGIT_KEYS, TOP_KEYS, Key, Prompt, edited_number, shown_number
from oddsbook.hp41.lines import END, TEXT_LENGTH, Line, function_line, keyed_value, named_line, number_line
from oddsbook.hp41.processor import (
    ALPHA_KEYED,
    ALPHA_MODE,
    AUTOSTART,
    MESSAGE,
    NUMBER_KEYED,
    SOUND,
    USER,
    Halt,
    Processor,
)
from oddsbook.hp41.programs import Program
from oddsbook.limits import MAX_LISTING_STEPS

#: The registers of an HP-41C, those that each memory module adds, and the most modules that it takes.
BASE_REGISTERS, MODULE_REGISTERS, MAX_MODULES = 63, 64, 4
TRY_AGAIN = "TRY AGAIN"


def registers_with(modules: int | None) -> int:
    return BASE_REGISTERS + MODULE_REGISTERS * (MAX_MODULES if modules is None else modules)


class Editor:
    """Changes to program memory. With `modules` None, programs take no room from the data registers.

    A keyed line goes in after the current one, or before it if the editor is `above` it, on line 00.
    """

    def __init__(self, machine: Processor, modules: int | None) -> None:
        self.machine = machine
        self.modules = modules
        self.above = False
        self.lines: tuple[Line, ...] = (END,)

    @property
    def span(self) -> range:
        """The positions of the current program."""
        return self.machine.spans[self.machine.position]

    @property
    def line(self) -> Line:
        return self.lines[self.machine.position]

    @property
    def number(self) -> int:
        """The current line's number in its program."""
        return self.machine.position - self.span.start + 1

    @property
    def next_number(self) -> int:
        """The number that a line will have if it is keyed now."""
        return self.number + (not self.above and not self.line.is_end)

    def free(self, lines: tuple[Line, ...]) -> int:
        """Return the registers left over for programs, if memory held those lines."""
        used = Program(lines).registers if len(lines) > 1 else 0
        return registers_with(self.modules) - len(self.machine.registers) - used

    def replace(self, lines: tuple[Line, ...], position: int) -> None:
        """Make memory hold those lines. Pending returns are lost."""
        require(len(lines) <= MAX_LISTING_STEPS + 1, TRY_AGAIN)
        require(self.modules is None or self.free(lines) >= 0, TRY_AGAIN)
        self.lines = lines
        self.machine.load([line.compiled() for line in lines], position)

    def resize(self, size: int) -> None:
        registers = self.machine.registers
        most = registers_with(None) if self.modules is None else len(registers) + self.free(self.lines)
        require(size <= most, TRY_AGAIN)
        self.machine.registers = (registers + [ZERO] * size)[:size]

    def with_line(self, line: Line) -> tuple[tuple[Line, ...], int]:
        """Return what memory would hold if a line were keyed now, and where that line would be."""
        at = self.span.start + self.next_number - 1
        return (*self.lines[:at], line, *self.lines[at:]), at

    def insert(self, line: Line) -> None:
        self.replace(*self.with_line(line))
        self.above = False

    def delete(self) -> None:
        """Delete the current line and show the one before. The last END stays."""
        lines = self.lines
        at = self.machine.position
        if not self.above and at < len(lines) - 1:
            self.above = self.number == 1
            self.replace(lines[:at] + lines[at + 1 :], at if self.above else at - 1)

    def clear_program(self, name: str) -> None:
        """Delete the program that holds a global label, or the current one."""
        require(not name or name in self.machine.names, NONEXISTENT)
        span = self.machine.spans[self.machine.names[name]] if name else self.span
        self.replace(self.lines[: span.start] + self.lines[span.stop :] or (END,), 0)

    def new_program(self) -> None:
        """Go to an empty program at the end of memory, as GTO . . does."""
        lines = (*self.lines, END) if len(self.machine.spans[-1]) > 1 else self.lines
        self.replace(lines, len(lines) - 1)
        self.above = True

    def go_to_line(self, number: int) -> None:
        self.machine.position = self.span[min(max(number, 1), len(self.span)) - 1]
        self.above = number == 0

    def step(self, lines: int) -> None:
        """Move up or down the current program without running it, wrapping at its ends."""
        self.go_to_line((self.number - 1 + lines - (self.above and lines > 0)) % len(self.span) + 1)

    def shown(self) -> str:
        """Return the current line as program mode shows it."""
        if self.above or len(self.lines) == 1:
            return f"00 REG {max(self.free(self.lines), 0):02d}"
        line = self.line
        if line.instruction.takes in (Takes.NAME, Takes.TEXT):
            return f"{self.number:02d} {line.instruction.name}".rstrip() + f"ᵀ{line.argument}"
        return f"{self.number:02d} {line}"


_CLEARED_AT_SWITCH_ON = range(12, 26)
_BUILT_IN = {*FORMS, *COMMANDS}
_AS_FUNCTIONS = {"←": "CLX", "R/S": "STOP"}


class Keyboard:
    """The modes, and whatever is half keyed."""

    def __init__(self, machine: Processor, editor: Editor) -> None:
        self.machine = machine
        self.editor = editor
        self.shifted = self.programming = False
        self.number: str | None = None  # The keystrokes of a number that is being keyed.
        self.text: str | None = None  # Not None during Alpha entry. In program mode it is the line so far.
        self.prompt: Prompt | None = None
        self.assigned: dict[tuple[Key, bool], str] = {}
        self.catalog: list[str] = []  # The entry at the front is showing.

    @property
    def busy(self) -> bool:
        return self.machine.status in ("running", "showing", "paused")

    @property
    def spelling(self) -> bool:
        """Do the keys type their Alpha characters?"""
        return self.prompt.spelling if self.prompt else self.machine.flags[ALPHA_MODE]

    def press(self, key: Key) -> None:
        m = self.machine
        if key.name == "ON":
            self._switch()
        elif not m.on or (self.busy and m.status != "paused" and key.name != "R/S"):
            return
        elif key.name == "USER":
            m.flags[USER] = not m.flags[USER]
        elif key.name == "SHIFT":
            self.shifted = not (self.prompt and self.prompt.shift()) and not self.shifted
        else:
            shifted = self.shifted
            self.shifted = False
            self._press(key, shifted)

    def _press(self, key: Key, shifted: bool) -> None:
        m = self.machine
        function = key.shifted if shifted else key.name
        if self.busy and function == "R/S":
            self.settle(keep_message=True)
        elif self.prompt:
            self._answer(self.prompt, key, shifted)
        elif function == "←" and m.flags[MESSAGE]:
            self.settle()
        elif self.catalog and function in ("SST", "BST"):
            turn = 1 if function == "SST" else -1
            self._browse(self.catalog[turn:] + self.catalog[:turn])
        elif key.name in ("ALPHA", "PRGM"):
            self.settle()
            m.flags[ALPHA_MODE] = key.name == "ALPHA" and not m.flags[ALPHA_MODE]
            self.programming ^= key.name == "PRGM"
        elif m.flags[ALPHA_MODE]:
            self._type(key.shifted_letter if shifted else key.letter)
        elif m.flags[USER] and self._user_key(key, shifted):
            return
        elif function in DIGIT_KEYS or (self.number and function in ("CHS", "←")):
            self._digit(function)
        else:
            self._function(function)

    def keyed_line(self) -> Line | None:
        """Return the number or the text that is being keyed into the program, if one is."""
        if self.programming and self.number:
            return number_line(self.number)
        return Line(TEXT, self.text) if self.programming and self.text else None

    def settle(self, keep_message: bool = False) -> None:
        """Finish what is being keyed, and stop a program that is running."""
        try:
            line = self.keyed_line()
        except OddsbookError:
            raise HPFault(OUT_OF_RANGE) from None
        finally:
            self.number = self.text = self.prompt = None
        self.catalog = []
        self.machine.status = "stopped"
        self.machine.flags[MESSAGE] &= keep_message
        if line:
            self.editor.insert(line)

    def control(self, name: str) -> None:
        """Do what R/S, SST or RTN does to run a program, in whatever mode. This never edits the program."""
        stopping = self.busy and name == "R/S"
        self.settle(keep_message=stopping)
        self.programming &= name != "R/S"
        if name == "RTN":
            self.machine.returns.clear()
            self.editor.go_to_line(0)
        elif not stopping:
            self._function(name)

    def _start_entry(self) -> None:
        """Begin a number or a text. A paused program stays paused."""
        paused = self.machine.status == "paused"
        self.settle()
        self.machine.status = "paused" if paused else "stopped"

    def _switch(self) -> None:
        m = self.machine
        self.settle()
        self.shifted = self.programming = m.flags[ALPHA_MODE] = False
        m.on = not m.on
        if m.on:
            for number in _CLEARED_AT_SWITCH_ON:
                m.flags[number] = False
            m.flags[SOUND] = True
            if m.flags[AUTOSTART]:
                m.flags[AUTOSTART] = False
                m.status = "running"

    def _digit(self, name: str) -> None:
        m = self.machine
        if not self.number:
            self._start_entry()
            if not self.programming:
                m.push(ZERO)
                m.flags[NUMBER_KEYED] = True
        self.number = edited_number(self.number or "", name) or None
        if not self.programming:
            value = keyed_value(self.number) if self.number else ZERO
            m.x = LARGEST.copy_sign(value) if value.adjusted() > 99 else m.fit(value)
            m.lift = self.number is not None

    def _type(self, legend: str) -> None:
        m = self.machine
        if legend == "←" and self.text is not None:
            self.text = self.text[:-1]
            if not self.programming:
                m.alpha = m.alpha[:-1]
        elif legend == "←" and not self.programming:
            self._function("CLA")
        elif legend == "APPEND":
            self._start_entry()
            self.text = APPEND
        elif len(legend) == 1 and legend != "←":
            if self.text is None:
                self._start_entry()
                if not self.programming:
                    m.alpha = ""
            self.text = f"{self.text or ''}{legend}"[:TEXT_LENGTH]
            if not self.programming:
                m.append(legend)
                m.flags[ALPHA_KEYED] = True
        else:
            self._function(legend)

    def _user_key(self, key: Key, shifted: bool) -> bool:
        """Do what a key does in USER mode, and return whether it has such a job."""
        label = (key.shifted_letter if shifted else key.letter) if key in TOP_KEYS else None
        if self.assigned.get((key, shifted)):
            self.execute_name(self.assigned[key, shifted])
        elif label and self.machine.find_local(label) is not None:
            self.execute(function_line("XEQ", label))
        else:
            return False
        return True

    def _function(self, name: str) -> None:
        function = _AS_FUNCTIONS.get(name, name)
        self.settle()
        if name == "←" and self.programming:
            self.editor.delete()
        elif name == "BST" or (name == "SST" and self.programming):
            self.editor.step(1 if name == "SST" else -1)
        elif name == "SST":
            self.machine.run(1)
            if self.busy:
                self.settle(keep_message=True)
        elif name == "R/S" and not self.programming:
            self.machine.status = "running"
            self.editor.above = False
        elif Takes.NOTHING in FORMS.get(function, ()):
            self.execute(function_line(function))
        else:
            self.prompt = Prompt(name)

    def _answer(self, prompt: Prompt, key: Key, shifted: bool) -> None:
        if key.name == "←" and prompt.is_blank:
            self.prompt = None
        elif prompt.wants_key:
            self.prompt = None
            self._assign(prompt.name or "", key, shifted)
        else:
            prompt.press(key, shifted)
            if prompt.done:
                self.prompt = None
                self._complete(prompt)

    def _assign(self, name: str, key: Key, shifted: bool) -> None:
        """Give a key a function or a global label in USER mode. No name takes that away again."""
        require(name in ("", *_BUILT_IN, *self.machine.names), NONEXISTENT)
        self.assigned[key, shifted] = name

    def _complete(self, prompt: Prompt) -> None:
        function = prompt.function
        name = prompt.name
        digits = prompt.digits
        if function == "SIZE":
            self.editor.resize(int(digits))
        elif function == "CLP":
            self.editor.clear_program(name or "")
        elif function == "CATALOG":
            labels = [line.global_label for line in self.editor.lines]
            added = [row.name for row in FROM_MODULES]
            entries = {"1": [f"LBLᵀ{label}" for label in labels if label] + [".END."], "2": added}
            self._browse(entries.get(digits, sorted(_BUILT_IN.difference(added))))
        elif name in tuple(LOCAL_LETTERS):
            self.execute(function_line(function, name))
        elif name and function == "XEQ":
            self.execute_name(name)
        elif name:
            self.execute(named_line(function, name))
        elif prompt.dot and not prompt.wants_stack:
            if digits:
                self.editor.go_to_line(int(digits))
            else:
                self.editor.new_program()
        else:
            argument = int(digits) if digits.isdigit() else digits
            self.execute(function_line(function, argument, prompt.indirect))

    def _browse(self, entries: list[str]) -> None:
        self.catalog = entries
        self.machine.show(entries[0])
        self.machine.position = self.machine.names.get(entries[0].partition("ᵀ")[2], self.machine.position)

    def execute_name(self, name: str) -> None:
        """Do what XEQ does with a name: a global label comes first, and then a built-in function."""
        function = {"ENTER^": "ENTER", "CAT": "CATALOG"}.get(name, name)
        if name not in self.machine.names and function in _BUILT_IN:
            self._function(function)
        else:
            self.execute(named_line("XEQ", name))

    def execute(self, line: Line) -> None:
        """Do one instruction as if it were keyed. In program mode it becomes a line of the program."""
        m = self.machine
        row = line.instruction
        self.settle()
        if self.programming:
            self.editor.insert(line)
        elif row.name in ("RTN", "END"):
            self.control("RTN")
        else:
            action, argument, lifts = line.compiled()
            try:
                skips = action(m, argument)
            except Halt:
                skips = False
            m.lift = lifts
            if row.is_test:
                m.show("NO" if skips else "YES")
            elif row.name in ("XEQ", "GTO"):
                m.returns.clear()
                m.status = "running" if row.name == "XEQ" else "stopped"
                self.editor.above = False
            elif row.name == "ARCL" and m.flags[ALPHA_MODE]:
                self.text = ""

    def shown(self) -> str:
        """Return what the display holds, from its first cell."""
        m = self.machine
        if not m.on:
            return ""
        if m.flags[MESSAGE]:
            return at_rest(m.message)
        if self.programming:
            return at_rest(self._program_line())
        if self.prompt:
            return at_rest(self.prompt.shown())
        if m.flags[ALPHA_MODE]:
            return at_rest(m.alpha if self.text is None else f"{m.alpha}_")
        if self.number:
            return shown_number(self.number, m.format)
        return m.format.shown(m.x)

    def _program_line(self) -> str:
        number = f"{self.editor.next_number:02d}"
        if self.prompt:
            return f"{number} {self.prompt.shown()}"
        if self.number:
            return f"{number} {self.number.replace('E', ' E')}_"
        return f"{number}ᵀ{self.text}_" if self.text else self.editor.shown()
