"""What unequal pendulums, `threshold`, `reduce` and `--reuse` cost beside the plain map, and their memory."""

import shutil

import numpy as np

from bench_scale import all_points_succeeded, cheap_study, map_bits
from cluster_jobs import expect, run_command
from cluster_maps import axis, write_study
from measuring import LONGEST_RUN_SECONDS, best_in_turn, finished_run, scratch_folder, timer_of
from tables import Table
from workloads import W1, fastest

UNEQUAL = {"m": [1.1, 0.9, 1.25], "length": [3, 2.8, 3.15]}


def unequal(options):
    side = 64 if options.quick else 320
    columns = ["solver", "equal, µs", "unequal masses and rods", "with unequal damping too"]
    table = Table(
        "Unequal pendulums", columns, "W1; the whole command, as a multiple of the cost of equal pendulums."
    )
    solvers = {
        "`fastest`": fastest(1e-6),
        "`fastest`, local": fastest(1e-6, "local"),
        "`rk4`": {"method": "rk4"},
    }
    for name, solver in solvers.items():
        study = W1.study(side, solver)
        rigs = ({}, UNEQUAL, UNEQUAL | {"damping": [0.3, 0.05, 0.6]})
        equal, *others = best_in_turn([timer_of(study | {"parameters": rig}) for rig in rigs], options)
        table.add(name, equal / side**2 * 1e6, *(f"{seconds / equal:.2f}x" for seconds in others))
    yield table


def walks(options):
    lines = 100 if options.quick else 3000
    table = Table(
        "Thresholds and summaries",
        ["study", "whole command, s", "against the plain map", "against its computing"],
        f"W1's chain at {lines} spring constants and 64 amplitudes, with `fastest` at 1e-06. "
        "Its computing is a run with `--no-finish`.",
    )
    plain = W1.study(1, fastest(1e-6)) | {
        "axes": {"k": axis(0.5, 10, lines), "amplitude": axis(1, 60, 64, units="deg")}
    }

    def threshold(level):
        return {"threshold": {"along": "amplitude", "where": f"err_max > {level}", "within": 1e-6}}

    studies = {
        "the plain map": {},
        "`threshold` to 1e-6°, near the start of the axis": threshold(0.03),
        "`threshold` to 1e-6°, near its end": threshold(0.6),
        "`reduce`": {"reduce": "amplitude"},
    }
    timers = [timer_of(plain | more) for more in studies.values()]
    computing, *times = best_in_turn([timer_of(plain, "--no-finish"), *timers], options)
    for name, seconds in zip(studies, times, strict=True):
        table.add(name, seconds, f"{seconds / times[0]:.2f}x", f"{seconds / computing:.2f}x")
    yield table


def seconds_and_memory(folder, study, output, *options):
    command = run_command(write_study(folder / "study.yaml", study), folder / output, "--quiet", *options)
    expect(0, ["time", "-f", "%U %S %M", "-o", folder / "used", *command], seconds=LONGEST_RUN_SECONDS)
    user, system, kibibytes = map(float, (folder / "used").read_text().split())
    return user + system, round(kibibytes / 1024)


def long_axes(options):
    rows = 20_000 if options.quick else 1_000_000
    table = Table(
        "Long lists of cases", ["study", "s", "peak MiB"], "One thread. A point is one step of one pendulum."
    )
    with scratch_folder() as folder:
        values = np.random.default_rng(0).uniform(1, 2, (rows, 3))
        np.savetxt(folder / "rigs.csv", values, delimiter=",", header="angle,a,m", comments="")
        draw = {"count": 10 * rows, "draw": {"angle": {"normal": [1, 0.1]}}}
        studies = {
            f"a CSV file of {rows:,} rows and 3 columns": {"axes": {"rig": {"file": "rigs.csv"}}},
            f"`reduce` over {rows:,} draws": {"axes": {"rig": draw | {"count": rows}}, "reduce": "rig"},
            f"`reduce` over {10 * rows:,} draws": {"axes": {"rig": draw}, "reduce": "rig"},
        }
        for name, more in studies.items():
            used = seconds_and_memory(folder, cheap_study(1, 1) | more, "map.nc", "--overwrite")
            table.add(name, *used, accurate=all_points_succeeded(folder / "map.nc"))
    yield table


def reuse(options):
    table = Table(
        "One more axis value",
        ["points", "fresh, s", "with `--reuse`, s", "against fresh", "peak MiB", "same bits"],
        "W1 with `fastest` at 1e-06, and one more spring constant than the old map; one thread.",
    )
    for side in (50, 100) if options.quick else (400, 1200):
        old, new = (W1.study(side, fastest(1e-6)) for _ in range(2))
        for study, count in ((old, side), (new, side + 1)):
            study["axes"]["k"] = {"from": 0.5, "step": 0.005, "to": 0.5 + 0.005 * (count - 1)}
        with scratch_folder() as folder:
            with finished_run(old, threads=2) as run:
                shutil.copy(run.output, folder / "old.nc")
            fresh, _ = seconds_and_memory(folder, new, "fresh.nc")
            seconds, memory = seconds_and_memory(folder, new, "new.nc", "--reuse", folder / "old.nc")
            same = map_bits(folder / "new.nc") == map_bits(folder / "fresh.nc")
        table.add(
            side * (side + 1),
            fresh,
            seconds,
            f"{seconds / fresh:.2f}x",
            memory,
            "yes" if same else "no",
            accurate=same,
        )
    yield table
