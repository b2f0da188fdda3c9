"""Interesting subsets."""

from arftool.model.analysis import Analysis
from arftool.model.condition import rule_text
from arftool.model.findings import Subset
from arftool.output import sentences
from arftool.output.sentences import shown_p
from arftool.report import theme
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import Span, heading, paragraph
from arftool.words import capitalised, clipped, p_value, percent

LONG_RULE = 400
MOST_VARIABLES = 30
_SHAPES = {
    "trend": "A gradual trend",
    "cut": "A step",
    "interval": "A range",
    "levels": "Differs by level",
    "missing": "Differs where missing",
}
_STATUS = {
    "used": "Used in a subset",
    "stands in": "Matters, but stands in for {}",
    "matters": "Matters, but is in no subset",
    "within": "Matters only within a node",
    "no evidence": "No evidence",
}


def interesting_subsets(chapter: Chapter[Analysis]) -> Story:
    analysis, average = chapter.fit, chapter.wording.average
    yield heading("Interesting subsets")
    if not (clear := [subset for subset in chapter.subsets if not subset.local]):
        yield paragraph(sentences.verdict(analysis))
    else:
        caption = (
            f"The headline findings, and then others by distance from the overall {average}, given "
            "their size. Subsets may overlap. The p-value is of "
        )
        caption += "its rows against all others." if clear[0].own_test else "the subset's split."
        if len(chapter.subsets) < len(analysis.subsets):
            caption += f" These are the first {len(chapter.subsets)}; “arf show” gives them all."
        yield from chapter.table(_table(chapter, clear), caption)
    if local := [subset for subset in chapter.subsets if subset.local]:
        yield heading("Local subsets", "subsection")
        caption = (
            "These stand out within the node that they were split from, which is what their "
            "p-values test, but not clearly from the whole data."
        )
        yield from chapter.table(_table(chapter, local), caption)
    if analysis.variables:
        yield heading("Variables", "subsection")
        yield from _variables(chapter)


def _table(chapter: Chapter[Analysis], subsets: list[Subset]) -> Table:
    analysis, wording = chapter.fit, chapter.wording
    nominal = analysis.settings.significance == "nominal"
    titles = [
        capitalised(clipped(wording.units, 20)),
        "Share",
        capitalised(wording.figure_name),
        "Corrected",
        "95% interval",
    ]
    rest = any(subset.rest_figure is not None for subset in subsets)
    titles += ["The others"] * rest + ["Nominal p" if nominal else "Adjusted p", "Node"]
    columns = [TableColumn("Subset", words=True), *map(TableColumn, titles)]
    rows: list[list[Cell]] = []
    for subset in subsets:
        figures: list[Cell] = [
            f"{subset.n:,}",
            percent(subset.n / analysis.rows),
            Span(wording.figure(subset.figure), bold=True),
            wording.figure(subset.corrected_figure),
            wording.interval(subset),
            *[wording.figure(subset.rest_figure)] * rest,
            p_value(shown_p(subset)),
            chapter.link("node", subset.node),
        ]
        rows += [[cell] for cell in _rule(chapter, subset)]
        rows.append([_remarks(chapter, subset), *figures])
    groups = {index for index, row in enumerate(rows) if len(row) == 1}
    return Table(columns, rows, chapter.page.width, groups=groups)


def _variables(chapter: Chapter[Analysis]) -> Story:
    analysis, name = chapter.fit, chapter.wording.predictor
    ranked = sorted(enumerate(analysis.variables), key=lambda each: each[1].p_adjusted)
    rows: list[list[Cell]] = []
    for index, test in ranked[:MOST_VARIABLES]:
        other = "" if test.stands_in_for is None else name(test.stands_in_for)
        status = _STATUS[sentences.variable_status(analysis, index)].format(other)
        pattern = _SHAPES[test.shape] if test.p_adjusted <= analysis.settings.alpha else ""
        rows.append([name(index), p_value(test.p_adjusted), pattern, status])
    columns = [TableColumn("Variable", words=True), TableColumn("Adjusted p")]
    columns += [TableColumn("Pattern", words=True), TableColumn("Result", words=True)]
    caption = "Each variable's own test on all rows. One may also matter only within a subset."
    if len(ranked) > len(rows):
        caption += f" These are the strongest {len(rows)} of {len(ranked):,}."
    yield from chapter.table(Table(columns, rows, chapter.page.width), caption)


def _rule(chapter: Chapter[Analysis], subset: Subset) -> list[Cell]:
    """The rule as a phrase, and exactly by column name. A long one has a row to itself."""
    rule, anchor = chapter.wording.phrase(subset.rule), chapter.anchor("subset", subset.rank)
    label = Span(f"Subset {subset.rank}: ", True, theme.ACCENT, anchor=anchor)
    by_name = rule_text(subset.rule, chapter.fit.schema.predictors, pretty=True)
    if max(len(rule), len(by_name)) > LONG_RULE:
        brief = Span(clipped(rule, LONG_RULE), bold=True)
        return [paragraph(label, brief, style="cell"), f"Rule: {by_name}"]
    exact = Span(f"Rule: {by_name}", colour=theme.MUTED, new_line=True)
    return [paragraph(label, Span(rule, bold=True), exact, style="cell")]


def _remarks(chapter: Chapter[Analysis], subset: Subset) -> Cell:
    text = f"Headline; {subset.direction}" if subset.headline else capitalised(subset.direction)
    if len(chapter.fit.schema.targets) > 1:
        text += f" for {clipped(subset.target or '', 40)}"
    text += " within its node. " if subset.local else ". "
    return paragraph(text, chapter.link("subset", subset.within, "Within subset {}."), style="cell")
