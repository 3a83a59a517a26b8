"""Files of every format stay usable, on any instruction set. Never write those in tests/formats anew.

The study of 1/reread means something else today, and its files must keep the reading that they were made with.
"""

import json
import shutil

import netCDF4
import numpy as np
import pytest

from program_runs import (
    ROOT,
    Map,
    assert_close,
    assert_same_values,
    instruction_sets,
    pendsweep,
    succeed,
    sweep,
    trace,
)

FORMATS = ROOT / "tests" / "formats"

on_each_instruction_set = pytest.mark.parametrize("isa", instruction_sets() or [None])
with_an_unchanged_meaning = pytest.mark.parametrize("stored", ["1", "2"], indirect=True)
with_a_changed_meaning = pytest.mark.parametrize("stored", ["1/reread"], indirect=True)


@pytest.fixture(params=["1", "1/reread", "2"])
def stored(request):
    return FORMATS / request.param


@pytest.fixture
def folder(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "stored")


def assert_like_the_map_in(stored, result):
    """Another build or instruction set may round differently, which moves the time of a flat peak most."""
    for name, values in Map(stored / "map.nc").values.items():
        if values.dtype.kind == "f":
            within = 1e-6 if name.startswith("t_") else 1e-9
            np.testing.assert_allclose(result[name], values, rtol=0, atol=within, err_msg=name)
        else:
            np.testing.assert_array_equal(result[name], values, err_msg=name)


@pytest.mark.parametrize(("name", "done"), [("map.nc", 128), ("stopped.nc", 64)])
def test_status(folder, name, done):
    status = json.loads(succeed("status", name, "--json", folder=folder).stdout)
    assert [status[key] for key in ("points", "done", "failed", "complete")] == [128, done, 0, done == 128]


@with_an_unchanged_meaning
@on_each_instruction_set
def test_study_still_means_the_same(stored, isa):
    assert_like_the_map_in(stored, sweep((stored / "study.yaml").read_bytes(), isa=isa))


@with_an_unchanged_meaning
def test_study_attribute_still_reruns(stored):
    assert_like_the_map_in(stored, sweep(Map(stored / "map.nc").attributes["study"]))


def test_map_is_known_as_this_study_finished(stored, folder):
    succeed("run", "study.yaml", "-o", "map.nc", folder=folder)
    assert (folder / "map.nc").read_bytes() == (stored / "map.nc").read_bytes()


def test_map_can_be_traced(stored):
    result = Map(stored / "map.nc")
    _, rows, columns = result.dimensions["theta"]
    place = ("--at", f"{rows}={result[rows][2]}", "--at", f"{columns}={result[columns][3]}")
    table = trace(stored / "map.nc", *place)
    assert_close([table["theta1"][-1], table["theta3"][-1]], result["theta"][::2, 2, 3], 1e-9)


@on_each_instruction_set
def test_shards_merge(stored, folder, isa):
    succeed("merge", "-o", "merged.nc", "study.0-of-2.nc", "study.1-of-2.nc", folder=folder, isa=isa)
    assert_same_values(Map(folder / "merged.nc"), Map(stored / "map.nc"))


@on_each_instruction_set
def test_work_resumes_and_keeps_its_points(stored, folder, isa):
    work = Map(folder / "stopped.nc.part")
    saved = work["status"] == "ok"
    assert saved.sum() == 64
    succeed("run", "study.yaml", "-o", "stopped.nc", folder=folder, isa=isa)
    result = Map(folder / "stopped.nc")
    assert_like_the_map_in(stored, result)
    assert_close(result["theta"][:, saved], work["theta"][:, saved], 0)
    assert_close(result["k"], work["k"], 0)
    assert result.attributes["pendsweep_format"] == work.attributes["pendsweep_format"]


def test_work_with_a_damaged_header_keeps_its_reading(stored, folder):
    with open(folder / "stopped.nc.part", "r+b") as work:
        work.write(bytes(64))
    succeed("run", "study.yaml", "-o", "stopped.nc", folder=folder)
    assert_like_the_map_in(stored, Map(folder / "stopped.nc"))


@with_a_changed_meaning
@pytest.mark.parametrize(
    "command",
    [
        ("run", "study.yaml", "-q", "-o", "stopped.nc"),
        ("run", "study.yaml", "-q", "-o", "map.nc"),
        ("merge", "-q", "-o", "merged.nc", "study.0-of-2.nc", "study.1-of-2.nc"),
        ("trace", "map.nc", "--at", "k=1", "--at", "speed=1"),
    ],
    ids=" ".join,
)
def test_an_old_reading_is_warned_of(folder, command):
    assert "a fresh run reads this study differently" in succeed(*command, folder=folder).stderr


@with_a_changed_meaning
def test_a_fresh_run_has_the_corrected_reading(folder):
    succeed("run", "study.yaml", "-o", "map.nc", "--overwrite", folder=folder)
    assert Map(folder / "map.nc")["k"][2] == 0.3
    start = trace(folder / "map.nc", "--at", "k=1", "--at", "speed=2")[0]
    assert_close([start["theta1"], start["omega3"]], np.radians([1 / 60, 2]), 1e-15)


@with_a_changed_meaning
def test_shards_of_two_readings_are_not_merged(folder):
    succeed("run", "study.yaml", "--shard", "1/2", "--tile-points", 32, "-o", "fresh.nc", folder=folder)
    assert pendsweep("merge", "-o", "merged.nc", "study.0-of-2.nc", "fresh.nc", folder=folder).returncode == 2
    assert not (folder / "merged.nc").exists()


@pytest.mark.parametrize("stored", ["1"], indirect=True)
def test_shards_of_two_formats_with_one_reading_merge(stored, folder):
    succeed("run", "study.yaml", "--shard", "1/2", "--tile-points", 32, "-o", "fresh.nc", folder=folder)
    succeed("merge", "-o", "merged.nc", "fresh.nc", "study.0-of-2.nc", folder=folder)
    assert_like_the_map_in(stored, Map(folder / "merged.nc"))


@pytest.mark.parametrize("stored", ["2"], indirect=True)
@pytest.mark.parametrize("attribute", ["pendsweep_format", "pendsweep_work_format"])
def test_work_of_a_later_release_is_refused_and_kept(folder, attribute):
    work = folder / "stopped.nc.part"
    with netCDF4.Dataset(work, "a") as data:
        data.setncattr(attribute, np.int32(data.getncattr(attribute) + 1))
    before = work.read_bytes()
    process = pendsweep("run", "study.yaml", "-o", "stopped.nc", folder=folder)
    assert (process.returncode, "from a later release" in process.stderr) == (2, True)
    assert work.read_bytes() == before


@pytest.mark.parametrize("stored", ["2/cases"], indirect=True)
@on_each_instruction_set
@pytest.mark.parametrize(
    "command",
    [
        ("run", "study.yaml", "-o", "new.nc"),
        ("run", "map.nc", "-o", "new.nc"),
        ("run", "study.yaml", "-o", "stopped.nc"),
        ("merge", "-o", "new.nc", "study.0-of-2.nc", "study.1-of-2.nc"),
    ],
    ids=" ".join,
)
def test_cases_draws_and_partial_summaries_keep_their_meaning(stored, folder, command, isa):
    if "study.yaml" not in command:
        (folder / "rigs.csv").unlink()
    succeed(*command, folder=folder, isa=isa)
    assert_like_the_map_in(stored, Map(folder / command[command.index("-o") + 1]))
