"""What a panel shows: its parts on a live screen, and a still picture where there is no kernel."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, TypeAlias

import anywidget
import traitlets
from matplotlib.figure import Figure

from oddsbook._support.panel_messages import for_panel
from oddsbook.errors import OddsbookError
from oddsbook.plots.style import MUTED, Bundle, Picture, describe, png, still

STILL = (
    "This is a still picture. To make it live in JupyterLab, click it, "
    "choose Run ▸ Run All Above Selected Cell, then press Shift+Enter."
)
WIDGET = "application/vnd.jupyter.widget-view+json"
_CAPTION = "A still picture of a panel as it starts. It is live in a running notebook."


@dataclass(frozen=True)
class Html:
    """Markup, such as a table, and the same as plain `text`. Whoever makes it escapes a user's text."""

    markup: str
    text: str = ""

    def __str__(self) -> str:
        return self.text


class Copyable(str):
    """Text that is shown in a scrolling box, in fixed width, with a button that copies it."""


class Problem(str):
    """Why the library refuses the controls' values."""


class Mistake(str):
    """An exception of any other kind, which is a mistake in the view."""


Shown: TypeAlias = str | Html | Figure
Part: TypeAlias = Shown | None


def static(package: str, name: str) -> str:
    """Return the text of a file in a package's `static` folder, for an anywidget's `_esm` or `_css`."""
    return (files(package) / "static" / name).read_text(encoding="utf-8")


def problem(error: Exception) -> Problem | Mistake:
    """Return the part that stands in for an answer."""
    if isinstance(error, OddsbookError):
        return Problem(for_panel(error))
    return Mistake(f"{type(error).__name__}: {error}")


def encoded(parts: list[Shown], picture: Callable[[Figure], bytes | str] = png) -> list[dict[str, Any]]:
    """Return the parts as screen.js takes them."""

    def encode(part: Shown) -> dict[str, Any]:
        if isinstance(part, Figure):
            return {"kind": "picture", "image": picture(part), **describe(part)}
        if isinstance(part, Html):
            return {"kind": "html", "markup": part.markup}
        kinds: dict[type, str] = {Copyable: "copyable", Problem: "problem", Mistake: "fault"}
        return {"kind": kinds.get(type(part), "text"), "text": str(part)}

    try:
        return [encode(part) for part in parts]
    except Exception as error:  # A reader's own figure can fail as it is drawn, on bad mathematics for one.
        return [encode(problem(error))]


def saved_words(text: str, page: Sequence[Shown] = ()) -> dict[str, str]:
    """Return a widget's `text` as it is saved, by MIME type. If `page` holds markup, that is saved too."""
    words = {"text/plain": f"{text.rstrip()}\n\n{STILL}"}
    if any(isinstance(part, Html) for part in page):
        words["text/html"] = "".join(
            part.markup if isinstance(part, Html) else f"<pre>{html.escape(part)}</pre>"
            for part in [*page, STILL]
            if isinstance(part, str | Html)
        )
    return words


class Saved(anywidget.AnyWidget):
    """A widget that tells the page what it now shows, so that JupyterLab can save that with no kernel.

    `words` are its `saved_words`. Of its `parts`, those that have an `image` or an `svg` are saved.
    """

    words: Any = traitlets.Dict().tag(sync=True)
    parts = traitlets.List[dict[str, Any]]().tag(sync=True)


class Screen(Saved):
    """Shows a view's parts. They arrive in one message, so a sentence never sits over a stale picture.

    It is dimmed while it is `working`, and until it has echoed the page's note that a control was moved.
    """

    _esm = static(__package__, "screen.js") + static(__package__, "freshness.js")
    _css = static(__package__, "screen.css")
    working = traitlets.Bool().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self.on_msg(lambda _widget, note, _buffers: self.send(note))

    def show(self, parts: list[Shown]) -> list[Shown]:
        """Send the parts to the page. Return them, or the fault that the page shows in their place."""
        self.parts = encoded(parts)
        self.working = False
        return [Mistake(part["text"]) for part in self.parts if part["kind"] == "fault"] or parts


class _Keeper(anywidget.AnyWidget):
    """Never shown. It looks after the widget in `output` when that is saved, or loses its kernel."""

    _esm = static(__package__, "keeper.js")
    _css = static(__package__, "keeper.css")
    output: Any = traitlets.Dict().tag(sync=True)


def _captioned(figures: list[Figure]) -> list[Figure]:
    """Add a strip that says what the picture is, since many viewers show it without the words."""
    if not figures:
        return []
    strip = Picture(figsize=(max(4.5, *(each.get_figwidth() for each in figures)), 0.2), dpi=figures[0].dpi)
    strip.text(0.99, 0.3, _CAPTION, ha="right", color=MUTED, size=8)
    strip.alt = _CAPTION
    return [*figures, strip]


def with_still(live: Any, text: str, *figures: Figure | None, page: Sequence[Shown] = ()) -> Bundle:
    """Add to a widget's output what a reader with no kernel sees: its state as `text`, and a picture.

    JupyterLab then saves only those, and marks the widget when its kernel stops. `Panel` does this itself.
    A widget of another kind does it with

        def _repr_mimebundle_(self, **options):
            return with_still(super()._repr_mimebundle_(**options), "what it shows", figure)

    nbval compares `text`, so it must be the same on every run. A `Saved` widget is saved as it is by then.
    """
    live_data, live_metadata = live if isinstance(live, tuple) else (live, {})
    data, metadata = still(text, *_captioned(list(filter(None, figures))))
    keeper = _Keeper()
    data |= {WIDGET: live_data[WIDGET] | {"keeper": keeper.model_id}, **saved_words(text, page)}
    keeper.output = {"data": data, "metadata": live_metadata | metadata}  # Colab needs anywidget's metadata.
    return data, keeper.output["metadata"]
