"""Data preparation: each step from the files to the rows that were analysed."""

from arftool.model.analysis import Analysis, Fit
from arftool.model.schema import Step, StepRecord
from arftool.options.steps import Join
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import Span, heading, paragraph
from arftool.words import capitalised, clipped, counted, listed

LONGEST_STEP = 600
MOST_NOTES = 30


def data_preparation(chapter: Chapter[Fit]) -> Story:
    fit, source = chapter.fit, chapter.fit.source
    yield heading("Data preparation")
    left, joins = source.rows_read, iter(fit.settings.join)
    rows: list[list[Cell]] = [[f"Read {chapter.data_name or 'the data'}", "", f"{left:,}"]]
    for step, record in zip(fit.schema.steps, source.steps, strict=True):
        if step.kind == "join":
            rows.append([_join(next(joins), step, record, left), "", f"{left:,}"])
        elif step.kind == "derive":
            gaps = f" It is missing in {counted(left - record.rows, 'row')}." * (record.rows < left)
            rows.append(
                [
                    f"Derive {step.makes[0]} = {clipped(step.text, LONGEST_STEP)}.{gaps}",
                    "",
                    f"{left:,}",
                ]
            )
    held_out = fit.holdout.n if isinstance(fit, Analysis) and fit.holdout else 0
    for count, text in (
        (
            source.rows_outside_where,
            f"keep the rows where {clipped(chapter.wording.population, LONGEST_STEP)}",
        ),
        (source.rows_without_response, f"leave out rows with no {fit.schema.response.name}"),
        *((count, f"leave out rows {reason}") for count, reason in source.left_out),
        (held_out, "keep rows back to check the findings"),
    ):
        if count or text.startswith("keep the") and fit.settings.where:
            left -= count
            rows.append([capitalised(text), f"{count:,}", f"{left:,}"])
    rows.append([Span("Analysed", bold=True), "", Span(f"{fit.rows:,}", bold=True)])
    if isinstance(fit, Analysis):
        if fit.trial:
            arms = zip(
                chapter.wording.arms,
                (fit.trial.overall.treated, fit.trial.overall.control),
                strict=True,
            )
            rows += [[f"→ On {name}", "", f"{arm.n:,}"] for name, arm in arms]
        rows += [[f"→ In subset {each.rank}", "", f"{each.n:,}"] for each in fit.headlines]
    columns = [TableColumn("Step", words=True), TableColumn("Left out"), TableColumn("Rows left")]
    yield from chapter.table(
        Table(columns, rows, chapter.page.width), "From the files to the analysis."
    )
    notes = list(source.notes[:MOST_NOTES])
    if len(source.notes) > MOST_NOTES:
        notes.append(f"The model file has {len(source.notes) - MOST_NOTES:,} more notes.")
    yield from [paragraph(" ".join(notes))] * bool(notes)


def _join(join: Join, step: Step, record: StepRecord, rows: int) -> str:
    text = f"Join {join.name} ({counted(record.file_rows, 'row')}) by {listed(step.reads)}"
    if join.where:
        text += f", taking the {record.file_rows_kept:,} where {clipped(join.where, LONGEST_STEP)}"
    if join.summarise:
        made = "; ".join(f"{name} = {each}" for name, each in join.summarise.items())
        text += f", and sum them up as {clipped(made, LONGEST_STEP)}"
    text += (
        f". {record.rows:,} of the data's rows have a match, and {rows - record.rows:,} have none."
    )
    strays = record.file_rows_kept - record.file_rows_matched
    return text + f" {strays:,} of the file's have none." * bool(strays)
