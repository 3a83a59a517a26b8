"""pendsweep beside plain C, GSL and heyoka."""

import math
from functools import cache, partial

import numpy as np

from measuring import best_in_turn, cost_beside, results, timer_of
from peer_programs import our_errors, peer_at, plain_rk4, run_peer, state_errors
from tables import Table
from workloads import PEER_SIDE, TYPED_CHAIN, TYPED_PAIR, W1, W2, W4, W5, fastest, survey_study

GOALS = (1e-6, 1e-9)
# heyoka's error comes in coarse steps, one for each order, so every contestant may miss a goal by this much.
GOAL_SLACK = 3
# The peers sample the linear model's error, every 2 ms (plain C) or 20 ms (the others), and so miss its peak.
FINE_SAMPLING_ERROR = 3e-5
COARSE_SAMPLING_ERROR = 3e-3
# For each peer: its name, its loosest tolerance as a multiple of the goal, and the factor to the next.
ADAPTIVE_PEERS = {
    "gsl": ("GSL rk8pd", 10, math.sqrt(0.1)),
    "heyoka": ("heyoka", 22, math.exp(-2)),
    # Does less than pendsweep, and so bounds what any way of sampling heyoka's steps could reach.
    "heyoka_final": ("heyoka without `linear_error`", 22, math.exp(-2)),
}


def linear_errors_agree(found, allowed):
    return np.abs(found.ravel() - plain_rk4(W1).linear_errors).max() <= allowed


def our_linear_error_is_right(workload, solver):
    if workload is not W1:
        return True
    (found,) = results(W1.study(PEER_SIDE, solver), "err_max")
    return linear_errors_agree(found, FINE_SAMPLING_ERROR)


@cache
def tuned_peer(peer, workload, goal, heyoka):
    """The peer at its loosest tolerance that meets the goal."""
    _, loosest, factor = ADAPTIVE_PEERS[peer]
    tolerance = goal * loosest
    while tolerance > 1e-18:
        states = run_peer(peer, workload, tolerance, heyoka=heyoka).states
        if state_errors(workload, states).max() <= GOAL_SLACK * goal:
            break
        tolerance *= factor
    return peer_at(peer, workload, tolerance, 3 if peer == "gsl" else 15, heyoka)


def tuned_solver(workload, goal, control):
    """pendsweep, tuned by the same rule as the peers."""
    for multiple in np.logspace(2, -5, 15):
        solver = fastest(float(goal * multiple), control)
        if our_errors(workload, solver).max() <= GOAL_SLACK * goal:
            break
    return solver


def add_contests(table, workload, solver, peers, allowed, options):
    """One row for each of the peers, which are keyed by the name of their contest."""
    timers = [peer.microseconds for peer in peers.values()]
    ours, theirs = cost_beside(timers, partial(workload.study, solver=solver), options)
    error = our_errors(workload, solver).max()
    ours_accurate = error <= allowed and our_linear_error_is_right(workload, solver)
    for (contest, peer), microseconds in zip(peers.items(), theirs, strict=True):
        peer_error = state_errors(workload, peer.states).max()
        table.add(
            workload.name,
            contest,
            microseconds,
            ours.whole,
            f"{microseconds / ours.whole:.1f}x",
            f"{microseconds / ours.computing:.1f}x",
            f"{peer_error:.1e}",
            f"{error:.1e}",
            accurate=ours_accurate and peer_error <= allowed,
        )


def add_rk4_contest(table, workload, options):
    peers = {"`rk4` against plain C RK4, equal steps": plain_rk4(workload)}
    add_contests(table, workload, workload.rk4(), peers, workload.rk4_error_allowed, options)


def add_fastest_contests(table, workload, goal, control, options):
    names = ["heyoka", "heyoka_final"] if workload is W1 else ["heyoka"]
    peers = {}
    for name in names if options.heyoka else ["gsl"]:
        peer = tuned_peer(name, workload, goal, options.heyoka)
        peers[f"{control} control against {ADAPTIVE_PEERS[name][0]} at {goal:.0e}"] = peer
        if workload is W1 and name != "heyoka_final":
            table.accurate &= linear_errors_agree(peer.linear_errors, COARSE_SAMPLING_ERROR)
    add_contests(table, workload, tuned_solver(workload, goal, control), peers, GOAL_SLACK * goal, options)


def add_survey_contest(table, options):
    side = 64 if options.quick else 256
    period, speed = results(survey_study(side), "period", "mean_omega")
    settled = (np.isfinite(period) | (np.abs(speed).max(axis=0) < 1e-9)).mean()
    baseline, seconds = best_in_turn([plain_rk4(W2).microseconds, timer_of(survey_study(side))], options)
    ours = seconds / side**2 * 1e6
    speedup = f"{baseline / ours:.1f}x"
    contest = "`attractor` against plain C merely integrating W2"
    outcome = f"{settled:.1%} rest or periodic"
    table.add("W3 survey", contest, baseline, ours, speedup, "", "", outcome, accurate=settled > 0.99)


def contest_table(title, note):
    columns = [
        "workload",
        "contest",
        "peer, µs",
        "ours, µs",
        "speed-up",
        "computing alone",
        "peer's error",
        "our error",
    ]
    return Table(title, columns, note)


def peers(options):
    table = contest_table(
        "Against the peers",
        "Processor time for a point on one thread. Ours is that of the whole command, with its start-up and "
        "its compressed map; the peers write no files. `computing alone` leaves those two out. Each contestant "
        f"runs at its loosest tolerance whose worst final state is within {GOAL_SLACK} times the goal."
        + ("" if options.heyoka else " GSL stands in for heyoka, which needs --heyoka DIR."),
    )
    for workload in (W1, W2):
        add_rk4_contest(table, workload, options)
    add_survey_contest(table, options)
    for control in ("local", "global"):
        for workload in (W1, W2, W4, W5):
            for goal in GOALS:
                add_fastest_contests(table, workload, goal, control, options)
    yield table


def typed(options):
    columns = ["workload", "built in, µs", "typed, µs", "speed of the typed", "points that agree"]
    table = Table(
        "Typed against built in", columns, "`fastest` at 1e-06; the whole command, with a filled cache."
    )
    side = 64 if options.quick else 256
    solver = {"method": "fastest"}
    contests = [
        (W1.name, W1.study(side, solver), TYPED_CHAIN, {"c": "amplitude"}, "err_max", "err_max"),
        (W2.name, W2.study(side, solver), TYPED_PAIR, {"a_dot": 2, "b_dot": 2}, "theta", "a"),
        ("W3 survey", survey_study(side), TYPED_PAIR, {"a_dot": 2}, "period", "period"),
    ]
    for name, built_in, model, start, variable, typed_variable in contests:
        own = built_in | {"model": model, "start": start}
        wanted = results(built_in, variable)[0].reshape(-1, side**2)[0]
        agreeing = np.isclose(results(own, typed_variable)[0].ravel(), wanted, atol=1e-4, equal_nan=True).mean()
        seconds = best_in_turn([timer_of(built_in), timer_of(own)], options)
        theirs, ours = (time / side**2 * 1e6 for time in seconds)
        table.add(name, theirs, ours, f"{theirs / ours:.2f}x", f"{agreeing:.2%}", accurate=agreeing > 0.99)
    yield table
