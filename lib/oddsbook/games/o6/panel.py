"""Sliders for the open-ended die."""

from matplotlib.figure import Figure

from oddsbook import display
from oddsbook.games import o6
from oddsbook.games.o6.plots import rolls
from oddsbook.panels.base import Panel, choice, slider, stops
from oddsbook.simulation import simulate

__all__ = ["o6_panel", "o6_view"]


def o6_view(sides: int, variant: str, trials: int) -> tuple[str, Figure]:
    """Return an open-ended die's exact answers beside those of a seeded run, in words and as a picture."""
    rule = o6.rule(sides, variant)
    run = simulate(rule, trials, seed=1)
    total = rule.total()
    words = (
        f"With {sides} sides, the chance of a critical is {display.chance(rule.chance('critical'))}, "
        "and a fumble is as likely.\n"
        f"The mean total is {display.number(total.mean())}, and the variance {display.number(total.var())}.\n"
        f"In either tail, each total is {total.tail().ratio:.4g} times as likely as the one before.\n"
        f"Criticals in play: {run.chance('critical')}."
    )
    return words, rolls(rule, run)


def o6_panel() -> Panel:
    """Return controls for the sides, the variant and the number of trials."""
    controls = {
        "sides": slider("Sides", 6, 2, 100),
        "variant": choice("Variant", o6.VARIANTS, "standard"),
        "trials": stops("Trials", [10**power for power in range(1, 7)], 10_000),
    }
    panel = Panel("o6", o6_view, controls)
    panel.shared = {"sides": range(2, 21), "trials": [10_000]}
    return panel
