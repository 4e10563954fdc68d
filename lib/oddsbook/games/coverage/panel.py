"""How often do a simulation's intervals cover the exact value?"""

from functools import lru_cache

from oddsbook.games import o6
from oddsbook.montecarlo import Run
from oddsbook.panels.base import Panel, choice, stops
from oddsbook.plots import style
from oddsbook.simulation import simulate

_RUNS = 40
_QUESTIONS = {  # The exact answer, and how to ask a run for it.
    "Chance of a critical": (o6.rule().chance("critical"), lambda run, level: run.chance("critical", level)),
    "Chance of 15 or more": (o6.rule().total().at_least(15), lambda run, level: run.at_least(15, level)),
    "Mean total": (o6.rule().total().mean(), Run.mean),
}


@lru_cache(maxsize=8)
def _runs(trials: int) -> list[Run]:
    return [simulate(o6.rule(), trials, seed=seed) for seed in range(1, _RUNS + 1)]


def coverage_view(question: str, trials: int, level: float) -> tuple[str, style.Picture]:
    """Return a sentence and a picture of 40 runs of O6, with the seeds 1 to 40, that all ask one question.

    The picture has each run's estimate with its interval, and a cross on those that miss the exact value.
    """
    exact, estimate = _QUESTIONS[question]
    estimates = [estimate(run, level) for run in _runs(trials)]
    misses = {run: each.value for run, each in enumerate(estimates, 1) if exact not in each}
    sentence = (
        f"With {trials:,} trials each, {_RUNS - len(misses)} of {_RUNS} runs have the exact value in their "
        f"{level:.0%} interval. The first run found {estimates[0]}."
    )
    alt = f"{question} in {_RUNS} runs, with intervals. The exact value lies outside {len(misses)} of them."
    fig, axes = style.figure(alt, x="Run", y=question)
    axes.axhline(float(exact), color=style.EXACT_LINE, linewidth=1.6, label="exact")
    style.estimates(axes, range(1, _RUNS + 1), estimates, label="simulated")
    axes.plot([*misses], [*misses.values()], "x", color=style.INK, ms=9, mew=1.8, zorder=4, label="misses")
    style.whole_axis(axes.xaxis, 5)
    if estimates[0].kind == "chance":
        style.percent_axis(axes.yaxis)
    style.legend(axes)
    return sentence, fig


def coverage_panel() -> Panel:
    """Return controls for the question, the trials of each run, and the level of the intervals."""
    controls = {
        "question": choice("Question", _QUESTIONS, "Chance of a critical"),
        "trials": stops("Trials", [10, 100, 1000, 10_000, 100_000], 1000),
        "level": stops("Level", [(f"{level:.0%}", level) for level in (0.5, 0.8, 0.9, 0.95, 0.99)], 0.95),
    }
    return Panel("coverage", coverage_view, controls)
