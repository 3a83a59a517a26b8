"""One trajectory of a typed model: its coordinates against time, the linear model, and the phase planes."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pendsweep.plots.colours import PALETTE
from pendsweep.plots.panel import Key, Page, Panel, Style, apply_value_style, literal, value_label
from pendsweep.plots.planes import draw_path, pair_page
from pendsweep.plots.words import in_words
from pendsweep.slices import unknown_name

MOST_COORDINATES = 3  # with a row each; a longer model is shown by its first, middle and last


def is_typed(data: xr.Dataset) -> bool:
    """The built-in models give the energy of each body."""
    return "energy1" not in data and "omega1" not in data and bool(_coordinates(data))


def typed_trace_page(data: xr.Dataset, variables: Sequence[str], style: Style) -> Page:
    known = [str(name) for name in data.data_vars]
    for name in variables:
        if name not in known:
            raise unknown_name("column", name, known)
    if style.x or style.y:
        return pair_page(data, style, lambda column: value_label(data[column]))
    if variables:
        return Page(
            [Panel(in_words(name), partial(_draw_against_time, data, [name], style)) for name in variables]
        )
    shown = _coordinates(data)
    if len(shown) > MOST_COORDINATES:
        shown = [shown[0], shown[len(shown) // 2], shown[-1]]
    panels = [Panel(in_words(name), partial(_draw_against_time, data, [name], style)) for name in shown]
    planes = [(name, f"{name}_dot") for name in shown if f"{name}_dot" in data]
    if not planes and len(shown) > 1:  # equations of first order have no rates in their state
        planes = [(shown[0], other) for other in shown[1:]]
    panels += [Panel("phase plane", partial(_draw_plane, data, *plane)) for plane in planes]
    if len(shown) < MOST_COORDINATES and f"{shown[0]}_diff" in data:
        differences = [f"{name}_diff" for name in shown]
        title = "difference from the linear model"
        panels.append(Panel(title, partial(_draw_against_time, data, differences, style)))
        if "energy" in data:
            panels.append(Panel("energy", partial(_draw_against_time, data, ["energy"], style)))
    return Page(panels, columns=2 if len(shown) == 2 else None)


def _coordinates(data: xr.Dataset) -> list[str]:
    """The orbit of an event has no linear model beside it, and so only its state and energy."""
    names = [str(name) for name in data.data_vars]
    compared = [name for name in names if f"{name}_diff" in data and f"{name}_lin" in data]
    return compared or [name for name in names if name != "energy" and not name.endswith("_dot")]


def _draw_against_time(data: xr.Dataset, columns: Sequence[str], style: Style, axes: Axes) -> Key:
    for column, colour in zip(columns, cycle(PALETTE)):
        axes.plot(data["time"], data[column], color=colour, linewidth=1.2, label=literal(in_words(column)))
    axes.set_xlabel(value_label(data["time"]))
    if len(columns) > 1:
        axes.legend(fontsize="small", frameon=False)
    else:
        axes.set_ylabel(value_label(data[columns[0]]))
    key: Key = []
    if (linear := f"{columns[0]}_lin") in data:
        # The true motion sets the scale, since the linear one may grow without bound.
        axes.set_ylim(axes.get_ylim())
        axes.plot(data["time"], data[linear], "--", color="0.2", linewidth=0.8)
        key = [Line2D([], [], linestyle="--", linewidth=0.8, color="0.2", label="linear model")]
    apply_value_style(axes, style)
    return key


def _draw_plane(data: xr.Dataset, across: str, up: str, axes: Axes) -> Key:
    draw_path(axes, data, across, up, PALETTE[0])
    axes.set(xlabel=value_label(data[across]), ylabel=value_label(data[up]))
    return []
