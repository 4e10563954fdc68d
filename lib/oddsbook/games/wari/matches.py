"""Matches between players, in pairs of games that share an opening and swap seats, and their Elo ratings."""

import math
import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from statistics import fmean, pvariance
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import SeedSequence
from numpy.typing import NDArray
from scipy.optimize import root
from scipy.special import expit

from oddsbook.errors import OddsbookError, is_iterable, quoted, whole
from oddsbook.games.wari.players import Player, RandomPlayer, name_of
from oddsbook.games.wari.rules import Game, Position, in_progress
from oddsbook.limits import MAX_WARI_MATCH_GAMES, MAX_WARI_OPENING
from oddsbook.montecarlo.calling_off import checkpoint
from oddsbook.montecarlo.parallel import checked_seed, run_chunks
from oddsbook.montecarlo.results import Estimate, normal_quantile, wilson

# The moves of a game, and the first-named player's points from it.
Record = tuple[bytes, float]

_ELO = 400 / math.log(10)
_RESAMPLES = 1000


@dataclass(frozen=True, repr=False)
class Match:
    """The result of a match, as the first-named player sees it. He is A in the first game of each pair."""

    names: tuple[str, str]
    start: Position
    seed: int
    _records: tuple[Record, ...]

    @property
    def results(self) -> list[float]:
        """His points from each game: 1, 0.5 or 0."""
        return [points for _, points in self._records]

    @property
    def wins(self) -> int:
        """The games that he won."""
        return self.results.count(1)

    @property
    def draws(self) -> int:
        """The games that were drawn."""
        return self.results.count(0.5)

    @property
    def losses(self) -> int:
        """The games that he lost."""
        return self.results.count(0)

    def points(self, level: float = 0.95) -> Estimate:
        """Return his share of the points.

        The two games of a pair are not independent, so Wilson's interval is taken for as many independent
        games as would scatter like these pairs: at least one for each pair, and at most two.
        """
        results = self.results
        pairs = [fmean(pair) for pair in zip(results[::2], results[1::2], strict=True)]
        share = fmean(pairs)
        scatter = pvariance(pairs)
        games = round(len(pairs) * (min(2, share * (1 - share) / scatter) if scatter else 1))
        return Estimate(share, *wilson(share * games, games, level), level, len(results), kind="chance")

    def games(self) -> Iterator[Game]:
        """Yield the games, to review or to save."""
        for index, (moves, _) in enumerate(self._records):
            south, north = self.names[::-1] if index % 2 else self.names
            yield Game(moves, self.start, {"Round": str(index + 1), "South": south, "North": north})

    def __repr__(self) -> str:
        return (
            f"{self.names[0]} against {self.names[1]}: {self.wins:,} won, {self.draws:,} drawn, "
            f"{self.losses:,} lost; points {self.points()!r}"
        )


def play_game(a: Player, b: Player, start: Position | None = None) -> Game:
    """Return a whole game between two players, who are used as they stand, not seeded afresh.

    >>> play_game(RandomPlayer(1), RandomPlayer(2)).final.is_over()
    True
    """
    tags = {"South": name_of(a), "North": name_of(b)}
    start = Game((), start).start
    return Game(_play_out(a, b, start)[0], start, tags)


def match(
    first: Player,
    second: Player,
    games: int = 100,
    seed: int | None = None,
    *,
    start: Position | None = None,
    opening: int = 4,
    workers: int | None = None,
    executor: object = None,
) -> Match:
    """Play an even number of games. Each pair begins with the same `opening` random plies and swaps seats.

    `start` sets the rules, as in `Position(rules="hp41")`. A seed gives the same games on any `workers` or
    `executor`, unless a player thinks by the clock. For processes, the players must be picklable.

    >>> from oddsbook.games.wari.players import GreedyPlayer
    >>> match(GreedyPlayer(), RandomPlayer(), games=40, seed=1).points().low > 0.5
    True
    """
    names = (name_of(first), name_of(second))
    seed = checked_seed(seed)
    games = whole(games, "the number of games", low=2, high=MAX_WARI_MATCH_GAMES)
    if games % 2:
        raise OddsbookError(f"each opening is played twice, so ask for {games + 1} games, not {games}.")
    opening = whole(opening, "the number of opening plies", low=0, high=MAX_WARI_OPENING)
    start = in_progress(Game((), start).start)
    pairs = run_chunks(
        partial(_play_pair, first, second, start, opening), games, seed=seed, chunk_size=2,
        merge=operator.ior, workers=workers, executor=executor, label=" against ".join(names),
    )  # fmt: skip
    return Match(names, start, seed, tuple(record for index in sorted(pairs) for record in pairs[index]))


def _play_out(
    a: Player, b: Player, position: Position, plies: float = math.inf
) -> tuple[list[int], Position]:
    """Return the moves to the end of the game, or as many as `plies`, and the position that they reach."""
    moves: list[int] = []
    while len(moves) < plies and not position.is_over():
        checkpoint()
        player = a if position.turn == "A" else b
        moves.append(player(position))
        try:
            position = position.play(moves[-1])
        except OddsbookError as error:
            raise OddsbookError(f"{name_of(player)} made an illegal move in {position!r}: {error}") from None
    return moves, position


def _play_pair(
    first: Player, second: Player, position: Position, plies: int, seed: SeedSequence, _games: int
) -> dict[tuple[int, ...], list[Record]]:
    seeds = iter(seed.generate_state(5).tolist())
    opener = RandomPlayer(next(seeds))
    opening, position = _play_out(opener, opener, position, plies)
    records = []
    for seat, players in (("A", (first, second)), ("B", (second, first))):
        a, b = (player.for_game(next(seeds)) if hasattr(player, "for_game") else player for player in players)
        moves, end = _play_out(a, b, position)
        records.append((bytes(opening + moves), 0.5 if end.winner == "draw" else float(end.winner == seat)))
    return {seed.spawn_key: records}


@dataclass(frozen=True, repr=False)
class Tournament:
    """A match for each pair of players, in `matches` under their two names. All used the same openings."""

    names: tuple[str, ...]
    matches: dict[tuple[str, str], Match] = field(hash=False)
    seed: int

    def table(self) -> pd.DataFrame:
        """Return the share of the points that each row's player took from each column's."""
        table = pd.DataFrame(math.nan, index=self.names, columns=self.names)
        for (first, second), played in self.matches.items():
            share = played.points().value
            table.loc[first, second] = share
            table.loc[second, first] = 1 - share
        return table

    def ratings(self, level: float = 0.95) -> pd.DataFrame:
        """Return each player's Elo `rating` above the first player's, with an interval from `low` to `high`.

        They are the likeliest ratings once a draw has been added to each match, which keeps a clean sweep
        finite. The intervals come from resampling the openings.
        """
        normal_quantile(level)
        by_opening = np.array([np.reshape(m.results, (-1, 2)).sum(axis=1) for m in self.matches.values()])
        openings = by_opening.shape[1]
        column_of = dict(zip(self.names, np.eye(len(self.names)), strict=True))
        sides = np.array([column_of[first] - column_of[second] for first, second in self.matches])

        def fitted(points: NDArray[np.float64]) -> NDArray[np.float64]:
            return _likeliest(sides, (points.sum(axis=1) + 0.5) / (2 * openings + 1))

        rng = np.random.default_rng(self.seed)
        again = [fitted(by_opening[:, rng.integers(openings, size=openings)]) for _ in range(_RESAMPLES)]
        low, high = np.quantile(again, [(1 - level) / 2, (1 + level) / 2], axis=0)
        return pd.DataFrame({"rating": fitted(by_opening), "low": low, "high": high}, index=self.names)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.matches.values()))


def round_robin(
    players: Iterable[Player] | Mapping[str, Player],
    games: int = 100,
    seed: int | None = None,
    **options: Any,
) -> Tournament:
    """Play a `match` of `games` games between every two players, with the same `options` as it takes.

    `players` is a list, or a dict that gives them names.

    >>> from oddsbook.games.wari.players import GreedyPlayer
    >>> ratings = round_robin([RandomPlayer(), GreedyPlayer()], games=40, seed=1).ratings()
    >>> bool(ratings.loc["greedy", "low"] > 0)
    True
    """
    if not is_iterable(players):
        raise OddsbookError(f"the players must be a list or a dict, not {quoted(players)}.")
    entrants: list[Any] = list(players.values() if isinstance(players, Mapping) else players)
    names = tuple(map(str, players) if isinstance(players, Mapping) else map(name_of, entrants))
    if len(set(names)) < max(len(names), 2):
        raise OddsbookError(
            f"a round robin needs two or more players with different names, not {quoted(names)}. "
            "A dict can name them."
        )
    seed = checked_seed(seed)
    matches = {
        (one, other): replace(match(first, second, games, seed, **options), names=(one, other))
        for (one, first), (other, second) in combinations(zip(names, entrants, strict=True), 2)
    }
    return Tournament(names, matches, seed)


def _likeliest(sides: NDArray[np.float64], shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the ratings at which each player's expected points are his real ones, the first held at 0.

    See Bradley and Terry, "Rank analysis of incomplete block designs", Biometrika 39 (1952).
    """
    others = sides[:, 1:]
    fit = root(lambda ratings: others.T @ (shares - expit(others @ ratings)), np.zeros(others.shape[1]))
    return np.concatenate([[0], fit.x * _ELO])
