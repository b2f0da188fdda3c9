"""Interesting subsets."""

from arftool import sentences
from arftool.model.analysis import Analysis
from arftool.model.condition import rule_text
from arftool.model.findings import Subset
from arftool.report import theme
from arftool.report.chapter import Chapter, Story
from arftool.report.tables import Cell, Column, table
from arftool.report.text import Span, Words, heading, paragraph
from arftool.sentences import capitalised, p_value, percent, shown_p


def interesting_subsets(chapter: Chapter[Analysis]) -> Story:
    analysis, wording = chapter.fit, chapter.wording
    yield heading("Interesting subsets")
    if not analysis.subsets:
        yield paragraph(sentences.verdict(analysis))
        return
    nominal = analysis.settings.significance == "nominal"
    titles = ("Rows", "Share", capitalised(wording.average), "95% interval", "Other rows")
    columns = [
        Column("#"),
        Column("Subset", words=True),
        *map(Column, (*titles, "Nominal p" if nominal else "Adjusted p", "From node")),
    ]
    rows: list[list[Cell]] = [
        [
            Span(str(subset.rank), bold=True, anchor=chapter.anchor("subset", subset.rank)),
            _description(chapter, subset),
            f"{subset.n:,}",
            percent(subset.n / analysis.rows),
            Span(wording.value(subset.mean), bold=True),
            wording.interval(subset),
            wording.value(subset.rest_mean),
            p_value(shown_p(subset)),
            chapter.link("node", subset.node),
        ]
        for subset in chapter.subsets
    ]
    caption = (
        f"Ranked by how far each stands from the overall {wording.average}, given its size. "
        "Subsets may overlap. The p-value is that of the split that the subset came from."
    )
    if len(chapter.subsets) < len(analysis.subsets):
        caption += f" These are the first {len(rows)}; “arf show” gives them all."
    yield from chapter.table(table(columns, rows, chapter.page.width), caption)


def _description(chapter: Chapter[Analysis], subset: Subset) -> Cell:
    analysis, wording = chapter.fit, chapter.wording
    rule = wording.rule(subset.rule)
    notes: list[Words] = []
    if len({(each.target, each.direction) for each in analysis.subsets}) > 1:
        notes.append(f"{capitalised(subset.direction)} {wording.measure(subset.target)}. ")
    if subset.local:
        notes.append("Stands out only from the group that it was split from. ")
    if subset.within:
        notes.append(chapter.link("subset", subset.within, "Within subset {}. "))
    by_name = rule_text(subset.rule, analysis.schema.predictors, pretty=True)
    if by_name != rule and len(rule) < 300:
        notes.append(f"In the data: {by_name}")
    muted = [Span(note, colour=theme.MUTED) if isinstance(note, str) else note for note in notes]
    return paragraph(rule, *([Span("", new_line=True), *muted] if muted else []), style="cell")
