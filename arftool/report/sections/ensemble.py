"""The sections of a forest's or a boosted model's report."""

from arftool.model.analysis import Ensemble
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.plots.diagnostics import error_plot, residual_plot
from arftool.report.sections.summary import data_paragraph
from arftool.report.sections.validation import confusion_matrix, error_text
from arftool.report.strips import Bar
from arftool.report.tables import PADDING, Cell, Table, TableColumn
from arftool.report.text import heading, labelled, paragraph
from arftool.words import capitalised, counted, listed, number

BAR_WIDTH = 220.0
MOST_VARIABLES = 30


def ensemble_summary(chapter: Chapter[Ensemble]) -> Story:
    ensemble, wording = chapter.fit, chapter.wording
    yield heading("Summary")
    yield labelled("Question.", f"How well can {wording.response} be predicted, and from what?")
    yield from data_paragraph(chapter)
    error, single = ensemble.assessment.error, ensemble.single_tree_error
    baseline, shown = ensemble.assessment.baseline_error, error_text(chapter, error)
    yield paragraph(wording.terms.error_answer.format(shown), style="answer")
    ranked = [wording.predictor(i) for i in _ranked(ensemble)[:3] if ensemble.importance[i] > 0]
    if error >= baseline:
        text = "That is no better than guessing, so the model has found nothing of use."
    else:
        text = f"It relies most on {listed(ranked)}. " if ranked else ""
        text += (
            f"One tree, which is far easier to read, has an error of {error_text(chapter, single)}"
        )
        text += (
            "; the gap is the cost of a simple story."
            if single > error
            else ", so the simple story costs nothing."
        )
    yield paragraph(f"{text} These are associations, which do not show cause and effect.")
    errors = {
        f"This model ({counted(len(ensemble.errors), 'tree')}), {_measured(ensemble)}": error,
        "One pruned tree, by cross-validation": single,
        f"Always guessing the {wording.terms.guess}": baseline,
    }
    rows = [(name, error_text(chapter, value), value) for name, value in errors.items()]
    yield from _bars(
        chapter, ("Prediction", "Error"), rows, f"{_error_name(chapter)}; shorter is better."
    )


def ensemble_details(chapter: Chapter[Ensemble]) -> Story:
    ensemble, wording = chapter.fit, chapter.wording
    yield heading("Error by number of trees")
    yield from chapter.figure(
        error_plot(ensemble, _error_name(chapter)),
        f"The error, measured {_measured(ensemble)}, as trees are added. "
        "Once the curve is flat, more trees will not help.",
    )
    yield heading("Importance")
    factor, largest = wording.terms.factor, max(map(abs, ensemble.importance))
    rows = [
        (
            wording.predictor(i),
            number(factor * ensemble.importance[i], factor * largest),
            ensemble.importance[i],
        )
        for i in _ranked(ensemble)[:MOST_VARIABLES]
    ]
    caption = (
        f"How much the error rises when a variable's values are shuffled"
        f"{wording.terms.difference_unit}. Variables that carry the same information share their "
        "importance."
    )
    if len(rows) < len(ensemble.importance):
        caption += f" These are the first {len(rows)} of {len(ensemble.importance):,}."
    yield from _bars(chapter, ("Variable", "Rise"), rows, caption)
    if ensemble.assessment.confusion:
        yield heading("Confusion matrix")
        yield from confusion_matrix(
            chapter, ensemble.assessment, f"Rows predicted {_measured(ensemble)}"
        )
    if ensemble.residuals:
        yield heading("Residuals")
        yield from chapter.figure(
            residual_plot(ensemble, wording.response),
            f"{capitalised(_measured(ensemble))}. Where the line is above zero the model "
            "predicts too little; the band holds 8 rows in 10.",
        )


def _bars(
    chapter: Chapter[Ensemble],
    titles: tuple[str, str],
    rows: list[tuple[str, str, float]],
    caption: str,
) -> Story:
    values = [0.0, *(value for _, _, value in rows)]
    cells: list[list[Cell]] = [
        [name, text, Bar(value, min(values), max(values), BAR_WIDTH - 2 * PADDING)]
        for name, text, value in rows
    ]
    columns = [
        TableColumn(titles[0], words=True),
        TableColumn(titles[1]),
        TableColumn("", width=BAR_WIDTH),
    ]
    return chapter.table(Table(columns, cells, chapter.page.width), caption)


def _ranked(ensemble: Ensemble) -> list[int]:
    return sorted(range(len(ensemble.importance)), key=lambda index: -ensemble.importance[index])


def _measured(ensemble: Ensemble) -> str:
    return "out of bag" if ensemble.settings.method == "FOREST" else "by cross-validation"


def _error_name(chapter: Chapter[Ensemble]) -> str:
    return capitalised(chapter.wording.terms.error)
