"""Excel and OpenDocument workbooks, through calamine."""

import io
import zipfile
import zlib
from collections.abc import Collection, Sequence
from datetime import timedelta
from functools import cache
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from arftool.decoding import Content
from arftool.errors import ArfError
from arftool.options.settings import Settings
from arftool.readers.choice import choose
from arftool.readers.content import check_unpacked
from arftool.readers.sheets import Extent, extent_of
from arftool.readers.table import Column, Notation, Table, cell_text
from arftool.readers.text.layout import body_of, find_layout, may_hold_totals, text_columns
from arftool.readers.text.numbers import is_number, table_mark
from arftool.readers.text.rows import HEAD_ROWS, TAIL_ROWS, head_of
from arftool.words import counted

MAX_CELLS = 50_000_000
SPARSE_CELLS = 2_000_000
"""Past this many cells, a sheet is refused unless one in twenty is filled."""
_FAULTS = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    KeyError,
    StopIteration,
    ParseError,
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
    head = cells[:HEAD_ROWS]
    points = any(isinstance(x, str) and "." in x and is_number(x) for row in head for x in row)
    typed_in = [
        ["" if isinstance(x, float) and x % 1 else cell_text(x) for x in row] for row in head
    ]
    notation = Notation(table_mark(typed_in), ".," if points else ",", declared=False)
    notation = notation.under(settings)

    def text(cell: Any) -> str:
        if isinstance(cell, float) and notation.decimal == ",":
            return cell_text(cell).replace(".", ",")
        if isinstance(cell, timedelta):  # the same column's values under a day come as times
            return str(cell)
        return cell_text(cell)

    first_line = 1 + (sheet.start or (0, 0))[0]
    rows = [
        (line, list(map(text, row)))
        for line, row in enumerate(cells, first_line)
        if row.count("") < len(row)
    ]
    layout = find_layout(head_of(rows), settings.header, notes)
    suspect = may_hold_totals(layout, [row for _, row in rows[-TAIL_ROWS:]], settings)

    def load(names: Sequence[str], verbatim: Collection[str]) -> list[Column]:
        return text_columns(body_of(rows, layout, suspect, settings, notes), layout, names)

    return Table(layout.names, load, notation, layout.row_names, layout.headings)


def _is_open_document(content: Content) -> bool:
    return b"opendocument" in content[:100]


def _fault(name: str, extent: Extent) -> str | None:
    """One stray cell in a far corner would have calamine fill all the cells up to it."""
    reach = f"Sheet {name} reaches to cell {' and '.join(extent.furthest)}"
    if extent.area > max(SPARSE_CELLS, 20 * extent.cells):
        return f"{reach}, far outside its table. Delete what lies outside the table."
    if extent.area > MAX_CELLS:
        return f"{reach}, past the limit of {MAX_CELLS:,} cells. Save it as CSV."
    return None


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
    archive = zipfile.ZipFile(io.BytesIO(content)) if content[:2] == b"PK" else None
    if archive:
        check_unpacked(sum(part.file_size for part in archive.infolist()), len(content))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = book.sheet_names
    if not names:
        raise ArfError("The workbook has no sheets.")

    @cache
    def extent(name: str) -> Extent:
        return extent_of(archive, name) if archive else Extent()

    def holds_table(name: str) -> bool:
        if _fault(name, extent(name)):
            return True
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        return min(sheet.height, sheet.width) > 1

    if given is None and len(names) > 1:
        shown = (
            about.name
            for about in book.sheets_metadata
            if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        )
        names = list(filter(holds_table, shown)) or names
        notes.append(f"The data is from sheet {names[0]}, the only one with a table.")
    name = names[choose(names, given, "sheet")]
    if fault := _fault(name, extent(name)):
        raise ArfError(fault)
    if hidden := extent(name).hidden_rows:
        notes.append(
            f"The sheet has {counted(hidden, 'hidden row')}, as a filter leaves them. They were "
            "read too; `where` in the config picks rows."
        )
    return book.get_sheet_by_name(name, load_merged_cells=not _is_open_document(content))
