"""Answers in floats keep to their bound, or are refused."""

import random
from fractions import Fraction as F

import pytest
from flint import ctx

import oddsbook as ob
from oddsbook import Go, Stop
from oddsbook.exact.chains import floats
from oddsbook.exact.chains.absorbing import Goal
from oddsbook.rule import workings_of


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-9)


def holds(ball, fraction):
    with ctx.workprec(1000):
        return not ball.is_finite() or ball.contains(fraction)


def stiff_rule(seed):
    """Return a rule whose weights and amounts differ by many powers of ten."""
    rng = random.Random(seed)
    size = rng.randint(1, 9)
    dice = [ob.die({face: 10 ** rng.randint(0, seed % 7) for face in range(3)}) for _ in range(size)]
    moves = {}
    for state in range(size):
        for face, to in enumerate([state + 1, rng.randint(0, size), rng.randint(0, state)]):
            add = F(rng.randint(-5, 9) * 10 ** rng.randint(0, 3), rng.choice([1, 3]))
            moves[state, face] = Go(to, add) if to < size else Stop(add, rng.choice("ab"))
    return ob.Rule(dice.__getitem__, 0, lambda *source: moves[source], tags=["a", "b"])


@pytest.mark.parametrize("part_rows", [1, 20_000])
def test_each_ball_holds_the_fraction_and_what_is_not_refused_is_right(part_rows, monkeypatch):
    monkeypatch.setattr(floats, "PART_ROWS", part_rows)
    answered = refused = 0
    for seed in range(70):
        rule = stiff_rule(seed)
        tag = rule.endings().mode()
        exact, rough = workings_of(rule), workings_of(rule, exact=False)
        for power in range(3):
            goal = Goal(frozenset([~rule.tag_index(tag)]))
            ball = rough.chain.moment(power, rough.stopping_row(), goal)
            assert holds(ball, exact.chain.moment(power, 0, goal))
        for row, ball in rough.chain.arrivals((0,)).items():
            assert holds(ball, exact.chain.arrivals((0,))[row])
        for ask in [
            lambda **how: rule.chance(tag, **how),  # noqa: B023
            lambda **how: rule.total(**how).mean(),  # noqa: B023
            lambda **how: rule.total(**how).var(),  # noqa: B023
            lambda **how: rule.total(tag, **how).var(),  # noqa: B023
            lambda **how: rule.throws(**how).var(),  # noqa: B023
            lambda **how: rule.throws(**how).at_least(30),  # noqa: B023
        ]:
            try:
                assert ask(exact=False) == close(ask())
                answered += 1
            except ob.OutOfReach:
                refused += 1
    assert answered > 4 * refused > 0


def test_a_long_fair_ruin_has_its_closed_forms():
    goal, purse = 5000, 1000
    rule = ob.Rule(
        ob.die([-1, 1]), purse, lambda n, won: Go(n + won, won) if 0 < n + won < goal else Stop(won, won)
    )
    assert rule.endings(exact=False) == close({-1: 0.8, 1: 0.2})
    assert rule.throws(exact=False).mean() == close(purse * (goal - purse))
    assert rule.total(exact=False).var() == close(purse * (goal - purse))
    with pytest.raises(ob.OutOfReach, match=r"one loop.*exact=False"):
        rule.chance(1)


def test_a_long_steady_game_has_a_variance_that_does_not_cancel():
    rule = ob.Rule(ob.d(2), 1, lambda n, face: Go(n + 1, 1000 + face) if n < 110_000 else Stop(1000 + face))
    assert rule.total(exact=False).mean() == close(110_000 * 1001.5)
    assert rule.total(exact=False).std() == close(27_500**0.5)


def test_a_loop_too_tangled_to_factor_is_solved_by_iteration():
    size = 30_011  # A prime, so each face permutes the states, and all are equally likely in the long run.
    rule = ob.Rule(ob.d(3), 0, lambda n, face: Go((n * (7, 101, 1009)[face - 1] + face) % size, n))
    assert rule.rate(exact=False) == close((size - 1) / 2)


def test_the_length_of_a_game_in_floats_has_a_geometric_tail():
    throws = ob.Rule(ob.d(1000), 0, lambda _, face: Stop() if face == 1 else Go(0)).throws(exact=False)
    assert throws.at_least(10**4) == close(0.999**9999) and throws.quantile(0.5) == 693
    assert throws.error < 1e-12 and (throws.min(), throws.mean(), throws.var()) == close((1, 1000, 999_000))


@pytest.mark.parametrize("sides", [3, 6, 7, 10, 13])
def test_a_quantile_that_floats_cannot_tell_is_settled_in_fractions(sides):
    throws = ob.Rule(ob.d(sides), 0, lambda _, face: Stop() if face == 1 else Go(0)).throws(exact=False)
    for count in range(1, 9):
        share = 1 - F(sides - 1, sides) ** count
        assert (throws.quantile(share), throws.quantile(share + F(1, 10**30))) == (count, count + 1)


def test_what_floats_cannot_bound_is_refused():
    rule = ob.Rule(ob.die({0: 10**30, 1: 1}), 0, lambda _, face: Stop(tag="out") if face else Go(0, 1))
    for ask in (rule.total(exact=False).mean, lambda: rule.visits(exact=False)):
        with pytest.raises(ob.OutOfReach, match=r"too seldom.*exact=True"):
            ask()
    with pytest.raises(ob.OutOfReach, match="only its mean, var and std"):
        rule.total(exact=False).at_least(3)


def test_a_spread_near_0_keeps_to_the_bound_or_is_refused():
    def steady(prize):
        return ob.Rule(ob.d(3), 0, lambda _, face: Stop(prize) if face == 1 else Go(0)).total(exact=False)

    assert steady(3).std() == close(0) and steady(F(3, 7)).var() == close(0)
    with pytest.raises(ob.OutOfReach, match="exact=True"):
        steady(F(3, 7)).std()
    with pytest.raises(ob.OutOfReach, match="only its mean"):
        steady(3) + 1
