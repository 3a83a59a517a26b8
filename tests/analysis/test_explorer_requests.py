"""The explorer's answers and refusals, without a browser."""

import csv
import io
import json
import shutil
import socket
import subprocess
from pathlib import Path

import netCDF4
import numpy as np
import pytest
import xarray as xr

from pendsweep.explorer import map_view, tracer
from pendsweep.explorer.app import create_app
from pendsweep.explorer.cli import main
from pendsweep.explorer.guard import TOKEN_HEADER
from pendsweep.explorer.simulator import load_presets
from pendsweep.program import find_program

TOKEN = "the-token"
PRESETS = {preset["title"]: preset for preset in load_presets()}
VALIDITY = {
    "model": "chain",
    "axes": {
        "k": {"from": 8, "to": 1, "count": 15},
        "amplitude": {"from": 5, "to": 45, "count": 9, "units": "deg"},
    },
    "start": {"theta": [0, 0, "amplitude"]},
    "duration": "2 * k",
    "measure": ["linear_error", "final_state"],
}


def make_map(folder: Path, study: dict) -> Path:
    (folder / "study.yaml").write_text(json.dumps(study))
    subprocess.run([find_program(), "run", "study.yaml", "--quiet", "--threads", "1"], cwd=folder, check=True)
    return folder / "study.nc"


class Explorer:
    def __init__(self, path: Path | None = None, seconds: float = 20):
        view = path and map_view.MapView(path)
        self.client = create_app(tracer.Tracer(find_program(), seconds), view, TOKEN).test_client()

    def ask(self, name: str, status: int = 200, **question) -> dict:
        response = self.client.post(f"/api/{name}", json=question, headers={TOKEN_HEADER: TOKEN})
        assert response.status_code == status, response.text
        return response.json

    def preset(self, title: str) -> dict[str, np.ndarray]:
        return columns(self.ask("simulate", **PRESETS[title]))


def columns(motion: dict) -> dict[str, np.ndarray]:
    header, *rows = csv.reader(io.StringIO(motion["csv"]))
    return dict(zip(header, np.array(rows, dtype=float).T, strict=True))


@pytest.fixture(scope="module")
def validity_map(tmp_path_factory):
    return make_map(tmp_path_factory.mktemp("validity"), VALIDITY)


@pytest.fixture(scope="module")
def explorer(validity_map):
    return Explorer(validity_map)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8642", "Origin": "http://127.0.0.1:8642"}, 200),
        ({"Host": "localhost:9999", "Origin": "http://localhost:9999"}, 200),
        ({"Host": "[::1]:9999"}, 200),
        ({"Host": "other.example:8642"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "localhost:8642", "Origin": "http://localhost:8000"}, 403),
        ({"Origin": "null"}, 403),
        ({TOKEN_HEADER: ""}, 403),
        ({TOKEN_HEADER: "the-tokén"}, 403),
    ],
)
def test_only_its_own_page_is_answered(explorer, headers, status):
    response = explorer.client.post("/api/setup", json={}, headers={TOKEN_HEADER: TOKEN} | headers)
    assert response.status_code == status
    assert ("models" in response.json) == (status == 200)


@pytest.mark.parametrize("path", ["/static/../app.py", "/static/%2e%2e/app.py", "/study.nc"])
def test_no_other_file_is_served(explorer, path):
    assert explorer.client.get(path, headers={TOKEN_HEADER: TOKEN}).status_code == 404


def test_a_slice_holds_the_values_of_the_map(explorer, validity_map):
    answer = explorer.ask("slice", variable="theta", across="k", up="amplitude", at={"body": 2})
    expected = xr.load_dataset(validity_map)["theta"].sel(body=3).transpose("amplitude", "k")
    np.testing.assert_allclose(answer["rows"], expected, rtol=1e-6)
    assert answer["across"]["values"] == expected["k"].values.tolist()


def test_a_large_slice_is_thinned_until_it_is_zoomed(explorer, validity_map, monkeypatch):
    monkeypatch.setattr(map_view, "MOST_PIXELS_A_SIDE", 5)
    question = {"variable": "err_max", "across": "amplitude", "up": "k", "at": {}}
    stored = xr.load_dataset(validity_map)["err_max"].values
    whole = explorer.ask("slice", **question)
    assert whole["up"]["indices"] == [0, 3, 6, 9, 12]
    np.testing.assert_allclose(whole["rows"], stored[::3, ::2], rtol=1e-6)
    zoomed = explorer.ask("slice", **question, ranges={"k": [2.2, 3.2]})
    assert zoomed["up"]["values"] == [3.5, 3, 2.5, 2]
    np.testing.assert_allclose(zoomed["rows"], stored[9:13, ::2], rtol=1e-6)


def test_a_trace_ends_in_the_state_that_the_map_stored(explorer, validity_map):
    trace = columns(explorer.ask("trace", at={"k": 3, "amplitude": 7}))
    stored = xr.load_dataset(validity_map).isel(k=3, amplitude=7)
    assert trace["time"][-1] == pytest.approx(2 * stored["k"].item())
    assert trace["theta1"][-1] == pytest.approx(stored["theta"].sel(body=1).item(), abs=1e-8)
    assert np.abs([trace[f"theta{i}_diff"] for i in (1, 2, 3)]).max() == pytest.approx(
        stored["err_max"].item(), rel=1e-3
    )


def test_the_way_back_of_a_carried_axis_is_traced(tmp_path):
    study = {
        "model": "pair",
        "axes": {"I": [0.8, 1.2]},
        "carry": "I",
        "duration": 60,
        "measure": ["final_state"],
    }
    explorer = Explorer(make_map(tmp_path, study))
    forwards, backwards = (columns(explorer.ask("trace", at={"I": 0, "direction": way})) for way in (0, 1))
    assert abs(forwards["omega1"][-1]) < 1e-3
    assert backwards["omega1"].min() > 0.1


def test_an_event_is_traced_for_one_period(tmp_path):
    study = {"model": "pair", "parameters": {"I": 1.2, "Ic": 0.03}, "measure": {"branch": {"to": 0.7}}}
    path = make_map(tmp_path, study)
    explorer = Explorer(path)
    number = explorer.ask("point", at={})["events"][0]["number"]
    period = xr.load_dataset(path)["event_period"].sel(event=number).item()
    assert columns(explorer.ask("trace", at={}, event=number))["time"][-1] == pytest.approx(period)


def test_pending_points_are_blank_until_the_finished_map_takes_over(validity_map, tmp_path):
    part = shutil.copy(validity_map, tmp_path / "map.nc.part")
    with netCDF4.Dataset(part, "a") as file:
        file["status"][10:] = 0
    explorer = Explorer(part)
    question = {"variable": "err_max", "across": "k", "at": {"amplitude": 1}}
    answer = explorer.ask("slice", **question)
    assert [value is None for value in answer["rows"][0]] == [False] * 10 + [True] * 5
    assert answer["pending"] == pytest.approx(1 / 3)
    listed = {
        each["name"]: each["text"] for each in explorer.ask("point", at={"k": 12, "amplitude": 1})["values"]
    }
    assert (listed["status"], listed["err_max"]) == ("pending", "none")

    shutil.copy(validity_map, tmp_path / "map.nc")
    part.unlink()
    assert explorer.ask("slice", **question)["pending"] == 0


@pytest.mark.parametrize(("angle", "error"), [(18, 0.02773), (45, 0.43002)])
def test_the_published_presets_give_the_published_errors(explorer, angle, error):
    trace = explorer.preset(f"Released from {angle}°")
    assert np.abs([trace[f"theta{i}_diff"] for i in (1, 2, 3)]).max() == pytest.approx(error, abs=2e-5)


@pytest.mark.parametrize("title", [title for title in PRESETS if "mode" in title.lower()])
def test_a_mode_preset_keeps_its_shape(explorer, title):
    trace = explorer.preset(title)
    name = {"Mode": "theta", "Swing": "x", "Spring": "r_dot"}[title.split()[0]]
    motion = np.array([values for column, values in trace.items() if column[:-1] == name])
    largest, next_largest = np.linalg.svd(motion, compute_uv=False)[:2]
    assert next_largest < 0.02 * largest


def test_the_other_presets_do_what_their_titles_say(explorer):
    assert explorer.preset("Running orbit of two tumbles")["theta1"][-1] > 60
    assert explorer.preset("A tumble, then rest")["theta1"][-1] == pytest.approx(6.455, abs=1e-3)
    swing = np.abs(explorer.preset("2:1 resonance, bounce to swing")["x2"])
    assert swing.max() > 5 * swing[0]
    chaos = explorer.preset("Chaos")
    assert [chaos[name][0] for name in ("r1", "theta1", "r_dot2", "omega2")] == pytest.approx([1] * 4)


@pytest.mark.parametrize("duration", ["5", "2 + 3"])
def test_the_size_of_an_answer_is_bounded(explorer, duration):
    fields = {"parameters.n": "64", "start.theta": "5", "duration": duration}
    trace = columns(explorer.ask("simulate", model="chain", fields=fields))
    assert tracer.MOST_NUMBERS / 4 < len(trace) * (len(trace["time"]) - 2) <= tracer.MOST_NUMBERS


def test_a_run_that_takes_too_long_is_stopped():
    explorer = Explorer(seconds=0.5)
    fields = {"parameters.n": "256", "start.theta": "5", "duration": "1e5"}
    assert "--time-limit" in explorer.ask("simulate", 400, model="chain", fields=fields)["error"]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ("parameters.k", "stiff"),
        ("parameters.k", "3,25"),
        ("parameters.m", "-1"),
        ("parameters.n", "1000"),
        ("start.theta", "1, 2"),
        ("start.theta", "1,,2"),
        ("duration", '1"\nmodel: pair'),
    ],
)
def test_a_bad_field_is_named_in_one_line(explorer, field, text):
    answer = explorer.ask("simulate", 400, model="chain", fields={"start.omega": "1", field: text})
    assert answer["field"] == field
    assert "\n" not in answer["error"]
    assert "study.yaml" not in answer["error"]


@pytest.mark.parametrize(
    ("name", "question", "complaint"),
    [
        ("slice", {"variable": "err_mx", "across": "k", "at": {}}, "err_max"),
        ("slice", {"variable": "err_max", "across": "body", "at": {}}, "no dimension"),
        ("slice", {"variable": "err_max", "across": "k", "up": "k", "at": {}}, "different"),
        ("slice", {"variable": "err_max", "across": "k", "at": {}, "ranges": {"k": ["a", 1]}}, "two numbers"),
        ("point", {"at": {"k": 15, "amplitude": 0}}, "off the grid"),
        ("point", {"at": {"k": "1", "amplitude": 0}}, "wrong kind"),
        ("trace", {"at": {"k": 0}}, "lacks 'amplitude'"),
        ("trace", {"at": {"k": 0, "amplitude": 0}, "compare": "-o"}, "spring law"),
        ("trace", {"at": {"k": 0, "amplitude": 0}, "duration": "it's"}, "duration"),
        ("simulate", {"model": "top", "fields": {}}, "no model"),
        ("simulate", {"model": "pair", "fields": {"solver.step": "1"}}, "no field"),
    ],
)
def test_a_bad_request_gets_one_sentence(explorer, name, question, complaint):
    assert complaint in explorer.ask(name, 400, **question)["error"]


def test_the_command_refuses_in_one_line(tmp_path, monkeypatch, capsys):
    def refusal(*arguments) -> str:
        assert main([str(argument) for argument in arguments]) == 2
        (line,) = capsys.readouterr().err.splitlines()
        return line

    (tmp_path / "notes.nc").write_text("not a map")
    assert "No such file" in refusal(tmp_path / "missing.nc")
    assert "notes.nc" in refusal(tmp_path / "notes.nc")
    assert "--time-limit" in refusal("--time-limit", "0")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in refusal("--port", taken.getsockname()[1])
    monkeypatch.setenv("PENDSWEEP", str(tmp_path / "absent"))
    assert "PENDSWEEP" in refusal()
