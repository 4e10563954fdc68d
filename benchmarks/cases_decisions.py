"""Best play against Storm's exact engine, and a game of a million states in floats."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import oddsbook as ob
from benchmarks.harness import Row, agree, duration, fresh, interleaved, peak_megabytes, race, storm, timed
from oddsbook import Choose, Go, Stop

TITLE = "Best play"
METHOD = """
Each side goes from its description of the game to the exact value: a `Rule` in Python, or a PRISM text that
Storm parses, builds in rational numbers and checks. The two fractions must be equal. Imports are not timed.
Two-player Pig is solved once in floats, in a new process, with its imports and with compiling if that is not
yet cached; the memory is the whole process's. It must give 0.5305927253, which Neller and Presser (2004)
published as 53.06%.
"""

PIG = """mdp
module pig
  score: [0..100] init 0; points: [0..100] init 0;
  [roll] score+points<100 -> 1/6:(points'=0)
    + 1/6:(points'=min(points+2,100-score)) + 1/6:(points'=min(points+3,100-score))
    + 1/6:(points'=min(points+4,100-score)) + 1/6:(points'=min(points+5,100-score))
    + 1/6:(points'=min(points+6,100-score));
  [hold] points>0 -> (score'=score+points) & (points'=0);
  [end] score=100 -> true;
endmodule
rewards [roll] points=0: 1; endrewards
label "end" = score=100;
"""

# Storm takes no negative rewards, so stopping pays the gain plus 150.
CARDS = """mdp
module cards
  red: [0..150] init 150; black: [0..150] init 150; over: bool init false;
  [draw] !over & red>0 & black>0 -> red/(red+black):(red'=red-1) + black/(red+black):(black'=black-1);
  [draw] !over & red>0 & black=0 -> (red'=red-1);
  [draw] !over & red=0 & black>0 -> (black'=black-1);
  [stop] !over -> (over'=true) & (red'=0) & (black'=0);
  [end] over -> true;
endmodule
rewards [stop] true: 150+black-red; endrewards
label "end" = over;
"""


def solitaire_pig() -> Fraction:
    def step(state: tuple[int, int], face: int) -> Go | Stop | Choose:
        score, points = state
        if face == 1:
            return Go((score, 0), 1)
        if score + (points := points + face) >= 100:
            return Stop(1)
        return Choose({"roll": Go((score, points)), "hold": Go((score + points, 0), 1)})

    return ob.Rule(ob.d(6), (0, 0), step).best(minimise=True).value


def red_and_black() -> Fraction:
    def offer(red: int, black: int) -> Stop | Choose:
        return Choose({"stop": Stop(black - red), "draw": Go((red, black))}) if red + black else Stop()

    def step(left: tuple[int, int], card: int) -> Stop | Choose:
        return offer(left[0] - (card > 0), left[1] - (card < 0))

    return ob.Rule(lambda left: ob.die({1: left[0], -1: left[1]}), offer(150, 150), step).best().value


def ours(name: str) -> tuple[float, Fraction]:
    import oddsbook.strategy  # noqa: F401

    return timed({"pig": solitaire_pig, "cards": red_and_black}[name])


def by_storm(text: str, aim: str, offset: int) -> tuple[float, Fraction]:
    seconds, value = storm(text, f'R{aim}=? [F "end"]')
    return seconds, Fraction(value) - offset


def pig_step(state: tuple[int, int, int, str], face: int) -> Go | Stop | Choose:
    mine, yours, points, mover = state
    other = "opponent" if mover == "player" else "player"
    if face == 1:
        return Go((yours, mine, 0, other))
    points += face
    if mine + points >= 100:
        return Stop(tag=mover)
    roll, hold = Go((mine, yours, points, mover)), Go((yours, mine + points, 0, other))
    return Choose({"roll": roll, "hold": hold}, by=mover)


def two_player_pig() -> tuple[float, float, float, ob.Estimate]:
    """Return the seconds of the solve and of its calls of `step` alone, the memory, and the value."""
    rule = ob.Rule(ob.d(6), (0, 0, 0, "player"), pig_step)
    seconds, best = timed(lambda: rule.best("player", exact=False))
    megabytes = peak_megabytes()
    states = list(best._rows)

    def calls() -> None:
        for state in states:
            for face in range(1, 7):
                pig_step(state, face)

    value = ob.Estimate(best.value, best.value - best.error, best.value + best.error)
    return seconds, timed(calls)[0], megabytes, value


def rows() -> Iterator[Row]:
    for work, name, peer in [
        ("Solitaire Pig to 100: the fewest turns", "pig", partial(by_storm, PIG, "min", 0)),
        ("150 red and 150 black cards: when to stop", "cards", partial(by_storm, CARDS, "max", 150)),
    ]:
        (seconds, value), (theirs, their_value) = interleaved(partial(ours, name), peer, rounds=5)
        agree(value == their_value, work)
        yield race(work, seconds, "Storm", theirs, 1)
    work = "Two-player Pig to 100, in floats"
    seconds, calls, megabytes, value = fresh(two_player_pig)
    agree(round(value.value, 10) == 0.5305927253, work)
    yield Row(
        work,
        f"{duration(seconds)}, error below {value.half_width:.0e}",
        f"its calls of `step` alone {duration(calls)}: {seconds / calls:.1f} times as long",
        target="3 times",
        met=seconds <= 3 * calls,
    )
    yield Row(f"{work}: memory", f"{megabytes:,.0f} MB", target="700 MB", met=megabytes <= 700)
