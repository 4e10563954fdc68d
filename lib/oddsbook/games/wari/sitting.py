"""One sitting at the Wari board: every game that has been on it, and who plays which side."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from oddsbook.errors import OddsbookError, quoted
from oddsbook.games import wari
from oddsbook.games.wari.players import Player, name_of
from oddsbook.games.wari.rules import assembled, is_start

OPPONENTS: dict[str, Player] = {
    "Random": wari.RandomPlayer(),
    "Greedy": wari.GreedyPlayer(),
    "Calculator": wari.CalculatorPlayer(),
    "Search, 2 plies": wari.SearchPlayer(2, table_seeds=0),
    "Search, 4 plies": wari.SearchPlayer(4, table_seeds=0),
    "Search, 8 plies": wari.SearchPlayer(8, judgement=wari.JUDGEMENT),
    "Search, 0.4 s": wari.SearchPlayer(time=0.4, judgement=wari.JUDGEMENT),
}
SIDES = ("A", "B", "both")
PLY_TAG = "CurrentPly"


@dataclass(eq=False)
class Sheet:
    """A `game` with `ply` moves on the board. Undo and Redo lead to the sheets `before` and `after`."""

    game: wari.Game
    ply: int
    before: "Sheet | None" = None
    after: "Sheet | None" = None


class Sitting:
    """The `sheets`, newest first, of which `sheet` is on the board. Opening another game discards none."""

    def __init__(self, game: wari.Game, side: str, opponent: str, players: Mapping[str, Player]) -> None:
        for player in players.values():
            name_of(player)
        self.players = {**OPPONENTS, **players}
        self.sheets = [_sheet(game)]
        self._seed = secrets.randbits(32)
        self.seat(side, opponent)
        self.show(self.sheets[0])

    @property
    def position(self) -> wari.Position:
        """The position on the board."""
        return self.positions[self.sheet.ply]

    @property
    def waiting(self) -> bool:
        """Whether the opponent is to move."""
        return not self._yours(self.sheet.ply) and not self.position.is_over()

    def seat(self, side: str, opponent: str) -> None:
        """Choose the reader's side and the opponent."""
        if side not in SIDES:
            raise OddsbookError(f"the side must be 'A', 'B' or 'both', not {quoted(side)}.")
        if opponent not in list(self.players):
            raise OddsbookError(f"there is no opponent {quoted(opponent)}. Choose from {list(self.players)}.")
        self.side = side
        self.opponent = opponent

    def open(self, games: Sequence[wari.Game]) -> None:
        """Put the first of some games on the board. The one that was there is kept, unless it was blank."""
        sheets = [_sheet(game) for game in games]
        kept = self.sheet
        if is_start(kept.game.start) and not kept.game.moves and not kept.game.tags:
            self.sheets.remove(kept)
        sheets[0].before = kept if kept in self.sheets else kept.before
        self.sheets[:0] = sheets
        self._seed = secrets.randbits(32)
        self.show(sheets[0], just_opened=True)

    def show(self, sheet: Sheet, just_opened: bool = False) -> None:
        """Put one of the sheets on the board, as it was left."""
        wari.endgames(sheet.game.start.rules)  # Solved now, so that no reply has to wait for it.
        self.sheet = sheet
        self.positions = sheet.game.positions
        self._just_opened = just_opened

    def change_rules(self, rules: str) -> int:
        """Open the game under other rules, as far as it goes the same way, and return the moves left out."""
        game = self.sheet.game
        ply = self.sheet.ply
        position = replace(game.start, rules=rules)
        same = 0
        with suppress(OddsbookError):
            for bin, reached in zip(game.moves, self.positions[1:], strict=True):
                if (position := position.play(bin)) != replace(reached, rules=rules):
                    break
                same += 1
        if same < ply:
            self.open([wari.Game((), replace(self.position, rules=rules))])
            return len(game.moves)
        self.open([_cut(game, same, replace(game.start, rules=rules))])
        self.sheet.ply = ply
        return len(game.moves) - same

    def play(self, bin: int) -> None:
        """Make a move. One that leaves the record replaces the rest of it, which is kept as another sheet."""
        self.position.play(bin)
        sheet = self.sheet
        if sheet.game.moves[sheet.ply : sheet.ply + 1] != (bin,):
            if sheet.game.moves[sheet.ply :]:
                self.sheets.insert(self.sheets.index(sheet) + 1, Sheet(sheet.game, sheet.ply))
            sheet.game = _cut(sheet.game, sheet.ply, sheet.game.start, bin)
        sheet.ply += 1
        self.show(sheet)

    def reply(self) -> None:
        """Let the opponent move."""
        player = self.players[self.opponent]
        ply = self.sheet.ply
        if hasattr(player, "for_game"):
            # Taking it through its earlier turns makes its generator forget moves that were taken back.
            player = player.for_game(self._seed)
            for earlier in self.positions[ply % 2 : ply : 2]:
                player(earlier)
        # An opponent's first move in a new game is part of opening it.
        is_opening = self._just_opened and is_start(self.position)
        self.play(player(self.position))
        self._just_opened = is_opening

    def step(self, plies: int) -> None:
        """Go forwards or backwards in the record."""
        self.sheet.ply = min(max(self.sheet.ply + plies, 0), len(self.sheet.game.moves))
        self._just_opened = False

    def undo(self) -> None:
        """Go back to the reader's last turn, or to the game that this one has just taken the place of."""
        sheet = self.sheet
        if sheet.before in self.sheets and (self._just_opened or not sheet.ply):
            sheet.before.after = sheet
            self.show(sheet.before)
        else:
            self.step(next((ply for ply in range(sheet.ply)[::-1] if self._yours(ply)), 0) - sheet.ply)

    def redo(self) -> None:
        """Go on to the reader's next turn, or from the end of the record to the game that Undo left."""
        sheet = self.sheet
        last = len(sheet.game.moves)
        if sheet.after in self.sheets and sheet.ply == last:
            self.show(sheet.after, just_opened=True)
        else:
            self.step(next((ply for ply in range(sheet.ply + 1, last) if self._yours(ply)), last) - sheet.ply)

    def saved(self) -> str:
        """Return the whole record as OGN, with a tag that keeps the place if that is not its end."""
        game = self.sheet.game
        ply = self.sheet.ply
        place = {PLY_TAG: str(ply)} if ply < len(game.moves) else {}
        return wari.format_games(replace(game, tags=game.tags | place))

    def _yours(self, ply: int) -> bool:
        return self.side in ("both", self.positions[ply].turn)


def _sheet(game: wari.Game) -> Sheet:
    """Return a game at the place where it was saved, or else after its last move."""
    tags = dict(game.tags)
    places = {str(ply): ply for ply in range(len(game.moves))}
    ply = places.get(tags.pop(PLY_TAG, ""), len(game.moves))
    return Sheet(assembled(**vars(game) | {"tags": tags}), ply)


def _cut(game: wari.Game, ply: int, start: wari.Position, *more: int) -> wari.Game:
    """Return a game's first plies from `start`, and then `more`. A result goes if the moves change."""
    moves = (*game.moves[:ply], *more)
    tags = {name: value for name, value in game.tags.items() if name != "Result" or moves == game.moves}
    comments = {place: text for place, text in game.comments.items() if place <= ply}
    return wari.Game(moves, start, tags, comments)
