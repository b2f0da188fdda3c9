"""On request, the top splits in detail: the criterion along each variable, and the runners-up."""

from collections.abc import Iterator

import numpy as np

from arftool.discovery.criterion_curve import CriterionCurves
from arftool.model.analysis import Analysis
from arftool.model.tree import Node, Tree
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.plots.diagnostics import criterion_plot
from arftool.report.plots.scale import scale_of
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import Span, heading, paragraph
from arftool.words import counted, number

MOST_PANELS = 12
PROFILED_SPLITS = 3
RIVALLED_SPLITS = 8


def criterion(chapter: Chapter[Analysis]) -> Story:
    analysis, dataset, wording = chapter.fit, chapter.dataset, chapter.wording
    assert dataset is not None
    yield heading("Criterion along each variable")
    drawn = False
    for tree, node in _top_splits(chapter, PROFILED_SPLITS):
        curves, profiles = CriterionCurves.of(analysis, dataset, tree, node), []
        for index in curves.leading(MOST_PANELS):
            values, scores = curves.along(index)
            if (usable := np.isfinite(scores)).any():
                variable, name = analysis.schema.predictors[index], wording.predictor(index)
                scale = scale_of(variable, name, values[usable], ticks=4, slots=1)
                profiles.append((scale, values[usable], scores[usable]))
        if not profiles:
            continue
        profiles.sort(key=lambda profile: -profile[2].max())
        arf, drawn = analysis.settings.method == "ARF", True
        candidate = "the best interval that starts" if arf else "a cut"
        yield heading(_name(chapter, tree, node), "subsection")
        yield from chapter.figure(
            criterion_plot(profiles, "T" if arf else "Score", chapter.page.width),
            f"The score of {candidate} at each value, best variables first; factors are not shown. "
            "The diamond is the highest. A sharp peak pins the bound down; a flat one does not.",
        )
    if not drawn:
        yield paragraph("No split had a numeric variable to choose from.")


def runners_up(chapter: Chapter[Analysis]) -> Story:
    yield heading("Runner-up splits")
    wording, groups = chapter.wording, []
    rows: list[list[Cell]] = []
    for tree, node in _top_splits(chapter, RIVALLED_SPLITS):
        children = tree.children(node)
        inside = [
            child for child in children if child.direction and chapter.fit.settings.method == "ARF"
        ]
        winner = (inside or children)[0]
        assert winner.condition
        groups.append(len(rows))
        rows.append([Span(_name(chapter, tree, node), bold=True)])
        candidates = [(winner.condition, winner.n, node.score)]
        candidates += [(rival.condition, rival.n, rival.score) for rival in node.rivals]
        for place, (condition, n, score) in enumerate(candidates):
            figure = "" if score is None else number(score, node.score)
            text = wording.rule((condition,), brief=True)
            rows.append(["Runner-up" if place else "Chosen", text, f"{n:,}", figure])
    if not rows:
        yield paragraph("The tree has no split.")
        return
    columns = [
        TableColumn("", True, 60),
        TableColumn("Split", words=True),
        TableColumn("Rows"),
        TableColumn("Score"),
    ]
    yield from chapter.table(
        Table(columns, rows, chapter.page.width, groups=groups),
        "The best split on other variables, at the largest nodes. A runner-up that scores almost "
        "as high tells an almost equally good story.",
    )


def _top_splits(chapter: Chapter[Analysis], most: int) -> Iterator[tuple[Tree, Node]]:
    for tree in chapter.distinct_trees:
        split = sorted(filter(tree.children, tree.nodes), key=lambda node: -node.n)
        yield from ((tree, node) for node in split[: max(1, most // len(chapter.distinct_trees))])


def _name(chapter: Chapter[Analysis], tree: Tree, node: Node) -> str:
    rule = chapter.wording.rule(tree.rule(node), brief=True)
    sought = f". {chapter.sought(tree)}" if len(chapter.distinct_trees) > 1 else ""
    return f"Node {node.number}: {rule} ({counted(node.n, 'row')}){sought}"
