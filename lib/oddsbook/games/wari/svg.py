"""The Wari board's layout, and the board as SVG for the live panels. It needs no plotting library."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

WIDTH = 800
HEIGHT = 300
BIN_RADIUS = 43
WOOD = "#ecd5ae"
HOLLOW = "#7a5230"
SEED = "#f7f1e1"
INK = "#33210f"

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_MOST_DRAWN = 48
_RECT = '<rect x="{}" y="{}" width="{}" height="{}" rx="{}" fill="{}"/>'


class Slab(NamedTuple):
    """A box with round corners."""

    left: float
    top: float
    width: float
    height: float
    corner: float
    colour: str


class Hollow(NamedTuple):
    """A bin or a store: its name, its seeds, its centre, its half height and the height of its label."""

    name: str
    seeds: int
    x: float
    y: float
    half_height: float
    label_y: float

    def dots(self) -> Iterator[tuple[float, float, float]]:
        """Yield each seed's centre and radius: a ring or a sunflower in a bin, rows of five in a store."""
        count = min(self.seeds, _MOST_DRAWN)
        radius = min(7.5, 0.6 * BIN_RADIUS / math.sqrt(max(count, 1)))
        for index in range(count):
            if self.half_height > BIN_RADIUS:
                yield self.x + 13.5 * (index % 5 - 2), self.y + 13.5 * (index // 5 - (count - 1) // 5 / 2), 6
                continue
            if count <= 6:
                reach = 6 + 2.4 * count if count > 1 else 0
                angle = 2 * math.pi * (index + 0.5) / count
            else:
                reach = 1.3 * radius * math.sqrt(index + 0.5)
                angle = index * _GOLDEN_ANGLE
            yield self.x + reach * math.sin(angle), self.y + reach * math.cos(angle), radius


def hollows(a: Sequence[int], b: Sequence[int], score: Sequence[int], near: str = "A") -> list[Hollow]:
    """Return A1..A6, B1..B6 and the two stores as the `near` player sees them, with y growing downwards."""
    seen_by_a = [
        *(Hollow(f"A{i + 1}", a[i], 160 + 96 * i, 200, BIN_RADIUS, 268) for i in range(6)),
        *(Hollow(f"B{i + 1}", b[i], 640 - 96 * i, 100, BIN_RADIUS, 32) for i in range(6)),
        Hollow("A", score[0], 742, 150, 93, 268),
        Hollow("B", score[1], 58, 150, 93, 32),
    ]
    if near == "A":
        return seen_by_a
    return [h._replace(x=WIDTH - h.x, y=HEIGHT - h.y, label_y=HEIGHT - h.label_y) for h in seen_by_a]


def slabs(cut: Sequence[Hollow], turn: str | None, near: str = "A") -> Iterator[Slab]:
    """Yield the wood, the hollows that are `cut` in it, and a bar along the row of the player to move."""
    yield Slab(0, 0, WIDTH, HEIGHT, 36, WOOD)
    for hollow in cut:
        left = hollow.x - BIN_RADIUS
        top = hollow.y - hollow.half_height
        yield Slab(left, top, 2 * BIN_RADIUS, 2 * hollow.half_height, BIN_RADIUS, HOLLOW)
    if turn:
        yield Slab(117, 287 if turn == near else 8, 566, 5, 2, INK)


def describe(a: Sequence[int], b: Sequence[int], score: Sequence[int], turn: str | None = None) -> str:
    """Return the board in words, for a reader who cannot see it."""
    sides = "; ".join(
        f"{name}'s bins hold {', '.join(map(str, side))}" for name, side in (("A", a), ("B", b))
    )
    return f"Wari board. {sides}. The score is A {score[0]}, B {score[1]}." + (
        f" {turn} to move." if turn else ""
    )


def board_svg(
    a: Sequence[int], b: Sequence[int], score: Sequence[int], turn: str | None = None, near: str = "A"
) -> str:
    """Return the board as an `<svg>` element that fills its container's width and suits any theme.

    The numbers need not make a legal position. `turn`, `"A"` or `"B"`, underlines that player's row.

    >>> board_svg((4,) * 6, (4,) * 6, (0, 0)).count("<circle")
    48
    """
    a, b, score = ([int(seeds) for seeds in numbers] for numbers in (a, b, score))
    turn = turn if turn in ("A", "B") else None
    cut = hollows(a, b, score, near)
    parts = [_RECT.format(*slab) for slab in slabs(cut, turn, near)]
    for hollow in cut:
        parts.append(
            f'<text x="{hollow.x}" y="{hollow.label_y + 7}" text-anchor="middle" fill="{INK}" font-size="15">'
            f'{hollow.name}: <tspan font-size="22" font-weight="bold">{hollow.seeds}</tspan></text>'
        )
        parts += [
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{r:.1f}" fill="{SEED}"/>' for x, y, r in hollow.dots()
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
        f'aria-label="{describe(a, b, score, turn)}" font-family="sans-serif" '
        f'style="display:block;width:100%;height:auto">{"".join(parts)}</svg>'
    )
