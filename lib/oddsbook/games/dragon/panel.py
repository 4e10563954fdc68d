"""Sliders and a calculator for the Dragon's counting game."""

import csv
import re
from functools import partial
from typing import Any

from ipywidgets import BoundedIntText, Box, Text
from matplotlib.figure import Figure

from oddsbook import display
from oddsbook._support.textfile import several
from oddsbook.errors import OddsbookError, quoted
from oddsbook.exact import d
from oddsbook.games import dragon
from oddsbook.games.dragon.plots import landing_chances
from oddsbook.panels.base import Copyable, Panel, button, choice, slider, stops
from oddsbook.resources import data_path

__all__ = ["calculator_panel", "dragon_panel", "dragon_view"]

OWN_TARGET = "my own target"
SWEET_NUMBER = "the sweet number"
_VERDICTS = {
    "hit": "a hit, and you escape",
    "overshot": "overshot, and the Dragon wins",
    "out of rolls": "out of rolls, and the Dragon wins",
    "unfinished": "unfinished, for want of another cast",
}


def _within(max_rolls: int | None) -> str:
    return "" if max_rolls is None else f" within {several(max_rolls, 'roll')}"


def chance_sentence(sides: int, target: int, max_rolls: int | None) -> str:
    """Return the chance of a hit in words."""
    chance = dragon.hit(sides, target, max_rolls)
    if not chance:
        return f"A d{sides} cannot reach {target}{_within(max_rolls)}."
    words = f"A d{sides} lands on {target}{_within(max_rolls)} in {display.percent(chance, 3)} of games"
    return f"{words}, or exactly {chance}." if 1 < chance.denominator < 10**12 else f"{words}."


def dragon_view(sides: int, target: int, max_rolls: int | None) -> tuple[str, Figure, str | None]:
    """Return one target's chance beside the best target's, a picture, and what each rule of thumb loses."""
    best = dragon.sweet_number(sides, max_rolls)
    chances = dragon.curve(sides, max(2 * sides + 1, 42), max_rolls)
    words = chance_sentence(sides, target, max_rolls)
    picture = landing_chances(sides, target, max_rolls)
    if not chances[best]:
        return f"{words}\nNo target above {sides} can be reached.", picture, None
    rules = [f"Rules of thumb for a d{sides}, and the share of the best chance that each gives away:"]
    for name in dragon.HEURISTICS:
        guess = dragon.guess(name, sides)
        loss = 1 - chances[guess] / chances[best]
        verdict = f"loses {display.percent(loss)}" if loss else "the best"
        rules.append(f"• {name}: {guess}, {verdict if guess > sides else 'not above the top face'}")
    advice = f"The best target above {sides} is {best}, with {display.percent(chances[best], 3)}."
    return f"{words}\n{advice}", picture, "\n".join(rules)


def dragon_panel() -> Panel:
    """Return sliders for the sides, the target and the cap on rolls."""
    controls = {
        "sides": slider("Sides", 20, 2, 100),
        "target": slider("Target", 35, 1, 300),
        "max_rolls": stops("Cap on rolls", [*range(1, 11), 15, 20, 30, ("none", 0)], 0),
    }
    panel = Panel(
        "dragon", lambda max_rolls, **game: dragon_view(**game, max_rolls=max_rolls or None), controls
    )
    panel.shared = {"sides": range(2, 21), "target": range(5, 45, 10), "max_rolls": [3, 0]}
    return panel


def _read_casts(text: str) -> list[int]:
    words = re.findall(r"[^\s,;+]+", text)
    for place, word in enumerate(words, 1):
        if not re.fullmatch(r"[0-9]{1,9}", word):
            raise OddsbookError(f"cast {place} is {quoted(word)}. Write faces such as 4 6 3, or nothing.")
    return [int(word) for word in words]


def report(number: int, sides: int, max_rolls: int, target: int, casts: str) -> str:
    """Return the numbered report of one game. With no `casts`, the die is thrown with `number` as seed."""
    faces = _read_casts(casts) or d(sides).sample(max_rolls, seed=number).tolist()
    game = dragon.replay(sides, target, faces, max_rolls)
    width = len(str(game.tallies[-1])) + 1
    unused = faces[len(game.casts) :] if casts.strip() else []
    lines = [
        f"Game {number}: a d{sides}, aiming at {target}{_within(max_rolls)}",
        "  Casts  " + "".join(f"{cast:{width}}" for cast in game.casts),
        "  Tallies" + "".join(f"{tally:{width}}" for tally in game.tallies),
        f"  Result  {_VERDICTS[game.ending]}"
        + (f" (unused: {' '.join(map(str, unused))})" if unused else ""),
        f"  Chance  {display.percent(dragon.hit(sides, target, max_rolls), 3)} of a hit at the outset",
    ]
    return "\n".join(lines)


_button = partial(button, layout={"width": "auto"})


class _Calculator(Panel):
    """Keeps the reports, newest first. Changing a control or a slip in the casts never loses them."""

    def __init__(self) -> None:
        self._reports: list[str] = []
        self._slip = ""
        controls = {
            "sides": BoundedIntText(20, min=2, max=1000, description="Sides"),
            "max_rolls": BoundedIntText(10, min=1, max=100, description="Rolls"),
            "aim": choice("Aim at", [SWEET_NUMBER, *dragon.HEURISTICS, OWN_TARGET], SWEET_NUMBER),
            "target": BoundedIntText(35, min=1, max=3000, description="Target"),
            "casts": Text(description="Casts", placeholder="4 6 3, or empty to throw the die"),
        }
        with data_path("dragon/games.csv").open(encoding="utf-8", newline="") as file:
            cases = [_button(row["game"], partial(self._fill, row)) for row in csv.DictReader(file)]
        actions = [_button("Solve", self.solve, button_style="primary"), _button("Clear", self._clear)]
        rows = [Box(actions), Box(cases, layout={"flex_flow": "row wrap"})]
        for name in ("sides", "max_rolls", "aim"):
            controls[name].observe(self._take_aim, "value")
        controls["target"].observe(self._notice_own_target, "value")
        super().__init__("dragon-calculator", self._show, controls, rows)

    def _aimed_at(self) -> int:
        aim = self.controls["aim"].value
        sides = self.controls["sides"].value
        if aim == OWN_TARGET:
            return self.controls["target"].value
        if aim == SWEET_NUMBER:
            return dragon.sweet_number(sides, self.controls["max_rolls"].value)
        return dragon.guess(aim, sides)

    def _take_aim(self, _change: object) -> None:
        self.controls["target"].value = self._aimed_at()

    def _notice_own_target(self, change: Any) -> None:
        if change.new != self._aimed_at():
            self.controls["aim"].value = OWN_TARGET

    def _fill(self, row: dict[str, str]) -> None:
        values = {
            "aim": OWN_TARGET,
            "sides": int(row["sides"]),
            "max_rolls": 10,
            "target": int(row["target"]),
            "casts": row["casts"],
        }
        with self.hold():
            for name, value in values.items():
                self.controls[name].value = value

    def solve(self) -> None:
        """Play one game with the present settings, and add its report."""
        values = {name: control.value for name, control in self.controls.items() if name != "aim"}
        try:
            self._reports.append(report(len(self._reports) + 1, **values))
        except OddsbookError as error:
            self._slip = f"Not solved: {error}"
        self.redraw()
        self._slip = ""

    def _clear(self) -> None:
        self._reports.clear()
        self.redraw()

    def _show(self, sides: int, max_rolls: int, target: int, **_others: str) -> tuple[str, Copyable | None]:
        reports = Copyable("\n\n".join(reversed(self._reports)))
        return self._slip or chance_sentence(sides, target, max_rolls), reports or None


def calculator_panel() -> Panel:
    """Return a calculator that plays or replays one game at a time, and keeps a numbered report of each."""
    calculator = _Calculator()
    calculator.solve()
    return calculator
