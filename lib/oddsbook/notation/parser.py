"""Read notation: our own by walking the LALR(1) table that lark makes from grammar.lark."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from oddsbook.errors import OddsbookError, quoted, warn_reading
from oddsbook.limits import MAX_NOTATION_DEPTH, MAX_NOTATION_LENGTH
from oddsbook.notation.builder import Builder, Token
from oddsbook.notation.dialects import ROLLERS
from oddsbook.notation.messages import syntax_error
from oddsbook.notation.pasted import dialect_advice, other_meaning
from oddsbook.notation.tree import Expression

DIALECTS = {"oddsbook": "oddsbook"} | {dialect: roller.name for dialect, roller in ROLLERS.items()}
"""What `dialect=` takes, and each roller's own name."""

with open(os.path.join(os.path.dirname(__file__), "grammar.json"), encoding="utf-8") as _file:
    _TABLE = json.load(_file)

# In a state's row, a number from 0 up is the next state, and ~n says to apply rule n.
_STATES: list[dict[str, int]] = _TABLE["states"]
_TERMINALS = {**_TABLE["terminals"], "END": r"\Z", "UNKNOWN": "."}
_TOKENS = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _TERMINALS.items()))
_LEVELS = {"(": 1, "{": 1, ")": -1, "}": -1}

# One character for one, so that places in the plain text are places in the text as typed.
_PLAIN = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + "−–‐‑×✕·⋅∗÷⩾⩽\u200b\ufeff",
    "abcdefghijklmnopqrstuvwxyz" + "----*****/≥≤  ",
)


def parse(text: str, dialect: str | None = None) -> Expression:
    """Return the tree of `text`, with a `ReadingWarning` if it could well mean something else."""
    expression = read(text, dialect)
    if expression.warning:
        warn_reading(expression.warning)
    return expression


def read(text: str, dialect: str | None = None) -> Expression:
    """Return the tree of `text`, or raise `OddsbookError` pointing at the first thing wrong with it."""
    dialect = dialect.lower() if isinstance(dialect, str) else dialect
    if dialect not in (None, *DIALECTS):
        raise OddsbookError(f"the dialect must be one of {', '.join(DIALECTS)}, not {quoted(dialect)}.")
    if not isinstance(text, str):
        raise OddsbookError(f'dice notation is text, such as "3d6", not {quoted(text)}.')
    if len(text) > MAX_NOTATION_LENGTH:
        raise OddsbookError(
            f"this expression has {len(text):,} characters, and the limit is {MAX_NOTATION_LENGTH:,}. "
            "Build it from shorter ones in Python, as in dice(a) + dice(b)."
        )
    plain = text.translate(_PLAIN)
    if dialect in ROLLERS:
        return ROLLERS[dialect](text, plain).translate()
    builder = Builder(text)
    try:
        ours = _walk(builder, plain)
    except OddsbookError as error:
        raise OddsbookError(f"{error}{'' if dialect else dialect_advice(text, plain)}") from None
    may_be_pasted = builder.pooled or "/r" in plain or "x" in plain or "d66" in plain  # A quick first look.
    if dialect is None and may_be_pasted:
        return ours._replace(warning=other_meaning(ours, plain, builder.pooled))
    return ours


def _walk(builder: Builder, plain: str) -> Expression:
    """Take the tokens one by one, and hand each part that they complete to the builder."""
    states = [0]
    starts: list[int] = []
    values: list[Any] = []
    end = depth = 0
    for found in _TOKENS.finditer(plain):
        name = found.lastgroup or ""
        if name == "GAP":
            continue
        before = states.copy()
        for size, method in _reduce(states, name):
            if method:  # A rule without one only renames its single part.
                parts = [part for part in values[-size:] if part is not None]
                values[-size:] = [getattr(builder, method)((starts[-size], end), *parts)]
                del starts[len(values) :]
        start, end = span = found.span()
        if name not in _STATES[states[-1]]:
            expected = {other for other in _TERMINALS if _may_follow(before.copy(), other)}
            raise syntax_error(builder.text, plain, start, expected)
        depth += _LEVELS.get(found[0], 0)
        if depth > MAX_NOTATION_DEPTH:
            cause = f"the brackets go deeper than the limit of {MAX_NOTATION_DEPTH} levels."
            raise builder.refusal(span, cause, "Build the inner part on its own in Python.")
        states.append(_STATES[states[-1]][name])
        starts.append(start)
        values.append(None if name.startswith("_") else Token(found[0], span))
    return builder.finish(values[0])


def _reduce(states: list[int], name: str) -> Iterator[tuple[int, str | None]]:
    """Apply to the stack each rule that ends before such a token, and yield its size and its method."""
    while (action := _STATES[states[-1]].get(name, 0)) < 0:
        result, size, method = _TABLE["rules"][~action]
        states[-size:] = [_STATES[states[-size - 1]][result]]
        yield size, method


def _may_follow(states: list[int], name: str) -> bool:
    list(_reduce(states, name))
    return name in _STATES[states[-1]]
