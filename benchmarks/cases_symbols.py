"""Formulas for rules with symbols, against SymPy's linear solve and Storm's parametric engine."""

import signal
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool
from fractions import Fraction
from functools import partial
from typing import Any

import sympy

import oddsbook as ob
from benchmarks.harness import Row, agree, duration, interleaved, race, storm, timed
from oddsbook import Go, Stop

TITLE = "Symbols"
METHOD = """
Each side goes from the game to the chance of winning it, with SymPy already loaded. We read a `Rule`, and
return factored SymPy. SymPy is handed the equations, solves them with `linsolve`, and factors the one answer.
Storm is handed a PRISM text, and does not factor. A peer is stopped after 20 seconds. The formulas must agree
at a point. The gambler starts half way. In the tie-break to 7, the first server wins a point with the chance
p when serving and q when receiving.
"""

PATIENCE = 20
p, q = sympy.symbols("p q")
POINT = {p: Fraction(3, 7), q: Fraction(2, 5)}


def ruin(states: int) -> ob.Rule:
    def step(purse: int, change: int) -> Go | Stop:
        return Go(purse + change) if 0 < purse + change <= states else Stop(tag=change > 0)

    return ob.Rule(ob.die({1: p, -1: 1 - p}), states // 2, step)


def tie_break() -> ob.Rule:
    serving, receiving = (ob.die({1: chance, 0: 1 - chance}) for chance in (p, q))

    def step(score: tuple[int, int], won: int) -> Go | Stop:
        mine, yours = score[0] + won, score[1] + 1 - won
        if max(mine, yours) >= 7 and abs(mine - yours) >= 2:
            return Stop(tag=mine > yours)
        return Go((6, 6) if mine == yours == 8 else (mine, yours))

    return ob.Rule(lambda score: serving if sum(score) % 4 in (0, 3) else receiving, (0, 0), step)


def moves_of(rule: ob.Rule) -> list[list[tuple[sympy.Expr, int]]]:
    """List each state's chances with their targets, for a peer. State 0 starts, -1 wins and -2 loses."""
    states, moves = [rule.start], []
    for state in states:
        moves.append([])
        for face, chance in (rule.die(state) if callable(rule.die) else rule.die).items():
            move = rule.step(state, face)
            if isinstance(move, Go) and move.state not in states:
                states.append(move.state)
            moves[-1].append((chance, states.index(move.state) if isinstance(move, Go) else move.tag - 2))
    return moves


def ours(game: Any) -> tuple[float, Any]:
    game().after(1)  # It loads the modules.
    seconds, formula = timed(lambda: game().chance(True))
    return seconds, formula.subs(POINT)


def by_sympy(game: Any) -> tuple[float, Any]:
    moves = moves_of(game())
    unknowns = sympy.symbols(f"x:{len(moves)}")
    values = [*unknowns, 0, 1]
    equations = [
        x - sum(chance * values[to] for chance, to in own) for x, own in zip(unknowns, moves, strict=True)
    ]
    sympy.linsolve([unknowns[0] - p], unknowns[0])  # It loads the modules.
    signal.alarm(PATIENCE)
    seconds, formula = timed(lambda: sympy.factor(next(iter(sympy.linsolve(equations, unknowns)))[0]))
    return seconds, formula.subs(POINT)


def by_storm(game: Any) -> tuple[float, Any]:
    lines = [
        "dtmc",
        "const double p;",
        "const double q;",
        "module game",
        "s: [-2..999] init 0;",
        "[] s<0 -> true;",
    ]
    for state, own in enumerate(moves_of(game())):
        lines.append(f"[] s={state} -> " + " + ".join(f"({chance}):(s'={to})" for chance, to in own) + ";")
    signal.alarm(PATIENCE)
    seconds, formula = storm("\n".join([*lines, "endmodule"]), "P=? [F s=-1]", "RationalFunction")
    return seconds, sympy.sympify(formula).subs(POINT)


def rows() -> Iterator[Row]:
    for work, game, target in [
        ("Gambler's ruin of 30 states, in p", partial(ruin, 30), 5),
        ("A tennis tie-break, in p and q", tie_break, 5),
        ("Gambler's ruin of 200 states, in p", partial(ruin, 200), None),
    ]:
        for name, peer, aim in [("SymPy", by_sympy, target), ("Storm", by_storm, None)]:
            try:
                (seconds, value), (theirs, their_value) = interleaved(
                    partial(ours, game), partial(peer, game)
                )
            except BrokenProcessPool:  # The alarm has ended the peer.
                [(seconds, _)] = interleaved(partial(ours, game))
                yield Row(work, duration(seconds), f"{name} was stopped after {PATIENCE} s")
                continue
            agree(value == their_value, work)
            yield race(f"{work}, beside {name}", seconds, name, theirs, aim)
