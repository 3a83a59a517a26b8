"""What is drawn over the results: the validity boundary, and points that failed or are pending."""

from dataclasses import dataclass

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from pendsweep.plots.colours import NO_VALUE, WORD_COLOURS, status_colour
from pendsweep.plots.panel import Key
from pendsweep.slices import OK, PENDING, Array, Slice, words_of

BOUNDED_VARIABLES = ("err_rel", "err_max", "err_rms", "t_valid_rel", "t_valid_abs")
TRANSFER_VARIABLES = ("t_transfer", "t_half", "efficiency")
NO_TRANSFER = {
    "none": ("no transfer within the duration", NO_VALUE),
    "unconfirmed": ("transfer unconfirmed: the run ends before its peak", "#f3e3b5"),
    "undefined": ("energy shares undefined", "#a8a8a8"),
}
NO_THRESHOLD = {
    "never": ("the condition never holds", NO_VALUE),
    "at_start": ("the condition holds from the start", "#f3e3b5"),
}
NO_ORBIT = {word: WORD_COLOURS[word] for word in ("chaotic", "undecided")}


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
    if not {"err_rel", "t_valid_rel"} <= set(view.variables) or view.is_difference or view.threshold:
        return None
    error = view.read("err_rel", own).transpose(y, x).to_numpy()
    if (tolerance := relative_tolerance(view)) is not None:
        return Boundary(error - tolerance, f"relative error {tolerance:g}")
    # t_valid_rel exists just where err_rel passed tol_rel, so the expression need not be evaluated here.
    passed = view.read("t_valid_rel", own).transpose(y, x).notnull().to_numpy()
    return Boundary(np.where(np.isnan(error), np.nan, passed - 0.5), "relative error at its tolerance")


def status_name(view: Slice, number: int) -> str:
    word = words_of(view.data["status"]).get(number, str(number))
    return word if number == PENDING else f"failed: {word.replace('_', ' ')}"


def status_colour_of(view: Slice, number: int) -> str:
    return status_colour(words_of(view.data["status"]).get(number, ""))


@dataclass(frozen=True)
class Reason:
    """Why some places have no value."""

    label: str
    colour: str
    places: Array
    covers_values: bool = False  # the value there is only the end of an axis


def _explaining_word(view: Slice, variable: str) -> tuple[str, dict[str, tuple[str, str]]]:
    """The variable of words that says why this one is missing, and a label and colour for each word."""
    stem = variable.removesuffix("_lin")
    if variable == view.threshold:
        return "threshold_status", NO_THRESHOLD
    if stem in TRANSFER_VARIABLES:
        return "transfer_status" + variable.removeprefix(stem), NO_TRANSFER
    if view.threshold:
        return "threshold_status", {"never": NO_THRESHOLD["never"]}
    if "attractor" in view.study.get("measure", {}) and (
        variable in ("period", "cycles") or variable.endswith("tumbles")
    ):
        return "regime", {word: (word, colour) for word, colour in NO_ORBIT.items()}
    return "", {}


def reasons_for_gaps(view: Slice, variable: str, own: dict[str, int], axes: tuple[str, ...]) -> list[Reason]:
    """Each place has one. A picture may sum up both directions, or several lines."""
    shape = tuple(map(view.size, axes))
    status = view.status_at(own).transpose(..., *axes).to_numpy().reshape(-1, *shape).max(axis=0)
    unexplained = status == OK
    reasons = []
    name, labels = _explaining_word(view, variable)
    if name in view.variables and not view.is_difference:
        words = view.read(name, {key: index for key, index in own.items() if key in view.data[name].dims})
        numbers = words.transpose(..., *axes).to_numpy().reshape(-1, *shape)
        for number, word in words_of(view.data[name]).items():
            if word in labels:
                reasons.append(
                    Reason(*labels[word], unexplained & (numbers == number).all(axis=0), word == "at_start")
                )
                unexplained = unexplained & ~reasons[-1].places
    label = "no value"
    if view.is_difference:
        label = "no value in one map or both"
    elif variable in ("t_valid_rel", "t_valid_abs") and not view.threshold:
        label = "valid throughout"
    elif view.data[variable].attrs.get("long_name", "").startswith("first time that") and not view.threshold:
        label = "not within the duration"
    reasons.append(Reason(label, NO_VALUE, unexplained))
    for number in sorted(set(np.unique(status).tolist()) - {OK}):
        reasons.append(Reason(status_name(view, number), status_colour_of(view, number), status == number))
    return reasons


def mark_failures(axes: Axes, view: Slice, x: str, along: Array | None = None) -> Key:
    """Ticks along the bottom of a picture that has one axis."""
    status = view.status.transpose(..., x).to_numpy().reshape(-1, view.size(x))
    key: Key = []
    for number in sorted(set(np.unique(status).tolist()) - {OK}):
        places = (view.coordinate(x) if along is None else along)[(status == number).any(axis=0)]
        key += axes.plot(
            places,
            np.full(places.size, 0.025),
            "|",
            color="0.6" if number == PENDING else status_colour_of(view, number),
            label=status_name(view, number),
            transform=axes.get_xaxis_transform(),
        )
    return key
