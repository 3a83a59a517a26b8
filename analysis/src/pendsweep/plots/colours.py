"""Colour scales that fit the data, and the colours of points without a value."""

from dataclasses import dataclass
from typing import Literal

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.colors import Colormap, ListedColormap, LogNorm, Normalize, TwoSlopeNorm, to_hex, to_rgb

from pendsweep.plots.panel import Style
from pendsweep.slices import Array, words_of

# Okabe and Ito's colours, which stay apart for colour-blind readers.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#56b4e9", "#d55e00", "#f0e442", "#cc79a7", "#333333")
NO_VALUE = "#d9d9d9"
STATUS_COLOURS = {
    "pending": "#ffffff",
    "ok": "#a6cee3",
    "invalid": "#666666",
    "diverged": "#e6002e",
    "truncated": "#ff9ecb",
    "unconverged": "#ff4fd8",
    "unresolved": "#ff7f00",
    "no_orbit": "#8c6d5a",
    "stalled": "#8b0000",
}
# Chaos comes in specks, which need a colour that stands out.
WORD_COLOURS = {
    "chaotic": "#000000",
    "uncoupled": "#009e73",
    "undecided": "#f3e3b5",
    "quasiperiodic": "#56b4e9",
    "agree": "#c6dbef",
    "disagree": "#d55e00",
}
# A count has the same colour in every figure. A cascade of doublings runs through colours that are
# far apart, and nothing is as dark as chaos.
COUNT_COLOURS = {
    0: "#0072b2",
    1: "#e69f00",
    2: "#009e73",
    4: "#d55e00",
    8: "#9467bd",
    16: "#f0e442",
    32: "#17becf",
    3: "#56b4e9",
    5: "#cc79a7",
    6: "#b2df8a",
    7: "#fdbf6f",
    12: "#e7298a",
}
SPARE_COLOURS = ("#6b6ecf", "#bcbd22", "#c49c94", "#5ab4ac", "#dd99ff")
OTHERS = "#8c6d5a"
RARE_SHARE = 0.002  # of the cells; a count that is rarer, and no doubling, gets no colour of its own
MOST_CLASSES = 10
SHARE_PREFIXES = ("share_", "efficiency", "return_share", "basin_fraction", "undecided_fraction")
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
    if str(variable.name).endswith("_stable") and is_whole(variable) and not words:
        return Classes({1: "stable", 0: "unstable"}, {1: PALETTE[0], 0: PALETTE[1]})
    if not words:
        return None
    colours = {number: WORD_COLOURS.get(word, PALETTE[number % len(PALETTE)]) for number, word in words.items()}
    return Classes(words, colours)


def is_whole(variable: xr.DataArray) -> bool:
    return bool(np.dtype(variable.encoding.get("dtype", variable.dtype)).kind == "i")


def colour_scale(variable: xr.DataArray, values: Array, style: Style) -> Classes | Gradient:
    """`values` are all the finite ones that will share the scale."""
    if classes := word_classes(variable):
        return classes
    if is_whole(variable) and not style.scale and not style.limits and (classes := _count_classes(values)):
        return classes
    is_difference = str(variable.attrs.get("long_name", "")).startswith("difference in ")
    return gradient("difference" if is_difference else str(variable.name), values, style)


def count_colour(number: int) -> str:
    """A negative count, of turns backwards, is a paler shade of the positive one."""
    colour = COUNT_COLOURS.get(abs(number), SPARE_COLOURS[abs(number) % len(SPARE_COLOURS)])
    red, green, blue = (0.55 + 0.45 * part for part in to_rgb(colour))
    return colour if number >= 0 else to_hex((red, green, blue))


def _count_classes(values: Array) -> Classes | None:
    """Most counts are small, and a gradient would not tell 1 from 2. None if there are too many to name."""
    numbers, cells = np.unique(values.astype(int), return_counts=True)
    share = dict(zip(numbers.tolist(), (cells / max(values.size, 1)).tolist(), strict=True))

    def rank(number: int) -> float:
        return float(share[number]) + (abs(number).bit_count() <= 1 and abs(number) in COUNT_COLOURS)

    named: dict[str, int] = {}
    for number in sorted(share, key=rank, reverse=True):
        if len(named) < MOST_CLASSES and rank(number) >= RARE_SHARE:
            named.setdefault(count_colour(number), number)
    if sum(share[number] for number in named.values()) < 0.9:
        return None
    return Classes({n: str(n) for n in sorted(named.values())}, {n: colour for colour, n in named.items()})


def mixture_colour(words: list[str], colour_of: dict[str, str]) -> str:
    """For regimes that coexist: a regime's own colour if it is alone, and else one for just that mixture."""
    if len(words) == 1:
        return colour_of[words[0]]
    others = ("#d55e00", "#f0e442", "#9467bd", "#b2df8a", "#e7298a", "#17becf", "#bcbd22", "#c49c94", "#6b6ecf")
    usual = [
        ["rest", "periodic"],
        ["periodic", "chaotic"],
        ["rest", "chaotic"],
        ["rest", "periodic", "chaotic"],
        ["rest", "uncoupled"],
    ]
    if words in usual:
        return others[usual.index(words)]
    return others[
        len(usual) + sum(2 ** list(colour_of).index(word) for word in words) % (len(others) - len(usual))
    ]


def suits_log(name: str, values: Array) -> bool:
    """Errors, and positive values that a linear scale would crowd at its lower end."""
    positive = values[values > 0]
    if not positive.size or name.startswith((*SHARE_PREFIXES, "difference")) or name.endswith("_fraction"):
        return False
    low, middle, high = np.percentile(positive, [0.5, 50, 99.5])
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
    if name == "difference" and not style.limits:
        high = max(abs(low), abs(high))
        low = -high
    # The sign of a growth rate is its message, however slow the decay; only rounding is passed over.
    if min(-low, high) > (1e-6 if name == "growth_rate" else 0.05) * (high - low):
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
