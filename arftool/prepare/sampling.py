"""The design of the rows: their weights and strata, and what holds some of them together."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from arftool.arrays import Floats, Ints, count, renumbered
from arftool.errors import ArfError
from arftool.model.design import FEWEST_CLUSTERS, Design
from arftool.model.schema import Dataset, Sampling, Variable
from arftool.options.settings import Settings
from arftool.prepare.copies import copied_rows
from arftool.prepare.encoding import encode
from arftool.prepare.rules import NO_RULES, Rules
from arftool.prepare.subjects import codes_of, named_like_subjects, noun_of, repeated_subjects
from arftool.prepare.survey import Survey, is_none
from arftool.readers.choice import Names
from arftool.readers.table import Column, Table
from arftool.readers.text.types import typed
from arftool.words import counted, listed

MOST_CELLS = 5_000_000
"""In a larger file, columns that are not in use are read only if their names ask for it."""
FEWEST_MOMENTS = 40
_CLOCK = re.compile(
    r"t|(.*[ _.])?(time(stamp)?|date(time)?|dteday|day|week|month|year|quarter|period)", re.I
)
_VISIT = re.compile(r"a?vis(it)?[ _.]?(n|no|num|number|id)?|week|month|wave", re.I)


def with_design(
    data: Dataset,
    table: Table,
    loaded: Mapping[str, Column],
    rows: Ints | None,
    survey: Survey,
    rules: Mapping[str, Rules],
    spared: set[str],
    settings: Settings,
    notes: list[str],
) -> tuple[Dataset, str | None]:
    """The data of these `rows` with its design, and any column of repeated subjects that it
    ignores. The `spared` columns have other roles."""
    columns = loaded if survey.cluster else with_bystanders(table, loaded, notes)
    if survey.cluster:
        noun = noun_of(survey.cluster) or ("sampling unit" if survey.weights else "cluster")
        sampling = Sampling("given", (survey.cluster,), noun)
    else:
        sampling = clustering(columns, rows, spared)
    ignored, unit = None, settings.unit or unit_of(sampling, list(table.names))
    if independent := is_none(settings.cluster):
        sampling, ignored = Sampling(), next(iter(sampling.columns), None)
    strata, layers = None, None
    if survey.strata:
        strata, layers = encode(loaded[survey.strata], rules[survey.strata], table.notation, notes)
    sampling = replace(sampling, weights=data.schema.sampling.weights, strata=strata)
    design = design_of(sampling, columns, rows, data.roles.get(survey.weights or ""), layers)
    _check_clusters(sampling, design)
    if sampling.columns and (blank := count(columns[sampling.columns[0]].take(rows).blank())):
        notes.append(
            f"{sampling.columns[0]} is blank in {counted(blank, 'row')}. Each stands alone."
        )
    clock = None if sampling.kind or independent else _clock(columns, rows, table, spared)
    schema = replace(data.schema, sampling=sampling, unit=unit)
    return replace(data, schema=schema, design=design, clock=clock), ignored


def replayed_design(
    sampling: Sampling,
    table: Table,
    loaded: Mapping[str, Column],
    rows: Ints | None,
    roles: Mapping[str, Floats],
    rules: Mapping[str, Rules],
    notes: list[str],
) -> Design | None:
    """The design of new rows, by a model's own. Strata or clusters that they lack are done
    without."""
    if sampling == Sampling():
        return None
    names, strata = Names(table.names), sampling.strata
    wanted = [*sampling.columns, *([strata.name] if strata else [])]
    if absent := [name for name in wanted if not names.places(name)]:
        notes.append(f"The new data lacks {listed(absent)}, so its rows are taken as independent.")
        sampling, wanted, strata = Sampling(weights=sampling.weights), [], None
    own = table.columns([names.find(x, "The model") for x in wanted], ()) if wanted else []
    named = dict(zip(wanted, own, strict=True))
    columns = (
        with_bystanders(table, loaded, notes) if sampling.kind == "copies" else {**loaded, **named}
    )
    layers = None
    if strata:
        rule = replace(rules.get(own[-1].name, NO_RULES), factors=True)
        strata, layers = encode(typed(own[-1], table.notation, []), rule, table.notation, [])
    weights = roles[sampling.weights.name] if sampling.weights else None
    design = design_of(replace(sampling, strata=strata), columns, rows, weights, layers)
    if sampling.kind != "series":
        return design
    return as_series(
        design, typed(own[0], table.notation, []).take(rows).values, sampling.correlation
    )


def with_bystanders(
    table: Table, loaded: Mapping[str, Column], notes: list[str]
) -> dict[str, Column]:
    """The loaded columns, and others of the file that may show which rows belong together."""
    small = len(table.names) * len(next(iter(loaded.values())).values) <= MOST_CELLS
    wanted = [
        name
        for name in table.names
        if name not in loaded and (small or named_like_subjects(name) or _CLOCK.fullmatch(name))
    ]
    columns, said = dict(loaded), len(notes)
    for names in (wanted, *([name] for name in wanted)):
        if names and names[0] not in columns:
            with suppress(ArfError):  # a column that is not in use may hold anything
                columns |= zip(names, table.load(names, ()), strict=True)
    del notes[said:]
    return {name: columns[name] for name in table.names if name in columns}


def clustering(columns: Mapping[str, Column], rows: Ints | None, spared: set[str]) -> Sampling:
    """What holds these rows together, as far as the data shows it without being told."""
    if subjects := repeated_subjects(columns, rows, spared):
        return Sampling("subjects", subjects.columns, noun_of(subjects.columns[0]) or "subject")
    if copied_rows(list(columns.values()), rows) is not None:
        return Sampling("copies", noun="distinct row")
    return Sampling()


def unit_of(sampling: Sampling, names: list[str]) -> str:
    """What a row is, where the names of the columns show it."""
    if sampling.kind == "subjects" or sampling.columns and noun_of(sampling.columns[0]):
        return "visit" if any(map(_VISIT.fullmatch, names)) else "row"
    nouns = [noun_of(x) for x in names if named_like_subjects(x) and x.upper() != "PT"]
    return next(filter(None, nouns), "row") if sampling.kind != "copies" else "row"


def _clock(
    columns: Mapping[str, Column], rows: Ints | None, table: Table, spared: set[str]
) -> tuple[str, Floats] | None:
    """The first column of dates, or of evenly spaced times, that puts these rows in one order."""
    for name, column in columns.items():
        if name in spared or not (column.stored in ("date", "datetime") or _CLOCK.fullmatch(name)):
            continue
        column = typed(column, table.notation, []).take(rows)
        times = column.values
        if column.textual or len(times) < FEWEST_MOMENTS or np.isnan(times).any():
            continue
        gaps = np.diff(np.sort(times))
        if column.stored == "number":
            fits = gaps.all() and np.isclose(gaps, np.median(gaps), 0.05).mean() > 0.7
        else:  # rows of one date may be in the order of their hours
            in_order = (np.diff(times) >= 0).all() and np.count_nonzero(gaps) >= FEWEST_MOMENTS
            fits = in_order or np.count_nonzero(gaps) >= 0.9 * len(gaps)
        if fits:
            return name, times
    return None


def design_of(
    sampling: Sampling,
    columns: Mapping[str, Column],
    rows: Ints | None,
    weights: Floats | None,
    strata: Floats | None,
) -> Design | None:
    """For these `rows` of the file, which the `weights` are of. The `strata` are of all its
    rows."""
    size = len(next(iter(columns.values())).values)
    own = np.arange(size) if rows is None else rows
    layers = (
        np.zeros(size, np.int64)
        if strata is None
        else np.nan_to_num(strata, nan=-1).astype(np.int64)
    )
    if sampling.strata and (unknown := layers[own] < 0).any():
        raise ArfError(
            f"Column {sampling.strata.name}, row {own[unknown.argmax()] + 1:,} has no stratum. "
            "Correct it, or make a level of the blank with `recode`."
        )
    everyone, clusters = np.arange(size), None
    if sampling.kind in ("given", "subjects"):
        everyone = codes_of([columns[name] for name in sampling.columns])
        everyone = (
            renumbered((layers + 1) * size + everyone)[1] if sampling.kind == "given" else everyone
        )
        clusters = renumbered(everyone[own])[1]
    elif sampling.kind == "copies":
        clusters = copied_rows(list(columns.values()), rows)
    units = None
    if sampling.strata or sampling.weights:
        of_units = np.zeros(everyone.max() + 1, np.int64)
        of_units[everyone] = layers + 1
        units = np.bincount(of_units)[1:]
        _check_units(sampling.strata, units, layers[own])
    design = Design(
        weights / weights.mean() if weights is not None and np.ptp(weights) else None,
        clusters if clusters is not None and clusters.max() + 1 < len(own) else None,
        layers[own] if sampling.strata else None,
        None if sampling.kind == "copies" else units,
    )
    return None if design.weights is design.clusters is design.strata is None else design


def _check_clusters(sampling: Sampling, design: Design | None) -> None:
    if design and (clusters := design.count()) and clusters <= FEWEST_CLUSTERS:
        raise ArfError(
            f"{listed(sampling.columns)} makes {counted(clusters, 'cluster')}, and a test needs "
            f"at least {FEWEST_CLUSTERS + 1}. If they are numbered within strata, give --strata "
            "too. For so few, use --adjust in place of --cluster."
        )


def as_series(design: Design | None, times: Floats, correlation: float) -> Design:
    """With clusters that are stretches of time, long enough to hardly depend on each other."""
    moments = times.argsort(kind="stable").argsort()
    stretches = max(len(times) // math.ceil(5 / (1 - correlation)), 2 * FEWEST_CLUSTERS)
    weights = None if design is None else design.weights
    return Design(
        weights, moments * stretches // len(times), moments=moments, correlation=correlation
    )


def _check_units(strata: Variable | None, units: Ints, used: Ints) -> None:
    if strata and len(lonely := np.intersect1d(np.flatnonzero(units == 1), used)):
        raise ArfError(
            f"{strata.name} has only one sampling unit in "
            f"{listed([strata.levels[x] for x in lonely], most=5)}, so the variance there is "
            "unknown. Merge such a stratum with another by `recode`, or give --strata none."
        )
