"""Excel and OpenDocument workbooks, through calamine."""

import io
import zipfile
from collections.abc import Collection, Sequence

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from arftool.errors import ArfError
from arftool.readers.choice import choose
from arftool.readers.content import Content, check_unpacked
from arftool.readers.layout import Row, body_of, find_layout, head_of, text_columns
from arftool.readers.table import Column, Notation, Table, cell_text
from arftool.settings import Settings


def read_excel(content: Content, settings: Settings, notes: list[str]) -> Table:
    try:
        rows = _rows(content, settings.sheet)
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise ArfError(
            f"The file is not a workbook that can be read ({error}). If it is a zip archive, "
            "unpack it; if it has a password, save it without."
        ) from error
    layout = find_layout(head_of(rows), settings.header, notes)

    def load(names: Sequence[str], verbatim: Collection[str]) -> list[Column]:
        return text_columns(body_of(rows, layout, notes), layout, names)

    return Table(layout.names, load, Notation(declared=False), layout.row_names)


def _rows(content: Content, sheet: str | None) -> list[Row]:
    """Cells as text, since one column of a sheet may mix numbers, dates and words."""
    if content[:2] == b"PK":
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_unpacked(sum(part.file_size for part in parts), len(content))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = book.sheet_names
    if sheet is None and len(names) > 1:
        names = [
            about.name
            for about in book.sheets_metadata
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            and book.get_sheet_by_name(about.name).start is not None
        ]
    if not names:
        return []
    chosen = book.get_sheet_by_name(names[choose(names, sheet, "sheet")])
    first_line = 1 + (chosen.start or (0, 0))[0]
    cells = chosen.to_python()
    return [(line, list(map(cell_text, row))) for line, row in enumerate(cells, first_line)]
