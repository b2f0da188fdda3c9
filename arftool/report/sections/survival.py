"""Survival curves."""

import numpy as np

from arftool.arrays import Bools
from arftool.model.analysis import Analysis
from arftool.model.condition import selected
from arftool.report import theme
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.plots.survival import Curve, survival_plot
from arftool.report.text import heading, paragraph


def survival_curves(chapter: Chapter[Analysis]) -> Story:
    schema, data, wording = chapter.fit.schema, chapter.dataset, chapter.wording
    if not schema.event:
        return
    yield heading("Survival curves")
    if data is None:
        yield paragraph("The curves need the data, and were left out of this report.")
        return
    events, everyone = data.roles[schema.event.variable.name], np.ones(len(data), bool)

    weights = data.design.weights if data.design else None

    def figure(panels: list[tuple[str, list[Curve]]], caption: str) -> Story:
        picture = survival_plot(
            data.response, events, panels, wording.response, chapter.page.width, weights
        )
        return chapter.figure(picture, caption)

    def by_arm(rows: Bools) -> list[Curve]:
        assert schema.treatment
        treated = data.roles[schema.treatment.variable.name] > 0
        arms = zip(wording.arms, (treated, ~treated), theme.ARMS, strict=True)
        return [Curve(name, rows & arm, *style) for name, arm, style in arms]

    if schema.treatment:
        yield from figure(
            [(f"All {wording.units} (n = {len(data):,})", by_arm(everyone))],
            "Kaplan–Meier curves of all rows, by arm.",
        )
    elif not chapter.fit.headlines:
        yield from figure(
            [("", [Curve("All rows", everyone, theme.BLUE)])], "The Kaplan–Meier curve."
        )
    for subset in chapter.fit.headlines:
        inside, name = selected(subset.rule, data.columns), f"Subset {subset.rank}"
        others = f"The others (n = {len(data) - subset.n:,})"
        yield chapter.subset_heading(subset)
        if schema.treatment:
            panels = [(f"{name} (n = {subset.n:,})", by_arm(inside)), (others, by_arm(~inside))]
        else:
            panels = [
                (
                    "",
                    [
                        Curve(f"{name} (n = {subset.n:,})", inside, theme.ACCENT),
                        Curve(others, ~inside, theme.BLUE, theme.DASHES),
                    ],
                )
            ]
        arms = ", by arm" * bool(schema.treatment)
        yield from figure(
            panels, f"Kaplan–Meier curves of subset {subset.rank} and of the other rows{arms}."
        )
