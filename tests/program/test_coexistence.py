"""The distinct attractors at a point, and their basins."""

import numpy as np

from program_runs import assert_close, assert_same_values, sweep
from reference_cases import table


def coexistence(parameters, **options):
    return sweep({"model": "pair", "parameters": parameters, "measure": {"coexistence": options}})


def test_without_torque_a_stiff_pair_can_only_hang():
    result = coexistence({"k": 2})
    assert (result["attractor_count"], result["undecided_fraction"]) == (1, 0)
    assert (result["basin_regime"][0], result["basin_fraction"][0]) == ("rest", 1)
    assert np.isnan(result["basin_fraction"][1:]).all()


def test_every_stable_steady_state_is_found():
    row = table("pair_equilibria")[0]
    result = coexistence({key: row[key] for key in ("I", "Ic", "k", "damping")}, starts=1024)
    assert (result["basin_regime"] == "rest").sum() == row["count_stable"]


def test_rest_and_running_coexist_above_the_homoclinic_torque():
    study = {"model": "pair", "axes": {"I": [0.55, 0.7, 1.05]}, "parameters": {"k": 2}}
    result = sweep(study | {"measure": {"coexistence": {"starts": 128}}})
    kinds = [sorted(filter(None, column)) for column in result["basin_regime"].T]
    assert kinds == [["rest"], ["periodic", "rest"], ["periodic"]]
    assert_close(np.nansum(result["basin_fraction"], axis=0) + result["undecided_fraction"], 1, 1e-12)
    assert result["basin_fraction"][0, 1] >= result["basin_fraction"][1, 1]


def test_one_and_two_tumbles_coexist_with_the_tabulated_period():
    row = next(row for row in table("pair_orbits") if row["I"] == 0.8 and row["tumbles"] == 1)
    result = coexistence({"I": 0.8, "Ic": row["Ic"]}, starts=256)
    assert_close(result["basin_period"][result["basin_tumbles"] == 1], [row["period"]], 1e-6)
    assert 2 in result["basin_tumbles"]


def test_the_seed_fixes_the_sample():
    first, again, other = (coexistence({"I": 0.8}, starts=200, seed=seed) for seed in (1, 1, 2))
    assert_same_values(again, first)
    assert not np.array_equal(other["basin_fraction"], first["basin_fraction"], equal_nan=True)


def test_too_many_attractors_are_cut():
    result = coexistence({"I": 0.1, "k": 0.02}, starts=64, max_attractors=2)
    assert result["status"] == "truncated"
    assert list(result["basin_regime"]) == ["rest", "rest"]


def test_a_box_takes_the_place_of_the_pairs_own_and_the_start_fills_it_in():
    """At this torque a pair that hangs stays at rest, and one that is thrown runs."""
    study = {"model": "pair", "axes": {"speed": [0, 5]}, "parameters": {"I": 0.7, "k": 2}}
    study |= {"start": {"omega": "speed"}}
    result = sweep(study | {"measure": {"coexistence": {"box": {"theta1": [0.7, 0.8], "theta2": [0.7, 0.8]}}}})
    assert list(result["basin_regime"][0]) == ["rest", "periodic"]
    assert list(result["basin_fraction"][0]) == [1, 1]
    assert result.messages == ""


def test_uncoupled_pendulums_rest_or_run_each_for_itself():
    result = coexistence({"I": 0.8, "Ic": 0.05, "k": 0}, starts=256)
    assert (result["attractor_count"], result["undecided_fraction"]) == (4, 0)
    assert sorted(result["basin_regime"][:4]) == ["rest", "uncoupled", "uncoupled", "uncoupled"]
