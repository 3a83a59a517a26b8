"""A short form of the benchmark `misses`, for the families in which a tolerance is hardest to meet."""

import numpy as np
import pytest

from bench_misses import MOST_MISSED, hunt


@pytest.mark.parametrize(
    "family",
    [
        "chain, `real`, close pivots",
        "chain, `real`",
        "one pendulum near the top",
        "elastic",
        "typed double pendulum",
        "unequal pendulums",
    ],
)
def test_points_that_are_ok_meet_their_tolerance(family):
    points, shares = hunt(family, seed=0)
    assert np.isfinite(shares).sum() > points / 3
    assert np.mean(shares > 1) <= MOST_MISSED
