"""Several models side by side."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from arftool.arrays import Bools
from arftool.model.analysis import Analysis, Ensemble, Fit
from arftool.model.condition import selected
from arftool.model.findings import Subset
from arftool.output import sentences
from arftool.report.chapter import METHOD_NAMES, Chapter
from arftool.report.content import Story
from arftool.report.forest_plot import Entry, forest_table, overall_entry, subset_entry
from arftool.report.sections.summary import repeats_warnings
from arftool.report.sections.validation import error_text
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import Span, heading, paragraph
from arftool.words import capitalised, percent

SUBSETS_EACH = 4
MOST_ACROSS = 6


def model_name(chapter: Chapter[Fit]) -> str:
    return f"Model {chapter.letter}: {METHOD_NAMES[chapter.fit.settings.method]}"


def comparison(chapters: Sequence[Chapter[Fit]]) -> Story:
    first = chapters[0]
    yield heading("Comparison")
    yield paragraph(
        "A subset that several methods find does not hang on one method's quirks. The models "
        "are set side by side here, and each then has a report of its own. The p-values of one "
        "model do not allow for the others having been tried."
    )
    yield from repeats_warnings(chapters)
    columns = [
        TableColumn("Model", words=True),
        TableColumn("Data", words=True),
        TableColumn("Rows"),
        TableColumn("Result", words=True),
    ]
    rows = [_model_row(chapter) for chapter in chapters]
    yield from first.table(Table(columns, rows, first.page.width), "The models compared.")
    # Subsets share an axis only if they measure the same thing.
    by_measure: dict[str, list[tuple[Chapter[Fit], Subset]]] = {}
    for chapter in chapters:
        for subset in chapter.leading(SUBSETS_EACH):
            by_measure.setdefault(chapter.wording.measure(subset.target), []).append(
                (chapter, subset)
            )
    for measure, found in by_measure.items():
        yield from _forest(measure, found)
    yield from _agreement([chapter for chapter in chapters if chapter.subsets][:MOST_ACROSS])


def _model_row(chapter: Chapter[Fit]) -> list[Cell]:
    fit = chapter.fit
    if isinstance(fit, Ensemble):
        result = f"Its error is {error_text(chapter, fit.assessment.error)}."
    else:
        assert isinstance(fit, Analysis)
        result = sentences.verdict(fit)
    data = " in ".join(filter(None, (chapter.wording.response, chapter.data_name)))
    return [
        Span(model_name(chapter), link=chapter.anchor("model", 0)),
        data,
        f"{fit.rows:,}",
        result,
    ]


def _label(chapter: Chapter[Fit], subset: Subset) -> Span:
    return chapter.link("subset", subset.rank, chapter.letter + "{}")


def _forest(measure: str, found: list[tuple[Chapter[Fit], Subset]]) -> Story:
    entries, last = [], None
    for chapter, subset in found:
        if chapter is not last:
            entries.append(Entry(Span(model_name(chapter), bold=True)))
        entries.append(subset_entry(chapter.wording, subset, _label(chapter, subset)))
        last = chapter
    if len({(each.fit.rows, f"{one.overall_figure:.9g}") for each, one in found}) == 1:
        entries.append(overall_entry(chapter.fit.rows, subset.overall_figure))
    yield from chapter.table(
        forest_table(entries, chapter.wording, chapter.page.width),
        f"{capitalised(measure)} in each model's top subsets, with 95% intervals. "
        "The upright line is that of all rows.",
    )


def _agreement(chapters: list[Chapter[Fit]]) -> Story:
    """Overlap needs the rows, and the same rows for every model."""
    datasets = [chapter.dataset for chapter in chapters if chapter.dataset is not None]
    if len(chapters) < 2 or len(datasets) < len(chapters):
        return
    if not all(np.array_equal(each.response, datasets[0].response) for each in datasets):
        return
    members = [
        [
            (subset, selected(subset.rule, dataset.columns))
            for subset in chapter.leading(3 * SUBSETS_EACH)
        ]
        for chapter, dataset in zip(chapters, datasets, strict=True)
    ]
    columns = [TableColumn("#", True, 24), TableColumn("Subset", words=True)]
    columns += [
        TableColumn(f"{each.letter}: {each.fit.settings.method}", width=58) for each in chapters
    ]
    rows: list[list[Cell]] = [
        [
            _label(chapter, subset),
            chapter.wording.rule(subset.rule, brief=True),
            *(
                "" if other is chapter else _closest(other, theirs, rows)
                for other, theirs in zip(chapters, members, strict=True)
            ),
        ]
        for chapter, own in zip(chapters, members, strict=True)
        for subset, rows in own
        if subset in chapter.leading(SUBSETS_EACH)
    ]
    yield from chapters[0].table(
        Table(columns, rows, chapters[0].page.width),
        "Each subset's closest match in the other models, and their overlap: the rows in both, as "
        "a share of the rows in either. Half or more is bold.",
    )


def _closest(chapter: Chapter[Fit], candidates: list[tuple[Subset, Bools]], rows: Bools) -> Cell:
    overlaps = [(rows & theirs).sum() / (rows | theirs).sum() for _, theirs in candidates]
    best = int(np.argmax(overlaps))
    if not overlaps[best]:
        return "none"
    label = _label(chapter, candidates[best][0])
    return replace(
        label, text=f"{label.text}: {percent(overlaps[best], 0)}", bold=bool(overlaps[best] >= 0.5)
    )
