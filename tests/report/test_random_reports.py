"""Whole reports on random trees with awkward names, read back from the PDF."""

import re

import numpy as np
import pytest

from arftool.report import chapter
from arftool.report.document import rendered, report_of
from tests.report.random_trees import random_analysis, random_dataset
from tests.report.reading import all_text, assert_tidy


@pytest.mark.parametrize(
    ("seed", "leaves", "ways", "ladder", "name_length", "rows", "paper"),
    [
        (1, 1, 2, False, 8, 100, "A4"),
        (2, 2, 2, False, 60, 200, "Letter"),
        (3, 12, 3, False, 8, 300, "A4"),
        (4, 21, 2, True, 20, 4000, "Letter"),
        (5, 45, 2, False, 3, 300, "A4"),
        (6, 5, 3, False, 60, 4000, "A4"),
    ],
)
def test_pages_are_tidy_and_every_box_has_its_nodes_rows(
    seed, leaves, ways, ladder, name_length, rows, paper
):
    random = np.random.default_rng(seed)
    dataset = random_dataset(random, rows, name_length, binary=seed % 2 == 1)
    analysis = random_analysis(random, dataset, leaves, ways, ladder)
    content = rendered(report_of([analysis], [dataset], paper=paper), "report.pdf")
    assert_tidy(content)
    boxes = set(re.findall(r"#(\d+) n=([\d,]+)", all_text(content)))
    assert boxes == {(str(node.number), f"{node.n:,}") for node in analysis.trees[0].nodes}


def test_a_huge_tree_is_cut_short_and_says_so(monkeypatch):
    monkeypatch.setattr(chapter, "MOST_NODES", 9)
    random = np.random.default_rng(7)
    dataset = random_dataset(random, 500, 3)
    analysis = random_analysis(random, dataset, 30)
    text = all_text(rendered(report_of([analysis], [None]), "report.pdf"))
    assert f"The tree has {len(analysis.trees[0].nodes)} nodes. The 9 that" in text
    assert len(set(re.findall(r"#(\d+) n=", text.split("Full tree")[-1]))) == 9
