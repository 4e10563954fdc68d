"""What the HP-41's front panel does, in plain Python. A notebook's widget and the web page both use it.

The browser only draws `view`, `listing` and `study`, and reports what was pressed. A program runs a slice at
a time, each at the browser's request, so Python is never held and R/S can stop it.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from oddsbook import display
from oddsbook._support.panel_messages import UploadedFile, for_panel
from oddsbook._support.textfile import decode
from oddsbook.errors import OddsbookError
from oddsbook.exact import Distribution
from oddsbook.games import o6
from oddsbook.games.wari.svg import board_svg, describe
from oddsbook.hp41 import keys
from oddsbook.hp41.arithmetic import Value
from oddsbook.hp41.calculator import Calculator, stack, written
from oddsbook.hp41.formats import cells
from oddsbook.hp41.keyboard import registers_with
from oddsbook.hp41.listing import program, program_names, with_remarks
from oddsbook.hp41.processor import USER
from oddsbook.hp41.programs import Program
from oddsbook.hp41.rolls import Moment, Rolls
from oddsbook.limits import MAX_LISTING_UPLOAD_BYTES

FIRST_SEED = ".5284163"

_ALWAYS_SHOWN = 20  # Registers above these are listed only once they hold something.
_SEEDS = 48
_SIZE = re.compile(r"\bSIZE ([0-9]{3})\b")
_OPENING_COMMENT = re.compile(r"\s*((?:[;#].*\n)*)")
_NEXT = {
    "stopped": "R/S runs from line {calc.line:02d}.",
    "budget": "Stopped after {calc.budget:,} lines, in case the program loops. R/S goes on.",
    "error": "{calc.error}, with the program at line {calc.line:02d}. ← clears the message.",
}


def _text_of(listing: Program | str | bytes) -> str:
    """Return a listing's own text, for what its comments say. A .raw file is not text, and has none."""
    with suppress(OddsbookError):
        return decode(listing, "the listing") if isinstance(listing, bytes) else str(listing)
    return ""


def _guide(comment: str) -> str:
    """Reflow an opening comment. An empty or indented line starts a new one."""
    return re.sub(r"(?<=\S)\n(?=\S)", " ", re.sub(r"(?m)^[;#]+ ?", "", comment)).strip()


def overlay(listing: Program) -> dict[str, str]:
    """Name each key that runs a local label, by the comment on that label's line."""
    lettered = [line for line in listing.lines if isinstance(line.local_label, str)]
    return {line.argument: line.comment or str(line) for line in reversed(lettered)}


def calculator_view(calc: Calculator) -> dict[str, Any]:
    """Return everything that the panel shows of the machine, as plain text and numbers."""
    registers = calc.registers
    return {
        "display": calc.display,
        "cells": calc.cells,
        "message": None if calc.message is None else cells(calc.message),
        "steps": calc.steps,
        "annunciators": calc.annunciators,
        "status": calc.status,
        "stack": list(stack(calc).items()),
        "size": len(registers),
        "registers": [
            [f"R{number:02d}", written(value)]
            for number, value in enumerate(registers)
            if number < _ALWAYS_SHOWN or value != 0
        ],
        "flags": sorted(calc.flags),
        "line": calc.line,
    }


class FrontPanel:
    """A calculator that holds `listing`. `calc` is the machine behind it; call `redraw` after changing that.

    A subclass adds `buttons`, `switches` for flags, and a `study` of the machine to show beside it. Whatever
    carries the messages supplies `send`, which hands the browser a file.
    """

    send: Callable[[dict[str, str], list[bytes]], None]
    view: dict[str, Any]
    listing: dict[str, Any]
    study: dict[str, Any]

    topic = "hp41"
    switches: Sequence[tuple[str, int]] = ()

    def __init__(self, listing: Program | str | bytes, **settings: Any) -> None:
        self._first = listing
        self._settings = settings
        self._serial = 0
        self._comment = ""
        self.replaced = ""
        self.calc = Calculator()
        self.study = {}
        self.fixed: dict[str, Any] = {
            "topic": self.topic,
            "limit": MAX_LISTING_UPLOAD_BYTES,
            "rows": [[key._asdict() for key in row] for row in (keys.MODE_KEYS, *keys.ROWS)],
            "buttons": list(self.buttons()),
            "switches": list(self.switches),
            "examples": {name: program(name) for name in program_names()},
        }
        self.restart()
        self.redraw()

    def buttons(self) -> dict[str, Callable[[], None]]:
        return {"Restart": self.restart}

    def cleared(self) -> None:
        """Take note that the machine has been cleared for a new listing."""

    def prepare(self) -> None:
        """Key whatever makes the panel's own program ready to use."""

    def ran(self, start: Moment) -> None:
        """Take note that a program has just run some lines, from that `start`."""

    def redraw_study(self) -> None:
        """Set `study`: its "text", and a picture as trusted "svg" markup, or as a "png" with its "alt"."""

    def restart(self) -> None:
        """Clear the machine, and load the panel's own program again."""
        self._install(self._first)
        self._own = self._held = self.calc.memory
        self.prepare()
        del self._remarks[0]  # Only a listing that the reader has just given is announced.

    def _install(self, listing: Program | str | bytes, file: UploadedFile | None = None) -> None:
        """Put a listing, which may have come as a file, in a cleared machine at the SIZE that it names."""
        loaded, remarks = with_remarks(file.open() if file else listing)
        text = _text_of(listing)
        size = min(int(asked[1]), registers_with(None)) if (asked := _SIZE.search(text)) else None
        calc = Calculator(**{"size": size, **self._settings, "paced": True})
        calc.load(loaded)
        calc.set_flag(USER, f"SF {USER}" in map(str, loaded.lines))  # Its keys then work before it is run.
        self.calc.control("RTN")  # This finishes any line that is being keyed.
        if len(held := self.calc.memory) > 1 and held != loaded:
            self.replaced = self._comment + held.text()
        self.calc = calc
        self._comment = _OPENING_COMMENT.findall(text)[0]
        self.cleared()
        self._listed: tuple[Program, Program] | None = None
        self._remarks = [f"Loaded {len(loaded):,} lines, {loaded.size:,} bytes."]
        self._remarks += [] if text in self.fixed["examples"].values() else remarks

    def _save(self, ending: str) -> None:
        """Send the browser every program in memory. As text, they follow the listing's opening comment."""
        held = self.calc.memory
        data = held.raw() if ending == "raw" else (self._comment + held.text()).encode("utf-8")
        self.send({"file": f"{held.name or 'program'}.{ending}"}, [data])

    def run(self, action: Callable[..., None], *arguments: str) -> None:
        """Do something that may start a program, and run the first slice of it."""
        steps = self.calc.steps
        start = Moment.of(self.calc)
        action(*arguments)
        if self.calc.steps == steps and self.calc.status == "running":
            start = Moment.of(self.calc)  # XEQ has gone to its label.
            self.calc.advance()
        if self.calc.steps > steps:
            self.ran(start)

    def act(self, message: dict[str, Any], buffers: Sequence[bytes] = ()) -> None:
        """Do what the browser reports: a key, a typed character, a button, a switch, a listing or a tick."""
        what = message.get("do", "upload")
        value = message.get("value", "")
        problem = ""
        if what == "advance" and value != self._serial:  # A key came first, or another view has asked.
            return
        jobs: dict[str, Callable[[], None]] = {
            "advance": lambda: self.run(self.calc.advance),
            "press": lambda: self.run(self.calc.press, value),
            "type": lambda: self.run(self._type, value),
            "control": lambda: self.run(self.calc.control, value),
            "button": lambda: self.buttons()[value](),
            "switch": lambda: self.calc.set_flag(*value),
            "load": lambda: self._install(value),
            "upload": lambda: self._install(b"".join(buffers), UploadedFile.received(message, buffers)),
            "bring back": lambda: self._install(self.replaced),
            "save": lambda: self._save(value),
        }
        try:
            jobs[what]()
        except OddsbookError as error:
            problem = for_panel(error)
        self.redraw(problem)

    def _type(self, character: str) -> None:
        if {"ALPHA", "SHIFT"} <= set(self.calc.annunciators):  # The reader has pressed shift already.
            self.calc.press(character.upper())
        elif "ALPHA" in self.calc.annunciators:
            self.calc.key_in(character.upper())
        elif character.isascii() and (character.isalnum() or character in " .,+-*/"):
            self.calc.press({" ": "R/S", ",": "."}.get(character, character.upper()))

    def redraw(self, problem: str = "") -> None:
        """Show the machine as it now is."""
        calc = self.calc
        notice = _NEXT.get(calc.status, "Running. R/S stops it.").format(calc=calc)
        if calc.status == "stopped" and "PRGM" in calc.annunciators:
            notice = "In PRGM mode the keys edit the program. Press PRGM to leave it."
        elif not (calc.display or calc.annunciators) and calc.message is None:
            notice = "The calculator is off. Press ON."
        self._serial += 1
        with suppress(OddsbookError):  # Memory is not whole while a line is half keyed.
            self._held = calc.memory
        if (calc.program, self._held) != self._listed:
            self._list(calc.program)
        self.redraw_study()
        self.view = calculator_view(calc) | {
            "serial": self._serial,
            "tones": calc.take_tones(),
            "notice": problem or " ".join([*self._remarks, notice]),
            "replaced": bool(self.replaced),
            "problem": bool(problem),
        }

    def _list(self, current: Program) -> None:
        self._listed = current, self._held
        others = [part.name or "one with no name" for part in self._held.parts() if part.name != current.name]
        elsewhere = f"Also in memory: {', '.join(others)}. To list one, key GTO, ALPHA, its name, ALPHA."
        self.listing = {
            "title": f"{current.name or 'Program'}, {current.size:,} bytes",
            "others": elsewhere if others else "",
            "lines": [[str(line), line.comment] for line in current.lines],
            "overlay": overlay(current),
            "guide": _guide(self._comment),
        }

    def readers_program(self) -> str:
        """Return what is in memory, as Load takes it, or "" if that is still the panel's own program."""
        return "" if self._held == self._own else f"{self._comment}{self._held}"


def board_view(registers: Sequence[Value]) -> dict[str, str]:
    """Return the board that R01 to R14 hold, as a sentence and a drawing."""
    seeds = [int(value) for value in registers[1:15] if value in range(_SEEDS + 1)]
    if len(seeds) < 14:
        return {"text": "R01 to R14 do not hold a board. Key E sets one up, and Restart also resets SIZE."}
    a = seeds[:6]
    b = seeds[6:12]
    score = seeds[12:]
    return {"text": f"From R01 to R14. {describe(a, b, score)}", "svg": board_svg(a, b, score)}


class O6FrontPanel(FrontPanel):
    """O6 with a `seed` keyed, and a tally of its rolls. A subclass draws that, in `picture`."""

    picture: Callable[[Distribution], dict[str, Any]]
    topic = "hp41-o6"

    def __init__(self, seed: str = FIRST_SEED) -> None:
        self._seed = seed
        super().__init__(program("o6"))

    def buttons(self) -> dict[str, Callable[[], None]]:
        return {f"Roll {n:,}": partial(self.roll, n) for n in (100, 1000)} | super().buttons()

    @property
    def totals(self) -> Counter[int]:
        return self.rolls.totals

    @property
    def marks(self) -> Counter[str]:
        return self.rolls.marks

    def cleared(self) -> None:
        self.rolls = Rolls()
        self._drawn: object = None

    def prepare(self) -> None:
        self.calc.key_in(self._seed)
        self.calc.control("RTN")  # This ends the entry, so that the reader's own seed is not added to it.

    def roll(self, times: int) -> None:
        """Run the program that many times, or until it gives no roll."""
        for _ in range(times):
            before = self.rolls.made
            self.run(self.calc.control, "R/S")
            if self.rolls.made == before:
                break

    def ran(self, start: Moment) -> None:
        self.rolls.follow(start, self.calc)

    def redraw_study(self) -> None:
        state = self.rolls.made, self.totals.total(), self.rolls.warning
        if self._drawn == state:
            return
        self._drawn = state
        is_short = self.calc.program.name == "O6S"
        rule = o6.rule(variant="plain" if is_short else "standard")
        rolls = self.totals.total()
        seen = "".join(
            f" {tag.title()}s: {self.marks[tag] / rolls:.2%}." for tag in ("critical", "fumble") if rolls
        )
        exact = f"{'short' if is_short else 'full'} rule gives {display.percent(rule.chance('critical'))}"
        text = f"Rolls: {rolls:,}.{seen} The {exact} criticals, and as many fumbles.{self.rolls.warning}"
        self.study = {"text": text, **self.picture(rule.total())}


class WariFrontPanel(FrontPanel):
    """WARI, beside the board that its registers hold."""

    topic = "hp41-wari"
    switches = (("Keep the seed (flag 00)", 0),)

    def prepare(self) -> None:
        self.run(self.calc.xeq, "WARI")

    def redraw_study(self) -> None:
        self.study = board_view(self.calc.registers)
