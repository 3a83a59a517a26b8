"""A part of a map, read in bands so that memory does not grow with the grid."""

import difflib
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from pendsweep.errors import PendsweepError
from pendsweep.files import is_map, study_of

Array: TypeAlias = NDArray[Any]
Range: TypeAlias = tuple[float | None, float | None]
At: TypeAlias = Mapping[str, float | str | Range | slice]

PENDING, OK = 0, 1
DIRECTIONS = ("forwards", "backwards")
VALUES_PER_BAND = 2_000_000


def words_of(variable: xr.DataArray) -> dict[int, str]:
    """What each number of a word-valued variable means; empty for any other."""
    numbers = np.atleast_1d(variable.attrs.get("flag_values", []))
    return dict(zip(map(int, numbers), variable.attrs.get("flag_meanings", "").split(), strict=False))


def unknown_name(kind: str, name: str, known: Sequence[str]) -> PendsweepError:
    if nearest := difflib.get_close_matches(name, known, n=1):
        return PendsweepError(f"there is no {kind} `{name}`; did you mean `{nearest[0]}`?")
    return PendsweepError(f"there is no {kind} `{name}`; the file has {', '.join(known) or 'none'}")


def is_range(wanted: object) -> bool:
    return isinstance(wanted, tuple | list | slice) or (isinstance(wanted, str) and ":" in wanted)


def within_range(data: xr.Dataset, dimension: str, wanted: Any) -> xr.Dataset:
    """`wanted` is LOW:HIGH, a pair or a slice. Both ends are included, and either may be left out."""
    ends = wanted.split(":") if isinstance(wanted, str) else wanted
    if isinstance(wanted, slice):
        ends = (wanted.start, wanted.stop) if wanted.step is None else ()
    try:
        low, high = (math.nan if end is None or not str(end).strip() else float(end) for end in ends)
    except (ValueError, TypeError):
        raise PendsweepError(
            f"{dimension}={wanted} must be a range LOW:HIGH, in the axis's own units"
        ) from None
    if low > high:
        low, high = high, low
    values = data[dimension].to_numpy()
    slack = 1e-9 * np.abs(values).max()
    inside = np.flatnonzero(~(values < low - slack) & ~(values > high + slack))
    if not inside.size:
        raise PendsweepError(
            f"{dimension}={wanted} holds no value; {dimension} runs from {values.min():g} to {values.max():g}"
        )
    return data.isel({dimension: slice(inside[0], inside[-1] + 1)})


@dataclass(frozen=True, eq=False)
class Slice:
    """A map with some dimensions held at one index, and only every so-manyth value along others."""

    data: xr.Dataset
    fixed: Mapping[str, int] = field(default_factory=dict)
    strides: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, data: xr.Dataset, at: At | None = None) -> "Slice":
        if not is_map(data):
            raise PendsweepError("this is a trace, and only a map can be sliced or exported")
        if "work_sums" in data:
            raise PendsweepError("this holds only parts of a reduced axis; finish the run, or merge the shards")
        # xarray's `sel` leaves a scalar coordinate; as a dimension again it is named like any other slice.
        # Before 2025.12 it loads the whole map even for an empty list.
        if scalars := [name for name, values in data.coords.items() if values.ndim == 0]:
            data = _with_dimensions(data, scalars)
        at = at or {}
        for name, wanted in at.items():
            cls(data).check_dimension(name)
            if is_range(wanted):
                data = within_range(data, name, wanted)
        whole = cls(data)
        chosen = {name: whole.index_of(name, wanted) for name, wanted in at.items() if not is_range(wanted)}
        single = {str(name): 0 for name in data["status"].dims if data.sizes[name] == 1}
        return cls(data, single | chosen)

    def is_direction(self, dimension: str) -> bool:
        """Whether it is the one that `carry` adds. Without `carry`, an axis may have that name."""
        is_counted = (
            dimension == "direction" and dimension in self.data and self.data[dimension].dtype.kind == "i"
        )
        return is_counted and not self.columns(dimension)

    def columns(self, dimension: str) -> list[str]:
        """The names of a list of cases; empty for any other dimension."""
        return [
            str(name)
            for name, values in self.data.coords.items()
            if values.dims == (dimension,) and name != dimension
        ]

    def cases_with(self, column: str) -> str | None:
        return next((str(name) for name in self.data.dims if column in self.columns(str(name))), None)

    @property
    def reduced_axis(self) -> str | None:
        return self.study.get("reduce")

    @property
    def threshold(self) -> str | None:
        """The variable that holds it."""
        name = f"{self.study.get('threshold', {}).get('along')}_threshold"
        return name if name in self.variables else None

    @property
    def is_difference(self) -> bool:
        return "minus" in self.data.attrs

    def summaries_of(self, name: str) -> list[str]:
        """What stands for a variable in this map: itself or, after `reduce`, its mean or fractions."""
        if name in self.variables or not self.reduced_axis:
            return [name]
        meant = re.compile(rf"{re.escape(name)}_mean|{re.escape(name)}_\w+_fraction")
        found = [other for other in self.variables if meant.fullmatch(other)]
        return [other for other in found if other == f"{name}_mean" or self.word_behind(other) == name] or [
            name
        ]

    def word_behind(self, fraction: str) -> str | None:
        """The variable of words that this is a fraction of, after `reduce`."""
        found = re.fullmatch(
            r"fraction over \w+ where (\w+) is \w+", self.data[fraction].attrs.get("long_name", "")
        )
        return found[1] if found else None

    @property
    def axes(self) -> list[str]:
        """The grid's axes that still vary."""
        return [name for name in self.dimensions("status") if not self.is_direction(name)]

    @property
    def variables(self) -> list[str]:
        """The results, without the bookkeeping of a work file."""
        grid = {name for name in self.data["status"].dims if not self.is_direction(str(name))}
        return [
            str(name)
            for name, values in self.data.data_vars.items()
            if grid <= set(values.dims) and all(dimension in self.data.coords for dimension in values.dims)
        ]

    @cached_property
    def study(self) -> dict[str, Any]:
        return study_of(self.data)

    def option(self, measure: str, name: str) -> str | None:
        options = self.study.get("measure", {}).get(measure) or {}
        return str(options[name]) if name in options else None

    @property
    def typed_coordinates(self) -> list[str]:
        """Empty for a built-in model."""
        model = self.study.get("model")
        return list(model["coordinates"]) if isinstance(model, dict) else []

    def signals(self, measure: str) -> list[str]:
        """The names that the user gave to the expressions of `statistics`, `first_passage` or `section`."""
        return list((self.study.get("measure", {}).get(measure) or {}).get("of", ()))

    def is_from(self, measure: str, variable: str) -> bool:
        """Whether it traces a `branch` or a `period_curve`. A user's own name may begin as theirs do."""
        prefix = {"branch": "branch_", "period_curve": "curve_"}[measure]
        return variable.startswith(prefix) and bool(
            set(self.data[variable].dims) - {*self.data["status"].dims, "sample"}
        )

    def check_variables(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.variables:
                raise unknown_name("variable", name, self.variables)

    def dimensions(self, variable: str) -> list[str]:
        return [str(name) for name in self.data[variable].dims if name not in self.fixed]

    def own_dimensions(self, variable: str) -> list[str]:
        """Those beyond the axes: body, direction, the lists."""
        return [name for name in self.dimensions(variable) if name not in self.axes]

    def coordinate(self, dimension: str) -> Array:
        return self.data[dimension].to_numpy()[:: self.strides.get(dimension, 1)]

    def size(self, dimension: str) -> int:
        return math.ceil(self.data.sizes[dimension] / self.strides.get(dimension, 1))

    def check_dimension(self, dimension: str) -> None:
        known = [
            str(name) for name in self.data.dims if any(name in values.dims for values in self.data.values())
        ]
        if dimension in known and dimension in self.data.coords:
            return
        if cases := self.cases_with(dimension):
            raise PendsweepError(
                f"{dimension} belongs to the cases of {cases}; choose them by number, as in {cases}=0"
            )
        if dimension in (self.reduced_axis, self.study.get("threshold", {}).get("along")):
            raise PendsweepError(
                f"the map has no axis {dimension}, since `reduce` or `threshold` has taken its place"
            )
        if dimension == self.option("branch", "vary"):
            raise PendsweepError(f"the map has no axis {dimension}; zoom into a branch with --xlim LOW HIGH")
        raise unknown_name("axis", dimension, [name for name in known if name in self.data.coords])

    def index_of(self, dimension: str, wanted: Any) -> int:
        """The nearest grid point; a value beyond either end is refused."""
        self.check_dimension(dimension)
        if self.is_direction(dimension) and (word := str(wanted).lower().removesuffix("s") + "s") in DIRECTIONS:
            wanted = DIRECTIONS.index(word)
        try:
            value = float(wanted)
        except (ValueError, TypeError):
            raise PendsweepError(
                f"{dimension}={wanted} needs a plain number, in the axis's own units"
            ) from None
        values = self.data[dimension].to_numpy()
        low, high = values.min(), values.max()
        slack = 1e-5 * max(abs(low), abs(high))  # so that an end can be typed as it is printed
        if not low - slack <= value <= high + slack:
            raise PendsweepError(f"{dimension}={wanted} is off the grid, which runs from {low:g} to {high:g}")
        if values.dtype.kind == "i" and not value.is_integer():
            raise PendsweepError(f"{dimension}={wanted} is off the grid, which has whole numbers only")
        return int(np.abs(values - value).argmin())

    def fix(self, dimension: str, index: int) -> "Slice":
        """`index` counts the values of `coordinate`."""
        return replace(self, fixed={**self.fixed, dimension: index * self.strides.get(dimension, 1)})

    def thinned(self, most: int) -> "Slice":
        """The same region, with at most `most` values along each axis."""
        return replace(self, strides={name: math.ceil(self.data.sizes[name] / most) for name in self.axes})

    @cached_property
    def status(self) -> xr.DataArray:
        return self._gather("status", {})

    def read(self, variable: str, own: Mapping[str, int] | None = None) -> xr.DataArray:
        """Its values, with its own dimensions (less those in `own`) first, and NaN where pending."""
        if variable == "status":
            return self.status_at(own or {})
        if variable not in self.data:
            raise PendsweepError(f"this needs `{variable}`, which the map lacks; list it in the study's output")
        values = self._gather(variable, own or {})
        computed = self.status_at(own or {}) != PENDING
        if not computed.all():
            values = values.where(computed).assign_attrs(values.attrs)
        values = values.transpose(..., *self.axes)
        # Fill turns whole numbers into floats, and only the encoding still tells what they were.
        stored = self.data[variable].encoding
        values.encoding = {key: stored[key] for key in ("dtype", "_FillValue") if key in stored}
        return values

    def table(self, variable: str, *dimensions: str) -> Array:
        """Its values with just these dimensions; one that is fixed has length 1."""
        values = self.read(variable)
        fixed = [name for name in dimensions if name not in values.dims]
        return values.expand_dims(fixed).transpose(*dimensions).to_numpy()

    def status_at(self, own: Mapping[str, int]) -> xr.DataArray:
        return self.status.isel(own, drop=True, missing_dims="ignore").transpose(..., *self.axes)

    def count_statuses(self) -> Counter[str]:
        """Over every point of the region, so that thinning hides no failure."""
        words = words_of(self.data["status"])
        counts: Counter[str] = Counter()
        for band in replace(self, strides={})._bands("status", {}):
            values = band.to_numpy()
            counts.update({word: int(np.count_nonzero(values == number)) for number, word in words.items()})
        return +counts

    def _gather(self, variable: str, own: Mapping[str, int]) -> xr.DataArray:
        bands = list(self._bands(variable, own))
        return bands[0] if len(bands) == 1 else xr.concat(bands, self.axes[0])

    def _bands(self, variable: str, own: Mapping[str, int]) -> Iterator[xr.DataArray]:
        values = self.data[variable].isel({**self.fixed, **own}, drop=True, missing_dims="ignore")
        if not self.axes:
            yield _loaded(values)
            return
        # NetCDF's own strided reads go value by value; whole bands, thinned in memory, are far quicker.
        lead = self.axes[0]
        thinning = {name: slice(None, None, self.strides.get(name, 1)) for name in self.axes}
        rows = range(values.sizes[lead])[thinning[lead]]
        rows_per_band = max(1, VALUES_PER_BAND // (values.size // values.sizes[lead] * rows.step))
        for first in range(0, len(rows), rows_per_band):
            band = rows[first : first + rows_per_band]
            yield _loaded(values.isel({lead: slice(band[0], band[-1] + 1)})).isel(thinning).copy()


def _with_dimensions(data: xr.Dataset, scalars: list[Any]) -> xr.Dataset:
    """The names of a chosen case go along its number again."""
    owners = {
        column: name
        for name, axis in (study_of(data).get("axes") or {}).items()
        for source in ("table", "draw", "stored")
        for column in (axis.get(source, ()) if isinstance(axis, dict) else ())
        if column in scalars and name in scalars
    }
    data = data.expand_dims([name for name in scalars if name not in owners])
    return data.assign_coords({name: data[name].variable.set_dims(owner) for name, owner in owners.items()})


def _loaded(values: xr.DataArray) -> xr.DataArray:
    try:
        return values.compute()
    except (OSError, RuntimeError):
        raise PendsweepError(f"the file is damaged: `{values.name}` cannot be read") from None
