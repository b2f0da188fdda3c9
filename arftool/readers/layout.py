"""Where the table lies in the rows of a text file or a sheet: its header, body and footer."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from arftool.errors import ArfError
from arftool.readers.choice import tidy
from arftool.readers.dates import is_date
from arftool.readers.header import find_start
from arftool.readers.rows import Row, filled
from arftool.readers.table import Column, text_column

FOOTER_ROWS = 10
_TOTAL = re.compile(r"(grand |sub)?totals?:?|(sum|mean|average):?", re.I)
_REMARK = re.compile(r"[*#`=_]|--|\w+: ")
_INDEX = re.compile(r"|Unnamed: 0|\.\.\.1|rownames|__index_level_\d+__")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    row_names: tuple[str, ...]
    lines_above: int
    """The lines before the first row of data."""
    sample: list[list[str]]
    """The first rows of data."""


def column_names(cells: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """Tidy names, V1, V2, … where there are none; and those of columns that only index rows."""
    names = [tidy(cell) for cell in cells]
    indexes = [at for at, name in enumerate(names) if (name or not at) and _INDEX.fullmatch(name)]
    taken = set(names)
    names = [
        name or (f"V{at}_" if f"V{at}" in taken else f"V{at}") for at, name in enumerate(names, 1)
    ]
    return names, tuple(names[at] for at in indexes)


def find_layout(head: list[Row], header: int | None, notes: list[str]) -> Layout:
    if not head:
        raise ArfError("The file is empty. Export the data again.")
    if header is None:
        start, named = find_start(head)
    elif header in (lines := [0] + [line for line, _ in head]):
        start, named = max(0, lines.index(header) - 1), header > 0
    else:
        raise ArfError(f"--header is {header}, but that line is empty or past the top of the data.")
    line, first = head[start]
    sample = [cells for _, cells in head[start + named :]]
    if start and header is None:
        notes.append(f"The text above line {line} was skipped as a title.")
    if not sample:
        raise ArfError("The file has column names but no rows. Export the data again.")
    if named and _lacks_row_name(first, sample):
        first = ["", *first]
    width = len(first)
    while not any(filled(cells[width - 1 : width]) for cells in [first, *sample]):
        width -= 1
    if named:
        return Layout(*column_names(first[:width]), line, sample)
    notes.append(f"The file has no header line, so its columns are named V1 to V{width}.")
    above = head[start - 1][0] if start else 0
    return Layout([f"V{at + 1}" for at in range(width)], (), above, sample)


def _lacks_row_name(header: list[str], sample: list[list[str]]) -> bool:
    """R writes no name above its row names."""
    longer = [cells for cells in sample if len(cells) == len(header) + 1]
    distinct = len({cells[0] for cells in longer})
    return distinct == len(sample) and any(cells[-1].strip() for cells in longer)


def is_footer(cells: list[str], layout: Layout) -> bool:
    """Whether a last row is a row of totals or a remark, and so no data."""
    first = next((cell.strip() for cell in cells if cell.strip()), "")
    if _TOTAL.fullmatch(first):
        return not any(first in map(str.strip, row) for row in layout.sample[:-FOOTER_ROWS])
    if filled(cells) > 1 or first != cells[0].strip() or len(layout.names) == 1:
        return False
    # A lone word is a row cut short, and a few words before separators may be a level.
    words = len(first.split())
    return not is_date(first) and (
        bool(_REMARK.match(first)) or words > (1 if len(cells) == 1 else 5)
    )


def body_of(rows: Iterable[Row], layout: Layout, notes: list[str]) -> Iterator[list[str]]:
    """The rows of data, each with one cell per column."""
    waiting: deque[Row] = deque()
    for row in rows:
        if row[0] > layout.lines_above and any(map(str.strip, row[1])):
            waiting.append(row)
            if len(waiting) > FOOTER_ROWS:
                yield _checked(waiting.popleft(), len(layout.names))
    while len(waiting) > 1 and is_footer(waiting[-1][1], layout):
        line, cells = waiting[-1]
        if filled(cells) > 1 and any(other[0] == cells[0] for _, other in list(waiting)[:-1]):
            break
        notes.append(f"Line {line:,} was skipped as a summary or a remark below the table.")
        waiting.pop()
    yield from (_checked(row, len(layout.names)) for row in waiting)


def _checked(row: Row, width: int) -> list[str]:
    line, cells = row
    if len(cells) == width:
        return cells
    if len(cells) < width or filled(cells[width:]):
        raise ArfError(
            f"Line {line:,} has {len(cells):,} {'field' if len(cells) == 1 else 'fields'}, but "
            f"the table has {width:,} columns. Look there for a lost or unquoted separator, or "
            "give --delimiter or --header."
        )
    return cells[:width]


def text_columns(body: Iterable[list[str]], layout: Layout, names: Sequence[str]) -> list[Column]:
    places = {name: at for at, name in enumerate(layout.names)}
    rows = list(body)
    return [text_column(name, [row[places[name]] for row in rows]) for name in names]
