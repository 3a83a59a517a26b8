"""What a study may say, and the ways in which people save it."""

import json

import numpy as np
import pytest

from program_runs import Map, assert_close, assert_same_values, save, succeed, sweep, trace

MODES = "model: chain\nmeasure: [normal_modes]\n"
STUDY = """\
title: Pendules couplés à 18°
model: chain
axes:
  k: {from: 1, to: 2.5, count: 3}
start:
  theta: [0, 0, 18°]
duration: 2
measure:
  final_state:
  linear_error: {tol_rel: 0.1}
"""
SAVED = {
    "CRLF": STUDY.replace("\n", "\r\n").encode(),
    "BOM": STUDY.encode("utf-8-sig"),
    "UTF-16": STUDY.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + STUDY).encode("utf-16-be"),
    "comments": ("# notes\n---\n" + STUDY.replace("\n", "  # why\n\n")).encode(),
    "quoted numbers": STUDY.replace("2.5", "'2.5'").replace("count: 3", 'count: "3"').encode(),
    "no last newline": STUDY.rstrip().encode(),
    "format": ("format: 1\n" + STUDY).encode(),
}


def start_of(theta, rest=""):
    row = trace(f"model: chain\nduration: 0.1\nstart:\n  theta: {theta}\n{rest}")[0]
    return [row["theta1"], row["theta2"], row["theta3"]]


@pytest.mark.parametrize(
    ("theta", "wanted"),
    [
        ("[1e-3, 010, .5]", [0.001, 10, 0.5]),
        ("[-2^2, 2^3^0, 2^-1]", [-4, 2, 0.5]),
        ("[1 - 2 - 3, 8 / 4 / 2, 1 + 2 * (3 - 1)]", [-4, 1, 5]),
        ("[18 deg, 18°, (9 + 9) deg]", [np.pi / 10] * 3),
        ("[sin(1), cos(1), tan(1)]", [np.sin(1), np.cos(1), np.tan(1)]),
        ("[asin(1), acos(-1), atan(1)]", [np.pi / 2, np.pi, np.pi / 4]),
        ("[sqrt(4), exp(1), log(2) * abs(-2)]", [2, np.e, np.log(4)]),
        ("[k, a / pi, n]", [3.25, 1.5 / np.pi, 3]),
        ("0.25", [0.25] * 3),
        ("{3: 1, 1: 2}", [2, 0, 1]),
    ],
    ids=str,
)
def test_values(theta, wanted):
    assert_close(start_of(theta), wanted, 1e-15)


def test_parameters_may_use_later_ones():
    assert start_of("[k, m, a]", "parameters: {k: 2 * m, m: a + 1, a: 0.5}") == [3, 1.5, 0.5]


@pytest.mark.parametrize(
    ("axis", "wanted"),
    [
        ("{from: 1, to: 2, count: 3}", [1, 1.5, 2]),
        ("{from: 2, to: 1, count: 3}", [2, 1.5, 1]),
        ("{from: 0.1, to: 10, count: 3, scale: log}", [0.1, 1, 10]),
        ("{from: 0, to: 0.3, step: 0.1}", [0, 0.1, 0.2, 0.3]),
        ("{from: 0, to: 0.29999, step: 0.1}", [0, 0.1, 0.2]),
        ("{from: 1, to: 0, step: -0.5}", [1, 0.5, 0]),
        ("[1, pi, 2^2]", [1, np.pi, 4]),
        ("{values: [3, 1], units: N/m, long_name: stiffness}", [3, 1]),
    ],
    ids=str,
)
def test_axis_forms(axis, wanted):
    result = sweep(MODES + f"axes:\n  k: {axis}")
    assert_close(result["k"], wanted, 1e-14)
    assert_close(result["mode_frequency"][1], np.sqrt(9.80665 / 3 + np.array(wanted) / 4), 1e-12)


@pytest.mark.parametrize("units", ["deg", "degree", "degrees", "°"])
def test_degrees_are_stored_and_radians_used(units):
    result = sweep(MODES + f"axes:\n  A: {{values: [90], units: {units}}}\nparameters: {{g: 3 * A}}")
    assert_close([result["A"][0], result["mode_frequency"][0, 0] ** 2], [90, np.pi / 2], 1e-12)


def test_eight_axes_keep_their_order():
    names = list("zyxwvuts")
    axes = {name: [0, 2**power] for power, name in enumerate(reversed(names))}
    study = {"model": "chain", "axes": dict(reversed(axes.items())), "measure": ["normal_modes"]}
    result = sweep(study | {"parameters": {"g": f"3 * (1 + {' + '.join(names)})"}})
    assert result.dimensions["mode_shape"] == ("mode", "body", *names)
    assert_close(result["mode_frequency"][0].ravel() ** 2, np.arange(256) + 1, 1e-11)


def test_massless_bobs_on_massive_rods():
    result = sweep("model: elastic\nparameters: {m: 0, rod_mass: 6}\nmeasure: [normal_modes]")
    squares = np.linalg.eigvals(np.linalg.solve([[4, 1], [1, 2]], [[20, -10], [-10, 10]]))
    assert_close(result["mode_frequency"][2:], np.sqrt(np.sort(squares)), 1e-12)


def test_set_changes_adds_and_replaces():
    changes = ["axes.k.count=2", "parameters.damping=1", "start.theta={1: 0.2}", "duration=9", "duration=3"]
    changed = sweep(STUDY, *(word for change in changes for word in ("--set", change)))
    edited = STUDY.replace("count: 3", "count: 2").replace("0, 0, 18°", "0.2, 0, 0").replace("n: 2", "n: 3")
    assert_same_values(changed, sweep(edited + "parameters: {damping: 1}"))


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(form):
    result = sweep(SAVED[form])
    assert_same_values(result, sweep(STUDY))
    assert result.attributes["title"] == "Pendules couplés à 18°"


def test_map_is_named_after_the_study_in_the_current_folder(tmp_path):
    (tmp_path / "my studies").mkdir()
    succeed("run", save(STUDY, tmp_path / "my studies"), folder=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["my studies", "study.nc"]


def test_a_finished_map_is_left_alone_unless_overwritten(tmp_path):
    sweep(STUDY, folder=tmp_path)
    stored = (tmp_path / "study.nc").read_bytes()
    succeed("run", "study.yaml", folder=tmp_path)
    assert (tmp_path / "study.nc").read_bytes() == stored
    succeed("run", "study.yaml", "--set", "axes.k=[7]", "--overwrite", folder=tmp_path)
    assert list(Map(tmp_path / "study.nc")["k"]) == [7]


def test_plan_counts_points_and_writes_nothing(tmp_path):
    process = succeed("plan", save(STUDY, tmp_path), "--set", "axes.k.count=77", folder=tmp_path)
    assert "77" in process.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


@pytest.mark.parametrize("command", ["run", "plan", "status", "merge", "trace", "describe"])
def test_help_and_version_work_everywhere(command):
    assert f"pendsweep {command}" in succeed(command, "--help").stdout
    assert succeed(command, "--version").stdout.startswith("pendsweep ")


def test_describe_as_json():
    text = succeed("describe", "--json").stdout
    assert {"models", "measures", "methods"} <= json.loads(text).keys()
