"""The docs' commands run, and print what the docs say they print."""

import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

from arftool.cli.main import arf
from tests.data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def samples(tmp_path, monkeypatch):
    for folder in ("sample_data", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def test_the_tutorial(samples):
    printed = ""
    for language, text in blocks("tutorial.md"):
        if language == "text":
            assert text.strip() in printed
            continue
        results = [CliRunner().invoke(arf, shlex.split(line)[1:]) for line in text.splitlines()]
        assert [result.output for result in results if result.exit_code] == []
        printed = "".join(result.stdout for result in results)


def test_the_python_page(samples):
    names = {}
    for language, text in blocks("python.md"):
        if language == "python" and "distributed" not in text:
            exec(text, names)
    assert names["model"].subsets.n[0] == 207


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
