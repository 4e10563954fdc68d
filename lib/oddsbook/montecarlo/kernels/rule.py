"""The compiled loops that play a rule.

From a rectangular table, every game's first step is drawn and counted by its column, so the games that end
on it need no more work. The others advance side by side, one to a lane: no table look-up waits for the
one before it, and no branch depends on the dice. `walk_ragged` plays any other rule, a throw at a time.

Indexes are unsigned, which spares Numba its test for negative ones.
"""

from collections.abc import Callable

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from oddsbook._support.compiling import compiled
from oddsbook.limits import MAX_TOTAL
from oddsbook.montecarlo.tally import Floats, Ints

Columns = NDArray[np.uint16] | Ints
Words = NDArray[np.uint64]

# A game's position is one word: its throws, above the offset of its row. Once it has stopped, the sign is set
# and the offset is the index of its tag.
ROW_BITS = 24
ROW_MASK = (1 << ROW_BITS) - 1
STOPPED = -(1 << 63)


@compiled
def fill(words: Words, next_word: Callable[[int], int], generator: int) -> None:
    """Fill `words` from a NumPy bit generator, through its C interface.

    `random_raw` gives the same words, but in a new array each time. A Dask worker hands freed memory straight
    back to the system, and would spend half its time getting it again.
    """
    for i in range(len(words)):
        words[i] = next_word(generator)


@compiled
def to_columns(bits: NDArray[np.uint16], columns: np.uint16, surplus: np.uint16) -> None:
    """Turn each 16 random bits, in place, into a column below `columns`, by Lemire's method (2019).

    `surplus` is 2**16 % columns. So many values would favour some columns. They become `columns` itself, the
    column that does nothing.
    """
    for i in range(len(bits)):
        column = np.uint16((np.uint32(bits[i]) * np.uint32(columns)) >> np.uint32(16))
        bits[i] = columns if np.uint16(bits[i] * columns) < surplus else column


@compiled
def count_openings(columns: Columns, waiting: Ints) -> None:
    """Add one game to `waiting` for each first step in `columns`."""
    for column in columns:
        waiting[uint64(column)] += 1


@compiled
def draw_columns(
    room: Words, next_word: Callable[[int], int], generator: int, count: int, columns: int
) -> NDArray[np.uint16]:
    """Return `count` equally likely columns, made in `room`."""
    fill(room[: (count + 3) // 4], next_word, generator)
    bits = room.view(np.uint16)[:count]
    to_columns(bits, np.uint16(columns), np.uint16(2**16 % columns))
    return bits


@compiled
def open_games(room: Words, next_word: Callable[[int], int], generator: int, waiting: Ints) -> None:
    """Take the first step of the games in `waiting[-1]`, in one call: each costs a turn at Python's lock."""
    while waiting[-1]:
        size = min(waiting[-1], 4 * len(room))
        waiting[-1] -= size
        count_openings(draw_columns(room, next_word, generator, size, len(waiting) - 1), waiting)


@compiled
def _advance(table: Ints, columns: Columns, lanes: Ints, ended: Ints) -> int:
    """Take one step in as many lanes as there are columns. Return how many games moved to `ended`.

    Each game is written to both places, and only the right one's end moves on.
    """
    one = uint64(1)
    kept = done = uint64(0)
    for lane in range(uint64(len(columns))):
        position = lanes[lane + lane]
        total = lanes[lane + lane + one]
        entry = uint64((position & ROW_MASK) + columns[lane])
        position += table[entry + entry]
        total += table[entry + entry + one]
        lanes[kept] = ended[done] = position
        lanes[kept + one] = ended[done + one] = total
        stopped = uint64((position >> 63) & 2)
        kept += stopped ^ uint64(2)
        done += stopped
    return np.int64(done >> one)  # type: ignore[return-value]


@compiled
def record(ended: Ints, games: Ints, counts: Ints, origin: int, spill: Ints, spilt: int) -> int:
    """Count game `i` `games[i]` times, in `counts[tag, 0, total - origin]` and `counts[tag, 1, throws]`.

    If either lies outside, the game gets a row of `spill` instead. Return the new number of rows.
    """
    width = uint64(counts.shape[2])
    for i in range(uint64(len(games))):
        position = ended[i + i] - STOPPED
        total = ended[i + i + uint64(1)]
        tag = uint64(position & ROW_MASK)
        throws = uint64(position >> ROW_BITS)
        place = uint64(total - origin)
        if (throws | place) < width:  # The width is a power of two.
            counts[tag, 0, place] += games[i]
            counts[tag, 1, throws] += games[i]
        elif games[i]:
            spill[spilt, 0], spill[spilt, 1], spill[spilt, 2], spill[spilt, 3] = tag, total, throws, games[i]
            spilt += 1
    return spilt


@compiled
def walk(
    first: Ints,
    table: Ints,
    columns: Columns,
    waiting: Ints,
    lanes: Ints,
    live: int,
    counts: Ints,
    origin: int,
    spill: Ints,
    safe_rounds: int,
) -> tuple[int, int]:
    """Play the games in `live` lanes, and those `waiting` after each `first` step, while columns last.

    Return the new `live`, which is 0 only when all is played, and the number of rows in `spill`.
    Totals are looked at every `safe_rounds`, before they can wrap round. If one is too large, return at once.
    """
    room = len(lanes) // 2
    ended = np.empty_like(lanes)
    opening = used = spilt = unchecked = 0
    once = np.ones(room, np.int64)
    while True:
        while live < room and opening < len(waiting):
            games = min(waiting[opening], room - live)
            position = first[2 * opening]
            total = first[2 * opening + 1]
            for lane in range(uint64(live), uint64(live + games)):
                lanes[lane + lane] = position
                lanes[lane + lane + uint64(1)] = total
            live += games
            waiting[opening] -= games
            if not waiting[opening]:
                opening += 1
        if not live or used + live > len(columns):
            return live, spilt
        if unchecked == safe_rounds:
            for lane in range(live):
                if abs(lanes[2 * lane + 1]) > MAX_TOTAL:
                    return live, spilt
            unchecked = 0
        done = _advance(table, columns[used : used + live], lanes, ended)
        used += live
        live -= done
        unchecked += 1
        if done:
            spilt = record(ended, once[:done], counts, origin, spill, spilt)


@compiled
def walk_ragged(
    table: tuple[Ints, Ints, Words, Ints, Ints, Floats, NDArray[np.bool_], int],
    words: Words,
    game: Ints,
    ended: Ints,
    log_weights: Floats,
) -> int:
    """Play one throw for each of `words`, and return how many were used.

    `game` is where play stands: the games done, the state, total and throws of the next, and a face or -1.
    A word whose 63 bits tie with a boundary takes that face, and is left unused if there is none. Game `i`
    leaves its last target, total and throws in `ended[:, i]`, and the sum of its costs in `log_weights[i]`.
    """
    starts, guide, ends, targets, adds, costs, settled, goal = table
    done, state, total, throws, face = game
    log_weight = log_weights[done]
    used = 0
    for word in words:
        first = uint64(starts[uint64(state)])
        last = uint64(starts[uint64(state + 1)])
        move = first + uint64(guide[first + first + ((word >> uint64(32)) * (last - first) >> uint64(31))])
        while word >> uint64(1) > ends[move]:
            move += uint64(1)
        if word >> uint64(1) == ends[move]:
            if face < 0:
                break
            move = first + uint64(face)
            face = -1
        state = targets[move]
        total += adds[move]
        log_weight += costs[move]
        throws += 1
        used += 1
        if abs(total) > MAX_TOTAL:
            break
        if state < 0 or settled[uint64(state), uint64(total >= goal)]:
            ended[0, done], ended[1, done], ended[2, done] = state, total, throws
            log_weights[done] = log_weight
            done += 1
            state = total = throws = 0
            log_weight = 0.0
            if done == ended.shape[1]:
                break
    game[:] = done, state, total, throws, face
    log_weights[done] = log_weight
    return used
