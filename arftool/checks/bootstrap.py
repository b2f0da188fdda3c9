"""Repeating the whole analysis on resamples, to see which findings come back.

A resample has as many rows as a bootstrap sample has distinct ones, each once. Drawn twice, a row
would count as two witnesses, and make chance splits look significant. Clusters are drawn whole.
"""

import math
from collections.abc import Iterable
from functools import partial
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from arftool.arrays import Bools
from arftool.checks.sampling import stream, units_of
from arftool.discovery.planning import TreeSpec
from arftool.discovery.selection import THREAD_ROWS
from arftool.discovery.sorter import Sorter
from arftool.discovery.subsets import aimed_findings
from arftool.discovery.tested_tree import TestedTree, grow_tested
from arftool.growth.plan import Sample
from arftool.model.condition import Rule, selected
from arftool.model.findings import BoundSpread, Recurrence, Stability, Subset
from arftool.model.schema import Dataset
from arftool.model.tree import Node, Tree
from arftool.options.settings import Settings
from arftool.outcomes import outcome_of
from arftool.splitting.predictors import Predictors
from arftool.workers import Workers, batches

TOP_DEPTH = 3
"""Splits are followed down to this depth."""
MOST_FOLLOWED = 30
MATCH = 0.5
"""A finding has come back if a resample's shares this much of their joint rows."""
DRAWN = 0.632
_BATCH_CELLS = 1 << 18


class _Original(Struct, frozen=True):
    """A split's favoured node, with the split's `variable`, or a subset, with None."""

    number: int
    target: str | None
    sign: int
    variable: int | None
    rule: Rule
    rows: Bools


class _Repeat(Struct, frozen=True):
    """One resampled tree: its first variable, the variables in its subsets, and for each
    original that came back, by index, the rule that it came back as."""

    first: int | None
    used: set[int]
    matches: dict[int, Rule]


def stability(
    tree_specs: list[tuple[TreeSpec, float | None]],
    trees: list[Tree],
    subsets: tuple[Subset, ...],
    data: Dataset,
    predictors: Predictors,
    settings: Settings,
    workers: Workers,
) -> Stability:
    """`tree_specs` come with the cp to prune at."""
    originals = _originals(trees, subsets[:MOST_FOLLOWED], data)
    pieces = batches(settings.bootstrap, _BATCH_CELLS // (len(data) * len(predictors)))
    repeats: list[_Repeat] = []
    for spec, cp in tree_specs:
        repeat = partial(_repeat, spec, cp, originals, data, predictors.ranked(), settings)
        repeats += chain(*workers.map_batches(repeat, pieces, "resamples", len(data) > THREAD_ROWS))

    splits: list[Recurrence] = []
    recurring: list[Recurrence] = []
    for index, original in enumerate(originals):
        matches = [each.matches[index] for each in repeats if index in each.matches]
        spreads = _spreads(original, matches)
        recurrence = Recurrence(original.number, len(matches) / settings.bootstrap, spreads)
        (recurring if original.variable is None else splits).append(recurrence)

    def shares(variables: Iterable[int]) -> tuple[float, ...]:
        counts = np.bincount(np.fromiter(variables, int), minlength=len(predictors))
        return tuple((counts / len(repeats)).tolist())

    first = shares(each.first for each in repeats if each.first is not None)
    used = shares(variable for each in repeats for variable in each.used)
    return Stability(settings.bootstrap, tuple(splits), tuple(recurring), first, used)


def _originals(trees: list[Tree], subsets: tuple[Subset, ...], data: Dataset) -> list[_Original]:
    def original(number: int, of: Node | Subset, target: str | None, rule: Rule) -> _Original:
        variable = of.condition.variable if isinstance(of, Node) and of.condition else None
        sign = 1 if of.direction == "high" else -1
        return _Original(number, target, sign, variable, rule, selected(rule, data.columns))

    top = {
        node.number: original(node.number, node, tree.target, tree.rule(node))
        for tree in reversed(trees)
        for node in tree.nodes
        if node.direction and node.depth <= (TOP_DEPTH if node.significant else 1)
    }
    found = [original(each.rank, each, each.target, each.rule) for each in subsets]
    return [top[number] for number in sorted(top)] + found


def _repeat(
    spec: TreeSpec,
    cp: float | None,
    originals: list[_Original],
    data: Dataset,
    predictors: Predictors,
    settings: Settings,
    batch: range,
) -> list[_Repeat]:
    count = int((units := units_of(data)).max()) + 1
    streams = (stream(settings.seed, "bootstrap", each) for each in batch)
    chosen = (random.choice(count, math.ceil(DRAWN * count), replace=False) for random in streams)
    draws = [np.flatnonzero(np.bincount(each, None, count)[units]) for each in chosen]
    sample = Sample(np.concatenate(draws), np.array(list(map(len, draws))))
    plan = spec.plan.without_rivals()
    whole = outcome_of(data, settings.statistic)
    found = grow_tested(replace(spec, plan=plan), whole, data, predictors, sample).pruned(cp)
    tree_of_test = found.grown.tree_of()[found.tests.node]
    return [
        _compare(found, tree, np.flatnonzero(tree_of_test == tree), originals, data, rows, settings)
        for tree, rows in enumerate(draws)
    ]


def _compare(
    found: TestedTree,
    root: int,
    tests: np.ndarray,
    originals: list[_Original],
    data: Dataset,
    drawn: np.ndarray,
    settings: Settings,
) -> _Repeat:
    table, targets, resample = found.tests, found.spec.targets, data.take(drawn)
    whole = outcome_of(data, settings.statistic).take(drawn)
    best: dict[int, tuple[float, Rule]] = {}

    def offer(aim: tuple[str | None, int, int | None], rule: Rule) -> None:
        rows = None
        for index, original in enumerate(originals):
            if (original.target, original.sign, original.variable) != aim:
                continue
            rows = selected(rule, data.columns) if rows is None else rows
            overlap = np.count_nonzero(rows & original.rows) / np.count_nonzero(
                rows | original.rows
            )
            if overlap >= MATCH and overlap > best.get(index, (0,))[0]:
                best[index] = (overlap, rule)

    first = None
    used: set[int] = set()
    for test in tests[found.grown.nodes.depth[table.node[tests]] <= TOP_DEPTH + 1].tolist():
        node = int(table.node[test])
        variable = found.conditions.of_node(node).variable
        first = variable if found.grown.nodes.depth[node] == 1 else first
        aim = (targets[table.target[test]], int(table.sign[test]), variable)
        offer(aim, found.conditions.rule(node))
    for aimed in aimed_findings(
        found, root, tests, whole, resample, Sorter(resample.columns), settings
    ):
        for finding in aimed.findings:
            offer((targets[aimed.aim.target], aimed.aim.sign, None), finding.rule)
            used.update(condition.variable for condition in finding.rule)
    return _Repeat(first, used, {index: match[1] for index, match in best.items()})


def _spreads(original: _Original, rules: list[Rule]) -> tuple[BoundSpread, ...]:
    def spread(own: float | None, bounds: list[float | None]) -> tuple[float, float, float] | None:
        known = [bound for bound in bounds if bound is not None]
        if own is None or not known:
            return None
        low, middle, high = np.percentile(known, [5, 50, 95], method="inverted_cdf").tolist()
        return low, middle, high

    spreads = []
    for own in original.rule:
        if own.levels is None and original.variable in (None, own.variable):
            alike = [each for rule in rules for each in rule if each.variable == own.variable]
            low = spread(own.low, [each.low for each in alike])
            spreads.append(
                BoundSpread(own.variable, low, spread(own.high, [c.high for c in alike]))
            )
    return tuple(spreads)
