"""Reading a rule into its table, by calling `step` for every face in every state that can be reached."""

from array import array
from collections import deque
from collections.abc import Hashable
from fractions import Fraction
from functools import cache
from math import inf
from typing import Any

from oddsbook._support.garbage import collector_paused
from oddsbook._support.progress import Progress
from oddsbook.errors import OddsbookError, OutOfReach, needs_numbers, quoted
from oddsbook.limits import MAX_FLOAT_STATES, MAX_RULE_CALLS, MAX_RULE_MOVES, MAX_RULE_STATES
from oddsbook.model.description import Description, Throw
from oddsbook.model.moves import (
    SIDES,
    Amount,
    Choose,
    Go,
    Stop,
    call,
    check_depth,
    checked,
    hashable,
    open_choice,
)
from oddsbook.model.repeatability import SpotCheck, sample_of
from oddsbook.model.transitions import Transitions
from oddsbook.model.watching import watching_for_changes, watching_for_random

_ROWS_BETWEEN_REPORTS = 100
_MOVES_WATCHED = 20
_WITH_CHOICES = "Reading the rule"
_WITHOUT_CHOICES = "Reading the rule (simulate can skip this, with direct=True)"

_Choice = tuple[Any, ...]
"""Who chooses, the name of each option, and then the target and the amount of each.

It is one flat tuple because a large game has millions.
"""


class TooLargeForTable(OutOfReach):
    """The rule has too many states or moves to be listed. It can still be played."""


class Reader:
    """Makes the `table` of a rule, and extends it whenever it is given a start that it has not met.

    Rows are read in the order in which they are met, so a reading can stop after some throws and go on later.
    Only one reading is unfinished at a time. Its rows are given up if another begins, and `edition` counts
    how often that has happened.

    A choice is refused unless `choices` is set, and `floats` lifts the limits to those for floats.
    """

    def __init__(self, rule: Description, floats: bool = False, choices: bool = False) -> None:
        self.table = Transitions([], (), [], array("b"), array("q", [0]), array("i"), [])
        self.check = SpotCheck(rule, [])
        self.edition = 0
        self._rule = rule
        self._floats = floats
        self._choices = choices
        self._throw_of = cache(Throw)
        self._endings = {tag: ~place for place, tag in enumerate(dict.fromkeys(rule.tags))}
        self._state_rows: dict[Hashable, int] = {}
        self._choice_rows: dict[_Choice, int] = {}
        self._refusals: dict[Hashable, tuple[str, str]] = {}  # For each start that proved too large.
        self._moves_checked = 0
        self._finished = 0  # The rows before this one lead to no row that is unread.

        # The unfinished reading
        self._waiting: deque[_Choice | None] = deque()  # For each row still to be read, its choice if any.
        self._throws = 0  # How many throws it takes to come to the rows that are being read.
        self._further = 0  # The first row that takes one more.
        self._calls = 0

    def read(self, start: Any, throws: float = inf, moves: float = inf) -> int:
        """Return the row of a state, or of a choice at the start, having read all that it leads to.

        Reading may end sooner: when it covers so many `throws`, or the table has so many `moves`.
        """
        if not isinstance(start, Choose):
            if self.is_finished(start):
                return self._state_rows[start]
            if start in self._refusals and throws == moves == inf:
                raise TooLargeForTable(*self._refusals[start])
        self.check.before_reading_on()
        can_resume = not isinstance(start, Choose) and self._state_rows.get(start) == self._finished

        def attempt() -> int:
            nonlocal can_resume
            if not can_resume:
                self._begin_again()
            can_resume = False  # A second attempt has to call `step` anew.
            row, _ = self._link(start if isinstance(start, Choose) else Go(start), None, None, 0)
            self._read_waiting(start, throws, moves)
            return row

        try:
            row = watching_for_random(attempt, "this rule")
            self._take_stock()
        except BaseException:
            self._begin_again()
            raise
        return row

    def is_finished(self, state: Hashable) -> bool:
        """Say whether all that a state leads to has been read."""
        return self._state_rows.get(state, inf) < self._finished

    def _take_stock(self) -> None:
        """After a reading, bring the tags, the spot check and the count of finished rows up to date."""
        table = self.table
        table.tags = tuple(map(_comparable, self._endings))
        if len(table.adds) > 2 * self._moves_checked:  # A sample serves until the table has doubled.
            self.check.repeat()
            self.check.before_reading_on()
            self.check = SpotCheck(self._rule, sample_of(table))
            self._moves_checked = len(table.adds)
        if not self._waiting:
            self._finished = len(table.states)

    def _begin_again(self) -> None:
        """Give up the unfinished reading, which may have been interrupted half way through a row."""
        table = self.table
        first = self._finished
        self._throws = self._calls = 0
        self._further = first + 1
        if len(table.states) > first:
            self.edition += 1
            self._state_rows = {state: row for state, row in self._state_rows.items() if row < first}
            self._choice_rows.clear()
            self._waiting.clear()
            del table.targets[table.starts[first] :], table.adds[table.starts[first] :]
            del table.states[first:], table.dice[first:], table.sides[first:], table.starts[first + 1 :]

    @collector_paused()
    def _read_waiting(self, start: Any, throws: float, moves: float) -> None:
        """Read the rows that wait, and those that they lead to, as far as `read` was asked to go."""
        table = self.table
        waiting = self._waiting
        fixed = None if callable(self._rule.die) else self._throw_in(start)
        # With a fixed die, what the states that still wait will cost is known already.
        is_foreseen = fixed is not None and throws == moves == inf
        with Progress(None, _WITH_CHOICES if self._choices else _WITHOUT_CHOICES, "states") as progress:
            while waiting:
                row = len(table.dice)
                if row == self._further:
                    self._throws += 1
                    self._further = len(table.states)
                if self._throws >= throws or len(table.adds) >= moves:
                    break
                if choice := waiting.popleft():
                    self._add_choice(choice)
                else:
                    throw = fixed or self._throw_in(table.states[row])
                    states = len(self._state_rows) - self._finished
                    self._calls += len(throw)
                    calls = states * len(throw) if is_foreseen else self._calls
                    self._check_size(start, states, calls, len(throw))
                    self._add_throw(table.states[row], throw)
                table.starts.append(len(table.adds))
                if (row + 1) % _ROWS_BETWEEN_REPORTS == 0:
                    progress.update(_ROWS_BETWEEN_REPORTS)

    def _throw_in(self, state: Hashable) -> Throw:
        die = self._rule.die_in(state)
        if die.has_symbols:
            if self._floats:
                raise needs_numbers()
            self.table.has_symbols = True
        return self._throw_of(die)

    # These run for every move of the rule, so moves in the plainest types take a short way through them.

    def _add_throw(self, state: Hashable, throw: Throw) -> None:
        table = self.table
        step = self._rule.step
        if len(table.adds) < _MOVES_WATCHED:
            step = watching_for_changes(step, "this rule's step")
        add: Amount
        for face in throw:
            move = step(state, face)
            if type(move) is Choose:
                target = self._choice_row(move, state, face, 0)
                add = 0
            else:
                target, add = self._link(move, state, face, 0)
            table.targets.append(target)
            table.adds.append(add)
        table.dice.append(throw)
        table.sides.append(0)

    def _add_choice(self, choice: _Choice) -> None:
        table = self.table
        options = len(choice) // 3  # Each has a name, a target and an amount.
        first_move = 1 + options
        table.targets.extend(choice[first_move::2])
        table.adds += choice[first_move + 1 :: 2]
        table.dice.append(self._throw_of(None, choice[1:first_move]))
        table.sides.append(SIDES[choice[0]])

    def _link(self, move: Any, state: Hashable, face: Hashable, depth: int) -> tuple[int, Amount]:
        """Return the target of a move and the amount that it adds. A new target gets the next row."""
        kind = type(move)
        try:
            if kind is Go and type(add := move.add) is int:
                row = self._state_rows.get(move.state)
                if row is None:
                    row = self._state_rows[move.state] = self._new_row(move.state, None)
                return row, add
            if kind is Stop and type(add := move.add) is int:
                return self._endings.setdefault(move.tag, ~len(self._endings)), add
        except TypeError:
            hashable(move, f"the state or tag from {call(state, face)}")
            raise
        # The long way: a nested choice, a subclass, an amount that is no plain int, or a slip.
        move = checked(move, state, face)
        if isinstance(move, Choose):
            check_depth(depth, state, face)
            return self._choice_row(move, state, face, depth), 0
        if isinstance(move.add, Fraction):
            self.table.has_stakes = True
        return self._link(move._replace(add=0), state, face, depth)[0], move.add

    def _choice_row(self, choose: Choose, state: Hashable, face: Hashable, depth: int) -> int:
        """Return the row of a choice that lies within `depth` others. Equal choices share one."""
        options, by = choose
        if not (type(options) is dict and options and type(by) is str and by in SIDES):
            options, by = checked(choose, state, face)
        parts = [by, *options]
        for option in options.values():
            parts += self._link(option, state, face, depth + 1)
        choice = tuple(parts)
        row = self._choice_rows.get(choice)
        if row is None:
            if not self._choices:
                raise open_choice(state, face)
            row = self._choice_rows[choice] = self._new_row(state, choice)
        return row

    def _new_row(self, state: Hashable, choice: _Choice | None) -> int:
        row = len(self.table.states)
        self.table.states.append(state)
        self._waiting.append(choice)
        return row

    def _check_size(self, start: Any, states: int, calls: int, faces: int) -> None:
        """Refuse a reading of so many `states` and `calls` of step, if that is past a limit."""
        most_states = MAX_FLOAT_STATES if self._floats else MAX_RULE_STATES
        if states > most_states:
            reason = f"states: the limit is {most_states:,}"
        elif calls > MAX_RULE_CALLS and not self._floats:
            reason = f"states for a die of {faces:,} faces: the limit is {MAX_RULE_CALLS:,} calls of step"
        elif calls > MAX_RULE_MOVES or len(self.table.targets) > MAX_RULE_MOVES:
            reason = f"faces and options in all: the limit is {MAX_RULE_MOVES:,}"
        else:
            return
        if self.table.has_symbols:
            raise OutOfReach(
                f"this rule has too many {reason}.", "Give its symbols values with subs, and simulate it."
            )
        advice = "Keep less in the state: the total is added up for you, and a count can often be capped."
        if not self._floats and max(calls, len(self.table.targets)) <= MAX_RULE_MOVES:
            advice += f" Floats, with exact=False, reach {MAX_FLOAT_STATES:,} states."
        played = "rule.following(policy)" if self._choices else "a rule, or its cut(n),"
        refusal = f"this rule has too many {reason}.", f"{advice} simulate plays {played} at any size."
        if not isinstance(start, Choose):
            self._refusals[start] = refusal
        raise TooLargeForTable(*refusal)


def _comparable(tag: Hashable) -> Hashable:
    try:
        bool(tag == "")
    except TypeError:  # pandas' NA is neither equal nor unequal to anything.
        raise OddsbookError(
            f"{quoted(tag)} cannot be a tag, because it cannot be compared. Use None for a plain stop."
        ) from None
    return tag
