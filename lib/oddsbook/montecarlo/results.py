"""What a simulation finds: a `Run`, and each `Estimate` with the interval that says how far to trust it."""

import html
import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from itertools import accumulate
from numbers import Rational, Real
from operator import mul
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from oddsbook._support.textfile import several
from oddsbook.errors import OddsbookError, quoted, warn_reading, whole
from oddsbook.limits import MAX_TOTAL
from oddsbook.model.faces import as_outcome, band_of, check_arguments, in_any_order, label
from oddsbook.model.moves import hashable
from oddsbook.model.picking import as_list, as_tags, means_tags, picked
from oddsbook.montecarlo.tally import Tally, too_large

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Bounds = tuple[float, float]
"""What no outcome of a mechanic lies outside. Either end may be infinite."""

_SMALLEST_PERCENTAGE = 1e-6
_NAMES_SHOWN = 8


@dataclass(frozen=True, repr=False)
class Estimate:
    """A simulated `value`, and an interval from `low` to `high` that covers the truth in `level` of all runs.

    So at 95%, one interval in twenty misses although nothing is wrong. `exact in estimate` asks whether this
    one covers.

    >>> estimate = chance_estimate(303, 10_000)
    >>> estimate
    303/10,000 = 3.03% (95% interval 2.71% to 3.38%)
    >>> Fraction(1, 33) in estimate
    True
    """

    value: float
    low: float
    high: float
    level: float = 0.95
    trials: int | None = None
    hits: int | None = None
    kind: Literal["chance", "mean"] = "mean"

    @property
    def half_width(self) -> float:
        """Half the length of the interval."""
        return (self.high - self.low) / 2

    def __contains__(self, exact: float | Fraction) -> bool:
        return self.low <= float(exact) <= self.high

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else repr(self)

    def __repr__(self) -> str:
        value, low, high = map(self._written, (self.value, self.low, self.high))
        share = "" if self.hits is None else f"{self.hits:,}/{self.trials:,} = "
        return f"{share}{value} ({self.level * 100:.10g}% interval {low} to {high})"

    def _written(self, number: float) -> str:
        """Write a number as far as the second digit of the half-width: the rest is noise."""
        chance = self.kind == "chance"
        if not 0 < self.half_width < math.inf:
            return f"{number * 100:.6g}%" if chance else f"{number:.15g}"
        places = 1 - math.floor(math.log10(self.half_width))
        if not chance:
            return f"{number:z,.{max(places, 0)}f}"
        if number in (0, 1):
            return f"{number:.0%}"
        if self.high < _SMALLEST_PERCENTAGE or number < 10.0**-places:
            return f"{number:.{max(places + math.floor(math.log10(number)), 1)}e}"
        return f"{number:.{max(places - 2, 0)}%}"


def normal_quantile(level: float) -> float:
    """Return how many standard errors a two-sided interval at `level` reaches to each side."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise OddsbookError(f"the level must lie between 0 and 1, such as 0.95, not {quoted(level)}.")
    return -NormalDist().inv_cdf((1 - float(level)) / 2)


def wilson(hits: float, trials: int, level: float) -> tuple[float, float]:
    """Return the ends of Wilson's score interval (1927)."""
    z = normal_quantile(level)
    reach = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    high = (hits + z * z / 2 + reach) / (trials + z * z)
    # The product of the two ends is known, which gives the lower one without cancellation.
    low = hits * hits / (trials * (trials + z * z) * high)
    return low, 1.0 if hits == trials else high


def unseen_chance(trials: int, level: float) -> float:
    """Return how likely something may be that never came up in so many trials."""
    _, high = wilson(0, trials, level)
    return high


def chance_estimate(hits: int, trials: int, level: float = 0.95) -> Estimate:
    """Return the share of hits with Wilson's interval, so that no hits still gives an upper bound.

    >>> chance_estimate(0, 1000)
    0/1,000 = 0% (95% interval 0% to 0.38%)
    """
    trials = whole(trials, "the number of trials", low=1)
    hits = whole(hits, "the number of hits", low=0, high=trials)
    return Estimate(hits / trials, *wilson(hits, trials, level), level, trials, hits, "chance")


def mean_estimate(total: int, total_of_squares: int, trials: int, level: float = 0.95) -> Estimate:
    """Return the mean with Student's interval, from the exact sums of whole numbers and of their squares.

    Values that are all 0 or 1 get Wilson's interval. Others that are all alike allow for an unseen neighbour.
    A jackpot that was never hit is not in the interval.

    >>> mean_estimate(3500, 15_166, 1000), mean_estimate(0, 0, 1000)
    (3.50 (95% interval 3.39 to 3.61), 0.0000 (95% interval 0.0000 to 0.0038))
    """
    trials = whole(trials, "the number of trials", low=1)
    total = whole(total, "the total")
    squares = whole(total_of_squares, "the total of the squares", low=-(-total * total // trials))
    return _mean(total, squares, trials, level, total == squares)  # Only 0 and 1 are their own squares.


def _mean(total: int, squares: int, n: int, level: float, binary: bool) -> Estimate:
    from scipy.special import stdtrit

    mean = float(total / n)
    unseen = unseen_chance(n, level)
    if n == 1:
        low = -math.inf
        high = math.inf
    elif binary:
        low, high = wilson(total, n, level)
    else:
        error = math.sqrt((n * squares - total * total) / (n * n * (n - 1)))
        reach = -float(stdtrit(n - 1, (1 - float(level)) / 2)) * error or unseen
        low = mean - reach
        high = mean + reach
    return Estimate(mean, low, high, level, n)


def sample_mean(values: list[int], counts: list[int], level: float, bounds: Bounds | None = None) -> Estimate:
    """Return `mean_estimate` for counted values, with what their shape and the mechanic's `bounds` add.

    If all are alike, the unseen may lie anywhere within the bounds. If they are too few for their skew, by
    Cochran's rule (Sugden, Smith and Jones, 2000), the interval takes in Wilson's for the two-valued die that
    has the same mean, variance and skew.
    """
    total, squares, cubes = (sum(k * x**i for x, k in zip(values, counts, strict=True)) for i in (1, 2, 3))
    n = sum(counts)
    binary = set(values) <= {0, 1}
    found = _mean(total, squares, n, level, binary)
    second = n * squares - total**2
    third = n * n * cubes - 3 * n * total * squares + 2 * total**3
    if not second and bounds:
        low, high = (found.value + unseen_chance(n, level) * (end - values[0]) for end in bounds)
        return replace(found, low=low, high=high)
    if not second or binary or (n - 28) * second**3 >= 25 * third**2:
        return found
    z2 = normal_quantile(level) ** 2
    shift = z2 * (third / (n * second)) / (2 * (n + z2))
    reach = math.sqrt(shift**2 + z2 * (second / n**2) / (n + z2))
    middle = found.value + shift
    return replace(found, low=min(found.low, middle - reach), high=max(found.high, middle + reach))


def sample_covariance(xs: list[int], ys: list[int], counts: list[int], level: float) -> Estimate:
    """Return the covariance of counted pairs, as the mean product of their distances from the two means.

    Those means are in doubt too, so the interval is widened by the product of their half-widths.
    """
    n = sum(counts)
    x_sum = sum(map(mul, xs, counts))
    y_sum = sum(map(mul, ys, counts))
    products = [(n * x - x_sum) * (n * y - y_sum) for x, y in zip(xs, ys, strict=True)]  # Scaled by n².
    found = sample_mean(products, counts, level, (min(products) - n * n, max(products) + n * n))
    if n == 1:
        return Estimate(math.nan, -math.inf, math.inf, level, n)
    doubt = sample_mean(xs, counts, level).half_width * sample_mean(ys, counts, level).half_width
    value, low, high = (each / (n * (n - 1)) for each in (found.value, found.low, found.high))
    return Estimate(value, low - doubt, high + doubt, level, n)


def _number(outcome: float) -> float:
    if not isinstance(outcome, Real) or outcome != outcome:
        raise OddsbookError(f"an outcome must be a number, not {quoted(outcome)}.")
    return outcome


def _exact(outcome: Any) -> Any:
    """A run takes the float 1.5 for the outcome 3/2."""
    return Fraction(outcome) if isinstance(outcome, float) and math.isfinite(outcome) else outcome


def _refuse(remark: str) -> None:
    raise OddsbookError(f"that is not among this run's outcomes: {remark}")


class Run:
    """What `simulate` saw. Each question returns an `Estimate`, at 95% unless `level=` says otherwise.

    `std`, `quantile`, `min`, `max` and `mode` are those of the sample, as plain values with no interval.

    The interval of a chance, or of a mean of 0s and 1s, is Wilson's, so an event with no hits still gets an
    upper bound. The interval of any other mean is Student's, widened if the run is too short for its skew. If
    all the trials were alike, the interval allows for unseen outcomes as far away as the mechanic can reach,
    or one unit away for a function. Otherwise a mean knows only what came up, so a short run is confidently
    wrong where a rare jackpot carries the mean.

    >>> import oddsbook as ob
    >>> from oddsbook.games import o6
    >>> run = ob.simulate(o6.rule(), trials=100_000, seed=1)
    >>> run.trials, run.seed, 3.5 in run.mean(level=0.999), int(run.given("critical").counts.index.min())
    (100000, 1, True, 7)
    """

    def __init__(
        self,
        totals: Tally,
        throws: Tally | None = None,
        *,
        seed: int,
        tags: Sequence[Hashable] = (None,),
        names: Sequence[Hashable] = (),
        ranked: bool = False,
        bounds: Bounds | None = None,
        of_rule: bool = False,
        learned: bool = False,
        parts: int = 1,
    ) -> None:
        """Where the outcomes are not all whole numbers, `totals` holds their places in `names`.

        Names that are `ranked` are all that there can be, lowest first. The `tags` of a rule are all that
        there can be too, unless they were `learned` in play. Totals with fractions are counted in so many
        `parts` of 1.
        """
        self._totals = Tally.of(*totals)
        self._throws = None if throws is None else Tally.of(*throws)
        self._seed = seed
        self._tags = tuple(tags)
        self._names = tuple(names)
        self._scale = self._names if ranked else ()
        self._bounds = bounds
        self._of_rule = of_rule
        self._learned = learned
        self._parts = parts
        summed = Tally.of(totals.outcomes, 0, totals.counts)
        # These are Python's integers, whose sums cannot overflow.
        self._outcomes = self._named(summed)
        self._counts = summed.counts.tolist()
        self._below = [0, *accumulate(self._counts)]

    def _named(self, tally: Tally) -> list[Any]:
        """Return the outcome that each row of a tally stands for."""
        numbers = tally.outcomes.tolist()
        if self._parts > 1:
            return [as_outcome(Fraction(total, self._parts)) for total in numbers]
        return [self._names[place] for place in numbers] if self._names else numbers

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> Hashable:
        columns = (*self._totals, *(self._throws or ()))
        return self._seed, self._tags, self._names, self._parts, *(column.tobytes() for column in columns)

    @property
    def trials(self) -> int:
        """How many games were played."""
        return self._below[-1]

    @property
    def seed(self) -> int:
        """The seed that repeats this run, also where none was given."""
        return self._seed

    @property
    def counts(self) -> "pd.Series":
        """How often each outcome came up, lowest outcome first. One that never came up is not listed."""
        import pandas as pd

        kind = object if self._names or self._parts > 1 else None
        index = pd.Index(self._outcomes, kind, name="outcome", tupleize_cols=False)
        return pd.Series(self._counts, index, name="count")

    def table(self, level: float = 0.95) -> "pd.DataFrame":
        """Return each outcome's `count` and `share`, and the `low` and `high` ends of its interval."""
        table = self.counts.to_frame().assign(share=np.divide(self._counts, self.trials))
        table[["low", "high"]] = [wilson(hits, self.trials, level) for hits in self._counts]
        return table

    def plot(self, **options: Any) -> "Figure":
        """Return the shares as dots with their intervals. The options are those of `plots.distribution`."""
        from oddsbook import plots

        return plots.distribution(self, **options)

    def _numbers(self) -> list[Any]:
        """Return the outcomes, for a question that only numbers can answer."""
        if others := [name for name in self._names if not isinstance(name, Rational)]:
            raise OddsbookError(
                f"this needs outcomes that are numbers, and {quoted(others[0])} is not one. Ask exactly() or "
                "chance(test), or make numbers with map() or, from tuples, marginal()."
            )
        return self._outcomes

    def mean(self, level: float = 0.95) -> Estimate:
        """Estimate the mean outcome."""
        return sample_mean(self._numbers(), self._counts, level, self._bounds)

    def var(self, level: float = 0.95) -> Estimate:
        """Estimate the variance."""
        found = sample_covariance(self._numbers(), self._outcomes, self._counts, level)
        if len(self._outcomes) == 1 and self._bounds:
            # The unseen may lie as far off as the mechanic reaches.
            furthest = max(abs(end - self._outcomes[0]) for end in self._bounds)
            found = replace(found, high=unseen_chance(self.trials, level) * furthest * furthest)
        return replace(found, low=max(found.low, 0.0))

    def std(self) -> float:
        """Return the sample standard deviation of the outcomes: NaN after a single trial."""
        return math.sqrt(self.var().value)

    def min(self) -> Any:
        """Return the lowest outcome that came up."""
        return self._numbers()[0]

    def max(self) -> Any:
        """Return the highest outcome that came up."""
        return self._numbers()[-1]

    def mode(self) -> Any:
        """Return the outcome that came up most often, the first of them if several tie."""
        return self._outcomes[self._counts.index(max(self._counts))]

    def _between(self, low: float, high: float, level: float) -> Estimate:
        first = bisect_left(self._numbers(), _number(low))
        end = bisect_right(self._outcomes, _number(high))
        return chance_estimate(self._below[end] - self._below[first], self.trials, level)

    def _place(self, name: Hashable) -> int:
        if name not in self._names:
            raise OddsbookError(
                f"{quoted(name)} is not among this run's outcomes, {quoted(list(self._names))}."
            )
        return self._names.index(name)

    def at_least(self, outcome: Any, level: float = 0.95) -> Estimate:
        """Estimate the chance of `outcome` or more, among numbers, bands, or the members of an `Enum`."""
        if self._scale:
            return self._share(self._totals.outcomes >= self._place(outcome), level)
        return self._between(outcome, math.inf, level)

    def at_most(self, outcome: Any, level: float = 0.95) -> Estimate:
        """Estimate the chance of `outcome` or less."""
        if self._scale:
            return self._share(self._totals.outcomes <= self._place(outcome), level)
        return self._between(-math.inf, outcome, level)

    def _share(self, rows: NDArray[np.bool_], level: float) -> Estimate:
        return chance_estimate(self._totals.counts[rows].sum(), self.trials, level)

    def exactly(self, outcome: Any, level: float = 0.95) -> Estimate:
        """Estimate the chance of `outcome`.

        A name that never came up has 0 hits, even if it is misspelt.
        """
        if self._names:
            return self.chance([outcome], level)
        return self._between(outcome, outcome, level)

    def quantile(self, share: float | Fraction) -> Any:
        """Return the lowest outcome with at least `share` of the trials at or below it."""
        if not isinstance(share, Real) or not 0 <= share <= 1:
            raise OddsbookError(f"a quantile needs a share from 0 to 1, not {quoted(share)}.")
        return self._numbers()[bisect_left(self._below, share * self.trials, 1) - 1]

    def map(self, function: Callable[[Any], Hashable]) -> "Run":
        """Return the same trials, with `function` of each outcome as their outcome."""
        check_arguments(function, 1)
        results = (as_outcome(function(each), "the function's result") for each in self._outcomes)
        return run_of(results, self._counts, self._seed)

    def _column(self, place: int) -> list[Any]:
        if not all(isinstance(outcome, tuple) for outcome in self._outcomes):
            raise OddsbookError(
                "only outcomes that are tuples have places. Have the function return a tuple."
            )
        size = min(map(len, self._outcomes))
        place = whole(place, "the place in the tuples", -size, size - 1)
        return [outcome[place] for outcome in self._outcomes]

    def marginal(self, place: int) -> "Run":
        """Return the same trials, with one place of their tuples as the outcome. The first place is 0."""
        return run_of(self._column(place), self._counts, self._seed)

    def cov(self, first: int, second: int, level: float = 0.95) -> Estimate:
        """Estimate the covariance of two places of the tuples."""
        for place in (first, second):
            self.marginal(place)._numbers()
        return sample_covariance(self._column(first), self._column(second), self._counts, level)

    def _chosen(self, wanted: Any) -> tuple[NDArray[np.bool_], Tally | None]:
        """Return which rows of the totals are wanted, and the throws of those games if they can be told."""
        tags = (*self._tags, None)
        if self._of_rule:
            total_is_idle = self._learned and self._outcomes == [0]
            by_tag = means_tags(wanted, tags, self._learned, total_is_idle)
        else:
            by_tag = wanted is None and not self._names
        if by_tag:
            indexes = [tags.index(tag) for tag in as_tags(wanted) if self._has_tag(tag)]
            throws = self._throws and self._throws.where(np.isin(self._throws.tags, indexes))
            return np.isin(self._totals.tags, indexes), throws

        if not callable(wanted):
            listed = as_list(self._outcomes, wanted)
            wanted = [_exact(each if self._names else _number(each)) for each in listed]
        chosen = picked(set(self._outcomes), wanted, self._scale, _refuse)
        return np.array([each in chosen for each in self._named(self._totals)]), None

    def _has_tag(self, tag: Any) -> bool:
        """Say whether games may have this tag. An unknown one is a slip, unless the tags were learned."""
        if hashable(tag, "a tag") in {*self._tags, None}:
            return True
        known = [name for name in self._tags if name is not None]
        advice = f"Its tags are {quoted(known)}." if known else "It has no tags: ask exactly() or at_least()."
        if not self._learned:
            raise OddsbookError(f"no game of this run can end with the tag {quoted(tag)}. {advice}")
        warn_reading(
            f"no game of this run ended with the tag {quoted(tag)}. {advice} "
            "If that is no slip, list the tag in Rule(..., tags=[...])."
        )
        return False

    def chance(self, tag: Any, level: float = 0.95) -> Estimate:
        """Estimate the chance of an outcome that passes a test, or is the one given, or is in a list.

        On the run of a rule, one value is always a tag, and None is a stop without one. A list may hold tags.
        """
        rows, _ = self._chosen(tag)
        return self._share(rows, level)

    def given(self, tag: Any) -> "Run":
        """Return the part of this run whose games `chance(tag)` counts."""
        rows, throws = self._chosen(tag)
        if not rows.any():
            what = "an outcome that passes this test" if callable(tag) else quoted(tag)
            raise OddsbookError(f"none of the {self.trials:,} games ended with {what}. Play more trials.")
        totals = self._totals.where(rows)
        if self._names:
            return run_of(self._named(totals), totals.counts, self._seed, self._scale)
        return self._same_games(totals, throws, self._bounds, self._parts)

    def _same_games(
        self, totals: Tally, throws: Tally | None, bounds: Bounds | None, parts: int = 1
    ) -> "Run":
        return Run(
            totals,
            throws,
            seed=self._seed,
            tags=self._tags,
            bounds=bounds,
            of_rule=self._of_rule,
            learned=self._learned,
            parts=parts,
        )

    def endings(self) -> "Run":
        """Return the same games of a rule, with their tag as their outcome. None is a stop without one."""
        if not self._of_rule:
            raise OddsbookError(
                "only the run of a Rule has endings. For other outcomes, see counts or table()."
            )
        return run_of(self._row_tags(), self._totals.counts, self._seed)

    def _row_tags(self) -> list[Hashable]:
        return [self._tags[tag] for tag in self._totals.tags]

    def joint(self, bands: Mapping[Any, int | None] | None = None) -> "Run":
        """Return the same games of a rule, with the pair of their tag and their total, or its band."""
        totals = self._named(self._totals)
        pairs = zip(self._row_tags(), totals if bands is None else map(band_of(bands), totals), strict=True)
        return run_of(pairs, self._totals.counts, self._seed)

    def bands(self, tops: Mapping[Any, int | None]) -> "Run":
        """Return the same trials with the name of their band. `tops` gives each band's highest outcome."""
        return run_of(map(band_of(tops), self._numbers()), self._counts, self._seed, list(tops))

    def throws(self) -> "Run":
        """Return the same games of a rule, with the number of throws as their outcome."""
        if self._throws is None:
            raise OddsbookError(
                "only the run of a Rule counts its throws, in all and given a tag. Write the mechanic as a "
                "Rule, and tag the games to be asked about."
            )
        bounds = max(int(self._throws.outcomes[0]) - 1, 1), int(self._throws.outcomes[-1]) + 1
        return self._same_games(self._throws, self._throws, bounds)

    def _summary(self) -> tuple[str, list[tuple[str, str]]]:
        names = self._names or [tag for tag in self._tags if tag is not None]
        rows = []
        if not self._names:
            ends = (f"{end:,}" if type(end) is int else str(end) for end in (self.min(), self.max()))
            rows = [("outcomes", " to ".join(ends)), ("mean", repr(self.mean()))]
        rows += [(label(name), repr(self.chance(name))) for name in names[:_NAMES_SHOWN]]
        if (more := len(names) - _NAMES_SHOWN) > 0:
            rows.append(("...", f"and {more:,} more {'outcomes' if self._names else 'tags'}"))
        return f"Run of {several(self.trials, 'trial')}, seed {self._seed}", rows

    def __repr__(self) -> str:
        title, rows = self._summary()
        width = max(len(name) for name, _ in rows)
        return "\n".join([title, *(f"  {name:<{width}}  {text}" for name, text in rows)])

    def _repr_html_(self) -> str:
        title, rows = self._summary()
        left = 'style="text-align:left"'
        body = "".join(
            f"<tr><th {left}>{html.escape(name)}</th><td {left}>{text}</td></tr>" for name, text in rows
        )
        head = f'<thead><tr><th colspan="2" {left}>{title}</th></tr></thead>'
        return f'<table class="tex2jax_ignore mathjax_ignore">{head}<tbody>{body}</tbody></table>'


def run_of(outcomes: Iterable[Any], times: Iterable[int], seed: int, ranks: Sequence[Hashable] = ()) -> Run:
    """Return the run of outcomes of any kind, and the `times` that each came up. They may be listed twice.

    `ranks` lists all the names that there can be, lowest first, where they have such an order.
    """
    counts: Counter[Any] = Counter()
    for outcome, count in zip(outcomes, times, strict=True):
        counts[outcome] += count
    kind, *others = set(map(type, counts))
    if kind is int and not others:
        if abs(largest := max(counts, key=abs)) > MAX_TOTAL:
            raise too_large(f"the function returned {quoted(largest)}")
        return Run(Tally.of(list(counts), 0, list(counts.values())), seed=seed)
    if issubclass(kind, Enum) and not ranks and counts.keys() <= set(kind):
        ranks = list(kind)
    names = ranks or in_any_order(counts)
    tally = Tally.of(range(len(names)), 0, [counts[name] for name in names])
    return Run(tally, seed=seed, names=names, ranked=bool(ranks))
