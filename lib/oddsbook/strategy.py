"""A solved game as a reader asks about it: what to choose, and what each option is worth."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from oddsbook import display
from oddsbook._support.garbage import collector_paused
from oddsbook.errors import OddsbookError, OutOfReach, needs_numbers, quoted
from oddsbook.exact.chains.best_fractions import ExactBestPlay
from oddsbook.exact.chains.best_play import BestPlay
from oddsbook.limits import MAX_RULE_STATES
from oddsbook.model.description import Description
from oddsbook.model.moves import Go, Stop, call, hashable, option_name
from oddsbook.model.reader import Reader
from oddsbook.rule import ANY_TAG, Rule, endings_of, rule_after

if TYPE_CHECKING:
    import pandas as pd


class Strategy:
    """Best play, from `Rule.best`. Worths are the player's: fractions, or floats to within `error`.

    A choice is named by the state and the face that `step` was given. For one at the start, leave them out.
    """

    @collector_paused()
    def __init__(self, rule: Description, tag: Any, minimise: bool, exact: bool) -> None:
        reader = Reader(rule, floats=not exact, choices=True)
        start = reader.read(rule.start)
        self._table = reader.table
        if self._table.has_symbols:
            raise needs_numbers()
        del reader  # Its indexes are as large as the table.
        endings = None if tag is ANY_TAG else endings_of(tag, self._table)
        self._solved = _solver(exact)(self._table, start, endings, minimise)
        self._solved.solve()
        self.value = self._solved.value(start)
        """The mean total, or the chance of the tag, under best play."""
        self.error = self._solved.error
        """A bound on the error of `value` and of every worth. It is 0 for fractions."""

    def __repr__(self) -> str:
        shown = f"{self.value:.12g} ± {self.error:.1g}" if self.error else display.number(self.value)
        return f"<Best play, worth {shown}>"

    def choice(self, state: Hashable = None, face: Hashable = None) -> Any:
        """Return the name of the best option. Of equals it is the first, unless that could wait for ever."""
        return self._picked(self._choice_at(state, face))

    def options(self, state: Hashable = None, face: Hashable = None) -> dict[Any, Any]:
        """Return what each option is worth if play is best after it: what it adds, and all that is to come.

        What earlier throws added is left out. An option after which the game may never stop is worth None.
        """
        return dict(self._worths(self._choice_at(state, face)))

    def table(self) -> pd.DataFrame:
        """Return a row for each state and face with a choice: who chooses, what, its worth and its `ties`."""
        import pandas as pd

        if len(self._rows) > MAX_RULE_STATES:
            raise OutOfReach(f"a table lists at most {MAX_RULE_STATES:,} states.", "Ask choice(state, face).")
        places: list[tuple[Hashable, Hashable, int]] = [(None, None, self._solved.start)]
        for state, row in self._rows.items():
            for face, target in zip(self._table.dice[row], self._table.onward(row), strict=True):
                places.append((state, face, target))
        entry = cache(self._entry)
        listed = [(state, face, *entry(row)) for state, face, row in places if self._is_choice(row)]
        columns = ["state", "face", "by", "choice", "worth", "ties"]
        return pd.DataFrame(listed, columns=columns, dtype=object).astype({"worth": float})

    @cached_property
    def rule(self) -> Rule:
        """The plain rule that makes these choices, in the game as solved: `step` is not asked again.

        If it stops at the start, that counts as one throw of a d1.
        """
        table = self._table
        start = self._solved.start
        first = self._played(self._solved.picks[start]) if table.sides[start] else Go(table.states[start])
        dice = {throw.die for throw in table.dice} - {None}
        die = dice.pop() if len(dice) == 1 else self._die_in
        return rule_after(first, Description(die, None, self._step, table.tags))

    # From states and faces to the table

    @cached_property
    def _rows(self) -> dict[Hashable, int]:
        """The row of each state that play which surely stops can reach."""
        throws = (row for row, side in enumerate(self._table.sides) if not side)
        return {self._table.states[row]: row for row in throws if self._solved.value(row) is not None}

    def _row(self, state: Hashable) -> int:
        if hashable(state, "a state") not in self._rows:
            raise OddsbookError(
                f"play never comes to the state {quoted(state)}, or may never stop from there. Give the "
                "state as step is given it, before the throw. table() lists the decisions."
            )
        return self._rows[state]

    def _move(self, state: Hashable, face: Hashable) -> int:
        """Return the index in the table of the move that a face makes."""
        row = self._row(state)
        throw = self._table.dice[row]
        return self._table.starts[row] + list(throw).index(throw.face(face, state, "the face"))

    def _is_choice(self, target: int) -> bool:
        return target >= 0 and self._table.sides[target] != 0

    def _choice_at(self, state: Hashable, face: Hashable) -> int:
        """Return the row of the choice that a face leads to."""
        is_start = state is None and face is None
        target = self._solved.start if is_start else self._table.targets[self._move(state, face)]
        if not self._is_choice(target):
            raise OddsbookError(f"there is nothing to choose at {call(state, face)}. See table().")
        return target

    # From the table to options

    def _worths(self, row: int, path: tuple[Hashable, ...] = ()) -> Iterator[tuple[Hashable, Any]]:
        """Yield the name and the worth of each option, nested ones too."""
        table = self._table
        for move, name in enumerate(table.dice[row], table.starts[row]):
            target = table.targets[move]
            if self._is_choice(target):
                yield from self._worths(target, (*path, name))
            else:
                value = self._solved.value(target)
                yield option_name((*path, name)), None if value is None else self._solved.gains[move] + value

    def _picked(self, row: int) -> Hashable:
        """Return the name of the option that best play takes, through any nested choices."""
        table = self._table
        path = []
        while self._is_choice(row):
            move = self._solved.picks[row]
            path.append(list(table.dice[row])[move - table.starts[row]])
            row = table.targets[move]
        return option_name(tuple(path))

    def _entry(self, row: int) -> tuple[str, Hashable, float, tuple[Hashable, ...]]:
        """Return the columns of `table` that follow the state and the face."""
        worths = {name: worth for name, worth in self._worths(row) if worth is not None}
        choice = self._picked(row)
        best = worths.pop(choice)
        ties = tuple(name for name, worth in worths.items() if abs(worth - best) <= 2 * self.error)
        return "player" if self._table.sides[row] > 0 else "opponent", choice, float(best), ties

    # The plain rule

    def _die_in(self, state: Hashable) -> Any:
        return self._table.dice[self._row(state)].die

    def _step(self, state: Hashable, face: Hashable) -> Go | Stop:
        return self._played(self._move(state, face))

    def _played(self, move: int) -> Go | Stop:
        """Return what a move comes to, once its choices are made."""
        table = self._table
        move = self._solved.played(move)
        target = table.targets[move]
        add = table.adds[move]
        return Stop(add, table.tags[~target]) if target < 0 else Go(table.states[target], add)


def _solver(exact: bool) -> type[BestPlay]:
    if exact:
        return ExactBestPlay
    from oddsbook.exact.chains.best_floats import FloatBestPlay  # Fractions do without NumPy.

    return FloatBestPlay
