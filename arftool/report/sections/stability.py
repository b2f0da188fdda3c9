"""Stability: what came back when the analysis was repeated on resamples."""

from arftool.model.analysis import Analysis
from arftool.model.condition import value_text
from arftool.model.findings import Recurrence, Stability
from arftool.model.schema import Variable
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.strips import Bar
from arftool.report.tables import PADDING, Cell, Table, TableColumn
from arftool.report.text import heading, paragraph
from arftool.words import counted, number, percent

BAR_WIDTH = 70.0
MOST_VARIABLES = 20
_BOUNDS = TableColumn("Where its bounds fell: median (5th to 95th percentile)", words=True)
_CAME_BACK = (TableColumn("Came back"), TableColumn("", width=BAR_WIDTH))


def stability(chapter: Chapter[Analysis]) -> Story:
    result = chapter.fit.stability
    if result is None:
        return
    yield heading("Stability")
    yield paragraph(
        f"The whole analysis was repeated on {counted(result.resamples, 'resample')} of the rows. "
        "A subset or split “came back” if a resample had one that shares at least half of its "
        "rows. One that seldom comes back depends on the luck of this sample, or needs all of it."
    )
    yield from _subsets(chapter, result)
    yield from _splits(chapter, result)
    yield from _variables(chapter, result)


def _subsets(chapter: Chapter[Analysis], result: Stability) -> Story:
    wording, subsets = chapter.wording, {subset.rank: subset for subset in chapter.subsets}
    columns = [TableColumn("#"), TableColumn("Subset", words=True), *_CAME_BACK, _BOUNDS]
    rows: list[list[Cell]] = [
        [
            chapter.link("subset", each.number),
            wording.rule(subsets[each.number].rule, brief=True),
            *_share(each.share),
            _bounds(chapter, each),
        ]
        for each in result.subsets
        if each.number in subsets
    ]
    if rows:
        yield from chapter.table(Table(columns, rows, chapter.page.width), "The subsets.")


def _splits(chapter: Chapter[Analysis], result: Stability) -> Story:
    conditions = {
        node.number: node.condition for tree in chapter.distinct_trees for node in tree.nodes
    }
    columns = [TableColumn("Node"), TableColumn("Condition", words=True), *_CAME_BACK, _BOUNDS]
    rows: list[list[Cell]] = [
        [
            chapter.link("node", each.number),
            chapter.wording.rule((condition,), brief=True),
            *_share(each.share),
            _bounds(chapter, each),
        ]
        for each in result.splits
        if (condition := conditions[each.number])
    ]
    if rows:
        yield from chapter.table(Table(columns, rows, chapter.page.width), "The top splits.")


def _variables(chapter: Chapter[Analysis], result: Stability) -> Story:
    shares = list(zip(result.in_subset, result.first_split, strict=True))
    ranked = sorted(
        (i for i in range(len(shares)) if any(shares[i])), key=shares.__getitem__, reverse=True
    )
    bar = TableColumn("", width=BAR_WIDTH)
    columns = [
        TableColumn("Variable", words=True),
        TableColumn("In a subset"),
        bar,
        TableColumn("First split"),
        bar,
    ]
    rows: list[list[Cell]] = [
        [chapter.wording.predictor(i), *_share(shares[i][0]), *_share(shares[i][1])]
        for i in ranked[:MOST_VARIABLES]
    ]
    if rows:
        caption = "The variables most often used, by their share of the resamples."
        yield from chapter.table(Table(columns, rows, chapter.page.width), caption)


def _share(share: float) -> tuple[Cell, Cell]:
    return percent(share, 0), Bar(share, 0, 1, BAR_WIDTH - 2 * PADDING)


def _bounds(chapter: Chapter[Analysis], recurrence: Recurrence) -> str:
    parts = []
    for spread in recurrence.bounds:
        variable = chapter.fit.schema.predictors[spread.variable]
        sides = [
            f"{word} {_percentiles(percentiles, variable)}"
            for word, percentiles in (("from", spread.low), ("up to", spread.high))
            if percentiles
        ]
        if sides:
            parts.append(f"{chapter.wording.name(variable)} {', '.join(sides)}")
    return "; ".join(parts) or "–"


def _percentiles(values: tuple[float, float, float], variable: Variable) -> str:
    low, middle, high = (
        number(value, min(100 * (values[2] - values[0]), abs(values[1])))
        if variable.kind == "numeric"
        else value_text(round(value), variable)
        for value in values
    )
    return f"{middle} ({low} to {high})"
