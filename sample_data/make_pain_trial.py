"""Simulate the pain trial sample: `python sample_data/make_pain_trial.py [FILE]`.

No patient is real. Patients on either active dose whose baseline pain is from 5.5 to 7.5 respond
at a rate of 72%, and all others at 22%. Nothing else bears on the response, except that those who
go on to respond have improved a little more by week 1.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

PATIENTS = 600
SEED = 2004
LABELS = {
    "PATID": "Patient identifier",
    "CSITE": "Study site",
    "RXGP": "Treatment group",
    "AGE": "Age in years",
    "SEX": "Sex",
    "pain0": "Pain at baseline (0 to 10)",
    "Muscle": "Muscle weakness at baseline",
    "Wk1chng": "Change in pain at week 1",
    "RSP30": "Pain reduced by 30% or more",
}
MUSCLE = {
    "Normal": 0.45,
    "Mild Weakness": 0.27,
    "Moderate Weakness": 0.15,
    "Severe Weakness or Paralysis": 0.06,
    "": 0.07,
}


def simulate() -> pd.DataFrame:
    # RandomState's stream is frozen, so every version of numpy gives the same trial.
    random = np.random.RandomState(SEED)
    arm = random.permutation(np.arange(PATIENTS) % 3)
    pain = np.round(4 + 6 * random.beta(1.4, 1.6, PATIENTS), 1)
    planted = (arm > 0) & (pain >= 5.5) & (pain <= 7.5)
    responds = random.uniform(size=PATIENTS) < np.where(planted, 0.72, 0.22)
    change = np.round(random.normal(-0.5 - 0.15 * responds, 1.0), 1) + 0.0
    return pd.DataFrame(
        {
            "PATID": [f"P{number:04}" for number in range(1, PATIENTS + 1)],
            "CSITE": random.randint(101, 113, PATIENTS),
            "RXGP": arm,
            "AGE": np.clip(np.round(random.normal(58, 11, PATIENTS)), 22, 88),
            "SEX": random.choice(["F", "M"], PATIENTS),
            "pain0": pain,
            "Muscle": random.choice(list(MUSCLE), PATIENTS, p=list(MUSCLE.values())),
            "Wk1chng": np.where(random.uniform(size=PATIENTS) < 0.03, np.nan, change),
            "RSP30": responds.astype(int),
        }
    )


def write(path: Path) -> None:
    pyreadstat.write_xport(
        simulate(),
        path,
        file_label="Simulated pain trial",
        column_labels=LABELS,
        table_name="PAIN",
        file_format_version=5,
    )
    # A fixed time stamp keeps the file's hash the same from run to run.
    stamp = rb"\d\d[A-Z]{3}\d\d:\d\d:\d\d:\d\d"
    path.write_bytes(re.sub(stamp, b"01JAN00:00:00:00", path.read_bytes()))


if __name__ == "__main__":
    write(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).with_name("pain_trial.xpt"))
