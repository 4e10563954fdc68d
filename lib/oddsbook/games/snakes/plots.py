"""Pictures of Snakes and Ladders: the board as a heat map, the finishing curve, and each jump's worth."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.colors import ListedColormap, PowerNorm
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike, NDArray

from oddsbook import display
from oddsbook.errors import OddsbookError, whole
from oddsbook.games.snakes import Board
from oddsbook.plots import style

__all__ = ["board", "board_and_curve", "curve", "effects"]

_SNAKE = "#D9661A"
_LADDER = "#2E9C7A"
_JUMP_SQUARE = "#F1EDE4"
_HEAT = ListedColormap(colormaps["Blues"](np.linspace(0, 0.62, 256))).with_extremes(bad=_JUMP_SQUARE)
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_MOST_NUMBERED = 400
_MOST_NAMED = 40


def _width(size: int) -> int:
    """Return the squares in a row: nearly as many as there are rows, and filling the last if that can be."""
    least = math.ceil(math.sqrt(size))
    return next((width for width in range(least, int(1.3 * least) + 1) if size % width == 0), least)


def _centres(size: int) -> NDArray[np.float64]:
    """Return the middle of each square from 0 up. Rows run left to right and back again, from the bottom."""
    row, column = np.divmod(np.arange(size), _width(size))
    column = np.where(row % 2, _width(size) - 1 - column, column)
    return np.vstack([(-1, 0), np.column_stack([column, row])]).astype(float)


@cache
def _outline(text: str) -> Path:
    return TextPath((0, 0), text, size=1, prop=FontProperties(family="DejaVu Sans"))


@cache
def _patch(digits: int) -> Path:
    """Return the box that a number of so many digits stands in."""
    return Path.unit_rectangle().transformed(
        Affine2D().scale(0.64 * digits + 0.1, 0.95).translate(-0.05, -0.1)
    )


def _stamp(axes: Axes, paths: Sequence[Path], places: ArrayLike, height: float, colours: Any) -> None:
    """Draw many small shapes as one collection, which for numbers is far faster than as many labels."""
    shapes = PathCollection(paths, offsets=places, offset_transform=axes.transData, zorder=4)
    shapes.set(facecolor=colours, linewidth=0)
    shapes.set_transform(Affine2D().scale(height / 72) + axes.figure.dpi_scale_trans)
    axes.add_collection(shapes, autolim=False)


def _draw_jumps(axes: Axes, layout: Board, centres: NDArray[np.float64], weight: float) -> None:
    snakes = []
    ladders = []
    heads = []
    for start, end in layout.jumps.items():
        origin = centres[start]
        goal = centres[end]
        right, up = goal - origin
        length = math.hypot(right, up)
        across = np.array([-up, right]) / length
        if end < start:
            waves = min(math.ceil(length / 1.4), 8)
            wiggle = 0.13 * np.sin(np.linspace(0, math.tau * waves, 60))
            snakes.append(np.linspace(origin, goal, 60) + np.outer(wiggle, across))
            heads.append(origin)
        else:
            middle = np.linspace(origin, goal, min(round(4 * length), 40) + 2)
            rails = np.array([middle - 0.09 * across, middle + 0.09 * across])
            rungs = rails.swapaxes(0, 1)[1:-1]
            ladders += [*rails, *rungs]
    axes.add_collection(LineCollection(ladders, colors=_LADDER, linewidths=weight, zorder=2), autolim=False)
    bodies = LineCollection(snakes, colors=_SNAKE, linewidths=2 * weight, capstyle="round", zorder=3)
    axes.add_collection(bodies, autolim=False)
    axes.plot(*np.reshape(heads, (-1, 2)).T, "o", color=_SNAKE, markersize=6 * weight, zorder=3)


def _draw_key(axes: Axes, name: str, scale: PowerNorm, width: int, percent: bool) -> None:
    unit = width / 10
    left = width / 2
    right = width - 0.5 - 0.6 * unit
    floor = -0.5 - 0.5 * unit
    axes.imshow([np.arange(32)], cmap=_HEAT, extent=(left, right, floor, floor + 0.28 * unit))
    axes.text(left - 0.3 * unit, floor, style.plain(name), ha="right", size=9, color=style.INK)
    for share in (0, 0.5, 1):
        value = float(scale.inverse(share))
        text = f"{100 * value:.3g}%" if percent else f"{value:.2g}"
        more = "+" if share == 1 and percent and value < 1 else ""
        place = (left + share * (right - left), floor - 0.1 * unit)
        axes.text(*place, text + more, ha="center", va="top", size=8, color=style.MUTED)


def _draw_board(
    axes: Axes, layout: Board, heat: Sequence[float] | None, name: str, top: float | None, percent: bool
) -> None:
    centres = _centres(layout.size)
    width = _width(layout.size)
    height = -(-layout.size // width)
    values = np.zeros(layout.size + 1) if heat is None else np.array(heat, dtype=float)
    if values.shape != (layout.size + 1,):
        raise OddsbookError(f"the heat map needs one value for each square from 0 to {layout.size}.")
    scale = PowerNorm(0.5 if percent else 1, 0, top or values[1:].max() or 1)
    values[list(layout.jumps)] = np.nan
    numbered = layout.size <= _MOST_NUMBERED
    squares = PolyCollection(
        centres[1:, None] + _CORNERS,
        facecolors=_HEAT(scale(np.ma.masked_invalid(values[1:]))),
        edgecolors="#DCDCDC",
        linewidths=0.5 if numbered else 0,
        antialiaseds=False,
    )
    axes.add_collection(squares, autolim=False)
    if numbered:
        numbers = [str(square) for square in range(1, layout.size + 1)]
        corners = centres[1:] + np.array([-0.44, 0.2])
        size = min(68 / width, 10)
        # Each number stands on its square's own shade, so that a snake or ladder passes behind it.
        _stamp(axes, [_patch(len(number)) for number in numbers], corners, size, squares.get_facecolor())
        _stamp(axes, [_outline(number) for number in numbers], corners, size, style.INK)
    _draw_jumps(axes, layout, centres, min(max(10 / width, 0.3), 1.2))
    if heat is not None:
        _draw_key(axes, name, scale, width, percent)
    key_height = 0 if heat is None else width / 10
    axes.set(xlim=(-0.55, width - 0.45), ylim=(-0.55 - key_height, height - 0.45))
    axes.set_aspect(1)
    axes.set_axis_off()


def _describe(layout: Board, name: str) -> str:
    text = f"A board of {layout.size:,} squares with its snakes and ladders"
    return f"{text}, shaded by {name.lower()}." if name else f"{text}."


def board(
    layout: Board, heat: Sequence[float] | None = None, *, name: str = "Visits", percent: bool = False
) -> style.Picture:
    """Draw a board's snakes and ladders over `heat`, which has a value for each square from 0 up.

    `name` says what the values are, and `percent` shows them as chances. A snake's head is its dot.

    >>> small = Board(30, {3: 22, 27: 1})
    >>> board(small, small.turns_float().visits())
    Figure: A board of 30 squares with its snakes and ladders, shaded by visits.
    """
    width = _width(layout.size)
    key_height = 0 if heat is None else 0.1
    tall = 4.4 * (math.ceil(layout.size / width) / width + key_height)
    alt = _describe(layout, "" if heat is None else name)
    fig, axes = style.figure(alt, size=(4.6, tall + 0.2), margins=(0.1, 0.1, 0.1, 0.1))
    _draw_board(axes, layout, heat, name, None, percent)
    return fig


def _draw_curve(axes: Axes, ends: Sequence[float], turn: int) -> float:
    finished = list(accumulate(ends))
    turn = whole(turn, "the turn to mark", low=0, high=len(finished) - 1)
    style.steps(axes, range(len(finished)), finished)
    axes.plot([turn, turn], [0, finished[turn]], "-D", color=style.ANSWER, markevery=[1], lw=1, clip_on=False)
    axes.set(xlim=(0, max(len(finished) - 1, 1)), ylim=(0, 1.01))
    style.chance_axes(axes, 4, 4)
    return finished[turn]


def curve(ends: Sequence[float], turn: int) -> style.Picture:
    """Draw the chance of having finished by each turn, marked at `turn`.

    `ends` holds the chance of finishing on each turn from 0 up, as `turns.floats(0, last)` gives it.

    >>> curve(Board(6).turns().floats(0, 20), 4)
    Figure: The chance of having finished by each turn up to 20.
    """
    alt = f"The chance of having finished by each turn up to {len(ends) - 1}."
    fig, axes = style.figure(alt, x="Turn", y="Chance of having finished")
    share = _draw_curve(axes, ends, turn)
    style.mark(axes, turn, share, f"{display.percent(share)} by turn {turn}", offset=(7, -4))
    style.note(axes, f"still playing after turn {len(ends) - 1}: {display.percent(max(1 - sum(ends), 0))}")
    return fig


def board_and_curve(
    layout: Board,
    heat: Sequence[float],
    ends: Sequence[float],
    turn: int,
    *,
    name: str,
    top: float,
    percent: bool,
) -> style.Picture:
    """Draw `board` on a fixed scale up to `top`, beside `curve`."""
    fig, (left, right) = style.figure(
        f"{_describe(layout, name)} Beside it, the chance of having finished by each turn.",
        size=(8, 4.4),
        columns=2,
        x="Turn",
        margins=(0.9, 0.25, 0.55, 0.3),
        gap=(0.65, 0),
    )
    left.set_position((0.005, 0.01, 0.5, 0.98))
    _draw_board(left, layout, heat, name, top, percent)
    _draw_curve(right, ends, turn)
    style.note(right, "Chance of having finished", side="left")
    return fig


def effects(changes: Mapping[tuple[int, int], float]) -> style.Picture:
    """Draw the result of `jump_effects` as bars. A diamond marks a snake that helps or a ladder that hurts.

    >>> effects({(3, 22): 2.5, (27, 1): -4.0})
    Figure: The change in the mean game when each of 2 snakes and ladders is taken away.
    """
    fig, axes = style.figure(
        f"The change in the mean game when each of {len(changes)} snakes and ladders is taken away.",
        y="Change in mean turns",
        margins=(0.8, 0.15, 0.6, 0.35),
    )
    jumps = sorted(changes, key=lambda jump: (jump[1] < jump[0], jump))
    places = np.arange(len(jumps))
    values = np.array([changes[jump] for jump in jumps], dtype=float)
    snake = np.array([end < start for start, end in jumps], dtype=bool)
    finite = np.isfinite(values)
    for chosen, colour, label in ((~snake, style.EXACT, "ladder removed"), (snake, _SNAKE, "snake removed")):
        if (chosen & finite).any():
            style.bars(axes, places[chosen & finite], values[chosen & finite], colour=colour, label=label)
    odd = finite & (np.where(snake, values, -values) > 1e-9)
    if odd.any():
        axes.plot(places[odd], values[odd], "D", color=style.INK, mfc="white", label="works the wrong way")
    if not finite.all():
        axes.plot(places[~finite], 0 * places[~finite], "x", color=style.INK, label="needed to finish")
    low = 1.1 * values[finite].min(initial=-1)
    high = 1.1 * values[finite].max(initial=1)
    axes.axhline(0, color=style.MUTED, linewidth=0.8)
    axes.set(xlim=(-0.7, len(jumps) - 0.3), ylim=(low, high), xticks=[])
    axes.locator_params("y", nbins=6)
    if 0 < len(jumps) <= _MOST_NAMED:
        look = {"ha": "center", "va": "top", "size": min(9, 200 / len(jumps)), "color": style.INK}
        axes.text(-0.05, -0.04, "from\nto", look, transform=axes.transAxes)
        for place, (start, end) in enumerate(jumps):
            axes.text(place, -0.04, f"{start}\n{end}", look, transform=axes.get_xaxis_transform())
    style.legend(axes)
    return fig
