"""Tables in a journal's manner: three rules, no grid, and a header on every page."""

import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, TypeAlias

from reportlab.platypus import Flowable, LongTable

from arftool.report import fonts, theme
from arftool.report.text import Span, paragraph

PADDING = 4.0
LONGEST_CELL = 700
Cell: TypeAlias = str | Span | Flowable | None


@dataclass(frozen=True)
class TableColumn:
    """Figures are set right and take the room they need; columns of `words` share the rest."""

    title: str
    words: bool = False
    width: float | None = None
    header: Flowable | None = None
    """A drawing in place of the title."""


def table(
    columns: Sequence[TableColumn],
    rows: Sequence[Sequence[Cell]],
    width: float,
    marked: Collection[int] = (),
    groups: Collection[int] = (),
) -> LongTable:
    """`marked` rows are tinted. A row among `groups` has one cell, which spans the table."""
    widths = _widths(columns, [row for i, row in enumerate(rows) if i not in groups], width)
    header = [
        column.header
        or paragraph(Span(column.title, bold=True), style="cell", right=not column.words)
        for column in columns
    ]
    body: list[list[Any]] = []
    by_row: list[tuple[Any, ...]] = []
    for index, row in enumerate(rows):
        first, spans = len(body) + 1, index in groups
        for piece in zip_longest(*map(_pieces, row)):
            body.append(
                [
                    _cell(cell, column.words or spans)
                    for cell, column in zip(piece, columns, strict=False)
                ]
            )
            _fill_strips(body[-1], widths)
            by_row += [("SPAN", (0, len(body)), (-1, len(body)))] if spans else []
        last = len(body)
        if index in marked:
            by_row.append(("BACKGROUND", (0, first), (-1, last), theme.ACCENT_TINT))
        if spans and index + 1 < len(rows):
            by_row.append(("NOSPLIT", (0, last), (-1, last + 1)))
        if not spans:
            by_row.append(("LINEBELOW", (0, last), (-1, last), 0.3, theme.FAINT))
    everywhere = ((0, 0), (-1, -1))
    style: list[tuple[Any, ...]] = [
        ("FONT", *everywhere, fonts.REGULAR, theme.SMALL, theme.SMALL * theme.LEADING),
        ("TEXTCOLOR", *everywhere, theme.INK),
        ("ALIGN", *everywhere, "RIGHT"),
        ("VALIGN", *everywhere, "TOP"),
        ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
        *((f"{side}PADDING", *everywhere, PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", *everywhere, 2.2) for side in ("TOP", "BOTTOM")),
        *by_row,
        ("LINEABOVE", (0, 0), (-1, 0), 0.8, theme.INK),
        ("LINEBELOW", (0, 0), (-1, 0), 0.4, theme.INK),
        ("LINEBELOW", (0, -1), (-1, -1), 0.8, theme.INK),
    ]
    return LongTable(
        [header, *body], widths, style=style, repeatRows=1, hAlign="LEFT", spaceAfter=8
    )


def _pieces(cell: Cell) -> list[Any]:
    """Long text runs on in further rows, because a row cannot be taller than a page."""
    if not isinstance(cell, str) or len(text := fonts.printable(cell)) <= LONGEST_CELL:
        return [cell]
    return textwrap.wrap(text, LONGEST_CELL, break_on_hyphens=False)


def _fill_strips(row: list[Any], widths: list[float]) -> None:
    for strip in (cell for cell in row if hasattr(cell, "fill")):
        cells = [pair for pair in zip(row, widths, strict=True) if isinstance(pair[0], Flowable)]
        strip.fill(max(cell.wrap(width - 2 * PADDING, 0)[1] for cell, width in cells))


def _text(cell: Cell) -> str:
    return cell.text if isinstance(cell, Span) else cell if isinstance(cell, str) else ""


def _cell(cell: Cell, words: bool) -> Any:
    if isinstance(cell, Span) or (words and isinstance(cell, str)):
        return paragraph(cell, style="cell", right=not words)
    return cell


def _widths(
    columns: Sequence[TableColumn], rows: Sequence[Sequence[Cell]], room: float
) -> list[float]:
    def needed(index: int, column: TableColumn) -> float:
        title = fonts.wrap(column.title, theme.SMALL, 48, bold=True)
        texts = {_text(row[index]) for row in rows}.union(title)
        return max(fonts.width(text, theme.SMALL, bold=True) for text in texts) + 2 * PADDING + 2

    widths = [
        column.width or (0.0 if column.words else needed(index, column))
        for index, column in enumerate(columns)
    ]
    share = max(room - sum(widths), 0) / max(widths.count(0.0), 1)
    return [each or max(share, 40) for each in widths]
