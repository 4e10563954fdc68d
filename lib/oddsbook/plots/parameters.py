"""What `sweep` and `explore` vary: a function of named parameters, or notation with gaps for them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from inspect import signature
from itertools import islice, pairwise
from numbers import Real
from typing import Any

from oddsbook.errors import OddsbookError, is_iterable, quoted, warn_reading
from oddsbook.exact import Distribution
from oddsbook.exact.expressions import dice
from oddsbook.limits import MAX_SWEEP_CELLS
from oddsbook.model.faces import label
from oddsbook.notation import describe

_GAP = re.compile(r"\{((?!d\d+\})[^\W\d]\w*)\}")  # Other braces, as in {d6} and {3d6, d20}kh1, are notation.
_DIE = re.compile(r"(?<![a-z])d[\d%F(\[{]", re.IGNORECASE)


@dataclass(frozen=True)
class Notation:
    """An expression, with the `options` that it is read by."""

    text: str
    options: Mapping[str, Any] = field(default_factory=dict)

    def total(self) -> Distribution:
        """Return the exact answer, as a rule does."""
        return dice(self.text, **self.options)


def _filled(text: str, options: Mapping[str, str], /, **values: object) -> Notation:
    pieces = _GAP.split(text)
    pieces[1::2] = [str(values[name]) for name in pieces[1::2]]
    if any((left[-1] + right[0]).isdigit() for left, right in pairwise(filter(None, pieces))):
        warn_reading(
            f"in {quoted(text)} a value runs into the digit beside it, as 6 and 1 make 61. To add it, "
            "write a sign, as in 2d6+{k}. To join digits, give the whole number as the value."
        )
    return Notation("".join(pieces), options)


def as_function(function: object, parameters: dict[str, Any]) -> Callable[..., object]:
    """Return what to call with the parameters' values. Notation takes its `dialect` out of `parameters`."""
    if isinstance(function, str):
        gaps = set(_GAP.findall(function))
        options = {"dialect": parameters.pop("dialect")} if "dialect" in parameters.keys() - gaps else {}
        if missing := gaps - parameters.keys():
            raise OddsbookError(f"{quoted(function)} needs values for {min(missing)}, such as range(1, 9).")
        if unused := parameters.keys() - gaps:
            raise OddsbookError(
                f"{quoted(function)} has no place for {min(unused)}. Write {{{min(unused)}}}."
            )
        return partial(_filled, function, options)
    if not callable(function):
        raise OddsbookError(f'this takes a function, or notation such as "{{n}}d6", not {quoted(function)}.')
    try:
        signature(function).bind(**parameters)
    except (TypeError, ValueError) as mismatch:
        raise OddsbookError(f"the function must take {list(parameters)} by name: {mismatch}.") from None
    return function


def named_values(name: str, given: Any) -> dict[Any, Any]:
    """Return a parameter's values, each under its name. Values with no short name of their own are numbered.

    >>> named_values("rule", [max, min]), list(named_values("x", [dice("d4"), dice("d6")]))
    ({'max': <built-in function max>, 'min': <built-in function min>}, ['x 1', 'x 2'])
    """
    many = is_iterable(given) and not isinstance(given, str)
    values = list(islice(given, MAX_SWEEP_CELLS + 1)) if many else [given]
    if not 0 < len(values) <= MAX_SWEEP_CELLS:
        raise OddsbookError(f"{name} needs from 1 to {MAX_SWEEP_CELLS:,} values, such as range(1, 9).")
    if isinstance(given, Mapping):
        return dict(given)
    if all(isinstance(x, Real | str) for x in values):  # One that is given twice is asked once.
        values = [x for _, x in dict.fromkeys((type(x), x) for x in values)]
    names = [x if isinstance(x, Real | str) else getattr(x, "__name__", None) or label(x) for x in values]
    if any("\n" in str(each) or each == "<lambda>" for each in names):
        names = [f"{name} {number}" for number in range(1, len(values) + 1)]
    return told_apart(names, values)


def told_apart(names: Iterable[Any], values: Iterable[Any]) -> dict[Any, Any]:
    """Return the values under their names. Names that are equal, or print alike, get their numbers.

    >>> told_apart([1, "1", 2], "abc")
    {'1 (1)': 'a', '1 (2)': 'b', 2: 'c'}
    """
    names = list(names)
    equal = Counter(names)
    printed = Counter(map(str, names))
    names = [x if equal[x] == printed[str(x)] == 1 else f"{x} ({n})" for n, x in enumerate(names, 1)]
    return dict(zip(names, values, strict=True))


def as_notation(result: Any) -> Any:
    """Return text that is meant as dice as `Notation`, and anything else as it is.

    >>> as_notation("2d6 + 1").text, as_notation("A d6 wins."), as_notation("7")
    ('2d6 + 1', 'A d6 wins.', '7')
    """
    if type(result) is not str or not _DIE.search(result):
        return result
    try:
        describe(result)
    except OddsbookError:
        if len(result.split()) > 1:  # One word with a die in it is a slip in the notation, not a sentence.
            return result
    return Notation(result)
