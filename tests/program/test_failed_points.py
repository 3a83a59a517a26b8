"""A point that fails is data: it gets a status and fill values, and the run goes on."""

import json

import numpy as np
import pytest

from program_runs import assert_close, succeed, sweep
from scipy_models import PLAIN_ELASTIC, elastic_rates, solve

RELEASE = {"model": "chain", "start": {"theta": [0, 0, 0.3]}, "measure": ["final_state", "linear_error"]}


@pytest.mark.parametrize(
    ("study", "variable"),
    [
        (RELEASE | {"parameters": {"m": "p"}}, "theta"),
        (RELEASE | {"parameters": {"k": "p"}}, "err_max"),
        (RELEASE | {"duration": "p"}, "theta"),
        (RELEASE | {"start": {"theta": "sqrt(p)"}}, "theta"),
        (RELEASE | {"solver": {"step": "p / 100"}}, "theta"),
        (RELEASE | {"measure": {"linear_error": {"tol_abs": "p"}}}, "err_max"),
        ({"model": "pair", "parameters": {"damping": "p + 1"}, "measure": ["attractor"]}, "mean_omega"),
        ({"model": "pair", "parameters": {"k": "p"}, "measure": ["steady_states"]}, "steady_count"),
        ({"model": "elastic", "parameters": {"m": ["p + 1", 1]}, "measure": ["final_state"]}, "x"),
    ],
)
def test_axis_out_of_range_gives_an_invalid_point(study, variable):
    result = sweep(study | {"axes": {"p": [-1, 1]}})
    assert list(result["status"]) == ["invalid", "ok"]
    assert np.isnan(result[variable][..., 0]).all()
    assert np.isfinite(result[variable][..., 1]).all()


def test_failed_points_are_counted(tmp_path):
    sweep(RELEASE | {"axes": {"m": [-2, -1, 1]}}, folder=tmp_path)
    status = json.loads(succeed("status", tmp_path / "study.nc", "--json").stdout)
    assert [status[key] for key in ("points", "done", "failed", "complete")] == [3, 3, 2, True]
    assert "2 failed" in succeed("run", "study.yaml", "-o", "again.nc", folder=tmp_path).stderr


@pytest.mark.parametrize("law", ["linear", "vector"])
def test_unstable_step_is_warned_about_and_diverges(law):
    result = sweep(RELEASE | {"axes": {"k": [1, 1e5]}, "parameters": {"spring": law}, "solver": {"step": 0.05}})
    assert "warning" in result.messages
    assert "step" in result.messages
    assert list(result["status"]) == ["ok", "diverged"]
    assert list(np.isnan(result["err_max"])) == [False, True]


def test_fine_step_draws_no_warning():
    assert sweep(RELEASE | {"solver": {"step": 0.002}}).messages == ""


def test_chaos_is_unconverged_but_keeps_what_was_decided_early():
    study = RELEASE | {"axes": {"A": [0.1, 3]}, "start": {"theta": ["A", 0, "-0.9 * A"], "omega": [0, "A", 0]}}
    long, short = (sweep(study | {"duration": time, "solver": {"method": "fastest"}}) for time in (400, 5))
    assert list(long["status"]) == ["ok", "unconverged"]
    assert np.isnan(long["theta"][:, 1]).all()
    assert np.isnan(long["err_max"][1])
    assert_close(long["t_valid_abs"][1], short["t_valid_abs"][1], 1e-4)


@pytest.mark.parametrize("solver", [{"step": 0.005}, {"tolerance": 1e-6}, {"method": "fastest"}], ids=str)
def test_a_spring_near_zero_length_is_flagged_or_right(solver):
    """The upper bob is thrown at the pivot, and misses it by less and less."""
    misses = [1e-7, 1e-4, 1e-3, 1e-2, 1]
    study = {"model": "elastic", "axes": {"miss": misses}, "duration": 0.5, "solver": solver}
    study["start"] = {"r": [1, 2], "theta": "-pi / 2", "r_dot": [-8, 0], "omega": ["5 * miss", 0]}
    result = sweep(study | {"measure": ["final_state"]})
    assert result["status"][-1] == "ok"
    if "step" in solver:
        assert result["status"][0] == "unresolved"
    for index, miss in enumerate(misses):
        if result["status"][index] == "ok":
            end = solve(elastic_rates(PLAIN_ELASTIC), [0, -1, 0, -3, 5 * miss, 8, 5 * miss, 8], 0.5).y[:4, -1]
            got = [result["x"][:, index], result["y"][:, index]]
            assert_close(got, end.reshape(2, 2).T, 1e-4 if "step" in solver else 1e-6)
        else:
            assert result["status"][index] in ("unresolved", "unconverged")
            assert np.isnan(result["x"][:, index]).all()


def test_values_that_do_not_exist_are_fill():
    study = {"model": "chain", "axes": {"A": [0, 0.3]}, "parameters": {"k": 0}, "start": {"theta": [0, 0, "A"]}}
    result = sweep(study | {"measure": ["linear_error", "transfer"]})
    assert list(result["status"]) == ["ok", "ok"]
    assert list(result["transfer_status"]) == ["undefined", "none"]
    assert np.isnan(result["t_transfer"]).all()
    assert list(np.isnan(result["err_rel"])) == list(np.isnan(result["share_max"])) == [True, False]


def test_shares_are_undefined_over_the_top():
    assert (
        sweep(RELEASE | {"start": {"omega": [0, 0, 6]}, "measure": ["transfer"]})["transfer_status"]
        == "undefined"
    )


@pytest.mark.parametrize("parameters", [{"torque": 1}, {"spring": "linear"}], ids=str)
def test_no_critical_amplitude(parameters):
    result = sweep({"model": "chain", "parameters": parameters, "measure": ["critical_amplitude"]})
    assert np.isnan(result["critical_amplitude"])


def test_a_long_list_is_cut_and_other_measures_keep_their_values():
    study = {"model": "pair", "parameters": {"I": 0.5, "Ic": "0.1 * k * pi"}}
    result = sweep(study | {"measure": {"steady_states": {"max_states": 3}, "attractor": None}})
    assert (result["status"], result["steady_count"], result["regime"]) == ("truncated", 8, "rest")
    assert np.isfinite(result["steady_theta1"]).all()


def test_no_point_runs_past_max_time():
    study = {"model": "pair", "axes": {"limit": [0.5, 5, 20]}, "parameters": {"I": 0.7, "damping": 0.01}}
    result = sweep(study | {"measure": {"attractor": {"max_time": "limit"}}})
    assert (result["t_settle"] <= result["limit"]).all()
    assert result["regime"][0] == "undecided"
    assert np.isnan(result["period"][0])


def test_a_motion_that_dies_out_has_no_transfer():
    """Drag damps every mode alike, so a swing that is negligible at first stays so."""
    study = {"model": "elastic", "parameters": {"drag_linear": 1}, "start": {"stretch": 0.3, "swing": 0.001}}
    result = sweep(study | {"measure": ["transfer"]})
    assert result["transfer_status"] == "none"
    assert result["share_max"] < 0.01


def test_option_out_of_range_spares_the_other_measures():
    measures = {"final_state": None, "transfer": {"gain": "p"}}
    result = sweep(RELEASE | {"axes": {"p": [-1, 0.1]}, "measure": measures})
    assert list(result["status"]) == ["invalid", "ok"]
    assert np.isnan(result["share_max"][0])
    assert result["energy"][0] == result["energy"][1]
