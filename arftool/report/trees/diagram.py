"""What a tree diagram shows: which nodes, hanging from which, and the words in each box."""

from math import inf, isclose, isfinite

from msgspec import Struct

from arftool.model.analysis import Analysis
from arftool.model.condition import merged
from arftool.model.findings import Subset
from arftool.model.tree import Node, Tree
from arftool.output.sentences import shown_p
from arftool.report.chapter import Chapter
from arftool.report.plots.panel import Axis
from arftool.report.trees.layout import Shape
from arftool.words import clipped, p_statement, percent

REFINED_MARK = "→ "
REFINED_KEY = "An arrow marks a subset that was refined from its node, and so has other rows."
JUNK_MARK = "†"
JUNK_KEY = f"{JUNK_MARK} The split does not clearly beat predictors of pure noise."
_STEADY_ROWS = 40


class Card(Struct, frozen=True):
    """The content of one box."""

    number: int
    condition: str
    n: int
    value: str
    shade: float | None
    """None for a node that could be chance."""
    significant: bool = False
    finding: str = ""
    """The test's result, and the subset that came of it."""
    classes: str = ""
    edge: str = ""
    """The conditions on the way here that have no box of their own."""
    link: str | None = None


class Diagram(Struct, frozen=True):
    root: int
    cards: dict[int, Card]
    children: dict[int, list[int]]
    measure: str
    """What the shading stands for."""
    ends: tuple[str, str] | None
    """The values of the palest and the darkest shade, if any node has one."""
    test: str
    """What a heavy outline stands for."""

    @property
    def shape(self) -> Shape:
        return Shape(self.root, self.children, {node: card.n for node, card in self.cards.items()})


def junk_mark(node: Node) -> str:
    return f" {JUNK_MARK}" if node.lost_to_junk else ""


def was_refined(tree: Tree, subset: Subset) -> bool:
    node = tree.node(subset.node)
    return subset.n != node.n or not any(
        isclose(subset.mean, x) for x in (node.mean, node.median or 0)
    )


def many_classes(analysis: Analysis) -> bool:
    """Whether one tree tells three or more classes apart, in place of a tree for each."""
    return len(analysis.trees[0].root.counts) > 2 and analysis.settings.method in ("CART", "PURITY")


def class_shares(analysis: Analysis, node: Node, most: int) -> str:
    """The commonest classes first."""
    ranked = sorted(
        zip(node.class_shares, analysis.schema.response.levels, strict=True), key=lambda x: -x[0]
    )
    shares = [f"{clipped(name, 40)} {percent(x, 0)}" for x, name in ranked if x]
    return ", ".join(shares[:most] + ["…"] * (len(shares) > most))


def full_diagram(chapter: Chapter[Analysis], tree: Tree) -> Diagram:
    nodes = [node for node in tree.nodes if node.number in chapter.node_numbers]
    return _diagram(chapter, tree, nodes, simple=False)


def significant_nodes(chapter: Chapter[Analysis], tree: Tree) -> list[int]:
    """Those that gave a subset first, and then the largest."""
    ranks = {subset.node: subset.rank for subset in reversed(chapter.subsets) if not subset.local}
    nodes = [node for node in tree.nodes if node.significant]
    nodes.sort(key=lambda node: (ranks.get(node.number, inf), -node.n))
    return [node.number for node in nodes]


def simple_diagram(chapter: Chapter[Analysis], tree: Tree, most: int) -> Diagram:
    """The first `most` significant nodes, and for all but ARF the nodes on the way to them."""
    kept = {tree.root.number, *significant_nodes(chapter, tree)[:most]}
    for node in reversed(tree.nodes) if chapter.fit.settings.method != "ARF" else ():
        if node.number in kept and node.parent is not None:
            kept.add(node.parent)
    return _diagram(chapter, tree, [tree.node(number) for number in sorted(kept)], simple=True)


def _diagram(chapter: Chapter[Analysis], tree: Tree, nodes: list[Node], simple: bool) -> Diagram:
    analysis, wording = chapter.fit, chapter.wording
    by_class = many_classes(analysis) and not simple
    views = [each for each in analysis.trees if each.root.number == tree.root.number]
    views = [tree] if simple else views
    subsets = {
        subset.node: subset
        for subset in reversed(analysis.subsets)
        if any(analysis.trees[subset.tree] is view for view in views)
        if subset.node != tree.root.number
    }

    def figure(node: Node) -> float:
        return max(node.class_shares) if by_class else wording.level(node)

    # An effect in a few rows can be anything, so it does not set the scale.
    fewest = min(_STEADY_ROWS, tree.root.n) if wording.terms.effect else 0
    untested = analysis.settings.significance == "none"
    shaded = {x.number for view in views for x in view.nodes if x.significant or untested}
    steady = [
        x for x in tree.nodes if x is tree.root or x.number in shaded and x.n >= fewest * untested
    ]
    figures = [figure(node) for node in steady if isfinite(figure(node))] or [1]
    low, high = min(figures), max(figures)
    ratios = wording.terms.ratio and (wording.terms.base or analysis.schema.event)
    scale = Axis("", [], (max(low, 0.01) if ratios else low, high), logarithmic=bool(ratios))
    falling = not by_class and all(view.direction == "low" for view in views)
    nominal = "nominal " if analysis.settings.significance == "nominal" else ""
    cards: dict[int, Card] = {}
    children: dict[int, list[int]] = {node.number: [] for node in nodes}
    for node in nodes:
        steps, above = [node], node.parent
        while above is not None and above not in children:
            steps.append(tree.node(above))
            above = steps[-1].parent
        if above is not None:
            children[above].append(node.number)
        own, *others = merged(step.condition for step in steps if step.condition) or (None,)
        tests = [view.node(node.number) for view in views]
        p_values = [shown_p(test) or 0.0 for test in tests if test.significant]
        subset = subsets.get(node.number)
        rank = subset.rank if subset else None
        refined = subset is not None and was_refined(tree, subset)
        finding = [f"{REFINED_MARK if refined else ''}Subset {rank}"] if subset else []
        finding += [nominal + p_statement(min(p_values))] if p_values else []
        shade = (
            scale.share(figure(node)) if high > scale.limits[0] and isfinite(figure(node)) else 0.3
        )
        shade = 1 - shade if falling else shade
        cards[node.number] = Card(
            node.number,
            wording.rule((own,), brief=True) + junk_mark(node) if own else "All rows",
            node.n,
            wording.value(figure(node)),
            shade if node.number in shaded else None,
            significant=bool(p_values),
            finding=" · ".join(finding),
            classes=class_shares(analysis, node, 3) if by_class else "",
            edge=f"if {wording.rule(tuple(others[::-1]), brief=True)}" if others else "",
            link=chapter.link("subset", rank).link or chapter.link("node", node.number).link,
        )
    measure = "share of the commonest class" if by_class else wording.measure(tree.target)
    pale, dark = (high, low) if falling else (low, high)
    ends = (wording.value(pale), wording.value(dark)) if shaded else None
    test = "Nominally significant" if nominal else "Significant"
    return Diagram(tree.root.number, cards, children, measure, ends, test)
