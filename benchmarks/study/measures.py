"""What is measured on one simulated data set."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import arftool
from arftool.model.condition import selected
from arftool.prepare.replay import replay
from benchmarks.study.cases import NULLS, PLANTED, random_for, with_site

POPULATION = 50_000


@dataclass(frozen=True)
class Recovery:
    overlap: float
    overlap_with_site: float
    subsets: int
    noise_variable: bool
    covered: bool | None
    """Whether the top subset's interval holds its true mean; None if there is no subset."""


def false_finding(name: str, seed: int) -> bool:
    case = NULLS[name]
    return bool(arftool.grow(case.draw(random_for(name, seed)), jobs=1, **case.options).fit.subsets)


def planted_data(name: str, seed: int) -> pd.DataFrame:
    return PLANTED[name].draw(random_for(name, seed))


def recovery(name: str, seed: int) -> Recovery:
    case, frame, random = PLANTED[name], planted_data(name, seed), random_for("extra", seed)
    model = arftool.grow(frame, jobs=1)
    fit, planted = model.fit, case.members(frame)
    noisier = frame.assign(zip=with_site(random, len(frame))["site"])
    used = {fit.schema.predictors[c.variable].name for each in fit.subsets for c in each.rule}
    covered = None
    if fit.subsets:
        population, top = case.predictors(random, POPULATION), fit.subsets[0]
        rows, _ = replay(population, fit.schema, fit.settings, response=False)
        truth = case.means(population)[selected(top.rule, rows.columns)].mean()
        covered = bool(top.ci_low <= truth <= top.ci_high)
    return Recovery(
        overlap=overlap(planted, _members(model)),
        overlap_with_site=overlap(planted, _members(arftool.grow(noisier, response="y", jobs=1))),
        subsets=len(fit.subsets),
        noise_variable=any(name not in " ".join(case.regions) for name in used),
        covered=covered,
    )


def overlap(planted: list[np.ndarray], found: list[np.ndarray]) -> float:
    """The Jaccard index of the top subset and the planted rows. With k planted regions, the mean
    of each one's best index among the top k subsets."""
    top = found[: len(planted)]
    return float(
        np.mean([max([(a & b).sum() / (a | b).sum() for b in top], default=0) for a in planted])
    )


def _members(model: arftool.TreeModel) -> list[np.ndarray]:
    return [selected(subset.rule, model.dataset().columns) for subset in model.fit.subsets]
