"""A rule on the page: its exact answer, where there is one, beside games that are played directly."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from subjects import Lines, Played, Subject, counted, has_chances, summary

import oddsbook as ob
from oddsbook import display
from oddsbook.errors import OpenChoice
from oddsbook.model.faces import label
from oddsbook.montecarlo.play_direct import play_games
from oddsbook.outline import Outline, outline
from oddsbook.rule import description_of

MAX_GAME_THROWS = 200_000
MAX_THROWS_SHOWN = 60
ENDLESS_THROWS = 50  # A rule that may never stop is followed this far.
MAX_STATES_NAMED = 8


def subject_of_rule(rule: ob.Rule, lines: Lines) -> Subject:
    """Return the rule's total as a subject or, if it adds nothing, its endings."""
    try:
        known = outline(rule)
    except OpenChoice:
        return subject_of_rule(_best(rule, lines), lines)
    if known.is_endless:
        return _endless(rule, known, lines)
    if known.exact is None:
        lines.add("warning", f"{known.remark} It can still be played.")
        return Subject("Total", play=partial(_game, rule, True), unit="game")
    if _is_always_zero(known.exact):
        lines.add("reading", "The total is always 0, so the bars show how a game ends.")
        return Subject("Ending", rule.endings(), partial(_game, rule, False), "game", is_total=False)
    lines.add("reading", summary(known.exact), "Exact total")
    chances = {label(tag): display.chance(chance) for tag, chance in known.tags.items()}
    exact = known.exact if has_chances(known.exact, lines) else None
    return Subject("Total", exact, partial(_game, rule, True), "game", endings=chances)


def _is_always_zero(total: Any) -> bool:
    return total.mean() == 0 and total.var() == 0


def _endless(rule: ob.Rule, known: Outline, lines: Lines) -> Subject:
    lines.add("reading", known.remark)
    if known.exact is not None:
        shares = known.exact.items()
        named = [f"{label(state)}: {display.chance(share)}" for state, share in shares[:MAX_STATES_NAMED]]
        more = "; and more" if len(shares) > MAX_STATES_NAMED else ""
        lines.add("reading", f"In the long run, the share of each state is {'; '.join(named)}{more}.")
    lines.add("reading", f"The bars show the state after {ENDLESS_THROWS} throws.")
    play = partial(_game, rule.cut(ENDLESS_THROWS), False)
    return Subject("State", rule.after(ENDLESS_THROWS), play, "game", is_total=False)


def _best(rule: ob.Rule, lines: Lines) -> ob.Rule:
    best = rule.best().rule
    if _is_always_zero(best.total()):
        raise ob.OddsbookError(
            "this rule leaves choices open, and its total gives no reason to prefer one. "
            'Say what to aim for: end with rule.best("a tag"), or with rule.following(policy).'
        )
    lines.add(
        "warning",
        "This rule leaves choices open, so it is shown as rule.best() plays it: for the highest mean total. "
        'For another aim, end with rule.best("a tag"), or with rule.following(policy).',
    )
    return best


def _game(rule: ob.Rule, is_total: bool, rng: Random) -> Played:
    description = description_of(rule)
    throws = []

    def step(state: Hashable, face: Hashable) -> Any:
        if len(throws) == MAX_GAME_THROWS:
            raise ob.OddsbookError(
                f"one game has passed {MAX_GAME_THROWS:,} throws, this page's limit, so it may never stop. "
                "End with rule.cut(100) to stop it after 100 throws, or with rule.after(100)."
            )
        move = description.step(state, face)
        throws.append((face, move))
        return move

    [(total, tag)] = play_games(replace(description, step=step), 1, rng).totals
    if not is_total:
        return Played(tag, None, partial(_story, throws, f"→ {label(tag)}"))
    ending = None if tag is None else label(tag)
    return Played(total, ending, partial(_story, throws, f"= {total}, {ending}" if ending else f"= {total}"))


def _story(throws: list[tuple[Hashable, Any]], result: str) -> list[dict[str, Any]]:
    dice = [
        {"face": label(face), "note": f"adds {move.add}" if move.add else "", "counts": True}
        for face, move in throws[:MAX_THROWS_SHOWN]
    ]
    more = f"and {len(throws) - len(dice):,} more " if len(throws) > len(dice) else ""
    return [{"name": counted(len(throws), "throw"), "dice": dice, "result": more + result}]
