"""Sliders for a loaded die, and a place to test one's own throws."""

import io
from functools import partial
from itertools import takewhile
from operator import eq
from typing import Any

from ipywidgets import BoundedIntText, Text, Textarea
from matplotlib.figure import Figure

from oddsbook import display
from oddsbook.errors import OddsbookError
from oddsbook.games.randomness import loaded
from oddsbook.games.randomness.plots import catching
from oddsbook.games.randomness.verdict import judge
from oddsbook.notation import DIALECTS
from oddsbook.panels.base import Html, Panel, choice, slider
from oddsbook.panels.upload import Upload, UploadedFile
from oddsbook.tables import KINDS
from oddsbook.tables.reading.read import respelt

__all__ = ["loaded_panel", "loaded_view", "throws_panel", "throws_view"]


def loaded_view(sides: int, extra: int) -> tuple[str, Figure]:
    """Return how many throws it takes to catch a loaded die, in words and as a picture."""
    top = display.percent(loaded.loaded_die(sides, extra).pmf(sides))
    words = (
        f"This d{sides} shows its {sides} in {top} of throws, not {display.percent(1 / sides)}.\n"
        f"It takes about {loaded.throws_to_catch(sides, extra):,} throws to catch it four times in five."
    )
    return words, catching(sides, extra)


def loaded_panel() -> Panel:
    """Return sliders for the sides, and for how much more often the top face comes."""
    controls = {"sides": slider("Sides", 6, 2, 20), "extra": slider("Top face, +%", 25, 5, 200, 5)}
    panel = Panel("loaded", loaded_view, controls)
    panel.shared = {"sides": [2, 4, 6, 8, 10, 12, 20], "extra": [5, 10, 25, 50, 100, 200]}
    return panel


def _control(option: str, value: str) -> str:
    name = {"header": "First row", "where": "Rows"}.get(option, option.title())
    value = {"True": "a heading", "False": "data"}.get(value, value) if option == "header" else value
    return f"[{name}: {value}]" if value else f"the {name} box"


def throws_view(file: io.BytesIO, expression: str, **options: Any) -> Any:
    """Return how a file and its dice were read, and the test of one against the other, or else a question.

    The options are those of `oddsbook fit`. One that is empty, or 0, is not given.
    """
    given = {name: value.strip() if isinstance(value, str) else value for name, value in options.items()}
    given = {name: value for name, value in given.items() if value or value is False}
    try:
        question, readings, result, verdict = judge(file, expression, given)
    except OddsbookError as error:
        raise OddsbookError(respelt(str(error), _control, " ")) from None
    if question:
        return respelt(question, _control, " ")
    words = respelt(f"{readings}\n\n{verdict}", _control, " ")
    words = getattr(file, "name", "Throws") + words.removeprefix("File")
    if "by" not in given:
        return words if result.impossible else (words, result.plot())
    table = Html(
        result.table.to_html(float_format="{:.3g}".format, index_names=False, classes="mathjax_ignore")
    )
    worst = result.table["p_value"].idxmin()
    if result[worst].impossible:
        return words, table
    return words, table, f"The picture is of {worst}, whose p-value is the smallest.", result[worst].plot()


def _alike(one: str, other: str) -> int:
    """Count the characters with which two texts both begin."""
    return sum(takewhile(bool, map(eq, one, other)))


def _is_correction(before: str, after: str) -> bool:
    """Say whether at least half of a text is left as it was, at its two ends."""
    kept = _alike(before, after) + _alike(before[::-1], after[::-1])
    return 2 * kept >= len(before) > 0


def throws_panel(throws: str = "", expression: str = "d6") -> Panel:
    """Return a box for pasted `throws` and a button to upload a file. Whichever was used last is tested."""
    box = partial(Text, continuous_update=False)
    typed = Textarea(throws, description="Throws", placeholder="3 6 1 4 …", rows=4)
    upload = Upload(description="Upload a file")
    # These belong to one file, so the next starts without them.
    options = {
        "kind": choice("Kind", [("as the file says", ""), *zip(KINDS, KINDS, strict=True)], ""),
        "column": box(description="Column", placeholder="such as Red, or 2,3"),
        "by": box(description="By", placeholder="columns, rows or a heading"),
        "where": box(description="Rows", placeholder="such as Die=d6"),
        "header": choice("First row", [("as it looks", ""), ("a heading", True), ("data", False)], ""),
        "sheet": box(description="Sheet", placeholder="if there are several"),
        "trials": BoundedIntText(0, min=0, max=10**12, description="Trials", tooltip="For a table of shares"),
    }

    def view(typed: str, upload: UploadedFile | None, expression: str, **given: Any) -> Any:
        if not upload and not typed.strip():
            return "Paste your throws into the box, or upload a file."
        file = upload.open() if upload else io.BytesIO(typed.encode("utf-8", "replace"))
        return throws_view(file, expression, **given)

    def start_afresh(change: Any) -> None:
        if change.new and not (change.owner is typed and _is_correction(change.old, change.new)):
            with panel.hold():
                other, blank = (typed, "") if change.owner is upload else (upload, None)
                other.value = blank
                for name, control in options.items():
                    control.value = 0 if name == "trials" else ""

    typed.observe(start_afresh, "value")
    upload.observe(start_afresh, "value")
    dice = box(expression, description="Dice", placeholder="3d6, or coin")
    dialect = choice("Dialect", [("as written", ""), *zip(DIALECTS, DIALECTS, strict=True)], "")
    controls = {"typed": typed, "upload": upload, "expression": dice, "dialect": dialect}
    panel = Panel("throws", view, controls | options)
    panel.shared = None  # A reader's own throws need a kernel.
    return panel
