"""One look for every figure, and marks that draw fast enough to follow a slider.

Exact values are `bars` or `steps`, simulated ones `dots`, published ones `hollow` marks.

>>> fig, axes = figure("A d4: four equal bars.", x="Face", y="Chance")
>>> bars(axes, [1, 2, 3, 4], [0.25] * 4, label="exact")
>>> dots(axes, [1, 2], [0.24, 0.27], [0.22, 0.25], [0.26, 0.29], label="simulated")
>>> chance_axes(axes)
>>> png(fig)[:4]
b'\\x89PNG'

Most of a drawing's time goes on text, about a millisecond for each tick label, so keep the ticks few.
"""

import io
import math
import os
import threading
from base64 import b64encode
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike
from PIL import Image

from oddsbook._support.saving import write_whole

if TYPE_CHECKING:
    from oddsbook.montecarlo.results import Estimate

# Okabe and Ito's colours, which colour-blind readers can tell apart.
EXACT = "#7DBDE5"  # bars
EXACT_LINE = "#0072B2"  # steps and lines
SIMULATED = "#D55E00"
PUBLISHED = "#222222"
ANSWER = "#009E73"  # the value that the figure is about
INK = "#222222"
MUTED = "#6B6B6B"
GRID = "#E6E6E6"
SERIES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

_PIXELS_PER_INCH = 100  # on the page
_DPI = 150  # in the file, so that a dense screen shows it sharp
_DRAWING = threading.Lock()

Bundle: TypeAlias = tuple[dict[str, Any], dict[str, Any]]
"""An output of a notebook: its data and its metadata, each by MIME type."""


class Picture(Figure):
    """A white figure that shows itself in a notebook, with `alt` as its alternative text."""

    alt = ""

    def __repr__(self) -> str:
        return f"Figure: {self.alt}"

    def _repr_mimebundle_(self, **_options: Any) -> Bundle:
        return still(repr(self), self)

    def savefig(self, fname: Any, *, format: str | None = None, **options: Any) -> None:
        """Save as any figure does, but never leave half a file."""
        if not isinstance(fname, str | os.PathLike) or str(fname).endswith(".pgf"):  # That is several files.
            return super().savefig(fname, format=format, **options)
        path = Path(fname)
        file = io.BytesIO()
        if not (format or path.suffix):
            path = path.with_suffix(f".{self.canvas.get_default_filetype()}")
        super().savefig(file, format=format or path.suffix[1:], **options)
        write_whole(path, file.getvalue())


def still(text: str, *figures: Figure) -> Bundle:
    """Return a notebook's output that holds some text, and the figures as one picture, top to bottom."""
    if not figures:
        return {"text/plain": text}, {}
    alts, widths = zip(*(describe(fig).values() for fig in figures), strict=True)
    images = [pixels(fig) for fig in figures]
    sheet = Image.new("RGB", (max(x.width for x in images), sum(x.height for x in images)), "white")
    for place, image in enumerate(images):
        sheet.paste(image, (0, sum(above.height for above in images[:place])))
    data = {"text/plain": text, "image/png": b64encode(_as_png(sheet)).decode()}
    return data, {"image/png": {"alt": " ".join(alts), "width": max(widths)}}


def describe(fig: Figure) -> dict[str, Any]:
    """Return a figure's alternative text and its width on the page in pixels."""
    return {"alt": getattr(fig, "alt", ""), "width": round(fig.get_figwidth() * _PIXELS_PER_INCH)}


def figure(
    alt: str,
    *,
    size: tuple[float, float] = (7.6, 3.4),
    rows: int = 1,
    columns: int = 1,
    heights: Sequence[float] | None = None,
    share_x: bool = False,
    x: str = "",
    y: str | Sequence[str] = "",
    margins: tuple[float, float, float, float] = (0.9, 0.25, 0.55, 0.35),
    gap: tuple[float, float] | None = None,
) -> tuple[Picture, Any]:
    """Return a figure and its axes: one `Axes`, or a list in reading order when there are several.

    `alt` says what the picture shows, for those who cannot see it. `x` names the bottom row's horizontal
    axis and `y` the vertical ones (one name, or one for each axes). `heights` are the rows' proportions;
    `share_x` gives the rows one horizontal axis, as a strip of residuals needs.

    `size`, `margins` (left, right, bottom, top) and `gap` (between columns, between rows) are in inches of
    100 pixels. Nothing is laid out automatically, which is what makes it fast and holds the axes still:
    widen a margin where a label needs room. The top margin holds a `legend` or a title.
    """
    fig = Picture(figsize=size, dpi=_DPI, facecolor="white")
    fig.set_layout_engine("none")
    fig.alt = alt
    FigureCanvasAgg(fig)
    left, right, bottom, top = margins
    across, down = gap or (0.9, 0.15 if share_x else 0.75)
    width = (size[0] - left - right - across * (columns - 1)) / columns
    shares = np.array(heights or [1] * rows, dtype=float)
    tall = shares / shares.sum() * (size[1] - bottom - top - down * (rows - 1))
    names = [y] * (rows * columns) if isinstance(y, str) else list(y)
    grid: list[Axes] = []
    for row in range(rows):
        floor = size[1] - top - tall[: row + 1].sum() - down * row
        for column in range(columns):
            edge = left + column * (width + across)
            axes = fig.add_axes(
                (edge / size[0], floor / size[1], width / size[0], tall[row] / size[1]),
                sharex=grid[column] if share_x and row else None,
                facecolor="white",
            )
            last = row == rows - 1
            _dress(axes, x if last else "", names[len(grid)], numbered=last or not share_x)
            # Placing a name by hand spares matplotlib from measuring every tick label twice more.
            axes.xaxis.set_label_coords(0.5, -0.31 / tall[row])
            axes.yaxis.set_label_coords(-((across if column else left) - 0.24) / width, 0.5)
            grid.append(axes)
    return fig, grid[0] if len(grid) == 1 else grid


def _dress(axes: Axes, x: str, y: str, numbered: bool) -> None:
    for side, spine in axes.spines.items():
        spine.set(visible=side == "bottom", color=MUTED)
    axes.set_axisbelow(True)
    axes.tick_params("x", color=MUTED, labelcolor=INK, labelsize=9, labelbottom=numbered)
    axes.tick_params("y", left=False, labelcolor=INK, labelsize=9, pad=1, grid_color=GRID)
    axes.yaxis.grid(True)
    axes.set_xlabel(plain(x), color=INK, size=10)
    axes.set_ylabel(plain(y), color=INK, size=10)
    axes.set_title("", y=1.0)  # A fixed place, again to save measuring.


@lru_cache(maxsize=8)
def _renderer(width: int, height: int, dpi: float) -> RendererAgg:
    """Keep a renderer for each size of figure, because it remembers the size of every label it has drawn."""
    return RendererAgg(width, height, dpi)


def pixels(fig: Figure) -> Image.Image:
    """Draw the figure."""
    with _DRAWING:
        renderer = _renderer(round(fig.bbox.width), round(fig.bbox.height), fig.dpi)
        renderer.clear()
        fig.draw(renderer)
        return Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")


def _as_png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "png", compress_level=2)
    return file.getvalue()


def png(fig: Figure) -> bytes:
    """Return the figure as a PNG file. The same figure always gives the same bytes."""
    return _as_png(pixels(fig))


def plain(text: object) -> str:
    """Return text that matplotlib prints as it stands, never as mathematics. Use it on users' text."""
    escaped = str(text).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped  # A legend leaves out what starts with _.


def bars(
    axes: Axes, x: ArrayLike, heights: ArrayLike, *, width: float = 0.8, colour: Any = EXACT, label: str = ""
) -> None:
    """Draw exact values as bars from zero, on a linear or a log scale. `colour` is one, or one for each bar.

    Where the gaps would be thinner than a pixel they close, and a solid row of bars is drawn as one shape.
    """
    middle = np.asarray(x, dtype=float)
    top = np.asarray(heights, dtype=float)
    crowded = len(middle) > 150
    if crowded:
        width = max(width, float(np.diff(np.sort(middle)).min()))
    left = middle - width / 2
    right = middle + width / 2
    floor = np.zeros_like(top)
    corners: Any = np.array([[left, floor], [left, top], [right, top], [right, floor]]).transpose(2, 0, 1)
    edge = 0.0
    if crowded and isinstance(colour, str) and np.allclose(np.diff(middle), width):
        edge = 0.6  # so that a lone bar thinner than a pixel still shows
        corners = [np.vstack([corners[0, 0], corners[:, 1:3].reshape(-1, 2), corners[-1, 3]])]
    shapes = PolyCollection(corners, color=colour, linewidths=edge, antialiaseds=False, label=plain(label))
    shapes.sticky_edges.y.append(0)
    axes.add_collection(shapes)
    axes.autoscale_view()


def steps(
    axes: Axes, x: ArrayLike, y: ArrayLike, *, colour: str = EXACT_LINE, label: str = "", **line: Any
) -> None:
    """Draw exact cumulative values as steps, each level centred on its outcome."""
    axes.plot(x, y, drawstyle="steps-mid", color=colour, label=plain(label), **{"linewidth": 1.6, **line})


def dots(
    axes: Axes,
    x: ArrayLike,
    y: ArrayLike,
    low: ArrayLike | None = None,
    high: ArrayLike | None = None,
    *,
    colour: str = SIMULATED,
    marker: str = "o",
    label: str = "",
) -> None:
    """Draw simulated values as dots, each with its interval from `low` to `high`."""
    if low is not None and high is not None:
        breaks = np.full(np.shape(x), np.nan)
        across = np.column_stack([x, x, breaks])
        up = np.column_stack([low, high, breaks])
        axes.plot(across.ravel(), up.ravel(), color=colour, linewidth=1.1, zorder=3)
    size = 4 if np.size(x) <= 60 else 2.5
    axes.plot(x, y, marker, color=colour, markersize=size, markeredgewidth=0, zorder=3, label=plain(label))


def estimates(axes: Axes, x: ArrayLike, found: Collection["Estimate"], **look: str) -> None:
    """Draw each `Estimate` of a run as a dot with its interval. The `look` is as for `dots`."""
    values = [estimate.value for estimate in found]
    lows = [estimate.low for estimate in found]
    highs = [estimate.high for estimate in found]
    dots(axes, x, values, lows, highs, **look)


def hollow(
    axes: Axes, x: ArrayLike, y: ArrayLike, *, marker: str = "o", colour: str = PUBLISHED, label: str = ""
) -> None:
    """Draw published values as hollow marks."""
    axes.plot(x, y, marker, color=colour, fillstyle="none", markersize=6, zorder=4, label=plain(label))


def mark(
    axes: Axes, x: float, y: float, text: str, *, offset: tuple[float, float] = (0, 14), colour: str = INK
) -> None:
    """Point at the answer, or label a line at its end. `offset` is the text's distance in points."""
    across, up = offset
    axes.annotate(
        plain(text),
        (x, y),
        xytext=offset,
        textcoords="offset points",
        ha="center" if not across else "left" if across > 0 else "right",
        va="center" if not up else "bottom" if up > 0 else "top",
        color=colour,
        size=9,
        zorder=5,
        annotation_clip=False,
    )
    if math.hypot(across, up) > 10:
        arrow = {"arrowstyle": "-", "color": colour, "linewidth": 0.8, "shrinkA": 1, "shrinkB": 2}
        axes.annotate("", (x, y), xytext=offset, textcoords="offset points", arrowprops=arrow, zorder=5)


def note(axes: Axes, text: str, side: str = "right") -> None:
    """Write a remark above the axes on the `"left"` or `"right"`, such as the chance beyond a cut tail."""
    x = 1 if side == "right" else 0
    axes.text(x, 1.02, plain(text), color=MUTED, size=9, ha=side, va="bottom", transform=axes.transAxes)


def legend(axes: Axes, columns: int = 6) -> None:
    """Name the labelled marks in a row above the axes, from the left. With none, there is no legend."""
    marks, _ = axes.get_legend_handles_labels()
    if not marks:
        return
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
        fontsize=9,
        labelcolor=INK,
        borderpad=0,
        borderaxespad=0.3,
        handlelength=1.3,
        handletextpad=0.4,
        columnspacing=1.4,
    )


def _percent(share: float, _position: object = None) -> str:
    if 0 < abs(share) < 9e-8:
        return f"{share * 100:.0e}%".replace("e-0", "e-").replace("-", "−")
    return f"{share * 100:.8f}".rstrip("0").rstrip(".").replace("-", "−") + "%"


def percent_axis(axis: Axis, ticks: int = 5) -> None:
    """Label chances (0 to 1) as percentages, as in `percent_axis(axes.yaxis)`."""
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(_percent)


def whole_axis(axis: Axis, ticks: int = 10) -> None:
    """Put at most about `ticks` ticks on whole numbers only, as in `whole_axis(axes.xaxis)`."""
    axis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(lambda value, _: f"{round(value):,}".replace("-", "−"))


def chance_axes(axes: Axes, x_ticks: int = 10, y_ticks: int = 5) -> None:
    """Finish a figure of chances: whole numbers across, percentages up, and a legend of what has a label."""
    whole_axis(axes.xaxis, x_ticks)
    percent_axis(axes.yaxis, y_ticks)
    legend(axes)


def log_axis(axis: Axis, low: float, high: float = 1.0, *, percent: bool = True) -> None:
    """Give an axis a log scale from `low` to `high`, labelled with percentages or with plain numbers."""
    axis.axes.set(**{f"{axis.axis_name}lim": (low, high), f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    first = math.ceil(math.log10(low) - 1e-9)
    last = math.floor(math.log10(high) + 1e-9)
    powers = range(last, first - 1, -max(1, math.ceil((last - first) / 6)))
    axis.set_major_locator(FixedLocator([10.0**power for power in powers]))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(_percent if percent else "{x:,.12g}")
