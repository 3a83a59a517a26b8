"""One trajectory: the state against time, the compared model, the energies and the path."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pendsweep.plots.colours import PALETTE, gradient
from pendsweep.plots.panel import Key, Page, Panel, Style, apply_value_style, literal, value_label
from pendsweep.plots.planes import draw_path, pair_page
from pendsweep.plots.words import in_words
from pendsweep.slices import unknown_name

# A CSV file has no units of its own. The pair's time is scaled, which leaves it only the angles' unit.
QUANTITIES = {
    "time": ("time", "s"),
    "theta": ("angle", "rad"),
    "omega": ("angular velocity", "rad s-1"),
    "r": ("spring length", "m"),
    "r_dot": ("rate of change of the spring length", "m s-1"),
    "x": ("horizontal position", "m"),
    "y": ("height", "m"),
    "energy": ("energy", "J"),
}


class Trace:
    def __init__(self, data: xr.Dataset) -> None:
        self.data = data
        self.names = [str(name) for name in data.data_vars]
        suffixes = (name.removeprefix("theta1") for name in self.names if name.startswith("theta1_"))
        self.compared = next((suffix for suffix in suffixes if suffix != "_diff"), None)

    def columns(self, quantity: str) -> list[str]:
        """`theta` is theta1, theta2, ...; `theta_diff` is theta1_diff, ...; a column's name is itself."""
        stem, suffix = (
            (quantity.removesuffix("_diff"), "_diff") if quantity.endswith("_diff") else (quantity, "")
        )
        of_bodies = [name for name in self.names if re.fullmatch(rf"{re.escape(stem)}\d+{suffix}", name)]
        return of_bodies + ([quantity] if quantity in self.names else [])

    def label(self, column: str, name: str) -> str:
        stem = re.sub(r"\d.*", "", column)
        units = QUANTITIES.get(stem, ("", "1"))[1] if self.compared or stem == "theta" else "1"
        values = self.data[column]
        return value_label(
            values if "units" in values.attrs else values.assign_attrs(units=units), in_words(name)
        )

    @property
    def other_model(self) -> str:
        return "linear model" if self.compared == "_lin" else f"{(self.compared or '')[1:]} spring"


def trace_page(data: xr.Dataset, variables: Sequence[str], style: Style) -> Page:
    trace = Trace(data.load())
    for name in variables:
        if not trace.columns(name):
            raise unknown_name("column", name, trace.names)
    if style.x or style.y:
        return pair_page(trace.data, style, lambda column: trace.label(column, column))
    if variables:
        overlaid = {name + trace.compared for name in variables if trace.compared}
        return Page([_time_panel(trace, name, style) for name in variables if name not in overlaid])
    elastic = bool(trace.columns("x"))
    shown = ("x", "r", "x_diff", "y_diff", "energy") if elastic else ("theta", "theta_diff", "energy")
    if not trace.compared and not elastic:
        shown = ("theta", "omega", "energy")
    panels = [_time_panel(trace, name, style) for name in shown if trace.columns(name)]
    across, up = ("x", "y") if elastic else ("theta", "omega")
    if trace.columns(up):
        title = "paths of the bobs" if elastic else "phase plane"
        panels.append(Panel(title, partial(_draw_plane, trace, across, up)))
    return Page(panels)


def _time_panel(trace: Trace, quantity: str, style: Style) -> Panel:
    title = QUANTITIES.get(quantity.removesuffix("_diff"), (in_words(quantity),))[0]
    if quantity.endswith("_diff"):
        title += f", difference from the {trace.other_model}"
    many = len(trace.columns(quantity)) > len(PALETTE)
    return Panel(title, partial(_draw_bodies_as_rows if many else _draw_against_time, trace, quantity, style))


def _name_and_colour(trace: Trace, column: str) -> tuple[str, str]:
    """A body has one colour in all panels, so that one key serves them."""
    if body := re.search(r"\d+", column):
        is_last_of_many = int(body[0]) > len(PALETTE) and f"theta{int(body[0]) + 1}" not in trace.names
        return f"body {body[0]}", PALETTE[1 if is_last_of_many else (int(body[0]) - 1) % len(PALETTE)]
    return "total" if column == "energy" else in_words(column), "black"


def _draw_against_time(trace: Trace, quantity: str, style: Style, axes: Axes) -> Key:
    key: Key = []
    compared: Key = []
    time, columns = trace.data["time"], trace.columns(quantity)
    for column in columns:
        name, colour = _name_and_colour(trace, column)
        key += axes.plot(time, trace.data[column], color=colour, linewidth=1.2, label=literal(name))
        if trace.compared and column + trace.compared in trace.names:
            axes.plot(time, trace.data[column + trace.compared], "--", color=colour, linewidth=0.8)
            label = literal(trace.other_model)
            compared = [Line2D([], [], linestyle="--", linewidth=0.8, color="0.2", label=label)]
    axes.set(xlabel=trace.label("time", "time"), ylabel=trace.label(columns[0], quantity))
    apply_value_style(axes, style)
    return key + compared


def _draw_bodies_as_rows(trace: Trace, quantity: str, style: Style, axes: Axes) -> Key:
    columns = [name for name in trace.columns(quantity) if name != quantity]
    values = np.stack([trace.data[name].to_numpy() for name in columns])
    scale = gradient(quantity, values[np.isfinite(values)], style)
    bodies = np.arange(1, len(columns) + 1)
    cells = axes.pcolormesh(trace.data["time"], bodies, values, norm=scale.norm, cmap=scale.colours)
    cells.set_rasterized(True)
    axes.figure.colorbar(cells, ax=axes, extend=scale.extend, label=trace.label(columns[0], quantity))
    axes.set(xlabel=trace.label("time", "time"), ylabel="body")
    return []


def _draw_plane(trace: Trace, across: str, up: str, axes: Axes) -> Key:
    firsts, seconds = trace.columns(across), trace.columns(up)
    pairs = list(zip(firsts, seconds, strict=False))
    key: Key = []
    for first, second in pairs if len(pairs) <= len(PALETTE) else [pairs[0], pairs[-1]]:
        name, colour = _name_and_colour(trace, first)
        draw_path(axes, trace.data, first, second, colour, name)
        key.append(Line2D([], [], color=colour, linewidth=1.2, label=name))
    axes.set(xlabel=trace.label(firsts[0], across), ylabel=trace.label(seconds[0], up))
    if across == "x":
        axes.set_aspect("equal", adjustable="datalim")
    return key
