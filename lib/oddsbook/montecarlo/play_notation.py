"""The evaluator that plays: it throws every die, and takes no chance from the exact engine."""

from math import inf

import numpy as np

from oddsbook.errors import OddsbookError
from oddsbook.limits import MAX_HELD_DICE, MAX_TOTAL, MAX_TRIAL_THROWS
from oddsbook.montecarlo.kernels.notation import Ints, Op, play
from oddsbook.montecarlo.parallel import power_of_two
from oddsbook.montecarlo.tally import too_large
from oddsbook.notation.bounds import reach
from oddsbook.notation.messages import refusal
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
    Threshold,
    loose,
)

_BLOCK_DICE = 1 << 14  # A block's dice stay in the processor's cache.
_CHUNK_STEPS = 1 << 23  # A chunk takes some hundredths of a second.
_CELLS = 1 << 12
_FAR = 2**63 - 1  # The open end of a threshold.
_SAFE_SUM = 10**17
_ARITHMETIC = {"+": Op.ADD, "-": Op.ADD, "*": Op.MULTIPLY, "/": Op.DIVIDE}
_EXPLOSIONS = {"!": Op.EXPLODE, "!o": Op.EXPLODE, "!!": Op.COMPOUND, "!p": Op.PENETRATE}


class Sampler:
    """Plays an expression. `sampler(seed_sequence, n)` returns the outcomes of `n` trials, with counts."""

    def __init__(self, expression: Expression) -> None:
        program = Bytecode(expression)
        self._lines = np.array(program.lines, np.int64)
        self._dice = np.array(program.dice, np.int64)
        self.chunk_size = power_of_two(min(_CHUNK_STEPS / (program.throws + len(program.lines)), 1 << 20))
        self._width = power_of_two(min(_BLOCK_DICE / program.largest, 2048, self.chunk_size))

        low, high = self.bounds = reach(expression.root)
        if low > MAX_TOTAL or high < -MAX_TOTAL:
            raise too_large("this expression is always very large")
        self._origin = int(max(low, min(high - _CELLS + 1, -_CELLS // 2)))

    def __call__(self, seed: np.random.SeedSequence, trials: int) -> tuple[Ints, Ints]:
        rng = np.random.SFC64(seed).state["state"]["state"]
        counts = np.zeros(_CELLS, np.int64)
        spill = np.empty(trials, np.int64)
        try:
            spilt = play(rng, self._lines, self._dice, self._width, self._origin, counts, spill)
        except OverflowError:
            raise too_large("a part of this expression grew very large") from None
        except MemoryError:
            raise OddsbookError(
                f"a pool grew past the limit of {MAX_HELD_DICE:,} dice in play at once. Throw fewer dice."
            ) from None
        cells = np.flatnonzero(counts)
        far, far_counts = np.unique(spill[:spilt], return_counts=True)
        at = np.searchsorted(far, self._origin)
        return np.insert(far, at, cells + self._origin), np.insert(far_counts, at, counts[cells])


class Bytecode:
    """The `lines` to run, with the `dice` that they refer to, as plain lists.

    `throws` estimates the throws in one trial, and `largest` the dice in its largest pool. Methods return
    a typical size for what they have put on the stack, on the high side, from which those are estimated.
    """

    def __init__(self, expression: Expression) -> None:
        self.lines: list[list[int]] = []
        self.dice: list[int] = []
        self.throws = 0.0
        self.largest = 1.0
        self._text = expression.text
        self._value(expression.root)

    def _emit(self, op: Op, a: int = 0, b: int = 0, c: int = 0, d: int = 0, e: int = 0) -> None:
        self.lines.append([op.value, a, b, c, d, e])

    def _negate_if(self, wanted: bool) -> None:
        if wanted:
            self._emit(Op.REPLACE, -_FAR, _FAR, -1)

    def _value(self, node: Node) -> float:
        match node:
            case Number():
                self._emit(Op.NUMBER, node.value)
                return float(abs(node.value))
            case Brackets():
                return self._value(node.inner)
            case Call():
                return self._call(node)
            case Arithmetic():
                size = self._value(node.first)
                for sign, operand in node.rest:
                    other = self._value(operand)
                    self._negate_if(sign == "-")
                    self._emit(_ARITHMETIC[sign])
                    if sign != "/":
                        size = size * other if sign == "*" else size + other
                    size = min(size, 1e100)
                return size
            case Comparison():
                self._value(node.left)
                self._value(node.right)
                sign = node.sign.replace("!=", "<>")
                self._emit(Op.COMPARE, "<" in sign, "=" in sign, ">" in sign)
                return 1.0
            case Roll():
                dice, size = self._pool(node)
                if self.lines[-1][0] == Op.JOIN:  # It is quicker to total both parts than to copy them.
                    self.lines.pop()
                    for then in (Op.SWAP, Op.ADD):
                        self._total(node)
                        self._emit(then)
                else:
                    self._total(node)
                return dice if node.success else dice * size

    def _total(self, pool: Roll) -> None:
        if pool.success:
            if pool.success.sign in ("even", "odd"):
                self._emit(Op.PARITY)
            self._emit(Op.COUNT, *_ends(pool.success), *(_ends(pool.failure) if pool.failure else (1, 0)))
        else:
            low, high = reach(pool)
            self._emit(Op.TOTAL, max(-low, high) > _SAFE_SUM)

    def _call(self, node: Call) -> float:
        """Take the highest argument, then change its sign: the lowest is minus the highest negative."""
        sizes = []
        for argument in node.arguments:
            sizes.append(self._value(argument))
            self._negate_if(node.name == "min")
            if len(sizes) > 1:
                self._emit(Op.MAX)
        self._negate_if(node.name in ("min", "-"))
        if node.name == "abs":
            self._emit(Op.REPLACE, -_FAR, 0, -1)
        return max(sizes)

    def _die(self, die: DieType) -> int:
        """Add a kind of die, and return its place."""
        place = len(self.dice)
        if isinstance(die.faces, range):
            self.dice += [len(die.faces), die.faces[0], False, die.open_ended]
        else:
            self.dice += [len(die.faces), 0, True, False, *die.faces]
        return place

    def _spend(self, pool: Roll, throws: float, dice: float) -> None:
        self.throws += throws
        self.largest = max(self.largest, dice)
        if not self.throws <= MAX_TRIAL_THROWS:
            cause = f"one trial of this would need more than the limit of {MAX_TRIAL_THROWS:,} throws."
            raise refusal(self._text, pool.span, cause, "Throw fewer dice, or let them stop sooner.")

    def _pool(self, pool: Roll) -> tuple[float, float]:
        """Return the typical number of dice, and the typical size of one."""
        kind = self._die(pool.die) if pool.die else -1
        dice, size = self._members(pool) if pool.members else self._throw(pool, kind)
        for step in pool.steps:
            match step:
                case Keep():
                    keeps_lowest = step.highest == step.drop
                    self._negate_if(keeps_lowest)
                    self._emit(Op.KEEP_HIGHEST, step.number, step.drop)
                    self._negate_if(keeps_lowest)
                    dice = dice if step.drop else min(dice, step.number)
                case Replace():
                    self._emit(Op.REPLACE, *_ends(step.on), step.times, step.plus)
                    size = max(size, step.plus)
                case Reroll():
                    self._emit(Op.REROLL, kind, *_ends(step.on), step.once)
                    self._spend(pool, dice * (1 if step.once else _run(pool, step.on)), dice)
                case Explode():
                    self._emit(_EXPLOSIONS[step.mark], kind, *_ends(step.on), step.once, step.cap)
                    run = 2 if step.once or step.cap else _run(pool, step.on)
                    extra = step.cap or dice * (run - 1)
                    if step.mark == "!!":
                        size *= run
                    else:
                        self._emit(Op.JOIN)
                        dice += extra
                    self._spend(pool, extra, dice)
        return dice, size

    def _members(self, pool: Roll) -> tuple[float, float]:
        dice = size = 0.0
        for index, member in enumerate(pool.members):
            inner = loose(member)
            more, each = self._pool(inner) if inner else (1, self._value(member))
            dice += more
            size = max(size, each)
            if index:
                self._emit(Op.JOIN)
        self._spend(pool, 0, dice)
        return dice, size

    def _throw(self, pool: Roll, kind: int) -> tuple[float, float]:
        assert pool.number and pool.die
        if isinstance(pool.number, Number):
            dice: float = pool.number.value
            self._emit(Op.THROW, kind, pool.number.value)
        else:
            dice = min(self._value(pool.number), reach(pool.number)[1])
            self._emit(Op.THROW_SO_MANY, kind)
        self._spend(pool, dice, dice)
        return dice, max(-pool.die.faces[0], pool.die.faces[-1])


def _ends(threshold: Threshold) -> tuple[int, int]:
    low, high = threshold.ends()
    return int(max(low, -_FAR)), int(min(high, _FAR))


def _run(pool: Roll, again: Threshold) -> float:
    """Return about how many throws it takes until the pool's die fails the threshold."""
    assert pool.die is not None
    sides = len(pool.die.faces)
    stopping = sides - again.hits(pool.die.faces)
    if stopping:
        return sides / stopping
    low, high = again.ends()  # Only an open-ended run can get out, one step at a time.
    steps = high + 1 - sides if low == -inf else 2 - low
    return sides * (sides / (sides // 2)) ** min(steps, 100)
