"""`arf report` and `arf plot`."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from PIL import Image

import arftool
from arftool.cli import plot, report
from arftool.errors import ArfError, UsageError
from tests.report.reading import all_text, colliding_characters, pages_of


@pytest.fixture(autouse=True)
def folder(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(samples / "pima.csv", "pima.csv")
    arftool.grow("pima.csv", max_depth=1).save("arf-model.json")


def run(module, line):
    return CliRunner().invoke(module.command, line, catch_exceptions=False)


def test_the_report_says_which_model_and_data_it_used():
    result = run(report, "--out report.pdf")
    assert result.stderr == "Wrote report.pdf from model arf-model.json and data pima.csv.\n"
    assert result.stdout == ""
    assert "PLASMA ≥ 155" in all_text(Path("report.pdf").read_bytes())


def test_moved_data_can_be_named_or_done_without():
    Path("pima.csv").rename("moved.csv")
    with pytest.raises(ArfError, match="--no-plots"):
        run(report, "")
    assert not Path("report.pdf").exists()
    assert "data moved.csv" in run(report, "--data moved.csv").stderr
    run(report, "--no-plots")
    assert "The plots need the data" in all_text(Path("report.pdf").read_bytes())


@pytest.mark.parametrize(
    ("module", "line", "words"),
    [
        (report, "--tree simple", "#3 n=122 80.3%"),
        (report, "--tree full", "#2 n=646 26.3%"),
        (report, "--subset 1", "Subset: 80.3% (n = 122)"),
        (plot, "pima.csv --x plasma --y RESPONSE", "Rate: 34.9% (n = 768)"),
        (plot, "pima.csv --x AGE --y BP --given response", "RESPONSE: 1 Rate: 100.0% (n = 268)"),
        (plot, "pima.csv --x PLASMA --y BODY --given AGE --given PRG", "AGE ≤ 25 PRG ≤ 2"),
        (plot, "pima.csv --pairs --predictors AGE,BP,BODY", "BODY"),
    ],
)
def test_a_figure_alone(module, line, words):
    run(module, f"{line} --out figure.pdf")
    content = Path("figure.pdf").read_bytes()
    (page,) = pages_of(content)
    assert words in all_text(content)
    assert not colliding_characters(page)
    assert all(0 < mark["x0"] < mark["x1"] < page.width for mark in page.chars)


def test_figures_as_svg_and_png_and_in_a_notebook():
    run(report, "--tree simple --out tree.svg")
    assert ElementTree.parse("tree.svg").getroot().tag.endswith("svg")
    assert Path("tree.svg").read_bytes().decode() == arftool.load("arf-model.json")._repr_svg_()
    run(plot, "pima.csv --x AGE --out plot.PNG")
    with Image.open("plot.PNG") as image:
        assert image.format == "PNG" and image.width > 1000
        assert image.getpixel((0, 0)) == (255, 255, 255)
        assert image.convert("L").getextrema()[0] < 80


@pytest.mark.parametrize(
    ("module", "line", "message"),
    [
        (report, "--out pima.csv", "another kind of file"),
        (report, "--out arf-model.json", "also an input"),
        (report, "--out report.png", "--tree or --subset"),
        (report, "--tree full --out tree.gif", ".pdf, .svg or .png"),
        (report, "--tree full --sections pairs", "does not go with --sections"),
        (report, "--no-plots --given AGE", "does not go with --given"),
        (report, "--subset 9", r"has \d subset"),
        (plot, "pima.csv --out p.pdf", "--x"),
        (plot, "pima.csv --x AGE --pairs --out p.pdf", "--pairs does not go"),
        (plot, "pima.csv --x AGE --out pima.csv", "also an input"),
    ],
)
def test_wrong_usage_writes_nothing(module, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(UsageError, match=message):
        run(module, line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
