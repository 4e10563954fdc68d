"""Released import paths that have a new home. A reader's old program or notebook finds them through here.

Each table leads from a released path to today's, both under `oddsbook`.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

MOVED_MODULES = {
    "exact.strategy": "strategy",
    "games.loaded": "games.randomness.loaded",
    "garbage": "_support.garbage",
    "lazy": "_support.lazy",
    "montecarlo.estimates": "montecarlo.results",
    "montecarlo.generators": "games.randomness.generators",
    "panels.coverage": "games.coverage.panel",
    "panels.dragon": "games.dragon.panel",
    "panels.hp41": "hp41.panel",
    "panels.iching": "games.iching.panel",
    "panels.mechanics": "games.mechanics.panel",
    "panels.o6": "games.o6.panel",
    "panels.randomness": "games.randomness.panel",
    "panels.snakes": "games.snakes.panel",
    "panels.sums": "games.sums.panel",
    "panels.wari": "games.wari.panel",
    "plots.dragon": "games.dragon.plots",
    "plots.iching": "games.iching.plots",
    "plots.o6": "games.o6.plots",
    "plots.randomness": "games.randomness.plots",
    "plots.snakes": "games.snakes.plots",
    "plots.sums": "games.sums.plots",
    "plots.wari": "games.wari.plots",
    "saving": "_support.saving",
    "tables.amounts": "tables.reading.amounts",
    "tables.cells": "tables.reading.cells",
    "tables.grid": "tables.reading.grid",
    "tables.layout": "tables.reading.layout",
    "tables.read": "tables.reading.read",
    "tables.readings": "tables.reading.readings",
    "tables.workbook": "tables.reading.workbook",
    "textfile": "_support.textfile",
}
"""Modules that moved whole."""

MOVED_NAMES = {
    "_support.textfile.MAX_BYTES": "limits:MAX_FILE_BYTES",
    "cli.chances.MAX_ROWS": "limits:MAX_PRINTED_BARS",
    "cli.chances.MAX_LISTED": "limits:MAX_PRINTED_ROWS",
    "exact.chain.MAX_LOOP_STATES": "limits:MAX_LOOP_STATES",
    "exact.compound.MAX_PAIRS": "limits:MAX_PAIRS",
    "exact.cost.MAX_SPAN": "limits:MAX_SPAN",
    "exact.cost.MAX_BITS": "limits:MAX_BITS",
    "exact.cost.MAX_FRACTION_BITS": "limits:MAX_FRACTION_BITS",
    "exact.cost.MAX_TAIL_DEGREE": "limits:MAX_TAIL_DEGREE",
    "exact.cost.MAX_SECONDS": "limits:MAX_SECONDS",
    "exact.cost.OutOfReach": "errors:OutOfReach",
    "exact.hands.MAX_CASES": "limits:MAX_HAND_CASES",
    "exact.multisets.MAX_THROWS": "limits:MAX_LISTED_THROWS",
    "exact.multisets.MAX_LISTED_DICE": "limits:MAX_LISTED_DICE",
    "exact.plans.MAX_POOL_SECONDS": "limits:MAX_POOL_SECONDS",
    "exact.views.MAX_SAMPLE": "limits:MAX_SAMPLE",
    "games.dragon.landing.MAX_CAPPED_BITS": "limits:MAX_DRAGON_CAPPED_BITS",
    "games.dragon.policy.MAX_POLICY_WORK": "limits:MAX_DRAGON_POLICY_WORK",
    "games.dragon.terms.MAX_SIDES": "limits:MAX_DRAGON_SIDES",
    "games.dragon.terms.MAX_TARGET": "limits:MAX_DRAGON_TARGET",
    "games.iching.methods.MAX_DICE": "limits:MAX_ICHING_DICE",
    "games.iching.methods.MAX_FACES": "limits:MAX_ICHING_FACES",
    "games.iching.telling.MAX_READINGS": "limits:MAX_ICHING_READINGS",
    "games.randomness.judge": "games.randomness.verdict:judge",
    "games.randomness.loaded.MAX_SIDES": "limits:MAX_LOADED_SIDES",
    "games.randomness.loaded.MAX_TESTS": "limits:MAX_LOADED_TESTS",
    "games.snakes.board.MAX_SQUARES": "limits:MAX_BOARD_SQUARES",
    "games.snakes.board.MAX_EXACT_SQUARES": "limits:MAX_BOARD_EXACT_SQUARES",
    "games.snakes.files.MAX_FILE_BYTES": "limits:MAX_BOARD_FILE_BYTES",
    "games.snakes.floats.MAX_ERROR": "limits:MAX_BOARD_ERROR",
    "games.snakes.floats.MAX_LISTED": "limits:MAX_FLOAT_LISTED",
    "games.snakes.floats.MAX_WORK": "limits:MAX_FLOAT_STEPPING",
    "games.snakes.questions.MAX_PLAYERS": "limits:MAX_BOARD_PLAYERS",
    "games.snakes.questions.MAX_EFFECT_MOVES": "limits:MAX_BOARD_EFFECT_MOVES",
    "games.snakes.routes.MAX_MOVES": "limits:MAX_BOARD_MOVES",
    "games.wari.matches.MAX_GAMES": "limits:MAX_WARI_MATCH_GAMES",
    "games.wari.matches.MAX_OPENING": "limits:MAX_WARI_OPENING",
    "games.wari.panel.MAX_UPLOAD_BYTES": "limits:MAX_WARI_UPLOAD_BYTES",
    "games.wari.random_play.MAX_PLIES": "limits:MAX_WARI_PLIES",
    "games.wari.reading.MAX_GAMES": "limits:MAX_WARI_FILE_GAMES",
    "games.wari.reading.MAX_MOVES": "limits:MAX_WARI_FILE_MOVES",
    "games.wari.reading.MAX_NOTES": "limits:MAX_WARI_FILE_NOTES",
    "games.wari.search.MAX_NODES": "limits:MAX_WARI_SEARCH_NODES",
    "games.wari.settings.MAX_DEPTH": "limits:MAX_WARI_DEPTH",
    "games.wari.settings.MAX_TABLE_SEEDS": "limits:MAX_WARI_TABLE_SEEDS",
    "games.wari.tree.MAX_NODES": "limits:MAX_WARI_TREE_NODES",
    "games.wari.tree.MAX_PERFT_DEPTH": "limits:MAX_WARI_PERFT_DEPTH",
    "games.wari.tree.MAX_EXACT_PLIES": "limits:MAX_WARI_EXACT_PLIES",
    "hp41.calculator.STEP_BUDGET": "limits:MAX_HP41_STEPS",
    "hp41.listing.MAX_STEPS": "limits:MAX_LISTING_STEPS",
    "hp41.listing.MAX_TEXT_LINES": "limits:MAX_LISTING_TEXT_LINES",
    "hp41.listing.MAX_LINE_LENGTH": "limits:MAX_LISTING_LINE_LENGTH",
    "limits.MAX_BOARD_LISTED": "limits:MAX_FLOAT_LISTED",
    "limits.MAX_BOARD_WORK": "limits:MAX_FLOAT_STEPPING",
    "limits.MAX_FLOAT_CHOICE_STATES": "limits:MAX_FLOAT_STATES",
    "montecarlo.fit": "goodness_of_fit:fit",
    "montecarlo.Fit": "goodness_of_fit:Fit",
    "montecarlo.calls.MAX_DICE": "limits:MAX_FUNCTION_DICE",
    "montecarlo.chunks.MAX_TRIALS": "limits:MAX_TRIALS",
    "montecarlo.executors.MAX_WORKERS": "limits:MAX_WORKERS",
    "montecarlo.player.MAX_THROWS": "limits:MAX_GAME_THROWS",
    "montecarlo.pvalues.MAX_EXACT_TABLES": "limits:MAX_EXACT_TABLES",
    "montecarlo.tally.MAX_OUTCOMES": "limits:MAX_RUN_OUTCOMES",
    "montecarlo.tally.MAX_TOTAL": "limits:MAX_TOTAL",
    "montecarlo.tilt.MAX_TILT_WORK": "limits:MAX_TILT_WORK",
    "notation.dice": "exact.expressions:dice",
    "notation.sampler": "simulation:sampler",
    "notation.builder.MAX_NUMBER": "limits:MAX_NOTATION_NUMBER",
    "notation.builder.MAX_SIDES": "limits:MAX_NOTATION_SIDES",
    "notation.builder.MAX_STEPS": "limits:MAX_MODIFIERS",
    "notation.modifiers.MAX_KEPT_HANDS": "limits:MAX_KEPT_HANDS",
    "notation.parser.MAX_LENGTH": "limits:MAX_NOTATION_LENGTH",
    "notation.parser.MAX_DEPTH": "limits:MAX_NOTATION_DEPTH",
    "notation.program.MAX_THROWS": "limits:MAX_TRIAL_THROWS",
    "notation.throws.MAX_HELD": "limits:MAX_HELD_DICE",
    "panels.calculator.MAX_UPLOAD_BYTES": "limits:MAX_LISTING_UPLOAD_BYTES",
    "plots.distributions.MAX_OUTCOMES": "limits:MAX_PLOTTED_OUTCOMES",
    "rule.MAX_STATES": "limits:MAX_RULE_STATES",
    "rule.MAX_CALLS": "limits:MAX_RULE_CALLS",
    "tables.read_pairs": "games.snakes.files:read_pairs",
    "tables.reading.workbook.MAX_UNPACKED_BYTES": "limits:MAX_WORKBOOK_UNPACKED_BYTES",
    "tables.reading.workbook.MAX_PIECE_BYTES": "limits:MAX_WORKBOOK_PIECE_BYTES",
    "tables.reading.workbook.MAX_ROWS": "limits:MAX_WORKBOOK_ROWS",
    "tables.reading.workbook.MAX_CELLS": "limits:MAX_WORKBOOK_CELLS",
    "tables.shaping.MAX_WRITTEN_ROWS": "limits:MAX_WRITTEN_ROWS",
}
"""Names that left a module, which may itself be gone."""


def _parent(path: str) -> str:
    return path.rpartition(".")[0]


_MODULES = {*MOVED_MODULES, *map(_parent, MOVED_NAMES)}
_MODULES_AND_PACKAGES = {*_MODULES, *map(_parent, _MODULES)}


class _Finder:
    """An import hook for the modules in the tables, and for the packages that held them."""

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        package, _, short = name.partition(".")
        if package != "oddsbook" or short not in _MODULES_AND_PACKAGES:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(short, spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    """Loads a module as usual, if it still exists, and then lets it answer for the names that have left."""

    def __init__(self, short: str, loader: Any) -> None:
        self._short = short
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._short in MOVED_MODULES:
            sys.modules[module.__name__] = import_module(f"oddsbook.{MOVED_MODULES[self._short]}")
            return
        if self._loader:
            self._loader.exec_module(module)
        own = vars(module).get("__getattr__")

        def find(name: str) -> Any:
            path = f"{self._short}.{name}"
            if path in MOVED_NAMES:
                from pkgutil import resolve_name

                return resolve_name(f"oddsbook.{MOVED_NAMES[path]}")
            if path in _MODULES:
                return import_module(f"oddsbook.{path}")
            return own(name) if own else object.__getattribute__(module, name)

        vars(module)["__getattr__"] = find
        if hasattr(module, "__all__"):
            left = [path.rpartition(".")[2] for path in MOVED_NAMES if _parent(path) == self._short]
            vars(module)["__all__"] = list(dict.fromkeys([*module.__all__, *left]))


def install() -> None:
    """Let the old paths be imported."""
    sys.meta_path.insert(0, _Finder())
