"""Working with finished maps: extending them, running their studies again, and tracing what they report."""

import json
import re
import shutil

import netCDF4
import numpy as np
import pytest

from program_runs import ROOT, Map, assert_close, assert_same_values, pendsweep, save, succeed, sweep, trace


def survey(k=(1, 2, 3), angle=(0.1, 0.2, 0.3, 0.4), **more):
    axes = {
        "k": k if isinstance(k, dict) else list(k),
        "angle": angle if isinstance(angle, dict) else list(angle),
    }
    study = {"model": "chain", "axes": axes, "start": {"theta": {"3": "angle"}}, "duration": 5}
    return study | {"measure": ["final_state", "linear_error", "transfer"]} | more


def drawn(count):
    return {"count": count, "draw": {"angle": {"normal": [0.3, 0.1]}}}


def with_cases(cases, k=(1, 2), **more):
    return survey(**more) | {"axes": {"k": list(k), "rig": cases}}


def make(study, name, folder, *arguments):
    save(study, folder)
    return succeed("run", "study.yaml", "-o", name, *arguments, folder=folder)


SINGLE = {"output": {"variables": ["theta", "transfer_status"], "precision": "single"}}
THRESHOLD = {"threshold": {"along": "angle", "where": "err_rel > 0.005"}}
EXTENSIONS = {
    "one more value": (survey(), survey(k=(1, 2, 3, 4)), 4),
    "values between, backwards": (survey(), survey(k=(3, 2.5, 1), angle=(0.4, 0.25, 0.1, 0)), 8),
    "a range": (
        survey(angle={"from": 0, "to": 1, "count": 11}),
        survey(angle={"from": 0, "to": 1.2, "step": 0.1}),
        6,
    ),
    "lean output": (survey(**SINGLE), survey(k=(0, 1, 2), **SINGLE), 4),
    "carry": (survey(carry="angle"), survey(k=(1, 2, 5), carry="angle"), 8),
    "threshold": (survey(**THRESHOLD), survey(k=(1, 2, 5), **THRESHOLD), 1),
    "reduce": (with_cases(drawn(70), reduce="rig"), with_cases(drawn(70), k=(1, 2, 3), reduce="rig"), 3),
    "reduce, lean": (survey(reduce="angle", **SINGLE), survey(k=(-1, 1, 2), reduce="angle", **SINGLE), 1),
    "more draws": (with_cases(drawn(10)), with_cases(drawn(15)), 10),
    "cases in another order": (
        with_cases({"table": {"angle": [0.1, 0.2, 0.3]}}),
        with_cases({"table": {"angle": [0.3, 0.5, 0.1, 0.3]}}),
        2,
    ),
}


@pytest.mark.parametrize("name", EXTENSIONS)
def test_reuse_computes_only_new_points_and_changes_no_bit(name, tmp_path):
    old, new, computed = EXTENSIONS[name]
    make(old, "old.nc", tmp_path)
    before = (tmp_path / "old.nc").read_bytes()
    done = make(new, "new.nc", tmp_path, "--reuse", "old.nc")
    assert int(re.search(r"computing (\d+)", done.stderr)[1]) == computed
    assert_same_values(Map(tmp_path / "new.nc"), sweep(new))
    assert (tmp_path / "old.nc").read_bytes() == before


def test_reuse_takes_shards_and_work_files_and_fills_shards(tmp_path):
    make(survey(), "a.nc", tmp_path, "--shard", "0/2", "--tile-points", 2)
    make(survey(), "b.nc", tmp_path, "--shard", "1/2", "--tile-points", 2, "--no-finish")
    wider, both = survey(k=(1, 2, 3, 4)), ("--reuse", "a.nc", "--reuse", "b.nc.part")
    assert "computing 4 points" in make(wider, "new.nc", tmp_path, *both).stderr
    for shard in (0, 1):
        make(wider, f"{shard}.nc", tmp_path, *both, "--shard", f"{shard}/2", "--tile-points", 3)
    succeed("merge", "-o", "merged.nc", "0.nc", "1.nc", folder=tmp_path)
    assert_same_values(Map(tmp_path / "merged.nc"), sweep(wider))


def test_reuse_of_other_numerics_warns(tmp_path):
    make(survey(), "old.nc", tmp_path)
    with netCDF4.Dataset(tmp_path / "old.nc", "a") as data:
        data.pendsweep_numerics = np.int32(1)
    assert "may differ slightly" in make(survey(k=(1, 5)), "new.nc", tmp_path, "--reuse", "old.nc").stderr
    assert "numerics 1" in Map(tmp_path / "new.nc").attributes["history"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (survey(), survey(k=(1, 5), duration=6), "has 'duration: 5' where this has 'duration: 6'"),
        (
            survey(),
            survey() | {"axes": {"angle": [0.1], "m": [1]}},
            "has the axes [k, angle] where this has [angle, m]",
        ),
        (survey(), survey(**SINGLE), "another study"),
        (survey(carry="angle"), survey(angle=(0.1, 0.2), carry="angle"), "need their axis unchanged"),
        (survey(reduce="angle"), survey(angle=(0.1, 0.2), reduce="angle"), "need their axis unchanged"),
    ],
)
def test_reuse_of_another_study_is_refused(old, new, words, tmp_path):
    make(old, "old.nc", tmp_path)
    done = pendsweep("run", save(new, tmp_path), "-o", "new.nc", "--reuse", "old.nc", folder=tmp_path)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.glob("new.nc*"))


@pytest.mark.parametrize("arguments", [("study.yaml", "--reuse", "old.nc"), ("old.nc", "--set", "duration=1")])
def test_the_old_map_is_never_the_output(arguments, tmp_path):
    make(survey(), "old.nc", tmp_path)
    before = (tmp_path / "old.nc").read_bytes()
    assert pendsweep("run", *arguments, "-o", "old.nc", "--overwrite", folder=tmp_path).returncode == 2
    assert (tmp_path / "old.nc").read_bytes() == before


def test_run_and_plan_take_the_study_from_a_map(tmp_path):
    make(survey(), "old.nc", tmp_path)
    succeed("run", "old.nc", "--set", "axes.k=[1, 7]", "-o", "new.nc", folder=tmp_path)
    assert_same_values(Map(tmp_path / "new.nc"), sweep(survey(k=(1, 7))))
    plan = json.loads(succeed("plan", tmp_path / "new.nc", "--json").stdout)
    assert (plan["points"], [axis["count"] for axis in plan["axes"]]) == (8, [2, 4])
    assert plan["core_hours"] > 0


def test_a_map_of_the_first_format_is_extended(tmp_path):
    shutil.copy(ROOT / "tests/formats/1/map.nc", tmp_path / "old.nc")
    succeed("run", "old.nc", "--reuse", "old.nc", "-o", "new.nc", folder=tmp_path)
    old, new = Map(tmp_path / "old.nc"), Map(tmp_path / "new.nc")
    assert (new["status"] == old["status"]).all()
    assert "are copied from old.nc" in new.attributes["history"]


def test_status_of_an_array(tmp_path):
    for shard, more in ((0, ()), (1, ("--no-finish",)), (4, ())):
        make(survey(), f"s{shard}.nc", tmp_path, "--shard", f"{shard}/6", "--tile-points", 1, *more)
    files = ["s0.nc", "s1.nc", "s1.nc.part", "s2.nc", "s4.nc"]
    lines = succeed("status", *files, folder=tmp_path).stdout.splitlines()
    assert lines[1:] == [
        "s1.nc.part: shard 1/6, uncompressed, 2 of 2 points done (100.0 %), 0 failed",
        "s2.nc: not there",
        "s4.nc: shard 4/6, finished, 2 of 2 points done (100.0 %), 0 failed",
        "in these files alone: 6 of 6 points done (100.0 %), 0 failed",
        "missing shards: 2-3,5",
    ]
    report = json.loads(succeed("status", "--json", *files, folder=tmp_path).stdout)
    assert (report["missing"], report["done"], report["complete"], len(report["files"])) == (
        [2, 3, 5],
        6,
        False,
        4,
    )
    assert pendsweep("status", "s0.nc", "study.yaml", folder=tmp_path).returncode == 2
    assert ": 2 of 2 points" in succeed("status", "s0.nc", "./s0.nc", folder=tmp_path).stdout
    assert "one shard of 6" in succeed("status", "s0.nc", folder=tmp_path).stdout


def test_an_axis_written_as_a_list_has_values_to_set():
    study = {"model": "chain", "axes": {"k": [1, 2]}, "measure": ["normal_modes"]}
    assert sweep(study, "--set", "axes.k.values=[1, 2, 3]")["k"].tolist() == [1, 2, 3]
    assert sweep(study, "--set", "axes.k.long_name=stiffness")["k"].tolist() == [1, 2]


def test_describe_prints_the_study_of_a_map(tmp_path):
    make(survey(), "map.nc", tmp_path)
    described = [succeed("describe", name, folder=tmp_path).stdout for name in ("map.nc", "study.yaml")]
    assert described[0] == described[1]


PAIR = {"model": "pair", "axes": {"I": [0.3, 0.8]}, "parameters": {"Ic": 0.05}, "start": {"omega": 3}}
DRIVEN = {
    "model": {
        "coordinates": ["phi"],
        "angles": ["phi"],
        "parameters": {"A": 1},
        "equations": ["phi'' + phi' / 2 + sin(phi) = A * cos(2 * t / 3)"],
        "drive_period": "3 * pi",
    },
    "axes": {"A": [1.07, 1.5]},
    "start": {"phi": 0.2},
    "measure": ["attractor"],
}


def test_trace_of_an_attractor_is_one_period(tmp_path):
    result = sweep(PAIR | {"measure": ["attractor"]}, folder=tmp_path)
    orbit = trace(tmp_path / "study.nc", "--attractor", "--at", "I=0.8")
    assert orbit["time"][-1] == result["period"][1]
    assert_close(orbit["theta2"][-1] - orbit["theta2"][0], 2 * np.pi * result["tumbles"][1], 1e-7)
    assert_close(orbit["omega1"][-1], orbit["omega1"][0], 1e-7)
    rest = trace(tmp_path / "study.nc", "--at", "I=0.3", "--attractor", "--set", "duration=3")
    assert rest["time"][-1] == 3
    assert_close(rest["theta1"], result["rest_theta"][0, 0], 1e-9)


def test_trace_of_a_driven_orbit_and_of_chaos(tmp_path):
    result = sweep(DRIVEN, folder=tmp_path)
    orbit = trace(tmp_path / "study.nc", "--attractor", "--at", "A=1.07", "--every", 0.002)
    assert (result["cycles"][0], result["regime"][1]) == (2, "chaotic")
    assert_close([orbit["time"][-1], orbit["phi"][-1]], [6 * np.pi, orbit["phi"][0]], 1e-7)
    assert_close(np.ptp(orbit["phi"]) / 2, result["phi_amplitude"][0], 1e-5)
    assert "--set duration" in pendsweep("trace", tmp_path / "study.nc", "--attractor", "--at", "A=1.5").stderr
    assert (
        trace(tmp_path / "study.nc", "--attractor", "--at", "A=1.5", "--set", "duration=900")["time"][-1] == 900
    )


def test_trace_of_each_coexisting_attractor(tmp_path):
    result = sweep(PAIR | {"start": {}, "measure": {"coexistence": {"starts": 64}}}, folder=tmp_path)
    count = int(result["attractor_count"][1])
    assert set(result["basin_regime"][:count, 1]) == {"rest", "periodic"}
    for entry in range(count):
        motion = trace(tmp_path / "study.nc", "--at", "I=0.8", "--attractor", entry)
        turns = (motion["theta1"][-1] - motion["theta1"][0]) / (2 * np.pi)
        assert_close(turns, result["basin_tumbles"][entry, 1], 1e-7)
    assert (
        "there is no entry 9"
        in pendsweep("trace", tmp_path / "study.nc", "--at", "I=0.8", "--attractor=9").stderr
    )


def test_the_two_ways_of_a_sweep_have_their_own_attractors():
    study = PAIR | {"axes": {"I": [0.2, 0.8, 1.4]}, "start": {}, "carry": "I", "measure": ["attractor"]}
    up, down = (
        trace(study, "--attractor", "--at", "I=0.8", "--at", f"direction={way}")
        for way in ("forwards", "Backwards")
    )
    assert_close(up["omega1"], 0, 1e-9)
    assert down["omega1"].min() > 0


def test_trace_of_a_critical_amplitude(tmp_path):
    study = {"model": "chain", "measure": {"critical_amplitude": {"shape": [2, 0, -1]}}}
    critical = np.radians(sweep(study, folder=tmp_path)["critical_amplitude"])
    table = trace(tmp_path / "study.nc", "--every", 0.002)
    assert_close([table["theta1"][0], table["theta3"][0]], [2 * critical, -critical], 1e-15)
    error, scale = (max(np.abs(table[f"theta{i}_{kind}"]).max() for i in (1, 2, 3)) for kind in ("diff", "lin"))
    assert_close(error / scale, 0.1, 1e-5)
    assert trace(tmp_path / "study.nc", "--set", "start.theta=0.5")["theta1"][0] == 0.5
