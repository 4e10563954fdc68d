"""One question asked at every setting of its parameters, as a table of exact values and as a picture."""

import html
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from itertools import chain, cycle, islice, product
from math import inf, nan, prod
from numbers import Real
from operator import ior
from typing import Any, Literal, NamedTuple

import pandas as pd

from oddsbook import display
from oddsbook.errors import OddsbookError, warn_reading
from oddsbook.exact import Chances, Distribution
from oddsbook.exact.chains.totals import Moments
from oddsbook.exact.odds import is_yes_or_no
from oddsbook.limits import MAX_SWEEP_CELLS
from oddsbook.model.faces import label
from oddsbook.montecarlo.parallel import run_chunks
from oddsbook.montecarlo.results import Run
from oddsbook.plots import style
from oddsbook.plots.heat_map import heat_map, named_axis
from oddsbook.plots.parameters import Notation, as_function, as_notation, named_values, told_apart
from oddsbook.rule import Rule

_REASONS_SHOWN = 5
_KINDS = ("result", "chance", "value", "mean")
"""A column is of the last kind that any of its cells is. So a plain 0 or 1 may be a chance, and 2 may not."""


def sweep(function: Callable[..., object] | str, /, *, executor: Any = None, **parameters: Any) -> "Sweep":
    """Call `function` with every combination of the parameters' values, each a range, a list or a dict.

    `function` may be notation with `{name}` for each parameter. A die, a rule or notation counts as its
    exact mean, which for a comparison is its chance. A dict, or a die with names, gives a column for each
    entry. A setting that oddsbook refuses is left empty. `executor` is a `concurrent.futures` one, or Dask's.

    The first parameter goes down the side of the table. Fractions that all lie from 0 to 1 are shown as
    percentages, but the cells of `table()` stay exact. The reason for each empty cell is printed under the
    table. Values that print alike, such as two pools, are numbered, and a dict lets you name them yourself.

    A gap in notation is filled in as text, so `2d6{k}` makes `2d61` when k is 1, and warns. Write `2d6+{k}`.

    >>> result = sweep("{n}d10cs>={t} >= 3", n=[4, 5], t=[7, 8])
    >>> result.table().loc[5, 8]
    Fraction(4077, 25000)
    >>> result
    t       7       8
    n
    4  17.92%   8.37%
    5  31.74%  16.31%
    """
    call = as_function(function, parameters)
    for name, given in parameters.items():
        if isinstance(given, tuple) and [*map(type, given)] == [int, int] and given[1] > given[0] + 1:
            warn_reading(
                f"{name}={given} is read as two values. Write {list(given)} for those, or "
                f"range({given[0]}, {given[1] + 1}) for all between."
            )
    axes = {name: named_values(name, given) for name, given in parameters.items()}
    if not axes or prod(map(len, axes.values())) > MAX_SWEEP_CELLS:
        raise OddsbookError(f"a sweep needs a parameter, and at most {MAX_SWEEP_CELLS:,} settings in all.")
    settings = [dict(zip(axes, row, strict=True)) for row in product(*(x.values() for x in axes.values()))]
    # Each setting is a chunk of a run, which brings the executors, the progress bar and the interrupts.
    cells = run_chunks(
        partial(_chunk, call, settings), len(settings), seed=0, chunk_size=1, merge=ior,
        workers=1 if executor is None else None, executor=executor, label="Sweeping", unit="cells",
    )  # fmt: skip
    return Sweep({name: list(values) for name, values in axes.items()}, [cells[at] for at in sorted(cells)])


class _Cell(NamedTuple):
    """The quantities at one setting, each with its kind; what any other is taken to be; or a refusal."""

    quantities: dict[Any, tuple[Any, str]]
    others: Fraction | None = None
    refusal: str = ""


def _chunk(call: Callable[..., object], settings: list[Any], seed: Any, _size: int) -> dict[int, _Cell]:
    (number,) = seed.spawn_key
    return {number: _cell(call, settings[number])}


def _cell(call: Callable[..., object], setting: dict[str, Any]) -> _Cell:
    try:
        result = call(**setting)
        if isinstance(result, Chances) and not result.is_numeric:
            kind = "value" if result.has_symbols else "chance"
            chances = {name: (chance, kind) for name, chance in result.items()}
            return _Cell(told_apart(map(label, chances), chances.values()), Fraction(0))
        entries = result.items() if isinstance(result, Mapping) else [(None, result)]
        return _Cell({name: _quantity(as_notation(value)) for name, value in entries})
    except OddsbookError as error:
        return _Cell({}, refusal=str(error))
    except Exception as error:
        error.add_note(f"The sweep was at {setting}.")
        raise


def _quantity(x: Any) -> tuple[Any, str]:
    """Return what a cell holds, and which of `_KINDS` that is."""
    x = x.total() if isinstance(x, Rule | Notation) else x
    if isinstance(x, Run | Moments | Chances):
        return x.mean(), "mean"
    if isinstance(x, Distribution):
        return x.mean(), "chance" if is_yes_or_no(x) else "mean"
    if isinstance(x, Fraction | float | int) and 0 <= x <= 1:
        return x, "result" if isinstance(x, int) else "chance"
    return x, "result" if x is None else "value"


def _written(value: Any, percent: bool) -> str:
    if value is None:
        return ""
    if percent:
        return display.percent(value)
    decimal = isinstance(value, Fraction | float) and -1e300 < value < 1e300
    return f"{float(value):.6g}" if decimal else label(value)


class _Table(pd.DataFrame):
    """Holds exact values, and shows them as percentages and decimals. What is made from it is plain."""

    def _shown(self) -> pd.DataFrame:
        chances = self.attrs.get("chances", ())
        return self.apply(lambda column: column.map(lambda value: _written(value, column.name in chances)))

    def __repr__(self) -> str:
        return repr(self._shown()) + "".join(f"\n{remark}" for remark in self.attrs.get("remarks", ()))

    def _repr_html_(self) -> str:
        remarks = "".join(f"<pre>{html.escape(remark)}</pre>" for remark in self.attrs.get("remarks", ()))
        return f'<div class="tex2jax_ignore mathjax_ignore">{self._shown()._repr_html_()}{remarks}</div>'


class Sweep:
    """What `sweep` found. `refused` gives the reason for each empty cell, by its parameters' values."""

    def __init__(self, axes: dict[str, list[Any]], cells: list[_Cell]) -> None:
        self._axes = axes
        self._cells = cells
        settings = zip(product(*axes.values()), cells, strict=True)
        self.refused = {setting: cell.refusal for setting, cell in settings if cell.refusal}
        kinds: dict[Any, str] = {}
        for name, (_, kind) in chain.from_iterable(cell.quantities.items() for cell in cells):
            kinds[name] = max(kinds.get(name, kind), kind, key=_KINDS.index)
        self._kinds = kinds or {None: "result"}

    def table(self) -> pd.DataFrame:
        """Return the exact values, with the first parameter down the side. An empty cell holds None."""
        side, *names = self._axes
        rows, *levels = self._axes.values()
        if list(self._kinds) != [None] or not levels:  # The quantities need headings of their own.
            levels.append([kind if name is None else name for name, kind in self._kinds.items()])
        columns = pd.MultiIndex.from_product(levels, names=[*names, None][: len(levels)])
        columns = columns if len(levels) > 1 else columns.get_level_values(0)
        values = [x.quantities.get(name, [x.others])[0] for x, name in product(self._cells, self._kinds)]
        grid = [values[start : start + len(columns)] for start in range(0, len(values), len(columns))]
        table = _Table(grid, pd.Index(rows, name=side), columns, dtype=object)
        kinds = zip(columns, cycle(self._kinds.values()))
        table.attrs["chances"] = [column for column, kind in kinds if kind == "chance"]
        table.attrs["remarks"] = remarks = [
            f"Empty at {', '.join(map('{} = {}'.format, self._axes, setting))}: {reason}"
            for setting, reason in islice(self.refused.items(), _REASONS_SHOWN)
        ]
        if len(self.refused) > _REASONS_SHOWN:
            remarks.append(f"All {len(self.refused):,} reasons are in .refused.")
        return table

    def plot(self, kind: Literal["lines", "heat"] | None = None) -> style.Picture:
        """Draw a line for each column, or a heat map: by default lines for one parameter, else a map.

        To choose, pass "lines" or "heat".
        """
        table = self.table()
        few = table.shape[1] <= len(style.SERIES)
        kind = kind or ("lines" if len(self._axes) == 1 and few else "heat")
        if kind != "heat" and not (kind == "lines" and few):
            raise OddsbookError(f'the kind must be "heat", or "lines" for up to seven columns, not {kind!r}.')
        try:
            grid = table.map(lambda value: nan if value is None else float(value)).replace([inf, -inf], nan)
        except (TypeError, ValueError, OverflowError) as error:
            raise OddsbookError(f"only numbers can be drawn ({error}). Use table().") from None
        quantity = kinds.pop() if len(kinds := set(self._kinds.values())) == 1 else "value"
        side = table.index.name
        across = ", ".join(filter(None, table.columns.names))
        alt = f"The {quantity} by {' and '.join(self._axes)}."
        rows = [label(row) for row in table.index]
        columns = [label(column) for column in table.columns]
        if kind == "heat":
            return heat_map(alt, grid, rows, columns, across, side, quantity == "chance")
        fig, axes = style.figure(alt, x=side, y=quantity.title())
        numeric = all(isinstance(row, Real) for row in table.index)
        places = table.index.astype(float) if numeric else range(len(rows))
        axes.set_prop_cycle(color=style.SERIES, marker=style.MARKERS)
        names = [style.plain(f"{across} = {name}" if across else name) for name in columns]
        for name, line in zip(names, grid.to_numpy().T, strict=True):
            axes.plot(places, line, markersize=4, markevery=1 + len(rows) // 40, label=name)
        if not numeric:
            named_axis(axes.xaxis, rows, 8)
        elif table.index.dtype.kind == "i":
            style.whole_axis(axes.xaxis)
        if quantity == "chance":
            axes.set_ylim(bottom=0)
            style.percent_axis(axes.yaxis)
        if len(columns) > 1:
            style.legend(axes, len(columns))
        return fig

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()
