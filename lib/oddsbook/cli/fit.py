"""`oddsbook fit FILE DICE`: test recorded throws against the dice that should have made them."""

import argparse
import shlex
import sys
from typing import TYPE_CHECKING, Any

from oddsbook.display import aligned
from oddsbook.errors import OddsbookError
from oddsbook.notation import DIALECTS
from oddsbook.tables import FORMATS, KINDS, format_table

if TYPE_CHECKING:
    from oddsbook.goodness_of_fit import Fit

__all__ = ["add_parser", "run"]


def add_parser(subparsers: Any) -> None:
    """Add the command and its options."""
    parser = subparsers.add_parser(
        "fit",
        help="test recorded throws against dice notation",
        description="Test whether recorded throws could have come from the given dice.",
    )
    parser.add_argument("file", help="throws, counts or shares, as text, CSV or xlsx; - for standard input")
    parser.add_argument("expression", help='the dice that were thrown, such as "3d6", or "coin"')
    parser.add_argument("--dialect", type=str.lower, choices=DIALECTS, help="whose notation the dice are in")
    parser.add_argument("--kind", choices=KINDS, help="what the file holds, where no header says")
    parser.add_argument("--trials", type=int, metavar="N", help="how many throws a table of shares came from")
    parser.add_argument("--decimals", type=int, metavar="N", help="allow for shares rounded to N places")
    parser.add_argument("--column", metavar="NAME", help="the columns to read, by heading or number: Red,3")
    parser.add_argument("--where", metavar="NAME=VALUE", help="read only some rows, as with Die=d6")
    parser.add_argument("--by", metavar="NAME", help="test each group: a column's heading, columns or rows")
    parser.add_argument("--header", choices=("yes", "no"), help="whether a first row of numbers is a heading")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook to read")
    parser.add_argument(
        "--seed", type=int, default=0, help="for a p-value that must be simulated (default 0)"
    )
    parser.add_argument(
        "--format",
        choices=["text", *(name for name in FORMATS if name != "anydice")],
        default="text",
        help="write the table in this format, and the verdict to stderr",
    )
    parser.set_defaults(run=run)


def _flag(option: str, value: str) -> str:
    value = {"True": "yes", "False": "no"}.get(value, value) if option == "header" else value
    return f"--{option} {shlex.quote(value)}" if value else f"--{option}"


def _cells(result: "Fit") -> str:
    rows = [("Outcome", "Seen", "Expected", "Residual")]
    for outcome, row in result.table.iterrows():
        seen = f"{row.observed:,.1f}".removesuffix(".0")
        residual = f"{row.residual:+z.2f}" if outcome not in result.impossible else "never"
        rows.append((str(outcome), seen, f"{row.expected:,.1f}", residual))
    return "\n".join(aligned(rows))


def run(args: argparse.Namespace) -> None:
    """Print any question, how the file and the dice were read, each cell of the test, and the verdict."""
    from oddsbook.games.randomness.verdict import judge
    from oddsbook.tables.reading.read import respelt

    options = vars(args) | {"header": args.header and args.header == "yes"}
    source = sys.stdin.buffer if args.file == "-" else args.file
    try:
        question, readings, result, verdict = judge(source, args.expression, options)
    except OddsbookError as error:
        raise OddsbookError(respelt(str(error), _flag, " ")) from None
    asked = question and f"{question}\nUntil you choose, the first is taken.\n\n"
    opening, verdict = (respelt(text, _flag, " ") for text in (asked + readings, verdict))
    is_grouped = args.by is not None
    if args.format == "text":
        listing = (
            result.table.to_string(float_format="{:.3g}".format, index_names=False)
            if is_grouped
            else _cells(result)
        )
        print(opening, listing, verdict, sep="\n\n")
    else:
        table = result.table if is_grouped else result.table[["observed", "expected", "residual"]]
        print(opening, verdict, sep="\n", file=sys.stderr)
        print(format_table(table, args.format), end="")
