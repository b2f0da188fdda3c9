"""On request, the raw data: the response against each predictor, and the scatterplot matrix."""

from collections import Counter

from arftool.model.analysis import Ensemble, Fit
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.plots.exploration import MOST_PAIRED, response_plots, scatterplot_matrix
from arftool.report.plots.marks import Plotted
from arftool.report.text import heading, paragraph

PANELS_TO_A_FIGURE = 9
MOST_PREDICTORS = 54


def response_against_predictors(chapter: Chapter[Fit]) -> Story:
    assert chapter.dataset is not None
    yield heading("Response against each predictor")
    indexes, note = _chosen(chapter, MOST_PREDICTORS)
    for target in chapter.fit.schema.targets or (None,):
        outcome = Plotted.of(chapter.dataset, target, chapter.wording)
        for start in range(0, len(indexes), PANELS_TO_A_FIGURE):
            shown = indexes[start : start + PANELS_TO_A_FIGURE]
            yield from chapter.figure(
                response_plots(chapter.dataset, outcome, shown, chapter.page.width),
                f"{chapter.wording.outcome(target)} along each variable alone (n = "
                f"{len(chapter.dataset):,}). A flat line does not rule out an effect in part of "
                f"the data.{note}",
            )


def pairs(chapter: Chapter[Fit]) -> Story:
    assert chapter.dataset is not None
    yield heading("Scatterplot matrix")
    indexes, note = _chosen(chapter, MOST_PAIRED)
    if len(indexes) < 2:
        yield paragraph("There is only one predictor, so there is no pair to plot.")
        return
    target = (chapter.fit.schema.targets or (None,))[0]
    outcome = Plotted.of(chapter.dataset, target, chapter.wording)
    yield from chapter.figure(
        scatterplot_matrix(chapter.dataset, outcome, indexes, chapter.page.width),
        "Each panel sets the variable named above it (across) against the one named to its right "
        f"(up), coloured by the response.{note}",
    )


def _chosen(chapter: Chapter[Fit], most: int) -> tuple[list[int], str]:
    """The predictors that the model uses most, and a sentence if they are not all of them."""
    use: Counter[int] = Counter()
    for node in (node for tree in chapter.distinct_trees for node in tree.nodes):
        if node.condition:
            use[node.condition.variable] += node.n
    weights = chapter.fit.importance if isinstance(chapter.fit, Ensemble) else use
    count = len(chapter.fit.schema.predictors)
    note = f" These are the {most} of {count} variables that the model uses most."
    ranked = sorted(range(count), key=lambda index: -weights[index])
    return sorted(ranked[:most]), note if count > most else ""
