"""Who is in the subset."""

from arftool.model.analysis import Analysis
from arftool.output.characteristics import characteristics_of
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import heading
from arftool.words import clipped


def characteristics(chapter: Chapter[Analysis]) -> Story:
    """It needs the data."""
    fit, wording = chapter.fit, chapter.wording
    if chapter.dataset is None or not fit.headlines:
        return
    yield heading("Who is in the subset")
    for subset in fit.headlines:
        found = characteristics_of(subset.rule, chapter.dataset)
        rows: list[list[Cell]] = [
            ["" if place else wording.name(each.variable), clipped(name), *figures]
            for each in found
            for place, (name, *figures) in enumerate(each.lines)
        ]
        titles = (
            f"Subset {subset.rank} (n = {subset.n:,})",
            f"The others (n = {fit.rows - subset.n:,})",
        )
        columns = [
            TableColumn("Variable", True),
            TableColumn("", True),
            *(TableColumn(x, True, 125) for x in titles),
        ]
        caption = (
            f"The {wording.units} of subset {subset.rank} and the others: the rule's variables, "
            "and then those that differ most."
        )
        caption += " Percentages and quartiles are weighted." * bool(fit.schema.sampling.weights)
        yield chapter.subset_heading(subset)
        yield from chapter.table(Table(columns, rows, chapter.page.width), caption)
