"""Runs pendsweep on a study and says what that cost."""

import math
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import netCDF4
import numpy as np

from cluster_jobs import children_cpu_seconds, expect, run_command
from cluster_maps import write_study

LONGEST_RUN_SECONDS = 3600
ROUNDS = 5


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


def fixed_seconds(study, repeats):
    """Start-up and output are measured as the same map over a thousandth of the duration."""
    return cpu_seconds(study | {"duration": study["duration"] / 1000}, repeats) if "duration" in study else 0.0


def whole_and_fixed_seconds(study, repeats):
    return cpu_seconds(study, repeats), fixed_seconds(study, repeats)


def best_in_turn(timers, options):
    """The least that each returns. They take turns, since the speed of a shared host drifts."""
    rounds = [[timer() for timer in timers] for _ in range(1 if options.quick else ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def timer_of(study, *options):
    return partial(cpu_seconds, study, 1, *options)


def telling_study(study_of_side, options):
    """Its grid is grown until the computing stands out from the noise."""
    enough_seconds, largest_side = (0.1, 128) if options.quick else (1, 512)
    side = 32
    while True:
        whole, fixed = whole_and_fixed_seconds(study_of_side(side), repeats=1)
        if whole - fixed >= enough_seconds or side >= largest_side:
            return study_of_side(side)
        side = min(largest_side, side * (4 if whole - fixed < enough_seconds / 8 else 2))


def cost_beside(peer_timers, study_of_side, options):
    """The cost on one thread, and what the peers' timers give in turn with it."""
    study = telling_study(study_of_side, options)
    whole, fixed, *peers = best_in_turn(
        [timer_of(study), partial(fixed_seconds, study, 1), *peer_timers], options
    )
    # Noise in the subtraction must not pass for speed.
    computing = max(whole - fixed, whole / 10)
    return Cost(computing / points(study) * 1e6, whole / points(study) * 1e6), peers


def cost(study_of_side, options):
    return cost_beside([], study_of_side, options)[0]


def workload_cost(workload, solver, options):
    return cost(lambda side: workload.study(side, solver), options)
