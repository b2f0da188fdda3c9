"""What an analysis says besides its subsets: each variable's evidence, and what it could miss."""

import math

import numpy as np

from arftool.discovery.scored_rows import ScoredRows
from arftool.discovery.sharing import ROOT_SHARE
from arftool.discovery.sorter import Sorter
from arftool.discovery.stand_ins import StandIns
from arftool.discovery.tested_tree import TestedTree
from arftool.inference.tails import deviate_of
from arftool.model.condition import selected
from arftool.model.findings import Subset, VariableTest
from arftool.model.schema import Dataset
from arftool.outcomes import Outcome, tested

EXAMPLE_SHARE = 0.25
_POWER_DEVIATE = 0.84
_CUT_TRIES = 35
"""How many tries the test of a numeric variable amounts to, for a cut at a quartile."""


def variable_tests(
    trees: list[TestedTree], subsets: tuple[Subset, ...], whole: Outcome, data: Dataset
) -> tuple[VariableTest, ...]:
    """Each predictor's strongest test at a root."""
    roots = [(tree.spec.targets[at], each) for tree in trees for at, each in enumerate(tree.roots)]
    if not roots:
        return ()
    table, alpha = (
        np.array([tests.p_adjusted[:, 0] for _, tests in roots]),
        trees[0].spec.tester.alpha,
    )
    strongest, p = table.argmin(axis=0), table.min(axis=0)
    used = list(dict.fromkeys(each.variable for subset in subsets for each in subset.rule))
    idle = [each for each in np.flatnonzero(p <= alpha).tolist() if each not in used]
    instead: dict[int, int | None] = {}
    for index in set(strongest[idle].tolist()):
        outcome = tested(whole.target(roots[index][0]))
        scores, sorter = outcome.refinement_scores(), Sorter(data.columns)
        stand_ins = StandIns(ScoredRows(sorter, data.schema.predictors, outcome, scores, 1, True))
        instead |= {x: stand_ins.for_which(x, used) for x in idle if strongest[x] == index}
    return tuple(
        VariableTest(roots[index][1].shape(variable), float(p[variable]), instead.get(variable))
        for variable, index in enumerate(strongest.tolist())
    )


def detectable(tree: TestedTree, whole: Outcome, predictors: int) -> float | None:
    """The difference from the others at which a variable's top quarter is found four times in
    five. None unless the tests are adjusted and there is one target."""
    tester = tree.spec.tester
    if not tree.roots or tester.targets > 1:
        return None
    log_p = math.log(tester.alpha * ROOT_SHARE / predictors / _CUT_TRIES)
    outcome = whole.target(tree.spec.targets[0]).turned(-1 if tree.spec.direction == "low" else 1)
    deviate = deviate_of(np.array(log_p)).item() + _POWER_DEVIATE
    inflation = 1 if tester.inflations[0] is None else np.median(tester.inflations[0])
    return float(outcome.detectable(deviate * math.sqrt(inflation), EXAMPLE_SHARE))


def rest_estimate(subsets: tuple[Subset, ...], whole: Outcome, data: Dataset) -> float | None:
    """The figure of the rows in no subset. None if there are none, or several targets."""
    rest, (outcome, *others) = np.ones(len(data), bool), whole.targets().values()
    for subset in subsets:
        rest &= ~selected(subset.rule, data.columns)
    return None if others else outcome.figure_of(rest)
