"""What one core spends on longer chains, on each measure and on output, and how near its peak it runs."""

import subprocess
from functools import partial

import numpy as np

from bench_peers import add_contests, add_rk4_contest, contest_table
from cluster_maps import axis
from measuring import cost, points, results, whole_and_fixed_seconds, workload_cost
from peer_programs import build, our_errors, plain_rk4
from tables import Table
from workloads import ELASTIC, RK4_STEPS, W1, W2, chain_study, fastest

TOLERANCE = 1e-6
# The multiplications and fused multiply-adds in one RK4 step, counted in GCC 12's AVX-512 code.
RK4_OPERATIONS = {W1: 96, W2: 64}
# A yardstick that shares neither its method nor its step control with `fastest`.
FINE_RK4 = {"method": "rk4", "step": 0.001}


def difference_from_fine_rk4(study, *names):
    """The largest difference; infinite if a value exists on one side only."""
    found, expected = (np.array(results(version, *names)) for version in (study, study | {"solver": FINE_RK4}))
    if not np.array_equal(np.isnan(found), np.isnan(expected)):
        return np.inf
    return np.nanmax(np.abs(found - expected))


def long_chain(bodies, side):
    changes = {
        "parameters": {"n": bodies},
        "start": {"theta": {bodies: "amplitude"}},
        "measure": ["final_state"],
    }
    return chain_study(side, fastest(TOLERANCE)) | changes


def sizes(options):
    columns = ["n", "µs a point", "µs a pendulum", "against n = 3", "error"]
    table = Table("Longer chains", columns, f"`fastest` at {TOLERANCE:.0e} with `final_state`, on W1's grid.")
    shortest = None
    for bodies in (3, 8, 64):
        each = cost(partial(long_chain, bodies), options).computing / bodies
        shortest = shortest or each
        error = difference_from_fine_rk4(long_chain(bodies, 12), "theta", "omega")
        table.add(
            bodies, each * bodies, each, f"{each / shortest:.2f}x", f"{error:.1e}", accurate=error <= TOLERANCE
        )
    yield table

    table = contest_table("The elastic model", "Swings of 1° to 15° and k of 30 to 60 N/m, for 20 s.")
    add_rk4_contest(table, ELASTIC, options)
    peers = {"`fastest` at 1e-07 against the same peer": plain_rk4(ELASTIC)}
    add_contests(table, ELASTIC, fastest(1e-7), peers, 1e-7, options)
    yield table


def measure_study(measure, solver, side):
    study = chain_study(side, solver) | {"measure": [measure]}
    if measure == "critical_amplitude":
        # This measure chooses its own amplitudes.
        study["axes"] = {"k": axis(0.5, 10, side * side)}
        del study["start"]
    return study


def measures(options):
    checked = {"linear_error": ("err_max", 1e-5), "transfer": ("t_transfer", 1e-3)}
    checked["critical_amplitude"] = ("critical_amplitude", 1e-2)
    columns = ["method", "measure", "µs a point", "against `linear_error`", "difference from fine RK4"]
    table = Table("The cost of measures", columns, "Each measure alone, on W1's chain.")
    for solver in (W1.rk4(), fastest(TOLERANCE)):
        baseline = None
        for measure, (variable, allowed) in checked.items():
            study_of_side = partial(measure_study, measure, solver)
            each = cost(study_of_side, options).computing
            baseline = baseline or each
            error = difference_from_fine_rk4(study_of_side(8), variable)
            cells = f"`{solver['method']}`", f"`{measure}`", each, f"{each / baseline:.1f}x"
            table.add(*cells, f"{error:.1e} in `{variable}`", accurate=error <= allowed)
    yield table


def output(options):
    solver = fastest(TOLERANCE)
    study = chain_study(300 if options.quick else 1000, solver)
    whole, fixed = whole_and_fixed_seconds(study, repeats=1 if options.quick else 2)
    error = our_errors(W1, solver).max()
    table = Table(
        "Start-up and output",
        ["points", "computing, s", "start-up and output, s", "against computing", "error"],
        f"W1 with `fastest` at {TOLERANCE:.0e}; processor time on one thread. Start-up and output are "
        "the cost of the same map over a thousandth of the duration.",
    )
    ratio = f"{fixed / (whole - fixed):.2f}x"
    table.add(points(study), whole - fixed, fixed, ratio, f"{error:.1e}", accurate=error <= TOLERANCE)
    yield table


def peak(options):
    peak_rate = float(subprocess.run([build("fma_peak")], stdout=subprocess.PIPE, check=True).stdout)
    table = Table(
        "Share of the FMA peak",
        ["workload", "operations a step", "10⁹ operations a second", "share of peak", "error"],
        f"A loop of nothing but fused multiply-adds does {peak_rate / 1e9:.1f} billion a second on this core, "
        "counting every lane. The operations of `rk4` are its multiplications and fused multiply-adds.",
    )
    for workload, operations in RK4_OPERATIONS.items():
        rate = operations * RK4_STEPS / workload_cost(workload, workload.rk4(), options).computing * 1e6
        error = our_errors(workload, workload.rk4()).max()
        cells = workload.name, operations, rate / 1e9, f"{rate / peak_rate:.0%}", f"{error:.1e}"
        table.add(*cells, accurate=error <= workload.rk4_error_allowed)
    yield table
