"""A map does not depend on how its work is spread, and a launcher changes nothing but the speed."""

import os

import pytest

from cluster_jobs import expect, mpirun, program, run_command
from cluster_maps import STUDIES, assert_same_map, study_file, unbroken_map, write_study

needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="binding needs two cores to show")


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("ranks", [1, 2, 5])
@pytest.mark.parametrize(
    "name",
    [
        "validity-rk4",
        "validity-fastest",
        "validity-local",
        "refilled-local",
        "survey",
        "carry",
        "branches",
        "reduce",
        "threshold",
    ],
)
def test_map_is_bit_equal(tmp_path, name, ranks, threads):
    output = tmp_path / "map.nc"
    # Small tiles give every rank a share, and put each point in another lane than the unbroken run did.
    expect(0, run_command(study_file(name), output, "--tile-points", 7 * ranks, ranks=ranks, threads=threads))
    assert_same_map(output, unbroken_map(name))


@pytest.mark.parametrize("route", ["direct", "master"])
def test_only_rank_0_reads_a_long_file_of_cases(tmp_path, route):
    (tmp_path / "rigs.csv").write_text(
        "m3,angle\n" + "".join(f"{1 + i / 1e4},{i / 1e4}\n" for i in range(6000))
    )
    cases = STUDIES["reduce"] | {"axes": {"rig": {"file": "rigs.csv"}}, "duration": 1}
    study = write_study(tmp_path / "study.yaml", cases)
    expect(0, run_command(study, tmp_path / "alone.nc"))
    (tmp_path / "rigs.csv").unlink()
    expect(0, run_command(tmp_path / "alone.nc", tmp_path / "map.nc", "--route", route, ranks=3))
    assert_same_map(tmp_path / "map.nc", tmp_path / "alone.nc")


def test_only_rank_0_needs_a_compiler_or_a_cache(tmp_path):
    command = run_command(study_file("typed"), tmp_path / "map.nc", "--tile-points", 7)
    absent = tmp_path / "absent"
    bare = ["env", f"PENDSWEEP_CC={absent}", f"PENDSWEEP_CACHE={absent}"]
    expect(0, [*mpirun(1), *command, ":", "-np", 2, *bare, *command])
    assert_same_map(tmp_path / "map.nc", unbroken_map("typed"))
    assert not absent.exists()


def test_bad_study_gives_one_message(tmp_path):
    study = write_study(tmp_path / "bad.yaml", STUDIES["other"] | {"parameters": {"dampng": 0.1}})
    printed = expect(2, run_command(study, tmp_path / "map.nc", ranks=3))
    assert printed.count("bad.yaml:") == 1
    assert "damping" in printed
    assert list(tmp_path.iterdir()) == [study]


def test_bad_option_gives_one_message(tmp_path):
    printed = expect(2, run_command(study_file("other"), tmp_path / "map.nc", "--overwrit", ranks=3))
    assert len([line for line in printed.splitlines() if "--overwrit" in line]) == 1


def test_missing_folder_gives_one_message(tmp_path):
    printed = expect(2, run_command(study_file("other"), tmp_path / "absent" / "map.nc", ranks=3))
    assert printed.count("there is no folder") == 1


@needs_two_cores
@pytest.mark.parametrize(("binding", "warnings"), [("hwthread", 1), ("none", 0)])
def test_threads_squeezed_onto_one_core_are_warned_of(tmp_path, binding, warnings):
    launcher = ["mpirun", "--use-hwthread-cpus", "--bind-to", binding, "-np", 1]
    command = [*launcher, program(), "run", study_file("other"), "-o", tmp_path / "map.nc", "--threads", 2]
    assert expect(0, command).count("--bind-to none") == warnings
