"""The list of interesting subsets: found for each target and direction, ranked and measured."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from arftool.arrays import Floats, Ints
from arftool.evidence.field import Field
from arftool.evidence.intervals import ORDINARY, centre, critical_value, interval
from arftool.evidence.selection import MOST_REFINED, Finding, Seed, findings
from arftool.evidence.sorter import Sorter
from arftool.growth.frontier import Frontier
from arftool.model.condition import selected
from arftool.model.findings import Subset
from arftool.model.schema import Dataset
from arftool.searching import Search
from arftool.settings import Settings
from arftool.workers import SERIAL, Workers


@dataclass(frozen=True)
class Aim:
    """A target, as an index among its search's targets, and a direction, as a sign."""

    target: int
    sign: int


def aimed_findings(
    search: Search, leads: Ints, data: Dataset, settings: Settings, workers: Workers = SERIAL
) -> Iterator[tuple[Aim, Finding]]:
    """The findings that these significant leads of one tree give, on that tree's rows."""
    table, sorter = search.leads, Sorter(data.columns)
    for aim in dict.fromkeys(map(Aim, table.target[leads].tolist(), table.sign[leads].tolist())):
        target = search.question.targets[aim.target]
        score = _score(data.outcome(target), aim.sign, target is not None, settings.statistic)
        limits = (settings.min_size or 1, settings.method == "ARF")
        field = Field(sorter, data.schema.predictors, score, bool(target), *limits)
        own = leads[(table.target[leads] == aim.target) & (table.sign[leads] == aim.sign)]
        if len(own) > MOST_REFINED and not settings.no_refine:
            nodes, overall = table.node[own], data.outcome(target).mean()
            excess = aim.sign * (search.means(aim.target)[nodes] - overall)
            own = own[(-excess * np.sqrt(search.grown.nodes.n[nodes])).argsort()[:MOST_REFINED]]
        own = own[np.lexsort((-np.abs(table.z[own]), table.p_adjusted[own]))]
        seeds = [_seed(search, lead) for lead in own.tolist()]
        for finding in findings(seeds, field, not settings.no_refine, workers):
            yield aim, finding


def subsets_of(
    searches: list[Search], numbers: list[Ints], data: Dataset, settings: Settings, workers: Workers
) -> tuple[Subset, ...]:
    """`numbers` gives each search's node numbers."""
    found, first_tree = [], 0
    for search, number in zip(searches, numbers, strict=True):
        significant = np.flatnonzero(search.leads.significant)
        for aim, finding in aimed_findings(search, significant, data, settings, workers):
            node = int(number[search.leads.node[finding.seed.lead]])
            tree = first_tree + aim.target
            found.append((finding, _subset(search, aim, finding, tree, node, data, settings)))
        first_tree += len(search.question.targets)
    found.sort(key=lambda each: -round(each[0].distance, 6))
    subsets = [replace(subset, rank=rank) for rank, (_, subset) in enumerate(found, 1)]
    return tuple(_nested(subsets, [finding.rows for finding, _ in found], data))


def _score(outcome: Floats, sign: int, binary: bool, statistic: str) -> Floats:
    if binary:
        return outcome if sign > 0 else 1 - outcome
    whole = Frontier(np.array([0, len(outcome)]), np.empty(0, np.int64), outcome * sign)
    return (whole.ranked() if statistic == "median" else whole).standardised()


def _seed(search: Search, lead: int) -> Seed:
    node = int(search.leads.node[lead])
    variable = search.conditions.of_node(node).variable
    rule, z = search.conditions.rule(node), abs(float(search.leads.z[lead]))
    return Seed(lead, rule, variable, search.contenders(node), z)


def _subset(
    search: Search,
    aim: Aim,
    found: Finding,
    tree: int,
    node: int,
    data: Dataset,
    settings: Settings,
) -> Subset:
    leads, lead, statistic = search.leads, found.seed.lead, settings.statistic
    target, adjusted = search.question.targets[aim.target], settings.significance == "adjusted"
    outcome = data.outcome(target)
    values = outcome.take(found.rows)
    # The search pushes a subset's mean away from the rest, so only the near side needs more room.
    near = critical_value(leads.log_search[lead]) if adjusted else ORDINARY
    ci_low, ci_high = interval(values, statistic, bool(target), *(near, ORDINARY)[:: aim.sign])
    return Subset(
        rank=0,
        tree=tree,
        node=node,
        target=target,
        direction="high" if aim.sign > 0 else "low",
        rule=found.rule,
        n=len(values),
        mean=centre(values, statistic),
        rest_mean=centre(np.delete(outcome, found.rows), statistic),
        overall_mean=centre(outcome, statistic),
        ci_low=ci_low,
        ci_high=ci_high,
        p_nominal=float(leads.p_nominal[lead]),
        p_adjusted=float(leads.p_adjusted[lead]) if adjusted else None,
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
