from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from arftool.errors import ArfError
from arftool.inference import linear_model
from arftool.inference.linear_model import least_squares
from arftool.model.schema import Dataset, Schema, Variable
from arftool.options.settings import Settings
from arftool.prepare.dataset import prepare

SWISS = Path(__file__).parents[2] / "sample_data" / "swiss.csv"


def fitted(dataset):
    return least_squares(dataset, dataset.response)


def dataset_of(response, *columns, levels=()):
    """The first column is a factor if there are `levels`."""
    variables = [Variable(f"x{index}") for index in range(len(columns))]
    if levels:
        variables[0] = Variable("x0", "factor", levels=levels)
    return Dataset(Schema(Variable("y"), tuple(variables)), columns, response)


def test_the_published_swiss_table():
    model = fitted(prepare(SWISS, Settings(response="Fertility", exclude=("Province",))))
    published = [66.91518, -0.17211, -0.25801, -0.87094, 0.10412, 1.07705]
    assert [round(term.estimate, 5) for term in model.terms] == published
    assert (round(model.terms[1].error, 5), round(model.terms[1].p, 5)) == (0.07030, 0.01873)
    assert model.degrees == 41


def test_factors_and_missing_values_against_the_normal_equations(monkeypatch):
    monkeypatch.setattr(linear_model, "BLOCK_ROWS", 64)
    random = np.random.default_rng(0)
    arm = random.choice([0, 1, 1, 1, 2, np.nan], 300)
    dose = np.where(random.random(300) < 0.2, np.nan, random.normal(5, 2, 300))
    response = (arm == 2) + np.nan_to_num(dose) + random.normal(size=300)
    filled = np.nan_to_num(dose, nan=np.nanmean(dose))
    design = np.column_stack(
        [np.ones(300), arm == 0, arm == 2, np.isnan(arm), filled, np.isnan(dose)]
    )
    estimates, (residual,), *_ = np.linalg.lstsq(design, response)
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * residual / 294)

    model = fitted(dataset_of(response, arm, dose, levels=tuple("abc")))
    assert [term.estimate for term in model.terms] == pytest.approx(estimates)
    assert [term.error for term in model.terms] == pytest.approx(errors)
    assert [term.p for term in model.terms] == pytest.approx(
        2 * stats.t.sf(abs(estimates / errors), 294)
    )
    assert model.r_squared == pytest.approx(1 - residual / (300 * response.var()))


def test_a_repeated_column_gets_no_estimate_and_an_offset_costs_no_digits():
    x, noise = np.random.default_rng(1).integers(0, 100, (2, 50)) * 1.0
    _, slope, repeated = fitted(dataset_of(x + noise, x + 1e9, 2 * x)).terms
    line = stats.linregress(x, x + noise)
    assert (slope.estimate, slope.error) == pytest.approx((line.slope, line.stderr))
    assert repeated.estimate is None


def test_rare_levels_share_a_term():
    site = np.arange(400) % 100 * 1.0
    model = fitted(dataset_of(np.sin(np.arange(400)), site, levels=tuple(map(str, range(100)))))
    assert [len(term.levels) for term in model.terms[1:]] == [1] * 19 + [80]


def test_too_few_rows():
    with pytest.raises(ArfError, match="too few"):
        fitted(dataset_of(*np.random.default_rng(2).random((4, 3))))
