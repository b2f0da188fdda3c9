"""The columns that say how the rows were drawn: those that are named, and those a survey has."""

import re
from dataclasses import dataclass

from arftool.errors import ArfError, UsageError
from arftool.options.settings import Settings
from arftool.prepare.question import Question
from arftool.readers.choice import Names
from arftool.words import listed

_WEIGHT = re.compile(
    r"WT\w+(\dYR?|PRP)|WTDR(D1|2D)|_\w*WT\d?|WTSS\w*|WTFA\w*|PERWT\w*"
    r"|(samp(le|ling)?|survey|svy|design|final|analysis|p)[ _.]?(weights?|wg?t)",
    re.I,
)
_BARE_WEIGHT = re.compile(r"weights?|wg?t", re.I)
_REPLICATE = re.compile(r"(WT\w*REP|rep[ _.]?(wg?t|weight)\w*?|PWGTP)\d+", re.I)
_UNIT = re.compile(r"SDMVPSU|_?P?PSU([ _.]?(id|num))?|VARPSU|VPSU", re.I)
_STRATA = re.compile(r"SDMVSTRA|_STSTR|(P|V|VAR)?STR(AT(A|UM)?)?([ _.]?(id|num))?", re.I)


@dataclass(frozen=True)
class Survey:
    """Columns by their names in the data. `others` are further design columns, which are not
    used."""

    cluster: str | None
    weights: str | None
    strata: str | None
    others: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        """Of those in use."""
        return [name for name in (self.cluster, self.weights, self.strata) if name]


def survey_of(names: Names, question: Question, settings: Settings, notes: list[str]) -> Survey:
    """A survey's sampling units and strata go with its weights, unless others are named."""
    cluster, weights, strata = (
        None if word is None or is_none(word) else names.find(word, f"--{key}")
        for key in ("cluster", "weights", "strata")
        for word in [getattr(settings, key)]
    )
    columns = [name for name in names.names if name != question.response]
    units, layers, plain = ([*filter(x.fullmatch, columns)] for x in (_UNIT, _STRATA, _WEIGHT))
    if units and layers and not plain:
        plain = [*filter(_BARE_WEIGHT.fullmatch, columns)]
    if plain and settings.weights is None:
        found = {"--weights": plain[-1:], "--cluster": units, "--strata": layers}
        options = " ".join(f"{key} {each[0]}" for key, each in found.items() if each)
        which = f" (or whichever of {listed(plain)} suits the response)" * bool(plain[1:])
        raise ArfError(
            f"The data is from a survey, and its figures mislead without its design. Give {options}"
            f"{which}, or --weights none to go on without."
        )
    if not (plain or weights):
        units = layers = []
    adopted = []
    if weights and len(units) == 1 and settings.cluster is None:
        adopted.append(f"--cluster {(cluster := units[0])}")
    if weights and len(layers) == 1 and settings.strata is None and (cluster in units or not units):
        adopted.append(f"--strata {(strata := layers[0])}")
    if adopted:
        notes.append(f"The survey's design is used, as if with {' '.join(adopted)}.")
    for name in {cluster, weights} & {question.response, *question.named}:
        raise UsageError(f"{name} says how the rows were drawn, so it can have no other role.")
    replicates = [*filter(_REPLICATE.fullmatch, columns)]
    others = [
        x for x in (*plain, *replicates, *units, *layers) if x not in (cluster, weights, strata)
    ]
    if shown := [name for name in others if name in question.predictors]:
        notes.append(f"Left out as part of the survey's design: {listed(shown)}.")
    return Survey(cluster, weights, strata, tuple(others))


def is_none(word: str | None) -> bool:
    """Whether an option is turned off."""
    return (word or "").strip().casefold() == "none"
