"""A response whose levels are the steps of a scale, such as "Very low" to "Very high"."""

import re
from dataclasses import replace

import numpy as np

from arftool.arrays import Floats
from arftool.model.schema import Variable
from arftool.readers.table import spelled
from arftool.readers.text.numbers import parse_number

_STEPS = {
    0: "neutral|neither|undecided|medium|moderate(ly)?|average|fair|same|no change|unchanged"
    "|sometimes|occasionally|some|somewhat$|ok|okay|usual",
    -1: "not (at all|very|really|so|too|much|often|good|well|likely|important|satisfied|happy|easy)"
    "|none|never|rarely|seldom|absent"
    "|minimal|mild(ly)?|slight(ly)?$|little$|low(er|est)?|poor|bad|wors[et]|worsened|less|difficult"
    "|oppose|dis(agree|satisfied|like|approve)|un(likely|important|happy|satisfied|well|acceptable)",
    1: "agree|satisfied|likely|important|happy|like|approve|support|easy|high(er|est)?|good|better"
    "|best|improved|excellent|more|often|frequently|usually|always|severe(ly)?|marked|extreme(ly)?"
    "|very|much|a lot|quite|completely|life.threatening",
}
"""Words for the middle, the lower end and the upper end of a scale. The first to match counts."""


def is_scale(variable: Variable) -> bool:
    """Whether a factor's levels are labelled codes whose words rise or fall along the codes."""
    labels = dict(variable.value_labels)
    if variable.stored != "number" or not set(variable.levels) <= set(labels.values()):
        return False
    steps = [_step(level) for level in variable.levels]
    known = [step for step in steps if step is not None]
    return (
        len(known) == len(steps) and len(set(known)) > 1 and sorted(known) in (known, known[::-1])
    )


def _step(label: str) -> int | None:
    found = (step for step, words in _STEPS.items() if re.search(rf"\b({words})\b", label, re.I))
    return next(found, None)


def scored(
    variable: Variable, values: Floats, order: tuple[str, ...], notes: list[str]
) -> tuple[Variable, Floats]:
    """The factor as numbers: its codes if they rise along its levels, or else 1, 2, 3, ….

    `order` may list steps that no row has, which still take their place.
    """
    levels, became = variable.levels, dict(variable.originals)
    codes = {new: parse_number(old) for old, new in became.items()}
    scores = [codes.get(level, parse_number(level)) or 0.0 for level in levels]
    if len(set(became.values())) < len(became) or not (np.diff(scores) > 0).all():
        steps = order if set(levels) <= set(order) else levels
        scores = [steps.index(level) + 1.0 for level in levels]
    by_level = {level: spelled(score) for level, score in zip(levels, scores, strict=True)}
    originals = by_level | {old: by_level.get(new, "") for old, new in became.items()}
    if variable.stored == "number":
        originals = {old: new for old, new in originals.items() if parse_number(old) is not None}
    ends = " to ".join(f"{by_level[level]} = {level}" for level in (levels[0], levels[-1]))
    notes.append(
        f"The response {variable.name} is an ordered scale, and is scored from {ends}. To look for "
        "some of its levels instead, give --highresp."
    )
    numeric = replace(
        variable,
        kind="numeric",
        label=f"{variable.label or variable.name} ({ends})",
        levels=(),
        originals=tuple(sorted(originals.items())),
    )
    return numeric, np.array([*scores, np.nan])[np.fmin(values, len(levels)).astype(np.int64)]
