"""What is measured on one simulated trial."""

import re
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

import arftool
from arftool.model.condition import selected
from arftool.prepare.replay import replay
from benchmarks.study.cases import random_for
from benchmarks.study.trials import NOTHING, SIX_SHAPES, STEP, UNEVEN, UNTUNED_SHAPES

SHAPES = SIX_SHAPES | UNTUNED_SHAPES | {"nothing": NOTHING, "step": STEP}
POPULATION = 20_000


@dataclass(frozen=True)
class Trial:
    """One of the `SHAPES`, with a kind of response and a number of rows."""

    shape: str
    kind: str
    rows: int

    def data(self, seed: int) -> pd.DataFrame:
        return SHAPES[self.shape].draw(random_for(str(self), seed), self.rows, self.kind)

    def measures(self, seed: int) -> dict[str, float]:
        """Whether there is a finding, and how true the top one's figures are."""
        shape, model = SHAPES[self.shape], arftool.grow(self.data(seed), jobs=1)
        fit = model.fit
        used = {fit.schema.predictors[c.variable].name for x in fit.headlines for c in x.rule}
        real = set(re.findall(r"x\d+", shape.effect))
        found = {"any": bool(fit.subsets), "found": bool(used), "noise": bool(used - real)}
        if not used:
            return found
        top, population = fit.subsets[0], _population(self.shape)
        columns = replay(population, fit.schema, fit.settings, response=False)[0].columns
        truth = shape.means(population, self.kind)[selected(top.rule, columns)].mean()
        rows = model.dataset()
        own, y = rows.response[selected(top.rule, rows.columns)], rows.response
        error = max(own.std(), y.std() / 10) / np.sqrt(top.n)
        return found | {
            "covers": top.ci_low <= truth <= top.ci_high,
            "in range": y.min() <= top.ci_low and top.ci_high <= y.max(),
            "width": (top.ci_high - top.ci_low) / (2 * 1.96 * error),
            "z": (top.mean - top.rest_mean) / y.std() * np.sqrt(top.n * (1 - top.n / len(y))),
            "raw bias": (top.mean - truth) / y.std(),
            "bias": (top.corrected_mean - truth) / y.std(),
        }

    def relative_error(self, seed: int) -> float:
        """The squared error on new data, over that of the overall mean."""
        frame, new = self.data(seed), replace(self, rows=5000).data(seed)
        predicted = arftool.grow(frame, jobs=1).predict(new).prediction
        return ((new.y - predicted) ** 2).mean() / ((new.y - frame.y.mean()) ** 2).mean()


@cache
def _population(shape: str) -> pd.DataFrame:
    return SHAPES[shape].predictors(random_for("population", 0), POPULATION)


def uneven_finding(name: str, rows: int, seed: int) -> bool:
    case = UNEVEN[name]
    frame = case.draw(random_for(f"{name} {rows}", seed), rows)
    return bool(arftool.grow(frame, jobs=1, **case.options).fit.subsets)
