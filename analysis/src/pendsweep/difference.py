"""One map less another, on the points that they share. It is computed piece by piece, as it is read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from pendsweep.errors import PendsweepError
from pendsweep.slices import OK, PENDING, Array, At, Slice, is_range, words_of

# The entries of these lists do not correspond from map to map.
UNMATCHED_LISTS = {"attractor", "state", "fold", "event", "branch", "branch_step", "curve", "curve_step"}
AGREEMENT = {"flag_values": np.array([0, 1], np.int8), "flag_meanings": "agree disagree"}
SAME_VALUE = 1e-12  # of an axis, relative to its largest


class _Combined(BackendArray):
    def __init__(self, parts: list[xr.Variable], combine: Callable[..., Array], dtype: type) -> None:
        self.parts, self.combine = parts, combine
        self.shape, self.dtype = parts[0].shape, np.dtype(dtype)

    def __getitem__(self, key: Any) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC, self._read)

    def _read(self, key: Any) -> Array:
        return np.asarray(self.combine(*(part[key].to_numpy() for part in self.parts)), self.dtype)


def _joint_status(first: Array, second: Array) -> Array:
    return np.where((first == OK) | (second == PENDING), second, first)


def _disagreement(first: Array, second: Array) -> Array:
    return np.where(np.isnan(first) & np.isnan(second), np.nan, first != second)


def _shared_values(first: Array, second: Array) -> tuple[Array, Array]:
    order = np.argsort(second)
    slack = SAME_VALUE * np.abs(first).max()
    nearest = order[np.searchsorted(second[order], first - slack).clip(max=second.size - 1)]
    shared = np.abs(second[nearest] - first) <= slack
    return np.flatnonzero(shared), nearest[shared]


def _shared_cases(first: Slice, second: Slice, name: str) -> tuple[Array, Array]:
    columns = first.columns(name)
    if set(columns) != set(second.columns(name)):
        raise PendsweepError(f"the maps have no point in common: their cases of {name} have different names")
    ours, theirs = (
        zip(*(view.data[column].to_numpy().tolist() for column in columns), strict=True)
        for view in (first, second)
    )
    places = {case: index for index, case in enumerate(theirs)}
    pairs = [(index, places[case]) for index, case in enumerate(ours) if case in places]
    return np.array([pair[0] for pair in pairs], int), np.array([pair[1] for pair in pairs], int)


def _span(values: xr.DataArray) -> str:
    return f"{values.size} values from {values.min().item():g} to {values.max().item():g}"


def _as_slice(indices: Array) -> Array | slice:
    """NetCDF reads a run far faster than a list."""
    return slice(indices[0], indices[-1] + 1) if (np.diff(indices) == 1).all() else indices


def _shared_indices(first: Slice, second: Slice, name: str) -> tuple[Array | slice, Array | slice]:
    ours, theirs = first.data[name], second.data[name]
    if ours.attrs.get("units") != theirs.attrs.get("units"):
        units = f"{ours.attrs.get('units')} in one and in {theirs.attrs.get('units')} in the other"
        raise PendsweepError(f"the maps have no point in common: {name} is in {units}")
    if first.columns(name) or second.columns(name):
        shared, what = _shared_cases(first, second, name), "no equal case"
    else:
        shared = _shared_values(ours.to_numpy(), theirs.to_numpy())
        what = f"{_span(ours)} in one, and {_span(theirs)} in the other"
    if not shared[0].size:
        raise PendsweepError(f"the maps have no point in common: {name} has {what}")
    return _as_slice(shared[0]), _as_slice(shared[1])


def _without_own_axes(view: Slice, other: Slice, at: At, which: str) -> Slice:
    """An axis that only this map has must be held at one value."""
    held = {}
    for name in map(str, view.data["status"].dims):
        if name in other.data["status"].dims:
            continue
        if view.data.sizes[name] > 1 and (name not in at or is_range(at[name])):
            raise PendsweepError(
                f"the maps have no point in common: only the {which} has the axis {name}; "
                f"hold that at one value with --at {name}=VALUE"
            )
        held[name] = view.index_of(name, at[name]) if name in at else 0
    return Slice(view.data.isel(held, drop=True))


def _combined(first: xr.DataArray, second: xr.DataArray) -> xr.Variable:
    parts = [first.variable, second.variable.transpose(*first.dims)]
    meaning = first.attrs.get("long_name", first.name)
    if first.name == "status":
        values, attrs = _Combined(parts, _joint_status, np.int8), first.attrs
    elif words_of(first) or str(first.name).endswith("_stable"):
        values, attrs = _Combined(parts, _disagreement, float), AGREEMENT | {"long_name": meaning}
    else:
        values = _Combined(parts, lambda a, b: a.astype(float) - b, float)
        attrs = first.attrs | {"long_name": f"difference in {meaning}"}
    return xr.Variable(first.dims, indexing.LazilyIndexedArray(values), attrs)


def _is_comparable(first: xr.DataArray, second: xr.DataArray, grid: set[Any]) -> bool:
    words = [list(words_of(values).values()) for values in (first, second)]
    shorter = min(map(len, words))
    return (
        set(first.dims) == set(second.dims)
        and not UNMATCHED_LISTS & (set(first.dims) - grid)
        and first.attrs.get("units") == second.attrs.get("units")
        and words[0][:shorter] == words[1][:shorter]
    )


def difference(data: xr.Dataset, other: xr.Dataset, at: At | None) -> tuple[xr.Dataset, At]:
    """The difference as a map, and what is left of `at` to apply to it."""
    at = at or {}
    whole = [Slice(Slice.of(one).data) for one in (data, other)]
    first = _without_own_axes(whole[0], whole[1], at, "first")
    second = _without_own_axes(whole[1], whole[0], at, "second")
    used = {name for view in whole for name in view.data["status"].dims} - set(first.data["status"].dims)

    grid = set(first.data["status"].dims)
    names = [
        name
        for name in first.variables
        if name in second.variables and _is_comparable(first.data[name], second.data[name], grid)
    ]
    if names == ["status"]:
        raise PendsweepError("the maps have no variable in common that can be compared point by point")
    dimensions = {str(dimension) for name in names for dimension in first.data[name].dims}
    shared = {name: _shared_indices(first, second, name) for name in sorted(dimensions)}
    ours, theirs = (
        view.data[names].isel({name: pair[which] for name, pair in shared.items()})
        for which, view in enumerate((first, second))
    )
    source = other.encoding.get("source")
    attrs = data.attrs | {"minus": Path(source).name if source else "another map"}
    result = xr.Dataset({name: _combined(ours[name], theirs[name]) for name in names}, ours.coords, attrs)
    return result, {name: wanted for name, wanted in at.items() if name not in used}
