"""Reading, running and saving a notebook, so that git sees a change only where a result changed.

A panel is saved as its text and its picture, which any viewer can show. Timings, progress bars and widget
state are left out. JupyterLab saves a panel that has been used as the reader left it, with the words that it
started with in its metadata, and only those are compared with a new run.
"""

import hashlib
import os
import re
from collections import Counter
from pathlib import Path

import nbformat
import zmq
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_output

from oddsbook.errors import OddsbookError

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_WIDGET = "application/vnd.jupyter.widget-view+json"
_START = "oddsbook_start"


def read(path: Path) -> NotebookNode:
    """Return the notebook in a file."""
    try:
        notebook = nbformat.reads(
            path.read_text(encoding="utf-8-sig"), 4, capture_validation_error=(flaw := {})
        )
    except FileNotFoundError:
        raise OddsbookError(f"there is no notebook {path}. Check the name and the folder.") from None
    except (ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError) as error:
        flaw = {"ValidationError": error.__cause__ or error}  # The cause gives the line.
    if flaw:
        cause = str(flaw["ValidationError"]).partition("\n")[0]
        raise OddsbookError(f"{path} is not a sound notebook ({cause}). Mend it, or save it again.")
    if (language := notebook.metadata.get("kernelspec", {}).get("language", "python")) != "python":
        raise OddsbookError(f"{path} is written in {language}, and oddsbook runs only Python.")
    return notebook


def run(notebook: NotebookNode, path: Path, **variables: str) -> NotebookNode:
    """Run every cell in the folder of `path` with this very Python, and return the notebook in saved form."""
    manager = AsyncKernelManager(kernel_name="python3")
    manager.kernel_spec_manager.kernel_dirs = []  # Whatever kernels the user has installed.
    manager.transport_encryption = "auto" if zmq.has("curve") else "disabled"
    options = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
    client = NotebookClient(notebook, manager, resources={"metadata": {"path": str(path.parent)}}, **options)
    try:
        # `client.execute` would take Ctrl-C for itself, and end in a traceback.
        with client.setup_kernel(cleanup_kc=True, env=os.environ | {"TQDM_DISABLE": "1", **variables}):
            client.shutdown_kernel = "immediate"  # A kernel that is asked to stop in mid-cell complains.
            for place, cell in enumerate(notebook.cells):
                client.execute_cell(cell, place, execution_count=client.code_cells_executed + 1)
            client.shutdown_kernel = "graceful"
    except (CellExecutionError, DeadKernelError) as error:
        reason = re.sub(r"\x1b\[[0-9;]*m", "", str(error)).strip()
        raise OddsbookError(f"{path} failed, and nothing was written.\n{reason}") from None
    notebook.metadata.pop("widgets", None)
    notebook.metadata.setdefault("kernelspec", _KERNEL)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    notebook.nbformat_minor = 5
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = [part for output in cell.outputs for part in _still(output)]
    return notebook


def _still(output: NotebookNode) -> list[NotebookNode]:
    """Replace a live widget by its text and then its picture."""
    if _WIDGET not in output.get("data", {}):
        return [output]
    words = {kind: value for kind, value in output.data.items() if kind.startswith("text/")}
    pictures = {kind: value for kind, value in output.data.items() if kind.startswith("image/")}
    forms = [(words, NotebookNode()), (pictures, output.metadata)]
    return [new_output("display_data", data, metadata=metadata) for data, metadata in forms if data]


def starting_words(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Return the outputs, with the words of each panel as they were before the reader used it."""
    restored = []
    for output in outputs:
        start = output.get("metadata", {}).get(_START)
        if start is None:
            restored.append(output)
        elif start:  # It is empty for the pictures of a used panel.
            restored.append(new_output("display_data", start))
    return restored


def keep_used_panels(saved: NotebookNode, fresh: NotebookNode) -> None:
    """Put back in a new run each cell whose panel the reader had used, if it still starts as it did."""

    def words(outputs: list[NotebookNode]) -> list[str]:
        return list(filter(None, (output.get("data", {}).get("text/plain") for output in outputs)))

    for old, new in zip(saved.cells, fresh.cells, strict=False):
        outputs = old.get("outputs", [])
        start = starting_words(outputs)
        if start != outputs and words(start) == words(new.outputs):
            streams = [output for output in new.outputs if output.output_type == "stream"]
            new.outputs = streams + [output for output in outputs if output.output_type != "stream"]


def to_bytes(notebook: NotebookNode) -> bytes:
    """Return the file of a notebook."""
    return f"{nbformat.writes(notebook)}\n".encode()
