"""From a map or a trace to a finished figure."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

import matplotlib as mpl
import xarray as xr
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from pendsweep.errors import PendsweepError
from pendsweep.files import PathLike, Source, check_destination, is_trace, opened
from pendsweep.loading import sliced
from pendsweep.plots.layout import map_page
from pendsweep.plots.panel import Kind, Page, Scale, Style
from pendsweep.plots.sheet import Frame, Size, compose, read_size
from pendsweep.plots.traces import trace_page
from pendsweep.plots.typed_traces import is_typed, typed_trace_page
from pendsweep.slices import At, is_range, within_range

FORMATS = (".png", ".pdf", ".svg")
SCREEN_DPI, PRINT_DPI = 150, 600


def plot(
    source: Source,
    output: PathLike | None = None,
    variables: Sequence[str] | str = (),
    *,
    at: At | None = None,
    x: str | None = None,
    y: str | None = None,
    kind: Kind | None = None,
    scale: Scale | None = None,
    limits: Sequence[float] | None = None,
    title: str | None = None,
    dpi: int | None = None,
    minus: Source | None = None,
    xlim: Sequence[float] | None = None,
    ylim: Sequence[float] | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    label: str | None = None,
    size: Size | None = None,
) -> Figure:
    """Draws a map or a trace, given as a file or a dataset, and saves it if there is an `output`.

    Without `variables` it is an overview. The options are those of `pendsweep-plot`.
    """
    style = Style(x, y, kind, scale, _checked_limits(limits, scale), label)
    frame = Frame(_checked_range("xlim", xlim), _checked_range("ylim", ylim), xlabel, ylabel)
    for text in (xlabel, ylabel, label):
        _check_formulas(text or "")
    read_size(size)
    _check_choice("kind", kind, get_args(Kind))
    _check_choice("scale", scale, get_args(Scale))
    if dpi is not None and not 20 <= dpi <= 1200:
        raise PendsweepError(f"dpi must be from 20 to 1200, not {dpi}")
    if output is not None:
        if Path(output).suffix.lower() not in FORMATS:
            raise PendsweepError(f"cannot tell the format of {output}; a picture ends in .png, .pdf or .svg")
        check_destination(output, source)
    names = [variables] if isinstance(variables, str) else list(dict.fromkeys(variables))
    with ExitStack() as files:
        data = files.enter_context(opened(source))
        if not is_trace(data):
            page = map_page(files.enter_context(sliced(data, at, minus)), names, style)
        elif minus is not None:
            raise PendsweepError("this is a trace, and only maps can be subtracted")
        else:
            page = _trace_page(data, names, at or {}, style)
        figure = compose(page, _title_of(data, size) if title is None else title or None, frame, size)
    if output is not None:
        is_for_screen = size is None and Path(output).suffix.lower() == ".png"
        _save(figure, Path(output), dpi or (SCREEN_DPI if is_for_screen else PRINT_DPI))
    return figure


def _title_of(data: xr.Dataset, size: Size | None) -> str:
    """A study without a title is named after its model and measures, but not in a figure sized for print."""
    title = str(data.attrs.get("title", ""))
    if not title.startswith(f"{data.attrs.get('model')}: "):
        return title
    return "" if size else title.removeprefix("typed: ").replace("_", " ")


def _check_choice(option: str, given: str | None, choices: Sequence[str]) -> None:
    if given is not None and given not in choices:
        raise PendsweepError(f"{option} must be one of {', '.join(choices)}, not {given}")


def _check_formulas(label: str) -> None:
    """A label that the user gives may hold formulas between $ signs."""
    try:
        if is_math_text(label):
            MathTextParser("path").parse(label)
    except ValueError:
        raise PendsweepError(
            f"the formula in the label {label} cannot be read; write a plain $ as \\$"
        ) from None


def _checked_limits(limits: Sequence[float] | None, scale: Scale | None) -> tuple[float, float] | None:
    if limits is None:
        return None
    if len(limits) != 2 or not -math.inf < limits[0] < limits[1] < math.inf:
        raise PendsweepError("the limits must be two finite numbers, the lower one first")
    if scale == "log" and limits[0] <= 0:
        raise PendsweepError("the limits of a log scale must be above 0")
    return limits[0], limits[1]


def _checked_range(name: str, ends: Sequence[float] | None) -> tuple[float, float] | None:
    if ends is None:
        return None
    if len(ends) != 2 or ends[0] == ends[1] or not all(map(math.isfinite, ends)):
        raise PendsweepError(f"{name} must be two different finite numbers")
    return ends[0], ends[1]


def _trace_page(data: xr.Dataset, names: list[str], at: At, style: Style) -> Page:
    if style.kind or any(name != "time" or not is_range(wanted) for name, wanted in at.items()):
        raise PendsweepError(
            "a trace has no axes to slice or arrange; it takes a window such as --at time=10:20, "
            "and -v, -x and -y for columns"
        )
    if names and (style.x or style.y):
        raise PendsweepError("choose a trace's columns either with -v, or with -x and -y")
    window = within_range(data, "time", at["time"]) if at else data
    return typed_trace_page(window.load(), names, style) if is_typed(data) else trace_page(window, names, style)


def _save(figure: Figure, path: Path, dpi: int) -> None:
    try:
        with mpl.rc_context({"pdf.fonttype": 42}):  # journals refuse the default Type 3 fonts
            figure.savefig(path, dpi=dpi)
    except OSError as error:
        raise PendsweepError(f"cannot write {path}: {error.strerror}") from None
