"""Tables in a journal's manner: three rules, no grid, and a header on every page."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from reportlab.platypus import Flowable, LongTable

from arftool.report import fonts, theme
from arftool.report.text import Span, paragraph

PADDING = 4.0
Cell: TypeAlias = str | Span | Flowable | None


@dataclass(frozen=True)
class Column:
    """Figures are set right and take the room they need; columns of `words` share the rest."""

    title: str
    words: bool = False
    width: float | None = None
    header: Flowable | None = None
    """A drawing in place of the title."""


def table(
    columns: Sequence[Column],
    rows: Sequence[Sequence[Cell]],
    width: float,
    marked: Collection[int] = (),
    groups: Collection[int] = (),
) -> LongTable:
    """`marked` rows are tinted. A row among `groups` is a subheading that spans the table."""
    widths = _widths(columns, [row for i, row in enumerate(rows) if i not in groups], width)
    header = [
        column.header
        or paragraph(Span(column.title, bold=True), style="cell", right=not column.words)
        for column in columns
    ]
    body = [
        [
            _cell(cell, column.words or i in groups)
            for cell, column in zip(row, columns, strict=False)
        ]
        for i, row in enumerate(rows)
    ]
    for row in body:
        for strip in (cell for cell in row if hasattr(cell, "fill")):
            cells = zip(row, widths, strict=True)
            heights = [c.wrap(w - 2 * PADDING, 0)[1] for c, w in cells if isinstance(c, Flowable)]
            strip.fill(max(heights))
    everywhere = ((0, 0), (-1, -1))
    style = [
        ("FONT", *everywhere, fonts.REGULAR, theme.SMALL, theme.SMALL * theme.LEADING),
        ("TEXTCOLOR", *everywhere, theme.INK),
        ("ALIGN", *everywhere, "RIGHT"),
        ("VALIGN", *everywhere, "TOP"),
        ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
        *((f"{side}PADDING", *everywhere, PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", *everywhere, 2.2) for side in ("TOP", "BOTTOM")),
        ("LINEBELOW", (0, 1), (-1, -1), 0.3, theme.FAINT),
        ("LINEABOVE", (0, 0), (-1, 0), 0.8, theme.INK),
        ("LINEBELOW", (0, 0), (-1, 0), 0.4, theme.INK),
        ("LINEBELOW", (0, -1), (-1, -1), 0.8, theme.INK),
        *(("BACKGROUND", (0, i + 1), (-1, i + 1), theme.ACCENT_TINT) for i in marked),
        *(("SPAN", (0, i + 1), (-1, i + 1)) for i in groups),
    ]
    # Only a cell that may be taller than a page is worth breaking a row for.
    tall = any(len(_text(cell)) > 600 for row in rows for cell in row)
    return LongTable(
        [header, *body],
        widths,
        style=style,
        repeatRows=1,
        splitInRow=int(tall),
        hAlign="LEFT",
        spaceAfter=8,
    )


def _text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else getattr(cell, "text", "")


def _cell(cell: Cell, words: bool) -> Any:
    if isinstance(cell, Span) or (words and isinstance(cell, str)):
        return paragraph(cell, style="cell", right=not words)
    return cell


def _widths(columns: Sequence[Column], rows: Sequence[Sequence[Cell]], room: float) -> list[float]:
    def needed(index: int, column: Column) -> float:
        title = fonts.wrap(column.title, theme.SMALL, 48, bold=True)
        texts = {_text(row[index]) for row in rows}.union(title)
        return max(fonts.width(text, theme.SMALL, bold=True) for text in texts) + 2 * PADDING + 2

    widths = [
        column.width or (0.0 if column.words else needed(index, column))
        for index, column in enumerate(columns)
    ]
    share = max(room - sum(widths), 0) / max(widths.count(0.0), 1)
    return [each or max(share, 40) for each in widths]
