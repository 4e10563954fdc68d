"""Best play against published values, and against every fixed policy listed one by one."""

import random
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product

import pytest

import oddsbook as ob
from oddsbook import Choose, Go, Stop


def three_throws(left, face):
    return Choose({"keep": Stop(face), "again": Go(left - 1)}) if left > 1 else Stop(face)


def pig_turn(points, face):
    if face == 1:
        return Stop(-points, "bust")
    held = Stop(face, "held")
    return held if points + face >= 40 else Choose({"roll": Go(points + face, face), "hold": held})


def yahtzee(wanted):
    def step(state, thrown):
        held, left = state
        dice = tuple(sorted(held + thrown))
        if wanted(dice) or left == 1:
            return Stop(tag="won" if wanted(dice) else "lost")
        return Choose({kept: Go((kept, left - 1)) for size in range(5) for kept in combinations(dice, size)})

    return ob.Rule(lambda state: ob.pool(5 - len(state[0]), ob.d(6)), ((), 3), step)


def red_and_black(each):
    def offer(cards, add=0):
        return Choose({"stop": Stop(add), "draw": Go(cards, add)}) if len(cards) else Stop(add)

    deck = ob.deck({1: each, -1: each})
    return ob.Rule(
        lambda cards: cards.top(), offer(deck), lambda cards, card: offer(cards.without(card), card)
    )


def shut_the_box():
    def step(tiles, face):
        ways = [
            shut for size in range(1, 5) for shut in combinations(sorted(tiles), size) if sum(shut) == face
        ]
        left = {shut: tiles - set(shut) for shut in ways}
        options = {shut: Go(rest) if rest else Stop(tag="shut") for shut, rest in left.items()}
        return Choose(options) if options else Stop()

    return ob.Rule(2 @ ob.d(6), frozenset(range(1, 10)), step)


def dragon():
    def offer(total):
        if total >= 21:
            return Stop(tag="hit" if total == 21 else "over")
        return Choose({sides: Go((total, sides)) for sides in (6, 8)})

    return ob.Rule(lambda state: ob.d(state[1]), offer(0), lambda state, face: offer(state[0] + face))


def solitaire_pig(goal):
    def step(state, face):
        score, points = state
        if face == 1:
            return Go((score, 0), 1)
        if score + points + face >= goal:
            return Stop(1)
        return Choose({"roll": Go((score, points + face)), "hold": Go((score + points + face, 0), 1)})

    return ob.Rule(ob.d(6), (0, 0), step)


def pig(goal):
    def step(state, face):
        mine, yours, points, mover = state
        other = "opponent" if mover == "player" else "player"
        if face == 1:
            return Go((yours, mine, 0, other))
        if mine + (points := points + face) >= goal:
            return Stop(tag=mover)
        return Choose(
            {"roll": Go((mine, yours, points, mover)), "hold": Go((yours, mine + points, 0, other))}, mover
        )

    return ob.Rule(ob.d(6), (0, 0, 0, "player"), step)


GAMES = {
    "three throws": (lambda: ob.Rule(ob.d(6), 3, three_throws).best(), None, "14/3"),
    "a turn of Pig": (lambda: ob.Rule(ob.d(6), 0, pig_turn).best(), None, "492303203/60466176"),
    "Yahtzee": (lambda: yahtzee(lambda dice: dice[0] == dice[4]).best("won"), "won", "347897/7558272"),
    "large straight": (
        lambda: yahtzee({(1, 2, 3, 4, 5), (2, 3, 4, 5, 6)}.__contains__).best("won"),
        "won",
        "319695199/1224440064",
    ),
    "red and black": (lambda: red_and_black(26).best(), None, "41984711742427/15997372030584"),
    "Shut the Box": (lambda: shut_the_box().best("shut"), "shut", "466473281/6530347008"),
    "the Dragon's dice": (lambda: dragon().best("hit"), "hit", "43782826361155/133590662774784"),
    "solitaire Pig": (lambda: solitaire_pig(100).best(minimise=True), None, 12.545232351955),
    "Pig to 10": (lambda: pig(10).best("player"), "player", 0.709424322598),
}


@pytest.mark.parametrize("name", GAMES)
def test_a_known_game_has_its_value_exactly_and_by_play(name):
    solve, tag, expected = GAMES[name]
    best = solve()
    assert type(best.value) is Fraction
    assert best.value == (
        Fraction(expected) if isinstance(expected, str) else pytest.approx(expected, abs=1e-12)
    )
    run = ob.simulate(best.rule, 100_000, seed=1)
    assert best.value in (run.chance(tag, level=0.9999) if tag else run.mean(level=0.9999))


def test_options_price_a_mistake_and_the_table_reports_ties():
    best = ob.Rule(ob.d(6), 0, pig_turn).best()
    # One more throw from 21 or more, then holding, gains (20 - points)/6.
    assert best.options(18, 5) == {"roll": 5 + Fraction(20 - 23, 6), "hold": 5}
    table = best.table()
    reached = table.state + table.face
    assert set(table.choice[reached <= 20]) == {"roll"}
    assert set(table.choice[reached > 20]) == {"hold"}
    assert list(table.ties) == [("hold",) if points == 20 else () for points in reached]
    assert best.rule.total().mean() == best.value


def test_a_rule_of_thumb_is_a_plain_rule():
    rule = ob.Rule(ob.d(6), 0, pig_turn)
    at_once = rule.following(lambda state, face, options: "hold")
    assert at_once.total() == ob.die([0, 2, 3, 4, 5, 6])
    assert at_once.play([4]).tag == "held"
    offer = ob.Rule(ob.d(2), 0, lambda *_: Choose({"a": Stop(tag="a"), "b": Stop(tag="b")}))
    always_a = offer.following(lambda state, face, options: min(options))
    assert (always_a.chance("a"), always_a.chance("b"), offer.best("a").rule.chance("b")) == (1, 0, 0)
    with pytest.raises(ob.OddsbookError, match="never stops with the tag 'c'"):
        always_a.chance("c")


def test_a_choice_at_the_start_may_add_or_stop_and_nested_ones_are_keyed_by_tuples():
    start = Choose({"pass": Stop(1), "bet": Choose({4: Go(4, -1), 8: Go(8, -2)})})
    rule = ob.Rule(ob.d, start, lambda sides, face: Go(sides) if face == 1 else Stop(face))
    best = rule.best()
    assert best.options() == best.options(None, None) == {"pass": 1, ("bet", 4): 2, ("bet", 8): 3}
    assert best.choice() == ("bet", 8)
    assert best.rule.total() == ob.d(7) - 1
    assert best.rule.throws().mean() == Fraction(8, 7)
    assert best.table().iloc[0].tolist() == [None, None, "player", ("bet", 8), 3.0, ()]
    assert rule.best(minimise=True).rule.total() == ob.die([1])


def test_the_opponent_can_answer_a_choice_at_once():
    answers = {"a": {"x": Stop(1), "y": Stop(9)}, "b": {"x": Stop(4), "y": Stop(3)}}
    start = Choose({name: Choose(options, by="opponent") for name, options in answers.items()})
    rule = ob.Rule(ob.d(1), start, print)
    assert (rule.best().value, rule.best().choice()) == (3, ("b", "y"))
    assert (rule.best(minimise=True).value, rule.best(minimise=True).choice()) == (4, ("b", "x"))


def test_a_pools_dice_name_a_choice_in_any_order():
    rule = ob.Rule(ob.pool(2, ob.d(3)), 0, lambda _, dice: Choose({i: Stop(dice[i]) for i in (0, 1)}))
    assert rule.best().options(0, [3, 1]) == {0: 1, 1: 3}


def random_game(rng, two_sided, leaky):
    """Return a small rule with loops, and who makes each choice. If `leaky`, every policy stops."""
    size, moves = rng.randint(1, 3), {}

    def plain():
        if rng.random() < 0.35:
            return Stop(rng.randint(-3, 3), rng.choice("ab"))
        return Go(rng.randrange(size), rng.choice([0, 0, 0, -1, -2, 1]))

    for place in product(range(size), (1, 2)):
        by = rng.choice(["player", "opponent"]) if two_sided else "player"
        moves[place] = Choose({"x": plain(), "y": plain()}, by) if rng.random() < 0.7 else plain()
    die = ob.die({1: rng.randint(1, 3), 2: rng.randint(1, 3), 3: int(leaky)})
    rule = ob.Rule(die, 0, lambda *place: moves.get(place, Stop(1, "b")), tags=["a", "b"])
    return rule, {place: move.by for place, move in moves.items() if isinstance(move, Choose)}


def every_policy(rule, choosers):
    """Return the rule that each fixed policy makes, if it stops, by the player's part and the opponent's."""
    stopping = {}
    for names in product("xy", repeat=len(choosers)):
        policy = dict(zip(choosers, names, strict=True))
        followed = rule.following(lambda state, face, _, policy=policy: policy[state, face])
        with suppress(ob.OddsbookError):
            followed.machine()
            stopping[split(policy, choosers)] = followed
    return stopping


def split(policy, choosers):
    return tuple(tuple(policy[at] for at in policy if choosers[at] == by) for by in ("player", "opponent"))


def worth(rule, goal):
    return rule.chance(*goal) if goal else rule.total().mean()


def solved_games(seeds, two_sided, leaky):
    """Yield each game and goal with the worth to the player of every policy, and best play or its refusal."""
    for seed in range(seeds):
        rule, choosers = random_game(random.Random(seed), two_sided, leaky)
        policies = every_policy(rule, choosers)
        for goal, sign in product([(), ("a",)], [1, -1]):
            worths = {policy: sign * worth(followed, goal) for policy, followed in policies.items()}
            try:
                best = rule.best(*goal, minimise=sign < 0)
            except ob.OddsbookError as error:
                yield rule, goal, sign, worths, str(error)
                continue
            floats = rule.best(*goal, minimise=sign < 0, exact=False)
            assert abs(Fraction(floats.value) - best.value) <= floats.error < 1e-9
            assert worth(best.rule, goal) == worth(floats.rule, goal) == best.value
            yield rule, goal, sign, worths, best.value


@pytest.mark.parametrize("two_sided", [False, True])
def test_where_every_policy_stops_the_value_is_the_best_against_the_best_answer(two_sided):
    for _, _, sign, worths, value in solved_games(12, two_sided, leaky=True):
        assured = [min(worths[pair] for pair in worths if pair[0] == own) for own, _ in worths]
        assert sign * value == max(assured)


def test_a_lone_player_gets_the_best_of_the_policies_that_stop():
    refused = 0
    for _, goal, sign, worths, value in solved_games(40, False, leaky=False):
        if isinstance(value, str):
            refused += 1
            assert ("has no bound" in value and not goal) if worths else "no way of playing" in value
        else:
            assert sign * value == max(worths.values())
    assert 0 < refused < 40


def chance_within(rule, throws, sign):
    """Return the chance of the tag "a" within so many throws when both sides play their best, backward."""

    def worth_of(move):
        if isinstance(move, Choose):
            return (max if (move.by == "player") == (sign > 0) else min)(map(worth_of, move.options.values()))
        return move.tag == "a" if isinstance(move, Stop) else values[move.state]

    values, chances = [0, 0, 0], [(face, float(chance)) for face, chance in rule.die.items()]
    for _ in range(throws):
        values = [sum(p * worth_of(rule.step(state, face)) for face, p in chances) for state in range(3)]
    return values[0]


def test_where_two_sides_could_play_for_ever_neither_gains_by_another_policy():
    refused = 0
    for rule, goal, sign, worths, value in solved_games(40, True, leaky=False):
        if isinstance(value, str):
            refused += 1
            assert "from the state" in value
            continue
        held = [min(worths[pair] for pair in worths if pair[0] == own) for own, _ in worths]
        conceded = [max(worths[pair] for pair in worths if pair[1] == other) for _, other in worths]
        assert min(conceded) <= sign * value <= max(held)
        if goal and "opponent" in set(rule.best(*goal, minimise=sign < 0).table().by):
            assert float(value) == pytest.approx(chance_within(rule, 300, sign), abs=1e-6)
    assert 0 < refused < 60


def waiting(*options, by="player"):
    """A game with one choice. The state "pit" never stops."""
    choose = Choose(dict(enumerate(options)), by)
    return ob.Rule(ob.d(2), "table", lambda state, _: choose if state == "table" else Go("pit"))


@pytest.mark.parametrize("exact", [True, False])
def test_waiting_is_never_picked_even_where_stopping_costs(exact):
    best = waiting(Go("table"), Go("pit", 100), Stop(-5)).best(exact=exact)
    assert (best.value, best.choice("table", 1)) == (-5, 2)
    assert best.options("table", 1) == {0: -5, 1: None, 2: -5}
    assert best.rule.throws() == ob.die([1])
    assert waiting(Go("table"), Stop(-5), by="opponent").best(exact=exact).value == -5


def test_a_loop_that_pays_does_not_count_if_it_lies_beyond_a_risk_of_never_stopping():
    moves = {
        "start": lambda _: Choose({"dare": Go("bridge"), "leave": Stop(1)}),
        "bridge": lambda face: Go("mine" if face == 1 else "pit"),
        "mine": lambda _: Choose({"dig": Go("mine", 1), "leave": Stop()}),
        "pit": lambda _: Go("pit"),
    }
    assert ob.Rule(ob.d(2), "start", lambda state, face: moves[state](face)).best().value == 1


def test_fractions_see_what_floats_cannot_and_floats_say_so():
    def step(state, face):
        if state == "quit":
            return Stop(tag="won" if face == 0 else "lost")
        return Stop(tag="won") if face == 1 else Choose({"quit": Go("quit"), "again": Go("try")})

    dice = {"quit": ob.die([0, 1]), "try": ob.die({0: 10**30, 1: 1})}
    rule = ob.Rule(dice.get, "try", step)
    assert rule.best("won").value == 1
    with pytest.raises(ob.OutOfReach, match=r"too seldom.*exact=True"):
        rule.best("won", exact=False)
    assert waiting(Go("table", -(10**400)), Stop(10**400), Stop(10**400 + 1)).best().choice("table", 1) == 2


def bold_play(goal):
    def offer(purse):
        if purse in (0, goal):
            return Stop(tag="rich" if purse else "ruined")
        return Choose({stake: Go((purse, stake)) for stake in {1, min(2, purse, goal - purse)}})

    return ob.Rule(
        ob.die({1: 5001, -1: 4999}), offer(goal // 2), lambda state, won: offer(state[0] + won * state[1])
    )


def test_floats_solve_one_loop_that_is_too_large_for_fractions():
    best = bold_play(2400).best("rich", exact=False)
    timid = 1 / (1 + Fraction(4999, 5001) ** 1200)  # The best way in a game that favours the player.
    assert abs(best.value - timid) <= best.error < 1e-6
    with pytest.raises(ob.OutOfReach, match=r"one loop.*exact=False"):
        bold_play(2400).best("rich")


def test_fractions_that_grow_too_long_are_refused_with_a_way_forward():
    def step(count, face):
        return Stop(1) if face == 1 or count == 3000 else Choose({"on": Go(count + 1, 1), "off": Stop()})

    rule = ob.Rule(ob.die({1: 1, 2: 10**200}), 0, step)
    with pytest.raises(ob.OutOfReach, match=r"too long.*exact=False"):
        rule.best()
    assert rule.best(exact=False).value == pytest.approx(3001)


def test_fractions_need_no_numpy():
    script = (
        "import sys; sys.modules.update(numpy=None, tqdm=None); import oddsbook as ob;"
        "step = lambda _, face: ob.Choose({1: ob.Stop(face), 2: ob.Go(0, -1)});"
        "print(ob.Rule(ob.d(6), 0, step).best().rule.total().mean())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "4\n"


TURN = ob.Rule(ob.d(6), 0, pig_turn)


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: waiting(Go("table"), Go("pit")).best(), "no way of playing.*'pit'"),
        (lambda: waiting(Go("table", 1), Stop()).best(), "no bound.*'table'"),
        (lambda: waiting(Go("table", 1), Stop()).best(exact=False), "no bound.*'table'"),
        (lambda: waiting(Go("table", -1), Stop()).best(minimise=True), "no bound.*'table'"),
        (lambda: waiting(Go("table"), Stop(tag="won"), by="opponent").best("won"), "opponent gains.*'table'"),
        (lambda: waiting(Go("table", -1), Stop(), by="opponent").best(), "opponent gains.*'table'"),
        (lambda: waiting(Go("pit"), Stop(), by="opponent").best(), "never stop.*'pit'"),
        (lambda: waiting().best(), r"step\('table', 1\) needs at least one"),
        (lambda: waiting(Stop(), by="me").best(), "\"opponent\", not 'me'"),
        (lambda: waiting(Stop(), 3).best(), r"step\('table', 1\) must return Go"),
        (lambda: waiting(Stop(0.5)).best(), "whole number"),
        (lambda: waiting(Go([])).best(), "hashable"),
        (
            lambda: ob.Rule(ob.d(6), Choose([Stop()]), print).best(),
            "the start needs at least one named option",
        ),
        (lambda: TURN.total(), r"choice open, at step\(0, 2\).*best"),
        (lambda: TURN.play([3]), r"choice open, at step\(0, 3\)"),
        (lambda: ob.simulate(TURN), r"choice open, at step\(0, 2\)"),
        (lambda: dragon().throws(), "choice open, at the start"),
        (lambda: dragon().throws(exact=False), "choice open, at the start"),
        (lambda: TURN.following(lambda *_: "stay").total(), r"step\(0, 2\).*'stay'.*'roll', 'hold'"),
        (lambda: TURN.following("hold"), "to be a policy"),
        (lambda: TURN.following(lambda points: "hold"), "to be a policy"),
        (lambda: TURN.best(minimise="no"), "True or False"),
        (lambda: TURN.best("won"), "never stops with the tag 'won'"),
        (lambda: TURN.best().choice(0, 1), r"nothing to choose at step\(0, 1\)"),
        (lambda: TURN.best().choice(), "nothing to choose at the start"),
        (lambda: TURN.best().choice(1, 2), "comes to the state 1"),
        (lambda: TURN.best().options(0, 7), "7, which is not a face"),
    ],
)
def test_what_has_no_answer_is_refused_by_name(call, cause):
    with pytest.raises(ob.OddsbookError, match=cause):
        call()


def test_best_play_keeps_to_the_game_that_was_solved_when_a_global_changes():
    game = {"sides": 6, "fee": 0}

    def step(left, face):
        return Choose({"keep": Stop(face), "again": Go(left - 1, -game["fee"])}) if left > 1 else Stop(face)

    rule = ob.Rule(lambda _: ob.d(game["sides"]), 3, step)
    early, late = rule.best(), rule.best()
    unread = early.rule
    game.update(sides=4, fee=1)
    assert unread.total().mean() == late.rule.total().mean() == Fraction(14, 3)
    assert late.choice(3, 6) == "keep" and late.rule.play([4, 3, 6]).total == 6
