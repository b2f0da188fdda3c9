"""Excel and OpenDocument workbooks, through calamine."""

import io
import zipfile
from collections.abc import Collection, Sequence
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from arftool.errors import ArfError
from arftool.readers.choice import choose
from arftool.readers.content import Content, check_unpacked
from arftool.readers.layout import HEAD_ROWS, body_of, find_layout, head_of, text_columns
from arftool.readers.numbers import is_number, shown_mark
from arftool.readers.table import Column, Notation, Table, cell_text
from arftool.settings import Settings


def read_excel(content: Content, settings: Settings, notes: list[str]) -> Table:
    try:
        sheet = _sheet(content, settings.sheet, notes)
        cells = sheet.to_python()
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise ArfError(
            f"The file is not a workbook that can be read ({error}). If it is a zip archive, "
            "unpack it; if it has a password, save it without."
        ) from error
    # One column may mix true numbers with numbers typed as text, so all are spelled alike.
    typed_in = [cell for row in cells[:HEAD_ROWS] for cell in row if isinstance(cell, str)]
    doubtful = ".," if any("." in cell and is_number(cell) for cell in typed_in) else ","
    notation = Notation(shown_mark(typed_in), doubtful, declared=False).under(settings)

    def text(cell: Any) -> str:
        if isinstance(cell, float) and notation.decimal == ",":
            return cell_text(cell).replace(".", ",")
        return cell_text(cell)

    first_line = 1 + (sheet.start or (0, 0))[0]
    rows = [(line, list(map(text, row))) for line, row in enumerate(cells, first_line)]
    layout = find_layout(head_of(rows), settings.header, notes)

    def load(names: Sequence[str], verbatim: Collection[str]) -> list[Column]:
        return text_columns(body_of(rows, layout, notes), layout, names)

    return Table(layout.names, load, notation, layout.row_names)


def _sheet(content: Content, given: str | None, notes: list[str]) -> CalamineSheet:
    """The sheet asked for, or the only one that can hold a table."""
    if content[:2] == b"PK":
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_unpacked(sum(part.file_size for part in parts), len(content))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = book.sheet_names
    if not names:
        raise ArfError("The workbook has no sheets.")
    if given is None and len(names) > 1:
        sheets = (
            book.get_sheet_by_name(about.name)
            for about in book.sheets_metadata
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        )
        names = [sheet.name for sheet in sheets if min(sheet.height, sheet.width) > 1] or names
        notes.append(f"The data is from sheet {names[0]}, the only one with a table.")
    return book.get_sheet_by_name(names[choose(names, given, "sheet")])
