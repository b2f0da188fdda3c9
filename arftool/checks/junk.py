"""Setting each split against noise predictors."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from arftool.arrays import Floats
from arftool.checks.sampling import shuffled, stream
from arftool.discovery.planning import TreeSpec
from arftool.growth.grower import grow
from arftool.growth.plan import Plan, Sample
from arftool.model.schema import Dataset
from arftool.model.tree import Tree
from arftool.options.settings import Settings
from arftool.outcomes import Outcome, outcome_of
from arftool.splitting.predictors import Predictors
from arftool.workers import THREAD_CELLS, Workers

ROUNDS = 40


def against_junk(
    trees: list[Tree],
    spec: TreeSpec,
    data: Dataset,
    predictors: Predictors,
    settings: Settings,
    workers: Workers,
) -> list[Tree]:
    """One spec's trees, with `beats_junk` on the children of every split.

    In each round the junk competes for every split, on that split's rows and by its criterion.
    The tree itself is never changed.
    """
    split = [(node, rows) for node, rows in trees[0].walk(data.columns) if node.score is not None]
    if not split:
        return trees
    sample = Sample(np.concatenate([rows for _, rows in split]), np.array([n.n for n, _ in split]))
    own = spec.plan.without_rivals()
    plan = Plan(replace(own.rules, bins=0), max_depth=1)
    outcome = spec.grown_on(outcome_of(data, settings.statistic))
    play = partial(_junk_scores, data, predictors, outcome, plan, sample, settings)
    large = len(data) * len(predictors) > THREAD_CELLS
    junk = np.array(list(workers.map_batches(play, range(ROUNDS), "junk", large)))
    wins = (np.array([node.score for node, _ in split]) > junk + 1e-9).mean(axis=0).tolist()
    share: dict[int | None, float] = {n.number: w for (n, _), w in zip(split, wins, strict=True)}
    return [
        replace(
            tree,
            nodes=tuple(replace(n, beats_junk=share.get(n.parent)) for n in tree.nodes),
        )
        for tree in trees
    ]


def _junk_scores(
    data: Dataset,
    real: Predictors,
    outcome: Outcome,
    plan: Plan,
    sample: Sample,
    settings: Settings,
    round_: int,
) -> Floats:
    """Junk is real predictors, shuffled, so that it has their ties, levels and gaps."""
    random = stream(settings.seed, "junk", round_)
    copied = np.resize(random.permutation(len(real)), settings.junk).tolist()
    junk = Predictors(
        [real.columns[i][shuffled(data, random)] for i in copied], real.levels[copied]
    )
    choices = grow(junk, outcome, plan, sample).choices
    scores = np.zeros(len(sample.sizes))
    scores[choices.node] = choices.score
    return scores
