"""What every panel is made of: controls wired to a view, which is a plain function.

>>> def view(sides):
...     return f"A d{sides} has {sides} faces."
>>> panel = Panel("demo", view, {"sides": slider("Sides", 6, 2, 20)})
>>> panel.controls["sides"].value = 20
>>> panel.text
'A d20 has 20 faces.'
"""

import gc
import math
import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from numbers import Integral
from typing import Any

from ipywidgets import Box, Button, Dropdown, FloatSlider, IntSlider, SelectionSlider, VBox, Widget

from oddsbook._support.garbage import collector_paused
from oddsbook._support.panel_messages import for_panel
from oddsbook._support.saving import checked_path, write_file
from oddsbook.errors import OddsbookError
from oddsbook.panels import share
from oddsbook.panels.screen import (
    Copyable,
    Html,
    Part,
    Screen,
    Shown,
    problem,
    saved_words,
    static,
    with_still,
)
from oddsbook.plots.style import Bundle

__all__ = [
    "Bundle", "Copyable", "Html", "Panel", "choice", "for_panel", "slider", "static", "stops", "with_still",
]  # fmt: skip


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> IntSlider | FloatSlider:
    """Return a slider over whole numbers, or over floats if any of the four is not whole.

    Floats with no `step` get from 20 to 200 of them. A long range gets a whole row, for the mouse's sake.
    """
    if not (low <= value <= high and step > 0 and math.isfinite(high - low)):
        raise OddsbookError(
            f"the slider {label} cannot start at {value} and go from {low} to {high} by {step}."
        )
    if all(isinstance(number, Integral) for number in (value, low, high, step)):
        control = IntSlider(value, min=low, max=high, step=step, description=label)
    else:
        if step == 1 and isinstance(step, int):
            step = 10.0 ** math.floor(math.log10((high - low) / 20 or 1))
        places = max(-int(Decimal(f"{float(n):.6g}").as_tuple().exponent) for n in (value, low, step, 1))
        control = FloatSlider(
            float(value),
            min=float(low),
            max=float(high),
            step=float(step),
            description=label,
            readout_format=f".{places}f",
        )
    return control.add_class("ob-wide") if high - low > 60 * step else control


def stops(label: str, options: Iterable[Any], value: Any) -> SelectionSlider:
    """Return a slider over a few values, or (label, value) pairs. No value may be None."""
    named = [(f"{option:,}", option) if isinstance(option, int) else option for option in options]
    return SelectionSlider(options=named, value=value, description=label).add_class("ob-stops")


def choice(label: str, options: Iterable[Any], value: Any) -> Dropdown:
    """Return a drop-down list of values, or of (label, value) pairs."""
    return Dropdown(options=list(options), value=value, description=label)


def button(label: str, action: Callable[[], object], **traits: Any) -> Button:
    """Return a button that calls `action`, for a panel's `extra` widgets."""
    made = Button(description=label, **traits)
    made.on_click(lambda _button: action())
    return made


class Panel(VBox):
    """Controls above whatever `view` makes of their values.

    `view` is called with each control's value under its key in `controls`. It returns a part or a tuple of
    parts, shown in order: text (line breaks are kept, markup is not read), `Copyable`, a `Figure`, `Html`,
    or None for nothing. An exception is shown in place of them all.

    `extra` widgets, such as buttons, follow the controls; their handlers call `redraw`, or set controls
    inside `with panel.hold():`. The panel has the CSS classes `ob-panel` and `ob-<topic>`.

    An answer is dimmed while it is out of date. A saved notebook shows the text and figures that were on the
    screen. A shared page holds every position of its sliders and lists, or those that `shared` gives by key,
    as in `panel.shared = {"sides": range(2, 21)}`. Unless that is set, a panel with `extra` widgets is taken
    to need a kernel, and is shared as a still picture.
    """

    def __init__(
        self,
        topic: str,
        view: Callable[..., Part | tuple[Part, ...]],
        controls: Mapping[str, Widget],
        extra: Sequence[Widget] = (),
    ) -> None:
        self.controls = dict(controls)
        self.shared: Mapping[str, Container[Any]] | None = None if extra else {}
        self.parts: list[Shown] = []
        self._topic = topic
        self._view = view
        self._held = False
        self._screen = Screen()
        row = Box([*self.controls.values(), *extra]).add_class("ob-controls")
        super().__init__([row, self._screen])
        self.add_class("ob-panel").add_class(f"ob-{topic}")
        for control in self.controls.values():
            control.observe(self.redraw, "value")
            if not getattr(control, "continuous_update", True):
                control.add_class("ob-waits")
        self.redraw()

    @property
    def text(self) -> str:
        """The text now on show."""
        return "\n".join(filter(None, (str(part) for part in self.parts if isinstance(part, str | Html))))

    def _parts(self, values: Mapping[str, Any]) -> list[Shown]:
        try:
            shown = self._view(**values)
        except Exception as error:
            return [problem(error)]
        return [part for part in (shown if isinstance(shown, tuple) else (shown,)) if part is not None]

    @collector_paused()  # A full collection takes longer than the drawing.
    def redraw(self, _change: object = None) -> None:
        """Show the view of the controls' present values."""
        if self._held:
            return
        self.parts = ["Interrupted. Move a control to go on."]  # Only an interrupt leaves this in place.
        self._screen.working = True
        gc.collect(1)  # The last figure goes now, while that is cheap.
        try:
            self.parts = self._parts({name: share.setting(each)[1] for name, each in self.controls.items()})
        finally:
            with self._screen.hold_sync():
                self.parts = self._screen.show(self.parts)
                self._screen.words = saved_words(repr(self), self._page())

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Change several controls, and redraw once at the end."""
        held = self._held
        self._held = True
        try:
            yield
        finally:
            self._held = held
            self.redraw()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the panel as one HTML file, whose sliders work with no Python and no network."""
        file = checked_path(path, "save takes a panel")
        if file.suffix.lower() not in ("", ".html", ".htm"):  # It could be the notebook itself.
            raise OddsbookError(f"a panel is saved as a web page. Name it {file.stem}.html, not {file.name}.")
        write_file(file, share.page(file.stem, self._as_html(share.ROOM)))

    def _as_html(self, room: int) -> str:
        return share.fragment(self._topic, self._settings(), self.controls, self.shared, self._parts, room)

    def _settings(self) -> str:
        named = (
            f"{each.description or name}: {share.setting(each)[0]}" for name, each in self.controls.items()
        )
        return f"[{' · '.join(named)}]"

    def _page(self) -> list[Shown]:
        return [self._settings(), *self.parts]

    def __repr__(self) -> str:
        return f"{self._settings()}\n{self.text}"

    def _repr_mimebundle_(self, **options: Any) -> Bundle:
        if room := os.environ.get(share.ROOM_VARIABLE):
            return {"text/plain": repr(self), "text/html": self._as_html(int(room))}, {}
        gc.collect()  # After heavy imports a full collection is due. Better now than in the first drag.
        figures = [part for part in self.parts if not isinstance(part, str | Html)]
        _, for_colab = self._screen._repr_mimebundle_()
        live = super()._repr_mimebundle_(**options), for_colab
        return with_still(live, repr(self), *figures, page=self._page())
