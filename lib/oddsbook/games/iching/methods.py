"""The ways to cast a line. Each is its physical procedure, written as a rule whose total is 6, 7, 8 or 9."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import islice
from numbers import Integral
from types import MappingProxyType
from typing import Any

from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.exact import Distribution, d, die
from oddsbook.games.iching.hexagrams import VALUES, hexagram
from oddsbook.limits import MAX_ICHING_DICE, MAX_ICHING_FACES
from oddsbook.rule import Game, Go, Rule, Stop

#: A name from METHODS, the faces of one die or of several, a bag of lines with their weights, or a Rule.
Method = (
    str | Iterable[int] | Iterable[Iterable[int] | Distribution] | Mapping[int, int] | Distribution | Rule
)


METHODS = MappingProxyType(
    {
        "coins": "Three coins",
        "sticks": "Three stick dice",
        "tokens": "16 tokens",
        "beads": "38 beads",
        "yarrow": "Yarrow, by the textbook",
        "stalks": "Yarrow, 49 real stalks",
        "binary": "Six binary sticks",
        "lots": "A draw from 64 sticks",
    }
)

_Ends = Callable[[Any], tuple[int, int]]
_Step = Callable[[Any, int], Go | Stop]

_HEAP = 49
_SMALLEST_HEAP = 32


class _Procedure(Rule):
    """A rule in which each state throws only the part of `widest` that lies within `ends(state)`.

    A record of a real cast may hold the other faces too, as throws that were made again. So `play` and
    `step` take them, and `die` is the whole of `widest`.
    """

    def __init__(self, widest: Distribution, ends: _Ends, start: Any, step: _Step) -> None:
        def lenient(state: Any, face: int) -> Go | Stop:
            low, high = ends(state)
            return step(state, face) if low <= face <= high else Go(state)

        super().__init__(cache(lambda state: widest.between(*ends(state))), start, lenient)
        self._recorded = Rule(widest, start, lenient)

    @property
    def die(self) -> Any:
        return self._recorded.die

    def play(self, faces: Iterable[Any]) -> Game:
        return self._recorded.play(faces)


def _thrown(dice: list[list[int]]) -> Rule:
    """Throw each die in turn and add the marks. A face is the number of the side that lands up."""

    def step(index: Any, side: int) -> Go | Stop:
        mark = dice[index][side - 1]
        return Go(index + 1, add=mark) if index + 1 < len(dice) else Stop(add=mark)

    sides = [len(marks) for marks in dice]
    if len(set(sides)) == 1:
        return Rule(d(sides[0]), 0, step)
    return _Procedure(d(max(sides)), lambda index: (1, sides[index]), 0, step)


def _drawn(bag: Distribution) -> Rule:
    return Rule(bag, start="draw", step=lambda _state, token: Stop(add=token))


def _change(state: Any, left: int) -> Go | Stop:
    """Make one of the three changes, with `left` stalks in the left pile.

    One stalk is held from the right pile, and both piles are counted off in fours. What is left over is held
    too. After the last change, the line is the number of fours that remain.
    """
    change, heap = state
    right = heap - left - 1
    heap -= 1 + (left % 4 or 4) + (right % 4 or 4)
    return Go((change + 1, heap)) if change < 3 else Stop(add=heap // 4)


def _misses(heap: int) -> tuple[int, int]:
    """Return how far a split may fall from the middle, to the left and to the right."""
    return 1 - heap // 2, heap - heap // 2 - 2


def stalks(miss: Distribution | None = None) -> Rule:
    """Return the yarrow procedure with 49 stalks, for a hand that misses the middle of the heap by `miss`.

    The left pile gets `heap // 2 + miss` stalks. Only a split that leaves at least one on the left and two
    on the right counts. By default all of those are equally likely.

    >>> stalks().play([0, 0, 0]).total
    6
    >>> stalks(miss=d(3) - 2).total().pmf(6)
    Fraction(4, 27)
    """
    if miss is None:
        miss = d(_HEAP) - (_HEAP // 2 + 1)
    if not isinstance(miss, Distribution):
        raise OddsbookError(f"`miss` must be a distribution such as ob.d(7) - 4, not {quoted(miss)}.")
    low, high = _misses(_SMALLEST_HEAP)
    if miss.cdf(high) == miss.cdf(low - 1):
        raise OddsbookError(
            f"this hand never splits a heap of {_SMALLEST_HEAP}. `miss` must allow one of {low} to {high}."
        )

    def step(state: Any, offset: int) -> Go | Stop:
        _, heap = state
        return _change(state, heap // 2 + offset)

    return _Procedure(
        miss.between(-_HEAP // 2, _HEAP // 2), lambda state: _misses(state[1]), (1, _HEAP), step
    )


def lines_on_lot(number: int) -> list[int]:
    """Return the six unchanging lines that a numbered stick stands for."""
    return [7 if digit == "1" else 8 for digit in hexagram(number).binary]


_PROCEDURES = {
    "coins": _thrown([[2, 3]] * 3),
    "sticks": _thrown([[3, 2, 3, 2], [3, 2, 3, 2], [3, 3, 3, 2]]),
    "tokens": _drawn(die({6: 1, 7: 5, 8: 7, 9: 3})),
    "beads": _drawn(die({6: 2, 7: 11, 8: 17, 9: 8})),
    # Only the left pile's remainder matters, and the textbook takes its four values as equally likely.
    "yarrow": Rule(d(4), start=(1, _HEAP), step=_change),
    "stalks": stalks(),
    "binary": _thrown([[7, 8]]),
    "lots": Rule(d(64), start="draw", step=lambda _state, lot: Stop(add=lines_on_lot(lot)[0])),
}


def _unknown(method: object) -> OddsbookError:
    return OddsbookError(
        f"{quoted(method)} is not a known method. Choose from {', '.join(METHODS)}, "
        "or list the faces of your own dice, such as [[2, 3], [2, 3], [2, 3, 3, 3]]."
    )


def _faces(one: Any) -> Iterable[Any]:
    """Return the faces of a die that is given as a list, as weights or as a distribution."""
    if isinstance(one, Mapping):
        one = die(one)
    if isinstance(one, Distribution):
        return (face for face, weight in one.weights().items() for _ in range(weight))
    return one


def _own_dice(method: Any) -> list[list[int]]:
    try:
        dice = list(islice(method, MAX_ICHING_FACES + 1))
        if all(isinstance(face, Integral) for face in dice):
            dice = [dice]
        dice = [list(islice(_faces(each), MAX_ICHING_FACES + 1)) for each in dice]
    except TypeError:
        raise _unknown(method) from None
    if not 1 <= len(dice) <= MAX_ICHING_DICE or not all(
        1 <= len(faces) <= MAX_ICHING_FACES for faces in dice
    ):
        raise OddsbookError(
            f"a method has 1 to {MAX_ICHING_DICE} dice, each with 1 to {MAX_ICHING_FACES} faces. "
            "For anything else, give their sum as a distribution."
        )
    return [
        [whole(face, f"a face of die {index}", low=-100, high=100) for face in faces]
        for index, faces in enumerate(dice, start=1)
    ]


def _check_lines(total: Distribution) -> None:
    if total.cdf(VALUES[0] - 1) or total.at_least(VALUES[-1] + 1):
        low, high = ("no end" if end is None else end for end in (total.min(), total.max()))
        raise OddsbookError(
            f"a line is 6, 7, 8 or 9, but this method gives totals from {low} to {high}. "
            "Three dice marked only with 2s and 3s always serve."
        )


def rule(method: Method) -> Rule:
    """Return the procedure that casts one line, to solve or to simulate.

    For "lots", which gives six lines at once, it is the bottom line of the stick that is drawn.

    >>> rule("sticks").play([1, 2, 4]).total
    7
    """
    if isinstance(method, str):
        name = method.strip().lower()
        if name not in METHODS:
            raise _unknown(method)
        return _PROCEDURES[name]
    if isinstance(method, Mapping):
        method = die(method)
    if isinstance(method, Distribution):
        _check_lines(method)
        return _drawn(method)
    procedure = method if isinstance(method, Rule) else _thrown(_own_dice(method))
    _check_lines(procedure.total())
    return procedure


def line(method: Method) -> Distribution:
    """Return the chances of 6, 7, 8 and 9, worked out from the method's procedure.

    "yarrow" is the textbook's idealisation; "stalks" is what 49 real stalks do.

    >>> line("yarrow") == line([[3, 2, 3, 2], [3, 2, 3, 2], [3, 3, 3, 2]]) == die({6: 1, 7: 5, 8: 7, 9: 3})
    True
    """
    return rule(method).total()
