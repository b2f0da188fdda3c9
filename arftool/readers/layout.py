"""Where the table lies in the rows of a text file or a sheet: its header, body and footer."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from arftool.errors import ArfError
from arftool.readers.choice import tidy
from arftool.readers.dates import is_date
from arftool.readers.numbers import is_missing, is_number, resembles_number
from arftool.readers.table import Column, check_width, text_column

Row = tuple[int, list[str]]
"""The line that a row ends on, and its cells."""

HEAD_ROWS = 200
HEAD_CELLS = 20_000
FOOTER_ROWS = 10
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.I)
_INDEX = re.compile(r"|Unnamed: 0|\.\.\.1|rownames|__index_level_\d+__")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    row_names: tuple[str, ...]
    lines_above: int
    """The lines before the first row of data."""
    sample: list[list[str]]
    """The first rows of data."""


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
        start, named = _find_start(head)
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


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def _find_start(head: list[Row]) -> tuple[int, bool]:
    """The table's first row, and whether it holds names. Names are words above numbers."""
    width = usual_width(head)
    body = [cells for _, cells in head[len(head) // 2 :] if len(cells) == width][-9:]
    present = [[cell for cell in cells if not is_missing(cell)] for cells in zip(*body)]  # noqa: B905
    measured = [
        at for at, cells in enumerate(present) if 2 * sum(map(_is_value, cells)) > len(cells)
    ]
    wide = max(1, sum(map(bool, present)))

    def words_and_values(cells: list[str]) -> tuple[list[str], list[str]]:
        shown = [cells[at] for at in measured if at < len(cells) and not is_missing(cells[at])]
        values = [cell for cell in shown if _is_value(cell) or resembles_number(cell)]
        known = set(values)
        return [cell for cell in shown if cell not in known], values

    above: list[int] = []
    for index, (_, cells) in enumerate(head):
        words, values = words_and_values(cells)
        if len(values) <= len(words) or (2 * filled(cells) <= wide and len(cells) < width):
            above.append(index)
        elif 2 * filled(cells) > wide or not words and not index:
            break
    else:
        return _fullest(head, range(min(len(head), 20)), wide), True
    titles = [
        at for at in above if 2 * filled(head[at][1]) > wide and len(head[at][1]) + 1 >= width
    ]
    if titles:
        return _fullest(head, titles, wide), True
    if _counts_up(values) and (words or filled(cells) == len(set(cells))):
        return index, True
    if words:
        line = head[index][0]
        raise ArfError(
            f"Line {line} mixes names and numbers. Give --header {line} if it holds the column "
            "names, or --header 0 if the file has none."
        )
    while index and any((parts := words_and_values(head[index - 1][1]))[1]) and not parts[0]:
        index -= 1
    return index, False


def _fullest(head: list[Row], candidates: Iterable[int], wide: int) -> int:
    """The first row with a name for every column, or else the one with the most names."""

    def names(index: int) -> tuple[int, bool]:
        line, cells = head[index]
        distinct = len({cell.strip() for cell in cells} - {""}) + (not cells[0].strip())
        followed = index + 1 < len(head) and head[index + 1][0] == line + 1
        return min(max(distinct, filled(cells) - 1), wide), followed

    return max(candidates, key=names)


def _counts_up(values: list[str]) -> bool:
    """Whether numbers are names: pandas' 0, 1, 2, … or a run of years."""
    if len(values) < 2 or not all(value.strip().isdecimal() for value in values):
        return False
    whole = [int(value[:20]) for value in values]
    steps = {second - first for first, second in pairwise(whole)}
    return steps == {1} and (whole[0] <= 1 and len(whole) > 3 or 1900 <= whole[0] <= 2100)


def is_footer(cells: list[str], layout: Layout) -> bool:
    """Whether a last row is a row of totals or a remark, and so no data."""
    first = next((cell.strip() for cell in cells if cell.strip()), "")
    if _TOTAL.fullmatch(first):
        return not any(first in map(str.strip, row) for row in layout.sample[:-FOOTER_ROWS])
    remark = filled(cells) == 1 and first == cells[0].strip() and not _is_value(first)
    return remark and len(layout.names) > 1 and (len(cells) == 1 or len(first.split()) > 2)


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
        notes.append(f"Line {line:,} was skipped as a total or a remark below the table.")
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
