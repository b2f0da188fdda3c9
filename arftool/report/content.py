"""What a report is made of. Sections describe it once, and `pdf` and `word` each set it."""

from collections.abc import Iterator

from msgspec import Struct

from arftool.report.picture import Picture
from arftool.report.tables import Table
from arftool.report.text import Text
from arftool.report.theme import Page


class Captioned(Struct, frozen=True):
    """A "Figure", whose caption is under it, or a "Table", whose caption is over it.

    One with a `note` may move to the top of the next page, if it would leave much of this one
    empty. The note then stands in its place.
    """

    kind: str
    number: int
    caption: str
    body: Picture | Table
    note: str = ""


class Room(Struct, frozen=True):
    """A new page, unless so many points are left on this one."""

    height: float


Block = Text | Captioned | Room
Story = Iterator[Block]


class Report(Struct, frozen=True):
    """`warning` is repeated at the foot of every page, in place of the title."""

    title: str
    blocks: list[Block]
    page: Page
    warning: str = ""
