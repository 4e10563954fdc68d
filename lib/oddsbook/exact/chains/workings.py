"""What has been worked out about a rule from one start, and the way from that to the user's answers.

A `Reader` calls the rule's `step` and writes its table. A `Chain` solves the table, for means and chances.
Both speak of numbered rows and endings, and serve every start. The whole distribution of a total is
`whole_law`'s, and the chances after some throws are a `Walker`'s or, in floats, a `Stepper`'s.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any

from oddsbook.errors import OutOfReach, needs_numbers
from oddsbook.exact.chains.absorbing import Chain, ExactChain, Goal, Summary
from oddsbook.exact.chains.long_run import Spread, Walker
from oddsbook.exact.chains.totals import Moments, Throws
from oddsbook.exact.chains.whole_law import has_finite_total, whole_law
from oddsbook.exact.distribution import Distribution
from oddsbook.exact.generating_function import Law
from oddsbook.model.description import Description
from oddsbook.model.moves import Ended
from oddsbook.model.reader import Reader
from oddsbook.model.transitions import Transitions
from oddsbook.model.variants import shown

Shared = Callable[[bool], tuple[Reader, Any]]
"""Gives the reader and the chain that all starts share: those for fractions if asked True, or for floats."""


def reader_and_chain(rule: Description, exact: bool) -> tuple[Reader, Chain]:
    """Return a new reader of a rule, and the chain that solves its table: in fractions, or else in floats."""
    reader = Reader(rule, floats=not exact)
    if exact:
        return reader, ExactChain(reader.table)
    from oddsbook.exact.chains.floats import FloatChain  # Fractions do without NumPy.

    return reader, FloatChain(reader.table)


class Workings:
    """Makes and keeps the answers for one `start`. They work out no more than they are asked."""

    def __init__(self, shared: Shared, start: Any, exact: bool) -> None:
        self.reader, self.chain = shared(exact)
        self.table = self.reader.table
        self._shared = shared
        self._start = start
        self._exact = exact
        self._totals: dict[Goal, Any] = {}

    def stopping_row(self) -> int:
        """Return the row of the start, having checked that play from there surely stops."""
        row = self.reader.read(self._start)
        self.chain.check_stops(row)
        return row

    @cached_property
    def machine(self) -> Transitions:
        """The rows that this start reaches, with itself as row 0. Their weights are numbers."""
        table = self.table.seen_from(self.stopping_row())
        if self.table.has_symbols and any(type(die.total) is not int for die in table.dice):
            raise needs_numbers()
        return table

    def by_state(self, spread: Spread) -> dict[Hashable, Any]:
        """Return the numbers of rows by their states, and then those of endings by `Ended(tag)`."""
        table = self.table
        found: dict[Hashable, Any] = {}
        for row in sorted(spread, key=lambda row: (row < 0, abs(row))):
            state = Ended(table.tags[~row]) if row < 0 else shown(table.states[row])
            found[state] = found[state] + spread[row] if state in found else spread[row]
        return found

    def after(self, throws: int) -> Spread:
        """Return the chance of each row and ending after so many throws."""
        if self._exact:
            return self._walker.after(throws)
        from oddsbook.exact.chains.float_throws import after_throws

        return after_throws(self.table, self.reader.read(self._start, throws), throws)

    @cached_property
    def _walker(self) -> Walker:
        return Walker(self.reader, self._start)

    def total(self, goal: Goal) -> Any:
        """Return the total that a goal is about, as the kind of answer that can hold it."""
        if goal not in self._totals:
            self._totals[goal] = self._exact_total(goal) if self._exact else self._float_total(goal)
        return self._totals[goal]

    def _float_total(self, goal: Goal) -> Any:
        from oddsbook.exact.chains.float_throws import FloatThrows

        if goal.counts_throws:
            in_fractions = cache(lambda: Workings(self._shared, self._start, exact=True).total(goal))
            return FloatThrows(self.chain, self.stopping_row(), in_fractions)
        refusal = OutOfReach(
            "in floats a total has only its mean, var and std.", "Leave out exact=False, or simulate."
        )
        return Moments(self.chain, self.stopping_row(), goal, refusal)

    def _exact_total(self, goal: Goal) -> Any:
        if self.table.has_symbols:
            return Moments(self.chain, self.stopping_row(), goal, needs_numbers())

        def summary() -> Summary:
            """It waits until it is needed, so that the throws of a short game do not read the whole rule."""
            return Summary(self.chain, self.stopping_row(), goal)

        law = partial(self._law, goal)
        moments = (lambda: summary().mean(), lambda: summary().var())
        if goal.counts_throws:
            return Throws(law, moments, self._walker.over_within)
        if self.table.has_stakes:
            table, parts = self.machine.in_whole_units()
            if parts > 1:
                return self._total_of_fractions(goal, table, parts)
        return Distribution(law, moments)

    def _law(self, goal: Goal) -> Law:
        """Return the law of a total, in the units of `in_whole_units`."""
        table, _ = self.machine.in_whole_units()
        if goal.counts_throws:
            table = replace(table, adds=[1] * len(table.adds))
        return whole_law(table, goal.endings or table.endings)

    def _total_of_fractions(self, goal: Goal, table: Transitions, parts: int) -> Any:
        """A `Chances` can hold it if it is finite. In `table` the amounts are counted in so many `parts`."""
        endings = goal.endings or table.endings
        try:
            if not has_finite_total(table, endings):
                advice = f"For single chances, multiply every amount by {parts}, so that all are whole."
                raise OutOfReach("an endless total of fractions has only its mean, var and std.", advice)
            return Distribution(whole_law(table, endings)).map(lambda total: Fraction(total, parts))
        except OutOfReach as refusal:
            return Moments(self.chain, self.stopping_row(), goal, refusal)
