"""What both engines need of outcomes: which values may be one, their order, and how they are shown."""

import numbers
import operator
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, Flag
from fractions import Fraction
from itertools import chain, pairwise
from typing import Any, SupportsIndex, TypeGuard

from oddsbook import display
from oddsbook.errors import OddsbookError, is_numpy_scalar, quoted, whole
from oddsbook.model.throwable import Throwable


def check_arguments(function: Callable[..., Any], number: int, wanted: str = "") -> None:
    """Refuse a function that cannot be called with `number` dice or pools, or with what else is `wanted`."""
    from inspect import signature

    try:
        signature(function, follow_wrapped=False).bind(*range(number))
    except TypeError as mismatch:
        wanted = wanted or f"one argument for each die or pool, {number} here"
        raise OddsbookError(f"the function must take {wanted}: {mismatch}.") from None
    except ValueError:  # Some built-in functions do not tell their arguments.
        pass


def is_die(value: object) -> TypeGuard[Throwable]:
    """Say whether `value` is something to throw: a `Distribution`, a `Chances` or a `Pool`."""
    return isinstance(value, Throwable)


def as_outcome(value: Any, name: str = "a face") -> Hashable:
    """Return `value` as an outcome, or say why it cannot serve as `name`.

    Whatever stands for a whole number becomes an `int`: True, a NumPy integer, an `IntEnum`. A tuple may hold
    None, which is the tag of an untagged game.

    >>> as_outcome((True, "hit"))
    (1, 'hit')
    """
    if type(value) in (int, str):
        return value
    if is_numpy_scalar(value):
        value = value.item()
    if isinstance(value, tuple):
        parts = [part if part is None else as_outcome(part, f"each part of {name}") for part in value]
        return tuple_like(value, parts)
    if isinstance(value, numbers.Rational) and value.denominator == 1:
        return int(value.numerator)
    if value is None:
        advice = "Is a return missing?"
    elif isinstance(value, numbers.Number) and not isinstance(value, numbers.Rational):
        advice = "Divide with //, which rounds down."
    elif callable(value) or isinstance(value, Iterator):
        advice = "Is a call missing, or a tuple(...) round it?"
    elif is_die(value):
        advice = "To throw a die into a tuple, write die.map(lambda face: (face, ...))."
    else:
        try:
            hash(value)
            return operator.index(value) if isinstance(value, SupportsIndex) else value
        except TypeError:
            advice = "An outcome must be hashable: use a tuple for a list, and a frozenset for a set."
    raise OddsbookError(f"{name} must be a whole number, a name or a tuple, not {quoted(value)}. {advice}")


def tuple_like(model: Any, parts: Iterable[Any]) -> tuple[Any, ...]:
    """Return `parts` as the same kind of tuple as `model`, which may have names for its places."""
    return model._make(parts) if hasattr(model, "_make") else tuple(parts)


def checked_result(result: Any, throw: tuple[Any, ...]) -> Any:
    """Return what a function gave for `throw`: an outcome, or a die that is still to be thrown."""
    if type(result) in (int, str) or is_die(result):
        return result
    try:
        return as_outcome(result, "the function's result")
    except OddsbookError as error:
        raise OddsbookError(f"for the throw {quoted(throw)}, {error}") from None


def scale_of(dice: Iterable[Throwable]) -> Sequence[Any]:
    """Return the names of the bands that all these dice share, lowest first. There may be none."""
    scales = {die._scale for die in dice}
    return scales.pop() if len(scales) == 1 else ()


def in_order(outcomes: Iterable[Any], as_met: bool = False, scale: Sequence[Any] = ()) -> list[Any]:
    """Return outcomes lowest first: numbers by size, an `Enum` as it was defined, tuples place by place.

    Text goes by the alphabet, as it does in a hand, or else `as_met`, as it does in a table. A `scale`
    that holds every outcome overrules all that.

    >>> in_order(["miss", 10, "hit", 2]), in_order([("miss", 1), ("hit", 0), ("miss", 0)], as_met=True)
    ([2, 10, 'hit', 'miss'], [('miss', 0), ('miss', 1), ('hit', 0)])
    """
    if scale:
        return sorted(outcomes, key=scale.index)
    listed = list(outcomes)
    met: dict[str, int] = {}
    kinds = set(map(type, listed))
    if kinds == {int} or (kinds == {tuple} and set(map(type, chain.from_iterable(listed))) == {int}):
        return sorted(listed)

    def rank(outcome: Any) -> tuple[Any, ...]:
        kind: Any = type(outcome)
        if isinstance(outcome, Enum):
            return 1, kind.__name__, outcome.value if isinstance(outcome, Flag) else list(kind).index(outcome)
        if isinstance(outcome, numbers.Rational):
            return 0, outcome
        if isinstance(outcome, str):
            return 2, met.setdefault(outcome, len(met)) if as_met else outcome
        if isinstance(outcome, tuple | frozenset):
            return 3, [*map(rank, outcome if isinstance(outcome, tuple) else in_order(outcome))]
        return 4, kind.__name__, repr(outcome) if has_no_order(outcome) else outcome

    return sorted(listed, key=rank)


def in_any_order(outcomes: Collection[Any], as_met: bool = False, scale: Sequence[Any] = ()) -> list[Any]:
    """Return outcomes `in_order`, or by their looks if they refuse to be compared, as states and tags may."""
    try:
        return in_order(outcomes, as_met, scale)
    except (TypeError, OddsbookError):
        return sorted(outcomes, key=repr)


def has_no_order(outcome: object) -> bool:
    """Say whether `outcome` is an object that cannot be compared. `in_order` lists those by their repr."""
    return type(outcome).__lt__ is object.__lt__ and not isinstance(outcome, Enum)  # type: ignore[operator]


def band_of(tops: Mapping[Any, int | None]) -> Callable[[int], Hashable]:
    """Return the function that names a number's band, given each band's top. The last top may be None.

    >>> band_of({"miss": 6, "hit": None})(7)
    'hit'
    """
    if not isinstance(tops, Mapping) or not tops:
        raise OddsbookError("bands takes each name with its top, as in {'miss': 6, 'hit': None}.")
    names = [as_outcome(name, "the name of a band") for name in tops]
    ends = list(tops.values())
    edges = [whole(top, "the top of a band") for top in (ends[:-1] if ends[-1] is None else ends)]
    if any(a >= b for a, b in pairwise(edges)):
        raise OddsbookError(f"each band's top must be above the one before, not {quoted(edges)}.")

    def band(outcome: int) -> Hashable:
        if (place := bisect_left(edges, outcome)) == len(names):
            raise OddsbookError(f"no band holds the outcomes above {edges[-1]}. Give the last the top None.")
        return names[place]

    return band


def label(outcome: Any) -> str:
    """Return an outcome as a table or a figure shows it. An `Enum` shows its name.

    >>> label((2, "hit"))
    '(2, hit)'
    """
    if isinstance(outcome, tuple):
        return f"({', '.join(map(label, outcome))})"
    if type(outcome) in (int, Fraction) and max(abs(outcome.numerator), outcome.denominator) > 10**100:
        return display.fraction(outcome)
    return outcome.name if isinstance(outcome, Enum) and outcome.name else str(outcome)
