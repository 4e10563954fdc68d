"""Rules made from other rules. Their functions are partials, not closures, so that they can be pickled."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from oddsbook.errors import OddsbookError, quoted
from oddsbook.model.description import Description
from oddsbook.model.moves import Amount, Choose, Ended, Go, Move, Stop, call, flattened, hashable
from oddsbook.model.throwable import Throwable

Policy = Callable[[Any, Any, dict[Any, Go | Stop]], Hashable]
"""Given a state, a face and the options by name, it returns one of the names."""


def decided(policy: Policy, move: Move, state: Hashable, face: Hashable) -> Go | Stop:
    """Return what a move comes to, once the policy has made its choice."""
    if not isinstance(move, Choose):
        return move
    options = flattened(move, state, face)
    name = policy(shown(state), face, {name: _as_shown(option) for name, option in options.items()})
    try:
        return options[name]
    except (KeyError, TypeError):
        hashable(name, f"the policy's choice at {call(state, face)}")
        raise OddsbookError(
            f"at {call(state, face)} the policy chose {quoted(name)}, which is no option. "
            f"It must return one of {quoted(list(options))}."
        ) from None


def _as_shown(move: Go | Stop) -> Go | Stop:
    return Go(shown(move.state), move.add) if isinstance(move, Go) else move


def followed(rule: Description, policy: Policy) -> Description:
    """Return the rule in which `policy` makes every choice that comes after a throw."""
    return replace(rule, step=partial(_step_by_policy, rule, policy))


def _step_by_policy(rule: Description, policy: Policy, state: Hashable, face: Hashable) -> Go | Stop:
    return decided(policy, rule.move(state, face), state, face)


@dataclass(frozen=True, repr=False)
class _Wrapped:
    """A state of the library's own making: one of the user's, with a `number` beside it."""

    state: Hashable
    number: Amount = 0

    def __repr__(self) -> str:
        return repr(self.state)


class _Opening(_Wrapped):
    """The first state, with an amount that is still to be added."""


class _Over(_Wrapped):
    """Stands for the start of a game that has `Ended` before any throw."""


class _Counted(_Wrapped):
    """A state, with the number of throws that led to it."""

    def __repr__(self) -> str:
        return f"<{self.state!r} at throw {self.number}>"


def shown(state: Hashable) -> Hashable:
    """Return the user's own state behind any of the library's making."""
    return shown(state.state) if isinstance(state, _Wrapped) else state


def _die_behind(rule: Description, kind: type[_Wrapped]) -> Any:
    """Return the die for a rule whose states may be wrapped in `kind`."""
    return partial(_die_within, rule, kind) if callable(rule.die) else rule.die


def _die_within(rule: Description, kind: type[_Wrapped], state: Hashable) -> Throwable:
    return rule.die_in(state.state if isinstance(state, kind) else state)


def opened(rule: Description, first: Go | Stop, blank_die: Throwable) -> Description:
    """Return the rule that makes the move `first` before any throw.

    What that move adds goes with the first throw. If it stops, the game still needs a throw, of `blank_die`.
    """
    if isinstance(first, Stop):
        die = partial(_unless_over, blank_die, rule.die_in)
        step = partial(_unless_over, first, rule.step)
        return Description(die, _Over(Ended(first.tag)), step, rule.tags)
    if not first.add:
        return replace(rule, start=first.state)
    return Description(
        _die_behind(rule, _Opening), _Opening(*first), partial(_step_from_opening, rule), rule.tags
    )


def _unless_over(answer: Any, function: Callable[..., Any], state: Hashable, *face: Hashable) -> Any:
    """Return what a rule's die or step gives, or a fixed `answer` if the game is over from the start."""
    return answer if isinstance(state, _Over) else function(state, *face)


def _step_from_opening(rule: Description, state: Hashable, face: Hashable) -> Any:
    if not isinstance(state, _Opening):
        return rule.step(state, face)
    move = rule.move(state.state, face)
    return move._replace(add=move.add + state.number)


def substituted(rule: Description, values: Any) -> Description:
    """Return the rule whose dice have these values in the place of their symbols."""
    if not callable(rule.die):
        return replace(rule, die=_die_with(rule, values, None))
    return replace(rule, die=partial(_die_with, rule, dict(values)))


def _die_with(rule: Description, values: Any, state: Hashable) -> Any:
    die: Any = rule.die_in(state)
    return die.subs(values) if die.has_symbols else die


def cut(rule: Description, most: int) -> Description:
    """Return the rule that stops after `most` throws, tagged with its state, or sooner with `Ended(tag)`."""
    start = rule.start
    if isinstance(start, Choose):
        flattened(start, None, None)  # It checks the options.
        start = _cut_move(start, 0, most)
    step = partial(_step_until, rule, most)
    return Description(_die_behind(rule, _Counted), start, step, tuple(map(Ended, rule.tags)))


def _step_until(rule: Description, most: int, state: Hashable, face: Hashable) -> Move:
    own, throws = (state.state, state.number) if isinstance(state, _Counted) else (state, 0)
    move = rule.move(own, face)
    if isinstance(move, Choose):
        flattened(move, own, face)  # It checks the options.
    return _cut_move(move, throws + 1, most)


def _cut_move(move: Move, throws: Amount, most: int) -> Move:
    if isinstance(move, Choose):
        return Choose(
            {name: _cut_move(option, throws, most) for name, option in move.options.items()}, move.by
        )
    if isinstance(move, Stop):
        return Stop(move.add, Ended(move.tag))
    if throws == most:
        return Stop(move.add, shown(move.state))
    return Go(_Counted(move.state, throws), move.add)
