"""A comparison along the variables of a subset: each arm's response, and the effect."""

from itertools import pairwise

import numpy as np
from msgspec import Struct

from arftool.arrays import Bools, Floats
from arftool.model.condition import Condition, selected, value_text
from arftool.model.findings import Subset
from arftool.model.schema import Dataset, Variable
from arftool.outcomes import Outcome, outcome_of
from arftool.output.wording import Wording
from arftool.report import theme
from arftool.report.keys import Key
from arftool.report.picture import Pen, Picture, dot
from arftool.report.plots.grid import Title, grid
from arftool.report.plots.marks import OVERALL
from arftool.report.plots.panel import Axis
from arftool.report.plots.scale import scale_of
from arftool.words import capitalised, listed, number

MOST_VARIABLES = 3
GROUP_ROWS = 60
MOST_GROUPS = 7


class Steps(Struct, frozen=True):
    """Rows in a few groups along a variable, each wholly inside or outside its condition."""

    axis: Axis
    groups: list[Bools]
    inside: list[bool]

    @property
    def title(self) -> Title:
        """Of its panel."""
        return Title(notes=[f"n = {sum(rows.sum() for rows in self.groups):,}"])

    @property
    def positions(self) -> list[float]:
        """Of the groups along the axis."""
        return [at for at, _ in self.axis.ticks]


def effect_plots(
    dataset: Dataset, wording: Wording, subset: Subset, width: float
) -> list[tuple[Picture, str]]:
    """The effect along each variable and, with a treatment, the arms; each with its caption."""
    outcome, shown = outcome_of(dataset), subset.rule[:MOST_VARIABLES]
    steps = [_steps(dataset, wording, subset, condition) for condition in shown]
    width = min(width, 360) if len(steps) == 1 else width
    along = f"in groups by {listed([wording.predictor(each.variable) for each in shown])}"
    among = " Each panel has the rows that meet the subset's other conditions." * (
        len(subset.rule) > 1
    )
    against = "" if dataset.schema.treatment else ", against all other rows,"
    caption = f"The {wording.figure_name}{against} {along}, with ordinary 95% intervals.{among}"
    plots = [(_effects(outcome, wording, steps, subset.overall_figure, width), caption)]
    if flag := dataset.schema.treatment:
        picture = _arms(
            outcome, wording, steps, dataset.roles[flag.variable.name] > 0, subset, width
        )
        plots.append(
            (picture, f"The {wording.base.measure(subset.target)} in each arm, in the same groups.")
        )
    return plots


def _effects(
    outcome: Outcome, wording: Wording, steps: list[Steps], overall: float, width: float
) -> Picture:
    checks = [[outcome.checked(rows) for rows in each.groups] for each in steps]
    known = [x for each in checks for x in each if x["effect"] is not None]
    heights = [x[name] for x in known for name in ("ci_low", "ci_high")]
    y = Axis.of_effects(capitalised(wording.figure_name), [overall, *heights], wording.terms)
    picture, plots = grid(
        width, 115, [each.axis for each in steps], y, [each.title for each in steps], len(steps)
    )
    for panel, each, own in zip(plots, steps, checks, strict=True):
        panel.level(overall, OVERALL)
        for at, inside, check in zip(each.positions, each.inside, own, strict=True):
            if check["effect"] is not None:
                colour = theme.ACCENT if inside else theme.BLUE
                low, middle, high = np.clip(
                    [check[x] for x in ("ci_low", "effect", "ci_high")], *y.limits
                )
                panel.ranges(at, low, high, Pen(colour, 1))
                panel.plot(at, middle, dot(colour, 4.5))
    key = Key(picture)
    key.mark("In the subset", dot(theme.ACCENT, 4.5))
    key.mark("Outside it", dot(theme.BLUE, 4.5))
    key.mark("All rows" if wording.schema.treatment else "No difference", OVERALL)
    key.draw()
    return picture


def _arms(
    outcome: Outcome,
    wording: Wording,
    steps: list[Steps],
    treated: Bools,
    subset: Subset,
    width: float,
) -> Picture:
    means = [
        np.array(
            [
                [outcome.take(rows & arm).group().mean for rows in each.groups]
                for arm in (treated, ~treated)
            ],
            float,
        )
        for each in steps
    ]
    heights, base = np.hstack(means), wording.base
    y = Axis.spanning(
        capitalised(base.average), np.nanmin(heights), np.nanmax(heights), base.terms, True
    )
    picture, plots = grid(
        width, 100, [each.axis for each in steps], y, [each.title for each in steps], len(steps)
    )
    pens = [Pen(colour, 1.2, dashes, "o", 4) for colour, dashes in theme.ARMS]
    for panel, each, own in zip(plots, steps, means, strict=True):
        half = 0.5 / len(each.groups)
        for at in np.compress(each.inside, each.positions):
            panel.box([at - half, at + half], y.limits, theme.ACCENT_TINT)
        for values, pen in zip(own, pens, strict=True):
            panel.plot(each.positions, values, pen)
    key = Key(picture)
    for name, pen in zip(wording.arms, pens, strict=True):
        key.mark(name, pen)
    key.patch("Subset", theme.ACCENT_TINT)
    key.draw()
    return picture


def _steps(dataset: Dataset, wording: Wording, subset: Subset, condition: Condition) -> Steps:
    variable, values = (
        dataset.schema.predictors[condition.variable],
        dataset.columns[condition.variable],
    )
    pool = selected(tuple(each for each in subset.rule if each is not condition), dataset.columns)
    label, met = wording.predictor(condition.variable), condition.holds(values)
    scale = scale_of(variable, label, values[pool], condition, slots=MOST_GROUPS)
    if scale.slotted:
        places = scale.place(values)
        named = [(name, pool & (places == at)) for at, name in scale.ticks]
    else:
        named = [("missing", pool & np.isnan(values))] if scale.missing else []
        named += _ranges(variable, values, pool, met)
    centres = ((np.arange(len(named)) + 0.5) / len(named)).tolist()
    ticks = [
        (at, f"{name} (n={rows.sum():,})") for at, (name, rows) in zip(centres, named, strict=True)
    ]
    axis = Axis(label, ticks, slotted=True)
    return Steps(axis, [rows for _, rows in named], [bool(met[rows].any()) for _, rows in named])


def _ranges(variable: Variable, values: Floats, pool: Bools, met: Bools) -> list[tuple[str, Bools]]:
    """Groups of about equal size, which part where the condition does."""
    order = np.flatnonzero(pool & (values == values))
    order = order[values[order].argsort()]
    ordered, size = values[order], max(GROUP_ROWS, len(order) / (MOST_GROUPS - 1))
    bounds, firsts = [0, *np.flatnonzero(np.diff(met[order])) + 1, len(order)], set()
    for low, high in pairwise(bounds):
        count = max(round((high - low) / size), 1)
        firsts |= set(ordered[low + np.arange(count) * (high - low) // count].tolist())
    groups = [
        pool & (values >= low) & (values < high)
        for low, high in pairwise([*sorted(firsts), np.inf])
    ]

    def text(value: float) -> str:
        whole = variable.kind != "numeric" or value % 1 == 0
        return (
            value_text(value, variable)
            if whole
            else number(value, ordered[len(order) * 3 // 4] - ordered[len(order) // 4])
        )

    return [
        (" to ".join(dict.fromkeys(map(text, (values[rows].min(), values[rows].max())))), rows)
        for rows in groups
    ]
