"""Lists that change length over the grid (steady states, folds, events, attractors, samples), as clouds."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pendsweep.plots import marks
from pendsweep.plots.branches import varied_label
from pendsweep.plots.colours import PALETTE, word_classes
from pendsweep.plots.panel import (
    Axes3D,
    Key,
    Panel,
    Style,
    apply_value_style,
    caption,
    label_grid,
    label_space,
    meaning_of,
    value_label,
)
from pendsweep.slices import Array, Slice, words_of

KIND_OF_ENTRY = {
    "state": "steady_kind",
    "fold": None,
    "event": "event_kind",
    "attractor": "basin_regime",
    "sample": None,
}
MOST_POINTS = 2048
MOST_POINTS_IN_SPACE = 128


@dataclass(frozen=True)
class Cloud:
    coordinates: list[Array]
    colours: Array | None
    key: Key


def dot_size(count: int) -> float:
    """Smaller in a crowd, so that the density of the samples shows."""
    return float(np.clip(20_000 / max(count, 1), 0.25, 12))


def list_dimension(view: Slice, variable: str) -> str | None:
    return next((name for name in view.own_dimensions(variable) if name in KIND_OF_ENTRY), None)


def list_panel(view: Slice, variable: str, axes: list[str], style: Style, place: str = "") -> Panel:
    """In the plane for one axis, in space for two."""
    view = view.thinned(MOST_POINTS if len(axes) == 1 else MOST_POINTS_IN_SPACE)
    cloud = _read_cloud(view, variable, axes)
    draw = _draw_in_plane if len(axes) == 1 else _draw_in_space
    return Panel(
        caption(_meaning(view, variable), place),
        partial(draw, view, variable, axes, cloud, style),
        three_d=len(axes) == 2,
        dull=not cloud.coordinates[0].size,
    )


def _meaning(view: Slice, variable: str) -> str:
    if variable == "event_value":
        return f"{view.option('branch', 'vary')} at the events of the branch"
    return meaning_of(view.data[variable])


def _read_cloud(view: Slice, variable: str, axes: list[str]) -> Cloud:
    values = view.read(variable)
    present = values.notnull().to_numpy()

    def entries(of: xr.DataArray) -> Array:
        return np.asarray(of.broadcast_like(values).transpose(*values.dims).to_numpy()[present])

    coordinates = [*(entries(values[name]) for name in axes), entries(values)]
    kind = KIND_OF_ENTRY.get(list_dimension(view, variable) or "")
    if kind is None or kind not in view.variables or not (classes := word_classes(view.data[kind])):
        return Cloud(coordinates, None, [])
    kinds = entries(view.read(kind))
    colours = np.full(kinds.shape, PALETTE[0])
    key: Key = []
    for number, word in classes.names.items():
        if (kinds == number).any():
            colours[kinds == number] = classes.colours[number]
            key.append(
                Line2D(
                    [],
                    [],
                    marker="o",
                    linestyle="none",
                    color=classes.colours[number],
                    label=word.replace("_", " "),
                )
            )
    return Cloud(coordinates, colours, key)


def _label(view: Slice, variable: str) -> str:
    return varied_label(view) if variable == "event_value" else value_label(view.data[variable])


def _draw_in_plane(view: Slice, variable: str, names: list[str], cloud: Cloud, style: Style, axes: Axes) -> Key:
    along, values = cloud.coordinates
    colours = PALETTE[0] if cloud.colours is None else cloud.colours.tolist()
    size = 12.0 if view.size(names[0]) <= 128 else 4.0
    if list_dimension(view, variable) == "sample":
        size = dot_size(values.size)
    axes.scatter(along, values, s=size, c=colours, linewidths=0, rasterized=values.size > 5000)
    label_grid(axes, view, names[0])
    axes.set_ylabel(_label(view, variable))
    apply_value_style(axes, style)
    if words := words_of(view.data[variable]):
        axes.set_yticks(list(words), list(words.values()))
    elif cloud.key:
        axes.legend(handles=cloud.key, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return marks.mark_failures(axes, view, names[0])


def _draw_in_space(
    view: Slice, variable: str, names: list[str], cloud: Cloud, style: Style, axes: Axes3D
) -> Key:
    x, y, z = cloud.coordinates
    inside = (z >= style.limits[0]) & (z <= style.limits[1]) if style.limits else np.full(z.shape, True)
    # Without kinds, colour is free to give the depth that a flat picture lacks.
    colours = y[inside] if cloud.colours is None else cloud.colours[inside].tolist()
    if inside.any():
        axes.scatter(x[inside], y[inside], z[inside], s=2, c=colours, linewidths=0, rasterized=True)
    label_space(
        axes, value_label(view.data[names[0]]), value_label(view.data[names[1]]), _label(view, variable)
    )
    return cloud.key
