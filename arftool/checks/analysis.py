"""From a dataset to an analysis: trees, subsets, and the checks that were asked for."""

from dataclasses import replace

from arftool.checks.bootstrap import stability
from arftool.checks.cross_validation import complexity_table
from arftool.checks.junk import against_junk
from arftool.checks.sampling import set_aside
from arftool.checks.validation import validate
from arftool.discovery import overview
from arftool.discovery.assembly import trees_of
from arftool.discovery.leaks import leaks_of
from arftool.discovery.planning import predictors_of, tree_specs, with_defaults
from arftool.discovery.subsets import subsets_of
from arftool.discovery.tested_tree import grow_tested
from arftool.errors import ArfError
from arftool.model.analysis import Analysis, today, versions
from arftool.model.findings import Complexity
from arftool.model.schema import Dataset
from arftool.model.tree import Tree
from arftool.options.settings import Settings
from arftool.outcomes import outcome_of
from arftool.workers import Workers


def analyse(whole: Dataset, settings: Settings, workers: Workers) -> Analysis:
    """Grow and test every tree, list the subsets, and make the checks asked for."""
    data, held_out = set_aside(whole, settings)
    outcome = outcome_of(data, settings.statistic)
    if held_out and not all(each.figures.sd[0] for each in outcome.targets().values()):
        raise ArfError(
            "The rows left to search have one response, or lack a level sought. Lower --holdout."
        )
    settings, predictors = with_defaults(settings, data), predictors_of(data)
    trees: list[Tree] = []
    complexity: tuple[Complexity, ...] = ()
    searches, numbers, asked = [], [], []
    for spec in tree_specs(settings, data.schema):
        found, cp = grow_tested(spec, outcome, data, predictors, workers=workers), settings.cp
        if settings.prune == "cv":
            complexity = complexity_table(found, data, predictors, settings, workers)
            cp = next(row.cp for row in complexity if row.chosen)
        significant, found = found.tests.significant.sum(), found.pruned(cp)
        lost = bool(found.tests.significant.sum() < significant)
        first_number = trees[-1].nodes[-1].number + 1 if trees else 1
        grown, number = trees_of(found, outcome, predictors, first_number)
        if settings.junk:
            grown = against_junk(grown, spec, data, predictors, settings, workers)
        trees += grown
        searches.append(found)
        numbers.append(number)
        asked.append((spec, cp))

    subsets = subsets_of(searches, numbers, data, settings, workers)
    variables = overview.variable_tests(searches, subsets, outcome, data)
    record = (settings.for_model(), data.schema, data.source, versions(), len(data))
    analysis = Analysis(
        *record,
        tuple(trees),
        subsets,
        date=today(),
        complexity=complexity,
        pruned_significant=lost,
        variables=variables,
        trial=outcome.trial(data, [each.p_adjusted for each in variables]),
        leaks=leaks_of(subsets, outcome, data),
        detectable=overview.detectable(searches[0], outcome, len(predictors)),
        rest_estimate=overview.rest_estimate(subsets, outcome, data),
        clusters=data.design.count() if data.design else None,
        predicts_from_leaves=settings.method != "ARF" or settings.significance == "none",
    )
    if settings.bootstrap:
        repeated = stability(asked, trees, subsets, data, predictors, settings, workers)
        analysis = replace(analysis, stability=repeated)
    return (
        replace(analysis, holdout=validate(analysis, held_out, workers)) if held_out else analysis
    )
