"""The one compiled interpreter that plays every expression, a block of trials at a time.

It has one stack, of pools. A pool is two arrays. `values` starts with full rows, each holding one die for
every trial of the block; the rest are odd dice, whose trials are listed in `owners`. A number is a pool of
one full row. Rows need no look-ups, so the compiler vectorises them. The `width` of a block is a power of
two. The kinds of dice lie end to end in one array. Each is its sides, its first face, whether its faces are
listed and whether it is open-ended; and then any listed faces.

Faces are drawn as in Brackett-Rozinsky and Lemire, "Batched Ranged Random Integer Generation" (2024).
"""

from enum import IntEnum
from typing import Any

import numpy as np
from numba import boolean, int64, uint64
from numba.extending import intrinsic
from numpy.typing import NDArray

from oddsbook._support.compiling import compiled
from oddsbook.limits import MAX_HELD_DICE, MAX_TOTAL

Ints = NDArray[np.int64]
Places = NDArray[np.uint32]
State = NDArray[np.uint64]


class Op(IntEnum):
    """What a line of a program does, and what its arguments are."""

    NUMBER = 0  # value
    THROW = 1  # die, how many
    THROW_SO_MANY = 2  # die; the number is on the stack
    REROLL = 3  # die, low, high, once
    COMPOUND = 4  # die, low, high
    EXPLODE = 5  # die, low, high, once, cap; the new dice go on the stack as a pool of their own
    PENETRATE = 6  # die, low, high; likewise
    KEEP_HIGHEST = 7  # number, whether that many are dropped instead
    REPLACE = 8  # low, high, times, plus
    COUNT = 9  # low and high of a success, then of a failure
    JOIN = 10
    TOTAL = 11  # whether the sum might overflow
    ADD = 12
    MULTIPLY = 13
    DIVIDE = 14
    MAX = 15
    COMPARE = 16  # the result if below, if equal, if above
    SWAP = 17
    PARITY = 18


@compiled
def fair_words(rng: State, size: int, count: int) -> Places:
    """Return `count` random 32-bit words, without those that would favour some faces of a die of `size`.

    `rng` is the state of NumPy's SFC64 generator, which is stepped here because a call into NumPy for each
    word would cost more than the dice do. What is left of the last 64 bits is thrown away.
    """
    a, b, c, counter = rng
    words = np.empty(count + 1, np.uint32)
    found = uint64(0)
    faces = np.uint32(size)
    surplus = np.uint32((1 << 32) % size)
    while found < uint64(count):
        bits = a + b + counter
        a = b ^ (b >> uint64(11))
        b = c + (c << uint64(3))
        c = (c << uint64(24) | c >> uint64(40)) + bits
        counter += uint64(1)
        for word in (np.uint32(bits), np.uint32(bits >> uint64(32))):
            words[found] = word
            found += uint64(np.uint32(word * faces) >= surplus)
    rng[0], rng[1], rng[2], rng[3] = a, b, c, counter
    return words[:count]


@compiled
def uniform(rng: State, sides: int, first: int, count: int) -> Ints:
    """Return `count` faces from `first` on, several from each word.

    This is Lemire's method for one large die of `sides**batch` faces, read off digit by digit.
    """
    batch = 1
    size = sides
    while size * sides <= 1 << 29 and batch < min(count // 16, 16):
        batch += 1
        size *= sides
    words = fair_words(rng, size, -(-count // batch))
    faces = np.empty(count, np.int64)
    for digit in range(batch):
        _next_digits(words, np.uint32(sides), first, faces[digit * len(words) : (digit + 1) * len(words)])
    return faces


@compiled
def _next_digits(words: Places, sides: np.uint32, first: int, faces: Ints) -> None:
    for i in range(len(faces)):
        product = uint64(words[i]) * uint64(sides)
        faces[i] = int64(product >> uint64(32)) + first
        words[i] = product  # Its lower half.


@intrinsic
def _trailing_zeros(_typing: Any, word: Any) -> Any:
    """Count the zeros below a word's lowest one, by the processor's own instruction."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, False))

    return word(word), generate


@compiled
def _between(value: int, low: int, high: int) -> bool:
    """Say whether `low <= value <= high`, in one comparison."""
    return uint64(value) - uint64(low) <= uint64(high) - uint64(low)


@compiled
def _passing(values: Ints, low: int, high: int) -> Places:
    """Return the places of the values from `low` to `high`, testing 64 at a time.

    Places are written ten at a time, of use or not: a loop that ends at random costs more than the waste.
    """
    places = np.empty(len(values) + 1, np.uint32)
    found = uint64(0)
    for start in range(0, len(values) - 63, 64):
        passed = uint64(0)
        for i in range(64):
            passed |= uint64(_between(values[uint64(start + i)], low, high)) << uint64(i)
        while passed:
            for _ in range(10):
                places[found] = uint64(start) + _trailing_zeros(passed)
                found += uint64(passed != 0)
                passed &= passed - uint64(1)
    for i in range(len(values) & -64, len(values)):
        places[found] = i
        found += uint64(_between(values[i], low, high))
    return places[:found]


@compiled
def throw(rng: State, die: Ints, count: int) -> Ints:
    """Return `count` throws of one kind of die."""
    sides, first, is_listed, open_ended = die[:4]
    values = uniform(rng, sides, first, count)
    if is_listed:
        return die[4:][values]
    if open_ended:
        half = sides // 2
        for end, step, low, high in ((sides, 1, sides - half + 1, sides), (1, -1, 1, half)):
            running = _passing(values, end, end)
            while len(running):
                running = running[_passing(uniform(rng, sides, first, len(running)), low, high)]
                for i in running:
                    values[i] += step
    return values


@compiled
def throw_again(rng: State, die: Ints, values: Ints, low: int, high: int, add: bool, once: bool) -> None:
    """Throw each die that shows from `low` to `high` again, in place: as a reroll, or to `add` to it."""
    again = _passing(values, low, high)
    while len(again):
        fresh = throw(rng, die, len(again))
        for i, place in enumerate(again):
            values[place] = values[place] * add + fresh[i]
        if once:
            break
        again = again[_passing(fresh, low, high)]


@compiled
def explode(
    rng: State, die: Ints, values: Ints, owners: Places, width: int, line: Ints
) -> tuple[Ints, Places]:
    """Return the new dice: one for each that the `line` of the program says explodes."""
    op, _, low, high, once, cap = line
    penalty = 1 if op == Op.PENETRATE else 0
    added = np.zeros(width, np.int64)
    held = 0
    parents = _passing(values, low, high)
    in_rows = len(values) - len(owners)
    for i, place in enumerate(parents):
        parents[i] = place & (width - 1) if place < in_rows else owners[place - in_rows]
    rounds = []
    while len(parents):
        if cap:
            turns = np.empty(len(parents), np.int64)
            for i, trial in enumerate(parents):
                added[trial] = turns[i] = added[trial] + 1
            parents = parents[_passing(turns, int64(1), cap)]
        held += len(parents)
        if held > MAX_HELD_DICE:
            raise MemoryError
        fresh = throw(rng, die, len(parents))
        rounds.append((fresh, parents))
        parents = parents[:0] if once else parents[_passing(fresh, low, high)]
    all_values = np.empty(held, np.int64)
    all_owners = np.empty(held, np.uint32)
    end = uint64(0)
    for fresh, parents in rounds:
        for i in range(len(fresh)):
            all_values[end] = fresh[i] - penalty
            all_owners[end] = parents[i]
            end += uint64(1)
    return all_values, all_owners


@compiled
def _order(values: Ints, width: int, upper: int, lower: int) -> None:
    """Swap dice between two rows so that, in each trial, the row `upper` has the higher."""
    above = values[upper * width :]
    below = values[lower * width :]
    for i in range(width):
        above[i], below[i] = max(above[i], below[i]), min(above[i], below[i])


@compiled
def _sort(hand: Ints) -> None:
    """Shell's sort. On a handful of dice, Numba's own spends most of its time getting ready."""
    gap = len(hand)
    while gap > 1:
        gap = gap // 3 | 1 if gap > 12 else 1
        for i in range(gap, len(hand)):
            value = hand[i]
            place = i
            while place >= gap and hand[place - gap] > value:
                hand[place] = hand[place - gap]
                place -= gap
            hand[place] = value


@compiled
def keep_highest(values: Ints, owners: Places, width: int, number: int, drop: bool) -> tuple[Ints, Places]:
    """Return the `number` highest dice of each trial; or with `drop`, all but the `number` lowest."""
    in_rows = len(values) - len(owners)
    rows = in_rows // width
    kept = rows - number if drop else number
    if 0 <= kept <= rows and min(kept, rows - kept) <= 32 and not (len(owners) and (drop or kept > 32)):
        for turn in range(min(kept, rows - kept)):
            for other in range(turn + 1, rows):
                if 2 * kept <= rows:
                    _order(values, width, turn, other)
                else:
                    _order(values, width, rows - 1 - other, rows - 1 - turn)
        for i, trial in enumerate(owners):
            spare = values[in_rows + i]
            for place in range(int64(trial), kept * width, width):
                values[place], spare = max(values[place], spare), min(values[place], spare)
        return values[: kept * width], owners[:0]

    ends = np.zeros(width + 1, np.int64)
    for owner in owners:
        ends[owner + 1] += 1
    for trial in range(width):
        ends[trial + 1] += ends[trial] + rows
    by_trial = np.empty_like(values)
    trials = np.empty(len(values), np.uint32)
    for i, value in enumerate(values):
        trial = i & (width - 1) if i < in_rows else int64(owners[i - in_rows])
        by_trial[ends[trial]] = value
        ends[trial] += 1
    start = held = 0
    for trial, end in enumerate(ends[:width]):
        hand = by_trial[start:end]
        _sort(hand)
        for value in hand[number if drop else max(len(hand) - number, 0) :]:
            by_trial[held] = value
            trials[held] = trial
            held += 1
        start = end
    return by_trial[:held], trials[:held]


@compiled
def _arithmetic(op: int, left: Ints, right: Ints) -> None:
    """Put the result in `left`. Both lie within MAX_TOTAL, and so will it."""
    too_large = False
    for i in range(len(left)):
        x = left[i]
        y = right[i]
        if op == Op.ADD:
            too_large |= abs(x + y) > MAX_TOTAL
            left[i] = x + y
        elif op == Op.MULTIPLY:
            too_large |= abs(float(x) * float(y)) >= MAX_TOTAL
            left[i] = x * y
        else:
            left[i] = x // y if op == Op.DIVIDE else max(x, y)
    if too_large:
        raise OverflowError


@compiled
def _total(values: Ints, owners: Places, width: int, guarded: bool) -> Ints:
    """Add up each trial's dice. Unless `guarded`, the caller knows that no sum can be too large."""
    totals = np.zeros(width, np.int64)
    in_rows = len(values) - len(owners)
    for start in range(0, in_rows, width):
        row = values[start:]
        if guarded:
            _arithmetic(int64(Op.ADD.value), totals, row)
        else:
            for i in range(width):
                totals[i] += row[i]
    odd = values[in_rows:]
    for i, trial in enumerate(owners):
        totals[trial] += odd[i]
        if guarded and abs(totals[trial]) > MAX_TOTAL:
            raise OverflowError
    return totals


@compiled
def _owners(numbers: Ints) -> Places:
    """List each trial as often as it has dice."""
    held = 0
    for number in numbers:
        held += number
        if held > MAX_HELD_DICE:
            raise MemoryError
    owners = np.empty(held, np.uint32)
    start = 0
    for trial, number in enumerate(numbers):
        owners[start : start + number] = trial
        start += number
    return owners


@compiled
def _joined(a: Ints, a_owners: Places, b: Ints, b_owners: Places) -> tuple[Ints, Places]:
    if len(a) + len(b) > MAX_HELD_DICE:
        raise MemoryError
    a_rows = len(a) - len(a_owners)
    b_rows = len(b) - len(b_owners)
    values = np.concatenate((a[:a_rows], b[:b_rows], a[a_rows:], b[b_rows:]))
    return values, np.concatenate((a_owners, b_owners))


@compiled
def _count(values: Ints, owners: Places, width: int, low: int, high: int) -> Ints:
    """Count each trial's dice that show from `low` to `high`."""
    counts = np.zeros(width, np.int64)
    in_rows = len(values) - len(owners)
    for start in range(0, in_rows, width):
        row = values[start:]
        for i in range(width):
            counts[i] += _between(row[i], low, high)
    odd = values[in_rows:]
    for i, trial in enumerate(owners):
        counts[trial] += _between(odd[i], low, high)
    return counts


@compiled
def play(
    rng: State,
    program: Ints,
    dice: Ints,
    width: int,
    origin: int,
    counts: Ints,
    spill: Ints,
) -> int:
    """Play `len(spill)` trials. Count each in `counts[outcome - origin]`, or else put it in `spill`.

    Return how many were spilt. Raise OverflowError for too large a value, MemoryError for too many dice.
    """
    spilt = 0
    nobody = np.empty(0, np.uint32)
    for done in range(0, len(spill), width):
        stack = [(np.empty(0, np.int64), nobody)]
        for line in program:
            op, a, b, c, d, _ = line
            values, owners = stack[-1]
            if op == Op.NUMBER:
                stack.append((np.full(width, a, np.int64), nobody))
            elif op == Op.THROW:
                stack.append((throw(rng, dice[a:], b * width), nobody))
            elif op == Op.THROW_SO_MANY:
                owners = _owners(values)
                stack[-1] = throw(rng, dice[a:], len(owners)), owners
            elif op in (Op.REROLL, Op.COMPOUND):
                throw_again(rng, dice[a:], values, b, c, op == Op.COMPOUND, d != 0)
            elif op in (Op.EXPLODE, Op.PENETRATE):
                stack.append(explode(rng, dice[a:], values, owners, width, line))
            elif op == Op.KEEP_HIGHEST:
                stack[-1] = keep_highest(values, owners, width, a, b != 0)
            elif op == Op.TOTAL:
                stack[-1] = _total(values, owners, width, a != 0), nobody
            elif op == Op.COUNT:
                successes = _count(values, owners, width, a, b)
                if c <= d:
                    successes -= _count(values, owners, width, c, d)
                stack[-1] = successes, nobody
            elif op == Op.SWAP:
                stack[-2], stack[-1] = stack[-1], stack[-2]
            elif op == Op.JOIN:
                stack.pop()
                stack[-1] = _joined(*stack[-1], values, owners)
            elif op == Op.COMPARE:
                stack.pop()
                left = stack[-1][0]
                for i in range(width):
                    left[i] = a if left[i] < values[i] else b if left[i] == values[i] else c
            elif op == Op.PARITY:
                for i in range(len(values)):
                    values[i] &= 1
            elif op == Op.REPLACE:
                for i in range(len(values)):
                    values[i] = values[i] * c + d if a <= values[i] <= b else values[i]
            else:
                stack.pop()
                _arithmetic(op, stack[-1][0], values)
        outcomes, _ = stack[-1]
        for outcome in outcomes[: len(spill) - done]:
            cell = uint64(outcome - origin)
            if cell < uint64(len(counts)):
                counts[cell] += 1
            else:
                spill[spilt] = outcome
                spilt += 1
    return spilt
