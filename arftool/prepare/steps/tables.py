"""A table with further columns."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from arftool.readers.table import Column, Table


def extended(
    table: Table,
    names: Sequence[str],
    more: Callable[[Sequence[str], Collection[str]], list[Column]],
) -> Table:
    """`more` loads the new columns, which come typed."""
    new = set(names)

    def load(wanted: Sequence[str], verbatim: Collection[str]) -> list[Column]:
        old, added = ([x for x in wanted if (x in new) == side] for side in (False, True))
        columns = [
            *(table.columns(old, verbatim) if old else ()),
            *map(_settled, more(added, verbatim) if added else ()),
        ]
        by_name = {column.name: column for column in columns}
        return [by_name[name] for name in wanted]

    return replace(table, names=[*table.names, *names], load=load, headings=(), spelled=True)


def _settled(column: Column) -> Column:
    """Digits that are text in their own file are codes, whatever the first file would make of
    them."""
    some = [text.strip() for text in column.texts[:1000] if text.strip()]
    codes = (
        column.stored == "text"
        and column.spelling.declared
        and some
        and all(map(str.isdecimal, some))
    )
    return replace(column, category=True) if codes else column
