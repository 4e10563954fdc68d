"""Decks and bags: cards are drawn without replacement, so a hand is a pool whose dice are not independent."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from math import comb, gcd
from typing import Any, overload

from flint import fmpz

from oddsbook.errors import OddsbookError, OutOfReach, is_iterable, quoted, whole
from oddsbook.exact import timings
from oddsbook.exact.chances import Answer, mixture
from oddsbook.exact.constructors import counted
from oddsbook.exact.cost import check_size, selections
from oddsbook.exact.distribution import Distribution, as_distribution
from oddsbook.exact.pools.pool import Pool
from oddsbook.exact.pools.sweep import Cards
from oddsbook.limits import MAX_BITS, MAX_DECK_CARDS, MAX_LISTED_DEALS, MAX_LISTED_DICE, MAX_SECONDS
from oddsbook.model.faces import as_outcome, in_order
from oddsbook.model.one_deal import follows_hands
from oddsbook.model.picking import as_list

Copies = Sequence[tuple[Any, int]]
"""Each card, lowest first, with its copies."""


class Deck:
    """Cards in a random order, or tokens in a bag. Make one with `deck`.

    It is immutable and hashable, so it can be the state of a `Rule`. `len` counts its cards, `list`
    gives them one by one, and `cards` gives each with its copies. `+` makes one deck of two.
    """

    def __init__(self, copies: dict[Any, int]) -> None:
        self._copies = copies  # In rising order. A card that has run out stays, so that its name is known.
        self.cards: Copies = tuple([pair for pair in copies.items() if pair[1]])

    def __len__(self) -> int:
        return sum(self._copies.values())

    def __iter__(self) -> Iterator[Any]:
        return Counter(self._copies).elements()

    def __add__(self, other: "Deck") -> "Deck":
        if not isinstance(other, Deck):
            raise OddsbookError(
                f"only a deck can be added to a deck, not {quoted(other)}. Write deck([...])."
            )
        copies = Counter(self._copies)
        copies.update(other._copies)
        return deck(copies)

    def __contains__(self, card: object) -> bool:
        return bool(self._copies.get(as_outcome(card, "a card")))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Deck) and self.cards == other.cards

    def __hash__(self) -> int:
        return hash(self.cards)

    def __repr__(self) -> str:
        return f"<Deck of {len(self):,}: {quoted(dict(self.cards))}>"

    def top(self) -> Answer:
        """Return the next card, as a die."""
        if not self.cards:
            raise OddsbookError("this deck is empty, so it has no top card. Stop when len(deck) is 0.")
        return mixture(self._copies)

    def without(self, card: Hashable, *more: Hashable) -> "Deck":
        """Return the deck with one copy of `card` taken out, and one of each of `more`."""
        left = dict(self._copies)
        for each in (card, *more):
            if not left.get(as_outcome(each, "a card")):
                raise OddsbookError(f"the card {quoted(each)} is not in the deck, {Deck(left)!r}.")
            left[each] -= 1
        return Deck(left)

    @overload
    def deal(self, size: int, /) -> Pool: ...

    @overload
    def deal(self, first: int, second: int, /, *sizes: int) -> tuple[Pool, ...]: ...

    def deal(self, *sizes: int) -> Pool | tuple[Pool, ...]:
        """Return a hand of so many cards, as a `Pool`; or for several sizes, a tuple of hands.

        Each call is a new shuffle. Hands of one call share no card when they go to `apply`, `fold` or
        `simulate` together. Their own sums and counts are right for each alone, but not taken together.

        >>> deck({"land": 24, "spell": 36}).deal(7).count("land").mean()
        Fraction(14, 5)
        """
        if not sizes:
            raise OddsbookError("say how many cards to deal: deal(7), or deal(2, 2) for two hands.")
        deal = Deal(self, tuple(whole(size, "the number of cards in a hand", low=0) for size in sizes))
        if sum(deal.sizes) > len(self):
            raise OddsbookError(
                f"this deals {quoted(sum(deal.sizes))} cards from a deck of only {len(self):,}. Deal fewer."
            )
        hands = tuple(DealtHand(deal, seat) for seat in range(len(sizes)))
        return hands if len(hands) > 1 else hands[0]


def deck(cards: Iterable[Hashable] | Mapping[Any, int]) -> Deck:
    """Return a deck from a list of its cards, or from a mapping of card to copies.

    A card is a whole number, a name or a tuple, as the face of a die is.

    >>> aces = deck({"ace": 4, "other": 48})
    >>> aces.without("ace").top().exactly("ace")
    Fraction(1, 17)
    """
    if isinstance(cards, Deck):
        return cards
    if isinstance(cards, str | bytes) or not is_iterable(cards):
        raise OddsbookError(
            f"a deck needs a list of cards or a mapping of card to copies, not {quoted(cards)}."
        )
    copies: Counter[Any] = Counter()
    size = 0
    for card, number in counted(cards):
        number = whole(number, "the number of a card's copies", low=0)
        copies[as_outcome(card, "a card")] += number
        if (size := size + number) > MAX_DECK_CARDS:
            raise OddsbookError(f"the limit is {MAX_DECK_CARDS:,} cards in a deck. For more, use a die.")
    return Deck({card: copies[card] for card in in_order(copies)})


class Deal:
    """One shuffle of a deck, and the `sizes` of the hands dealt from it. No two deals are equal."""

    def __init__(self, deck: Deck, sizes: tuple[int, ...]) -> None:
        self.deck = deck
        self.cards = deck.cards
        self.sizes = sizes


class DealtHand(Pool):
    """The hand at one `seat` of a `deal`."""

    def __init__(self, deal: Deal, seat: int) -> None:
        self.deal = deal
        self.seat = seat
        self._seats = {deal: seat}
        self._groups = ()
        self._size = deal.sizes[seat]
        self._ranks = range(self._size)

    def _key(self) -> tuple[object, ...]:
        return self.deal.deck, self.deal.sizes, self.seat, self._ranks

    def _supply(self, *others: Any) -> Cards:
        hands = (self, *others)
        sizes = {hand.seat: hand._size for hand in hands}
        kept = [hand._kept()._replace(seat=list(sizes).index(hand.seat)) for hand in hands]
        copies = dict(self.deal.cards)
        return Cards(list(copies), [copies], tuple(sizes.values()), kept)

    def _picked(self, faces: Any) -> set[Any]:
        known = self.deal.deck._copies
        for card in () if callable(faces) else (faces := as_list(known, faces)):
            if not isinstance(as_outcome(card, "a card"), int) and card not in known:
                raise OddsbookError(f"the card {quoted(card)} is not in the deck, {self.deal.deck!r}.")
        return super()._picked(faces)

    def _count_all(self, hit: Callable[[Any], bool]) -> Distribution:
        hits = sum(copies for card, copies in self.deal.cards if hit(card))
        size = self._size
        misses = len(self.deal.deck) - hits
        check_size(size, size * (hits + misses).bit_length())
        ways = {k: int(fmpz.bin_uiui(hits, k) * fmpz.bin_uiui(misses, size - k)) for k in range(size + 1)}
        return as_distribution(mixture(ways))

    @follows_hands
    def sum(self) -> Answer:
        """Return the chances of the sum of the kept cards. Tuples add place by place."""
        whole_numbers = {type(card) for card, _ in self.deal.cards} == {int}
        weights = whole_numbers and self._keeps_all and _sum_of_hand(self.deal.cards, self._size)
        return mixture(weights) if weights else super().sum()

    def _count_throws(self, *others: Any) -> int:
        sizes = self._supply(*others).counts if others else (len(self),)
        left = len(self.deal.deck)
        number = 1
        for size in sizes:  # Each hand is one of those that the whole deck has, and of the cards left.
            check_size(size, size * left.bit_length())
            hands = selections((copies for _, copies in self.deal.cards), size + 1)
            number *= min(int(hands[size]), comb(left, size))
            left -= size
        if number > MAX_LISTED_DEALS or number * sum(sizes) > 2 * MAX_LISTED_DICE:
            raise OutOfReach(
                f"these cards can be dealt in too many ways: the limit is {MAX_LISTED_DEALS:,} different "
                "deals. Merge the cards that the question does not tell apart."
            )
        return number


def _sum_of_hand(cards: Copies, size: int) -> dict[int, int] | None:
    """Return the weight of each sum of `size` cards, or None if their values are too scattered for this way.

    The hands are the coefficient of `x**size` in F(x), the product of `1 + x * z**value` over the cards.
    F(x*z) is the same with every value one higher, so the two differ only where the number of copies rises or
    falls: F(x*z) times a factor for each rise equals F(x) times one for each fall. That gives each
    coefficient from the one before, as in the usual proof of the q-binomial theorem. Here z is a power of 2
    so large that a polynomial in it is one integer (Kronecker substitution).
    """
    low = cards[0][0]
    step = gcd(*(card - low for card, _ in cards)) or 1
    copies = Counter({(card - low) // step: number for card, number in cards})
    raised = Counter({value + 1: number for value, number in copies.items()})
    rises = list((copies - raised).elements())
    falls = list((raised - copies).elements())
    width = comb(copies.total(), size).bit_length() // 8 + 1
    terms = size * max(copies) + 1
    if comb(len(cards) + size - 1, size) < terms // 100:  # Nearly every slot would stay empty.
        return None
    slot = 8 * width
    length = 8 * width * terms * len(rises)
    if length > MAX_BITS or size * timings.dealing_a_card(len(rises), slot * terms) > MAX_SECONDS:
        return None

    # The last coefficient of each side's product, as it stands before each further factor.
    hands = fmpz(1)
    left = [fmpz(1)] * len(rises)
    right = [fmpz(1)] * len(falls)
    for dealt in range(1, size + 1):
        *left, gained = accumulate((p << v * slot for p, v in zip(left, rises, strict=True)), initial=0)
        *right, lost = accumulate((p << v * slot for p, v in zip(right, falls, strict=True)), initial=0)
        hands = (lost - gained) // ((fmpz(1) << dealt * slot) - 1)
        left = [p + (hands << dealt * slot) for p in left]
        right = [p + hands for p in right]
    packed = int(hands).to_bytes(terms * width, "little")
    slots = (packed[i * width : (i + 1) * width] for i in range(terms))
    return {size * low + i * step: int.from_bytes(ways, "little") for i, ways in enumerate(slots)}
