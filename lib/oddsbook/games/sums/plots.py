"""Sums of dice: side by side, under published shares, and beside the normal curve."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from oddsbook import display
from oddsbook.exact import Distribution
from oddsbook.plots import style

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["beside_normal", "side_by_side", "under_published"]

_DEVIATIONS_SHOWN = 4.5


def beside_normal(x: Distribution, name: str) -> style.Picture:
    """Draw a die's exact chances as bars, under the normal curve with its mean and deviation.

    The axis always spans the same number of deviations, so the curve holds still while the die changes.
    """
    normal = NormalDist(float(x.mean()), x.std())
    left, right = (normal.mean + side * _DEVIATIONS_SHOWN * normal.stdev for side in (-1, 1))
    low = math.ceil(left)
    high = math.floor(right)
    alt = f"{name}: the chance of each total as bars, under the normal curve with the same mean and spread."
    fig, axes = style.figure(alt, x="Total", y="Chance")
    style.bars(axes, range(low, high + 1), x.floats(low, high), label=f"{name}, exact")
    across = np.linspace(left, right, 150)
    axes.plot(across, [normal.pdf(at) for at in across], "--", color=style.INK, lw=1, label="normal curve")
    axes.set(xlim=(left, right), ylim=(0, 1.1 * normal.pdf(normal.mean)))
    style.chance_axes(axes)
    if beyond := x.cdf(low - 1) + x.at_least(high + 1):
        style.note(axes, f"beyond the axis: {display.percent(beyond)}")
    return fig


def side_by_side(dice: Mapping[str, Distribution], axis: str = "Total") -> style.Picture:
    """Draw an even number of finite dice, two to a row, each with the chance of its likeliest outcome."""
    rows = len(dice) // 2
    fig, grid = style.figure(
        f"The chance of each outcome, side by side: {', '.join(dice)}.",
        size=(7.6, 1.2 + 1.6 * rows),
        rows=rows,
        columns=2,
        x=axis,
        y=["Chance", ""] * rows,
        gap=(0.7, 0.65),
    )
    for axes, (name, x) in zip(grid, dice.items(), strict=True):
        style.bars(axes, *zip(*x.items(), strict=True))
        style.chance_axes(axes, y_ticks=4)
        style.note(axes, f"{name}: the highest bar is {display.chance(x.pmf(x.mode()))}", "left")
    return fig


def under_published(dice: Mapping[str, Distribution], shares: Mapping[str, "pd.Series"]) -> style.Picture:
    """Draw each finite die's exact chances, with the published shares of the same name as hollow marks."""
    alt = f"Published shares for {', '.join(dice)}, over the exact chances."
    size = (7.6, 0.8 + 1.8 * len(dice))
    fig, _ = style.figure(alt, size=size, rows=len(dice), x="Total", y="Chance", gap=(0, 0.65))
    for axes, (name, x) in zip(fig.axes, dice.items(), strict=True):
        style.bars(axes, *zip(*x.items(), strict=True), label=f"{name}, exact")
        style.hollow(axes, shares[name].index, shares[name], label="published")
        axes.set_ylim(0, 1.15 * shares[name].max())
        style.chance_axes(axes, y_ticks=4)
    return fig
