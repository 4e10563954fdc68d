"""Make a study fit for a reader of the site, who has no Jupyter: its panels, and what its text asks."""

import re
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from oddsbook.cli.notebook_files import read, to_bytes
from oddsbook.cli.notebook_page import run_for_a_page, with_formulas
from oddsbook.panels.screen import STILL
from oddsbook.panels.share import IN_JUPYTER, STILL_REMARK

PANEL_BYTES = 3_000_000
INSTALL = "../docs/installing.html"
CALCULATOR = "../try/calculator.html"

_ANCHOR = re.compile(r'(?:(?<=\.ipynb#)|(?<=\]\(#))[^)\s"\\]+')
_PROGRAM = re.compile(r"\[HP-41: (\w+)")
# The site has run the cells already: "Run these first cells with Shift+Enter, then drag" becomes "Drag".
_RUN_FIRST = re.compile(
    r"(?:Now run|Run|\*\*Run)\s(?:the|these)\s[^.,]*?\b(?:cells?|notebook|panel)\b[^.,]*"
    r"(?:,(?:\sand)?(?:\sthen)?|\.\sThen)\s(\w)"
)
_SHIFT_ENTER = re.compile(r"(?<=\.)\s[^.\n]*Shift\+Enter[^.\n]*\.|\swith\sShift\+Enter")
_NEEDS_PYTHON = re.compile(
    r"\b(?:press\s(?:\*\*|a\s|Enter)|click\s|paste\syour|run\s(?:the|these)\s[\w\s]*?\b(?:cells?|notebook)\b)",
    re.IGNORECASE,
)
_WORKBOOK = f'<a href="{INSTALL}">the installed workbook</a>'


def adapt(path: Path) -> None:
    """Rewrite a copy of a notebook for the site. Only the cells up to its last panel are run."""
    notebook = read(path)
    stills = [place for place, cell in enumerate(notebook.cells) if STILL in str(cell.get("outputs"))]
    if stills:
        opening = nbformat.v4.new_notebook(cells=notebook.cells[: stills[-1] + 1])
        notebook.cells[: stills[-1] + 1] = run_for_a_page(opening, path, PANEL_BYTES).cells
    reword(notebook)
    path.write_bytes(_ANCHOR.sub(_as_slug, to_bytes(notebook).decode()).encode())
    print(path.name, flush=True)


def reword(notebook: NotebookNode) -> None:
    """Say what this reader can do, wherever the text or a panel asks for Jupyter."""
    has_calculator = any(_PROGRAM.search(str(cell.get("outputs"))) for cell in notebook.cells)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            paragraphs = cell.source.split("\n\n")
            cell.source = "\n\n".join(_paragraph(text, has_calculator) for text in paragraphs)
        for output in cell.get("outputs", ()):
            if "text/html" in output.get("data", {}):
                output.data["text/html"] = _formulas(_panel(output.data["text/html"]))


def _paragraph(text: str, has_calculator: bool) -> str:
    text = _RUN_FIRST.sub(lambda found: found[1].upper(), text)
    text = _SHIFT_ENTER.sub("", text)
    if not _NEEDS_PYTHON.search(text):
        return text
    if has_calculator and "**" in text:  # The keys are in bold.
        advice = f'The keys work on <a href="{CALCULATOR}">the calculator\'s page</a>.'
    else:
        advice = f"On this page only sliders and lists work. Buttons, boxes and cells need {_WORKBOOK}."
    return f'{text.rstrip()}\n\n<p class="ob-remark">{advice}</p>'


def _panel(markup: str) -> str:
    if found := _PROGRAM.search(markup):
        link = f'<a href="{CALCULATOR}#program={found[1].lower()}">Run {found[1]} on the live calculator</a>'
        markup = markup.replace(STILL_REMARK, f'<p class="ob-remark">This is a still picture. {link}.</p>')
    return markup.replace(IN_JUPYTER, f"open this study in {_WORKBOOK}")


def _formulas(markup: str) -> str:
    """Mark the formulas in a table. JupyterLab typesets any, but the site only those that are marked."""
    return with_formulas(markup, lambda latex: rf'<td class="math">\({latex}\)</td>')


def _as_slug(anchor: re.Match[str]) -> str:
    """Turn JupyterLab's name for a heading into MyST's."""
    return re.sub(r"[^\w-]", "", unquote(anchor[0]).lower())
