"""On request, the least-squares table, as a cross-check on the tree."""

from arftool.errors import ArfError
from arftool.inference.linear_model import Term, least_squares
from arftool.model.analysis import Fit
from arftool.outcomes import outcome_of
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import heading, paragraph
from arftool.words import number, p_value, percent

_UNITS = {"date": " (per day)", "datetime": " (per second)"}


def linear_model(chapter: Chapter[Fit]) -> Story:
    assert chapter.dataset is not None
    yield heading("Linear model")
    columns = [TableColumn("Term", words=True)]
    columns += [TableColumn(title) for title in ("Estimate", "Standard error", "t", "p")]
    for target, outcome in outcome_of(chapter.dataset).targets().items():
        try:
            model = least_squares(chapter.dataset, outcome.plain.values)
        except ArfError as error:
            yield paragraph(str(error))
            return
        rows = [_row(chapter, term) for term in model.terms]
        coded = outcome.plain.terms.coding
        caption = (
            f"Least squares of {chapter.wording.outcome(target)}{coded} on all the variables, "
            f"which explains {percent(model.r_squared)} of its variance ({model.degrees:,} "
            "residual degrees of freedom). It sees straight-line trends only, and can miss a band "
            "that a tree finds. Its p-values are the ordinary ones, each for one term."
        )
        yield from chapter.table(Table(columns, rows, chapter.page.width), caption)


def _row(chapter: Chapter[Fit], term: Term) -> list[Cell]:
    name = "Intercept"
    if term.variable is not None:
        variable = chapter.fit.schema.predictors[term.variable]
        name = chapter.wording.name(variable)
        if term.missing:
            name += " is missing"
        elif term.levels:
            level = (
                variable.levels[term.levels[0]]
                if len(term.levels) == 1
                else f"{len(term.levels)} rarer levels"
            )
            name += f": {level}, against {variable.levels[term.reference]}"
        else:
            name += _UNITS.get(variable.kind, "")
    if term.estimate is None:
        return [f"{name} (adds nothing to the terms above)", "–", "–", "–", "–"]
    # Five decimals, as other programs print them, unless the term's own scale is far from that.
    scale = 0.001 if 0.001 <= term.error < 1000 else term.error
    figures = [number(value, scale) for value in (term.estimate, term.error)]
    return [name, *figures, number(term.t, 1), p_value(term.p)]
