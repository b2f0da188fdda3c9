"""Simple tree and Full tree."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from arftool.model.analysis import Analysis
from arftool.model.tree import Tree
from arftool.report.chapter import Chapter
from arftool.report.content import Captioned, Story
from arftool.report.text import heading, paragraph
from arftool.report.trees.diagram import (
    JUNK_KEY,
    JUNK_MARK,
    REFINED_KEY,
    REFINED_MARK,
    Diagram,
    full_diagram,
    many_classes,
    significant_nodes,
    simple_diagram,
)
from arftool.report.trees.drawing import draw_overview, draw_part, parts_of
from arftool.words import clipped

SIMPLE_SIZES = (40, 30, 22, 16, 11, 7, 4, 1)
"""A simple tree keeps as many significant nodes as fit one page, so that it stays simple."""


def simple_tree(chapter: Chapter[Analysis]) -> Story:
    analysis = chapter.fit
    yield heading("Simple tree")
    if analysis.settings.significance == "none":
        yield paragraph("No split was tested, so there is only the full tree.")
        return
    for index, tree in enumerate(analysis.trees):
        if len(analysis.trees) > 1:
            yield heading(chapter.sought(tree), "subsection")
        if significant_nodes(chapter, tree):
            yield from _simple_figure(chapter, tree, f"simple{index}")
        else:
            yield paragraph("No split of the tree is significant, so there is no simple tree.")


def _simple_figure(chapter: Chapter[Analysis], tree: Tree, name: str) -> Story:
    for most in SIMPLE_SIZES:
        diagram = simple_diagram(chapter, tree, most)
        if len(parts_of(diagram, chapter.page.figure_room)) == 1:
            break
    arf = chapter.fit.settings.method == "ARF"
    caption = f"The significant {'intervals' if arf else 'splits, and the steps to them'}. "
    caption += "Each box is a part of the one it hangs from"
    edges = any(card.edge for card in diagram.cards.values())
    caption += ", and also meets the “if” above it." if edges else "."
    if more := len(set(significant_nodes(chapter, tree)) - set(diagram.cards)):
        caption += f" The full tree has {more:,} more that did not fit here."
    return _figures(chapter, tree, diagram, caption, name)


def full_tree(chapter: Chapter[Analysis]) -> Story:
    yield heading("Full tree")
    for tree in chapter.distinct_trees:
        if len(chapter.distinct_trees) > 1:
            yield heading(chapter.sought(tree), "subsection")
        diagram = full_diagram(chapter, tree)
        if len(diagram.cards) < len(tree.nodes):
            yield paragraph(
                f"The tree has {len(tree.nodes):,} nodes. The {len(diagram.cards):,} that come "
                "from its largest splits are drawn and listed here; “arf show” gives them all."
            )
        figure = (
            "share of its commonest class" if many_classes(chapter.fit) else chapter.wording.average
        )
        caption = (
            f"The full tree. Each box gives a node's condition, number (#), rows (n) and {figure}."
        )
        if len(tree.nodes) == 1:
            caption += " No split was worth making."
        elif chapter.fit.settings.significance != "none":
            caption += " Only significant nodes are coloured; the others could be chance."
        figures = list(_figures(chapter, tree, diagram, caption, "part"))
        if len(figures) == 1 and len(chapter.distinct_trees) == 1:
            note = f"Figure {chapter.numbers['Figure']}, on the next page, shows every node."
            figures = [replace(figures[0], note=note)]
        yield from figures


def _figures(
    chapter: Chapter[Analysis], tree: Tree, diagram: Diagram, caption: str, name: str
) -> Iterator[Captioned]:
    page, anchor = chapter.page, partial(chapter.anchor, name)
    parts = parts_of(diagram, page.figure_room)
    if len(parts) > 1:
        yield from chapter.figure(
            draw_overview(diagram, parts, page.width, anchor),
            f"The whole tree, which follows in {len(parts)} parts. Each bar is a node, as wide as "
            "its share of the rows. An outlined bar links to its part.",
        )
    numbers = {part.root: n for n, part in enumerate(parts, chapter.numbers["Figure"] + 1)}
    for part in parts:
        if part.root == diagram.root:
            text = (
                caption
                + " Read downwards: each box on the right is peeled off." * part.layout.ladder
            )
        else:
            rule = chapter.wording.rule(tree.rule(tree.node(part.root)), brief=True)
            text = f"The tree continued below node {part.root}: {clipped(rule, 300)}."
        cards = [diagram.cards[node] for node in part.layout.boxes]
        if any(card.finding.startswith(REFINED_MARK) for card in cards):
            text += f" {REFINED_KEY}"
        if any(card.condition.endswith(JUNK_MARK) for card in cards):
            text += f" {JUNK_KEY}"
        yield from chapter.figure(draw_part(diagram, part, page.width, anchor, numbers), text)
