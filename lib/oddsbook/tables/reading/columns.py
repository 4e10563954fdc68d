"""A column of a table, and what its heading and its cells suggest."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice, pairwise

from oddsbook.tables.reading.cells import Role, family, is_number, is_plural, role
from oddsbook.tables.reading.grid import Pieces

#: The shape of a table is judged by its top left corner. Every cell is then held to that shape.
SAMPLE_ROWS = 1000
SAMPLE_COLUMNS = 200
#: A longer run of 1, 2, 3, … more likely numbers throws than lists faces.
MOST_FACES = 20
#: So many rows, or steps of one, show that a column's order is no accident.
BEYOND_LUCK = 5
THROWN = (Role.OUTCOME, Role.ROLL)

_WHOLE = re.compile(r"(-?\d{1,18})(?:\.0*)?")


class Column:
    """A column of the table, with what its first cells look like. Blank cells are no part of that."""

    def __init__(self, number: int, heading: str, cells: Sequence[str]) -> None:
        self.number = number
        self.heading = heading
        self.cells = cells
        self.role = role(heading)
        self.family = family(heading)
        self.is_sum = self.family == "sum"
        #: The heading with 0 for a number at its end, so that "Round 1" and "Round 2" have one stem.
        self.stem = re.sub(r"(?<!\d)\d++$", "0", heading.lower())
        self.is_numbered = self.stem.endswith("0")
        self.sample = sample = list(islice(filter(None, cells), SAMPLE_ROWS))
        #: How many cells are filled, up to the size of a sample.
        self.size = len(sample)
        self.numbers = numbers = [int(found[1]) for found in map(_WHOLE.fullmatch, sample) if found]
        self.has_numbers = any(map(is_number, sample))
        self.is_whole = len(numbers) == self.size
        self.is_distinct = len(set(sample)) == self.size
        self.is_sorted = self.is_whole and sorted(numbers) in (numbers, numbers[::-1])
        self.is_constant = self.size > 1 and len(set(sample)) == 1 == len(self.texts)
        steps = sum(b == a + 1 for a, b in pairwise(numbers))
        #: How many cells are one more than the cell before, if most are, and otherwise 0.
        self.steps = steps if 4 * steps >= 3 * (self.size - 1) else 0
        #: Whether the cells read 1, 2, 3, … or 0, 1, 2, …
        self.counts_up = numbers[:1] in ([0], [1]) and steps == self.size - 1
        #: How much it looks like a numbering. To count up from the start is worth one more step.
        self.run = self.steps + 1 if self.counts_up else self.steps

    @cached_property
    def texts(self) -> Counter[str]:
        """How often each text stands in the whole column."""
        texts = self.cells.counts() if isinstance(self.cells, Pieces) else Counter(self.cells)
        del texts[""]
        return texts


def having(columns: Sequence[Column], *tiers: tuple[Role, ...]) -> list[Column]:
    """Return the columns with the first tier of roles that any of them has."""
    for tier in tiers:
        if found := [each for each in columns if each.role in tier]:
            return found
    return []


def is_long_numbering(column: Column) -> bool:
    """A column that counts up past the faces of a d20 more likely numbers throws.

    Nummer,Result ⏎ 1,3 ⏎ 2,5 ⏎ … ⏎ 21,3 → log of 21
    """
    return column.size > MOST_FACES and column.counts_up


def is_like_throws(column: Column) -> bool:
    """A column that holds every number from 1 to 4 or further, or is headed "Rolls", looks like throws.

    1,3 ⏎ 2,1 ⏎ 3,4 ⏎ 4,2 ⏎ … ⏎ 21,3 → counts of 53 or log of 21
    """
    faces = set(column.numbers)
    return bool(is_plural(column.heading)) or (len(faces) > 3 and faces == set(range(1, len(faces) + 1)))


def _restarts(numbers: list[int]) -> bool:
    """A numbering may start again with each sitting.

    1,3 ⏎ 2,6 ⏎ 3,1 ⏎ 1,4 ⏎ 2,4 ⏎ 1,2  with kind=log → log of 12, or else log of 6
    """
    return len(set(numbers)) > 2 and all(b in (a + 1, numbers[0]) for a, b in pairwise(numbers))


def is_orderly(column: Column) -> bool:
    """A column that is constant, or long and in order, looks like a setting or a date more than like throws.

    6,3 ⏎ 6,5 ⏎ 6,1  with kind=log → log of 6, or else log of 3
    """
    is_in_order = column.is_sorted or _restarts(column.numbers)
    return column.is_constant or (len(column.numbers) > BEYOND_LUCK and is_in_order)
