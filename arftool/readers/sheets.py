"""What calamine does not tell of an xlsx sheet, read from its XML before it is loaded."""

import re
import zipfile
from dataclasses import dataclass
from posixpath import normpath
from xml.etree import ElementTree

_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d{1,7})"[^>/]*>(?!</)')
_HIDDEN = re.compile(rb'<(?:\w+:)?row [^>]*?hidden="(?:1|true)"[^>/]*>')
_PIECE = 1 << 22


@dataclass(frozen=True)
class Extent:
    """`area` is the number of cells from A1 to the far corner, of which `cells` are filled.

    `furthest` names the filled cells in the last row and in the last column.
    """

    cells: int = 0
    area: int = 0
    furthest: tuple[str, ...] = ()
    hidden_rows: int = 0


def extent_of(archive: zipfile.ZipFile, sheet: str) -> Extent:
    cells, hidden, rest = 0, 0, b""
    lowest = rightmost = (b"", b"0")
    if (part := _part(archive, sheet)) is None:
        return Extent()
    with archive.open(part) as file:
        while piece := file.read(_PIECE):
            whole, end, rest = (rest + piece).rpartition(b"row>")
            found = _CELL.findall(whole + end)
            cells, hidden = cells + len(found), hidden + len(_HIDDEN.findall(whole))
            lowest = max([lowest, *found[-1:]], key=lambda cell: int(cell[1]))
            rightmost = max([rightmost, *dict(found).items()], key=lambda cell: _number(cell[0]))
    furthest = dict.fromkeys(b"".join(cell).decode() for cell in (lowest, rightmost))
    return Extent(cells, _number(rightmost[0]) * int(lowest[1]), tuple(furthest), hidden)


def _number(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1]))


def _part(archive: zipfile.ZipFile, sheet: str) -> str | None:
    """The sheet's file in the archive. Other kinds of workbook have none."""
    if "xl/workbook.xml" not in archive.namelist():
        return None
    book, links = (
        ElementTree.fromstring(archive.read(name))
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for entry in book.iterfind(".//{*}sheet"):
        if entry.get("name") == sheet:
            link = next(value for key, value in entry.items() if key.endswith("}id"))
            target = targets[link]
            return target[1:] if target.startswith("/") else normpath(f"xl/{target}")
    return None
