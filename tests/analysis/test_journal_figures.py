"""Figures of real runs: cases, summaries, thresholds, differences, and the options for a paper."""

import csv
import itertools
import re

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.text import Text

import pendsweep
from made_up_maps import texts_in
from pendsweep import PendsweepError, plot
from pendsweep.cli import main

SWING = {"coordinates": ["x"], "parameters": {"w": 1, "c": 0}, "equations": ["x'' + 2 * c * x' + w^2 * x = 0"]}
CASES = {"w": [3, 1, 2], "c": [0, 0, 0.5]}


def swing(axes, output=None, **more):
    """Undamped, it ends at cos(w)."""
    study = {"model": SWING, "axes": axes, "start": {"x": 1}, "duration": 1, "measure": ["final_state"]}
    return pendsweep.run(study | {"solver": {"step": 0.005}} | more, output, threads=1)


def all_text(figure):
    figure.draw_without_rendering()
    return " | ".join(text.get_text() for text in figure.findobj(Text))


def test_cases_are_dots_against_their_number_or_a_column():
    data = swing({"rig": {"table": pd.DataFrame(CASES)}})
    (by_number,), (by_column,) = (plot(data, variables="x", x=x).axes[0].lines for x in (None, "w"))
    assert (by_number.get_xdata().tolist(), by_column.get_xdata().tolist()) == ([0, 1, 2], [3, 1, 2])
    assert by_column.get_linestyle() == "None"
    for case in (plot(data, at={"rig": 2}), plot(data.sel(rig=2))):
        assert "rig 2 (w = 2, c = 0.5)" in case.get_suptitle()
    with pytest.raises(PendsweepError, match="rig=0"):
        plot(data, at={"w": 2})


def test_export_and_load_keep_the_columns(tmp_path):
    swing({"x0": [1, 2], "rig": {"table": CASES}}, tmp_path / "map.nc", start={"x": "x0"})
    pendsweep.export_csv(tmp_path / "map.nc", tmp_path / "map.csv", "x", at={"x0": 2})
    rows = list(csv.DictReader((tmp_path / "map.csv").read_text().splitlines()))
    assert [(row["rig"], row["w"]) for row in rows] == [("0", "3.0"), ("1", "1.0"), ("2", "2.0")]
    assert pendsweep.load(tmp_path / "map.nc", at={"rig": 2}).c == 0.5


def test_a_mean_has_its_band():
    data = swing({"c": [0, 0.1, 0.2], "w": {"from": 1, "to": 2, "count": 9}}, reduce="w")
    figure = plot(data, variables="x")
    band, whole = (part.get_paths()[0].vertices[:, 1] for part in figure.axes[0].collections)
    assert band.max() == (data.x_mean + data.x_std).max()
    assert whole.min() == data.x_min.min()
    assert texts_in(figure.legends[0]) == ["± one standard deviation", "whole range"]


def test_fractions_of_words_share_a_panel():
    study = {"model": "pair", "axes": {"I": [0.2, 0.8, 1.4], "push": [0, 4]}, "start": {"omega": "push"}}
    data = pendsweep.run(study | {"reduce": "push", "measure": ["attractor"]})
    (axes,) = plot(data, variables="regime").axes
    assert {line.get_label(): line.get_ydata().tolist() for line in axes.lines} == {
        "rest": [1, 0.5, 0],
        "periodic": [0, 0.5, 1],
    }


def test_a_threshold_map_says_where_there_is_none():
    axes = {"c": [0, 0.1, 0.2], "level": [-2, 0.5, 2], "w": [0, 2]}
    figure = plot(swing(axes, threshold={"along": "w", "where": "x < level"}))
    assert texts_in(figure.legends[0]) == ["the condition never holds", "the condition holds from the start"]


def test_the_legend_tells_no_transfer_from_an_unconfirmed_one():
    axes = {"k": [0, 0.5, 1, 1.5, 2], "angle": [0.3, 0.4, 0.5]}
    study = {"model": "chain", "axes": axes, "parameters": {"n": 2}, "start": {"theta": [0, "angle"]}}
    data = pendsweep.run(study | {"measure": ["transfer"]})
    figure = plot(data, variables="t_transfer")
    cells = np.asarray(figure.axes[0].images[0].get_array())
    colours = {
        text: patch.get_facecolor()
        for text, patch in zip(texts_in(figure.legends[0]), figure.legends[0].get_patches(), strict=True)
    }
    assert ((cells == colours["no transfer within the duration"]).all(-1) == (data.transfer_status == 1)).all()
    assert (data.transfer_status == 2).any()


@pytest.fixture(scope="module")
def squid():
    axes = {"flux": [0, 0.25, 0.5], "I": {"from": 0, "to": 1.5, "count": 31}}
    parameters = {"k": 0.5, "damping": 0.7, "Ic": "2 * pi * k * flux"}
    return pendsweep.run(
        {"model": "pair", "axes": axes, "parameters": parameters, "carry": "I", "measure": ["attractor"]}
    )


def test_each_flux_has_a_colour_and_each_direction_a_style(squid):
    (axes,) = plot(squid, variables="mean_omega").axes
    curves = [line for line in axes.lines if line.get_xdata().size == 31]
    assert len({line.get_color() for line in curves}) == 3
    assert [line.is_dashed() for line in curves] == [False, True] * 3
    assert texts_in(axes.get_legend()) == ["flux = 0", "flux = 0.25", "flux = 0.5", "forwards", "backwards"]


def test_an_undecided_point_does_not_swallow_a_jump(squid):
    data = squid.sel(flux=[0], direction=[0]).copy(deep=True)
    data["mean_omega"] = (
        data.mean_omega.where(data.I != 1).where(data.I != 0.95).assign_attrs(squid.mean_omega.attrs)
    )
    (axes,) = plot(data, variables="mean_omega").axes
    assert axes.lines[-1].get_xdata().tolist() == [0.9, 1.05]
    assert np.ptp(axes.lines[-1].get_ydata()) > 1


def test_no_code_name_is_drawn(squid):
    study = {
        "model": "chain",
        "axes": {"k": [1, 2, 3], "angle": [0.1, 0.3, 0.5]},
        "start": {"theta": {3: "angle"}},
    }
    chain = pendsweep.run(
        study | {"measure": ["linear_error", "critical_amplitude", "transfer", "final_state"]}
    )
    for data in (squid, chain):
        for names in np.array_split(list(data.data_vars), 4):
            assert re.findall(r"\w+_\w+", all_text(plot(data, variables=names))) == []
    assert "relative error reaches 0.1" in all_text(plot(chain, variables="critical_amplitude")).replace(
        "\n", " "
    )


@pytest.mark.parametrize(("size", "inches"), [("column", 86 / 25.4), ("8.5x6cm", 8.5 / 2.54), ((3, 2), 3)])
def test_size_ranges_and_labels(squid, size, inches):
    options = {"xlim": (0.70001, 0.70009), "ylim": (2, 0), "xlabel": "$I/I_0$", "ylabel": "V", "title": ""}
    figure = plot(squid, variables="mean_omega", size=size, **options)
    figure.draw_without_rendering()
    (axes,) = figure.axes
    assert figure.get_figwidth() == pytest.approx(inches)
    assert (axes.get_ylim(), axes.get_xlabel(), axes.get_title(), figure.get_suptitle()) == (
        (2, 0),
        "$I/I_0$",
        "",
        "",
    )
    boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
    assert all(left.x1 < right.x0 for left, right in itertools.pairwise(boxes))
    assert min(text.get_fontsize() for text in figure.findobj(Text)) > 6.5


@pytest.mark.parametrize("wanted", ["0.3:0.5", "0.5:0.3", (0.3, 0.5), slice(0.28, 0.52)])
def test_a_range_of_an_axis(squid, wanted):
    assert pendsweep.load(squid, at={"I": wanted}).I.to_numpy().tolist() == [0.3, 0.35, 0.4, 0.45, 0.5]


def test_a_running_orbit_closes_in_its_phase_plane():
    study = {"model": "pair", "parameters": {"I": 1.2}, "measure": ["attractor"]}
    orbit = pendsweep.trace(study, attractor=True, every=0.01)
    angle, speed = plot(orbit, x="theta1", y="omega1").axes[0].lines[0].get_xydata().T
    assert (np.nanmin(angle), np.nanmax(angle)) == (-np.pi, np.pi)
    assert (angle[0], speed[0]) == pytest.approx((angle[-1], speed[-1]), abs=1e-6)
    times = plot(orbit, variables="omega1", at={"time": "1:2"}).axes[0].lines[0].get_xdata()
    assert (times[0], times[-1]) == (1, 2)


@pytest.fixture(scope="module")
def two_maps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    swing({"c": [0, 1], "w": [1, 2, 3, 4]}, folder / "a.nc")
    swing({"w": [5, 4, 2], "c": [0, 1, 2]}, folder / "b.nc", duration=2)
    swing({"c": [0, 1], "w": [7, 8]}, folder / "apart.nc")
    swing({"w": [1, 2]}, folder / "line.nc")
    return folder


def test_minus_takes_the_points_that_both_have(two_maps, tmp_path):
    data = pendsweep.load(two_maps / "a.nc", minus=two_maps / "b.nc")
    assert (data.x.dims, data.w.to_numpy().tolist()) == (("c", "w"), [2, 4])
    assert data.x[0].to_numpy() == pytest.approx(np.cos([2, 4]) - np.cos([4, 8]), abs=1e-6)
    assert (pendsweep.load(two_maps / "a.nc", minus=two_maps / "line.nc", at={"c": 0}).x == 0).all()
    for output in ("d.png", "d.csv"):
        assert (
            main([str(two_maps / "a.nc"), "--minus", str(two_maps / "b.nc"), "-o", str(tmp_path / output)]) == 0
        )
    assert len((tmp_path / "d.csv").read_text().splitlines()) == 5


def test_minus_shows_where_words_disagree():
    study = {"model": "pair", "axes": {"I": [0.2, 0.8, 1.4]}, "measure": ["attractor"]}
    still, pushed = (pendsweep.run(study | {"start": {"omega": push}}) for push in (0, 4))
    assert pendsweep.load(still, "regime", minus=pushed).regime.to_numpy().tolist() == [0, 1, 0]
    assert "disagree" in all_text(plot(still, variables="regime", minus=pushed))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (
            ["--minus", "apart.nc"],
            "no point in common: w has 4 values from 1 to 4 in one, and 2 values from 7 to 8",
        ),
        (["--minus", "line.nc"], "only the first has the axis c"),
        (["--at", "w=1.1:1.9"], "holds no value"),
        (["--at", "w=1:2:3"], "must be a range"),
        (["--size", "86x60"], "give other units"),
        (["--size", "wide"], "must be column, page"),
        (["--xlabel", r"$\nonsense$"], "cannot be read"),
        (["--xlim", "1", "1"], "two different finite numbers"),
    ],
)
def test_refusals(two_maps, arguments, words, monkeypatch, capsys):
    monkeypatch.chdir(two_maps)
    assert main(["a.nc", *arguments]) == 2
    assert words in capsys.readouterr().err


def test_a_survey_is_extended_from_python(two_maps, tmp_path):
    settings = {"axes.w": [1, 2, 3, 4, 5]}
    assert pendsweep.plan(two_maps / "a.nc", settings=settings)["points"] == 10
    wider = pendsweep.run(two_maps / "a.nc", tmp_path / "wider.nc", settings=settings, reuse=two_maps / "a.nc")
    assert wider.x[0, 4] == pytest.approx(np.cos(5), abs=1e-6)
    assert pendsweep.status([two_maps / "a.nc", tmp_path / "wider.nc"])["done"] == 18


def test_a_zoom_along_x_fills_the_height_with_what_is_in_view():
    time = np.linspace(0, 10, 101)
    trace = xr.Dataset({"theta1": ("time", time**2), "omega1": ("time", 2 * time)}, {"time": time})
    low, high = pendsweep.plot(trace, variables="theta1", xlim=(1, 2)).axes[0].get_ylim()
    assert 0.5 < low < 1
    assert 4 < high < 4.5
