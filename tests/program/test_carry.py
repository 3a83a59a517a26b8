"""`carry`: each point starts where the one before ended, forwards and then back."""

import numpy as np
import pytest

from program_runs import assert_close, sweep
from scipy_models import (
    PLAIN_ELASTIC,
    PUBLISHED,
    chain_rates,
    elastic_rates,
    elastic_state,
    solve,
)

SOLVER = {"method": "fastest", "tolerance": 1e-10}


def there_and_back(rates_at, values, state, duration):
    """End states as [component, direction, point]."""
    ends = []
    for value in [*values, *values[::-1]]:
        state = solve(rates_at(value), state, duration).y[:, -1]
        ends.append(state)
    return np.moveaxis([ends[: len(values)], ends[len(values) :][::-1]], -1, 0)


@pytest.mark.parametrize(
    "torques",
    [{"from": 0.505, "to": 1.105, "step": 0.01}, [0.5, 0.5973, 0.5975, 0.6, 0.7, 0.999, 1.001]],
    ids=str,
)
def test_hysteresis_of_one_pendulum(torques):
    """Running starts above I = 1 and, at damping 0.5, lasts down to the homoclinic torque 0.59738."""
    study = {"model": "pair", "axes": {"I": torques}, "parameters": {"k": 0}, "carry": "I"}
    result = sweep(study | {"start": {"theta": "asin(0.5)"}, "measure": ["attractor"]})
    assert result.dimensions["mean_omega"] == ("body", "direction", "I")
    up, down = result["mean_omega"][0] > 0
    if isinstance(torques, dict):
        assert list(up) == list(result["I"] > 1)
    assert list(down) == list(result["I"] > 0.59738)
    assert list(result["regime"][1]) == ["uncoupled" if running else "rest" for running in down]


def test_chain_state_is_carried_along_each_line():
    torques = [0, 1, 3]
    study = {"model": "chain", "axes": {"k": [1, 4], "torque": torques}, "carry": "torque", "duration": 2}
    result = sweep(study | {"start": {"theta": [0, 0, 0.3]}, "solver": SOLVER, "measure": ["final_state"]})
    for line, k in enumerate([1, 4]):
        ends = there_and_back(
            lambda torque, k=k: chain_rates(PUBLISHED | {"k": k, "torque": torque}),
            torques,
            [0, 0, 0.3, 0, 0, 0],
            2,
        )
        assert_close(np.concatenate([result["theta"], result["omega"]])[:, :, line], ends, 1e-8)


def test_elastic_positions_are_carried_though_the_hanging_lengths_change():
    study = {"model": "elastic", "axes": {"k": [30, 35]}, "carry": "k", "duration": 1, "start": {"swing": 0.2}}
    result = sweep(study | {"solver": SOLVER, "measure": ["final_state"]})
    start = elastic_state(PLAIN_ELASTIC | {"k": [30, 30]}, swing=0.2)
    ends = there_and_back(lambda k: elastic_rates(PLAIN_ELASTIC | {"k": [k, k]}), [30, 35], start, 1)
    assert_close([result["x"], result["y"]], [ends[0:4:2], ends[1:4:2]], 1e-8)


def test_start_applies_again_after_a_failure():
    study = {"model": "chain", "parameters": {"m": "p^2"}, "start": {"theta": 0.3}, "measure": ["final_state"]}
    carried = sweep(study | {"axes": {"p": [-1, 0, 1]}, "carry": "p", "solver": SOLVER})
    assert carried["status"].tolist() == [["ok", "invalid", "ok"]] * 2
    fresh = solve(chain_rates(PUBLISHED), [0.3, 0.3, 0.3, 0, 0, 0], 20).y[0, -1]
    assert_close([carried["theta"][0, 0, 2], carried["theta"][0, 1, 0]], fresh, 1e-9)
