"""What bad or doubtful input raises, and the checks that every layer shares."""

import operator
import reprlib
import sys
import warnings
from collections.abc import Hashable, Iterable
from typing import Any, TypeGuard

__all__ = ["OddsbookError", "OutOfReach", "ReadingWarning", "as_text", "is_iterable", "quoted", "whole"]


class OddsbookError(ValueError):
    """Bad input, or input past a limit. The message names the cause and a way forward."""


class OutOfReach(OddsbookError):
    """The question is sound, but its exact answer is too large or is not made of fractions.

    Most such questions can still be estimated, with `simulate`.
    """

    def __init__(self, reason: str, advice: str = "Use simulate for an estimate.") -> None:
        super().__init__(reason + advice if reason.endswith("\n") else f"{reason} {advice}")
        self.reason = reason
        self.advice = advice

    def __reduce__(self) -> tuple[type["OutOfReach"], tuple[str, str]]:
        return type(self), (self.reason, self.advice)


class OpenChoice(OddsbookError):
    """The rule leaves a choice open, so the question has no answer until someone makes it."""


def needs_numbers() -> OutOfReach:
    """Return the error for a question that chances in symbols cannot answer."""
    return OutOfReach(
        "this needs chances that are numbers, and these are in symbols.",
        "Give each symbol a value first, as in subs({p: Fraction(1, 3)}), on the die or the rule.",
    )


class ReadingWarning(UserWarning):
    """The input was read one way, and could well mean another. The message says how to ask for each."""


def warn_reading(message: str) -> None:
    """Issue a `ReadingWarning` at the caller's own line, however deep in oddsbook the doubt arose."""
    frame = sys._getframe()
    level = 1
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "oddsbook":
        frame = frame.f_back
        level += 1
    warnings.warn(message, ReadingWarning, stacklevel=level)


def quoted(value: object) -> str:
    """Return a repr of `value` that is short enough for a message."""
    try:
        return reprlib.repr(value)
    except ValueError:  # Python will not print an integer of thousands of digits.
        return "a huge number"


def as_text(value: object) -> str:
    """Return `str(value)`, which Python refuses for an integer of thousands of digits."""
    try:
        return str(value)
    except ValueError:
        raise OddsbookError("that number has thousands of digits, too many to be read as text.") from None


def is_numpy_scalar(value: Any) -> bool:
    """Say whether `value` is one of NumPy's numbers, or an array of no dimensions, without loading NumPy."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.generic | numpy.ndarray) and value.ndim == 0


def is_iterable(value: object) -> TypeGuard[Iterable[Any]]:
    """Say whether `value` can be looped over. A NumPy array of no dimensions only claims that it can."""
    return isinstance(value, Iterable) and not is_numpy_scalar(value)


def flag(value: Any, name: str) -> bool:
    """Return `value` as a `bool`, or say why it cannot serve as the option `name`."""
    if not (isinstance(value, Hashable) and value in (True, False)):
        raise OddsbookError(f"{name} is True or False, not {quoted(value)}.")
    return bool(value)


def whole(value: Any, name: str, low: int | None = None, high: int | None = None) -> int:
    """Return `value` as an `int`, or say why it cannot serve as `name`. NumPy integers pass.

    >>> whole(0, "the number of sides", low=1)
    Traceback (most recent call last):
    oddsbook.errors.OddsbookError: the number of sides must be at least 1, not 0.
    """
    try:
        number = operator.index(value)
    except TypeError:
        raise OddsbookError(f"{name} must be a whole number, not {quoted(value)}.") from None
    if low is not None and number < low:
        raise OddsbookError(f"{name} must be at least {low:,}, not {quoted(number)}.")
    if high is not None and number > high:
        raise OddsbookError(f"{name} must be at most {high:,}, not {quoted(number)}.")
    return number
