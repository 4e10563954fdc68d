"""Sliders for any function, or for notation with gaps in it, over whatever comes back."""

import io
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import redirect_stdout
from fractions import Fraction
from inspect import Parameter, signature
from numbers import Real
from typing import Any

import pandas as pd
from ipywidgets import Text, Widget, interactive
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oddsbook import display, plots
from oddsbook._support.panel_messages import for_panel
from oddsbook.errors import OddsbookError, ReadingWarning, is_iterable, quoted
from oddsbook.exact import Chances, Distribution
from oddsbook.exact.chains.totals import Moments
from oddsbook.exact.odds import is_yes_or_no
from oddsbook.model.faces import label
from oddsbook.montecarlo.results import Run
from oddsbook.notation import describe
from oddsbook.outline import as_number, outline
from oddsbook.panels.base import Panel, choice, slider, stops
from oddsbook.panels.screen import Html, Part, Problem, problem
from oddsbook.plots.parameters import Notation, as_function, as_notation, named_values, told_apart
from oddsbook.rule import Rule
from oddsbook.simulation import simulate

_TRIALS = 10_000
_MOST_LINES = 20
_DICE = Distribution | Chances | Run | Rule | Notation


def explore(function: Callable[..., object] | str, /, **parameters: Any) -> Panel:
    """Return a panel with a control for each parameter, over what `function` makes of their values.

    `(low, high)` or `(low, high, step)` is a slider, as is a `range`. A list or a dict is a drop-down list,
    True or False a check box, text a box to type in, and any ipywidgets control is itself. Each starts at
    the function's default, if it has one. `function` may be notation with `{name}` for each parameter.

    A die is shown as its mean, spread and bars, and a rule or notation as exact beside played. A number, a
    table, a figure or text is shown as it is. A tuple is shown in order, and a dict is compared.

    What the function prints is shown above its result. An exception is shown as its message, after its type
    unless it is an `OddsbookError`. A dict puts up to seven dice on one picture. Notation also takes
    `dialect`. Values that print alike are numbered in the list, and a dict lets you name them yourself.

    A fraction with more than 20 digits above or below the line is shown as its percentage or decimal alone.

    >>> print(explore(lambda sides=6: Fraction(1, sides), sides=(2, 20)).text)
    1/6 (16.67%)
    """
    call = as_function(function, parameters)
    defaults = {name: each.default for name, each in signature(call).parameters.items()}
    controls = {
        name: _control(name, x, defaults.get(name, Parameter.empty)) for name, x in parameters.items()
    }

    def view(**values: Any) -> tuple[Part, ...]:
        # JupyterLab would put warnings and printed lines out of sight.
        with warnings.catch_warnings(record=True) as doubts, redirect_stdout(io.StringIO()) as printed:
            warnings.simplefilter("always", ReadingWarning)
            try:
                parts = list(_shown(call(**values)))
            except OddsbookError as error:
                parts = [problem(error)]
        problems = dict.fromkeys(Problem(for_panel(doubt.message)) for doubt in doubts)
        lines = re.sub(r".*\r(?!\n)", "", printed.getvalue())  # A progress bar has wiped itself.
        return *problems, lines.rstrip() or None, *parts

    name = re.fullmatch(r"_*(\w+?)(_view)?", getattr(function, "__name__", ""))
    return Panel(name[1] if name else "explore", view, controls)


def _control(name: str, given: Any, default: Any) -> Widget:
    """Return the control that an abbreviation stands for, at the function's default if that is in reach."""
    if isinstance(given, Widget):
        given.description = given.description or name
        return given
    if isinstance(given, tuple) and len(given) in (2, 3) and all(isinstance(end, Real) for end in given):
        low, high = given[:2]
        steps = slider(name, low, *given)
        middle = round(steps.min + (steps.max - steps.min) / steps.step // 2 * steps.step, 12)
        start: Any = default if isinstance(default, Real) and low <= default <= high else middle
        return slider(name, int(start) if start % 1 == 0 else start, *given)
    if is_iterable(given) and not isinstance(given, str):
        options = [(label(text), value) for text, value in named_values(name, given).items()]
        values = [value for _, value in options]
        start = next((value for value in values if value is default or (value == default) is True), values[0])
        return (stops if isinstance(given, range) else choice)(name, options, start)
    if (control := interactive.widget_from_single_value(given)) is None:
        raise OddsbookError(f"{name} needs ends such as (2, 20), or a list of values, not {quoted(given)}.")
    control.description = name
    if isinstance(control, Text):
        control.continuous_update = False
    return control


def _shown(result: Any) -> Iterator[Part]:
    """Yield the parts that show a result."""
    result = as_notation(result)
    if isinstance(result, tuple) or (isinstance(result, list) and any(isinstance(x, _DICE) for x in result)):
        for each in result:
            yield from _shown(each)
    elif isinstance(result, Mapping):
        yield from _compared(told_apart(map(label, result), map(as_notation, result.values())))
    elif isinstance(result, _DICE):
        words, drawn, run = _answers(result)
        yield words
        if drawn is not None:
            yield _drawn(plots.distribution, drawn, run=run)
    elif isinstance(result, Figure | Axes):  # pandas returns the axes.
        figure = result if isinstance(result, Figure) else result.figure.figure
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close(figure)  # Or it would be shown twice, and never be freed.
        yield figure
    elif hasattr(result, "_repr_html_"):
        with pd.option_context("display.max_rows", 300, "display.max_columns", 100, "display.width", 1000):
            table = Html(result._repr_html_(), str(result))
        yield table if table.markup else table.text
    elif isinstance(result, float):
        yield f"{result:.6g}"
    elif isinstance(result, Fraction):
        yield display.chance(result) if 0 <= result <= 1 else display.number(result)
    else:
        yield result if result is None or isinstance(result, str | Html) else label(result)


def _compared(results: Mapping[str, Any]) -> Iterator[Part]:
    """Yield each result under its name, and then all the dice among them on one picture."""
    dice = {}
    runs: dict[str, Run] = {}
    for name, result in results.items():
        if isinstance(result, _DICE):
            words, drawn, run = _answers(result)
            if drawn is not None:
                dice[name] = drawn
            if run is not None:
                runs[name] = run
            yield f"{name}: {words}"
        else:
            first, *rest = list(_shown(result)) or [None]
            yield from [f"{name}: {first}", *rest] if isinstance(first, str) else [f"{name}:", first, *rest]
    if dice:
        yield _drawn(plots.compare, dice, runs=runs)


def _drawn(draw: Callable[..., Part], *arguments: Any, **options: Any) -> Part:
    """Return a picture, or why there is none. The words above it still hold."""
    try:
        return draw(*arguments, **options)
    except OddsbookError as error:
        return problem(error)


def _answers(x: Any) -> tuple[str, Any, Run | None]:
    """Return what is known in words, the answer to draw if there is one, and any run to draw beside it."""
    if isinstance(x, Run):
        return repr(x), x, x
    if isinstance(x, Rule | Notation):
        return _solved_and_played(x)
    return _in_words(x), None if x.has_symbols else x, None


def _solved_and_played(x: Rule | Notation) -> tuple[str, Any, Run | None]:
    lines = [f"{x.text} is {describe(x.text, **x.options)}."] if isinstance(x, Notation) else []
    exact, chances, remark, is_endless = outline(x)
    if is_endless:
        if exact is None:
            raise OddsbookError(remark)
        words, drawn, _ = _answers(exact)
        return f"{remark}\nThe state, in the long run:\n{words}", drawn, None
    tags = _named(chances)
    lines.append(remark or _in_words(exact))
    lines += [f"{label(tag)}: {_as_chance(chances[tag])}." for tag in tags]
    drawn = None if isinstance(exact, Moments) else exact
    game, options = (x.text, x.options) if isinstance(x, Notation) else (x, {})
    try:
        run = simulate(game, _TRIALS, seed=1, **options)
    except OddsbookError as error:
        if exact is None:
            raise
        return "\n".join([*lines, f"Not played: {for_panel(error)}"]), drawn, None
    if isinstance(x, Rule) and exact is None:
        tags = _named(run.endings().counts.index)
    played = [f"mean {run.mean()}", *(f"{label(tag)} {run.chance(tag)}" for tag in tags)]
    lines.append(f"Played {_TRIALS:,} times: {'; '.join(played)}.")
    return "\n".join(lines), run if drawn is None else drawn, run


def _named(tags: Iterable[Any]) -> list[Any]:
    return [tag for tag in tags if tag is not None][:_MOST_LINES]


def _in_words(x: Distribution | Chances | Moments) -> str:
    lines = []
    if not isinstance(x, Chances) or x.is_numeric:
        spread = x.std()
        is_float = isinstance(spread, float)
        lines.append(f"Mean {as_number(x.mean())}, standard deviation {spread:{'.4g' if is_float else ''}}.")
    if isinstance(x, Chances):
        outcomes = list(x.formal_weights())
        lines += [f"{label(each)}: {_as_chance(x.exactly(each))}" for each in outcomes[:_MOST_LINES]]
        if left_out := outcomes[_MOST_LINES:]:
            lines.append(f"and {len(left_out):,} more outcomes.")
    elif isinstance(x, Distribution) and x.var() and is_yes_or_no(x):
        lines.insert(0, f"The chance of 1 is {display.chance(x.mean())}.")
    return "\n".join(lines)


def _as_chance(value: Any) -> str:
    """Write a chance that may be a formula in symbols."""
    return display.chance(value) if isinstance(value, Fraction) else str(value)
