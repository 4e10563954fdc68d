"""Bounds on the value of an expression, found without any probabilities. They may be wide, never narrow."""

from collections.abc import Callable
from math import inf

from oddsbook.notation.tree import (
    Arithmetic,
    Brackets,
    Call,
    Comparison,
    Explode,
    Keep,
    Node,
    Number,
    Replace,
    Reroll,
    Roll,
    loose,
)

Reach = tuple[float, float]
"""The lowest and the highest value: whole numbers, or infinite."""

_HUGE = 10**300  # Past this a bound counts as infinite, so that it can always meet a float.


def reach(node: Node) -> Reach:
    """Return bounds on the value of `node`."""
    match node:
        case Number():
            return node.value, node.value
        case Brackets():
            return reach(node.inner)
        case Comparison():
            return 0, 1
        case Call():
            return _called(node.name, list(map(reach, node.arguments)))
        case Arithmetic():
            bounds = reach(node.first)
            for sign, operand in node.rest:
                bounds = combined(bounds, sign, reach(operand))
            return bounds
        case Roll():
            size, value = pool_reach(node)
            if node.success:
                value = (-1 if node.failure else 0), 1
            return combined(size, "*", value)


def combined(left: Reach, sign: str, right: Reach) -> Reach:
    """Return bounds on a sum, a difference, a product or a quotient."""
    if sign == "+":
        corners = [left[0] + right[0], left[1] + right[1]]
    elif sign == "-":
        corners = [left[0] - right[1], left[1] - right[0]]
    elif sign == "*":
        corners = [a * b if a and b else 0 for a in left for b in right]
    elif right[0] >= 1:
        corners = [_floored(a, b) for a in left for b in right]
    else:
        corners = [*left, -left[0], -left[1]]
    low = min(corners)
    high = max(corners)
    return (-inf if low < -_HUGE else min(low, _HUGE)), (inf if high > _HUGE else max(high, -_HUGE))


def _floored(top: float, bottom: float) -> float:
    """Divide by a positive number, and round down. Either may be infinite."""
    if abs(top) == inf:
        return top
    if bottom == inf:
        return -1 if top < 0 else 0
    return top // bottom


def _called(name: str, arguments: list[Reach]) -> Reach:
    lows, highs = zip(*arguments, strict=True)
    if name == "max":
        return max(lows), max(highs)
    if name == "min":
        return min(lows), min(highs)
    low, high = arguments[0]
    return (-high, -low) if name == "-" else (max(low, -high, 0), max(high, -low))


def _either(one: Reach, other: Reach) -> Reach:
    return min(one[0], other[0]), max(one[1], other[1])


def _held(pick: Callable[[float, float], float], bounds: Reach, number: float) -> Reach:
    """Return bounds on the `max` or the `min` of a value and a fixed number."""
    return pick(bounds[0], number), pick(bounds[1], number)


def pool_reach(pool: Roll) -> tuple[Reach, Reach]:
    """Return bounds on how many dice a pool ends with, and on what one of them shows."""
    faces: Reach = 0, 0
    if die := pool.die:
        faces = (-inf, inf) if die.open_ended else (die.faces[0], die.faces[-1])
    if pool.number:
        size = _held(max, reach(pool.number), 0)
        value = faces
    else:
        size = 0, 0
        value = inf, -inf
        for member in pool.members:
            inner = loose(member)
            dice, each = pool_reach(inner) if inner else ((1, 1), reach(member))
            size = combined(size, "+", dice)
            value = _either(value, each)

    bottom, top = faces
    for step in pool.steps:
        fewest, most = size
        match step:
            case Keep(drop=True):
                size = _held(max, (fewest - step.number, most - step.number), 0)
            case Keep():
                size = _held(min, size, step.number)
            case Replace(clamps=True):
                value = _held(max if step.on.sign == "<" else min, value, step.plus)
            case Replace():
                low, high = combined(value, "*", (step.times, step.times))
                value = _either(value, (low + step.plus, high + step.plus))
            case Reroll():
                value = _either(value, faces)
            case Explode(mark="!!"):
                value = (-inf if bottom < 0 else value[0]), (inf if top > 0 else value[1])
            case Explode():
                value = _either(value, (bottom - 1, top) if step.mark == "!p" else faces)
                size = fewest, (most + step.cap if step.cap else 2 * most if step.once else inf)
    return size, value


def most_dice(pool: Roll) -> float:
    """Return a bound on how many dice a pool ends with."""
    (_, most), _ = pool_reach(pool)
    return most
