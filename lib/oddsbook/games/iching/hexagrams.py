"""The four kinds of line, the eight trigrams, and the 64 hexagrams in King Wen's order."""

import csv
from dataclasses import dataclass
from functools import cache

from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.resources import data_path


@dataclass(frozen=True)
class Trigram:
    """Three lines. `binary` lists them from the bottom, with 1 for yang; `image` is a word such as "lake"."""

    image: str
    binary: str
    name: str
    pinyin: str

    @property
    def symbol(self) -> str:
        """The trigram as one character. Unicode counts down from three yang lines."""
        return chr(ord("☷") - int(self.binary, 2))

    def __str__(self) -> str:
        return f"{self.symbol} {self.image}"


@dataclass(frozen=True, repr=False)
class Hexagram:
    """Six lines under their King Wen number. `name` is in Chinese, and `meaning` is a short English gloss."""

    number: int
    name: str
    pinyin: str
    meaning: str
    lower: Trigram
    upper: Trigram

    @property
    def binary(self) -> str:
        """The lines from the bottom, with 1 for yang."""
        return self.lower.binary + self.upper.binary

    @property
    def symbol(self) -> str:
        """The hexagram as one character. Unicode follows King Wen's order."""
        return chr(ord("䷀") + self.number - 1)

    def __repr__(self) -> str:
        return f"hexagram({self.number})"

    def __str__(self) -> str:
        return f"{self.number} {self.symbol} {self.pinyin}, {self.meaning} ({self.upper} over {self.lower})"


def data_rows(name: str) -> list[dict[str, str]]:
    """Return the rows of a table in `data/iching/`."""
    with data_path(f"iching/{name}").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def _book() -> dict[int | str, Hexagram]:
    """Return every hexagram twice: under its number and under its binary form."""
    trigrams = {row["image"]: Trigram(**row) for row in data_rows("trigrams.csv")}
    book: dict[int | str, Hexagram] = {}
    for row in data_rows("king-wen.csv"):
        lower = trigrams[row["lower"]]
        upper = trigrams[row["upper"]]
        figure = Hexagram(int(row["number"]), row["name"], row["pinyin"], row["meaning"], lower, upper)
        book[figure.number] = book[figure.binary] = figure
    return book


def hexagram(key: int | str) -> Hexagram:
    """Return a hexagram by its King Wen number, or by six binary digits that start with the bottom line.

    >>> print(hexagram(10))
    10 ䷉ lǚ, Treading (☰ heaven over ☱ lake)
    >>> hexagram("111110").number
    43
    """
    if not isinstance(key, str):
        return _book()[whole(key, "a King Wen number", low=1, high=64)]
    if key not in _book():
        raise OddsbookError(
            f"{quoted(key)} is no hexagram. Give a King Wen number from 1 to 64, "
            "or six binary digits such as '010101', bottom line first."
        )
    return _book()[key]


VALUES = (6, 7, 8, 9)
YANG = (7, 9)
CHANGING = (6, 9)
