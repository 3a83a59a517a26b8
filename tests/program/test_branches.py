"""Continuation of periodic orbits: its agreement with time integration, and how it ends."""

import numpy as np
import pytest

from program_runs import assert_close, pendsweep, save, sweep
from scipy_models import pair_rates, solve, with_tangent
from typed_models import PAIR

BASE = {"I": 0.9, "Ic": 0.03, "k": 0.1, "damping": 0.5}


def branch(parameters=None, start=None, **options):
    study = {"model": "pair", "parameters": BASE | (parameters or {}), "start": start or {"omega": 4}}
    return sweep(study | {"measure": {"branch": options}})


def kinds(result):
    return list(filter(None, result["event_kind"]))


@pytest.mark.parametrize(("vary", "to"), [("I", 0.73), ("I", 3), ("Ic", -0.2), ("k", 0.6), ("damping", 0.2)])
def test_stable_parts_agree_with_the_attractor(vary, to):
    result = branch(vary=vary, to=to)
    assert kinds(result)[-1] == "end"
    assert_close(result["event_value"][len(kinds(result)) - 1], to, 1e-9)
    stable = np.cumprod(result["branch_stable"][0] == 1).astype(bool)
    assert stable.sum() > 2
    fixed = {key: value for key, value in BASE.items() if key != vary}
    study = {"model": "pair", "axes": {vary: list(result["branch_value"][0, stable])}, "parameters": fixed}
    settled = sweep(study | {"start": {"omega": 4}, "carry": vary, "measure": ["attractor"]})
    assert_close(result["branch_period"][0, stable], settled["period"][0], 1e-6)
    assert_close(result["branch_floquet_max"][0, stable], settled["floquet_max"][0], 1e-4)


@pytest.mark.parametrize(
    ("parameters", "vary", "to"),
    [
        ({"Ic": 0.21}, "I", 0),
        ({"k": 0.3, "Ic": 0.5, "damping": 0.7, "I": 2}, "I", 0),
        ({"I": 0.7, "damping": 0.3}, "damping", 1),
        ({"I": 0.71, "Ic": 0.2}, "Ic", 0),
        ({"I": 0.7, "k": 0.5}, "k", 0.02),
    ],
    ids=str,
)
def test_events_have_their_multiplier(parameters, vary, to):
    """With D = exp(-damping T), the monodromy's trace is 2 (1 + D) at a fold and 0 at a doubling."""
    result = branch(parameters, vary=vary, to=to, max_period=14)
    events = np.flatnonzero(np.isin(result["event_kind"], ["fold", "period_doubling"]))
    assert events.size
    for event in events:
        at = BASE | parameters | {vary: result["event_value"][event]}
        state = np.concatenate([result["event_theta"][event], result["event_omega"][event]])
        period = result["event_period"][event]
        ends = np.array([solve(with_tangent(pair_rates(at)), [*state, *u], period).y[:, -1] for u in np.eye(4)])
        assert_close(
            ends[0, :4] - state, 2 * np.pi * result["event_tumbles"][event] * np.array([1, 1, 0, 0]), 1e-5
        )
        wanted = 2 * (1 + np.exp(-at["damping"] * period)) if result["event_kind"][event] == "fold" else 0
        assert_close(np.trace(ends[:, 4:]), wanted, 1e-3)


def test_reflected_branch_has_reflected_events():
    forwards = branch(to=0, doublings=1)
    backwards = branch({"I": -0.9, "Ic": -0.03}, {"omega": -4}, to=0, doublings=1)
    count = len(kinds(forwards))
    assert count > 2
    assert kinds(backwards) == kinds(forwards)
    assert_close(backwards["event_value"][:count], -forwards["event_value"][:count], 1e-6)
    assert_close(backwards["event_tumbles"][:count], -forwards["event_tumbles"][:count], 0)


def test_a_start_that_comes_to_rest_has_no_orbit():
    result = branch({"I": 0.2}, to=1)
    assert result["status"] == "no_orbit"
    assert np.isnan(result["branch_period"]).all()


def test_a_guess_where_no_orbit_exists():
    assert branch({"I": 0}, to=1, guess_period=5, guess_tumbles=1)["status"] == "no_orbit"


def test_a_branch_out_of_steps_is_truncated_and_keeps_them():
    result = branch(to=0, max_steps=5)
    assert result["status"] == "truncated"
    assert (np.diff(result["branch_value"][0]) < 0).all()


def test_a_doubled_branch_that_is_born_beside_a_fold_is_followed():
    """Both of its turns lie beside the parent's homoclinic orbit, so it ends at the parent's torque."""
    result = branch({"I": 2, "damping": 0.3, "Ic": "0.3 * k * pi"}, to=0, doublings=1)
    assert result["status"] == "ok"
    ends = result["event_kind"] == "max_period"
    assert list(result["event_branch"][ends]) == [0, 1, 2]
    assert_close(result["event_value"][ends][2], result["event_value"][ends][0], 1e-8)


RETURN_CURRENT = 0.0127320803  # of one pendulum at damping 0.01, from tests/reference/single_homoclinic.csv


@pytest.mark.parametrize("difference", [0, 0.1])
def test_a_stiff_spring_leaves_room_for_the_return_current(difference):
    result = branch({"I": 0.2, "Ic": difference, "k": 100, "damping": 0.01}, {"omega": 20}, to=0)
    assert result["status"] == "ok"
    assert kinds(result) == ["max_period"]
    assert_close(result["event_value"][0], RETURN_CURRENT, 2e-9)


def typed_branch(parameters, speed, **options):
    study = {"model": PAIR, "parameters": BASE | parameters, "start": {"p_dot": speed, "q_dot": speed}}
    return sweep(study | {"measure": {"branch": {"vary": "I", "to": 0} | options}})


def test_a_typed_stiff_spring_has_no_false_events_beside_its_homoclinic_orbit():
    result = typed_branch({"I": 0.02, "Ic": 0, "k": 100, "damping": 0.01}, 3)
    assert result["status"] == "ok"
    assert kinds(result) == ["max_period"]
    assert_close(result["event_value"][0], RETURN_CURRENT, 2e-9)


def test_a_typed_fold_beside_a_doubling_is_that_of_the_built_in_pair():
    parameters = {"I": 2, "damping": 0.3, "Ic": 0.03 * np.pi}
    typed, built_in = typed_branch(parameters, 4), branch(parameters, to=0)
    assert kinds(typed) == kinds(built_in) == ["period_doubling", "period_doubling", "fold", "max_period"]
    assert_close(typed["event_value"][:4], built_in["event_value"][:4], 1e-7)


def test_steps_do_not_fall_in_with_the_swing_of_a_stiff_spring():
    """SciPy has the sum of two multipliers at -1.03 for the period 29.5, beyond a doubling."""
    result = branch({"I": 1.2, "Ic": 0.3, "k": 5}, {"omega": 2}, to=0, max_period=31)
    doublings = result["event_period"][result["event_kind"] == "period_doubling"]
    assert ((doublings > 29.3) & (doublings < 29.5)).any()
    assert ((doublings > 29.5) & (doublings < 29.7)).any()


TURNING = {"model": "chain", "parameters": {"n": 2, "damping": 3, "torque": 60}, "start": {"omega": 15}}


@pytest.mark.parametrize("rods", [{}, {"length": 3}], ids=str)
def test_rods_follow_the_spring_only_if_their_length_is_left_out(rods):
    """The two turn as one pendulum, whose period scipy finds."""
    study = TURNING | {"parameters": TURNING["parameters"] | rods}
    result = sweep(study | {"measure": {"branch": {"vary": "a", "to": 1.7}}})
    length, period = rods.get("length", 3.4), result["event_period"][kinds(result).index("end")]

    def rates(x):
        return [x[1], (60 - 3 * x[1]) / length**2 - 9.80665 / length * np.sin(x[0])]

    settled = solve(rates, [0, 20], 120).y[:, -1]
    assert_close(solve(rates, settled, period).y[:, -1] - settled, [2 * np.pi, 0], 1e-6)


def test_a_branch_that_would_pass_the_rods_end_is_refused(tmp_path):
    study = TURNING | {"parameters": TURNING["parameters"] | {"length": 3}}
    done = pendsweep("run", save(study | {"measure": {"branch": {"vary": "a", "to": 3.5}}}, tmp_path))
    assert done.returncode == 2
    assert "beyond the end of rod 1" in done.stderr
