"""From a dataset to an analysis: trees, subsets, and the checks that were asked for."""

from dataclasses import replace

import numpy as np

from arftool.assembly import trees_of
from arftool.errors import ArfError
from arftool.evidence.bootstrap import stability
from arftool.evidence.cross_validation import complexity_table
from arftool.evidence.junk import against_junk
from arftool.evidence.sampling import set_aside
from arftool.evidence.subsets import subsets_of
from arftool.evidence.validation import validate
from arftool.model.analysis import Analysis, versions
from arftool.model.findings import Complexity
from arftool.model.schema import Dataset
from arftool.model.tree import Tree
from arftool.planning import predictors_of, questions, with_defaults
from arftool.searching import search
from arftool.settings import Settings
from arftool.workers import Workers


def analyse(whole: Dataset, settings: Settings, workers: Workers) -> Analysis:
    data, held_out = set_aside(whole, settings)
    if held_out and not all(np.ptp(data.outcome(each)) for each in data.schema.targets or [None]):
        raise ArfError(
            "The rows left to search have one response, or lack a level sought. Lower --holdout."
        )
    settings, predictors = with_defaults(settings, data), predictors_of(data)
    trees: list[Tree] = []
    complexity: tuple[Complexity, ...] = ()
    searches, numbers, asked = [], [], []
    for question in questions(settings, data.schema):
        found, cp = search(question, data, predictors, workers=workers), settings.cp
        if settings.prune == "cv":
            complexity = complexity_table(found, data, predictors, settings, workers)
            cp = next(row.cp for row in complexity if row.chosen)
        significant, found = found.leads.significant.sum(), found.pruned(cp)
        lost = bool(found.leads.significant.sum() < significant)
        first_number = trees[-1].nodes[-1].number + 1 if trees else 1
        grown, number = trees_of(found, data, predictors, first_number)
        if settings.junk:
            grown = against_junk(grown, question, data, predictors, settings, workers)
        trees += grown
        searches.append(found)
        numbers.append(number)
        asked.append((question, cp))

    subsets = subsets_of(searches, numbers, data, settings, workers)
    record = (settings.for_model(), data.schema, data.source, versions(), len(data))
    analysis = Analysis(
        *record, tuple(trees), subsets, complexity=complexity, pruned_significant=lost
    )
    if settings.bootstrap:
        repeated = stability(asked, trees, subsets, data, predictors, settings, workers)
        analysis = replace(analysis, stability=repeated)
    return (
        replace(analysis, holdout=validate(analysis, held_out, workers)) if held_out else analysis
    )
