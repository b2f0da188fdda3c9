"""The dataset of an analysis, from a file or a frame."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from arftool.arrays import Floats, Ints, count
from arftool.errors import ArfError
from arftool.model.schema import Dataset, Sampling, Schema, Source
from arftool.options.settings import Settings, flag
from arftool.prepare import screening
from arftool.prepare.encoding import Encoded, encode, first_typed
from arftool.prepare.endpoint import with_endpoint
from arftool.prepare.flags import blank_as_no, codes_arm
from arftool.prepare.opening import stepped
from arftool.prepare.question import Question, ask
from arftool.prepare.response import encode_response, targets_of
from arftool.prepare.role_values import LeftOut, role_values, with_horizon, with_roles
from arftool.prepare.roles import Roles, refuse_pooled_parameters, roles_of
from arftool.prepare.rules import NO_RULES, Rules, check_recode, rules_by_column
from arftool.prepare.sampling import with_design
from arftool.prepare.steps.prepared import giveaways
from arftool.prepare.survey import survey_of
from arftool.prepare.where import kept_rows
from arftool.readers.choice import Names
from arftool.readers.formats import DataSource, open_source
from arftool.readers.table import Column, Notation, Table
from arftool.words import listed

_LEFT_OUT = {
    "identifier": "Left out as identifiers, with nearly all values distinct: {}.",
    "repeated identifier": "Left out as identifiers: {}.",
    "constant": "Left out as constant: {}.",
    "empty": "Left out as empty: {}.",
    "arm": "Left out as the arm under another name: {}.",
    "copy": "Left out as the response under another name: {}. Name it in --predictors to keep it.",
}


def prepare(source: DataSource, settings: Settings) -> Dataset:
    """Read the columns in use and encode them. `source` is a path, "-" for stdin, or a frame."""
    notes: list[str] = []
    opened = stepped(open_source(source, settings, notes), settings, notes)
    table, names = opened.table, Names(opened.table.names)
    question = ask(table, names, settings, notes)
    roles, question = roles_of(table, names, question, settings, notes)
    explained = filter(None, [question.response, roles.status, roles.exposure])
    leaks = giveaways(opened.steps, (each.summarise for each in settings.join), explained)
    later = screening.after_treatment(table.names) if roles.treatment else set()
    reasons = {f"giving {question.response} away": leaks, "measured after treatment began": later}
    for reason, unfit in reasons.items():
        if shown := [name for name in question.predictors if name in unfit - question.named]:
            notes.append(
                f"Left out as {reason}: {listed(shown, most=20)}. --predictors keeps them."
            )
            question = question.without(shown)
    survey = survey_of(names, question, settings, notes)
    roles, unused = replace(roles, weights=survey.weights), {*survey.names, *survey.others}
    question = question.without(unused - ({survey.strata} - {*survey.others} & question.named))
    rules = rules_by_column(names, settings)
    factors = [*roles.flags, *filter(None, [survey.strata])]
    rules |= {name: replace(rules.get(name, NO_RULES), factors=True) for name in factors}
    wanted = [question.response, *roles.names, *survey.names, *question.predictors]
    columns = load_columns(table, wanted, rules, notes)
    rows_read = len(columns[question.response].values)
    rows, filters = kept_rows(columns, rules, opened.kept)
    refuse_pooled_parameters(table, question, rules, rows)
    data, rows, counts, left_out = _explained(
        columns, rows, question, roles, rules, settings, table.notation, notes
    )
    data = replace(data, schema=replace(data.schema, where=filters, steps=opened.steps))
    if not rules.get(question.response, NO_RULES).labels:
        data = replace(data, schema=with_endpoint(data.schema, table, rows))
    spared = {question.response, *roles.flags, *filter(None, [roles.exposure, roles.weights])}
    data, ignored = with_design(data, table, columns, rows, survey, rules, spared, settings, notes)
    if data.schema.sampling.kind == "subjects":
        question = question.without(set(data.schema.sampling.columns[:1]))
    wanted = _without_counters(question, columns, rules, notes)
    chosen = (columns.pop(name).take(rows) for name in wanted)
    variables, values = zip(
        *_predictors(chosen, rules, question, data, table.notation, notes), strict=True
    )
    counts = (rows_read, rows_read - counts[0], counts[1])
    origin = Source(
        opened.path,
        opened.sha256(),
        *counts,
        tuple(dict.fromkeys(notes)),
        ignored,
        left_out,
        opened.records,
    )
    return replace(
        data, schema=replace(data.schema, predictors=variables), columns=values, source=origin
    )


def _explained(
    columns: Mapping[str, Column],
    rows: Ints | None,
    question: Question,
    roles: Roles,
    rules: Mapping[str, Rules],
    settings: Settings,
    notation: Notation,
    notes: list[str],
) -> tuple[Dataset, Ints | None, tuple[int, ...], LeftOut]:
    """The response and the roles, with no predictors yet; the rows that have them; how many rows
    there were and how many lacked the response; and the others that were left out."""
    own = {name: columns[name].take(rows) for name in (question.response, *roles.names)}
    column, noun = (
        own[question.response],
        "a time" if roles.status else roles.exposure and "a count",
    )
    rule = rules.get(column.name, NO_RULES)
    response, outcome = encode_response(
        column, rule, question.transform, settings, notation, notes, noun
    )
    targets = targets_of(response, column, settings.highresp, notes)
    encoded = {
        name: encode(own[name], rules.get(name, NO_RULES), notation, notes, name in roles.flags)
        for name in roles.names
    }
    if roles.status:
        encoded[roles.status] = blank_as_no(*encoded[roles.status], roles, notes)
    sampling = Sampling(weights=encoded[roles.weights][0] if roles.weights else None)
    schema = Schema(response, (), targets, question.transform, sampling=sampling)
    schema = with_roles(schema, roles, encoded, outcome, settings, notes)
    counts = (len(outcome), count(np.isnan(outcome)))
    by_role, outcome, left_out = role_values(
        schema, own, {k: v for k, (_, v) in encoded.items()}, outcome
    )
    present = outcome == outcome if np.isnan(outcome).any() else slice(None)
    by_role = {name: values[present] for name, values in by_role.items()}
    subgroups = tuple((encoded[name][0], encoded[name][1][present]) for name in roles.subgroups)
    rows, outcome = with_response(rows, outcome)
    if not len(outcome):
        raise ArfError(f"No row has both {response.name} and {listed(roles.names)}.")
    schema = with_horizon(schema, outcome, by_role, settings.horizon)
    return Dataset(schema, (), outcome, Source(), by_role, subgroups), rows, counts, left_out


def predictor_indexes(schema: Schema, names: Sequence[str], option: str) -> list[int]:
    """The places of predictors named, in any letter case, by `option` (a config key or a flag)."""
    predictors = Names([variable.name for variable in schema.predictors], "predictor")
    origin = option if option.startswith("-") else flag(option)
    return [predictors.place(name, origin) for name in names]


def load_columns(
    table: Table, names: Sequence[str], rules: Mapping[str, Rules], notes: list[str]
) -> dict[str, Column]:
    """The named columns and those that `where` needs, typed where their values are plain."""
    wanted = [*names, *(name for name, rule in rules.items() if rule.where is not None)]
    verbatim = {name for name, rule in rules.items() if rule.categorical}
    columns = {}
    for column in table.columns(list(dict.fromkeys(wanted)), verbatim):
        if not len(column.values):
            raise ArfError("The data has no rows.")
        rule = rules.get(column.name, NO_RULES)
        plain = column.name not in rules and screening.is_plainly_names(column)
        columns[column.name] = column if plain else first_typed(column, rule, table.notation, notes)
        check_recode(columns[column.name], rule)
    return columns


def with_response(rows: Ints | None, outcome: Floats) -> tuple[Ints | None, Floats]:
    """Narrow `rows`, and their `outcome`, to those that have one."""
    if not (missing := np.isnan(outcome)).any():
        return rows, outcome
    present = np.flatnonzero(~missing)
    return present if rows is None else rows[present], outcome[present]


def _without_counters(
    question: Question, columns: Mapping[str, Column], rules: Mapping[str, Rules], notes: list[str]
) -> list[str]:
    """The predictors that do more than number the rows, unless no other is left."""
    counters = [
        name
        for name in question.predictors
        if name not in question.named and name not in rules and screening.counts_rows(columns[name])
    ]
    if len(counters) in (0, len(question.predictors)):
        return list(question.predictors)
    notes.append(f"Left out as a count of the rows: {listed(counters)}. --predictors keeps it.")
    return [name for name in question.predictors if name not in counters]


def _predictors(
    columns: Iterable[Column],
    rules: Mapping[str, Rules],
    question: Question,
    data: Dataset,
    notation: Notation,
    notes: list[str],
) -> list[Encoded]:
    response, treatment = (data.schema.response, data.response), data.schema.treatment
    arm = data.roles[treatment.variable.name] if treatment else None
    clusters = data.design.count() if data.design else None
    kept: list[Encoded] = []
    left_out: dict[str, list[str]] = defaultdict(list)
    for column in columns:
        name, rule = column.name, rules.get(column.name, NO_RULES)
        if not rule.categorical and screening.is_plainly_names(column):
            left_out["identifier"].append(name)
            continue
        remarks: list[str] = []
        variable, values = encode(column, rule, notation, remarks)
        fault = screening.fault_of(variable, values, name in question.named, rule.categorical)
        if not fault and screening.copies_response(variable, values, *response):
            if name in question.named or len(question.predictors) == 1:
                remarks.append(
                    f"{name} is the response under another name, so it explains nothing."
                )
            else:
                fault = "copy"
        if not fault and arm is not None and codes_arm(variable, values, arm):
            fault = "arm"
        if not fault and len(variable.levels) == clusters and _names_clusters(values, data):
            fault = "repeated identifier"
        if fault:
            left_out[fault].append(name)
            continue
        screening.check_levels(variable)
        kept.append((screening.described(variable, values), values))
        notes += remarks + screening.serial_date_notes(variable, values)
    sentences = [
        _LEFT_OUT[fault].format(listed(names, most=20)) for fault, names in left_out.items()
    ]
    if not kept:
        raise ArfError(f"No predictor is left to split on. {' '.join(sentences)}")
    notes += sentences
    return kept


def _names_clusters(codes: Floats, data: Dataset) -> bool:
    assert data.design and data.design.clusters is not None
    own = np.empty(data.design.clusters.max() + 1)
    own[data.design.clusters] = codes
    return np.array_equal(own[data.design.clusters], codes)
