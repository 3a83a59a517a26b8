"""The studies that the cluster tests run, and the unbroken maps that every other run must equal."""

import atexit
import json
import shutil
import signal
import tempfile
from functools import cache
from pathlib import Path

import netCDF4
import numpy as np

from cluster_jobs import STOPPED_EARLY, Job, children_cpu_seconds, expect, run_command


def axis(first, last, count, **more):
    return {"from": first, "to": last, "count": count, **more}


def validity_map(rows, columns, duration=20, **solver):
    return {
        "model": "chain",
        "axes": {"amplitude": axis(1, 60, rows, units="deg"), "k": axis(0.5, 10, columns)},
        "start": {"theta": [0, 0, "amplitude"]},
        "duration": duration,
        "solver": solver or {"method": "rk4", "step": 0.002},
        "measure": ["final_state", "linear_error"],
    }


def torque_survey(rows, columns):
    return {
        "model": "pair",
        "axes": {"c": axis(0, 1, rows), "I": axis(0, 1.2, columns)},
        "parameters": {"Ic": "c * k * pi"},
        "start": {"omega": [2, 0]},
        "solver": {"method": "fastest"},
        "measure": ["attractor"],
    }


RIGS = {"count": 300, "draw": {"m3": {"normal": [1, 0.02]}}}
REAL_RIG = {"model": "chain", "parameters": {"m": [1, 1, "m3"]}, "start": {"theta": {"3": "angle"}}}

# Odd sizes leave a ragged last tile and a part-filled last vector.
STUDIES = {
    "reduce": REAL_RIG
    | {"axes": {"angle": [0.2, 0.4, 0.6], "rig": RIGS}, "reduce": "rig", "measure": ["transfer"]},
    "threshold": REAL_RIG
    | {
        "axes": {"rig": RIGS | {"count": 100}, "angle": axis(0.1, 0.6, 6)},
        "threshold": {"along": "angle", "where": "err_rel > 0.1"},
        "solver": {"method": "fastest"},
        "measure": ["linear_error"],
    },
    "typed": {
        "model": {
            "coordinates": ["a", "b"],
            "kinetic": "a'^2 + b'^2 / 2 + a' * b' * cos(a - b)",
            "potential": "-9.81 * (2 * cos(a) + cos(b))",
        },
        "axes": {"upper": axis(0.1, 3, 12), "lower": axis(-3, 3, 17)},
        "start": {"a": "upper", "b": "lower"},
        "duration": 5,
        "solver": {"control": "local", "tolerance": 1e-8},
        "measure": {
            "first_passage": {"of": {"flip": "abs(b) - pi"}},
            "section": {"when": "a", "count": 4, "of": {"rate": "b'"}},
            "linear_error": None,
        },
    },
    "validity-rk4": validity_map(67, 59),
    "validity-fastest": validity_map(131, 127, method="fastest", tolerance=1e-9),
    "validity-local": validity_map(67, 59, control="local"),
    "refilled-local": torque_survey(29, 31)
    | {"solver": {"control": "local"}, "measure": ["final_state", "lyapunov", "attractor"]},
    "survey": torque_survey(47, 53),
    "carry": torque_survey(23, 31) | {"carry": "I"},
    "branches": {
        "model": "pair",
        "axes": {"c": axis(0.05, 0.95, 67)},
        "parameters": {"I": 2, "Ic": "c * k * pi"},
        "start": {"omega": 4},
        "measure": {"branch": {"to": 0, "max_period": 8, "max_steps": 300}},
    },
    # Next to no computing, and 40 MB of results: a finish of many pieces.
    "wide": validity_map(257, 311, duration=0.1, step=0.1)
    | {"parameters": {"n": 30}, "start": {"theta": "amplitude", "omega": {1: "k"}}},
    "other": validity_map(67, 59, duration=10),
    # These two are never finished. In the second, a single tile takes minutes.
    "endless": validity_map(127, 1009, duration=2000),
    "slow-tiles": validity_map(16, 16, duration=1e7),
}
# Studies that get interrupted must last as long on any machine: rows, columns and processor seconds.
TIMED_STUDIES = {
    # Long enough to interrupt, short enough to finish many times.
    "steady": (127, 101, 1.3),
    # Outlasts a commit, and is large enough for its conversion to be hit.
    "bulky": (331, 307, 4),
    # Is still running after its first commit, even on several cores.
    "lasting": (127, 101, 16),
}


@cache
def scratch():
    folder = Path(tempfile.mkdtemp(prefix="pendsweep-cluster-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def write_study(path, study):
    path.write_text(json.dumps(study, indent=1))
    return path


@cache
def seconds_to_simulate_one_second():
    """For one point of the validity map. Two runs are compared, so that start-up cancels."""
    side, durations, spent = 32, (1, 101), []
    for duration in durations:
        study = write_study(scratch() / "probe.yaml", validity_map(side, side, duration))
        before = children_cpu_seconds()
        expect(0, run_command(study, scratch() / f"probe-{duration}.nc"))
        spent.append(children_cpu_seconds() - before)
    return (spent[1] - spent[0]) / (durations[1] - durations[0]) / side**2


def timed_study(rows, columns, seconds):
    return validity_map(rows, columns, round(seconds / (rows * columns * seconds_to_simulate_one_second()), 2))


@cache
def study_file(name):
    study = timed_study(*TIMED_STUDIES[name]) if name in TIMED_STUDIES else STUDIES[name]
    return write_study(scratch() / f"{name}.yaml", study)


def work_file(output):
    return Path(f"{output}.part")


@cache
def unbroken_map(name, *options):
    output = Path(tempfile.mkdtemp(dir=scratch()), f"{name}.nc")
    expect(0, run_command(study_file(name), output, *options))
    return output


@cache
def _stopped_work():
    output = scratch() / "stopped.nc"
    with Job(run_command(study_file("steady"), output)) as job:
        job.wait_until_computing()
        job.process.send_signal(signal.SIGUSR1)
        outcome = job.finish()
    assert outcome.code == STOPPED_EARLY, outcome.output
    return work_file(output)


def stopped_map(folder):
    """The name of an output for which a part of the study "steady" is saved."""
    output = folder / "map.nc"
    shutil.copy(_stopped_work(), work_file(output))
    return output


def stored_values(path):
    with netCDF4.Dataset(path) as dataset:
        dataset.set_auto_maskandscale(False)
        return {name: np.asarray(variable[...]) for name, variable in dataset.variables.items()}


def assert_same_map(path, reference):
    found, expected = stored_values(path), stored_values(reference)
    assert found.keys() == expected.keys()
    different = [
        name
        for name, values in expected.items()
        if found[name].shape != values.shape or found[name].tobytes() != values.tobytes()
    ]
    assert not different, f"{path} differs from the unbroken map in {different}"


def assert_finishes_unbroken(name, output, *options, **layout):
    """Runs the study to its end, checks the map, and returns what the run printed."""
    printed = expect(0, run_command(study_file(name), output, *options, **layout))
    assert_same_map(output, unbroken_map(name, *options))
    assert not work_file(output).exists()
    assert not Path(f"{output}.tmp").exists()
    return printed
