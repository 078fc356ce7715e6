"""The Bokeh plot under every figure.

A plot is built and serialised once per process, and each browser embeds its own copy. So a reader costs
the server no Bokeh models, and figures outlive a dropped connection.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, cast

from bokeh import models
from bokeh.embed import json_item
from bokeh.models.renderers import GlyphRenderer

from app.figures.shapes import Shape

FONT = "-apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
Ticks = tuple[tuple[float, str], ...]

# Kind of shape: its glyph, and for each style the glyph's property and the default. Drawn in this order.
LAYERS: dict[str, tuple[Any, dict[str, Any], dict[str, tuple[str, Any]]]] = {
    "area": (
        models.Patches,
        {"xs": "x", "ys": "y", "line_color": None},
        {"color": ("fill_color", "ink"), "alpha": ("fill_alpha", 1)},
    ),
    "line": (
        models.MultiLine,
        {"xs": "x", "ys": "y", "line_join": "round"},
        {
            "color": ("line_color", "ink"),
            "alpha": ("line_alpha", 1),
            "width": ("line_width", 1),
            "dash": ("line_dash", "solid"),
        },
    ),
    "mark": (
        models.Scatter,
        {"x": "x", "y": "y"},
        {
            "color": ("fill_color", "ink"),
            "edge": ("line_color", "none"),
            "alpha": ("fill_alpha", 1),
            "size": ("size", 7),
            "marker": ("marker", "circle"),
            "angle": ("angle", 0),
        },
    ),
    "label": (
        models.Text,
        {"x": "x", "y": "y", "text_font": {"value": FONT}, "text_baseline": "middle", "padding": 1},
        {
            "text": ("text", ""),
            "color": ("text_color", "muted"),
            "halo": ("background_fill_color", "none"),
            "align": ("text_align", "center"),
            "font_size": ("text_font_size", "12px"),
            "font_style": ("text_font_style", "normal"),
            "dx": ("x_offset", 0),
            "dy": ("y_offset", 0),
        },
    ),
}


def ticks(positions: Sequence[float], template: str = "{:g}") -> Ticks:
    return tuple((float(position), template.format(position).replace("-", "−")) for position in positions)


@dataclass(frozen=True)
class Axes:
    """A side without ticks has no axis. A figure whose axes change is embedded anew, which is slow."""

    x: tuple[float, float]
    y: tuple[float, float]
    x_ticks: Ticks = ()
    y_ticks: Ticks = ()
    x_label: str = ""
    y_label: str = ""
    margins: tuple[int, int, int, int] = (0, 0, 0, 0)  # least pixels: top, right, bottom, left


@dataclass(frozen=True)
class Drawing:
    axes: Axes
    shapes: list[Shape]
    description: str  # the text equivalent
    layout: dict[str, Any] = field(default_factory=dict)  # what a script needs to draw on top

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "axes": json.dumps(vars(self.axes)), "plot": _serialised(self.axes)}


def _layer(kind: str) -> GlyphRenderer:
    glyph, fixed, styles = LAYERS[kind]
    return GlyphRenderer(
        glyph=glyph(**fixed, **{prop: {"field": style} for style, (prop, _) in styles.items()}),
        data_source=models.ColumnDataSource({column: [] for column in ("x", "y", *styles)}),
        name=kind,
        tags=[{style: default for style, (_, default) in styles.items()}],
    )


def _axis(marked: Ticks, title: str) -> models.LinearAxis:
    ticker: Any = models.FixedTicker(ticks=[position for position, _ in marked])
    return models.LinearAxis(
        ticker=ticker,
        major_label_overrides=dict(marked),
        major_label_text_font=FONT,
        major_label_text_font_size="11px",
        major_label_standoff=3,
        major_tick_in=0,
        major_tick_out=3,
        axis_label=title or None,
        axis_label_text_font=FONT,
        axis_label_text_font_size="12px",
        axis_label_text_font_style="normal",
        axis_label_standoff=3,
    )


@lru_cache(maxsize=64)
def _serialised(axes: Axes) -> dict[str, Any]:
    top, right, bottom, left = axes.margins
    plot = models.Plot(
        x_range=models.Range1d(start=axes.x[0], end=axes.x[1]),
        y_range=models.Range1d(start=axes.y[0], end=axes.y[1]),
        renderers=[_layer(kind) for kind in LAYERS],
        below=[_axis(axes.x_ticks, axes.x_label)] if axes.x_ticks else [],
        left=[_axis(axes.y_ticks, axes.y_label)] if axes.y_ticks else [],
        min_border_top=top,
        min_border_right=right,
        min_border_bottom=bottom,
        min_border_left=left,
        sizing_mode="stretch_both",
        title=None,
        toolbar_location=None,
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
    )
    item = cast(dict[str, Any], json_item(plot))
    # A plot needs neither Panel's model definitions nor a notification area.
    item["doc"].pop("defs", None)
    item["doc"]["config"]["attributes"] = {"notifications": None}
    return item
