"""Alpha-beta with a window of width zero: is the first mover's value at least some target?

The search keeps its own stack, so it can stop after a number of nodes and go on later. Its answer is that
of plain minimax to the same depth, repetitions included, because a remembered bound is used only at the same
depth and after the same boards, as far as any of them could recur.

A value is the mover's lead, pushed away from zero by a bonus that says how sure the result is. With a
judgement, a value at the horizon is in its `STEPS`, and still smaller than any bonus.

See Knuth and Moore, "An analysis of alpha-beta pruning", Artificial Intelligence 6 (1975).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook._support.compiling import compiled
from oddsbook.games.wari import packed
from oddsbook.games.wari.judgement import STEPS, judged
from oddsbook.games.wari.packed import (
    Bytes,
    Integers,
    at,
    count,
    first_pit,
    inline,
    legal,
    repeats,
    scramble,
    sow,
    sowing,
)

# PROVEN: the game ended, or a capture led into the endgame table. PROMISED: the table was read with no
# capture in sight. That must count for a little less, or a winner would never make progress.
PROVEN = 400
PROMISED = 398
INFINITY = 1000
DONE = -1
ANY = 63

# The stack has a node for each ply. The caller fills the first five fields of the root, and every `allowed`.
_FIELDS = (
    "mine", "theirs", "lead", "seeds", "target", "allowed", "best", "best_pit",
    "since", "path", "key", "context",
)  # fmt: skip
NODE = np.dtype([*((name, np.int64) for name in _FIELDS), ("untried", np.int64, 6)])

# An entry of the memory. `key` is a hash of the board, and `context` one of the turn and of the earlier
# boards that could recur. `low` and `high` bound the value at that `depth`, and `pit` was the best move.
ENTRY = np.dtype([
    ("key", np.int64), ("context", np.int32), ("low", np.int16), ("high", np.int16),
    ("depth", np.int8), ("pit", np.int8),
])  # fmt: skip

_OPEN = 2 * INFINITY
_REMEMBERED_FROM = 4


@inline
def _sure(lead: int, bonus: int) -> int:
    return lead + bonus if lead > 0 else lead - bonus if lead < 0 else 0


@inline
def _judge(
    mine: int, theirs: int, lead: int, seeds: int, abapa: bool, taken: int, last: bool,
    history: Integers, since: int, here: int, table: Bytes, table_seeds: int, worth: Integers,
) -> int:  # fmt: skip
    """Return the value of a board just reached, or _OPEN if it must be searched."""
    if (
        -lead > seeds
        or legal(mine, theirs, abapa) == 0
        or (taken == 0 and repeats(history, since, here, mine, theirs))
    ):
        return _sure(lead + count(mine) - count(theirs), PROVEN)
    if seeds <= table_seeds and (taken or last):
        return _sure(lead + table[at(packed.rank(mine, theirs))], PROVEN if taken else PROMISED)
    if not last:
        return _OPEN
    return STEPS * lead + judged(mine, theirs, seeds, worth) if len(worth) else lead


@inline
def _last_ply(
    mine: int, theirs: int, lead: int, seeds: int, abapa: bool, target: int,
    history: Integers, since: int, here: int, table: Bytes, table_seeds: int, worth: Integers,
) -> int:  # fmt: skip
    """Search one ply. Most nodes are of this kind, and they repay neither ordering nor remembering."""
    best = -INFINITY
    moves = legal(mine, theirs, abapa)
    while moves and best < target:
        next_mine, next_theirs, taken, _ = sow(mine, theirs, first_pit(moves), abapa)
        moves &= moves - 1
        value = _judge(
            next_mine, next_theirs, -lead - taken, seeds - taken, abapa, taken, True,
            history, since, here + 1, table, table_seeds, worth,
        )  # fmt: skip
        best = max(best, -value)
    return best


@inline
def _rate_moves(node: Any, abapa: bool, moves: int, hint: int, merit: Integers, side: int, left: int) -> None:
    """Rate the node's moves in `untried`: the hint highest, then the best exchange, then the best record.

    The lowest three bits of a rating are its pit plus 1. A pit that is not to be tried has the rating 0.
    """
    mine = node.mine
    theirs = node.theirs
    for pit in range(6):
        node.untried[pit] = 0
    while moves:
        pit = first_pit(moves)
        moves &= moves - 1
        next_mine, next_theirs, taken, _ = sow(mine, theirs, pit, abapa)
        lost = 0
        if left >= _REMEMBERED_FROM:
            for reply in range(6):
                lost = max(lost, sow(next_mine, next_theirs, reply, abapa)[2])
        record = merit[at(side), sowing(mine, pit)]
        node.untried[pit] = ((pit == hint) << 60) + (32 + taken - lost << 50) + (record << 3) + pit + 1


@inline
def _next_pit(node: Any) -> int:
    """Return the untried pit with the highest rating, or -1 if none is left."""
    highest = 0
    for pit in range(6):
        highest = max(highest, node.untried[pit])
    return (highest & 7) - 1


@inline
def _entry(memory: NDArray[Any], key: int) -> Any:
    """Return the entry that holds `key`, or else the shallower of the two that could."""
    row = key >> 32 & len(memory) - 2
    first = memory[at(row)]
    second = memory[at(row + 1)]
    if first.key == key:
        return first
    return second if second.key == key or second.depth < first.depth else first


@inline
def _recall(entry: Any, node: Any, depth: int) -> tuple[int, int, int]:
    """Return the remembered best pit, and the bounds on the value if they were found in the same context."""
    if entry.key != node.key:
        return -1, -INFINITY, INFINITY
    if entry.context != node.context or entry.depth != depth:
        return entry.pit, -INFINITY, INFINITY
    return entry.pit, entry.low, entry.high


@compiled
def probe(
    stack: NDArray[Any], ply: int, depth: int, guided: int, abapa: bool, history: Integers, now: int,
    memory: NDArray[Any], merit: Integers, table: Bytes, table_seeds: int, worth: Integers, budget: int,
) -> tuple[int, int]:  # fmt: skip
    """Search on from `ply` (0 to begin), and return the ply to resume from, or DONE, and the nodes opened.

    When done, the root's `best` is a lower bound on the value if it reaches `target`, and else an upper one.
    Nodes up to `guided` try only their `allowed` moves and take nothing from memory but a hint.
    """
    nodes = 0
    while nodes < budget:
        # Open the node at `ply`.
        nodes += 1
        node = stack[at(ply)]
        left = depth - ply
        mine = node.mine
        theirs = node.theirs
        target = node.target
        moves = legal(mine, theirs, abapa) & node.allowed
        hint = -1
        best = -INFINITY
        if left >= _REMEMBERED_FROM:
            node.key = scramble(mine + (node.lead << 48), theirs)
            recurring = ply - max(packed.SHORTEST_CYCLE - left, 1)
            path = stack[recurring].path if recurring >= max(node.since - now, 0) else 0
            node.context = (path >> 34) ^ (ply & 1)
            hint, low, high = _recall(_entry(memory, node.key), node, left)
            quiet = ply > 0 and node.since < now + ply
            node.path = scramble(stack[ply - 1].path if quiet else 1, node.key)
            if ply > guided and (low >= target or high < target):
                best = low if low >= target else high
                moves = 0
        _rate_moves(node, abapa, moves, hint, merit, ply & 1, left)
        node.best_pit = max(hint, 0)

        # Try its moves, and close each node that has its answer, until a move needs a node of its own.
        while True:
            pit = _next_pit(node) if best < target else -1
            if pit >= 0:
                next_mine, next_theirs, taken, _ = sow(mine, theirs, pit, abapa)
                lead = -node.lead - taken
                seeds = node.seeds - taken
                since = node.since
                here = now + ply + 1
                value = _judge(
                    next_mine, next_theirs, lead, seeds, abapa, taken, left == 1,
                    history, since, here, table, table_seeds, worth,
                )  # fmt: skip
                since = here if taken else since
                if value == _OPEN and left == 2 and ply >= guided:
                    value = _last_ply(
                        next_mine, next_theirs, lead, seeds, abapa, 1 - target,
                        history, since, here, table, table_seeds, worth,
                    )  # fmt: skip
                elif value == _OPEN:
                    node.best = best
                    ply += 1
                    node = stack[at(ply)]
                    node.mine = next_mine
                    node.theirs = next_theirs
                    node.target = 1 - target
                    node.lead = lead
                    node.seeds = seeds
                    node.since = since
                    history[here] = next_mine, next_theirs
                    break
            else:
                if moves and left >= _REMEMBERED_FROM:
                    entry = _entry(memory, node.key)
                    hint, low, high = _recall(entry, node, left)
                    if ply > guided:
                        low, high = (best, high) if best >= target else (low, best)
                    if best >= target or hint < 0:
                        hint = node.best_pit
                    entry.key = node.key
                    entry.context = node.context
                    entry.depth = left
                    entry.pit = hint
                    entry.low = low
                    entry.high = high
                if ply == 0:
                    node.best = best
                    return DONE, nodes
                ply -= 1
                node = stack[at(ply)]
                left += 1
                value = best
                moves = ANY
                mine = node.mine
                theirs = node.theirs
                target = node.target
                best = node.best
                pit = _next_pit(node)
            node.untried[pit] = 0
            if -value > best:
                best = -value
                node.best_pit = pit
            # A move's record is a running average of how often it was good enough, weighted by depth.
            move = at(ply & 1), sowing(mine, pit)
            weight = min(left * left, 256)
            merit[move] += (weight << 6 if best >= target else 0) - (merit[move] * weight >> 10)
    return ply, nodes
