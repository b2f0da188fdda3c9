"""The split criterion along one variable, for plotting."""

import numpy as np

from arftool.arrays import Floats, Ints, run_edges
from arftool.discovery.planning import tree_specs
from arftool.model.analysis import Analysis
from arftool.model.condition import selected
from arftool.model.schema import Dataset
from arftool.model.tree import Node, Tree
from arftool.outcomes import outcome_of
from arftool.splitting.cuts import cut_scores
from arftool.splitting.nodes import Runs, ScoredNodes

MOST_STARTS = 600
MOST_ENDS = 2000


def criterion_curve(
    analysis: Analysis, data: Dataset, tree: Tree, node: Node, variable: int
) -> tuple[Floats, Floats]:
    """Rising values, and the score of a cut just below each; for ARF, of the best interval that
    starts there, on a grid if there are many values. Missing rows go right, or outside."""
    spec = next(
        each
        for each in tree_specs(analysis.settings, analysis.schema)
        if tree.target in each.targets and each.direction == tree.direction
    )
    plan, rows = spec.plan, np.flatnonzero(selected(tree.rule(node), data.columns))
    rows = rows[data.columns[variable][rows].argsort(kind="stable")]
    values = data.columns[variable][rows]
    observed = int(np.count_nonzero(~np.isnan(values)))
    edges = run_edges(values[:observed])
    if len(edges) < 3:
        return np.empty(0), np.empty(0)
    outcome = spec.grown_on(outcome_of(data, analysis.settings.statistic)).take(rows)
    scored = ScoredNodes.of(outcome.scores(plan.rules.criterion.statistics), plan.rules)
    sums = np.pad(scored.statistics.cumsum(axis=1), ((0, 0), (1, 0)))

    def scores(start: int, ends: Ints) -> Floats:
        runs = Runs(scored, np.array([0, len(ends)]), np.zeros(1, np.int64), ends - start)
        return cut_scores(runs, sums[:, ends] - sums[:, [start]])

    if not plan.rules.criterion.intervals:
        return values[edges[1:-1]], scores(0, edges[1:-1])
    starts, ends = _thinned(edges[:-1], MOST_STARTS), _thinned(edges, MOST_ENDS)
    return values[starts], np.array([scores(start, ends[ends > start]).max() for start in starts])


def _thinned(edges: Ints, most: int) -> Ints:
    return edges[np.linspace(0, len(edges) - 1, min(len(edges), most)).round().astype(np.int64)]
