"""Conditional plots."""

from dataclasses import replace

from arftool.model.analysis import Analysis
from arftool.report import theme
from arftool.report.chapter import Chapter, Story
from arftool.report.plots.conditional import subset_plot
from arftool.report.text import Span, heading, paragraph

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
        picture, caption = subset_plot(
            chapter.dataset, chapter.wording, subset, chapter.given, chapter.page.width
        )
        label = replace(chapter.link("subset", subset.rank, "Subset {}:"), colour=theme.ACCENT)
        rule = Span(f" {chapter.wording.rule(subset.rule, brief=True)}")
        yield paragraph(label, rule, style="subsection")
        yield from chapter.figure(picture, caption)
