"""Subjects with several rows, which mislead the tests whether or not they are a predictor."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain

import numpy as np

from arftool.arrays import Ints
from arftool.errors import ArfError
from arftool.prepare.screening import SUBJECT
from arftool.readers.table import Column, Table

FEWEST_SUBJECTS = 6
"""A column with fewer values is more likely a kind of subject than an identifier."""
_SITE = re.compile(r"(site|cent(er|re)|study|trial)[ _.]?(id|no|num|number)?", re.I)


def repeated_subjects(table: Table, loaded: Mapping[str, Column], rows: Ints | None) -> str | None:
    """The name of a column of subject identifiers, if some subjects have several of these rows.

    Subjects may be numbered within sites, so rows must agree on the site and on every identifier.
    """

    def columns_like(pattern: re.Pattern[str]) -> Iterator[Column]:
        for name in filter(pattern.fullmatch, table.names):
            try:
                column = loaded[name] if name in loaded else table.load([name], {name})[0]
            except ArfError:  # a column that is not in use may hold anything
                continue
            yield column.take(rows)

    subjects = [
        each for each in columns_like(SUBJECT) if len(np.unique(each.values)) >= FEWEST_SUBJECTS
    ]
    if not subjects:
        return None
    known = ~subjects[0].blank()
    person = np.zeros(np.count_nonzero(known), np.int64)
    for column in chain(subjects, columns_like(_SITE)):
        codes = np.unique(column.values[known], return_inverse=True)[1]
        people, person = np.unique(person * len(person) + codes, return_inverse=True)
        if len(people) == len(person):
            return None
    return subjects[0].name
