"""Reports on real models: their words and figures, and the PDF as a file."""

import io
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import arftool
from arftool.errors import UsageError
from arftool.report.content import Report
from arftool.report.pdf import typeset
from arftool.report.text import paragraph
from arftool.report.theme import Page
from tests.data import PIMA
from tests.report.reading import all_text, assert_tidy, pages_of, text_of

TITLES = [
    "Summary",
    "Interesting subsets",
    "Conditional plots",
    "Who is in the subset",
    "Simple tree",
    "Full tree",
    "Node table",
    "Data preparation",
    "Methods",
]


def bookmarks(content):
    return [
        entry.title
        for entry in PdfReader(io.BytesIO(content)).outline
        if not isinstance(entry, list)
    ]


@pytest.fixture(scope="module")
def pima_pdf(pima, tmp_path_factory):
    path = tmp_path_factory.mktemp("pima") / "report.pdf"
    pima.report(path)
    return path


@pytest.fixture(scope="module")
def pima_pages(pima_pdf):
    return [text_of(page) for page in pages_of(pima_pdf.read_bytes())]


def test_the_summary_gives_the_top_subset_against_the_other_rows(pima_pages):
    rows = (
        pd.read_csv(PIMA).eval("inside = PLASMA >= 128 and BODY >= 30").groupby("inside").RESPONSE
    )
    (outside, inside), n, ill = rows.mean(), rows.size()[True], rows.sum()
    assert (
        f"PLASMA 128 or over, and BODY 30 or over In these {n} rows ({n / 768:.1%} of the data) "
        f"the rate of “RESPONSE = 1” is {inside:.1%} ({ill[True]} of {n} rows), against "
        f"{outside:.1%} ({ill[False]} of {768 - n}) in all the others (p < 0.001)."
    ) in pima_pages[0]
    assert "Rule: PLASMA ≥ 128 and BODY ≥ 30" in " ".join(pima_pages)
    assert "do not show cause and effect" in pima_pages[0]


def test_boxes_and_tables_have_the_models_figures(pima, pima_pages):
    text = " ".join(pima_pages)
    for node in pima.nodes.itertuples():
        assert f"#{node.node} n={node.n} {node.mean:.1%}" in text
        assert re.search(rf" {node.node} [^#%]+ {node.n} {node.share:.1%} {node.mean:.1%}", text)
    for each in pima.subsets.itertuples():
        figures = (
            f"{each.mean:.1%} {each.corrected_mean:.1%} {each.ci_low:.1%} to {each.ci_high:.1%}"
        )
        assert f"{each.n} {each.share:.1%} {figures}" in text
        assert (f"Subset: {each.mean:.1%} (n = {each.n})" in text) == each.headline
    assert pima.fit.source.sha256 in text


def test_sections_have_bookmarks_pages_have_numbers_and_links_lead_somewhere(pima_pdf, pima_pages):
    assert bookmarks(pima_pdf.read_bytes()) == TITLES
    assert all(
        f"Page {number} of {len(pima_pages)}" in text for number, text in enumerate(pima_pages, 1)
    )
    reader = PdfReader(pima_pdf)
    links = [link.get_object() for page in reader.pages for link in page.get("/Annots", [])]
    targets = {reader.get_page_number(link["/Dest"][0].get_object()) for link in links}
    subsets_page = min(i for i, text in enumerate(pima_pages) if "The others Adjusted p" in text)
    assert len(links) > 50 and subsets_page in targets and None not in targets


def test_every_font_is_embedded_and_nothing_is_a_bitmap(pima_pdf):
    for page in PdfReader(pima_pdf).pages:
        assert not page.images
        for font in page["/Resources"]["/Font"].values():
            assert "/FontFile2" in font.get_object()["/FontDescriptor"]


@pytest.mark.skipif(not shutil.which("qpdf"), reason="qpdf is not installed")
def test_qpdf_finds_no_fault(pima_pdf):
    assert subprocess.run(["qpdf", "--check", pima_pdf], capture_output=True).returncode == 0


def test_the_same_model_gives_the_same_bytes_in_any_process(pima, report_of, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    monkeypatch.chdir(tmp_path)
    pima.save("model.json")
    script = "import arftool; arftool.load('model.json').report('again.pdf')"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert report_of(pima) == (tmp_path / "again.pdf").read_bytes()


def test_nominal_p_values_are_flagged_on_every_page(samples, report_of):
    pages = pages_of(
        report_of(arftool.grow(samples / "pima.csv", significance="nominal"), paper="letter")
    )
    assert all("P-values are nominal" in text_of(page) for page in pages)
    assert (pages[0].width, pages[0].height) == (612, 792)


def test_a_tall_tree_floats_so_that_no_page_is_left_near_empty(samples, report_of):
    config = samples.parent / "configs" / "pima.yaml"
    pages = pages_of(report_of(arftool.grow(samples / "pima.csv", config=config, method="XM")))
    assert min(len(page.chars) for page in pages) > 600
    assert sum("Each box gives a node's condition" in text_of(page) for page in pages) == 1


@pytest.mark.parametrize("lines", range(39, 44))
def test_a_full_last_page_is_not_followed_by_a_blank_one(lines):
    report = Report("Title", [paragraph("A line.")] * lines, Page.named("A4"))
    assert "A line." in text_of(pages_of(typeset(report))[-1])


def test_no_finding_is_said_plainly(report_of):
    noise = pd.DataFrame(np.random.default_rng(0).random((200, 4)), columns=list("abcy"))
    content = report_of(arftool.grow(noise))
    assert "No significant subset was found." in text_of(pages_of(content)[0])
    assert bookmarks(content) == [title for title in TITLES if title != "Who is in the subset"]


def test_medians_are_reported_when_asked_for(samples, report_of):
    model = arftool.grow(samples / "boston.csv", statistic="median", max_depth=1)
    text = all_text(report_of(model))
    assert "The overall median is 21.20." in text and "#1 n=506 21.20" in text


def test_markup_is_shown_as_typed_in_text_trees_and_plots(report_of):
    levels = ["a<b", "R&D", "<img src=x.png>", "$5-$10", "O'Brien", "=1+1", "ščř", "Ελλάδα"]
    codes = np.arange(400) % 8
    response = (codes % 2) * 5 + np.random.default_rng(0).normal(size=400)
    model = arftool.grow(
        pd.DataFrame({"<b>$x_1$": np.array(levels)[codes], "y": response}), max_depth=1
    )
    content = report_of(model, title="<para>&amp;")
    before, plots = all_text(content).split("Conditional plots")
    assert all(level in part for level in [*levels, "<b>$x_1$"] for part in (before, plots))
    assert "<para>&amp;" in before
    assert_tidy(content)


def test_a_trial_gets_a_panel_for_each_arm_from_placebo_up(samples, report_of):
    config = samples.parent / "configs" / "pain_trial.yaml"
    model = arftool.grow(samples / "pain_trial.xpt", config=config)
    text = all_text(report_of(model))
    assert re.findall(
        r"Treatment group: (Placebo|Low|High) [A-Z]", text.split("Conditional plots")[1]
    )[:3] == ["Placebo", "Low", "High"]
    plots = all_text(report_of(model, given=["sex"])).split("Conditional plots")[1]
    assert "Sex: " in plots


def test_each_class_gets_its_subsets_and_a_cart_tree_is_drawn_once(report_of):
    x = np.arange(300)
    model = arftool.grow(
        pd.DataFrame({"x": x / 7, "kind": np.array(list("abc"))[x // 100]}), method="CART"
    )
    text = all_text(report_of(model))
    assert all(f"High rate of “kind = {kind}”" in text for kind in "abc")
    assert text.count("All rows a 33%, b 33%, c 33% #1") == 1
    assert "300 100.0% a 33%, b 33%, c 33% 200" in text


def test_many_rows_are_binned(report_of):
    sizes = []
    for rows in (5_000, 100_000):
        x, y, chance = np.random.default_rng(0).random((3, rows))
        frame = pd.DataFrame({"x": x, "y": y, "event": chance < 0.2 + 0.5 * (x > 0.6) * (y < 0.4)})
        content = report_of(arftool.grow(frame, max_depth=2))
        sizes.append(len(content))
    assert "Each cell pools" in all_text(content)
    assert sizes[1] < 1.3 * sizes[0] < 200_000


def test_models_are_compared_by_the_rows_that_their_subsets_share(samples, report_of):
    first, second = (
        arftool.grow(samples / "pima.csv", method=m, max_depth=1, no_refine=True)
        for m in ("ARF", "CART")
    )
    content = report_of(first, compare=[second])
    # The 122 rows with PLASMA >= 155 are among the 283 with PLASMA >= 127.5.
    assert f"B1: {122 / 283:.0%}" in text_of(pages_of(content)[0])
    assert [title[:7] for title in bookmarks(content)] == ["Compari", "Model A", "Model B"]


def test_optional_sections(samples, report_of):
    options = {
        "response": "Fertility",
        "method": "CART",
        "min_size": 5,
        "min_split": 10,
        "prune": "cv",
        "cp": 0.01,
    }
    content = report_of(arftool.grow(samples / "swiss.csv", **options), sections=["all"])
    assert bookmarks(content)[7:-2] == [
        "Pruning",
        "Criterion along each variable",
        "Runner-up splits",
        "Response against each predictor",
        "Scatterplot matrix",
        "Linear model",
    ]
    assert "Agriculture −0.17211 0.07030 −2.45 0.019" in all_text(content)
    assert_tidy(content)


def test_the_summary_warns_of_repeated_subjects(samples, report_of):
    frame = pd.read_csv(samples / "pima.csv").assign(USUBJID=np.arange(768) // 4)
    model = arftool.grow(frame, response="RESPONSE", cluster="none")
    summary = " ".join(text_of(pages_of(report_of(model))[0]).split())
    assert "Some values of USUBJID have several rows" in summary
    assert "at most 5%" not in summary
    assert "Some values of USUBJID" in str(model)
    assert "Some values of USUBJID" in text_of(pages_of(report_of(model, compare=model))[0])


def test_checks_stand_beside_the_findings(samples, report_of):
    model = arftool.grow(samples / "pima.csv", max_depth=2, bootstrap=10, junk=2, holdout=0.3)
    validation = model.validate(samples / "pima.csv")
    content = report_of(model, validation=validation)
    text, back = all_text(content), model.fit.stability.subsets[0]
    for name, check in (("Held-out rows", model.fit.holdout), ("Original data", validation)):
        assert f"{name} {check.subsets[0].n} {check.subsets[0].mean:.1%}" in text
    assert f"came back in {back.share:.0%} of resamples" in text
    assert "Beats noise" in text
    assert_tidy(content)


@pytest.mark.parametrize(
    ("fit", "data", "options", "last"),
    [
        ("forest", "boston.csv", {"ntree": 10}, "Residuals"),
        ("boost", "pima.csv", {"rounds": 5}, "Confusion matrix"),
    ],
)
def test_an_ensemble_is_set_beside_one_tree(samples, report_of, fit, data, options, last):
    model = getattr(arftool, fit)(samples / data, **options)
    content, style = report_of(model), ".2f" if fit == "forest" else ".1%"
    assert bookmarks(content) == [
        "Summary",
        "Error by number of trees",
        "Importance",
        last,
        "Data preparation",
        "Methods",
    ]
    assert (
        f"One pruned tree, by cross-validation {model.fit.single_tree_error:{style}}"
        in all_text(content)
    )
    assert_tidy(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sections": ["linaer"]}, "Did you mean 'linear'"),
        ({"sections": ["stability"]}, "--bootstrap"),
        ({"sections": ["pairs"], "plots": False}, "needs the data"),
        ({"given": ["AGE", "BP", "PRG"]}, "one or two"),
        ({"paper": "A3"}, "A4 or Letter"),
    ],
)
def test_a_wrong_request_names_its_remedy(pima, report_of, options, message):
    with pytest.raises(UsageError, match=message):
        report_of(pima, **options)
