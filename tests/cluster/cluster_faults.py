"""Random faults. Each function breaks one map, lets it finish, and requires the unbroken map's bits."""

import os
import signal
import time
from collections import Counter
from pathlib import Path

from cluster_jobs import Job, expect, process_fields, run_command
from cluster_maps import assert_finishes_unbroken, assert_same_map, study_file, unbroken_map, work_file
from cluster_rigs import fill_disk, small_disk

STUDY, FULL_DISK_STUDY = "bulky", "steady"
VICTIMS = ("master", "worker", "conversion")
FULL_DISK_MOMENTS = ("before the start", "while computing", "while computing a shard", "before the conversion")
# Well over the time between commits, so that kills fall before, during and after one.
LONGEST_LIFE_SECONDS = 3


def sleep_while_running(job, seconds):
    deadline = time.monotonic() + seconds
    return job.reaches(lambda: time.monotonic() >= deadline, interval=0.002)


def kill_once(output, victim, random):
    """Starts or resumes the map and kills one process. False if the job got to its end first."""
    ranks = random.choice({"master": [None, 2, 3], "worker": [2, 3], "conversion": [None, 2]}[victim])
    rank = random.randrange(1, ranks) if victim == "worker" else 0
    converting = Path(f"{output}.tmp")
    started = time.time()

    def conversion_has_begun():
        try:
            return converting.stat().st_mtime > started
        except FileNotFoundError:
            return False

    with Job(run_command(study_file(STUDY), output, ranks=ranks)) as job:
        if ranks:
            job.reaches(lambda: job.rank_pid(rank))
        pid = job.rank_pid(rank) if ranks else job.process.pid
        if victim == "conversion":
            job.reaches(conversion_has_begun, interval=0.002)
        sleep_while_running(job, random.uniform(0, 0.15 if victim == "conversion" else LONGEST_LIFE_SECONDS))
        in_time = pid and process_fields(pid) and (victim != "conversion" or converting.exists())
        if in_time:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                in_time = False
        outcome = job.finish()
    assert in_time or outcome.code == 0, outcome.output
    return bool(in_time) and outcome.code != 0


def kill_repeatedly(folder, victims, random):
    """Kills the victims in turn, one for each start of the job, and counts the kills that hit."""
    output = folder / "map.nc"
    hits = Counter()
    for victim in victims:
        hits[victim] += kill_once(output, victim, random)
        if output.exists():
            # A map that is there must be whole, whenever the kill came.
            assert_same_map(output, unbroken_map(STUDY))
            break
    assert_finishes_unbroken(STUDY, output, ranks=random.choice([None, 2, 3]))
    return hits


def fill_disk_once(folder, moment, random):
    options = ("--shard", "0/2") if moment == "while computing a shard" else ()
    spare_bytes = random.randrange(300_000)
    with small_disk(folder, megabytes=16) as disk:
        output = disk / "map.nc"
        command = run_command(study_file(FULL_DISK_STUDY), output, *options, ranks=random.choice([None, 2]))
        if moment == "before the conversion":
            expect(0, [*command, "--no-finish"])
        filler = fill_disk(disk, spare_bytes) if moment.startswith("before") else None
        with Job(command) as job:
            if filler is None:
                job.wait_until(work_file(output).exists)
                time.sleep(random.uniform(0, 0.2))
                filler = fill_disk(disk, spare_bytes)
            outcome = job.finish()
        assert outcome.code == 1, f"exit {outcome.code}:\n{outcome.output}"
        assert "space" in outcome.output or "free" in outcome.output, outcome.output
        assert not output.exists()
        filler.unlink()
        assert_finishes_unbroken(FULL_DISK_STUDY, output, *options)
