"""Seeded studies in which a tolerance is hard to meet, and their final states from far finer runs."""

import math
from random import Random

import mpmath
import numpy as np

SIDE = 20
FINE_STEPS = (1.1e-3, 0.7e-3)


def log_uniform(random, low, high):
    return math.exp(random.uniform(math.log(low), math.log(high)))


def axis(low, high, scale="linear"):
    return {"from": low, "to": high, "count": SIDE, "scale": scale}


def chain(random, law, close_pivots=False):
    n = random.choice([2, 2, 3, 5])
    parameters = {"n": n, "spring": law, "damping": random.choice([0, 0, log_uniform(random, 0.1, 30)])}
    if random.random() < 0.25:
        parameters["torque"] = [random.uniform(-25, 25) for _ in range(n)]
    other = {"k": axis(0.1, log_uniform(random, 2, 300), "log")}
    if close_pivots:
        other = {"d": axis(random.uniform(0.1, 1), random.uniform(2.5, 3.5))}
        parameters["k"] = log_uniform(random, 0.5, 100)
    start = {name: [f"{random.uniform(-1, 1)} * A" for _ in range(n)] for name in ("theta", "omega")}
    if random.random() < 0.6:
        start = {"theta": ["A", *start["theta"][1:]]}
    return {
        "model": "chain",
        "axes": {"A": axis(random.uniform(0.01, 0.3), random.uniform(1, 3.1))} | other,
        "parameters": parameters,
        "start": start,
        "duration": log_uniform(random, 1, 15),
    }


def rig(random):
    study = chain(random, random.choice(["vector", "horizontal", "real", "torsion"]))
    n = study["parameters"]["n"]
    study["parameters"] |= {
        "m": [log_uniform(random, 0.3, 3) for _ in range(n)],
        "length": [random.uniform(1.6, 4) for _ in range(n)],
        "damping": [random.choice([0, log_uniform(random, 0.1, 10)]) for _ in range(n)],
    }
    return study


def double_pendulum(random):
    model = {
        "coordinates": ["a", "b"],
        "angles": ["a", "b"],
        "parameters": {"m": 1, "l": 1},
        "kinetic": "(1 + m) / 2 * a'^2 + m / 2 * l^2 * b'^2 + m * l * a' * b' * cos(a - b)",
        "potential": "-9.81 * ((1 + m) * cos(a) + m * l * cos(b))",
    }
    widest = random.uniform(0.4, 1.3)
    return {
        "model": model,
        "axes": {"A": axis(0.01, widest), "B": axis(-widest, widest)},
        "parameters": {"m": log_uniform(random, 0.1, 3), "l": log_uniform(random, 0.3, 3)},
        "start": {"a": "A", "b": "B"},
        "duration": log_uniform(random, 2, 20),
    }


def driven_pendulum(random):
    model = {
        "coordinates": ["a"],
        "angles": ["a"],
        "parameters": {"damping": 0, "A": 0, "W": 1},
        "equations": ["a'' + damping * a' + sin(a) = A * cos(W * t)"],
    }
    return {
        "model": model,
        "axes": {"A": axis(0.05, random.uniform(0.5, 2)), "W": axis(0.2, random.uniform(1, 4))},
        "parameters": {"damping": random.choice([0, log_uniform(random, 0.02, 1)])},
        "start": {"a": random.uniform(-3, 3), "a_dot": random.uniform(-2, 2)},
        "duration": log_uniform(random, 5, 80),
    }


def pair(random):
    return {
        "model": "pair",
        "axes": {"I": axis(0, random.uniform(0.8, 2)), "Ic": axis(0, random.uniform(0.2, 1.5))},
        "parameters": {"k": log_uniform(random, 0.01, 3), "damping": log_uniform(random, 0.05, 3)},
        "start": {name: [random.uniform(-3, 3) for _ in range(2)] for name in ("theta", "omega")},
        "duration": log_uniform(random, 5, 80),
    }


def elastic(random, drag=None):
    parameters = {"m": [1, log_uniform(random, 0.02, 3)], "l": [1, random.uniform(0.3, 1.5)]}
    if drag:
        parameters[drag] = log_uniform(random, 0.01, 0.5) * min(1, parameters["m"][1])
    if random.random() < 0.3:
        parameters["rod_mass"] = random.uniform(0, 1) * parameters["m"][1]
    return {
        "model": "elastic",
        "axes": {"A": axis(0.02, random.uniform(0.5, 3.1)), "S": axis(10, log_uniform(random, 40, 400), "log")},
        "parameters": parameters | {"k": ["S", f"S * {parameters['m'][1] * random.uniform(0.5, 2)}"]},
        "start": {"swing": ["A", f"{random.uniform(-1, 1)} * A"], "stretch": [random.uniform(-0.3, 0.3), 0]},
        "duration": log_uniform(random, 0.5, 6),
    }


def near_the_top(random):
    return {
        "model": "chain",
        "axes": {
            "gap": axis(log_uniform(random, 1e-13, 1e-9), 1e-2, "log"),
            "duration": axis(random.uniform(1, 3), random.uniform(15, 45)),
        },
        "parameters": {"n": 1, "g": 9, "a": 1.5},
        "start": {"theta": "pi - gap"},
    }


FAMILIES = {
    "chain, `vector`": lambda random: chain(random, "vector"),
    "chain, `horizontal`": lambda random: chain(random, "horizontal"),
    "chain, `linear`": lambda random: chain(random, "linear"),
    "chain, `real`": lambda random: chain(random, "real"),
    "chain, `real`, close pivots": lambda random: chain(random, "real", close_pivots=True),
    "unequal pendulums": rig,
    "one pendulum near the top": near_the_top,
    "pair": pair,
    "elastic": elastic,
    "elastic, linear drag": lambda random: elastic(random, "drag_linear"),
    "elastic, quadratic drag": lambda random: elastic(random, "drag_quadratic"),
    "typed double pendulum": double_pendulum,
    "typed driven pendulum": driven_pendulum,
}


def study_of(family, seed):
    return FAMILIES[family](Random(f"{family} {seed}")) | {"measure": ["final_state"]}


def methods_for(study):
    has_drag = any(name.startswith("drag") for name in study["parameters"]) or "b" in study["start"]
    return ("rk4", "dop853") if has_drag else ("rk4", "split6", "split8", "dop853", "fastest")


def state_in(values):
    """The positions and velocities that a tolerance is about, along the first dimension."""
    if "a_dot" in values:
        return np.array([values[name] for name in ("a", "b", "a_dot", "b_dot") if name in values])
    if "r" not in values:
        return np.concatenate([values["theta"], values["omega"]])
    velocity = (values["r_dot"] + 1j * values["r"] * values["omega"]) * np.exp(1j * values["theta"])
    velocity = velocity.cumsum(axis=0)
    return np.concatenate([values["x"], values["y"], velocity.real, velocity.imag])


def exact_release(angle, time, frequency):
    """sin(theta / 2) = k sn(K - w t), with k = sin(angle / 2); in 60 digits, as 1 - k can be 1e-27."""
    with mpmath.workdps(60):
        k = mpmath.sin(mpmath.mpf(angle) / 2)
        phase = mpmath.ellipk(k**2) - frequency * mpmath.mpf(time)
        sn, cn = (mpmath.re(mpmath.ellipfun(kind, phase, m=k**2)) for kind in ("sn", "cn"))
        return float(2 * mpmath.asin(k * sn)), float(-2 * k * frequency * cn)


def reference(study, compute):
    """The true final states, and a bound on their own error. `compute` turns a study into its values."""
    if "gap" in study["axes"]:
        grid = compute(study | {"solver": {"step": 0.1}})
        states = [
            [exact_release(math.pi - gap, t, math.sqrt(3)) for t in grid["duration"]] for gap in grid["gap"]
        ]
        return np.moveaxis(np.array(states), -1, 0), 0
    scale = 8 if study["model"] == "pair" or "W" in study["axes"] else 1
    first, second = (
        state_in(compute(study | {"solver": {"method": "dop853", "step": scale * step}})) for step in FINE_STEPS
    )
    return second, np.abs(first - second).max(axis=0)


def errors_over_tolerance(values, truth, uncertainty, tolerance):
    """At the points that are ok; NaN where the reference is too coarse to tell."""
    error = np.abs(state_in(values) - truth).max(axis=0)
    telling = uncertainty < 0.2 * np.maximum(tolerance, error)
    return np.where(telling, error / tolerance, np.nan)[values["status"] == 1]
