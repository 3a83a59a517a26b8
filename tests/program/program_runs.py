"""Runs the pendsweep binary named by $PENDSWEEP as a user would, and reads what it writes."""

import io
import json
import os
import subprocess
import tempfile
from pathlib import Path

import netCDF4
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BINARY = str(Path(os.environ.get("PENDSWEEP", ROOT / "build" / "pendsweep")).resolve())
METHODS = ["rk4", "split6", "split8", "dop853", "fastest"]
ISA_FLAGS = {"sse2": "sse2", "avx2": "avx2", "avx512": "avx512dq"}


class Map:
    """A map in memory. Numbers are floats with NaN for fill; words are strings with "" for fill."""

    def __init__(self, path, messages=""):
        self.messages = messages
        self.values = {}
        self.dimensions = {}
        with netCDF4.Dataset(path) as data:
            self.attributes = data.__dict__
            for name, variable in data.variables.items():
                self.values[name] = _decode(variable)
                self.dimensions[name] = variable.dimensions

    def __getitem__(self, name):
        return self.values[name]


def _decode(variable):
    numbers = np.ma.filled(np.ma.asarray(variable[...]).astype(float), np.nan)
    if "flag_meanings" not in variable.ncattrs():
        return numbers
    words = np.full(numbers.shape, "", dtype="U24")
    for code, word in zip(np.atleast_1d(variable.flag_values), variable.flag_meanings.split(), strict=True):
        words[numbers == code] = word
    return words


def pendsweep(*arguments, folder=None, isa=None):
    """The finished process, whatever its exit code."""
    environment = os.environ | ({"PENDSWEEP_ISA": isa} if isa else {})
    command = [BINARY, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace", timeout=600
    )


def succeed(*arguments, **options):
    process = pendsweep(*arguments, **options)
    assert process.returncode == 0, process.stderr
    return process


def save(study, folder):
    """Writes a study given as bytes, as text or as a dictionary (JSON is YAML)."""
    if isinstance(study, dict):
        study = json.dumps(study, indent=1)
    path = Path(folder, "study.yaml")
    path.write_bytes(study if isinstance(study, bytes) else study.encode())
    return path


def sweep(study, *arguments, folder=None, isa=None):
    """The study's map. With a folder, study.yaml and study.nc stay in it."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = folder or scratch
        save(study, folder)
        process = succeed("run", "study.yaml", "--quiet", "--threads", 1, *arguments, folder=folder, isa=isa)
        return Map(Path(folder, "study.nc"), process.stderr)


def trace(source, *arguments):
    """The columns, by name, of the trace of a file or of a study in memory."""
    with tempfile.TemporaryDirectory() as scratch:
        path = source if isinstance(source, Path) else save(source, scratch)
        text = succeed("trace", path, *arguments).stdout
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True, ndmin=1)


def bodies(table, name, count):
    """The columns name1, name2, ... of a trace as one array, bodies first."""
    return np.array([table[f"{name}{body + 1}"] for body in range(count)])


def instruction_sets():
    """Those of the program's instruction sets that this processor has."""
    listing = Path("/proc/cpuinfo")
    flags = listing.read_text().split() if listing.exists() else []
    return [isa for isa, flag in ISA_FLAGS.items() if flag in flags]


def assert_close(got, wanted, within, label=""):
    """Equal to an absolute tolerance; a fill value is close to nothing."""
    np.testing.assert_allclose(got, wanted, rtol=0, atol=within, equal_nan=False, err_msg=label)


def assert_same_values(got, wanted):
    assert got.dimensions == wanted.dimensions
    for name, values in wanted.values.items():
        np.testing.assert_array_equal(got[name], values, err_msg=name)
