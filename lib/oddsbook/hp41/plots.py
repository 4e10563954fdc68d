"""Figures for the HP-41: a tally of its rolls, and a still picture of its front panel."""

from collections.abc import Mapping, Sequence

from matplotlib.patches import FancyBboxPatch

from oddsbook.exact import Distribution
from oddsbook.hp41.keys import ROWS
from oddsbook.montecarlo.results import chance_estimate
from oddsbook.plots import style

_CASE = "#26231F"
_KEY = "#3D3A36"
_GLASS = "#B4BBA4"
_GOLD = "#E0A93B"
_BLUE = "#7CC4EA"


def tally(counts: Mapping[int, int], law: Distribution, low: int = -4, high: int = 11) -> style.Picture:
    """Draw the share of rolls that gave each total, with 95% intervals, over the exact chances.

    >>> from oddsbook.exact import d
    >>> tally({2: 3, 5: 1}, d(6), 1, 6)
    Figure: The shares of 4 rolls, over the exact chance of each total from 1 to 6.
    """
    rolls = sum(counts.values())
    totals = range(low, high + 1)
    alt = f"The shares of {rolls:,} rolls, over the exact chance of each total from {low} to {high}."
    fig, axes = style.figure(alt, size=(4.9, 1.9), x="Total", y="Chance", margins=(0.68, 0.1, 0.5, 0.3))
    style.bars(axes, totals, law.floats(low, high), label="exact")
    seen = {total: chance_estimate(counts[total], rolls) for total in totals if counts.get(total)}
    style.estimates(axes, list(seen), seen.values(), label="rolled")
    axes.set_ylim(0, 0.3 if all(share.value < 0.29 for share in seen.values()) else 1.05)
    style.chance_axes(axes, 8, 3)
    style.note(axes, f"beyond: {float(law.cdf(low - 1) + law.at_least(high + 1)):.2%}")
    return fig


def front(display: str, overlay: Mapping[str, str], beside: Sequence[str]) -> style.Picture:
    """Draw the calculator with its display and its overlay, and some lines of text beside it.

    >>> front("SEED?", {"E": "new game"}, ["X 0"])
    Figure: An HP-41 that shows SEED?
    """
    fig, axes = style.figure(f"An HP-41 that shows {display}", size=(7.6, 4.6), margins=(0, 0, 0, 0))
    axes.set(xlim=(0, 760), ylim=(460, 0))
    axes.set_axis_off()

    def box(x: float, y: float, width: float, height: float, colour: str) -> None:
        axes.add_patch(FancyBboxPatch((x, y), width, height, "round,pad=0,rounding_size=4", fc=colour, lw=0))

    def write(x: float, y: float, text: str, colour: str, size: float, **font: str) -> None:
        axes.text(
            x, y, style.plain(text), color=colour, size=size, **{"ha": "center", "va": "center", **font}
        )

    box(5, 5, 270, 450, _CASE)
    box(18, 20, 244, 44, _GLASS)
    write(26, 43, display, style.INK, 15, ha="left", family="monospace")
    for number, row in enumerate(ROWS):
        left = 15.0
        top = 98 + 44 * number
        for key in row:
            width = 50.0 if number < 4 else 62.5
            if key.name == "ENTER":
                width = 100
            middle = left + width / 2
            named = overlay.get(key.letter)
            box(left + 5, top, width - 10, 27, _GOLD if key.name == "SHIFT" else _KEY)
            write(middle, top - 7, (named or key.shifted)[:10], "white" if named else _GOLD, 6)
            write(middle, top + 10, "" if key.name == "SHIFT" else key.name, "white", 7.5)
            write(middle, top + 22, "" if key.letter == key.name else key.letter, _BLUE, 5.5)
            left += width
    write(300, 12, "\n".join(beside), style.INK, 9, ha="left", va="top", family="monospace")
    return fig
