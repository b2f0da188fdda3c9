"""Tables, with their header on every page."""

import textwrap
from itertools import zip_longest
from typing import Any

from reportlab.platypus import Flowable, LongTable

from arftool.report import fonts, theme
from arftool.report.pdf.drawings import DrawnStrip
from arftool.report.pdf.paragraphs import set_text
from arftool.report.strips import Strip
from arftool.report.tables import PADDING, Cell, Table
from arftool.report.text import Span, Text, paragraph

LONGEST_CELL = 700


def set_table(table: Table) -> LongTable:
    columns, rows, marked, groups = table.columns, table.rows, table.marked, table.groups
    widths = table.widths()
    header = [_cell(cell, column.words) for cell, column in zip(table.header, columns, strict=True)]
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
    if len(body) > 3 and len(body) == len(rows):  # The last row is not left alone on a page.
        by_row.append(("NOSPLIT", (0, -2), (-1, -1)))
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
    for strip in (cell for cell in row if isinstance(cell, DrawnStrip)):
        cells = [pair for pair in zip(row, widths, strict=True) if isinstance(pair[0], Flowable)]
        strip.height = max(cell.wrap(width - 2 * PADDING, 0)[1] for cell, width in cells)


def _cell(cell: Cell, words: bool) -> Any:
    if isinstance(cell, Span) or (words and isinstance(cell, str)):
        cell = paragraph(cell, style="cell", right=not words)
    if isinstance(cell, Text):
        return set_text(cell)
    return DrawnStrip(cell) if isinstance(cell, Strip) else cell
