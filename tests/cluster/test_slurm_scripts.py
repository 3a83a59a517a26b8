"""The scripts in jobs/, unedited, under a real Slurm."""

import pytest

from cluster_maps import STUDIES, assert_same_map, study_file, unbroken_map, write_study
from cluster_rigs import obstacle, run_scenario

pytestmark = pytest.mark.skipif(bool(obstacle("with-slurm")), reason=obstacle("with-slurm"))


@pytest.mark.parametrize("scenario", ["hybrid_job", "array_job"])
def test_script_finishes_the_map(tmp_path, scenario):
    output = tmp_path / "a map.nc"
    run_scenario("with-slurm", scenario, study_file("validity-rk4"), output)
    assert_same_map(output, unbroken_map("validity-rk4"))


def test_bad_study_fails_the_job_without_requeueing(tmp_path):
    study = write_study(tmp_path / "bad.yaml", STUDIES["other"] | {"model": "chian"})
    run_scenario("with-slurm", "refused_job", study, tmp_path / "map.nc")
    (log,) = tmp_path.glob("slurm-*.out")
    assert log.read_text().count("bad.yaml:") == 1
