"""Running the `pendsweep` program from Python."""

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import xarray as xr

from pendsweep.errors import PendsweepError
from pendsweep.files import PathLike, opened
from pendsweep.loading import load
from pendsweep.program import find_program
from pendsweep.slices import At

Study: TypeAlias = PathLike | Mapping[str, Any]

STOPPED_EARLY = 75


def run(
    study: Study,
    output: PathLike | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    reuse: PathLike | Sequence[PathLike] = (),
) -> xr.Dataset:
    """Computes a study, given as a file, a map file or a dictionary, and returns its map.

    `settings` maps dotted keys to values, as `--set` does. With `output` the map is also kept in that
    file, and a second call resumes or reuses it. `reuse` names maps whose points need not be computed again.
    """
    with _workspace(study) as (folder, study_file):
        map_file = Path(output).absolute() if output is not None else folder / "map.nc"
        arguments = ["run", str(study_file), "-o", str(map_file), "--quiet", *_set_flags(settings)]
        arguments.append("--no-mpi")  # Python itself may be a task of mpirun or srun
        if threads is not None:
            arguments += ["--threads", str(_plain(threads))]
        if overwrite:
            arguments.append("--overwrite")
        for path in _paths(reuse):
            arguments += ["--reuse", path]
        _call(arguments)
        return load(map_file)


def plan(study: Study, *, settings: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The size and cost of a study, as `pendsweep plan --json` gives them."""
    with _workspace(study) as (_, study_file):
        return dict(json.loads(_call(["plan", str(study_file), "--json", *_set_flags(settings)])))


def status(files: PathLike | Sequence[PathLike]) -> dict[str, Any]:
    """The progress of one map, or of several shards, as `pendsweep status --json` gives it."""
    return dict(json.loads(_call(["status", "--json", *_paths(files)])))


def trace(
    study: Study,
    *,
    at: At | None = None,
    settings: Mapping[str, Any] | None = None,
    every: float | None = None,
    compare: str | None = None,
    event: int | None = None,
    attractor: bool | int = False,
) -> xr.Dataset:
    """One trajectory of a study or of a map file, with the options of `pendsweep trace`.

    `attractor` is True for the settled motion, or the number of an entry of `coexistence`.
    """
    with _workspace(study) as (folder, study_file):
        arguments = ["trace", str(study_file), "-o", str(folder / "trace.nc"), *_set_flags(settings)]
        for axis, value in (at or {}).items():
            arguments += ["--at", f"{axis}={_plain(value)}"]
        for flag, given in (("--every", every), ("--compare", compare), ("--event", event)):
            if given is not None:
                arguments += [flag, str(_plain(given))]
        if (entry := _plain(attractor)) is not False and entry is not None:
            arguments.append("--attractor" if entry is True else f"--attractor={entry}")
        _call(arguments)
        with opened(folder / "trace.nc") as data:
            return data.load()


@contextmanager
def _workspace(study: Study) -> Iterator[tuple[Path, Path]]:
    with tempfile.TemporaryDirectory(prefix="pendsweep-") as name:
        folder = Path(name)
        if isinstance(study, Mapping):
            (folder / "study.yaml").write_text(_as_yaml(_with_absolute_files(study)), encoding="utf-8")
            yield folder, folder / "study.yaml"
        else:
            yield folder, Path(study).absolute()


def _paths(given: PathLike | Sequence[PathLike]) -> list[str]:
    return [str(Path(path).absolute()) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def _with_absolute_file(part: Any) -> Any:
    if isinstance(part, Mapping) and isinstance(part.get("file"), str | Path):
        return {**part, "file": str(Path(part["file"]).absolute())}
    return part


def _with_absolute_files(study: Mapping[str, Any]) -> Mapping[str, Any]:
    """A dictionary has no folder of its own, so its model and its cases are found from the current one."""
    whole = {key: _with_absolute_file(part) if key == "model" else part for key, part in study.items()}
    if isinstance(study.get("axes"), Mapping):
        whole["axes"] = {name: _with_absolute_file(axis) for name, axis in study["axes"].items()}
    return whole


def _plain(value: Any) -> Any:
    """The same in Python's own types; it may hold NumPy's, and a map's coordinates."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "columns") and hasattr(value, "to_dict"):  # a table of cases, from pandas
        return _plain(value.to_dict("list"))
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise PendsweepError(f"a study cannot hold a {type(value).__name__}; use numbers, text, lists and dicts")


def _as_yaml(value: Any) -> str:
    """JSON is YAML, on one line and without the anchors that a YAML writer gives to repeated objects."""
    return json.dumps(_plain(value), ensure_ascii=False)


def _set_flags(settings: Mapping[str, Any] | None) -> list[str]:
    return [word for key, value in (settings or {}).items() for word in ("--set", f"{key}={_as_yaml(value)}")]


def _call(arguments: list[str]) -> str:
    program = find_program()
    try:
        result = subprocess.run(
            [program, *arguments], capture_output=True, stdin=subprocess.DEVNULL, errors="replace", check=False
        )
    except OSError as error:
        raise PendsweepError(f"cannot start {program}: {error.strerror}") from None
    messages = result.stderr.strip().splitlines()
    if result.returncode == STOPPED_EARLY:
        raise PendsweepError("the run was stopped early; with the same `output`, another call resumes it")
    if result.returncode != 0:
        raise PendsweepError(messages[-1] if messages else f"{program} failed with status {result.returncode}")
    for message in messages:
        warnings.warn(message, stacklevel=3)
    return result.stdout
