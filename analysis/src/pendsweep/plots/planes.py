"""One column of a trace against another."""

import math
import re
from collections.abc import Callable

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from pendsweep.errors import PendsweepError
from pendsweep.files import study_of
from pendsweep.plots.colours import PALETTE
from pendsweep.plots.panel import Key, Page, Panel, Style, apply_value_style
from pendsweep.slices import Array, unknown_name

TURN = 2 * math.pi


def is_angle(data: xr.Dataset, column: str) -> bool:
    """A CSV file does not say which of a typed model's coordinates are angles, but a closed orbit shows it."""
    model = study_of(data).get("model") if "study" in data.attrs else None
    if isinstance(model, dict):
        return column in model.get("angles", ())
    turns = (data[column][-1] - data[column][0]).item() / TURN
    return bool(re.fullmatch(r"theta\d+", column)) or (abs(turns) > 0.5 and abs(turns - round(turns)) < 1e-6)


def wrapped(angle: Array, other: Array) -> tuple[Array, Array]:
    """The path on a cylinder that is cut at ±π. It runs up to the cut, and goes on from the other side."""
    turns = np.floor(angle / TURN + 0.5)
    crossing = np.flatnonzero(np.diff(turns))
    side = np.sign(np.diff(turns)[crossing]) * math.pi
    share = (turns[crossing] * TURN + side - angle[crossing]) / np.diff(angle)[crossing]
    at_cut = other[crossing] + share * np.diff(other)[crossing]
    gap = np.full(crossing.size, np.nan)
    places = np.repeat(crossing + 1, 3)
    return (
        np.insert(angle - turns * TURN, places, np.column_stack([side, gap, -side]).ravel()),
        np.insert(other, places, np.column_stack([at_cut, gap, at_cut]).ravel()),
    )


def runs(data: xr.Dataset, column: str) -> bool:
    return (
        column != "time"
        and bool(np.ptp(data[column].to_numpy()) > TURN * (1 - 1e-6))
        and is_angle(data, column)
    )


def draw_path(axes: Axes, data: xr.Dataset, across: str, up: str, colour: str, label: str = "") -> None:
    """An angle that runs is wrapped, so that a periodic orbit closes."""
    x, y = data[across].to_numpy(), data[up].to_numpy()
    if runs(data, across) and up != "time" and not runs(data, up):
        x, y = wrapped(x, y)
        axes.set_xticks([-math.pi, 0, math.pi], ["\N{MINUS SIGN}π", "0", "π"])
        axes.set_xlim(-math.pi, math.pi)
    axes.plot(x, y, color=colour, linewidth=0.8, label=label)
    axes.grid(alpha=0.25)


def pair_page(data: xr.Dataset, style: Style, label_of: Callable[[str], str]) -> Page:
    """For the user's own choice of columns."""
    known = ["time", *map(str, data.data_vars)]
    if not style.y:
        raise PendsweepError("-x needs -y, the column to draw against it")
    across, up = style.x or "time", style.y
    for name in (across, up):
        if name not in known:
            raise unknown_name("column", name, known)

    def draw(axes: Axes) -> Key:
        draw_path(axes, data, across, up, PALETTE[0])
        axes.set(xlabel=label_of(across), ylabel=label_of(up))
        apply_value_style(axes, style)
        return []

    return Page([Panel("", draw)])
