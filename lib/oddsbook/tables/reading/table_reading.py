"""One way to read a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from oddsbook.errors import OddsbookError
from oddsbook.tables.reading.columns import Column
from oddsbook.tables.reading.layout import Layout

#: Says whether the dice can give an outcome. None stands for dice that are not known.
Possible = Callable[[Any], bool] | None


@dataclass(eq=False)
class TableReading:
    """One way to read a table. Each cell of `columns` is a throw, or else the amount of its row's key."""

    layout: Layout
    columns: tuple[Column, ...]
    keys: Column | None = None
    #: Whether the manual promises this reading where there are others and nobody chooses.
    is_default: bool = False
    #: Whether `kind=` alone means this reading.
    is_plain: bool = False
    #: Whether each character of a cell is a throw.
    is_digits: bool = False
    #: The log that this is one column of. It falls with the whole, so that one slip loses no column.
    whole: "TableReading | None" = None

    # Counting gives it a table, or else a fault.
    table: Any = None
    fault: OddsbookError | None = None
    #: The first few outcomes in the table that the dice never give.
    never: Sequence[Any] = ()

    @property
    def used(self) -> tuple[Column, ...]:
        """Every column that this reading takes."""
        return (self.keys, *self.columns) if self.keys else self.columns

    @property
    def unused(self) -> list[Column]:
        """The other columns that hold anything, but for one that names the groups."""
        taken = {*self.used, self.layout.by}
        return [each for each in self.layout.columns if each.sample and each not in taken]
