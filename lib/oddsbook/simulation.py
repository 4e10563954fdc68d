"""Turns a rule, notation or a function into a run of the Monte-Carlo engine."""

import math
import warnings
from collections.abc import Callable
from functools import lru_cache
from numbers import Integral
from operator import add
from typing import Any, NamedTuple

import numpy as np

from oddsbook._support.progress import say
from oddsbook.errors import OddsbookError, OutOfReach, flag, quoted, whole
from oddsbook.exact import d, die
from oddsbook.exact.expressions import settle_doubts
from oddsbook.limits import MAX_TOTAL
from oddsbook.model.faces import check_arguments, in_any_order, is_die
from oddsbook.model.moves import Amount, amount
from oddsbook.montecarlo.parallel import checked_seed, checked_trials, run_chunks
from oddsbook.montecarlo.play_direct import Counts, DirectPlayer
from oddsbook.montecarlo.play_function import Caller
from oddsbook.montecarlo.results import Estimate, Run, normal_quantile, run_of
from oddsbook.montecarlo.tally import Tally, merge_counters, merge_tallies, tally_of
from oddsbook.notation.parser import parse
from oddsbook.rule import Go, Rule, Stop, description_of, has_open_tags

__all__ = ["simulate", "simulate_tail"]

DEFAULT_TRIALS = 100_000
DEFAULT_TRIALS_UNTIL = 10**10


def sampler(text: str, dialect: str | None = None) -> Any:
    """Return the work that plays `text` die by die, one chunk at a time. `simulate` is the way to run it.

    >>> from numpy.random import SeedSequence
    >>> outcomes, counts = sampler("2d2")(SeedSequence(1), 1000)
    >>> outcomes.tolist(), int(counts.sum())
    ([2, 3, 4], 1000)
    """
    expression = parse(text, dialect)
    settle_doubts(expression)
    from oddsbook.montecarlo.play_notation import Sampler

    return Sampler(expression)


class _Plan(NamedTuple):
    """What plays a chunk, what adds up two chunks' results, and what makes a run of their sum and a seed."""

    work: Any
    merge: Callable[[Any, Any], Any]
    read: Callable[[Any, int], Any]


class _Tallying:
    """The work of an expression's run: what its sampler counts, as a tally with no tags."""

    def __init__(self, sampler: Any) -> None:
        self._sampler = sampler
        self.chunk_size = sampler.chunk_size

    def __call__(self, seed: np.random.SeedSequence, trials: int) -> tuple[Tally, ...]:
        outcomes, counts = self._sampler(seed, trials)
        return (Tally(outcomes, np.zeros_like(outcomes), counts),)


def _function_plan(function: Callable[..., object], dice: object) -> _Plan:
    if dice is None:
        raise OddsbookError("a function needs the dice to call it with, as in dice=(pool(3, d(6)), d(8)).")
    given = dice if isinstance(dice, tuple | list) else [dice]
    dice = [die([int(x)]) if isinstance(x, Integral) else x for x in given]
    if others := [x for x in dice if not is_die(x)]:
        raise OddsbookError(
            f"each of dice= must be a Distribution, a Chances or a pool, not {quoted(others[0])}. Write "
            "dice('3d6') for notation, deck.deal(7) for cards, and for hands dice=(*deck.deal(2, 2), d(6))."
        )
    check_arguments(function, len(dice))
    return _Plan(Caller(function, dice), merge_counters, lambda met, seed: run_of(met, met.values(), seed))


@lru_cache(maxsize=1)
def _table_plan(rule: Rule) -> _Plan:
    """The last plan is kept, since one rule is often played with many seeds."""
    from oddsbook.montecarlo.play_rule import player_of

    table, parts = rule.machine().in_whole_units()

    def read(tallies: tuple[Tally, ...], seed: int) -> Run:
        bounds = None
        if not np.ptp(tallies[0].outcomes):  # Only the rule can tell whether there are other totals.
            from oddsbook.montecarlo.rare_events import total_bounds

            low, high = total_bounds(table)
            bounds = low / parts, high / parts
        return Run(
            *tallies,
            seed=seed,
            tags=table.tags,
            bounds=bounds,
            of_rule=True,
            learned=has_open_tags(rule),
            parts=parts,
        )

    return _Plan(player_of(table), merge_tallies, read)


def _direct_plan(rule: Rule) -> _Plan:
    own = description_of(rule)

    def read(counts: Counts, seed: int) -> Run:
        """The tags are sorted, since the chunks may have come in any order."""
        met = {tag for _, tag in counts.totals}
        tags = [*dict.fromkeys(own.tags), *in_any_order(met.difference(own.tags))]
        places = {tag: place for place, tag in enumerate(tags)}
        parts = math.lcm(*{total.denominator for total, _ in counts.totals})
        totals = tally_of(counts.totals, places, parts)
        throws = tally_of(counts.throws, places)
        return Run(totals, throws, seed=seed, tags=tags, of_rule=True, learned=True, parts=parts)

    return _Plan(DirectPlayer(own), _merge_counts, read)


def _merge_counts(a: Counts, b: Counts) -> Counts:
    return Counts(*map(merge_counters, a, b))


def _rule_plan(rule: Rule) -> _Plan:
    try:
        rule.machine()  # It checks on every call that the rule still moves as it did.
    except OutOfReach:
        plan = _direct_plan(rule)
        say("This rule is too large for a table, so it is played directly, as with direct=True.")
        return plan
    return _table_plan(rule)


def _plan(mechanic: object, dice: object, dialect: str | None, direct: bool) -> _Plan:
    if is_die(mechanic):
        raise OddsbookError(
            "a die or a pool is already the exact answer, so drawing from it would check nothing. Simulate "
            "its Rule or its notation, as in simulate('3d6'), or a function of it, as in "
            "simulate(sum, dice=pool(3, d(6))). For plain random numbers use sample(n, seed=)."
        )
    if isinstance(mechanic, Rule | str) and dice is not None:
        raise OddsbookError("dice= is for a function: a Rule or an expression brings its own dice.")
    if dialect is not None and not isinstance(mechanic, str):
        raise OddsbookError(
            "dialect= is for notation, such as '3d6!>5'. Leave it out for a Rule or a function."
        )
    if isinstance(mechanic, Rule):
        return _direct_plan(mechanic) if flag(direct, "direct") else _rule_plan(mechanic)
    if direct:
        raise OddsbookError("direct= is for a Rule. Notation and functions are always played die by die.")
    if isinstance(mechanic, str):
        work = sampler(mechanic, dialect)
        return _Plan(
            _Tallying(work), merge_tallies, lambda tallies, seed: Run(*tallies, seed=seed, bounds=work.bounds)
        )
    if callable(mechanic):
        return _function_plan(mechanic, dice)
    raise OddsbookError(
        f"simulate plays a Rule, notation such as '3d6', or a function with dice=, not {quoted(mechanic)}."
    )


def _budget(trials: int | None, until: object) -> int:
    if until is not None and not callable(until):
        raise OddsbookError(
            f"until= takes a function that says when to stop, not {quoted(until)}. "
            "For example: until=lambda run: run.mean().half_width <= 0.01."
        )
    if trials is None:
        return DEFAULT_TRIALS if until is None else DEFAULT_TRIALS_UNTIL
    return checked_trials(trials)


def _play(plan: _Plan, until: Callable[[Any], object] | None, trials: int, seed: int, **how: Any) -> Any:
    """Run the chunks, and read their sum. Warn if the trials run out before `until` is satisfied."""
    work, merge, read = plan
    enough = None if until is None else lambda so_far: until(read(so_far, seed))
    sums = run_chunks(work, trials, seed=seed, chunk_size=work.chunk_size, merge=merge, until=enough, **how)
    result = read(sums, seed)
    if until is not None and not until(result):
        warnings.warn(f"until= was still not satisfied after {trials:,} trials. Allow more.", stacklevel=3)
    return result


def simulate(
    mechanic: Rule | str | Callable[..., object],
    trials: int | None = None,
    *,
    seed: int | None = None,
    dice: object = None,
    until: Callable[[Run], object] | None = None,
    workers: int | None = None,
    executor: object = None,
    dialect: str | None = None,
    direct: bool = False,
) -> Run:
    """Play a rule, an expression, or a function of `dice` (a pool arrives sorted), and count what comes up.

    A `seed` gives the same counts for any number of `workers` (threads: by default one for each core, and one
    in all for Python code) and any `executor` (a `concurrent.futures.Executor` or a Dask `Client`).

    `trials` is 100,000 unless given. With `until`, it is a cap, and the run ends once `until(run)` holds.
    `dialect` reads another roller's notation, as in `dice`.

    A rule is first read into a table, from which compiled code plays it. With `direct=True` it is played by
    calling its `step` at every throw, which is slower but serves any number of states. A rule that is too
    large for a table is played so unasked. The two ways give different counts for one seed.

    A function is given a face for each die in `dice`, and a sorted tuple for each pool or hand. Hands of one
    `deal` share a shuffle. It returns a whole number, a truth value, a name, a tuple, or a die, which is then
    thrown. A bare die or pool is refused as the mechanic, since drawing from its exact chances would check
    nothing. For random numbers, use its `sample`.

    `seed` is a whole number from 0. Without one, a fresh seed is drawn, and kept in `run.seed`. Another
    version of NumPy may give other counts for the same seed.

    `until` is asked after each of the first eight chunks of trials, and then whenever the run has grown by an
    eighth. The cap is 10¹⁰ trials unless `trials` is given, and reaching it draws a warning. Stop on the
    width of an interval, and never on its value.

    A run that was played directly knows only the tags that came up. Any other tag has no hits, and draws a
    warning unless the rule's `tags` lists it.

    Memory does not grow with `trials`. A progress bar appears after two seconds, unless `TQDM_DISABLE=1` is
    set, and Ctrl-C ends the run.

    >>> run = simulate("2d6", trials=10**6, seed=1)
    >>> 1 / 6 in run.exactly(7, level=0.999)
    True
    >>> simulate("2d6", seed=1, until=lambda run: run.mean().half_width <= 0.002).mean().half_width <= 0.002
    True
    """
    trials = _budget(trials, until)
    seed = checked_seed(seed)
    plan = _plan(mechanic, dice, dialect, direct)
    if isinstance(plan.work, Caller | DirectPlayer) and workers is None and executor is None:
        workers = 1  # Python code gains nothing from threads, and may not be safe in them.
    return _play(plan, until, trials, seed, workers=workers, executor=executor)


@lru_cache(maxsize=1)
def _tilted(rule: Rule, sign: int, end: Amount) -> Any:
    """Return the work for a tail. The last one is kept, as for a rule."""
    from oddsbook.montecarlo.rare_events import TailPlayer

    table, parts = rule.machine().in_whole_units()
    goal = whole(math.ceil(sign * end * parts), "the total where the tail starts", -MAX_TOTAL, MAX_TOTAL)
    return TailPlayer(table, sign, goal)


def simulate_tail(
    rule: Rule,
    *,
    at_least: Amount | None = None,
    at_most: Amount | None = None,
    trials: int | None = None,
    seed: int | None = None,
    level: float = 0.95,
    until: Callable[[Estimate], object] | None = None,
    workers: int | None = None,
    executor: object = None,
) -> Estimate:
    """Estimate the chance that a rule's total is `at_least` or `at_most` some value, however rare that is.

    The rule is played with loaded dice, chosen without the exact answer, and each game is weighted to undo
    that. A chance below 1e-300 is given as 0, with that bound. The other arguments are as for `simulate`.

    >>> from oddsbook.games import o6
    >>> print(f"{simulate_tail(o6.rule(), at_least=60, trials=10**5, seed=1):.0e}")
    9e-18
    """
    from oddsbook.montecarlo.rare_events import SMALLEST_CHANCE

    if not isinstance(rule, Rule):
        raise OddsbookError(
            f"simulate_tail loads the die of a Rule, and {quoted(rule)} is not one. Write the mechanic as a "
            "Rule, or ask the exact engine, as in dice('3d6!').at_least(60)."
        )
    if (at_least is None) == (at_most is None):
        raise OddsbookError("say which tail to estimate, with either at_least= or at_most=.")
    sign, end = (1, at_least) if at_most is None else (-1, at_most)
    trials = _budget(trials, until)
    seed = checked_seed(seed)
    normal_quantile(level)
    rule.machine()  # It checks on every call that the rule still moves as it did.
    work = _tilted(rule, sign, amount(end, "the total where the tail starts"))
    if work.negligible:
        return Estimate(0.0, 0.0, SMALLEST_CHANCE, level, kind="chance")
    plan = _Plan(work, add, lambda sums, _seed: work.estimate(sums, level))
    return _play(plan, until, trials, seed, workers=workers, executor=executor)


def compile_kernels() -> None:
    """Compile what `simulate` and `simulate_tail` need into the cache, so that a first run starts at once."""

    def step(state: int, face: int) -> Go | Stop:
        return Go(face) if state == 1 and face > 1 else Stop(face)

    for thrown in (d(6), die({1: 10**9, 2: 1}), lambda state: die({1: 10**9, 2: state})):
        simulate(Rule(thrown, 1, step), 100)
    simulate("3d6", 100)
