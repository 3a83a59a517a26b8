"""The size of a figure and of its letters, and the arrangement of its panels."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, ScalarFormatter

from pendsweep.errors import PendsweepError
from pendsweep.plots.panel import Page, literal

Size: TypeAlias = str | Sequence[float]

PANEL_INCHES = (5.4, 4.0)
NAMED_WIDTHS = {"column": 86 / 25.4, "page": 178 / 25.4}  # usual in two-column journals
INCHES = {"in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4}
SCREEN_POINTS, PRINT_POINTS = 10, 8
LETTER_WIDTH = 0.55  # of the font's size, on average


@dataclass(frozen=True)
class Frame:
    """The user's choices for every panel; None leaves one as it is drawn."""

    xlim: tuple[float, float] | None = None
    ylim: tuple[float, float] | None = None
    xlabel: str | None = None
    ylabel: str | None = None


class SpacedLocator(AutoLocator):
    """Takes fewer ticks where their labels are long, as after zooming in."""

    def __call__(self) -> Sequence[float]:
        axes = self.axis.axes  # type: ignore[union-attr]
        room = axes.bbox.width * 72 / axes.figure.dpi / float(axes.xaxis.label.get_fontsize())
        low, high = sorted(axes.get_xlim())
        for intervals in ("auto", 6, 5, 4, 3, 2, 1):
            self.set_params(nbins=intervals)
            ticks = super().__call__()
            letters = max(len(f"{tick:.10g}") for tick in ticks)
            if (ticks[1] - ticks[0]) * room >= (0.65 * letters + 1) * (high - low):
                break
        return ticks


def read_size(size: Size | None) -> tuple[float | None, float | None]:
    """In inches. What is not given follows from the panels."""
    if size is None:
        return None, None
    if isinstance(size, str) and size.lower() in NAMED_WIDTHS:
        return NAMED_WIDTHS[size.lower()], None
    text = size if isinstance(size, str) else "x".join(map(str, size))
    number = r"(\d+\.?\d*|\.\d+)"
    given = re.fullmatch(
        rf"{number}(?:(in|cm|mm)?[x*\N{{MULTIPLICATION SIGN}}]{number})?(in|cm|mm)?",
        text.lower().replace(" ", ""),
    )
    if not given:
        raise PendsweepError(f"the size {size} must be column, page, or a width and height such as 86x60mm")
    width = float(given[1]) * INCHES[given[2] or given[4] or "in"]
    height = float(given[3]) * INCHES[given[4] or "in"] if given[3] else None
    if not all(1 <= side <= 50 for side in (width, height or width)):
        raise PendsweepError(
            f"the size {size} must be from 1 to 50 inches a side; give other units as in 86x60mm"
        )
    return width, height


def _arrange(page: Page, width: float | None) -> tuple[int, int]:
    count = len(page.panels)
    columns = page.columns or (count if count <= 3 else 2 if count == 4 else 3)
    if width is not None:
        columns = min(columns, max(1, int(width / 3.2)))
    return math.ceil(count / columns), columns


def _wrapped(text: str, inches: float, points: float) -> str:
    return literal(textwrap.fill(text, int(inches * 72 / (LETTER_WIDTH * points))))


def _fit_height_to_lines(axes: Axes, ends: tuple[float, float]) -> None:
    """After a zoom along x, the vertical range is that of the lines in view."""
    heights = [np.empty(0)]
    for line in axes.lines:
        if line.get_transform() == axes.transData:
            x, y = np.asarray(line.get_xydata()).T
            heights.append(y[(min(ends) <= x) & (x <= max(ends)) & np.isfinite(y)])
    seen = np.concatenate(heights)
    if seen.size and np.ptp(seen) > 0:
        axes.set_ylim(seen.min() - 0.08 * np.ptp(seen), seen.max() + 0.08 * np.ptp(seen))


def _finish_panel(axes: Axes, frame: Frame) -> None:
    has_only_lines = axes.name != "3d" and not axes.images and not axes.collections
    if frame.xlim and has_only_lines and axes.get_autoscaley_on() and axes.get_yscale() == "linear":
        _fit_height_to_lines(axes, frame.xlim)
    for name in ("xlim", "ylim", "xlabel", "ylabel"):
        if (given := getattr(frame, name)) is not None:
            axes.set(**{name: given})
    if axes.name == "3d":
        return
    if type(axes.xaxis.get_major_locator()) is AutoLocator:
        axes.xaxis.set_major_locator(SpacedLocator())
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(formatter := axis.get_major_formatter(), ScalarFormatter):
            low, high = axis.get_view_interval()
            formatter.set_useOffset(bool(abs(high - low) < 1e-5 * abs(high)))
            formatter.set_useMathText(True)


def compose(page: Page, title: str | None, frame: Frame, size: Size | None) -> Figure:
    """Without a `title`, not even an empty one, a lone panel has no heading either."""
    width, height = read_size(size)
    rows, columns = _arrange(page, width)
    lone = 1.35 if len(page.panels) == 1 else 1
    points = SCREEN_POINTS if width is None or width / columns > 4.5 else PRINT_POINTS
    width = width or lone * PANEL_INCHES[0] * columns
    lines = [line for line in (title, *page.notes) if line]
    heading = "\n".join(_wrapped(line, width, 1.15 * points) for line in lines)
    thin: dict[Any, float] = {"lines.linewidth": 1.1, "axes.linewidth": 0.6} if points == PRINT_POINTS else {}
    with mpl.rc_context({"font.size": points, **thin}):
        figure = Figure(figsize=(width, height or width), layout="constrained")
        shared_key: dict[str, Artist] = {}
        for place, panel in enumerate(page.panels, 1):
            axes = figure.add_subplot(rows, columns, place, projection="3d" if panel.three_d else None)
            if title is not None or len(page.panels) > 1:
                axes.set_title(_wrapped(panel.title, 0.85 * width / columns, points), fontsize="medium")
            shared_key |= {str(handle.get_label()): handle for handle in panel.draw(axes)}
            _finish_panel(axes, frame)
        if heading:
            figure.suptitle(heading, fontsize=1.15 * points)
        key_rows = _add_key(figure, shared_key, points)
    if height is None:
        shape = PANEL_INCHES[1] / PANEL_INCHES[0] * (0.89 if lone > 1 and points == SCREEN_POINTS else 1)
        text_lines = len(heading.splitlines()) + key_rows + 1
        figure.set_size_inches(width, rows * shape * width / columns + text_lines * 1.6 * points / 72)
    return figure


def _add_key(figure: Figure, key: dict[str, Artist], points: float) -> int:
    """Under all panels; returns its rows."""
    if not key:
        return 0
    letters = figure.get_figwidth() * 72 / (LETTER_WIDTH * 0.85 * points)
    columns = len(key)
    while columns > 1 and sum(sorted(len(label) + 7 for label in key)[-columns:]) > letters:
        columns -= 1
    figure.legend(
        handles=list(key.values()), loc="outside lower center", ncols=columns, frameon=False, fontsize="small"
    )
    return math.ceil(len(key) / columns)
