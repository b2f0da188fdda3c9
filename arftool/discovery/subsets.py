"""The list of interesting subsets: found for each target and direction, ranked and measured."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from arftool.arrays import Ints
from arftool.discovery.scored_rows import ScoredRows
from arftool.discovery.selection import MOST_REFINED, Finding, Seed, findings
from arftool.discovery.sorter import Sorter
from arftool.discovery.tested_tree import TestedTree
from arftool.inference.intervals import ORDINARY, critical_value
from arftool.model.condition import selected
from arftool.model.findings import Subset
from arftool.model.schema import Dataset
from arftool.options.settings import Settings
from arftool.outcomes import outcome_of
from arftool.workers import SERIAL, Workers


@dataclass(frozen=True)
class Aim:
    """A target, as an index among its search's targets, and a direction, as a sign."""

    target: int
    sign: int


def aimed_findings(
    search: TestedTree, tests: Ints, data: Dataset, settings: Settings, workers: Workers = SERIAL
) -> Iterator[tuple[Aim, Finding]]:
    """The findings that these significant tests of one tree give, on that tree's rows."""
    table, sorter = search.tests, Sorter(data.columns)
    whole = outcome_of(data, settings.statistic)
    for aim in dict.fromkeys(map(Aim, table.target[tests].tolist(), table.sign[tests].tolist())):
        outcome = whole.target(search.spec.targets[aim.target]).turned(aim.sign)
        limits = (settings.min_size or 1, settings.method == "ARF")
        scores = outcome.refinement_scores()
        scored = ScoredRows(sorter, data.schema.predictors, outcome, scores, *limits)
        own = tests[(table.target[tests] == aim.target) & (table.sign[tests] == aim.sign)]
        if len(own) > MOST_REFINED and not settings.no_refine:
            nodes = table.node[own]
            excess = aim.sign * search.excess(aim.target, nodes)
            own = own[(-excess * np.sqrt(search.grown.nodes.n[nodes])).argsort()[:MOST_REFINED]]
        own = own[np.lexsort((-np.abs(table.z[own]), table.p_adjusted[own]))]
        seeds = [_seed(search, lead) for lead in own.tolist()]
        for finding in findings(seeds, scored, not settings.no_refine, workers):
            yield aim, finding


def subsets_of(
    searches: list[TestedTree],
    numbers: list[Ints],
    data: Dataset,
    settings: Settings,
    workers: Workers,
) -> tuple[Subset, ...]:
    """`numbers` gives each search's node numbers."""
    found, first_tree = [], 0
    for search, number in zip(searches, numbers, strict=True):
        significant = np.flatnonzero(search.tests.significant)
        for aim, finding in aimed_findings(search, significant, data, settings, workers):
            node = int(number[search.tests.node[finding.seed.lead]])
            tree = first_tree + aim.target
            found.append((finding, _subset(search, aim, finding, tree, node, data, settings)))
        first_tree += len(search.spec.targets)
    found.sort(key=lambda each: -round(each[0].distance, 6))
    subsets = [replace(subset, rank=rank) for rank, (_, subset) in enumerate(found, 1)]
    return tuple(_nested(subsets, [finding.rows for finding, _ in found], data))


def _seed(search: TestedTree, lead: int) -> Seed:
    node = int(search.tests.node[lead])
    variable = search.conditions.of_node(node).variable
    rule, z = search.conditions.rule(node), abs(float(search.tests.z[lead]))
    return Seed(lead, rule, variable, search.contenders(node), z)


def _subset(
    search: TestedTree,
    aim: Aim,
    found: Finding,
    tree: int,
    node: int,
    data: Dataset,
    settings: Settings,
) -> Subset:
    tests, lead, statistic = search.tests, found.seed.lead, settings.statistic
    target, adjusted = search.spec.targets[aim.target], settings.significance == "adjusted"
    outcome = outcome_of(data, statistic).target(target)
    inside, outside = outcome.take(found.rows), np.ones(len(data), bool)
    outside[found.rows] = False
    # The search pushes a subset's mean away from the rest, so only the near side needs more room.
    near = critical_value(tests.log_search[lead]) if adjusted else ORDINARY
    ci_low, ci_high = inside.interval(*(near, ORDINARY)[:: aim.sign])
    return Subset(
        rank=0,
        tree=tree,
        node=node,
        target=target,
        direction="high" if aim.sign > 0 else "low",
        rule=found.rule,
        n=len(inside),
        mean=inside.estimate(),
        rest_mean=outcome.take(outside).estimate(),
        overall_mean=outcome.estimate(),
        ci_low=ci_low,
        ci_high=ci_high,
        p_nominal=float(tests.p_nominal[lead]),
        p_adjusted=float(tests.p_adjusted[lead]) if adjusted else None,
        local=found.local,
    )


def _nested(subsets: list[Subset], rows: list[Ints], data: Dataset) -> Iterator[Subset]:
    """Each subset with the smallest other, for the same target, that holds all of its rows."""
    firsts = data.take(np.array([each[0] for each in rows], np.int64)).columns
    by_size = sorted(subsets, key=lambda subset: subset.n)
    holds_first = np.array([selected(outer.rule, firsts) for outer in by_size])
    for index, subset in enumerate(subsets):
        outers = (
            outer.rank
            for outer in map(by_size.__getitem__, np.flatnonzero(holds_first[:, index]))
            if outer.n > subset.n and outer.target == subset.target
            if all(
                each.holds(data.columns[each.variable][rows[index]]).all() for each in outer.rule
            )
        )
        yield replace(subset, within=next(outers, None))
