"""Opening maps and traces, and telling them from other files."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import xarray as xr
import yaml

from pendsweep.errors import PendsweepError

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | xr.Dataset

MAP_FORMAT = 1
NETCDF_SIGNATURES = (b"CDF", b"\x89HDF")


def is_map(data: xr.Dataset) -> bool:
    return "status" in data and "study" in data.attrs


def is_trace(data: xr.Dataset) -> bool:
    return "time" in data.dims and "status" not in data and "theta1" in data


def study_of(data: xr.Dataset) -> dict[str, Any]:
    """The map's complete study. Every scalar in it is text, since the program has its own grammar."""
    try:
        study = yaml.load(data.attrs["study"], Loader=yaml.BaseLoader)
    except yaml.YAMLError:
        study = None
    if not isinstance(study, dict):
        raise PendsweepError("the map's `study` attribute is damaged")
    return study


@contextmanager
def opened(source: Source) -> Iterator[xr.Dataset]:
    """A map or a trace. A map's values stay on disk until they are asked for."""
    if isinstance(source, xr.Dataset):
        yield _checked(source, "the dataset")
        return
    with _open(Path(source)) as data:
        yield _checked(data, str(source))


def check_destination(output: PathLike, source: Source) -> None:
    """Refuses an output that cannot be written, before any time is spent on it."""
    path = Path(output)
    if not path.parent.is_dir():
        raise PendsweepError(f"cannot write {path}: there is no folder {path.parent}")
    if not isinstance(source, xr.Dataset) and path.resolve() == Path(source).resolve():
        raise PendsweepError(f"{path} is the input; give the output another name")


def _checked(data: xr.Dataset, name: str) -> xr.Dataset:
    if not is_map(data) and not is_trace(data):
        raise PendsweepError(f"{name} is neither a map nor a trace of pendsweep")
    if (version := str(data.attrs.get("pendsweep_format", MAP_FORMAT))) != str(MAP_FORMAT):
        raise PendsweepError(f"{name} has format {version}, which needs a newer pendsweep package")
    return data


def _open(path: Path) -> xr.Dataset:
    try:
        with path.open("rb") as file:
            head = file.read(16)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and Path(f"{path}.part").exists():
            raise PendsweepError(f"{path} is not finished; the work so far is in {path}.part") from None
        raise PendsweepError(f"cannot read {path}: {error.strerror}") from None
    if head.startswith(NETCDF_SIGNATURES):
        return _open_netcdf(path)
    if head.removeprefix(b"\xef\xbb\xbf").startswith(b"time,"):
        return _open_csv(path)
    if path.suffix in (".yaml", ".yml"):
        raise PendsweepError(f"{path} is a study; `pendsweep run {path}` makes its map")
    raise PendsweepError(f"{path} is neither a map nor a trace of pendsweep")


def _open_netcdf(path: Path) -> xr.Dataset:
    try:
        return xr.open_dataset(path, engine="netcdf4", cache=False, decode_times=False, decode_timedelta=False)
    except (OSError, RuntimeError, ValueError):
        raise PendsweepError(f"{path} is a damaged or incomplete NetCDF file") from None


def _open_csv(path: Path) -> xr.Dataset:
    try:
        with path.open(encoding="utf-8-sig") as file, warnings.catch_warnings():
            warnings.simplefilter("error")  # numpy only warns of a table without rows
            names = file.readline().strip().split(",")
            table = np.loadtxt(file, delimiter=",", ndmin=2, converters=lambda cell: float(cell or "nan"))
        return xr.Dataset({name: ("time", column) for name, column in zip(names, table.T, strict=True)})
    except (ValueError, UserWarning):
        raise PendsweepError(
            f"{path} is not a whole trace: it needs rows with a number in each column"
        ) from None
