"""Adding another file's columns to a table. No row is ever added, lost or moved."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from arftool.arrays import Ints, count
from arftool.errors import ArfError
from arftool.model.schema import Step, StepRecord
from arftool.options.gathering import gather
from arftool.options.settings import Settings
from arftool.options.steps import Join, placed
from arftool.prepare.steps.evaluation import Evaluator
from arftool.prepare.steps.keys import Keys, shown
from arftool.prepare.steps.tables import extended
from arftool.prepare.subjects import subject_key
from arftool.readers.choice import Names
from arftool.readers.formats import Opened, open_source
from arftool.readers.table import Column, Table
from arftool.readers.text.types import typed
from arftool.words import counted, listed


def joined(
    table: Table, join: Join, settings: Settings, notes: list[str]
) -> tuple[Table, Step, StepRecord]:
    """The table with the file's columns or summaries. A name in both keeps the table's column."""
    origin = placed(join.file or "", "--join")
    opened = _opened(join, origin, settings, notes)
    other, names = opened.table, Names(table.names)
    words = join.on or settings.on or [_default_key(table, other, join, origin)]
    own, theirs = (
        _keys(each, words, f"{origin}, for {where},")
        for each, where in ((table, "the data"), (other, join.name))
    )
    keys, evaluator = Keys.of(own, theirs), Evaluator(other, settings, notes)
    if len(keys.other) and not (keys.other >= 0).any():
        raise ArfError(
            f"{origin}: no key of {join.name} is in the data. It has {shown(theirs, 0)}, and the "
            f"data has {shown(own, 0)}. Check the file, and the key to join on."
        )
    groups, kept = keys.other, len(keys.other)
    if join.where:
        met = evaluator.holds(evaluator.parsed(join.where, placed(join.where, "where")))[0]
        if not (kept := count(met)):
            raise ArfError(
                f"{placed(join.where, 'where')} keeps no rows of {join.name}: none has "
                f"{join.where}."
            )
        groups = np.where(met, groups, -1)
    sizes = np.bincount(groups + 1, minlength=keys.count + 1)
    has_rows = np.append(sizes[1:] > 0, False)[keys.own]
    if join.summarise:
        makes = list(join.summarise)
        for name in filter(names.places, makes):
            raise ArfError(
                f"{placed(join.summarise[name], 'summarise')} makes {name}, which the data has "
                "already. Choose another name."
            )
        parsed = {
            k: evaluator.parsed(x, f"{placed(x, 'summarise')} {k}")
            for k, x in join.summarise.items()
        }
        summaries = {
            x.name: replace(x, values=x.values[keys.own]).compacted()
            for x in evaluator.by_group(parsed, groups, keys.count)
        }
        table = extended(table, makes, lambda wanted, _: [summaries[name] for name in wanted])
    else:
        _refuse_repeats(join, origin, theirs, groups, sizes)
        places = np.full(keys.count + 1, -1)
        places[groups], places[-1] = np.arange(len(groups)), -1
        load = _loader(other, places[keys.own], notes)
        shared = [
            x for x in other.names if names.places(x) and x not in (key.name for key in theirs)
        ]
        if differing := [x for x in shared if _differs(table, load, x, has_rows)]:
            notes.append(
                f"{join.name} has other values of {listed(differing)}. The first file's are used."
            )
        makes = [x for x in other.names if not names.places(x) and x not in other.row_names]
        table = extended(table, makes, load)
    if unmatched := count(~has_rows):
        filled = "Their counts are 0." if join.summarise else "Its columns are missing there."
        notes.append(
            f"{unmatched:,} of {counted(len(has_rows), 'row')} have no match in {join.name}. "
            f"{filled}"
        )
    if strays := kept - int(sizes[1:].sum()):
        notes.append(
            f"{counted(strays, 'row')} of {join.name} match{'es' * (strays == 1)} no row of the "
            "data."
        )
    record = StepRecord("join", count(has_rows), opened.sha256(), len(groups), kept, kept - strays)
    return table, Step("join", join.name, tuple(key.name for key in own), tuple(makes)), record


def _opened(join: Join, origin: str, settings: Settings, notes: list[str]) -> Opened:
    if join.file is None and join.frame is None:
        raise ArfError(
            "The model was joined to a frame, which it does not hold. Give one as `join`."
        )
    general = {
        "decimal": settings.decimal,
        "date_order": settings.date_order,
        "jobs": settings.jobs,
    }
    try:
        return open_source(join.file or join.frame, gather(general | join.reading), notes)
    except ArfError as error:
        raise ArfError(f"{origin}, for {join.name}: {error}") from error


def _default_key(table: Table, other: Table, join: Join, origin: str) -> str:
    names = Names(other.names)
    shared = [name for name in table.names if names.places(name)]
    if key := subject_key(shared):
        return key
    choice = f"They share {listed(shared)}." if shared else "They share no column."
    raise ArfError(
        f"{origin}: the data and {join.name} have no plain subject column in common. Name the key "
        f"with --on, or `on` in a config. {choice}"
    )


def _keys(table: Table, words: Sequence[str], origin: str) -> list[Column]:
    """Text stays as it is spelled, unless it is dates."""
    names = [Names(table.names).find(word, origin) for word in words]
    columns = table.columns(names)
    firsts = (
        typed(each.take(np.arange(min(len(each.values), 1))), table.notation, [])
        for each in columns
    )
    dated = (each.stored in ("date", "datetime") for each in firsts)
    return [
        typed(x, table.notation, []) if is_date else x
        for x, is_date in zip(columns, dated, strict=True)
    ]


def _refuse_repeats(
    join: Join, origin: str, keys: Sequence[Column], groups: Ints, sizes: Ints
) -> None:
    if (repeated := sizes[1:] > 1).any():
        key = int(repeated.argmax())
        raise ArfError(
            f"{origin}: {join.name} has {sizes[key + 1]:,} rows for "
            f"{shown(keys, int(np.argmax(groups == key)))}, and joining it would multiply the "
            "data's rows. Add to the key, pick one row with `where`, or reduce them in a config, "
            f"as in: join: [{{file: {join.name}, summarise: {{N: count(*)}}}}]"
        )


def _loader(
    other: Table, rows: Ints, notes: list[str]
) -> Callable[[Sequence[str], Collection[str]], list[Column]]:
    def load(wanted: Sequence[str], verbatim: Collection[str]) -> list[Column]:
        columns = other.columns(wanted, verbatim)
        return [
            _spread(x if x.name in verbatim else typed(x, other.notation, notes), rows)
            for x in columns
        ]

    return load


def _spread(column: Column, rows: Ints) -> Column:
    """Its values at these rows, where -1 is missing."""
    if not column.textual:
        return replace(column, values=np.append(column.values, np.nan)[rows])
    texts = [*column.texts, *[""] * ("" not in column.texts)]
    return replace(
        column, values=np.append(column.values, texts.index(""))[rows], texts=texts
    ).compacted()


def _differs(
    table: Table,
    load: Callable[[Sequence[str], Collection[str]], list[Column]],
    name: str,
    rows: np.ndarray,
) -> bool:
    with suppress(ArfError):  # a column that is not in use may hold anything
        (own,), (other,) = table.columns([Names(table.names).find(name, "")]), load([name], ())
        own = typed(own, table.notation, [])
        keys, blanks = Keys.of([own], [other]), (own.blank(), other.blank())
        return bool((((keys.own != keys.other) | (blanks[0] != blanks[1])) & rows).any())
    return False
