"""Two kinds of total that a plain `Distribution` cannot stand for."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import NoReturn

from oddsbook.errors import OutOfReach, whole
from oddsbook.exact.chains.absorbing import Chain, Goal, Summary
from oddsbook.exact.distribution import Distribution, Faces, Moment
from oddsbook.exact.generating_function import Law
from oddsbook.model.picking import as_list

_SOON = 64  # So many throws are sooner followed one by one than the whole law is solved.


class Moments(Summary):
    """A total of which only the mean and the variance can be had. Any other question gets the `refusal`."""

    def __init__(self, chain: Chain, start: int, goal: Goal, refusal: OutOfReach) -> None:
        super().__init__(chain, start, goal)
        self._refusal = refusal

    def _refuse(self, *_others: object) -> NoReturn:
        raise OutOfReach(self._refusal.reason, self._refusal.advice)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __rmatmul__ = __neg__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(Distribution, name):
            raise AttributeError(f"this total has no {name!r}: it answers mean, var and std")
        self._refuse()

    def __repr__(self) -> str:
        try:
            return f"<A total with the mean {self.mean()}. It answers mean, var and std>"
        except OutOfReach as refusal:
            return f"<A total whose mean is out of reach: {refusal}>"


class Throws(Distribution):
    """The number of throws in a game. The chance of a short game needs only a look at the first throws."""

    __slots__ = ("_over_within",)

    def __init__(
        self, law: Callable[[], Law], moments: tuple[Moment, Moment], over_within: Callable[[int], Fraction]
    ) -> None:
        super().__init__(law, moments)
        self._over_within = over_within

    def at_most(self, outcome: int) -> Fraction:
        throws = max(self._outcome(outcome), 0)
        if throws > _SOON or isinstance(self._law, Law):
            with suppress(OutOfReach):
                return super().at_most(throws)
        return self._over_within(throws)

    def at_least(self, outcome: int) -> Fraction:
        return 1 - self.at_most(self._outcome(outcome) - 1)

    def exactly(self, outcome: int) -> Fraction:
        if isinstance(self._law, Law):
            return super().exactly(outcome)
        return self.at_most(outcome) - self.at_most(self._outcome(outcome) - 1)

    pmf = exactly
    cdf = at_most

    def chance(self, faces: Faces) -> Fraction:
        if callable(faces) or (isinstance(faces, range) and len(faces[: _SOON + 1]) > _SOON):
            return super().chance(faces)
        return sum(map(self.exactly, set(as_list((), faces))), Fraction(0))

    def pmfs(self, low: int, high: int) -> list[Fraction]:
        if whole(high, "an outcome") > _SOON or whole(low, "an outcome") < -_SOON:
            return super().pmfs(low, high)
        return [self.exactly(throws) for throws in range(low, high + 1)]
