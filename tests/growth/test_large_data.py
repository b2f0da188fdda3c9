"""What large data switches on changes no result, for any kind of question."""

import numpy as np
import pandas as pd
import pytest

import arftool
from arftool.discovery import selection, sorter, variable_tests
from arftool.growth import branch
from benchmarks.speed.inputs import QUESTIONS, box


@pytest.mark.parametrize("method", ["ARF", "CART", "XM", "NM"])
@pytest.mark.parametrize("question", QUESTIONS)
def test_bins_branches_and_pieces_give_the_same_analysis(question, method, monkeypatch):
    frame, options = QUESTIONS[question](box(1200, 4, lift=0.7))
    plain = arftool.grow(frame, method=method, max_depth=3, **options)
    monkeypatch.setattr(branch, "BRANCH_ROWS", 300)
    monkeypatch.setattr(variable_tests, "_ROWS_AT_ONCE", 500)
    monkeypatch.setattr(sorter, "_MANY_ROWS", 100)
    monkeypatch.setattr(selection, "THREAD_ROWS", 100)
    large = arftool.grow(frame, method=method, max_depth=3, **options)
    assert len(plain.nodes) > 1
    pd.testing.assert_frame_equal(large.nodes, plain.nodes)
    pd.testing.assert_frame_equal(large.subsets, plain.subsets)


@pytest.mark.parametrize("cp", [0.003, 0.01, 0.03])
@pytest.mark.parametrize("seed", range(6))
def test_stopping_early_loses_nothing_that_pruning_keeps(seed, cp, monkeypatch):
    """In a chequerboard, the first splits gain nothing and those below them much."""
    random = np.random.default_rng(seed)
    x = random.random((600, 3))
    squares = (x[:, :2] * (2 + seed % 3)).astype(int).sum(axis=1) % 2
    frame = pd.DataFrame(x).add_prefix("x").assign(y=random.normal(squares, 0.1 + 0.2 * seed))
    early = arftool.grow(frame, method="CART", cp=cp)
    monkeypatch.setattr(branch, "_left_to_gain", lambda parents, _: parents.most)
    pd.testing.assert_frame_equal(early.nodes, arftool.grow(frame, method="CART", cp=cp).nodes)
