"""Making dice, and setting them against each other."""

import sys
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Mapping, Set
from fractions import Fraction
from functools import partial, reduce
from typing import Any, overload

from flint import fmpq_poly

from oddsbook.errors import OddsbookError, is_iterable, quoted, warn_reading, whole
from oddsbook.exact.chances import Answer, Chances, check_outcomes, gathered, mixture
from oddsbook.exact.cost import check_size
from oddsbook.exact.distribution import Distribution, as_distribution, as_fraction, distribution_of, law_of
from oddsbook.exact.generating_function import Law
from oddsbook.exact.odds import Odds
from oddsbook.exact.operations import higher
from oddsbook.limits import MAX_SPAN
from oddsbook.model.faces import as_outcome, in_order, is_die
from oddsbook.model.one_deal import follows_hands

Weight = int | Fraction | float

_SMALL = MAX_SPAN // 2  # One Distribution can hold all faces that are nearer to 0 than this.


def d(sides: int) -> Distribution:
    """Return a fair die with the faces 1 to `sides`.

    >>> d(6).at_least(5)
    Fraction(1, 3)
    """
    sides = whole(sides, "the number of sides", low=1)
    check_size(sides - 1)
    return Distribution(Law(1, fmpq_poly([1] * sides, sides)))


def _weighted(pairs: Iterable[Any]) -> Answer:
    """Return the mixture of faces or dice, each with a weight, refusing weights that cannot be chances."""
    weights = gathered(_checked(face, weight, place) for place, (face, weight) in enumerate(pairs, 1))
    if not any(weights.values()):
        raise OddsbookError("this die is empty: it needs at least one face with a weight above 0.")
    return mixture(weights)


def _checked(face: Any, weight: Any, place: int) -> tuple[Any, Any]:
    if type(face) is not int and not is_die(face):
        face = as_outcome(face)
    if type(weight) is int and weight >= 0:
        return face, weight
    name = f"choice {place}" if is_die(face) else f"the face {quoted(face)}"
    sympy = sys.modules.get("sympy")
    if sympy and isinstance(weight, sympy.Expr) and not weight.is_Number:
        from oddsbook.exact.symbolic_chances import as_weight

        return face, as_weight(weight, f"the weight of {name}")
    weight = as_fraction(weight, f"the weight of {name}")
    if weight < 0:
        raise OddsbookError(f"a weight cannot be negative, and {name} has the weight {weight}.")
    return face, weight


def counted(faces: Any) -> Iterable[tuple[Any, Any]]:
    """Return each face of a mapping with its weight, or each of a list with the weight 1."""
    if not hasattr(faces, "items"):  # This is how dict() too tells a mapping.
        return ((face, 1) for face in (in_order(faces) if isinstance(faces, Set) else faces))
    if is_column(faces):
        warn_reading(
            "this Series is read as weights, with its index as the faces, but it looks like a column of "
            "faces. For faces pass list(series), and for weights series.to_dict()."
        )
    return faces.items()


def _is_plain(weights: dict[Any, Any]) -> bool:
    """Say whether these are small whole numbers, with whole weights above 0."""
    for face, weight in weights.items():
        if not (type(face) is type(weight) is int and weight > 0 and abs(face) < _SMALL):
            return False
    return len(weights) > 0


def is_column(table: Any) -> bool:
    """Say whether this is a pandas Series whose index only numbers its rows, as that of a column does.

    Such an index has no name, and starts from 0 unless rows were cut from the frame.
    """
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(table, pandas.Series) or table.name in ("count", "proportion"):
        return False
    index = table.index
    if index.inferred_type != "integer" or index.name is not None:
        return False
    return table.name is not None or list(index) == list(range(len(index)))


@overload
def die(faces: Iterable[int] | Mapping[int, Weight]) -> Distribution: ...


@overload
def die(faces: Iterable[Hashable] | Mapping[Any, Weight]) -> Answer: ...


def die(faces: Iterable[Hashable] | Mapping[Any, Weight]) -> Answer:
    """Return a die from its equally likely faces, or from a mapping of outcome to weight.

    Whole numbers make a `Distribution`. Names, tuples, and numbers too far apart for one make a `Chances`.
    Weights need not add up to 1. A pandas Series counts as a mapping, so `die(run.counts)` works.

    A weight may be a polynomial in SymPy symbols, or a ratio of polynomials. The die is then a `Chances`
    whose answers are formulas, and its `subs({symbol: value})` gives numbers again.

    An outcome may be anything hashable. True, False and the members of an `IntEnum` count as whole numbers. A
    float or None is refused, since it most often comes from writing `/` for `//`, or from a forgotten
    `return`. Whole numbers that lie more than five million apart make a `Chances`.

    >>> die([3, 3, 3, 2]) == die({2: 1, 3: 3})
    True
    >>> die(["miss", "miss", "hit"])
    2 outcomes
    miss  2/3  66.67%  ########################
     hit  1/3  33.33%  ############
    """
    if type(faces) is dict and _is_plain(faces):  # A rule may make such a die for each of its states.
        return distribution_of(faces)
    if is_die(faces):
        return faces if isinstance(faces, Distribution | Chances) else mixture({faces: 1})
    if isinstance(faces, str | bytes) or not is_iterable(faces):
        raise OddsbookError(
            f"a die needs a list of faces or a mapping of outcome to weight, not {quoted(faces)}. "
            "For a number of sides use d, and for notation use dice."
        )
    if isinstance(faces, range) and faces and abs(faces[-1] - faces[0]) > MAX_SPAN:
        check_outcomes((faces[-1] - faces[0]) // faces.step + 1)
    return _weighted(counted(faces))


def mix(choices: Iterable[tuple[Any, Weight]] | Mapping[Any, Weight]) -> Answer:
    """Return the result of picking one of several dice or outcomes, each with its weight, and throwing it.

    >>> mix([(d(4), 1), (0, 3)]).mean()
    Fraction(5, 8)
    """
    listed = choices if is_iterable(choices) else [choices]
    return _weighted(map(_pair, listed.items() if isinstance(listed, Mapping) else listed))


def _pair(choice: Any) -> Any:
    if not (isinstance(choice, tuple | list) and len(choice) == 2):
        raise OddsbookError("mix takes pairs of a die and its weight, as in mix([(d(4), 1), (d(8), 3)]).")
    return choice


def _numeric(x: object) -> Any:
    return x if isinstance(x, Chances) and x.is_numeric else as_distribution(x)


@overload
def highest(*dice: Distribution | int) -> Distribution: ...


@overload
def highest(*dice: Odds | int) -> Answer: ...


@follows_hands
def highest(*dice: Odds | int) -> Answer:
    """Return the highest of independent throws, one of each die. A number is a floor.

    >>> highest(d(20), d(20)).mean()
    Fraction(553, 40)
    """
    if not dice:
        raise OddsbookError("the highest or the lowest of no dice is not defined.")
    throws = [_numeric(x) for x in dice]
    if all(isinstance(x, Distribution) for x in throws):
        return Distribution(reduce(higher, map(law_of, throws)))
    # The places of the outcomes among all of them are small whole numbers, and rise as the outcomes do.
    faces = sorted({face for x in throws for face in x.weights()})
    return highest(*(x.map(partial(bisect_left, faces)) for x in throws)).map(faces.__getitem__)


@overload
def lowest(*dice: Distribution | int) -> Distribution: ...


@overload
def lowest(*dice: Odds | int) -> Answer: ...


def lowest(*dice: Odds | int) -> Answer:
    """Return the lowest of independent throws, one of each die. A number is a ceiling.

    >>> lowest(d(6).explode(), 10).max()
    10
    """
    return -highest(*(-_numeric(x) for x in dice))


def contest(x: Odds | int, y: Odds | int) -> tuple[Fraction, Fraction, Fraction]:
    """Return the chances that `x` wins, ties and loses when each side throws for itself and the higher wins.

    >>> contest(d(6) + 1, d(6))
    (Fraction(7, 12), Fraction(5, 36), Fraction(5, 18))
    """
    lead = _numeric(x) - _numeric(y)
    if isinstance(lead, Chances):  # It may hold fractions, or chances in symbols.
        return lead.chance(lambda k: k > 0), lead.exactly(0), lead.chance(lambda k: k < 0)
    tie = lead.exactly(0)
    lose = lead.at_most(-1)
    return 1 - tie - lose, tie, lose
