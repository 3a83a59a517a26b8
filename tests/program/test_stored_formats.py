"""Files written in format 1 stay usable, on any instruction set. Never write tests/formats/1 anew."""

import json
import shutil

import numpy as np
import pytest

from program_runs import ROOT, Map, assert_close, assert_same_values, instruction_sets, succeed, sweep, trace

STORED = ROOT / "tests" / "formats" / "1"

on_each_instruction_set = pytest.mark.parametrize("isa", instruction_sets() or [None])


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


def assert_like_the_stored_map(result):
    """Another build or instruction set may round differently, which moves the time of a flat peak most."""
    for name, values in Map(STORED / "map.nc").values.items():
        if values.dtype.kind == "f":
            within = 1e-6 if name.startswith("t_") else 1e-9
            np.testing.assert_allclose(result[name], values, rtol=0, atol=within, err_msg=name)
        else:
            np.testing.assert_array_equal(result[name], values, err_msg=name)


@pytest.mark.parametrize(("name", "done"), [("map.nc", 128), ("stopped.nc", 64)])
def test_status(folder, name, done):
    status = json.loads(succeed("status", name, "--json", folder=folder).stdout)
    assert [status[key] for key in ("points", "done", "failed", "complete")] == [128, done, 0, done == 128]


@on_each_instruction_set
def test_study_still_means_the_same(isa):
    assert_like_the_stored_map(sweep((STORED / "study.yaml").read_bytes(), isa=isa))


def test_study_attribute_still_reruns():
    assert_like_the_stored_map(sweep(Map(STORED / "map.nc").attributes["study"]))


def test_map_is_known_as_this_study_finished(folder):
    succeed("run", "study.yaml", "-o", "map.nc", folder=folder)
    assert (folder / "map.nc").read_bytes() == (STORED / "map.nc").read_bytes()


def test_map_can_be_traced():
    table = trace(STORED / "map.nc", "--at", "k=1", "--at", "amplitude=18")
    assert_close(table["theta1"][-1], Map(STORED / "map.nc")["theta"][0, 1, 2], 1e-9)


@on_each_instruction_set
def test_shards_merge(folder, isa):
    succeed("merge", "-o", "merged.nc", "study.0-of-2.nc", "study.1-of-2.nc", folder=folder, isa=isa)
    assert_same_values(Map(folder / "merged.nc"), Map(STORED / "map.nc"))


@on_each_instruction_set
def test_work_resumes_and_keeps_its_points(folder, isa):
    work = Map(folder / "stopped.nc.part")
    saved = work["status"] == "ok"
    assert saved.sum() == 64
    succeed("run", "study.yaml", "-o", "stopped.nc", folder=folder, isa=isa)
    result = Map(folder / "stopped.nc")
    assert_like_the_stored_map(result)
    assert_close(result["theta"][:, saved], work["theta"][:, saved], 0)
