"""What each move is worth, as a table: for one position, and for a game gone over move by move."""

from dataclasses import dataclass, replace

import pandas as pd

from oddsbook._support.progress import Progress
from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.games.wari.endgame import CONVENTION, TABLE_SEEDS
from oddsbook.games.wari.judgement import Weights, tabulated
from oddsbook.games.wari.random_play import playouts_by_move
from oddsbook.games.wari.rules import Game, Position, letters
from oddsbook.games.wari.search import TABLE, Search, Verdict, effort

_COLUMNS = ["player", "move", "captures", "value", "best", "loss", "blunder", "advantage", "basis", "line"]


def analyse(
    position: Position,
    depth: int | None = None,
    time: float | None = None,
    *,
    trials: int = 5000,
    seed: int | None = 1,
    table_seeds: int = TABLE_SEEDS,
    judgement: Weights | None = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Return a row for each legal move, indexed by bin, with everything as the player to move sees it.

    The search goes `depth` plies deep (12 by default), which is reproducible, or as deep as `time` seconds
    allow. It reads boards of at most `table_seeds` seeds from the endgame table. The columns are:

    - `captures`: the seeds that the move takes at once.
    - `value`: his seeds less his opponent's from here to the end of `line`, both playing their best.
      With a `judgement`, such as `wari.JUDGEMENT`, it includes what the board is then judged to be worth.
    - `best`: whether no move is better. A sure win comes before any number of seeds.
    - `result`: `"win"`, `"draw"` or `"loss"` if that is known, counting the score so far.
    - `basis`: whether the value comes from the search's horizon, the end of the game or the endgame table,
      which is exact only if seeds that circulate for ever are split evenly.
    - `depth`, and `line` in letters: `A` to `F` for A's bins, `a` to `f` for B's.
    - `win`, `draw` and `loss` in `trials` random games, each with its `_low` and `_high`. 0 leaves them out.

    >>> endgame = Position(a=(2, 1, 0, 0, 3, 1), b=(0, 2, 1, 0, 1, 1))
    >>> analyse(endgame).loc[[1, 5], ["captures", "value", "result"]]
         captures  value result
    bin
    1           0      0   draw
    5           3     -6   loss
    """
    search = Search(position, depth, time, table_seeds, tabulated(judgement))
    played = playouts_by_move(position, trials, seed, workers=workers) if trials else None
    verdicts = search.verdicts()
    best = max(verdict.merit for verdict in verdicts)
    table = pd.DataFrame(verdicts).set_index("bin")
    table["line"] = [letters(verdict.line, position.turn) for verdict in verdicts]
    table.insert(2, "best", [verdict.merit == best for verdict in verdicts])
    return table if played is None else table.join(played)


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """A `game` and a `table` with a row for each ply.

    `value` is what the `move` is worth to its `player`, as in `analyse`, and `loss` is how many seeds more
    the `best` move is worth; `line` begins with that move. `advantage` is the lead that A can expect after
    the move played, counting the score so far, and `basis` says where that figure comes from.
    """

    game: Game
    table: pd.DataFrame

    @property
    def blunders(self) -> pd.DataFrame:
        """The rows of the blunders."""
        return self.table[self.table["blunder"]]

    def annotated(self) -> Game:
        """Return the game with a comment added to each blunder, ready for `write_games`."""
        comments = dict(self.game.comments)
        for ply, row in self.blunders.iterrows():
            remark = f"Loses {row['loss']:g}. Better: {row['line']}."
            if row["basis"] == TABLE:
                remark += f" {CONVENTION}"
            comments[ply] = f"{comments.get(ply, '')} {remark}".strip()
        return replace(self.game, comments=comments)

    def __repr__(self) -> str:
        lines = [repr(self.game)[1:-1]]
        for player, moves in self.table.groupby("player"):
            lines.append(
                f"{player}: best moves {(moves['loss'] == 0).sum()} of {len(moves)}, "
                f"mean loss {moves['loss'].mean():.2f} seeds, blunders {moves['blunder'].sum()}"
            )
        if TABLE in set(self.table["basis"]):
            lines.append(CONVENTION)
        return "\n".join(lines)


def review(
    game: Game,
    depth: int | None = None,
    time: float | None = None,
    *,
    blunder: int = 3,
    table_seeds: int = TABLE_SEEDS,
    judgement: Weights | None = None,
) -> Review:
    """Search every position of a game, `depth` plies deep (12 by default) or for `time` seconds each.

    A blunder loses at least `blunder` seeds while the result is still open, or turns a better game into a
    sure draw or loss. A loss is only as sound as the search: a sacrifice too deep for it counts as one.
    `judgement` is as in `analyse`.

    >>> review(Game("dFcBf", Position(turn="B", rules="hp41")), depth=4).table["move"].tolist()
    ['d', 'F', 'c', 'B', 'f']
    """
    if not isinstance(game, Game):
        raise OddsbookError(
            f"review takes one game, not {quoted(game)}. Try read_games(path)[0] or Game('CfAb')."
        )
    effort(depth, time)
    blunder = whole(blunder, "the loss that makes a blunder", low=1)
    rows = []
    worth = tabulated(judgement)
    with Progress(len(game.moves), "Reviewing", unit="plies") as bar:
        for position, bin in zip(game.positions, game.moves, strict=False):
            verdicts = Search(position, depth, time, table_seeds, worth).verdicts()
            rows.append(_row(position, bin, verdicts, blunder))
            bar.update()
    table = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="ply"), _COLUMNS)
    return Review(game, table.astype({"blunder": bool}))


def _row(position: Position, bin: int, verdicts: list[Verdict], blunder: int) -> tuple[object, ...]:
    played = next(verdict for verdict in verdicts if verdict.bin == bin)
    best = max([played, *verdicts], key=lambda verdict: verdict.merit)
    loss = max(best.value - played.value, 0)
    lead = position.lead + played.value
    best_lead = position.lead + best.value
    decided = played.result == "win" or best.result == "loss"
    thrown = played.result != "" and lead <= 0 <= best_lead and loss > 0
    move = letters([bin], position.turn)
    line = letters(best.line, position.turn)
    return (
        position.turn, move, played.captures, played.value, line[0], loss,
        thrown or (loss >= blunder and not decided), lead if position.turn == "A" else -lead,
        played.basis, line,
    )  # fmt: skip
