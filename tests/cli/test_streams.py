"""The command, under a shell that limits or closes its streams."""

import os
import shlex
import subprocess
import sys

import pandas as pd
import pytest

import arftool
from tests.data import PIMA

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")


@pytest.fixture
def shell(tmp_path):
    arftool.grow(PIMA, out=tmp_path / "arf-model.json")

    def run(line):
        line = line.format(arf=f"{shlex.quote(sys.executable)} -m arftool", pima=PIMA)
        return subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, check=False)

    return run


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ulimit -f 2; PYTHONUNBUFFERED=1 {arf} predict {pima} > out.csv", "File too large"),
        ("{arf} predict {pima} >&-", "Cannot write the output"),
        ("{arf} grow - <&-", "Cannot read standard input"),
        ("{arf} grow absent.csv --out /proc/model.json", "Cannot write /proc/model.json"),
    ],
)
def test_a_failure_is_said_plainly(shell, line, message):
    result = shell(line)
    assert result.returncode == 1
    (said,) = result.stderr.decode().splitlines()
    assert message in said


def test_the_work_is_done_with_every_stream_closed(shell, tmp_path):
    assert shell("{arf} grow {pima} --quiet --out new.json <&- >&- 2>&-").returncode == 0
    assert arftool.load(tmp_path / "new.json").fit.rows == 768


@pytest.mark.parametrize("name", ["x.rtf", "x.html", "x"])
def test_a_report_is_not_written_under_another_ending(tmp_path, name):
    with pytest.raises(arftool.UsageError, match=r"ends in \.pdf"):
        arftool.grow(PIMA, report=tmp_path / name)


def test_redirected_output_is_utf8(shell, tmp_path):
    frame = pd.DataFrame({"age": ["≥65", "<65"] * 30, "y": [1, 0] * 30})
    arftool.grow(frame, out=tmp_path / "arf-model.json")
    assert "'≥65'" in shell("PYTHONIOENCODING=cp1252 {arf} show --rules sql").stdout.decode()
