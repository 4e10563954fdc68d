"""Pictures for testing dice and generators."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from oddsbook.games.randomness import loaded
from oddsbook.plots import fitted, style

__all__ = ["catching", "fitted", "lattices"]

_MOST_THROWS = 10**6


def lattices(streams: Mapping[str, ArrayLike], below: float) -> style.Picture:
    """Draw each generator's numbers that fall `below` a small bound against the number that came next."""
    alt = f"For {', '.join(streams)}: each number below {below} against the next."
    names = ["The next number", *[""] * (len(streams) - 1)]
    fig, _ = style.figure(alt, size=(7.6, 2.9), columns=len(streams), x="A number", y=names, gap=(0.5, 0))
    for axes, (name, stream) in zip(fig.axes, streams.items(), strict=True):
        numbers = np.asarray(stream, dtype=float)
        small = np.flatnonzero(numbers[:-1] < below)
        axes.plot(numbers[small], numbers[small + 1], "o", color=style.SIMULATED, ms=1.6, mew=0)
        axes.set(xlim=(0, below), ylim=(0, 1), yticks=[0, 1])
        axes.set_xticks([0, below], ["0", f"{below:g}"])
        style.note(axes, name, "left")
    return fig


def catching(sides: int, extra: int) -> style.Picture:
    """Draw the chance of catching a loaded die against the throws recorded: calculated, and by play."""
    alt = f"The chance of catching a d{sides} whose top face comes {extra}% more often, by number of throws."
    fig, axes = style.figure(
        alt, x="Throws recorded", y="Chance of catching it", margins=(0.9, 0.45, 0.55, 0.35)
    )
    throws = np.geomspace(10, _MOST_THROWS, 61).round().astype(int)
    curve = [loaded.catch_chance(sides, extra, count) for count in throws]
    axes.plot(throws, curve, "--", color=style.INK, linewidth=1, label="calculated")
    tried = [count for count in throws[2::4] if count >= 5 * sides]
    plays = [loaded.caught(sides, extra, count, 1000, seed=count) for count in tried]
    style.estimates(axes, tried, plays, label="1,000 simulated tests each")
    needed = loaded.throws_to_catch(sides, extra)
    axes.plot([needed], [loaded.catch_chance(sides, extra, needed)], "D", color=style.ANSWER, zorder=4)
    style.mark(axes, needed, 0.8, f"{needed:,}", offset=(9, 0))
    axes.set_ylim(0, 1.04)
    style.log_axis(axes.xaxis, 10, _MOST_THROWS, percent=False)
    style.percent_axis(axes.yaxis)
    style.legend(axes)
    return fig
