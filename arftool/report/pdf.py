"""Flowables onto pages, with bookmarks, a running foot and page numbers."""

import io
from collections.abc import Iterable
from typing import Any

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    ActionFlowable,
    BaseDocTemplate,
    Flowable,
    Frame,
    KeepTogether,
    PageTemplate,
    Table,
)

from arftool import __version__
from arftool.report import fonts, theme
from arftool.report.text import Span, paragraph

_OPENERS = ("chapter", "section", "subsection", "lead")
_TABLE_START = 95.0
"""The least of a table that is worth starting at the foot of a page."""
_WORTH_FILLING = 0.45
"""The share of a page, left empty before a floating figure, that text should fill."""


def typeset(story: Iterable[Flowable], page: theme.Page, title: str, warning: str = "") -> bytes:
    """The PDF. `warning` is repeated at the foot of every page."""
    output = io.BytesIO()
    _Document(output, page, title, warning).build(_bound(story))
    return output.getvalue()


def height_of(flowables: Iterable[Flowable], width: float) -> float:
    """The height that the flowables take, were the page long enough."""
    height = after = 0.0
    for each in flowables:
        height += max(after, each.getSpaceBefore()) + each.wrap(width, 1e6)[1]
        after = each.getSpaceAfter()
    return height


def opening(flowable: Flowable) -> Flowable:
    """Mark a flowable that must not be parted from the next one."""
    flowable.opens = True
    return flowable


class Floating(Flowable):
    """A figure and its caption that move to the top of the next page if they would leave much
    of this one empty. `note` then stands in their place, and the text runs on."""

    def __init__(self, content: Iterable[Flowable], note: Flowable) -> None:
        super().__init__()
        self.content, self.note = list(content), note


class _Together(KeepTogether):
    """Starts a new page unless all fits, or all but the later rows of a closing table."""

    def split(self, width: float, height: float) -> list[Flowable]:
        *openers, last = self._content
        if isinstance(last, Table) and height_of(openers, width) + _TABLE_START < height:
            return list(self._content)
        return super().split(width, height)


def _bound(story: Iterable[Flowable]) -> list[Flowable]:
    """Bind each heading to what it introduces."""
    bound, waiting = [], []
    for flowable in story:
        waiting.append(flowable)
        style = getattr(getattr(flowable, "style", None), "name", "")
        if style not in _OPENERS and not hasattr(flowable, "opens"):
            bound.append(_Together(waiting) if waiting[1:] else flowable)
            waiting = []
    return bound + waiting


class _Document(BaseDocTemplate):
    def __init__(self, output: io.BytesIO, page: theme.Page, title: str, warning: str) -> None:
        frame = Frame(theme.MARGIN, theme.MARGIN, page.width, page.height, 0, 0, 0, 0)
        super().__init__(
            output,
            pagesize=page.size,
            pageTemplates=[PageTemplate(frames=[frame], onPage=self._foot)],
            title=title,
            author="",
            subject="",
            creator=f"arftool {__version__}",
            lang="en",
            initialFontName=fonts.REGULAR,
        )
        self._room = page.width
        running = fonts.wrapped(title, theme.SMALL, page.width - 60, most=1)
        self._running = Span(warning, True, theme.ACCENT) if warning else Span(running)
        self._bookmarks = 0
        self._in_chapter = False
        self._gap = _WORTH_FILLING * page.height
        self._floated: list[Flowable] = []

    def filterFlowables(self, flowables: list[Any]) -> None:
        """Place floating figures. reportlab calls this before it sets each flowable."""
        first = flowables[0]
        group = first._content if isinstance(first, _Together) else [first]
        if self._floated and not isinstance(first, ActionFlowable):
            if self.frame._atTop or len(flowables) == 1 or any(hasattr(x, "figure") for x in group):
                flowables.insert(0, _Together(self._floated))
                self._floated = []
        elif isinstance(floating := group[-1], Floating):
            whole, left = [*group[:-1], *floating.content], self.frame._y - theme.MARGIN
            if self._gap < left < height_of(whole, self._room):
                whole, self._floated = [*group[:-1], floating.note], floating.content
            flowables[0] = _Together(whole)

    def _foot(self, canvas: Canvas, _: Any) -> None:
        for words, right in ((self._running, False), (f"Page {self.page}", True)):
            line = paragraph(words, style="caption", right=right)
            line.wrap(self._room, theme.MARGIN)
            line.drawOn(canvas, theme.MARGIN, theme.MARGIN - 24)

    def afterFlowable(self, flowable: Flowable) -> None:
        if not hasattr(flowable, "bookmark"):
            return
        text, rank = flowable.bookmark
        self._in_chapter |= rank == 0
        self._bookmarks += 1
        key = f"bookmark-{self._bookmarks}"
        self.canv.bookmarkHorizontalAbsolute(key, self.frame._y + flowable.height + 14)
        self.canv.addOutlineEntry(text, key, rank if self._in_chapter else 0)
        self.canv.showOutline()
