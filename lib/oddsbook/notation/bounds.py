"""Bounds on the value of an expression, found without any probabilities. They may be wide, never narrow."""

from math import inf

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
        corners = [a if abs(a) == inf else -(a < 0) if b == inf else a // b for a in left for b in right]
    else:
        corners = [*left, -left[0], -left[1]]
    low, high = min(corners), max(corners)
    return (-inf if low < -_HUGE else min(low, _HUGE)), (inf if high > _HUGE else max(high, -_HUGE))


def _called(name: str, arguments: list[Reach]) -> Reach:
    lows, highs = zip(*arguments, strict=True)
    if name == "max":
        return max(lows), max(highs)
    if name == "min":
        return min(lows), min(highs)
    low, high = arguments[0]
    return (-high, -low) if name == "-" else (max(low, -high, 0), max(high, -low))


def _faces(die: DieType) -> Reach:
    return (-inf, inf) if die.open_ended else (die.faces[0], die.faces[-1])


def pool_reach(pool: Roll) -> tuple[Reach, Reach]:
    """Return bounds on how many dice a pool ends with, and on what one of them shows."""
    bottom, top = _faces(pool.die) if pool.die else (0, 0)
    if pool.number and pool.die:
        fewest, most = (max(end, 0) for end in reach(pool.number))
        low, high = bottom, top
    else:
        fewest = most = 0
        low, high = inf, -inf
        for member in pool.members:
            inner = loose(member)
            size, value = pool_reach(inner) if inner else ((1, 1), reach(member))
            fewest, most = combined((fewest, most), "+", size)
            low, high = min(low, value[0]), max(high, value[1])

    for step in pool.steps:
        match step:
            case Keep(drop=True):
                fewest, most = max(fewest - step.number, 0), max(most - step.number, 0)
            case Keep():
                fewest, most = min(fewest, step.number), min(most, step.number)
            case Replace(clamps=True):
                low, high = ((max if step.on.sign == "<" else min)(end, step.plus) for end in (low, high))
            case Replace():
                ends = [end + step.plus for end in combined((low, high), "*", (step.times, step.times))]
                low, high = min(low, *ends), max(high, *ends)
            case Reroll():
                low, high = min(low, bottom), max(high, top)
            case Explode(mark="!!"):
                low, high = (-inf if bottom < 0 else low), (inf if top > 0 else high)
            case Explode():
                low, high = min(low, bottom - (step.mark == "!p")), max(high, top)
                most = most + step.cap if step.cap else 2 * most if step.once else inf
    return (fewest, most), (low, high)


def most_dice(pool: Roll) -> float:
    """Return a bound on how many dice a pool ends with."""
    (_, most), _ = pool_reach(pool)
    return most
