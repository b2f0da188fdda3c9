"""Bringing the content of an older model file up to today's format."""

from collections.abc import Callable
from typing import Any

Content = dict[str, Any]

MIGRATIONS: dict[int, Callable[[Content], None]] = {}
"""For each past format, what changes its JSON content, in place, into the next one's."""
VERSION = len(MIGRATIONS) + 1


def migrate(content: Content, version: int) -> None:
    """Apply every migration from `version` on."""
    for past in range(version, VERSION):
        MIGRATIONS[past](content)
