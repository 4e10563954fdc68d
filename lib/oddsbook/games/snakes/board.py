"""A board, its rules of movement, and the length of a game on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any, cast

from oddsbook.errors import OddsbookError, OutOfReach, is_iterable, quoted, whole
from oddsbook.exact import Distribution, d, highest, lowest
from oddsbook.limits import MAX_BOARD_EXACT_SQUARES, MAX_BOARD_MOVES, MAX_BOARD_SQUARES
from oddsbook.model.transitions import NeverStops
from oddsbook.rule import Go, Rule, Stop, workings_of

if TYPE_CHECKING:
    from oddsbook.games.snakes.floats import FloatTurns


FINISHES = ("exact", "overshoot", "bounce")

#: A number of sides, a distribution, or dice notation.
DieLike = int | Distribution | str

_SHAPE = "Give pairs of squares, such as {1: 38, 16: 6}."


def add_jump(jumps: dict[int, int], size: int, start: Any, end: Any) -> None:
    """Add one jump to `jumps`, or say why it cannot be on a board of `size` squares."""
    start = whole(start, "the start of a jump")
    end = whole(end, f"the end of the jump from {quoted(start)}")
    if not (1 <= start <= size and 1 <= end <= size):
        advice = (
            "Correct it, or give a larger `size`." if min(start, end) > 0 else "Count the squares from 1."
        )
        raise OddsbookError(
            f"the jump from {quoted(start)} to {quoted(end)} is off the board, "
            f"whose squares run from 1 to {size}. {advice}"
        )
    if start == end:
        raise OddsbookError(f"the jump from {start} to {end} is a loop that goes nowhere. Take it out.")
    if start == size:
        raise OddsbookError(
            f"the jump from {start} to {end} leaves the last square, so the board could never be finished. "
            "Take it out, or give a larger `size`."
        )
    if start in jumps:
        raise OddsbookError(f"two jumps start on square {start}, to {jumps[start]} and to {end}. Keep one.")
    jumps[start] = end


def _checked_jumps(size: int, pairs: Any) -> dict[int, int]:
    """Return a mapping, or a series of pairs, as a dict of jumps that are each on the board."""
    if isinstance(pairs, str | bytes) or not is_iterable(pairs):
        raise OddsbookError(f"{quoted(pairs)} is not a set of jumps. {_SHAPE}")
    jumps: dict[int, int] = {}
    for pair in pairs.items() if hasattr(pairs, "items") else pairs:
        try:
            start, end = pair
        except (TypeError, ValueError):
            raise OddsbookError(f"{quoted(pair)} is not a jump. {_SHAPE}") from None
        add_jump(jumps, size, start, end)
    return jumps


def _resting_places(jumps: dict[int, int]) -> dict[int, int]:
    """Return where a counter comes to rest from each end of a jump, once it has taken every jump it meets.

    >>> _resting_places({2: 9, 9: 5})
    {5: 5, 9: 5, 2: 5}
    """
    try:
        ends_first = list(TopologicalSorter({start: [end] for start, end in jumps.items()}).static_order())
    except CycleError as error:
        loop = error.args[1][::-1]
        shown = loop if len(loop) <= 10 else [*loop[:8], "...", loop[0]]
        raise OddsbookError(
            f"the jumps {' -> '.join(map(str, shown))} form a loop that a counter would never leave. "
            "Move one of them."
        ) from None
    rest: dict[int, int] = {}
    for square in ends_first:
        rest[square] = rest[jumps[square]] if square in jumps else square
    return rest


def _finite(die: DieLike, size: int) -> Distribution:
    """Return the die with all throws too large to differ on this board counted as one face."""
    if isinstance(die, str):
        from oddsbook.exact.expressions import dice

        die = dice(die)
    if not isinstance(die, Distribution):
        die = d(whole(die, "the die's number of sides", low=1))
    low = die.min()
    high = die.max()
    if low is None or low < -size:
        die = highest(die, -size)
    if high is None or high > max(2 * size, 100):
        die = lowest(die, 2 * size)
    return die


@dataclass(frozen=True, init=False, repr=False)
class Board:
    """Squares 1 to `size`, with snakes and ladders as `jumps` from square to square. Play starts at 0.

    A jump that lands on another jump goes on along it in the same turn. `finish` says what too high a throw
    does: with "exact" the counter stays put, with "overshoot" it wins, and with "bounce" it walks back from
    the last square by what is left over.

    >>> board = Board(10, {2: 9, 8: 3}, finish="bounce")
    >>> board.move(0, 2), board.move(9, 3)
    (9, 3)
    """

    size: int
    finish: str
    _jumps: tuple[tuple[int, int], ...]
    _rest: dict[int, int] = field(compare=False)
    #: What `read_board` did not use of the board's file.
    passed_over: tuple[str, ...] = field(default=(), compare=False)

    def __init__(
        self, size: int, jumps: Mapping[int, int] | Iterable[tuple[int, int]] = (), finish: str = "exact"
    ) -> None:
        size = whole(size, "the number of squares", low=1, high=MAX_BOARD_SQUARES)
        if not isinstance(finish, str) or finish not in FINISHES:
            raise OddsbookError(
                f"{quoted(finish)} is not a finishing rule. Choose from {', '.join(FINISHES)}."
            )
        pairs = _checked_jumps(size, jumps)
        vars(self).update(
            size=size, finish=finish, _jumps=tuple(sorted(pairs.items())), _rest=_resting_places(pairs)
        )

    @property
    def jumps(self) -> dict[int, int]:
        """A copy of the snakes and ladders, in the order of the squares that they leave."""
        return dict(self._jumps)

    def without(self, square: int) -> "Board":
        """Return the same board with the jump from `square` taken away."""
        jumps = self.jumps
        if jumps.pop(whole(square, "the square"), None) is None:
            raise OddsbookError(f"no snake or ladder starts on square {quoted(square)}. See `board.jumps`.")
        return Board(self.size, jumps, self.finish)

    def move(self, square: int, throw: int) -> int:
        """Return where a counter on `square` ends its turn. No move goes back past the start, square 0."""
        return self._move(whole(square, "the square", low=0, high=self.size - 1), whole(throw, "the throw"))

    def _move(self, square: int, throw: int) -> int:
        landing = square + throw
        if landing > self.size:
            if self.finish == "exact":
                return square
            landing = self.size if self.finish == "overshoot" else 2 * self.size - landing
        return self._rest.get(landing, max(landing, 0))

    def _rule(self, die: DieLike) -> Rule:
        """Return the game, which is not yet known to be one that can always be finished."""
        thrown = _finite(die, self.size)
        faces = len(thrown.weights())
        if self.size * faces > MAX_BOARD_MOVES:
            raise OddsbookError(
                f"{self.size:,} squares with {faces:,} different throws make more than the limit of "
                f"{MAX_BOARD_MOVES:,} moves. Use a smaller board or a die with fewer faces."
            )
        return Rule(thrown, start=0, step=self._step)

    def _stuck(self, refusal: NeverStops) -> OddsbookError:
        square = max(cast("list[int]", refusal.states))
        return OddsbookError(
            "this board cannot always be finished with this die: a counter can reach square "
            f"{square}, and no throws lead from there to square {self.size}. "
            "Change a snake, the die or the finishing rule."
        )

    def rule(self, die: DieLike = 6) -> Rule:
        """Return one player's game as a rule whose total is the number of turns, to solve or to simulate.

        `die` is a number of sides, a distribution or dice notation.

        >>> Board(10, {2: 9}).rule().play([2, 5, 1]).total
        3
        """
        rule = self._rule(die)
        try:
            workings_of(rule).stopping_row()
        except NeverStops as refusal:
            raise self._stuck(refusal) from None
        return rule

    def _step(self, square: Any, throw: int) -> Go | Stop:
        square = self._move(square, throw)
        return Stop(add=1) if square == self.size else Go(square, add=1)

    def turns(self, die: DieLike = 6) -> Distribution:
        """Return the number of turns that one player needs, exactly, with no cap on the length of a game.

        >>> turns = Board(6).turns()
        >>> turns.mean(), turns.pmf(2)
        (Fraction(6, 1), Fraction(5, 36))
        """
        if self.size > MAX_BOARD_EXACT_SQUARES:
            raise OutOfReach(
                f"the limit for exact answers is {MAX_BOARD_EXACT_SQUARES} squares; this board has "
                f"{self.size:,}.",
                "Use `board.turns_float()`, or `ob.simulate(board.rule())`.",
            )
        return self.rule(die).total()

    def turns_float(self, die: DieLike = 6) -> "FloatTurns":
        """Return the number of turns in floating point, for a board of any size, and where the counter goes.

        >>> round(Board(10_000).turns_float().mean(), 3)
        2861.905
        """
        from oddsbook.games.snakes.floats import FloatTurns

        try:
            return FloatTurns(self.size, self._rule(die))
        except NeverStops as refusal:
            raise self._stuck(refusal) from None

    def __repr__(self) -> str:
        jumps = repr(self.jumps) if len(self._jumps) <= 50 else f"<{len(self._jumps):,} jumps>"
        return f"Board({self.size}, {jumps}, finish={self.finish!r})"
