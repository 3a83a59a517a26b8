"""The benchmark's studies. peers/workload.h holds the same grids for the peers."""

from collections.abc import Callable
from typing import NamedTuple

from cluster_maps import axis, torque_survey, validity_map

PEER_SIDE = 32
RK4_STEPS = 10_000


def chain_study(side, solver):
    return validity_map(side, side, **solver)


def pair_study(side, solver):
    return {
        "model": "pair",
        "axes": {"I1": axis(0, 1.5, side), "I2": axis(0, 1.5, side)},
        "parameters": {"I": "(I1 + I2) / 2", "Ic": "(I1 - I2) / 2"},
        "start": {"omega": 2},
        "duration": 200,
        "solver": solver,
        "measure": ["final_state"],
    }


def elastic_study(side, solver):
    return {
        "model": "elastic",
        "axes": {"angle": axis(1, 15, side, units="deg"), "k": axis(30, 60, side)},
        "start": {"swing": "angle"},
        "duration": 20,
        "solver": solver,
        "measure": ["final_state"],
    }


def survey_study(side):
    return torque_survey(side, side)


def fastest(tolerance):
    return {"method": "fastest", "tolerance": tolerance}


class Workload(NamedTuple):
    name: str
    peer_name: str
    study: Callable[[int, dict], dict]
    duration: float
    # The map's variables that make up the leading columns of a peer's result.
    state: tuple[str, str]
    reference_steps: int
    # Just above the error of textbook RK4 with RK4_STEPS steps.
    rk4_error_allowed: float

    def solver_with_steps(self, method, steps):
        return {"method": method, "step": self.duration / steps}

    def rk4(self):
        return self.solver_with_steps("rk4", RK4_STEPS)


W1 = Workload("W1 chain", "CHAIN", chain_study, 20, ("theta", "omega"), 80, 2e-9)
W2 = Workload("W2 pair", "PAIR", pair_study, 200, ("theta", "omega"), 400, 3e-6)
ELASTIC = Workload("elastic", "ELASTIC", elastic_study, 20, ("x", "y"), 200, 1e-7)
