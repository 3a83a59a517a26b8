"""Colour scales that fit the data, and the colours of points without a value."""

from dataclasses import dataclass
from typing import Literal

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.colors import Colormap, ListedColormap, LogNorm, Normalize, TwoSlopeNorm, to_hex

from pendsweep.plots.panel import Style
from pendsweep.slices import Array, words_of

# Okabe and Ito's colours, which stay apart for colour-blind readers.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#56b4e9", "#d55e00", "#f0e442", "#cc79a7", "#333333")
NO_VALUE = "#d9d9d9"
STATUS_COLOURS = {
    "pending": "#ffffff",
    "ok": "#a6cee3",
    "invalid": "#000000",
    "diverged": "#e6002e",
    "truncated": "#ff9ecb",
    "unconverged": "#ff4fd8",
    "unresolved": "#ff7f00",
    "no_orbit": "#8c6d5a",
    "stalled": "#8b0000",
}
MOST_CLASSES = 10
ERROR_PREFIXES = ("err_", "step_error", "residual")


@dataclass(frozen=True)
class Classes:
    """A name and a colour for each of a few whole numbers."""

    names: dict[int, str]
    colours: dict[int, str]


@dataclass(frozen=True)
class Gradient:
    norm: Normalize
    colours: Colormap
    extend: Literal["neither", "min", "max", "both"]


def status_colour(word: str) -> str:
    return STATUS_COLOURS.get(word, "#e6002e")


def ordered_colours(count: int) -> list[str]:
    if count <= len(PALETTE):
        return list(PALETTE[:count])
    return [to_hex(colour) for colour in mpl.colormaps["viridis"](np.linspace(0, 0.95, count))]


def word_classes(variable: xr.DataArray) -> Classes | None:
    """A word keeps its colour from map to map, whichever others occur."""
    words = words_of(variable)
    if variable.name == "status":
        return Classes(words, {number: status_colour(word) for number, word in words.items()})
    if str(variable.name).endswith("_stable"):
        return Classes({1: "stable", 0: "unstable"}, {1: PALETTE[0], 0: PALETTE[1]})
    if not words:
        return None
    # Rare words, such as chaotic, get the colours that stand out against the first two.
    colours = (PALETTE[0], PALETTE[1], PALETTE[7], PALETTE[2], PALETTE[6], PALETTE[3])
    return Classes(words, {number: colours[number % len(colours)] for number in words})


def is_whole(variable: xr.DataArray) -> bool:
    return bool(np.dtype(variable.encoding.get("dtype", variable.dtype)).kind == "i")


def colour_scale(variable: xr.DataArray, values: Array, style: Style) -> Classes | Gradient:
    """`values` are all the finite ones that will share the scale."""
    if classes := word_classes(variable):
        return classes
    if is_whole(variable) and not style.scale and not style.limits:
        numbers = [int(number) for number in np.unique(values)]
        if len(numbers) <= MOST_CLASSES:
            shades = mpl.colormaps["viridis"](np.linspace(0.05, 1, len(numbers)))
            return Classes({n: str(n) for n in numbers}, dict(zip(numbers, map(to_hex, shades), strict=True)))
    return gradient(str(variable.name), values, style)


def suits_log(name: str, values: Array) -> bool:
    """Errors, and positive values that a linear scale would crowd at its lower end."""
    positive = values[values > 0]
    if not positive.size:
        return False
    low, middle, high = np.percentile(positive, [0.5, 50, 99.9])
    if name.startswith(ERROR_PREFIXES):
        return bool(high > 30 * low)
    return bool(positive.size == values.size and high > 10 * low and middle < low + 0.15 * (high - low))


def gradient(name: str, values: Array, style: Style) -> Gradient:
    log = style.scale == "log" if style.scale else suits_log(name, values)
    log = log and not (style.limits and style.limits[0] <= 0)
    usable = values[values > 0] if log else values
    low, high = style.limits or _limits(usable, log)
    below, above = bool((values < low).any()), bool((values > high).any())
    extend: Literal["neither", "min", "max", "both"]
    extend = "both" if below and above else "min" if below else "max" if above else "neither"
    if log:
        return Gradient(LogNorm(low, high, clip=True), mpl.colormaps["viridis"], extend)
    if min(-low, high) > 0.05 * (high - low):
        # The middle is yellow rather than white or grey, which stand for missing values.
        blue_to_red = ListedColormap(mpl.colormaps["RdYlBu_r"](np.linspace(0, 1, 255)))
        return Gradient(TwoSlopeNorm(0, low, high), blue_to_red, extend)
    return Gradient(Normalize(low, high), mpl.colormaps["viridis"], extend)


def _limits(values: Array, log: bool) -> tuple[float, float]:
    """The whole range, unless a few outliers would take up much of the scale."""
    if not values.size:
        return 1, 10
    least, low, high, most = np.percentile(np.log10(values) if log else values, [0, 0.5, 99.5, 100])
    span = high - low
    noise = 1e-9 * max(abs(low), abs(high), 1e-290)
    if span <= noise or low - least < span / 2:
        low = least
    if span <= noise or most - high < span / 2:
        high = most
    if high - low <= noise:
        margin = 0.1 * abs(high) or 1
        low, high = low - margin, high + margin
    return (10**low, 10**high) if log else (low, high)
