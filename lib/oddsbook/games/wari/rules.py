"""The rules of Wari in plain Python: a position, and a game as the legal moves from one.

The compiled loops are tested against this file.
"""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Self

from oddsbook.errors import OddsbookError, is_iterable, quoted, whole

SEEDS = 48
RULES = ("abapa", "hp41")
ENDINGS = ("majority", "no move", "repetition")
LETTERS = {"A": "ABCDEF", "B": "abcdef"}

Side = tuple[int, ...]
Sighting = tuple[Side, Side, str]


@dataclass(frozen=True, init=False)
class Position:
    """A board, the two scores, the player to move and the rule set. It never changes.

    Bins are 1 to 6 from each player's own left, and sowing runs A1..A6, B1..B6, A1. Under `"hp41"` any bin
    with seeds may be played. `"abapa"` adds two rules: an opponent with no seeds must be fed, and a move
    that would capture all his seeds (a grand slam) captures nothing.

    A position remembers what `play` has seen since the last capture, because a repetition ends the game.
    Equality ignores that memory, so equal positions can have different futures. `ending` says why the game
    is over, `"majority"`, `"no move"` or `"repetition"`, and is None while it goes on.

    >>> p = Position().play(3).play(6)
    >>> p
    Position(a=(5, 5, 1, 6, 5, 5), b=(5, 4, 4, 4, 4, 0), score=(0, 0), turn='A', rules='abapa')
    """

    a: Side
    b: Side
    score: tuple[int, int]
    turn: str
    rules: str
    ending: str | None = field(init=False, compare=False, repr=False)
    _playable: list[int] = field(init=False, compare=False, repr=False)
    _sightings: tuple[Sighting, ...] = field(init=False, compare=False, repr=False)

    def __init__(
        self,
        a: Iterable[int] = (4,) * 6,
        b: Iterable[int] = (4,) * 6,
        score: Iterable[int] = (0, 0),
        turn: str = "A",
        rules: str = "abapa",
    ) -> None:
        a = _counts(a, "side A", [f"the seeds in bin A{bin}" for bin in range(1, 7)])
        b = _counts(b, "side B", [f"the seeds in bin B{bin}" for bin in range(1, 7)])
        score = _counts(score, "the score", ["A's score", "B's score"])
        if (total := sum(a + b + score)) > SEEDS:
            raise OddsbookError(
                f"Wari has {SEEDS} seeds, but the bins and scores hold {total}. Take {total - SEEDS} away."
            )
        if not isinstance(turn, str) or turn.upper() not in ("A", "B"):
            raise OddsbookError(f"the turn must be 'A' or 'B', not {quoted(turn)}.")
        self._fill(a, b, score, turn.upper(), rule_set(rules), earlier=())

    @property
    def history(self) -> frozenset[Sighting]:
        """Each `(a, b, turn)` that has been seen since the last capture, the present one included."""
        return frozenset(self._sightings)

    @property
    def mine(self) -> Side:
        """The bins of the player to move."""
        return self.a if self.turn == "A" else self.b

    @property
    def theirs(self) -> Side:
        """The bins of the player who waits."""
        return self.b if self.turn == "A" else self.a

    @property
    def seeds(self) -> int:
        """The number of seeds still on the board."""
        return sum(self.a) + sum(self.b)

    @property
    def lead(self) -> int:
        """The score of the player to move, less his opponent's."""
        return (self.score[0] - self.score[1]) * (1 if self.turn == "A" else -1)

    @property
    def winner(self) -> str | None:
        """`"A"`, `"B"` or `"draw"` once the game is over, and None before."""
        if not self.is_over():
            return None
        a, b = self.collect().score
        return "A" if a > b else "B" if b > a else "draw"

    def is_over(self) -> bool:
        """Return whether a score has passed half the seeds, the mover is stuck, or a position recurred."""
        return self.ending is not None

    def moves(self) -> list[int]:
        """Return the bins that `play` accepts, lowest first. There are none once the game is over."""
        return [] if self.is_over() else self.playable()

    def playable(self) -> list[int]:
        """Return the bins that `sow` accepts: the legal moves, whatever the score."""
        return list(self._playable)

    def captures(self, bin: int) -> int:
        """Return how many seeds a move captures, leaving aside any collected because the game ends."""
        return self.seeds - self.sow(bin).seeds

    def sow(self, bin: int) -> "Position":
        """Return the position after a move and its captures, with no ending and no final collection.

        As on the calculator, play may go on past a winning score.
        """
        origin = self._legal(bin) - 1
        ring = [*self.mine, *self.theirs]
        hand = ring[origin]
        ring[origin] = 0
        last = origin
        while hand:
            last = (last + 1) % 12
            if last != origin:
                ring[last] += 1
                hand -= 1

        first = last + 1
        while first > 6 and ring[first - 1] in (2, 3):
            first -= 1
        taken = sum(ring[first : last + 1])
        if self.rules == "abapa" and taken == sum(ring[6:]):
            taken = 0
        if taken:
            ring[first : last + 1] = [0] * (last + 1 - first)

        mine = tuple(ring[:6])
        theirs = tuple(ring[6:])
        if self.turn == "A":
            a = mine
            b = theirs
            turn = "B"
            score = (self.score[0] + taken, self.score[1])
        else:
            a = theirs
            b = mine
            turn = "A"
            score = (self.score[0], self.score[1] + taken)
        earlier = () if taken else self._sightings
        return object.__new__(Position)._fill(a, b, score, turn, self.rules, earlier)

    def play(self, bin: int) -> "Position":
        """Return the position after a move. If that ends the game, each player collects his own side.

        >>> end = Position(a=(0, 0, 0, 1, 0, 2), b=(1, 2, 0, 0, 3, 0), score=(20, 19)).play(6)
        >>> end.score, end.winner, end.ending
        ((26, 22), 'A', 'majority')
        """
        after = in_progress(self).sow(bin)
        if not after.is_over() and (after.a, after.b, after.turn) not in self._sightings:
            return after
        end = after.collect()
        vars(end).update(ending=after.ending or "repetition")
        return end

    def collect(self) -> "Position":
        """Return the position after each player has added the seeds on his own side to his score."""
        score = (self.score[0] + sum(self.a), self.score[1] + sum(self.b))
        return Position((0,) * 6, (0,) * 6, score, self.turn, self.rules)

    def __str__(self) -> str:
        """Draw the board as A sees it, with B's bins along the top from right to left."""
        rows = [("B", self.b[::-1], self.score[1]), ("A", self.a, self.score[0])]
        lines = []
        for name, side, score in rows:
            bins = "".join(f"{seeds:3}" for seeds in side)
            lines.append(f"{name} {bins}   score {score}{', to move' if name == mover(self) else ''}")
        return "\n".join(lines)

    def _legal(self, bin: int) -> int:
        bin = whole(bin, "the bin", low=1, high=6)
        playable = self._playable
        if bin in playable:
            return bin
        other = "B" if self.turn == "A" else "A"
        cause = f"does not feed {other}, who has no seeds" if self.mine[bin - 1] else "is empty"
        advice = f"Play one of {playable}." if playable else f"{self.turn} has no legal move."
        raise OddsbookError(f"bin {self.turn}{bin} {cause}. {advice}")

    def _fill(
        self, a: Side, b: Side, score: Side, turn: str, rules: str, earlier: tuple[Sighting, ...]
    ) -> Self:
        """Set the fields from numbers that need no checking, and work out what follows from them."""
        mine, theirs = (a, b) if turn == "A" else (b, a)
        must_feed = rules == "abapa" and not any(theirs)
        playable = [bin for bin, seeds in enumerate(mine, 1) if seeds > (6 - bin if must_feed else 0)]
        majority = 2 * max(score) > sum(a + b + score)
        ending = None if playable else "no move"
        if majority:
            ending = "majority"
        vars(self).update(a=a, b=b, score=score, turn=turn, rules=rules)
        vars(self).update(ending=ending, _playable=playable, _sightings=(*earlier, (a, b, turn)))
        return self


def rule_set(rules: object) -> str:
    """Return the name of a rule set in lower case, or say that there is no such set."""
    if not isinstance(rules, str) or rules.lower() not in RULES:
        raise OddsbookError(f"the rules must be 'abapa' or 'hp41', not {quoted(rules)}.")
    return rules.lower()


def checked(position: object) -> Position:
    """Return `position`, or say how to make one."""
    if not isinstance(position, Position):
        raise OddsbookError(f"expected a position, not {quoted(position)}. wari.Position() is the start.")
    return position


def in_progress(position: object) -> Position:
    """Return `position`, or say that there is no move to think about."""
    position = checked(position)
    if position.is_over():
        raise OddsbookError(f"the game is over, {score_text(position)}. Go back a move, or start a new game.")
    return position


def mover(position: Position) -> str | None:
    """Return the player to move, or None if the game is over."""
    return None if position.is_over() else position.turn


def is_start(position: Position, turn: str = "A") -> bool:
    """Say whether this is the usual board with `turn` to begin, under either rules."""
    return position == Position(turn=turn, rules=position.rules)


def standing(position: Position) -> tuple[int, int]:
    """Return the two scores: as they stand, or with the seeds collected if the game is over."""
    return (position.collect() if position.is_over() else position).score


def score_text(position: Position) -> str:
    """Return the `standing` as a result is written, A's score first."""
    return "{}-{}".format(*standing(position))


def _counts(values: Any, what: str, names: list[str]) -> tuple[int, ...]:
    try:
        fits = len(values := values if hasattr(values, "__len__") else tuple(values)) == len(names)
    except TypeError:
        fits = False
    if not fits or isinstance(values, str | bytes | Set | Mapping):
        raise OddsbookError(f"{what} must be a list of {len(names)} numbers, not {quoted(values)}.")
    return tuple(whole(value, name, low=0, high=SEEDS) for value, name in zip(values, names, strict=True))


def letters(bins: Iterable[int], turn: str = "A") -> str:
    """Return moves as letters, `A` to `F` for A's bins and `a` to `f` for B's. `turn` says who begins.

    >>> letters([4, 6, 3], "B")
    'dFc'
    """
    sides = (LETTERS[turn], LETTERS[turn].swapcase())
    return "".join(sides[ply % 2][bin - 1] for ply, bin in enumerate(bins))


def _as_dict(pairs: Any, name: str) -> dict[Any, Any]:
    try:
        return dict(pairs or {})
    except (TypeError, ValueError):
        raise OddsbookError(f"a game's {name} must be a dict, not {quoted(pairs)}.") from None


@dataclass(frozen=True, init=False, repr=False)
class Game:
    """A first position and legal moves from it. The game need not be over.

    `moves` are bins or letters, and are kept as bins. `tags` are names and values, such as `South` for A's
    name. `comments` are keyed by the number of plies played before them. `overrun` holds, unchecked, the
    letters that a record went on with after a winning score. Two games are equal if their play is the same.
    `passed_over` says which lines of its file hold something that was not kept, and why.

    >>> game = Game("dFcBf", Position(turn="B", rules="hp41"))
    >>> game.moves, game.final.score
    ((4, 6, 3, 2, 6), (0, 2))
    """

    moves: tuple[int, ...]
    start: Position
    tags: dict[str, str] = field(compare=False)
    comments: dict[int, str] = field(compare=False)
    overrun: str = field(compare=False)
    final: Position = field(init=False, compare=False)
    passed_over: tuple[str, ...] = field(default=(), init=False, compare=False)

    def __init__(
        self,
        moves: Iterable[int | str] = (),
        start: Position | None = None,
        tags: Mapping[str, str] | None = None,
        comments: Mapping[int, str] | None = None,
        overrun: str = "",
    ) -> None:
        if not is_iterable(moves):
            raise OddsbookError(f"the moves must be a list of bins or of letters, not {quoted(moves)}.")
        # A record begins at its first position, so whatever that position remembers is dropped.
        start = position = Position() if start is None else replace(checked(start))
        bins = []
        for ply, move in enumerate("".join(moves.split()) if isinstance(moves, str) else moves):
            bin, position = advance(position, move, ply)
            bins.append(bin)
        tags = {str(name): str(value) for name, value in _as_dict(tags, "tags").items()}
        comments = {
            whole(ply, "the ply of a comment", low=0, high=len(bins)): str(text)
            for ply, text in _as_dict(comments, "comments").items()
        }
        vars(self).update(moves=tuple(bins), start=start, final=position)
        vars(self).update(tags=tags, comments=comments, overrun=overrun)

    @property
    def letters(self) -> str:
        """The plain move list."""
        return letters(self.moves, self.start.turn)

    @property
    def positions(self) -> list[Position]:
        """The first position, and the one after each move."""
        return list(accumulate(self.moves, Position.play, initial=self.start))

    def __repr__(self) -> str:
        south, north = (self.tags.get(seat, "?") for seat in ("South", "North"))
        names = "" if south == north == "?" else f"{south} against {north}, "
        score = score_text(self.final)
        state = f"{score} by {self.final.ending}" if self.final.is_over() else f"unfinished at {score}"
        return f"<Game: {names}{self.start.rules} rules, {len(self.moves)} plies, {state}>"


def assembled(**fields: Any) -> Game:
    """Return a game from all its fields, for a reader that has just played the moves and need not twice."""
    game = object.__new__(Game)
    vars(game).update(fields)
    return game


def advance(position: Position, move: int | str, ply: int) -> tuple[int, Position]:
    """Play a bin or a letter after `ply` plies. Return the bin and the next position, or name the fault."""
    try:
        if not isinstance(move, str):
            return whole(move, "the bin"), position.play(move)
        own = LETTERS[position.turn]
        if len(move) != 1 or move.upper() not in LETTERS["A"]:
            raise OddsbookError("that is not a bin. Write A to F for A's bins, and a to f for B's.")
        if move not in own and not position.is_over():
            raise OddsbookError(
                f"it is {position.turn}'s turn, whose bins are {own[0]} to {own[-1]}. "
                "Look for a missing move, or a letter in the wrong case."
            )
        bin = LETTERS["A"].index(move.upper()) + 1
        return bin, position.play(bin)
    except OddsbookError as error:
        raise OddsbookError(f"move {ply // 2 + 1}, {quoted(move)} (ply {ply + 1}): {error}") from None
