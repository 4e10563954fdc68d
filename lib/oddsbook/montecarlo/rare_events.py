"""The chance of a rare total, by importance sampling: load the dice, and weight each game to undo that.

The loading is exponential tilting (Siegmund, 1976). A tilt θ favours each whole game by the factor
exp(θ · total). State by state, that means throwing face f with a chance in proportion to
p(f) · exp(θ · add + promise(next state)), where a state's promise is the logarithm of the mean of
exp(θ · what is still to be added). All of this is in floating point and only steers the dice: the estimate is
unbiased whatever it finds.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from oddsbook.errors import OddsbookError
from oddsbook.limits import MAX_TILT_WORK
from oddsbook.model.transitions import Transitions
from oddsbook.montecarlo.play_rule import Moves, RaggedPlayer, moves_of
from oddsbook.montecarlo.results import Bounds, Estimate, unseen_chance, wilson
from oddsbook.montecarlo.tally import Floats, Ints

SMALLEST_CHANCE = 1e-300

_TILTS_TRIED = 200
_NEWTON_STEPS = 24
_NEAR_ENOUGH = 0.05  # Standard deviations between the tilted mean and the goal.
_LOOK_AHEAD = 32
_LOOK_AHEAD_MOVES = 10**6


class Tilt(NamedTuple):
    """The `chances` of each state's faces under the tilt `theta`, and the total's mean and spread then."""

    theta: float
    promise: Floats
    chances: Floats
    mean: float
    spread: float

    def log_bound(self, goal: int) -> float:
        """Return Chernoff's bound on the chance of `goal` or more, as a logarithm."""
        return self.promise[0] - self.theta * goal


def _after(moves: Moves, values: NDArray[Any], at_stop: float = 0) -> NDArray[Any]:
    """Return, for each move, the value of the state that follows, or `at_stop` if none does."""
    return np.append(values, at_stop)[np.maximum(moves.targets, -1)]


def _by_state(moves: Moves, values: NDArray[Any]) -> NDArray[Any]:
    """Return, for each state, the sum of the values of its moves."""
    return np.add.reduceat(values, moves.starts[:-1])


def _graph(moves: Moves, weights: Floats | float = 1.0) -> sparse.csc_matrix:
    """Return the weight of the moves from each state to each other.

    Unlike a `csc_array`, it has the 32-bit indexes that older SciPy needs.
    """
    going = moves.targets >= 0
    pairs = moves.states[going], moves.targets[going]
    return sparse.csc_matrix(((going * weights)[going], pairs), (moves.size, moves.size))


def _solving_order(moves: Moves) -> Ints:
    """Order the states so that elimination stays sparse, having checked that it will."""
    graph = _graph(moves)
    graph = graph + graph.T + sparse.identity(moves.size)

    def work(order: Ints) -> float:
        earliest = np.minimum.reduceat(np.argsort(order)[graph.indices], graph.indptr[:-1])
        front = np.cumsum(np.bincount(earliest, minlength=moves.size) - 1.0)
        return float(front @ front)

    order = min(reverse_cuthill_mckee(graph, symmetric_mode=True), np.arange(moves.size)[::-1], key=work)
    if work(order) > MAX_TILT_WORK:
        raise OddsbookError(
            f"this rule's {moves.size:,} states are too tangled to choose a tilt: each solve would take "
            f"about {work(order):.0e} steps, and the limit is {MAX_TILT_WORK:.0e}. Keep less in the state, "
            "or use simulate."
        )
    return order


def _summing(moves: Moves, chances: Floats, order: Ints) -> Callable[[Floats], Floats]:
    """Return the function that sums a value over the states that a game visits: the mean, from each state."""
    place = np.argsort(order)
    renumbered = moves._replace(states=place[moves.states], targets=_after(moves, place, at_stop=-1))
    matrix = sparse.identity(moves.size, format="csc") - _graph(renumbered, chances)
    factors = splu(matrix, permc_spec="NATURAL", diag_pivot_thresh=0)
    return lambda values: factors.solve(values[order])[place]


def _tilt(moves: Moves, log_chances: Floats, order: Ints, theta: float, promise: Floats) -> Tilt | None:
    """Improve a guess at the promises by Newton's method. Return None if tilted games would not end."""
    starts, states, _, adds = moves
    for _ in range(_NEWTON_STEPS):
        scores = log_chances + theta * adds + _after(moves, promise)
        best = np.maximum.reduceat(scores, starts[:-1])
        chances = np.exp(scores - best[states])
        sums = _by_state(moves, chances)
        chances /= sums[states]
        try:
            summed = _summing(moves, chances, order)
        except RuntimeError:  # The matrix is singular.
            return None
        change = summed(best + np.log(sums) - promise)
        largest = np.abs(change).max()
        if np.isnan(largest) or largest > 1e12:
            return None
        promise = promise + change
        if largest < 1e-6:
            mean = summed(_by_state(moves, chances * adds))
            surprise = adds + _after(moves, mean) - mean[states]
            variance = summed(_by_state(moves, chances * surprise**2)).item(0)
            return Tilt(theta, promise, chances, mean.item(0), variance**0.5) if variance >= 0 else None
    return None


def _choose_tilt(moves: Moves, log_chances: Floats, goal: int) -> Tilt:
    """Return the tilt under which the mean total is `goal`, or no tilt if it is that high already.

    That tilt makes Chernoff's bound least. The search also ends once the bound is below `SMALLEST_CHANCE`.
    """
    order = _solving_order(moves)
    best = _tilt(moves, log_chances, order, 0.0, np.zeros(moves.size))
    if best is None:
        raise OddsbookError(
            "this rule's games are too long to choose a tilt in floating point. Make it stop sooner, or ask "
            "the exact engine: rule.total().at_least(...)."
        )
    first = 1 / max(float(np.abs(moves.adds).max()), 1)
    too_far = math.inf
    for _ in range(_TILTS_TRIED):
        short = goal - best.mean
        if short <= _NEAR_ENOUGH * best.spread or best.log_bound(goal) < math.log(SMALLEST_CHANCE):
            break
        # Newton's step, at most a doubling, and never past the middle of what is still open.
        step = min(
            best.theta + first, (too_far - best.theta) / 2, short / max(best.spread**2, SMALLEST_CHANCE)
        )
        if step <= best.theta * 1e-14:
            break
        tilt = _tilt(moves, log_chances, order, best.theta + step, best.promise)
        if tilt is None or tilt.mean - goal > _NEAR_ENOUGH * min(tilt.spread, short):
            too_far = best.theta + step
        else:
            best = tilt
    return best


def _reached(graph: sparse.spmatrix, sources: Ints) -> NDArray[np.bool_]:
    """Return the states that can be reached from any of `sources`, themselves included."""
    return np.isfinite(dijkstra(graph, indices=np.unique(sources), min_only=True))


def _highest_totals(moves: Moves) -> Floats:
    """Return a bound on the total with which a game can arrive in each state."""
    _, states, targets, adds = moves
    going = targets >= 0
    highest = np.full(moves.size, -np.inf)
    highest[0] = 0
    for _ in range(min(moves.size, max(_LOOK_AHEAD, _LOOK_AHEAD_MOVES // len(going)))):
        before = highest.copy()
        np.maximum.at(highest, targets[going], (before[states] + adds)[going])
    return np.where(_reached(_graph(moves), np.flatnonzero(highest > before)), np.inf, highest)


def total_bounds(table: Transitions) -> Bounds:
    """Return what no total of a rule lies outside. The bounds may be wide, never narrow."""

    def highest(moves: Moves) -> float:
        totals = _highest_totals(moves)[moves.states] + moves.adds
        return float(totals[moves.targets < 0].max())

    return -highest(moves_of(table, -1)), highest(moves_of(table))


class TailPlayer:
    """The work of a run for the chance that `sign * total >= goal`."""

    chunk_size = 1 << 14

    def __init__(self, table: Transitions, sign: int, goal: int) -> None:
        moves = moves_of(table, sign)
        starts, states, _, adds = moves
        log_chances = np.array([math.log(weight) for die in table.dice for weight in die.values()])
        log_chances -= np.array([math.log(sum(die.values())) for die in table.dice])[states]
        tilt = _choose_tilt(moves, log_chances, goal)

        # The costs undo the chances that are really used: whole-number weights, none of them 0.
        loaded = (tilt.chances * 2.0**53).astype(np.int64) + 1
        costs = log_chances - np.log(loaded / _by_state(moves, loaded)[states])
        dice = [tuple(loaded[first:end].tolist()) for first, end in pairwise(starts)]
        # A game is settled once it is short of the goal and cannot rise, or past it and cannot fall.
        lost, sure = (~_reached(_graph(moves).T, states[can]) for can in (adds > 0, adds < 0))
        self._player = RaggedPlayer(moves, dice, (costs, np.column_stack([lost, sure]), goal))
        self._goal = goal

        # A game's weight is at most Chernoff's bound, less the promise of the state in which it is cut short.
        highest = _highest_totals(moves)
        np.minimum(highest, goal - 1, out=highest, where=sure & (goal > 0))
        scoring = (highest[states] + adds >= goal) & _after(moves, sure, at_stop=True)
        least_promise = _after(moves, tilt.promise)[scoring].min(initial=np.inf)
        self._log_heaviest = tilt.log_bound(goal) - least_promise
        self.negligible = self._log_heaviest < math.log(SMALLEST_CHANCE)  # Then play has no point.

    def __call__(self, seed: np.random.SeedSequence, games: int) -> NDArray[np.object_]:
        """Return the games, and the sums of their weights and squares: fractions add up in any order."""
        (_, totals, _), log_weights = self._player.play(np.random.default_rng(seed), games)
        weights = np.exp(log_weights[totals >= self._goal] - self._log_heaviest)
        return np.array([games, Fraction(weights.sum()), Fraction(np.square(weights).sum())])

    def estimate(self, sums: NDArray[np.object_], level: float) -> Estimate:
        """Return the mean weight, with an interval that stays honest when few games reach the goal.

        It is Wilson's, for the hits of equal weight that have the same sum and sum of squares. Its top also
        allows for games of the heaviest possible weight that are too rare to have come up.
        """
        games, total, squares = sums
        share = float(total / games)
        low = high = 0.0
        if squares:
            each = squares / total
            low, high = (float(each) * end for end in wilson(min(float(total / each), games), games, level))
        high = max(high, share + (1 - share) * unseen_chance(games, level))
        heaviest = math.exp(self._log_heaviest)
        low, value, high = (min(heaviest * x, 1.0) for x in (min(low, share), share, high))
        return Estimate(value, low, high, level, games, kind="chance")
