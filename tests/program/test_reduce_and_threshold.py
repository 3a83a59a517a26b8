"""`reduce` against NumPy on the plain map, and `threshold` against closed forms."""

import numpy as np
import pytest

from program_runs import Map, assert_close, assert_same_values, pendsweep, save, succeed, sweep, trace

SWING = {"coordinates": ["x"], "parameters": {"w": 1, "c": 0}, "equations": ["x'' + 2 * c * x' + w^2 * x = 0"]}


def swing(axes, **more):
    """Undamped, it ends at cos(w)."""
    solver = {"method": "dop853", "tolerance": 1e-11}
    return {
        "model": SWING,
        "axes": axes,
        "start": {"x": 1},
        "duration": 1,
        "solver": solver,
        "measure": ["final_state"],
    } | more


def chain(count):
    return {
        "model": "chain",
        "axes": {"angle": [0.2, 0.9], "k": {"from": -0.3, "to": 6, "count": count}},
        "start": {"theta": {"3": "angle"}},
        "solver": {"method": "fastest"},
        "measure": ["final_state", "transfer", "linear_error"],
    }


@pytest.mark.parametrize("count", [2, 33, 500])
def test_summaries_are_those_of_the_plain_map(count):
    plain, reduced = sweep(chain(count)), sweep(chain(count) | {"reduce": "k"})
    assert "k" not in reduced.values
    for name in ("theta", "energy", "t_transfer", "t_valid_rel"):
        values = np.ma.masked_invalid(plain[name])
        assert (reduced[f"{name}_count"] == values.count(axis=-1)).all()
        for kind in ("mean", "std", "min", "max"):
            wanted = getattr(values, kind)(axis=-1).filled(np.nan)
            np.testing.assert_allclose(reduced[f"{name}_{kind}"], wanted, rtol=1e-12, atol=1e-15)
    words = plain["transfer_status"]
    for word in ("ok", "none", "unconfirmed", "undefined"):
        assert (
            reduced[f"transfer_status_{word}_fraction"] == (words == word).sum(-1) / (words != "").sum(-1)
        ).all()
    assert reduced["status"].tolist() == ["invalid"] * 2


def test_a_large_mean_costs_the_spread_no_digits():
    study = swing(
        {"u": {"from": 0, "to": 1, "count": 1001}}, start={"x": "1e9 + u"}, reduce="u", parameters={"w": 0}
    )
    result = sweep(study | {"solver": {"step": 1}})
    assert_close(result["x_std"], np.linspace(0, 1, 1001).std(), 1e-7)
    assert (result["x_dot_mean"], result["x_dot_std"]) == (0, 0)


def test_a_line_has_the_same_bits_in_a_grid_with_longer_parts():
    def reduced(dampings):
        axes = {
            "c": {"from": 0, "step": 0.001, "to": (dampings - 1) / 1000},
            "w": {"from": 1, "to": 3, "count": 3001},
        }
        return sweep(swing(axes, reduce="w", solver={"step": 0.1}))

    few, many = reduced(2), reduced(1500)
    for name in ("x_mean", "x_std", "x_dot_std"):
        assert (few[name] == many[name][:2]).all()


def test_output_takes_the_names_before_reducing():
    output = {"variables": ["err_rel", "transfer_status"], "precision": "single"}
    result, whole = sweep(chain(40) | {"reduce": "k", "output": output}), sweep(chain(40) | {"reduce": "k"})
    assert len(result.values) == 1 + 5 + 4 + 1
    assert (result["err_rel_std"] == whole["err_rel_std"].astype("f4")).all()


def test_the_pairs_slow_measures_are_reduced_too():
    study = {"model": "pair", "axes": {"I": [0.2, 0.4, 1.5]}, "reduce": "I", "measure": ["coexistence"]}
    assert_close(sweep(study)["basin_regime_rest_fraction"][0], 2 / 3, 1e-15)


WALKS = {
    "reduce": chain(700) | {"reduce": "k"},
    "one reduced axis": swing({"w": {"count": 5000, "draw": {"c": {"uniform": [0, 1]}}}}, reduce="w"),
    "threshold": swing(
        {"c": {"from": 0, "to": 2, "count": 90}, "w": {"from": 0, "to": 4, "count": 9}},
        threshold={"along": "w", "where": "x < 0.1"},
    ),
}


@pytest.mark.parametrize("name", WALKS)
def test_shards_tiles_and_threads_change_no_bit(name, tmp_path):
    whole = sweep(WALKS[name], folder=tmp_path)
    assert_same_values(sweep(WALKS[name], "--tile-points", 1, "--threads", 2), whole)
    for shard, more in (("0/3", []), ("1/3", ["--no-finish"]), ("2/3", [])):
        succeed("run", "study.yaml", "--shard", shard, "--tile-points", 5, *more, folder=tmp_path)
    succeed(
        "merge", "-o", "all.nc", "study.0-of-3.nc", "study.1-of-3.nc.part", "study.2-of-3.nc", folder=tmp_path
    )
    assert_same_values(Map(tmp_path / "all.nc"), whole)
    succeed("merge", "-o", "lone.nc", "all.nc", folder=tmp_path)
    assert_same_values(Map(tmp_path / "lone.nc"), whole)


@pytest.mark.parametrize(
    ("axis", "where", "wanted"),
    [
        ({"from": 0, "to": 9, "count": 10}, "x < 0.5", np.pi / 3),
        ({"from": 5, "to": 0, "count": 4}, "x>=1/2", np.pi / 3),
        ({"from": 0.1, "to": 10, "count": 5, "scale": "log"}, "x <= cos(60 deg)", np.pi / 3),
        ([0, 3], "X < level", np.arccos(0.25)),
    ],
)
def test_threshold_is_found_to_within(axis, where, wanted):
    axes = {"level": [0.25], "w": axis} if "level" in where else {"w": axis}
    result = sweep(swing(axes, threshold={"along": "w", "where": where, "within": 1e-9}))
    assert_close(result["w_threshold"], wanted, 1.1e-9)
    assert_close(result["x"], np.cos(result["w_threshold"]), 1e-11)
    assert result["threshold_status"] == "ok"


def test_within_is_in_the_axis_units_or_in_degrees():
    def found(within):
        axes = {"turn": {"values": [0, 128], "units": "deg"}}
        threshold = {"along": "turn", "where": "x < 0.51", "within": within}
        return sweep(swing(axes, parameters={"w": "turn"}, threshold=threshold))["turn_threshold"]

    assert (found(3), found("3 deg"), found(0.6)) == (60, 60, 59.5)


def test_a_failed_point_ends_the_walk_unless_the_answer_came_first():
    study = {
        "model": "chain",
        "axes": {"level": [1, 100], "m": [3, 2, 1, 0, -1]},
        "start": {"theta": {"3": 0.5}},
        "threshold": {"along": "m", "where": "energy < 10 / level"},
        "measure": ["final_state"],
    }
    result = sweep(study)
    assert (result["status"].tolist(), result["threshold_status"].tolist()) == (["ok", "invalid"], ["ok", ""])
    assert_close(result["m_threshold"][0], (10 / (1 - np.cos(0.5)) - 3.25 * 1.5**2) / (3 * 9.80665), 1e-4)
    assert np.isnan([result["m_threshold"][1], result["energy"][1]]).all()


def test_a_condition_on_the_status_finds_where_points_fail():
    study = {"model": "chain", "axes": {"length": [3, 2, 1]}, "measure": ["final_state"]}
    result = sweep(study | {"threshold": {"along": "length", "where": "status != ok"}})
    assert_close(result["length_threshold"], 1.5, 2e-6)


def test_a_search_stops_at_its_answer():
    """The last values would take hours."""
    axes = {"duration": {"from": 0.5, "to": 5e7, "count": 9, "scale": "log"}}
    study = swing(
        axes, solver={"step": 0.01}, threshold={"along": "duration", "where": "x < 0.5", "within": 1e-7}
    )
    del study["duration"]
    assert_close(sweep(study)["duration_threshold"], np.pi / 3, 2e-7)


def test_the_critical_current_of_a_squid():
    """Without flux it is that of both junctions; at half a quantum and weak screening it is pi beta_L / 4."""
    study = {
        "model": "pair",
        "axes": {"flux": [0, 0.5], "I": {"from": 0, "to": 1.1, "count": 12}},
        "parameters": {"k": "100 / pi", "Ic": "2 * pi * k * flux"},
        "threshold": {"along": "I", "where": "stable_count == 0"},
        "measure": ["steady_states"],
        "output": {"variables": ["stable_count"]},
    }
    assert_close(sweep(study)["I_threshold"], [1, np.pi * 0.01 / 4], 1e-5)


def test_trace_shows_the_motion_at_the_threshold(tmp_path):
    result = sweep(WALKS["threshold"], folder=tmp_path)
    assert_close(trace(tmp_path / "study.nc", "--at", "c=0")["x"][-1], result["x"][0], 1e-12)
    assert_close(trace(tmp_path / "study.nc", "--at", "c=0", "--at", "w=2")["x"][-1], np.cos(2), 1e-10)
    assert (
        "never holds"
        in pendsweep("trace", tmp_path / "study.nc", "--at", "c=2", "--set", "axes.w=[0, 1]").stderr
    )


def condition(where, **more):
    return {"threshold": {"along": "k", "where": where} | more}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"reduce": "angle"}, "must name the last axis, which is 'k'"),
        ({"reduce": "k", "carry": "k"}, "exclude each other"),
        ({"reduce": "k"} | condition("energy > 1"), "exclude each other"),
        ({"reduce": "k", "output": {"variables": ["err_rel_mean"]}}, "names before reducing"),
        (
            {"reduce": "k", "axes": {"energy_std": [1], "k": [1]}, "start": {"theta": "energy_std"}},
            "already a variable",
        ),
        ({"threshold": {"along": "k"}}, "lacks 'where'"),
        (condition("err_rell > 1"), "did you mean 'err_rel'"),
        (condition("theta > 1"), "has a value for each body"),
        (condition("err_rel = 1"), "one of < <= > >= == !="),
        (condition("0.1 < err_rel"), "it must be one variable"),
        (condition("err_rel > 1 and energy > 1"), "it must be one variable"),
        (condition("err_rel == 1"), "is a number"),
        (condition("err_rel > ok"), "the name 'ok' is unknown"),
        (condition("transfer_status > 1"), "is a word"),
        (condition("transfer_status == nnone"), "did you mean 'none'"),
        (condition("err_rel > 1", within=0), "within is 0"),
        (condition("err_rel > 1") | {"axes": {"k": {"table": {"angle": [1]}}}}, "is a list of cases"),
    ],
)
def test_refusals(change, words, tmp_path):
    done = pendsweep("run", save(chain(3) | change, tmp_path), folder=tmp_path)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
