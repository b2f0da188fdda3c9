"""What the settings say about each column, and which values of the data their words mean."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from arftool.errors import ArfError, suggestion
from arftool.model.schema import Stored
from arftool.options.settings import Settings
from arftool.readers.choice import Names, folded
from arftool.readers.table import SECONDS_PER_DAY, Column, spelled
from arftool.readers.text.dates import parse_moment
from arftool.readers.text.numbers import parse_number


@dataclass(frozen=True)
class Rules:
    factors: bool = False
    recode: Mapping[str, str] = field(default_factory=dict)
    ordered: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    labels: str = ""
    where: tuple[str, ...] | None = None

    @property
    def categorical(self) -> bool:
        return self.factors or bool(self.ordered)


NO_RULES = Rules()


def rules_by_column(names: Names, settings: Settings, strict: bool = True) -> dict[str, Rules]:
    """Unless `strict`, rules for columns that the data lacks are passed over."""
    given: dict[str, dict[str, Any]] = defaultdict(dict)
    for key in ("factors", "recode", "ordered", "missing", "labels", "where"):
        entries = getattr(settings, "kept_values" if key == "where" else key)
        origin = "--factors" if key == "factors" else f"`{key}`"
        for name, value in (dict.fromkeys(entries, True) if key == "factors" else entries).items():
            if strict or names.places(name):
                given[names.find(name, origin)][key] = value
    return {name: Rules(**rules) for name, rules in given.items()}


def measure_of(word: str, stored: Stored) -> float | None:
    """A number, or an ISO date, in the config. NaN is missing, and None is neither."""
    if stored not in ("date", "datetime"):
        return parse_number(word)
    seconds = parse_moment(word)
    return seconds / SECONDS_PER_DAY if seconds is not None and stored == "date" else seconds


class Vocabulary:
    """The values of a column by any of their names: a spelling, a number or a value label."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for text in column.texts:
            self._by_word[folded(text)].append(text)
        for value, label in column.value_labels.items():
            if not self._by_word.get(folded(label)):
                same = [other for other, text in column.value_labels.items() if text == label]
                self._by_word[folded(label)] = same or [value]

    def values(self, word: str) -> list[str]:
        """As the data spells them. Of numbers, also those that no row holds."""
        column = self.column
        if column.textual and not word.strip():
            return list(dict.fromkeys(["", *self._by_word[""]]))
        if column.textual:
            return self._by_word.get(folded(word)) or self._same_number(word)
        value = measure_of(word, column.stored)
        if value is None:
            return self._by_word.get(folded(word), [])
        return [spelled(value, column.stored)]

    def _same_number(self, word: str) -> list[str]:
        value = parse_number(word)
        return [
            text for text in self.column.texts if value is not None and parse_number(text) == value
        ]

    def holds(self, word: str) -> bool:
        column, values = self.column, self.values(word)
        if column.textual:
            return not set(values).isdisjoint(column.texts)
        return any(
            (column.values == measure_of(value, column.stored) if value else column.blank()).any()
            for value in values
        )

    def unknown(self, word: str, origin: str) -> ArfError:
        column = self.column
        known = [
            column.value_labels.get(text, text).strip() for text in column.as_text().texts[:5000]
        ]
        remedy = suggestion(word, sorted(filter(None, known)))
        if word.lstrip().startswith(("<", ">", "!=", "≤", "≥")):
            remedy = " It takes a list of values, not a comparison."
        return ArfError(f"{origin} names {word!r}, but {column.name} has no such value.{remedy}")


def check_recode(column: Column, rules: Rules) -> None:
    if rules.recode:
        vocabulary = Vocabulary(column)
        for word in rules.recode:
            if word.strip() and not vocabulary.holds(word):
                raise vocabulary.unknown(word, "`recode`")


def changes_of(column: Column, rules: Rules) -> dict[str, str]:
    """What `missing` and `recode` make of values in the data; "" is missing."""
    if not rules.missing and not rules.recode:
        return {}
    vocabulary = Vocabulary(column)
    words = {**rules.recode, **dict.fromkeys(rules.missing, rules.recode.get("", ""))}
    changes = {
        value: new.strip() for word, new in words.items() for value in vocabulary.values(word)
    }
    # Spellings that are listed one by one are kept apart, as the genotypes AA, Aa and aa must be.
    return changes | {
        text: words[text.strip()].strip() for text in changes if text.strip() in words
    }
