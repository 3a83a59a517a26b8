"""What happens inside a rig. Run as: RIG python cluster_scenarios.py SCENARIO STUDY MAP.nc"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from cluster_jobs import REPOSITORY, STOPPED_EARLY, Job, cpu_seconds, expect, points_saved, run_command

JOB_SCRIPTS = REPOSITORY / "jobs"
ENDED_STATES = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}


def ask(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def last_host_pids():
    return [int(pid) for pid in ask("ip", "netns", "pids", "n3").split()]


def kill_last_host():
    for pid in last_host_pids():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def last_host_is_computing():
    return any(cpu_seconds(pid) >= 0.4 for pid in last_host_pids())


def host_killed(study, output):
    command = run_command(study, output, ranks=3)
    with Job(command) as job:
        job.wait_until(last_host_is_computing)
        kill_last_host()
        outcome = job.finish()
    assert outcome.code != 0, outcome.output
    assert not output.exists()
    # The surviving host's daemon ends its rank a moment after mpirun has gone.
    time.sleep(1)
    expect(0, command)


def host_cut_off(study, output):
    with Job(run_command(study, output, "--watchdog", 3, ranks=3)) as job:
        job.wait_until(last_host_is_computing)
        ask("ip", "-n", "n3", "link", "set", "eth0", "down")
        job.reaches(lambda: job.rank_pid(0) is None)
        assert "rank 2 has been silent" in job.output(), job.output()
        assert points_saved(output) > 0
        # The ranks have gone, but Open MPI's launcher waits for its daemon on the lost host.
        ask("ip", "-n", "n3", "link", "set", "eth0", "up")
        outcome = job.finish()
    assert outcome.code == STOPPED_EARLY, f"exit {outcome.code}:\n{outcome.output}"
    expect(0, run_command(study, output, ranks=3))


def submit(output, *arguments):
    return ask("sbatch", "--parsable", f"--chdir={output.parent}", *arguments)


def logs(output):
    return "".join(path.read_text() for path in sorted(output.parent.glob("slurm-*.out")))


def await_jobs(output, expected="COMPLETED"):
    while True:
        states = set(ask("squeue", "--noheader", "--states=all", "--format=%T").split())
        if states <= ENDED_STATES:
            break
        time.sleep(0.2)
    assert states == {expected}, f"{states}:\n{logs(output)}"


def hybrid_job(study, output):
    submit(output, JOB_SCRIPTS / "hybrid.slurm", study, output)
    await_jobs(output)


def refused_job(study, output):
    submit(output, JOB_SCRIPTS / "hybrid.slurm", study, output)
    await_jobs(output, "FAILED")


def array_job(study, output):
    array = submit(output, JOB_SCRIPTS / "array.slurm", study, output)
    submit(output, f"--dependency=afterok:{array}", JOB_SCRIPTS / "merge.slurm", output)
    await_jobs(output)


def warn_once_computing(job, output):
    """Sends the signal that Slurm sends ahead of the wall time, without waiting minutes for it."""
    while points_saved(output) == 0:
        time.sleep(0.1)
    ask("scancel", "--signal=USR1", job)


def requeued_job(study, output):
    job = submit(output, "--cpus-per-task=1", JOB_SCRIPTS / "hybrid.slurm", study, output)
    warn_once_computing(job, output)
    await_jobs(output)
    assert "Restarts=1" in ask("scontrol", "show", "job", job), logs(output)


def requeued_array(study, output):
    array = submit(output, "--array=0-1", "--cpus-per-task=1", JOB_SCRIPTS / "array.slurm", study, output)
    submit(output, f"--dependency=afterok:{array}", JOB_SCRIPTS / "merge.slurm", output)
    warn_once_computing(f"{array}_1", output.with_suffix(".1-of-2.nc"))
    await_jobs(output)
    assert "Restarts=1" in ask("scontrol", "show", "job", f"{array}_1"), logs(output)


SCENARIOS = (host_killed, host_cut_off, hybrid_job, refused_job, array_job, requeued_job, requeued_array)

if __name__ == "__main__":
    name, study_path, output_path = sys.argv[1:]
    {scenario.__name__: scenario for scenario in SCENARIOS}[name](study_path, Path(output_path))
