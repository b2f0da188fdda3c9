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


def with_loaded(table: Table, names: Sequence[str]) -> Table:
    """The same table, with these columns read at once and kept, as each reading parses the whole
    file."""
    names = list(dict.fromkeys(names))
    kept = dict(zip(names, table.columns(names), strict=True))

    def load(wanted: Sequence[str], verbatim: Collection[str]) -> list[Column]:
        fresh = [name for name in wanted if name not in kept or name in verbatim]
        columns = kept | dict(
            zip(fresh, table.columns(fresh, verbatim) if fresh else (), strict=True)
        )
        return [columns[name] for name in wanted]

    return replace(table, load=load, spelled=True)
