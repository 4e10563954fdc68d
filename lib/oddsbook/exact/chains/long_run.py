"""Where play goes: after so many throws, and for ever.

The long run is the average over time, which every finite chain has. Play comes at last to an ending or to a
closed set of rows. In such a set a row's share is its part of the visits between two returns to one home row
(Norris, Markov Chains, 1997, section 1.7). So with each home taken for an ending, the long run is a question
about a chain that stops.
"""

from array import array
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import fmpq

from oddsbook.exact.chains.absorbing import Chain, field_of, weights_of
from oddsbook.exact.chains.solve import Work, for_flint
from oddsbook.exact.timings import MOVING_A_CHANCE
from oddsbook.model.reader import Reader

Spread = dict[int, Any]
"""A number for each of some rows and endings."""


def long_run(chain: Chain, start: int) -> Spread:
    """Return the share of all throws that is made from each row. A game that is over stays at its ending."""
    table = chain.table
    closed = table.closed(table.loops_from(start))
    if not closed:
        chain.check_stops(start)
        return {row: chance for row, chance in chain.arrivals((start,)).items() if row < 0}

    homes = tuple(map(chain.home_of, closed))
    # A move to a home becomes a stop, at a new ending that has the home for its tag.
    returns = {home: ~place for place, home in enumerate(homes, len(table.tags))}
    targets = array("i", [returns.get(target, target) for target in table.targets])
    stopping = type(chain)(replace(table, tags=(*table.tags, *homes), targets=targets))
    for row in (start, *homes):
        stopping.check_stops(row)
    first_arrivals = stopping.arrivals((start,))
    laps = stopping.arrivals(homes)

    shares = {ending: first_arrivals[ending] for ending in table.endings if ending in first_arrivals}
    for home, rows in zip(homes, closed, strict=True):
        factor = first_arrivals[returns[home]] / sum(laps[row] for row in rows)
        shares |= {row: factor * laps[row] for row in rows}
    return shares


def rate(chain: Chain, start: int) -> Any:
    """Return the mean amount that a throw adds, in the long run."""
    table = chain.table
    mean = 0
    for row, share in long_run(chain, start).items():
        if gain := sum(weight * add for _, add, weight in table.moves(row)):
            mean += share * for_flint(gain) / table.dice[row].total
    return chain.answer(mean)


class Walker:
    """Pushes exact chances along a rule, throw by throw. It reads no more of the rule than it comes to."""

    def __init__(self, reader: Reader, start: Any) -> None:
        self._reader = reader
        self._start = start
        self._edition = -1  # The reader's, when the walk began. In another the rows have other numbers.
        self._throws = 0
        self._spread: Spread = {}
        self._over: list[Any] = [0]  # For each number of throws, the chance that the game is over by then.

    def after(self, throws: int) -> Spread:
        """Return the chance of each row and ending after so many throws."""
        start = self._reader.read(self._start, throws=throws)
        if throws < self._throws or self._edition != self._reader.edition:
            self._edition = self._reader.edition
            self._throws = 0
            self._spread = {start: fmpq(1)}
        work = Work(field_of(self._reader.table))
        while self._throws < throws and max(self._spread) >= 0:
            self._throw(work, throws)
        return self._spread

    def over_within(self, throws: int) -> Fraction:
        """Return the chance that the game takes no more than so many throws."""
        if throws >= len(self._over):
            self.after(throws)
        return field_of(self._reader.table).answer(self._over[min(throws, len(self._over) - 1)])

    def _throw(self, work: Work, last: int) -> None:
        table = self._reader.table
        rows = [row for row in self._spread if row >= 0]
        each = MOVING_A_CHANCE + work.field.seconds_to_add(self._spread[rows[0]])
        # A game that has outlasted the rows is in a loop, and may go on to the last throw.
        to_come = last - self._throws if self._throws > len(table.states) else 0
        work.spend(each * sum(len(set(table.onward(row))) for row in rows), to_come)

        moved = {ending: chance for ending, chance in self._spread.items() if ending < 0}
        for row in rows:
            share = self._spread[row] / table.dice[row].total
            for target, weight in weights_of(table.moves(row)).items():
                moved[target] = moved.get(target, 0) + share * weight
        if len(self._over) == self._throws + 1:
            self._over.append(sum(moved[ending] for ending in moved if ending < 0))
        self._spread = moved
        self._throws += 1
