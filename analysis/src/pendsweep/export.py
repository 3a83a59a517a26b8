"""A slice of a map as a CSV table."""

import csv
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import xarray as xr

from pendsweep.errors import PendsweepError
from pendsweep.files import PathLike, Source, check_destination, opened
from pendsweep.loading import sliced
from pendsweep.slices import PENDING, At, Slice, words_of

ROWS_PER_BLOCK = 100_000
LIST_DIMENSIONS = {"attractor", "state", "fold", "event", "branch", "branch_step", "curve", "curve_step"}


def export_csv(
    source: Source,
    output: PathLike,
    variables: Sequence[str] | str = (),
    *,
    at: At | None = None,
    minus: Source | None = None,
) -> None:
    """Writes a row for each computed point, and for each body or list entry that the variables have."""
    check_destination(output, source)
    if minus is not None:
        check_destination(output, minus)
    with opened(source) as data, sliced(data, at, minus) as view:
        names = [variables] if isinstance(variables, str) else list(variables) or _default_variables(view)
        view.check_variables(names)
        names = [name for name in dict.fromkeys(names) if name != "status"]
        own = _shared_dimensions(view, names)
        keys = [key for name in (*view.fixed, *view.axes, *own) for key in (name, *view.columns(name))]
        try:
            with Path(output).open("w", newline="", encoding="utf-8") as file:
                writer = csv.writer(file, lineterminator="\n")
                writer.writerow([*keys, *names, "status"])
                for block in _blocks(view, math.prod(map(view.size, own))):
                    writer.writerows(_rows(block, keys, own, names))
        except OSError as error:
            raise PendsweepError(f"cannot write {output}: {error.strerror}") from None


def _default_variables(view: Slice) -> list[str]:
    """As many as one table can hold: those that fit the dimensions of the first list, or else of the bodies."""
    shapes = [set(view.own_dimensions(name)) for name in view.variables]
    widest = next((shape for shape in shapes if shape & LIST_DIMENSIONS), max(shapes, key=len))
    return [name for name, shape in zip(view.variables, shapes, strict=True) if shape <= widest]


def _shared_dimensions(view: Slice, names: Sequence[str]) -> list[str]:
    widest = max(["status", *names], key=lambda name: len(view.own_dimensions(name)))
    for name in names:
        if not set(view.own_dimensions(name)) <= set(view.own_dimensions(widest)):
            raise PendsweepError(f"{name} and {widest} have different dimensions; export them one at a time")
    return view.own_dimensions(widest)


def _blocks(view: Slice, rows_per_point: int) -> Iterator[Slice]:
    rows = rows_per_point * math.prod(map(view.size, view.axes))
    if rows <= ROWS_PER_BLOCK or not view.axes:
        yield view
        return
    lead = view.axes[0]
    if (length := ROWS_PER_BLOCK * view.size(lead) // rows) == 0:
        for index in range(view.size(lead)):
            yield from _blocks(view.fix(lead, index), rows_per_point)
        return
    for first in range(0, view.size(lead), length):
        yield replace(view, data=view.data.isel({lead: slice(first, first + length)}))


def _rows(view: Slice, keys: list[str], own: list[str], names: list[str]) -> Iterator[tuple[str, ...]]:
    places = [view.data[key].isel(view.fixed, drop=True, missing_dims="ignore") for key in keys]
    results = [view.read(name) for name in names]
    wanted = view.status != PENDING
    if lists := LIST_DIMENSIONS & set(own):
        # Lists are padded with fill. Only a first entry stays when empty, to carry the point's status.
        used = sum((view.data[name] for name in lists), xr.DataArray(0)) == 0
        for values in results:
            if lists <= set(values.dims):
                used = used | values.notnull()
        wanted = wanted & used
    keep, *columns = xr.broadcast(wanted, *places, *results, view.status)
    order = [*view.axes, *own]
    mask = keep.transpose(*order).to_numpy()
    cells = [
        _cells(column.transpose(*order).to_numpy()[mask].tolist(), view.data[name])
        for name, column in zip([*keys, *names, "status"], columns, strict=True)
    ]
    return zip(*cells, strict=True)


def _cells(values: list[float], variable: xr.DataArray) -> list[str]:
    if words := words_of(variable):
        return ["" if math.isnan(value) else words.get(int(value), str(value)) for value in values]
    whole = np.dtype(variable.encoding.get("dtype", variable.dtype)).kind == "i"
    return ["" if math.isnan(value) else repr(int(value) if whole else value) for value in values]
