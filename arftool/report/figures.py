"""One tree or plot alone, as SVG, PNG or PDF, for a paper, a slide or a notebook."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from arftool.errors import UsageError
from arftool.model.analysis import Analysis
from arftool.model.schema import Dataset
from arftool.output.wording import Wording
from arftool.prepare.dataset import predictor_indexes
from arftool.report.chapter import MOST_SUBSETS, Chapter
from arftool.report.picture import styled
from arftool.report.plots import conditional
from arftool.report.plots.effects import effect_plots
from arftool.report.plots.exploration import MOST_PAIRED, scatterplot_matrix
from arftool.report.plots.facets import View, facet_of, given_indexes
from arftool.report.plots.marks import Plotted
from arftool.report.trees.diagram import full_diagram, simple_diagram
from arftool.report.trees.drawing import draw_whole
from arftool.words import counted

WIDTH = 495.0


def tree_figure(analysis: Analysis, which: str = "simple", format: str = "svg") -> bytes:
    """The tree in one piece, not cut into pages. Several trees stand one above another."""
    if which not in ("simple", "full"):
        raise UsageError(f"The tree to save is 'simple' or 'full', not {which!r}.")
    chapter = Chapter(analysis)
    trees = analysis.trees if which == "simple" else chapter.distinct_trees
    diagram = partial(simple_diagram, most=MOST_SUBSETS) if which == "simple" else full_diagram
    titled = [(chapter.sought(tree) if trees[1:] else "", diagram(chapter, tree)) for tree in trees]
    with styled():
        return draw_whole(titled, chapter.page.figure_room).saved(format)


def subset_figure(
    analysis: Analysis, dataset: Dataset, rank: int, given: Sequence[str] = (), format: str = "svg"
) -> bytes:
    if not 1 <= rank <= len(analysis.subsets):
        raise UsageError(
            f"There is no subset {rank}: the model has {counted(len(analysis.subsets), 'subset')}."
        )
    panels, subset = given_indexes(analysis.schema, given), analysis.subsets[rank - 1]
    with styled():
        drawn = (dataset, Wording.of(analysis), subset)
        if subset.contrast and not panels:
            return effect_plots(*drawn, WIDTH)[0][0].saved(format)
        picture, _ = conditional.subset_plot(*drawn, panels, WIDTH)
        return picture.saved(format)


def data_figure(
    dataset: Dataset, x: str, y: str | None = None, given: Sequence[str] = (), format: str = "svg"
) -> bytes:
    """`x` against `y` coloured by the response, or with no `y` against the response itself."""
    schema, outcomes = dataset.schema, _outcomes(dataset)
    # The response may also stand across, or make the panels.
    schema = replace(schema, predictors=(*schema.predictors, schema.response))
    dataset = replace(dataset, schema=schema, columns=(*dataset.columns, dataset.response))
    (across,), panels = predictor_indexes(schema, (x,), "--x"), given_indexes(schema, given)
    (up,) = predictor_indexes(schema, (y or schema.response.name,), "--y")
    outcomes = [replace(each, wording=replace(each.wording, schema=schema)) for each in outcomes]
    crossed = len(panels) + (len(outcomes) > 1) > 1
    facets = tuple(facet_of(dataset, outcomes[0].wording, index, crossed) for index in panels)
    view = View(across, None if schema.predictors[up] is schema.response else up, facets)
    if (count := conditional.panel_count(outcomes, view)) > conditional.MOST_PANELS:
        raise UsageError(
            f"The plot would have {count} panels. Pick response levels with --highresp, "
            "or give fewer --given."
        )
    with styled():
        return conditional.conditional_plot(dataset, outcomes, view, WIDTH).saved(format)


def pairs_figure(dataset: Dataset, format: str = "svg") -> bytes:
    """The scatterplot matrix of the first predictors, coloured by the first response level."""
    count = len(dataset.schema.predictors)
    if count < 2:
        raise UsageError("--pairs needs at least two predictors.")
    with styled():
        indexes = range(min(count, MOST_PAIRED))
        return scatterplot_matrix(dataset, _outcomes(dataset)[0], indexes, WIDTH).saved(format)


def _outcomes(dataset: Dataset) -> list[Plotted]:
    wording = Wording(dataset.schema, spread=float(np.std(dataset.response)))
    return [Plotted.of(dataset, target, wording) for target in dataset.schema.targets or (None,)]
