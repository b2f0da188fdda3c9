"""Paragraphs and headings, as any format takes them. Their text is never markup."""

from typing import NamedTuple

from msgspec import Struct

from arftool.report import theme


class Span(Struct, frozen=True):
    """Text with emphasis. `link` names an anchor to jump to, and `anchor` makes this one."""

    text: str
    bold: bool = False
    colour: str | None = None
    link: str | None = None
    anchor: str | None = None
    new_line: bool = False

    @property
    def ink(self) -> str | None:
        """Its colour, unless that is the paragraph's."""
        return self.colour or (theme.BLUE if self.link else None)


class TextStyle(NamedTuple):
    """In points. A style that `opens` stays on the page of what follows it."""

    size: float
    leading: float
    colour: str
    bold: bool
    before: float
    after: float
    opens: bool = False


STYLES = {
    "title": TextStyle(20, 24, theme.INK, True, 0, 3),
    "subtitle": TextStyle(theme.BODY, 13, theme.MUTED, False, 0, 7),
    "chapter": TextStyle(16, 20, theme.INK, True, 22, 0, True),
    "section": TextStyle(13, 16, theme.BLUE, True, 16, 5, True),
    "subsection": TextStyle(10, 13, theme.INK, True, 9, 3, True),
    "answer": TextStyle(11.5, 15, theme.INK, True, 5, 3),
    "lead": TextStyle(10, 13, theme.INK, False, 5, 1, True),
    "body": TextStyle(theme.BODY, 13, theme.INK, False, 0, 5),
    "caption": TextStyle(theme.SMALL, 10.5, theme.MUTED, False, 4, 9),
    "reference": TextStyle(theme.SMALL, 10.5, theme.INK, False, 0, 2),
    "code": TextStyle(theme.SMALL, 10.5, theme.INK, False, 0, 0),
    "cell": TextStyle(theme.SMALL, theme.SMALL * theme.LEADING, theme.INK, False, 0, 0),
}
"""A line of "code" keeps its spaces. The subtitle has a rule under it."""
Words = str | Span


class Text(Struct, frozen=True):
    """A paragraph in one of the `STYLES`."""

    spans: tuple[Span, ...]
    style: str = "body"
    right: bool = False


def paragraph(*words: Words, style: str = "body", right: bool = False) -> Text:
    return Text(
        tuple(Span(each) if isinstance(each, str) else each for each in words), style, right
    )


def heading(text: str, style: str = "section", anchor: str | None = None) -> Text:
    return paragraph(Span(text, anchor=anchor), style=style)


def labelled(label: str, *words: Words) -> Text:
    return paragraph(Span(f"{label} ", bold=True), *words)
