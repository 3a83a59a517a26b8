"""Slices, thinning and CSV export."""

import csv
import tracemalloc

import netCDF4
import numpy as np
import pytest

from made_up_maps import in_words, made_up_map, saved, unfinished_map, validity_map
from pendsweep import PendsweepError, export, export_csv, load, plot, slices


def exported(source, tmp_path, *arguments, **options):
    export_csv(source, tmp_path / "table.csv", *arguments, **options)
    with open(tmp_path / "table.csv", newline="") as file:
        return list(csv.DictReader(file))


def test_pending_points_load_as_nan(tmp_path):
    data = load(saved(unfinished_map(), tmp_path / "map.nc.part", "NETCDF3_64BIT_DATA"))
    assert data.err_rel[:5].notnull().all()
    assert data.err_rel[5:].isnull().all()
    assert data.t_valid_rel.units == "s"


def test_a_loaded_slice_remembers_where_it_was_cut():
    data = load(validity_map(), "err_rel", at={"amplitude": 30})
    assert set(data.data_vars) == {"err_rel", "status"}
    assert data.amplitude.item() == 30
    assert data.err_rel.to_numpy() == pytest.approx(0.09)


def test_lists_after_the_axes_are_loaded_before_them():
    data = made_up_map({"c": [0.0, 1]}, fold_I=(("c", "fold"), np.arange(6.0).reshape(2, 3)))
    assert load(data).fold_I.to_numpy().tolist() == [[0, 3], [1, 4], [2, 5]]


@pytest.mark.parametrize("values_per_band", [1, 200, 10**6])
def test_thinning_picks_the_same_values_whatever_the_band(monkeypatch, values_per_band):
    monkeypatch.setattr(slices, "VALUES_PER_BAND", values_per_band)
    values = np.arange(23.0 * 17).reshape(23, 17)
    data = made_up_map({"a": np.arange(23.0), "b": np.arange(17.0)}, energy=(("a", "b"), values))
    assert np.array_equal(slices.Slice.of(data).thinned(6).read("energy"), values[::4, ::3])


def test_a_map_of_a_hundred_million_points_is_never_in_memory(tmp_path):
    side = 10_000
    with netCDF4.Dataset(tmp_path / "large.nc", "w") as file:
        file.study = "measure: {}"
        for name in "ab":
            file.createDimension(name, side)
            file.createVariable(name, "f8", name)[:] = np.arange(side)
        # Chunks that are never written take no room on disk, and read as fill.
        status = file.createVariable("status", "i1", ("a", "b"), chunksizes=(50, side), fill_value=1)
        status.delncattr("_FillValue")
        status.setncatts(in_words("pending ok"))
        file.createVariable("energy", "f8", ("a", "b"), chunksizes=(50, side), fill_value=-1)[:50] = 2
    tracemalloc.start()
    figure = plot(tmp_path / "large.nc")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert figure.axes[0].get_xlim()[1] > 0.99 * side
    assert peak < 200e6  # the variable alone is 800 MB


@pytest.mark.parametrize("rows_per_block", [25, 130, 10**5])
def test_csv_has_every_computed_point_in_full_precision(monkeypatch, tmp_path, rows_per_block):
    monkeypatch.setattr(export, "ROWS_PER_BLOCK", rows_per_block)
    data = unfinished_map()
    rows = exported(data, tmp_path)
    assert list(rows[0]) == ["k", "amplitude", "err_rel", "t_valid_rel", "status"]
    assert [float(row["err_rel"]) for row in rows] == data.err_rel[:5].to_numpy().ravel().tolist()
    assert (rows[0]["t_valid_rel"], rows[0]["status"]) == ("", "ok")


def test_csv_of_a_slice_names_its_place(tmp_path):
    rows = exported(validity_map(), tmp_path, "err_rel", at={"amplitude": 50})
    assert [(row["amplitude"], row["err_rel"]) for row in rows] == [("50.0", "0.25")] * 10


def listing_map():
    return made_up_map(
        {"c": [0.0, 1]},
        steady_kind=(("state", "c"), [[0, np.nan], [1, np.nan], [np.nan, np.nan]], in_words("stable unstable")),
        fold_I=(("fold", "c"), np.ones((2, 2))),
    )


def test_csv_spells_out_words_and_drops_the_padding_of_lists(tmp_path):
    rows = [(row["c"], row["state"], row["steady_kind"]) for row in exported(listing_map(), tmp_path)]
    assert rows == [("0.0", "0", "stable"), ("0.0", "1", "unstable"), ("1.0", "0", "")]


def test_csv_refuses_two_different_lists(tmp_path):
    with pytest.raises(PendsweepError, match="one at a time"):
        exported(listing_map(), tmp_path, ["steady_kind", "fold_I"])
