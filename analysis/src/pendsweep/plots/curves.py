"""Curves of fixed period in the torque plane."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_hex
from matplotlib.lines import Line2D

from pendsweep.plots.branches import MOST_BRANCH_POINTS, tumble_name
from pendsweep.plots.colours import PALETTE, count_colour, ordered_colours
from pendsweep.plots.panel import Key, Panel, axis_label, caption, literal, place_label
from pendsweep.slices import Array, Slice

MOST_CURVE_POINTS_AN_AXIS = 16
DASHES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class Curve:
    torques: Array
    differences: Array
    tumbles: int
    member: int


def curve_panel(view: Slice, place: str) -> Panel:
    """All the points' curves in one torque plane."""
    view = view.thinned(MOST_BRANCH_POINTS if len(view.axes) == 1 else MOST_CURVE_POINTS_AN_AXIS)
    # Only k and damping move a curve. Any other axis just chooses where it is first met.
    family = next((name for name in view.axes if name in ("k", "damping")), None)
    order = (*view.axes, "curve")
    torques, differences = (view.table(name, *order, "curve_step") for name in ("curve_I", "curve_Ic"))
    tumbles = view.table("curve_tumbles", *order)
    curves = [
        Curve(torques[at], differences[at], int(abs(tumbles[at])), at[order.index(family)] if family else 0)
        for at in np.ndindex(tumbles.shape)
        if np.isfinite(tumbles[at])
    ]
    period = view.option("period_curve", "max_period")
    return Panel(caption(f"orbits of period {period}", place), partial(_draw_curves, view, family, curves))


def _draw_curves(view: Slice, family: str | None, curves: list[Curve], axes: Axes) -> Key:
    counts = sorted({curve.tumbles for curve in curves})
    colours = _colour_family(view, family, axes) if family else []

    def look(tumbles: int, member: int | None) -> dict[str, str]:
        dashes = DASHES[counts.index(tumbles) % len(DASHES)]
        if not family:
            return {"color": count_colour(tumbles), "linestyle": dashes}
        return {"color": "0.2" if member is None else colours[member], "linestyle": dashes}

    for curve in sorted(curves, key=lambda curve: curve.tumbles):  # dashes on top, where curves coincide
        (line,) = axes.plot(curve.torques, curve.differences, linewidth=1.2)
        line.set(**look(curve.tumbles, curve.member))
    axes.set(xlabel="mean torque, I", ylabel="half the torque difference, Ic")
    axes.grid(alpha=0.25)
    key: Key = []
    for count in counts:
        key.append(Line2D([], [], label=tumble_name(count)))
        key[-1].set(**look(count, None))
    return key


def _colour_family(view: Slice, family: str, axes: Axes) -> list[str]:
    values = view.coordinate(family)
    if values.size > len(PALETTE):
        shading = ScalarMappable(Normalize(values.min(), values.max()), "viridis")
        axes.figure.colorbar(shading, ax=axes, label=axis_label(view.data[family]))
        return [to_hex(colour) for colour in shading.to_rgba(values)]
    colours = ordered_colours(values.size)
    names = [literal(place_label(view, {family: index})) for index in range(values.size)]
    axes.legend([Line2D([], [], color=colour) for colour in colours], names, fontsize="small")
    return colours
