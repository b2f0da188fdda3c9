"""`arf inspect`, and the config that it writes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from arftool.cli.inspect import command
from arftool.errors import UsageError
from arftool.options.gathering import gather
from arftool.prepare.dataset import prepare

TRIAL = Path(__file__).resolve().parents[2] / "sample_data" / "pain_trial.xpt"


def inspect(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False).stdout


def test_json_agrees_with_pandas():
    found = json.loads(inspect(TRIAL, "--format", "json"))
    columns = {column["name"]: column for column in found["columns"]}
    frame = pd.read_sas(TRIAL, encoding="ascii").replace("", np.nan)
    assert found["rows"] == len(frame)
    assert {name: each["missing"] for name, each in columns.items()} == frame.isna().sum().to_dict()
    muscle = columns["Muscle"]
    counts = dict(zip(muscle["levels"], muscle["counts"], strict=True))
    assert counts == frame["Muscle"].value_counts().to_dict()
    assert [columns[name]["type"] for name in ("PATID", "SEX", "AGE")] == [
        "text",
        "factor",
        "numeric",
    ]
    assert [name for name in columns if columns[name]["looks_like_codes"]] == ["CSITE", "RXGP"]


def test_text_shows_labels_and_levels():
    lines = {line.split()[0]: line for line in inspect(TRIAL).splitlines() if line}
    assert "Muscle weakness at baseline" in lines["Muscle"]
    assert "Mild Weakness (" in lines["Muscle"]
    assert "--factors" in lines["RXGP"]


def test_the_starter_config_changes_nothing_but_faulty_columns(tmp_path):
    awkward = ["a: b", "#1", '"q"', "*x", "null", "NO", "<5", "it's, é", "a\\b", "-", "男"] * 4
    frame = pd.DataFrame(
        {
            "a: [b]": awkward,
            "site": ["007", "012"] * 22,
            "lab": ["<0.5", *np.arange(43) / 4],
            "code": [1, 2, 5, 5] * 11,
            "y": ["yes", "no", "NA", "no"] * 11,
        }
    )
    data, config = tmp_path / "data.csv", tmp_path / "start.yaml"
    frame.to_csv(data, sep=":", index=False)
    assert "row 1 holds '<0.5'" in inspect(data, "--delimiter", ":", "--write-config", config)
    assert "# factors: [code]" in config.read_text("utf-8")
    settings = gather({}, config)
    assert set(settings.recode["a: [b]"]) == set(awkward)
    started = prepare(data, settings)
    plain = prepare(data, gather({"delimiter": ":", "exclude": "lab"}))
    assert started.schema == plain.schema
    np.testing.assert_array_equal(started.columns, plain.columns)


def test_the_config_never_replaces_the_data(tmp_path):
    (tmp_path / "data.csv").write_text("a,y\n1,2\n")
    with pytest.raises(UsageError, match="also an input"):
        inspect(tmp_path / "data.csv", "--write-config", tmp_path / "data.csv")
