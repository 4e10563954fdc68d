"""Notice text that is likely to be someone else's, and say what it would mean there."""

import re

from oddsbook.errors import OddsbookError
from oddsbook.notation.dialects import ROLLERS
from oddsbook.notation.messages import respelled
from oddsbook.notation.translator import Translator, unlabelled
from oddsbook.notation.tree import Expression
from oddsbook.notation.words import listed, phrase


def _attempt(reader: Translator) -> Expression | str:
    """Return what a roller makes of the text, or the first line of its refusal."""
    try:
        return reader.translate()
    except OddsbookError as error:
        return str(error).partition("\n")[0]


def dialect_advice(text: str, plain: str) -> str:
    """Return a line that names the rollers which can read what we could not, or "".

    Outside a command, a roller that takes unmarked words for a comment has not read them: "4d6 drop lowest".
    """
    readers = {dialect: roller(text, plain) for dialect, roller in ROLLERS.items()}
    choices = " or ".join(
        f'dialect="{dialect}"'
        for dialect, reader in readers.items()
        if isinstance(_attempt(reader), Expression)
        if reader.plain.lstrip()[0] in "/!" or reader.ignored in ("", "#", "\\")
    )
    return choices and f"\nIf this is another roller's notation, use {choices}."


def other_meaning(ours: Expression, plain: str, pooled: bool) -> str:
    """Return a warning if the text could well mean something else, or "". `pooled` is as in `Builder`."""
    text = ours.text
    bare = unlabelled(plain)
    is_command = bare.lstrip().startswith("/")
    others = _in_other_rollers(ours, plain, is_command) if is_command or pooled else []
    if found := re.search(r"(?<=[0-9%f])\s*x(?=[0-9]+\b(?!\s*[a-z]))", bare):
        others.append(f"If the x means times, write {respelled(text, *found.span(), '*')}.")
    if found := re.search(r"d666?(?![0-9])", bare):
        digits = "100*d6+10*d6+d6" if found[0] == "d666" else "10*d6+d6"
        spelling = digits if bare.strip().removeprefix("1") == found[0] else f"({digits}) for each such die"
        others.append(f"If {found[0]} means a d6 for each digit, write {spelling}.")
    if not others:
        return ""
    read = f"{respelled(text, 0, 0, '').strip()} is read as {phrase(ours.root)}."
    return " ".join([read, *others, 'To keep this reading, use dialect="oddsbook".'])


def _in_other_rollers(ours: Expression, plain: str, is_command: bool) -> list[str]:
    """Return a sentence for each way in which Roll20 and Foundry read the text otherwise."""
    readings = {name: _attempt(ROLLERS[name](ours.text, plain)) for name in ("roll20", "foundry")}
    said = {name: phrase(theirs.root) for name, theirs in readings.items() if isinstance(theirs, Expression)}
    others = []
    for words in sorted(set(said.values()) - {phrase(ours.root)}):
        dialects = [name for name in said if said[name] == words]
        where = listed(ROLLERS[name].name for name in dialects)
        others.append(f'In {where} it is {words}: for that, use dialect="{dialects[0]}".')
    if not is_command:
        return others
    roll20, foundry = readings.values()
    if isinstance(foundry, Expression):
        if foundry.warning:
            others.append(foundry.warning)
    elif isinstance(roll20, str) and not roll20.startswith("expected"):
        others.append(f"Roll20 may differ: {roll20}")
    return others
