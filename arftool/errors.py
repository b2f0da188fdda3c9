"""The errors that users see. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class ArfError(Exception):
    """Bad data, a bad file or a failed write. The command exits with 1."""


class UsageError(ArfError):
    """A wrong option, or options that cannot go together. The command exits with 2."""


def suggestion(name: str, valid: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the valid names nearest to `name`."""
    by_folded = {candidate.casefold(): candidate for candidate in valid}
    nearest = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0.5)
    if nearest:
        return f" Did you mean {' or '.join(repr(by_folded[match]) for match in nearest)}?"
    shown = [repr(candidate) for candidate in list(by_folded.values())[:12]]
    more = ", …" if len(by_folded) > len(shown) else ""
    return f" Choose from {', '.join(shown)}{more}." if shown else ""
