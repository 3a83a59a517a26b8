"""Attractors, basins and branches of typed models and the chain, against closed forms and the pair."""

import numpy as np
import pytest

import typed_models
from program_runs import assert_close, assert_same_values, pendsweep, save, sweep, trace
from typed_models import DRIVEN, PAIR

# In polar coordinates r' = r (mu - r^2), with the angle turning at the rate 2.
HOPF = {
    "coordinates": ["x", "y"],
    "parameters": {"mu": 1},
    "equations": ["x' = (mu - x^2 - y^2) * x - 2 * y", "y' = (mu - x^2 - y^2) * y + 2 * x"],
}
SHORT = {"attractor": {"max_time": 3000}}


def events_of(result):
    return [kind for kind in result["event_kind"] if kind]


def test_a_hopf_cycle_has_the_closed_form_even_from_its_unstable_centre():
    result = sweep({"model": HOPF, "axes": {"mu": [-0.5, 0.04, 1, 9]}, "measure": ["attractor"]})
    mu = result["mu"][1:]
    assert list(result["regime"]) == ["rest", "periodic", "periodic", "periodic"]
    assert_close(result["period"][1:], np.pi, 1e-7)
    assert_close(result["x_amplitude"], [0, *np.sqrt(mu)], 1e-6)
    assert_close(result["attractor_lyapunov"], [-0.5, *(-2 * mu)], 1e-5)


def test_a_branch_ends_where_it_shrinks_to_a_rest():
    result = sweep({"model": HOPF, "start": {"x": 1}, "measure": {"branch": {"vary": "mu", "to": -1}}})
    assert (result["status"], events_of(result)) == ("ok", ["end"])
    assert_close(result["event_value"][0], 0, 1e-6)
    along = np.isfinite(result["branch_value"][0])
    assert_close(result["branch_amplitude"][0, along] ** 2, result["branch_value"][0, along], 1e-6)


def test_the_orbit_of_an_event_is_traced():
    study = {"model": HOPF, "start": {"x": 1}, "measure": {"branch": {"vary": "mu", "to": 4}}}
    rows = trace(study, "--event", 0)
    assert_close(np.hypot(rows["x"], rows["y"]), 2, 1e-6)
    assert_close(rows["time"][-1], np.pi, 1e-7)


def test_the_typed_pair_settles_as_the_built_in_one():
    shared = {"axes": {"I": [0.3, 0.72, 0.8, 1.1, 2], "Ic": [0.03, 0.17]}, "measure": ["attractor"]}
    built_in = sweep(shared | {"model": "pair", "start": {"omega": [2, 0]}})
    typed = sweep(shared | {"model": PAIR, "start": {"p_dot": 2}})
    np.testing.assert_array_equal(typed["regime"], built_in["regime"])
    np.testing.assert_array_equal(typed["p_tumbles"], built_in["tumbles"])
    for name in ("period", "floquet_max"):
        np.testing.assert_allclose(typed[name], built_in[name], rtol=1e-5, atol=1e-6)


def test_the_typed_pair_has_the_branch_events_that_auto_finds():
    options = {"vary": "I", "to": 0, "max_period": 12}
    study = {"model": PAIR, "parameters": {"I": 2, "Ic": 0.01 * np.pi}, "start": {"p_dot": 4, "q_dot": 4}}
    result = sweep(study | {"measure": {"branch": options}})
    assert events_of(result)[0] == "period_doubling"
    assert_close(result["event_value"][0], 0.720953, 1e-6)


def test_the_torsion_law_is_that_of_its_energy():
    model = typed_models.chain(3)
    model["potential"] = model["potential"].split(" + k *")[0] + " + k * a^2 / 2 * ((q2 - q1)^2 + (q3 - q2)^2)"
    shared = {"duration": 5, "solver": {"tolerance": 1e-9}, "measure": ["final_state"]}
    values = model["parameters"] | {"spring": "torsion"}
    built_in = sweep(shared | {"model": "chain", "parameters": values, "start": {"theta": {3: 4}}})
    typed = sweep(shared | {"model": model, "start": {"q3": 4}})
    assert_close([typed[f"q{i}"] for i in (1, 2, 3)], built_in["theta"], 2e-9)
    assert_close(typed["energy"], built_in["energy"], 1e-7)


@pytest.mark.parametrize(
    ("equation", "start"),
    [
        ("x'' + sin(x) = 0", {"x": 1}),
        ("x'' + sin(x) = 0", {"x": 0}),
        ("x'' + sin(x) = 1.5 * cos(t)", {"x": 1}),
        ("x'' + x = 0.1 * cos(t) / 3 - x^3", {"x": 0.1}),
        ("x'' + x' = 0", {"x_dot": 1}),
        ("x'' + x' = 1", {}),
        ("x'' + 1e-4 * (x^2 - 1) * x' + x = 0", {"x": 0.5}),
    ],
)
def test_what_has_no_attractor_in_reach_is_undecided(equation, start):
    model = {"coordinates": ["x"], "equations": [equation]} | (
        {"drive_period": "2 * pi"} if "(t)" in equation else {}
    )
    result = sweep({"model": model, "start": start, "measure": SHORT})
    assert (result["status"], result["regime"]) == ("ok", "undecided")


def test_carry_shows_the_two_branches_of_a_resonance():
    model = DRIVEN | {"parameters": {"damping": 0.1, "A": 0.15, "W": 1}}
    result = sweep({"model": model, "axes": {"W": [0.7, 0.82, 0.9]}, "carry": "W", "measure": ["attractor"]})
    rising, falling = result["phi_amplitude"]
    assert_close(rising[[0, 2]], falling[[0, 2]], 1e-6)
    assert rising[1] < 0.6 < 1.5 < falling[1]


def test_starts_that_run_away_belong_to_no_basin():
    model = {"coordinates": ["x"], "equations": ["x' = x^3 - x"]}
    result = sweep({"model": model, "measure": {"coexistence": {"starts": 200, "box": {"x": [-2, 2]}}}})
    assert (result["status"], result["attractor_count"]) == ("ok", 1)
    assert_close([result["basin_fraction"][0], result["undecided_fraction"]], 0.5, 0.02)


def test_tiles_change_no_bit():
    box = {"phi": ["-pi", "pi"], "phi_dot": [-2, "2 * A"]}
    measures = SHORT | {"coexistence": {"starts": 5, "max_time": 2000, "box": box}}
    study = {"model": DRIVEN, "axes": {"A": {"from": 0.9, "to": 1.5, "count": 19}}, "measure": measures}
    assert_same_values(sweep(study, "--tile-points", 3), sweep(study))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model": {k: v for k, v in DRIVEN.items() if k != "drive_period"}}, "drive_period"),
        ({"measure": {"coexistence": {"box": {"psi": [0, 1]}}}}, "no item of the state"),
        ({"measure": {"coexistence": {"box": {"phi": [1, 0]}}}}, "lower end first"),
        ({"model": {"coordinates": ["x"], "equations": ["x'' + x = sign(1 - abs(x)) * x'"]}}, "jumps"),
        ({"measure": ["coexistence"]}, "'box' is missing"),
        ({"measure": {"branch": {"to": 1}}}, "'vary' is missing"),
        ({"model": "chain", "measure": {"branch": {"vary": "torque4", "to": 1}}}, "no body"),
        ({"model": "chain", "parameters": {"n": 65}}, "up to 64"),
    ],
)
def test_a_faulty_request_is_refused(change, cause, tmp_path):
    process = pendsweep(
        "run", save({"model": DRIVEN, "measure": ["attractor"]} | change, tmp_path), folder=tmp_path
    )
    assert process.returncode == 2
    assert cause in process.stderr


def test_a_parameter_that_does_not_follow_the_branch_draws_a_warning():
    model = HOPF | {"parameters": {"mu": 1, "nu": "2 * mu"}}
    result = sweep({"model": model, "start": {"x": 1}, "measure": {"branch": {"vary": "mu", "to": 1.1}}})
    assert "nu is written in terms of mu" in result.messages


def test_an_even_rotation_has_one_turn_in_its_period():
    model = {"coordinates": ["q"], "angles": ["q"], "parameters": {"w": 1}}
    for equation in ("q'' + q' = w", "q' = w"):
        study = {"model": model | {"equations": [equation]}, "axes": {"w": [0.01, 7, 30, 100, 1000]}}
        result = sweep(study | {"measure": ["attractor"]})
        assert_close(result["period"] * result["w"], 2 * np.pi, 1e-6)


def test_a_brief_pulse_of_the_drive_is_no_rest_at_any_phase():
    model = {"coordinates": ["x"], "parameters": {"p": 0}, "drive_period": "2 * pi"}
    model["equations"] = ["x' = -10 * x + 10 * max(0, cos(t - p) - 0.9)"]
    result = sweep({"model": model, "axes": {"p": [0.6, 1.6, 2.7, 4.2]}, "measure": ["attractor"]})
    assert set(result["regime"]) == {"periodic"}
    assert_close(result["x_mean"], (np.sqrt(0.19) - 0.9 * np.arccos(0.9)) / np.pi, 1e-7)


def test_tori_that_run_opposite_ways_are_two():
    names = ["a", "b", "c"]
    model = {
        "coordinates": names,
        "angles": names,
        "equations": ["a' = -sin(2 * a)", "b' = cos(a)", "c' = sqrt(2)"],
    }
    result = sweep(
        {"model": model, "measure": {"coexistence": {"box": {"a": ["-pi", "pi"]}, "max_time": 5000}}}
    )
    assert result["attractor_count"] == 2
    assert_close(sorted(result["basin_b_rate"][:2]), [-1, 1], 1e-6)


def test_attractors_too_small_to_tell_apart_are_unresolved():
    model = {"coordinates": ["x"], "equations": ["x' = x - x^3 / 1e-14"]}
    assert (
        sweep({"model": model, "measure": {"coexistence": {"box": {"x": [-2e-7, 2e-7]}}}})["status"]
        == "unresolved"
    )


@pytest.mark.parametrize(
    ("equations", "parameter", "start", "to", "last"),
    [
        (["x' = y", "y' = m * y + x - x^2 + x * y"], -0.9, {"x": 1.1}, -0.5, "max_period"),
        (["x' = y - x^3 / 3 + x", "y' = 0.05 * (m - x)"], 0.997, {"x": 1}, 1.1, "end"),
    ],
)
def test_a_homoclinic_or_a_hopf_end_brings_no_false_event(equations, parameter, start, to, last):
    model = {"coordinates": ["x", "y"], "parameters": {"m": parameter}, "equations": equations}
    assert events_of(
        sweep(
            {
                "model": model,
                "start": start,
                "measure": {"branch": {"vary": "m", "to": to, "max_period": 500 if last == "end" else 50}},
            }
        )
    ) == [last]


@pytest.mark.parametrize("method", ["rk4", "split6", "dop853", "fastest"])
def test_a_given_step_reaches_the_attractors_that_local_control_does(method):
    driven = {"model": DRIVEN, "axes": {"A": [0.9, 1.07, 1.35, 1.5]}, "start": {"phi": 0.2}}
    running = {"model": PAIR, "axes": {"I": [0.3, 0.9]}, "parameters": {"Ic": 0.03}, "start": {"p_dot": 4}}
    for study in (driven, running):
        wanted = sweep(study | {"measure": SHORT})
        result = sweep(study | {"measure": SHORT, "solver": {"method": method, "step": 0.03}})
        assert (result.attributes["method"], result.messages) == (method, "")
        assert list(result["regime"]) == list(wanted["regime"])
        np.testing.assert_allclose(result["period"], wanted["period"], rtol=1e-7)


def test_a_step_too_long_for_the_motion_gives_no_attractor():
    study = {"model": PAIR, "axes": {"I": [1, 100]}, "solver": {"step": 0.05}, "measure": SHORT}
    assert list(sweep(study)["status"]) == ["ok", "unresolved"]


def test_the_map_does_not_claim_a_method_that_was_not_used():
    result = sweep({"model": "pair", "solver": {"method": "split6"}, "measure": ["attractor"]})
    assert (result.attributes["method"], result.attributes["control"]) == ("fastest", "local")
    assert "method has no effect without a step" in result.messages


@pytest.mark.parametrize(
    ("drive", "frequency"), [(1.9396984924623115, 0.785929648241206), (1.736180904522613, 0.44221105527638194)]
)
def test_a_slow_approach_beside_a_bifurcation_is_no_torus(drive, frequency):
    """The mean rate is locked to the drive, and damping shrinks every area, so no closed curve can last."""
    study = {"model": DRIVEN, "parameters": {"A": drive, "W": frequency}, "start": {"phi": 0.2}}
    assert sweep(study | {"measure": ["attractor"]})["regime"] in ("periodic", "undecided")


def test_a_branch_may_leave_equal_dampings_behind():
    model = {
        "coordinates": ["x", "y"],
        "parameters": {"c": 0.2},
        "equations": ["x'' + 0.2 * x' + x = cos(2 * t)", "y'' + c * y' + y = cos(2 * t)"],
        "drive_period": "pi",
    }
    result = sweep({"model": model, "measure": {"branch": {"vary": "c", "to": 30, "of": "y"}}})
    assert (result["status"], events_of(result)) == ("ok", ["end"])
    along = np.isfinite(result["branch_value"][0])
    assert_close(
        result["branch_amplitude"][0, along], 1 / np.hypot(3, 2 * result["branch_value"][0, along]), 1e-7
    )
