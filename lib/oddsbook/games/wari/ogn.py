"""Game files: Oware Game Notation (OGN), as Joan Sala Soler's Aualé writes it, and plain move lists."""

import os
import re
import textwrap
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from oddsbook._support.saving import checked_path, write_file
from oddsbook._support.textfile import Source, decode, places, read_bytes
from oddsbook.errors import OddsbookError, is_iterable, quoted, warn_reading
from oddsbook.games.wari.rules import Game, Position, advance, assembled, is_start, rule_set, score_text
from oddsbook.limits import MAX_WARI_FILE_GAMES, MAX_WARI_FILE_MOVES, MAX_WARI_FILE_NOTES

ROSTER = ("Variant", "Event", "Site", "Date", "Round", "South", "North", "Result")
VARIANTS = {"abapa": "Oware Abapa", "hp41": "Wari HP-41"}
PREFACE = "Preface"
"""The tag that holds a comment before the first move, where Aualé cannot read one."""

_WIDTH = 79
_GLUE = "\0"  # Stands for a space at which a line may not break.
_CONTROL = re.compile(r"[\x00-\x1f\u2028]")

# A semicolon begins a remark, unless nothing, moves alone or a move number follows it.
_PART = re.compile(
    r"""\[\s*+(?P<name>\w++)\s*+["“”](?P<value>(?:[^\\\n]|\\.)*?)["“”][^\S\n]*+\]
      | \{(?P<comment>[^}]*+)\}
      | (?P<moves>(?:[^\[\]{}();\#%]++
          | ;(?=[\ "]*+(?!\+)(?:[a-f]?(?:\ ?[A-F]\ ?[a-f])*+\ ?[A-F]?(?:[^\S\n]|")*+(?:[;+]|$)
                          | \d++"?[.;])))++)
      | (?P<remark>(?!\#[A-Z/0]{3,}+[!?]?[,;\t])[;\#%].*)
      | (?P<bracket>.)""",
    re.VERBOSE | re.MULTILINE,
)
# A heading is a line that cannot be moves: it holds a word, no two moves in a row and no numbered move, and
# it begins with neither a move nor a move's number.
_WORD = re.compile(
    r"""(?P<result>\d{1,2}\ ?[-–]\ ?\d{1,2}(?!\d) | \*)
      | (?P<heading>^(?![^\w\n]*+(?:\d{1,3}|[A-Fa-f]++)\b)
          (?=.*?(?:[^\W\d_A-Z]{2} | [^\W\d_a-z]{3} | [G-Z][g-z]))
          (?!.*?\b(?:[A-F][\ ,-]*+[a-f] | [a-f][\ ,]++[A-F] | \d++[.)]\ ?[A-F] | (?:[A-F][a-f]){2}\w*+)\b)
          .++)
      | (?P<move>[A-Fa-f])(?![G-Zg-z])(?:\ ?\+\ ?(?P<gain>\d{1,2})(?![\d.]))?
      | (?P<number>\d{1,9})\ ?[.…]++ | ^[\t\ ,;"|]*+(?P<row>\d{1,9})(?=[\t\ ,;"|]++[A-Fa-f])
      | (?P<last_number>\d{1,9}\Z) | (?P<mark>\$\d++)
      | \n++ | ^[-=:|\ ]++$ | (?:[^\S\n]|[,;!?…"|`])++ | \.\.\. | (?<=[A-F])[-–](?=[a-f])
      | (?P<other>.)""",
    re.VERBOSE | re.MULTILINE,
)
_SHORT_NAME = re.compile(r'^[\t ,;"|]*+([A-F][a-f])\b', re.MULTILINE)
_NO_RESULT = ("?", "*", "")
_NO_MOVES = str.maketrans("", "", "ABCDEFabcdef")
_SPELLINGS = {name.lower(): name for name in (*ROSTER, "FEN")}
_RULES = {"abapa": "abapa", "oware": "abapa", "hp41": "hp41"} | {
    re.sub(r"\W", "", variant.lower()): rules for rules, variant in VARIANTS.items()
}
_UNPAIRED = {
    "[": 'this tag cannot be read. Write it on one line, as [South "Ama"].',
    "#": "this cell holds a spreadsheet's error. Put the move or its number back.",
    "{": "this comment is never closed. End it with }.",
    "(": "this variation is never closed. End it with ).",
}


@dataclass
class _Draft:
    """One game's parts, each with its place in the text, before any move has been checked."""

    tags: dict[str, tuple[str, int]] = field(default_factory=dict)
    moves: list[re.Match[str]] = field(default_factory=list)
    comments: list[tuple[int, str]] = field(default_factory=list)
    skipped: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    doubts: list[str] = field(default_factory=list)
    number: int = 0
    result: str = ""


class _Fault(Exception):
    """Raised with a place in the text, and what is wrong there."""


def read_games(path: Source, rules: str = "abapa") -> list[Game]:
    """Return the games in an OGN file or a plain move list, with every move checked.

    `path` may also be bytes or an open file. `rules` serves for games with no `Variant` tag. A record that
    plays on past a winning score is read to the end of the game, with a warning; the rest is its `overrun`.
    A block of tags, or numbering that starts again at 1, begins a new game. Headings, remarks and variations
    are listed in each game's `passed_over`.

    >>> read_games(b'[South "Ama"] [North "Kofi"] 1. C f { sound } 2. A b')
    [<Game: Ama against Kofi, abapa rules, 4 plies, unfinished at 0-0>]
    """
    rules = rule_set(rules)
    data, name = read_bytes(path, "game")
    name = "the file" if name == "the game" else name
    text = decode(data, name)
    if sum(map(text.count, "[{(;#%")) > MAX_WARI_FILE_NOTES:
        raise OddsbookError(
            f"{name} has more than {MAX_WARI_FILE_NOTES:,} tags, comments and variations. Split it."
        )
    drafts = [_Draft()]
    games: list[Game] = []
    number = 0
    lines = [start.start() for start in re.finditer("^", text, re.MULTILINE)]
    try:
        _split(text, drafts)
        _doubt_names(text, drafts)
        for draft in drafts:
            number += 1
            games.append(_game(draft, rules, lines))
    except _Fault as fault:
        place, problem = fault.args
        line = bisect(lines, place)
        raise OddsbookError(f"{name}, game {number or len(drafts)}, line {line}: {problem}") from None
    if not drafts[0].tags and not games[0].moves:
        raise OddsbookError(f"{name} holds no game. A plain move list looks like CfAbEa.")
    for number, draft in enumerate(drafts, 1):
        for doubt in draft.doubts:
            warn_reading(f"{name}, game {number}: {doubt}")
    return games


def _split(text: str, drafts: list[_Draft]) -> None:
    """Deal the text's parts to `drafts`, leaving out variations, and refuse a file that is past a limit."""
    variations: list[int] = []
    moves = 0
    for part in _PART.finditer(text):
        draft = drafts[-1]
        place = part.start()
        if part["bracket"]:
            _take_bracket(part, draft, variations)
        elif part["name"]:
            if variations:
                break
            _take_tag(part, drafts)
        elif variations:
            continue
        elif part["remark"]:
            draft.skipped["a remark"].append(place)
        elif part["moves"]:
            moves += len(part[0]) - len(part[0].translate(_NO_MOVES))
            for word in _WORD.finditer(text, *part.span()) if moves <= MAX_WARI_FILE_MOVES else ():
                _take(word, drafts)
        elif comment := " ".join(part["comment"].split()):
            draft.comments.append((len(draft.moves), comment))
        if len(drafts) > MAX_WARI_FILE_GAMES or moves > MAX_WARI_FILE_MOVES:
            most = f"{MAX_WARI_FILE_GAMES:,} games and {MAX_WARI_FILE_MOVES:,} moves"
            raise _Fault(place, f"a file may hold {most}. Split it.")
    if variations:
        raise _Fault(variations[0], _UNPAIRED["("])


def _take_bracket(part: re.Match[str], draft: _Draft, variations: list[int]) -> None:
    """Open or close a variation. The places of those that are open are kept in `variations`."""
    bracket = part["bracket"]
    place = part.start()
    if bracket == "(":
        variations.append(place)
        draft.skipped["a variation"].append(place)
    elif bracket == ")" and variations:
        variations.pop()
    elif bracket != ")" or not part.string[place - 1 : place].isdigit():  # A move may be numbered 1).
        raise _Fault(place, _UNPAIRED.get(bracket, f"this {bracket} closes nothing. Delete it."))


def _take_tag(part: re.Match[str], drafts: list[_Draft]) -> None:
    draft = drafts[-1]
    name = _SPELLINGS.get(part["name"].lower(), part["name"])
    if draft.moves or draft.result:
        drafts.append(_Draft())
    elif name in draft.tags:
        drafts.append(_next_draft(draft, name, part.string, part.start()))
    drafts[-1].tags[name] = re.sub(r"\\([\"\\])", r"\1", part["value"]), part.start()


def _doubt_names(text: str, drafts: list[_Draft]) -> None:
    """Where a file numbers its moves, a line that starts with a word such as Ed may hold a player's name."""
    if not any(draft.number for draft in drafts):
        return
    names = {found.start(1): found[1] for found in _SHORT_NAME.finditer(text)}
    for draft in drafts:
        for name in filter(None, (names.get(move.start()) for move in draft.moves)):
            draft.doubts.append(
                f"{name!r} has no number, but is read as moves. For a name, write {{{name}}}."
            )


def _next_draft(draft: _Draft, name: str, text: str, place: int) -> _Draft:
    """Begin the game after one with no moves. It began at the last blank line among the tags."""
    gaps = list(re.compile(r"\n\s*\n").finditer(text, draft.tags[name][1], place))
    if not gaps:
        raise _Fault(
            place, f"the tag {name} is given twice. Keep one, or put a blank line between two games."
        )
    later = [other for other, (_, start) in draft.tags.items() if start > gaps[-1].start()]
    return _Draft({other: draft.tags.pop(other) for other in later})


def _take(word: re.Match[str], drafts: list[_Draft]) -> None:
    """Add a move, a number, a result or a heading to the last draft, or begin another with it."""
    draft = drafts[-1]
    kind = word.lastgroup
    place = word.start()
    if word["move"] and draft.result:
        raise _Fault(
            place, f"a move follows the result {draft.result}. Begin each game with a tag or with 1."
        )
    if word["move"]:
        draft.moves.append(word)
    elif kind == "result":
        if draft.result in _NO_RESULT:
            draft.result = word[0].replace(" ", "").replace("–", "-")
        else:
            draft.skipped["a second result"].append(place)
    elif kind in ("heading", "mark"):
        draft.skipped["words with no moves" if kind == "heading" else "a mark"].append(place)
        if re.search(r'(?i)north"?[,;\t]"?south', word[0]):
            draft.doubts.append("North's column is first, so North begins. If South did, swap the columns.")
    elif kind in ("number", "row") or (kind == "last_number" and word.string.startswith(")", word.end())):
        number = int(word[kind])
        ahead = word.string[word.end() : word.end() + 9].lstrip(' \t,;)"')
        # The reply in "1. C 1... f" begins no game. One that follows another keeps its variant.
        is_reply = len(draft.moves) == 1 and ahead[:1].islower() != draft.moves[0]["move"].islower()
        if number == 1 and (draft.result or (draft.moves and not is_reply)):
            drafts.append(_Draft({name: tag for name, tag in draft.tags.items() if name == "Variant"}))
            if "FEN" in draft.tags:
                drafts[-1].doubts.append("it has no FEN tag, so it began at the usual board.")
        elif number - draft.number not in (0, 1) and (draft.number or "FEN" not in draft.tags):
            draft.doubts.append(f"the numbering jumps to move {number}. Look for missing moves.")
        drafts[-1].number = number
    elif kind:
        raise _Fault(
            place,
            f"after ply {len(draft.moves)}, {quoted(_word_at(word.string, place))} is not a move. "
            "Write A to F for South's bins and a to f for North's, and put other text in { braces }.",
        )


def _game(draft: _Draft, rules: str, lines: list[int]) -> Game:
    """Play a draft's moves, and add to its doubts whatever the record says that they do not bear out."""
    tags = {name: value for name, (value, _) in draft.tags.items()}
    moves = draft.moves
    doubts = draft.doubts
    b_begins = not tags and bool(moves) and moves[0]["move"].islower()
    start = position = _start(draft, rules, b_begins)
    bins: list[int] = []
    for move in moves:
        if position.ending == "majority":
            break
        try:
            before = position
            bin, position = advance(position, move["move"], len(bins))
        except OddsbookError as error:
            raise _Fault(move.start(), error) from None
        bins.append(bin)
        # The gain of a last move may include the seeds that were collected.
        if move["gain"] and not position.is_over() and int(move["gain"]) != before.captures(bin):
            doubts.append(f"ply {len(bins)} is written {move[0]}, but it captures {before.captures(bin)}.")
    if "Variant" in tags:
        tags["Variant"] = VARIANTS[start.rules]
    if draft.result not in _NO_RESULT and tags.get("Result", "?") in _NO_RESULT:
        tags["Result"] = draft.result
    elif draft.result not in (*_NO_RESULT, tags.get("Result")):
        doubts.append(f"the result is {tags['Result']} in its tag, but {draft.result} after the moves.")

    final = score_text(position)
    stated = re.fullmatch(r"\d+-\d+", tags.get("Result", ""))
    if overrun := "".join(move["move"] for move in moves[len(bins) :]):
        doubts.append(
            f"the game was won at ply {len(bins)} with more than half the seeds, {final}, but the record "
            f"plays on. It was read to the end of the game, and the moves after that ({len(overrun):,}) "
            "are kept as its overrun."
        )
    elif stated and bins and position.is_over():
        uncollected = "{}-{}".format(*before.sow(bins[-1]).score)
        if stated[0] not in (final, uncollected):
            doubts.append(f"the result is given as {stated[0]}, but the moves end {final}.")

    notes = [(0, tags.pop(PREFACE))] if tags.get(PREFACE) else []
    by_ply = groupby(notes + draft.comments, lambda note: min(note[0], len(bins)))
    comments = {ply: " ".join(text for _, text in group) for ply, group in by_ply}
    passed_over = []
    for why, starts in draft.skipped.items():
        numbers = sorted({bisect(lines, start) for start in starts})
        passed_over.append(f"{places('line', numbers)}, {why}")
    return assembled(
        moves=tuple(bins), start=start, final=position, tags=tags, comments=comments, overrun=overrun,
        passed_over=tuple(passed_over),
    )  # fmt: skip


def _word_at(text: str, place: int) -> str:
    before = re.split(r"\s", text[max(place - 12, 0) : place])[-1]
    return before + text[place : place + 12].split()[0]


def _start(draft: _Draft, rules: str, b_begins: bool) -> Position:
    variant, place = draft.tags.get("Variant", ("?", 0))
    if spelling := re.sub(r"\W", "", variant.lower()):
        if spelling not in _RULES:
            known = " and ".join(map(repr, VARIANTS.values()))
            raise _Fault(place, f"the variant {quoted(variant)} is not known. The variants are {known}.")
        rules = _RULES[spelling]
    fen, place = draft.tags.get("FEN", ("?", 0))
    if fen.strip() in ("?", ""):
        return Position(turn="B" if b_begins else "A", rules=rules)
    *fields, seat = (field.strip() for field in re.split("[-–]", fen.upper()))
    if len(fields) != 14 or seat not in ("S", "N") or not all(re.fullmatch("[0-9]{1,9}", f) for f in fields):
        raise _Fault(
            place,
            f"the FEN tag {quoted(fen)} is not a position. It needs twelve bins, two scores and S or N, "
            "as in 4-4-4-4-4-4-4-4-4-4-4-4-0-0-S.",
        )
    numbers = list(map(int, fields))
    try:
        return Position(numbers[:6], numbers[6:12], numbers[12:], "A" if seat == "S" else "B", rules)
    except OddsbookError as error:
        raise _Fault(place, f"in the FEN tag, {error}") from None


def format_games(games: Game | Iterable[Game], *, plain: bool = False) -> str:
    """Return one game or several as OGN. A `}` in a comment, which would end it, is written as `)`.

    `plain` gives the letters alone, which can hold only one game from the usual board, and not its rules.

    >>> print(format_games(Game("CfAb", tags={"South": "Ama"})))
    [Variant "Oware Abapa"]
    ...
    [South "Ama"]
    [North "?"]
    [Result "*"]
    <BLANKLINE>
    1. C f 2. A b
    """
    listed: list[Any] = list(games) if is_iterable(games) else [games]
    if not listed or not all(isinstance(game, Game) for game in listed):
        raise OddsbookError(f"expected a Game or a list of them, not {quoted(games)}.")
    if not plain:
        return "\n".join(map(_ogn, listed))
    game = listed[0]
    if len(listed) > 1 or not game.moves or not is_start(game.start, game.start.turn):
        raise OddsbookError("a plain move list holds one game from the usual board. Write OGN instead.")
    return game.letters + game.overrun + "\n"


def write_games(games: Game | Iterable[Game], path: str | os.PathLike[str], *, plain: bool = False) -> None:
    """Write what `format_games` gives to a file, in UTF-8. A file of that name is replaced."""
    target = checked_path(path, "write_games takes the games")
    write_file(target, format_games(games, plain=plain).encode("utf-8", "replace"))


def _ogn(game: Game) -> str:
    start = game.start
    tags = dict.fromkeys(ROSTER, "?") | game.tags | {"Variant": VARIANTS[start.rules]}
    if tags["Result"] in _NO_RESULT:
        tags["Result"] = score_text(game.final) if game.final.is_over() else "*"
    tags.pop("FEN", None)
    if not is_start(start):
        seat = "S" if start.turn == "A" else "N"
        tags["FEN"] = "-".join(map(str, (*start.a, *start.b, *start.score, seat)))
    if preface := " ".join(f"{tags.get(PREFACE, '')} {game.comments.get(0, '')}".split()):
        tags[PREFACE] = preface

    positions = game.positions
    words: list[str] = []
    for ply, letter in enumerate(game.letters + game.overrun):
        gain = positions[ply].captures(game.moves[ply]) if ply < len(game.moves) else 0
        number = "" if ply % 2 else f"{ply // 2 + 1}.{_GLUE}"
        words += [number + letter + (f"+{gain}" if gain else ""), *_comment(game, ply + 1)]
    if re.fullmatch(r"[0-9]{1,2}-[0-9]{1,2}", tags["Result"]):
        words.append(tags["Result"])
    lines = textwrap.wrap(" ".join(words), _WIDTH, break_long_words=False, break_on_hyphens=False)
    head = "".join(_tag(name, value) for name, value in tags.items())
    return head + "\n" + "".join(line.replace(_GLUE, " ") + "\n" for line in lines)


def _tag(name: str, value: str) -> str:
    if not re.fullmatch(r"\w+", name):
        raise OddsbookError(
            f"the tag {quoted(name)} cannot be written. Use letters, digits and _ in its name."
        )
    escaped = re.sub(r'["\\]', r"\\\g<0>", _CONTROL.sub(" ", value))
    return f'[{name} "{escaped}"]\n'


def _comment(game: Game, ply: int) -> list[str]:
    words = _CONTROL.sub(" ", game.comments.get(ply, "")).replace("}", ")").split()
    return ["{", *words, "}"] if words else []
