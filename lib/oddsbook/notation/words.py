"""Say in words how an expression was read."""

from collections.abc import Iterable

from oddsbook.notation.bounds import most_dice
from oddsbook.notation.tree import (
    Arithmetic,
    Brackets,
    Call,
    Comparison,
    DieType,
    Explode,
    Keep,
    Node,
    Number,
    Replace,
    Reroll,
    Roll,
    Step,
    Threshold,
    loose,
    signed_number,
)

_SIDES = {
    2: "two", 3: "three", 4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight", 9: "nine", 10: "ten",
    12: "twelve", 20: "twenty", 100: "hundred",
}  # fmt: skip
_CALLS = {"-": "minus", "abs": "the absolute value of", "max": "the highest of", "min": "the lowest of"}
_ARITHMETIC = {"+": "plus {}", "-": "minus {}", "*": "times {}", "/": "divided by {}, rounding down"}
_COMPARISONS = {
    "=": "equals", "!=": "is not", "<": "is less than", "<=": "is at most", ">": "is more than",
    ">=": "is at least",
}  # fmt: skip
_THRESHOLDS = {"=": "{}", "<": "less than {}", "<=": "{} or less", ">": "more than {}", ">=": "{} or more"}
_EXPLOSIONS = {
    "!": "adding a new die whenever one shows {}",
    "!!": "adding a new throw to the same die whenever it shows {}",
    "!p": "adding a new die, which counts 1 less, whenever one shows {}",
    "!o": "adding one new die for each that shows {}, once only",
}


def phrase(node: Node) -> str:
    """Return what `node` says, in words that no other reading shares."""
    match node:
        case Number():
            return str(node.value)
        case Brackets():
            return phrase(node.inner)
        case Call():
            return f"{_CALLS[node.name]} {listed(map(_part, node.arguments))}"
        case Arithmetic():
            words = _part(node.first)
            for sign, operand in node.rest:
                words += ", " if words.endswith("rounding down") else " "
                words += _ARITHMETIC[sign].format(_part(operand))
            return words
        case Comparison():
            return f"1 if {_side(node.left)} {_COMPARISONS[node.sign]} {_side(node.right)}, otherwise 0"
        case Roll():
            return _pool(node)


def _part(node: Node) -> str:
    """Return a phrase that can stand inside another: in brackets, unless it is plainly one thing."""
    if isinstance(node, Brackets):
        node = node.inner
    words = phrase(node)
    is_one_thing = signed_number(node) is not None or (isinstance(node, Roll) and "," not in words)
    return words if is_one_thing else f"({words})"


def _side(node: Node) -> str:
    words = phrase(node)
    return f"({words})" if "," in words else words


def listed(parts: Iterable[str], word: str = "and") -> str:
    """Return parts as a sentence lists them: a, b and c."""
    *others, last = parts
    return f"{', '.join(others)} {word} {last}" if others else last


def _pool(pool: Roll) -> str:
    if pool.success is None:
        return _dice(pool) if most_dice(pool) == 1 else f"the sum of {_dice(pool)}"
    words = f"{_dice(pool)}, {'then ' if pool.steps else ''}counting each that shows {_faces(pool.success)}"
    return f"{words}, less one for each that shows {_faces(pool.failure)}" if pool.failure else words


def _dice(pool: Roll) -> str:
    if not (pool.number and pool.die):
        words = f"a pool of {listed(map(_member, pool.members))}"
    elif not isinstance(pool.number, Number):
        words = f"as many {_kind(pool.die, 'dice')} as {_part(pool.number)}"
    elif pool.number.value == 1:
        kind = _kind(pool.die, "die")
        words = f"{'an' if kind[0] in 'eo' else 'a'} {kind}"
    else:
        words = f"{pool.number.value} {_kind(pool.die, 'dice')}"
    return f"{words}, {', then '.join(map(_step, pool.steps))}" if pool.steps else words


def _member(node: Node) -> str:
    if pool := loose(node):
        return f"({_dice(pool)})" if pool.steps or pool.members else _dice(pool)
    return _part(node) if isinstance(node, Number) else f"one value ({phrase(node)})"


def _kind(die: DieType, noun: str) -> str:
    sides = len(die.faces)
    if isinstance(die.faces, tuple) or die.faces[0] == 0:
        return f"{noun} with the faces {{{' '.join(map(str, die.faces))}}}"
    if die.faces[0] < 0:
        return f"Fate {noun} (−1 or 0 or +1)"
    plain = f"{_SIDES[sides]}-sided {noun}" if sides in _SIDES else f"{noun} numbered 1 to {sides}"
    return f"open-ended {plain}" if die.open_ended else plain


def _faces(threshold: Threshold) -> str:
    return _THRESHOLDS.get(threshold.sign, f"an {threshold.sign} number").format(threshold.number)


def _step(step: Step) -> str:
    match step:
        case Keep():
            end = "highest" if step.highest else "lowest"
            number = "" if step.number == 1 else f" {step.number}"
            return f"{'dropping' if step.drop else 'keeping'} the {end}{number}"
        case Explode():
            cap = f", up to {step.cap} in all" if step.cap else ""
            return _EXPLOSIONS[step.mark].format(_faces(step.on)) + cap
        case Reroll(once=True):
            return f"rerolling once any that shows {_faces(step.on)}"
        case Reroll():
            return f"rerolling for as long as a die shows {_faces(step.on)}"
        case Replace(clamps=True):
            change = "raising any die below" if step.on.sign == "<" else "lowering any die above"
            return f"{change} {step.plus} to {step.plus}"
        case Replace():
            worth = {0: step.plus, 1: f"{step.plus} more", -1: "minus its value"}[step.times]
            return f"taking any that shows {_faces(step.on)} as {worth}"
