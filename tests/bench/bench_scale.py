"""More cores, larger maps, the master's ceiling, and the foresight of `plan`."""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import netCDF4
import numpy as np

from cluster_jobs import Job, expect, mpirun, program, run_command, status
from cluster_maps import axis, stored_values, validity_map, work_file, write_study
from measuring import LONGEST_RUN_SECONDS, finished_run, points, scratch_folder
from tables import Table
from workloads import W1, W2, fastest, survey_study

SMALLEST_TILE, LARGE_TILE = 32, 2048
# Runs a rank under GNU time, which writes its peak resident KiB to a file named after the rank.
RECORD_MEMORY = ["sh", "-c", 'exec time -f %M -o "rank-$OMPI_COMM_WORLD_RANK.kib" "$@"', "sh"]


def cheap_study(rows, columns, bodies=1):
    """A single step, so that next to nothing is computed."""
    return {
        "model": "chain",
        "axes": {"angle": axis(0.01, 1, rows), "a": axis(1, 2, columns)},
        "parameters": {"n": bodies},
        "start": {"theta": "angle"},
        "duration": 0.01,
        "solver": {"method": "rk4", "step": 0.01},
        "measure": ["final_state"],
    }


def saved_bits(output):
    values = stored_values(work_file(output))
    return {name: array.tobytes() for name, array in values.items() if not name.startswith("work_")}


def all_points_succeeded(output):
    report = status(output)
    return report["done"] == report["points"] and report["failed"] == 0


def scaling(options):
    side = 128 if options.quick else 512
    table = Table(
        "Two cores against one",
        ["study", "spread over", "one, s", "two, s", "speed-up", "same bits"],
        "Wall time of the whole command with `--no-finish`, the launcher included.",
    )
    layouts = {"threads": [{"threads": 1}, {"threads": 2}], "ranks": [{"ranks": 1}, {"ranks": 2}]}
    for name, study in {"validity map": validity_map(side, side), "torque survey": survey_study(side)}.items():
        for kind, pair in layouts.items():
            seconds, bits = [], []
            for layout in pair:
                with finished_run(study, "--no-finish", **layout) as run:
                    seconds.append(run.wall_seconds)
                    bits.append(saved_bits(run.output))
            same = bits[0] == bits[1]
            table.add(
                name, kind, *seconds, f"{seconds[0] / seconds[1]:.2f}x", "yes" if same else "no", accurate=same
            )
    yield table


def large(options):
    columns = 100 if options.quick else 10_000
    table = Table(
        "Large maps",
        ["points", "wall, s", "ns a point", "against the smaller", "peak MiB of each rank", "whole"],
        "Two ranks, from the launch to the compressed map. A point is one step of one pendulum.",
    )
    smaller = first_corner = None
    for rows in (1000, 10_000):
        study = cheap_study(rows, columns)
        with scratch_folder() as folder:
            output = folder / "map.nc"
            command = run_command(write_study(folder / "study.yaml", study), output, "--quiet")
            started = time.monotonic()
            expect(0, [*mpirun(2), *RECORD_MEMORY, *command], folder=folder, seconds=LONGEST_RUN_SECONDS)
            seconds = time.monotonic() - started
            memory = ", ".join(f"{int(path.read_text()) / 1024:.0f}" for path in sorted(folder.glob("*.kib")))
            with netCDF4.Dataset(output) as dataset:
                # Both grids end on the same point.
                corner = float(dataset["theta"][0, -1, -1])
            first_corner = first_corner or corner
            whole = all_points_succeeded(output) and corner == first_corner
        each = seconds / points(study) * 1e9
        smaller = smaller or each
        table.add(
            points(study),
            seconds,
            each,
            f"{each / smaller:.2f}x",
            memory,
            "yes" if whole else "no",
            accurate=whole,
        )
    yield table


def tiles_and_bytes(output):
    with netCDF4.Dataset(work_file(output)) as dataset:
        return len(dataset["work_checksum"]), work_file(output).stat().st_size


class Served(NamedTuple):
    tiles: int
    size: int
    wall_seconds: float
    master_seconds: float
    all_saved: bool


def serve(study, tile_points, ranks):
    """Runs a study while reading the processor time of the thread that hands out and saves the tiles."""
    with scratch_folder() as folder:
        output = folder / "map.nc"
        options = "--quiet", "--no-finish", "--tile-points", tile_points
        with Job(run_command(write_study(folder / "study.yaml", study), output, *options, ranks=ranks)) as job:
            job.wait_until(work_file(output).exists, interval=0.002)
            pid, readings = job.rank_pid(0), []
            with suppress(FileNotFoundError, ProcessLookupError):
                while True:
                    nanoseconds = int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0])
                    readings.append((time.monotonic(), nanoseconds / 1e9))
                    time.sleep(0.005)
            outcome = job.finish()
        assert outcome.code == 0, outcome.output
        wall, busy = np.subtract(readings[-1], readings[0])
        return Served(*tiles_and_bytes(output), wall, busy, all_points_succeeded(output))


def master(options):
    shrink = 5 if options.quick else 1
    table = Table(
        "The master's ceiling",
        ["ranks", "kB a tile", "tiles/s", "MB/s", "ceiling, tiles/s", "ceiling, MB/s", "all saved"],
        "Points that cost next to nothing, saved to the work file. The first two rates are by the clock, with "
        "all ranks sharing this machine's cores and disk. The ceilings are for each second of processor time "
        "of the master's dispatching thread, so they assume that the disk and the network keep up.",
    )
    ceilings = {}
    for tile_points, rows, bodies in ((SMALLEST_TILE, 2000, 1), (LARGE_TILE, 500, 32)):
        for ranks in (2, 4):
            run = serve(cheap_study(rows // shrink, 1000, bodies), tile_points, ranks)
            amounts = np.array([run.tiles, run.size / 1e6])
            ceilings[tile_points] = amounts / run.master_seconds
            rates = *(amounts / run.wall_seconds), *ceilings[tile_points]
            table.add(
                ranks,
                run.size / run.tiles / 1e3,
                *rates,
                "yes" if run.all_saved else "no",
                accurate=run.all_saved,
            )
    yield table

    table = Table(
        "Cores that one master can feed",
        ["study", "tiles a core-second", "MB a core-second", "cores"],
        "The master spends time on each tile and on each byte, at the ceilings with four ranks. This many "
        "cores keep it busy all the time.",
    )
    side = 128 if options.quick else 256
    studies = {
        "torque survey": survey_study(side),
        "validity map, `rk4`": W1.study(side, W1.rk4()),
        "validity map, `fastest`": W1.study(2 * side, fastest(1e-6)),
    }
    for name, study in studies.items():
        with finished_run(study, "--no-finish") as run:
            tiles, size = (amount / run.cpu_seconds for amount in tiles_and_bytes(run.output))
        busy_share = tiles / ceilings[SMALLEST_TILE][0] + size / 1e6 / ceilings[LARGE_TILE][1]
        table.add(name, tiles, size / 1e6, round(1 / busy_share))
    yield table


def planned(study):
    with scratch_folder() as folder:
        printed = expect(0, [program(), "plan", write_study(folder / "study.yaml", study)])
    count = re.search(r"points: ([\d,]+)", printed)[1].replace(",", "")
    return int(count), float(re.search(r"core-hours: ([\d.e+-]+)", printed)[1]) * 3600


def plan(options):
    side = 128 if options.quick else 192
    studies = {
        "W1, `rk4`": W1.study(side, W1.rk4()),
        "W1, `fastest`": W1.study(3 * side, fastest(1e-6)),
        "W2, `fastest`": W2.study(2 * side, fastest(1e-6)),
        "W3": survey_study(side),
    }
    columns = ["study", "planned, core-s", "used, core-s", "planned / used", "points"]
    table = Table("`plan` against the run", columns, "The run is on one thread and includes its output.")
    for name, study in studies.items():
        count, seconds = planned(study)
        with finished_run(study) as run:
            ratio = f"{seconds / run.cpu_seconds:.2f}"
            table.add(name, seconds, run.cpu_seconds, ratio, count, accurate=count == points(study))
    yield table
