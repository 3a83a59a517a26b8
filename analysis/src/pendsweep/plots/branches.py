"""Branches of periodic orbits: diagrams, and the surface that they sweep out."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pendsweep.plots import marks
from pendsweep.plots.colours import PALETTE, count_colour
from pendsweep.plots.panel import (
    Axes3D,
    Key,
    Panel,
    Style,
    apply_value_style,
    caption,
    label_space,
    value_label,
)
from pendsweep.plots.words import symbol
from pendsweep.slices import OK, Array, Slice, words_of

MOST_BRANCH_POINTS = 64
EVENT_MARKERS = {"fold": "o", "period_doubling": "s", "branch_point": "D", "max_period": "^", "torus": "*"}
HEIGHT_NAMES = {
    "branch_period": "period per tumble",
    "branch_amplitude": "amplitude",
    "branch_floquet_max": "largest Floquet multiplier",
}
STABILITY_NAMES = {True: "stable", False: "unstable", None: "stability unknown"}
STABILITY_LINES: dict[bool | None, tuple[Literal["-", "--", ":"], int]] = {
    True: ("-", 2),
    False: ("--", 1),
    None: (":", 1),
}


@dataclass(frozen=True)
class Stretch:
    """A part of a branch along which the stability stays the same."""

    values: Array
    heights: Array
    tumbles: int
    stable: bool | None  # None where the map cannot tell


def usual_height(view: Slice) -> str:
    """The amplitude of an orbit that oscillates, and the period of one that runs."""
    if "branch_amplitude" in view.variables and view.read("branch_amplitude").notnull().any():
        return "branch_amplitude"
    return "branch_period"


def _height_name(view: Slice, height: str, stretches: list[Stretch]) -> str:
    if height == "branch_amplitude":
        return value_label(view.data[height], f"amplitude of {symbol(view.option('branch', 'of') or '')}")
    runs = any(stretch.tumbles for stretch in stretches)
    return "period" if height == "branch_period" and not runs else HEIGHT_NAMES[height]


def varied_label(view: Slice) -> str:
    varied = view.option("branch", "vary") or "I"
    is_torque = varied == "I" and view.study.get("model") == "pair"
    return value_label(
        view.data["branch_value" if "branch_value" in view.data else "event_value"],
        "mean torque, I" if is_torque else symbol(varied),
    )


def diagram_panel(view: Slice, variable: str, style: Style, place: str) -> Panel:
    """For a slice that is a single point."""
    height = variable if variable in HEIGHT_NAMES else usual_height(view)
    return Panel(
        place or "branches of periodic orbits", partial(_draw_diagram, view, *_read(view, height), style)
    )


def surface_panel(view: Slice, axis: str, place: str) -> Panel:
    view = view.thinned(MOST_BRANCH_POINTS)
    height = usual_height(view)
    sections = [list(_stretches(view.fix(axis, index), height)) for index in range(view.size(axis))]
    draw = partial(_draw_surface, view, axis, height, sections)
    return Panel(caption("branches of periodic orbits", place), draw, three_d=True)


def _read(view: Slice, height: str) -> tuple[str, list[Stretch], dict[str, tuple[Array, Array]]]:
    events = {}
    names = ("event_kind", "event_value", height.replace("branch", "event"), "event_tumbles")
    if set(names) <= set(view.variables):
        kinds, values, heights, tumbles = (view.read(name).to_numpy() for name in names)
        if height == "branch_period":
            heights = heights / np.maximum(np.abs(tumbles), 1)
        for number, word in words_of(view.data["event_kind"]).items():
            if word in EVENT_MARKERS and (met := kinds == number).any():
                events[word] = values[met], heights[met]
    return height, list(_stretches(view, height)), events


def _stability(ends: tuple[float, float]) -> bool | None:
    """Of a step. A bifurcation is stored as unstable, so a step is stable if either of its ends is."""
    return 1 in ends if 0 in ends or 1 in ends else None


def _stretches(view: Slice, height: str) -> Iterator[Stretch]:
    names = ("branch_value", height, "branch_stable")
    columns = [view.table(name, "branch", "branch_step") for name in names]
    for values, heights, stable, tumbles in zip(*columns, view.table("branch_tumbles", "branch"), strict=True):
        if not (count := int(np.isfinite(values).sum())):
            continue
        # Per tumble, a doubled branch leaves its parent at the very point where it is born.
        scaled = heights / max(abs(tumbles), 1) if height == "branch_period" else heights
        steps = [_stability(ends) for ends in itertools.pairwise(stable[:count])]
        first = 0
        for is_stable, run in itertools.groupby(steps):
            last = first + len(list(run))
            yield Stretch(values[first : last + 1], scaled[first : last + 1], int(abs(tumbles)), is_stable)
            first = last


def tumble_name(tumbles: int) -> str:
    return "1 tumble" if tumbles == 1 else f"{tumbles} tumbles"


def _is_in_key(stable: bool | None, stretches: list[Stretch]) -> bool:
    return any(stretch.stable is stable for stretch in stretches)


def _line_key(stretches: list[Stretch]) -> Key:
    counts = sorted({stretch.tumbles for stretch in stretches})
    return [
        *(Line2D([], [], color=count_colour(count), label=tumble_name(count)) for count in counts if count),
        *(
            Line2D([], [], color="0.2", linestyle=line, linewidth=width, label=STABILITY_NAMES[stable])
            for stable, (line, width) in STABILITY_LINES.items()
            if _is_in_key(stable, stretches)
        ),
    ]


def _draw_diagram(
    view: Slice,
    height: str,
    stretches: list[Stretch],
    events: dict[str, tuple[Array, Array]],
    style: Style,
    axes: Axes,
) -> Key:
    for stretch in stretches:
        line, width = STABILITY_LINES[stretch.stable]
        axes.plot(stretch.values, stretch.heights, line, linewidth=width, color=count_colour(stretch.tumbles))
    key = _line_key(stretches)
    for word, (values, heights) in events.items():
        label = word.replace("_", " ")
        key += axes.plot(values, heights, EVENT_MARKERS[word], color="black", mfc="none", ms=4.5, label=label)
    if (status := int(view.status)) != OK:
        note, colour = marks.status_name(view, status), "#b00020"
        axes.text(0.98, 0.97, note, color=colour, ha="right", va="top", transform=axes.transAxes)
    axes.set_xlabel(varied_label(view))
    axes.set_ylabel(_height_name(view, height, stretches))
    apply_value_style(axes, style, log=height == "branch_floquet_max")
    return key


def _draw_surface(view: Slice, axis: str, height: str, sections: list[list[Stretch]], axes: Axes3D) -> Key:
    # Dashes cannot be made out among so many lines, so here colour tells the stability.
    colours = {True: PALETTE[0], False: PALETTE[1], None: "0.7"}
    for depth, stretches in zip(view.coordinate(axis), sections, strict=True):
        for stretch in stretches:
            depths = np.full(stretch.values.size, depth)
            axes.plot(stretch.values, depths, stretch.heights, linewidth=0.8, color=colours[stretch.stable])
    varied = varied_label(view)
    label_space(
        axes, varied, value_label(view.data[axis]), _height_name(view, height, list(itertools.chain(*sections)))
    )
    return [
        Line2D([], [], color=colour, label=STABILITY_NAMES[stable])
        for stable, colour in colours.items()
        if any(_is_in_key(stable, stretches) for stretches in sections)
    ]
