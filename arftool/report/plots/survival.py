"""Kaplan–Meier curves, with censoring marks and the numbers at risk."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from arftool.arrays import Bools, Floats, thinned
from arftool.inference.survival import KaplanMeier, Times
from arftool.report import fonts, theme
from arftool.report.keys import KEY_HEIGHT, Key
from arftool.report.picture import CENTRE, Pen, Picture
from arftool.report.plots.panel import LINE, Axis, Panel
from arftool.report.plots.scale import round_ticks
from arftool.report.trees.layout import Rectangle

MOST_STEPS = 500
MOST_MARKS = 150
_HEIGHT, _LEFT, _GAP = 125.0, 44.0, 34.0
_CENSORED = Pen(theme.INK, 0, marker="|", size=4)


class Curve(Struct, frozen=True):
    """Some rows, and how to draw them."""

    name: str
    rows: Bools
    colour: str
    dashes: tuple[float, ...] = ()

    @property
    def pen(self) -> Pen:
        return Pen(self.colour, 1.2, self.dashes)


def survival_plot(
    times: Floats,
    events: Floats,
    panels: Sequence[tuple[str, Sequence[Curve]]],
    label: str,
    width: float,
    weights: Floats | None = None,
) -> Picture:
    """Panels side by side, each with a title and the same kinds of curve."""
    width = min(width, 380) if len(panels) == 1 else width
    count, end = len(panels[0][1]), float(times.max())
    picture = Picture(width, 16 + _HEIGHT + 27 + (count + 1) * LINE + KEY_HEIGHT)
    each = (width - _LEFT - 14 - _GAP * (len(panels) - 1)) / len(panels)
    ticks, shares = round_ticks(0, end, 5), [(step / 4, f"{25 * step}%") for step in range(5)]
    for place, (title, curves) in enumerate(panels):
        area = Rectangle(_LEFT + place * (each + _GAP), 16, each, _HEIGHT)
        panel = Panel(picture, area, Axis("", ticks, (0, end or 1)), Axis("", shares, (0, 1.02)))
        panel.frame(ticks, shares)
        picture.write(area.left, 10, fonts.wrapped(title, theme.SMALLEST, each, 1, True), bold=True)
        picture.write(
            area.centre[0],
            area.bottom + 22,
            fonts.wrapped(label, theme.SMALL, each, 1),
            theme.SMALL,
            align=CENTRE,
        )
        picture.write(area.left - 28, area.bottom + 25 + LINE / 2, "At risk", colour=theme.MUTED)
        for row, curve in enumerate(curves, 1):
            own, seen = times[curve.rows], events[curve.rows]
            if not len(own):
                continue
            estimate = KaplanMeier(
                Times.of(own, seen, None if weights is None else weights[curve.rows])
            )
            steps = np.concatenate(
                [[0], thinned(estimate.times.event_times, MOST_STEPS), [own.max()]]
            )
            heights = estimate.at(steps)
            panel.plot(np.repeat(steps, 2), np.append(1, np.repeat(heights, 2)[:-1]), curve.pen)
            marks = thinned(np.unique(own[seen == 0]), MOST_MARKS)
            panel.plot(marks, estimate.at(marks), _CENSORED._replace(colour=curve.colour))
            y = area.bottom + 25 + (row + 0.5) * LINE
            picture.draw([(area.left - 28, y - 2.5), (area.left - 15, y - 2.5)], curve.pen)
            for at, _ in ticks:
                picture.write(
                    area.left + each * at / end,
                    y,
                    f"{(own >= at).sum():,}",
                    align=CENTRE,
                    colour=curve.colour,
                )
    picture.write(7, 16 + _HEIGHT / 2, "Without the event", theme.SMALL, align=CENTRE, turned=True)
    key = Key(picture)
    for curve in panels[0][1]:
        key.mark(curve.name, curve.pen)
    key.mark("Censored", _CENSORED)
    key.draw()
    return picture
