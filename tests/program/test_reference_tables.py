"""The pair's steady states, orbits and bifurcations against tables computed with AUTO and SciPy."""

import numpy as np
import pytest

from program_runs import assert_close, sweep
from reference_cases import grouped, table

STEADY = grouped(table("pair_equilibria"), "case")
ORBITS = table("pair_orbits")
BIFURCATIONS = table("pair_bifurcations")
STEADY_FOLDS = grouped([row for row in BIFURCATIONS if row["kind"] == "steady_fold"], "k", "Ic")
ORBIT_EVENTS = [row for row in BIFURCATIONS if row["kind"] != "steady_fold"]
MAIN_BRANCHES = grouped(
    [row for row in ORBIT_EVENTS if row["branch"] in ("1a", "2a", "2b")], "k", "damping", "Ic"
)
HOMOCLINIC = [row for row in table("single_homoclinic") if row["kind"] == "homoclinic"]


def label(row):
    return row["case"]


def study_at(row, measure):
    study = {"model": "pair", "parameters": {key: row[key] for key in ("I", "Ic", "k", "damping")}}
    if "v1" in row:
        study["start"] = {"theta": [row["phi1"], row["phi2"]], "omega": [row["v1"], row["v2"]]}
    return study | {"measure": measure}


def branch_through(row, **options):
    guess = {"guess_period": row["period"], "guess_tumbles": int(row["tumbles"])}
    return sweep(study_at(row, {"branch": guess | options}))


def has_event(result, row):
    kind = "max_period" if row["kind"] == "T50" else row["kind"]
    return np.any(
        (result["event_kind"] == kind)
        & (result["event_tumbles"] == row["tumbles"])
        & (abs(result["event_value"] - row["I"]) <= 1e-6)
        & (abs(result["event_period"] - row["period"]) <= 1e-3)
    )


@pytest.mark.parametrize("rows", STEADY.values(), ids=lambda rows: label(rows[0]))
def test_steady_states(rows):
    first = rows[0]
    result = sweep(study_at(first, {"steady_states": {"max_states": 80}}))
    counts = [result[name] for name in ("steady_count", "stable_count", "shilnikov_count")]
    assert counts == [first["count"], first["count_stable"], first["count_shilnikov"]]
    count = int(first["count"])
    assert np.isnan(result["steady_theta1"][count:]).all()
    assert (np.diff(result["steady_theta1"][:count]) >= 0).all()
    for row in rows[:count]:
        kind = "stable" if row["stable"] else "shilnikov" if row["shilnikov"] else "unstable"
        gaps = np.hypot(result["steady_theta1"] - row["phi1"], result["steady_theta2"] - row["phi2"])
        assert list(result["steady_kind"][gaps < 1e-8]) == [kind]


@pytest.mark.parametrize("rows", STEADY_FOLDS.values(), ids=lambda rows: label(rows[0]))
def test_steady_folds(rows):
    parameters = {"k": rows[0]["k"], "Ic": rows[0]["Ic"]}
    result = sweep({"model": "pair", "parameters": parameters, "measure": ["steady_folds"]})
    assert result["fold_count"] == len(rows)
    assert_close(result["fold_I"][: len(rows)], sorted(row["I"] for row in rows), 1e-9)


@pytest.mark.parametrize("row", [row for row in ORBITS if row["given"] == "I"], ids=label)
def test_orbit_at_a_given_torque(row):
    result = branch_through(row, to=0, max_steps=2, max_period=200)
    assert result["branch_value"][0, 0] == row["I"]
    assert result["branch_tumbles"][0] == row["tumbles"]
    assert result["branch_stable"][0, 0] == row["stable"]
    assert_close(result["branch_period"][0, 0], row["period"], 1e-6)
    assert result["branch_floquet_max"][0, 0] == pytest.approx(max(row["abs_mu1"], row["abs_mu3"]), rel=1e-4)


@pytest.mark.parametrize("row", [row for row in ORBITS if row["stable"] and row["given"] == "I"], ids=label)
def test_stable_orbit_is_an_attractor(row):
    result = sweep(study_at(row, ["attractor"]))
    assert (result["regime"], result["tumbles"]) == ("periodic", row["tumbles"])
    assert_close(result["period"], row["period"], 1e-6)
    assert_close(result["floquet_max"], max(row["abs_mu1"], row["abs_mu3"]), 1e-4)
    for statistic in ("min", "mean", "max"):
        assert_close(result[f"separation_{statistic}"], row[f"sep_{statistic}"], 2e-5, statistic)


@pytest.mark.parametrize("row", [row for row in ORBITS if row["given"] != "I"], ids=label)
def test_orbit_of_a_given_period(row):
    """Next to a homoclinic orbit the torque hardly fixes the period, but the period fixes the torque."""
    result = branch_through(row, to=0, max_steps=2, max_period=200)
    assert result["branch_tumbles"][0] == row["tumbles"]
    assert_close(result["branch_value"][0, 0], row["I"], 1e-6)
    assert_close(result["branch_period"][0, 0], row["period"], 1e-2)


@pytest.mark.parametrize("rows", MAIN_BRANCHES.values(), ids=lambda rows: label(rows[0]))
def test_bifurcations_of_the_branch_from_high_torque(rows):
    parameters = {key: rows[0][key] for key in ("k", "damping", "Ic")} | {"I": 2}
    measure = {"branch": {"to": 0, "doublings": 1}}
    result = sweep({"model": "pair", "parameters": parameters, "start": {"omega": 4}, "measure": measure})
    assert [label(row) for row in rows if not has_event(result, row)] == []
    assert result["status"] == "ok"


@pytest.mark.parametrize("row", HOMOCLINIC, ids=lambda row: str(row["damping"]))
def test_homoclinic_torque_of_one_pendulum(row):
    """At Ic = 0 a stiffly coupled pair runs as one pendulum, whose long orbits near the homoclinic one."""
    parameters = {"I": 1.5, "k": 1, "damping": row["damping"]}
    measure = {"branch": {"to": 0, "max_period": 600 if row["damping"] > 1 else 100}}
    start = {"omega": "I / damping"}
    result = sweep({"model": "pair", "parameters": parameters, "start": start, "measure": measure})
    assert_close(result["event_value"][result["event_kind"] == "max_period"], [row["I_h"]], 1e-6)


def test_bifurcations_of_a_detached_branch():
    """From its first period doubling, the two directions together meet every listed event."""
    rows = [row for row in ORBIT_EVENTS if row["branch"] == "1b"]
    halves = [branch_through(rows[0], to=to) for to in (0, 2)]
    assert [label(row) for row in rows[1:] if not any(has_event(half, row) for half in halves)] == []
