"""A Wari board to play on, with the value of each move on its bin."""

import warnings
from collections.abc import Mapping
from typing import Any

import traitlets

from oddsbook._support.textfile import account
from oddsbook.errors import OddsbookError
from oddsbook.games import wari
from oddsbook.games.wari import plots
from oddsbook.games.wari.endgame import CONVENTION
from oddsbook.games.wari.players import Player
from oddsbook.games.wari.rules import SEEDS, is_start, mover
from oddsbook.games.wari.search import DEPTH, TABLE
from oddsbook.games.wari.sitting import Sitting
from oddsbook.games.wari.svg import HEIGHT, WIDTH, board_svg, describe, hollows
from oddsbook.limits import MAX_WARI_UPLOAD_BYTES
from oddsbook.panels.base import Bundle, for_panel, static, with_still
from oddsbook.panels.screen import Saved, saved_words
from oddsbook.panels.upload import SEND_FILE, UploadedFile

__all__ = ["WariPanel", "wari_panel"]

_ENDINGS = {
    "majority": "more than half the seeds were captured",
    "no move": "there is no legal move",
    "repetition": "a position came round again",
}


_KEY = (
    f"A number is the seeds that the move gains less those it loses, over {DEPTH} plies and with the board "
    "then judged. ★ is the best move. A word is the sure result, which counts the score so far: "
    "“−8 win” gives up 8 seeds and still wins. In a line, A to F are A's bins and a to f are B's."
)
_TABLE_KEY = f" † is to the end of the game, from the endgame table. {CONVENTION}"
_KEPT = "Undo brings back the game that was on the board."
_RECORD = (
    "To go on, copy all this into Paste a game on a live board. Load takes the tags and moves as a file."
)


def wari_view(sitting: Sitting, values: bool, thinking: bool) -> dict[str, Any]:
    """Return everything that the page shows of a sitting, as plain data."""
    position = sitting.position
    sheet = sitting.sheet
    game = sheet.game
    ply = sheet.ply
    near = "B" if sitting.side == "B" else "A"
    turn = mover(position)
    legal = [] if thinking else [f"{turn}{bin}" for bin in position.moves()]
    table = wari.analyse(position, trials=0, judgement=wari.JUDGEMENT) if values and legal else None
    rows = {} if table is None else {f"{turn}{row.Index}": row for row in table.itertuples()}
    last = f"{sitting.positions[ply - 1].turn}{game.moves[ply - 1]}" if ply else None
    return {
        "svg": board_svg(position.a, position.b, position.score, turn, near),
        "hollows": [
            {
                "name": hollow.name,
                "seeds": hollow.seeds,
                "x": hollow.x / WIDTH,
                "y": hollow.y / HEIGHT,
                "legal": hollow.name in legal,
                "last": hollow.name == last,
                "value": _badge(rows[hollow.name]) if hollow.name in rows else "",
                "line": rows[hollow.name].line if hollow.name in rows else "",
            }
            for hollow in hollows(position.a, position.b, position.score, near)
        ],
        "status": _status(sitting, thinking),
        "comment": game.comments.get(ply, ""),
        "key": _KEY * bool(rows) + _TABLE_KEY * any(row.basis == TABLE for row in rows.values()),
        "played": game.letters[:ply],
        "ahead": game.letters[ply:],
        "ogn": sitting.saved(),
        "games": [f"{number}. {repr(other.game)[7:-1]}" for number, other in enumerate(sitting.sheets, 1)],
        "chosen": sitting.sheets.index(sheet),
        "turn": position.turn,
        "rules": position.rules,
        "side": sitting.side,
        "opponent": sitting.opponent,
        "opponents": list(sitting.players),
        "values": values,
        "thinking": thinking,
        "paused": sitting.waiting and not thinking,
        "undo": ply > 0 or sheet.before in sitting.sheets,
        "redo": ply < len(game.moves) or sheet.after in sitting.sheets,
    }


def _badge(row: Any) -> str:
    value = f"{row.value:+g}".replace("-", "−") if row.value else "0"
    star = "★" if row.best else ""
    dagger = "†" if row.basis == TABLE else ""
    return f"{star} {value}{dagger} {row.result}".strip()


def _status(sitting: Sitting, thinking: bool) -> str:
    position = sitting.position
    ply = sitting.sheet.ply
    past = ""
    if ply:
        before = sitting.positions[ply - 1]
        bin = sitting.sheet.game.moves[ply - 1]
        taken = before.captures(bin)
        past = f"{before.turn} played {before.turn}{bin}"
        past += f" and captured {taken}. " if taken else ". "
    if ending := position.ending:
        outcome = "It is a draw" if position.winner == "draw" else f"{position.winner} wins"
        left = ", with the seeds left on each side" if position.seeds else ""
        return past + "{}, {}–{}{}: {}.".format(outcome, *position.collect().score, left, _ENDINGS[ending])
    if thinking:
        return past + f"{position.turn} is thinking…"
    if sitting.side == position.turn:
        return past + f"Your move, as {position.turn}."
    waiting = " The opponent waits until you let it." if sitting.waiting else ""
    return past + f"{position.turn} to move.{waiting}"


class WariPanel(Saved):
    """The board. `game` and `position` give what is on it, to analyse, review or save."""

    _esm = SEND_FILE + static(__package__, "wari.js")
    _css = static(__package__, "wari.css")
    view: Any = traitlets.Dict().tag(sync=True)
    upload_limit = traitlets.Int(MAX_WARI_UPLOAD_BYTES).tag(sync=True)

    def __init__(self, sitting: Sitting, values: bool) -> None:
        super().__init__()
        self._sitting = sitting
        self._values = values
        self._editing = False
        self.on_msg(self._hear)
        self._carry_on("", reply=True)

    @property
    def game(self) -> wari.Game:
        """The whole record, with any moves that were taken back and not replaced."""
        return self._sitting.sheet.game

    @property
    def position(self) -> wari.Position:
        """The position on the board."""
        return self._sitting.position

    def act(self, upload: bytes = b"", /, *, action: str, **details: Any) -> None:
        """Do what the page asks, and show the result or the problem.

        The opponent replies to a move. In a position that was set up, loaded or gone back to, it waits.
        """
        # A second click that left before the board was redrawn was meant for the old position.
        if details.get("serial", self.view["serial"]) != self.view["serial"]:
            return
        changes_side = action == "seat" and details["side"] != self._sitting.side
        reply = action in ("play", "new", "reply") or (changes_side and not self.view["ahead"])
        try:
            notice = self._do(action, details, upload)
        except OddsbookError as error:
            notice = for_panel(error)
            reply = False
        self._carry_on(notice, reply and not self._editing)

    def _hear(self, _widget: object, request: dict[str, Any], buffers: list[bytes]) -> None:
        if "upload" in request:
            request = {"action": "load", "name": request["upload"], "size": request["size"]}
        self.act(*buffers, **request)

    def _do(self, action: str, details: dict[str, Any], upload: bytes) -> str:
        sitting = self._sitting
        match action:
            case "play":
                self._play(details["name"])
            case "undo":
                sitting.undo()
            case "redo":
                sitting.redo()
            case "step":
                sitting.step(details["plies"])
            case "seat":
                sitting.seat(details["side"], details["opponent"])
            case "values":
                self._values = details["shown"]
            case "edit":
                self._editing = not self._editing
            case "choose":
                sitting.show(sitting.sheets[details["index"]])
            case _:
                return self._change_game(action, details, upload)
        return ""

    def _play(self, name: str) -> None:
        if name[0] != self.position.turn and not self.position.is_over():
            raise OddsbookError(f"{name} is not {self.position.turn}'s bin.")
        self._sitting.play(int(name[1:]))

    def _change_game(self, action: str, details: dict[str, Any], upload: bytes) -> str:
        """Put another game on the board, and return what the reader should know of it."""
        match action:
            case "new":
                return self._open([wari.Game((), wari.Position(rules=self.position.rules))])
            case "rules" if lost := self._sitting.change_rules(details["rules"]):
                return f"These rules change the game, which leaves out {lost} of its moves. {_KEPT}"
            case "set up":
                return self._set_up(details["seeds"], details["turn"])
            case "load":
                return self._load(details["name"], details["size"], upload)
        return ""

    def _open(self, games: list[wari.Game], *notes: str) -> str:
        self._sitting.open(games)
        self._editing = False
        return "\n".join(filter(None, [*notes, _KEPT * bool(self._sitting.sheet.before)]))

    def _set_up(self, seeds: list[int], turn: str) -> str:
        position = wari.Position(seeds[:6], seeds[6:12], seeds[12:], turn, self.position.rules)
        if position.ending == "no move":
            raise OddsbookError(
                f"{turn} would have no legal move, so there is no game. Put seeds in the bins."
            )
        goal = f"With {sum(seeds)} seeds in all, a score of {sum(seeds) // 2 + 1} wins."
        if position.ending == "majority":
            share_out = f"Share the other {SEEDS - sum(seeds)} between the scores"
            advice = "Lower the score" if 2 * max(position.score) > SEEDS else share_out
            raise OddsbookError(f"{goal} This game would be over already. {advice}.")
        return self._open([wari.Game((), position)], goal if sum(seeds) < SEEDS else "")

    def _load(self, name: str, size: int, upload: bytes) -> str:
        file = UploadedFile(name, size, self.upload_limit, bytes(upload)).open()
        with warnings.catch_warnings(record=True, action="always") as doubts:
            games = wari.read_games(file, self.position.rules)
        notes = [*(str(doubt.message) for doubt in doubts), *(account(game.passed_over) for game in games)]
        notes = list(filter(None, notes))
        if len(notes) > 5:
            notes[5:] = [f"And {len(notes) - 5:,} more notes."]
        return self._open(games, *notes)

    def _carry_on(self, notice: str, reply: bool) -> None:
        if reply and self._sitting.waiting:
            self._show(notice, thinking=True)
            try:
                self._sitting.reply()
            except Exception as error:  # A reader's own player may fail in any way.
                notice = f"{self._sitting.opponent} could not move: {error}"
        self._show(notice, thinking=False)

    def _show(self, notice: str, thinking: bool) -> None:
        self.view = wari_view(self._sitting, self._values, thinking) | {
            "serial": self.view.get("serial", 0) + 1,
            "notice": notice[:1].upper() + notice[1:] if notice.startswith(("bin ", "the ")) else notice,
            "editing": self._editing,
        }
        position = self.position
        self.words = saved_words(repr(self))
        self.parts = [{"svg": self.view["svg"], "alt": describe(position.a, position.b, position.score)}]

    def __repr__(self) -> str:
        heading = f"[{self.position.rules} rules · {self._sitting.opponent}]"
        shown = f"{heading}\n{self.position}\n{self.view['status']}"
        is_blank = not self.game.moves and is_start(self.position)
        return shown if is_blank else f"{shown}\n\n{_RECORD}\n\n{self.view['ogn']}"

    def _repr_mimebundle_(self, **options: Any) -> Bundle:
        labels = {int(bin["name"][1]): bin["value"] for bin in self.view["hollows"] if bin["value"]}
        still = plots.board(self.position, labels)
        return with_still(super()._repr_mimebundle_(**options), repr(self), still)


def wari_panel(
    start: wari.Position | wari.Game | None = None,
    *,
    side: str = "A",
    opponent: str = "Calculator",
    players: Mapping[str, Player] | None = None,
    values: bool = True,
) -> WariPanel:
    """Return a board with a position or a game on it. You play `side`: `"A"`, `"B"` or `"both"`.

    `players` adds opponents of your own to the list, by name.

    >>> panel = wari_panel()
    >>> panel.act(action="play", name="A2")
    >>> panel.game.letters
    'Bd'
    """
    game = start if isinstance(start, wari.Game) else wari.Game((), start)
    return WariPanel(Sitting(game, side, opponent, players or {}), values)
