"""A variable along one axis: a line for each body, direction or value of a second axis."""

import itertools
import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pendsweep.plots import marks
from pendsweep.plots.colours import is_whole, ordered_colours, suits_log, word_classes
from pendsweep.plots.panel import (
    Key,
    Panel,
    Style,
    apply_value_style,
    axis_label,
    caption,
    label_grid,
    literal,
    meaning_of,
    place_label,
    value_label,
)
from pendsweep.plots.words import in_words, symbol
from pendsweep.slices import DIRECTIONS, Array, Slice, words_of

MOST_POINTS = 8192
MOST_LINES = 12
MOST_MARKED_POINTS = 32
MOST_BODY_PANELS = 4
MOST_RANGES = 2  # lines that show their whole range about their mean
UNSEEN_GAP = 0.005  # between two lines, as a share of the picture's height


@dataclass(frozen=True)
class Line:
    """Lines of one `label` share a colour, and differ in their direction."""

    label: str
    values: Array
    direction: int | None


@dataclass(frozen=True)
class Chart:
    view: Slice
    variable: str
    x: str
    across: str  # that dimension, or a name of its cases
    style: Style
    own: dict[str, int]

    @property
    def along(self) -> Array:
        return self.view.data[self.across].to_numpy()[:: self.view.strides.get(self.x, 1)]

    @property
    def is_of_cases(self) -> bool:
        return bool(self.view.columns(self.x))

    def lines(self, variable: str) -> list[Line]:
        """Empty if the map lacks the variable."""
        return _read_lines(self.view, variable, self.x, self.own) if variable in self.view.variables else []


def line_panels(view: Slice, variable: str, x: str, style: Style, place: str = "") -> list[Panel]:
    """Colour can tell only one thing, so with a family of lines, bodies that differ get a panel each."""
    columns = view.columns(x)
    across = style.x if style.x in columns else columns[0] if len(columns) == 1 and not style.x else x
    chart = Chart(view, variable, x, across or x, style, {})
    if "body" in view.own_dimensions(variable):
        if _same_for_all_bodies(view.read(variable)):
            chart = replace(chart, own={"body": 0})
        elif len(view.axes) > 1 and view.size("body") <= MOST_BODY_PANELS:
            bodies = [{"body": body} for body in range(view.size("body"))]
            return [_panel(replace(chart, own=own), caption(place, place_label(view, own))) for own in bodies]
    return [_panel(chart, place)]


def _panel(chart: Chart, place: str) -> Panel:
    view = chart.view
    lines = chart.lines(chart.variable)
    meaning = meaning_of(view.data[chart.variable])
    if (word := view.word_behind(chart.variable)) and len(view.axes) == 1 and len(lines) == 1:
        meaning = f"{in_words(word)}: fractions over {symbol(view.reduced_axis or '')}"
        fractions = {
            name.removeprefix(f"{word}_").removesuffix("_fraction"): chart.lines(name)[0]
            for name in view.summaries_of(word)
        }
        lines = [replace(line, label=name) for name, line in fractions.items() if np.nansum(line.values)]
    dull = not any(np.isfinite(line.values).any() for line in lines)
    return Panel(caption(meaning, place), partial(_draw, chart, lines), dull=dull)


def _same_for_all_bodies(values: xr.DataArray) -> bool:
    """As far as a picture can show."""
    rows = values.transpose("body", ...).to_numpy()
    span = np.ptp(rows[np.isfinite(rows)]) if np.isfinite(rows).any() else 0
    return bool(np.allclose(rows, rows[0], rtol=1e-6, atol=UNSEEN_GAP * span, equal_nan=True))


def _read_lines(view: Slice, variable: str, x: str, own: dict[str, int]) -> list[Line]:
    values = view.read(variable, own)
    directions = (
        range(view.size("direction"))
        if view.is_direction("direction") and "direction" in values.dims
        else [None]
    )
    others = [str(name) for name in values.dims if name != x and not view.is_direction(str(name))]
    places = list(itertools.product(*(range(view.size(name)) for name in others)))
    lines = []
    for number in np.unique(np.linspace(0, len(places) - 1, MOST_LINES).round().astype(int)):
        place = dict(zip(others, places[number], strict=True))
        label = place_label(view, {name: index * view.strides.get(name, 1) for name, index in place.items()})
        for direction in directions:
            row = values.isel(place if direction is None else place | {"direction": direction})
            lines.append(Line(label, row.to_numpy().astype(float), direction))
    return lines


def _colours(lines: list[Line]) -> list[str]:
    """With a single pair of lines, colour is free to tell the directions apart."""
    labels = list(dict.fromkeys(line.label for line in lines))
    if len(labels) == 1:
        return ordered_colours(len(lines))
    return [ordered_colours(len(labels))[labels.index(line.label)] for line in lines]


def _legend(axes: Axes, lines: list[Line], colours: list[str], look: dict[str, Any]) -> None:
    colour_of = {line.label: colour for line, colour in zip(lines, colours, strict=True)}
    is_family = len(colour_of) > 1
    handles = [
        Line2D([], [], color=colour, label=literal(label), **look)
        for label, colour in colour_of.items()
        if is_family
    ]
    for direction, name in enumerate(DIRECTIONS if lines[0].direction is not None else ()):
        colour = "0.2" if is_family else colours[direction]
        handles.append(Line2D([], [], color=colour, label=name, **_look_of(look, direction)))
    if handles:
        axes.legend(handles=handles, fontsize="small", ncols=1 + len(handles) // 9)


def _look_of(look: dict[str, Any], direction: int | None) -> dict[str, Any]:
    if direction != 1:
        return look
    return look | ({"markerfacecolor": "none"} if look["linestyle"] == "none" else {"linestyle": (0, (3, 2))})


def _draw(chart: Chart, lines: list[Line], axes: Axes) -> Key:
    view, variable, along = chart.view, chart.variable, chart.along
    described = view.data[variable]
    classes = word_classes(described)
    colours = _colours(lines)
    are_dots = bool(classes) or chart.is_of_cases
    size = 3 if along.size <= 200 else 1.5
    look: dict[str, Any] = (
        {"linestyle": "none", "marker": "o", "markersize": size} if are_dots else {"linestyle": "-"}
    )
    for number, (line, colour) in enumerate(zip(lines, colours, strict=True)):
        # Rows of words would hide each other, so each is set off a little.
        values = line.values + (0.5 * (number - (len(lines) - 1) / 2) / len(lines) if classes else 0)
        label = literal(caption(line.label, "" if line.direction is None else DIRECTIONS[line.direction]))
        (drawn,) = axes.plot(along, values, color=colour, label=label, **_look_of(look, line.direction))
        if are_dots:
            continue
        drawn.set(marker="o", markersize=3, drawstyle="steps-mid" if is_whole(described) else "default")
        drawn.set_markevery(None if along.size <= MOST_MARKED_POINTS else _isolated(values).tolist())
        if line.direction is not None:
            _arrow_at_jump(axes, along, line, colour)
    if lines:
        _legend(axes, lines, colours, look)
    if chart.across == chart.x:
        label_grid(axes, view, chart.x)
    else:
        axes.set_xlabel(axis_label(view.data[chart.across]))
    failures = marks.mark_failures(axes, view, chart.x, along)
    if classes:
        axes.set_yticks(list(classes.names), [name.replace("_", " ") for name in classes.names.values()])
        axes.set_ylim(min(classes.names) - 0.5, max(classes.names) + 0.5)
        axes.grid(alpha=0.25)
        return failures
    key = _bridge_undecided(chart, lines, colours, axes) + _draw_spread(chart, lines, colours, axes)
    key += _draw_references(chart, colours, axes) + _mark_thresholds(chart, axes)
    shown = np.concatenate([[], *(line.values for line in lines)])
    apply_value_style(
        axes, chart.style, not view.is_difference and suits_log(variable, shown[np.isfinite(shown)])
    )
    name = "fraction" if view.word_behind(variable) else None
    if view.reduced_axis and variable.endswith("_mean"):
        name = in_words(variable.removesuffix("_mean"))
    axes.set_ylabel(value_label(described, name))
    return key + failures


def _isolated(values: Array) -> Array:
    """Values between two gaps, which a line alone would not show."""
    known = np.pad(np.isfinite(values), 1)
    return np.asarray(known[1:-1] & ~known[:-2] & ~known[2:])


def _arrow_at_jump(axes: Axes, along: Array, line: Line, colour: str) -> None:
    """Shows which way a hysteresis loop is run through. The point at a jump is often undecided."""
    known = np.flatnonzero(np.isfinite(line.values))
    jumps = np.abs(np.diff(line.values[known])) / np.sqrt(np.diff(known))
    if not jumps.any():
        return
    first = int(jumps.argmax())
    ends = np.column_stack([along, line.values])[known[first : first + 2]]
    start, end = ends[::-1] if line.direction == 1 else ends
    tail, head = start + 0.45 * (end - start), start + 0.55 * (end - start)
    arrow = {"arrowstyle": "-|>", "color": colour, "mutation_scale": 1.6 * mpl.rcParams["font.size"]}
    axes.annotate("", tuple(head), tuple(tail), arrowprops=arrow)


def _bridge_undecided(chart: Chart, lines: list[Line], colours: list[str], axes: Axes) -> Key:
    """A mean rate exists in every settled regime, so a gap in it is no part of the curve's shape."""
    is_rate = chart.variable == "mean_omega" or (
        chart.variable.endswith("_rate") and chart.variable != "growth_rate"
    )
    key: Key = []
    for line, colour in zip(lines, colours, strict=True):
        known = np.flatnonzero(np.isfinite(line.values))
        for gap in np.flatnonzero(np.diff(known) > 1) if is_rate and not chart.is_of_cases else ():
            ends = known[gap : gap + 2]
            axes.plot(chart.along[ends], line.values[ends], ":", color=colour, linewidth=1)
            key = [
                Line2D([], [], linestyle=":", linewidth=1, color="0.2", label="across points without a value")
            ]
    return key


def _draw_spread(chart: Chart, lines: list[Line], colours: list[str], axes: Axes) -> Key:
    """About a mean over a reduced axis."""
    view, stem = chart.view, chart.variable.removesuffix("_mean")
    if not view.reduced_axis or stem == chart.variable or view.is_difference:
        return []
    spreads, lows, highs = (chart.lines(f"{stem}_{kind}") for kind in ("std", "min", "max"))
    shows_range = len(lines) <= MOST_RANGES
    for line, spread, low, high, colour in zip(lines, spreads, lows, highs, colours, strict=False):
        # A band is kept within the values that occur, so that a positive quantity stays positive.
        band = (
            np.maximum(line.values - spread.values, low.values),
            np.minimum(line.values + spread.values, high.values),
        )
        if chart.is_of_cases:
            axes.vlines(chart.along, *band, color=colour, linewidth=1)
            continue
        axes.fill_between(chart.along, *band, color=colour, alpha=0.3, linewidth=0)
        if shows_range:
            axes.fill_between(chart.along, low.values, high.values, color=colour, alpha=0.12, linewidth=0)
    colour = colours[0] if len(lines) == 1 else "0.2"
    key: Key = [Patch(facecolor=colour, alpha=0.4, label="± one standard deviation")] if spreads else []
    if key and shows_range and not chart.is_of_cases:
        key.append(Patch(facecolor=colour, alpha=0.12, label="whole range"))
    return key


def _mark_thresholds(chart: Chart, axes: Axes) -> Key:
    """Ticks along the top where there is none, and along the bottom where it is the axis's first value."""
    if (
        chart.variable != chart.view.threshold
        or "threshold_status" not in chart.view.variables
        or chart.view.is_difference
    ):
        return []
    outcomes = chart.view.read("threshold_status")
    numbers = outcomes.transpose(..., chart.x).to_numpy().reshape(-1, chart.along.size)
    key: Key = []
    for number, word in words_of(outcomes).items():
        if word in marks.NO_THRESHOLD and (places := chart.along[(numbers == number).any(axis=0)]).size:
            height, marker = (0.975, "^") if word == "never" else (0.025, "v")
            label = marks.NO_THRESHOLD[word][0]
            key += axes.plot(
                places,
                np.full(places.size, height),
                marker,
                color="0.4",
                markersize=3,
                label=label,
                transform=axes.get_xaxis_transform(),
            )
    return key


def _draw_references(chart: Chart, colours: list[str], axes: Axes) -> Key:
    key: Key = []
    twin = (
        re.sub(r"(_mean)?$", r"_lin\1", chart.variable, count=1)
        if chart.view.reduced_axis
        else f"{chart.variable}_lin"
    )
    look: dict[str, Any] = {"linestyle": "none", "marker": "+"} if chart.is_of_cases else {"linestyle": ":"}
    for line, colour in zip(chart.lines(twin), colours, strict=False):
        axes.plot(chart.along, line.values, color=colour, **look)
        key = [Line2D([], [], color="0.2", label="linear model", **look)]
    has_boundary = (
        chart.variable in ("err_rel", "err_rel_mean")
        and not chart.view.is_difference
        and not chart.view.threshold
    )
    if has_boundary and (tolerance := marks.relative_tolerance(chart.view)) is not None:
        label = f"validity boundary, relative error {tolerance:g}"
        key.append(axes.axhline(tolerance, color="black", linewidth=1, label=label))
    return key
