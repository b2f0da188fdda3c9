"""Paragraphs. All text is escaped here, so none is ever read as markup."""

import re
from functools import cache
from html import escape
from typing import Any

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph

from arftool.report import fonts
from arftool.report.text import STYLES, Span, Text

_OUTLINE_RANKS = {"chapter": 0, "section": 1}


def set_text(text: Text) -> Paragraph:
    """The heading of a chapter or a section gets a `bookmark`."""
    style = STYLES[text.style]
    markup = "".join(_markup(span, style.bold, text.style == "code") for span in text.spans)
    flowable = Paragraph(markup, _style(text.style, text.right))
    if text.style in _OUTLINE_RANKS:
        flowable.bookmark = (text.spans[0].text, _OUTLINE_RANKS[text.style])
    return flowable


def _markup(span: Span, bold: bool, code: bool) -> str:
    # A line never breaks at a comparison sign. The PDF still holds ordinary spaces.
    text = re.sub(" ([<>≤≥=]) ", "\u00a0\\1\u00a0", fonts.printable(span.text))
    text = re.sub("^ +", lambda indent: "\u00a0" * 2 * len(indent[0]), text) if code else text
    attribute = f' color="{span.ink}"' if span.ink else ""
    markup = "".join(
        f'<font name="{font}"{attribute}>{escape(piece, False)}</font>'
        for font, piece in fonts.runs(text, bold or span.bold)
    )
    if span.new_line:
        markup = f"<br/>{markup}"
    if span.link:
        markup = f'<a href="#{span.link}">{markup}</a>'
    return f'<a name="{span.anchor}"/>{markup}' if span.anchor else markup


@cache
def _style(name: str, right: bool) -> Any:
    size, leading, colour, bold, before, after, _ = STYLES[name]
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
