"""A judgement of position: the seeds that a board will bring its mover, as a weighted sum of a few counts."""

from collections.abc import Callable, Mapping
from numbers import Real
from types import MappingProxyType

import numpy as np

from oddsbook.errors import OddsbookError, quoted
from oddsbook.games.wari.packed import SOWINGS, Integers, at, inline
from oddsbook.games.wari.rules import SEEDS, Position, Side, checked

Weights = Mapping[str, float]

JUDGEMENT: Weights = MappingProxyType(
    {"seeds": -0.13, "hoards": 2.58, "moves": 1.82, "in hand": 0.26, "exposed": -0.55}
    | {"attacks": 1.95, "threats": -0.95, "turn": -0.59}
)
"""The seeds that one of each of the `features` is worth. The Wari notebook fits these, and checks them."""

STEPS = 4
"""The steps to a seed in a judged value. Finer ones would cost the search more probes."""

_OF_A_BIN: dict[str, Callable[[int, int], int]] = {
    "seeds": lambda pit, seeds: seeds,
    "hoards": lambda pit, seeds: seeds >= 12,
    "moves": lambda pit, seeds: seeds > 0,
    "in hand": lambda pit, seeds: 0 < seeds < 6 - pit,
    "exposed": lambda pit, seeds: seeds in (1, 2),
}
_BY_ROW = np.array([[count(*divmod(row, 64)) for count in _OF_A_BIN.values()] for row in range(6 * 64)])
_ATTACKS, _THREATS, _TURN = range(len(_BY_ROW), len(_BY_ROW) + 3)
_CENTS = 100


def features(position: Position) -> dict[str, int]:
    """Return the counts that a judgement weighs, as the player to move sees them.

    The first five are his own count less his opponent's: `seeds`; `hoards`, or bins of 12 or more; `moves`,
    or bins with seeds; moves `in hand`, which stay on his own side; and `exposed` bins of one or two.
    `attacks` are his moves that would end on 2 or 3 across the board, `threats` are his opponent's, and
    `turn` is always 1.

    >>> counts = features(Position(a=(0, 0, 0, 1, 0, 2), b=(1, 2, 0, 0, 3, 0)))
    >>> counts["seeds"], counts["in hand"], counts["attacks"], counts["threats"]
    (-3, -1, 1, 0)
    """
    mine = checked(position).mine
    theirs = position.theirs
    counts = {
        name: sum(count(pit, mine[pit]) - count(pit, theirs[pit]) for pit in range(6))
        for name, count in _OF_A_BIN.items()
    }
    return counts | {"attacks": _attacks(mine, theirs), "threats": _attacks(theirs, mine), "turn": 1}


def _attacks(mine: Side, theirs: Side) -> int:
    ends = [(pit + (seeds - 1) % 11 - 5, (seeds + 10) // 11) for pit, seeds in enumerate(mine) if seeds]
    return sum(0 <= last < 6 and theirs[last] + sown in (2, 3) for last, sown in ends)


def tabulated(weights: Weights | None) -> Integers:
    """Return weights in hundredths of a seed, as `judged` reads them. No judgement gives an empty array."""
    if weights is None:
        return np.zeros(0, np.int64)
    if not isinstance(weights, Mapping) or not all(
        name in JUDGEMENT and isinstance(size, Real) and abs(size) <= SEEDS for name, size in weights.items()
    ):
        raise OddsbookError(
            f"a judgement is a dict of weights from -{SEEDS} to {SEEDS}, not {quoted(weights)}. "
            f"Give wari.JUDGEMENT, or your own for some of {list(JUDGEMENT)}."
        )
    cents = np.array([round(_CENTS * weights.get(name, 0)) for name in JUDGEMENT], np.int64)
    return np.concatenate([_BY_ROW @ cents[: len(_OF_A_BIN)], cents[len(_OF_A_BIN) :]])


@inline
def _side(mine: int, theirs: int, worth: Integers, attack: int) -> int:
    total = 0
    for pit in range(6):
        seeds = mine >> 8 * pit & 63
        row = at(64 * pit + seeds)
        captures = (seeds > 0) & (theirs + SOWINGS[row, 1] >> SOWINGS[row, 2] & 62 == 2)
        total += worth[row] + attack * captures
    return total


@inline
def judged(mine: int, theirs: int, seeds: int, worth: Integers) -> int:
    """Return the weighted sum of a packed board's features to the nearest step, and at most its seeds."""
    total = _side(mine, theirs, worth, worth[_ATTACKS]) - _side(theirs, mine, worth, -worth[_THREATS])
    return min(max((STEPS * (total + worth[_TURN]) + _CENTS // 2) // _CENTS, -STEPS * seeds), STEPS * seeds)
