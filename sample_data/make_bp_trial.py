"""Writes bp_trial.csv: a simulated trial of a drug for high blood pressure. No patient is real."""

from pathlib import Path

import numpy as np
import pandas as pd

PATIENTS = 520

random = np.random.default_rng(2027)
trial = pd.DataFrame(
    {
        "PATID": np.arange(1001, 1001 + PATIENTS),
        "ARM": random.permutation(np.repeat(["Placebo", "Active"], PATIENTS // 2)),
        "REGION": random.choice(["Americas", "Asia", "Europe"], PATIENTS),
        "SEX": random.choice(["F", "M"], PATIENTS),
        "AGE": random.normal(61, 10, PATIENTS).round().astype(int),
        "BMI": random.lognormal(3.35, 0.16, PATIENTS).round(1),
        "DIABETES": random.choice(["No", "Yes"], PATIENTS, p=[0.7, 0.3]),
        "SBP0": random.normal(158, 11, PATIENTS).round().astype(int),
        "RENIN": random.lognormal(0, 0.8, PATIENTS).round(2),
    }
)
prognosis = 4 + 0.45 * (trial.SBP0 - 158) - 4 * (trial.DIABETES == "Yes")
benefit = np.where(trial.RENIN < 0.65, 13, 3)
fall = prognosis + benefit * (trial.ARM == "Active") + random.normal(0, 9, PATIENTS)
trial["FALL"] = fall.round().astype(int)
trial.to_csv(Path(__file__).with_name("bp_trial.csv"), index=False)
