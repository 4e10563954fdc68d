"""Sliders for a sum of dice."""

from matplotlib.figure import Figure

from oddsbook import display
from oddsbook.exact import d
from oddsbook.games.sums.plots import beside_normal
from oddsbook.panels.base import Panel, slider

__all__ = ["sums_panel", "sums_view"]

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def sums_view(sides: int, count: int) -> tuple[str, Figure]:
    """Return the sum of `count` dice in words and as a picture."""
    name = f"{count}d{sides}"
    x = count @ d(sides)
    likeliest = x.mode()
    throws = sides**count if sides**count < 10**6 else f"{sides}{str(count).translate(_RAISED)}"
    words = (
        f"{name} runs from {x.min()} to {x.max():,}, with mean {display.number(x.mean())} "
        f"and variance {display.number(x.var())}.\n"
        f"No total is likelier than {likeliest:,}, at {display.percent(x.pmf(likeliest))}. "
        f"Each end has chance 1/{throws}."
    )
    return words, beside_normal(x, name)


def sums_panel() -> Panel:
    """Return sliders for the sides and the number of dice."""
    controls = {"sides": slider("Sides", 6, 2, 100), "count": slider("Dice", 2, 1, 50)}
    panel = Panel("sums", sums_view, controls)
    panel.shared = {"sides": [2, 3, 4, 6, 8, 10, 12, 20, 100], "count": [1, 2, 3, 4, 5, 10, 20, 50]}
    return panel
