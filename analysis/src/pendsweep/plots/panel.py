"""What every kind of picture hands to the figure, and the wording that they share."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from pendsweep.plots.words import in_words, symbol, without_code_names
from pendsweep.slices import DIRECTIONS, Array, Slice

Kind: TypeAlias = Literal["map", "lines", "surface", "section"]
Scale: TypeAlias = Literal["linear", "log"]
Axes3D: TypeAlias = Any  # mplot3d has no type annotations
Key: TypeAlias = list[Artist]

MOST_NAMED_COLUMNS = 2
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Style:
    """The user's choices; None leaves one to the data."""

    x: str | None = None
    y: str | None = None
    kind: Kind | None = None
    scale: Scale | None = None
    limits: tuple[float, float] | None = None
    label: str | None = None  # of a colour bar


@dataclass(frozen=True)
class Panel:
    """`draw` returns its entries for the legend under the whole figure. An overview skips dull panels."""

    title: str
    draw: Callable[[Any], Key]
    three_d: bool = False
    dull: bool = False


@dataclass(frozen=True)
class Page:
    panels: Sequence[Panel]
    notes: Sequence[str] = ()
    columns: int | None = None


def literal(text: str) -> str:
    """Keeps matplotlib from reading text out of a file as a formula."""
    return text.replace("$", r"\$")


def units_of(variable: xr.DataArray) -> str:
    units = str(variable.attrs.get("units", "1"))
    if units in ("1", "degree"):
        return "" if units == "1" else "°"
    return re.sub(r"(?<=[A-Za-z])-?\d+", lambda power: power[0].translate(SUPERSCRIPTS), units)


def meaning_of(variable: xr.DataArray) -> str:
    return without_code_names(str(variable.attrs.get("long_name", variable.name)))


def value_label(variable: xr.DataArray, name: str | None = None) -> str:
    units = units_of(variable)
    name = name or in_words(str(variable.name))
    if str(variable.attrs.get("long_name", "")).startswith("difference in "):
        name = f"difference in {name}"
    return literal(name + (f" ({units})" if units else ""))


def axis_label(variable: xr.DataArray) -> str:
    """Its meaning, and its name too if that is a symbol."""
    meaning, name = meaning_of(variable), symbol(str(variable.name))
    if len(meaning) > 44 or variable.attrs.get("long_name", variable.name) == variable.name:
        return value_label(variable, name)
    if meaning == "case number":
        return value_label(variable, f"{name} number")
    is_symbol = len(name.rstrip("₀₁₂₃₄₅₆₇₈₉")) <= 2 and name not in meaning.split()
    return value_label(variable, f"{meaning}, {name}" if is_symbol else meaning)


def _assignment(values: xr.DataArray, index: int) -> str:
    units = units_of(values)
    return (
        f"{symbol(str(values.name))} = {values[index].item():.5g}{units if units in ('', '°') else ' ' + units}"
    )


def place_label(view: Slice, place: Mapping[str, int]) -> str:
    """Such as `k = 2 N m⁻¹, body 3`, from indices into the whole map."""
    parts = []
    for name, index in place.items():
        value, columns = view.data[name][index].item(), view.columns(name)
        if view.is_direction(name):
            parts.append(DIRECTIONS[int(value)])
        elif 0 < len(columns) <= MOST_NAMED_COLUMNS:
            parts.append(f"{name} {value} ({', '.join(_assignment(view.data[one], index) for one in columns)})")
        elif name in view.data["status"].dims and not columns:
            parts.append(_assignment(view.data[name], index))
        else:
            parts.append(f"{name} {value}")
    return ", ".join(parts)


def caption(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def is_even(values: Array) -> bool:
    steps = np.diff(values)
    return bool(np.allclose(steps, steps[:1], rtol=1e-4, atol=0))


def is_geometric(values: Array) -> bool:
    return bool(values.size > 2 and values.min() > 0) and not is_even(values) and is_even(np.log(values))


def plain_log_ticks(axis: Axis, low: float, high: float) -> None:
    """Over a few decades, 2, 5, 10, 20 reads better than powers of ten."""
    if 5 * low < high < 500 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())


def label_grid(axes: Axes, view: Slice, x: str, y: str | None = None) -> None:
    axes.set_xlabel(axis_label(view.data[x]))
    for axis, name in ((axes.xaxis, x), (axes.yaxis, y)):
        if name and view.columns(name):
            axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if is_geometric(view.coordinate(x)):
        axes.set_xscale("log")
        plain_log_ticks(axes.xaxis, *sorted(view.coordinate(x)[[0, -1]]))
    if y is not None:
        axes.set_ylabel(axis_label(view.data[y]))
        if is_geometric(view.coordinate(y)):
            axes.set_yscale("log")
            plain_log_ticks(axes.yaxis, *sorted(view.coordinate(y)[[0, -1]]))


def label_space(axes: Axes3D, x: str, y: str, z: str) -> None:
    axes.set(xlabel=x, ylabel=y, zlabel=z)
    axes.tick_params(labelsize="small", pad=0)
    axes.locator_params(nbins=4)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.labelpad = -2
    axes.set_box_aspect(None, zoom=0.88)  # or the layout cuts off the labels


def apply_value_style(axes: Axes, style: Style, log: bool = False) -> None:
    """For pictures whose values run up the vertical axis."""
    has_positive_values = axes.dataLim.y1 > 0
    if has_positive_values and (style.scale == "log" or (log and not style.scale and not style.limits)):
        axes.set_yscale("log", nonpositive="mask")
        plain_log_ticks(axes.yaxis, *(style.limits or axes.get_ylim()))
    if style.limits:
        axes.set_ylim(*style.limits)
    axes.grid(alpha=0.25)
