"""Saved work is kept, checked and finished, and is safe from other jobs."""

import re
import shutil
import signal

import numpy as np
import pytest

from cluster_jobs import STOPPED_EARLY, Job, expect, points_saved, program, run_command, status
from cluster_maps import (
    STUDIES,
    assert_finishes_unbroken,
    assert_same_map,
    stopped_map,
    stored_values,
    study_file,
    unbroken_map,
    work_file,
    write_study,
)

SMALL = "validity-rk4"
SMALL_POINTS = 67 * 59


@pytest.fixture
def computed(tmp_path):
    """An output whose work file holds every point."""
    output = tmp_path / "map.nc"
    expect(0, run_command(study_file(SMALL), output, "--no-finish"))
    return output


@pytest.mark.parametrize(("ranks", "threads"), [(None, 2), (3, 1)])
def test_resuming_with_another_layout(tmp_path, ranks, threads):
    assert_finishes_unbroken("steady", stopped_map(tmp_path), ranks=ranks, threads=threads)


def test_work_file_holds_the_final_values_of_its_saved_points(tmp_path):
    output = stopped_map(tmp_path)
    saved, final = stored_values(work_file(output)), stored_values(unbroken_map("steady"))
    done = saved["status"] == final["status"]
    assert done.sum() == status(output)["done"] > 0
    assert np.array_equal(saved["theta"][:, done], final["theta"][:, done])


def test_a_kill_keeps_committed_work(tmp_path):
    output = tmp_path / "map.nc"
    command = run_command(study_file("endless"), output)
    with Job(command) as job:
        job.wait_until(lambda: points_saved(output) > 0, interval=0.2)
        job.process.kill()
        job.finish()
    after_kill = status(output)
    assert after_kill["done"] > 0
    assert not after_kill["running"]
    assert "damaged" not in expect(STOPPED_EARLY, [*command, "--time-limit", 1.5])
    assert status(output)["done"] > after_kill["done"]


def test_one_flipped_bit_costs_one_tile(computed):
    content = bytearray(work_file(computed).read_bytes())
    value = stored_values(unbroken_map(SMALL))["err_max"][30, 30]
    content[content.index(np.array(value, value.dtype.newbyteorder(">")).tobytes()) + 3] ^= 1
    work_file(computed).write_bytes(content)
    assert re.search(r"\b1 tiles? of .* damaged", assert_finishes_unbroken(SMALL, computed))


@pytest.mark.parametrize("bytes_lost", [100, 200_000])
def test_truncated_work_file(computed, bytes_lost):
    work_file(computed).write_bytes(work_file(computed).read_bytes()[:-bytes_lost])
    assert "damaged" in assert_finishes_unbroken(SMALL, computed)


def test_damaged_header_costs_no_tile(computed):
    tiles = len(stored_values(work_file(computed))["work_checksum"])
    work_file(computed).write_bytes(bytes(64) + work_file(computed).read_bytes()[64:])
    assert f"{tiles} sound tiles are kept" in assert_finishes_unbroken(SMALL, computed)


def test_work_file_cut_inside_its_header(computed):
    work_file(computed).write_bytes(work_file(computed).read_bytes()[:200])
    assert "damaged" in assert_finishes_unbroken(SMALL, computed)


def test_foreign_file_in_place_of_the_work_file_is_left_alone(tmp_path):
    output, content = tmp_path / "map.nc", b"notes worth keeping\n" * 10_000
    work_file(output).write_bytes(content)
    assert "--overwrite" in expect(2, run_command(study_file(SMALL), output))
    assert work_file(output).read_bytes() == content


def test_second_job_on_one_output_is_refused(tmp_path):
    output = tmp_path / "map.nc"
    command = run_command(study_file("steady"), output)
    with Job(command) as first:
        first.wait_until_computing()
        # Paused, the first job cannot end before the others have tried.
        first.process.send_signal(signal.SIGSTOP)
        assert status(output)["running"]
        assert "another" in expect(1, command)
        assert "another" in expect(1, run_command(study_file("other"), output, "--overwrite"))
        first.process.send_signal(signal.SIGCONT)
        assert first.finish().code == 0
    assert_same_map(output, unbroken_map("steady"))


def test_another_study_leaves_saved_work_alone(tmp_path):
    output = stopped_map(tmp_path)
    before = work_file(output).read_bytes()
    assert "--overwrite" in expect(2, run_command(study_file("other"), output))
    assert work_file(output).read_bytes() == before
    assert not output.exists()


def test_another_study_leaves_a_finished_map_alone(tmp_path):
    output = shutil.copy(unbroken_map(SMALL), tmp_path / "map.nc")
    assert "--overwrite" in expect(2, run_command(study_file("other"), output))
    assert output.read_bytes() == unbroken_map(SMALL).read_bytes()


def test_a_new_title_is_the_same_study(computed):
    study = write_study(computed.with_name("titled.yaml"), STUDIES[SMALL] | {"title": "A better title"})
    expect(0, run_command(study, computed))
    assert_same_map(computed, unbroken_map(SMALL))


def test_a_finished_map_is_not_computed_again(tmp_path):
    output = shutil.copy(unbroken_map(SMALL), tmp_path / "map.nc")
    written = output.stat().st_mtime_ns
    expect(0, run_command(study_file(SMALL), output, ranks=2))
    assert output.stat().st_mtime_ns == written


def test_overwrite_replaces_a_finished_map(tmp_path):
    output = shutil.copy(unbroken_map(SMALL), tmp_path / "map.nc")
    expect(0, run_command(study_file("other"), output, "--overwrite"))
    assert_same_map(output, unbroken_map("other"))


def test_overwrite_replaces_the_work_of_another_study(tmp_path):
    output = stopped_map(tmp_path)
    expect(0, run_command(study_file("other"), output, "--overwrite"))
    assert_same_map(output, unbroken_map("other"))


def test_overwrite_keeps_the_work_of_this_study(tmp_path):
    output = stopped_map(tmp_path)
    saved = status(output)["done"]
    with Job(run_command(study_file("steady"), output, "--overwrite")) as job:
        # Far less computing than went into the saved work, so starting afresh would show.
        job.wait_until_computing(seconds=0.12)
        job.process.terminate()
        job.finish()
    assert status(output)["done"] >= saved


def test_no_finish_leaves_the_conversion_to_a_later_run(tmp_path):
    output = tmp_path / "map.nc"
    expect(0, run_command(study_file(SMALL), output, "--no-finish", ranks=2))
    assert not output.exists()
    assert status(output)["done"] == SMALL_POINTS
    assert_finishes_unbroken(SMALL, output)


def test_status_of_a_stopped_map(tmp_path):
    output = stopped_map(tmp_path)
    report = status(output)
    assert 0 < report["done"] < report["points"] == 127 * 101
    assert (report["complete"], report["running"]) == (False, False)
    assert status(work_file(output))["done"] == report["done"]


def test_status_of_a_finished_map_counts_failed_points(tmp_path):
    study = {"model": "chain", "axes": {"m": [-2, -1, 1, 2, 3]}, "measure": ["final_state"]}
    output = tmp_path / "map.nc"
    expect(0, run_command(write_study(tmp_path / "study.yaml", study), output))
    expected = {"points": 5, "done": 5, "failed": 2, "complete": True, "running": False}
    assert status(output).items() >= expected.items()


def test_status_of_a_missing_map_names_it(tmp_path):
    assert "absent.nc" in expect(2, [program(), "status", tmp_path / "absent.nc"])
    assert not list(tmp_path.iterdir())


def test_damage_during_a_run_is_not_published(tmp_path):
    output = stopped_map(tmp_path)
    value = stored_values(work_file(output))["err_max"][0, 0]
    place = work_file(output).read_bytes().index(np.array(value, ">f8").tobytes())
    with Job(run_command(study_file("steady"), output)) as job:
        job.wait_until(lambda: "resuming" in job.output())  # the saved tiles have been checked by now
        job.process.send_signal(signal.SIGSTOP)
        with work_file(output).open("r+b") as file:
            file.seek(place)
            file.write(np.array(42.0, ">f8").tobytes())
        job.process.send_signal(signal.SIGCONT)
        outcome = job.finish()
    assert outcome.code == STOPPED_EARLY
    assert "damaged" in outcome.output
    assert not output.exists()
    assert_finishes_unbroken("steady", output)
