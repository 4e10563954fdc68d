"""The evaluator that solves: an expression becomes its exact distribution.

Every roll is planned before the heavy work on any is begun, so that too much is refused at once.
"""

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from flint import fmpq_poly

from oddsbook.errors import OutOfReach
from oddsbook.exact import Distribution, d, highest, lowest, timings
from oddsbook.exact.cost import check_seconds, check_size
from oddsbook.exact.distribution import law_of
from oddsbook.exact.generating_function import Law, added_up, certain
from oddsbook.exact.pools.finite_ranks import highest_alike
from oddsbook.exact.pools.hands import Hand, Together, bulk, sum_of
from oddsbook.exact.pools.modifiers import Modified, law_of_die
from oddsbook.notation.bounds import reach
from oddsbook.notation.messages import pointed, refusal
from oddsbook.notation.parser import parse
from oddsbook.notation.tree import Call, Comparison, Expression, Keep, Node, Number, Roll, loose, operands

_FUNCTIONS: dict[str, Callable[..., Distribution]] = {
    "-": operator.neg,
    "abs": abs,
    "max": highest,
    "min": lowest,
}
_DOUBTS = {
    "divisor": ("this divides by something that {} be 0.", "Keep it from 0, as in d20 / max(1, d6 - 3)."),
    "number": ("this number of dice {} be negative.", "Give it a floor, as in (max(0, d6 - 3))d6."),
}
_EVERYDAY = re.compile(r"(?P<count>[1-9])?d(?P<sides>\d+)(kh(?P<kept>[1-9]))?(?P<bonus>[+-][0-9]{1,3})?")
_EVERYDAY_DICE = {str(sides): law_of(d(sides)) for sides in (4, 6, 8, 10, 12, 20)}
_SHORT = 200  # In a longer text no part is left unbuilt, since the unbuilt parts would nest too deeply.
_FEW_TERMS = 100  # Arithmetic on so few is quicker to do than to cost.


def dice(text: str, dialect: str | None = None) -> Distribution:
    """Return the exact distribution of a dice expression. Exploding dice are never cut off.

    Every mention of a die is a new throw, and a comparison gives 1 or 0. `notation.describe` says how the
    text is read. For text from another roller, `dialect` is "roll20", "foundry" or "avrae".

    >>> dice("4d6kh3").mean(), dice("d6!").mean(), dice("O6 + 3 >= 10").pmf(1)
    (Fraction(15869, 1296), Fraction(21, 5), Fraction(1, 12))
    """
    if dialect is None and isinstance(text, str) and (law := _everyday(text)):
        return Distribution(law)
    expression = parse(text, dialect)
    return _Planner(expression).plan(expression.root).solve()


def settle_doubts(expression: Expression) -> None:
    """Refuse a divisor that can be 0, or a number of dice that can be negative, however rarely."""
    _Planner(expression)


def _compared(sign: str, left: Distribution, right: Distribution) -> Distribution:
    lead = law_of(left - right)
    below = lead.mass_below(0)
    equal = lead.weight(0)
    chances = {"<": below, "=": equal, ">": 1 - below - equal}
    chance = 1 - equal if sign == "!=" else sum(chances[mark] for mark in sign)
    return Distribution(Law.of({0: 1 - chance, 1: chance}))


def _everyday(text: str) -> Law | None:
    """Solve a roll such as `3d6` or `2d20kh1+5` at once: reading and costing it take longer than that."""
    if not (found := _EVERYDAY.fullmatch(text)):
        return None
    count = int(found["count"] or 1)
    kept = int(found["kept"] or count)
    die = _EVERYDAY_DICE.get(found["sides"])
    if die is None or kept > count:
        return None
    if kept == count:
        law = Law(count, die.num**count)
    elif kept == 1:  # No die is above v in v**count of the throws.
        law = Law(1, fmpq_poly([(v + 1) ** count - v**count for v in range(die.top)], die.top**count))
    else:
        law = highest_alike(die, count, kept)
    return law.shifted(int(found["bonus"])) if found["bonus"] else law


def _combined(node: Node, values: list[Distribution]) -> Distribution:
    """Work out a part that is not a roll, from the values of its operands."""
    if isinstance(node, Number):
        return Distribution(certain(node.value))
    if isinstance(node, Call):
        return _FUNCTIONS[node.name](*values)
    if isinstance(node, Comparison):
        return _compared(node.sign, *values)
    terms = []
    for (sign, _), value in zip(operands(node), values, strict=True):
        if sign in "+-":
            terms.append(value if sign == "+" else -value)
        else:  # Products come first in a chain, so this is still its first term.
            terms[0] = terms[0] * value if sign == "*" else terms[0] // value
    return added_up(terms)


class _Part(NamedTuple):
    """A part that is planned: about how many terms its answer has, the bits of each, and the work."""

    terms: float
    bits: float
    solve: Callable[[], Distribution]


class _Planner:
    def __init__(self, expression: Expression) -> None:
        self._text = expression.text
        self._seconds = 0.0
        self._solved: dict[int, _Part] = {}  # By the identity of a node.
        for role, node in expression.doubts:
            cause, advice = _DOUBTS[role]
            try:
                part = self.plan(node)
                law = law_of(part.solve())
                possible = law.weight(0) if role == "divisor" else law.mass_below(0)
            except OutOfReach:
                cause = cause.format("might") + " Whether it really can is too hard to work out."
                raise OutOfReach(pointed(self._text, node.span, cause), advice) from None
            if possible:
                raise refusal(self._text, node.span, cause.format("can"), advice)
            self._solved[id(node)] = part._replace(solve=partial(Distribution, law))

    def plan(self, node: Node) -> _Part:
        """Plan the whole expression, or a part of it, with every roll inside."""
        if id(node) in self._solved:
            return self._solved[id(node)]
        planner = self._plan_roll if isinstance(node, Roll) else self._plan_arithmetic
        terms, bits, solve = self._pointing_at(node, planner, node)
        return _Part(terms, bits, partial(self._pointing_at, node, solve))

    def _pointing_at(self, node: Node, work: Callable[..., Any], *arguments: Any) -> Any:
        """Do the work. A refusal gets carets under `node`, unless it already points at a smaller part."""
        try:
            return work(*arguments)
        except OutOfReach as error:
            if "\n" in error.reason:
                raise
            raise OutOfReach(pointed(self._text, node.span, error.reason)) from None

    def _spend(self, seconds: float) -> None:
        self._seconds += seconds
        check_seconds(self._seconds)

    def _plan_arithmetic(self, node: Node) -> _Part:
        """Size up arithmetic as one hand of its operands, with a pass over it for each step but a sum."""
        terms = 0.0
        bits = 0.0
        passes = int(len(operands(node)) > 1)
        parts = []
        for sign, operand in operands(node):
            part = self.plan(operand)
            parts.append(part)
            terms += part.terms * (terms + 1 if sign == "*" else 1)
            bits += part.bits
            if sign not in "+-":
                passes += 1
        if terms > _FEW_TERMS:
            low, high = reach(node)
            terms = min(terms, 1e30 if isinstance(node, Comparison) else high - low, 1e30)
            check_size(int(terms), bits)
            self._spend(passes * timings.multiplying(terms, bits))
            terms = min(terms, high - low)
        return _Part(terms, bits, lambda: _combined(node, [part.solve() for part in parts]))

    def _plan_roll(self, roll: Roll) -> _Part:
        modified = self._modified(roll)
        if modified.cuts:
            plan = modified.plan()
            terms, bits = bulk(modified.hand)
            if terms > _FEW_TERMS:
                low, high = reach(roll)
                terms = min(terms, high - low)
            seconds, solve = plan.seconds, lambda: Distribution(plan.run())
        else:
            hand = modified.counted(modified.hand)
            terms, bits = bulk(hand)
            seconds = timings.multiplying(terms, bits) * (1 if isinstance(roll.number, Number) else 6)
            solve = partial(self._sum, hand)
        check_size(int(terms), bits)
        self._spend(seconds)
        return _Part(terms, bits, solve)

    def _sum(self, hand: Hand) -> Distribution:
        if isinstance(hand, Together) and not hand.times.is_finite and len(self._text) < _SHORT:
            # This may have an exact mean and irrational chances, and `@` leaves those unbuilt.
            return Distribution(hand.times) @ Distribution(sum_of(Together(hand.hands)))
        return Distribution(sum_of(hand))

    def _modified(self, roll: Roll) -> Modified:
        if roll.die is None:
            return Modified(self._members(roll), roll)
        changes = sum(not isinstance(step, Keep) for step in roll.steps)
        if roll.die.open_ended:
            changes += 20 + 200 * len(roll.steps)
        self._spend(timings.changing_faces(roll.die.faces[-1] - roll.die.faces[0], changes))
        plain = law_of_die(roll.die)
        if roll.number is None:
            return Modified(self._members(roll), roll, plain)
        if isinstance(roll.number, Number):
            return Modified(Together([plain], certain(roll.number.value)), roll, plain)
        counts, bits, solve = self.plan(roll.number)  # Each count adds at least one term to the answer.
        check_size(int(counts) * (1 if roll.success or roll.steps else plain.num.degree()), counts)
        keeps = any(isinstance(step, Keep) for step in roll.steps)
        self._spend(counts * timings.each_number_of_dice(bits, keeps))
        return Modified(Together([plain], law_of(solve())), roll, plain)

    def _members(self, roll: Roll) -> Hand:
        hands = []
        for member in roll.members:
            inner = loose(member)
            hands.append(self._modified(inner).loose() if inner else law_of(self.plan(member).solve()))
        return Together(hands)
