"""The keys: where they lie, what is printed on them, and how they build up a number or an argument."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

from oddsbook.errors import OddsbookError, as_text, quoted
from oddsbook.hp41.formats import DisplayFormat, with_exponent
from oddsbook.hp41.instructions import FORMS, STACK_NAMES, Takes, known_name
from oddsbook.hp41.lines import NAME_LENGTH, number_parts


class Key(NamedTuple):
    """A key's function and its shifted one; in Alpha mode, its character and its shifted one."""

    name: str
    shifted: str = ""
    letter: str = ""
    shifted_letter: str = ""


def _row(*keys: str) -> tuple[Key, ...]:
    return tuple(Key(*key.split("|")) for key in keys)


MODE_KEYS = _row("ON", "USER", "PRGM", "ALPHA")
ROWS = (
    _row("Σ+|Σ-|A|a", "1/X|Y^X|B|b", "SQRT|X^2|C|c", "LOG|10^X|D|d", "LN|E^X|E|e"),
    _row("X<>Y|CLΣ|F|Σ", "RDN|%|G|%", "SIN|ASIN|H|≠", "COS|ACOS|I|<", "TAN|ATAN|J|>"),
    _row("SHIFT", "XEQ|ASN|K|APPEND", "STO|LBL|L|ASTO", "RCL|GTO|M|ARCL", "SST|BST|SST|BST"),
    _row("ENTER|CATALOG|N|^", "CHS|ISG|O|∡", "EEX|RTN|P|$", "←|CLX|←|CLA"),
    _row("-|X=Y?|Q|-", "7|SF|R|7", "8|CF|S|8", "9|FS?|T|9"),
    _row("+|X<=Y?|U|+", "4|BEEP|V|4", "5|P-R|W|5", "6|R-P|X|6"),
    _row("*|X>Y?|Y|*", "1|FIX|Z|1", "2|SCI|=|2", "3|ENG|?|3"),
    _row("/|X=0?|:|/", "0|PI| |0", ".|LASTX|,|.", "R/S|VIEW|R/S|AVIEW"),
)
KEYS = {key.name: key for row in (MODE_KEYS, *ROWS) for key in row}
#: The keys that run the local labels A to J in USER mode, and stand for 01 to 10 at a prompt.
TOP_KEYS = ROWS[0] + ROWS[1]

_SHIFT = KEYS["SHIFT"]
_CHARACTERS: dict[str, tuple[Key, ...]] = {key.letter: (key,) for key in KEYS.values() if key.letter}
_CHARACTERS |= {key.shifted_letter: (_SHIFT, key) for key in KEYS.values() if key.shifted_letter}
_FUNCTIONS: dict[str, tuple[Key, ...]] = {key.shifted: (_SHIFT, key) for key in KEYS.values() if key.shifted}
_FUNCTIONS |= {name: (key,) for name, key in KEYS.items()}
_OTHER_NAMES = {"<-": "←", "BACKSPACE": "←", "STOP": "R/S", "RS": "R/S", "CAT": "CATALOG"}


def for_character(character: str) -> tuple[Key, ...]:
    """Return the keys that type a character in Alpha mode."""
    if character not in _CHARACTERS or character == "←":
        raise OddsbookError(
            f"no key types {quoted(character)}. Alpha mode has A to Z, a to e, digits and a few signs."
        )
    return _CHARACTERS[character]


def named(name: str) -> tuple[Key, ...]:
    """Return the key with that function or Alpha legend, after the shift key where it needs that.

    >>> [key.name for key in named("C") + named("fix")]
    ['SQRT', 'SHIFT', '1']
    """
    text = as_text(name)
    spelt = known_name(text) or text.upper()
    found = _FUNCTIONS.get(_OTHER_NAMES.get(spelt, spelt))
    found = found or _CHARACTERS.get(text) or _CHARACTERS.get(text.upper())
    if found is None:
        other = "xeq" if known_name(text) else "key_in for a number or a word, or xeq"
        raise OddsbookError(
            f"there is no key {quoted(name)}. Keys go by their legends, such as R/S, ENTER, STO, 7 or A. "
            f"Use {other} for a function that has no key."
        )
    return found


DIGIT_KEYS = frozenset("0123456789.") | {"EEX"}
#: The functions that cannot be programmed, and the digits that each prompts for.
COMMANDS = {"SIZE": 3, "CATALOG": 1, "ASN": 0, "CLP": 0}


_KEYABLE = re.compile(
    r"""
    -?\d{1,10}
    | -?(?=.{1,11}$)\d{0,9}\.\d*        # Ten digits at most, and no point after the tenth.
    | -?\d{0,8}(\.\d*)?E-?\d{0,2}       # More whole digits leave no room for an exponent.
    """,
    re.VERBOSE,
)


def edited_number(keys: str, name: str) -> str:
    """Return a number's keystrokes after a digit, the point, EEX, CHS or ←. All deleted, they are "".

    >>> edited_number("1.5E3", "CHS"), edited_number("-0.", "EEX"), edited_number("1.5", ".")
    ('1.5E-3', '-1E', '1.5')
    """
    if name == "←":
        return "" if keys[:-1] == "-" else keys[:-1]
    if name == "CHS":
        before, mark, last = keys.rpartition("E")
        return before + mark + f"-{last}".removeprefix("--")
    longer = keys + ("E" if name == "EEX" else name)
    if not _KEYABLE.fullmatch(longer):
        return keys
    return re.sub(r"^(-?)[0.]*E", r"\g<1>1E", longer)  # EEX makes a mantissa of 0 into 1.


def shown_number(keys: str, setting: DisplayFormat) -> str:
    """Return a number that is being keyed as the display has it, with a cursor while there is room."""
    sign, mantissa, exponent_sign, exponent = number_parts(keys)
    signed = sign.ljust(1) + setting.punctuate(mantissa)
    if "E" in keys:
        return with_exponent(signed, exponent_sign.ljust(1) + (exponent + "_")[:2])
    return signed + "_" if len(mantissa.replace(".", "")) < 10 else signed


@dataclass
class Prompt:
    """A function that waits for its argument. `done` is set once it has it all.

    `dot` is the point key: a stack register follows, or for GTO a line number. `name` is None outside Alpha.
    """

    function: str
    indirect: bool = False
    dot: bool = False
    digits: str = ""
    name: str | None = None
    spelling: bool = False
    done: bool = False

    @property
    def _takes(self) -> Container[Takes]:
        return FORMS.get(self.function, ())

    @property
    def _width(self) -> int:
        if self.function in COMMANDS:
            return COMMANDS[self.function]
        if self.indirect:
            return 2
        return 3 if self.dot else 1 if Takes.DIGIT in self._takes else 2

    @property
    def wants_stack(self) -> bool:
        return self.dot and (self.indirect or Takes.REGISTER in self._takes)

    @property
    def wants_key(self) -> bool:
        """Is this ASN, with its name spelt?"""
        return self.function == "ASN" and self.name is not None and not self.spelling

    @property
    def is_blank(self) -> bool:
        return self == Prompt(self.function)

    def shift(self) -> bool:
        """Take the shift key as IND, and return whether it was."""
        if self.is_blank and self.function not in (*COMMANDS, "LBL"):
            self.indirect = True
            return True
        return False

    def press(self, key: Key, shifted: bool) -> None:
        """Take a key. One that has no meaning here is ignored."""
        if key.name == "←":
            self._delete()
        elif key.name == "ALPHA":
            self._alpha()
        elif self.spelling:
            character = key.shifted_letter if shifted else key.letter
            if len(character) == 1:
                self.name = f"{self.name}{character}"[:NAME_LENGTH]
        elif self.wants_stack:
            if key.letter and key.letter in STACK_NAMES:
                self.digits = key.letter
                self.done = True
        elif self.function == "STO" and self.is_blank and key.name in ("+", "-", "*", "/"):
            self.function = "ST" + key.name
        elif key.name == "." and not self.digits:
            self.done = self.dot  # GTO . .
            self.dot = self.indirect or Takes.REGISTER in self._takes or self.function == "GTO"
        elif self._width and (key.name.isdigit() or (key in TOP_KEYS and not self.digits)):
            shortcut = "" if key.name.isdigit() else f"{TOP_KEYS.index(key) + 1:03d}"[-self._width :]
            self.digits += shortcut or key.name
            self.done = len(self.digits) == self._width

    def _alpha(self) -> None:
        if self.spelling:
            self.spelling = False
            if self.name or self.function in COMMANDS:
                self.done = self.function != "ASN"
            else:
                self.name = None
        elif self.is_blank and (Takes.NAME in self._takes or not self._width):
            self.name = ""
            self.spelling = True

    def _delete(self) -> None:
        if self.name:
            self.name = self.name[:-1]
        elif self.digits:
            self.digits = self.digits[:-1]
        elif self.dot:
            self.dot = False
        else:
            self.indirect = False
            self.name = None
            self.spelling = False

    def shown(self) -> str:
        head = "CAT" if self.function == "CATALOG" else self.function
        head += " IND " if self.indirect else " "
        if self.name is not None:
            return head + self.name + ("_" if self.spelling else " _")
        if self.wants_stack:
            return head + "ST _"
        return head + ("." if self.dot else "") + self.digits.ljust(max(self._width, 1), "_")
