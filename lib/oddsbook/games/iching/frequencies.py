"""How often each method gives each reading and each word, and how soon that tells two methods apart."""

import math
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from oddsbook.errors import OddsbookError, quoted, whole
from oddsbook.exact import Distribution, die
from oddsbook.exact.chances import Answer
from oddsbook.exact.distribution import as_distribution
from oddsbook.games.iching.hexagrams import CHANGING, VALUES, data_rows
from oddsbook.games.iching.methods import Method, line
from oddsbook.games.iching.readings import Reading, every_reading
from oddsbook.limits import MAX_ICHING_READINGS


def frequency(question: Callable[[Reading], Any], method: Method) -> Answer:
    """Return the chances of the answer to a question about a reading: a number, yes or no, a name or a tuple.

    >>> frequency(lambda reading: reading.relating is None, "coins").pmf(1)
    Fraction(729, 4096)
    >>> frequency(lambda reading: reading.primary.number, "yarrow").pmf(64)
    Fraction(1, 64)
    """
    one = line(method).weights()
    weights: Counter[Any] = Counter()
    for reading in every_reading():
        # The six lines are independent.
        if weight := math.prod(one.get(value, 0) for value in reading.lines):
            weights[question(reading)] += weight
    return die(weights)


def changing_lines(method: Method) -> Distribution:
    """Return the number of changing lines in a reading. With none there is no relating hexagram.

    >>> changing_lines("yarrow").pmf(0)
    Fraction(729, 4096)
    """
    return 6 @ as_distribution(line(method).map(lambda value: value in CHANGING))


def transitions(method: Method) -> dict[tuple[int, int], Fraction]:
    """Return the chance of each of the 64 × 64 pairs of King Wen numbers (primary, relating).

    A reading with no changing line counts on the diagonal, so the whole table adds up to 1.

    >>> transitions("yarrow")[1, 2], transitions("yarrow")[2, 1]
    (Fraction(729, 16777216), Fraction(1, 16777216))
    """
    pairs = frequency(lambda cast: (cast.primary.number, (cast.relating or cast.primary).number), method)
    return dict.fromkeys(product(range(1, 65), range(1, 65)), Fraction(0)) | dict(pairs.items())


class Word(NamedTuple):
    """A word of the text. Any of its three forms names it, the pinyin with or without tones."""

    chinese: str
    pinyin: str
    meaning: str

    def __str__(self) -> str:
        return f"{self.meaning} ({self.pinyin})"


WORDS = (
    Word("咎", "jiù", "blame"),
    Word("无咎", "wú jiù", "no blame"),
    Word("吉", "jí", "good fortune"),
    Word("凶", "xiōng", "misfortune"),
    Word("悔", "huǐ", "regret"),
    Word("吝", "lìn", "distress"),
    Word("厲", "lì", "danger"),
)


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.lower()).translate(str.maketrans("無厉", "无厲"))
    return "".join(filter(str.isalpha, letters))


def _find(word: Word | str) -> Word:
    for known in WORDS:
        if word == known or (isinstance(word, str) and _plain(word) in map(_plain, known)):
            return known
    raise OddsbookError(f"{quoted(word)} is not among the counted words: {', '.join(map(str, WORDS))}.")


@cache
def _counts(word: Word) -> dict[tuple[int, int], int]:
    rows = data_rows("word-counts.csv")
    return {(int(row["hexagram"]), int(row["position"])): int(row[word.chinese]) for row in rows}


def occurrences(word: Word | str) -> int:
    """Return how often a word occurs in the whole text, the judgments included.

    >>> occurrences("咎")
    100
    """
    return sum(_counts(_find(word)).values())


def lines_with(word: Word | str) -> frozenset[tuple[int, int]]:
    """Return the lines, of the 384, that hold a word, each as (King Wen number, position from the bottom).

    A line that says "no blame" holds "blame" too.

    >>> len(lines_with("blame")), len(lines_with("no blame")), (1, 3) in lines_with("danger")
    (91, 85, True)
    """
    return frozenset(place for place, count in _counts(_find(word)).items() if count and 1 <= place[1] <= 6)


def word_lines(word: Word | str, method: Method) -> Distribution:
    """Return how many of a reading's changing lines hold a word.

    Every changing line of the primary hexagram is read, and nothing else: no judgment, and no extra text
    when all six lines change.

    >>> word_lines("blame", "coins").mean()
    Fraction(91, 256)
    """
    holders = lines_with(word)

    def met(reading: Reading) -> int:
        number = reading.primary.number
        return sum((number, position) in holders for position in reading.changing)

    return as_distribution(frequency(met, method))


# Tallies further out than this, on any side, are left out of the sum.
_NEGLIGIBLE = 1e-14

_Chances = list[tuple[float, float]]


def _shared_lines(first: Method, second: Method) -> _Chances:
    """Return both chances of each line that both methods can cast. Any other line gives the method away."""
    one = line(first)
    other = line(second)
    pairs = [(float(one.pmf(value)), float(other.pmf(value))) for value in VALUES]
    return [pair for pair in pairs if min(pair) > 0]


def _blunder(pairs: _Chances, lines: int, truth: int) -> float:
    """Return the chance that method number `truth` casts a record which the other explains better.

    The four kinds of line, a to d, come in rising order of their evidence for the first method.
    """
    import numpy as np
    from scipy.stats import binom

    mass = sum(pair[truth] for pair in pairs)
    a, b, c, d = (pair[truth] / mass for pair in pairs)
    wa, wb, wc, wd = (math.log(one / other) for one, other in pairs)

    def likely(share: float) -> range:
        return range(int(binom.ppf(_NEGLIGIBLE, lines, share)), int(binom.isf(_NEGLIGIBLE, lines, share)) + 1)

    nb = np.array(likely(b))[:, None]
    nc = np.array(likely(c))
    chance = binom.pmf(nb, lines, b) * binom.pmf(nc, lines - nb, c / (a + c + d))
    rest = np.maximum(lines - nb - nc, 0)
    # The evidence for the first method grows with the count of the last kind of line. Here it passes zero.
    turn = np.floor(-(nb * wb + nc * wc + rest * wa) / (wd - wa))
    wrong = (binom.sf if truth else binom.cdf)(turn, rest, d / (a + d))
    return float(mass**lines * (chance * wrong).sum())


def _wrong_guess(pairs: _Chances, readings: int) -> float:
    lines = 6 * readings
    pairs = sorted(pairs, key=lambda pair: pair[0] / pair[1])
    if not pairs:
        return 0.0
    if math.isclose(pairs[0][0] / pairs[0][1], pairs[-1][0] / pairs[-1][1], rel_tol=1e-15):
        return min(map(math.fsum, zip(*pairs, strict=True))) ** lines / 2
    while len(pairs) < 4:  # Two halves of one kind of line carry the same evidence as the whole.
        pairs[:1] = [(pairs[0][0] / 2, pairs[0][1] / 2)] * 2
    return (_blunder(pairs, lines, 0) + _blunder(pairs, lines, 1)) / 2


def wrong_guess(first: Method, second: Method, readings: int) -> float:
    """Return the chance that the best possible guess names the wrong method, after so many `readings`.

    The two methods are equally likely beforehand. The sum runs over the tallies of 6s, 7s, 8s and 9s in
    floating point, with an error below 1e-12.

    >>> round(wrong_guess("coins", "yarrow", 1), 4)
    0.3565
    """
    readings = whole(readings, "the number of readings", low=1, high=MAX_ICHING_READINGS)
    return _wrong_guess(_shared_lines(first, second), readings)


def readings_to_tell(first: Method, second: Method, confidence: float = 0.95) -> int:
    """Return the fewest readings after which the best guess between two methods is right with `confidence`.

    >>> readings_to_tell("coins", "yarrow")
    21
    """
    if not (hasattr(confidence, "__float__") and 0.5 < confidence <= 1 - 1e-9):
        raise OddsbookError(f"the confidence must lie between 0.5 and 0.999999999, not {quoted(confidence)}.")
    if line(first) == line(second):
        raise OddsbookError(
            "these two methods give every line the same chance, so no record tells them apart."
        )
    pairs = _shared_lines(first, second)

    def enough(readings: int) -> bool:
        return _wrong_guess(pairs, readings) <= 1 - confidence

    too_few = 0
    high = 1
    while not enough(high):
        if high == MAX_ICHING_READINGS:
            raise OddsbookError(
                f"these methods are so alike that it takes more than the limit of {MAX_ICHING_READINGS:,} "
                "readings. Ask for a lower confidence."
            )
        too_few = high
        high = min(2 * high, MAX_ICHING_READINGS)
    return bisect_left(range(high), True, lo=too_few + 1, key=enough)
