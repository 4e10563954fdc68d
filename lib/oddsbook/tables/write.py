"""`format_table` and `write_table`: any table as CSV, AnyDice CSV, Markdown, LaTeX or Tcl wiki."""

import csv
import io
import math
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from pathlib import Path
from typing import IO, Any

from oddsbook._support.saving import checked_path, write_file
from oddsbook.display import full_fraction
from oddsbook.errors import OddsbookError, quoted
from oddsbook.exact import Distribution, die
from oddsbook.model import faces
from oddsbook.tables.reading.cells import NAME_MARK, needs_mark
from oddsbook.tables.shaping import as_rows, chances, named_columns

__all__ = ["FORMATS", "format_table", "write_table"]

FORMATS = ("csv", "anydice", "markdown", "latex", "wiki")

_SUFFIXES = {"csv": "csv", "md": "markdown", "markdown": "markdown", "tex": "latex", "wiki": "wiki"}
_READABLE_DIGITS = 6
_ANYDICE_DIGITS = 12
#: As many significant digits as a float has.
_ALL_DIGITS = 17


class Numeral(str):
    """A number already written out, as against a label that only looks like one."""


Rows = Sequence[Sequence[str]]

_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?%?|\(-?\d+(?:, -?\d+)+\)")  # Or a tuple of them.
# A spreadsheet would run these as formulas, or turn them into dates, times or other numbers.
_NOT_TEXT = re.compile(r"\s*+[=+\-@＝＋－＠].*|[\t\r\n].*|(?=.*\d)[\d\s/:.,eE()%+-]++", re.DOTALL)
_LATEX_TEXT = "textbackslash textasciitilde textasciicircum textbar textless textgreater textasciigrave"
_LATEX_MATH = (
    "geq leq neq approx equiv sim surd infty sum prod int in cap cup partial ell prime leftrightarrow"
)
_LATEX = (
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"\\{name}{{}}" for sign, name in zip("\\~^|<>`", _LATEX_TEXT.split(), strict=True)}
    | {sign: f"$\\{name}$" for sign, name in zip("≥≤≠≈≡∼√∞∑∏∫∈∩∪∂ℓ′↔", _LATEX_MATH.split(), strict=True)}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "−": "$-$", "λ": r"$\lambda$", "Λ": r"$\Lambda$"}
    | {NAME_MARK: r"\mbox{}"}
)
_GREEK = "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΥΦΨΩ"
# What LaTeX sets with no package: most accented Latin letters, and the signs that it has in text.
_LATEX_KNOWS = re.compile(r"[ -~¡-ª¬-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-ž–—‘’“”†•…‰€←→]")


def _decimal(value: Fraction | float, digits: int) -> Numeral:
    if isinstance(value, Fraction) and not 1e-300 < abs(value) < 1e300:
        context = Context(prec=digits, Emax=4 * 10**8, Emin=-4 * 10**8)
        return Numeral(f"{context.divide(Decimal(value.numerator), Decimal(value.denominator)):e}")
    return Numeral(repr(float(value)) if digits == _ALL_DIGITS else f"{float(value):.{digits}g}")


def _cell_text(value: Any, digits: int, exact: bool = False) -> str:
    """Return a value as text: a number to so many significant digits, and a missing one as nothing."""
    if isinstance(value, str | bool):
        return str(value)
    if isinstance(value, Integral | Decimal):
        return Numeral(value if isinstance(value, Decimal) else full_fraction(int(value)))
    if isinstance(value, Fraction):
        return Numeral(full_fraction(value)) if exact or value.denominator == 1 else _decimal(value, digits)
    if isinstance(value, Real):
        return "" if math.isnan(value) else _decimal(float(value), digits)
    return "" if value is None or str(value) in ("<NA>", "NaT") else faces.label(value)


def _spreadsheet_text(text: str) -> str:
    """Put an apostrophe before a label that a spreadsheet would not keep as text."""
    if text.startswith(NAME_MARK):
        return f"'{text[1:]}"
    if isinstance(text, Numeral) or _PLAIN_NUMBER.fullmatch(text) or not _NOT_TEXT.fullmatch(text):
        return text
    return f"'{text}"


def _csv(rows: Rows) -> str:
    file = io.StringIO()
    for row in rows:
        # Where semicolons or tabs part the cells, an unquoted label could start a formula in its middle.
        risky = any(";" in text or "\t" in text or "\r" in text for text in row)
        writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL if risky else csv.QUOTE_MINIMAL)
        writer.writerow(map(_spreadsheet_text, row))
    return file.getvalue()


def _escaped(rows: Rows, escape: Callable[[str], str]) -> list[list[str]]:
    return [[t if isinstance(t, Numeral) else escape(" ".join(t.split())) for t in row] for row in rows]


def _numeric_columns(rows: Rows) -> list[bool]:
    return [any(isinstance(text, Numeral) for text in column) for column in zip(*rows, strict=True)]


def _markdown(rows: Rows) -> str:
    cells = _escaped(rows, lambda text: re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text))
    widths = [min(max(3, *map(len, column)), 24) for column in zip(*cells, strict=True)]
    columns = list(zip(widths, _numeric_columns(rows), strict=True))
    cells.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in columns])
    pads = [f"{'>' if right else '<'}{width}" for width, right in columns]
    padded = (map(format, row, pads) for row in cells)
    return "".join(f"| {' | '.join(row)} |\n" for row in padded)


def _latex_sign(sign: str) -> str:
    """Write one character so that it compiles. Without XeTeX or LuaTeX, a rare one is shown by its code."""
    if sign in _GREEK:
        name = unicodedata.name(sign).split()[-1]
        return f"$\\{name.title() if sign.isupper() else name.lower()}$"
    if sign in _LATEX or _LATEX_KNOWS.match(sign):
        return _LATEX.get(sign, sign)
    if script := re.fullmatch(r"<(super|sub)> 00(3\d|[67].)", unicodedata.decomposition(sign)):
        return f"${'^' if script[1] == 'super' else '_'}{chr(int(script[2], 16))}$"
    return rf"{{\ifdefined\Umathcode {sign * sign.isprintable()}\else U+{ord(sign):04X}\fi}}"


def _latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(map(_latex_sign, unicodedata.normalize("NFC", text))))


def _latex(rows: Rows) -> str:
    cells = _escaped(rows, _latex_text)
    signed = ([f"${t}$" if isinstance(t, Numeral) and t[0] == "-" else t for t in row] for row in cells)
    header, *body = (" & ".join(row) + " \\\\\n" for row in signed)
    alignment = "".join("r" if right else "l" for right in _numeric_columns(rows))
    ruled = "\\hline\n".join(["", header, "".join(body), ""])
    return f"\\begin{{tabular}}{{{alignment}}}\n{ruled}\\end{{tabular}}\n"


def _wiki_text(text: str) -> str:
    """Write a label in the markup of the Tcler's Wiki, which doubles brackets and names the bar."""
    text = re.sub(r"(?<=['*<])(?=['*<])|(?<=:)(?=//)", "\u200b", text).replace("`", "``")
    return text.replace("[", "[[").replace("]", "]]").replace("|", "<<pipe>>")


def _wiki(rows: Rows) -> str:
    header, *body = (" | ".join(row) for row in _escaped(rows, _wiki_text))
    return f"%| {header} |%\n" + "".join(f"&| {row} |&\n" for row in body)


#: Each takes the header and the rows together, all of one length.
_RENDERERS = {"csv": _csv, "markdown": _markdown, "latex": _latex, "wiki": _wiki}


def _shares(name: Any, column: Any) -> dict[int, Fraction]:
    """Return counts as shares. Shares stay as they are, though a partial table's add up to less than 1."""
    amounts = {outcome: amount for outcome, amount in column.items() if _cell_text(amount, _ANYDICE_DIGITS)}
    is_whole = all(isinstance(k, Integral) and isinstance(v, Real) for k, v in amounts.items())
    if not (is_whole and all(0 <= v < math.inf for v in amounts.values()) and any(amounts.values())):
        raise OddsbookError(
            f"AnyDice's format holds whole outcomes with their counts or shares, unlike {quoted(name)}. "
            "Choose another format."
        )
    shares = {
        int(k): Fraction(v if isinstance(v, Fraction) else float(v)) for k, v in sorted(amounts.items())
    }
    total = sum(shares.values())
    is_counts = total > 1.1 or all(isinstance(v, Rational) and v.denominator == 1 for v in amounts.values())
    return {outcome: share / total for outcome, share in shares.items()} if is_counts else shares


def _output(name: Any, column: Any) -> str:
    if isinstance(column, Distribution):
        shares = chances(column)
        law = column
    else:
        shares = _shares(name, column)
        law = die(shares)
    outcomes = [outcome for outcome in shares if not isinstance(outcome, str)]
    title = _spreadsheet_text(" ".join(str(name).split())).replace('"', '""')
    summary = (_cell_text(value, _ALL_DIGITS) for value in (law.mean(), law.std(), outcomes[0], outcomes[-1]))
    lines = [f"{outcome},{_cell_text(100 * share, _ANYDICE_DIGITS)}" for outcome, share in shares.items()]
    return "\n".join([f'"{title}",{",".join(summary)}', "#,%", *lines, ""])


def _anydice_text(table: Any, header: Sequence[Any] | None, label: str | None) -> str:
    """Return each column of a table as one output."""
    columns = named_columns(table, "output 1" if label is None else label)
    if columns is None:
        (first, *names), *rows = as_rows(table, header, label)
        columns = {name: {row[0]: row[at] for row in rows} for at, name in enumerate(names, 1)} or {first: {}}
    return "\n".join(_output(name, column) for name, column in columns.items())


def format_table(
    table: Any,
    format: str = "csv",
    *,
    header: Sequence[Any] | None = None,
    label: str | None = None,
    exact: bool = False,
) -> str:
    r"""Return a table as text in one of `FORMATS`.

    `table` is a Distribution, a Chances, a Run, a Series, a dict of outcomes, a dict of any of those by
    label, a DataFrame, or rows with a `header`.
    `label` heads a lone column. Fractions are written as decimals unless `exact`.
    An endless die stops where a millionth is left, and last rows such as "above 45" give what that is.

    >>> print(format_table([("2d6|3", 1 / 8)], "markdown", header=["Dice", "Chance"]))
    | Dice   | Chance |
    | ------ | -----: |
    | 2d6\|3 |  0.125 |
    """
    if not isinstance(format, str) or format.lower() not in FORMATS:
        raise OddsbookError(f"there is no format {quoted(format)}. Choose from {', '.join(FORMATS)}.")
    format = format.lower()
    if format == "anydice":
        return _anydice_text(table, header, label)
    digits = _ALL_DIGITS if format == "csv" else _READABLE_DIGITS
    rows = [[_cell_text(value, digits, exact) for value in row] for row in as_rows(table, header, label)]
    if rows[0][0] == "outcome":
        for row in rows[1:]:
            if not isinstance(row[0], Numeral) and needs_mark(row[0]):
                row[0] = NAME_MARK + row[0]
    return _RENDERERS[format](rows)


def write_table(
    table: Any,
    path: str | os.PathLike[str] | IO[Any],
    format: str | None = None,
    *,
    header: Sequence[Any] | None = None,
    label: str | None = None,
    exact: bool = False,
) -> None:
    r"""Write a table, as `format_table` gives it, to a path or an open file. An existing file is replaced.

    Without `format`, the name decides: .csv, .md, .tex or .wiki.

    >>> file = io.StringIO()
    >>> write_table({1: 20, 2: 17}, file, "wiki")
    >>> file.getvalue()
    '%| outcome | count |%\n&| 1 | 20 |&\n&| 2 | 17 |&\n'
    """
    place = None if hasattr(path, "write") else checked_path(path, "write_table takes the table first")
    if format is None:
        format = _SUFFIXES.get(place.suffix[1:].lower()) if place else "csv"
    if format is None:
        raise OddsbookError(
            f"the name {quoted(str(path))} does not tell the format. End it in .csv, .md, .tex or .wiki, "
            f"or give format= as one of {', '.join(FORMATS)}."
        )
    text = format_table(table, format, header=header, label=label, exact=exact)
    # Without the byte-order mark, Excel reads a CSV file in the local code page.
    marked = format.lower() in ("csv", "anydice") and not text.isascii()
    data = text.encode("utf-8-sig" if marked else "utf-8", "replace")
    if isinstance(path, str | os.PathLike):
        return write_file(Path(path), data)
    try:
        path.write(data if isinstance(path, io.RawIOBase | io.BufferedIOBase) else text)
    except (OSError, ValueError) as error:
        raise OddsbookError(f"the table cannot be written to this open file: {error}.") from None
