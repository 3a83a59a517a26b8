"""A branch of one-tumble orbits, followed by pendsweep and by AUTO-07p."""

import math
import os
import subprocess
from pathlib import Path
from shutil import which
from typing import NamedTuple

import netCDF4
import numpy as np

from cluster_jobs import children_cpu_seconds
from cluster_maps import axis
from measuring import cpu_seconds, finished_run, scratch_folder
from peer_programs import build
from tables import Table

COUPLING, DAMPING, START_TORQUE, MAX_PERIOD = 0.1, 0.5, 2.0, 50
# Values of Ic / (k pi).
IMBALANCES = (0.1, 0.55)
# Each of AUTO's settings is a number of mesh intervals and a longest step, from the cheapest on.
AUTO_SETTINGS = [(intervals, step) for step in (2.0, 1.0, 0.5, 0.2, 0.1, 0.05) for intervals in (20, 40, 80)]
AUTO_KINDS = {5: "fold", 7: "period_doubling", -4: "max_period"}
TORQUE_AGREEMENT = 1e-6
FLAT_END = 1e-5
COPIES = 160

AUTO_CONSTANTS = """\
dat = 'start'
NDIM = 4, IPS = 2, IRS = 0, ILP = 1, ISP = 2, ISW = 1, JAC = 1
ICP = [1, 11]
NTST = {intervals}, NCOL = 4, IAD = 3, IPLT = 0, NBC = 0, NINT = 0
NMX = 20000, NPR = 20000, MXBF = 0, IID = 0, ITMX = 12, ITNW = 7, NWTN = 3
EPSL = 1e-8, EPSU = 1e-8, EPSS = 1e-6
DS = -0.02, DSMIN = 1e-7, DSMAX = {step}, IADS = 1
NPAR = 11, THL = {{11: 0.01}}, THU = {{}}
PAR = {{1: {torque}, 2: {imbalance}, 3: {coupling}, 4: {damping}}}
UZSTOP = {{11: {max_period}}}
"""


class Event(NamedTuple):
    kind: str
    torque: float


def starting_orbit(imbalance):
    """Rows of time and state over one tumble, found by integrating with the first angle as the clock."""
    torques = START_TORQUE + np.array([imbalance, -imbalance])

    def slope(row):
        angles, speeds = row[1:3], row[3:]
        accelerations = torques - DAMPING * speeds - np.sin(angles) - COUPLING * (angles - angles[::-1])
        return np.concatenate([[1], speeds, accelerations]) / speeds[0]

    steps = 100
    h, rows = 2 * math.pi / steps, [np.array([0.0, 0, 0, 4, 4])]
    for _ in range(60 * steps):
        row = rows[-1]
        k1 = slope(row)
        k2 = slope(row + h / 2 * k1)
        k3 = slope(row + h / 2 * k2)
        rows.append(row + h / 6 * (k1 + 2 * k2 + 2 * k3 + slope(row + h * k3)))
    orbit = np.array(rows[-steps - 1 :])
    return orbit - [orbit[0, 0], orbit[0, 1], orbit[0, 1], 0, 0]


def run_auto(orbit, imbalance, intervals, step):
    """AUTO's processor seconds and its events."""
    executable = build("auto_pair")
    values = {"torque": START_TORQUE, "coupling": COUPLING, "damping": DAMPING, "max_period": MAX_PERIOD}
    with scratch_folder() as folder:
        np.savetxt(folder / "start.dat", orbit)
        (folder / "fort.2").write_text(
            AUTO_CONSTANTS.format(intervals=intervals, step=step, imbalance=imbalance, **values)
        )
        before = children_cpu_seconds()
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        subprocess.run([executable], cwd=folder, env=environment, capture_output=True, check=True)
        seconds = children_cpu_seconds() - before
        # The columns are branch, point, type, label and the varied parameter; comments are branch 0.
        rows = [line.split() for line in (folder / "fort.7").read_text().splitlines()]
    points = [(int(row[2]), float(row[4])) for row in rows if row[0] != "0"]
    return seconds, [Event(AUTO_KINDS[code], torque) for code, torque in points if code in AUTO_KINDS]


def branch_study(imbalance):
    return {
        "model": "pair",
        "parameters": {"I": START_TORQUE, "Ic": imbalance, "k": COUPLING, "damping": DAMPING},
        "start": {"omega": 4},
        "measure": {"branch": {"to": 0, "max_period": MAX_PERIOD}},
    }


def our_events(imbalance):
    with finished_run(branch_study(imbalance)) as run, netCDF4.Dataset(run.output) as dataset:
        kinds, torques = dataset["event_kind"], dataset["event_value"][...]
        words = dict(zip(kinds.flag_values, kinds.flag_meanings.split(), strict=True))
        return [Event(words[kinds[index].item()], torques[index]) for index in range(torques.count())]


def seconds_in_a_grid(imbalance, repeats):
    """The cost of a branch once the program has started: a grid of all but equal branches."""
    study = branch_study("imbalance") | {"axes": {"imbalance": axis(imbalance, imbalance + 1e-9, COPIES)}}
    return cpu_seconds(study, repeats) / COPIES


def distinct(events):
    """Near the homoclinic orbit I all but stands still, and AUTO reports its rounding noise as folds."""
    return [event for event in events[:-1] if abs(event.torque - events[-1].torque) > FLAT_END] + events[-1:]


def same_events(ours, theirs):
    ours, theirs = distinct(ours), distinct(theirs)
    return len(ours) == len(theirs) and all(
        mine.kind == other.kind and abs(mine.torque - other.torque) <= TORQUE_AGREEMENT
        for mine, other in zip(ours, theirs, strict=True)
    )


def cheapest_agreeing_auto(imbalance, events, repeats):
    """AUTO's best time among the longest steps at which it finds these events, or None."""
    orbit = starting_orbit(imbalance)
    for setting in AUTO_SETTINGS:
        if same_events(events, run_auto(orbit, imbalance, *setting)[1]):
            return min(run_auto(orbit, imbalance, *setting)[0] for _ in range(repeats)), setting
    return None


def auto(options):
    columns = [
        "Ic / kπ",
        "AUTO's mesh, step",
        "AUTO, ms",
        "ours, ms",
        "speed-up",
        "ours in a grid, ms",
        "speed-up",
    ]
    table = Table("A branch beside AUTO-07p", [*columns, "events"])
    if not (which("gfortran") and Path(os.environ.get("AUTO_DIR", "/usr/lib/auto-07p"), "lib").is_dir()):
        table.note = "Not run: this needs gfortran and AUTO-07p (Debian's auto-07p, or set AUTO_DIR)."
        yield table
        return
    table.note = (
        f"One tumble at k = {COUPLING} and damping {DAMPING}, from I = {START_TORQUE:g} "
        f"to period {MAX_PERIOD}. "
        "Each whole program is timed; AUTO is compiled beforehand and given its first orbit. It runs at the "
        f"coarsest setting that finds the same events to {TORQUE_AGREEMENT:.0e} in I. Folds and doublings "
        f"within {FLAT_END:.0e} of the last I, where the branch is flat, are not compared."
    )
    repeats = 1 if options.quick else 5
    for share in IMBALANCES:
        imbalance = share * COUPLING * math.pi
        events = our_events(imbalance)
        listed = ", ".join(f"{event.kind} {event.torque:.6f}" for event in events)
        agreeing = cheapest_agreeing_auto(imbalance, events, repeats)
        if agreeing is None:
            table.add(share, "none agrees", *[""] * 5, listed, accurate=False)
            continue
        theirs, (intervals, step) = agreeing
        alone, in_grid = cpu_seconds(branch_study(imbalance), repeats), seconds_in_a_grid(imbalance, repeats)
        times = theirs * 1e3, alone * 1e3, f"{theirs / alone:.1f}x", in_grid * 1e3, f"{theirs / in_grid:.1f}x"
        table.add(share, f"{intervals}, {step:g}", *times, listed)
    yield table
