"""Any function of a throw, worked out over the different hands that can fall and not their orders."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import starmap
from math import prod
from operator import itemgetter
from typing import Any

from oddsbook.errors import OddsbookError, OutOfReach, quoted
from oddsbook.exact.chances import Answer, mixture
from oddsbook.exact.distribution import as_distribution
from oddsbook.exact.pools.kept_hands import Throw
from oddsbook.exact.pools.pool import Pool
from oddsbook.limits import MAX_LISTED_DEALS, MAX_LISTED_THROWS
from oddsbook.model.faces import check_arguments, checked_result, is_die
from oddsbook.model.one_deal import from_dice
from oddsbook.model.throwable import is_dealt
from oddsbook.model.watching import watching_for_random


def apply(function: Callable[..., Any], *dice: Any) -> Answer:
    """Return the chances of what `function` gives for one throw of each argument.

    A die arrives as its outcome, and a pool as a tuple of its kept dice, lowest first. Hands of one deal
    share no card, and may be passed as the tuple that `deal` returns. The function returns a whole number,
    True or False, a name, a tuple, or a die, which is then thrown. It is called once for each different
    throw, so it must not depend on anything else. `simulate(function, dice=...)` plays the same function.

    Within a pool's tuple, bands stand in their own order, and other text in the order of the alphabet.
    Objects with no order are listed by their `repr`, which does not rank them.

    An endless die is refused, and so are more throws than the limit. Large finite pools can go to `fold`, and
    `simulate` takes any size. A function that draws from `random` or `numpy.random` is refused.

    >>> from oddsbook import d, pool
    >>> apply(lambda dice: dice[0] == dice[1], pool(2, d(6))).exactly(1)
    Fraction(1, 6)
    """
    if not callable(function):
        raise OddsbookError(
            f"apply takes a function and then its dice, but was first given {quoted(function)}."
        )
    dice = tuple(x if is_die(x) else as_distribution(x, "each die for apply") for x in spread(dice))
    check_arguments(function, len(dice))
    sources, arrange = falling_together(dice)
    try:
        _check_number(sources)
    except OutOfReach as error:
        if not all(x.is_finite for x in dice):
            raise
        advice = (
            "ob.fold goes through pools face by face, and lists no throws. Or use simulate for an estimate."
        )
        raise OutOfReach(error.reason, advice) from None

    def results() -> dict[Any, int]:
        throws = reduce(_joined, starmap(_throws, sources)) if sources else [((), 1)]
        if arrange:
            throws = ((arrange(throw), ways) for throw, ways in throws)
        found: Counter[Any] = Counter()
        for throw, ways in throws:
            found[checked_result(function(*throw), throw)] += ways
        return found

    answer = mixture(watching_for_random(results, "this function"))
    return from_dice(answer, [first for first, *_ in sources])


def spread(dice: Iterable[Any]) -> tuple[Any, ...]:
    """Return the arguments, with the tuple of hands that `deal` gives spread out among them."""
    return tuple(part for x in dice for part in (x if _are_hands(x) else [x]))


def _are_hands(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) > 0 and all(map(is_dealt, value))


def falling_together(dice: Sequence[Any]) -> tuple[list[list[Any]], Callable[[Any], Any] | None]:
    """Group the hands of each deal, and leave every other argument alone in its group.

    If that moves any, also return the function that puts a value for each back in the arguments' order.
    """
    together: dict[Any, list[int]] = {}
    for place, x in enumerate(dice):
        together.setdefault(x.deal if is_dealt(x) else place, []).append(place)
    order = [place for places in together.values() for place in places]
    arrange = None if order == sorted(order) else itemgetter(*map(order.index, range(len(dice))))
    return [[dice[place] for place in places] for places in together.values()], arrange


def _check_number(sources: list[list[Any]]) -> None:
    number = prod(
        x._count_throws(*others) if isinstance(x, Pool) else len(x.formal_weights()) for x, *others in sources
    )
    limit = MAX_LISTED_DEALS if any(is_dealt(x) for x, *_ in sources) else MAX_LISTED_THROWS
    if number > limit:
        raise OutOfReach(f"these can fall in {number:,} different ways, and the limit is {limit:,}.")


def _throws(x: Any, *others: Any) -> Iterable[Throw]:
    """Yield the ways in which one die, one pool or the hands of one deal can fall."""
    if isinstance(x, Pool):
        return x._throws(*others)
    return (((outcome,), weight) for outcome, weight in x.formal_weights().items())


def _joined(throws: Iterable[Throw], more: Iterable[Throw]) -> Iterable[Throw]:
    listed = list(more)
    return ((first + second, a * b) for first, a in throws for second, b in listed)
