"""Type dice expressions, and compare them on one plot."""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from operator import methodcaller

import anywidget
from ipywidgets import Text
from matplotlib.figure import Figure

from oddsbook import display
from oddsbook.errors import OddsbookError, OutOfReach, ReadingWarning
from oddsbook.exact import Distribution
from oddsbook.exact.expressions import dice
from oddsbook.montecarlo import Run
from oddsbook.notation import DIALECTS, explain
from oddsbook.panels.base import Panel, choice, static, stops
from oddsbook.panels.screen import Problem
from oddsbook.plots.distributions import Mode, compare
from oddsbook.simulation import sampler, simulate
from oddsbook.tables import format_table

_BOXES = ("First", "Second", "Third", "Fourth")
_MOST_CHUNKS = 4  # Each takes some hundredths of a second, so slow expressions get fewer trials.
_SHORT_FRACTION = 10**6
_ASK = "the dialect {}"


@lru_cache(maxsize=8)
def _exact(text: str, dialect: str | None) -> Distribution | None:
    """Return None where the answer is out of reach."""
    try:
        exact = dice(text, dialect)
        exact.cdf(0)  # Some answers have a mean but no table.
    except OutOfReach:
        return None
    return exact


@lru_cache(maxsize=32)
def _run(text: str, dialect: str | None, trials: int) -> Run:
    most = _MOST_CHUNKS * sampler(text, dialect).chunk_size
    return simulate(text, min(trials, most), seed=1, dialect=dialect)


def _answers(
    texts: Sequence[str], trials: int, dialect: str | None
) -> tuple[dict[str, tuple[str, str]], dict[str, Distribution], dict[str, Run]]:
    """Return each expression's reading and warning, its distribution if it has one, and its run."""
    readings = {text: explain(text, dialect, _ASK) for text in map(str.strip, texts) if text}
    if not readings:
        raise OddsbookError("Type an expression, such as 4d6kh3, and press Enter.")
    with warnings.catch_warnings(action="ignore", category=ReadingWarning):  # It is shown as a line.
        solved = {text: _exact(text, dialect) for text in readings}
        exact = {text: x for text, x in solved.items() if x is not None}
        played = [text for text in readings if trials or text not in exact]
        return readings, exact, {text: _run(text, dialect, trials or 10_000) for text in played}


def _figures(exact: Distribution | None, run: Run | None, trials: int) -> str:
    if exact is None:
        words = "No exact answer is within reach."
    elif (exact.min(), exact.max()) == (0, 1):
        short = exact.pmf(1).denominator < _SHORT_FRACTION
        words = f"The chance of 1 is {(display.chance if short else display.percent)(exact.pmf(1))}."
    else:
        words = f"Mean {float(exact.mean()):.6g}, σ {exact.std():.4g}."
    if run is None:
        return words
    fewer = f" over {run.trials:,} trials" if run.trials != trials else ""
    return f"{words} Simulated mean{fewer}: {run.mean()}."


def mechanics_view(
    texts: Sequence[str], mode: Mode = "exactly", trials: int = 1000, dialect: str | None = None
) -> tuple[str | Figure, ...]:
    """Return any warnings, the plot of the expressions, and for each a few lines that say how it was read."""
    readings, exact, runs = _answers(texts, trials, dialect)
    sentences = [
        f"{text} is {words}.\n{_figures(exact.get(text), runs.get(text), trials)}"
        for text, (words, _) in readings.items()
    ]
    doubts = [Problem(f"Warning for {text}: {warning}") for text, (_, warning) in readings.items() if warning]
    plot = compare({text: (runs | exact)[text] for text in readings}, runs=runs, mode=mode)
    return *doubts, plot, *sentences


def mechanics_csv(
    texts: Sequence[str], trials: int = 1000, mode: Mode = "exactly", dialect: str | None = None
) -> str:
    """Return the table behind the plot: each exact chance, and how many of the trials came out so.

    It has every possible total in its range. A row such as "above 45" holds the rest of an endless tail.
    """
    _, exact, runs = _answers(texts, trials, dialect)
    tables = [x.table() for x in exact.values()] + [run.counts for run in runs.values()]
    low = min(table.index[0] for table in tables)
    high = max(table.index[-1] for table in tables)
    tables += [x.table(low, high) for x in exact.values() if not x.is_finite]
    outcomes = sorted({int(outcome) for table in tables for outcome in table.index})

    def row(name: object, question: str, outcome: int) -> list[object]:
        ask = methodcaller(question.replace(" ", "_"), outcome)
        return [name, *map(ask, exact.values()), *(ask(run).hits for run in runs.values())]

    rows = [row(outcome, mode, outcome) for outcome in outcomes]
    if mode != "at least" and any(x.at_most(low - 1) for x in exact.values()):
        rows.insert(0, row(f"below {low}", "at most", low - 1))
    if mode != "at most" and any(x.at_least(high + 1) for x in exact.values()):
        rows.append(row(f"above {high}", "at least", high + 1))
    header = ["outcome", *(f"{text}, chance of {mode}" for text in exact)]
    header += [f"{text}, count of {mode} in {run.trials} trials" for text, run in runs.items()]
    return format_table(rows, "csv", header=header)


class _Download(anywidget.AnyWidget):
    _esm = static(__package__, "mechanics.js")


def mechanics_panel(*expressions: str) -> Panel:
    """Return the panel, starting with up to four expressions."""
    if len(expressions) > len(_BOXES):
        raise OddsbookError(f"the panel has {len(_BOXES)} boxes, not {len(expressions)}. Use plots.compare.")
    starts = expressions or ("3d6", "4d6kh3", "3d6!")
    boxes = {
        name: Text(start, description=name, placeholder="type dice, then Enter", continuous_update=False)
        for name, start in zip_longest(_BOXES, starts, fillvalue="")
    }
    dialect = choice("Dialect", [("not stated", ""), *((name, key) for key, name in DIALECTS.items())], "")
    mode = choice("Chance of", ["exactly", "at least", "at most"], "exactly")
    trials = stops("Trials", [("none", 0), 100, 1000, 10_000, 100_000], 10_000)
    download = _Download()

    def view(dialect: str, mode: Mode, trials: int, **texts: str) -> tuple[str | Figure, ...]:
        return mechanics_view(list(texts.values()), mode, trials, dialect or None)

    def send(_widget: object, message: dict[str, list[str]], _buffers: object) -> None:
        """The boxes come as they stand on the screen, entered or not. A mistake shows in the panel."""
        for box, text in zip(boxes.values(), message["texts"], strict=False):
            box.value = text
        if any(isinstance(part, Figure) for part in panel.parts):
            table = mechanics_csv(message["texts"], trials.value, mode.value, dialect.value or None)
            download.send({"name": "mechanics.csv", "text": table})

    download.on_msg(send)
    panel = Panel(
        "mechanics", view, {**boxes, "dialect": dialect, "mode": mode, "trials": trials}, [download]
    )
    return panel
