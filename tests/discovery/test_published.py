"""Published trees, reproduced."""

import pandas as pd
import pytest

import arftool
from tests.data import BOSTON, PIMA, PUBLIC, SWISS

SWISS_OPTIONS = {
    "formula": "Fertility ~ Agriculture + Examination + Education + Catholic",
    "min_size": 5,
    "min_split": 10,
}


def splits(model):
    """Each split, top down, as its variable and its children's sizes."""
    by_parent = (
        model.nodes.dropna(subset="parent")
        .sort_values(["depth", "node"])
        .groupby("parent", sort=False)
    )
    return [(children.variable.iloc[0], *children.n) for _, children in by_parent]


def peels(model):
    """The smaller child of each split down the chain of larger ones."""
    nodes, parent, found = model.nodes, 1, []
    while len(children := nodes[nodes.parent == parent].sort_values("n")):
        found.append(children.iloc[0])
        parent = children.node.iloc[1]
    return pd.DataFrame(found)


def test_pima_arf_has_the_seven_published_nodes():
    nodes = arftool.grow(PIMA).nodes.set_index("node")
    found = {
        (
            nodes.n[row.parent],
            row.variable,
            row.lower,
            row.upper,
            row.n,
            round(row.mean * row.n),
        ): row
        for row in nodes.iloc[1:].itertuples()
    }
    published = {
        (768, "PLASMA", 155, 199, 122, 98): True,
        (122, "BODY", 29.9, 45.7, 92, 81): False,
        (92, "PEDIGREE", 0.344, 1.394, 55, 53): False,
        (646, "PLASMA", 128, 152, 153, 75): True,
        (153, "BODY", 30.3, 67.1, 99, 63): True,
        (99, "PEDIGREE", 0.439, 1.057, 38, 31): False,
        (485, "AGE", 29, 56, 199, 70): True,
    }
    assert {node: found[node].significant for node in published} == published
    assert all(found[node].p_nominal < 0.05 for node in published)


def test_pima_nominal_subsets_include_the_published_three():
    subsets = arftool.grow(PIMA, significance="nominal", no_refine=True).subsets
    found = set(zip(subsets.n, (100 * subsets["mean"]).round(3), strict=True))
    assert {(55, 96.364), (38, 81.579), (199, 35.176)} <= found
    assert set(subsets.significance) == {"nominal"}


def test_pima_age_subset_stands_out_against_its_parent_only():
    subsets = arftool.grow(PIMA).subsets
    assert subsets.local[subsets.n == 199].tolist() == [True]


def test_pima_cart_has_the_twelve_published_leaves():
    leaves = arftool.grow(PIMA, method="CART").nodes.query("leaf")
    assert leaves.n.tolist() == [151, 120, 41, 55, 84, 34, 41, 35, 10, 40, 65, 92]
    rates = [
        0.01325,
        0.175,
        0.04878,
        0.1818,
        0.4048,
        0.7353,
        0.1463,
        0.5143,
        1,
        0.325,
        0.7231,
        0.8696,
    ]
    assert leaves["mean"].tolist() == pytest.approx(rates, abs=5e-5)
    assert leaves.rule.iloc[0] == "PLASMA < 127.5 and AGE < 28.5 and BODY < 30.95"


def test_boston_cart():
    found = splits(arftool.grow(BOSTON, method="CART", min_size=23))
    assert found[:3] == [("RM", 430, 76), ("LSTAT", 255, 175), ("RM", 46, 30)]


def test_boston_cart_on_quantiles():
    found = splits(arftool.grow(BOSTON, method="CART", min_size=23, quantiles=20))
    assert found[:4] == [("RM", 430, 76), ("LSTAT", 258, 172), ("RM", 46, 30), ("LSTAT", 142, 116)]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("XM", [("RM", 25, 45.20), ("LSTAT", 23, 36.66), ("RM", 23, 32.69)]),
        ("NM", [("CRIM", 26, 10.15), ("B", 23, 12.65), ("LSTAT", 28, 13.60)]),
    ],
)
def test_boston_peels(method, expected):
    first = peels(arftool.grow(BOSTON, method=method, min_size=23)).head(3)
    assert list(zip(first.variable, first.n, first["mean"].round(2), strict=True)) == expected


def test_boston_nm_on_quantiles():
    first = peels(arftool.grow(BOSTON, method="NM", min_size=23, quantiles=20)).head(3)
    assert list(zip(first.variable, first.n, strict=True)) == [
        ("CRIM", 26),
        ("B", 24),
        ("LSTAT", 23),
    ]
    assert first.rule.iloc[0] == "CRIM > 15.8"


def test_swiss():
    cart = splits(arftool.grow(SWISS, method="CART", **SWISS_OPTIONS))
    assert (cart[0], cart[1][0]) == (("Education", 40, 7), "Catholic")
    xm = peels(arftool.grow(SWISS, method="XM", **SWISS_OPTIONS))
    assert (xm.rule.iloc[0], xm.n.iloc[0], xm.variable.iloc[1]) == (
        "Examination < 6.5",
        6,
        "Catholic",
    )
    assert xm["mean"].iloc[0] == pytest.approx(82.10, abs=0.005)
    nm = peels(arftool.grow(SWISS, method="NM", **SWISS_OPTIONS))
    assert (nm.rule.iloc[0], nm.n.iloc[0]) == ("Education >= 24", 5)
    assert nm["mean"].iloc[0] == pytest.approx(48.52, abs=0.005)
    assert nm.variable.tolist()[1:5] == ["Examination", "Catholic", "Catholic", "Agriculture"]
    on_quantiles = peels(arftool.grow(SWISS, method="NM", quantiles=20, **SWISS_OPTIONS))
    assert on_quantiles.rule.iloc[0] == "Education > 23"


@pytest.mark.skipif(not PUBLIC.exists(), reason="the CDISC pilot study is not at hand")
def test_the_cdisc_trial_joins_its_active_arms():
    model = arftool.grow(
        PUBLIC / "cdisc" / "adsl.xpt",
        response="DSRAEFL",
        recode={"DSRAEFL": {"": "N"}},
        predictors="TRT01P,SITEGR1,AGE,SEX,RACE,BMIBL,WEIGHTBL,EDUCLVL,DURDIS,MMSETOT",
    )
    top = model.subsets.iloc[0]
    assert top.rule == "TRT01P in {Xanomeline High Dose, Xanomeline Low Dose}"
    assert (top.n, top["mean"], top.rest_mean) == (168, 84 / 168, pytest.approx(8 / 86))
