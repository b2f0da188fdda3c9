"""Headers of several rows, as survey tools and spreadsheets write them."""

from collections.abc import Sequence

from arftool.readers.text.dates import is_date
from arftool.readers.text.numbers import is_missing, is_number, resembles_number
from arftool.readers.text.rows import filled

MOST_LABEL_ROWS = 3
LONGEST_UNIT = 12

Cells = Sequence[str]


def describes_columns(cells: Cells, names: Cells, below: Sequence[Cells]) -> bool:
    """Whether the row under the names is more of the header: text above columns that are not.

    It takes two cells that cannot be data, and none that plainly is.
    """
    signs: set[str] = set()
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
        elif _is_value(cell) or resembles_number(cell):
            return False
        elif 2 * sum(map(_is_value, values[:20])) > len(values[:20]):
            signs.add(cell)
        elif 10 * len(levels) <= len(column):  # a rare level is one word, or no longer than others
            phrase = not cell.isalpha() and len(cell) > max(map(len, levels))
            signs |= {cell} if phrase or cell in names else set()
    return len(signs) >= 2


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


def share_names(upper: Cells, lower: Cells) -> bool:
    """Whether two rows name the columns together: each has gaps, or the lower repeats itself."""
    top, bottom = ([cell.strip() for cell in row] for row in (upper, lower))
    if len(top) != len(bottom) or filled(top) < 2 or any(map(_is_value, top)):
        return False
    pairs = list(zip(top, bottom, strict=True))
    if not any(below and not above for above, below in pairs[1:]):
        return False
    repeats = len(set(filter(None, bottom))) < filled(bottom)
    return repeats or 2 * filled(top) > len(top) and any(a and not b for a, b in pairs)


def joined_names(upper: Cells, lower: Cells) -> list[str]:
    """A name above one column is that column's. One that spans several is joined to each below."""
    top, bottom = ([cell.strip() for cell in row] for row in (upper, lower))
    names, group = [], ""
    for place, (above, below) in enumerate(zip(top, bottom, strict=True)):
        group = above or group
        spans = not above or top[place + 1 : place + 2] == [""] and bottom[place + 1]
        names.append(f"{group} - {below}" if spans and group and below else above or below)
    return names


def label_of(name: str, cell: str) -> str:
    """A question stands for its column, and a unit joins the column's name."""
    if is_missing(cell) or cell == name or cell.startswith("{"):
        return ""
    unit = len(cell) <= LONGEST_UNIT and " " not in cell
    return f"{name} ({cell.strip('()[]')})" if unit else cell
