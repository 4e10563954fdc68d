"""How the calculator writes things: its character set, and numbers in Alpha and in the twelve cells."""

import re
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from oddsbook.errors import OddsbookError
from oddsbook.hp41.arithmetic import EXACT, ONE, Value

#: A text line that starts with this mark adds to the Alpha register.
APPEND = "⊢"

_SPECIAL = {0x0C: "µ", 0x0D: "∡", 0x1D: "≠", 0x7E: "Σ", 0x7F: APPEND}
_CODES = {character: code for code, character in _SPECIAL.items()}
_LOOKALIKES = dict(zip("↑∑∠μ├−–×÷’‘\u00a0\u202f~", "^Σ∡µ⊢--*/''  Σ", strict=True))
_ESCAPE = re.compile(r'\\x?([0-9A-Fa-f]{2})|\\([\\"\'])|(.)', re.DOTALL)

#: Starts of a text that some listings use for the append mark, and others mean as they stand.
DOUBTFUL_MARKS = ("->", ">-", ">", "~")
SURE_MARKS = ("|-", "\\-", "├", APPEND)

# Bytes above 7F have no characters of their own. They are held in Unicode's private area.
_PRIVATE = 0xE000


def decode(data: bytes) -> str:
    return "".join(_SPECIAL.get(code, chr(code if code < 0x80 else _PRIVATE + code)) for code in data)


def encode(text: str) -> bytes:
    return bytes(_CODES.get(character, ord(character) % 256) for character in text)


def escape(text: str) -> str:
    r"""Write text so that `unescape` gives it back, and no start of it can be taken for an append mark.

    >>> print(escape('>"Σ'))
    \x3E\x22Σ
    """
    marked = text.startswith(DOUBTFUL_MARKS + SURE_MARKS)
    return "".join(
        character
        if character.isprintable() and character not in '"\\' and not (marked and place == 0)
        else f"\\x{encode(character)[0]:02X}"
        for place, character in enumerate(text)
    )


def unescape(written: str) -> str:
    """Read what a listing has between quotes."""

    def character(match: re.Match[str]) -> str:
        if match[1]:
            return decode(bytes.fromhex(match[1]))
        plain = match[2] or _LOOKALIKES.get(match[3], match[3])
        if not (" " <= plain < "\x7f" or plain in _CODES):
            raise OddsbookError(f"the HP-41 has no character {plain!r}. Write it in plain letters.")
        return plain

    return _ESCAPE.sub(character, written)


CELLS = 12
_PUNCTUATION = ".,:"
_CELL = re.compile(r"[^.,:][.,:]?|[.,:]")
_BEFORE_THOUSANDS = re.compile(r"\B(?=(?:\d{3})+$)")
_SWAP_MARKS = str.maketrans(".,", ",.")


def cells(text: str) -> list[str]:
    """Cut text into display cells. A point, comma or colon rides on the cell before it.

    >>> cells("A 4,4.."), cells(".5")
    (['A', ' ', '4,', '4.', ' .'], [' .', '5'])
    """
    return [f" {cell}" if cell in _PUNCTUATION else cell for cell in _CELL.findall(text)]


def filled(text: str, count: int) -> list[str]:
    """Return that many cells: those that the text starts with, and then blank ones."""
    return (cells(text) + [" "] * count)[:count]


def at_rest(text: str) -> str:
    """Return what stays in the display once `text` has scrolled through it."""
    return text if len(text) <= CELLS else "".join(cells(text)[-CELLS:])


def with_exponent(signed_mantissa: str, exponent: str) -> str:
    """Lay out a sign and at most eight digits, with three cells of exponent at the right."""
    return "".join(filled(signed_mantissa, CELLS - 3)) + exponent


def _to_places(value: Decimal, places: int) -> Decimal:
    return EXACT.quantize(value, EXACT.scaleb(ONE, -places))


class DisplayFormat(NamedTuple):
    """A display setting: FIX, SCI or ENG, its digits, and flags 28 and 29."""

    mode: str
    digits: int
    point: bool
    grouping: bool

    def round(self, value: Decimal) -> Decimal:
        """Round as RND does."""
        if self.mode == "FIX":
            return _to_places(value, self.digits)
        return self._significant(value)

    def text(self, value: Value) -> str:
        """Write a value as ARCL does.

        >>> DisplayFormat("ENG", 2, point=True, grouping=True).text(Decimal(12345))
        '12.3E3'
        """
        if isinstance(value, str):
            return value
        mantissa, exponent = self._parts(value)
        sign = "-" if value < 0 else ""
        return sign + mantissa + ("" if exponent is None else f"E{exponent}")

    def shown(self, value: Value) -> str:
        """Write a value as the display does, with the first cell kept for a number's sign."""
        if isinstance(value, str):
            return value
        mantissa, exponent = self._parts(value)
        signed = ("-" if value < 0 else " ") + mantissa
        return signed if exponent is None else with_exponent(signed, f"{exponent: 03d}")

    def punctuate(self, digits: str) -> str:
        """Give unsigned digits, with or without a point, their grouping and their radix mark."""
        whole, point, rest = digits.partition(".")
        if self.grouping:
            whole = _BEFORE_THOUSANDS.sub(",", whole)
        text = whole + point + rest
        return text if self.point else text.translate(_SWAP_MARKS)

    def _significant(self, value: Decimal) -> Decimal:
        rounded = Context(self.digits + 1, ROUND_HALF_UP).plus(value)
        return rounded if rounded.adjusted() < 100 else Context(self.digits + 1, ROUND_DOWN).plus(value)

    def _parts(self, value: Decimal) -> tuple[str, int | None]:
        size = value.copy_abs()
        if self.mode == "FIX" and size.adjusted() < 10 and (not size or self.round(size)):
            places = min(self.digits, 9 - max(size.adjusted(), 0))
            return self._mantissa(size, places, bare=not self.digits and not self.grouping), None
        size = self._significant(size)
        exponent = size.adjusted() if size else 0
        extra = exponent % 3 if self.mode == "ENG" else 0
        mantissa = self._mantissa(EXACT.scaleb(size, extra - exponent), max(self.digits - extra, 0))
        return mantissa, exponent - extra

    def _mantissa(self, size: Decimal, places: int, bare: bool = False) -> str:
        digits = f"{_to_places(size, places):f}"
        return self.punctuate(digits if places or bare else digits + ".")
