"""Excel and OpenDocument workbooks, through calamine."""

import io
import re
import zipfile
import zlib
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
from arftool.readers.layout import body_of, find_layout, text_columns
from arftool.readers.numbers import is_number, shown_mark
from arftool.readers.rows import HEAD_ROWS, head_of
from arftool.readers.table import Column, Notation, Table, cell_text
from arftool.settings import Settings

MAX_CELLS = 50_000_000
_END = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
_FAULTS = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
)


def read_excel(content: Content, settings: Settings, notes: list[str]) -> Table:
    try:
        sheet = _sheet(content, settings.sheet, notes)
        cells = sheet.to_python() if _is_open_document(content) else _unmerged(sheet)
    except _FAULTS as error:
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


def _is_open_document(content: Content) -> bool:
    return b"opendocument" in content[:100]


def _check_size(archive: zipfile.ZipFile, packed: int) -> None:
    """One stray cell in a far corner would have calamine fill all the cells up to it."""
    check_unpacked(sum(part.file_size for part in archive.infolist()), packed)
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and (
            end := _END.search(archive.open(name).read(4096))
        ):
            columns = sum((letter - 64) * 26**at for at, letter in enumerate(end[1][::-1]))
            if columns * int(end[2]) > MAX_CELLS:
                raise ArfError(
                    f"A sheet reaches to cell {(end[1] + end[2]).decode()}, past the limit of "
                    f"{MAX_CELLS:,} cells. Delete what lies outside the table, or save it as CSV."
                )


def _unmerged(sheet: CalamineSheet) -> list[list[Any]]:
    """A cell merged down a column holds its value for every row that it spans."""
    cells = sheet.to_python()
    top, left = sheet.start or (0, 0)
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and 0 <= column - left < sheet.width and first >= top:
            for row in cells[first - top + 1 : last - top + 1]:
                row[column - left] = cells[first - top][column - left]
    return cells


def _sheet(content: Content, given: str | None, notes: list[str]) -> CalamineSheet:
    """The sheet asked for, or the only one that can hold a table."""
    if content[:2] == b"PK":
        _check_size(zipfile.ZipFile(io.BytesIO(content)), len(content))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = book.sheet_names
    if not names:
        raise ArfError("The workbook has no sheets.")
    if given is None and len(names) > 1:
        sheets = (
            book.get_sheet_by_name(about.name, load_merged_cells=False)
            for about in book.sheets_metadata
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        )
        names = [sheet.name for sheet in sheets if min(sheet.height, sheet.width) > 1] or names
        notes.append(f"The data is from sheet {names[0]}, the only one with a table.")
    name = names[choose(names, given, "sheet")]
    return book.get_sheet_by_name(name, load_merged_cells=not _is_open_document(content))
