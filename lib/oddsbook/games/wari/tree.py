"""Every line of play from a position: how many there are, and the exact chances of random play."""

import random
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from oddsbook._support.compiling import compiled
from oddsbook.errors import OutOfReach, whole
from oddsbook.exact import Distribution, die
from oddsbook.games.wari.packed import Integers, at, count, first_pit, legal, packed, repeats, sow
from oddsbook.games.wari.rules import SEEDS, Position, checked, standing
from oddsbook.limits import MAX_WARI_EXACT_PLIES, MAX_WARI_PERFT_DEPTH, MAX_WARI_TREE_NODES

_NODES_AT_ONCE = 3 * 10**7
_SAMPLED_LINES = 40


def perft(position: Position, depth: int) -> int:
    """Return the number of move sequences of exactly `depth` plies. A game that ends sooner counts 0.

    >>> [perft(Position(), depth) for depth in range(5)]
    [1, 6, 36, 190, 1014]
    """
    depth = whole(depth, "the depth", low=0, high=MAX_WARI_PERFT_DEPTH)
    lines = 0
    for branch, left, _ in _branches(checked(position), depth, "Ask for a smaller depth."):
        if not left:
            lines += 1
        elif not branch.is_over():
            by_length = _walk(branch, left, steps=[1] * 7)
            lines += int(by_length[left].sum())
    return lines


def lead_after(position: Position, plies: int) -> Distribution:
    """Return the exact distribution of A's score less B's after `plies` uniformly random moves.

    A game that ends sooner keeps its final score. `playouts(position, trials, plies=plies)` samples this.

    >>> lead_after(Position(a=(0, 0, 0, 1, 0, 2), b=(1, 2, 0, 0, 9, 0)), 1).pmf(5)
    Fraction(1, 2)
    """
    plies = whole(plies, "the number of plies", low=0, high=MAX_WARI_EXACT_PLIES)
    advice = "Ask for fewer plies, or simulate them with playouts(position, trials, plies=...)."
    chances: dict[int, Fraction] = defaultdict(Fraction)
    for branch, left, reached in _branches(checked(position), plies, advice):
        if branch.is_over() or not left:
            a, b = standing(branch)
            chances[a - b] += reached
            continue
        # A line's chance is 1 / (2^i 3^j 5^k), so its kind is the three powers as digits of one number.
        three = 2 * left + 1
        five = three * (left + 1)
        tally = _walk(branch, left, steps=[0, 0, 1, three, 2, five, 1 + three])
        sign = 1 if branch.turn == "A" else -1
        for kind, column in np.argwhere(tally).tolist():
            one_in = 2 ** (kind % three) * 3 ** (kind % five // three) * 5 ** (kind // five)
            chances[sign * (column - SEEDS)] += reached * Fraction(int(tally[kind, column]), one_in)
    return die(chances)


def _walk(position: Position, plies: int, steps: list[int]) -> Integers:
    """Return the tally of `_follow`. `steps` has an entry for each number of legal moves."""
    tally = np.zeros((plies * max(steps) + 1, 2 * SEEDS + 1), np.int64)
    by_moves = np.array([steps[moves.bit_count()] for moves in range(64)], np.int64)
    _follow(*packed(position, plies), plies, by_moves, tally)
    return tally


def _branches(position: Position, plies: int, advice: str) -> Iterator[tuple[Position, int, Fraction]]:
    """Cut the tree into parts small enough to interrupt, each with its plies left and its chance."""
    nodes = _estimate(position, plies)
    if nodes > MAX_WARI_TREE_NODES:
        raise OutOfReach(
            f"{plies} plies from this position mean about {nodes:.0e} positions, "
            f"and the limit is {MAX_WARI_TREE_NODES:.0e}.",
            advice,
        )
    if nodes <= _NODES_AT_ONCE:
        yield position, plies, Fraction(1)
        return
    moves = position.moves()
    for bin in moves:
        for branch, left, reached in _branches(position.play(bin), plies - 1, advice):
            yield branch, left, reached / len(moves)


def _estimate(position: Position, plies: int) -> float:
    """Estimate a tree's size by multiplying the numbers of choices along random lines.

    See Knuth, "Estimating the efficiency of backtrack programs", Mathematics of Computation 29 (1975).
    """
    if 6**plies <= _NODES_AT_ONCE:
        return 6**plies
    rng = random.Random(0)
    nodes = 0
    for _ in range(_SAMPLED_LINES):
        here = position
        width = 1
        for _ in range(plies):
            if not (moves := here.moves()):
                break
            width *= len(moves)
            nodes += width
            here = here.play(rng.choice(moves))
    return nodes / _SAMPLED_LINES


@compiled
def _follow(
    mine: int, theirs: int, lead: int, seeds: int, abapa: bool,
    history: Integers, now: int, plies: int, steps: Integers, tally: Integers,
) -> None:  # fmt: skip
    """Follow every line of `plies` plies from a game in progress.

    Each line, and each game that ends sooner, is counted in `tally[kind, SEEDS + the mover's lead]`. Its
    `kind` is the sum of `steps[the legal moves]` along it, from which its chance can be recovered.
    """
    pending = [(mine, theirs, lead, seeds, 0, 0, 0)]
    while pending:
        mine, theirs, lead, seeds, since, ply, kind = pending.pop()
        # The latest board is taken first, so the rows above this one hold its own line of play.
        history[now + ply] = mine, theirs
        here = now + ply + 1
        untried = legal(mine, theirs, abapa)
        kind += steps[at(untried)]
        while untried:
            next_mine, next_theirs, taken, _ = sow(mine, theirs, first_pit(untried), abapa)
            untried &= untried - 1
            gain = lead + taken
            left = seeds - taken
            quiet_since = here if taken else since
            if (
                gain > left
                or legal(next_mine, next_theirs, abapa) == 0
                or repeats(history, quiet_since, here, next_mine, next_theirs)
            ):
                gain += count(next_theirs) - count(next_mine)
            elif ply + 1 < plies:
                pending.append((next_mine, next_theirs, -gain, left, quiet_since, ply + 1, kind))
                continue
            tally[at(kind), at(SEEDS + (-gain if ply & 1 else gain))] += 1
