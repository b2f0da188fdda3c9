"""Writes skin_subjects.csv and skin_events.csv: a simulated trial's safety data. No patient is
real."""

from pathlib import Path

import numpy as np
import pandas as pd

PATIENTS = 360

random = np.random.default_rng(2028)
subjects = pd.DataFrame(
    {
        "USUBJID": [f"S-{number:03}" for number in range(1, PATIENTS + 1)],
        "ARM": random.permutation(np.repeat(["Placebo", "Low dose", "High dose"], PATIENTS // 3)),
        "SAFFL": random.choice(["Y", ""], PATIENTS, p=[0.97, 0.03]),
        "SEX": random.choice(["F", "M"], PATIENTS),
        "AGE": random.normal(58, 12, PATIENTS).round().astype(int),
        "HEIGHT": random.normal(169, 9, PATIENTS).round().astype(int),
    }
)
bmi = random.lognormal(3.25, 0.17, PATIENTS)
subjects["WEIGHT"] = (bmi * (subjects.HEIGHT / 100) ** 2).round(1)
rash = np.where((subjects.ARM != "Placebo") & (bmi < 25), 1.2, 0.15)
rates = {("Skin", "Rash"): rash, ("Nervous", "Headache"): 0.5, ("Digestive", "Nausea"): 0.4}
events = pd.concat(
    pd.DataFrame(
        {
            "USUBJID": subjects.USUBJID.repeat(random.poisson(rate, PATIENTS)),
            "SYSTEM": system,
            "TERM": term,
        }
    )
    for (system, term), rate in rates.items()
)
events["DAY"] = random.integers(-10, 169, len(events))
subjects.to_csv(Path(__file__).with_name("skin_subjects.csv"), index=False)
events.sort_values(["USUBJID", "DAY"]).to_csv(
    Path(__file__).with_name("skin_events.csv"), index=False
)
