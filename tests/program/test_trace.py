"""`pendsweep trace` follows the very trajectory that a map measured."""

import numpy as np
import pytest

from program_runs import Map, assert_close, bodies, pendsweep, succeed, sweep, trace
from scipy_models import PUBLISHED, chain_rates, solve

CHAIN = {
    "model": "chain",
    "axes": {"A": {"values": [18, 45], "units": "deg"}},
    "start": {"theta": [0, 0, "A"]},
    "measure": ["final_state", "linear_error"],
}
PAIR = {"model": "pair", "axes": {"A": [1, 45]}, "parameters": {"I": "A / 40"}, "start": {"omega": [2, 0]}}
ELASTIC = {"model": "elastic", "axes": {"A": [1, 45]}, "start": {"swing": "A / 100"}, "duration": 7.77}


@pytest.mark.parametrize("solver", [{"step": 0.003}, {}, {"method": "fastest"}], ids=str)
@pytest.mark.parametrize("study", [CHAIN, PAIR, ELASTIC], ids=lambda study: study["model"])
def test_last_row_is_the_final_state_of_the_map(study, solver, tmp_path):
    result = sweep({"measure": ["final_state"], "solver": solver} | study, folder=tmp_path)
    for source in ("study.yaml", "study.nc"):
        table = trace(tmp_path / source, "--at", "A=45", "--every", 3)
        for name in ("theta", "omega"):
            assert_close(bodies(table, name, len(result[name]))[:, -1], result[name][:, 1], 0, name)
        assert table["energy"][-1] == result["energy"][1]


@pytest.mark.parametrize(
    ("options", "law", "suffix"), [([], "linear", "lin"), (["--compare", "real"], "real", "real")]
)
def test_model_beside_it(options, law, suffix):
    table = trace(CHAIN, "--at", "A=45", *options)
    assert_close(table["time"], np.arange(201) / 10, 1e-12)
    rates = chain_rates(PUBLISHED | {"spring": law})
    other = solve(rates, [0, 0, np.pi / 4, 0, 0, 0], 20, dense_output=True).sol(table["time"])
    for body in (1, 2, 3):
        assert_close(table[f"theta{body}_{suffix}"], other[body - 1], 1e-6)
        assert_close(table[f"theta{body}_diff"], table[f"theta{body}"] - other[body - 1], 1e-6)


def test_energy_of_each_body():
    table = trace(CHAIN, "--at", "A=45")
    theta, omega = bodies(table, "theta", 3), bodies(table, "omega", 3)
    own = 4.5 * omega**2 + 3 * 9.80665 * (1 - np.cos(theta))
    assert_close(bodies(table, "energy", 3), own, 1e-12)
    springs = 3.25 * 1.5**2 * (1 - np.cos(np.diff(theta, axis=0)))
    assert_close(table["energy"], own.sum(axis=0) + springs.sum(axis=0), 1e-12)


def test_netcdf_holds_what_csv_does(tmp_path):
    sweep(CHAIN, folder=tmp_path)
    succeed("trace", "study.nc", "--at", "A=18", "-o", "trace.nc", folder=tmp_path)
    table, stored = trace(CHAIN, "--at", "A=18"), Map(tmp_path / "trace.nc")
    for name in table.dtype.names:
        assert_close(stored[name], table[name], 0, name)


def test_set_and_a_study_without_measures():
    table = trace("model: pair", "--set", "start.theta=[0.5, 0.25]", "--set", "duration=1")
    assert (len(table), table["theta1"][0], table["theta2"][0]) == (11, 0.5, 0.25)


@pytest.mark.parametrize("direction", [0, 1])
def test_carried_point(direction, tmp_path):
    study = {"model": "pair", "axes": {"I": [0.5, 0.8, 1.2]}, "carry": "I", "duration": 10}
    result = sweep(study | {"measure": ["final_state"]}, folder=tmp_path)
    table = trace(tmp_path / "study.nc", "--at", "I=0.8", "--at", f"direction={direction}")
    theta = bodies(table, "theta", 2)
    assert_close(theta[:, 0], result["theta"][:, direction, 2 * direction], 0)
    assert_close(theta[:, -1], result["theta"][:, direction, 1], 0)


def test_event_gives_one_period_however_unstable(tmp_path):
    study = {"model": "pair", "parameters": {"I": 2, "Ic": "0.1 * k * pi"}, "start": {"omega": 4}}
    result = sweep(study | {"measure": {"branch": {"to": 0, "doublings": 1}}}, folder=tmp_path)
    events = np.flatnonzero(result["event_kind"] != "")
    assert "max_period" in result["event_kind"]
    for event in events:
        table = trace(tmp_path / "study.nc", "--event", event, "--every", 0.01)
        theta, omega, tumbles = (
            bodies(table, "theta", 2),
            bodies(table, "omega", 2),
            result["event_tumbles"][event],
        )
        assert_close(table["time"][-1], result["event_period"][event], 1e-9)
        assert_close(theta[:, -1] - theta[:, 0], 2 * np.pi * tumbles, 1e-5)
        assert_close(omega[:, -1], omega[:, 0], 1e-5)
        dissipated = 0.5 * (omega[:, :-1] ** 2).sum(axis=0) @ np.diff(table["time"])
        assert_close(dissipated, 4 * np.pi * tumbles * result["event_value"][event], 1e-3)
    assert pendsweep("trace", tmp_path / "study.nc", "--event", len(events)).returncode == 2
