"""The modifiers of Roll20, Foundry and Avrae, each turned into the steps of our own tree.

Roll20 follows its "Dice Reference". Foundry follows its articles "Dice Modifiers" and "Advanced Dice", and
its classes Die and DiceTerm where those are silent. Avrae follows the source of its roller, d20 1.1.2.
"""

import re
from itertools import groupby, pairwise
from typing import ClassVar

from oddsbook.errors import quoted
from oddsbook.notation.bounds import most_dice, pool_reach
from oddsbook.notation.messages import printable
from oddsbook.notation.translator import Modifier, Translator, Value, constant, is_one_die, unlabelled
from oddsbook.notation.tree import (
    Arithmetic,
    Brackets,
    Comparison,
    DieType,
    Explode,
    Keep,
    Node,
    Number,
    Replace,
    Reroll,
    Roll,
    Threshold,
    loose,
    operands,
)

_FATE = DieType(range(-1, 2))
_COIN = DieType(range(2))
_FOR_THE_TOTAL = "To test the total, write {[[2d6 + d8]]}>10."
_LISTED_FACES = 1_000  # Several thresholds are merged face by face.


def _unstated(mark: str, roll: Roll) -> int:
    """Return the number that a modifier has if none is typed: the top face for an explosion, otherwise 1."""
    return roll.die.faces[-1] if roll.die and mark[0] == "x" else 1


def _keep(mark: str, number: int) -> Keep:
    """k keeps the highest and d drops the lowest, unless h or l follows."""
    return Keep(number, highest=mark[-1] in "kh", drop=mark[0] != "k")


def _counted(roll: Roll, success: Threshold, failure: Threshold | None = None) -> Roll:
    return roll._replace(success=success, failure=failure)


def _merged(tests: list[Threshold], roll: Roll) -> Threshold | None:
    """Return one threshold that picks out the same dice as all these together, if there is one."""
    if len(tests) == 1 or roll.die is None:
        return tests[0]
    low, high = pool_reach(roll)[1]
    low = int(min(low, roll.die.faces[0]))
    high = int(max(high, roll.die.faces[-1]))
    if high - low > _LISTED_FACES:
        return None
    hits = [face for face in range(low, high + 1) if any(test.passes(face) for test in tests)]
    if hits == list(range(low, low + len(hits))):
        return Threshold("<=", low + len(hits) - 1)
    if hits == list(range(high + 1 - len(hits), high + 1)):
        return Threshold(">=", hits[0])
    return None


def _overlap(one: Threshold, other: Threshold) -> bool:
    lows, highs = zip(one.ends(), other.ends(), strict=True)
    return max(lows) <= min(highs)


def _without(reader: Translator, roll: Roll, tests: list[Threshold]) -> Roll:
    """Rerolling some faces for ever is throwing a die that lacks them."""
    faces = roll.die.faces if roll.die and not (roll.steps or roll.members) else ()
    left = tuple(face for face in faces[:_LISTED_FACES] if not any(test.passes(face) for test in tests))
    if not left or len(faces) > _LISTED_FACES:
        raise reader.unsupported(roll.span, "this mixture of rerolls", "Reroll first, and leave a face.")
    return roll._replace(die=DieType(left))


class Roll20(Translator):
    """Signs include their number. Rerolls and explosions come first, then keeping, then counting."""

    name = "Roll20"
    functions = "floor|ceil|round|abs"
    comment = r"\\|(?<=\s)[a-z][^-+*/%()0-9]*\Z"
    marks = r"![!p]?|ro?|[kd][hl]?|c[sf]|f|s[ad]?|m(?!t)|(?=[<>=])"
    bare_marks = r"[kd][hl]?|s[ad]?"
    dice_kinds: ClassVar = {"f": _FATE}
    before_comment = "\\"
    caps = r"(?<=m)[0-9]+(?=[<>=])"

    def on(self, modifier: Modifier, default: int | None = None) -> Threshold:
        sign, number = super().on(modifier, default)
        return Threshold(sign + "=" if sign in "<>" else sign, number)

    def number_of_dice(self, value: Value) -> Node:
        return self.rounded("round", value)

    def test(self) -> Value:
        """A target after a sum applies as if the sum stood in braces."""
        value = super().test()
        terms = [term for _, term in operands(value)] if isinstance(value, Arithmetic) else []
        if {bool(loose(term)) for term in terms if isinstance(term, Roll | Comparison)} == {True, False}:
            raise self.unsupported(value.span, "adding a total to a count of successes", _FOR_THE_TOTAL)
        if token := self.take(r"(?=[<>=])"):
            group = self.group(value.span, (self.whole(value),))
            count = self.modified(group, self.modifiers())
            if self.plain[token.span[0] - 1].isspace() and isinstance(count, Roll):
                advice = "To count the dice, leave the space out. " + _FOR_THE_TOTAL
                raise self.unsupported(token.span, "a space before the target of several dice", advice)
            return count
        return value

    def modified(self, roll: Roll, modifiers: list[Modifier]) -> Node:
        rerolls, bursts, cuts, targets, failures = (
            [each for each in modifiers if re.fullmatch(marks, each.mark)]
            for marks in ("ro?", "!.?", "[kd].?", "", "f")  # The other marks only colour, match or sort dice.
        )
        for same in (bursts, cuts, targets, failures):
            if len(same) > 1:
                raise self.unsupported(same[1].span, "a second modifier of this kind", "Use braces twice.")
        if failures and not targets:
            raise self.refusal(failures[0].span, "failures need a target.", "Add one, as in 6d10>8f1.")
        typed = roll.members
        bonus = 0
        if roll.members and (cuts or targets):
            roll, bonus = self._grouped(roll, counting=bool(targets))
        faces = roll.die.faces if roll.die else range(1)
        tests = [self.on(each, faces[0]) for each in rerolls]
        marks = {each.mark for each in (*rerolls, *bursts)}
        if len(marks) == 1 and tests and (on := _merged(tests, roll)):
            roll = self.step(roll, Reroll(on, once="ro" in marks))
        elif tests and marks <= {"r", "!"}:  # The new dice are rerolled too.
            roll = _without(self, roll, tests)
        elif tests:
            raise self.unsupported(rerolls[0].span, "this mixture of rerolls and explosions", "Write a Rule.")
        for burst in bursts:
            roll = self.step(roll, Explode(burst.mark, self.on(burst, faces[-1])))
        for cut in cuts:
            roll = self.step(roll, _keep(cut.mark, self.on(cut, 1).number))
        if not targets:
            return Brackets(roll.span, self.plus(roll, bonus)) if bonus else roll
        span = self.since(roll)
        tests = [self.on(each) for each in targets + failures]
        if not failures and is_one_die(roll) and not (cuts and bonus):
            total = typed[0] if typed and not cuts else roll
            sign, number = tests[0]
            return Comparison(span, total, sign, Number(span, number))
        tests = [Threshold(sign, number - bonus) for sign, number in tests]
        return _counted(roll._replace(span=span), *tests)

    def _grouped(self, group: Roll, counting: bool) -> tuple[Roll, int]:
        """Several members are totals. One alone gives its dice, and a number that goes with them."""
        if len(group.members) > 1:
            return self.totals(group.span, group.members), 0
        (only,) = group.members
        bonus = 0
        dice: list[Node] = []
        for sign, term in operands(only) if isinstance(only, Arithmetic) else (("+", only),):
            opening = self.plain[term.span[0]]  # An inline roll, or a group inside this one, is one value.
            if sign in "+-" and not loose(term) and (number := constant(term)) is not None:
                bonus += number if sign == "+" else -number
            elif sign == "+" and (loose(term) or opening in "[{") and not (dice and counting):
                dice.append(term if opening != "{" else Brackets(term.span, term))
            else:
                raise self.unsupported(term.span, "this arithmetic, die by die,", _FOR_THE_TOTAL)
        if not dice:
            return self.totals(group.span, group.members), 0
        return Roll(group.span, None, None, tuple(dice)), bonus


class Foundry(Translator):
    """Signs are mathematical, and modifiers go from left to right. Braces hold totals."""

    name = "Foundry"
    functions = "floor|ceil|round|trunc|abs|min|max"
    comment = "#"
    marks = r"rr?|xo?|df|(?!dis)[kd][hl]?|min|max|even|odd|c[sf]?|sf|ms"
    bare_marks = r"[kd][hl]?|min|max|even|odd"
    caps = r"(?<=[xor])[0-9]+(?=[<>=])"
    dice_kinds: ClassVar = {"f": _FATE, "c": _COIN}
    before_comment = "#"

    def modified(self, roll: Roll, modifiers: list[Modifier]) -> Node:
        self._check_letters(roll, modifiers)
        known = {_FATE: r"rr?|k.?|d[hl]?", _COIN: "c"}.get(roll.die or DieType(()), r"(?!c\Z).*")
        if roll.members and modifiers:
            roll = self.totals(roll.span, roll.members)
            known = r"k.?|d[hl]?|c[sf]"
        scores: list[Modifier] = []  # These set what a die is worth, from the face that it shows.
        margin = None
        for each in modifiers:
            if not re.fullmatch(known, each.mark) or (each.mark[0] == "r" and each.cap is not None):
                raise self.unsupported(each.span, "this modifier, in this place,", "Write a Rule.")
            if each.mark == "ms":
                margin = self.on(each)
            elif each.mark[0] in "rx":
                roll = self._again(roll, each, scores)
            elif re.fullmatch(r"[kd][hl]?", each.mark):
                roll = self._kept(roll, each)
            else:
                scores.append(each)
        span = self.since(roll)
        roll = self._scored(roll, scores)._replace(span=span)
        if margin is None:
            return roll
        if "<" in margin.sign:
            return Brackets(span, self.joined(span, Number(span, margin.number), "-", roll))
        return Brackets(span, self.plus(roll, -margin.number))

    def _check_letters(self, roll: Roll, modifiers: list[Modifier]) -> None:
        """Foundry's code splits modifiers at their numbers, and keeps only the letters of two that touch."""
        safe = self.text[roll.span[0] : modifiers[0].span[1]] if modifiers else ""
        lost = False
        for before, each in pairwise(modifiers):
            if before.number is None:
                safe += str(_unstated(before.mark, roll))
                needless = f"(?:[kd][hl]?|rr?|xo?)=?{_unstated(each.mark, roll)}|[a-z]+"
                lost |= not re.fullmatch(needless, self.plain[slice(*each.span)])
            safe += self.text[slice(*each.span)]
        if lost:
            self.warnings.append(
                "Foundry's code loses a number where the letters of two modifiers touch. This answer keeps "
                f"it, as the manual does. Write {printable(safe)}, and the two agree."
            )

    def _kept(self, roll: Roll, typed: Modifier) -> Roll:
        keep = _keep(typed.mark, typed.number or 1)
        fewest, most = pool_reach(roll)[0]
        if not keep.drop or keep.number < fewest:
            return self.step(roll, keep)
        if keep.number < most:
            raise self.unsupported(typed.span, "dropping what may be all the dice", "Drop fewer.")
        self.warnings.append("Asked to drop all the dice, Foundry drops none, and so does this answer.")
        return roll

    def _again(self, roll: Roll, typed: Modifier, scores: list[Modifier]) -> Roll:
        if scores and (typed.mark[0], scores[0].mark) != ("x", "cs"):
            raise self.unsupported(typed.span, "a throw after the dice are scored", "Write it before.")
        if scores:
            self.warnings.append(
                "The dice that x adds are counted too, as Foundry's manual says. But its code adds up their "
                "faces, since cs comes first. Write x before cs, with its number, as in 5d10x10cs>=8."
            )
        on = self.on(typed, _unstated(typed.mark, roll))
        if typed.mark[0] == "r":
            return self.step(roll, Reroll(on, once=typed.mark == "r"))
        burst = Explode("!o" if typed.mark == "xo" else "!", on, typed.cap or 0)
        return roll if typed.cap == 0 else self.step(roll, burst)

    def _scored(self, roll: Roll, scores: list[Modifier]) -> Roll:
        """Each of these overwrites the one before, so two go together only on different faces."""
        marks = " ".join(each.mark for each in scores)
        clamps = {"min": "<", "max": ">"}
        if re.match("(min |max )+c", marks):
            return self._counted_as_thrown(roll, scores[0], scores[1:])
        if marks in ("even", "odd"):
            return _counted(roll, Threshold(marks, int(marks == "odd")))
        known = scores if len(scores) == 1 or marks in ("cs df", "min max", "max min") else []
        tests = [self.on(each._replace(sign=clamps.get(each.mark, each.sign))) for each in known]
        if len(scores) > 1 and (not known or _overlap(*tests)):
            raise self.unsupported(scores[-1].span, "scoring a die in two ways", "Use map in Python.")
        if marks.startswith("c"):
            return _counted(roll, *tests)
        for each, on in zip(scores, tests, strict=True):
            times, plus = {"sf": (-1, 0), "df": (0, -1)}.get(each.mark, (0, on.number))
            roll = self.step(roll, Replace(on, times, plus))
        return roll

    def _counted_as_thrown(self, roll: Roll, clamp: Modifier, later: list[Modifier]) -> Roll:
        """A count looks at the faces, so it undoes a min or a max before it."""
        roll = self._scored(roll, later)
        bound = self.on(clamp).number
        low, high = map(int, pool_reach(roll)[1])
        merged = (
            range(min(low, bound), bound + 1) if clamp.mark == "min" else range(bound, max(high, bound) + 1)
        )
        if any(0 < test.hits(merged) < len(merged) for test in (roll.success, roll.failure) if test):
            self.warnings.append(f"Foundry counts the faces as thrown, so this {clamp.mark} changes nothing.")
        return roll


class Avrae(Translator):
    """Brackets hold sets of totals, a repeated modifier acts once, and the total is cut towards 0."""

    name = "Avrae"
    functions = r"(?!)"
    braces = r"(?!)"
    comment = r"(?<=\s)[^-+*/%<>=!]"
    marks = r"r[roa]|m[ia]|[kpe]"
    signs = r"[hl<>]"
    times = r"\*(?!\*)|//?"
    dice_kinds: ClassVar = {"%": DieType(tuple(range(0, 100, 10)))}
    before_comment = "a space"
    commands = r"!r(?:oll)?"

    def __init__(self, text: str, plain: str) -> None:
        """The first adv or dis is taken out wherever it stands, so what follows it is still read."""
        super().__init__(text, plain)
        self.advantage = re.search(r"(?<!\S)(?:adv|dis)(?!\S)", unlabelled(text))
        if word := self.advantage:
            self.plain = f"{self.plain[: word.start()]}   {self.plain[word.end() :]}"

    def check_comment(self, start: int) -> None:
        comment = self.plain[start:]
        like_notation = rf"^(?:{self.marks}|[0-9]*d|x)[hl<>]?[0-9%]|^k[hl]\b|^[0-9]+\s*$|[-+*/]\s*d?[0-9]"
        like_advantage = not self.advantage and re.search(r"\b(?:dis|(?:dis)?adv(?:antage)?)\b", comment)
        if self.ignored != "#" and (like_advantage or re.search(like_notation, comment)):
            self.warnings.append(
                f"Avrae takes {quoted(self.text[start:])} for a comment, and so does this answer. To make it "
                "count, write as in 4d6kh3, 1d8 [cold] + 2d6 or 1d20 adv, in lower case."
            )
        if re.search("[A-Z]", unlabelled(self.text)[:start]):
            self.warnings.append(
                "Avrae stops reading at a capital, though this answer does not. Use lower case."
            )

    def total(self, value: Value) -> Node:
        return self.rounded("trunc", value)

    def test(self) -> Value:
        value = super().test()
        if sign := self.take(r"[<>]=?|[=!]="):
            span, (left, right), _ = self.common(value, super().test())
            return Comparison(span, left, sign.text.replace("==", "="), right)
        return value

    def atom(self) -> Value:
        if not (token := self.take(r"\(")):
            return super().atom()
        if self.take(r"\)"):
            return Number(self.since(token), 0)
        values = self.members(")")
        span = self.since(token)
        if not (modifiers := self.modifiers()) and len(values) == 1:
            return self.bracketed(span, values[0])
        members = [self.whole(value) for value in values]
        inner = members[0].inner if isinstance(members[0], Brackets) else members[0]
        around = self.plain[span[0] : inner.span[0]] + self.plain[inner.span[1] : span[1]]
        alone = None if re.search(r"[^()\s]", around) else loose(inner)  # (4d6)kh3 is 4d6kh3.
        if dice_only := [each for each in modifiers if each.mark not in "kp"]:
            raise self.unsupported(dice_only[0].span, "this modifier on a set", "Put it on the dice.")
        return self._applied(alone or self.totals(span, members), modifiers)

    def modified(self, roll: Roll, modifiers: list[Modifier]) -> Node:
        """The word adv or dis acts on a 1d20 that comes first."""
        first = not re.search(r"[0-9%]", self.plain[: roll.span[0]])
        if self.advantage and first and roll.die == DieType(range(1, 21)) and most_dice(roll) == 1:
            twice = roll._replace(number=Number(roll.span, 2))
            roll = self.step(twice, _keep("kh" if self.advantage[0] == "adv" else "kl", 1))
        return self._applied(roll, modifiers)

    def _applied(self, roll: Roll, modifiers: list[Modifier]) -> Roll:
        for mark, group in groupby(modifiers, lambda each: each.mark):
            same = list(group)
            span = same[0].span[0], same[-1].span[1]
            tests = [self.on(each) for each in same]
            ranked = any(sign in "hl" for sign, _ in tests)
            if any(isinstance(step, Replace) and step.plus == 0 for step in roll.steps):
                raise self.unsupported(span, "a modifier after keeping or dropping by value", "Put it first.")
            if mark in "kp" and ranked and len(tests) == 1:
                roll = self.step(roll, _keep(mark + tests[0].sign, tests[0].number))
            elif ranked or (mark == "k" and len(tests) > 1) or (mark[0] == "m" and any(m.sign for m in same)):
                raise self.unsupported(span, f"{mark} with these selectors", "Use apply in Python.")
            elif mark[0] == "m":
                for _, number in tests:
                    beyond = Threshold("<" if mark == "mi" else ">", number)
                    roll = self.step(roll, Replace(beyond, 0, number))
            elif mark in "kp":  # To drop a die from a sum is to count it as 0.
                others = {"=": ("<", ">"), "<": (">=",), ">": ("<=",)}[tests[0].sign]
                for on in tests if mark == "p" else [tests[0]._replace(sign=sign) for sign in others]:
                    roll = self.step(roll, Replace(on, 0, 0))
            elif merged := _merged(tests, roll):
                burst = Explode("!", merged) if mark == "e" else Explode("!o", merged, cap=1)
                roll = self.step(roll, Reroll(merged, mark == "ro") if mark in ("rr", "ro") else burst)
            elif mark == "rr":
                roll = _without(self, roll, tests)
            else:
                raise self.unsupported(span, f"{mark} on scattered faces", "Write a Rule.")
        return roll


ROLLERS: dict[str, type[Translator]] = {"roll20": Roll20, "foundry": Foundry, "avrae": Avrae}
