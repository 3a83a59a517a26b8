"""Continuation of periodic orbits: its agreement with time integration, and how it ends."""

import numpy as np
import pytest

from program_runs import assert_close, sweep
from scipy_models import pair_rates, solve, with_tangent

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
