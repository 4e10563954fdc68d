"""Wari boards, and the course of a reviewed game."""

import math
from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyBboxPatch

from oddsbook.errors import OddsbookError, quoted
from oddsbook.games.wari.analysis import Review
from oddsbook.games.wari.rules import Position, checked, mover
from oddsbook.games.wari.search import TABLE
from oddsbook.games.wari.svg import HEIGHT, INK, SEED, WIDTH, describe, hollows, slabs
from oddsbook.plots import style

__all__ = ["advantage", "board", "boards"]

_NAMED_BLUNDERS = 6


def board(position: Position, labels: Mapping[int, object] | None = None) -> Figure:
    """Draw a position as A sees it. `labels` puts a note, such as a value, on bins of the player to move.

    A whole number is shown with its sign.

    >>> board(Position(), {6: "best"})
    Figure: Wari board. A's bins hold 4, 4, 4, 4, 4, 4; ... A to move.
    """
    fig, axes = style.figure(_words(position), size=(6.0, 2.35), margins=(0.05,) * 4)
    _draw(axes, position, 1.0)
    for hollow in hollows(position.a, position.b, position.score)[:12]:
        if labels and hollow.name[0] == position.turn and (bin := int(hollow.name[1])) in labels:
            box = {"boxstyle": "round,pad=0.25", "facecolor": "white", "edgecolor": INK, "linewidth": 0.6}
            y = HEIGHT / 2 + math.copysign(6, hollow.y - HEIGHT / 2)
            note = labels[bin]
            text = f"{note:+}".replace("-", "−") if isinstance(note, int) and note else style.plain(note)
            axes.text(hollow.x, y, text, ha="center", va="center", size=9, color=INK, bbox=box)
    return fig


def boards(titled: Mapping[str, Position]) -> Figure:
    """Draw positions two to a row, each under its title. The player to move has a bar along his side."""
    if not isinstance(titled, Mapping) or not titled:
        raise OddsbookError(f"boards takes a dict of titles and positions, not {quoted(titled)}.")
    rows = math.ceil(len(titled) / 2)
    fig, grid = style.figure(
        " ".join(f"{title}: {_words(position)}" for title, position in titled.items()),
        size=(7.8, 1.77 * rows + 0.02), rows=rows, columns=2, margins=(0.05, 0.05, 0.05, 0.32),
        gap=(0.15, 0.35),
    )  # fmt: skip
    for axes, (title, position) in zip(grid, titled.items(), strict=False):
        _draw(axes, position, 0.72)
        axes.set_title(style.plain(title), loc="left", size=9.5, color=style.INK, pad=4)
    grid[-1].set_axis_off()
    return fig


def advantage(review: Review) -> Figure:
    """Plot the lead that A can expect after each ply of a game, his actual lead, and the blunders."""
    if not isinstance(review, Review):
        raise OddsbookError(f"advantage takes the result of wari.review(game), not {quoted(review)}.")
    table = review.table
    blunders = review.blunders
    fig, axes = style.figure(
        f"A's expected and actual lead over {len(table)} plies, with {len(blunders)} blunders marked.",
        x="Ply", y="A's lead in seeds", margins=(0.75, 0.25, 0.55, 0.35),
    )  # fmt: skip
    actual = [position.score[0] - position.score[1] for position in review.game.positions[1:]]
    axes.axhline(0, color=style.MUTED, linewidth=0.8)
    style.steps(axes, table.index, actual, colour=style.MUTED, label="in the stores", linestyle=":")
    style.steps(axes, table.index, table["advantage"], label="expected")
    for player, marker, colour, side in (("A", "v", style.SERIES[1], -1), ("B", "^", style.SERIES[2], 1)):
        own = blunders[blunders["player"] == player]
        if len(own):
            axes.plot(own.index, own["advantage"], marker, color=colour, label=f"{player} blunders")
            for ply, row in own.nlargest(_NAMED_BLUNDERS // 2, "loss").iterrows():
                style.mark(
                    axes, ply, row["advantage"], f"{row['move']}?", offset=(0, 6 * side), colour=colour
                )
    if len(solved := table.index[table["basis"] == TABLE]):
        values = table.loc[solved, "advantage"]
        axes.plot(solved, values, ".", color=style.EXACT_LINE, markersize=5, label=TABLE)
    axes.margins(y=0.12)
    style.whole_axis(axes.xaxis)
    style.whole_axis(axes.yaxis, 7)
    style.legend(axes)
    return fig


def _words(position: Position) -> str:
    turn = mover(checked(position))
    return describe(position.a, position.b, position.score, turn)


def _draw(axes: Axes, position: Position, scale: float) -> None:
    cut = hollows(position.a, position.b, position.score)
    for left, top, width, height, corner, colour in slabs(cut, mover(position)):
        shape = f"round,pad=0,rounding_size={corner}"
        axes.add_artist(FancyBboxPatch((left, top), width, height, shape, fc=colour, lw=0))
    seeds = []
    for hollow in cut:
        seeds += [Circle((x, y), radius) for x, y, radius in hollow.dots()]
        y = hollow.label_y + 8
        axes.text(hollow.x + 1, y, f"{hollow.name}:", ha="right", size=8.5 * scale, color=INK)
        axes.text(hollow.x + 5, y, str(hollow.seeds), size=11.5 * scale, color=INK, weight="bold")
    axes.add_collection(PatchCollection(seeds, facecolor=SEED, linewidth=0))
    axes.set(xlim=(0, WIDTH), ylim=(HEIGHT, 0), aspect="equal")
    axes.set_axis_off()
