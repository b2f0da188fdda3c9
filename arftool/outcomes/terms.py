"""How a kind of response is worded, printed and drawn."""

from dataclasses import dataclass
from typing import Literal

from arftool.model.tree import Node
from arftool.words import number


@dataclass(frozen=True)
class Terms:
    """The words and formats for a number's mean. Other outcomes change what differs.

    In the phrases, {} is the response's name or, for `error_sentence`, the error,
    the guess and its error.
    """

    average: str = "mean"
    """What the figure that stands for some rows is called."""
    measure: str = "mean {}"
    plotted: str = "mean"
    """What a smoothed curve shows."""
    plotted_measure: str = "mean {}"
    axis: str = "{}"
    test: str = "by a saddlepoint approximation"
    search_remark: str = ""
    coding: str = ""
    """How least squares sees the response."""
    factor: int = 1
    suffix: str = ""
    """A figure is printed times `factor`, with this after it."""
    difference_unit: str = ""
    difference_noun: str = ""
    """What follows a difference in a column's caption, and in a sentence."""
    floor: float | None = None
    """Where an axis of such figures starts, if not at the least of them."""
    dots: Literal["shaded", "filled"] = "shaded"
    """How a plot shows one row's response."""
    node_columns: tuple[tuple[str, str], ...] = (("SD", "sd"),)
    """Further columns of the node table: each one's title, and its field of `Node`."""
    error: str = "root mean squared error"
    guess: str = "overall mean"
    """What is predicted without a model."""
    error_answer: str = "On rows that it has not seen, the model's typical error is {}."
    error_sentence: str = "the root mean squared error is {}; that of always guessing the {}, {}."

    def of_node(self, node: Node) -> float:
        """The figure that stands for a node."""
        return node.mean

    def value(self, value: float, spread: float | None = None) -> str:
        """A figure, to the digits that matter beside a standard deviation of `spread`."""
        return number(value, spread)

    def difference(self, value: float, spread: float | None = None) -> str:
        """The distance between two figures."""
        return number(value, spread)

    def error_text(self, error: float, spread: float | None = None) -> str:
        """A prediction error, or a change in one, for a column of such."""
        return number(error, spread)
