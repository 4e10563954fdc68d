"""`oddsbook hp41 FILE`: run an HP-41 program in a terminal, or convert its listing."""

from __future__ import annotations

import argparse
import contextlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from oddsbook.errors import OddsbookError
from oddsbook.limits import MAX_HP41_STEPS

if TYPE_CHECKING:
    from oddsbook.hp41 import Calculator, Program
    from oddsbook.hp41.lines import Line

_HELP = """\
Type what you would key, and press Return. Return alone is R/S.
  6 A            a number, then the key A (A to J and a to e run local labels)
  .5 XEQ "O6"    any instruction, as a listing writes it
  R/S  SST  USER  BST  ON  BACKSPACE    those keys
  STACK          show the stack and Alpha
  QUIT           leave, as the end of input does
A PSE that waits for input takes a number or a "TEXT". R/S lets it pass."""
_KEY = re.compile(r"(R/S|SST|BST|USER|ON|BACKSPACE|STACK|(?-i:[A-Ja-e]))(?:\s+|$)", re.IGNORECASE)


def add_parser(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "hp41",
        help="run an HP-41 program",
        description="Load an HP-41 program, run it from its first line, and print the display at each stop.",
        epilog=_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="a text listing, a .raw file, or one of o6, o6-short, wari, dragon, yi")
    add("-x", "--enter", metavar="KEYS", default="", help="what to key before it starts, such as a seed")
    add("-k", "--keys", metavar="KEYS", help="what to key once it has stopped, in place of standard input")
    add("--size", type=int, help="the number of data registers (default: 273)")
    add("--budget", type=int, metavar="LINES", help="the lines that one key may run (default: 1,000,000)")
    add("--seed", help="where RAN# starts, from 0 to 1 (default: at random)")
    add("--clock", metavar="WHEN", help='for TIME and DATE, such as "1982-07-04 13:30" (default: now)')
    add("--list", action="store_true", help="print the listing and its size, and run nothing")
    add("--write", metavar="OUT", help="save as .raw or as text, by the name's ending, and run nothing")
    parser.set_defaults(run=run, budget=MAX_HP41_STEPS)


def _read(file: str) -> Program:
    from oddsbook.hp41 import listing

    if file.lower() in listing.program_names() and not Path(file).is_file():
        return listing.parse_listing(listing.program(file))
    program, remarks = listing.with_remarks(Path(file))
    for remark in remarks:
        print(f"oddsbook: {remark}", file=sys.stderr)
    return program


def _report(calc: Calculator) -> None:
    """Print what a program displayed as it ran, and the display now."""
    now = (calc.message or calc.display).strip(" ")
    if calc.shown and calc.shown[-1] == now:
        calc.shown.pop()
    for message in calc.shown:
        print(message)
    calc.shown.clear()
    if calc.status == "budget":
        print(f"Still running after {calc.budget:,} lines, so stopped at line {calc.line:02d}. R/S goes on.")
    else:
        print(f"{now}    (pausing for input)" if calc.waiting else now)


def _enter(calc: Calculator, line: Line) -> None:
    """Key one instruction. A number or a text that a pause takes lets the program go on."""
    from oddsbook.hp41.instructions import NUMBER, TEXT

    if calc.waiting and line.instruction is (TEXT if "ALPHA" in calc.annunciators else NUMBER):
        calc.key_in(line.argument)
        calc.advance()
    elif line.instruction is NUMBER:
        calc.key_in(line.argument)
        calc.press("ALPHA", "ALPHA")  # This ends the entry, so that two numbers stay two.
    elif str(line).startswith('XEQ "'):
        calc.xeq(line.argument)
    else:
        calc.execute(str(line))


def _press(calc: Calculator, name: str) -> None:
    """Press a key, or run the local label of a letter. R/S lets a pause that waits go on."""
    if len(name) == 1:
        calc.xeq(name)
    elif name.upper() == "R/S" and calc.waiting:
        calc.advance()
    else:
        calc.press(name)


def _key(calc: Calculator, text: str) -> None:
    """Key a line of input. Print the display after anything that runs a program, and at the end."""
    from oddsbook.hp41.calculator import stack
    from oddsbook.hp41.spellings import StepReader, is_over

    reported = True
    while not is_over(text):
        before = calc.steps
        if key := _KEY.match(text):
            text = text[key.end() :]
            if key[1].upper() == "STACK":
                print("  ".join(map("=".join, stack(calc).items())))
                reported = True
                continue
            _press(calc, key[1])
        else:
            line, text = StepReader().read(text)
            _enter(calc, line)
        while calc.status in ("running", "showing", "paused") and not calc.waiting:
            calc.advance()
        if reported := calc.steps > before or calc.error is not None:
            _report(calc)
    if not reported:
        _report(calc)


def _typed(interactive: bool) -> Iterator[str]:
    with contextlib.suppress(EOFError):
        while (text := input("> " if interactive else "").strip()).upper() not in ("QUIT", "EXIT"):
            yield text or "R/S"


def run(args: argparse.Namespace) -> None:
    """List, convert or run the program."""
    from oddsbook.hp41 import Calculator, write_listing

    program = _read(args.file)
    if args.write:
        write_listing(program, args.write)
        print(f"Wrote {args.write}: {len(program):,} lines, {program.size:,} bytes of program.")
    if args.list:
        print(f"{program}\n; {program.size:,} bytes in {program.registers:,} registers")
    if args.write or args.list:
        return
    calc = Calculator(args.size, budget=args.budget, paced=True, seed=args.seed, clock=args.clock)
    calc.load(program)
    interactive = args.keys is None and sys.stdin.isatty()
    if interactive:
        print(_HELP)
    _key(calc, f"{args.enter} R/S".strip())
    for text in _typed(interactive) if args.keys is None else [args.keys.strip()]:
        try:
            _key(calc, text)
        except OddsbookError as error:
            if not interactive:
                raise
            print(error)
    if calc.error and not interactive:
        raise OddsbookError(f"the calculator shows {calc.error}, and stands at line {calc.line:02d}.")
