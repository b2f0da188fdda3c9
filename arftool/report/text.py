"""Paragraphs and headings. All text is escaped here, so none is ever read as markup."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any
from xml.sax.saxutils import escape

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph

from arftool.report import fonts, theme


@dataclass(frozen=True)
class Span:
    """Text with emphasis. `link` names an anchor to jump to, and `anchor` makes this one."""

    text: str
    bold: bool = False
    colour: str | None = None
    link: str | None = None
    anchor: str | None = None
    new_line: bool = False


Words = str | Span

# Type size, leading, colour, bold, space before and space after.
_STYLES: dict[str, tuple[float, float, str, bool, float, float]] = {
    "title": (20, 24, theme.INK, True, 0, 3),
    "subtitle": (theme.BODY, 13, theme.MUTED, False, 0, 0),
    "chapter": (16, 20, theme.INK, True, 22, 0),
    "section": (13, 16, theme.BLUE, True, 16, 5),
    "subsection": (10, 13, theme.INK, True, 9, 3),
    "answer": (11.5, 15, theme.INK, True, 5, 3),
    "lead": (10, 13, theme.INK, False, 5, 1),
    "body": (theme.BODY, 13, theme.INK, False, 0, 5),
    "caption": (theme.SMALL, 10.5, theme.MUTED, False, 4, 9),
    "cell": (theme.SMALL, theme.SMALL * theme.LEADING, theme.INK, False, 0, 0),
}
_OUTLINE_RANKS = {"chapter": 0, "section": 1}


def paragraph(*words: Words, style: str = "body", right: bool = False) -> Paragraph:
    bold = _STYLES[style][3]
    markup = "".join(_markup(Span(each) if isinstance(each, str) else each, bold) for each in words)
    return Paragraph(markup, _style(style, right))


def heading(text: str, style: str = "section", anchor: str | None = None) -> Paragraph:
    """A heading, which the document also makes a bookmark of if it opens a chapter or section."""
    flowable = paragraph(Span(text, anchor=anchor), style=style)
    if style in _OUTLINE_RANKS:
        flowable.bookmark = (text, _OUTLINE_RANKS[style])
    return flowable


def labelled(label: str, *words: Words) -> Paragraph:
    return paragraph(Span(f"{label} ", bold=True), *words)


def _markup(span: Span, bold: bool) -> str:
    colour = span.colour or (theme.BLUE if span.link else None)
    # A line never breaks at a comparison sign. The PDF still holds ordinary spaces.
    text = re.sub(" ([<>≤≥=]) ", "\u00a0\\1\u00a0", fonts.printable(span.text))
    attribute = f' color="{colour}"' if colour else ""
    markup = "".join(
        f'<font name="{font}"{attribute}>{escape(piece)}</font>'
        for font, piece in fonts.runs(text, bold or span.bold)
    )
    if span.new_line:
        markup = f"<br/>{markup}"
    if span.link:
        markup = f'<a href="#{span.link}">{markup}</a>'
    return f'<a name="{span.anchor}"/>{markup}' if span.anchor else markup


@cache
def _style(name: str, right: bool) -> Any:
    size, leading, colour, bold, before, after = _STYLES[name]
    return ParagraphStyle(
        name,
        fontName=fonts.BOLD if bold else fonts.REGULAR,
        fontSize=size,
        leading=leading,
        textColor=colour,
        spaceBefore=before,
        spaceAfter=after,
        alignment=2 if right else 0,
        allowWidows=False,
    )
