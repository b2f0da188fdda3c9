"""What is taken to hold rows together, and the messages for a design that cannot be used."""

import numpy as np
import pandas as pd
import pytest

import arftool
from arftool.errors import ArfError
from benchmarks.study.gathering import doubled, series, sites, visits, weighted
from benchmarks.study.trials import covariates


def drawn(draw, *effect, **options):
    return draw(np.random.default_rng(7), *effect, **options).drop(columns="true")


def sampling_of(frame, **options):
    return arftool.grow(frame, **{"response": "y", "max_depth": 1} | options).fit.schema.sampling


@pytest.mark.parametrize("name", ["ID", "PT", "MRN", "record_id", "customer_id", "q17"])
@pytest.mark.parametrize("spelled", ["{}", "P-{:05}"])
@pytest.mark.parametrize("options", [{}, {"predictors": "x0,x8"}])
def test_a_subject_is_found_by_its_name_or_by_what_it_does(name, spelled, options, tmp_path):
    frame = drawn(visits, name=name).sample(frac=1, random_state=1)
    frame.assign(**{name: frame[name].map(spelled.format)}).to_csv(
        tmp_path / "visits.csv", index=False
    )
    model = arftool.grow(tmp_path / "visits.csv", response="y", max_depth=1, **options)
    assert (model.fit.schema.sampling.columns, model.fit.clusters) == ((name,), 150)
    assert name not in list(model.variables.variable)
    assert str(model).startswith(f"{name} repeats, so these are {len(frame)} visits of 150 ")


def test_sites_models_and_measures_are_no_subjects():
    random, rows = np.random.default_rng(1), np.arange(400)
    age, model = random.integers(40, 85, 400), random.integers(40, size=400)
    frame = covariates(random, 400).assign(
        age=age,
        band=age // 10,
        months=age * 12,
        car=[f"model {chr(97 + each % 26) * (1 + each // 26)}" for each in model],
        maker=model * 7 % 11,
        engine=np.sin(model),
        SITEID=rows % 50,
        country=rows % 50 * 3 % 7,
        beds=np.cos(rows % 50),
        PT=random.integers(10, 22, 400),
        y=random.normal(size=400),
    )
    assert sampling_of(frame).kind == ""
    assert sampling_of(drawn(sites).rename(columns={"site": "q3"})).kind == ""


def test_copies_count_once_unless_chance_explains_them():
    flags = pd.DataFrame(
        np.random.default_rng(0).integers(2, size=(400, 6)), columns=list("abcdey")
    )
    assert sampling_of(flags).kind == ""
    assert arftool.grow(pd.concat([flags, flags])).fit.clusters == 400
    numbered = drawn(doubled, share=0.2).reset_index(names="line")
    assert arftool.grow(numbered).fit.clusters == 300


def test_a_series_is_allowed_for_but_a_step_or_a_trend_is_found():
    frame = drawn(series)
    assert sampling_of(frame).correlation == pytest.approx(0.6, abs=0.1)
    assert sampling_of(frame.sample(frac=1, random_state=0)) == sampling_of(frame)
    assert sampling_of(frame, predictors="x0,x5").kind == "series"
    assert sampling_of(frame, cluster="none").kind == ""
    frame = drawn(series, correlation=0)
    for change in (frame.index / 50, 5 * (frame.index > 200)):
        assert sampling_of(frame.assign(y=frame.y + change)).kind == ""


def test_a_survey_asks_for_its_design_and_never_finds_it():
    frame = drawn(weighted, "0.5 * x0").rename(columns={"w": "WTMEC2YR"})
    frame = frame.assign(
        WTINT2YR=frame.WTMEC2YR / 2, SDMVPSU=frame.index % 2, SDMVSTRA=frame.index % 15
    )
    with pytest.raises(ArfError, match="--cluster SDMVPSU --strata SDMVSTRA.*--weights none"):
        sampling_of(frame)
    for weights, clusters in (("WTMEC2YR", 30), ("none", None)):
        model = arftool.grow(frame, response="y", weights=weights)
        assert model.fit.clusters == clusters
        assert all(name.startswith("x") for name in model.variables.variable)
    body = drawn(weighted).rename(columns={"w": "WEIGHT"}).assign(STRATA=frame.index % 3)
    assert sampling_of(body).weights is None


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"w": lambda x: x.w.mask(x.index == 4, -1)}, {}, "row 5 holds -1, and a weight must be"),
        ({"w": lambda x: x.w.mask(x.index == 4)}, {}, "w is missing in 1 row, first in row 5"),
        ({"w": lambda x: x.x8.map({0: "a", 1: "b"})}, {}, "must hold numbers"),
        ({"c": lambda x: x.index % 4}, {"cluster": "c"}, "c makes 4 clusters"),
        ({"c": 1}, {"cluster": "c"}, "c makes 1 cluster,"),
        ({"s": lambda x: np.minimum(x.index, 1)}, {"strata": "s"}, "only one sampling unit in 0"),
        ({"s": lambda x: x.x8.mask(x.index == 2)}, {"strata": "s"}, "row 3 has no stratum"),
        ({}, {"predictors": "w,x0"}, "can have no other role"),
        ({"c": lambda x: x.index % 8}, {"cluster": "c", "holdout": 0.3}, "2 of 8 clusters"),
    ],
)
def test_a_design_that_cannot_be_used_is_refused(change, options, message):
    with pytest.raises(ArfError, match=message):
        sampling_of(drawn(weighted).assign(**change), weights="w", **options)


@pytest.mark.parametrize("kind", ["", "subjects", "copies"])
def test_the_quick_looks_at_long_data_miss_no_subjects_or_copies(kind):
    random, rows = np.random.default_rng(8), 60_000
    who = random.integers(15_000, size=rows)
    traits = random.normal(size=(2, 15_000)).round(2)
    own = traits[:, who if kind == "subjects" else random.permutation(who)]
    frame = pd.DataFrame({"k": who, "a": own[0], "b": own[1], "y": random.normal(size=rows)})
    if kind == "copies":
        frame = pd.concat([frame, frame.tail(3000)], ignore_index=True)
    assert arftool.grow(frame, response="y", max_depth=0).fit.schema.sampling.kind == kind
