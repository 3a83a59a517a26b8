"""Runs pendsweep on a study and says what that cost."""

import math
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import netCDF4
import numpy as np

from cluster_jobs import children_cpu_seconds, expect, run_command
from cluster_maps import write_study

LONGEST_RUN_SECONDS = 3600


class Run(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    output: Path


class Cost(NamedTuple):
    """Processor microseconds a point."""

    computing: float
    whole: float


def points(study):
    return math.prod(axis["count"] for axis in study.get("axes", {}).values())


def timing_each_rank(fields):
    """Goes between mpirun and the program. GNU time then writes these fields to a file rank-N for each rank."""
    return ["sh", "-c", f'exec time -f "{fields}" -o "rank-$OMPI_COMM_WORLD_RANK" "$@"', "sh"]


@contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory(prefix="pendsweep-bench-") as folder:
        yield Path(folder)


@contextmanager
def finished_run(study, *options, **layout):
    """Runs the study. Its files last as long as the `with` block."""
    with scratch_folder() as folder:
        output = folder / "map.nc"
        command = run_command(write_study(folder / "study.yaml", study), output, "--quiet", *options, **layout)
        cpu, wall = children_cpu_seconds(), time.monotonic()
        expect(0, command, seconds=LONGEST_RUN_SECONDS)
        yield Run(children_cpu_seconds() - cpu, time.monotonic() - wall, output)


def cpu_seconds(study, repeats, *options):
    times = []
    for _ in range(repeats):
        with finished_run(study, *options) as run:
            times.append(run.cpu_seconds)
    return min(times)


def results(study, *names):
    """The named variables, with NaN for the fill value."""
    with finished_run(study) as run, netCDF4.Dataset(run.output) as dataset:
        return [np.ma.filled(dataset[name][...].astype(float), np.nan) for name in names]


def whole_and_fixed_seconds(study, repeats):
    """Start-up and output are measured as the same map over a thousandth of the duration."""
    whole = cpu_seconds(study, repeats)
    if "duration" not in study:
        return whole, 0.0
    return whole, cpu_seconds(study | {"duration": study["duration"] / 1000}, repeats)


def cost(study_of_side, options):
    """The cost on one thread, on a grid grown until the computing stands out from the noise."""
    enough_seconds, largest_side = (0.1, 128) if options.quick else (1, 512)
    side = 32
    while True:
        study = study_of_side(side)
        whole, fixed = whole_and_fixed_seconds(study, repeats=1)
        if whole - fixed >= enough_seconds or side >= largest_side:
            break
        side = min(largest_side, side * (4 if whole - fixed < enough_seconds / 8 else 2))
    if not options.quick:
        again = whole_and_fixed_seconds(study, repeats=2)
        whole, fixed = min(whole, again[0]), min(fixed, again[1])
    # Noise in the subtraction must not pass for speed.
    computing = max(whole - fixed, whole / 10)
    return Cost(computing / points(study) * 1e6, whole / points(study) * 1e6)


def workload_cost(workload, solver, options):
    return cost(lambda side: workload.study(side, solver), options)
