"""A model on rows that it never saw: held out, or new."""

from msgspec.structs import replace

from arftool.model.analysis import Analysis, Fit
from arftool.model.findings import SubsetCheck, Validation
from arftool.output.sentences import SEEN_WARNING
from arftool.report import theme
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.forest_plot import Entry, forest_table, subset_entry
from arftool.report.strips import Estimate
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import Span, heading, paragraph
from arftool.words import capitalised, clipped, counted, percent

MOST_CLASSES = 10


def validation(chapter: Chapter[Fit]) -> Story:
    if not chapter.checks:
        return
    yield heading("Validation")
    if chapter.validation and chapter.validation.seen:
        yield paragraph(SEEN_WARNING)
    if chapter.subsets:
        yield from _subsets(chapter)
    for name, check in chapter.checks:
        if not chapter.wording.terms.error:
            continue
        text = f"On the {name} ({counted(check.n, 'row')}) {error_sentence(chapter, check)}"
        if check.unplaced:
            text += f" {counted(check.unplaced, 'row')} had a value that a split could not place."
        yield paragraph(text)
        yield from confusion_matrix(chapter, check, f"The {name}")


def error_text(chapter: Chapter[Fit], error: float) -> str:
    terms = chapter.wording.terms
    return terms.error_text(error) if terms.effect else terms.value(error)


def error_sentence(chapter: Chapter[Fit], check: Validation) -> str:
    error, baseline = (error_text(chapter, each) for each in (check.error, check.baseline_error))
    terms = chapter.wording.terms
    return terms.error_sentence.format(error, terms.guess, baseline)


def confusion_matrix(chapter: Chapter[Fit], check: Validation, rows_name: str) -> Story:
    levels = chapter.fit.schema.response.levels
    if not check.confusion:
        return
    # Too many classes for a column each are given as totals only.
    spread = range(len(levels)) if len(levels) <= MOST_CLASSES else range(0)
    width = min(80.0, (chapter.page.width - 190) / max(len(spread), 1))
    columns = [
        TableColumn(f"Actual {chapter.wording.response}", words=True),
        *(TableColumn(f"Predicted {clipped(levels[index], 50)}", width=width) for index in spread),
        TableColumn("Rows"),
        TableColumn("Correct"),
    ]
    rows: list[list[Cell]] = [
        [
            level,
            *(Span(f"{counts[index]:,}", bold=index == actual) for index in spread),
            f"{sum(counts):,}",
            percent(counts[actual] / sum(counts)) if sum(counts) else "–",
        ]
        for actual, (level, counts) in enumerate(zip(levels, check.confusion, strict=False))
    ]
    matrix: Table = Table(columns, rows, min(chapter.page.width, 250 + width * len(spread)))
    yield from chapter.table(matrix, f"{rows_name}, by actual and predicted class.")


def _subsets(chapter: Chapter[Fit]) -> Story:
    assert isinstance(chapter.fit, Analysis)
    wording, entries = chapter.wording, []
    for subset in chapter.subsets:
        entry = subset_entry(wording, subset, chapter.link("subset", subset.rank))
        if len(chapter.fit.schema.targets) > 1:
            entry = replace(entry, text=f"{entry.text} ({wording.outcome(subset.target)})")
        entries.append(entry)
        entries += [
            _entry(name, check)
            for name, result in chapter.checks
            for check in result.subsets
            if check.rank == subset.rank
        ]
    yield from chapter.table(
        forest_table(entries, wording, chapter.page.width),
        "Each subset as found (orange) and as checked (blue, with an "
        "ordinary interval). A finding holds up if its blue bar stays clear of the upright line, "
        f"which is the {wording.figure_name} of all those rows.",
    )


def _entry(name: str, check: SubsetCheck) -> Entry:
    estimate = None
    if check.figure is not None:
        low, high = (check.figure if end is None else end for end in (check.ci_low, check.ci_high))
        estimate = Estimate(check.figure, low, high, check.overall_figure, theme.BLUE)
    return Entry("", f"→ {capitalised(name)}", check.n, estimate)
