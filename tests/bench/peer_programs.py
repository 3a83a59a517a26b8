"""Builds and runs the programs in peers/, and judges final states by the reference among them."""

import subprocess
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cluster_jobs import REPOSITORY
from measuring import results
from workloads import PEER_SIDE, RK4_STEPS

SOURCES = Path(__file__).with_name("peers")
BUILT = REPOSITORY / "build-bench"
RESULT_COLUMNS = 9
# The state variables of a workload have this many values between them.
COMPARED_COLUMNS = {"CHAIN": 6, "PAIR": 4, "ELASTIC": 4, "DOUBLE": 4, "DRIVEN": 2}


class PeerRun(NamedTuple):
    microseconds: float
    states: np.ndarray
    linear_errors: np.ndarray


@cache
def build(name, heyoka=None):
    BUILT.mkdir(exist_ok=True)
    settings = [f"OUT={BUILT}", *([f"HEYOKA={heyoka.resolve()}"] if heyoka else [])]
    subprocess.run(["make", "--silent", "-C", SOURCES, *settings, BUILT / name], check=True)
    return BUILT / name


def run_peer(peer, workload, setting, repeats=1, heyoka=None):
    command = [build(f"{peer}-{workload.peer_name}", heyoka), repr(setting), str(repeats)]
    numbers = np.frombuffer(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    rows = numbers[1:].reshape(-1, RESULT_COLUMNS)
    return PeerRun(numbers[0] * 1e6, rows[:, : COMPARED_COLUMNS[workload.peer_name]], rows[:, -1])


class Peer(NamedTuple):
    """A peer at one setting: what it finds, and a function that times it afresh."""

    states: np.ndarray
    linear_errors: np.ndarray
    microseconds: Callable[[], float]


def peer_at(peer, workload, setting, repeats=1, heyoka=None):
    run = partial(run_peer, peer, workload, setting, repeats, heyoka)
    found = run()
    return Peer(found.states, found.linear_errors, lambda: run().microseconds)


@cache
def plain_rk4(workload):
    return peer_at("plain", workload, RK4_STEPS)


@cache
def reference_states(workload):
    """Kept beside the reference program, since long double is slow."""
    source = build(f"reference-{workload.peer_name}")
    kept = BUILT / f"{source.name}-{workload.reference_steps}.npy"
    if not kept.exists() or kept.stat().st_mtime < source.stat().st_mtime:
        np.save(kept, run_peer("reference", workload, workload.reference_steps).states)
    return np.load(kept)


def state_errors(workload, states):
    """The largest error of each point's final state; infinite where there is no state."""
    return np.nan_to_num(np.abs(states - reference_states(workload)).max(axis=1), nan=np.inf, posinf=np.inf)


def our_errors(workload, solver):
    variables = results(workload.study(PEER_SIDE, solver), *workload.state)
    return state_errors(workload, np.vstack(variables).reshape(-1, PEER_SIDE**2).T)
