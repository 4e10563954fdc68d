"""A panel as plain HTML. Each position of its controls is computed ahead, so the page needs no Python."""

import html
import io
import json
import math
from base64 import b64encode
from collections.abc import Callable, Container, Mapping
from functools import cache
from itertools import product
from typing import Any

from ipywidgets import Checkbox, FloatSlider, IntSlider, SelectionSlider, Widget
from matplotlib.figure import Figure
from PIL.Image import Quantize

from oddsbook._support.progress import Progress
from oddsbook.errors import OddsbookError
from oddsbook.limits import MAX_SHARED_BYTES, MAX_SHARED_POSITIONS
from oddsbook.panels.screen import Shown, encoded, static
from oddsbook.plots.style import pixels

ROOM = MAX_SHARED_BYTES - 50_000
"""What is left for the content, beside the page's own styles and scripts."""

ROOM_VARIABLE = "ODDSBOOK_SHARE_BYTES"
"""`oddsbook share` sets it for the kernel. A panel then shows itself as HTML of at most that size."""

IN_JUPYTER = (
    'ask its author for the notebook, and run that in <a href="https://jupyter.org/install">JupyterLab</a> '
    "with oddsbook"
)
"""What a page's reader can do to get more. The site, which holds the notebooks, puts its own words here."""

STILL_REMARK = f'<p class="ob-remark">This panel is a still picture. To use it, {IN_JUPYTER}.</p>'


def setting(control: Widget) -> tuple[str, Any]:
    """Return a control's value as the reader sees it, and as the view gets it."""
    if isinstance(getattr(control, "index", None), int):
        return control._options_full[control.index]  # `label` stays empty until the choice first changes.
    value = _tidy(control.value) if isinstance(control, FloatSlider) else control.value
    return str(value), value


def _tidy(number: float) -> float:
    """Take off the rounding error of a slider's steps: 0.1 + 0.2 is 0.3."""
    return round(number, 12)


class _Axis:
    """The positions of one control that a page holds: the ends, the start, and every `stride`th from it."""

    def __init__(self, name: str, control: Widget, wanted: Container[Any] | None) -> None:
        self.name = name
        self.control = control
        self.stride = 1
        now = setting(control)
        options = [now]
        self.total = 1
        if isinstance(control, IntSlider | FloatSlider):
            self.total = 1 + math.floor(_tidy((control.max - control.min) / control.step))
            steps = [*range(0, self.total, math.ceil(self.total / MAX_SHARED_POSITIONS)), self.total - 1]
            values = {now[1], *(_tidy(control.min + step * control.step) for step in steps)}
            options = [(str(value), value) for value in sorted(values)]
        elif isinstance(control, Checkbox):
            options = [("False", False), ("True", True)]
            self.total = 2
        elif isinstance(getattr(control, "index", None), int):
            options = list(control._options_full)
            self.total = len(control._options_full)
        self.options = [each for each in options if wanted is None or each[0] == now[0] or each[1] in wanted]
        self.start = [label for label, _ in self.options].index(now[0])

    def kept(self) -> list[int]:
        count = len(self.options)
        ends = (0, count - 1) if self.stride <= count else ()
        return sorted({*ends, *range(self.start % self.stride, count, self.stride)})

    def data(self) -> dict[str, Any]:
        return {
            "label": self.control.description or self.name,
            "slider": isinstance(self.control, IntSlider | FloatSlider | SelectionSlider),
            "options": [self.options[place][0] for place in self.kept()],
            "start": self.kept().index(self.start),
            "total": self.total,
        }


def _small_picture(figure: Figure) -> str:
    """Return a figure as an address. A chart has few colours, and lossless WebP makes the most of that."""
    file = io.BytesIO()
    pixels(figure).quantize(64, Quantize.FASTOCTREE).save(file, "webp", lossless=True, method=1, quality=20)
    return f"data:image/webp;base64,{b64encode(file.getvalue()).decode()}"


def _json(value: object) -> str:
    """Return JSON that no text of a user's can break out of, inside a script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", r"\u003c")


def _markup(part: dict[str, Any]) -> str:
    """Return one of the `encoded` parts as HTML."""
    if part["kind"] == "picture":
        return f'<img class="ob-picture" src="{part["image"]}" alt="{html.escape(part["alt"])}">'
    return part["markup"] if "markup" in part else f'<div class="ob-text">{html.escape(part["text"])}</div>'


def fragment(
    topic: str,
    settings: str,
    controls: Mapping[str, Widget],
    shared: Mapping[str, Container[Any]] | None,
    view: Callable[[Mapping[str, Any]], list[Shown]],
    room: int,
) -> str:
    """Return a panel as HTML, with as many positions as fit in `room` bytes. If `shared` is None, one.

    `settings` names the first position in words.
    """
    if unknown := set(shared or ()) - set(controls):
        raise OddsbookError(f"shared names {min(unknown)!r}, but the controls are {list(controls)}.")
    axes = [_Axis(name, each, () if shared is None else shared.get(name)) for name, each in controls.items()]

    @cache
    def frame(*places: int) -> str:
        values = {axis.name: axis.options[place][1] for axis, place in zip(axes, places, strict=True)}
        return _json(encoded(view(values), _small_picture))

    frames = [frame(*(axis.start for axis in axes))]
    first = (  # The script replaces this. Where scripts do not run, it is all that shows.
        f'<div class="ob-first ob-screen"><p>{html.escape(settings)}'
        "<noscript> The controls need JavaScript.</noscript></p>"
        f"{''.join(map(_markup, json.loads(frames[0])))}</div>"
    )
    room -= len(first)
    while True:  # The frames so far tell how many will fit. Nearly always the second guess is the last.
        most = min(MAX_SHARED_POSITIONS, room * len(frames) // sum(len(each) + 20 for each in frames))
        while (count := math.prod(len(axis.kept()) for axis in axes)) > max(most, 1):
            max(axes, key=lambda axis: len(axis.kept())).stride += 1
        if count == len(frames):
            break
        with Progress(count, "Sharing", unit="positions") as bar:
            frames = []
            for places in product(*(axis.kept() for axis in axes)):
                frames.append(frame(*places))
                bar.update()
    data = f"[{_json([axis.data() for axis in axes])},[{','.join(frames)}]]"
    remark = STILL_REMARK if axes and count == 1 else f"<template>{IN_JUPYTER}</template>"
    styles, script = (
        static(__package__, f"screen.{x}") + static(__package__, f"share.{x}") for x in ("css", "js")
    )
    return (
        f'<div class="ob-panel ob-shared ob-{html.escape(topic)} tex2jax_ignore mathjax_ignore">'
        f'<script type="application/json">{data}</script>{first}{remark}</div>'
        f'<style>{styles}</style><script type="module">{script}</script>'
    )


def page(title: str, body: str) -> bytes:
    """Return a whole HTML file, which the browser does not let ask the network for anything."""
    top, _, bottom = static(__package__, "page.html").partition("{body}")
    return (top.replace("{title}", html.escape(title)) + body + bottom).encode("utf-8", "replace")
