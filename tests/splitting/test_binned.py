"""A sieved node must get the split, runners-up and p-value that sorting gives it."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arftool
from arftool.growth import branch
from arftool.splitting import bins
from arftool.splitting.predictors import Predictors
from tests.data import awkward

seeded = settings(derandomize=True, deadline=None, database=None)


def hard_to_bin(seed, rows, response):
    frame, random = awkward(seed, rows, response), np.random.default_rng(seed)
    smooth = frame.smooth / frame.smooth.std()
    return frame.assign(
        skewed=np.exp(6 * smooth + random.normal(size=rows)),
        inflated=np.maximum(random.normal(size=rows) + frame.y / 9, 0),
        sparse=(smooth + random.normal(size=rows)).mask(random.random(rows) < 0.6),
        tiny=random.normal(size=rows) * 1e-300,
        rare=np.arange(rows) % 97 == 1,
        copied=frame.smooth,
    )


@pytest.mark.parametrize(
    "options",
    [
        {"method": "CART", "min_size": 3, "max_depth": 5, "prune": "none"},
        {"method": "CART", "varlist": "sparse,tiny,inflated"},
        {"method": "XM"},
        {"method": "NM", "min_size": 1, "max_depth": 4},
    ],
    ids=str,
)
@settings(seeded, max_examples=10)
@given(
    seed=st.integers(0, 10**6),
    response=st.sampled_from(["numeric", "binary"]),
    fineness=st.sampled_from([0.1, 0.5, 2]),
)
def test_sieving_changes_nothing(options, seed, response, fineness):
    frame = hard_to_bin(seed, 700, response)
    expected = arftool.grow(frame, response="y", **options)
    with patch.object(branch, "BRANCH_ROWS", 30), patch.object(bins, "BINS_PER_ROOT", fineness):
        sieved = arftool.grow(frame, response="y", **options)
    for table in ("nodes", "subsets", "rivals"):
        pd.testing.assert_frame_equal(
            getattr(sieved, table), getattr(expected, table), rtol=1e-9, atol=1e-12
        )


@settings(seeded, max_examples=150)
@given(
    st.lists(
        st.floats(allow_infinity=False) | st.sampled_from([0.0, -0.0, 1.0, 1 + 2**-52, np.nan]),
        min_size=1,
        max_size=200,
    )
)
@pytest.mark.filterwarnings("error")
def test_bins_rise_with_the_values_and_know_when_they_are_mixed(values):
    values = np.array(values)
    binned = bins.bins_of(Predictors([values], np.zeros(1, int)), 0)
    missing = np.isnan(values)
    np.testing.assert_array_equal(binned.codes == len(binned.mixed) - 1, missing)
    by_bin = pd.Series(values[~missing]).groupby(binned.codes[~missing]).agg(["min", "max"])
    assert (by_bin["max"].to_numpy()[:-1] < by_bin["min"].to_numpy()[1:]).all()
    assert binned.mixed[by_bin.index[by_bin["min"] < by_bin["max"]]].all()
