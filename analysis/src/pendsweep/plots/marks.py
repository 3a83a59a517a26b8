"""What is drawn over the results: the validity boundary, and points that failed or are pending."""

from dataclasses import dataclass

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pendsweep.plots.colours import status_colour
from pendsweep.plots.panel import Key
from pendsweep.slices import OK, PENDING, Array, Slice, words_of

BOUNDED_VARIABLES = ("err_rel", "err_max", "err_rms", "t_valid_rel", "t_valid_abs")


def relative_tolerance(view: Slice) -> float | None:
    """None where it is an expression, which may differ from point to point."""
    try:
        return float(view.option("linear_error", "tol_rel") or "")
    except ValueError:
        return None


@dataclass(frozen=True)
class Boundary:
    """The linear model holds where `excess` is below 0."""

    excess: Array
    label: str

    def draw(self, axes: Axes, x: Array, y: Array) -> Key:
        if not ((self.excess < 0).any() and (self.excess > 0).any()):
            return []
        halo: list[patheffects.AbstractPathEffect] = [patheffects.withStroke(linewidth=3, foreground="white")]
        line = axes.contour(x, y, np.ma.masked_invalid(self.excess), [0], colors="black", linewidths=1.2)
        line.set_path_effects(halo)
        return [Line2D([], [], color="black", linewidth=1.2, label=f"validity boundary, {self.label}")]


def validity_boundary(view: Slice, own: dict[str, int], x: str, y: str) -> Boundary | None:
    if not {"err_rel", "t_valid_rel"} <= set(view.variables):
        return None
    error = view.read("err_rel", own).transpose(y, x).to_numpy()
    if (tolerance := relative_tolerance(view)) is not None:
        return Boundary(error - tolerance, f"err_rel = {tolerance:g}")
    # t_valid_rel exists just where err_rel passed tol_rel, so the expression need not be evaluated here.
    passed = view.read("t_valid_rel", own).transpose(y, x).notnull().to_numpy()
    return Boundary(np.where(np.isnan(error), np.nan, passed - 0.5), "err_rel = tol_rel")


def status_name(view: Slice, number: int) -> str:
    word = words_of(view.data["status"]).get(number, str(number))
    return word if number == PENDING else f"failed: {word}"


def status_colour_of(view: Slice, number: int) -> str:
    return status_colour(words_of(view.data["status"]).get(number, ""))


def mark_failures(axes: Axes, view: Slice, x: str) -> Key:
    """Ticks along the bottom of a picture that has one axis."""
    status = view.status.transpose(..., x).to_numpy().reshape(-1, view.size(x))
    key: Key = []
    for number in sorted(set(np.unique(status).tolist()) - {OK}):
        places = view.coordinate(x)[(status == number).any(axis=0)]
        key += axes.plot(
            places,
            np.full(places.size, 0.025),
            "|",
            color="0.6" if number == PENDING else status_colour_of(view, number),
            label=status_name(view, number),
            transform=axes.get_xaxis_transform(),
        )
    return key
