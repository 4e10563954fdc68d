"""Playouts: whole games in which both players choose uniformly among their legal moves."""

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from oddsbook._support.compiling import compiled
from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.games.wari.packed import Integers, at, count, inline, legal, packed, repeats, scramble, sow
from oddsbook.games.wari.rules import ENDINGS, Position, checked, in_progress, standing
from oddsbook.limits import MAX_WARI_PLIES
from oddsbook.montecarlo.parallel import checked_seed, checked_trials, run_chunks
from oddsbook.montecarlo.results import Estimate, Run
from oddsbook.montecarlo.tally import Tally, merge_tallies

if TYPE_CHECKING:
    import pandas as pd

# A game's flags: its ending, as an index into `ENDINGS` or UNFINISHED, and what happened on the way.
MAJORITY, NO_MOVE, REPETITION, UNFINISHED = range(4)
GRAND_SLAM = 4
STARVING = 8

# Every number of moves divides 60, so one digit in base 60 picks a move without bias.
_PITS = [[pit for pit in range(6) if moves >> pit & 1] or [0] for moves in range(64)]
_PICK = np.array([np.resize(pits, 64) for pits in _PITS], np.uint8)
_DIGITS = 8
_FAIR_BELOW = 2**53 // 60**_DIGITS * 60**_DIGITS
_FILTER_BITS = 12
_CHUNK = 8192

_MEASURES = ("lead", "plies", "flags")
_EVENTS = {
    "A": ("lead", lambda lead: lead > 0),
    "B": ("lead", lambda lead: lead < 0),
    "draw": ("lead", lambda lead: lead == 0),
    **{name: ("flags", lambda flags, i=i: flags & UNFINISHED == i) for i, name in enumerate(ENDINGS)},
    "grand slam": ("flags", lambda flags: flags & GRAND_SLAM),
    "starving": ("flags", lambda flags: flags & STARVING),
}


@dataclass(frozen=True, repr=False)
class Playouts:
    """What happened in `trials` random games from `position`. Each chance or mean is an `Estimate`."""

    position: Position
    trials: int
    seed: int
    _runs: dict[str, Run] = field(hash=False)  # The same games, with each of the measures as their outcome.

    @property
    def win(self) -> Estimate:
        """The chance that the player to move wins."""
        return self.chance(self.position.turn)

    @property
    def draw(self) -> Estimate:
        """The chance of equal scores."""
        return self.chance("draw")

    @property
    def loss(self) -> Estimate:
        """The chance that the player to move loses."""
        return self.chance("B" if self.position.turn == "A" else "A")

    @property
    def counts(self) -> "pd.Series":
        """The number of games by lead, which is A's final score less B's."""
        return self._runs["lead"].counts.rename_axis("lead")

    @property
    def lengths(self) -> "pd.Series":
        """The number of games by the plies that they took."""
        return self._runs["plies"].counts.rename_axis("plies")

    def table(self, level: float = 0.95) -> "pd.DataFrame":
        """Return each lead's `count` and `share`, and the `low` and `high` ends of the share's interval."""
        return self._runs["lead"].table(level).rename_axis("lead")

    def chance(self, event: str, level: float = 0.95) -> Estimate:
        """Return the share of games with an event.

        The event is a winner (`"A"`, `"B"`, `"draw"`), an ending (`"majority"`, `"no move"`,
        `"repetition"`), `"grand slam"` (a move reached for all the opponent's seeds, whether or not the rules
        let it have them) or `"starving"` (a player had no seeds on his opponent's turn).
        """
        if not isinstance(event, str) or event not in _EVENTS:
            raise OddsbookError(f"there is no event {quoted(event)}. Ask for one of {list(_EVENTS)}.")
        measure, test = _EVENTS[event]
        return self._runs[measure].chance(test, level)

    def mean(self, level: float = 0.95) -> Estimate:
        """Return the mean of A's final score less B's."""
        return self._runs["lead"].mean(level)

    def mean_plies(self, level: float = 0.95) -> Estimate:
        """Return the mean length of a game."""
        return self._runs["plies"].mean(level)

    def __repr__(self) -> str:
        rows = {"A wins": self.chance("A"), "draw": self.draw, "B wins": self.chance("B")}
        lines = [f"{name:8}{estimate!r}" for name, estimate in rows.items()]
        return "\n".join([f"Random games, {self.position.rules} rules, seed {self.seed}", *lines])


def playouts(
    position: Position,
    trials: int = 100_000,
    seed: int | None = None,
    *,
    plies: int | None = None,
    workers: int | None = None,
    executor: object = None,
) -> Playouts:
    """Play `trials` uniformly random games from `position`. They say how random players fare, not good ones.

    With `plies`, a game stops after that many moves and the scores count as they stand. A seed gives the
    same result on any number of `workers`, and on any `executor` or Dask client.

    >>> run = playouts(Position(), 20_000, seed=1)
    >>> 0.458 in run.win, int(run.counts.sum())
    (True, 20000)
    """
    trials = checked_trials(trials)
    seed = checked_seed(seed)
    limit = MAX_WARI_PLIES if plies is None else plies
    limit = whole(limit, "the number of plies", low=0, high=MAX_WARI_PLIES)
    if ending := checked(position).ending:
        a, b = standing(position)
        tallies = tuple(Tally.of([value], counts=trials) for value in (a - b, 0, ENDINGS.index(ending)))
    else:
        tallies = run_chunks(
            partial(_play_chunk, position, limit), trials, seed=seed, chunk_size=_CHUNK, merge=merge_tallies,
            workers=workers, executor=executor, label="Random games",
        )  # fmt: skip
    runs = {measure: Run(tally, seed=seed) for measure, tally in zip(_MEASURES, tallies, strict=True)}
    return Playouts(position, trials, seed, runs)


def playouts_by_move(
    position: Position,
    trials: int = 100_000,
    seed: int | None = None,
    *,
    workers: int | None = None,
    executor: object = None,
) -> "pd.DataFrame":
    """Return the mover's chances of a win, a draw and a loss in `trials` random games after each move.

    Each chance has the ends of its 95% interval beside it, as in `win_low` and `win_high`.

    >>> playouts_by_move(Position(), 1000, seed=1).shape
    (6, 9)
    """
    import pandas as pd

    seed = checked_seed(seed)
    rows: dict[int, dict[str, float]] = {}
    for bin in in_progress(position).moves():
        run = playouts(position.play(bin), trials, 6 * seed + bin, workers=workers, executor=executor)
        rows[bin] = {}
        for name, chance in (("win", run.loss), ("draw", run.draw), ("loss", run.win)):
            rows[bin] |= {name: chance.value, f"{name}_low": chance.low, f"{name}_high": chance.high}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("bin")


def _play_chunk(
    position: Position, limit: int, seed: np.random.SeedSequence, trials: int
) -> tuple[Tally, ...]:
    """Return a tally for each of the measures."""
    games = np.empty((3, trials), np.int64)
    _play_games(*packed(position, limit), limit, np.random.default_rng(seed), games)
    if position.turn == "B":
        games[0] *= -1
    return tuple(map(Tally.of, games))


@inline
def _refill(rng: np.random.Generator, digits: NDArray[np.uint8]) -> None:
    for start in range(0, len(digits), _DIGITS):
        number = at(_FAIR_BELOW)
        while number >= at(_FAIR_BELOW):
            number = at(np.int64(rng.random() * 2.0**53))
        for place in range(_DIGITS):
            digits[at(start + place)] = number % at(60)
            number //= at(60)


@compiled
def _play_games(
    first_mine: int, first_theirs: int, first_lead: int, first_seeds: int, abapa: bool,
    known: Integers, now: int, limit: int, rng: np.random.Generator, games: Integers,
) -> None:  # fmt: skip
    """Play from a game in progress for at most `limit` plies, once for each column of `games`.

    Its rows receive the first mover's final lead, the plies played and the flags. `known` holds the earlier
    boards up to row `now`, with room for one more row for each ply.
    """
    digits = np.empty(128 * _DIGITS, np.uint8)
    used = len(digits)
    # A board whose hash has no mark of the present run of quiet moves is new, which spares a search.
    marks = np.zeros(1 << _FILTER_BITS, np.uint32)
    run = 0
    for game in range(games.shape[1]):
        run += 1
        for row in range(now + 1):
            marks[at(scramble(known[row, 0], known[row, 1])) >> at(64 - _FILTER_BITS)] = run
        mine = first_mine
        theirs = first_theirs
        lead = first_lead
        seeds = first_seeds
        moves = legal(mine, theirs, abapa)
        ending = UNFINISHED
        events = (theirs == 0) * STARVING
        since = 0
        plies = 0
        while plies < limit:
            if used == len(digits):
                _refill(rng, digits)
                used = 0
            pit = np.int64(_PICK[at(moves), digits[at(used)]])
            used += 1
            plies += 1
            mine, theirs, taken, slam = sow(mine, theirs, pit, abapa)
            lead = -lead - taken
            events |= slam * GRAND_SLAM | (theirs == 0) * STARVING
            if taken:
                seeds -= taken
                since = now + plies
                run += 1
                if -lead > seeds:
                    ending = MAJORITY
                    break
            moves = legal(mine, theirs, abapa)
            if not moves:
                ending = NO_MOVE
                break
            slot = at(scramble(mine, theirs)) >> at(64 - _FILTER_BITS)
            if marks[slot] == run and repeats(known, since, now + plies, mine, theirs):
                ending = REPETITION
                break
            marks[slot] = run
            known[at(now + plies), 0] = mine
            known[at(now + plies), 1] = theirs
        if ending != UNFINISHED:
            lead += count(mine) - count(theirs)
        games[:, game] = -lead if plies & 1 else lead, plies, ending | events
