"""Rows of text cells, as a text file or a sheet gives them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from arftool.readers.table import check_width

Row = tuple[int, list[str]]
"""The line that a row ends on, and its cells."""

HEAD_ROWS = 200
TAIL_ROWS = 60
HEAD_CELLS = 20_000


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def head_of(rows: Iterable[Row]) -> list[Row]:
    """The first rows that are not empty: enough to tell the layout by."""
    head, size = [], 0
    for line, cells in rows:
        check_width(len(cells))
        if any(map(str.strip, cells)):
            head.append((line, cells))
            size += len(cells)
        if len(head) >= HEAD_ROWS or (size > HEAD_CELLS and len(head) >= 12):
            break
    return head


def usual_width(head: Sequence[Row]) -> int:
    """The width that holds the most cells, so that many short title lines do not outvote it."""
    counts = Counter(len(cells) for _, cells in head)
    return max(counts, key=lambda width: counts[width] * min(width, 3))
