"""Players that do not search. A player is anything that can be called with a position and returns a bin.

One with a state or a seed also has `for_game(seed)`, from which a match gets a fresh copy for each game.
"""

import random
from collections.abc import Callable
from decimal import Decimal

from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.games.randomness.generators import TEN_DIGITS, CalculatorRandom
from oddsbook.games.wari.rules import Position, checked, in_progress

Player = Callable[[Position], int]


def name_of(player: Player) -> str:
    """Return a player's `name`, or else the name of the function or class."""
    if not callable(player) or isinstance(player, type):
        raise OddsbookError(
            f"{quoted(player)} is not a player. Give one such as wari.GreedyPlayer(), "
            "or a function from a position to a bin."
        )
    return str(getattr(player, "name", None) or getattr(player, "__name__", type(player).__name__))


class RandomPlayer:
    """Chooses uniformly among the legal moves.

    >>> RandomPlayer(seed=1)(Position()) in range(1, 7)
    True
    """

    name = "random"

    def __init__(self, seed: int | None = None) -> None:
        self.seed = None if seed is None else whole(seed, "the seed", low=0)
        self._rng = random.Random(self.seed)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(seed={self.seed})"

    def __call__(self, position: Position) -> int:
        return self._rng.choice(self._candidates(in_progress(position)))

    def for_game(self, seed: int) -> "RandomPlayer":
        """Return this player with the seed that a match gives it for one game."""
        return type(self)(seed)

    def _candidates(self, position: Position) -> list[int]:
        return position.moves()


class GreedyPlayer(RandomPlayer):
    """Captures as many seeds as it can at once, and chooses at random among equals.

    >>> GreedyPlayer()(Position(a=(2, 1, 0, 0, 3, 1), b=(0, 2, 1, 0, 1, 1)))
    5
    """

    name = "greedy"

    def _candidates(self, position: Position) -> list[int]:
        captures = {bin: position.captures(bin) for bin in position.moves()}
        return [bin for bin, seeds in captures.items() if seeds == max(captures.values())]


class CalculatorPlayer:
    """The HP-41 program's player, from either seat and among legal moves only. Call it to get a bin.

    `seed` is the calculator's, from 0 up to but not including 1. HP's program clears the seed that it asks
    for, so the default, 0, plays as the real one does. Each call advances `register`, the generator's state.

    >>> start = Position(turn="B", rules="hp41")
    >>> CalculatorPlayer()(start), CalculatorPlayer(seed=".9977663333")(start)
    (4, 6)
    """

    name = "calculator"

    def __init__(self, seed: float | str | Decimal = 0) -> None:
        self.seed = self.register = CalculatorRandom(seed).state

    def __repr__(self) -> str:
        return f"CalculatorPlayer(seed='{self.seed}')"

    def __call__(self, position: Position) -> int:
        return self.explain(position)[0]

    def for_game(self, seed: int) -> "CalculatorPlayer":
        """Return this player as it starts a game. It keeps its own seed, as the calculator would."""
        return CalculatorPlayer(self.seed)

    def explain(self, position: Position) -> tuple[int, str]:
        """Choose a move, and return it with the reason: `"attack"`, `"defend"` or `"random"`.

        Like the program, it does not look at the score, so it will play on past 25 seeds.
        """
        draw = self._draw()
        legal = checked(position).playable()
        if not legal:
            raise OddsbookError(f"{position.turn} has no legal move, so the game is over.")
        if attacks := _attacks(position, legal):
            return (min(attacks) if draw < Decimal("0.5") else max(attacks)), "attack"
        if threatened := _threatened(position, legal):
            return max(threatened), "defend"
        start = int(TEN_DIGITS.multiply(6, self._draw())) + 1
        return min(legal, key=lambda bin: (start - bin) % 6), "random"

    def _draw(self) -> Decimal:
        self.register = next(CalculatorRandom(self.register))
        return self.register


def _attacks(position: Position, legal: list[int]) -> list[int]:
    """Return the bins that aim at the furthest bin which the program expects to capture."""
    targets = {}
    for bin in legal:
        seeds = position.mine[bin - 1]
        # A lap is really 11 bins. The program counts 12, and so misjudges 23, 34, 35 and 45 or more seeds.
        laps = seeds // 12
        target = (bin - 1 + seeds + laps) % 12 - 6
        if target >= 0 and position.theirs[target] + laps in (1, 2):
            targets[bin] = target
    return [bin for bin, target in targets.items() if target == max(targets.values())]


def _threatened(position: Position, legal: list[int]) -> list[int]:
    """Return the bins of one or two seeds in which a move of less than a lap would end."""
    reached = {bin + seeds - 6 for bin, seeds in enumerate(position.theirs, 1) if 1 <= seeds <= 11}
    return [bin for bin in legal if bin in reached and position.mine[bin - 1] <= 2]
