"""A mechanic as a state machine: throw a die, look at the face, then go on or stop."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, cast

from oddsbook.errors import OddsbookError, OutOfReach, flag, is_iterable, quoted, warn_reading, whole
from oddsbook.exact import Chances, Distribution, constructors
from oddsbook.exact.chains.absorbing import Goal
from oddsbook.exact.chains.long_run import long_run, rate
from oddsbook.exact.chains.workings import Shared, Workings, reader_and_chain
from oddsbook.model import variants
from oddsbook.model.description import Description, Throw
from oddsbook.model.faces import check_arguments
from oddsbook.model.moves import Amount, Choose, Ended, Go, Move, Stop, hashable, open_choice
from oddsbook.model.picking import as_tags, means_tags, picked
from oddsbook.model.reader import Reader, TooLargeForTable
from oddsbook.model.transitions import Transitions

if TYPE_CHECKING:
    from oddsbook.strategy import Strategy

__all__ = ["Choose", "Ended", "Game", "Go", "Rule", "Stop"]

ANY_TAG: Any = object()
"""Stands for a tag that was not given, since None is one."""

_FEW_MOVES = 20_000  # `throws` reads so much at once. The faults of a larger rule show at the first question.

_throw_of = lru_cache(32)(Throw)


@dataclass(frozen=True)
class Game:
    """One play of a rule: the total, the tag of its ending, and the faces that it used."""

    total: Amount
    tag: Hashable
    faces: tuple[Any, ...]

    @property
    def throws(self) -> int:
        """The number of throws."""
        return len(self.faces)


class Rule:
    """A mechanic that throws `die` again and again, from the state `start`.

    `die` is a die, a pool, or a function of the state that returns one. `step(state, face)` returns
    `Go(next_state, add=...)`, `Stop(add=..., tag=...)` or a `Choose`, which `start` may be too. A state is
    anything hashable. `step` must depend on its two arguments alone, for its answers are kept. A tag that no
    play can end with is taken for a misspelling, unless `tags` lists it.

    A sample of the kept answers is asked for again, as a check. A `step` that calls `random`, or that changes
    its state in place, is refused. If a global that `step` reads has changed, the old answer comes with a
    `ReadingWarning`, and you should make a new `Rule`. The sample can miss a change. Some of the dice are
    asked for again too, so put `functools.cache` on a function that is slow to make them, such as one that
    folds.

    A rule that may never stop has no total and no tags, but it still answers `after`, `long_run` and `rate`.

    `chance`, `endings`, `after`, `visits`, `long_run`, `rate`, `total`, `given` and `throws` take
    `exact=False`, which works in floats and reaches far more states. Each answer is then proved to be within
    1e-9 of the truth, or else it is refused. For a value above 1, that bound is relative. The bound uses
    extended precision, which Windows and Apple silicon lack, so there a game of more than about a million
    throws may be refused.

    >>> from oddsbook import d
    >>> def step(state, face):
    ...     return Go("again", add=6) if face == 6 else Stop(add=face, tag="done")
    >>> rule = Rule(d(6), start="again", step=step)
    >>> rule.total().mean(), rule.play([6, 2]).total
    (Fraction(21, 5), 8)
    """

    # What matters if this rule was made from another.
    _origin: Rule | None = None  # That one may have more tags, and to ask for those is no slip.
    _is_cut = False  # Its tags are states.
    _is_restarted = False  # It comes from `starting`, so it may be one of very many.

    def __init__(
        self, die: Any, start: Any, step: Callable[[Any, Any], Move], tags: Iterable[Hashable] = ()
    ) -> None:
        if not isinstance(start, Choose):
            hashable(start, "the start state")
        if isinstance(start, Go | Stop):
            warn_reading(
                f"the start {quoted(start)} is taken as a state, not as a move. Give the state itself."
            )
        listed = tags if is_iterable(tags) and not isinstance(tags, str) else [tags]
        self._description = Description(die, start, step, tuple(hashable(tag, "a tag") for tag in listed))
        if callable(die):
            check_arguments(die, 1, "one argument, the state, to give a rule's die")
        else:
            self._description.die_in(start)
        if not callable(step):
            raise OddsbookError(
                f"a rule's step must be a function of a state and a face, not {quoted(step)}."
            )
        check_arguments(step, 2, "a state and a face, to be a rule's step")

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what has been worked out, which FLINT cannot always pickle."""
        cached = {name for name, value in vars(Rule).items() if isinstance(value, cached_property)}
        return {name: value for name, value in vars(self).items() if name not in cached}

    @property
    def die(self) -> Any:
        """The die that every throw uses, or the function that gives each state's."""
        return self._description.die

    @property
    def start(self) -> Any:
        """The state before the first throw, or the choice that is made then."""
        return self._description.start

    def step(self, state: Hashable, face: Hashable) -> Any:
        """Return what the rule does with one face in one state: a `Go`, a `Stop` or a `Choose`."""
        return self._description.move(state, face)

    def __repr__(self) -> str:
        die = self._description.die
        thrown = "for each state" if callable(die) else f"of {len(_throw_of(die))} faces"
        return f"<Rule: a die {thrown}, from the state {quoted(self.start)}>"

    def play(self, faces: Iterable[Any]) -> Game:
        """Replay one game with the given faces. Any that are left when the rule stops go unused."""
        if not is_iterable(faces):
            raise OddsbookError(f"play takes a list of faces, such as [6, 2], not {quoted(faces)}.")
        if isinstance(self.start, Choose):
            raise open_choice(None, None)
        state = self.start
        total: Amount = 0
        used: list[Hashable] = []
        for given in faces:
            face = _throw_of(self._description.die_in(state)).face(given, state, f"throw {len(used) + 1}")
            used.append(face)
            move = self.step(state, face)
            if isinstance(move, Choose):
                raise open_choice(state, face)
            total += move.add
            if isinstance(move, Stop):
                return Game(total, move.tag, tuple(used))
            state = move.state
        raise OddsbookError(
            f"too few faces: after {quoted(used)} the rule goes on, in the state {quoted(state)}."
        )

    # Games that surely stop

    def chance(self, tag: Any, *, exact: bool = True) -> Any:
        """Return the chance of stopping with `tag`, or with any in a list of tags.

        As for the rule's run, a test is about the total. `exact=False` works in floats, for a large rule.
        Its error is then below 1e-9, or it is refused.
        """
        workings = workings_of(self, exact)
        start = workings.stopping_row()
        if self._is_test(tag, workings.table):
            return workings.total(Goal()).chance(tag)
        return workings.chain.chance(start, self._endings(tag, workings.table))

    def endings(self, *, exact: bool = True) -> Any:
        """Return the chance of each tag, with None for the games that have none. Floats come as a dict."""
        workings = workings_of(self, exact)
        arrivals = workings.chain.arrivals((workings.stopping_row(),))
        tags = zip(workings.table.tags, workings.table.endings, strict=True)
        return workings.chain.chances({tag: arrivals[ending] for tag, ending in tags if ending in arrivals})

    def visits(self, *, exact: bool = True) -> dict[Any, Any]:
        """Return, for each state, the mean number of throws that a game makes from it."""
        workings = workings_of(self, exact)
        arrivals = workings.by_state(workings.chain.arrivals((workings.stopping_row(),)))
        return {
            state: workings.chain.answer(mean)
            for state, mean in arrivals.items()
            if not isinstance(state, Ended)
        }

    def total(self, given: Any = ANY_TAG, *, exact: bool = True) -> Distribution:
        """Return the distribution of the total over all plays. `total(given=tag)` is `given(tag)`.

        Its mean and variance are quick and always fractions. The rest is worked out when first asked for, and
        is refused then if it is too large, or irrational because a loop moves the total both up and down.

        If moves add fractions, a finite total is a `Chances`. An endless one then has only `mean`, `var` and
        `std`, and so has a total in floats or in symbols.

        `total(given=None)` covers all plays, while `given(None)` covers only those with no tag. It warns
        where the two differ. To get single chances from an endless total of fractions, rescale the amounts to
        whole numbers.
        """
        if given is not None and given is not ANY_TAG:
            return self.given(given, exact=exact)
        workings = workings_of(self, exact)
        start = workings.stopping_row()
        if given is None:
            tags = workings.table.tags_from(start)
            if None in tags and len(tags) > 1:
                warn_reading(
                    "total(given=None) is the total over all games, tagged or not. Write total() for that, "
                    "or given(None) for the games that stop with no tag."
                )
        return workings.total(Goal())

    def given(self, tag: Any, *, exact: bool = True) -> Distribution:
        """Return the total over the plays that `chance(tag)` counts. None stands for those with no tag."""
        workings = workings_of(self, exact)
        start = workings.stopping_row()
        if self._is_test(tag, workings.table):
            return workings.total(Goal()).given(tag)
        goal = Goal(self._endings(tag, workings.table))
        if workings.table.tags_from(start).keys().isdisjoint(as_tags(tag)):
            raise OddsbookError(f"there is no total given {quoted(tag)}, because that ending never happens.")
        return workings.total(goal)

    def throws(self, *, exact: bool = True) -> Distribution:
        """Return the distribution of the number of throws.

        The chance of a short game, such as `at_most(3)`, looks only so far ahead, in a rule of any size.

        With `exact=False`, the result answers `mean`, `var`, `std`, `exactly`, `at_most`, `at_least`,
        `quantile`, `min`, `table` and `plot`, in floats.
        """
        workings = workings_of(self, exact)
        if exact:
            workings.reader.read(self.start, moves=_FEW_MOVES)
            if workings.reader.is_finished(self.start):
                workings.stopping_row()  # It refuses a rule that may never stop.
        return workings.total(Goal(counts_throws=True))

    def joint(self, bands: Mapping[Any, int | None] | None = None) -> Chances:
        """Return the chance of each pair of a tag and a total, or of a tag and one of the total's `bands`.

        An endless total needs `bands`, which are those of `Distribution.bands`.
        """
        workings = workings_of(self)
        start = workings.stopping_row()
        pairs = {}
        for tag, ending in workings.table.tags_from(start).items():
            endings = frozenset([ending])
            total = workings.total(Goal(endings))
            if bands is None and not total.is_finite:
                advice = 'Give it bands, each with its top, as in joint({"low": 6, "high": None}).'
                raise OutOfReach("this rule's total is endless, so it cannot be listed.", advice)
            tag_chance = workings.chain.chance(start, endings)
            for part, chance in (total if bands is None else total.bands(bands)).items():
                pairs[tag, part] = chance * tag_chance
        if bands:  # They are listed in their own order, whichever tag has them first.
            pairs = {pair: pairs[pair] for band in bands for pair in pairs if pair[1] == band}
        return cast(Chances, constructors.die(pairs))

    # Games that need not stop

    def after(self, throws: int, *, exact: bool = True) -> Any:
        """Return the chance of each state after so many throws. A game that is over counts as `Ended(tag)`.

        This looks no further ahead, so the rule may have any number of states. Floats come as a dict.

        >>> from oddsbook import d
        >>> Rule(d(2), 0, lambda place, face: Go(place + face)).after(2).items()
        [(2, Fraction(1, 4)), (3, Fraction(1, 2)), (4, Fraction(1, 4))]
        """
        throws = whole(throws, "the number of throws", low=0)
        workings = workings_of(self, exact)
        return workings.chain.chances(workings.by_state(workings.after(throws)))

    def long_run(self, *, exact: bool = True) -> Any:
        """Return the share of all throws that are made from each state, if play goes on for ever.

        It is the average over time, and over games. One that is over counts as `Ended(tag)` from then on.
        Floats come as a dict.
        """
        workings = workings_of(self, exact)
        shares = long_run(workings.chain, workings.reader.read(self.start))
        return workings.chain.chances(workings.by_state(shares))

    def rate(self, *, exact: bool = True) -> Any:
        """Return the mean amount that a throw adds, in the long run. A game that is over adds nothing."""
        workings = workings_of(self, exact)
        return rate(workings.chain, workings.reader.read(self.start))

    # Other rules from this one

    def cut(self, throws: int) -> Rule:
        """Return the rule that stops after so many throws at most. Its tags are the outcomes of `after`."""
        rule = rule_of(variants.cut(self._description, whole(throws, "the number of throws", low=1)))
        rule._is_cut = True
        return rule

    def starting(self, state: Hashable) -> Rule:
        """Return the same rule from another state. The two share all that is worked out about either."""
        rule = self._variant(rule_of(replace(self._description, start=state)))
        rule._shared = self._shared
        rule._is_restarted = True
        return rule

    def subs(self, values: Mapping[Any, Any]) -> Rule:
        """Return the rule with a whole number or a `Fraction` in the place of each of these SymPy symbols.

        A weight that becomes 0 drops its face. A weight below 0 is refused, and so is a float.
        """
        from oddsbook.exact.ratios import checked_values

        checked_values(values)
        return self._variant(rule_of(variants.substituted(self._description, values)))

    def _variant(self, rule: Rule) -> Rule:
        """Return `rule`, marked as one that may lack some tags of this one."""
        rule._origin = self._origin or self
        rule._is_cut = self._is_cut
        return rule

    def best(self, tag: Any = ANY_TAG, *, minimise: bool = False, exact: bool = True) -> Strategy:
        """Return the way to choose that gives the highest mean total, or the highest chance of `tag`.

        Only ways that surely stop are considered. `exact=False` works in floats, for a large game.

        The result is a `Strategy`. `tag` may be a list of tags, or None for the games that have no tag. With
        `minimise=True` the player seeks the lowest mean or chance. When options tie, the exact solver picks
        the one that is listed first, unless that one could wait for ever.

        These games are refused, with the name of a state at fault:

        - a game in which no way of playing surely stops;
        - a game whose mean total has no bound;
        - a game of two sides with a state from which it cannot end;
        - a game of two sides in which one would gain by never ending, even if the other must play along.

        In floats, the result's `error` bounds the error of every worth, and options that lie within it count
        as ties. Where a player can also wait for ever, the bound takes such options to be truly equal. A game
        in which rounding would swamp the answer is refused.

        >>> from oddsbook import d
        >>> def step(left, face):
        ...     return Choose({"keep": Stop(face), "again": Go(left - 1)}) if left > 1 else Stop(face)
        >>> best = Rule(d(6), 3, step).best()
        >>> best.value, best.choice(3, 4), best.choice(2, 4)
        (Fraction(14, 3), 'again', 'keep')
        """
        from oddsbook.strategy import Strategy

        return Strategy(self._description, tag, flag(minimise, "minimise"), flag(exact, "exact"))

    def following(self, policy: variants.Policy) -> Rule:
        """Return the rule in which `policy(state, face, options)` makes every choice, for both sides.

        `options` maps each name to its `Go` or `Stop`, and the policy returns a name. For a choice at the
        start, the state and the face are None.

        The result is a plain rule, with no choices left. If it stops at the start, that counts as one throw
        of a d1.
        """
        check_arguments(policy, 3, "a state, a face and the options, to be a policy")
        opens_with_a_choice = isinstance(self.start, Choose)
        first = variants.decided(policy, self.start, None, None) if opens_with_a_choice else Go(self.start)
        return self._variant(rule_after(first, variants.followed(self._description, policy)))

    # The table

    def machine(self) -> Transitions:
        """Return every move of the rule, having checked that it is within the limits and surely stops."""
        return workings_of(self).machine

    def tag_index(self, tag: Hashable) -> int:
        """Return the place of `tag` in `machine().tags`."""
        [ending] = endings_of([tag], self.machine())
        return ~ending

    def _is_test(self, tag: Any, table: Transitions) -> bool:
        """Say whether this is a test of the total. A function can also be a tag."""
        return callable(tag) and not means_tags(
            tag, table.tags, total_is_idle=self._is_cut or not any(table.adds)
        )

    def _endings(self, tags: Any, table: Transitions) -> frozenset[int]:
        """Return the endings of one tag or several, having caught any slip."""
        if self._is_cut:  # As in the answer of `after`, a state that play does not come to has the chance 0.
            return endings_of(picked(set(table.tags), as_tags(tags)), table)
        listed = as_tags(tags)
        own = set(table.tags)
        others = [tag for tag in listed if hashable(tag, "a tag") not in own]
        if others and self._origin is not None and self._origin._every_tag.issuperset(others):
            listed = [tag for tag in listed if tag in own]
        return endings_of(listed, table)

    @cached_property
    def _every_tag(self) -> set[Hashable]:
        """The tags that any way of playing leads to, as far as a table can show."""
        reader = Reader(self._description, choices=True)
        with suppress(TooLargeForTable):
            reader.read(self.start)
        return set(reader.table.tags)

    @cached_property
    def _shared(self) -> Shared:
        return cache(partial(reader_and_chain, self._description))

    @cached_property
    def _workings(self) -> Callable[[bool], Workings]:
        """Gives the one `Workings` for fractions if asked True, and else the one for floats."""
        return cache(partial(Workings, self._shared, self.start))


def description_of(rule: Rule) -> Description:
    """Return the die, the start, the step and the tags that a rule was given."""
    return rule._description


def workings_of(rule: Rule, exact: bool = True) -> Workings:
    """Return what has been worked out about a rule, with a warning if the rule has changed since."""
    workings = rule._workings(flag(exact, "exact"))
    # A table of many starts asks many questions, so each takes only a turn at the check.
    workings.reader.check.repeat(briefly=rule._is_restarted)
    return workings


def has_open_tags(rule: Rule) -> bool:
    """Say whether a tag that the rule never stops with may still be a fair thing to ask about."""
    return rule._origin is not None or rule._is_cut


def rule_of(rule: Description) -> Rule:
    """Return the rule with this description."""
    return Rule(rule.die, rule.start, rule.step, rule.tags)


def rule_after(first: Go | Stop, rule: Description) -> Rule:
    """Return the rule that makes the move `first` before any throw, in the place of its start."""
    return rule_of(variants.opened(rule, first, blank_die=constructors.d(1)))


def endings_of(tags: Any, table: Transitions) -> frozenset[int]:
    """Return the endings of one tag or several. A tag that the table lacks is taken for a misspelling."""
    endings = dict(zip(table.tags, table.endings, strict=True))
    for tag in as_tags(tags):
        if hashable(tag, "a tag") not in endings:
            known = ", ".join(quoted(other) for other in table.tags[:20] if other is not None) or "none"
            raise OddsbookError(
                f"this rule never stops with the tag {quoted(tag)}; its tags are: {known}. "
                "If that is no slip, list the tag in Rule(..., tags=[...]) and its chance is 0."
            )
    return frozenset(endings[tag] for tag in as_tags(tags))
