"""The game's terms and its three forms: a rule to play, a record to score, and stop-or-roll."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, groupby
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from oddsbook.errors import OddsbookError, OutOfReach, is_iterable, quoted, whole
from oddsbook.exact import Distribution, d
from oddsbook.exact.cost import bits, check_size
from oddsbook.exact.generating_function import to_fmpq, to_fraction
from oddsbook.limits import MAX_DRAGON_POLICY_WORK, MAX_DRAGON_SIDES, MAX_DRAGON_TARGET
from oddsbook.rule import Go, Rule, Stop


def checked_die(die: int | Distribution) -> int | Distribution:
    """Return a fair die as its number of sides, and any other as it is if the game can be played with it."""
    if not isinstance(die, Distribution):
        return whole(die, "the number of sides", 1, MAX_DRAGON_SIDES)
    if die.cdf(-1):
        raise OddsbookError(
            "the Dragon's total never falls, and this die has a negative face. Raise such faces to 0 with "
            "highest(die, 0), or write the game as a Rule."
        )
    if die.pmf(0) == 1:
        raise OddsbookError("this game never stops, because every face of the die is 0.")
    top = die.max()
    return top if top and die.pmf(top) * top == 1 and die == d(top) else die


def as_distribution(die: int | Distribution) -> Distribution:
    """Return a checked die as a `Distribution`."""
    return die if isinstance(die, Distribution) else d(die)


def checked_cap(max_rolls: int | None) -> int | None:
    """Return the cap on rolls as an `int`, or None for no cap."""
    return None if max_rolls is None else whole(max_rolls, "the cap on rolls", low=1)


def binds(cap: int | None, die: int | Distribution, target: int) -> bool:
    """Say whether a game can use up its rolls while still short of the target."""
    return cap is not None and cap * (1 if isinstance(die, int) else die.min() or 0) < target


def one_roll(die: int | Distribution, up_to: int) -> fmpq_poly:
    """Return the generating function of a roll, as far as `z**up_to`."""
    if isinstance(die, int):
        check_size(min(die, up_to))
        return fmpq_poly([0] + [1] * min(die, up_to), die)
    return fmpq_poly([to_fmpq(chance) for chance in die.pmfs(0, min(die.max() or up_to, up_to))])


def _ending(total: int, rolls: int, target: int, cap: int | None) -> str | None:
    if total >= target:
        return "hit" if total == target else "overshot"
    return "out of rolls" if rolls == cap else None


def rule(die: int | Distribution, target: int, max_rolls: int | None = None) -> Rule:
    """Return the game as a rule to play, with the tags "hit", "overshot" and "out of rolls".

    >>> rule(20, 34).play([11, 3, 12, 18])
    Game(total=44, tag='overshot', faces=(11, 3, 12, 18))
    """
    die = checked_die(die)
    cap = checked_cap(max_rolls)
    target = whole(target, "the target", 1, MAX_DRAGON_TARGET)
    counted = binds(cap, die, target)

    def step(state: tuple[int, int], face: int) -> Go | Stop:
        total = state[0] + face
        rolls = state[1] + counted
        ending = _ending(total, rolls, target, cap)
        return Stop(face, ending) if ending else Go((total, rolls), face)

    return Rule(as_distribution(die), (0, 0), step, tags=("hit", "overshot", "out of rolls"))


class Replay(NamedTuple):
    """The casts that a game used, the total after each, and a tag of `rule` or "unfinished"."""

    casts: tuple[int, ...]
    tallies: tuple[int, ...]
    ending: str


def replay(
    die: int | Distribution, target: int, casts: Iterable[int], max_rolls: int | None = None
) -> Replay:
    """Score recorded casts. Those after the game has ended go unused.

    >>> replay(6, 10, [4, 6, 3])
    Replay(casts=(4, 6), tallies=(4, 10), ending='hit')
    """
    thrown = as_distribution(checked_die(die))
    target = whole(target, "the target", 1, MAX_DRAGON_TARGET)
    cap = checked_cap(max_rolls)
    if not is_iterable(casts):
        raise OddsbookError(f"the casts must be a list of faces, such as [4, 6, 3], not {quoted(casts)}.")
    used: list[int] = []
    total = 0
    ending = None
    for number, cast in enumerate(casts, 1):
        used.append(whole(cast, f"cast {number}"))
        if not thrown.pmf(used[-1]):
            raise OddsbookError(f"cast {number} is {quoted(used[-1])}, which is not a face of this die.")
        total += used[-1]
        if ending := _ending(total, number, target, cap):
            break
    return Replay(tuple(used), tuple(accumulate(used)), ending or "unfinished")


@dataclass(frozen=True)
class Policy:
    """Best play: the totals on which to roll again, and each total's worth as a mean final score."""

    rolls_on: frozenset[int]
    values: tuple[Fraction, ...]

    @property
    def mean(self) -> Fraction:
        """The mean score of a whole game."""
        return self.values[0]

    @property
    def stop_from(self) -> int:
        """The total from which best play always stops. With a fair die it rolls on every lower one."""
        return max(self.rolls_on, default=-1) + 1

    def __repr__(self) -> str:
        return f"<Policy: stop from {self.stop_from}, for a mean score of {float(self.mean):.6f}>"


def stop_or_roll(die: int | Distribution, target: int) -> Policy:
    """Solve the game played like blackjack: stop when you like and score your total, or 0 past `target`.

    Where rolling and stopping are worth the same, the policy stops.

    >>> policy = stop_or_roll(6, 10)
    >>> policy.stop_from, policy.mean
    (6, Fraction(40817, 5832))
    """
    die = checked_die(die)
    target = whole(target, "the target", 1, MAX_DRAGON_TARGET)
    roll = one_roll(die, target)
    moving = roll / (1 - roll[0])
    stretches = []  # Equally likely faces in a row are summed at once.
    for chance, group in groupby(range(1, len(moving)), key=moving.__getitem__):
        if chance and (faces := list(group)):
            stretches.append((faces[0], faces[-1], chance))
    if target * (100 + target * bits(moving)) * max(len(stretches), 1) > MAX_DRAGON_POLICY_WORK:
        raise OutOfReach(f"a target of {target:,} is past the limit for solving stop-or-roll with this die.")
    onward = [fmpq(0)] * (target + len(moving) + 2)  # onward[t] is the sum of the values from t up.
    values = []
    rolls_on = set()
    for total in range(target, -1, -1):
        rolling = sum(p * (onward[total + low] - onward[total + high + 1]) for low, high, p in stretches)
        if rolling > total:
            rolls_on.add(total)
        values.append(fmpq(max(rolling, total)))
        onward[total] = onward[total + 1] + values[-1]
    return Policy(frozenset(rolls_on), tuple(to_fraction(value) for value in reversed(values)))
