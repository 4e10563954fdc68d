"""Holding published figures against computed ones. Each verdict follows from the comparison."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import cycle, zip_longest
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from scipy.stats import binomtest, norm

from oddsbook._support.textfile import Source, read_text
from oddsbook.errors import OddsbookError, is_iterable, quoted
from oddsbook.exact import Distribution
from oddsbook.goodness_of_fit import Fit

__all__ = ["Audit"]

RIGHT = "right"
SAMPLED = "right within sampling error"
WRONG = "wrong"
#: Among some twenty fair samples, one p-value below 0.05 is to be expected.
ALARM = 0.01
_TESTS = ("equal", "about", "float", "within", "sample")
_TOLERANCES = {"about": (Fraction(1, 10), "within a tenth"), "float": (Fraction(1, 10**9), "to nine digits")}
_SIGNS = {RIGHT: "✓", SAMPLED: "≈", WRONG: "✗"}
_MOST_SHOWN = 6
_MOST_PLACES = 30
_UNDER_HALF = Fraction(499, 1000)
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)")
_EITHER_MARK = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![\d.,]| ?%)")
_FIGURE = re.compile(r"(?:([1-9]\d*) in (?=[0.]*[1-9]))?([-+]?\d*\.?\d+(?:[eE][-+]?\d\d?)?)(%|/[1-9]\d*)?")
_TRIALS = re.compile(r"[1-9]\d*(,\d{3})*(\.0)?|[1-9](\.\d+)?[eE]\+?0?\d")
_HEADINGS = re.compile(r"(?im)^(?=.*\bkey\W*?([,;\t]|$))(?=.*\bpublished\W*?([,;\t]|$))")
_AS_TEXT = str.maketrans({"|": r"\|", "<": "&lt;", "$": r"\$", "*": r"\*", "[": "&#91;", "\n": " "})


class Claim(NamedTuple):
    """A row of `data/audit/claims.csv`, whose README explains the columns."""

    key: str
    source: str = ""
    claim: str = ""
    published: str = ""
    test: str = "equal"
    trials: str = ""
    study: str = ""
    note: str = ""
    section: str = ""


class Finding(NamedTuple):
    """A claim with our value as text, the verdict, what that rests on, and the published value as shown."""

    claim: Claim
    ours: str
    verdict: str
    reason: str
    published: str


class Printed(NamedTuple):
    """A published figure. Its digits may follow the 1 of "1 in 6", or have the unit "%" or "/36"."""

    times: str
    digits: str
    unit: str

    def __str__(self) -> str:
        return (f"{self.times} in " if self.times else "") + self.digits + self.unit

    @property
    def scale(self) -> int:
        return 100 if self.unit == "%" else int(self.unit[1:] or 1)

    @property
    def value(self) -> Fraction:
        return self._value_of(Fraction(self.digits))

    @property
    def places(self) -> int:
        return -int(Decimal(self.digits).as_tuple().exponent)

    @property
    def is_exact(self) -> bool:
        """A fraction or a whole number is exact. A decimal, a percentage or "1 in 6" may be rounded."""
        return not (self.places or self.times or self.unit == "%")

    def _digits_of(self, value: Fraction) -> Fraction:
        return int(self.times) / value if self.times and value else value * self.scale

    def _value_of(self, digits: Fraction) -> Fraction:
        return int(self.times) / digits if self.times else digits / self.scale

    def gap(self, value: Fraction) -> Fraction:
        """Return how much further from 0 the value lies, in units of the last digit."""
        gap = (self._digits_of(value) - Fraction(self.digits)) * Fraction(10) ** self.places
        return -gap if self.digits[0] == "-" else gap

    def agrees(self, value: Fraction) -> bool:
        """Is this the value, rounded or cut off if it may be?"""
        return not self.gap(value) if self.is_exact else -0.5 <= self.gap(value) < 1

    def nearest(self, value: Fraction) -> Fraction:
        """Of all that would be rounded to this figure, return what is nearest to the value."""
        digits = Fraction(self.digits)
        slack = 0 if self.is_exact else _UNDER_HALF / Fraction(10) ** self.places
        return self._value_of(min(max(self._digits_of(value), digits - slack), digits + slack))

    def like(self, value: Fraction, more: int = 0) -> str:
        """Write a value in this manner, to `more` further places, and to enough to show that it differs."""
        digits = self._digits_of(value)
        if value.denominator == 1 and self.unit != "%":
            return str(value)
        if self.is_exact and digits.denominator > 1:
            if self.unit and value.denominator < 100:
                return str(value)
            differ = (n for n in range(3, _MOST_PLACES) if round(value, n) != round(self.value, n))
            return _decimal(value, next(differ, _MOST_PLACES))
        return str(self._replace(digits=_decimal(digits, 0 if self.is_exact else self.places + more)))


def _decimal(value: Fraction, places: int) -> str:
    return f"{Decimal(f'{round(value * Fraction(10) ** places)}E{-places}'):f}"


def _figures(text: str, count: int | None = None) -> list[Printed]:
    """Read figures as people print them. A comma before three digits groups them; another is a point."""
    plain = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), " ".join(text.lower().split()))
    plain = re.sub(r" (?=[%/])|(?<=/) ", "", plain.replace(", ", " ")).replace(",", ".").replace("−", "-")
    figures = [Printed(*parts) for parts in _FIGURE.findall(plain)]
    if not plain or " ".join(map(str, figures)) != plain or len(figures) not in (1, count):
        wanted = f"one figure or {count}" if count and count > 1 else "one figure"
        raise OddsbookError(f"{quoted(text)} should be {wanted}, written as 1,296 or 16.7% or 1/6 or 1 in 6.")
    return figures


def _exact(value: Any) -> Fraction:
    """A float stands for the simple fraction that gives it, such as 1/3, or else for its digits."""
    try:
        exact = Fraction(str(value))
        simple = exact.limit_denominator(10**6)
        return simple if isinstance(value, float) and float(simple) == value else exact
    except ValueError:
        raise OddsbookError(f"our value must be a number, words or a truth, not {quoted(value)}.") from None


def _listed(figures: Iterable[object], shorten: bool) -> str:
    texts = [re.sub(r"(\.\d{6})\d+", r"\1…", str(each)) if shorten else str(each) for each in figures]
    return ", ".join(texts if len(texts) <= _MOST_SHOWN else [*texts[:2], "…", texts[-1]])


def _sampled(claim: Claim, ours: Any) -> tuple[str, float]:
    """Return our value as text, and the p-value of the published one."""
    if isinstance(ours, Fit):
        return "fits" if ours.p_value >= ALARM else "does not fit", ours.p_value
    if not _TRIALS.fullmatch(claim.trials):
        raise OddsbookError(f"the column trials needs the throws, such as 10000, not {quoted(claim.trials)}.")
    (printed,) = _figures(claim.published)
    trials = int(Fraction(claim.trials.replace(",", "")))
    if isinstance(ours, Distribution):
        mean = ours.mean()
        gap = abs(printed.nearest(mean) - mean)
        error = ours.std() / math.sqrt(trials)
        return printed.like(mean), 2 * norm.sf(gap / error) if error else float(not gap)
    chance = _exact(ours)
    if not (0 <= chance <= 1 and 0 <= printed.value <= 1):
        raise OddsbookError("a share and its chance lie from 0 to 1. For a mean, give the distribution.")
    hits = round(printed.nearest(chance) * trials)
    return printed.like(chance), binomtest(hits, trials, float(chance)).pvalue


def _finding(claim: Claim, ours: str, holds: bool, reason: str = "") -> Finding:
    """Return the finding that a claim is right, perhaps for a `reason`, or else that it is wrong."""
    return Finding(claim, ours, RIGHT if holds else WRONG, reason if holds else "", claim.published)


def _as_truth(claim: Claim, ours: bool) -> Finding:
    published = _TRUTHS.get(claim.published.lower())
    if published is None:
        raise OddsbookError(
            f"our value is a truth, so what is published is yes or no, not {quoted(claim.published)}."
        )
    return _finding(claim, "yes" if ours else "no", published == ours)


def _as_range(claim: Claim, low: Fraction, high: Fraction) -> Finding:
    ends = claim.published.split(" to ")
    if len(ends) != 2:
        raise OddsbookError(f"a range is written as 10% to 15%, not {quoted(claim.published)}.")
    (bottom,), (top,) = map(_figures, ends)
    if top.unit == "%" and not (bottom.unit or bottom.times):
        bottom = bottom._replace(unit="%")
    shown = dict.fromkeys(bottom.like(value, 1) for value in (low, high))
    first, last = sorted([bottom.value, top.value])
    return _finding(claim, " to ".join(shown), first <= low <= high <= last, "inside the range")


def _as_figures(claim: Claim, values: list[Fraction]) -> Finding:
    figures = _figures(claim.published, len(values))
    pairs = list(zip(cycle(figures), values))
    if claim.test == "equal":
        holds = all(printed.agrees(value) for printed, value in pairs)
        reason = (
            "cut off and not rounded" if any(printed.gap(value) > 0.5 for printed, value in pairs) else ""
        )
    else:
        tolerance, reason = _TOLERANCES[claim.test]
        holds = all(abs(value - printed.value) <= tolerance * abs(printed.value) for printed, value in pairs)
    more = {"about": 1, "float": 0 if holds else 9}.get(claim.test, 0)
    shorten = holds and claim.test == "float"
    shown = _listed((printed.like(value, more) for printed, value in pairs), shorten)
    return _finding(claim, shown, holds, reason)._replace(published=_listed(figures, shorten))


def judge(claim: Claim, ours: Any) -> Finding:
    """Compare a claim with our value: a number or a list of them, words, a truth, or for a sample its law.

    >>> judge(Claim("eight", "", "3d6 makes 8", "0.0977", "equal"), Fraction(21, 216))[1:3]
    ('0.0972', 'wrong')
    """
    claim = claim._replace(test=claim.test.lower())
    try:
        if claim.test not in _TESTS:
            raise OddsbookError(f"its test must be one of {', '.join(_TESTS)}, not {quoted(claim.test)}.")
        if claim.test == "sample":
            shown, p = _sampled(claim, ours)
            return Finding(claim, shown, SAMPLED if p >= ALARM else WRONG, f"p = {p:.2f}", claim.published)
        if isinstance(ours, str):
            return _finding(claim, ours, ours.casefold().split() == claim.published.casefold().split())
        if isinstance(ours, bool | np.bool_):
            return _as_truth(claim, bool(ours))
        if isinstance(ours, Mapping):
            raise OddsbookError("give our values as a list, in the order of the published ones.")
        values = [_exact(value) for value in (ours if is_iterable(ours) else [ours])]
        if not values:
            raise OddsbookError("there is no value to hold it against.")
        if claim.test == "within":
            return _as_range(claim, min(values), max(values))
        return _as_figures(claim, values)
    except ValueError as error:
        raise OddsbookError(f"the claim {claim.key!r} cannot be judged: {error}") from None


def _followed(text: str, mark: str, more: str) -> str:
    """Return `text`, then `mark` and `more` if there is more."""
    return text + mark + more if more else text


@dataclass(frozen=True)
class Verdicts:
    """Findings, which show in a notebook as a table with links to the sections that compute them."""

    findings: list[Finding]

    def __repr__(self) -> str:
        return "\n".join(
            f"{_SIGNS[verdict]} {claim.claim}: published {published}; ours {ours}; "
            + _followed(verdict, ", ", reason)
            for claim, ours, verdict, reason, published in self.findings
        )

    def _repr_markdown_(self) -> str:
        lines = ["| Claim | Published | Ours | Verdict | Study |", "| :-- | :-- | :-- | :-- | :-- |"]
        for claim, ours, verdict, reason, published in self.findings:
            words = _followed(verdict, ", ", reason)
            words = f"{_SIGNS[verdict]}&nbsp;{f'**{words}**' if verdict == WRONG else words}"
            *texts, note = (text.translate(_AS_TEXT) for text in (claim.claim, published, ours, claim.note))
            # JupyterLab does not decode an anchor, so a heading's punctuation is left as it is.
            anchor = quote(claim.section.replace(" ", "-"), safe=":?,'")
            study = quote(claim.study)
            target = _followed(f"{study}.ipynb", "#", anchor)
            link = f"[{study.partition('-')[0]}]({target})"
            cells = [*texts, _followed(words, ". ", note), link if study else ""]
            lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines)


class Audit:
    """The claims in a CSV file, and the findings so far. A blank `test` is "equal"."""

    def __init__(self, path: Source) -> None:
        text = read_text(path, "list of claims")
        headings = _HEADINGS.search(text)  # A title may stand above them.
        start = headings.start() if headings else 0
        mark = max(",;\t", key=text[start:].partition("\n")[0].count)
        lines = io.StringIO("\n" * text.count("\n", 0, start) + text[start:])
        rows = csv.reader(lines, delimiter=mark, skipinitialspace=True)
        columns = [name.strip().lower() for name in next(filter(None, rows), [])]
        if not {"key", "published"} <= set(columns) <= {"", *Claim._fields}:
            raise OddsbookError(
                f"a list of claims has a line that names its columns, not {quoted(columns)}. "
                f"It needs key and published, and may have any of {', '.join(Claim._fields)}."
            )
        self.claims: dict[str, Claim] = {}
        self.findings: dict[str, Finding] = {}
        for row in rows:
            named = zip_longest(columns, map(str.strip, row), fillvalue="")
            cells = {name: cell for name, cell in named if cell}
            if "" in cells or (cells and cells.get("key") in (None, *self.claims)):
                raise OddsbookError(
                    f"line {rows.line_num} of the claims needs a key of its own, and a heading over each "
                    'cell. Put quotes round a cell that holds a comma, as in "1,296".'
                )
            if mark == ";" and (doubtful := _EITHER_MARK.search(cells.get("published", ""))):
                raise OddsbookError(
                    f"line {rows.line_num} of the claims has {doubtful[0]}, which beside semicolons could be "
                    "a decimal or thousands. Write thousands with no mark, or a decimal as in 2718e-3."
                )
            if cells:
                self.claims[cells["key"]] = Claim(**cells)

    def check(self, **ours: Any) -> Verdicts:
        """Judge the claims whose keys are given against our values, and keep the findings."""
        if unknown := sorted(ours.keys() - self.claims.keys()):
            raise OddsbookError(f"there is no claim with the key {unknown[0]!r}. Add its row to the file.")
        self.findings |= {key: judge(self.claims[key], value) for key, value in ours.items()}
        return Verdicts([self.findings[key] for key in ours])

    def tally(self) -> Mapping[str, Counter[str]]:
        """Count each source's verdicts. Every claim must have been checked."""
        if unchecked := [key for key in self.claims if key not in self.findings]:
            raise OddsbookError(f"{len(unchecked)} claims have not been checked, the first {unchecked[0]!r}.")
        tally = {claim.source: Counter(dict.fromkeys(_SIGNS, 0)) for claim in self.claims.values()}
        for finding in self.findings.values():
            tally[finding.claim.source][finding.verdict] += 1
        return tally
