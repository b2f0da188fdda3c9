"""The values of the columns that have roles, and the rows that have all that is needed."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from arftool.arrays import Floats, count
from arftool.errors import ArfError
from arftool.model.schema import Schema, Variable
from arftool.options.settings import Settings
from arftool.prepare.encoding import Encoded
from arftool.prepare.flags import arm_flag, event_flag
from arftool.prepare.roles import Roles, check_measures, default_horizon
from arftool.readers.table import Column
from arftool.words import counted, listed

LeftOut = tuple[tuple[int, str], ...]


def with_roles(
    schema: Schema,
    roles: Roles,
    encoded: Mapping[str, Encoded],
    response: Floats,
    settings: Settings,
    notes: list[str],
) -> Schema:
    """The schema with its event, exposure, arms, columns to adjust for, and scale."""
    variables = {name: variable for name, (variable, _) in encoded.items()}
    if roles.status:
        schema = replace(schema, event=event_flag(variables[roles.status], roles, notes))
    if roles.exposure:
        if variables[roles.exposure].kind != "numeric":
            raise ArfError(f"The exposure {roles.exposure} must hold numbers.")
        schema = replace(schema, exposure=variables[roles.exposure])
    if roles.treatment:
        variable, codes = encoded[roles.treatment]
        schema = replace(
            schema, treatment=arm_flag(variable, codes[response == response], settings, notes)
        )
    if not (roles.flags or roles.exposure or roles.adjust):
        return schema
    if len(schema.targets) > 1:
        raise ArfError(
            f"{schema.response.name} has the levels {listed(schema.targets)}, and a comparison is "
            "of one against the others. Name it with --highresp, or recode the levels into two."
        )
    plain_number = not (schema.targets or roles.status or roles.exposure)
    scale = settings.scale or ("difference" if plain_number else "ratio")
    return replace(schema, adjust=tuple(variables[name] for name in roles.adjust), scale=scale)  # type: ignore[arg-type]


def role_values(
    schema: Schema, columns: Mapping[str, Column], values: Mapping[str, Floats], response: Floats
) -> tuple[dict[str, Floats], Floats, LeftOut]:
    """The `roles` of a dataset; the response, made missing in the rows that lack one of them; and
    how many of those there are. `columns` are for placing a fault."""
    roles = {each.name: values[each.name] for each in schema.adjust}
    gaps = []
    for flag in schema.flags:
        name = flag.variable.name
        roles[name] = flag.read(values[name])
        gaps += [
            (np.isnan(values[name]), f"with no {name}"),
            (np.isnan(roles[name]), f"with another {name}"),
        ]
    if schema.exposure:
        name = schema.exposure.name
        roles[name] = values[name]
        gaps.append((np.isnan(roles[name]), f"with no {name}"))
    if weights := schema.sampling.weights:
        roles[weights.name] = _weights(
            weights, columns[weights.name], values[weights.name], response
        )
        gaps.append((roles[weights.name] == 0, "with a weight of 0"))
    left_out = []
    for rows, reason in gaps:
        left_out.append((count(rows & (response == response)), reason))
        response = np.where(rows, np.nan, response)
    if schema.event or schema.exposure:
        check_measures(
            columns[schema.response.name], response, "a time" if schema.event else "a count", False
        )
    if schema.exposure:
        name = schema.exposure.name
        check_measures(columns[name], roles[name] + 0 * response, "an exposure", True)
    return roles, response, tuple(each for each in left_out if each[0])


def _weights(variable: Variable, column: Column, values: Floats, response: Floats) -> Floats:
    name = variable.name
    if variable.kind != "numeric":
        raise ArfError(f"The weights {name} must hold numbers.")
    check_measures(column, values + 0 * response, "a weight", False)
    if (missing := np.isnan(values) & (response == response)).any():
        raise ArfError(
            f"{name} is missing in {counted(count(missing), 'row')}, first in row "
            f"{column.row(missing):,}, and "
            "every row needs a weight. To leave them out, put this in a config: "
            f'recode: {{{name}: {{"": 0}}}}'
        )
    return values


def with_horizon(
    schema: Schema, times: Floats, roles: Mapping[str, Floats], given: float | None
) -> Schema:
    """For censored times, the schema with the time at which survival is quoted."""
    if not schema.event:
        return schema
    if not roles[name := schema.event.variable.name].any():
        raise ArfError(
            f"By {name}, every time is censored, so there is no event to analyse. Check whether it "
            "should be --event or --censor, and its levels."
        )
    if given and given > times.max():
        raise ArfError(f"--horizon {given:g} is past the longest time, {times.max():g}. Lower it.")
    return replace(schema, horizon=given or default_horizon(times))
