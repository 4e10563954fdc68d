"""Sliders for Snakes and Ladders: the game turn by turn, and what each jump is worth."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ipywidgets import BoundedIntText, Widget
from matplotlib.figure import Figure

from oddsbook import display
from oddsbook._support.textfile import Source, account, read_bytes
from oddsbook.errors import OddsbookError
from oddsbook.games import snakes
from oddsbook.games.snakes import plots
from oddsbook.limits import MAX_BOARD_FILE_BYTES, MAX_BOARD_SQUARES
from oddsbook.panels.base import Panel, button, choice, slider, stops
from oddsbook.panels.upload import Upload, UploadedFile

__all__ = ["board_panel", "board_view", "effects_panel", "effects_view"]

_BRIGHTEST_CHANCE = 0.2
_SHADINGS = (("Chance to stand there", "position"), ("Visits so far", "visits"))


def board_view(
    board: snakes.Board, last_turn: int, sides: int, finish: str, turn: int, shading: str
) -> tuple[str, Figure]:
    """Return the game's length in words, and the board after `turn` turns beside the finishing curve."""
    turns = snakes.Board(board.size, board.jumps, finish).turns_float(sides)
    text = (
        f"With a d{sides}, a game takes {turns.mean():,.2f} turns on average; the median is "
        f"{turns.quantile(0.5):,} and the shortest {turns.min():,}.\n"
        f"By turn {turn:,}, {display.percent(turns.cdf(turn))} of games are over."
    )
    draw = partial(plots.board_and_curve, board, ends=turns.floats(0, last_turn), turn=turn)
    if shading == "visits":
        return text, draw(turns.visits(turn), name="Visits so far", top=max(turns.visits()), percent=False)
    return text, draw(turns.position(turn), name="Chance to stand there", top=_BRIGHTEST_CHANCE, percent=True)


def effects_view(board: snakes.Board, sides: int, finish: str) -> tuple[str, Figure]:
    """Return the snakes that shorten the game and the ladders that lengthen it, and every jump's effect."""
    changes = snakes.jump_effects(snakes.Board(board.size, board.jumps, finish), sides)

    helpful = []
    harmful = []
    for (start, end), change in changes.items():
        size = "needed to finish" if math.isinf(change) else f"by {abs(change):.3f} turns"
        named = f"{start}→{end} ({size})"
        if end < start and change > 1e-9:
            helpful.append(named)
        elif end > start and change < -1e-9:
            harmful.append(named)
    text = (
        f"Snakes that shorten the game: {', '.join(helpful) or 'none'}.\n"
        f"Ladders that lengthen it: {', '.join(harmful) or 'none'}."
    )
    return text, plots.effects(changes)


def _panel(
    topic: str, given: snakes.Board | Source | None, view: Callable[..., Any], controls: dict[str, Widget]
) -> Panel:
    """Return a panel over `view`, with controls for the rules, and for loading a board from a file."""
    first = given if isinstance(given, snakes.Board) else snakes.classic()
    load = Upload(description="Load a board", limit=MAX_BOARD_FILE_BYTES)
    if not isinstance(given, snakes.Board | None):
        data, name = read_bytes(given, "board")
        load.value = UploadedFile(name, len(data), load.limit, data)

    def show(file: UploadedFile | None, size: int, **values: Any) -> tuple[Any, ...]:
        if not file and size < first.size:
            note = f"This board keeps its {first.size:,} squares. A board that you load will have {size:,}."
            return note, *view(first, **values)
        try:
            board = snakes.read_board(file.open(), size) if file else snakes.Board(size, first.jumps)
            shown = view(board, **values)
        except OddsbookError as error:  # Advice that holds code is no use here.
            message = str(error).replace("give a larger `size`", "raise Squares")
            raise OddsbookError(re.sub(r"(?<=\.) [A-Z][^.]*`.*", "", message)) from None
        if not file:
            return shown
        ladders = sum(end > start for start, end in board.jumps.items())
        words = f"{file.name}: ladders {ladders}, snakes {len(board.jumps) - ladders}. A file gives no size, "
        return f"{words}so check Squares, which is {size:,}. {account(board.passed_over)}".strip(), *shown

    rules = {
        "sides": slider("Die sides", 6, 2, 20),
        "finish": stops("Finish", snakes.FINISHES, first.finish),
        "file": load,
        "size": BoundedIntText(first.size, min=1, max=MAX_BOARD_SQUARES, description="Squares"),
    }

    def go_back() -> None:
        with panel.hold():
            load.value = None
            rules["size"].value = first.size

    back = button("First board" if first is given else "Classic board", go_back)
    panel = Panel(topic, show, controls | rules, [back])
    return panel


def board_panel(board: snakes.Board | Source | None = None) -> Panel:
    """Return a panel that follows one counter turn by turn, on a board, a board file or the classic board."""

    def last_turn(size: int) -> int:
        return max(3 * size // 2, 50)

    def view(board: snakes.Board, turn: int, **values: Any) -> tuple[str, Figure]:
        return board_view(board, last_turn(board.size), turn=min(turn, last_turn(board.size)), **values)

    turn = slider("Turn", 10, 0, last_turn(board.size if isinstance(board, snakes.Board) else 100))
    panel = _panel("snakes", board, view, {"turn": turn, "shading": choice("Shading", _SHADINGS, "position")})
    panel.controls["size"].observe(lambda change: setattr(turn, "max", last_turn(change.new)), "value")
    panel.shared = {"turn": [0, 1, 2, 5, 10, 20, 30, 50], "sides": [4, 6, 20], "shading": ["position"]}
    return panel


def effects_panel(board: snakes.Board | Source | None = None) -> Panel:
    """Return a panel that takes each jump away in turn, from a board, a board file or the classic board."""
    panel = _panel("snakes-effects", board, effects_view, {})
    panel.shared = {"sides": [2, 3, 4, 6, 8, 12, 20]}
    return panel
