import enum
import math
import warnings
from collections import Counter
from fractions import Fraction
from itertools import product, repeat

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import oddsbook as ob
from oddsbook.games import o6
from oddsbook.goodness_of_fit import p_values, rare
from oddsbook.goodness_of_fit.cells import outcome_cells
from oddsbook.goodness_of_fit.observed import Observed

D6, THREE_D6, O6 = ob.d(6), 3 @ ob.d(6), o6.rule().total()
COUNTS = {1: 18, 2: 23, 3: 16, 4: 21, 5: 12, 6: 30}


@pytest.mark.parametrize(
    "table",
    [
        COUNTS,
        Counter(COUNTS),
        pd.Series(COUNTS).iloc[::-1],
        pd.Series(COUNTS, dtype=float).rename(float),
        {np.int8(k): np.uint8(n) for k, n in COUNTS.items()},
        COUNTS | {0: 0, 7: 0},
    ],
)
def test_plenty_of_throws_get_the_test_that_scipy_gives(table):
    expected, result = stats.chisquare(list(COUNTS.values())), ob.fit(table, D6)
    assert (result.statistic, result.p_value) == pytest.approx(tuple(expected))
    assert (result.dof, result.method, result.trials) == (5, "chi-squared", 120)
    assert result.residuals.to_dict() == pytest.approx(
        {k: (n - 20) / math.sqrt(20) for k, n in COUNTS.items()}
    )


def test_a_face_missing_from_the_counts_never_came_up():
    result = ob.fit(dict.fromkeys(range(1, 6), 24), D6)
    assert result.p_value == pytest.approx(stats.chisquare([24] * 5 + [0]).pvalue)


def test_thin_tails_are_pooled_from_each_end():
    counts = dict(zip(range(4, 18), [3, 5, 9, 15, 20, 26, 27, 30, 22, 21, 16, 10, 7, 5], strict=True))
    result = ob.fit(counts, THREE_D6)
    assert list(result.table.index) == ["3 to 5", *range(6, 16), "16 to 18"]
    by_hand = stats.chisquare(
        [8, 9, 15, 20, 26, 27, 30, 22, 21, 16, 10, 12], [10, 10, 15, 21, 25, 27, 27, 25, 21, 15, 10, 10]
    )
    assert result.p_value == pytest.approx(by_hand.pvalue)


def test_endless_tails_are_pooled_whole():
    table = ob.fit({-(10**12): 1, 2: 40, 3: 40, 4: 40, 5: 38, 7: 32, 500: 1}, O6).table
    assert (table.index[0], table.index[-1]) == ("-1 or less", "8 or more")
    assert table["expected"].tolist() == pytest.approx([8, 8, 16, 32, 32, 32, 32, 16, 8, 8])
    assert table["observed"].tolist() == [1, 0, 0, 40, 40, 40, 38, 0, 32, 1]


@pytest.mark.parametrize("die, throws", [(ob.d(3), 7), (ob.die({0: 3, 1: 2, 5: 3, 9: 4}), 6), (ob.d(2), 12)])
def test_few_throws_get_the_p_value_found_by_listing_every_sequence(die, throws):
    chances, by_statistic, example = dict(die.items()), Counter(), {}
    for sequence in product(chances, repeat=throws):
        counts = Counter(sequence)
        statistic = sum((counts[k] - throws * p) ** 2 / (throws * p) for k, p in chances.items())
        by_statistic[statistic] += math.prod(chances[k] ** n for k, n in counts.items())
        example[statistic] = counts
    for statistic, counts in example.items():
        result = ob.fit(counts, die)
        assert result.method == "exact"
        assert result.p_value == pytest.approx(
            float(sum(p for s, p in by_statistic.items() if s >= statistic))
        )


def test_a_simulated_p_value_is_seeded_and_close_to_the_exact_one(monkeypatch):
    counts = {1: 2, 2: 1, 3: 3, 4: 2, 5: 4, 6: 8}
    exact = ob.fit(counts, D6).p_value
    monkeypatch.setattr(p_values, "MAX_EXACT_TABLES", 0)
    result = ob.fit(counts, D6)
    assert result.method == "simulated" and result.p_value == pytest.approx(exact, abs=0.01)
    assert result.p_value == ob.fit(counts, D6).p_value != ob.fit(counts, D6, seed=1).p_value


def test_few_throws_of_a_big_die_still_show_a_loaded_face():
    result = ob.fit({20: 15} | dict.fromkeys(range(1, 16), 1), ob.d(20))
    assert (result.method, result.residuals.idxmax(), result.p_value) == ("simulated", 20, 1 / 20_001)
    assert "may be smaller" in repr(result)


def test_a_rare_outcome_is_not_pooled_away_into_the_only_other_one():
    result = ob.fit({0: 997, 1: 3}, ob.die({0: 999_999, 1: 1}))
    assert result.p_value == pytest.approx(stats.binom.sf(2, 1000, 1e-6))


@pytest.mark.parametrize("law, throws", [(D6, 12), (THREE_D6, 300), (O6, 10**5), (D6.explode(), 200)])
def test_fair_throws_are_called_doubtful_about_once_in_twenty(law, throws):
    rng, (low, high) = np.random.default_rng(1), law.span(1e-12)
    tables = rng.multinomial(throws, law.floats(low, high), 200)
    alarms = sum(
        ob.fit(dict(enumerate(table[: np.flatnonzero(table)[-1] + 1], low)), law).p_value < 0.05
        for table in tables
    )
    assert 1 <= alarms <= 23  # Outside this about once in 10,000.


@pytest.mark.parametrize(
    "law, outcome", [(D6, 7), (D6, -(10**30)), (2 * D6, 5), (D6.explode(), 6), (D6.explode(), 600)]
)
def test_one_impossible_outcome_refutes_the_distribution(law, outcome):
    result = ob.fit({2: 500, 4: 500, outcome: 1}, law)
    assert (result.p_value, result.impossible, result.residuals[outcome]) == (0, (outcome,), math.inf)
    assert f"never gives {outcome}" in repr(result)


def test_an_outcome_too_rare_for_a_float_still_counts_as_evidence():
    assert ob.fit({0: 100, 1: 1}, ob.die({0: 10**400, 1: 1})).p_value < 1e-100
    assert ob.fit({5000: 0.5}, O6, trials=10).p_value < 1e-100


def test_a_sure_thing_fits_itself():
    assert ob.fit({4: 100}, ob.die([4])).p_value == 1


@pytest.mark.parametrize(
    "share", [lambda n: n / 120, lambda n: Fraction(n, 120), lambda n: round(n / 120, 3)]
)
def test_shares_with_their_trials_are_tested_as_the_counts(share):
    result = ob.fit({k: share(n) for k, n in COUNTS.items()}, D6, trials=120)
    assert result.p_value == pytest.approx(ob.fit(COUNTS, D6).p_value)


@pytest.mark.parametrize("table", [{1: 18, 2: 23, 6: 30}, {1: 18 / 120, 2: 23 / 120, 6: 0.25}])
def test_a_partial_table_pools_the_outcomes_that_it_leaves_out(table):
    result = ob.fit(table, D6, trials=120)
    assert list(result.table.index) == [1, 2, 6, "not listed"]
    assert result.p_value == pytest.approx(stats.chisquare([18, 23, 30, 49], [20, 20, 20, 60]).pvalue)


def test_a_partial_table_of_an_endless_die_may_list_a_far_outcome():
    table = ob.fit({1: 100, 7: 20, 601: 0}, D6.explode(), trials=720).table
    assert table["observed"].tolist() == [100, 20, 600]
    assert table["expected"].tolist() == pytest.approx([120, 20, 580])


def test_shares_that_add_up_to_one_leave_nothing_for_a_missing_face():
    assert ob.fit(dict.fromkeys(range(1, 6), 0.2), D6, trials=600).p_value == pytest.approx(
        stats.chisquare([120] * 5 + [0]).pvalue
    )
    assert ob.fit({6: 1.0}, D6, trials=60).table["observed"].tolist() == [60, 0]


def test_rounding_is_pointed_out_and_can_be_allowed_for():
    shares = {k: round(float(p), 3) for k, p in THREE_D6.items()}
    taken_as_exact = ob.fit(shares, THREE_D6, trials=10**7)
    assert taken_as_exact.p_value < 1e-9 and "decimals=3" in repr(taken_as_exact)
    assert ob.fit(shares, THREE_D6, trials=10**7, decimals=3).p_value > 0.05
    assert ob.fit(shares | {10: 0.122, 11: 0.128}, THREE_D6, trials=10**7, decimals=3).p_value < 1e-9


def test_shares_with_a_misprint_are_rescaled_and_the_result_says_so():
    assert "add up to 1.0100" in repr(ob.fit({1: 0.5051, 2: 0.5049}, ob.d(2), trials=1000))


@pytest.mark.parametrize(
    "table, options, message",
    [
        ({1: 0.5, 2: 0.5}, {}, "trials="),
        ({1: 50.5, 2: 49.5}, {"trials": 10}, "Divide percentages"),
        ({1: 0.7, 2: 0.7}, {"trials": 10}, "add up to 1.4"),
        (dict.fromkeys(range(1, 7), 0.1), {"trials": 1000}, "only 600 of the 1,000"),
        (COUNTS, {"trials": 200}, "only 120 of the 200"),
        (COUNTS, {"trials": 100}, "more than the 100 trials"),
        (COUNTS, {"trials": 0}, "at least 1"),
        (COUNTS, {"decimals": 2}, "whole counts"),
        ({}, {}, "no throws"),
        ({1: 0}, {}, "no throws"),
        ({1: -1, 2: 5}, {}, "neither a count"),
        ({1: math.nan}, {}, "neither a count"),
        ({1: math.inf}, {}, "neither a count"),
        ({1: "7"}, {}, "neither a count"),
        ({10**400: 7}, {}, "too large"),
        ({1.5: 7}, {}, "whole number"),
        ({"total": 7}, {}, "whole number"),
        (pd.Series([1, 2], [3, 3]), {}, "twice"),
        ("throws.csv", {}, "read_table reads a file"),
        ({1, 2, 6}, {}, "a list of throws"),
        ([], {}, "no throws"),
        ([3, 4.5], {}, "whole number"),
        (np.ones((2, 2), int), {}, "one flat list"),
        (pd.DataFrame({"Ann": [3, 5, 1], "Bo": [2, 2, 6]}), {}, "merely numbered from 0.*by='columns'"),
        (pd.DataFrame({"Ann": COUNTS, "Bo": {1: 0}}), {}, "for 'Bo', the table holds no throws"),
        (pd.DataFrame([[3, 4]], [1], ["Ann", "Ann"]), {}, "a name of its own"),
        (D6, {}, "counts come first"),
        (ob.die(["a", "b"]), {}, "counts come first"),
    ],
)
def test_a_table_that_cannot_be_tested_is_refused_by_name(table, options, message):
    with pytest.raises(ob.OddsbookError, match=message):
        ob.fit(table, D6, **options)


@pytest.mark.parametrize("law", ["3d6", o6.rule(), COUNTS])
def test_only_a_distribution_can_be_tested_against(law):
    with pytest.raises(ob.OddsbookError, match="against a Distribution"):
        ob.fit(COUNTS, law)


Blow = enum.Enum("Blow", "MISS GRAZE HIT")


@pytest.mark.parametrize(
    "outcomes, keys",
    [
        (["miss", "graze", "hit"], None),
        ([(0, 0), (0, 1), (1, 1)], None),
        ([0, 10**7, 10**9], None),
        (list(Blow), None),
        (list(Blow), ["MISS", "GRAZE", "HIT"]),
        ([(0, 0), (0, 1), (1, 1)], ["(0, 0)", "(0, 1)", "(1, 1)"]),
    ],
)
def test_named_counts_get_the_test_that_scipy_gives(outcomes, keys):
    counts = dict(reversed(list(zip(keys or outcomes, [70, 33, 17], strict=True))))
    result = ob.fit(counts, ob.die(dict(zip(outcomes, [3, 2, 1], strict=True))))
    assert result.p_value == pytest.approx(stats.chisquare([70, 33, 17], [60, 40, 20]).pvalue)
    assert list(result.table.index) == outcomes and result.table["observed"].tolist() == [70, 33, 17]


def test_thin_names_are_pooled_and_an_unknown_one_refutes():
    chances = ob.die({"common": 60, "usual": 34, "rare": 3, "unique": 3})
    result = ob.fit({"common": 50, "usual": 38, "rare": 11, "unique": 1}, chances)
    assert result.table["observed"].to_dict() == {"common": 50, "usual": 38, "rare, unique": 12}
    assert "Furthest off: rare, unique, seen 12 times" in repr(result)
    result = ob.fit({"common": 50, "Usual": 38}, chances)
    assert (result.p_value, result.impossible) == (0, ("Usual",)) and "never gives 'Usual'" in repr(result)
    partial = ob.fit({"usual": 0.4}, chances, trials=100)
    assert partial.table["observed"].to_dict() == {"usual": 40, "not listed": 60}


def test_a_named_run_is_tested_against_its_chances():
    run = ob.simulate(lambda face: "hit" if face > 4 else "miss", 3000, dice=D6, seed=1)
    assert ob.fit(run, ob.die(["hit", "miss", "miss"])).p_value > 1e-5
    assert ob.fit(run, ob.die(["hit", "miss"])).p_value < 1e-5


def test_a_fair_d6_keeps_39_residuals_in_40_within_two():
    tables = np.random.default_rng(1).multinomial(6000, [1 / 6] * 6, 300)
    within = np.mean([ob.fit(dict(enumerate(table, 1)), D6).residuals.abs() <= 2 for table in tables])
    assert within == pytest.approx(2 * stats.norm.cdf(2 / math.sqrt(5 / 6)) - 1, abs=0.015)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [list, tuple, iter, np.array, lambda log: np.array(log, float)])
def test_a_list_or_an_array_is_a_log_of_throws(form):
    log = list(Counter(COUNTS).elements())
    assert ob.fit(form(log), D6).p_value == pytest.approx(stats.chisquare(list(COUNTS.values())).pvalue)
    assert ob.fit(["H", "T"], ob.die(["H", "T"])).trials == 2


def test_a_list_with_one_entry_for_each_face_may_be_counts():
    with pytest.warns(ob.ReadingWarning, match="one entry for each face"):
        assert ob.fit([3, 5, 1, 6, 2, 3], D6).trials == 6


def test_an_endless_log_is_refused():
    with pytest.raises(ob.OddsbookError, match="limit of 10,000,000 throws"):
        ob.fit(repeat(3), D6)


def test_a_column_of_a_frame_is_not_read_as_counts_in_silence():
    frame = pd.DataFrame({"Result": [3, 5, 1, 6, 2, 3, 4]})
    for column in (frame["Result"], frame["Result"].iloc[2:], frame["Result"].rename(None)):
        with pytest.warns(ob.ReadingWarning, match=r"list\(series\)"):
            ob.fit(column, D6)
    with warnings.catch_warnings(action="error"):
        assert ob.fit(frame["Result"].value_counts(), D6).trials == 7


def test_the_plot_of_a_fit_has_the_expected_and_the_recorded_counts():
    top = ob.fit(COUNTS, D6).plot().axes[0]
    assert list(top.lines[-1].get_ydata()) == list(COUNTS.values())


# Outcomes that are far too rare.


def typical(law, throws):
    """Return counts that are as near as can be to what is expected."""
    low, high = law.span(1e-6)
    return {k: round(throws * chance) for k, chance in enumerate(law.floats(low, high), low)}


@pytest.mark.parametrize(
    "law, outcome, times, named, chance",
    [
        (10 @ D6, 10, 2, 10, 6**-10),
        (8 @ D6, 48, 1, 48, 6**-8),
        (D6.explode(), 61, 1, "61 or more", 6**-10),
        (-D6.explode(), -61, 1, "-61 or less", 6**-10),
    ],
)
def test_an_outcome_far_too_rare_is_named_though_pooling_hides_it(law, outcome, times, named, chance):
    result = ob.fit(typical(law, 142) | {outcome: times}, law)
    assert [each[:3] for each in result.rare] == [(named, times, pytest.approx(chance))]
    assert result.p_value > 0.05
    assert "do not fit" in result.verdict and f"{named}, seen {times} time" in result.verdict


def test_a_rare_name_is_named_and_an_outcome_that_is_only_uncommon_is_not():
    loot = ob.die({"copper": 600_000, "silver": 399_000, "gold": 999, "crown": 1})
    result = ob.fit({"copper": 60, "silver": 38, "gold": 1, "crown": 1}, loot)
    assert [each.outcome for each in result.rare] == ["crown"] and "1 in 1,000,000" in result.verdict
    assert not ob.fit([5, 99_999, 512], ob.d(10**5)).rare


@pytest.mark.parametrize("weights, throws", [([1, 30, 3000], 3), ([1, 1, 5, 2000], 4), ([1, 2, 40], 9)])
def test_the_false_alarms_of_every_possible_table_add_up_to_less_than_the_stated_rate(weights, throws):
    law, chances = ob.die(dict(enumerate(weights))), np.array(weights) / sum(weights)
    tables = [table for table in product(range(throws + 1), repeat=len(weights)) if sum(table) == throws]
    alarms = [table for table in tables if ob.fit(dict(enumerate(table)), law).rare]
    assert 0 < stats.multinomial.pmf(alarms, throws, chances).sum() <= 0.001


@pytest.mark.parametrize("law, throws", [(10 @ D6, 142), (THREE_D6, 20), (O6, 60)])
def test_fair_throws_keep_to_the_rate_of_false_alarms(law, throws, monkeypatch):
    monkeypatch.setattr(rare, "RARE_ALARM", 0.2)  # So that a few hundred tests can measure it.
    low, high = law.span(1e-12)
    tables = np.random.default_rng(1).multinomial(throws, law.floats(low, high), 300)
    cells = outcome_cells(law, throws)
    seen = (Observed(dict(enumerate(table, low)), throws, partial=False) for table in tables)
    assert 0 < sum(any(rare.rare_outcomes(each, law, cells, [])) for each in seen) <= 0.2 * 300


# One test for each die.


def test_each_column_of_a_frame_gets_its_own_test_and_holms_adjustment():
    counts = {"Ann": [20] * 6, "Bo": [5, 25, 20, 20, 20, 30], "Cy": [*COUNTS.values()], "Di": [19, 21] * 3}
    ann, bo, cy, di = (stats.chisquare(each).pvalue for each in counts.values())
    fits = ob.fit(pd.DataFrame(counts, range(1, 7)), D6)
    assert list(fits.table) == ["throws", "p_value", "adjusted"] and not hasattr(fits, "p_value")
    assert fits.table["p_value"].tolist() == pytest.approx([ann, bo, cy, di])
    assert fits.table["adjusted"].tolist() == pytest.approx([1, 4 * bo, 3 * cy, 1])
    assert (fits["Cy"].trials, fits.suspects) == (120, ["Bo"])
    assert fits.verdict.startswith("The counts do not fit for Bo, even allowing for 4 tests.")


def test_an_adjusted_p_value_is_never_below_that_of_a_worse_die():
    fits = ob.fit(pd.DataFrame({"Ann": COUNTS, "Bo": COUNTS}), D6)
    assert fits.table["adjusted"].tolist() == pytest.approx([2 * ob.fit(COUNTS, D6).p_value] * 2)
    assert fits.verdict.startswith("No group stands out")


def test_a_group_is_named_for_a_rare_or_impossible_outcome_and_an_empty_cell_is_0():
    law, usual = 10 @ D6, typical(10 @ D6, 142)
    fits = ob.fit(pd.DataFrame({"Ann": usual, "Bo": usual | {10: 2}, "Cy": usual | {61: 1}}), law)
    assert fits.suspects == ["Cy", "Bo"] and "Bo: Far too rare" in repr(fits)


def test_about_one_class_of_thirty_fair_pupils_in_twenty_has_anyone_named():
    classes = np.random.default_rng(1).multinomial(60, [1 / 6] * 6, (150, 30))
    named = sum(bool(ob.fit(pd.DataFrame(each.T, range(1, 7)), D6).suspects) for each in classes)
    assert 1 <= named <= 17  # Outside this about once in 1,000. Unadjusted, it would be about 118.


def test_a_runs_endings_are_tested_against_the_rules_whatever_the_tags():
    rule = ob.Rule(ob.d(4), 0, lambda _, face: ob.Stop(tag=[None, None, 0.5, "won"][face - 1]))
    played = ob.simulate(rule, 400, seed=1)
    counts = [played.chance([tag]).hits for tag in (None, 0.5, "won")]
    result = ob.fit(played.endings(), rule.endings())
    assert result.p_value == pytest.approx(stats.chisquare(counts, [200, 100, 100]).pvalue)
