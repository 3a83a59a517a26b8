"""The three models written out again for SciPy. Each function takes a study's `parameters`, all given."""

import numpy as np
from scipy.integrate import solve_ivp

PUBLISHED = {
    "n": 3, "spring": "vector", "m": 1, "a": 1.5, "g": 9.80665, "k": 3.25, "d": 4, "damping": 0, "torque": 0
}  # fmt: skip
DRAGS = ["drag_linear", "drag_quadratic", "rod_drag_linear", "rod_drag_quadratic"]
PLAIN_ELASTIC = {"g": 9.81, "m": [1, 1], "l": [1, 1], "k": [10, 10], "rod_mass": [0, 0]} | dict.fromkeys(
    DRAGS, (0, 0)
)


def solve(rates, start, duration, **options):
    return solve_ivp(
        lambda _, state: rates(state), (0, duration), start, "DOP853", rtol=1e-12, atol=1e-12, **options
    )


def chain_rates(p):
    """Rates of (angles, angular velocities). Complex states are allowed, for complex-step derivatives."""
    a, k, law = p["a"], p["k"], p["spring"]
    inertia = 4 * p["m"] * a**2

    def rates(state):
        theta, omega = state[: p["n"]], state[p["n"] :]
        sin, cos = (theta, np.ones_like(theta)) if law == "linear" else (np.sin(theta), np.cos(theta))
        pull_x, pull_y = k * a * np.diff(sin), -k * a * np.diff(cos) * (law != "horizontal")
        if law == "real":
            span_x, span_y = p["d"] + a * np.diff(sin), -a * np.diff(cos)
            tension = k * (1 - p["d"] / np.sqrt(span_x**2 + span_y**2))
            pull_x, pull_y = tension * span_x, tension * span_y
        torque = np.asarray(p["torque"]) - 2 * p["m"] * p["g"] * a * sin - p["damping"] * omega
        torque[:-1] += a * (pull_x * cos[:-1] + pull_y * sin[:-1])
        torque[1:] -= a * (pull_x * cos[1:] + pull_y * sin[1:])
        return np.concatenate([omega, torque / inertia])

    return rates


def pair_rates(p):
    def rates(state):
        twist = p["Ic"] - p["k"] * (state[0] - state[1])
        drive = p["I"] + np.array([twist, -twist])
        return np.concatenate([state[2:], drive - p["damping"] * state[2:] - np.sin(state[:2])])

    return rates


def elastic_weights(p):
    rods = p["rod_mass"]
    return p["g"] * (np.array(p["m"]) + np.array([rods[0] + rods[1], rods[1]]) / 2)


def elastic_rates(p):
    """Rates of (x1, y1, x2, y2) and their velocities."""
    rods = p["rod_mass"]
    mass = np.diag(p["m"]) + np.array([[2 * (rods[0] + rods[1]), rods[1]], [rods[1], 2 * rods[1]]]) / 6
    inverse = np.linalg.inv(mass)
    weight = np.outer(elastic_weights(p), [0, -1])
    spans = np.array([[1, 0], [-1, 1]])
    midpoints = np.array([[0.5, 0], [0.5, 0.5]])
    column = {key: np.array(p[key])[:, None] for key in ["k", "l", *DRAGS]}

    def length(vectors):
        return np.sqrt((vectors**2).sum(axis=1, keepdims=True))

    def drag(velocity, prefix):
        linear, quadratic = column[prefix + "drag_linear"], column[prefix + "drag_quadratic"]
        return -(linear + quadratic * length(velocity)) * velocity

    def rates(state):
        position, velocity = state.reshape(2, 2, 2)
        springs = spans @ position
        force = weight - spans.T @ (column["k"] * (1 - column["l"] / length(springs)) * springs)
        force = force + drag(velocity, "") + midpoints.T @ drag(midpoints @ velocity, "rod_")
        return np.concatenate([state[4:], (inverse @ force).ravel()])

    return rates


def hanging_lengths(p):
    weights = elastic_weights(p)
    return np.array(p["l"]) + np.array([weights.sum(), weights[1]]) / p["k"]


def elastic_state(p, stretch=0, swing=0, r_dot=0, omega=0):
    length = hanging_lengths(p) + np.asarray(stretch)
    direction = -1j * np.exp(1j * np.asarray(swing))
    position = np.cumsum(length * direction)
    velocity = np.cumsum((np.asarray(r_dot) + 1j * length * omega) * direction)
    return np.concatenate([position, velocity]).view(float)


def derivative(rates, state, direction):
    return rates(state + 1e-30j * direction).imag * 1e30


def with_tangent(rates):
    """Rates of a state followed by a tangent vector."""

    def both(joined):
        state, tangent = np.split(joined, 2)
        values = rates(state + 1e-30j * tangent)
        return np.concatenate([values.real, values.imag * 1e30])

    return both
