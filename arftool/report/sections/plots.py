"""Conditional plots."""

from arftool.model.analysis import Analysis
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.plots.conditional import subset_plot
from arftool.report.plots.effects import effect_plots
from arftool.report.text import heading, paragraph

MOST_PLOTS = 6


def conditional_plots(chapter: Chapter[Analysis]) -> Story:
    yield heading("Conditional plots")
    if not chapter.subsets:
        yield paragraph("There is no subset to plot.")
        return
    if chapter.dataset is None:
        yield paragraph("The plots need the data, and were left out of this report.")
        return
    for subset in chapter.leading(MOST_PLOTS):
        drawn = (chapter.dataset, chapter.wording, subset)
        yield chapter.subset_heading(subset)
        if subset.contrast and not chapter.given:
            plots = effect_plots(*drawn, chapter.page.width)
        else:
            plots = [subset_plot(*drawn, chapter.given, chapter.page.width)]
        for picture, caption in plots:
            yield from chapter.figure(picture, caption)
