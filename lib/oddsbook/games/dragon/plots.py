"""Figures for the Dragon's counting game."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from oddsbook import display
from oddsbook.games import dragon
from oddsbook.montecarlo import Estimate
from oddsbook.plots import style


def landing_chances(sides: int, target: int, max_rolls: int | None = None) -> style.Picture:
    """Draw a fair die's chance of landing on each target up to three times its sides, with one marked.

    For a higher target the axis grows in large steps, so that it mostly holds still under a slider.
    """
    up_to = 3 * sides * -(-target // (3 * sides))
    chances = np.array(dragon.curve(sides, up_to, max_rolls), dtype=float)
    targets = np.arange(1, up_to + 1)
    limit = 2 / (sides + 1)
    within = f" within {max_rolls} rolls" if max_rolls else ""
    alt = f"The chance that the total of a d{sides} lands{within} on each target from 1 to {up_to}."
    fig, axes = style.figure(alt, x="Target", y="Chance of landing on it", margins=(0.9, 0.8, 0.55, 0.35))
    width = 0.8 if up_to <= 120 else 1  # Thinner gaps would shimmer.
    grey = "#C4C9CE"
    style.bars(
        axes, targets[:sides], chances[1 : sides + 1], width=width, colour=grey, label=f"{sides} or less"
    )
    style.bars(axes, targets[sides:], chances[sides + 1 :], width=width, label=f"above {sides}")
    axes.axhline(limit, color=style.MUTED, linewidth=0.8, linestyle="--")
    style.mark(axes, up_to + 0.7, limit, f"2/{sides + 1}", offset=(7, 0), colour=style.MUTED)
    axes.plot([target], [chances[target]], "D", color=style.ANSWER, markersize=6, zorder=4, clip_on=False)
    label = f"{target}: {display.percent(chances[target])}"
    style.mark(axes, target, chances[target], label, offset=(6 if target < 0.9 * up_to else -6, 12))
    axes.set(xlim=(0.3, up_to + 0.7), ylim=(0, 1.65 * limit))
    style.chance_axes(axes, 8)
    return fig


def hump_played(sides: int, played: Mapping[int, Estimate]) -> style.Picture:
    """Draw the targets above a fair die's top face close up, with the estimates of those that were played."""
    targets = np.arange(sides + 1, max(played) + 1)
    sweet = dragon.sweet_number(sides)
    alt = (
        f"Close up, the landing chances of a d{sides} peak at {sweet}, and the played estimates follow them."
    )
    fig, axes = style.figure(alt, x="Target", y="Chance of landing on it")
    chances = np.array(dragon.curve(sides, max(played)), dtype=float)
    style.steps(axes, targets, chances[targets], label="exact")
    style.estimates(axes, list(played), played.values(), label="played")
    style.mark(axes, sweet, chances[sweet], f"the sweet number, {sweet}", offset=(0, -64))
    style.chance_axes(axes)
    return fig


def losses(by_heuristic: Mapping[str, Mapping[int, Fraction]]) -> style.Picture:
    """Draw the share of the best chance that each heuristic gives away, for each number of sides."""
    fig, axes = style.figure(
        "The share of the best chance that each rule of thumb gives away, against the number of sides.",
        size=(7.6, 3.8),
        x="Sides",
        y="Share of the best chance given away",
        margins=(0.9, 1.9, 0.55, 0.2),
    )
    for place, (name, shares) in enumerate(by_heuristic.items()):
        colour = style.SERIES[place]
        sides = list(shares)
        values = [float(share) for share in shares.values()]
        axes.plot(sides, values, style.MARKERS[place], color=colour, markersize=2.5)
        style.mark(axes, sides[-1], values[-1], name, offset=(7, 0), colour=colour)
    axes.margins(x=0.01)
    style.chance_axes(axes)
    return fig


def finding(sweet: int, shares: Mapping[int, Estimate]) -> style.Picture:
    """Draw the share of experimenters who pick the sweet number, for each number of games played."""
    fig, axes = style.figure(
        f"The share of experimenters who find {sweet}, against the number of games that each played.",
        x="Games played",
        y=f"Experimenters who pick {sweet}",
        margins=(0.9, 0.45, 0.55, 0.2),
    )
    style.estimates(axes, list(shares), shares.values())
    axes.axhline(0.95, color=style.MUTED, linestyle="--", linewidth=0.8)
    style.mark(axes, min(shares), 0.95, "19 in 20", offset=(0, -4), colour=style.MUTED)
    style.log_axis(axes.xaxis, 0.4 * min(shares), 2 * max(shares), percent=False)
    style.percent_axis(axes.yaxis)
    axes.set_ylim(0, 1.03)
    return fig


def worth_of_totals(values: Sequence[Fraction], stop_from: int) -> style.Picture:
    """Draw what each total is worth in stop-or-roll with best play, beside the score for stopping there."""
    alt = f"With best play, only the totals below {stop_from} are worth more than stopping scores."
    fig, axes = style.figure(alt, x="Total so far", y="Mean final score")
    totals = np.arange(len(values))
    worth = np.array(values, dtype=float)
    style.bars(axes, totals[:stop_from], worth[:stop_from], label="roll again")
    style.bars(axes, totals[stop_from:], worth[stop_from:], colour=style.EXACT_LINE, label="stop")
    style.steps(axes, totals, totals, colour=style.INK, linewidth=1, label="score for stopping now")
    style.legend(axes)
    return fig
