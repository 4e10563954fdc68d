"""The table of a rule: in a state something is thrown or chosen, and that leads to a state or to an end."""

from bisect import bisect_right
from collections.abc import Container, Hashable, Iterable, MutableSequence, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, chain
from math import inf, lcm
from typing import Any

from oddsbook.errors import OddsbookError, quoted
from oddsbook.model.description import Throw
from oddsbook.model.graph import components


class NeverStops(OddsbookError):
    """Play can come to `states` that it never leaves, and the question needs an end."""

    states: Sequence[Hashable] = ()


@dataclass(repr=False)
class Transitions:
    """Every move of a rule, in one ragged table.

    Each state has a row. Row `r` throws `dice[r]`, and its face number `f` adds `adds[m]` and leads to
    `targets[m]`, where the move `m` is `starts[r] + f`. `starts` has one more entry, where the last row ends.
    Equal dice are one object.

    A negative target `~t` is an ending: play stops with `tags[t]`, and the tag None is a plain stop. An
    ending counts as a row with no moves.

    A choice has a row of its own, which every throw that offers the same options leads to. There `sides[r]`
    is 1 for the player or -1 for the opponent, and not 0; the faces of `dice[r]` are the options; and
    `states[r]` is the state in which it was first met.
    """

    states: list[Hashable]
    tags: tuple[Hashable, ...]
    dice: list[Throw]
    sides: MutableSequence[int]
    starts: MutableSequence[int]
    targets: MutableSequence[int]
    adds: MutableSequence[Any]
    has_stakes: bool = False
    """Whether some amounts are fractions."""
    has_symbols: bool = False
    """Whether the weights of some dice are ratios of polynomials."""

    @property
    def size(self) -> int:
        """The rows and the endings together. A list of this length can be indexed by any target."""
        return len(self.states) + len(self.tags)

    @property
    def endings(self) -> range:
        """The ending of each tag, in the order of `tags`."""
        return range(-1, ~len(self.tags), -1)

    @property
    def shared(self) -> bool:
        """Whether all states throw one die, so that the table is a rectangle of states by `faces`."""
        return all(die is self.dice[0] for die in self.dice)

    @property
    def faces(self) -> tuple[Hashable, ...]:
        """The faces of the first die, which is the only one if it is `shared`."""
        return tuple(self.dice[0])

    @property
    def weights(self) -> tuple[int, ...]:
        """The weights of `faces`."""
        return tuple(self.dice[0].values())

    # One row

    def onward(self, row: int) -> Sequence[int]:
        """Return the targets of a row."""
        return () if row < 0 else self.targets[self.starts[row] : self.starts[row + 1]]

    def moves(self, row: int) -> Iterable[tuple[int, Any, Any]]:
        """Return the target, the amount added and the weight of each face of a row."""
        if row < 0:
            return ()
        own = slice(self.starts[row], self.starts[row + 1])
        return zip(self.targets[own], self.adds[own], self.dice[row].values(), strict=True)

    def source(self, move: int) -> tuple[Hashable, Hashable] | None:
        """Return the state and the face from which a move comes, or None if it is an option."""
        row = bisect_right(self.starts, move) - 1
        if self.sides[row]:
            return None
        return self.states[row], list(self.dice[row])[move - self.starts[row]]

    # What can be reached

    def reached_from(self, *starts: int, throws: float = inf) -> dict[int, int]:
        """Return the rows and the endings that play can come to within so many throws, nearest first.

        Each comes with the fewest throws that it takes.
        """
        distances = dict.fromkeys(starts, 0)
        queue = list(distances)
        for row in queue:
            if distances[row] >= throws:
                break
            for target in self.onward(row):
                if target not in distances:
                    distances[target] = distances[row] + 1
                    queue.append(target)
        return distances

    def tags_from(self, start: int) -> dict[Hashable, int]:
        """Return the tags that a game from `start` can really end with, each with its ending."""
        reached = self.reached_from(start)
        return {self.tags[~ending]: ending for ending in self.endings if ending in reached}

    def in_whole_units(self) -> tuple["Transitions", int]:
        """Return the table with its amounts counted in parts of 1, and how many of those make 1."""
        if not self.has_stakes:
            return self, 1
        parts = lcm(*{add.denominator for add in self.adds})
        return replace(self, adds=[int(add * parts) for add in self.adds], has_stakes=False), parts

    def seen_from(self, start: int) -> "Transitions":
        """Return a table of only the rows that `start` reaches, in which it is row 0."""
        rows = [row for row in self.reached_from(start) if row >= 0]
        new_row = {row: place for place, row in enumerate(rows)}
        dice = [self.dice[row] for row in rows]
        return Transitions(
            [self.states[row] for row in rows],
            self.tags,
            dice,
            [self.sides[row] for row in rows],
            [0, *accumulate(map(len, dice))],
            [new_row.get(target, target) for row in rows for target in self.onward(row)],
            [add for row in rows for add in self.adds[self.starts[row] : self.starts[row + 1]]],
            self.has_stakes,
        )

    def loops_from(self, start: int, known: Container[int] = ()) -> list[list[int]]:
        """Return the `components` of the rows that `start` reaches, apart from those that are `known`."""
        return [loop for loop in components(self.onward, self.size, [start], known) if loop[0] >= 0]

    @cached_property
    def components(self) -> list[list[int]]:
        """The strongly connected sets of rows that row 0 reaches, each before those that it leads to."""
        return [loop[::-1] for loop in reversed(self.loops_from(0))]

    def closed(self, loops: Iterable[list[int]]) -> list[list[int]]:
        """Return those of `loops` that play can never leave."""
        # A look at one move rules out nearly all.
        suspects = (loop for loop in loops if self.targets[self.starts[loop[0]]] in loop)
        return [
            loop for loop in suspects if set(loop).issuperset(chain.from_iterable(map(self.onward, loop)))
        ]

    def dead_end(self, loop: list[int]) -> str:
        """Say where a closed loop lies."""
        return f"from the state {quoted(self.states[loop[-1]])}, no run of faces leads to a Stop"

    def check_stops(self, loops: Iterable[list[int]]) -> None:
        """Refuse a question that needs an end, if one of `loops` is closed."""
        if closed := self.closed(loops):
            refusal = NeverStops(
                f"this rule may never stop: {self.dead_end(closed[0])}. Ask long_run() or rate() where play "
                "goes, or give it an end with cut(n)."
            )
            refusal.states = [self.states[row] for row in closed[0]]
            raise refusal
