"""Typed models against the built-in ones and closed forms, and through every command."""

import json

import numpy as np
import pytest

import typed_models
from program_runs import METHODS, Map, assert_close, assert_same_values, save, succeed, sweep, trace
from typed_models import DRIVEN, ELASTIC, OSCILLATOR, PAIR

FINE = {"method": "fastest", "tolerance": 1e-10}
DRIVEN_STUDY = {
    "model": DRIVEN,
    "axes": {"A": {"from": 0.1, "to": 0.9, "count": 70}},
    "start": {"phi": 0.2},
    "duration": 20,
    "measure": {"final_state": None, "linear_error": None, "statistics": {"of": {"speed": "abs(phi')"}}},
}


@pytest.mark.parametrize("method", METHODS)
def test_the_typed_chain_agrees_with_the_built_in_one(method):
    shared = {
        "axes": {"amplitude": [0.1, 0.6, 1.2]},
        "duration": 10,
        "solver": {"method": method, "tolerance": 1e-9},
        "measure": ["final_state", "linear_error", "normal_modes"],
    }
    values = {"m": 1, "a": 1.5, "k": 3, "g": 9.81, "damping": 0.4}
    built_in = sweep(shared | {"model": "chain", "parameters": values, "start": {"theta": {3: "amplitude"}}})
    typed = sweep(shared | {"model": typed_models.chain(3), "parameters": values, "start": {"q3": "amplitude"}})
    assert_close([typed[f"q{i}"] for i in (1, 2, 3)], built_in["theta"], 2e-9)
    assert_close([typed[f"q{i}_dot"] for i in (1, 2, 3)], built_in["omega"], 2e-9)
    for name in ("energy", "err_max", "err_rms", "err_scale", "mode_frequency"):
        assert_close(typed[name], built_in[name], 1e-7, name)


def test_the_typed_pair_agrees_with_the_built_in_one():
    shared = {
        "axes": {"I": [0.3, 1.2, 2]},
        "parameters": {"damping": 0.4, "k": 0.2, "Ic": 0.25},
        "duration": 50,
        "solver": FINE,
        "measure": {"final_state": None, "lyapunov": {"exponents": 4}},
    }
    built_in, typed = sweep(shared | {"model": "pair"}), sweep(shared | {"model": PAIR})
    assert_close([typed["p"], typed["q"]], built_in["theta"], 2e-10)
    assert_close(typed["lyapunov_spectrum"], built_in["lyapunov_spectrum"], 1e-7)
    assert_close(typed["lyapunov_spectrum"].sum(axis=0), -2 * 0.4, 1e-7)  # Liouville's theorem


def test_the_elastic_pendulum_typed_in_polar_coordinates_agrees_with_the_built_in_one():
    shared = {"axes": {"swing": [0.1, 0.5]}, "duration": 5, "solver": FINE, "measure": ["final_state"]}
    values = {"m": [1, 0.7], "rod_mass": [0.2, 0.3], "k": [60, 45], "l": [1, 0.8], "g": 9.81}
    start = {"r": [1.4, 1], "theta": ["swing - pi / 2", "-swing - pi / 2"]}
    built_in = sweep(shared | {"model": "elastic", "parameters": values, "start": start})
    polar_start = {f"{name}{body}": start[name][body - 1] for name in start for body in (1, 2)}
    typed = sweep(shared | {"model": ELASTIC, "start": polar_start})
    for name in ("r", "theta"):
        assert_close([typed[f"{name}1"], typed[f"{name}2"]], built_in[name], 1e-9, name)
    assert_close(typed["energy"], built_in["energy"], 1e-8)


def test_the_longest_chain_has_the_modes_of_the_closed_form():
    result = sweep({"model": typed_models.chain(32), "measure": ["normal_modes"]})
    squares = 9.81 / 3 + 3 * np.sin(np.arange(32) * np.pi / 64) ** 2
    assert_close(result["mode_frequency"], np.sqrt(squares), 1e-12)


def test_a_rigid_fivefold_pendulum_keeps_its_energy():
    study = {"model": typed_models.rigid_pendulum(5), "start": {"q1": 0.5}, "duration": 2, "solver": FINE}
    result = sweep(study | {"measure": ["final_state"]})
    assert_close(result["energy"], -9.81 * (5 * np.cos(0.5) + 10), 1e-8)


def test_a_singular_mass_matrix_diverges_at_that_point_alone():
    model = {"coordinates": ["x"], "parameters": {"m": 1}, "equations": ["m * x'' = -x"]}
    study = {"model": model, "axes": {"m": [0, 1]}, "start": {"x": 1}, "duration": 1}
    result = sweep(study | {"measure": ["final_state"]})
    assert list(result["status"]) == ["diverged", "ok"]
    assert_close(result["x"][1], np.cos(1), 1e-6)


def test_a_let_that_doubles_sixty_times_is_computed_once_for_each():
    doubling = {"u0": "x"} | {f"u{i}": f"sin(u{i - 1}) / 2 + u{i - 1} / 2" for i in range(1, 61)}
    model = {"coordinates": ["x", "y"], "let": doubling, "equations": ["x' = 0", "y' = u60"]}
    wanted = 1.0
    for _ in range(60):
        wanted = np.sin(wanted) / 2 + wanted / 2
    result = sweep({"model": model, "start": {"x": 1}, "duration": 1, "measure": ["final_state"]})
    assert_close(result["y"], wanted, 1e-12)


def test_carry_starts_each_point_where_the_last_ended():
    study = {"model": OSCILLATOR, "axes": {"w": [1, 2]}, "carry": "w", "start": {"x": 1}, "duration": 1}
    result = sweep(study | {"solver": FINE, "measure": ["final_state"]})
    assert_close(result["x"][0], [np.cos(1), np.cos(1) * np.cos(2) - np.sin(1) * np.sin(2) / 2], 1e-9)


def test_verify_shows_the_error_of_a_coarse_step():
    study = {"model": OSCILLATOR, "start": {"x": 1}, "duration": 10, "measure": ["final_state"]}
    result = sweep(study | {"solver": {"method": "rk4", "step": 0.1, "verify": True}})
    error = max(abs(result["x"] - np.cos(10)), abs(result["x_dot"] + np.sin(10)))
    assert result["step_error"] == pytest.approx(error * 15 / 16, rel=0.02)


def test_tiles_and_shards_change_no_bit(tmp_path):
    whole = sweep(DRIVEN_STUDY, folder=tmp_path)
    for shard in ("0/2", "1/2"):
        succeed("run", "study.yaml", "--shard", shard, "--tile-points", 7, folder=tmp_path)
    succeed("merge", "-o", "merged.nc", "study.0-of-2.nc", "study.1-of-2.nc", folder=tmp_path)
    assert_same_values(Map(tmp_path / "merged.nc"), whole)


def test_a_map_embeds_its_model_file_and_is_traced_without_it(tmp_path):
    (tmp_path / "model.yaml").write_text(json.dumps(DRIVEN))
    result = sweep(DRIVEN_STUDY | {"model": {"file": "model.yaml"}}, folder=tmp_path)
    (tmp_path / "model.yaml").unlink()
    rows = trace(tmp_path / "study.nc", "--at", "A=0.9")
    assert (rows["phi"][-1], rows["phi_dot"][-1]) == (result["phi"][-1], result["phi_dot"][-1])
    assert_close(rows["phi_diff"], rows["phi"] - rows["phi_lin"], 1e-15)


def test_a_trace_replaces_an_earlier_trace(tmp_path):
    path = save(DRIVEN_STUDY, tmp_path)
    for drive in (0.1, 0.9):
        succeed("trace", path, "--at", f"A={drive}", "-o", tmp_path / "motion.nc")
    assert np.abs(Map(tmp_path / "motion.nc")["phi"]).max() > 1


def test_describe_prints_the_equations_as_understood(tmp_path):
    printed = succeed("describe", save(DRIVEN_STUDY, tmp_path)).stdout
    assert "phi'' = A * cos(W * t) - (damping * phi' + sin(phi))" in printed


def test_an_axis_may_act_through_the_default_of_another_parameter():
    model = OSCILLATOR | {"parameters": {"f": 1, "w": "2 * pi * f"}}
    result = sweep({"model": model, "axes": {"f": [1, 2]}, "measure": ["normal_modes"]})
    assert_close(result["mode_frequency"][0], [2 * np.pi, 4 * np.pi], 1e-12)
    assert not result.messages


@pytest.mark.parametrize(
    ("equations", "start"),
    [
        (["a'' = -2 * sin(a) + b", "b'' = a - 2 * sin(b)"], {"a": 0.1}),
        (["a'' = -sin(a)", "b'' = 0.9 * a - sin(b)"], {"a": 0.1}),
        (["a'' = -sin(a) + 1.1 * b", "b'' = 1.1 * a - sin(b)"], {"a": 0.1}),
        (["a'' = -sin(a) + 0.1 * a'", "b'' = -sin(b) + 0.1 * b'"], {"a": 0.1}),
        (["a'' = -sin(a) + 0.1 * a'", "b'' = -sin(b) - 0.1 * b'"], {"a": 0.1}),
        (["a'' = -sin(a) + 0.2", "b'' = -sin(b)"], {"a": 0.1}),
        (["a'' = -sin(a)", "b'' = -sin(b)"], {"a": 0.1, "b_dot": 0.2}),
    ],
    ids=["bounded", "one-way", "unstable", "pumped", "half-pumped", "pushed", "thrown"],
)
def test_the_scale_of_the_error_is_the_start_only_where_nothing_grows(equations, start):
    study = {"model": {"coordinates": ["a", "b"], "equations": equations}, "start": start, "duration": 10}
    rows = trace(study, "--every", 0.001)
    wanted = max(np.abs(rows["a_lin"]).max(), np.abs(rows["b_lin"]).max())
    assert_close(sweep(study | {"measure": ["linear_error"]})["err_scale"], wanted, 1e-6)
