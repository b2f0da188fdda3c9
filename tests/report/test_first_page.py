"""What a reader who sees nothing else is told."""

import re

import numpy as np
import pandas as pd
import pytest

import arftool
from tests.report.reading import all_text, pages_of, text_of

ARMS = ["Placebo", "Drug Low Dose", "Drug High Dose"]


@pytest.fixture(scope="module")
def trial():
    """Simulated, in the manner of ADaM."""
    random, rows = np.random.default_rng(4), 360
    arm = np.arange(rows) % 3
    frame = pd.DataFrame(
        {
            "USUBJID": [f"S-{each}" for each in range(rows)],
            "PARAM": "Pain score",
            "AVISIT": "Week 12",
            "SEX": random.choice(["F", "M"], rows),
            "ARM": np.array(ARMS)[arm],
            "AGE": random.integers(40, 85, rows),
            "CHG": random.normal(3.0 * (arm > 0)).round(1),
        }
    )
    return frame, arftool.grow(frame, response="CHG", where={"SEX": ["M"]})


def test_page_one_names_population_endpoint_unit_and_complement(trial, report_of):
    frame, model = trial
    men, page = frame[frame.SEX == "M"], text_of(pages_of(report_of(model))[0])
    treated = (men.ARM != "Placebo").sum()
    told = [
        "Change from baseline in Pain score at Week 12",
        f"{len(men)} patients were analysed, all with SEX = M",
        "looks like a trial's arm",
        f"Subset 1: ARM: Drug Low or High Dose In these {treated} patients",
        f"The others, with ARM: Placebo {len(men) - treated} ",
    ]
    places = [page.find(each) for each in told]
    assert places == sorted(places) and places[0] >= 0


def test_the_characteristics_and_the_flow_are_those_of_the_data(trial, report_of):
    frame, model = trial
    men, text = frame[frame.SEX == "M"], all_text(report_of(model))
    sides = (men[men.ARM != "Placebo"], men[men.ARM == "Placebo"])
    shown = re.search(r"AGE Median \(quartiles\)" + r" (\S+) \((\S+) to (\S+)\)" * 2, text)
    expected = [side.AGE.quantile(at) for side in sides for at in (0.5, 0.25, 0.75)]
    assert [*map(float, shown.groups())] == pytest.approx(expected, abs=0.051)
    assert f"Placebo 0 (0%) {len(sides[1])} (100%)" in text
    assert f" {len(frame) - len(men)} {len(men)} Analysed {len(men)}" in text
    assert "p = 1.00" not in text and " 1.00 " not in text.split("Variables")[1][:200]


def test_methods_cite_only_what_they_list_and_the_run_is_dated(trial, report_of):
    text = all_text(report_of(trial[1]))
    prose, references = text.split("Methods")[-1].split("References")
    assert "(Amaratunga and Cabrera, 2004)" in prose and "Cabrera J (2004)" in references
    assert "Cox" not in references
    assert f"Run on {trial[1].fit.date}" in text


def test_the_terminal_leads_with_findings_and_leaves_out_chance_nodes(pima):
    text = str(pima)
    assert text.index("In these 207 rows") < text.index("The full tree has")
    chance = pima.nodes[pima.nodes.p_adjusted > 0.5]
    assert len(chance) and "p > 0.99" not in text


def test_an_svg_keeps_its_text(pima, tmp_path):
    pima.save_tree(tmp_path / "tree.svg")
    assert ">All rows</text>" in (tmp_path / "tree.svg").read_text()


def test_a_derived_response_and_the_population_are_explained(samples, report_of):
    steps = {"derive": {"eased": "Wk1chng < -1"}, "where": "AGE >= 40", "response": "eased"}
    page = text_of(pages_of(report_of(arftool.grow(samples / "pain_trial.xpt", **steps)))[0])
    assert "eased is defined as Wk1chng < -1 (Wk1chng: Change in pain at week 1)." in page
    assert "all with AGE >= 40 (AGE: Age in years)" in page


def test_what_happened_on_treatment_is_not_adjusted_for(trial):
    stayed = np.random.default_rng(5).normal(np.where(trial[0].ARM == "Placebo", 150, 100), 50)
    frame, roles = trial[0].assign(TRTDUR=stayed), {"response": "CHG", "treatment": "ARM"}
    assert arftool.grow(frame, **roles).fit.trial.imbalances == ()
    named = arftool.grow(frame, **roles, predictors="AGE,TRTDUR")
    assert [each.variable for each in named.fit.trial.imbalances] == ["TRTDUR"]


@pytest.mark.parametrize(
    ("unit", "size"), [(1e-15, r"\d\.\d0e−16"), (1, r"0\.\d\d?"), (1e5, r"\d\d,000")]
)
def test_what_could_have_been_missed_has_two_digits_on_any_scale(unit, size):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("aby"))
    text = " ".join(str(arftool.grow(noise * unit)).split())
    assert re.search(f"by about {size} to be found", text)
