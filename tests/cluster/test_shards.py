"""Shards join into the unbroken map, and merge refuses a set that would not."""

import numpy as np
import pytest

from cluster_jobs import expect, merge_command, program, run_command, status
from cluster_maps import assert_same_map, stopped_map, stored_values, study_file, unbroken_map, work_file

SMALL = "validity-rk4"


def shard(index, count, name=SMALL):
    return unbroken_map(name, "--shard", f"{index}/{count}")


def refusal(folder, *shards):
    printed = expect(2, merge_command(folder / "merged.nc", *shards))
    assert not list(folder.glob("merged.nc*"))
    return printed


@pytest.mark.parametrize("name", [SMALL, "survey", "carry", "branches", "reduce"])
def test_shards_merge_in_any_order(tmp_path, name):
    expect(0, merge_command(tmp_path / "map.nc", *(shard(index, 3, name) for index in (2, 0, 1))))
    assert_same_map(tmp_path / "map.nc", unbroken_map(name))


@pytest.mark.parametrize("options", [(), ("--dedicated-master",), ("--route", "master")], ids=str)
def test_merge_across_ranks(tmp_path, options):
    shards = [shard(index, 2, "wide") for index in range(2)]
    expect(0, merge_command(tmp_path / "map.nc", *shards, *options, ranks=3, threads=2))
    assert_same_map(tmp_path / "map.nc", unbroken_map("wide"))


def test_merge_names_a_damaged_shard_and_the_remedy(tmp_path):
    content = bytearray(shard(1, 2, "wide").read_bytes())
    content[len(content) // 2 : len(content) // 2 + 8] = b"XXXXXXXX"
    damaged = tmp_path / "damaged.nc"
    damaged.write_bytes(content)
    printed = expect(1, merge_command(tmp_path / "map.nc", shard(0, 2, "wide"), damaged))
    assert "damaged.nc is damaged" in printed
    assert "--overwrite" in printed
    assert list(tmp_path.iterdir()) == [damaged]


def test_each_point_is_in_one_shard():
    whole = stored_values(unbroken_map(SMALL))["status"]
    owners = sum(stored_values(shard(index, 3))["status"] == whole for index in range(3))
    assert np.all(owners == 1)


def test_default_name_and_a_complete_work_file(tmp_path):
    expect(0, [program(), "run", study_file(SMALL), "--shard", "1/3", "--no-finish"], folder=tmp_path)
    unfinished = tmp_path / f"{SMALL}.1-of-3.nc.part"
    expect(0, merge_command(tmp_path / "map.nc", shard(0, 3), unfinished, shard(2, 3)))
    assert_same_map(tmp_path / "map.nc", unbroken_map(SMALL))


def test_merged_map_counts_as_done(tmp_path):
    output = tmp_path / "map.nc"
    expect(0, merge_command(output, *(shard(index, 3) for index in range(3))))
    written = output.stat().st_mtime_ns
    expect(0, run_command(study_file(SMALL), output))
    assert output.stat().st_mtime_ns == written
    assert status(output)["complete"]


def test_merge_refuses_a_gap(tmp_path):
    assert "missing" in refusal(tmp_path, shard(0, 3), shard(2, 3))


def test_merge_refuses_a_shard_given_twice(tmp_path):
    assert "overlap" in refusal(tmp_path, shard(0, 3), shard(1, 3), shard(1, 3), shard(2, 3))


def test_merge_refuses_shards_of_two_divisions(tmp_path):
    assert shard(0, 2).name in refusal(tmp_path, shard(0, 2), shard(1, 3), shard(2, 3))


def test_merge_refuses_another_study(tmp_path):
    assert "study" in refusal(tmp_path, shard(0, 3), shard(1, 3, "other"), shard(2, 3))


def test_merge_refuses_unfinished_work(tmp_path):
    assert "map.nc.part" in refusal(tmp_path, work_file(stopped_map(tmp_path)))


def test_merge_refuses_a_file_that_is_no_map(tmp_path):
    assert study_file(SMALL).name in refusal(tmp_path, shard(0, 3), study_file(SMALL))


def test_another_shard_cannot_resume_the_work(tmp_path):
    output = tmp_path / "map.nc"
    expect(0, run_command(study_file(SMALL), output, "--shard", "0/3", "--no-finish"))
    before = work_file(output).read_bytes()
    expect(2, run_command(study_file(SMALL), output, "--shard", "1/3"))
    assert work_file(output).read_bytes() == before


@pytest.mark.parametrize("text", ["3/3", "-1/3", "0/0", "1", "a/b"])
def test_a_bad_shard_is_refused(tmp_path, text):
    assert "--shard" in expect(2, run_command(study_file(SMALL), tmp_path / "map.nc", "--shard", text))
    assert not list(tmp_path.iterdir())
