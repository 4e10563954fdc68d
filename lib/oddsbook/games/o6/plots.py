"""Figures for the open-ended die."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from oddsbook import display
from oddsbook.exact import Distribution
from oddsbook.goodness_of_fit import Fit
from oddsbook.montecarlo import Run
from oddsbook.plots import style
from oddsbook.rule import Rule

if TYPE_CHECKING:
    import pandas as pd

_TAIL = 18  # Steps shown of each tail: as far as a million rolls go.


def rolls(rule: Rule, run: Run) -> style.Picture:
    """Draw an open-ended die's totals on a log scale, the marked share of each, and a run of it."""
    sides = len(rule.die.weights())
    total = rule.total()
    low = 1 - _TAIL
    high = sides + _TAIL
    totals = np.arange(low, high + 1)
    marked = sum(
        float(rule.chance(tag)) * np.array(rule.total(given=tag).floats(low, high))
        for tag in ("critical", "fumble")
    )
    alt = f"An open-ended d{sides} on a log scale: a plateau between two straight tails."
    fig, axes = style.figure(alt, x="Total", y="Chance")
    style.bars(axes, totals, total.floats(low, high), label="exact")
    style.steps(axes, totals, np.where(marked, marked, np.nan), label="critical or fumble", linewidth=1.3)
    seen = run.table().loc[low:high]
    style.dots(axes, seen.index, seen["share"], seen["low"], seen["high"], label=f"{run.trials:,} rolls")
    axes.set_xlim(low - 1, high + 1)
    style.whole_axis(axes.xaxis, 8)
    style.log_axis(axes.yaxis, 1e-8, 1)
    style.legend(axes)
    style.note(axes, f"beyond each end: {display.percent(total.at_least(high + 1))}")
    return fig


def histograms(
    total: Distribution, shares: Mapping[str, "pd.Series"], fits: Mapping[str, Fit]
) -> style.Picture:
    """Draw published histograms over the exact totals on a log scale, with each fit's residuals below."""
    low = min(int(table.index.min()) for table in shares.values())
    high = max(int(table.index.max()) for table in shares.values())
    fig, (axes, strip) = style.figure(
        "Published histograms lie on the exact totals, and their residuals scatter about zero.",
        size=(7.6, 4.6),
        rows=2,
        heights=(5, 2),
        share_x=True,
        x="Total",
        y=("Chance", "Residual"),
    )
    style.bars(axes, np.arange(low, high + 1), total.floats(low, high), label="exact")
    strip.axhspan(-2, 2, color=style.EXACT, alpha=0.25, linewidth=0)
    for marker, (name, table) in zip("o^sD", shares.items(), strict=False):
        style.hollow(axes, table.index, table, marker=marker, label=name)
        cells = fits[name].table
        places = np.clip(float(total.mean()), cells["low"], cells["high"])  # A pooled tail's inner end.
        style.hollow(strip, places, cells["residual"], marker=marker)
    reach = max(3.5, *(fit.residuals.abs().max() + 0.5 for fit in fits.values()))
    strip.set(xlim=(low - 1, high + 1), ylim=(-reach, reach), yticks=[-2, 0, 2])
    style.whole_axis(strip.xaxis)
    style.log_axis(axes.yaxis, 1e-7, 1)
    style.legend(axes)
    style.note(axes, f"beyond the axis: {display.percent(total.cdf(low - 1) + total.at_least(high + 1))}")
    return fig


def critical_shares(totals: Sequence[int], shares: Mapping[str, Sequence[Fraction]]) -> style.Picture:
    """Draw each program's chance that a roll is a critical, given its total."""
    alt = f"The chance that a roll is a critical, against its total, for the programs {', '.join(shares)}."
    fig, axes = style.figure(alt, x="Total", y="Chance that it is a critical", margins=(0.9, 0.95, 0.55, 0.2))
    for place, (name, exact) in enumerate(reversed(list(shares.items()))):
        colour = style.SERIES[place]
        values = [float(share) for share in exact]
        style.steps(
            axes, totals, values, colour=colour, marker=style.MARKERS[place], markersize=4, clip_on=False
        )
        style.mark(axes, totals[-1], values[-1], name, offset=(8, 0), colour=colour)
    axes.set_ylim(bottom=0)
    style.percent_axis(axes.yaxis)
    return fig
