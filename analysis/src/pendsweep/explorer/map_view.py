"""The one map that the explorer was given, as the page sees it: a summary, slices and single points."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from pendsweep.errors import PendsweepError
from pendsweep.explorer.questions import Json, optional, required
from pendsweep.files import opened
from pendsweep.loading import sliced
from pendsweep.slices import PENDING, Array, Slice, unknown_name, words_of

MOST_PIXELS_A_SIDE = 512
MOST_POINTS_ON_A_LINE = 4096
MOST_VALUES_READ = 50_000_000
MOST_VALUES_LISTED = 6
MOST_EVENTS_LISTED = 200

NETCDF_LOCK = threading.Lock()  # the NetCDF library is not thread-safe


def as_text(values: xr.DataArray) -> str:
    """The first few values, as words if they stand for words."""
    words, numbers = words_of(values), values.to_numpy().ravel()
    existing = np.flatnonzero(np.isfinite(numbers))
    if not existing.size:
        return "none"
    numbers = numbers[: existing[-1] + 1]  # a list is padded with fill
    texts = [words.get(n, f"{n:.6g}") if math.isfinite(n) else "none" for n in numbers[:MOST_VALUES_LISTED]]
    return f"{', '.join(texts)}{', …' if len(numbers) > len(texts) else ''}"


def for_json(numbers: Array) -> Any:
    """Nested lists with null for what does not exist, and no more digits than a picture can use."""
    return [[float(f"{n:.7g}") if math.isfinite(n) else None for n in row] for row in numbers.tolist()]


def indices_within(coordinate: Array, ends: list[Any] | None) -> range:
    """The indices that cover a range of the coordinate, with one to spare at each end."""
    if ends is None:
        return range(len(coordinate))
    if len(ends) != 2 or not all(isinstance(end, int | float) and abs(end) < 1e308 for end in ends):
        raise PendsweepError("a range must be two numbers")
    sign = 1.0 if coordinate[0] <= coordinate[-1] else -1.0
    first, last = np.searchsorted(sign * coordinate, sorted(sign * end for end in ends))
    return range(max(first - 1, 0), min(last + 1, len(coordinate)))


def checked_indices(data: xr.Dataset, at: Json, dimensions: list[str]) -> dict[str, int]:
    indices = {name: required(at, name, int) for name in dimensions}
    for name, index in indices.items():
        if not 0 <= index < data.sizes[name]:
            raise PendsweepError(f"index {index} is off the grid, where {name} has {data.sizes[name]} values")
    return indices


def events_of(point: Slice) -> list[Json]:
    """The events along a branch at this point, each of which has an orbit that can be traced."""
    if "event_kind" not in point.variables:
        return []
    kinds, values = point.read("event_kind"), point.read("event_value").to_numpy()
    words, varied = words_of(kinds), point.option("branch", "vary") or "I"
    return [
        {"number": int(number), "text": f"event {number}, {words[kind]} at {varied} = {value:.6g}"}
        for number, kind, value in zip(point.coordinate("event"), kinds.to_numpy(), values, strict=True)
        if kind in words
    ][:MOST_EVENTS_LISTED]


def attractors_of(point: Slice) -> list[Json]:
    """The settled motions that can be traced at this point. That of `attractor` has no number."""
    found: list[Json] = []
    if "attractor" in point.study.get("measure", {}):
        found.append({"number": None, "text": "the attractor that the start settles to"})
    if "basin_regime" in point.variables:
        regimes = point.read("basin_regime")
        words = words_of(regimes)
        found += [
            {"number": number, "text": f"attractor {number}, {words[regime]}"}
            for number, regime in enumerate(regimes.to_numpy().tolist())
            if regime in words
        ][:MOST_EVENTS_LISTED]
    return found


class MapView:
    """Opens the file anew for each question, so that an unfinished map shows its latest points."""

    def __init__(self, path: Path, minus: Path | None = None) -> None:
        self._given = path.absolute()
        self.minus = minus and minus.absolute()
        with opened(path) as data:
            if "status" not in data:
                raise PendsweepError(f"{path} is a trace, and the explorer needs a map")
            self._study = Slice(data).study
        with self._opened() as data:
            self._grid = [str(name) for name in data["status"].dims]
            self._axes = Slice(data).axes
            self.is_typed = bool(Slice(data).typed_coordinates)
        self.model = "typed" if self.is_typed else str(self._study.get("model"))
        self.has_duration = not self.is_typed or "duration" in [*self._study, *self._axes]
        self.settings = self._section("parameters") | {"duration": self._study.get("duration")}

    @property
    def path(self) -> Path:
        """A work file gives way to the finished map when its run ends."""
        finished = self._given.with_name(self._given.name.removesuffix(".part"))
        return finished if finished.exists() and not self._given.exists() else self._given

    def summary(self) -> Json:
        with self._opened() as data:
            names = sorted(Slice(data).variables, key=lambda name: name == "status")
            return {
                "title": str(data.attrs.get("title") or self.path.name)
                + (f", minus {self.minus.name}" if self.minus else ""),
                "reduced": self.reduced,
                "minus": self.minus and self.minus.name,
                "model": self.model,
                "study": str(data.attrs["study"]),
                "axes": self._axes,
                "dimensions": {
                    str(name): self._describe_dimension(data[name]) for name in data.dims if name in data.coords
                },
                "variables": [self._describe_variable(data[name]) for name in names],
            }

    def slice(self, variable: str, shown: list[str], at: Json, ranges: Json) -> Json:
        """A variable over one or two dimensions, thinned to what a screen can show."""
        with self._opened() as data:
            Slice(data).check_variables([variable])
            dimensions = Slice(data).dimensions(variable)
            for name in shown:
                if name not in dimensions:
                    raise unknown_name("dimension", name, dimensions)
            if len(set(shown)) < len(shown):
                raise PendsweepError("a picture needs two different dimensions")
            others = [name for name in dict.fromkeys([*dimensions, *self._grid]) if name not in shown]
            spans = self._thinned(
                {name: indices_within(data[name].to_numpy(), optional(ranges, name, list)) for name in shown}
            )
            window = data.isel({name: slice(span.start, span.stop) for name, span in spans.items()})
            strides = {name: span.step for name, span in spans.items()}
            part = Slice(window, checked_indices(data, at, others), strides)
            # Slice thins only along the grid's axes.
            thinning = {name: slice(None, None, strides[name]) for name in part.own_dimensions(variable)}
            values = part.read(variable).isel(thinning).transpose(*reversed(shown))
            sides = [
                {
                    "name": name,
                    "stride": span.step,
                    "indices": list(span),
                    "values": part.coordinate(name).tolist(),
                }
                for name, span in spans.items()
            ]
            return dict(zip(("across", "up"), sides, strict=False)) | {
                "rows": for_json(np.atleast_2d(values.to_numpy())),
                "pending": float((part.status == PENDING).mean()),
            }

    def point(self, at: Json) -> Json:
        """The coordinates of the chosen indices, and what the map holds at that point of the grid."""
        with self._opened() as data:
            point = Slice(data, checked_indices(data, at, self._grid))
            names = [name for name in point.variables if len(point.dimensions(name)) <= 1]
            chosen = checked_indices(data, at, [str(name) for name in data.dims if name in at])
            of_cases = [
                (data[column], index) for name, index in point.fixed.items() for column in point.columns(name)
            ]
            return {
                "coordinates": {name: data[name][index].item() for name, index in chosen.items()},
                "values": [
                    *(
                        self._describe_variable(column) | {"text": as_text(column[index])}
                        for column, index in of_cases
                    ),
                    *(
                        self._describe_variable(data[name]) | {"text": as_text(point.read(name))}
                        for name in names
                    ),
                ],
                "events": events_of(point),
                "attractors": attractors_of(point),
            }

    def place(self, at: Json) -> dict[str, float]:
        """The point's coordinates, exactly as stored."""
        with self._opened() as data:
            return {name: data[name][i].item() for name, i in checked_indices(data, at, self._grid).items()}

    @contextmanager
    def _opened(self) -> Iterator[xr.Dataset]:
        with NETCDF_LOCK, opened(self.path) as data:
            if "status" not in data or Slice(data).study != self._study:
                raise PendsweepError(f"{self.path.name} now holds another study; start the explorer again")
            with sliced(data, None, self.minus) as view:
                yield view.data

    @property
    def reduced(self) -> Json | None:
        """The axis that the map sums up, at one value of which a motion is traced."""
        if not (name := self._study.get("reduce")):
            return None
        axis = self._section("axes")[name]
        if "from" in axis or "values" in axis:
            return {
                "name": name,
                "first": axis["from"] if "from" in axis else axis["values"][0],
                "hint": "a value",
            }
        count = int(axis["count"]) if "count" in axis else len(next(iter(axis["table"].values())))
        return {"name": name, "first": "0", "hint": f"a case from 0 to {count - 1}"}

    def _thinned(self, spans: dict[str, range]) -> dict[str, range]:
        most = dict.fromkeys(spans, MOST_PIXELS_A_SIDE if len(spans) == 2 else MOST_POINTS_ON_A_LINE)
        # Rows along the first axis are read whole, so a map with very long rows gets fewer of them.
        if lead := next((name for name in self._axes if name in spans), None):
            row_length = math.prod(len(span) for name, span in spans.items() if name != lead)
            most[lead] = max(2, min(most[lead], MOST_VALUES_READ // row_length))
        return {name: span[:: math.ceil(len(span) / most[name])] for name, span in spans.items()}

    def _section(self, name: str) -> Json:
        section = self._study.get(name)
        return section if isinstance(section, dict) else {}

    def _describe_dimension(self, coordinate: xr.DataArray) -> Json:
        axis = self._section("axes").get(str(coordinate.name))
        return {
            "size": coordinate.size,
            "of_grid": coordinate.name in self._grid,
            "name": coordinate.name,
            "units": str(coordinate.attrs.get("units", "1")),
            "log": isinstance(axis, dict) and axis.get("scale") == "log" and bool(coordinate[0] > 0),
        }

    @staticmethod
    def _describe_variable(values: xr.DataArray) -> Json:
        return {
            "name": values.name,
            "meaning": str(values.attrs.get("long_name", "")),
            "units": str(values.attrs.get("units", "1")),
            "dimensions": values.dims,
            "words": words_of(values) or None,
        }
