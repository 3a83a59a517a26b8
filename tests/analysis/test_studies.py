"""The studies in jobs/, and the Python calls that run the program."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from matplotlib.text import Text

import pendsweep
from made_up_maps import texts_in
from pendsweep.program import find_program

ROOT = Path(__file__).resolve().parents[2]
JOBS = ROOT / "jobs"
STUDIES = sorted(path.stem for path in JOBS.glob("*.yaml"))
ENDLESS_DOUBLINGS = "ignore:.*a doubled branch is not followed"
PUBLISHED = {
    "model": "chain",
    "axes": {"amplitude": {"values": np.array([18, 45]), "units": "deg"}},
    "start": {"theta": {3: "amplitude"}},
    "measure": ["linear_error"],
}


def run_reduced(name, count=7):
    path = JOBS / f"{name}.yaml"
    axes = yaml.safe_load(path.read_text())["axes"]
    ranges = [axis for axis, form in axes.items() if "count" in form]
    counts = [2] * (len(ranges) - 2) + [count] * min(2, len(ranges))
    settings = {f"axes.{axis}.count": size for axis, size in zip(ranges, counts, strict=True)}
    return pendsweep.run(path, settings=settings, threads=1)


def program(*arguments):
    subprocess.run([find_program(), *map(str, arguments)], check=True, capture_output=True)


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning", ENDLESS_DOUBLINGS)
@pytest.mark.parametrize("name", STUDIES)
def test_each_study_runs_and_is_drawn(name, tmp_path):
    data = run_reduced(name)
    assert (data.status == 1).mean() > 0.9
    figure = pendsweep.plot(data, tmp_path / "map.png", dpi=20)
    assert all(axes.has_data() for axes in figure.axes)
    pendsweep.export_csv(data, tmp_path / "map.csv")
    assert len((tmp_path / "map.csv").read_text().splitlines()) > 7


def test_the_gallery_shows_every_study():
    page = (ROOT / "docs/gallery.md").read_text()
    for name in STUDIES:
        assert f"(gallery/{name}.png)" in page
        assert (ROOT / f"docs/gallery/{name}.png").is_file()


def test_the_gallery_command_redraws_a_picture(tmp_path):
    subprocess.run(
        [sys.executable, ROOT / "docs/gallery/redraw.py", "trace-chain", "--into", tmp_path], check=True
    )
    assert (tmp_path / "trace-chain.png").read_bytes().startswith(b"\x89PNG")


def test_run_takes_a_dictionary_and_returns_the_published_errors():
    assert pendsweep.run(PUBLISHED, threads=1).err_max.to_numpy() == pytest.approx([0.02773, 0.43002], abs=1e-5)


def test_run_keeps_its_output_and_guards_it(tmp_path):
    first = pendsweep.run(PUBLISHED, tmp_path / "map.nc", threads=1)
    assert pendsweep.load(tmp_path / "map.nc").equals(first)
    with pytest.raises(pendsweep.PendsweepError):
        pendsweep.run(PUBLISHED, tmp_path / "map.nc", settings={"duration": 5}, threads=1)
    second = pendsweep.run(PUBLISHED, tmp_path / "map.nc", settings={"duration": 5}, threads=1, overwrite=True)
    assert (second.err_max < first.err_max).all()


def test_a_wrong_study_raises_the_programs_own_message():
    with pytest.raises(pendsweep.PendsweepError, match=r"chian.*chain"):
        pendsweep.run(PUBLISHED | {"model": "chian"})


def test_a_missing_program_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PENDSWEEP", str(tmp_path / "absent"))
    with pytest.raises(pendsweep.PendsweepError, match="PENDSWEEP is set to"):
        pendsweep.run(PUBLISHED)
    monkeypatch.delenv("PENDSWEEP")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with pytest.raises(pendsweep.PendsweepError, match="put it on PATH"):
        pendsweep.run(PUBLISHED)


def test_a_work_file_and_a_shard_hold_the_values_of_the_map(tmp_path):
    study = [JOBS / "steady-folds.yaml", "--threads", "1", "--set", "axes.k.count=40"]
    program("run", *study, "-o", tmp_path / "whole.nc")
    program("run", *study, "-o", tmp_path / "work.nc", "--no-finish")
    program("run", *study, "-o", tmp_path / "shard.nc", "--shard", "0/2")
    whole, work, shard = (pendsweep.load(tmp_path / name) for name in ("whole.nc", "work.nc.part", "shard.nc"))
    assert work.equals(whole)
    assert 0 < shard.status.mean() < 1
    assert shard.fold_I.equals(whole.fold_I.where(shard.status != 0))
    assert "pending" in texts_in(pendsweep.plot(tmp_path / "shard.nc").legends[0])


def test_the_hysteresis_loop_has_both_directions():
    axes = pendsweep.plot(run_reduced("hysteresis", 31)).axes[0]
    assert texts_in(axes.get_legend()) == ["forwards", "backwards"]
    starts = [line.get_xdata()[line.get_ydata() > 0].min() for line in axes.lines[:2]]
    assert starts == pytest.approx([1.05, 0.6], abs=0.051)


@pytest.mark.filterwarnings(ENDLESS_DOUBLINGS)
def test_a_branch_diagram_changes_from_solid_to_dashed_at_the_doubling():
    data = pendsweep.run(JOBS / "branches.yaml", settings={"axes.c.values": [0.1]}, threads=1)
    figure = pendsweep.plot(data)
    stable, unstable = figure.axes[0].lines[:2]
    assert (stable.get_linestyle(), unstable.get_linestyle()) == ("-", "--")
    doubling = pytest.approx([0.720953, 5.016355], abs=1e-4)
    assert stable.get_xydata()[-1] == doubling
    doubled = next(line for line in figure.axes[0].lines if line.get_color() != stable.get_color())
    assert doubled.get_xydata()[0] == doubling
    assert {"2 tumbles", "fold", "period doubling"} < set(texts_in(figure.legends[0]))


@pytest.mark.parametrize("suffix", ["csv", "nc"])
@pytest.mark.parametrize(
    ("study", "label"),
    [
        ("{model: chain, start: {theta: {3: 0.5}}}", "difference in angle θ (rad)"),
        ("{model: chain, parameters: {n: 12}, start: {theta: {3: 0.5}}}", "body"),
        ("{model: pair, parameters: {I: 1.2}, duration: 20}", "angular velocity ω"),
        ("{model: elastic, start: {swing: 0.2}, duration: 5}", "difference in x (m)"),
        ("{model: {coordinates: [x], equations: [x'' = -sin(x)]}, start: {x: 1}, duration: 5}", "dx/dt"),
        ("{model: {coordinates: [theta1], equations: [theta1' = cos(t)]}, duration: 5}", "difference in θ₁"),
    ],
)
def test_a_trace_is_drawn_from_either_format(tmp_path, study, label, suffix):
    (tmp_path / "study.yaml").write_text(study)
    program("trace", tmp_path / "study.yaml", "-o", tmp_path / f"trace.{suffix}")
    assert label in [axes.get_ylabel() for axes in pendsweep.plot(tmp_path / f"trace.{suffix}").axes]


def test_an_orbit_too_slow_to_judge_is_not_drawn_as_unstable():
    """One pendulum's running orbit is always stable, but the longest pass too near the saddle to show it."""
    data = pendsweep.run(JOBS / "homoclinic-torque.yaml", settings={"axes.damping": [0.5]}, threads=1)
    words = [text.get_text() for text in pendsweep.plot(data).findobj(Text)]
    assert "stability unknown" in words
    assert "unstable" not in words


def test_trace_returns_the_compared_spring_beside_the_motion():
    data = pendsweep.trace(PUBLISHED, at={"amplitude": 18}, every=0.1, compare="horizontal")
    moment = data.sel(time=10.7, method="nearest")
    assert [moment.theta1, moment.theta1_horizontal] == pytest.approx([0.28587, 0.28552], abs=1e-5)
    key = texts_in(pendsweep.plot(data).legends[0])
    assert key == ["body 1", "body 2", "body 3", "horizontal spring", "total"]


CIRCLES = {
    "model": {"coordinates": ["x"], "equations": ["x'' = -x"]},
    "axes": {"radius": [1, 2]},
    "start": {"x": "radius"},
    "duration": 20,
    "measure": {"section": {"every": 1, "of": {"branch_x": "x", "v_stable": "x'"}}},
}


def test_a_section_is_drawn_as_an_orbit_diagram_and_in_its_own_plane():
    """Its names look like those of other measures, and must not be taken for them."""
    data = pendsweep.run(CIRCLES, threads=1)
    diagram, section = (axes.collections[0].get_offsets().data for axes in pendsweep.plot(data).axes[:2])
    assert diagram[:, 1] == pytest.approx(np.outer(np.cos(np.arange(1, 21)), [1, 2]).ravel(), abs=1e-5)
    assert np.hypot(*section.T) == pytest.approx(diagram[:, 0], abs=1e-5)
    with pytest.raises(pendsweep.PendsweepError, match="two signals"):
        pendsweep.plot(data, variables="branch_x", kind="section")


def test_a_dictionary_finds_its_model_file_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.yaml").write_text(yaml.safe_dump(CIRCLES["model"]))
    data = pendsweep.run(CIRCLES | {"model": {"file": "model.yaml"}, "measure": ["final_state"]}, threads=1)
    assert data.x.to_numpy() == pytest.approx(np.cos(20) * np.array([1, 2]), abs=1e-6)
