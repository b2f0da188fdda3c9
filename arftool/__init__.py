"""Find the subsets of a data set where a response is unusually high or low."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arftool.errors import ArfError, UsageError

if TYPE_CHECKING:
    from arftool.api import EnsembleModel, TreeModel, boost, forest, grow, load, read

__version__ = "0.3.1"
__all__ = [
    "ArfError",
    "EnsembleModel",
    "TreeModel",
    "UsageError",
    "boost",
    "forest",
    "grow",
    "load",
    "read",
]


def __getattr__(name: str) -> Any:
    # The API is imported on first use, so that `arf --help` loads no numerical library.
    if name in __all__:
        return getattr(import_module("arftool.api"), name)
    raise AttributeError(f"module 'arftool' has no attribute {name!r}")
