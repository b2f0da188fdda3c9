"""Node table."""

from arftool.model.analysis import Analysis
from arftool.model.tree import Node, Tree
from arftool.output.sentences import shown_p
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.tables import Cell, Table, TableColumn
from arftool.report.text import Span, heading
from arftool.report.trees.diagram import JUNK_KEY, class_shares, junk_mark, many_classes
from arftool.words import capitalised, number, p_value, percent

MOST_LISTS = 40


def node_table(chapter: Chapter[Analysis]) -> Story:
    analysis = chapter.fit
    yield heading("Node table")
    for tree in chapter.distinct_trees:
        nodes = [node for node in tree.nodes if node.number in chapter.node_numbers]
        views = [view for view in analysis.trees if view.root.number == tree.root.number]
        # A split of a many-class tree is tested once for each class. The strongest test is shown.
        tests = [min((view.node(node.number) for view in views), key=_weakness) for node in nodes]
        rows = [_row(chapter, tree, node, test) for node, test in zip(nodes, tests, strict=True)]
        columns = [TableColumn(title, title in ("Condition", "Classes")) for title in rows[0]]
        marked = [index for index, test in enumerate(tests) if test.significant]
        cells = [list(row.values()) for row in rows]
        yield from chapter.table(
            Table(columns, cells, chapter.page.width, marked), _caption(chapter, tree)
        )
    yield from _level_lists(chapter)


def _level_lists(chapter: Chapter[Analysis]) -> Story:
    rows: list[list[Cell]] = [
        [chapter.link("node", node.number), text]
        for tree in chapter.distinct_trees
        for node in tree.nodes
        if node.condition and node.number in chapter.node_numbers
        if (text := chapter.wording.rule((node.condition,)))
        != chapter.wording.rule((node.condition,), brief=True)
    ]
    if rows:
        columns = [TableColumn("Node"), TableColumn("Condition", words=True)]
        caption = "The long lists of levels, in full."
        if len(rows) > MOST_LISTS:
            caption += f" These are the first {MOST_LISTS}; “arf show” gives them all."
        yield from chapter.table(Table(columns, rows[:MOST_LISTS], chapter.page.width), caption)


def _weakness(node: Node) -> tuple[bool, float]:
    p = shown_p(node)
    return not node.significant, 2.0 if p is None else p


def _row(chapter: Chapter[Analysis], tree: Tree, node: Node, test: Node) -> dict[str, Cell]:
    analysis, wording = chapter.fit, chapter.wording
    condition = wording.rule((node.condition,), brief=True) if node.condition else "All rows"
    row: dict[str, Cell] = {
        "Node": Span(
            str(node.number), test.significant, anchor=chapter.anchor("node", node.number)
        ),
        "Parent": chapter.link("node", node.parent),
        "Condition": condition + junk_mark(node),
        "Rows": f"{node.n:,}",
        "Share": percent(node.n / tree.root.n),
    }
    if many_classes(analysis):
        row["Classes"] = class_shares(analysis, node, 6)
        row["Loss"] = f"{node.n - max(node.counts):,}"
    else:
        value = wording.level(node)
        row[capitalised(wording.average)] = wording.value(value)
        row |= {
            title: wording.terms.column(node, x, wording.spread)
            for title, x in wording.terms.node_columns
        }
        if not analysis.schema.scale:
            parent = None if node.parent is None else wording.level(tree.node(node.parent))
            row["From parent"] = "" if parent is None else wording.difference(value - parent)
    if analysis.settings.significance != "none":
        row["z"] = "" if test.z is None else number(test.z, 1)
        p = p_value(shown_p(test))
        title = "Nominal p" if analysis.settings.significance == "nominal" else "Adjusted p"
        row[title] = Span(p, bold=True) if test.significant else p
    if analysis.settings.junk:
        row["Beats noise"] = "" if node.beats_junk is None else percent(node.beats_junk, 0)
    return row


def _caption(chapter: Chapter[Analysis], tree: Tree) -> str:
    analysis, wording = chapter.fit, chapter.wording
    text = f"{chapter.sought(tree)}. " if len(chapter.distinct_trees) > 1 else ""
    text += "A node holds those of its parent's rows that meet its condition. "
    if many_classes(analysis):
        text += "It predicts the class named first; Loss counts its rows of other classes."
    elif analysis.schema.scale:
        text += wording.terms.node_remark
    else:
        unit = wording.terms.difference_unit
        text += f"“From parent” is its {wording.average} less its parent's{unit}."
    if analysis.settings.significance != "none":
        text += " Each split is tested on the side it favours; significant ones are shaded."
    return f"{text} {JUNK_KEY}" if any(map(junk_mark, tree.nodes)) else text
