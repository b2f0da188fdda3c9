"""Models of any shape, made without a search, whose figures are true of their data."""

import numpy as np

from arftool.model.analysis import Analysis
from arftool.model.condition import Condition, selected
from arftool.model.findings import Subset
from arftool.model.schema import Dataset, Schema, Source, Variable
from arftool.model.tree import Node, Tree
from arftool.options.settings import Settings
from arftool.outcomes import outcome_of

ALPHABETS = ("abcdefgh ijk", "WWWMMM@", "ščřΕλλάδα Жук", "<b>&$_^{}\\ x", "男女組 é")


def random_dataset(random, rows=2000, name_length=8, binary=True):
    """Two numbers, one with ties and missing values, a small factor and one of 40 levels."""

    def name(suffix):
        letters = list(ALPHABETS[random.integers(len(ALPHABETS))])
        return "v" + "".join(random.choice(letters, random.integers(name_length) + 1)) + suffix

    predictors = (
        Variable(name("A")),
        Variable(name("B")),
        Variable(name("C"), "factor", levels=tuple(name(str(i)) for i in range(3))),
        Variable(name("D"), "factor", levels=tuple(name(str(i)) for i in range(40))),
    )
    tied = np.where(random.random(rows) < 0.1, np.nan, random.integers(0, 30, rows))
    columns = (
        random.normal(size=rows).round(3),
        tied,
        *(random.integers(0, n, rows) * 1.0 for n in (3, 40)),
    )
    signal = columns[0] + random.normal(size=rows)
    if binary:
        schema = Schema(Variable(name("Y"), "factor", levels=("no", "yes")), predictors, ("yes",))
    else:
        schema = Schema(Variable(name("Y")), predictors)
    return Dataset(
        schema, columns, (signal > 0.5) * 1.0 if binary else signal * 1e4, Source(rows_read=rows)
    )


def random_analysis(random, dataset, leaves, ways=2, ladder=False):
    """A tree of about so many leaves. In a ladder, only the largest child splits again."""
    target = (dataset.schema.targets or (None,))[0]
    outcome, nodes = outcome_of(dataset).target(target).values, []
    waiting = [(None, 0, None, np.arange(len(dataset)), leaves)]
    while waiting:
        parent, depth, condition, rows, budget = waiting.pop()
        values, significant = outcome[rows], depth > 0 and random.random() < 0.3
        test = (
            {"direction": "high", "z": 4.2, "p_nominal": 1e-5, "p_adjusted": 0.012}
            if significant
            else {}
        )
        figures = (len(rows), float(values.mean()), float(values.std()), float(np.median(values)))
        nodes.append(
            Node(
                len(nodes) + 1, parent, depth, condition, *figures, significant=significant, **test
            )
        )
        parts = _split(random, dataset, rows, ways, ladder) if budget > 1 else []
        if parts:
            shares = np.array([len(members) for _, members in parts]) / len(rows)
            shares = shares == shares.max() if ladder else shares
            budgets = 1 + random.multinomial(max(budget - len(parts), 0), shares / shares.sum())
            for (each, members), own in zip(parts[::-1], budgets[::-1], strict=True):
                waiting.append((len(nodes), depth + 1, each, members, own))
    tree = Tree(target, "high", tuple(nodes))
    found = [node for node in nodes if node.significant][:6]
    subsets = tuple(_subset(rank, tree, node, dataset) for rank, node in enumerate(found, 1))
    settings = Settings(method="ARF" if ways == 3 else "XM" if ladder else "CART")
    return Analysis(
        settings, dataset.schema, dataset.source, {"arftool": "0"}, len(dataset), (tree,), subsets
    )


def _split(random, dataset, rows, ways, ladder):
    for index in [0] if ladder else random.permutation(4).tolist():
        values = dataset.columns[index][rows]
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) < ways:
            continue
        if dataset.schema.predictors[index].categorical:
            groups = np.array_split(random.permutation(distinct).astype(int), 2)
            conditions = [Condition(index, levels=tuple(sorted(each.tolist()))) for each in groups]
        else:
            cuts = (
                [int(len(distinct) * 0.97)]
                if ladder
                else len(distinct) * np.arange(1, ways) // ways
            )
            bounds = [None, *distinct[cuts].tolist(), None]
            conditions = [
                Condition(index, low, high, high_strict=True, missing=low is None and index == 1)
                for low, high in zip(bounds, bounds[1:], strict=False)
            ]
        return [(each, rows[each.holds(values)]) for each in conditions]
    return []


def _subset(rank, tree, node, dataset):
    rule, half = tree.rule(node), 0.1 * tree.root.sd
    rest = float(
        outcome_of(dataset).target(tree.target).values[~selected(rule, dataset.columns)].mean()
    )
    figures = (node.n, node.mean, rest, tree.root.mean, node.mean - half, node.mean + half)
    return Subset(rank, 0, node.number, tree.target, "high", rule, *figures, 1e-5, 0.012)
