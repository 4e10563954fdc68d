"""Build the tree as the parser recognises each part, and refuse what is undefined or has two readings."""

import re
from typing import Any, NamedTuple

from oddsbook.errors import OddsbookError
from oddsbook.limits import MAX_MODIFIERS, MAX_NOTATION_NUMBER, MAX_NOTATION_SIDES
from oddsbook.notation import messages
from oddsbook.notation.bounds import most_dice, reach
from oddsbook.notation.messages import refusal, respelled
from oddsbook.notation.tree import (
    Arithmetic,
    Brackets,
    Call,
    Comparison,
    DieType,
    Explode,
    Expression,
    Keep,
    Node,
    Number,
    Replace,
    Reroll,
    Roll,
    Span,
    Step,
    Threshold,
    loose,
    negated,
    operands,
    pools_in,
)

_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "==": "=", "": "="}
_EXPLOSION = re.compile(r"([!pox]+)([<>=≤≥]*)\s*(-?[0-9]*)")
_MARKS = {"x": "!", "xo": "!o"}


class Token(NamedTuple):
    text: str
    span: Span


class Builder:
    """One method for each arrow in grammar.lark. Each takes the span of the whole, then the parts."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.doubts: list[tuple[str, Node]] = []
        self.failures: dict[int, Span] = {}  # Where each f stands that has no cs yet, by its pool's start.
        self.pooled = False  # Whether some member of braces has several dice, which other rollers add up.

    def finish(self, root: Node) -> Expression:
        for span in self.failures.values():
            cause = "failures cancel successes, but nothing says what a success is."
            raise self.refusal(span, cause, "Add cs, as in 6d10cs>=8f1.")
        return Expression(self.text, root, tuple(self.doubts))

    def refusal(self, span: Span, cause: str, advice: str) -> OddsbookError:
        return refusal(self.text, span, cause, advice)

    def _limited(self, span: Span, number: int) -> int:
        if abs(number) > MAX_NOTATION_NUMBER:
            cause = f"this number is past the limit of {MAX_NOTATION_NUMBER:,}."
            raise self.refusal(span, cause, "Work in larger units.")
        return number

    def _whole(self, token: Token) -> int:
        return self._limited(token.span, int(token.text))

    # Lists and numbers

    def command(self, _span: Span, root: Node) -> Node:
        return root

    def first(self, _span: Span, item: Any) -> tuple[Any, ...]:
        return (item,)

    def further(self, _span: Span, items: tuple[Any, ...], item: Any) -> tuple[Any, ...]:
        return (*items, item)

    def integer(self, _span: Span, *tokens: Token) -> int:
        return self._whole(tokens[-1]) * (-1 if tokens[0].text == "-" else 1)

    def threshold(self, span: Span, *parts: Any) -> Threshold:
        sign = _sign(parts[0].text) if len(parts) == 2 else "="
        if sign == "!=":
            raise self.refusal(span, "a threshold cannot be “not equal”.", "Use =, <, <=, > or >=.")
        return Threshold(sign, parts[-1])

    # Arithmetic

    def number(self, span: Span, token: Token) -> Node:
        return Number(span, self._whole(token))

    def brackets(self, span: Span, inner: Node) -> Node:
        return Brackets(span, inner.inner if isinstance(inner, Brackets) else inner)

    def signed(self, span: Span, sign: Token, value: Node) -> Node:
        return value if sign.text == "+" else self.minus(span, value)

    def minus(self, span: Span, value: Node) -> Node:
        if inner := negated(value):
            return self.brackets(span, inner)
        return Call(span, "-", (value,))

    def call(self, span: Span, name: Token, arguments: tuple[Node, ...]) -> Node:
        if name.text == "abs" and len(arguments) > 1:
            raise self.refusal(span, "abs takes one value.", "Write abs(d6 - d6).")
        if name.text != "abs" and len(arguments) == 1:
            keep = "kh1" if name.text == "max" else "kl1"
            advice = f"Write {name.text}(d6, d8) for two totals, or 3d6{keep} for one die out of a pool."
            raise self.refusal(span, f"{name.text} needs at least two values.", advice)
        return Call(span, name.text, arguments)

    def chain(self, span: Span, left: Node, sign: Token, right: Node) -> Node:
        if sign.text == "/":
            low, high = reach(right)
            if low <= 0 <= high:
                self.doubts.append(("divisor", right))
        if isinstance(left, Arithmetic):
            return Arithmetic(span, left.first, (*left.rest, (sign.text, right)))
        return Arithmetic(span, left, ((sign.text, right),))

    def comparison(self, span: Span, left: Node, sign: Token, right: Node) -> Node:
        node = Comparison(span, left, _sign(sign.text), right)
        messages.check_comparison(self.text, node, sign.span)
        return node

    # Dice

    def _sides(self, span: Span, sides: int, fewest: int = 1) -> range:
        if sides < fewest:
            name = "an open-ended die needs at least 2 sides" if fewest > 1 else "a die needs at least 1 side"
            raise self.refusal(span, f"{name}, and this has {sides}.", "Give it more sides.")
        if sides > MAX_NOTATION_SIDES:
            raise self.refusal(
                span, f"this die is past the limit of {MAX_NOTATION_SIDES:,} sides.", "Use a smaller die."
            )
        return range(1, sides + 1)

    def numbered(self, span: Span, sides: Token) -> DieType:
        return DieType(self._sides(span, self._whole(sides)))

    def special(self, _span: Span, kind: Token) -> DieType:
        return DieType(range(1, 101) if kind.text == "%" else range(-1, 2))

    def listed(self, _span: Span, faces: tuple[int, ...]) -> DieType:
        return DieType(tuple(sorted(faces)))

    def open_ended(self, span: Span, sides: Token) -> DieType:
        return DieType(self._sides(span, self._whole(sides), fewest=2), open_ended=True)

    def one_die(self, span: Span, die: DieType) -> Roll:
        return Roll(span, Number(span, 1), die)

    def dice(self, span: Span, number: Node, die: DieType) -> Roll:
        fewest, _ = reach(number)
        if fewest < 0:
            self.doubts.append(("number", number))
        return Roll(span, number, die)

    def group(self, span: Span, members: tuple[Node, ...]) -> Roll:
        parts = [part for m in members if isinstance(m, Arithmetic) for _, part in operands(m)]
        self.pooled |= any(isinstance(part, Roll) and most_dice(part) > 1 for part in (*members, *parts))
        kinds = {pool and pool.die for pool in map(loose, members)}
        return Roll(span, None, kinds.pop() if len(kinds) == 1 else None, members)

    # Modifiers

    def _then(self, span: Span, pool: Roll, step: Step) -> Roll:
        if len(pool.steps) == MAX_MODIFIERS:
            cause = f"this pool is past the limit of {MAX_MODIFIERS} modifiers."
            raise self.refusal(span, cause, "Write it as a Rule.")
        return pool._replace(span=span, steps=(*pool.steps, step))

    def keep(self, span: Span, pool: Roll, mark: Token, digits: Token | None = None) -> Roll:
        number = self._whole(digits) if digits else 1
        drop = mark.text[0] == "d"
        messages.check_group(self.text, pool)
        if number > (most := most_dice(pool)):
            verb = "drop" if drop else "keep"
            cause = f"this cannot {verb} {number:,} out of {most:,} {'die' if most == 1 else 'dice'}."
            raise self.refusal(_modifier(mark, span), cause, f"Throw more dice, or {verb} fewer.")
        return self._then(span, pool, Keep(number, highest=mark.text[-1] != "l", drop=drop))

    def floor(self, span: Span, pool: Roll, _mark: Token, least: int) -> Roll:
        messages.check_group(self.text, pool)
        return self._then(span, pool, Replace(Threshold("<", least), 0, least))

    def count(self, span: Span, pool: Roll, mark: Token, threshold: Threshold) -> Roll:
        place = _modifier(mark, span)
        messages.check_group(self.text, pool)
        if pool.success if mark.text == "cs" else pool.failure:
            advice = "Give one threshold for successes and at most one for failures."
            raise self.refusal(place, f"this pool already has its {mark.text}.", advice)
        if mark.text == "cs":
            self.failures.pop(span[0], None)
            return pool._replace(span=span, success=threshold)
        if not pool.success:
            self.failures[span[0]] = place
        return pool._replace(span=span, failure=threshold)

    def _each_kind(self, pool: Roll, place: Span, method: Any, *parts: Any) -> Roll:
        """Hand a modifier on dice of several kinds down to the members, so that each throws its own die."""
        if not all(map(loose, pool.members)):
            cause = "only dice can be thrown again, and these braces hold a total or a number."
            raise self.refusal(place, cause, "Put the modifier on the dice inside the braces.")
        if pool.steps:
            cause = "once dice of different kinds are kept, dropped or raised, they cannot be thrown again."
            raise self.refusal(place, cause, "Put this modifier first, or on the dice inside the braces.")
        members = tuple(method((member.span[0], place[1]), member, *parts) for member in pool.members)
        return pool._replace(span=(pool.span[0], place[1]), members=members)

    def reroll(self, span: Span, pool: Roll, mark: Token, on: Threshold) -> Roll:
        place = _modifier(mark, span)
        die = pool.die
        if die is None:
            return self._each_kind(pool, place, self.reroll, mark, on)
        if mark.text == "rr" and not die.open_ended and on.hits(die.faces) == len(die.faces):
            once = respelled(self.text, *mark.span, "ro")
            cause = f"this reroll never stops, because every face of {_name(die)} is {_condition(on)}."
            raise self.refusal(place, cause, f"Change the threshold, or write {once} to reroll once.")
        return self._then(span, pool, Reroll(on, once=mark.text == "ro"))

    def explode(self, span: Span, pool: Roll, token: Token) -> Roll:
        place = token.span
        die = pool.die
        if die is None:
            return self._each_kind(pool, place, self.explode, token)
        if die.open_ended:
            cause = "an open-ended die has no top face, so it cannot explode."
            raise self.refusal(place, cause, "It already runs on in both directions.")
        if any(isinstance(step, Explode) for each in pools_in(pool) for step in each.steps):
            raise self.refusal(place, "these dice already explode.", "Give each die one of !, !!, !p and !o.")

        [(typed, sign, digits)] = _EXPLOSION.findall(token.text)
        mark = _MARKS.get(typed, typed)
        on = Threshold(_sign(sign), self._limited(place, int(digits)) if digits else die.faces[-1])
        after = place[0] + len(typed)
        hits = on.hits(die.faces)
        if hits == 0:
            if sign:
                advice = f"To compare the total, leave a space: {respelled(self.text, after, after, ' ')}."
            elif typed == "x":
                advice = (
                    f"An x explodes a die. To multiply, write {respelled(self.text, after - 1, after, '*')}."
                )
            else:
                advice = "Name a face of the die, or none for its top face."
            cause = f"nothing can explode, because no face of {_name(die)} is {_condition(on)}."
            raise self.refusal(place, cause, advice)
        if typed == "!!" and sign == "=":
            raise messages.compound_or_unequal(self.text, place)
        if hits == len(die.faces) and mark != "!o":
            cause = f"this explosion never stops, because every face of {_name(die)} explodes."
            raise self.refusal(place, cause, "Leave a face that stops it, or write !o to explode once.")
        return self._then(span, pool, Explode(mark, on))


def _sign(typed: str) -> str:
    return _SIGNS.get(typed, typed)


def _modifier(mark: Token, whole: Span) -> Span:
    """Return where a modifier stands: from its mark to the end of the pool."""
    return mark.span[0], whole[1]


def _name(die: DieType) -> str:
    return f"a d{len(die.faces)}" if die.faces == range(1, len(die.faces) + 1) else "this die"


def _condition(on: Threshold) -> str:
    words = {"=": "", "<": "below ", "<=": "at most ", ">": "above ", ">=": "at least "}
    return f"{words[on.sign]}{on.number}"
