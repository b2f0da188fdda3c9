"""The commands, as a shell user meets them."""

import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import arftool
from arftool.cli.main import arf
from tests.data import BOSTON, PIMA, ROOT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in (PIMA, BOSTON):
        shutil.copy(path, tmp_path)


def run(line, code=0, **more):
    result = CliRunner().invoke(arf, shlex.split(line), catch_exceptions=False, **more)
    assert result.exit_code == code, result.output
    return result


def test_grow_then_report_needs_nothing_else():
    grown = run("grow boston.csv --method nm")
    assert "NM tree for the response MEDV" in grown.stdout
    assert "last column" in grown.stderr
    assert run("show").stdout == grown.stdout
    assert "boston.csv" in run("report --out report.pdf").stderr
    assert Path("report.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("table", ["nodes", "subsets", "rivals"])
def test_tables_are_the_apis_at_full_precision(table):
    assert run("grow pima.csv --quiet").output == ""
    expected = getattr(arftool.grow("pima.csv"), table)
    as_csv = io.StringIO(run(f"show --table {table} --format csv").stdout)
    as_json = json.loads(run(f"show --table {table} --format json").stdout)
    for shown in (pd.read_csv(as_csv), pd.DataFrame(as_json)):
        assert list(shown) == list(expected)
        numbers = expected.select_dtypes("number")
        pd.testing.assert_frame_equal(shown[numbers.columns], numbers, rtol=1e-14, atol=0)
    assert len(run(f"show --table {table}").stdout.splitlines()) == len(expected) + 1


def test_finding_nothing_is_a_success():
    text = "x,y\n" + "".join(f"{i},{i * 7 % 5}\n" for i in range(100))
    assert "No significant subset" in run("grow -", input=text).stdout
    assert run("show --table subsets --format csv").stdout.count("\n") == 1
    assert json.loads(run("show --table subsets --format json").stdout) == []
    assert "--no-plots" in run("report --out report.pdf", code=1).stderr


def test_nominal_significance_is_always_flagged():
    assert "nominal" in run("grow pima.csv --significance nominal").stdout
    for options in ("--table tree", "--table nodes --format csv", "--table subsets"):
        assert "nominal" in run(f"show {options}").stdout.replace("p_nominal", "")


def test_predict_gives_a_line_for_each_row_in_order():
    run("grow pima.csv")
    scored = pd.read_csv(io.StringIO(run("predict pima.csv --keep age --keep RESPONSE").stdout))
    assert list(scored) == [
        "row",
        "node",
        "subset",
        "prediction",
        "subset_estimate",
        "AGE",
        "RESPONSE",
    ]
    assert scored.row.tolist() == list(range(1, 769))
    assert scored.prediction.tolist() == pytest.approx(
        scored.groupby("prediction").RESPONSE.transform("mean")
    )
    assert (scored.subset == 1).sum() == arftool.load("arf-model.json").subsets.n[0]


def test_text_never_leaves_as_a_live_formula():
    rows = "".join(f"{'=1+1' if i % 2 else '-5'},{'@yes' if i % 2 else '-no'}\n" for i in range(80))
    Path("odd.csv").write_text(f"+group,y\n{rows}")
    run("grow odd.csv")
    for line in ("show --table nodes --format csv", "predict odd.csv --keep +group,y"):
        table = pd.read_csv(io.StringIO(run(line).stdout), header=None, dtype=str)
        texts = [
            cell
            for cell in table.stack().dropna()
            if not cell.strip("-").replace(".", "")[:1].isdigit()
        ]
        assert "'=1+1" in texts
        assert not [cell for cell in texts if cell[0] in "=+-@"]


@pytest.mark.parametrize(
    "command",
    ["grow --holdout 0.3 --junk 2 --bootstrap 5", "forest --ntree 20", "boost --rounds 5"],
)
def test_every_kind_of_model_validates_and_reports(command):
    run(f"{command} pima.csv --out model.json --report first.pdf")
    again = run("validate pima.csv --model model.json --report second.pdf")
    assert "768 original rows" in again.stdout
    assert "no check" in again.stderr
    pd.read_csv("pima.csv")[1:].to_csv("other.csv", index=False)
    assert "767 new rows" in run("validate other.csv --model model.json").stdout
    assert json.loads(run("validate pima.csv --model model.json --format json").stdout)[0]["n"] > 0
    assert run("predict pima.csv --model model.json --shares").stdout.count("\n") == 769
    assert Path("first.pdf").read_bytes() != Path("second.pdf").read_bytes()


def test_a_repeated_list_flag_adds_to_the_list():
    run("grow pima.csv --exclude AGE --exclude BP,THICK --varlist BODY --varlist BODY")
    fit = arftool.load("arf-model.json").fit
    assert (fit.settings.exclude, fit.settings.varlist) == (("AGE", "BP", "THICK"), ("BODY",) * 2)


def test_a_draft_config_never_replaces_an_edited_one():
    for _ in range(2):
        run("inspect pima.csv --write-config own.yaml")
    Path("own.yaml").write_text("method: CART\ncp: 0.005\n")
    assert "your edits" in run("inspect pima.csv --write-config own.yaml", 1).stderr
    assert "The config's `cp`" in run("grow pima.csv --config own.yaml --method XM", 2).stderr


def test_predictions_line_up_with_a_filtered_frame():
    frame = pd.read_csv("pima.csv")
    model, older = arftool.grow(frame), frame[frame.AGE > 40]
    expected = model.predict(frame).prediction[frame.AGE > 40]
    pd.testing.assert_series_equal(model.predict(older).prediction, expected)


def test_the_command_line_wins_and_the_recorded_command_repeats_the_analysis():
    Path("own.yaml").write_text("method: CART\nmin_size: 50\nformula: AGE ~ .\nno_refine: yes\n")
    run("grow pima.csv --config own.yaml --min-size 30 --response BP --quantiles 10")
    fit = arftool.load("arf-model.json").fit
    assert (fit.settings.method, fit.settings.min_size, fit.schema.response.name) == (
        "CART",
        30,
        "BP",
    )
    run(fit.settings.command_line("pima.csv")[0].removeprefix("arf ") + " --out again.json")
    assert Path("again.json").read_bytes() == Path("arf-model.json").read_bytes()


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("grow nothing.csv", 1, "nothing.csv"),
        ("grow pima.csv --response RESPONS", None, "RESPONSE"),
        ("grow pima.csv --method tree", 2, "ARF, CART"),
        ("grow pima.csv --cp 0.1", 2, "--cp does not apply to ARF"),
        ("grow pima.csv --method XM --direction low", 2, "only for a high"),
        ("grow pima.csv --method CART --prune none --cp 0.1", 2, "--prune none"),
        ("grow pima.csv --min-size 0", 2, "whole number"),
        ("grow pima.csv --alpha nan", 2, "--alpha must be"),
        ("grow pima.csv --min-size 800", 1, "Lower --min-size"),
        ("grow pima.csv --statistic median", 2, "categorical"),
        ("grow boston.csv --method CART --criterion gini", 2, "numeric"),
        ("grow pima.csv --varlist PLASM", None, "PLASMA"),
        ("grow pima.csv --config boston.csv", None, "boston.csv"),
        ("grow pima.csv --out pima.csv", 2, "also an input"),
        ("grow pima.csv --report arf-model.json", 2, "another output"),
        ("grow pima.csv --report nowhere/report.pdf", 1, "no folder"),
        ("grow pima.csv --out -", 2, "standard output"),
        ("grow constant.csv", 1, "y"),
        ("forest pima.csv --mtry 9", 2, "at most 8"),
        ("boost boston.csv", 2, "numeric"),
        ("show pima.csv", 1, "not a model file"),
        ("show --table importance", 2, "has no importance"),
        ("predict boston.csv", None, "PLASMA|PRG"),
        ("predict pima.csv --out arf-model.json", 2, "also an input"),
        ("report --out pima.csv", 2, "ends in .pdf"),
        ("grow pima.csv --out boston.csv", 2, "ends in .json"),
        ("grow pima.csv --out report.PDF", 2, "ends in .json"),
        ("grow pima.csv --report boston.csv", 2, "ends in .pdf"),
        ("predict pima.csv --out trial.xpt", 2, "ends in .csv"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(line, code, message):
    Path("constant.csv").write_text("x,y\n" + "".join(f"{i},3\n" for i in range(50)))
    run("grow pima.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = CliRunner().invoke(arf, shlex.split(line), catch_exceptions=False)
    assert result.exit_code in ((code,) if code else (1, 2))
    assert (result.stdout, result.stderr.count("Error:")) == ("", 1)
    assert any(word in result.stderr for word in message.split("|"))
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def python(code, **more):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, **more
    )


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [("--help", "numpy"), ("grow pima.csv", "pandas"), ("predict pima.csv --keep AGE", "pandas")],
)
def test_heavy_libraries_load_only_when_needed(line, unwanted):
    run("grow pima.csv")
    code = f"""import sys; from arftool.cli.main import arf
arf({line.split()}, standalone_mode=False)
sys.exit(any(name in sys.modules for name in ("{unwanted}", "matplotlib", "scipy")))"""
    assert python(code).returncode == 0


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on file size")
def test_a_job_killed_while_writing_leaves_the_earlier_output_whole():
    run("grow pima.csv")
    before = Path("arf-model.json").read_bytes()
    killed = python("""import resource, signal, sys; from arftool.cli.main import arf
sys.dont_write_bytecode = True
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
arf(["grow", "boston.csv"])""")
    assert killed.returncode < 0
    assert Path("arf-model.json").read_bytes() == before


def test_help_leads_with_the_everyday_options():
    text = CliRunner().invoke(arf, ["grow", "--help"]).output
    marks = ("--response", "--report FILE", "What to look for:", "Reading the data:", "--seed")
    assert sorted(marks, key=text.index) == list(marks)
