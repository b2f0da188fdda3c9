"""Data preparation: each step from the files to the rows that were analysed."""

from arftool.model.analysis import Analysis, Fit
from arftool.model.schema import Step, StepRecord
from arftool.options.steps import Join
from arftool.report.chapter import Chapter, Story
from arftool.report.tables import Cell, TableColumn, table
from arftool.report.text import heading
from arftool.words import capitalised, clipped, counted, listed

LONGEST_STEP = 600


def data_preparation(chapter: Chapter[Fit]) -> Story:
    """It is left out if all rows were used as they came."""
    fit, source = chapter.fit, chapter.fit.source
    if not fit.schema.steps and fit.rows == source.rows_read:
        return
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
    columns = [TableColumn("Step", words=True), TableColumn("Left out"), TableColumn("Rows left")]
    yield from chapter.table(
        table(columns, rows, chapter.page.width), "From the files to the analysis."
    )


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
