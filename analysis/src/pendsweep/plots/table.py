"""The results at a single point, which are better read than drawn."""

import math
from functools import partial

import xarray as xr
from matplotlib.axes import Axes

from pendsweep.plots.panel import Key, Panel, literal, units_of
from pendsweep.slices import Slice, words_of

ROWS_A_PANEL = 18
MOST_ENTRIES = 4


def table_panels(view: Slice, variables: list[str]) -> list[Panel]:
    rows = [(name, _text(view.read(name))) for name in variables]
    return [
        Panel("", partial(_draw, rows[first : first + ROWS_A_PANEL]))
        for first in range(0, len(rows), ROWS_A_PANEL)
    ]


def _text(variable: xr.DataArray) -> str:
    values = [value for value in variable.to_numpy().ravel().tolist() if not math.isnan(value)]
    if not values:
        return "no value"
    words = words_of(variable)
    entries = [words[int(value)] if words else f"{value:.6g}" for value in values[:MOST_ENTRIES]]
    return f"{', '.join(entries)}{', …' if len(values) > MOST_ENTRIES else ''} {units_of(variable)}".strip()


def _draw(rows: list[tuple[str, str]], axes: Axes) -> Key:
    axes.set_axis_off()
    for row, (name, text) in enumerate(rows):
        height = 1 - row / ROWS_A_PANEL
        axes.text(0.3, height, literal(name), ha="right", va="top", fontsize="small", color="0.35")
        axes.text(0.33, height, literal(text), va="top", fontsize="small")
    return []
