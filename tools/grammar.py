"""Have lark turn the notation's grammar into the LALR(1) table that ships with the library.

Importing lark and building the table takes longer than all the rest of a first answer, so it is done
here, once. Run `python tools/grammar.py` after changing grammar.lark; a test fails until you do.
"""

import json
from pathlib import Path

from lark import Lark
from lark.parsers.lalr_analysis import Shift

FOLDER = Path(__file__).resolve().parents[1] / "lib" / "oddsbook" / "notation"


def table() -> str:
    """Return the text of grammar.json, the same on every run."""
    grammar = Lark((FOLDER / "grammar.lark").read_text(encoding="utf-8"), parser="lalr", lexer="basic")
    lalr = grammar.parse_interactive().parser_state.parse_conf.parse_table
    terminals = sorted(grammar.terminals, key=lambda terminal: (-terminal.priority, terminal.name))

    order = [lalr.start_states["start"]]  # Lark's own numbering changes from run to run.
    states = []
    for state in order:
        row = {}
        for symbol in sorted(lalr.states[state]):
            action, target = lalr.states[state][symbol]
            if action is Shift and target not in order:
                order.append(target)
            row[symbol] = order.index(target) if action is Shift else ~grammar.rules.index(target)
        states.append({symbol.replace("$", ""): entry for symbol, entry in row.items()})
    accepting = order.index(lalr.end_states["start"])
    states[accepting]["END"] = accepting  # The end of the text is then taken like any other token.

    parts = {
        "terminals": {terminal.name: terminal.pattern.to_regexp() for terminal in terminals},
        "rules": [[rule.origin.name, len(rule.expansion), rule.alias] for rule in grammar.rules],
    }
    lines = [f'"{name}": {json.dumps(part)}' for name, part in parts.items()]
    lines.append('"states": [\n' + ",\n".join(map(json.dumps, states)) + "\n]")
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    (FOLDER / "grammar.json").write_text(table(), encoding="utf-8", newline="\n")
