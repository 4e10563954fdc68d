"""`oddsbook odds`: the exact odds of dice expressions, with a simulation beside them if asked."""

import argparse
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from operator import sub
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import oddsbook
from oddsbook import display
from oddsbook._support.textfile import several
from oddsbook.errors import OddsbookError, OutOfReach, ReadingWarning
from oddsbook.exact import Distribution
from oddsbook.exact.expressions import dice
from oddsbook.exact.rows import screenful
from oddsbook.limits import MAX_PRINTED_BARS, MAX_PRINTED_ROWS
from oddsbook.notation import DIALECTS, explain
from oddsbook.notation.messages import printable

if TYPE_CHECKING:
    from oddsbook.montecarlo import Run

FORMATS = ("text", "csv", "anydice", "markdown", "latex", "wiki")
_BAR = 30
_UNLISTED_TAIL = Fraction(1, 10**6)

Column: TypeAlias = "Distribution | Run"
Row = tuple[int | str, list[Fraction]]

_EPILOG = """examples:
  oddsbook odds 3d6 4d6kh3
  oddsbook odds '2d6! + 1' --at-least --exact
  oddsbook odds '10d10!cs>=8' --simulate 1e6 --seed 1 --plot successes.png
  oddsbook odds '/r 3d6!>5' --dialect roll20

Put expressions in quotes: the shell has its own uses for ! < > * ( ) and { }."""


class _Answer(NamedTuple):
    """One expression. `exact` is None where only its simulation is within reach."""

    text: str
    summary: list[str]
    exact: Distribution | None
    run: "Run | None"

    def columns(self, exact: str, simulated: str) -> dict[str, Column]:
        columns: dict[str, Column] = {} if self.exact is None else {exact: self.exact}
        return columns if self.run is None else columns | {simulated: self.run}


class _AtLeast(argparse.Action):
    """A flag that may be given a total. Whatever else follows it is an expression."""

    def __call__(self, _parser: Any, args: argparse.Namespace, value: Any, _option: Any = None) -> None:
        args.at_least = True
        if value is not None and re.fullmatch(r"[-+]?[0-9]{1,18}", value):
            args.target = int(value)
        elif value is not None:
            args.expressions = [*args.expressions, value]


def _trials(text: str) -> int:
    plain = re.sub(r"[,_]", "", text)
    if not re.fullmatch(r"[0-9]{1,18}(\.[0-9]{1,18})?([eE][0-9]{1,2})?", plain) or Fraction(plain) % 1:
        raise argparse.ArgumentTypeError(
            f"give a whole number of trials, such as 100000 or 1e6, not {text!r}"
        )
    return int(Fraction(plain))


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "odds",
        help="the exact odds of dice expressions",
        description="Print how each expression is read, its mean and σ, and the chance of every outcome.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser._negative_number_matcher = re.compile(r"-[^-h]")  # So that -d6 is an expression, not an option.
    parser.add_argument(
        "expressions", nargs="*", action="extend", default=[], metavar="EXPRESSION", help="such as 4d6kh3"
    )
    parser.add_argument(
        "--at-least",
        nargs="?",
        action=_AtLeast,
        default=False,
        metavar="TOTAL",
        help="list the chance of each outcome or more; with TOTAL, point out that one too",
    )
    parser.add_argument("--dialect", type=str.lower, choices=DIALECTS, help="whose notation this is")
    parser.add_argument("--exact", action="store_true", help="give the chances as whole fractions")
    parser.add_argument("--simulate", type=_trials, metavar="N", help="also throw the dice N times")
    parser.add_argument("--seed", type=int, help="repeat a simulation")
    parser.add_argument("--format", type=str.lower, choices=FORMATS, default="text", help="default: text")
    parser.add_argument("--plot", metavar="FILE", help="save a picture as .png, .svg or .pdf")
    parser.set_defaults(run=run, target=None)


def run(args: argparse.Namespace) -> None:
    cumulative = args.at_least
    if not args.expressions:
        raise OddsbookError("give an expression, as in: oddsbook odds 4d6kh3")
    if args.seed is not None and args.simulate is None:
        raise OddsbookError("--seed is for a simulation. Add --simulate N.")
    if args.plot is not None and not args.plot.lower().endswith((".png", ".svg", ".pdf")):
        raise OddsbookError(f"the name of a plot must end in .png, .svg or .pdf, and {args.plot!r} does not.")
    if args.format == "anydice" and (cumulative or args.exact):
        raise OddsbookError("AnyDice's format holds plain percentages. Use --format csv with that option.")

    with warnings.catch_warnings(action="ignore", category=ReadingWarning):  # It is printed as a line.
        answers = [_answer(text, args) for text in dict.fromkeys(args.expressions)]
    if args.format == "text":
        output = "\n".join(_report(answer, cumulative, args.exact) for answer in answers)
    else:
        output = _table(answers, args.format, cumulative, args.exact)
    if args.plot is not None:
        _plot(answers, args.plot, cumulative)
    if args.format != "text":  # The table stays fit for a file, and the readings still show.
        for answer in answers:
            print(*answer.summary, sep="\n", file=sys.stderr)
    sys.stdout.write(output)


def _answer(text: str, args: argparse.Namespace) -> _Answer:
    name = printable(text).strip()
    reading, warning = explain(text, args.dialect, ask="--dialect {}")
    summary = [f"{name}: {reading}"]
    if warning:
        summary.append(f"Warning: {warning}")
    exact = played = None
    try:
        solved = dice(text, args.dialect)
        solved.cdf(0)  # Some answers have a mean but no table.
    except OutOfReach as error:
        if args.simulate is None:
            raise OutOfReach(error.reason, error.advice.replace("simulate", "--simulate N")) from None
        summary.append("No exact answer is within reach, so these are estimates.")
    else:
        exact = solved
        summary += _exact_summary(exact, args.exact, args.target)
    if args.simulate is not None:
        played = oddsbook.simulate(text, args.simulate, seed=args.seed, dialect=args.dialect)
        summary += _simulated_summary(played, args.target)
    return _Answer(name, summary, exact, played)


def _mean(mean: Fraction, whole: bool) -> str:
    """Return the mean as a fraction and a decimal. A long fraction is shown only if asked for `whole`."""
    if mean.denominator == 1:
        return display.full_fraction(mean)
    shown = display.number(mean)
    if whole and not display.is_readable(mean):
        return f"{display.full_fraction(mean)} {shown}"
    return shown.removeprefix("≈ ")


def _exact_summary(x: Distribution, whole: bool, target: int | None) -> Iterator[str]:
    yield f"mean {_mean(x.mean(), whole)}, σ {x.std():.6g}"
    if target is not None:
        chance = x.at_least(target)
        fraction = display.full_fraction(chance) if whole else display.fraction(chance)
        yield f"at least {target}: {fraction} ({display.percent(chance)})"


def _simulated_summary(played: "Run", target: int | None) -> Iterator[str]:
    yield f"simulated, {several(played.trials, 'trial')}, seed {played.seed}: mean {played.mean()}"
    if target is not None:
        yield f"simulated, at least {target}: {played.at_least(target)}"


def _report(answer: _Answer, cumulative: bool, whole: bool) -> str:
    alone = cumulative and answer.exact is None
    columns = answer.columns("at least" if cumulative else "chance", "at least" if alone else "simulated")
    rows = _screenful(list(columns.values()), cumulative)
    table = _bar_table(rows, list(columns), whole and answer.exact is not None)
    return "\n".join([*answer.summary, "", *table, ""])


def _table(answers: list[_Answer], format: str, cumulative: bool, whole: bool) -> str:
    from oddsbook.tables import format_table

    columns: dict[str, Column] = {}
    for answer in answers:
        columns |= answer.columns(answer.text, f"{answer.text} simulated")
    if format == "anydice":
        return format_table(columns, format)
    kinds = [Fraction if isinstance(column, Distribution) else float for column in columns.values()]
    rows = [
        [label, *(kind(share) for kind, share in zip(kinds, shares, strict=True))]
        for label, shares in _every_row(list(columns.values()), cumulative)
    ]
    return format_table(rows, format, header=["at least" if cumulative else "outcome", *columns], exact=whole)


def _plot(answers: list[_Answer], path: str, cumulative: bool) -> None:
    from oddsbook.plots import compare

    exact = {answer.text: answer.exact for answer in answers if answer.exact is not None}
    runs = {answer.text: answer.run for answer in answers if answer.run is not None}
    picture = compare({**runs, **exact}, runs=runs, mode="at least" if cumulative else "exactly")
    try:
        picture.savefig(path, format=path[-3:].lower())
    except OSError as error:
        raise OddsbookError(f"the plot cannot be written to {path!r}: {error.strerror}.") from None


def _outcomes(column: Column) -> Sequence[int]:
    """Return all the outcomes of a finite column, or the range that leaves out a tail at either end."""
    if not isinstance(column, Distribution):
        return column.counts.index.tolist()
    if column.is_finite:
        return list(column.weights())
    return range(column.quantile(_UNLISTED_TAIL), column.quantile(1 - _UNLISTED_TAIL) + 1)


def _at_least(column: Column, outcome: int) -> Fraction:
    if isinstance(column, Distribution):
        return column.at_least(outcome)
    return Fraction(column.at_least(outcome).hits or 0, column.trials)


def _rows(columns: Sequence[Column], starts: Sequence[int], step: int, cumulative: bool) -> list[Row]:
    """Return a row for each of `starts`, then for what lies outside. Impossible rows are left out."""
    edges = [*starts, starts[-1] + step]
    at_least = [[_at_least(column, edge) for column in columns] for edge in edges]
    ends: list[list[Any]] = [[1] * len(columns), *at_least, [0] * len(columns)]
    chances = [list(map(sub, here, after)) for here, after in pairwise(ends)]
    if cumulative:
        rows = zip(edges, at_least, chances[1:], strict=True)
        return [(edge, shares) for edge, shares, own in rows if any(own)]
    names = [start if step == 1 else f"{start} to {start + step - 1}" for start in starts]
    labels: list[int | str] = [f"below {edges[0]}", *names, f"above {edges[-1] - 1}"]
    return [(label, own) for label, own in zip(labels, chances, strict=True) if any(own)]


def _every_row(columns: Sequence[Column], cumulative: bool) -> list[Row]:
    """Return a row for each outcome. An endless tail stops where a millionth is left."""
    each = list(map(_outcomes, columns))
    if any(isinstance(outcomes, range) for outcomes in each):
        each = [range(min(x[0] for x in each), max(x[-1] for x in each) + 1)]
    if sum(map(len, each)) > MAX_PRINTED_ROWS:
        raise OddsbookError(f"this table is past the limit of {MAX_PRINTED_ROWS:,} rows. Leave out --format.")
    return _rows(columns, sorted(set().union(*each)), 1, cumulative)


def _screenful(columns: Sequence[Column], cumulative: bool) -> list[Row]:
    """Return rows few enough to read, chosen by the first column."""
    first = columns[0] if isinstance(columns[0], Distribution) else oddsbook.die(columns[0].counts.to_dict())
    starts, step = screenful([first], MAX_PRINTED_BARS, Fraction(1, 10**4))
    return _rows(columns, starts, step, cumulative)


def _bar_table(rows: list[Row], headings: list[str], fractions: bool) -> list[str]:
    """Return the lines of a table of percentages. Bars, and any `fractions`, show the first column."""
    firsts = [shares[0] for _, shares in rows]
    table = [["outcome", *headings], *([str(label), *map(display.percent, shares)] for label, shares in rows)]
    if fractions:
        for cells, fraction in zip(table, ["fraction", *map(display.full_fraction, firsts)], strict=True):
            cells.insert(2, fraction)
    most = max(firsts)
    bars = ["", *("#" * round(_BAR * float(share) / float(most)) for share in firsts)]
    return [f"{line}  {bar}".rstrip() for line, bar in zip(display.aligned(table), bars, strict=True)]
