"""Questions that carry a state along the sweep through the faces, for one pool or several."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from math import comb, factorial, prod
from typing import Any

from flint import fmpq, fmpq_poly

from oddsbook.errors import OddsbookError, quoted
from oddsbook.exact import timings
from oddsbook.exact.chances import Answer, mixture
from oddsbook.exact.cost import check_work
from oddsbook.exact.pools.sweep import Budget, Cards, Layer, Move, Supply
from oddsbook.model.faces import as_outcome, check_arguments, is_die
from oddsbook.model.watching import cannot_change, watching_for_changes, watching_for_random

Step = Callable[..., Hashable]


def folded(step: Step, start: Hashable, supplies: Sequence[Supply], falling: bool = False) -> Answer:
    """Return the chances of the last state. One that is a die is thrown."""
    states = watching_for_random(lambda: last_states(step, start, supplies, falling), "this step")
    results: Counter[Any] = Counter()
    for state, ways in states.items():
        results[state if is_die(state) else as_outcome(state, "a fold's last state")] += ways
    return mixture(results)


def check_step(step: Step, pools: int) -> None:
    """Refuse what cannot be the step of a fold over so many pools."""
    if not callable(step):
        raise OddsbookError(f"fold takes step(state, face, count), then a start, not {quoted(step)}.")
    wanted = "three arguments: the state, a face and its count"
    if pools > 1:
        wanted = f"the state, a face, and a count for each of the {pools} pools"
    check_arguments(step, 2 + pools, wanted)


def last_states(
    step: Step, start: Hashable, supplies: Sequence[Supply], falling: bool = False
) -> dict[Any, int]:
    """Return the weight of each state that `step(state, face, *counts)` ends in. All have the same faces."""
    budget = Budget()
    bits = sum(supply.bits() for supply in supplies)
    reached: dict[Any, dict[Any, int]] = {}  # By what is left of each supply, the weight of each state.
    sweeps = [_layers(supply if falling else supply.turned(), budget) for supply in supplies]
    for done, turns in enumerate(zip(*sweeps, strict=True)):
        faces, layers = zip(*turns, strict=True)
        reached = reached or {tuple(left for (left,) in layers): {_hashable(start): 1}}
        seconds = sum(
            prod(map(len, _moves(layers, lefts))) * timings.folding(len(states), bits)
            for lefts, states in reached.items()
        )
        budget.spend(seconds, len(supplies[0].faces) - done)
        reached = _stepped(step, faces[0], reached, layers)
    return next(iter(reached.values()), {start: 1})


def _layers(supply: Supply, budget: Budget) -> Iterator[tuple[Any, Layer]]:
    """Yield the supply's layers. If they are far smaller from the other end, find those and come back."""
    turned = supply.turned()
    if supply.breadth() <= 2 * turned.breadth():
        yield from supply.layers(budget)
        return
    for face, layer in reversed(list(turned.layers(budget))):
        back = defaultdict(list)
        for left, moves in layer.items():
            for counts, rest, ways in moves:
                back[rest].append((counts, left, ways))
        yield face, back


def _moves(layers: Sequence[Layer], lefts: Any) -> Iterator[list[Move]]:
    return map(dict.__getitem__, layers, lefts)


def _joined(moves: list[Any], more: list[Move]) -> list[Any]:
    return [(counts + own, (*rests, rest), a * b) for counts, rests, a in moves for own, rest, b in more]


def _stepped(step: Step, face: Any, reached: dict[Any, Any], layers: Sequence[Layer]) -> dict[Any, Any]:
    """Take every state through one face. `step` is called once for each state and counts."""
    if not all(map(cannot_change, set().union(*reached.values()))):
        step = watching_for_changes(step, "this step")
    answers: dict[Any, dict[Any, Any]] = defaultdict(dict)
    following: dict[Any, dict[Any, int]] = defaultdict(dict)
    for lefts, states in reached.items():
        for counts, rests, ways in reduce(_joined, _moves(layers, lefts), [((), (), 1)]):
            known = answers[counts]
            results = following[rests]
            for state, weight in states.items():
                after = known.get(state)
                if after is None:
                    after = known[state] = _hashable(step(state, face, *counts))
                results[after] = results.get(after, 0) + weight * ways
    return following


def _hashable(state: Any) -> Any:
    try:
        hash(state)
    except TypeError:
        raise OddsbookError(f"a fold's state must be hashable, not {quoted(state)}. Use a tuple.") from None
    return state


def largest_set(supply: Supply) -> dict[int, fmpq]:
    """Return the chance of each size of the largest set, for like dice or a deck, with nothing dropped.

    The throws with no set above k are counted by a product over the faces: of an exponential series for dice,
    and of a binomial one for cards, each cut off after its k-th power (Flajolet and Sedgewick, Analytic
    Combinatorics, section II.3.2). Only one face can take more than half, so those sizes need no product.
    """
    (size,) = supply.counts
    (weights,) = supply.kinds
    dealt = isinstance(supply, Cards)
    alike = Counter(weights.values())
    whole = sum(weights.values())
    half = min(size // 2, max(alike) if dealt else size)
    squarings = sum(number.bit_length() + 1 for number in alike.values())
    seconds = half * squarings * timings.multiplying(size, supply.bits()) * 1.5
    check_work(seconds, "this pool is too large for its sets to be counted")

    def term(weight: int, count: int) -> fmpq:
        return fmpq(comb(weight, count)) if dealt else fmpq(weight**count, factorial(count))

    series = {weight: fmpq_poly([term(weight, n) for n in range(half + 1)]) for weight in alike}
    throws = term(whole, size)
    below = fmpq(0)
    chances = {}
    for most in range(half + 1):
        ways = fmpq_poly([1])
        for weight, number in alike.items():
            ways = ways.mul_low(series[weight].truncate(most + 1).pow_trunc(number, size + 1), size + 1)
        chances[most] = (ways[size] - below) / throws
        below = ways[size]
    for most in range(size // 2 + 1, size + 1):
        chances[most] = (
            sum(n * term(w, most) * term(whole - w, size - most) for w, n in alike.items()) / throws
        )
    return chances
