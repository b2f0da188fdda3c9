"""Headers of several rows, as survey tools and spreadsheets write them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from arftool.readers.text.dates import is_date
from arftool.readers.text.numbers import is_missing, is_number, resembles_number
from arftool.readers.text.rows import filled

MOST_LABEL_ROWS = 3
LONGEST_UNIT = 12
_NO_RESULT = re.compile(r"n[de]|blq|bql|lloq|lod|unk(nown)?|refused|missing|not done", re.I)

Cells = Sequence[str]


def describes_columns(cells: Cells, names: Cells, below: Sequence[Cells]) -> bool:
    """Whether the row under the names is more of the header: text above columns that are not.

    It takes two cells that cannot be data, and none that plainly is.
    """
    signs, words = 0, {cell.strip() for row in below for cell in row}
    for place, cell in enumerate(map(str.strip, cells)):
        column = [row[place].strip() for row in below if place < len(row)]
        values = [each for each in column if not is_missing(each)]
        if is_missing(cell) or not values:
            continue
        levels = set(values)
        if cell in levels:
            # The column of one option in a multiple choice holds that option's name, or nothing.
            if len(levels) > 1 or len(values) == len(column):
                return False
        elif _is_value(cell) or resembles_number(cell) or _is_like(cell, levels):
            return False
        elif 2 * sum(map(_is_value, values[:20])) > len(values[:20]):
            signs += not _NO_RESULT.fullmatch(cell)
        elif 10 * len(levels) <= len(column):  # a rare level is one word, or no longer than others
            phrase = not cell.isalpha() and len(cell) > max(map(len, levels))
            signs += phrase and cell not in words or cell in names
    return signs >= 2


def _is_like(cell: str, levels: set[str]) -> bool:
    """Whether a cell is P0 beside P1 and P2, or "Strongly agree" beside "Agree"."""
    shape, parts = re.sub(r"\d+", "0", cell), cell.lower().split()
    if "0" in shape and any(re.sub(r"\d+", "0", level) == shape for level in levels):
        return True
    return len(parts) == 2 and parts[1] in map(str.lower, levels)


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def share_names(upper: Cells, lower: Cells) -> bool:
    """Whether two rows name the columns together: each has gaps, or the lower repeats itself."""
    top, bottom = ([cell.strip() for cell in row] for row in (upper, lower))
    if len(top) != len(bottom) or filled(top) < 2 or any(map(_is_value, top)):
        return False
    pairs = list(zip(top, bottom, strict=True))
    repeats = len(set(filter(None, bottom))) < filled(bottom)
    if not any(below and not above for above, below in pairs[1:]):
        return repeats and len(set(top)) < len(top) == len(set(pairs))
    groups = sum(bool(name and not following) for name, following in pairwise(top))
    if 2 * filled(top) > len(top):
        return repeats or any(above and not below for above, below in pairs)
    return repeats and (groups > 1 or not top[0])


def joined_names(upper: Cells, lower: Cells) -> list[str]:
    """A name above one column is that column's. One that spans several is joined to each below."""
    top, bottom = ([cell.strip() for cell in row] for row in (upper, lower))
    names, group = [], ""
    for place, (above, below) in enumerate(zip(top, bottom, strict=True)):
        group = above or group
        spans = not above or top[place + 1 : place + 2] == [""] and bottom[place + 1]
        spans = spans or top.count(above) > 1
        names.append(f"{group} - {below}" if spans and group and below else above or below)
    return names


def label_of(name: str, cell: str) -> str:
    """A question stands for its column, and a unit joins the column's name."""
    if is_missing(cell) or cell == name or cell.startswith("{"):
        return ""
    unit = len(cell) <= LONGEST_UNIT and " " not in cell
    return f"{name} ({cell.strip('()[]')})" if unit else cell
