"""What to show of a rule to a reader who asked no particular question, in a panel or on the web page."""

from collections.abc import Hashable
from fractions import Fraction
from typing import Any, NamedTuple

from oddsbook import display
from oddsbook.errors import OutOfReach
from oddsbook.model.transitions import NeverStops
from oddsbook.rule import Rule, workings_of


class Outline(NamedTuple):
    """`exact` is the total or, if the rule `is_endless`, the share of each state in the long run.

    It is None if that is out of reach. The `remark` explains whatever is not the total.
    """

    exact: Any
    tags: dict[Hashable, Any]
    remark: str = ""
    is_endless: bool = False


def outline(game: Any) -> Outline:
    """Return what is known exactly of a rule, or of anything else that has a `total()`.

    >>> from oddsbook import Go, d
    >>> outline(Rule(d(2), 0, lambda _, face: Go(face, face))).remark
    'This rule may never stop. In the long run a throw adds 3/2 = 1.5.'
    """
    try:
        total = game.total()
        total.var()  # A total is solved only when something is asked of it.
        return Outline(total, _tags(game) if isinstance(game, Rule) else {})
    except NeverStops:
        return _long_run(game)
    except OutOfReach as refusal:
        return Outline(None, {}, f"No exact answer: {refusal.reason.rstrip()}")


def _tags(rule: Rule) -> dict[Hashable, Any]:
    """Return the chance of each tag, also of those that the rule lists and never reaches."""
    reached = dict(rule.endings().items())
    return {tag: reached.get(tag, Fraction(0)) for tag in workings_of(rule).table.tags if tag is not None}


def _long_run(rule: Rule) -> Outline:
    try:
        shares = rule.long_run()
        remark = f"In the long run a throw adds {as_number(rule.rate())}."
    except OutOfReach as refusal:
        shares = None
        remark = f"Its long run has no exact answer: {refusal.reason.rstrip()}"
    return Outline(shares, {}, f"This rule may never stop. {remark}", is_endless=True)


def as_number(value: Any) -> str:
    """Write an exact number that may be a formula in symbols."""
    return display.number(value) if isinstance(value, Fraction | int) else str(value)
