from pathlib import Path

import pytest

import arftool

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def samples():
    return ROOT / "sample_data"


@pytest.fixture(scope="session")
def pima(samples):
    return arftool.grow(samples / "pima.csv")


@pytest.fixture
def report_of(tmp_path):
    """The bytes of a model's report."""

    def write(model, **options):
        model.report(tmp_path / "report.pdf", **options)
        return (tmp_path / "report.pdf").read_bytes()

    return write
