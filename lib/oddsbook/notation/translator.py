"""What the other rollers share: arithmetic with true division, read by recursive descent into our tree.

The tree knows only whole numbers and division that rounds down. So a `Quotient` is carried along
until something rounds it, in such a way that no die is ever mentioned twice.
"""

import re
from collections.abc import Sequence
from math import lcm
from typing import ClassVar, NamedTuple

from oddsbook.errors import OddsbookError
from oddsbook.limits import MAX_NOTATION_DEPTH
from oddsbook.notation.bounds import most_dice, pool_reach, reach
from oddsbook.notation.builder import Builder, Token
from oddsbook.notation.tree import (
    Arithmetic,
    Brackets,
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
)

_DEPTH = MAX_NOTATION_DEPTH // 3  # One level that rounds can become three in the tree.
_UNSUPPORTED = {
    r"[@?%&]\{|[@#][a-z]": ("a value from a character sheet, a query or a macro", "Type the number itself."),
    r"(?<!d)%": ("a remainder", "Use map in Python."),
    r"\*\*": ("a power", "Use map in Python."),
    r"[a-z]+\(": ("this function", "Use map in Python."),
    r"mt": ("counting matches", "Use apply on a pool in Python."),
    r"(?<=[0-9])t\b": ("a rollable table", "Give its items and weights to die in Python."),
    r"(?<=[0-9])(?:adv|dis)": ("advantage as a modifier", "Write 2d20kh1 for adv, or 2d20kl1 for dis."),
}


class Quotient(NamedTuple):
    """A quotient that has not been rounded."""

    span: Span
    top: Node
    bottom: Node


Value = Node | Quotient


class Modifier(NamedTuple):
    """As typed: `x2>=9` has the mark x, the cap 2, the sign >= and the number 9."""

    span: Span
    mark: str
    cap: int | None
    sign: str
    number: int | None


def unlabelled(plain: str) -> str:
    """Return the text with spaces in place of its labels and of Roll20's tracker, which change no total."""
    return re.sub(r"(?<!\[)\[(?!\[)[^\]]*\]|&\{tracker[^}]*\}", lambda label: " " * len(label[0]), plain)


def constant(node: Node) -> int | None:
    """Return the value of a part, if its bounds show that it has only one."""
    low, high = reach(node)
    return int(low) if low == high else None


class Translator(Builder):
    """Reads one expression. A roller gives the patterns of its own spellings, and what its modifiers do."""

    name: str
    commands = r"/(?:gm?|b|blind|s|self|p|public)?r(?:oll)?"
    comment: str
    before_comment: str
    functions: str
    dice_kinds: ClassVar[dict[str, DieType]]
    marks: str
    bare_marks = r"(?!)"  # These take no threshold, so a sign after one starts the next modifier.
    caps = r"(?!)"
    braces = r"\{"
    signs = r"[<>=]=?"
    times = r"\*(?!\*)|/"

    def __init__(self, text: str, plain: str) -> None:
        super().__init__(text)
        self.plain = unlabelled(plain)
        self.at = self.depth = 0
        self.warnings: list[str] = []
        self.ignored = ""  # How the comment starts, if there is one.

    def modified(self, roll: Roll, modifiers: list[Modifier]) -> Node:
        """Return dice, or a group of members, after their modifiers."""
        raise NotImplementedError

    def translate(self) -> Expression:
        self.take(self.commands)
        root = self.total(self.test())
        if not (rest := self.take(rf"\Z|{self.comment}")):
            raise self.unexpected("an operator, a modifier or a comment")
        self.ignored = rest.text
        self.check_comment(rest.span[0])
        return Expression(self.text, root, tuple(self.doubts), " ".join(dict.fromkeys(self.warnings)))

    def check_comment(self, start: int) -> None:
        """Warn if the roller takes for a comment what was likely meant to count."""

    def take(self, pattern: str, touching: bool = False) -> Token | None:
        """Move past `pattern` if it comes next: after any spaces, unless it must be `touching`."""
        start = self.at if touching else self._after_gap()
        if found := re.compile(pattern).match(self.plain, start):
            self.at = found.end()
        return found and Token(found[0], found.span())

    def since(self, part: Token | Value) -> Span:
        """Return the span from the start of `part` to where reading has come."""
        return part.span[0], self.at

    def _after_gap(self) -> int:
        return len(self.plain) - len(self.plain[self.at :].lstrip())

    def unsupported(self, span: Span, what: str, advice: str) -> OddsbookError:
        return self.refusal(span, f"{what} is not supported in {self.name}'s notation here.", advice)

    def unexpected(self, wanted: str) -> OddsbookError:
        for pattern, (what, advice) in _UNSUPPORTED.items():
            if token := self.take(pattern):
                return self.unsupported(token.span, what, advice)
        at = self._after_gap()
        found = f"found {self.text[at]!r}" if self.text[at:] else "the text ends"
        advice = f"Check the spelling against {self.name}'s manual. A comment follows {self.before_comment}."
        return self.refusal((at, at + 1), f"expected {wanted}, but {found}.", advice)

    # Arithmetic

    def test(self) -> Value:
        """Read a whole expression: in most rollers, a sum."""
        value = self._product()
        while sign := self.take(r"[-+]"):
            span, (left, right), bottom = self.common(value, self._product())
            value = self._ratio(span, self.joined(span, left, sign.text, right), Number(span, bottom))
        return value

    def _product(self) -> Value:
        value = self._signed()
        while sign := self.take(self.times):
            other = self._signed()
            span = self.since(value)
            a, b = _parts(value)
            c, d = _parts(other)
            if sign.text != "*":
                self.joined(span, a, "/", c)  # Only for its doubt, since c may not stay below the line.
                c, d = d, c
            value = self._ratio(span, self._times(span, a, c), self._times(span, b, d))
            value = self.rounded("floor", value) if sign.text == "//" else value
        return value

    def _signed(self) -> Value:
        signs = self.take(r"[-+][-+\s]*")
        value = self.atom()
        if signs is None or signs.text.count("-") % 2 == 0:
            return value
        span = self.since(signs)
        top, bottom = _parts(value)
        return self._ratio(span, self.minus(span, top), bottom)

    def joined(self, span: Span, left: Node, sign: str, right: Node) -> Node:
        if sign in "*/" and isinstance(left, Arithmetic) and left.rest[-1][0] in "+-":
            left = Brackets(left.span, left)
        return self.chain(span, left, Token(sign, span), right)

    def plus(self, node: Node, number: int) -> Node:
        span = self.since(node)
        sign = "-" if number < 0 else "+"
        return self.joined(span, node, sign, Number(span, abs(number))) if number else node

    def _literal(self, span: Span, number: int) -> Number:
        """Return a number that was worked out, held to the same limit as one that was typed."""
        return Number(span, self._limited(span, number))

    def _times(self, span: Span, a: Node, b: Node) -> Node:
        if isinstance(a, Number) and isinstance(b, Number):
            return self._literal(span, a.value * b.value)
        if _is_one(b):
            return a
        return b if _is_one(a) else self.joined(span, a, "*", b)

    def _ratio(self, span: Span, top: Node, bottom: Node) -> Value:
        if (below := constant(bottom)) == 1:
            return top
        if below and (above := constant(top)) is not None and above % below == 0:
            return self._literal(span, above // below)
        return Quotient(span, top, bottom)

    def common(self, *values: Value) -> tuple[Span, list[Node], int]:
        """Put values over one positive denominator. Return their span, their numerators, and that."""
        span = self.since(values[0])
        bottoms = [constant(_parts(value)[1]) or 0 for value in values]
        if not all(bottoms):
            what = "working on with a quotient whose divisor is random or 0"
            raise self.unsupported(values[bottoms.index(0)].span, what, "Round the quotient itself first.")
        factors = [self._literal(span, lcm(*bottoms) // bottom) for bottom in bottoms]
        tops = [self._times(v.span, _parts(v)[0], factor) for v, factor in zip(values, factors, strict=True)]
        return span, tops, self._limited(span, lcm(*bottoms))

    def rounded(self, how: str, value: Value) -> Node:
        """Return `value` after floor, ceil, round (a half goes up) or trunc (towards 0)."""
        if not isinstance(value, Quotient):
            return value
        span, top, bottom = value
        if how == "floor" or (how == "trunc" and min(reach(top)[0], reach(bottom)[0]) >= 0):
            return self.joined(span, top, "/", bottom)
        if how == "ceil" and not constant(bottom):  # These follow from a floor, with the divisor used once.
            return self.minus(span, self.joined(span, self.minus(span, top), "/", bottom))
        if how == "round" and not constant(bottom):
            two = Number(span, 2)
            twice = self.joined(span, self._times(span, top, two), "/", bottom)
            return self.joined(span, self.plus(twice, 1), "/", two)
        _, (top,), size = self.common(value)
        if how == "trunc":
            top = self.step(self.totals(span, [top]), Replace(Threshold("<", 0), 1, size - 1))
        else:
            top = self.plus(top, size - 1 if how == "ceil" else size // 2)
        return self.joined(span, top, "/", Number(span, size))

    def total(self, value: Value) -> Node:
        """Return the value of the whole text."""
        return self.whole(value)

    def whole(self, value: Value) -> Node:
        if isinstance(value, Quotient):
            cause = f"this may not be a whole number, since {self.name} does not round a division."
            raise self.refusal(value.span, cause, "Round it, as in floor(d20 / 2); Avrae writes d20 // 2.")
        return value

    # Numbers, brackets and dice

    def members(self, closing: str, several: bool = True) -> list[Value]:
        """Read values with commas between them, and the mark that closes them."""
        self.depth += 1
        if self.depth > _DEPTH:
            cause = f"the brackets go deeper than the limit of {_DEPTH} levels for {self.name}."
            raise self.refusal((self.at - 1, self.at), cause, "Build the inner part on its own in Python.")
        values = [self.test()]
        while several and self.take(r",(?!\s*\))"):
            values.append(self.test())
        if not self.take(rf",?\s*{re.escape(closing)}"):
            raise self.unexpected(f"an operator, a modifier or {closing}")
        self.depth -= 1
        return values

    def _amount(self, touching: bool = False) -> Value | None:
        """Read a number, or a value in brackets."""
        if token := self.take(r"[0-9]*\.?[0-9]+", touching):
            units, _, decimals = token.text.partition(".")
            top = self._literal(token.span, int(units + decimals))
            return self._ratio(token.span, top, self._literal(token.span, 10 ** len(decimals)))
        if not (token := self.take(r"\(|\[\[(?:/[a-z]+)?", touching)):
            return None
        (inner,) = self.members(")" if token.text == "(" else "]]", several=False)
        return self.bracketed(self.since(token), inner)

    def bracketed(self, span: Span, value: Value) -> Value:
        return value._replace(span=span) if isinstance(value, Quotient) else self.brackets(span, value)

    def _fixed(self, what: str, touching: bool = True) -> int | None:
        """Read a number that belongs to a die or a modifier, if one comes next."""
        if (value := self._amount(touching)) is None:
            return None
        if (number := constant(self.whole(value))) is None:
            raise self.unsupported(value.span, f"a random {what}", "Use a Rule, or mix, in Python.")
        return self._limited(value.span, number)

    def atom(self) -> Value:
        if token := self.take(rf"(?:{self.functions})\("):
            return self._function(token._replace(text=token.text[:-1]))
        if token := self.take(self.braces):
            members = tuple(map(self.whole, self.members("}")))
            return self.modified(self.group(self.since(token), members), self.modifiers())
        number = self._amount()
        if token := self.take("d", touching=number is not None):
            return self.modified(self._roll(number, token), self.modifiers())
        if number is None:
            raise self.unexpected("a number, a die such as d6 or an opening bracket")
        return number

    def _function(self, name: Token) -> Value:
        arguments = self.members(")", several=name.text in ("min", "max"))
        span = self.since(name)
        if name.text not in ("abs", "min", "max"):
            return self.bracketed(span, self.rounded(name.text, *arguments))
        _, tops, bottom = self.common(*arguments)
        return self._ratio(span, self.call(span, name, tuple(tops)), Number(span, bottom))

    def _roll(self, number: Value | None, d: Token) -> Roll:
        """Read the kind of die, after its `d`."""
        if kind := self.take("|".join(self.dice_kinds), touching=True):
            die = self.dice_kinds[kind.text]
        elif (sides := self._fixed("number of sides")) is None:
            raise self.unexpected("a number of sides")
        else:
            if sides == 0 and number and constant(self.whole(number)) == 0:
                sides = 1  # People write 0d0 to have a number count as a roll.
            die = DieType(self._sides(self.since(number or d), sides))
        if number is None:
            return self.one_die(self.since(d), die)
        return self.dice(self.since(number), self.number_of_dice(number), die)

    def number_of_dice(self, value: Value) -> Node:
        return self.whole(value)

    # Modifiers

    def modifiers(self) -> list[Modifier]:
        """Read the modifiers that come next."""
        found = []
        while mark := self.take(self.marks, touching=True):
            bare = re.fullmatch(self.bare_marks, mark.text)
            cap = None if bare else self.take(self.caps, touching=True)
            sign = None if bare else self.take(self.signs, touching=True)
            number = self._fixed("threshold", touching=not sign)
            if sign and number is None:
                raise self.unexpected("a number")
            limit = self._whole(cap) if cap else None
            found.append(Modifier(self.since(mark), mark.text, limit, sign.text if sign else "", number))
        return found

    def on(self, modifier: Modifier, default: int | None = None) -> Threshold:
        """Return the faces that a modifier picks out."""
        if (number := default if modifier.number is None else modifier.number) is None:
            raise self.unsupported(modifier.span, f"{modifier.mark} with no number", "Say which faces.")
        return Threshold(modifier.sign.replace("==", "=") or "=", number)

    def totals(self, span: Span, members: Sequence[Node]) -> Roll:
        """Return a group in which each member counts as one value, however many dice it has."""
        values = [Brackets(m.span, m) if loose(m) and not is_one_die(m) else m for m in members]
        return Roll(span, None, None, tuple(values))

    def step(self, roll: Roll, step: Step) -> Roll:
        """Return the roll with one more step. As in every roller, keeping too many keeps them all."""
        span = self.since(roll)
        if isinstance(step, Keep):
            step = step._replace(number=int(min(step.number, most_dice(roll))))
        elif isinstance(step, Reroll | Explode):
            if roll.die is None or roll.members:
                raise self.unsupported(span, "throwing a group again", "Put the modifier on its dice.")
            hits = step.on.hits(roll.die.faces)
            is_capped = isinstance(step, Explode) and step.cap
            if hits == len(roll.die.faces) and not (step.once or is_capped):
                raise self.refusal(span, "this never stops: every face is thrown again.", "Leave one out.")
            if is_capped and (roll.steps or constant(roll.number or roll) is None):
                what = "a cap on explosions, after another modifier or on a random number of dice,"
                raise self.unsupported(span, what, "Put it first, or write a Rule.")
            if isinstance(step, Explode) and not hits:
                step = step._replace(mark="!o")  # The new dice cannot explode.
        return self._then(span, roll, step)


def _parts(value: Value) -> tuple[Node, Node]:
    return (value.top, value.bottom) if isinstance(value, Quotient) else (value, Number(value.span, 1))


def _is_one(node: Node) -> bool:
    return isinstance(node, Number) and node.value == 1


def is_one_die(member: Node) -> bool:
    return isinstance(member, Roll) and pool_reach(member)[0] == (1, 1)
