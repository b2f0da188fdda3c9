"""Methods: what was done, in prose for a paper, and then how to do it again."""

from dataclasses import replace

import yaml

from arftool.model.analysis import Fit
from arftool.options.settings import OPTIONS
from arftool.output.methods import methods_of, references_in
from arftool.report.chapter import Chapter
from arftool.report.content import Room, Story
from arftool.report.pdf import height_of
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import heading, paragraph
from arftool.words import listed

MOST_NAMED = 200
MOST_CONFIG_LINES = 400


def methods(chapter: Chapter[Fit]) -> Story:
    """Kept on one page if it is short, so that the report never ends with a few stray lines."""
    story = list(_methods(chapter))
    if (height := height_of(story, chapter.page.width)) < 0.75 * chapter.page.height:
        yield Room(height)
    yield from story


def _methods(chapter: Chapter[Fit]) -> Story:
    fit, prose = chapter.fit, methods_of(chapter.fit)
    yield heading("Methods")
    yield from map(paragraph, prose)
    yield heading("References", "subsection")
    yield from (paragraph(each, style="reference") for each in references_in(prose))
    yield heading("Repeating the analysis", "subsection")
    command, config = fit.settings.command_line(fit.source.path or "DATA")
    columns = [TableColumn("Item", words=True, width=78), TableColumn("Value", words=True)]
    rows: list[list[Cell]] = [*_record(fit), ["Command", command]]
    yield from chapter.table(
        Table(columns, rows, chapter.page.width), "What is needed to repeat the analysis."
    )
    if config:
        lines = _yaml(config, False).splitlines()
        yield paragraph("The command's config.yaml:", style="lead")
        # A very long one is given in flow style, which means the same however it wraps.
        for line in lines if len(lines) <= MOST_CONFIG_LINES else [_yaml(config, True)]:
            yield paragraph(line, style="code")


def _yaml(config: dict, flowing: bool) -> str:
    return yaml.safe_dump(
        config, default_flow_style=flowing, allow_unicode=True, sort_keys=False, width=2**30
    )


def _record(fit: Fit) -> list[list[Cell]]:
    variables = [
        f"{each.name} ({each.label})" if each.label else each.name
        for each in (
            replace(fit.schema.response, name=fit.schema.response_name),
            *fit.schema.predictors,
        )
    ]
    settings = [
        f"{key} {', '.join(value) if isinstance(value, tuple) else value}"
        for key, value in fit.settings.applicable().items()
        if OPTIONS[key].metadata["group"] in ("trial", "design", "method", "size", "evidence")
        or key in ("direction", "highresp", "seed")
        if value is not False
    ]
    joined = zip(fit.schema.steps, fit.source.steps, strict=True)
    hashes: list[list[Cell]] = [
        [f"SHA-256 of {step.text}", x.sha256] for step, x in joined if x.sha256
    ]
    return [
        ["Date of the run", fit.date or "Not recorded"],
        ["Data file", fit.source.path or "None: the data came from memory or standard input"],
        ["SHA-256", fit.source.sha256 or "None"],
        *hashes,
        ["Response", variables[0]],
        ["Predictors", listed(variables[1:], most=MOST_NAMED)],
        ["Settings", "; ".join(settings)],
        ["Versions", ", ".join(f"{name} {version}" for name, version in fit.versions.items())],
    ]
