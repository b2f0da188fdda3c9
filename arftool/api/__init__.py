"""The Python interface. The command is a thin layer over it."""

from arftool.api.functions import boost, fit, forest, grow, load, read
from arftool.api.models import EnsembleModel, TreeModel

__all__ = ["EnsembleModel", "TreeModel", "boost", "fit", "forest", "grow", "load", "read"]
