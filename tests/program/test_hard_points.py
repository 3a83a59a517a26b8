"""Points at the edge of what can be computed are right, or else have a status and no value."""

import json

import mpmath
import numpy as np
import pytest

from program_runs import assert_close, succeed, sweep, trace
from scipy_models import pair_rates, solve


@pytest.mark.parametrize(("k", "damping"), [(0.5, 0.7), (0.501, 10), (0.499, 3), (0.5, 0.1), (0.5001, 0.7)])
def test_a_damped_pair_with_no_drive_comes_to_rest(k, damping):
    """Its energy is bounded below, and falls. At this Ic it first creeps towards a nearly degenerate saddle."""
    parameters = {"k": k, "damping": damping, "Ic": "2 * pi * k"}
    result = sweep({"model": "pair", "parameters": parameters, "measure": ["attractor"]})
    assert result["regime"] == "rest"
    assert_close(result["separation_mean"], 2 * np.pi, 1e-6)


@pytest.mark.parametrize("tolerance", [3e-9, 2e-9, 1e-9, 5e-10])
def test_fastest_vouches_for_a_sensitive_transient(tolerance):
    """The pair tumbles five times and only just comes to rest, which magnifies every error on the way."""
    parameters = {"k": 0.1, "damping": 0.5, "I": 1.5 * 15 / 31, "Ic": 1.5 * 8 / 31}
    study = {"model": "pair", "parameters": parameters, "start": {"omega": 2}, "duration": 200}
    result = sweep(
        study | {"solver": {"method": "fastest", "tolerance": tolerance}, "measure": ["final_state"]}
    )
    assert result["status"] == "ok"
    assert_close(result["theta"], solve(pair_rates(parameters), [0, 0, 2, 2], 200).y[:2, -1], tolerance)


def critical_amplitude(threshold, solver):
    measure = {"critical_amplitude": {"tol_rel": threshold}}
    return sweep({"model": "chain", "parameters": {"n": 1}, "solver": solver, "measure": measure})


@pytest.mark.parametrize(
    ("threshold", "solver", "status"),
    [(1e-3, {"step": 0.2}, "unresolved"), (1e-9, {"step": 0.02}, "unresolved"), (1e-15, {}, "unconverged")],
)
def test_a_threshold_below_the_solvers_own_error_has_no_amplitude(threshold, solver, status):
    result = critical_amplitude(threshold, solver)
    assert result["status"] == status
    assert np.isnan(result["critical_amplitude"])


@pytest.mark.parametrize("threshold", [1e-4, 1e-6, 1e-8])
def test_a_small_threshold_has_the_amplitude_of_perturbation_theory(threshold):
    """To third order the gap is A^3 (phase sin(phase) / 16 + (cos(phase) - cos(3 phase)) / 192)."""
    phase = np.sqrt(9.80665 / 3) * np.linspace(0, 20, 200001)
    gap = np.abs(phase * np.sin(phase) / 16 + (np.cos(phase) - np.cos(3 * phase)) / 192).max()
    result = critical_amplitude(threshold, {"method": "fastest"})
    wanted = np.sqrt(threshold / gap)
    tolerance, next_order = 1e-6, 10 * wanted**3
    assert_close(np.radians(result["critical_amplitude"]), wanted, tolerance + next_order)


@pytest.mark.parametrize("tolerance", [1e-4, 1e-6, 1e-9])
def test_the_period_near_the_top_meets_its_tolerance(tolerance):
    result = sweep(
        {
            "model": "chain",
            "axes": {"gap": {"from": 1e-9, "to": 1, "count": 46, "scale": "log"}},
            "parameters": {"n": 1, "g": 9},
            "start": {"theta": "pi - gap"},
            "solver": {"tolerance": tolerance},
            "measure": ["mode_orbit"],
        }
    )
    with mpmath.workdps(50):
        exact = [4 * mpmath.ellipk(mpmath.sin(mpmath.mpf(np.pi - gap) / 2) ** 2) for gap in result["gap"]]
    ok = result["status"] == "ok"
    assert ok[result["gap"] > 0.02].all()
    assert_close(result["mode_period"][ok], np.array(exact, float)[ok] / np.sqrt(3), tolerance)
    assert np.isnan(result["mode_period"][~ok]).all()


@pytest.mark.parametrize(
    ("model", "measure", "given"),
    [
        *[
            ("pair", measure, {"parameters": parameters})
            for measure in ("steady_states", "steady_folds")
            for parameters in ({"k": 1e160}, {"k": 1e20}, {"Ic": 1.7e308}, {"Ic": 1e12})
        ],
        ("pair", "attractor", {"parameters": {"k": 1e160}}),
        ("pair", "coexistence", {"parameters": {"I": 1e200}}),
        ("chain", "final_state", {"parameters": {"a": 1e160}}),
        ("chain", "normal_modes", {"parameters": {"m": 1e-320}}),
        ("chain", "mode_orbit", {"start": {"theta": 1e15}}),
        ("elastic", "normal_modes", {"parameters": {"m": 1e200}}),
        ("elastic", "normal_modes", {"parameters": {"k": 1e160}}),
    ],
    ids=str,
)
def test_values_beyond_double_precision_are_unresolved(model, measure, given):
    assert sweep({"model": model, "measure": [measure]} | given)["status"] == "unresolved"


@pytest.mark.parametrize("measure", [["attractor"], {"branch": {"to": 1}}], ids=str)
def test_an_angle_to_which_a_turn_adds_nothing_ends_the_point(measure):
    study = {"model": "pair", "parameters": {"I": 0.5}, "start": {"theta": 1e17}, "measure": measure}
    assert sweep(study)["status"] == "diverged"


def test_a_result_too_large_for_single_precision_is_unresolved():
    study = {"model": "chain", "axes": {"m": [1, 1e40]}, "start": {"theta": 1}, "measure": ["final_state"]}
    result = sweep(study | {"output": {"precision": "single"}})
    assert list(result["status"]) == ["ok", "unresolved"]
    assert list(np.isnan(result["energy"])) == [False, True]


def test_an_extreme_point_leaves_its_neighbours_alone():
    result = sweep({"model": "pair", "axes": {"k": [2, 1e160]}, "measure": ["steady_states"]})
    assert list(result["status"]) == ["ok", "unresolved"]
    np.testing.assert_array_equal(result["steady_count"], [2, np.nan])


def test_an_elastic_spring_points_along_a_huge_angle():
    row = trace({"model": "elastic", "duration": 0.1, "start": {"theta": 1e22, "r": 1}})[0]
    assert_close([row["x1"], row["y1"]], [float(mpmath.cos(1e22)), float(mpmath.sin(1e22))], 1e-14)


def test_a_very_light_bob_needs_no_more_steps_than_its_frequency_asks():
    """Were the step set by the speed that all the energy could give it, this would pass the limit on steps."""
    study = {
        "model": "elastic",
        "parameters": {"m": [1, 1e-20], "k": [40, 1e-17]},
        "start": {"stretch": [0.1, 0], "swing": 0.01},
        "duration": 10,
        "measure": ["final_state"],
    }
    result = sweep(study)
    assert result["status"] == "ok"
    assert_close(result["y"], sweep(study | {"solver": {"method": "dop853", "step": 0.001}})["y"], 1e-6)


def test_the_pairs_exponent_is_described_without_units():
    described = json.loads(succeed("describe", "lyapunov", "--json").stdout)
    assert '"s-1 or 1"' in json.dumps(described)


UNWINDING = {
    "model": "pair",
    "parameters": {"k": 0.02, "damping": 0.1, "I": 0.1, "Ic": 11},
    "measure": {"attractor": {"max_time": 2000}},
}


def test_an_attractor_is_not_reached_by_steps_that_the_motion_outpaces():
    """The spring winds up at 70 rad in unit time, far faster than the first guess."""
    assert sweep(UNWINDING | {"solver": {"step": 0.1}})["status"] == "unresolved"
    end = solve(pair_rates(UNWINDING["parameters"]), [0, 0, 0, 0], 300).y[:, -1]
    for method in ("rk4", "fastest"):
        assert_close(sweep(UNWINDING | {"solver": {"method": method}})["rest_theta"], end[:2], 1e-3)


def test_an_exponent_is_not_given_where_the_angles_have_no_digits():
    study = {"model": "pair", "start": {"theta": 1e15}, "solver": {"step": 0.01}, "measure": ["lyapunov"]}
    assert sweep(study)["status"] == "diverged"


@pytest.mark.parametrize("k", [1e-15, 1e-11, 1e-8])
def test_a_spring_that_is_still_winding_up_has_no_orbit(k):
    study = {"model": "pair", "parameters": {"I": 0.5, "Ic": 1, "k": k}, "measure": ["attractor"]}
    result = sweep(study)
    assert result["regime"] == "undecided"
    assert np.isnan([result["period"], result["tumbles"], result["floquet_max"]]).all()


def test_a_period_of_a_quarter_of_max_time_is_found():
    """An overdamped pendulum turns in 2 pi damping / sqrt(I^2 - 1)."""
    study = {"model": "pair", "parameters": {"I": 1.0001, "damping": 10, "k": 0.5}, "measure": ["attractor"]}
    assert_close(sweep(study)["period"], 20 * np.pi / np.sqrt(1.0001**2 - 1), 0.1)
