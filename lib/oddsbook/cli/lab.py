"""`oddsbook lab DIR`: copy the notebooks to a folder of the user's, and open JupyterLab there."""

from __future__ import annotations

import argparse
import hashlib
import os
import subprocess
import sys
from pathlib import Path

from oddsbook._support.saving import replace_file
from oddsbook.errors import OddsbookError
from oddsbook.resources import bundled

_RECORD = ".oddsbook-notebooks.sha256"
"""Each notebook as it was copied, in the format of `sha256sum`. It tells an old copy from an edited one."""

_LAB_OPTIONS = ("--allow-root", "--LabApp.default_url=/lab/tree/00-index.ipynb")
"""Every fresh container is root. JupyterLab's own defaults keep it on loopback, behind a token."""

_COMPILE = "from oddsbook.simulation import compile_kernels; compile_kernels()"


def add_parser(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Add the command."""
    parser = commands.add_parser(
        "lab",
        help="copy the notebooks to a folder and open JupyterLab",
        description="Copy the notebooks to DIR and open them. One that you have changed is always kept.",
    )
    parser.add_argument("folder", metavar="DIR", type=Path, help="where the notebooks go; made if need be")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    parser.add_argument("jupyter", nargs="*", metavar="OPTION", help="options for JupyterLab, after --")
    parser.set_defaults(run=run)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def copy_notebooks(source: Path, folder: Path) -> tuple[list[str], list[str]]:
    """Copy what is missing, or untouched and out of date. Return the names copied, and those kept."""
    if folder.is_file():
        raise OddsbookError(f"{folder} is a file, and the notebooks need a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / _RECORD
    lines = record.read_text(encoding="utf-8", errors="replace").splitlines() if record.exists() else []
    as_copied = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    copied = []
    kept = []
    for original in sorted(source.glob("*.ipynb")):
        data = original.read_bytes()
        copy = folder / original.name
        present = _digest(copy.read_bytes()) if copy.exists() else None
        if present not in (None, _digest(data), as_copied.get(copy.name)):
            kept.append(copy.name)
            continue
        if present != _digest(data):
            replace_file(copy, data)
            copied.append(copy.name)
        as_copied[copy.name] = _digest(data)
    replace_file(record, "".join(f"{digest}  {name}\n" for name, digest in as_copied.items()).encode())
    return copied, kept


def run(args: argparse.Namespace) -> None:
    """Copy the notebooks, unless the folder is their own, then become JupyterLab."""
    if args.folder.resolve() != bundled("notebooks"):
        copied, kept = copy_notebooks(bundled("notebooks"), args.folder)
        print(f"Notebooks copied to {args.folder}: {len(copied)}.", flush=True)
        for name in kept:
            print(f"Kept your version of {name}. Rename it to get a fresh copy.", flush=True)
    if args.copy_only:
        return
    # The first simulation after an install would wait some seconds for the compiler.
    subprocess.Popen([sys.executable, "-c", _COMPILE], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.chdir(args.folder)
    command = [sys.executable, "-m", "jupyterlab", *_LAB_OPTIONS, *args.jupyter]
    if os.name == "nt":  # There exec would hand the console back while the server still runs.
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)
