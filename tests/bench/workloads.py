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


DOUBLE = {
    "coordinates": ["a", "b"],
    "angles": ["a", "b"],
    "parameters": {"m1": 1, "m2": 1, "l1": 1, "l2": 1, "g": 9.81},
    "let": {"x1": "l1 * sin(a)", "y1": "-l1 * cos(a)", "x2": "x1 + l2 * sin(b)", "y2": "y1 - l2 * cos(b)"},
    "kinetic": "m1 / 2 * (x1'^2 + y1'^2) + m2 / 2 * (x2'^2 + y2'^2)",
    "potential": "g * (m1 * y1 + m2 * y2)",
}
DRIVEN = {
    "coordinates": ["a"],
    "angles": ["a"],
    "parameters": {"damping": 0.5, "A": 1, "W": 1},
    "equations": ["a'' + damping * a' + sin(a) = A * cos(W * t)"],
}
# The built-in chain, with its defaults, and the built-in pair.
TYPED_CHAIN = {
    "coordinates": ["a", "b", "c"],
    "angles": ["a", "b", "c"],
    "parameters": {"k": 1},
    "kinetic": "9 / 2 * (a'^2 + b'^2 + c'^2)",
    "potential": "-3 * 9.80665 * (cos(a) + cos(b) + cos(c)) - 2.25 * k * (cos(b - a) + cos(c - b))",
}
TYPED_PAIR = {
    "coordinates": ["a", "b"],
    "angles": ["a", "b"],
    "parameters": {"I": 0, "Ic": 0, "k": 0.1, "damping": 0.5},
    "equations": [
        "a'' + damping * a' + sin(a) + k * (a - b) = I + Ic",
        "b'' + damping * b' + sin(b) + k * (b - a) = I - Ic",
    ],
}


def double_study(side, solver):
    return {
        "model": DOUBLE,
        "axes": {"upper": axis(1, 45, side, units="deg"), "lower": axis(1, 45, side, units="deg")},
        "start": {"a": "upper", "b": "lower"},
        "duration": 20,
        "solver": solver,
        "measure": ["final_state"],
    }


def driven_study(side, solver):
    return {
        "model": DRIVEN,
        "axes": {"A": axis(0.1, 0.6, side), "W": axis(0.5, 1.5, side)},
        "start": {"a": 0.2},
        "duration": 200,
        "solver": solver,
        "measure": ["final_state"],
    }


def survey_study(side):
    return torque_survey(side, side)


def fastest(tolerance, control="global"):
    return {"method": "fastest", "tolerance": tolerance, "control": control}


class Workload(NamedTuple):
    name: str
    peer_name: str
    study: Callable[[int, dict], dict]
    duration: float
    # The map's variables that make up the leading columns of a peer's result.
    state: tuple[str, ...]
    reference_steps: int
    # Just above the error of textbook RK4 with RK4_STEPS steps.
    rk4_error_allowed: float | None = None

    def solver_with_steps(self, method, steps):
        return {"method": method, "step": self.duration / steps}

    def rk4(self):
        return self.solver_with_steps("rk4", RK4_STEPS)


W1 = Workload("W1 chain", "CHAIN", chain_study, 20, ("theta", "omega"), 80, 2e-9)
W2 = Workload("W2 pair", "PAIR", pair_study, 200, ("theta", "omega"), 400, 3e-6)
W4 = Workload("W4 double", "DOUBLE", double_study, 20, ("a", "b", "a_dot", "b_dot"), 500)
W5 = Workload("W5 driven", "DRIVEN", driven_study, 200, ("a", "a_dot"), 300)
ELASTIC = Workload("elastic", "ELASTIC", elastic_study, 20, ("x", "y"), 200, 1e-7)
