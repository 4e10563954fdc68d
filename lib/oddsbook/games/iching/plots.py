"""Pictures of the I Ching. Lines are shapes and names are in pinyin, so no Chinese font is needed."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm

from oddsbook.errors import OddsbookError, quoted
from oddsbook.exact import Distribution
from oddsbook.games.iching import Hexagram, Reading, hexagram
from oddsbook.games.iching.hexagrams import VALUES
from oddsbook.montecarlo.results import chance_estimate
from oddsbook.plots import style

__all__ = ["hexagrams", "reading", "reading_and_tally", "transitions"]

_LINE_NAMES = ("6\nyin → yang", "7\nyang", "8\nyin", "9\nyang → yin")
_WIDTH = 3.0
_STROKES = {"1": [(0.0, _WIDTH)], "0": [(0.0, 1.23), (1.77, _WIDTH)]}  # A yin line is broken.
_SECOND = 5.6  # where the relating hexagram starts


def _draw_hexagram(axes: Axes, figure: Hexagram, left: float, role: str, changing: tuple[int, ...]) -> None:
    strokes = []
    colours = []
    for position, digit in enumerate(figure.binary, start=1):
        for ends in _STROKES[digit]:
            strokes.append([(left + end, position) for end in ends])
            colours.append(style.EXACT_LINE if position in changing else style.INK)
    axes.add_collection(LineCollection(strokes, colors=colours, linewidths=12))
    middle = left + _WIDTH / 2
    axes.text(middle, 6.7, role, ha="center", size=9, color=style.MUTED)
    name = f"{figure.number} {figure.pinyin}\n{figure.meaning}"
    axes.text(middle, 0.3, name, ha="center", va="top", size=10, color=style.INK)


def _draw_reading(axes: Axes, cast: Reading) -> None:
    axes.set(xlim=(-1, _SECOND + _WIDTH + 0.6), ylim=(-1.2, 7.4))
    axes.set_axis_off()
    _draw_hexagram(axes, cast.primary, 0, "primary", cast.changing)
    for position, value in enumerate(cast.lines, start=1):
        axes.text(-0.5, position, str(value), ha="center", va="center_baseline", size=10, color=style.MUTED)
    if cast.relating is None:
        remark = "no line changes,\nso there is no\nrelating hexagram"
        axes.text(_SECOND + _WIDTH / 2, 3.5, remark, ha="center", va="center", size=9, color=style.MUTED)
        return
    _draw_hexagram(axes, cast.relating, _SECOND, "relating", cast.changing)
    for position in cast.changing:  # Tradition marks a 9 with a circle and a 6 with a cross.
        sign = "o" if cast.lines[position - 1] == 9 else "x"
        axes.plot(_WIDTH + 0.5, position, sign, color=style.EXACT_LINE, fillstyle="none", mew=1.5, ms=7)
        axes.plot(
            [_WIDTH + 1.1, _SECOND - 0.5], [position] * 2, "->", color=style.MUTED, lw=1, markevery=[1], ms=4
        )


def _draw_shares(
    axes: Axes, outcomes: Sequence[int], exact: Distribution, counts: Mapping[int, int], things: str
) -> float:
    """Draw exact bars under the counted shares, and return the largest of either."""
    chances = exact.floats(outcomes[0], outcomes[-1])
    hits = [int(counts.get(outcome, 0)) for outcome in outcomes]
    style.bars(axes, outcomes, chances, label="exact")
    if total := sum(hits):
        seen = [chance_estimate(count, total) for count in hits]
        style.estimates(axes, outcomes, seen, label=f"{total:,} {things} cast")
    style.percent_axis(axes.yaxis, 4)
    style.legend(axes)
    return max(*chances, max(hits) / max(total, 1))


def _describe(cast: Reading) -> str:
    text = f"Hexagram {cast.primary.number}, {cast.primary.meaning}"
    if cast.relating is None:
        return f"{text}, with no changing line."
    return f"{text}, changing into hexagram {cast.relating.number}, {cast.relating.meaning}."


def reading(cast: Reading) -> style.Picture:
    """Draw a reading's primary and relating hexagrams, with the changing lines marked.

    >>> reading(Reading("798777"))
    Figure: Hexagram 10, Treading, changing into hexagram 25, Innocence.
    """
    fig, axes = style.figure(_describe(cast), size=(3.8, 2.6), margins=(0.1, 0.1, 0.1, 0.05))
    _draw_reading(axes, cast)
    return fig


def reading_and_tally(cast: Reading, line: Distribution, counts: Mapping[int, int]) -> style.Picture:
    """Draw `reading` beside a method's exact chances and the shares of the lines cast, with 95% intervals."""
    fig, (left, right) = style.figure(
        f"{_describe(cast)} Beside it, the chance of each line and the tally so far.",
        size=(7.8, 2.9),
        columns=2,
        y=["", "Chance"],
        margins=(0.9, 0.1, 0.55, 0.35),
        gap=(0.75, 0),
    )
    left.set_position((0.01, 0.04, 0.45, 0.92))
    _draw_reading(left, cast)
    tallest = _draw_shares(right, VALUES, line, counts, "lines")
    right.set(xlim=(5.4, 9.6), ylim=(0, 0.7 if tallest < 0.68 else 1.03))
    right.set_xticks(VALUES, _LINE_NAMES)
    return fig


def hexagrams(exact: Distribution, counts: Mapping[int, int], *, name: str = "Hexagram") -> style.Picture:
    """Draw the chance of each King Wen number as bars, under the shares that were counted in play."""
    fig, axes = style.figure(
        f"{name}: the chance of each of the 64, exactly and by play.",
        x=f"{name}, by King Wen number",
        y="Chance",
    )
    tallest = _draw_shares(axes, range(1, 65), exact, counts, "readings")
    axes.set(xlim=(0, 65), ylim=(0, 1.1 * tallest), xticks=[1, *range(8, 65, 8)])
    return fig


def transitions(
    tables: Mapping[str, Mapping[tuple[int, int], Fraction]], *, order: str = "King Wen"
) -> style.Picture:
    """Draw named results of `iching.transitions` as heat maps on one log scale. White is impossible.

    `order` is "King Wen", or "binary" to run from six yin lines to six yang lines.

    >>> from oddsbook.games import iching
    >>> transitions({"coins": iching.transitions("coins")}, order="binary")
    Figure: The chance of each primary and relating hexagram, in binary order, for coins.
    """
    if order not in ("King Wen", "binary"):
        raise OddsbookError(f"the order is 'King Wen' or 'binary', not {quoted(order)}.")
    if not 1 <= len(tables) <= 3:
        raise OddsbookError(f"one picture shows 1 to 3 tables, not {len(tables)}.")
    numbers = sorted(range(1, 65), key=lambda number: hexagram(number).binary if order == "binary" else 0)
    grids = np.array([[[table[a, b] for b in numbers] for a in numbers] for table in tables.values()], float)
    side = 2.75
    width = 0.8 + len(tables) * (side + 0.25) + 1.15
    fig, _ = style.figure(
        f"The chance of each primary and relating hexagram, in {order} order, for {', '.join(tables)}.",
        size=(width, side + 0.9),
        columns=len(tables),
        x="Relating hexagram",
        y=["Primary hexagram", *[""] * (len(tables) - 1)],
        margins=(0.8, 1.4, 0.55, 0.35),
        gap=(0.25, 0),
    )
    scale = LogNorm(10 ** np.floor(np.log10(grids[grids > 0].min())), 10 ** np.ceil(np.log10(grids.max())))
    places = [0, 21, 42, 63] if order == "binary" else [0, 15, 31, 47, 63]
    names = [hexagram(numbers[place]).symbol if order == "binary" else str(place + 1) for place in places]
    for axes, name, grid in zip(fig.axes, tables, grids, strict=True):
        image = axes.imshow(grid, norm=scale, cmap="viridis_r", interpolation="nearest")
        axes.grid(False)
        axes.set_xticks(places, names)
        axes.set_yticks(places, names if axes is fig.axes[0] else [""] * len(names))
        axes.tick_params(labelsize=12 if order == "binary" else 9, labelfontfamily="DejaVu Sans")
        style.note(axes, name, side="left")
    key = axes.inset_axes((1 + 0.05 / side, 0, 0.12 / side, 1))
    colour_bar = fig.colorbar(image, cax=key, format=lambda chance, _: f"1 in {1 / chance:,.0f}")
    colour_bar.outline.set_visible(False)
    key.minorticks_off()
    key.tick_params(labelsize=8, length=0)
    return fig
