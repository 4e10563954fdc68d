"""The result of one test of fit, and of one for each of several dice, with their verdicts in words."""

import html
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from oddsbook._support.textfile import several
from oddsbook.errors import quoted
from oddsbook.goodness_of_fit.rare import RARE_ALARM, Rare
from oddsbook.model.faces import label

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_ALARM = 0.05
_MOST_NAMED = 5


def _odds(chance: float) -> str:
    return f"1 in {1 / chance:,.0f}" if chance > 1e-12 else "less than 1 in a million million"


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """The result of `fit`. A small `p_value` says that fair throws would seldom stray so far.

    `table` has a row for each cell: its outcomes from `low` to `high`, the `observed` and `expected` counts,
    and the `residual`. A row's label is its outcome, or words such as "17 to 18" where outcomes are pooled.
    Against a `Chances`, `low` and `high` are places in its order, from 0.
    `method` is "chi-squared", "exact" or "simulated". `impossible` lists outcomes that came up but cannot.
    `rare` lists those that are far too rare for so few throws, each with its `outcome`, `times` and `chance`.

    `statistic` is Pearson's, with `dof` degrees of freedom. `trials` is the number of throws, and `notes`
    lists remarks on the input, such as that shares were rescaled.
    """

    p_value: float
    statistic: float
    dof: int
    method: str
    trials: int
    table: "pd.DataFrame"
    impossible: tuple[Any, ...] = ()
    notes: tuple[str, ...] = ()
    rare: tuple[Rare, ...] = ()

    @property
    def residuals(self) -> "pd.Series":
        """(observed − expected) / √expected for each cell.

        Its variance is 1 less the cell's chance, so fair throws keep at least 19 in 20 within ±2: on a d6,
        about 39 in 40.
        """
        return self.table["residual"]

    @property
    def verdict(self) -> str:
        """The p-value in words, and any outcome that is far too rare to have come up."""
        if self.impossible:
            return f"This cannot be the distribution: it never gives {quoted(list(self.impossible))[1:-1]}."
        if self.rare:
            unseen = "" if self.p_value < _ALARM else ", though p does not show it"
            return f"The counts do not fit{unseen}. {self._finding()}"
        if self.p_value < 0.001:
            return "The counts do not fit: fair throws stray this far less than once in a thousand tests."
        if self.p_value < _ALARM:
            return (
                f"The fit is doubtful: fair throws stray this far about once in {1 / self.p_value:.0f} tests."
            )
        return "The counts fit: fair throws often stray this far."

    def plot(self) -> "Figure":
        """Return the expected counts as bars and the recorded ones as dots, with the residuals beneath."""
        from oddsbook import plots

        return plots.fitted(self)

    def _finding(self) -> str:
        """Name the outcomes that tell most against the dice."""
        if self.impossible:
            return self.verdict
        if not self.rare:
            return self._furthest_off()
        named = [
            f"{label(each.outcome)}, seen {several(each.times, 'time')} at {_odds(each.chance)}"
            for each in sorted(self.rare, key=lambda each: each.risk)[:_MOST_NAMED]
        ]
        return f"Far too rare for {several(self.trials, 'throw')}: {'; '.join(named)}."

    def _furthest_off(self) -> str:
        row = self.table.iloc[int(self.residuals.abs().round(9).argmax())]
        expected = f"{row.expected:,.1f}" if row.expected >= 0.1 else f"{row.expected:.2g}"
        return (
            f"Furthest off: {label(row.name)}, seen {several(row.observed, 'time')} against {expected} "
            f"expected (residual {row.residual:+z.2f})."
        )

    def __repr__(self) -> str:
        p = f"p = {self.p_value:.3g}" if self.p_value >= 1e-300 or self.impossible else "p < 1e-300"
        lines = [f"{p}. {self.verdict}"]
        if not self.impossible:
            lines += [
                f"{several(self.trials, 'throw')} in {several(len(self.table), 'cell')}; statistic "
                f"{self.statistic:,.2f} on {several(self.dof, 'degree')} of freedom; {self.method} p-value.",
                self._furthest_off(),
            ]
        return "\n".join([*lines, *self.notes])

    def _repr_html_(self) -> str:
        first, *others = html.escape(repr(self)).splitlines()
        return "<p>" + "<br>".join([f"<b>{first}</b>", *others]) + "</p>"


class Fits(Mapping[Any, Fit]):
    """The result of `fit` for a DataFrame: a `Fit` for each die or pupil, by its name.

    `table` has a row for each, with its `throws`, its own `p_value`, and that `adjusted` for the number of
    tests by Holm's method (1979). Where all are fair, at most one set in 20 has an adjusted value below 0.05.

    The verdict also names a group with a far too rare outcome. That check has at most 1 false alarm in 1,000,
    which is shared among the groups.
    """

    def __init__(self, fits: Mapping[Any, Fit]) -> None:
        import pandas as pd

        self._fits = dict(fits)
        p_values = np.array([each.p_value for each in fits.values()])
        order = p_values.argsort(kind="stable")
        adjusted = np.empty(len(fits))
        adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(fits), 0, -1)).clip(max=1)
        self.table = pd.DataFrame(
            {"throws": [each.trials for each in fits.values()], "p_value": p_values, "adjusted": adjusted},
            pd.Index(list(fits), name="group", tupleize_cols=False),
        )

    def __getitem__(self, name: Any) -> Fit:
        return self._fits[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)

    @property
    def suspects(self) -> list[Any]:
        """The groups that the verdict names, worst first, for their adjusted p-value or a rare outcome."""
        return [
            name
            for name, adjusted in self.table["adjusted"].sort_values(kind="stable").items()
            if adjusted < _ALARM or any(each.risk * len(self) < RARE_ALARM for each in self[name].rare)
        ]

    @property
    def verdict(self) -> str:
        """Who stands out, in words, with a line on each of the worst."""
        allowing = f"allowing for {several(len(self), 'test')}"
        suspects = self.suspects
        if not suspects:
            return f"No group stands out, {allowing}: fair throws often stray this far."
        lines = [f"The counts do not fit for {', '.join(map(label, suspects))}, even {allowing}."]
        lines += [f"{label(name)}: {self[name]._finding()}" for name in suspects[:_MOST_NAMED]]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"{self.table.to_string(float_format='{:.3g}'.format, index_names=False)}\n\n{self.verdict}"
