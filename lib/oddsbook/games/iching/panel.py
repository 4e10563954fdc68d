"""Panels for the I Ching: cast readings and tally their lines, and see how often each reading comes."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress

from ipywidgets import HBox, Text
from matplotlib.figure import Figure

from oddsbook import display
from oddsbook.errors import OddsbookError
from oddsbook.games import iching
from oddsbook.games.iching import plots
from oddsbook.montecarlo import chance_estimate
from oddsbook.panels.base import Panel, button, choice

__all__ = ["frequencies_panel", "frequencies_view", "iching_panel", "iching_view"]

_OWN = "own"


def _likelihood(reading: iching.Reading, method: iching.Method) -> str:
    if chance := reading.chance(method):
        exact = f"{chance}, or " if chance.denominator < 10**12 else ""
        return f"This method gives this cast with chance {exact}about 1 in {round(1 / chance):,}."
    missing = [str(value) for value in sorted(set(reading.lines)) if not iching.line(method).exactly(value)]
    return f"This method cannot give this cast: it never makes a {' or a '.join(missing)}."


def iching_view(method: iching.Method, cast: str, tally: Mapping[int, int]) -> tuple[str, Figure]:
    """Return a cast in words and drawn, beside a tally of lines over the method's exact chances."""
    reading = iching.Reading(cast)
    changing = ", ".join(map(str, reading.changing)) or "none"
    sentences = [
        f"Primary: {reading.primary}\nChanging lines: {changing}\nRelating: {reading.relating or 'none'}",
        _likelihood(reading, method),
    ]
    if lines := sum(tally.values()):
        for value, textbook in iching.line("yarrow").items():
            share = chance_estimate(tally.get(value, 0), lines)
            sentences.append(f"{value}s: {share}; the textbook's yarrow has {display.percent(textbook)}")
    return "\n".join(sentences), plots.reading_and_tally(reading, iching.line(method), tally)


def iching_panel(method: iching.Method = "yarrow", *, seed: int | None = None) -> Panel:
    """Return a panel that casts readings. Your own dice as `method` join its list of methods.

    Each method keeps its own tally. A typed cast joins the tally only when its button is pressed.
    """
    procedure = iching.rule(method)
    methods: dict[str, iching.Method] = {name: name for name in iching.METHODS}
    start = next((name for name in iching.METHODS if iching.rule(name) is procedure), _OWN)
    methods.setdefault(start, procedure)
    tallies: defaultdict[str, Counter[int]] = defaultdict(Counter)
    luck = random.Random(seed)

    chosen = choice("Method", [(iching.METHODS.get(name, "Your own"), name) for name in methods], start)
    typed = Text("6 7 8 9 6 7", description="Lines", placeholder="bottom first", continuous_update=False)

    def cast(times: int) -> None:
        with panel.hold():
            for _ in range(times):
                reading = iching.cast(methods[chosen.value], seed=luck)
                tallies[chosen.value].update(reading.lines)
            typed.value = " ".join(map(str, reading.lines))

    def keep() -> None:
        with suppress(OddsbookError):  # The view says what is wrong with the cast.
            tallies[chosen.value].update(iching.Reading(typed.value).lines)
        panel.redraw()

    def clear() -> None:
        tallies[chosen.value].clear()
        panel.redraw()

    buttons = [
        button("Cast", lambda: cast(1), button_style="primary"),
        button("Cast 100", lambda: cast(100)),
        button("Tally these lines", keep),
        button("Clear the tally", clear),
    ]
    panel = Panel(
        "iching",
        lambda method, cast: iching_view(methods[method], cast, tallies[method]),
        {"method": chosen, "cast": typed},
        [HBox(buttons)],
    )
    return panel


def frequencies_view(method: str, order: str) -> tuple[str, Figure]:
    """Return a named method's chances of changing lines, and its table from primary to relating hexagram."""
    changing = iching.changing_lines(method)
    each = ", ".join(f"{count}: {display.percent(changing.pmf(count))}" for count in range(7))
    text = f"No relating hexagram: {display.chance(changing.pmf(0))}\nChanging lines: {each}"
    return text, plots.transitions({method: iching.transitions(method)}, order=order)


def frequencies_panel() -> Panel:
    """Return a panel with the 64 × 64 table of each named method."""
    controls = {
        "method": choice("Method", [(label, name) for name, label in iching.METHODS.items()], "yarrow"),
        "order": choice("Order", ["King Wen", "binary"], "King Wen"),
    }
    return Panel("iching-frequencies", frequencies_view, controls)
