"""What `solver` promises: the order of a method, a tolerance that is met, and an honest `verify`."""

from functools import cache

import numpy as np
import pytest

from program_runs import METHODS, assert_close, bodies, sweep, trace
from scipy_models import PLAIN_ELASTIC, PUBLISHED, chain_rates, elastic_rates, elastic_state, pair_rates, solve

RELEASE = {"model": "chain", "start": {"theta": [0, 0, 0.8]}, "measure": ["final_state"]}
PAIR = {"I": 0.5, "Ic": 0.1, "k": 0.1, "damping": 0.5}

# Each grid is a study with axes p and q, and the rates and the start of its point (p, q).
GRIDS = {
    "chain": (
        {"model": "chain", "axes": {"p": [0.5, 3, 30], "q": [0.02, 0.3, 0.7, 1.1]}, "duration": 20}
        | {"parameters": {"k": "p"}, "start": {"theta": [0, 0, "q"]}},
        lambda p, q: (chain_rates(PUBLISHED | {"k": p}), [0, 0, q, 0, 0, 0]),
    ),
    "damped chain": (
        {"model": "chain", "axes": {"p": [0.1, 5, 100], "q": [0.1, 1.5, 3]}, "duration": 10}
        | {"parameters": {"n": 2, "spring": "real", "damping": "p", "torque": 2}, "start": {"theta": [0, "q"]}},
        lambda p, q: (
            chain_rates(PUBLISHED | {"n": 2, "spring": "real", "damping": p, "torque": 2}),
            [0, q, 0, 0],
        ),
    ),
    "pair": (
        {"model": "pair", "axes": {"p": [0.2, 0.8, 1.1, 3], "q": [0, 3]}, "duration": 50}
        | {"parameters": PAIR | {"I": "p"}, "start": {"omega": ["q", 0]}},
        lambda p, q: (pair_rates(PAIR | {"I": p}), [0, 0, q, 0]),
    ),
    "elastic": (
        {"model": "elastic", "axes": {"p": [10, 45, 200], "q": [0.02, 0.3]}, "duration": 5}
        | {"parameters": {"k": "p"}, "start": {"stretch": 0.1, "swing": "q"}},
        lambda p, q: (
            elastic_rates(PLAIN_ELASTIC | {"k": [p, p]}),
            elastic_state(PLAIN_ELASTIC | {"k": [p, p]}, stretch=0.1, swing=q),
        ),
    ),
    "drag": (
        {"model": "elastic", "axes": {"p": [0.2, 1], "q": [0, 0.1, 0.4]}, "duration": 4}
        | {
            "parameters": {"k": 60, "drag_quadratic": "p"},
            "start": {"stretch": [0.28, -0.1], "swing": [0, "q"]},
        },
        lambda p, q: (
            elastic_rates(PLAIN_ELASTIC | {"k": [60, 60], "drag_quadratic": [p, p]}),
            elastic_state(PLAIN_ELASTIC | {"k": [60, 60]}, stretch=[0.28, -0.1], swing=[0, q]),
        ),
    ),
}


@cache
def true_ends(grid):
    study, point = GRIDS[grid]
    axes = study["axes"]
    ends = [[solve(*point(p, q), study["duration"]).y[:, -1] for q in axes["q"]] for p in axes["p"]]
    return np.moveaxis(ends, -1, 0)


def state(result):
    if "x" not in result.values:
        return np.concatenate([result["theta"], result["omega"]])
    speeds = (result["r_dot"] + 1j * result["r"] * result["omega"]) * np.exp(1j * result["theta"])
    vectors = [*(result["x"] + 1j * result["y"]), *np.cumsum(speeds, axis=0)]
    return np.array([part for vector in vectors for part in (vector.real, vector.imag)])


def release_errors(method, steps):
    result = sweep(RELEASE | {"axes": {"h": steps}, "solver": {"method": method, "step": "h"}})
    end = solve(chain_rates(PUBLISHED), [0, 0, 0.8, 0, 0, 0], 20).y[:, -1:]
    return abs(state(result) - end).max(axis=0)


def test_rk4_is_of_fourth_order():
    assert_close(np.diff(np.log2(release_errors("rk4", [0.005, 0.01, 0.02]))), 4, 0.15)


@pytest.mark.parametrize(("method", "order"), [("split6", 6), ("split8", 8), ("dop853", 8)])
def test_other_methods_reach_their_order(method, order):
    assert np.diff(np.log2(release_errors(method, [0.2, 0.4]))) > order - 0.5


@pytest.mark.parametrize("tolerance", [1e-3, 1e-6, 1e-9])
@pytest.mark.parametrize(
    ("grid", "method"),
    [(grid, method) for grid in GRIDS for method in METHODS if grid != "drag" or "split" not in method],
)
def test_tolerance_is_met(grid, method, tolerance):
    solver = {"method": method, "tolerance": tolerance}
    result = sweep(GRIDS[grid][0] | {"solver": solver, "measure": ["final_state"]})
    assert (result["status"] == "ok").all()
    assert_close(state(result), true_ends(grid), tolerance)


@pytest.mark.parametrize("method", METHODS)
def test_tolerance_is_met_all_along_the_run(method):
    table = trace(RELEASE | {"solver": {"method": method, "tolerance": 1e-7}}, "--every", 0.37)
    true = solve(chain_rates(PUBLISHED), [0, 0, 0.8, 0, 0, 0], 20, dense_output=True).sol(table["time"])
    assert_close(np.concatenate([bodies(table, "theta", 3), bodies(table, "omega", 3)]), true, 1e-7)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "study",
    [
        *(
            RELEASE | {"parameters": {"spring": law, "torque": [1, 0, -2]}}
            for law in ("vector", "horizontal", "real", "linear")
        ),
        {"model": "pair", "parameters": PAIR | {"damping": 0}, "start": {"theta": [1, 0]}},
        {"model": "elastic", "parameters": {"rod_mass": [0.3, 0.5]}, "start": {"swing": 0.4, "stretch": 0.2}},
    ],
    ids=["vector", "horizontal", "real", "linear", "pair", "elastic"],
)
def test_energy_is_conserved_without_damping(study, method):
    solver = {"method": method, "step": 0.002}
    result = sweep(study | {"axes": {"duration": [0.002, 7, 30]}, "solver": solver, "measure": ["final_state"]})
    assert_close(np.diff(result["energy"]), 0, 1e-8)


def test_a_step_is_shortened_until_it_divides_the_duration():
    result = sweep(RELEASE | {"duration": 1, "axes": {"h": [0.125, 0.13, 0.14, 0.15]}, "solver": {"step": "h"}})
    theta = result["theta"][2]
    assert theta[0] == theta[1] == theta[2] != theta[3]


def test_verify_gives_the_difference_from_half_the_step():
    halved = sweep(RELEASE | {"axes": {"h": [0.025, 0.05]}, "solver": {"step": "h"}})
    result = sweep(RELEASE | {"solver": {"step": 0.05, "verify": True}})
    assert_close(result["step_error"], abs(np.diff(state(halved))).max(), 1e-14)
    assert_close(state(result), state(halved)[:, 1], 0)


def test_tolerance_as_an_axis():
    levels = np.array([1e-9, 1e-6, 1e-3])
    result = sweep(RELEASE | {"axes": {"level": list(levels)}, "solver": {"tolerance": "level"}})
    errors = abs(state(result) - solve(chain_rates(PUBLISHED), [0, 0, 0.8, 0, 0, 0], 20).y[:, -1:]).max(axis=0)
    assert (errors <= levels).all()
    assert (np.diff(errors) > 0).all()


def test_lyapunov_exponent_at_rest_is_the_decay_rate():
    """Overdamped, the slowest mode of the pair at rest decays as exp(-t/2) when damping is 2.5."""
    study = {"model": "pair", "parameters": {"damping": 2.5}, "duration": 100}
    result = sweep(study | {"measure": {"lyapunov": {"transient": 300}}})
    assert_close([result["lyapunov"], result["lyapunov_error"]], [-0.5, 0], 1e-5)


def test_lyapunov_exponent_of_elastic_chaos():
    """Twelve independent runs gave 0.107 +- 0.003 per second, with a spread of 0.010 between runs."""
    study = {"model": "elastic", "axes": {"nudge": {"from": 0, "to": 1e-3, "count": 8}}, "duration": 1000}
    study["start"] = {"r": 1, "theta": "1 + nudge", "r_dot": 1, "omega": 1}
    exponents = sweep(study | {"solver": {"step": 0.001}, "measure": ["lyapunov"]})["lyapunov"]
    assert_close(exponents.mean(), 0.107, 0.012)
