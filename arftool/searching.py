"""Answering one question: growing its trees, testing their splits and pruning them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arftool.arrays import Bools, Floats
from arftool.evidence.leads import Leads, leads_of
from arftool.growth.conditions import Conditions
from arftool.growth.grower import grow
from arftool.growth.grown import Grown
from arftool.growth.plan import Sample
from arftool.growth.pruning import complexities, surviving
from arftool.model.schema import Dataset
from arftool.planning import Question
from arftool.search.predictors import Predictors
from arftool.workers import SERIAL, Workers


@dataclass(frozen=True)
class Search:
    """Grown trees, the nodes that pruning has `kept`, and the leads among those."""

    question: Question
    grown: Grown
    conditions: Conditions
    leads: Leads
    kept: Bools

    @cached_property
    def worth(self) -> Floats:
        """The cp at which each node's split is pruned away."""
        return complexities(self.grown, self.question.plan)

    def pruned(self, cp: float | None) -> "Search":
        if cp is None:
            return self
        kept = surviving(self.grown, self.worth, cp)
        return replace(self, kept=kept, leads=self.leads.only(kept[self.leads.node]))

    def contenders(self, node: int) -> tuple[int, ...]:
        """The variables that won or came close at this node and at those above it."""
        variables: list[int] = []
        while node >= 0:
            variables += self._choices_at.get(node, [])
            node = int(self.grown.nodes.parent[node])
        return tuple(dict.fromkeys(variables))

    @cached_property
    def _choices_at(self) -> dict[int, list[int]]:
        choices = self.grown.choices
        by_node: dict[int, list[int]] = {}
        for node, variable in zip(choices.node.tolist(), choices.variable.tolist(), strict=True):
            by_node.setdefault(node, []).append(variable)
        return by_node

    def means(self, target: int) -> Floats:
        """Each node's mean, or its rate of the question's target number `target`."""
        nodes, classes = self.grown.nodes, self.question.testing.classes
        if not classes:
            return self.question.sign * nodes.mean + 0.0
        shares = nodes.shares if len(nodes.shares) else np.array([1 - nodes.mean, nodes.mean])
        return shares[classes[target]]


def search(
    question: Question,
    data: Dataset,
    predictors: Predictors,
    sample: Sample | None = None,
    workers: Workers = SERIAL,
) -> Search:
    testing, plan = question.testing, question.plan
    examine = testing.examine if testing.intervals or testing.mode != "none" else None
    grown = grow(predictors, question.response(data), plan, sample, examine, workers=workers)
    leads = leads_of(grown, testing, question.direction, question.sign)
    conditions = Conditions(grown, predictors, data.schema.predictors, plan.rules)
    return Search(question, grown, conditions, leads, np.ones_like(grown.nodes.n, bool))
