"""A compiled kernel is kept, is never stale, and runs where its cache is damaged or cannot be written."""

import runpy
import sys
from importlib import import_module
from pathlib import Path

import pytest

import oddsbook as ob
from oddsbook._support import compiling
from oddsbook.games import o6
from oddsbook.simulation import compile_kernels

KERNEL = """
from constants import SIDES
from oddsbook._support.compiling import compiled

@compiled
def sides():
    return SIDES
"""


@pytest.fixture
def afresh(tmp_path, monkeypatch):
    """Return a function that loads a kernel as a new process would: its answer, and whether it compiled."""
    (tmp_path / "kernel.py").write_text(KERNEL, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(compiling, "_FOLDER", tmp_path / "cache")

    def load(sides):
        (tmp_path / "constants.py").write_text(f"SIDES = {sides}", encoding="utf-8")
        compiling._stamp.cache_clear()
        kernel = import_module("kernel").sides
        answer = kernel()
        del sys.modules["kernel"], sys.modules["constants"]
        return answer, bool(kernel.stats.cache_misses)

    return load


def test_a_kernel_is_kept_for_each_version_of_the_files_beside_it(afresh, tmp_path):
    assert [afresh(sides) for sides in (6, 20, 6, 20)] == [(6, True), (20, True), (6, False), (20, False)]
    assert not (tmp_path / "__pycache__").exists()


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:200], lambda data: data[:500] + b"?!" + data[502:]]
)
def test_a_damaged_cache_is_compiled_again_and_mended(afresh, tmp_path, damage):
    afresh(6)
    [file] = (tmp_path / "cache").rglob("*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    assert [afresh(6), afresh(6)] == [(6, True), (6, False)]


def test_a_kernel_runs_where_it_cannot_be_kept_and_no_folder_is_probed(afresh, tmp_path, monkeypatch):
    (tmp_path / "cache").write_bytes(b"")  # A file in the folder's place: even root cannot write here.
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **_: pytest.fail("on Windows this would hang"))
    assert [afresh(8), afresh(8)] == [(8, True), (8, True)]


def test_a_kernel_runs_where_the_locale_cannot_spell_the_cache(afresh, monkeypatch):
    monkeypatch.setattr(compiling, "_FOLDER", compiling._FOLDER / "\ud800")
    assert afresh(8) == (8, True)


@pytest.mark.parametrize(
    "name",
    [
        "numba.core.compiler.CompileResult._rebuild",
        "numba.core.compiler.CompileResult._reduce",
        "numba.core.codegen.CPUCodegen.magic_tuple",
        "numba.core.serialize.dumps",
    ],
)
def test_a_kernel_runs_if_a_private_name_of_numbas_goes(name, afresh, monkeypatch):
    afresh(6)
    monkeypatch.delattr(name)
    assert [afresh(sides)[0] for sides in (6, 8, 8)] == [6, 8, 8]


def test_a_kernel_needs_no_private_name_to_be_declared(monkeypatch):
    monkeypatch.delattr("numba.core.caching.NullCache")
    monkeypatch.setattr("numba.njit", lambda **_: lambda function: function)  # It has no `_cache`.
    assert runpy.run_path(compiling.__file__)["compiled"](lambda: 6)() == 6


def test_the_cache_is_where_the_environment_says(tmp_path, monkeypatch):
    monkeypatch.setenv("ODDSBOOK_CACHE", str(tmp_path))
    assert runpy.run_path(compiling.__file__)["_FOLDER"] == tmp_path


@pytest.mark.parametrize(
    ("kernel", "constants"),
    [("games.wari.alphabeta", "games/wari/rules.py"), ("montecarlo.kernels.rule", "oddsbook/limits.py")],
)
def test_a_constant_from_another_file_is_in_the_stamp(kernel, constants, monkeypatch):
    file, stamp = Path(import_module(f"oddsbook.{kernel}").__file__), compiling._stamp.__wrapped__
    before, read = stamp(file), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * path.match(constants))
    assert stamp(file) != before


def test_after_compiling_ahead_no_kind_of_run_compiles_or_loads_anything(monkeypatch):
    compile_kernels()
    monkeypatch.setattr(compiling._Cache, "load_overload", lambda *_: pytest.fail("a kernel was left out"))
    chain = ob.Rule(ob.d, 100, lambda n, face: ob.Stop(1) if face == 1 else ob.Go(face, 1))
    for mechanic in (o6.rule(), o6.rule(9000), chain, "10d10!cs>=8"):
        assert ob.simulate(mechanic, 10).trials == 10
    assert ob.simulate_tail(o6.rule(), at_least=20, trials=10).trials == 10
