"""Real files, which their licences keep outside the project. Skipped where they are absent."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from arftool.errors import ArfError
from arftool.options.gathering import gather
from arftool.options.settings import Settings
from arftool.prepare.dataset import prepare
from arftool.readers.frame import read

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = ROOT.parent / "shared" / "data" / "public"
pytestmark = pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public data files are absent")
EXPECTED = json.loads((PUBLIC / "expected.json").read_text()) if PUBLIC.is_dir() else {}


@pytest.mark.parametrize(
    ("file", "member"), [(file, member) for file in EXPECTED for member in EXPECTED[file]]
)
def test_transport_files_match_r(file, member):
    """The expected figures are those of R's foreign::read.xport."""
    frame, expected = read(PUBLIC / file, member=member), EXPECTED[file][member]
    assert (len(frame), list(frame.columns)) == (expected["rows"], list(expected["columns"]))
    for name, figures in expected["columns"].items():
        column = frame[name]
        if "blank" in figures:
            assert (column.isna().sum(), column.nunique()) == (
                figures["blank"],
                figures["distinct"],
            )
            continue
        if column.dtype.kind == "M":
            unit = "D" if (column.dropna().dt.normalize() == column.dropna()).all() else "s"
            column = (column - pd.Timestamp("1960-01-01")) / pd.Timedelta(1, unit)
        assert (column.isna().sum(), (column == 0).sum()) == (figures["missing"], figures["zeros"])
        assert column.sum() == pytest.approx(figures["sum"], rel=1e-12)


@pytest.mark.parametrize("suffix", ["xpt", "sas7bdat", "sav", "dta"])
def test_one_table_in_five_formats(suffix):
    frame = read(PUBLIC / f"pyreadstat/sample.{suffix}").rename(columns=str.lower)
    pd.testing.assert_frame_equal(frame, read(PUBLIC / "pyreadstat/sample.csv"))


def test_a_format_catalog():
    catalog = PUBLIC / "pyreadstat/test_formats_linux.sas7bcat"
    labelled = prepare(PUBLIC / "pyreadstat/test_data_linux.sas7bdat", gather({"catalog": catalog}))
    plain = prepare(PUBLIC / "pyreadstat/sas_formatted.csv", Settings())
    assert labelled.schema.predictors[0].levels == plain.schema.predictors[0].levels
    np.testing.assert_array_equal(labelled.columns, plain.columns)


@pytest.mark.parametrize(
    ("file", "sample"),
    [("pima_noheader.csv", "pima.csv"), ("boston_uci_housing.data", "boston.csv")],
)
def test_headerless_files_match_the_samples(file, sample):
    np.testing.assert_allclose(
        read(PUBLIC / "csv" / file), pd.read_csv(ROOT / "sample_data" / sample)
    )


@pytest.mark.parametrize(
    ("file", "response", "shape"),
    [
        ("csv/adult.csv", "income", (14, 32_561)),
        ("csv/bank.csv", "y", (16, 4521)),
        ("csv/titanic.csv", "Survived", (8, 891)),
        ("foreign/electric.sav", "CHD", (11, 240)),
    ],
)
def test_other_files_prepare(file, response, shape):
    dataset = prepare(PUBLIC / file, gather({"response": response}))
    assert (np.shape(dataset.columns), len(dataset.schema.targets)) == (shape, 1)


def test_a_flag_that_is_y_or_blank_is_a_response_as_it_stands():
    flags = read(PUBLIC / "cdisc/adsl.xpt")["DSRAEFL"]
    dataset = prepare(PUBLIC / "cdisc/adsl.xpt", gather({"response": "DSRAEFL"}))
    assert np.array_equal(dataset.response, flags == "Y")


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("cdisc/lab1_0_1refrangesampledata.xpt", {}, "HTML"),
        ("xport/example.xpt", {}, "no variables"),
        ("sasxport/test2.xpt", {}, "--member"),
    ],
)
def test_files_that_need_a_message(file, options, message):
    with pytest.raises(ArfError, match=message):
        prepare(PUBLIC / file, gather(options))
