"""Two generators from the sources, kept for study. No simulation in oddsbook draws from them."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal

from oddsbook.errors import OddsbookError, as_text, quoted, whole

__all__ = ["CalculatorRandom", "TclRandom"]

TEN_DIGITS = Context(prec=10, rounding=ROUND_HALF_UP)


class TclRandom(Iterator[float]):
    """Park and Miller's generator, x → 16807·x mod (2³¹ − 1), bit for bit as Tcl's `rand()`.

    Tcl's `srand(seed)` returns a number too. That is the first one here.

    >>> rand = TclRandom(534769070)
    >>> next(rand), next(rand)
    (0.30021033962267, 0.635178038214882)
    """

    MULTIPLIER = 16807
    MODULUS = 2**31 - 1
    # Zero would stay zero for ever, so Tcl flips these bits in a seed that amounts to it.
    _RESCUE = 123459876

    def __init__(self, seed: int) -> None:
        self.state = whole(seed, "the seed") & self.MODULUS
        if self.state in (0, self.MODULUS):
            self.state ^= self._RESCUE

    def __next__(self) -> float:
        self.state = self.state * self.MULTIPLIER % self.MODULUS
        return self.state * (1.0 / self.MODULUS)  # Dividing would now and then differ in the last bit.


class CalculatorRandom(Iterator[Decimal]):
    """The HP-41 games' generator, x → FRC(9821·x + 0.211327), with each step rounded to ten digits.

    The seed is at least 0 and below 1. A float stands for the digits that it prints as.

    >>> rand = CalculatorRandom("0.5")
    >>> next(rand), next(rand)
    (Decimal('0.711327'), Decimal('0.153794'))
    """

    MULTIPLIER = Decimal(9821)
    INCREMENT = Decimal("0.211327")

    def __init__(self, seed: str | float | Decimal) -> None:
        try:
            self.state = TEN_DIGITS.create_decimal(as_text(seed).strip())
            is_valid = 0 <= self.state < 1
        except ArithmeticError:
            is_valid = False
        if not is_valid:
            raise OddsbookError(
                "the calculator draws numbers from 0 up to 1, such as 0.5, "
                f"so its seed must be at least 0 and below 1, not {quoted(seed)}."
            )

    def __next__(self) -> Decimal:
        product = TEN_DIGITS.multiply(self.state, self.MULTIPLIER)
        self.state = TEN_DIGITS.remainder(TEN_DIGITS.add(product, self.INCREMENT), 1)
        return self.state
