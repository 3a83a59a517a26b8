"""Figures known from independent computations, to their last digit, and results known in closed form."""

import numpy as np
import pytest
from scipy.special import ellipk

from program_runs import assert_close, sweep
from reference_cases import distance_to_curves

RELEASE = {"model": "chain", "start": {"theta": {"3": "18 deg"}}}
SWING = np.sqrt(9.80665 / 3)
COUPLING = 3.25 / 4


def test_errors_of_the_linear_model():
    axes = {"amplitude": {"values": [18, 45], "units": "deg"}}
    result = sweep(
        RELEASE | {"axes": axes, "start": {"theta": [0, 0, "amplitude"]}, "measure": ["linear_error"]}
    )
    assert_close(result["err_max"], [0.02773, 0.43002], 5e-6)


def test_modes_and_transfer():
    result = sweep(RELEASE | {"measure": ["normal_modes", "transfer"]})
    assert_close(result["mode_frequency"], [1.808, 2.020, 2.389], 5e-4)
    assert_close([result["t_transfer"], result["t_transfer_lin"]], [10.788, 10.713], 5e-4)


def test_far_pendulum_when_the_energy_arrives():
    assert_close(sweep(RELEASE | {"duration": 10.7, "measure": ["final_state"]})["theta"][0], 0.286, 5e-4)


def test_critical_amplitudes():
    study = {"model": "chain", "axes": {"level": [0.01, 0.05, 0.1]}}
    result = sweep(study | {"measure": {"critical_amplitude": {"tol_rel": "level"}}})
    assert_close(result["critical_amplitude"], [6.061, 13.549, 19.158], 5e-4)


@pytest.mark.parametrize(
    ("law", "shape", "edge"),
    [
        ("vector", [1, 1, 1], 59.809),
        ("horizontal", [1, 1, 1], 45.592),
        ("real", [1, 1, 1], 45.592),
        ("vector", [1, 0, -1], 53.387),
        ("horizontal", [1, 0, -1], 136.409),
        ("real", [1, 0, -1], 106.625),
    ],
)
def test_nonlinear_modes_lose_stability(law, shape, edge):
    study = {
        "model": "chain",
        "axes": {"A": {"values": [edge - 0.002, edge + 0.002], "units": "deg"}},
        "parameters": {"spring": law},
        "start": {"theta": [f"{sign} * A" for sign in shape]},
        "measure": ["mode_orbit"],
    }
    assert list(sweep(study)["mode_stable"]) == [1, 0]


def test_periods_are_elliptic_integrals():
    study = {"model": "chain", "axes": {"A": [0.01, 1, 2, 3]}, "start": {"theta": ["A", 0, "-A"]}}
    result = sweep(study | {"measure": ["mode_orbit"]})
    wanted = 4 * ellipk(np.sin(result["A"] / 2) ** 2) / np.sqrt(SWING**2 + COUPLING)
    assert_close(result["mode_period"], wanted, 1e-6)


def test_a_start_off_every_mode_has_no_period():
    assert np.isnan(sweep(RELEASE | {"measure": ["mode_orbit"]})["mode_period"])


def test_two_linear_pendulums_beat():
    study = {"model": "chain", "parameters": {"n": 2, "spring": "linear"}, "start": {"theta": [0, 0.3]}}
    result = sweep(study | {"measure": ["transfer"]})
    beat = np.pi / (np.sqrt(SWING**2 + 2 * COUPLING) - SWING)
    assert_close(
        [result[name] for name in ("t_half", "t_transfer", "t_return")], [beat / 2, beat, 2 * beat], 1e-4
    )


@pytest.mark.parametrize("n", [1, 7, 256])
def test_modes_of_any_chain(n):
    result = sweep({"model": "chain", "parameters": {"n": n}, "measure": ["normal_modes"]})
    waves = np.arange(n) * np.pi / n
    shapes = np.cos(np.outer(waves, np.arange(n) + 0.5))
    assert_close(result["mode_frequency"], np.sqrt(SWING**2 + 4 * COUPLING * np.sin(waves / 2) ** 2), 1e-10)
    assert_close(abs((result["mode_shape"] * shapes).sum(axis=1)), np.linalg.norm(shapes, axis=1), 1e-9)


@pytest.mark.parametrize(("contrast", "torque", "tumbles"), [(0.3, 0.6763948333, 2), (0.525, 0.7348782511, 1)])
def test_period_50_orbits_of_henderson_levi_and_odeh(contrast, torque, tumbles):
    parameters = {"I": 2, "Ic": f"{0.1 if tumbles == 2 else 0.675} * k * pi"}
    measure = {"period_curve": {"to": 0, "doublings": tumbles - 1}}
    result = sweep({"model": "pair", "parameters": parameters, "start": {"omega": 4}, "measure": measure})
    curves = result["curve_tumbles"] == tumbles
    point = (contrast * 0.1 * np.pi, torque)
    assert distance_to_curves(result["curve_Ic"][curves], result["curve_I"][curves], point) < 1e-4
