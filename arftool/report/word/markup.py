"""Paragraphs and tables as WordprocessingML. All text is escaped here.

python-docx finds a cell by walking its whole table, so tables are written as text and parsed once.
"""

import re
from collections.abc import Callable
from itertools import count
from xml.sax.saxutils import escape

from arftool.report import fonts, theme
from arftool.report.strips import BLEED, Strip
from arftool.report.tables import PADDING, Cell, Table
from arftool.report.text import Span, Text, paragraph

STYLE_NAMES = {
    "title": "Title",
    "subtitle": "Subtitle",
    "chapter": "Heading 1",
    "section": "Heading 1",
    "subsection": "Heading 2",
    "answer": "Answer",
    "lead": "Finding",
    "body": "Normal",
    "caption": "Caption",
    "reference": "Reference",
    "code": "Code",
    "cell": "Table Text",
}
STRETCH = 1.2
"""Room for a wider typeface than was asked for, so that no figure is broken over two lines."""
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def twips(points: float) -> int:
    """Word's unit of length."""
    return round(20 * points)


def plain(text: str) -> str:
    """Without the characters that XML cannot hold, or that would reorder what follows them."""
    return _UNSAFE.sub(lambda x: " " if x[0].isspace() else f"[U+{ord(x[0]):04X}]", text)


def run(span: Span) -> str:
    """Text with its emphasis."""
    colour = f'<w:color w:val="{span.ink[1:]}"/>' if span.ink else ""
    text = re.sub(r"\b([pn]) ([<>=]) ", "\\1\u00a0\\2\u00a0", plain(span.text))
    text = escape(fonts.isolated(text))
    look, start = "<w:b/><w:bCs/>" * span.bold + colour, "<w:br/>" * span.new_line
    spaces = ' xml:space="preserve"' * (text != " ".join(text.split()))
    return f"<w:r><w:rPr>{look}</w:rPr>{start}<w:t{spaces}>{text}</w:t></w:r>"


def field(instruction: str, shown: Span) -> str:
    """Something that Word keeps up to date, such as a figure's number."""
    return f'<w:fldSimple w:instr="{instruction}">{run(shown)}</w:fldSimple>'


class Markup:
    """`styles` has the id of each style, and `drawing` gives the run that shows a strip."""

    def __init__(self, styles: dict[str, str], drawing: Callable[[Strip], str]) -> None:
        self.styles, self.drawing, self._bookmarks = styles, drawing, count()

    def paragraph(self, content: str, style: str, align: str = "", keep: bool = False) -> str:
        """Of runs. It stays on the page of the next if `keep`."""
        own = f'<w:pStyle w:val="{self.styles[style]}"/>{"<w:keepNext/>" * keep}'
        own += f'<w:jc w:val="{align}"/>' * bool(align)
        return f"<w:p><w:pPr>{own}</w:pPr>{content}</w:p>"

    def text(self, text: Text, keep: bool = False) -> str:
        """A paragraph."""
        return self.paragraph(
            "".join(map(self._span, text.spans)), text.style, "right" * text.right, keep
        )

    def table(self, table: Table, keep: bool) -> str:
        """Its header repeats on every page. It stays whole, and with what follows, if `keep`."""
        widths = [twips(each) for each in table.widths(STRETCH)]
        rows = (self._row(table, index, widths, keep) for index in range(-1, len(table.rows)))
        margins = {"top": BLEED / 2, "left": PADDING, "bottom": BLEED / 2, "right": PADDING}
        padding = "".join(
            f'<w:{side} w:w="{twips(x)}" w:type="dxa"/>' for side, x in margins.items()
        )
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        return (
            f'<w:tbl><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
            f"<w:tblBorders>{_rule('top', 6, True)}</w:tblBorders>"
            f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{padding}</w:tblCellMar></w:tblPr>'
            f"<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
        )

    def _row(self, table: Table, index: int, widths: list[int], keep: bool) -> str:
        """The header's index is -1."""
        header, spans = index < 0, index in table.groups
        rule = _rule("bottom", 4 if header else 2, header or index + 1 == len(table.rows))
        own = (
            f'<w:gridSpan w:val="{len(widths)}"/>'
            if spans
            else f"<w:tcBorders>{rule}</w:tcBorders>"
        )
        own += f'<w:shd w:val="clear" w:fill="{theme.ACCENT_TINT[1:]}"/>' * (index in table.marked)
        own += '<w:vAlign w:val="bottom"/>' * header
        row, widths = (
            table.header if header else table.rows[index],
            [sum(widths)] if spans else widths,
        )
        cells = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{own}</w:tcPr>'
            f"{self._cell(cell, column.words or spans, keep or spans or header)}</w:tc>"
            for cell, column, width in zip(row, table.columns, widths, strict=False)
        )
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * header}</w:trPr>{cells}</w:tr>"

    def _cell(self, cell: Cell, words: bool, keep: bool) -> str:
        if isinstance(cell, Strip):
            return self.paragraph(self.drawing(cell), "cell", keep=keep)
        return self.text(
            cell
            if isinstance(cell, Text)
            else paragraph(cell or "", style="cell", right=not words),
            keep,
        )

    def _span(self, span: Span) -> str:
        markup = run(span)
        if span.link:
            markup = f'<w:hyperlink w:anchor="{span.link.replace("-", "_")}">{markup}</w:hyperlink>'
        if not span.anchor:
            return markup
        number, name = next(self._bookmarks), span.anchor.replace("-", "_")
        start = f'<w:bookmarkStart w:id="{number}" w:name="{name}"/>'
        return f'{start}{markup}<w:bookmarkEnd w:id="{number}"/>'


def _rule(side: str, eighths: int, dark: bool) -> str:
    colour = theme.INK if dark else theme.FAINT
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:color="{colour[1:]}"/>'
