"""What theory says about every point of a survey of the pair's attractors."""

import numpy as np
import pytest

from program_runs import assert_close, sweep
from scipy_models import pair_rates

DAMPING = 0.5


def survey(parameters=None, start=None):
    study = {
        "model": "pair",
        "axes": {"c": {"from": 0, "to": 1, "count": 200}, "J": {"from": 0, "to": 1.2, "count": 200}},
        "parameters": {"k": 0.1, "damping": DAMPING, "I": "J", "Ic": "c * k * pi"} | (parameters or {}),
        "start": start or {"omega": [2, 0]},
        "solver": {"method": "fastest"},
        "measure": ["attractor", "steady_states"],
    }
    return sweep(study)


@pytest.fixture(scope="module")
def plane():
    return survey()


def torques(plane, regime):
    contrast, mean = np.meshgrid(plane["c"] * 0.1 * np.pi, plane["J"], indexing="ij")
    chosen = plane["regime"] == regime
    assert chosen.sum() > 10000
    return chosen, mean[chosen], contrast[chosen]


def test_few_points_are_undecided(plane):
    assert (plane["status"] == "ok").all()
    assert (plane["regime"] == "undecided").mean() < 0.005


def test_resting_points_balance_their_torques(plane):
    rest, mean, contrast = torques(plane, "rest")
    first, second = plane["rest_theta"][:, rest]
    assert_close(np.sin(first) + 0.1 * (first - second), mean + contrast, 1e-9)
    assert_close(np.sin(second) + 0.1 * (second - first), mean - contrast, 1e-9)
    assert ((np.cos(first) + 0.1) * (np.cos(second) + 0.1) > 0.1**2).all()
    assert (np.cos(first) + 0.1 > 0).all()
    assert (plane["stable_count"][rest] > 0).all()
    assert np.isnan(plane["period"][rest]).all()


def test_periodic_points_obey_the_power_balance(plane):
    """The mean of omega^2 is I omega / damping, so the mean of omega is at most I / damping."""
    periodic, mean, _ = torques(plane, "periodic")
    speed = 2 * np.pi * plane["tumbles"][periodic] / plane["period"][periodic]
    assert_close(plane["mean_omega"][:, periodic] - speed, 0, 1e-9)
    assert ((speed > 0) & (speed < mean / DAMPING)).all()


def test_periodic_points_obey_the_multiplier_product(plane):
    """Two multipliers have the product exp(-damping T), so the larger is at least its root."""
    periodic, _, _ = torques(plane, "periodic")
    period, largest = plane["period"][periodic], plane["floquet_max"][periodic]
    assert ((largest < 1) & (largest >= np.exp(-DAMPING * period / 2) * (1 - 1e-4))).all()
    assert_close(plane["attractor_lyapunov"][periodic], np.log(largest) / period, 1e-9)


def test_periods_and_dissipated_power_against_a_plain_integration(plane):
    """Every twentieth short and quickly reached orbit at once, by RK4 in NumPy with 128 steps a period."""
    periodic, mean, contrast = torques(plane, "periodic")
    period = plane["period"][periodic]
    quick = (plane["attractor_lyapunov"][periodic] < -0.15) & (plane["t_settle"][periodic] < 100)
    chosen = np.flatnonzero(quick & (period < 6))[::20]
    assert len(chosen) > 300
    mean, contrast, step = mean[chosen], contrast[chosen], period[chosen] / 128
    rates = pair_rates({"I": mean, "Ic": contrast, "k": 0.1, "damping": DAMPING})
    state = np.outer([0, 0, 2, 0], np.ones(len(chosen)))
    for _ in range(60):
        before, dissipated = state, 0
        for _ in range(128):
            first = rates(state)
            second = rates(state + step / 2 * first)
            third = rates(state + step / 2 * second)
            state = state + step / 6 * (first + 2 * second + 2 * third + rates(state + step * third))
            dissipated += DAMPING * step * (state[2:] ** 2).sum(axis=0)
    tumbles = plane["tumbles"][periodic][chosen]
    assert_close(state - before, 2 * np.pi * np.outer([1, 1, 0, 0], tumbles), 1e-4)
    assert_close(dissipated, 4 * np.pi * tumbles * mean, 1e-4)


def test_chaotic_points_have_a_positive_exponent_and_no_period(plane):
    chaotic = plane["regime"] == "chaotic"
    assert chaotic.any()
    assert (plane["attractor_lyapunov"][chaotic] > 0).all()
    assert np.isnan(plane["period"][chaotic]).all()


@pytest.mark.parametrize(
    ("parameters", "start", "sense", "separation"),
    [
        ({"Ic": "(c + 2) * k * pi"}, {"theta": ["2 * pi", 0], "omega": [2, 0]}, 1, lambda s: s + 2 * np.pi),
        ({"Ic": "-c * k * pi"}, {"omega": [0, 2]}, 1, np.negative),
        ({"I": "-J", "Ic": "-c * k * pi"}, {"omega": [-2, 0]}, -1, np.negative),
    ],
    ids=["shift", "swap", "reflection"],
)
def test_symmetry(plane, parameters, start, sense, separation):
    """Rounding may send one start in a thousand, after a chaotic transient, to another attractor."""
    image = survey(parameters, start)
    for name in ("steady_count", "stable_count", "shilnikov_count"):
        np.testing.assert_array_equal(image[name], plane[name], err_msg=name)
    same = image["regime"] == plane["regime"]
    for got, wanted in [
        (image["tumbles"], sense * plane["tumbles"]),
        (image["period"], plane["period"]),
        (image["separation_mean"], separation(plane["separation_mean"])),
    ]:
        same &= np.isclose(got, wanted, rtol=0, atol=2e-6, equal_nan=True) | (plane["regime"] == "chaotic")
    assert same.mean() > 0.999
