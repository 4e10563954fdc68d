"""Pictures of exact distributions and of runs: one alone, or several side by side."""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from math import nan
from numbers import Rational
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddsbook import display
from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.exact import Chances, Distribution
from oddsbook.exact.chances import held
from oddsbook.exact.distribution import as_distribution
from oddsbook.limits import MAX_PLOTTED_OUTCOMES
from oddsbook.model.faces import in_order, label
from oddsbook.montecarlo.results import Run, chance_estimate
from oddsbook.plots import style
from oddsbook.plots.heat_map import heat_map, named_axis
from oddsbook.plots.parameters import told_apart

Mode: TypeAlias = Literal["exactly", "at least", "at most"]
Drawable: TypeAlias = Distribution | Chances | Run
_AXIS_NAMES = {"exactly": "Chance", "at least": "Chance of at least", "at most": "Chance of at most"}
_LOWEST_LOG = 1e-12
_LONGEST_NAME = 40


def distribution(
    x: Drawable,
    *,
    mode: Mode = "exactly",
    log: bool = False,
    low: int | None = None,
    high: int | None = None,
    run: Run | None = None,
    mark: Hashable = None,
    name: str = "",
    axis: str = "Total",
) -> style.Picture:
    """Draw the chance of each outcome as bars, or as steps where `mode` is "at least" or "at most".

    The picture spans `low` to `high`, by default all but a sliver of the chance, and prints what lies
    beyond. `log` suits tails. A simulated `run` is laid over as dots with 95% intervals, or stands alone as
    `x`. `mark` points at one outcome. `name` says what was thrown and `axis` what its outcomes are.

    Names and tuples stand side by side, in the order of their table. Pairs make a grid.

    >>> from oddsbook.exact import d
    >>> distribution(d(6).explode(), log=True, high=30, name="d6!")
    Figure: d6!: the chance of exactly each total from 1 to 30.
    """
    run = x if isinstance(x, Run) else run
    title = name or ("A simulation" if x is run else "An exact distribution")
    plain = (mode, log, mark) == ("exactly", False, None) and (run is None or run is x)
    if plain and isinstance(x, Chances | Run) and all(map(_is_pair, weights := _weights(x))):
        return _grid(title, weights)
    chart = _Chart({title: x}, {} if run is None else {title: run}, mode, log, low, high, axis)
    axes = chart.axes
    outcomes = chart.outcomes
    (chances,) = chart.rows
    if x is not run:
        draw = style.bars if mode == "exactly" else style.steps
        draw(axes, outcomes, chances, label=f"{name}, exact" if name else "exact")
    if run is not None:
        chart.dots(title, outcomes, chances, label=f"{run.trials:,} trials")
    if run is not None or name:
        style.legend(axes)
    figure = chart.scaled()
    if mark is not None:
        place = chart.places.get(mark, -1) if chart.places else whole(mark, "the outcome to mark")
        if chart.low <= place <= chart.high:
            chance = float(chances[place - chart.low])
            axes.plot([place], [chance], "D", color=style.ANSWER, markersize=6, zorder=4)
            side = 8 if place - chart.low <= 0.7 * (chart.high - chart.low) else -8
            # The label is about a quarter of the axis wide, and is lifted clear of the bars under it.
            under = chances[place - chart.low :: np.sign(side)][: 2 + len(chances) // 4]
            foot, top = axes.transData.transform([(place, chance), (place, under.max())])[:, 1]
            offset = (side, 6 + (top - foot) * 72 / figure.dpi)
            style.mark(axes, place, chance, f"{mode} {label(mark)}: {display.percent(chance)}", offset=offset)
    sides = zip((f"below {chart.low}", f"above {chart.high}"), chart.beyond[0], strict=True)
    remark = ", ".join(f"{side}: {display.percent(chance)}" for side, chance in sides if chance)
    style.note(axes, remark.replace(" -", " −"))
    return figure


def compare(
    distributions: Mapping[str, Drawable],
    *,
    mode: Mode = "exactly",
    log: bool = False,
    low: int | None = None,
    high: int | None = None,
    axis: str = "Total",
    runs: Mapping[str, Run] | None = None,
) -> style.Picture:
    """Draw up to seven named distributions or runs together. The options are those of `distribution`.

    A few outcomes show as bars side by side; many, or cumulative chances, as steps. Each of `runs` is laid
    over the distribution of the same name as dots with 95% intervals, or stands alone if there is none.

    >>> from oddsbook.exact import d
    >>> compare({"2d6": 2 @ d(6), "d12": d(12)}, mode="at least")
    Figure: 2d6, d12: the chance of at least each total from 1 to 12.
    """
    if not isinstance(distributions, Mapping):
        raise OddsbookError('compare takes names with their distributions, as in {"d12": d(12), "d8": d(8)}.')
    series = {**distributions, **(runs or {})} | dict(distributions)
    runs = {name: x for name, x in series.items() if isinstance(x, Run)} | dict(runs or {})
    if not 1 <= (count := len(series)) <= len(style.SERIES):
        raise OddsbookError(f"one picture compares 1 to {len(style.SERIES)} distributions, not {count}.")
    labelled = told_apart(map(_legend, series, series.values()), series.values())
    columns = max(1, min(count, 80 // (max(map(len, labelled)) + 6)))
    chart = _Chart(labelled, runs, mode, log, low, high, axis, legend_rows=-(-count // columns))
    axes = chart.axes
    outcomes = chart.outcomes
    as_bars = mode == "exactly" and count * len(outcomes) <= 100
    for place, (name, legend, chances) in enumerate(zip(series, labelled, chart.rows, strict=True)):
        colour = style.SERIES[place]
        marker = style.MARKERS[place]
        middles = outcomes + (place - (count - 1) / 2) * 0.84 / count if as_bars else outcomes
        is_exact = not isinstance(series[name], Run)
        if as_bars and is_exact:
            style.bars(axes, middles, chances, width=0.84 / count, colour=(colour, 0.4 if runs else 1))
        # Where anything is played, only play has marks. The legend shows their shape all the same.
        gap = 1 if as_bars else 1 + len(outcomes) // 40
        look = {"marker": marker, "ms": 4, "markevery": [] if runs else gap}
        heights = np.where(chances > 0, chances, nan) if as_bars else chances
        line = "-" if is_exact and not as_bars else ""
        style.steps(axes, middles, heights, colour=colour, label=legend, linestyle=line, **look)
        if name in runs:
            chart.dots(name, middles, chances, most=180 // count, colour=colour, marker=marker)
    style.legend(axes, columns)
    if runs:
        remark = "dots: simulated, with 95% intervals"
        chart.figure.text(0.03, 0.03, remark, color=style.MUTED, size=9)
    if outside := max(below + above for below, above in chart.beyond):
        remark = f"beyond the axis: {'up to ' if count > 1 else ''}{display.percent(outside)}"
        chart.figure.text(0.97, 0.03, remark, ha="right", color=style.MUTED, size=9)
    return chart.scaled()


class _Chart:
    """Empty axes over a window of `outcomes`, and the heights to draw there.

    `rows` holds those of each named die, with what lies `beyond` the window, and `played` those of each run.
    Outcomes that do not lie along an axis, such as names, are drawn at their `places`: 0, 1, 2 and so on.
    """

    def __init__(
        self,
        named: Mapping[str, Drawable],
        runs: Mapping[str, Run],
        mode: Mode,
        log: bool,
        low: int | None,
        high: int | None,
        axis: str,
        legend_rows: int = 1,
    ) -> None:
        if mode not in _AXIS_NAMES:
            raise OddsbookError(f"the mode must be 'exactly', 'at least' or 'at most', not {quoted(mode)}.")
        given = [x if isinstance(x, Drawable) else as_distribution(x, quoted(n)) for n, x in named.items()]
        dice, self.places = _along_an_axis([*given, *runs.values()], high)
        if self.places:
            if (low, high) != (None, None):
                raise OddsbookError("these outcomes are shown whole. Leave out low= and high=.")
            low = 0
            high = len(self.places) - 1
            axis = "Outcome" if axis == "Total" else axis
        exact = dice[: len(named)]
        played = dice[len(named) :]
        self.low, self.high = low, high = _window(exact, low, high, log)
        self.outcomes = np.arange(low, high + 1)
        self._log = log
        self._runs = runs
        self.rows = np.array([_heights(x, low, high, mode) for x in exact])
        self.played = {name: _heights(x, low, high, mode) for name, x in zip(runs, played, strict=True)}
        self.beyond = [(x.cdf(low - 1), x.at_least(high + 1)) for x in exact]
        names = [label(outcome) for outcome in self.places]
        first, last = (names[0], names[-1]) if names else (low, high)
        alt = f"{', '.join(named)}: the chance of {mode} each {axis.lower()} from {first} to {last}."
        slanted = len(names) * (2 + max(map(len, names), default=0)) > 85
        margins = (0.9, 0.25, 0.95 if slanted else 0.55, 0.15 + 0.2 * legend_rows)
        self.figure, self.axes = style.figure(
            alt, x="" if slanted else axis, y=_AXIS_NAMES[mode], margins=margins
        )
        if names:
            named_axis(self.axes.xaxis, names, 26, rotation=35 * slanted, ha="right" if slanted else "center")
        else:
            digits = max(len(f"{low:,}"), len(f"{high:,}"))
            style.whole_axis(self.axes.xaxis, 20 if high - low < 20 and digits < 4 else min(12, 60 // digits))

    def dots(
        self, name: str, places: NDArray[Any], chances: NDArray[Any], most: int = 300, **look: str
    ) -> None:
        """Draw a run's shares with their 95% intervals: those that came up, or were well due to."""
        shares = self.played[name]
        trials = self._runs[name].trials
        shown = np.flatnonzero((shares > 0) | (chances * trials >= 5))
        shown = shown[:: 1 + len(shown) // most]
        found = [chance_estimate(round(share * trials), trials) for share in shares[shown]]
        style.estimates(self.axes, places[shown], found, **look)

    def scaled(self) -> style.Picture:
        """Fit the axes to what has been drawn, and return the figure."""
        axes = self.axes
        top = self.rows.max()
        axes.set_xlim(self.low - 0.7, self.high + 0.7)
        if self._log and top:
            style.log_axis(axes.yaxis, max(self.rows[self.rows > 0].min(), top * _LOWEST_LOG) / 3, top * 2)
        else:
            axes.set_ylim(0, 1.08 * max(axes.dataLim.y1, 0) or 1)
            style.percent_axis(axes.yaxis)
        return self.figure


def _legend(name: object, x: object) -> str:
    text = str(name) if len(str(name)) <= _LONGEST_NAME else f"{str(name)[:_LONGEST_NAME]}…"
    return f"{text}, simulated" if isinstance(x, Run) else text


def _window(dice: list[Distribution], low: int | None, high: int | None, log: bool) -> tuple[int, int]:
    lows, highs = zip(*(_span(x, 1e-6 if log else 1e-4) for x in dice), strict=True)
    low = min(lows) if low is None else whole(low, "the lowest outcome shown")
    high = max(low, *highs) if high is None else whole(high, "the highest outcome shown", low=low)
    if high - low >= MAX_PLOTTED_OUTCOMES or max(-low, high) > 2**50:
        raise OddsbookError(
            f"a picture spans at most {MAX_PLOTTED_OUTCOMES:,} outcomes of up to 15 digits, not "
            f"{quoted(low)} to {quoted(high)}. Divide the outcomes first. Or give low= and high=."
        )
    return low, high


def _span(x: Distribution, tail: float) -> tuple[int, int]:
    """Show a small die whole; trim the invisible ends off a large one, such as 100d6."""
    low, high = x.span(tail)
    return (x.quantile(Fraction(tail)), x.quantile(1 - Fraction(tail))) if high - low > 100 else (low, high)


def _heights(x: Distribution, low: int, high: int, mode: Mode) -> NDArray[np.float64]:
    each = np.array(x.floats(low, high))
    if mode == "at least":
        return each[::-1].cumsum()[::-1] + float(x.at_least(high + 1))
    return each.cumsum() + float(x.cdf(low - 1)) if mode == "at most" else each


def _weights(x: Drawable) -> Mapping[Any, int]:
    return x.counts[x.counts > 0].to_dict() if isinstance(x, Run) else x.weights()


def _along_an_axis(given: list[Drawable], high: int | None) -> tuple[list[Distribution], dict[Any, int]]:
    """Return each as a distribution of whole numbers, and the outcomes' places if those had to be given."""
    dice: list[Any] = [held(_weights(x)) if isinstance(x, Run) else x for x in given]
    if high is not None:  # Numbers too far apart for a Distribution may all be past the end of the axis.
        cut = whole(high, "the highest outcome shown") + 1
        dice = [x.map(lambda k: min(k, cut)) if isinstance(x, Chances) and x.is_numeric else x for x in dice]
    if all(isinstance(x, Distribution) for x in dice):
        return dice, {}
    names = list(dict.fromkeys(outcome for x in dice for outcome in x.weights()))
    names = sorted(names) if all(isinstance(name, Rational) for name in names) else names
    places = {outcome: place for place, outcome in enumerate(names)}
    return [x.map(places.get) for x in dice], places


def _is_pair(outcome: object) -> bool:
    return isinstance(outcome, tuple) and len(outcome) == 2


def _grid(title: str, weights: Mapping[Any, int]) -> style.Picture:
    """Draw the chance of each pair, with its first place down the side."""
    rows, columns = (in_order(dict.fromkeys(place), as_met=True) for place in zip(*weights, strict=True))
    if len(rows) * len(columns) > MAX_PLOTTED_OUTCOMES:
        raise OddsbookError(f"a grid has at most {MAX_PLOTTED_OUTCOMES:,} cells. Draw each marginal instead.")
    total = sum(weights.values())
    chances = [[weights.get((row, column), 0) / total or nan for column in columns] for row in rows]
    y, x = getattr(next(iter(weights)), "_fields", ("First place", "Second place"))
    alt = f"{title}: the chance of each pair, as a grid of {len(rows)} by {len(columns)}."
    return heat_map(alt, chances, list(map(label, rows)), list(map(label, columns)), x, y, percent=True)
