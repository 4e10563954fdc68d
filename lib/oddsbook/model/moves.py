"""What a rule's `step` may return, and the checks on it."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple

from oddsbook.errors import OddsbookError, OpenChoice, quoted, whole
from oddsbook.limits import MAX_CHOICE_DEPTH

SIDES = {"player": 1, "opponent": -1}
"""Who can choose, and which way each wants the result to go."""


Amount = int | Fraction
"""What a move adds to the total."""


class Go(NamedTuple):
    """What `step` returns to throw again: the next state, and what this throw adds to the total.

    `add` is a whole number or a `Fraction`. A float is refused.
    """

    state: Hashable
    add: Amount = 0


class Stop(NamedTuple):
    """What `step` returns to finish: what this throw adds to the total, and a name for this ending.

    `add` is a whole number or a `Fraction`. A float is refused.
    """

    add: Amount = 0
    tag: Hashable = None


class Choose(NamedTuple):
    """What `step` returns, or `start` is, where there is a decision.

    `options` maps each name to a `Go`, a `Stop` or another `Choose`. With `by="opponent"` it falls to the
    other side, whose aim is the opposite of the player's.

    An option inside another `Choose` is named by a tuple, such as `("bet", 8)`.
    """

    options: Mapping[Any, "Move"]
    by: str = "player"


Move = Go | Stop | Choose


@dataclass(frozen=True, repr=False)
class Ended:
    """Stands among the states for a game that is over, with the `tag` that it stopped with."""

    tag: Hashable = None

    def __repr__(self) -> str:
        return f"Ended({self.tag!r})"


def call(state: Hashable, face: Hashable) -> str:
    """Return one call of `step`, as a message shows it. A choice at the start has no face."""
    return "the start" if face is None else f"step({quoted(state)}, {quoted(face)})"


def checked(move: Any, state: Hashable, face: Hashable) -> Any:
    """Return a move in its plainest types, or say what is wrong with it. Options are not looked into."""
    if isinstance(move, Choose):
        return _checked_choice(move, state, face)
    if not isinstance(move, (Go, Stop)):
        raise OddsbookError(
            f"{call(state, face)} must return Go(...), Stop(...) or a Choose of these, not {quoted(move)}."
        )
    if type(move) in (Go, Stop) and type(move.add) is int:
        return move
    add = (
        move.add
        if type(move.add) is Fraction
        else amount(move.add, f"the amount that {call(state, face)} adds")
    )
    return Go(move.state, add) if isinstance(move, Go) else Stop(add, move.tag)


def amount(value: Any, name: str) -> Amount:
    """Return `value` as an `int` or a `Fraction`, or say why it cannot serve as `name`."""
    if isinstance(value, Rational):
        fraction = Fraction(int(value.numerator), int(value.denominator))
        return fraction.numerator if fraction.denominator == 1 else fraction
    if isinstance(value, float):
        raise OddsbookError(
            f"{name} must be a whole number or a Fraction, not {value}. For 1.5 write Fraction(3, 2)."
        )
    return whole(value, name)


def check_depth(depth: int, state: Hashable, face: Hashable) -> None:
    """Refuse a choice that lies within so many others."""
    if depth > MAX_CHOICE_DEPTH:
        raise OddsbookError(
            f"the Choose from {call(state, face)} contains itself, or more than {MAX_CHOICE_DEPTH} others "
            "one within another. To offer a choice again, Go to a state that offers it."
        )


def _checked_choice(choose: Choose, state: Hashable, face: Hashable) -> Choose:
    options, by = choose
    if not (isinstance(options, (dict, Mapping)) and options):
        raise OddsbookError(
            f"the Choose from {call(state, face)} needs at least one named option, as in "
            f'Choose({{"roll": Go(...), "hold": Stop(...)}}), not {quoted(options)}.'
        )
    if not (isinstance(by, str) and by in SIDES):
        raise OddsbookError(
            f'the Choose from {call(state, face)} is by "player" or "opponent", not {quoted(by)}.'
        )
    return Choose(dict(options), "player" if by == "player" else "opponent")


def hashable(value: Any, name: str) -> Hashable:
    """Return `value`, or say why it cannot serve as `name`."""
    try:
        hash(value)
    except TypeError:
        raise OddsbookError(
            f"{name} must be hashable, and {quoted(value)} is not. Use a tuple or a frozenset."
        ) from None
    return value


def open_choice(state: Hashable, face: Hashable) -> OpenChoice:
    """Return the error for a question that has no answer until a choice is made."""
    return OpenChoice(
        f"this rule leaves a choice open, at {call(state, face)}, so the answer depends on how it is played. "
        "Ask rule.best().rule, or rule.following(policy) for a policy of your own."
    )


def option_name(path: tuple[Hashable, ...]) -> Hashable:
    """Return the name of an option. One of a nested choice is named by the tuple of names down to it."""
    return path if len(path) > 1 else path[0]


def flattened(choose: Choose, state: Hashable, face: Hashable) -> dict[Hashable, Go | Stop]:
    """Return the options by name, with those of nested choices among them."""

    def leaves(move: Move, path: tuple[Hashable, ...]) -> Iterator[tuple[Hashable, Go | Stop]]:
        move = checked(move, state, face)
        if isinstance(move, Choose):
            check_depth(len(path), state, face)
            for name, option in move.options.items():
                yield from leaves(option, (*path, name))
        else:
            yield option_name(path), move

    listed = list(leaves(choose, ()))
    options = dict(listed)
    if len(options) < len(listed):
        raise OddsbookError(f"an option from {call(state, face)} has the name of a nested one. Rename it.")
    return options
