"""What an expression says, once it has been read. Both engines and the reading in words start from this."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

Span = tuple[int, int]
"""Where a part stands in the text, as a slice."""


class Threshold(NamedTuple):
    """A test on one die. `sign` is one of = < <= > >=; or even or odd, and `number` is then the remainder."""

    sign: str
    number: int

    def ends(self) -> tuple[float, float]:
        """Return the lowest and highest values that pass. An open end is infinite."""
        sign, number = self
        low = -inf if "<" in sign else number + (sign == ">")
        high = inf if ">" in sign else number - (sign == "<")
        return low, high

    def passes(self, value: int) -> bool:
        low, high = self.ends()
        return low <= value <= high

    def hits(self, faces: Sequence[int]) -> int:
        """Return how many of a die's faces pass."""
        if isinstance(faces, range):
            low, high = self.ends()
            return int(max(0, min(high, faces[-1]) - max(low, faces[0]) + 1))
        return sum(map(self.passes, faces))


class DieType(NamedTuple):
    """Equally likely faces, lowest first. An open-ended die runs on from its top and bottom faces, as O6."""

    faces: Sequence[int]
    open_ended: bool = False


class Keep(NamedTuple):
    """Keep, or drop, the `number` highest or lowest dice."""

    number: int
    highest: bool
    drop: bool


class Explode(NamedTuple):
    """`mark` is ! (new dice), !! (the same die), !p (new dice, each 1 less) or !o (one new die).

    A `cap` limits the new dice of the whole roll. It stands only in the first step of a fixed number of dice.
    """

    mark: str
    on: Threshold
    cap: int = 0

    @property
    def once(self) -> bool:
        return self.mark == "!o"


class Reroll(NamedTuple):
    on: Threshold
    once: bool


class Replace(NamedTuple):
    """A die that passes the test counts as `times` its value, plus `plus`."""

    on: Threshold
    times: int
    plus: int

    @property
    def clamps(self) -> bool:
        """Whether this is a floor or a ceiling, which leaves the dice in their order."""
        return self.on.sign in "<>" and self.times == 0 and self.plus == self.on.number


Step = Keep | Explode | Reroll | Replace


class Number(NamedTuple):
    span: Span
    value: int


class Brackets(NamedTuple):
    span: Span
    inner: "Node"


class Call(NamedTuple):
    """`name` is max, min, abs or - (a change of sign)."""

    span: Span
    name: str
    arguments: "tuple[Node, ...]"


class Arithmetic(NamedTuple):
    """Arithmetic from left to right: `first`, then each of + - * / with its operand."""

    span: Span
    first: "Node"
    rest: "tuple[tuple[str, Node], ...]"


class Comparison(NamedTuple):
    """`sign` is one of = != < <= > >=."""

    span: Span
    left: "Node"
    sign: str
    right: "Node"


class Roll(NamedTuple):
    """`number` dice of one kind, or the `members` of a pair of braces; then `steps`; then a sum or a count.

    In braces, `die` is the kind that all the dice share, or None.
    """

    span: Span
    number: "Node | None"
    die: DieType | None
    members: "tuple[Node, ...]" = ()
    steps: tuple[Step, ...] = ()
    success: Threshold | None = None
    failure: Threshold | None = None


Node = Number | Brackets | Call | Arithmetic | Comparison | Roll


class Expression(NamedTuple):
    """The text as typed and its tree. Each divisor that might be 0 is listed, inner ones first, along with
    each number of dice that might be negative: only their distributions can tell. `warning` says what else
    the text could well mean."""

    text: str
    root: Node
    doubts: tuple[tuple[str, Node], ...]
    warning: str = ""


def loose(member: Node) -> Roll | None:
    """Return a member of braces if it brings its dice one by one. Any other member counts as one value."""
    return member if isinstance(member, Roll) and not (member.success or member.failure) else None


def pools_in(pool: Roll) -> Iterator[Roll]:
    """Yield a pool, and all those that bring it their dice."""
    yield pool
    for member in filter(None, map(loose, pool.members)):
        yield from pools_in(member)


def negated(node: Node) -> Node | None:
    """Return what follows the minus sign, if `node` is a change of sign."""
    return node.arguments[0] if isinstance(node, Call) and node.name == "-" else None


def signed_number(node: Node) -> int | None:
    """Return the value of a plain number, which may have a minus sign."""
    if isinstance(inner := negated(node), Number):
        return -inner.value
    return node.value if isinstance(node, Number) else None


def operands(node: Node) -> tuple[tuple[str, Node], ...]:
    """Return the values that `node` works on, each after its sign or function. A roll has none."""
    if isinstance(node, Arithmetic):
        return ("+", node.first), *node.rest
    if isinstance(node, Comparison):
        return ("+", node.left), ("-", node.right)
    if isinstance(node, Call):
        return tuple((node.name, argument) for argument in node.arguments)
    return (("+", node.inner),) if isinstance(node, Brackets) else ()
