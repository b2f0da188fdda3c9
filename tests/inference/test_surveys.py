"""Estimates under a design, against R's survey package; and variances against their matrices."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arftool
from arftool.inference.dependence import Dependence
from arftool.model.design import Design
from arftool.outcomes import outcome_of

SCRIPT = """
suppressMessages(library(survey))
d <- read.csv(file("stdin"))
whole <- svydesign(~unit, strata = ~layer, weights = ~w, nest = TRUE, data = d)
s <- subset(whole, kept == 1)
show <- function(fit, at) cat(format(c(coef(fit)[at], SE(fit)[at]), digits = 12), "\\n")
show(svymean(~y, s), 1)
show(svyglm(y ~ flag, s), 2)
show(svyglm(event ~ flag, s, family = quasibinomial), 2)
show(svyglm(count ~ flag + offset(log(time)), s, family = quasipoisson), 2)
show(svycoxph(Surv(time, event) ~ flag, s), 1)
cat(degf(s), 0, "\\n")
"""


def survey(seed):
    """The subpopulation misses some sampling units altogether."""
    random = np.random.default_rng(seed)
    layer, unit = random.integers(6, size=500), random.integers(4, size=500)
    shared, flag = random.normal(size=(6, 4))[layer, unit], random.integers(2, size=500)
    frame = pd.DataFrame({"layer": layer, "unit": unit, "flag": flag, "x": random.random(500)})
    return frame.assign(
        w=random.lognormal(8 + flag / 2, 0.5),
        kept=((random.random(500) < 0.8) & ((layer > 1) | (unit > 0))) * 1,
        y=shared + flag + random.normal(size=500),
        time=random.exponential(np.exp(shared / 2)),
        event=(random.random(500) < 0.6) * 1,
        count=random.poisson(np.exp(shared / 2 + flag / 3)),
    )


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize("seed", [1, 2])
def test_estimates_and_standard_errors_equal_those_of_r(seed):
    frame = survey(seed)
    run = subprocess.run(
        ["Rscript", "-e", SCRIPT], input=frame.to_csv(), text=True, capture_output=True, check=True
    )
    mean, *contrasts, (freedom, _) = np.loadtxt(io.StringIO(run.stdout))
    design = {"weights": "w", "cluster": "unit", "strata": "layer", "where": {"kept": [1]}}
    questions = [
        ({"response": "y"}, "difference"),
        ({"response": "event"}, "ratio"),
        ({"response": "count", "exposure": "time"}, "ratio"),
        ({"response": "time", "event": "event"}, "ratio"),
    ]
    for (question, scale), expected in zip(questions, contrasts, strict=True):
        model = arftool.grow(frame, predictors="flag,x", **design, **question)
        (outcome,) = outcome_of(data := model.dataset()).targets().values()
        found = outcome.versus(data.columns[0] > 0, scale)
        assert [found.value, found.error] == pytest.approx(expected, 1e-4)
        if question["response"] == "y":
            assert list(model.nodes.loc[0, ["mean", "se"]]) == pytest.approx(mean, 1e-9)
            assert outcome.designed[0].freedom == freedom


@given(st.integers(0, 10**6), st.sampled_from(["weights", "clusters", "series"]))
@settings(max_examples=40, derandomize=True, deadline=None)
def test_a_contrast_has_the_variance_that_the_covariance_matrix_gives(seed, kind):
    random, starts = np.random.default_rng(seed), np.array([0, 30, 75])
    weights, clusters, moments = (
        random.uniform(0.3, 3, 75),
        random.integers(9, size=75),
        random.permutation(75),
    )
    scores, coefficients = (
        random.normal(size=9)[clusters] + random.normal(size=75),
        random.normal(size=75),
    )
    nodes, information = [slice(0, 30), slice(30, 75)], weights.copy()
    for rows in nodes:
        scores[rows] = (scores[rows] - scores[rows].mean()) / scores[rows].std()
        information[rows] /= information[rows].mean()
    design = Design(
        clusters=None if kind == "weights" else clusters,
        moments=moments if kind == "series" else None,
        correlation=0.7,
        emphasis=weights,
    )
    dependence = Dependence(design, scores, information, starts)
    for rows, found, shared in zip(
        nodes, dependence.inflation(coefficients), dependence.correlation, strict=True
    ):
        own = coefficients[rows] - np.average(coefficients[rows], weights=weights[rows])
        spread = own * weights[rows] / np.sqrt(np.mean(weights[rows] ** 2))
        matrix = shared * (clusters[rows, None] == clusters[rows])
        matrix = 0.7 ** np.abs(moments[rows, None] - moments[rows]) if kind == "series" else matrix
        np.fill_diagonal(matrix, 1)
        expected = spread @ matrix @ spread / (own**2 * information[rows]).sum()
        assert found == pytest.approx(expected, 1e-3)
