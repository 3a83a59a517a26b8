"""What the pictures show, on maps whose contents are known."""

import numpy as np
import pytest
from matplotlib.colors import LogNorm, TwoSlopeNorm

from made_up_maps import DIVERGED, in_words, made_up_map, saved, texts_in, unfinished_map, validity_map
from pendsweep import plot
from pendsweep.plots.colours import gradient
from pendsweep.plots.panel import Style


def cells_of(axes):
    return np.asarray(axes.images[0].get_array())


def test_a_map_has_its_last_axis_across_and_units_on_everything():
    (axes,) = plot(validity_map(), variables="t_valid_rel").axes
    assert axes.get_xlabel() == "amplitude (°)"
    assert axes.get_ylabel() == "spring constant, k (N m⁻¹)"
    assert axes.child_axes[0].get_ylabel() == "time of validity (s)"


@pytest.mark.parametrize("choice", [{"x": "k"}, {"y": "amplitude"}])
def test_the_axes_can_be_swapped(choice):
    (axes,) = plot(validity_map(), variables="err_rel", **choice).axes
    assert axes.get_ylabel() == "amplitude (°)"
    assert cells_of(axes).shape[:2] == (60, 10)


@pytest.mark.parametrize(("tol_rel", "within"), [("0.1", 0.01), ("1e-1", 0.01), ("k / k / 10", 0.5)])
def test_the_boundary_lies_where_the_error_reaches_the_tolerance(tol_rel, within):
    (axes,) = plot(validity_map(tol_rel), variables="err_rel").axes
    amplitudes = axes.collections[0].get_paths()[0].vertices[:, 0]
    assert amplitudes == pytest.approx(100 * 0.1**0.5, abs=within)


def test_values_fill_failures_and_pending_points_all_look_different():
    data = unfinished_map()
    data.status[0, 0] = DIVERGED
    figure = plot(data, variables="t_valid_rel")
    cells = cells_of(figure.axes[0])
    assert len({tuple(cells[at]) for at in [(1, 59), (1, 0), (0, 0), (9, 59)]}) == 4
    assert {"pending", "failed: diverged", "valid throughout"} < set(texts_in(figure.legends[0]))
    assert "300 pending, 1 diverged" in figure.get_suptitle()


def test_a_failure_between_the_drawn_cells_is_still_counted():
    data = made_up_map({"a": np.arange(20.0), "b": np.arange(5000.0)}, energy=(("a", "b"), np.ones((20, 5000))))
    data.status[3, 1] = DIVERGED
    figure = plot(data)
    assert cells_of(figure.axes[0]).shape[1] == 1000
    assert "of 100,000 points: 1 diverged" in figure.get_suptitle()


def test_words_get_a_legend_of_those_that_occur():
    regime = (("a", "b"), np.array([[0, 2], [2, 0]], "i1"), in_words("rest periodic chaotic"))
    (axes,) = plot(made_up_map({"a": [0.0, 1], "b": [0.0, 1]}, regime=regime)).axes
    legend = axes.get_legend()
    assert texts_in(legend) == ["rest", "chaotic"]
    assert tuple(cells_of(axes)[0, 1]) == legend.get_patches()[1].get_facecolor()


def test_coexisting_regimes_are_named_together():
    regimes = np.array([[[0, 1], [1, 1]], [[np.nan, 0], [1, np.nan]]])
    basin_regime = (("attractor", "a", "b"), regimes, in_words("rest periodic"))
    (axes,) = plot(made_up_map({"a": [0.0, 1], "b": [0.0, 1]}, basin_regime=basin_regime)).axes
    assert texts_in(axes.get_legend()) == ["rest", "periodic", "rest\n+ periodic"]


def test_a_sweep_over_two_axes_shows_where_its_directions_disagree():
    regime = (("direction", "a", "b"), [[[0, 0], [1, 1]], [[0, 1], [1, 1]]], in_words("rest periodic"))
    (axes,) = plot(made_up_map({"a": [0.0, 1], "b": [0.0, 1]}, regime=regime)).axes
    assert tuple(cells_of(axes)[0, 1]) == axes.get_legend().get_patches()[2].get_facecolor()


def colours_of_tumbles(*counts):
    tumbles = np.ones((40, 40), "i4")
    tumbles[0, : len(counts)] = counts
    (axes,) = plot(
        made_up_map({"a": np.arange(40.0), "b": np.arange(40.0)}, tumbles=(("a", "b"), tumbles))
    ).axes
    legend = axes.get_legend()
    return dict(zip(texts_in(legend), (patch.get_facecolor() for patch in legend.get_patches()), strict=True))


def test_a_cascade_has_its_own_colours_in_every_figure_and_strays_share_one():
    cascade = colours_of_tumbles(2, 4, 8, 16, 5, 11, 23)
    assert list(cascade) == ["1", "2", "4", "8", "16", "other"]
    assert len(set(cascade.values())) == 6
    assert min(max(colour[:3]) for colour in cascade.values()) > 0.5
    assert colours_of_tumbles(0, 8, 3, 3, 3, 3)["8"] == cascade["8"]


def test_the_colour_scale_fits_the_values():
    def norm(name, values):
        return gradient(name, np.asarray(values), Style()).norm

    assert isinstance(norm("err_max", [0, *np.geomspace(1e-6, 1)]), LogNorm)
    assert isinstance(norm("theta", np.linspace(-1, 2)), TwoSlopeNorm)
    assert not isinstance(norm("efficiency", np.linspace(0.01, 1)), LogNorm | TwoSlopeNorm)
    assert norm("energy", [*np.linspace(0, 1, 999), 1e9]).vmax < 2
    assert norm("energy", [3.0, 3.0])(3.0) == pytest.approx(0.5)


def test_a_slice_is_a_line_through_the_nearest_grid_value():
    figure = plot(validity_map(), variables="err_rel", at={"amplitude": 20.2})
    assert figure.axes[0].lines[0].get_ydata() == pytest.approx(0.04)
    assert "amplitude = 20°" in figure.get_suptitle()


def test_further_axes_become_facets_or_are_cut_in_the_middle():
    axes = {"a": np.arange(5.0), "b": [7.0, 8], "c": np.arange(9.0), "d": np.arange(8.0)}
    figure = plot(made_up_map(axes, energy=(list(axes), np.ones((5, 2, 9, 8)))))
    assert [panel.get_title() for panel in figure.axes] == ["energy, b = 7", "energy, b = 8"]
    assert "a = 2" in figure.get_suptitle()


def test_a_short_axis_beside_a_long_one_is_a_family_of_lines():
    data = made_up_map({"a": np.arange(30.0), "b": [1.0, 2]}, energy=(("a", "b"), np.ones((30, 2))))
    assert texts_in(plot(data).axes[0].get_legend()) == ["b = 1", "b = 2"]
    assert cells_of(plot(data, kind="map").axes[0]).shape[:2] == (30, 2)


def test_a_log_axis_is_drawn_as_one():
    data = made_up_map({"a": np.geomspace(1, 100, 9), "b": np.arange(9.0)}, energy=(("a", "b"), np.eye(9)))
    (axes,) = plot(data).axes
    assert (axes.get_xscale(), axes.get_yscale()) == ("linear", "log")


def test_a_single_point_is_a_table():
    (axes,) = plot(validity_map(), at={"k": 1, "amplitude": 20}).axes
    cells = [text.get_text() for text in axes.texts]
    assert cells == ["status", "ok", "err_rel", "0.04", "t_valid_rel", "no value"]


def test_a_dataset_cut_with_xarray_is_drawn_like_a_slice():
    figure = plot(validity_map().sel(amplitude=20), variables="err_rel")
    assert "amplitude = 20°" in figure.get_suptitle()


def test_a_surface_is_drawn_in_space():
    (axes,) = plot(validity_map(), variables="t_valid_rel", kind="surface").axes
    assert axes.get_zlabel() == "time of validity (s)"


@pytest.mark.parametrize(("suffix", "signature"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_each_format_is_written_even_with_dollars_in_the_title(tmp_path, suffix, signature):
    source = saved(validity_map().assign_attrs(title=r"$\frac$ é"), tmp_path / "map.nc")
    plot(source, tmp_path / f"map.{suffix}", "t_valid_rel", dpi=30)
    assert (tmp_path / f"map.{suffix}").read_bytes().startswith(signature)


def test_a_work_file_with_nothing_done_is_still_drawn(tmp_path):
    data = validity_map()
    data.status[:] = 0
    figure = plot(saved(data, tmp_path / "map.nc.part", "NETCDF3_64BIT_DATA"), tmp_path / "map.png", dpi=30)
    assert texts_in(figure.legends[0]) == ["pending"]
