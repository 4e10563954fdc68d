"""`oddsbook new`, `check` and `share`: start a study of one's own, keep it true, and hand it on."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

from oddsbook._support.saving import write_file
from oddsbook.errors import OddsbookError

_NBVAL = ("-q", "--nbval-current-env", "--noconftest", "-p", "no:cacheprovider", "-c", os.devnull)
"""pytest's options. Those of a project that the notebook happens to lie in are left out."""


def add_parser(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Add the three commands."""
    parser = commands.add_parser("new", help="write NAME.ipynb, a small working study to make your own")
    parser.add_argument("notebook", metavar="NAME", type=_notebook_path)
    parser.set_defaults(run=new)
    parser = commands.add_parser("check", help="run notebooks, and compare their outputs with those saved")
    parser.add_argument(
        "paths", metavar="PATH", nargs="*", help="a notebook or a folder; this one by default"
    )
    parser.add_argument("--update", action="store_true", help="save the new outputs instead")
    parser.set_defaults(run=check)
    parser = commands.add_parser("share", help="write NAME.html, whose sliders need no Python and no network")
    parser.add_argument("notebook", metavar="NAME.ipynb", type=_notebook_path)
    parser.add_argument("--no-code", action="store_true", help="leave out the code, and keep its outputs")
    parser.set_defaults(run=share)


def _notebook_path(name: str) -> Path:
    return Path(f"{name.removesuffix('.ipynb')}.ipynb")


def new(args: argparse.Namespace) -> None:
    """Run the template, and save it under the new name."""
    from oddsbook.cli import notebook_files

    path = args.notebook
    if not path.suffix or not path.parent.is_dir() or os.path.lexists(path):
        cause = "is already there" if os.path.lexists(path) else "is not a name in a folder that exists"
        raise OddsbookError(f"{path} {cause}. Choose another name.")
    template = notebook_files.read(Path(__file__).with_name("study.ipynb"))
    content = notebook_files.to_bytes(notebook_files.run(template, path))
    if os.path.lexists(path):
        raise OddsbookError(f"{path} was made by another program meanwhile. Choose another name.")
    write_file(path, content)
    print(f"Wrote {path}. Open it in JupyterLab, and change the rule to your own.")


def check(args: argparse.Namespace) -> int:
    """Check or update each notebook. Return 1 if any fails."""
    from oddsbook.cli.notebook_files import read

    paths = []
    for name in args.paths or ["."]:
        paths += sorted(Path(name).glob("[!.]*.ipynb")) if Path(name).is_dir() else [_notebook_path(name)]
    if not paths:
        raise OddsbookError("there is no notebook to check. Name one, or start one with: oddsbook new NAME")
    cells = {path: read(path).cells for path in paths}
    if args.update:
        return max([_update(path) for path in paths])
    # nbval would pass a cell that has never been run, having nothing to compare it with.
    code = [
        (path, cell) for path in paths for cell in cells[path] if cell.cell_type == "code" and cell.source
    ]
    unrun = dict.fromkeys(path for path, cell in code if cell.execution_count is None and cell.source.strip())
    colour = f"--color={'yes' if sys.stdout.isatty() else 'no'}"
    command = [sys.executable, "-m", "pytest", "-p", "oddsbook.cli.comparison", *_NBVAL, colour]
    command += ["--rootdir=.", *map(os.path.abspath, paths)]
    if not (code and subprocess.call(command)) and not unrun:
        return 0
    for path in unrun:
        print(f"{path} has a cell that was saved without being run.", file=sys.stderr)
    print("If the new outputs are right, save them with: oddsbook check --update", file=sys.stderr)
    return 1


def _update(path: Path) -> int:
    from oddsbook.cli.notebook_files import keep_used_panels, read, run, to_bytes

    before = path.read_bytes()
    try:
        notebook = run(read(path), path)
        keep_used_panels(read(path), notebook)
        content = to_bytes(notebook)
        if path.read_bytes() != before:
            raise OddsbookError(f"{path} was saved by another program meanwhile, and is left so. Try again.")
        if content != before:
            write_file(path, content)
    except OddsbookError as error:
        print(f"oddsbook: {error}", file=sys.stderr)
        return 1
    print(f"{path}: {'unchanged' if content == before else 'saved'}", flush=True)
    return 0


def share(args: argparse.Namespace) -> None:
    """Write the notebook as one page. Only a page that oddsbook wrote is ever replaced."""
    from oddsbook.cli.notebook_page import notebook_page

    target = Path(str(args.notebook).removesuffix("ipynb") + "html")
    if target.exists() and b'<meta name="generator" content="oddsbook">' not in target.read_bytes():
        raise OddsbookError(f"{target} is there, and oddsbook did not write it. Rename it first.")
    print(f"Running {args.notebook} at each position of its sliders, which can take minutes.", flush=True)
    content, stills = notebook_page(args.notebook, code=not args.no_code)
    write_file(target, content)
    for cell in stills:
        last_line = cell.source.strip().splitlines()[-1]
        print(f"The panel of cell [{cell.execution_count}], {last_line}, is a still picture on the page.")
    print(f"Wrote {target}, {len(content) / 1e6:.1f} MB.")
