"""The rows that `where` keeps."""

from collections.abc import Mapping

import numpy as np

from arftool.arrays import Bools, Ints
from arftool.errors import ArfError
from arftool.model.schema import Variable
from arftool.prepare.rules import Rules, Vocabulary, changes_of
from arftool.readers.choice import folded
from arftool.readers.table import Column


def kept_rows(
    columns: Mapping[str, Column],
    rules: Mapping[str, Rules],
    chosen: Bools | None,
    strict: bool = True,
) -> tuple[Ints | None, tuple[Variable, ...]]:
    """The rows, or None for all, and the values that chose them. An expression may have
    `chosen` them instead.

    If `strict`, each value listed must occur, so that a slip of the pen loses no rows unseen.
    """
    kept, filters = chosen, []
    for name, rule in rules.items():
        if rule.where is None:
            continue
        values = _listed(columns[name], rule, strict)
        texts = columns[name].as_text()
        met = np.array([text in values for text in texts.texts], bool)[texts.values]
        kept = met if kept is None else kept & met
        column = columns[name]
        labels = tuple(pair for pair in column.value_labels.items() if pair[0] in values)
        levels = tuple(sorted(values))
        filters.append(
            Variable(
                name,
                "factor",
                rule.labels or column.label,
                levels,
                column.stored,
                (),
                labels,
                column.spelling,
            )
        )
    if kept is not None and not kept.any():
        asked = " and ".join(
            f"{each.name} in [{', '.join(rules[each.name].where or ())}]" for each in filters
        )
        raise ArfError(f"`where` keeps no rows: none has {asked}. Change it in the config.")
    return None if kept is None else np.flatnonzero(kept), tuple(filters)


def _listed(column: Column, rules: Rules, strict: bool) -> set[str]:
    """A word means a value in the data, and any that `recode` turns into it."""
    vocabulary, changes = Vocabulary(column), changes_of(column, rules)
    values = set()
    for word in rules.where or ():
        recoded = [old for old, new in changes.items() if folded(new) == folded(word)]
        if strict and not recoded and word.strip() and not vocabulary.holds(word):
            raise vocabulary.unknown(word, "`where`")
        values.update(vocabulary.values(word) + recoded)
    return values
