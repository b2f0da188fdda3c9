"""The forest plot: a table of subsets, with each one's interval drawn beside its figures."""

from collections.abc import Sequence

from msgspec import Struct

from arftool.model.effects import Arms
from arftool.model.findings import Subset
from arftool.output.wording import Wording
from arftool.report import theme
from arftool.report.strips import Estimate, ForestAxis, ForestRow, forest_axis
from arftool.report.tables import PADDING, Cell, Table, TableColumn
from arftool.report.text import Span
from arftool.words import capitalised, clipped

PLOT_WIDTH = 138.0


class Entry(Struct, frozen=True):
    """A row of the plot. With no `n` it is a subheading."""

    label: Span | str
    text: str = ""
    n: int | None = None
    estimate: Estimate | None = None


def subset_entry(wording: Wording, subset: Subset, label: Span | str) -> Entry:
    low, high = (subset.figure if end is None else end for end in (subset.ci_low, subset.ci_high))
    estimate = Estimate(subset.figure, low, high, subset.overall_figure, hollow=subset.local)
    return Entry(label, wording.phrase(subset.rule), subset.n, estimate)


def rest_entry(wording: Wording, subset: Subset, rows: int) -> Entry:
    """The others of so many rows. Where an effect is against them, they stand at no effect."""
    text = ", with ".join(filter(None, ("→ The others", wording.others(subset.rule))))
    if subset.contrast and subset.contrast.rest_arms:
        return effect_entry(text, subset.contrast.rest_arms, subset.overall_figure, theme.BLUE)
    figure = subset.overall_figure if subset.rest_figure is None else subset.rest_figure
    return Entry(
        "",
        text,
        rows - subset.n,
        Estimate(figure, figure, figure, subset.overall_figure, theme.BLUE),
    )


def overall_entry(n: int, mean: float, text: str = "All rows") -> Entry:
    return Entry("", text, n, Estimate(mean, mean, mean, mean, theme.MUTED))


def effect_entry(text: str, arms: Arms, overall: float, colour: str = theme.MUTED) -> Entry:
    """The plain effect in some rows, with its ordinary interval."""
    effect = arms.effect
    estimate = Estimate(effect.value, effect.low, effect.high, overall, colour) if effect else None
    return Entry("", text, arms.treated.n + arms.control.n, estimate)


def forest_table(entries: Sequence[Entry], wording: Wording, width: float) -> Table:
    axis = forest_axis([each.estimate for each in entries if each.estimate], wording.terms)
    room = PLOT_WIDTH - 2 * PADDING
    columns = [
        TableColumn("#", words=True, width=22),
        TableColumn("Subset", words=True),
        TableColumn(capitalised(clipped(wording.units, 20))),
        TableColumn(capitalised(wording.figure_name)),
        TableColumn("95% interval"),
        TableColumn("", width=PLOT_WIDTH, header=ForestAxis(axis, room)),
    ]
    rows: list[list[Cell]] = []
    for entry in entries:
        estimate = entry.estimate
        if entry.n is None:
            rows.append([entry.label])
        elif estimate is None:
            rows.append([entry.label, entry.text, f"{entry.n:,}", "–", "–", None])
        else:
            ends = " to ".join(map(wording.figure, (estimate.low, estimate.high)))
            figures = [wording.figure(estimate.mean), ends if estimate.low < estimate.high else ""]
            rows.append(
                [entry.label, entry.text, f"{entry.n:,}", *figures, ForestRow(estimate, axis, room)]
            )
    groups = [index for index, entry in enumerate(entries) if entry.n is None]
    return Table(columns, rows, width, groups=groups)
