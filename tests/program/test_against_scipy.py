"""Seeded random systems, unlike the reference cases, against SciPy's integration of the same equations.

Set PENDSWEEP_RANDOM_CASES to try more of them.
"""

import os

import numpy as np
import pytest
from scipy.integrate import simpson
from scipy.optimize import brentq, fsolve

from program_runs import METHODS, assert_close, sweep
from scipy_models import (
    DRAGS,
    chain_rates,
    derivative,
    elastic_rates,
    elastic_state,
    pair_rates,
    solve,
    with_tangent,
)

SEEDS = range(int(os.environ.get("PENDSWEEP_RANDOM_CASES", "4")))
DURATION = 6
TIMES = np.linspace(0, DURATION, 12001)


def random_chain(seed, reach=0.7):
    random = np.random.default_rng(seed)
    n = int(random.choice([1, 2, 3, 4, 5, 6, 9]))
    parameters = {
        "n": n,
        "spring": ["real", "vector", "horizontal", "linear"][seed % 4],
        "m": random.uniform(0.5, 2),
        "a": random.uniform(0.3, 2),
        "g": random.uniform(5, 15),
        "k": random.uniform(0, 12),
        "d": random.choice([0.05, 5]),
        "damping": random.choice([0, 0.2, 3]),
        "torque": list(random.uniform(-0.4, 0.4, n) * random.integers(2)),
    }
    theta, omega = random.uniform(-reach, reach, (2, n))
    study = {
        "model": "chain",
        "parameters": parameters,
        "start": {"theta": list(theta), "omega": list(omega)},
        "duration": DURATION,
        "solver": {"method": METHODS[seed % 5], "tolerance": 1e-8},
    }
    return study, np.concatenate([theta, omega])


def random_elastic(seed):
    random = np.random.default_rng(seed)
    ranges = {"m": (0.3, 2), "l": (0.7, 2), "k": (20, 80), "rod_mass": (0, seed % 2)}
    ranges |= {drag: (0, 0.4 * random.integers(2)) for drag in DRAGS}
    parameters = {"g": 9.81} | {key: list(random.uniform(*ends, 2)) for key, ends in ranges.items()}
    start = {key: list(random.uniform(-0.3, 0.3, 2)) for key in ("stretch", "swing", "r_dot", "omega")}
    solver = {"method": ["rk4", "dop853", "fastest"][seed % 3], "tolerance": 1e-8}
    study = {"model": "elastic", "parameters": parameters, "start": start, "solver": solver}
    return study | {"duration": DURATION}, elastic_state(parameters, **start)


def shortest_spring(parameters, theta):
    """A real spring's force turns round at zero length, where the program may decline to answer."""
    spans = parameters["d"] + parameters["a"] * np.diff(-1j * np.exp(1j * theta), axis=0)
    return abs(spans).min() if parameters["spring"] == "real" else np.inf


def sampled(rates, start):
    return solve(rates, start, DURATION, dense_output=True).sol(TIMES)


def lyapunov(rates, start, tangent):
    joined = np.concatenate([start, tangent / np.linalg.norm(tangent)])
    end = solve(with_tangent(rates), joined, DURATION).y[len(start) :, -1]
    return np.log(np.linalg.norm(end)) / DURATION


def assert_linear_error(result, gaps, scale):
    """Samples 0.5 ms apart miss a peak by at most (10/s x 0.25 ms)^2 / 2 of its height."""
    worst = gaps.max(axis=0)
    assert_close(result["err_scale"], scale, 1e-7 + 4e-6 * scale)
    assert_close(result["err_max"], worst.max(), 1e-7 + 4e-6 * worst.max())
    assert_close(result["err_rms"], np.sqrt(simpson((gaps**2).mean(axis=0), x=TIMES) / DURATION), 1e-6)
    for name, level in [("t_valid_abs", 0.01), ("t_valid_rel", 0.1 * scale)]:
        if worst.max() > level:
            assert_close(result[name], TIMES[np.argmax(worst > level)], 6e-4, name)
        else:
            assert np.isnan(result[name]), name


@pytest.mark.parametrize("seed", SEEDS)
def test_chain(seed):
    study, start = random_chain(seed)
    parameters, n = study["parameters"], len(start) // 2
    result = sweep(study | {"measure": ["final_state", "linear_error", "lyapunov"]})
    true = sampled(chain_rates(parameters), start)
    linear = sampled(chain_rates(parameters | {"spring": "linear"}), start)
    if result["status"] != "ok":
        assert shortest_spring(parameters, true[:n]) < 0.005
        return
    assert_close(np.concatenate([result["theta"], result["omega"]]), true[:, -1], 1e-8)
    assert_linear_error(result, abs(true - linear)[:n], abs(linear[:n]).max())
    assert_close(result["lyapunov"], lyapunov(chain_rates(parameters), start, np.arange(2 * n) + 1.0), 1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_elastic(seed):
    study, start = random_elastic(seed)
    result = sweep(study | {"measure": ["final_state", "linear_error", "lyapunov"]})
    rates, hanging = elastic_rates(study["parameters"]), elastic_state(study["parameters"])
    linear_rates = elastic_rates(study["parameters"] | dict.fromkeys(DRAGS[1::2], (0, 0)))
    matrix = np.transpose([derivative(linear_rates, hanging, unit) for unit in np.eye(8)])
    true = sampled(rates, start)
    linear = sampled(matrix.dot, start - hanging)
    gaps = true - hanging[:, None] - linear
    assert result["status"] == "ok"
    assert_close([result["x"], result["y"]], true[:4, -1].reshape(2, 2).T, 1e-8)
    assert_close(result["r_min"], min(np.hypot(*true[:2]).min(), np.hypot(*true[2:4] - true[:2]).min()), 1e-5)
    assert_linear_error(
        result, np.hypot(gaps[0:4:2], gaps[1:4:2]), np.hypot(linear[0:4:2], linear[1:4:2]).max()
    )
    assert_close(result["lyapunov"], lyapunov(rates, start, np.ones(8)), 1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_pair(seed):
    random = np.random.default_rng(seed)
    parameters = dict(
        zip(["I", "Ic", "k", "damping"], random.uniform([-2, -1, 0, 0], [2, 1, 2, 1]), strict=True)
    )
    start = random.uniform(-4, 4, 4)
    study = {"model": "pair", "parameters": parameters, "duration": DURATION}
    study["start"] = {"theta": list(start[:2]), "omega": list(start[2:])}
    study["solver"] = {"method": METHODS[seed % 5], "tolerance": 1e-8}
    result = sweep(study | {"measure": ["final_state", "lyapunov"]})
    end = solve(pair_rates(parameters), start, DURATION).y[:, -1]
    assert_close(np.concatenate([result["theta"], result["omega"]]), end, 1e-8)
    assert_close(result["lyapunov"], lyapunov(pair_rates(parameters), start, np.arange(4) + 1.0), 1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_chain_energy_shares(seed):
    study, start = random_chain(seed, reach=0.4)
    study["parameters"]["d"] = 5
    if len(start) == 2:
        study["parameters"] |= {"n": 2, "torque": 0.1}
        start = np.array([0, start[0], 0, start[1]])
        study["start"] = {"theta": list(start[:2]), "omega": list(start[2:])}
    n = len(start) // 2
    result = sweep(study | {"measure": ["transfer"]})
    linear = study["parameters"] | {"spring": "linear"}
    stiffness = [-derivative(chain_rates(linear), np.zeros(2 * n), unit)[n:] for unit in np.eye(2 * n)[:n]]
    squares, modes = np.linalg.eigh(stiffness)
    for suffix, parameters in [("", study["parameters"]), ("_lin", linear)]:
        rates = chain_rates(parameters)
        rest = fsolve(lambda theta, f=rates: f(np.r_[theta, 0 * theta])[n:], np.zeros(n), xtol=1e-10)
        theta, omega = np.split(sampled(rates, start), 2)
        offset = theta - rest[:, None]
        chord = offset if parameters["spring"] == "linear" else 2 * np.sin(offset / 2)
        energies = omega**2 + (modes * np.sqrt(squares) @ modes.T @ chord) ** 2
        share = energies[0] / energies.sum(axis=0)
        assert_close(result["share_start" + suffix], share[0], 1e-8)
        assert_close(result["share_max" + suffix], share.max(), 1e-5)
        peaks = np.maximum.accumulate(share)
        reached = peaks >= share[0] + 0.1
        confirmed = reached & (share <= 0.9 * peaks)
        status = "ok" if confirmed.any() else "unconfirmed" if reached.any() else "none"
        assert result["transfer_status" + suffix] == status
        if status == "ok":
            assert_close(result["t_transfer" + suffix], TIMES[np.argmax(share[: np.argmax(confirmed)])], 1e-3)


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_critical_amplitude(seed):
    study, start = random_chain(seed)
    n = len(start) // 2
    law = ["real", "vector", "horizontal"][seed // 3 % 3]
    parameters = study["parameters"] | {"torque": 0, "d": 5, "spring": law}
    measure = {"critical_amplitude": {"source": 1, "tol_rel": 0.05}}
    found = sweep(study | {"parameters": parameters, "start": {}, "measure": measure})["critical_amplitude"]
    unit = np.eye(2 * n)[0]
    linear = sampled(chain_rates(parameters | {"spring": "linear"}), unit)[:n]

    def excess(degrees):
        angle = np.radians(degrees)
        return abs(sampled(chain_rates(parameters), angle * unit)[:n] / angle - linear).max() - 0.05

    assert excess(found - 1e-3) < 0 < excess(found + 1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_steady_states(seed):
    """The sum of the two balances leaves one equation in the first angle, whose sign changes are counted."""
    random = np.random.default_rng(seed)
    mean, contrast, k = random.uniform(-1, 1), random.uniform(-2, 2), 10 ** random.uniform(-2.3, 0.5)

    def imbalance(theta):
        return np.sin(theta) + np.sin(theta + (np.sin(theta) - mean - contrast) / k) - 2 * mean

    angles = np.linspace(-np.pi, np.pi, 400001)
    changes = np.flatnonzero(np.diff(np.sign(imbalance(angles))))
    roots = [brentq(imbalance, angles[at], angles[at + 1]) for at in changes]
    parameters = {"I": mean, "Ic": contrast, "k": k}
    result = sweep(
        {"model": "pair", "parameters": parameters, "measure": {"steady_states": {"max_states": 400}}}
    )
    assert result["steady_count"] == len(roots)
    assert_close(result["steady_theta1"][: len(roots)], roots, 1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_attractor(seed):
    """After the transient, SciPy's motion rests where the map says, or repeats with the map's period."""
    random = np.random.default_rng(seed)
    values = random.uniform([-1.5, -0.5, 0.05, 0.4], [1.5, 0.5, 1, 1.2])
    parameters = dict(zip(["I", "Ic", "k", "damping"], values, strict=True))
    start = random.uniform(-3, 3, 4)
    study = {"model": "pair", "parameters": parameters, "measure": ["attractor"]}
    result = sweep(study | {"start": {"theta": list(start[:2]), "omega": list(start[2:])}})
    assert result["regime"] in ("rest", "periodic")
    settled = solve(pair_rates(parameters), start, min(500, -16 / result["attractor_lyapunov"] + 60)).y[:, -1]
    if result["regime"] == "rest":
        assert_close(settled, [*result["rest_theta"], 0, 0], 1e-5)
    else:
        gain = solve(pair_rates(parameters), settled, result["period"]).y[:, -1] - settled
        assert_close(gain, 2 * np.pi * result["tumbles"] * np.array([1, 1, 0, 0]), 1e-5)
