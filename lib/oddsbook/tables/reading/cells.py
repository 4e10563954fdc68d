"""What one cell says: a number as people write it (`1,234`, `0,5`, `12.5 %`, `1/6`), a heading or a label."""

import re
from collections.abc import Iterable
from decimal import Context, Decimal
from enum import Enum
from unicodedata import normalize

#: Outcomes and counts end up in 64-bit integers.
LARGEST = 2**63 - 1
ARITHMETIC = Context(prec=40, Emax=4 * 10**8, Emin=-4 * 10**8)

_GROUPED = r"[1-9]\d{0,2}(?:(?:,\d{3})++(?:\.\d++)?|(?:\.\d{3})++(?:,\d++)?|(?:[ ']\d{3})++(?:[.,]\d++)?)"
_PLAIN = r"(?:\d++(?:[.,]\d++|\.)?|[.,]\d++)(?:[eE][-+]?\d{1,8})?"
NUMBER = rf"[-+]?(?:\d++ ?/ ?0*+[1-9]\d*+|(?:{_GROUPED}(?!\d)|{_PLAIN})(?: ?%)?)"

# A number may be followed by its restatement: "1/6 or approximately 0.1667", "20 (16.7%)".
_CELL = re.compile(rf"({NUMBER})(?: ?(?:or [a-z. ]{{0,20}}|[=≈] ?){NUMBER}\.?| ?\([^()]*+\))?", re.ASCII)
_UNCLEAR = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
#: Invisible, and written before a name that would otherwise read as a number, a total or a comment.
NAME_MARK = "\u2060"
_LOOKALIKES = str.maketrans(
    {NAME_MARK: "'"}
    | {"−": "-", "–": "-", "’": "'", "⁄": "/", "\u200b": None, "\u200e": None, "\u200f": None}
    | dict.fromkeys("\xa0\u2009\u202f", "\u202f")
    | {0xFEE0 + code: chr(code) for code in range(0x21, 0x7F)}  # The full-width forms.
)
_GROUPING_SPACE = re.compile(r"(?<=\d)\u202f(?=\d{3}(?!\d))")


def tidy(text: str) -> str:
    """Replace typographic signs, spaces and digits with the plain ones."""
    if text.isascii():
        return text
    return _GROUPING_SPACE.sub("'", normalize("NFC", text).translate(_LOOKALIKES)).replace("\u202f", " ")


def is_number(cell: str) -> bool:
    """Say whether a cell holds a number, under either decimal mark."""
    return bool(numeral(cell))


def numeral(cell: str) -> str:
    """Return the number in a cell as it is written, without any restatement that follows it."""
    if cell.isdigit() and cell.isascii():
        return cell
    match = _CELL.fullmatch(cell)
    return match[1] if match else ""


def is_percentage(cell: str) -> bool:
    """Say whether the number in a cell carries a percent sign."""
    return numeral(cell).endswith("%")


def is_unclear(cell: str) -> bool:
    """Say whether a cell is like `1,234`, which is a thousand times more in some countries than in others."""
    return bool(_UNCLEAR.fullmatch(numeral(cell)))


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that a column shows, or None if no cell settles it.

    >>> decimal_mark(["1,234", "0,5"]), decimal_mark(["1,234", "1,234,567"]), decimal_mark(["1,234", "7"])
    (',', '.', None)
    """
    for cell in cells:
        marks = re.findall("[.,]", numeral(cell))
        if marks and not is_unclear(cell):
            only_groups = len(marks) > 1 and len(set(marks)) == 1
            return {".": ",", ",": "."}[marks[0]] if only_groups else marks[-1]
    return None


def value(cell: str, mark: str) -> Decimal | None:
    """Return the number in a cell, without its percent sign. `mark` decides only the unclear ones.

    >>> value("1.234", ","), value("12,5 %", "."), value("1/8 or about 0.13", "."), value("six", ".")
    (Decimal('1234'), Decimal('12.5'), Decimal('0.125'), None)
    """
    written = numeral(cell)
    if not written:
        return None
    if written.isdigit():
        return ARITHMETIC.create_decimal(written)
    mark = decimal_mark([written]) or mark
    digits = re.sub(r"[ '%,]" if mark == "." else r"[ '%.]", "", written).replace(",", ".")
    top, _, bottom = digits.partition("/")
    number = ARITHMETIC.create_decimal(top)
    return ARITHMETIC.divide(number, ARITHMETIC.create_decimal(bottom)) if bottom else number


_THROW = "throw|roll|cast|toss|flip|wurf|lancer|tirada|worp|kast"


class Role(Enum):
    """What a column holds, with the words that say so in its heading. The first role that is found decides.

    Some words count only as the whole heading: "throws" is a count, but "throws of a d6" is not.
    """

    CUMULATIVE = r"cum(ul\w*)?|cdf|at (least|most)|running|or (more|less)|[≥≤<>]=?( [kxn])?$"
    #: Numbers that are neither throws nor their frequencies, such as a year or an expected count.
    ASIDE = (
        "expected|difference|error|residual|low|high|year|month|day|date|time|timestamp"
        "|session|notes?|comments?|seed|sides|modifier"
        # A pivot table's "Sum of Result" adds the faces up, and is no count. "Sum of dice" is a throw.
        "|^(sum|average|min|max) of (result|roll|throw|face|value|score|outcome)$"
    )
    PERCENT = "%|per ?cent(age)?s?|pct|prozent|pourcentage|porcentaje"
    SHARE = (
        r"shares?|prob(s|abilit\w+)?|chances?|p|pmf|proportions?|fractions?|rel(ative)?|anteil"
        "|wahrscheinlichkeit|probabilidad"
    )
    #: The number of each throw in a log.
    SERIAL = (
        f"({_THROW}|trial|turn|game) (#|no|nr|num|number|id)|trial|attempt|index|id|seq(uence)?|turn"
        "|round|game|versuch|^i$"
    )
    COUNT = (
        "counts?|times|tally|occurrences?|ways|(number|no|num|#) of(?! (spots|dots|pips))"
        "|how (many|often)|anzahl|effectifs?|aantal|antall|veces"
        "|^(n|f|(total )?(throws|rolls|casts|trials|hits|observed|observations))$"
    )
    #: Counts or shares: the numbers tell which.
    FREQUENCY = r"freq\w*|fréquence|frecuencia|häufigkeit|weights?"
    OUTCOME = (
        "outcome|value|face|side|result|total|sum|score|pips|spots|dots|rolled|thrown|die|dice|x|k"
        r"|\d*[do](\d+|f)|augenzahl|augen|ergebnis|wert|summe|r[eé]sultat|resultado|valeur|valor|cara"
    )
    #: "Roll" heads the outcomes in one table and the numbering in the next.
    ROLL = f"{_THROW}|#|no|nr|num|number"
    UNKNOWN = ".*"


AMOUNTS = (Role.COUNT, Role.FREQUENCY, Role.SHARE, Role.PERCENT)

_MOST_WORDS = 8

#: What a file may be said to hold.
KINDS = ("counts", "shares", "log", "digits")

#: The sides of a coin, by their words in lower case.
COIN = dict.fromkeys(("h", "head", "heads"), "H") | dict.fromkeys(("t", "tail", "tails"), "T")

_TOTAL = r"(?:grand )?(?:totals?|totaal|totale|sum|summe|gesamt|Σ)(?![^\W\d_])"
_STATISTIC = (
    "sub-?total|mean|average|avg|median|mode|minimum|maximum|count|sd|std(?:ev)?|variance|range"
    "|(?:high|low|larg|small)est|most common"
    r"|(?:min|max|n)(?![/'-]|\.? (?!roll|value|score|result|throw)(?-i:[A-Z]))"  # Not Min-jun or N. Smith.
)
_SUMMARY = re.compile(rf"(?i)\W*+(?:{_TOTAL}|(?:{_STATISTIC})\b)")

#: Whether a row with this label adds up the rows above it.
is_total = re.compile(rf"\W*+{_TOTAL}", re.IGNORECASE).match
#: Whether a row with this label gathers many outcomes, as "above 30" does.
is_tail = re.compile(r"(?i)(?:above|below|over|under|(?:more|less) than) -?\d++|others?|rest|more").fullmatch
#: Whether a cell starts a comment. A spreadsheet's errors start with # too.
is_comment = re.compile(r"#(?![A-Z/0]++[!?]|N/A)").match
#: Whether a cell that is no number was meant as one: `7+`, `1-3`, `six`, `n/a`.
is_spoilt = re.compile(
    r"(?i)(?:about |approx\.? |ca\.? )?"
    r"[-+<>≤≥=~(' ]*+\d++(?!d[f%])(?:[-./]\d++)?(?:[^\d\s]{0,2}| or \w++)"
    r"|[lIO?]|nan|n/?a|null|none|-?inf(?:inity)?|#[A-Z/0]++[!?]?"
    "|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty"
).fullmatch
#: Whether a heading, such as "Rolls", may list throws as well as count them.
is_plural = re.compile(r"(?i)(?:throw|roll|cast|result|value|outcome|face)s|observed").fullmatch
#: Whether a cell could be a run of throws with nothing between them.
is_run = re.compile(r"(?i)[0-9]+|[HT]+").fullmatch
is_coin = re.compile(r"(?i)heads?|tails?|[HT]+").fullmatch
is_date = re.compile(r"\d+[-/.]\d+[-/.]\d+").search
has_digit = re.compile(r"\d").search


def role(heading: str) -> Role:
    """Return what a heading says its column holds.

    >>> role("Throw no.").name, role("Times rolled").name, role("Share (%)").name
    ('SERIAL', 'COUNT', 'PERCENT')
    """
    heading = re.sub(r"^([A-Z][a-z]+) [KPX]\.?$", r"\1", heading)  # The P of "Ann P" is no chance.
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", heading)
    words = " ".join(re.findall(r"[^\W_]+|[%#]|[≥≤<>]=?", spaced.lower()))
    if words.count(" ") >= _MOST_WORDS:
        return Role.UNKNOWN
    return next(each for each in Role if re.search(rf"(?<!\S)(?:{each.value})(?!\S)", words))


def family(heading: str) -> str:
    """Say whether a heading names a "sum", a "result" or neither. Only columns of one family are pooled."""
    if any(map(is_total, heading.split())):
        return "sum"
    return "result" if re.fullmatch(r"(?i)(?:result|outcome|value|score|roll|face)s?\W*\d*", heading) else ""


def is_aside(label: str) -> bool:
    """Say whether a row with this label is a comment, a total, a mean or the like."""
    return bool(is_comment(label) or is_tail(label) or _SUMMARY.match(label))


def is_name(text: str, is_sure: bool) -> bool:
    """Say whether a cell names an outcome. Unless it `is_sure` to, it must not look like a slip or a note."""
    is_odd = is_tail(text) or is_spoilt(text) or text.count(" ") > 2
    is_other = not text or is_number(text) or is_comment(text) or (is_total(text) and text[0] != "'")
    return not (is_other or (is_odd and not is_sure))


def needs_mark(name: str) -> bool:
    """Say whether the name of an outcome would read back as something else. One such as "3" is its number."""
    return name.startswith("'") or not (is_name(name, is_sure=True) or re.fullmatch(r"-?\d*", name))


def name(text: str) -> str | tuple[int | str, ...]:
    """Return a name as it was before `write_table` wrote it.

    >>> name("'+1 shield"), name("(2, hit)")
    ('+1 shield', (2, 'hit'))
    """
    if not re.fullmatch(r"\([^()]*\)", text := text.removeprefix("'")):
        return text
    return tuple(int(part) if re.fullmatch(r"-?\d{1,99}", part) else part for part in text[1:-1].split(", "))
