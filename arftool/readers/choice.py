"""Finding a column, member or sheet by name, in any letter case."""

import unicodedata
from collections.abc import Sequence

from arftool.errors import ArfError, UsageError, suggestion


def tidy(text: str) -> str:
    """Without the differences that cannot be seen: spacing, and how accents are composed."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def folded(text: str) -> str:
    return tidy(text).casefold()


class Names:
    """The places of names. An exact match wins; otherwise just one may fit."""

    def __init__(self, names: Sequence[str], kind: str = "column") -> None:
        self.names, self.kind = names, kind
        self._exact = {name: place for place, name in enumerate(names)}
        self._folded: dict[str, list[int]] = {}
        for place, name in enumerate(names):
            self._folded.setdefault(folded(name), []).append(place)

    def places(self, name: str) -> list[int]:
        return [self._exact[name]] if name in self._exact else self._folded.get(folded(name), [])

    def place(self, name: str, origin: str) -> int:
        """`origin` is the option that gave the name."""
        places = self.places(name)
        if not places:
            raise ArfError(
                f"{origin} names {name!r}, but there is no such {self.kind}."
                + suggestion(name, self.names)
            )
        if len(places) > 1:
            fitting = " and ".join(repr(self.names[place]) for place in places)
            raise ArfError(f"{origin} names {name!r}, which fits {fitting}. Match the letter case.")
        return places[0]

    def find(self, name: str, origin: str) -> str:
        return self.names[self.place(name, origin)]


def choose(names: Sequence[str], given: str | None, option: str) -> int:
    """The table to read, of those in one file."""
    if given is not None:
        return Names(names, option).place(given, f"--{option}")
    if len(names) > 1:
        raise UsageError(f"The file holds {', '.join(names)}. Choose one with --{option}.")
    return 0
