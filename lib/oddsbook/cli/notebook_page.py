"""A whole notebook as one HTML file, with its panels working and its equations as MathML."""

import html
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import pass_context
from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

from oddsbook.cli.notebook_files import read, run
from oddsbook.panels.screen import STILL
from oddsbook.panels.share import IN_JUPYTER, ROOM, ROOM_VARIABLE, STILL_REMARK, page

_SCRIPT_BYTES = 20_000  # Each panel brings its own script and styles, and the names of its positions.
_OPENING = (
    '<p class="ob-remark">This page is a copy of a notebook. Its sliders and lists work here. To run a cell, '
    f"press a button or type in a box, {IN_JUPYTER}.</p>"
)

# A cell that is one formula: from pandas, or the chance of an outcome in symbols.
_FORMULA_CELL = re.compile(r'<td(?: style="text-align:left")?>(?:\$|\\\()([^<$]+)(?:\$|\\\))</td>')
_PLAIN_TEXT = re.compile(r"<[^>]*mathjax_ignore")


def with_formulas(markup: str, typeset: Callable[[str], str]) -> str:
    """Give the LaTeX in a table's cells to `typeset`, for a new cell. Markup may say that it holds none."""
    if _PLAIN_TEXT.match(markup):
        return markup
    return _FORMULA_CELL.sub(lambda cell: typeset(cell[1]), markup)


def _mathml(latex: str, display: str = "inline") -> str:
    """Browsers draw MathML themselves, where MathJax would have to be fetched."""
    try:
        return convert(latex.replace("<", r"\lt ").replace(">", r"\gt "), display=display)
    except Exception:  # Its errors have no common class. What it cannot read is shown as it was typed.
        return f"<code>{html.escape(latex)}</code>"


def _mathml_cell(escaped: str) -> str:
    return f'<td style="text-align:left">{_mathml(html.unescape(escaped))}</td>'


class _MathML(IPythonRenderer):
    def inline_math(self, body: str) -> str:
        return _mathml(body)

    def block_math(self, body: str) -> str:
        return _mathml(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(rf"\begin{{{name}}}{body}\end{{{name}}}")


class _Exporter(HTMLExporter):
    @pass_context
    def markdown2html(self, context: Any, source: str) -> str:
        images = {"attachments": context["cell"].get("attachments"), "path": context["resources"]["folder"]}
        renderer = _MathML(escape=False, embed_images=True, exclude_anchor_links=True, **images)
        return MarkdownWithMath(renderer=renderer).render(source)


def _displays(notebook: NotebookNode) -> list[dict[str, str]]:
    """Return each output's data, by MIME type."""
    return [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]


def run_for_a_page(notebook: NotebookNode, path: Path, room: int) -> NotebookNode:
    """Run a notebook for a reader who has no Jupyter. Each panel becomes HTML of at most `room` bytes."""
    for data in _displays(run(notebook, path, **{ROOM_VARIABLE: str(room)})):
        words, is_still, _ = data.get("text/plain", "").partition(STILL)
        if is_still:
            data["text/html"] = f"<pre>{html.escape(words.strip())}</pre>{STILL_REMARK}"
    return notebook


def notebook_page(path: Path, code: bool) -> tuple[bytes, list[NotebookNode]]:
    """Run a notebook. Return its page, and the cells whose panels are still pictures there.

    The panels share what room the rest of the page leaves.
    """
    notebook = read(path)
    hidden = {"exclude_input": not code, "exclude_input_prompt": True, "exclude_output_prompt": True}
    exporter = _Exporter(template_name="basic", **hidden)

    def body(room: int) -> str:
        for data in _displays(run_for_a_page(notebook, path, room)):
            if "text/html" in data:
                data["text/html"] = with_formulas(data["text/html"], _mathml_cell)
            if "text/latex" in data:  # SymPy's equations.
                data.setdefault("text/markdown", data.pop("text/latex"))
        return exporter.from_notebook_node(notebook, {"folder": str(path.parent)})[0]

    def room(rest: int, panels: int) -> int:
        return max(1, (ROOM - rest) // max(1, panels) - _SCRIPT_BYTES)

    saved = path.read_bytes()
    text = body(room(len(saved), saved.count(STILL.encode())))
    if len(text.encode()) > ROOM:  # The saved outputs misled. Measure the page with one position a panel.
        text = body(room(len(body(1).encode()), text.count('<div class="ob-panel ob-shared')))
    stills = [cell for cell in notebook.cells if STILL_REMARK in str(cell.get("outputs"))]
    return page(path.stem, _OPENING + text), stills
