"""Pruning by cross-validation: the complexity table and its plot."""

from arftool.model.analysis import Analysis
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.plots.diagnostics import complexity_plot
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import Span, heading
from arftool.words import number

MOST_ROWS = 25


def pruning(chapter: Chapter[Analysis]) -> Story:
    steps = chapter.fit.complexity
    if not steps:
        return
    yield heading("Pruning")
    yield from chapter.figure(
        complexity_plot(steps),
        "Error by size of tree. The tree chosen is the smallest whose cross-validated error is "
        "within one standard error (SE) of the least.",
    )
    chosen = next((index for index, step in enumerate(steps) if step.chosen), 0)
    first = max(0, min(chosen - MOST_ROWS // 2, len(steps) - MOST_ROWS))
    shown = steps[first : first + MOST_ROWS]
    titles = ("Splits", "Complexity (cp)", "Relative error", "Cross-validated error", "Its SE")
    rows: list[list[Cell]] = [
        [
            Span(text, bold=step.chosen)
            for text in (
                f"{step.splits:,}",
                number(step.cp),
                *(f"{value:.3f}" for value in (step.error, step.cv_error, step.cv_se)),
            )
        ]
        for step in shown
    ]
    columns = [TableColumn(title, width=chapter.page.width / len(titles)) for title in titles]
    caption = "The complexity table. The chosen tree is shaded and bold."
    if len(shown) < len(steps):
        caption += f" These are the {len(shown)} sizes nearest to it, of {len(steps)}."
    yield from chapter.table(Table(columns, rows, chapter.page.width, [chosen - first]), caption)
