"""The whole distribution of a rule's total, as a generating function.

It flows forward from row 0, one strongly connected component at a time. A move multiplies it by z**add, and a
loop is a linear system over rational functions of z. That costs far more than a chance or a mean, so each
shape of loop has a method of its own.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, reduce
from itertools import chain

from flint import fmpq_mat, fmpq_poly, fmpz, fmpz_mat, fmpz_poly, nmod_mat

from oddsbook.exact import timings
from oddsbook.exact.cost import check_size, check_work
from oddsbook.exact.generating_function import UNIT, Law, total
from oddsbook.exact.power_series import inflate, lcm
from oddsbook.model.transitions import Transitions

Edge = tuple[int, int, int, int]
"""A move within a stage: the place that it leaves, the place that it comes to, its amount and its weight."""

Visits = dict[int, Law]
"""For some places of a stage, the generating function of the total over all arrivals there."""

_END = -1  # Stands for all the endings that are wanted.


def whole_law(table: Transitions, endings: Iterable[int]) -> Law:
    """Return the law of the total over the games that stop at one of `endings`."""
    stages = _stages(table, endings)
    _check_cost(stages)
    arriving: defaultdict[int, list[Law]] = defaultdict(list, {0: [UNIT]})
    for stage in stages:
        entries = {place: total(arriving.pop(row)) for row, place in stage.places.items() if row in arriving}
        visits, divided = stage.solve(entries)
        for target, ways in stage.exits.items():
            leaving = total(visits[place] * Law.of(adds, stage.scale) for place, adds in ways.items())
            arriving[target].append(divided(leaving))
    law = total(arriving[_END])
    return law.scaled(1 / law.mass)


def has_finite_total(table: Transitions, endings: Iterable[int]) -> bool:
    """Say whether every loop on the way to one of `endings` adds 0 in all."""
    return all(stage.levels for stage in _stages(table, endings))


def _stages(table: Transitions, endings: Iterable[int]) -> list["_Stage"]:
    """Return each component that can lead to one of `endings`, before those that it leads to."""
    useful = set(endings)
    stages = []
    for rows in reversed(table.components):
        stage = _Stage(table, rows, useful)
        if stage.exits:
            useful.update(rows)
            stages.append(stage)
    return stages[::-1]


def _check_cost(stages: list["_Stage"]) -> None:
    """Follow the total's range and its fractions' length through the stages, and refuse a large one."""
    # For each stage that leads to a row: the lowest total, the highest, and the bits of a chance.
    arriving = defaultdict(list, {0: [(0, 0, 0.0)]})
    seconds = 0.0
    for stage in stages:
        entries = [arriving.pop(row) for row in stage.places if row in arriving]
        lows, highs, lengths = zip(*chain(*entries), strict=True)
        low = min(lows)
        high = max(highs)
        bits = max(lengths)
        seconds += stage.seconds(len(entries), high - low, bits)
        high += stage.degree
        bits += stage.size * math.log2(stage.scale)
        check_size(high - low, bits)
        seconds += sum(map(len, stage.exits.values())) * timings.passing_on(high - low + 1, bits)
        check_work(seconds, "the whole distribution of this rule is too large")
        for target, ways in stage.exits.items():
            adds = list(chain(*ways.values()))
            arriving[target].append((low + min(adds), high + max(adds), bits))


class _Stage:
    """One strongly connected set of rows, each at its place from 0 up. Moves have chances `weight / scale`.

    The generating functions of its visits are the solution of `visits = entries + visits * Q(z)`.
    """

    def __init__(self, table: Transitions, rows: list[int], useful: set[int]) -> None:
        """A move out of the stage counts only if its target is `useful`."""
        self.size = len(rows)
        self.places = {row: place for place, row in enumerate(rows)}
        self.scale = math.lcm(*(table.dice[row].total for row in rows))
        self.exits: dict[int, dict[int, dict[int, int]]] = defaultdict(dict)
        """For each target, and each place that leads there, the weight of each amount."""
        self._edges: list[Edge] = []
        for place, row in enumerate(rows):
            factor = self.scale // table.dice[row].total
            for target, add, weight in table.moves(row):
                if target in self.places:
                    self._edges.append((place, self.places[target], add, weight * factor))
                elif target in useful:
                    weights = self.exits[_END if target < 0 else target].setdefault(place, {})
                    weights[add] = weights.get(add, 0) + weight * factor
        self.levels = _levels(self.size, self._edges) if self._edges else [0]
        adds = {add for _, _, add, _ in self._edges}
        self._step = adds.pop() if len(adds) == 1 else 0  # What every move adds, if they all add the same.

    @cached_property
    def _ranges(self) -> list[tuple[int, int]]:
        """The lowest and highest power of z in the equation of each state."""
        ranges = [(0, 0)] * self.size
        for _, j, add, _ in self._edges:
            ranges[j] = min(ranges[j][0], add), max(ranges[j][1], add)
        return ranges

    @property
    def degree(self) -> int:
        """A bound on the degree that this loop adds to a generating function."""
        if self.levels:
            return max(self.levels) - min(self.levels)
        return sum(high - low for low, high in self._ranges)

    def seconds(self, entries: int, degree: int, bits: float) -> float:
        """Estimate the time to solve for this many entries, of this degree, with fractions so long."""
        if self.size == 1:
            return 0
        own_bits = self.size * math.log2(2 * self.scale)
        bits += own_bits
        if self.levels:
            return entries * timings.level_loop(self.size, own_bits, degree, bits)
        if self._step:
            steps = self.size + degree / abs(self._step)
            remainders = min(abs(self._step), degree + 1)
            return timings.even_loop(self.size, own_bits, steps * remainders, bits)
        return timings.packed_loop(self.size, (self.degree + degree + 1) * bits)

    def solve(self, entries: Visits) -> tuple[Visits, Callable[[Law], Law]]:
        """Return numerators of the visits to the places with exits, and a function to do the division.

        Dividing comes last so that numerators are added as plain polynomials, and what can cancel does.
        """
        if not self._edges:
            return entries, lambda law: law
        if self.size == 1:
            stay = total(Law.of({add: weight}, self.scale) for _, _, add, weight in self._edges)
            return entries, lambda law: law / (UNIT - stay)
        wanted = set(chain(*self.exits.values()))
        if self.levels:
            return self._solve_levels(entries, wanted, self.levels), lambda law: law
        # The endless tails of the entries are taken out, and put back with the division.
        up = reduce(lcm, (law.up for law in entries.values()))
        down = reduce(lcm, (law.down for law in entries.values()))
        finite = {i: law.over(up, down) for i, law in entries.items()}
        method = self._solve_steps if self._step else self._solve_packed
        visits, determinant = method(finite, wanted)
        tails = Law(0, UNIT.num, up, down)
        return visits, lambda law: law * tails / determinant

    def _solve_levels(self, entries: Visits, wanted: set[int], levels: list[int]) -> Visits:
        """Every way round adds 0 in all, so only the number of visits is unknown."""
        system = fmpq_mat(self.size, self.size)
        starts = fmpq_mat(self.size, len(entries))
        for i in range(self.size):
            system[i, i] = self.scale
        for i, j, _, weight in self._edges:
            system[j, i] -= weight
        for column, i in enumerate(entries):
            starts[i, column] = self.scale
        counts = system.solve(starts)
        level = [law.shifted(-levels[i]) for i, law in entries.items()]
        return {
            i: total(law.scaled(counts[i, c]) for c, law in enumerate(level)).shifted(levels[i])
            for i in wanted
        }

    def _solve_steps(self, entries: Visits, wanted: set[int]) -> tuple[Visits, Law]:
        """Every move adds the same. The denominator is a characteristic polynomial, and the numerators follow
        from playing the loop forward for as many moves as it has states.
        """
        n = self.size
        sign = 1 if self._step > 0 else -1
        step = abs(self._step)
        low, over, polys = _aligned({i: law.stretched(sign) for i, law in entries.items()})
        moves = fmpz_mat(n, n)
        for i, j, _, weight in self._edges:
            moves[i, j] += weight
        determinant = fmpz_poly(_characteristic(moves, self.scale)[::-1])
        length = n + max(poly.degree() for poly in polys.values()) // step
        # All of this is in t = z**step / scale, which keeps the numbers whole.
        t = fmpq_poly([0, 1], self.scale)
        parts: dict[int, list[Law]] = {i: [] for i in wanted}
        powers = (power for poly in polys.values() for power, weight in enumerate(poly.coeffs()) if weight)
        for offset in {power % step for power in powers}:
            here = fmpz_mat(1, n)
            history = []
            for k in range(length):
                for i, poly in polys.items():
                    if arrived := poly[offset + k * step]:
                        here[0, i] += arrived * self.scale**k
                history.append(here.entries())
                here *= moves
            for i in wanted:
                num = fmpz_poly([row[i] for row in history]).mul_low(determinant, length)
                parts[i].append(Law.reduced(low + offset, inflate(fmpq_poly(num)(t), step) / over))
        visits = {i: total(laws).stretched(sign) for i, laws in parts.items()}
        return visits, Law.reduced(0, fmpq_poly(determinant)(t)).stretched(self._step)

    def _solve_packed(self, entries: Visits, wanted: set[int]) -> tuple[Visits, Law]:
        """Any loop. Put a huge power of two for z, solve in integers, and read coefficients as digits."""
        n = self.size
        lows = [low for low, _ in self._ranges]
        low, over, polys = _aligned(entries)
        norm = sum(abs(c) for poly in polys.values() for c in poly.coeffs())
        digit = 8 * (int(n * math.log2(2 * self.scale) + norm.bit_length()) // 8 + 2)
        system = fmpz_mat(n, n)
        for j in range(n):
            system[j, j] = self.scale << (-lows[j] * digit)
        for i, j, add, weight in self._edges:
            system[j, i] -= weight << ((add - lows[j]) * digit)
        arriving = [
            polys[j](fmpz(1) << digit) * self.scale << (-lows[j] * digit) if j in polys else 0
            for j in range(n)
        ]
        determinant = system.det()
        solution = fmpq_mat(system).solve(fmpq_mat(n, 1, arriving), algorithm="fflu" if n <= 12 else "dixon")
        numerators = {i: solution[i, 0].p * (determinant // solution[i, 0].q) for i in wanted}
        visits = {
            i: Law.reduced(low + sum(lows), _digits(num, digit) / over) for i, num in numerators.items()
        }
        return visits, Law.reduced(sum(lows), _digits(determinant, digit))


def _characteristic(matrix: fmpz_mat, row_sum: int) -> list[int]:
    """Return the coefficients of the characteristic polynomial, by the Chinese remainder theorem.

    FLINT can do this in one call, but Ctrl-C is heard only between calls.
    """
    coefficients = [0] * (matrix.nrows() + 1)
    modulus = 1
    prime = sys.maxsize >> 4
    bound = 2 * (1 + row_sum) ** matrix.nrows()
    while modulus <= bound:
        prime = next(odd for odd in range(prime - 2, 0, -2) if fmpz(odd).is_prime())
        inverse = pow(modulus, -1, prime)
        for k, residue in enumerate(nmod_mat(matrix, prime).charpoly().coeffs()):
            coefficients[k] += (int(residue) - coefficients[k]) * inverse % prime * modulus
        modulus *= prime
    return [c - modulus if 2 * c > modulus else c for c in coefficients]


def _levels(size: int, edges: list[Edge]) -> list[int] | None:
    """If the state alone fixes what the loop has added, as in gambler's ruin, return each state's amount."""
    onward: list[list[tuple[int, int]]] = [[] for _ in range(size)]
    for i, j, add, _ in edges:
        onward[i].append((j, add))
    levels = {0: 0}
    queue = [0]
    for i in queue:
        for j, add in onward[i]:
            if j not in levels:
                levels[j] = levels[i] + add
                queue.append(j)
            elif levels[j] != levels[i] + add:
                return None
    return [levels[i] for i in range(size)]


def _aligned(laws: Visits) -> tuple[int, int, dict[int, fmpz_poly]]:
    """Write finite laws as `z**low / over` times polynomials with whole coefficients."""
    low = min(law.shift for law in laws.values())
    over = math.lcm(*(int(law.num.denom()) for law in laws.values()))
    return low, over, {i: (law.num * over).numer().left_shift(law.shift - low) for i, law in laws.items()}


def _digits(packed: fmpz, digit: int) -> fmpq_poly:
    """Return the polynomial with small signed coefficients whose value at `2**digit` is `packed`."""
    width = digit // 8
    count = packed.bit_length() // digit + 2
    bias = int.from_bytes((1 << digit - 1).to_bytes(width, "little") * count, "little")
    raw = (int(packed) + bias).to_bytes(width * count, "little")
    digits = (int.from_bytes(raw[k : k + width], "little") for k in range(0, len(raw), width))
    return fmpq_poly([value - (1 << digit - 1) for value in digits])
