"""Chains of unequal pendulums, against SciPy and closed forms."""

import numpy as np
import pytest
import scipy.linalg
import scipy.special
from scipy.integrate import solve_ivp

from program_runs import METHODS, assert_close, assert_same_values, bodies, pendsweep, save, sweep, trace

G, A = 9.80665, 1.5


def rig_of(n, seed=1, **changes):
    random = np.random.default_rng(seed)
    sizes = {
        "m": (0.5, 2, n),
        "length": (2, 4, n),
        "k": (1, 6, n - 1),
        "damping": (0, 3, n),
        "torque": (-2, 2, n),
    }
    return {"n": n} | {name: random.uniform(*size).tolist() for name, size in sizes.items()} | changes


def matrices(rig):
    """The inertias, and K at hanging."""
    m, length, k = (np.array(rig[name]) for name in ("m", "length", "k"))
    stretch = np.diff(np.eye(rig["n"]), axis=0)
    return m * length**2, np.diag(m * rig.get("g", G) * length) + stretch.T @ np.diag(k * A**2) @ stretch


def motion(rig, law, start, duration):
    n, (inertia, _) = rig["n"], matrices(rig)
    weight = np.array(rig["m"]) * G * rig["length"]

    def rates(_, state):
        theta, omega = state[:n], state[n:]
        pull = np.array(rig["k"]) * A**2 * (np.sin(np.diff(theta)) if law == "vector" else np.diff(theta))
        torque = (
            rig["torque"] - weight * np.sin(theta) - rig["damping"] * omega + np.diff(pull, prepend=0, append=0)
        )
        return np.concatenate([omega, torque / inertia])

    return solve_ivp(rates, (0, duration), start, "DOP853", rtol=1e-12, atol=1e-13, dense_output=True).sol


def study_of(rig, measure, **more):
    theta = np.linspace(0.9, -0.4, rig["n"]).tolist()
    return {
        "model": "chain",
        "parameters": rig,
        "start": {"theta": theta},
        "duration": 8,
        "measure": measure,
    } | more


def start_of(study):
    return np.concatenate([study["start"]["theta"], np.zeros(study["parameters"]["n"])])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n", [2, 3, 7])
def test_each_method_takes_unequal_damping(method, n):
    study = study_of(rig_of(n), ["final_state"], solver={"method": method, "tolerance": 1e-9})
    result = sweep(study)
    wanted = motion(study["parameters"], "vector", start_of(study), 8)(8)
    assert_close(np.concatenate([result["theta"], result["omega"]]), wanted, 1e-9)


@pytest.mark.parametrize("n", [2, 3, 4, 9])
def test_the_linear_model_is_solved_to_rounding(n):
    study = study_of(rig_of(n), ["final_state"])
    inertia, stiffness = matrices(rig := study["parameters"])
    rates = np.zeros((2 * n + 1, 2 * n + 1))
    rates[:n, n:-1] = np.eye(n)
    rates[n:-1] = np.column_stack([-stiffness, -np.diag(rig["damping"]), rig["torque"]]) / inertia[:, None]
    wanted = scipy.linalg.expm(8 * rates) @ np.append(start_of(study), 1)
    last = trace(study, "--every", 1.6)[-1]
    assert_close([last[f"theta{i + 1}_lin"] for i in range(n)], wanted[:n], 1e-13)


@pytest.mark.parametrize("control", ["global", "local"])
@pytest.mark.parametrize("n", [3, 6])
def test_a_linear_rig_has_no_linear_error(n, control):
    solver = {"method": "fastest", "tolerance": 1e-12 if control == "local" else 1e-10, "control": control}
    assert sweep(study_of(rig_of(n, spring="linear"), ["linear_error"], solver=solver))["err_max"] < 1e-9


@pytest.mark.parametrize("n", [2, 5, 60])
def test_normal_modes(n):
    rig = rig_of(n, damping=0, torque=0)
    result = sweep({"model": "chain", "parameters": rig, "measure": ["normal_modes"]})
    inertia, stiffness = matrices(rig)
    squares, shapes = scipy.linalg.eigh(stiffness, np.diag(inertia))
    assert_close(result["mode_frequency"], np.sqrt(squares), 1e-13)
    overlap = (result["mode_shape"] * (shapes / np.linalg.norm(shapes, axis=0)).T).sum(axis=1)
    assert_close(np.abs(overlap), 1, 1e-10)
    assert all(shape[shape != 0][0] > 0 for shape in result["mode_shape"])


def test_without_gravity_each_piece_has_a_neutral_mode():
    rig = {"n": 4, "g": 0, "m": [1, 2, 3, 4], "k": [1, 0, 2]}
    frequency = sweep({"model": "chain", "parameters": rig, "measure": ["normal_modes"]})["mode_frequency"]
    assert_close(frequency, [0, 0, np.sqrt(2 / 4 * (1 / 3 + 1 / 4)), np.sqrt(1 / 4 * (1 + 1 / 2))], 1e-14)


@pytest.mark.parametrize("control", ["global", "local"])
def test_against_another_law(control):
    solver = {"method": "fastest", "tolerance": 1e-10, "control": control}
    study = study_of(rig_of(3), {"linear_error": {"against": "torsion", "tol_rel": 0.005}}, solver=solver)
    times = np.linspace(0, 8, 400_001)
    own, other = (
        motion(study["parameters"], law, start_of(study), 8)(times)[:3] for law in ("vector", "torsion")
    )
    error = np.abs(own - other).max(axis=0)
    result = sweep(study)
    assert_close([result["err_max"], result["err_scale"]], [error.max(), np.abs(other).max()], 1e-7)
    assert_close(result["t_valid_rel"], times[np.argmax(error > 0.005 * np.abs(other).max())], 3e-5)
    assert_close(trace(study)["theta2_torsion"][-1], other[1, -1], 1e-8)


def test_transfer_keeps_its_linear_twin_beside_another_law():
    study = study_of(rig_of(3, damping=0, torque=0), {"transfer": None}, duration=40, solver={"step": 0.01})
    beside = sweep(study | {"measure": {"transfer": None, "linear_error": {"against": "real"}}})
    assert beside["share_max_lin"] == sweep(study)["share_max_lin"]


def test_shape_releases_a_mode():
    """In the mode [1, 1, 1] of equal pendulums no spring is stretched, so they swing as one alone does."""

    def critical(n, **options):
        study = {"model": "chain", "parameters": {"n": n}, "measure": {"critical_amplitude": options}}
        return sweep(study)["critical_amplitude"]

    assert_close(critical(3, shape=[1, 1, 1]), critical(1), 1e-3)
    assert_close(critical(3, shape=-0.5), 2 * critical(1), 2e-3)
    assert_close(critical(3, shape={"2": 1}), critical(3, source=2), 1e-9)


def test_mode_orbit_of_unequal_masses():
    """Rods of one length swing together. Across that mode, a small swing has the second linear frequency."""
    rig = {"n": 2, "m": [1, 3], "k": [4], "length": [3, 3]}
    result = sweep({"model": "chain", "parameters": rig, "start": {"theta": 1}, "measure": ["mode_orbit"]})
    period = 4 * scipy.special.ellipk(np.sin(0.5) ** 2) / np.sqrt(G / 3)
    assert_close(result["mode_period"], period, 1e-8)

    def variation(_, state):
        stiffness = G / 3 * np.cos(state[0]) + 4 * A**2 / 9 * (1 + 1 / 3)
        return [state[1], -G / 3 * np.sin(state[0]), state[3], -stiffness * state[2]]

    half_trace = solve_ivp(variation, (0, period), [1, 0, 1, 0], rtol=1e-11, atol=1e-12).y[2, -1]
    assert_close(result["mode_floquet_max"], np.abs(np.roots([1, -2 * half_trace, 1])).max(), 1e-5)


def test_a_running_rig_balances_its_torque():
    rig = {"n": 2, "spring": "torsion", "m": [1, 1.4], "damping": [9, 16], "torque": [90, 20], "k": 20}
    result = sweep({"model": "chain", "parameters": rig, "start": {"omega": 5}, "measure": ["attractor"]})
    full = rig | {"length": [3, 3], "k": [20]}
    end = motion(full, "torsion", [0, 0, 5, 5], 80)
    assert result["regime"] == "periodic"
    assert_close(end(80)[:2] - end(80 - result["period"])[:2], 2 * np.pi * result["body_tumbles"], 1e-7)


def test_a_branch_varies_one_damping_of_equal_pendulums():
    rig = {"n": 2, "spring": "torsion", "damping": 12, "torque": 55, "k": 20}
    study = {"model": "chain", "parameters": rig, "start": {"omega": 5}}
    result = sweep(study | {"measure": {"branch": {"vary": "damping2", "to": 16}}})
    there = sweep(study | {"parameters": rig | {"damping": [12, 16]}, "measure": ["attractor"]})
    assert_close(result["event_period"][0], there["period"], 1e-7)


def test_lyapunov_exponent_of_a_damped_rig():
    rig = rig_of(3, torque=0)
    inertia, stiffness = matrices(rig)
    rates = np.block(
        [[np.zeros((3, 3)), np.eye(3)], [-stiffness / inertia[:, None], -np.diag(rig["damping"] / inertia)]]
    )
    study = study_of(rig, ["lyapunov"], duration=4000, solver={"method": "split8"})
    assert_close(sweep(study)["lyapunov"], np.linalg.eigvals(rates).real.max(), 2e-3)


def test_equal_values_written_out_change_no_bit():
    study = study_of({"n": 3}, ["final_state", "linear_error", "transfer"])
    listed = {"n": 3, "m": [1, 1, 1], "k": [3.25, 3.25], "length": "2 * a"}
    assert_same_values(sweep(study | {"parameters": listed}), sweep(study))


def test_an_axis_named_length_that_an_expression_uses_stays_free():
    study = study_of({"n": 3, "a": "length / 2"}, {"statistics": {"of": {"h": "length * theta1 + energy"}}})
    result = sweep(study | {"axes": {"length": {"values": [2, 5], "units": "ft"}}})
    renamed = study_of({"n": 3, "a": "rod / 2"}, {"statistics": {"of": {"h": "rod * theta1 + energy"}}})
    assert "does not set the parameter length" in result.messages
    assert (result["h_mean"] == sweep(renamed | {"axes": {"rod": [2, 5]}})["h_mean"]).all()


def test_a_free_axis_may_have_a_numbered_name():
    study = study_of(
        {"n": 3, "m": [1, 1, "2 * m3"]}, {"statistics": {"of": {"given": "m3", "total": "energy"}}}
    )
    result = sweep(study | {"axes": {"m3": [1, 2]}})
    assert_close(result["given_mean"], [1, 2], 1e-12)
    assert_close(result["total_std"], 0, 1e-4)


def test_energies_of_the_bodies():
    study = study_of(rig := rig_of(3), ["final_state"])
    table = trace(study)
    inertia, weight = matrices(rig)[0][:, None], (np.array(rig["m"]) * G * rig["length"])[:, None]
    wanted = inertia / 2 * bodies(table, "omega", 3) ** 2 + weight * (1 - np.cos(bodies(table, "theta", 3)))
    assert_close(bodies(table, "energy", 3), wanted, 1e-11)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"parameters": {"m": [1, 2]}}, "m has 2 values; give 3, one for each body"),
        ({"parameters": {"k": [1, 2, 3]}}, "k has 3 values; give 2, one for each spring"),
        ({"parameters": {"k": {"3": 1}}}, "there is no spring '3'"),
        ({"parameters": {"length": [3, 1.2, 3]}}, "beyond the end of rod 2"),
        ({"parameters": {"length": 1}}, "beyond the end of rod 1"),
        ({"parameters": {"m": [1, 2, 3], "k": "m"}}, "'m' has a value for each body"),
        ({"measure": {"critical_amplitude": {"shape": [0, 0, 0]}}}, "shape releases no pendulum"),
        ({"measure": {"critical_amplitude": {"shape": 1, "source": 1}}}, "two ways to say one thing"),
        ({"measure": {"linear_error": {"against": "rael"}}}, "did you mean 'real'"),
    ],
)
def test_refusals(change, words, tmp_path):
    done = pendsweep(
        "run", save({"model": "chain", "measure": ["final_state"]} | change, tmp_path), folder=tmp_path
    )
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_a_rod_too_short_at_some_points_makes_them_invalid():
    result = sweep({"model": "chain", "axes": {"length": [1, 1.5, 3]}, "measure": ["final_state"]})
    assert result["status"].tolist() == ["invalid", "ok", "ok"]
