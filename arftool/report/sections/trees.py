"""Simple tree and Full tree."""

from collections.abc import Callable

from arftool.model.analysis import Analysis
from arftool.report.chapter import Chapter, Story
from arftool.report.text import heading, paragraph
from arftool.report.trees.diagram import (
    JUNK_KEY,
    JUNK_MARK,
    Diagram,
    full_diagram,
    many_classes,
    simple_diagram,
)
from arftool.report.trees.drawing import draw_overview, draw_part, parts_of


def simple_tree(chapter: Chapter[Analysis]) -> Story:
    analysis = chapter.fit
    yield heading("Simple tree")
    for index, tree in enumerate(analysis.trees):
        if len(analysis.trees) > 1:
            yield heading(chapter.sought(tree), "subsection")
        diagram = simple_diagram(chapter, tree)
        if analysis.settings.significance == "none":
            yield paragraph("No split was tested, so there is only the full tree.")
        elif len(diagram.cards) == 1:
            yield paragraph("No split is significant, so there is no simple tree to draw.")
        else:
            arf = analysis.settings.method == "ARF"
            caption = f"The significant {'intervals' if arf else 'splits, and the steps to them'}. "
            caption += "Each box is a part of the one it hangs from"
            edges = any(card.edge for card in diagram.cards.values())
            caption += ", and also meets the “if” above it." if edges else "."
            if any(
                s.tree == index and s.rule != tree.rule(tree.node(s.node)) for s in chapter.subsets
            ):
                caption += (
                    " A subset's bounds are refined afterwards, and may differ from its node's."
                )
            yield from _figures(
                chapter, diagram, caption, lambda n, i=index: chapter.anchor(f"simple{i}", n)
            )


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
        caption = f"Each box gives a node's condition, number (#), rows (n) and {figure}."
        if len(tree.nodes) == 1:
            caption += " No split was worth making."
        elif chapter.fit.settings.significance != "none":
            caption += " Splits with no orange outline could be chance."
        yield from _figures(chapter, diagram, caption, lambda n: chapter.anchor("part", n))


def _figures(
    chapter: Chapter[Analysis], diagram: Diagram, caption: str, anchor: Callable[..., str]
) -> Story:
    page = chapter.page
    parts = parts_of(diagram, (page.width, page.figure_height))
    if len(parts) > 1:
        yield from chapter.figure(
            draw_overview(diagram, parts, page.width, anchor),
            f"Overview of the tree, which follows in {len(parts)} parts. Each bar is a node, as "
            "wide as its share of the rows; an outlined bar heads a part, and links to it.",
        )
    for part in parts:
        text = (
            caption if part.root == diagram.root else f"The tree continued below node {part.root}."
        )
        if part.layout.ladder and part.root == diagram.root:
            text += " Read downwards: each step peels off the box on the right."
        if any(diagram.cards[node].condition.endswith(JUNK_MARK) for node in part.layout.boxes):
            text += f" {JUNK_KEY}"
        yield from chapter.figure(draw_part(diagram, part, page.width, anchor), text)
