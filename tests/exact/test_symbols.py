"""Chances in symbols, against formulas worked out by hand or published, and against the plain engine."""

import copy
import operator
import random
import subprocess
import sys
from fractions import Fraction as F

import pytest
import sympy

import oddsbook as ob
from oddsbook import Choose, Ended, Go, Stop
from oddsbook.games import o6

p, w, a, b = sympy.symbols("p w a b")
COIN = ob.die({"H": p, "T": 1 - p})
HEADS = ob.die({1: p, 0: 1 - p})


def is_formula(found, expected):
    """The same function, in lowest terms, and with as many factors as SymPy finds."""
    factored = sympy.factor(expected)
    return sympy.cancel(found - expected) == 0 and found.count(sympy.Add) == factored.count(sympy.Add)


def first_of(*patterns):
    def step(seen, side):
        seen = (seen + side)[-3:]
        return Stop(tag=seen) if seen in patterns else Go(seen[-2:])

    return ob.Rule(COIN, "", step)


def ruin(start, goal, die=HEADS):
    def step(purse, won):
        purse += 1 if won else -1
        return Go(purse) if 0 < purse < goal else Stop(tag="rich" if purse else "ruined")

    return ob.Rule(die, start, step)


def tennis(score, won):
    mine, yours = score[0] + won, score[1] + 1 - won
    if max(mine, yours) >= 4 and abs(mine - yours) >= 2:
        return Stop(tag="won" if won else "lost")
    return Go((3, 3) if mine == yours == 4 else (mine, yours))


def von_neumann(first, side):
    return Go(side) if first is None else Go(None) if side == first else Stop(tag=first)


LOADED_O6 = ob.Rule(ob.die({**dict.fromkeys(range(1, 6), (1 - p) / 5), 6: p}), None, o6.rule().step)
FAIR_FROM_BENT = ob.Rule(COIN, None, von_neumann)
SHOTS = ob.Rule(
    lambda aim: ob.die({1: aim, 0: 1 - aim}),
    a,
    lambda aim, hit: Stop(tag=aim) if hit else Go(b if aim == a else a),
)

KNOWN = {
    "two heads": (lambda: (3 @ HEADS).at_least(2), p**2 * (3 - 2 * p)),
    "a heavy 6": (lambda: ob.die({**dict.fromkeys(range(1, 6), 1), 6: w}).mean(), 3 * (2 * w + 5) / (w + 5)),
    "critical": (lambda: LOADED_O6.chance("critical"), p**2 * (2 * p + 3) / (2 * p**2 + 3)),
    "yang": (lambda: (3 @ HEADS).chance(lambda heads: heads % 2), sympy.S.Half + (2 * p - 1) ** 3 / 2),
    "tennis": (
        lambda: ob.Rule(HEADS, (0, 0), tennis).chance("won"),
        p**4 * (3 - 2 * p) * (4 * p**2 - 8 * p + 5) / (2 * p**2 - 2 * p + 1),
    ),
    "Penney": (lambda: first_of("THH", "HHT").endings().exactly("THH"), 1 - p**2),
    "HTH": (lambda: first_of("HTH").throws().mean(), (1 + p - p**2) / (p**2 * (1 - p))),
    "fair": (lambda: FAIR_FROM_BENT.chance("H"), sympy.S.Half),
    "tosses": (lambda: FAIR_FROM_BENT.throws().mean(), 1 / (p * (1 - p))),
    "ruin": (lambda: ruin(2, 5).chance("rich"), p**3 / (p**4 - 2 * p**3 + 4 * p**2 - 3 * p + 1)),
    "A hits first": (lambda: SHOTS.chance(a), a / (a + b - a * b)),
    "shots": (lambda: SHOTS.throws().mean(), (2 - a) / (a + b - a * b)),
    "a number in front": (lambda: (2 * HEADS + 2).mean(), 2 * (p + 1)),
    "binomial": (lambda: (20 @ HEADS).var(), 20 * p * (1 - p)),
}


@pytest.mark.parametrize("name", KNOWN)
def test_a_known_formula_comes_out_factored(name):
    ask, expected = KNOWN[name]
    assert is_formula(ask(), expected)


def test_the_critical_has_its_slope_at_a_fair_die_and_is_played_after_subs():
    assert LOADED_O6.chance("critical").diff(p).subs(p, F(1, 6)) == F(227, 605)
    fair = LOADED_O6.subs({p: F(1, 6)})
    assert fair.total() == o6.rule().total()
    for direct in (False, True):
        run = ob.simulate(SHOTS.subs({a: F(1, 3), b: F(1, 2)}), 9999, seed=1, direct=direct)
        assert F(1, 2) in run.chance(a, 1 - 1e-6)


def test_a_ruin_of_200_states_has_the_closed_form():
    odds = F(3, 2)
    assert ruin(70, 201).chance("rich").subs(p, F(2, 5)) == (1 - odds**70) / (1 - odds**201)


def random_weights(rng, faces):
    choices = [1, 2, F(1, 3), a, b, 1 - a, a * b, a**2 + 1, a / (1 + b), 1 / b]
    return {face: rng.choice(choices) for face in faces} | {faces[0]: rng.choice(choices[3:])}


def at(formula, values):
    return F(str(sympy.sympify(formula).subs(values)))


def same_chances(symbolic, plain, values):
    return {outcome: at(chance, values) for outcome, chance in symbolic.items()} == dict(plain.items())


@pytest.mark.parametrize("seed", range(15))
def test_a_random_die_agrees_with_the_plain_engine(seed):
    rng = random.Random(seed)
    values = {a: F(rng.randint(1, 8), 9), b: F(rng.randint(1, 20), 7)}
    weights = [random_weights(rng, rng.sample(range(-2, 6), rng.randint(2, 4))) for _ in range(2)]
    symbolic = [*map(ob.die, weights), a, 1 + b]
    plain = [ob.die({face: at(weight, values) for face, weight in each.items()}) for each in weights]
    plain += [values[a], 1 + values[b]]
    for make in [
        lambda x, y, *_: 3 @ x - y + ob.d(2) + 1,
        lambda x, y, *_: ob.d(2) @ x * y,
        lambda x, y, *_: (x + y).given(lambda total: total != (x + y).min()),
        lambda x, y, *_: x.reroll(x.min(), once=True),
        lambda x, y, *_: x.map(lambda face: y if face > 1 else F(face, 2)) + x,
        lambda x, y, *_: ob.apply(operator.mul, ob.d(3).map(lambda face: x if face > 1 else 0), y),
        lambda x, y, first, second: ob.mix([(x, first), (ob.d(4), second), (7, 1)]),
    ]:
        found, expected = make(*symbolic), make(*plain)
        assert isinstance(found, ob.Chances) and same_chances(found, expected, values)
        partly = found.subs({b: values[b]})
        assert found.subs(values) == (partly.subs(values) if partly.has_symbols else partly) == expected
        for ask in (lambda x: x.mean(), lambda x: x.var(), lambda x: x.at_most(2), lambda x: x.exactly(3)):
            assert at(ask(found), values) == ask(expected)


@pytest.mark.parametrize("seed", range(15))
def test_a_random_rule_agrees_with_the_plain_engine(seed):
    rng = random.Random(seed)
    size, values = rng.randint(1, 4), {a: F(rng.randint(1, 8), 9), b: F(rng.randint(1, 20), 7)}
    weights = [random_weights(rng, [0, 1, 2]) for _ in range(size)]
    moves = {}
    for state in range(size):
        for face, to in enumerate([state + 1, rng.randrange(size), rng.randint(0, size)]):
            add = rng.choice([0, 1, -2, F(1, 2)])
            ends = to == size and seed % 3
            moves[state, face] = (
                Stop(add, rng.choice("xy")) if ends else Go(to if to < size else size // 2, add)
            )
    rule = ob.Rule(lambda state: ob.die(weights[state]), 0, lambda *source: moves[source], tags=["x"])
    plain = ob.Rule(
        lambda state: ob.die({face: at(weight, values) for face, weight in weights[state].items()}),
        0,
        rule.step,
        tags=["x"],
    )
    spreads = [lambda rule: rule.after(3), ob.Rule.long_run]
    numbers = [ob.Rule.rate, lambda rule: rule.cut(2).total().mean()]
    if seed % 3:
        spreads += [ob.Rule.endings, ob.Rule.visits]
        numbers += [lambda rule: rule.chance("x"), lambda rule: rule.starting(size - 1).throws().mean()]
        numbers += [lambda rule: rule.total().var(), lambda rule: rule.throws().var()]
    assert all(same_chances(ask(rule), ask(plain), values) for ask in spreads)
    assert [at(ask(rule), values) for ask in numbers] == [ask(plain) for ask in numbers]
    assert rule.subs(values).long_run() == rule.long_run().subs(values) == plain.long_run()


def test_subs_drops_a_face_of_weight_0_and_takes_a_polynomial():
    assert COIN.subs({p: 1}) == ob.die(["H"]) and HEADS.subs({p: sympy.Rational(1, 2)}) == ob.d(2) - 1
    assert COIN.subs({p: 1 - a}).exactly("T") == a and COIN.subs({w: 3}) == copy.deepcopy(COIN) == COIN
    with pytest.raises(ob.OddsbookError, match="may never stop"):
        FAIR_FROM_BENT.subs({p: 1}).chance("H")


def test_subs_warns_of_a_symbol_that_only_shares_its_name_with_the_dies():
    namesake = sympy.Symbol("p", positive=True)
    with pytest.warns(ob.ReadingWarning, match="not the p that was given"):
        assert COIN.subs({namesake: 1}) == COIN
    assert COIN.subs({namesake: 0, p: 1}) == ob.die(["H"])


def test_a_die_with_symbols_shows_its_formulas_and_keeps_names_as_text():
    assert repr(COIN) == "2 outcomes\nH  p\nT  1 - p" and list(COIN.table()["fraction"]) == [p, 1 - p]
    assert "&lt;b&gt;" in ob.die({"<b>": p, "x": 1})._repr_html_()
    assert (2 @ HEADS).bands({"low": 1, "high": None}).at_least("high") == p**2
    assert FAIR_FROM_BENT.after(2).exactly(Ended("H")) == -p * (p - 1)


@pytest.mark.parametrize(
    "ask, cause",
    [
        (lambda: ob.simulate(FAIR_FROM_BENT), "subs"),
        (lambda: ob.simulate(FAIR_FROM_BENT, direct=True), "subs"),
        (lambda: ob.simulate(str, dice=COIN), "subs"),
        (lambda: ob.simulate_tail(FAIR_FROM_BENT, at_least=3), "subs"),
        (lambda: HEADS.plot(), "subs"),
        (lambda: ob.plots.compare({"heads": HEADS}), "subs"),
        (lambda: HEADS.quantile(0.5), "subs"),
        (lambda: COIN.mode(), "subs"),
        (lambda: COIN.sample(3), "subs"),
        (lambda: ob.fit({"H": 3, "T": 4}, COIN), "subs"),
        (lambda: ob.pool(3, HEADS).sum(), "subs"),
        (lambda: FAIR_FROM_BENT.chance("H", exact=False), "subs"),
        (lambda: FAIR_FROM_BENT.total().exactly(0), "subs"),
        (lambda: ob.Rule(COIN, 0, lambda *_: Choose({1: Stop(1), 2: Stop(2)})).best(), "subs"),
        (lambda: HEADS.explode(), "Rule"),
        (lambda: COIN.bands({"low": 1, "high": None}), "not numbers"),
        (lambda: ob.die({1: sympy.sqrt(p), 2: 1}), "face 1 must be a polynomial"),
        (lambda: ob.die({1: sympy.exp(p), 2: 1}), "polynomial"),
        (lambda: ob.die({1: 2**p, 2: 1}), "polynomial"),
        (lambda: ob.die({1: p ** (10**9), 2: 1}), "powers up to"),
        (lambda: ob.die({1: p, 2: -p}), "add up to 0"),
        (lambda: ob.die({1: p, 2: -2 * p}), "below 0"),
        (lambda: COIN.subs({p: 0.5}), "Write a Fraction"),
        (lambda: FAIR_FROM_BENT.subs({p: 0.5}), "Write a Fraction"),
        (lambda: COIN.subs({"p": 1}), "takes symbols"),
        (lambda: COIN.subs({p: 2}), "cannot be negative"),
        (lambda: (2 @ HEADS).map(lambda heads: 7).subs({p: 2}), "cannot be negative"),
        (lambda: ob.die({1: a, 2: b}).subs({a: -1}), "cannot be negative"),
        (lambda: ob.die({1: a, 2: a}).subs({a: 0}), "above 0"),
        (lambda: ob.die({1: 1 / a, 2: 1}).subs({a: 0}), "divides by 0"),
        (lambda: (2 @ HEADS).given(1).subs({p: 0}), "above 0"),
        (lambda: FAIR_FROM_BENT.endings().subs({p: 1}), "subs on the rule"),
        (lambda: 10**6 @ HEADS, "too large for symbols"),
        (lambda: ruin(10_000, 20_000).chance("rich"), "too large.*subs"),
        (lambda: ob.formula(operator.add, range(9)), "one argument, the value"),
    ],
)
def test_what_needs_numbers_or_makes_no_sense_is_refused_by_name(ask, cause):
    import oddsbook.plots  # noqa: F401

    with pytest.raises(ob.OddsbookError, match=cause):
        ask()


def test_plain_rules_do_without_sympy():
    script = (
        "import sys, oddsbook as ob; from fractions import Fraction;"
        "rule = ob.Rule(ob.mix([(ob.d(2), Fraction(1, 3)), ('x', 1)]), 0, lambda _, face: ob.Stop(1, face));"
        "rule.endings(), rule.long_run(), rule.after(2), rule.total().var(); print('sympy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_contest_and_a_sweep_give_formulas():
    assert ob.contest(HEADS, ob.d(2)) == (0, p / 2, sympy.factor(1 - p / 2))
    assert ob.sweep(lambda n: n @ HEADS, n=[1, 2]).table()["mean"].tolist() == [p, 2 * p]
    assert "1 - p" in repr(ob.sweep(lambda n: COIN, n=[1]))
