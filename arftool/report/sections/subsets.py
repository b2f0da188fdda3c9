"""Interesting subsets."""

from arftool.model.analysis import Analysis
from arftool.model.condition import rule_text
from arftool.model.findings import Subset
from arftool.output import sentences
from arftool.output.sentences import shown_p
from arftool.report import theme
from arftool.report.chapter import Chapter, Story
from arftool.report.tables import Cell, TableColumn, table
from arftool.report.text import Span, heading, paragraph
from arftool.words import capitalised, clipped, p_value, percent

LONG_RULE = 400


def interesting_subsets(chapter: Chapter[Analysis]) -> Story:
    analysis, wording = chapter.fit, chapter.wording
    yield heading("Interesting subsets")
    if not analysis.subsets:
        yield paragraph(sentences.verdict(analysis))
        return
    nominal = analysis.settings.significance == "nominal"
    titles = ("Rows", "Share", capitalised(wording.average), "95% interval", "Other rows")
    columns = [
        TableColumn("Subset", words=True),
        *(
            TableColumn(each)
            for each in (*titles, "Nominal p" if nominal else "Adjusted p", "From node")
        ),
    ]
    rows: list[list[Cell]] = []
    for subset in chapter.subsets:
        figures: list[Cell] = [
            f"{subset.n:,}",
            percent(subset.n / analysis.rows),
            Span(wording.value(subset.mean), bold=True),
            wording.interval(subset),
            wording.value(subset.rest_mean),
            p_value(shown_p(subset)),
            chapter.link("node", subset.node),
        ]
        rows += [[cell] for cell in _rule(chapter, subset)]
        rows.append([_remarks(chapter, subset), *figures])
    caption = (
        f"Ranked by distance from the overall {wording.average}, given their size. "
        "Subsets may overlap. The p-value is that of the split that the subset came from."
    )
    if len(chapter.subsets) < len(analysis.subsets):
        caption += f" These are the first {len(chapter.subsets)}; “arf show” gives them all."
    groups = {index for index, row in enumerate(rows) if len(row) == 1}
    yield from chapter.table(table(columns, rows, chapter.page.width, groups=groups), caption)


def _rule(chapter: Chapter[Analysis], subset: Subset) -> list[Cell]:
    """The rule in full, by label and by column name. A long one has a row to itself."""
    rule, anchor = chapter.wording.rule(subset.rule), chapter.anchor("subset", subset.rank)
    label = Span(f"Subset {subset.rank}: ", True, theme.ACCENT, anchor=anchor)
    by_name = rule_text(subset.rule, chapter.fit.schema.predictors, pretty=True)
    if max(len(rule), len(by_name)) > LONG_RULE:
        return [label, rule]
    words = [label, Span(rule, bold=True)]
    if by_name != rule:
        words.append(Span(f"By column name: {by_name}", colour=theme.MUTED, new_line=True))
    return [paragraph(*words, style="cell")]


def _remarks(chapter: Chapter[Analysis], subset: Subset) -> Cell:
    text = capitalised(subset.direction)
    if len(chapter.fit.schema.targets) > 1:
        text += f" for {clipped(subset.target or '', 40)}"
    text += ", but only against its parent node. " if subset.local else ". "
    return paragraph(text, chapter.link("subset", subset.within, "Within subset {}."), style="cell")
