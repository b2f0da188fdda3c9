"""A model as text for a terminal."""

import textwrap
from collections.abc import Sequence
from typing import Any

from arftool.model.analysis import Analysis, Ensemble, Fit
from arftool.model.condition import rule_text
from arftool.model.findings import Subset, Validation
from arftool.model.tree import Node, Tree
from arftool.output import comparisons, sentences, tables
from arftool.output.wording import Wording
from arftool.words import capitalised, clipped, counted, listed, p_statement, percent

WIDTH = 100
LARGEST_TREE_SHOWN = 60
MOST_OTHERS = 10
MOST_NODES = 15


def findings_text(fit: Analysis | Ensemble) -> str:
    blocks = _analysis(fit) if isinstance(fit, Analysis) else _ensemble(fit)
    return "\n\n".join(
        filter(None, [_paragraph(sentences.design_sentence(fit)), _heading(fit), *blocks])
    )


def trees_text(analysis: Analysis) -> str:
    legend = "* significant" + (", ! does not beat junk" if analysis.settings.junk else "")
    legends = {
        "adjusted": f"{legend}; p-values allow for the search",
        "nominal": f"{legend}. {sentences.NOMINAL_WARNING}",
        "none": "Splits were not tested.",
    }
    trees = "\n\n".join(_tree(analysis, tree) for tree in analysis.trees)
    return f"{trees}\n{legends[analysis.settings.significance]}"


def validation_text(fit: Analysis | Ensemble, validation: Validation) -> str:
    rows_are = "original row" if validation.seen else "new row"
    blocks = [_errors(fit, validation, f"On {counted(validation.n, rows_are)}")]
    if isinstance(fit, Analysis) and fit.subsets:
        wording = Wording.of(fit)
        header = ["subset", "n", wording.figure_name, "95% interval", "overall", "first n"]
        rows = [
            [str(check.rank), f"{check.n:,}", wording.figure(check.figure), wording.interval(check)]
            + [wording.figure(check.overall_figure), f"{subset.n:,}", wording.figure(subset.figure)]
            + [rule_text(subset.rule, fit.schema.predictors)]
            for subset, check in zip(fit.subsets, validation.subsets, strict=True)
        ]
        blocks.insert(0, aligned([[*header, f"first {wording.figure_name}", "rule"], *rows], {7}))
    return "\n\n".join(filter(None, blocks)) or "The model has no subset to check."


def table_text(table: tables.Table) -> str:
    """Every column that holds something, with the long ones last."""
    names = [name for name, column in table.items() if any(x is not None for x in column)]
    names = sorted(names or table, key=lambda name: name in ("levels", "rule", "node_rule"))
    texts = {i for i, name in enumerate(names) if any(isinstance(x, str) for x in table[name])}
    columns = [[_cell(value, name) for value in table[name]] for name in names]
    return aligned([names, *zip(*columns, strict=True)], texts)


def aligned(rows: Sequence[Sequence[str]], left: set[int]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust if index in left else str.rjust for index in range(len(widths))]
    lines = (zip(pads, row, widths, strict=True) for row in rows)
    return "\n".join("  ".join(pad(a, b) for pad, a, b in line).rstrip() for line in lines)


def _cell(value: Any, column: str) -> str:
    if isinstance(value, float):
        return f"{value:.12g}" if column in ("lower", "upper") else f"{value:.5g}"
    return "" if value is None else str(value)


def _heading(fit: Fit) -> str:
    names = [variable.name for variable in fit.schema.predictors]
    method = {"FOREST": "Random forest", "BOOST": "AdaBoost"}.get(fit.settings.method)
    levels = f" = {listed(fit.schema.targets, 'or')}" if fit.schema.targets and not method else ""
    levels += (
        f", by the arms of {fit.schema.treatment.variable.name}" if fit.schema.treatment else ""
    )
    levels += f", adjusted for {listed([x.name for x in fit.schema.adjust])}" * bool(
        fit.schema.adjust
    )
    return _paragraph(
        f"{method or fit.settings.method + ' tree'} for the response {fit.schema.response_name}"
        f"{levels}, with {counted(len(names), 'predictor')}: {listed(names)}. "
        f"{sentences.rows_used(fit)}"
    )


def _analysis(analysis: Analysis) -> list[str]:
    nominal = analysis.settings.significance
    return [
        _paragraph(sentences.repeats_warning(analysis)),
        _paragraph(sentences.leak_warning(analysis)),
        _paragraph(comparisons.overall_effect(analysis)),
        sentences.verdict(analysis) + f" {sentences.NOMINAL_WARNING}" * (nominal == "nominal"),
        *(_subset(analysis, subset) for subset in analysis.headlines),
        _paragraph(comparisons.arm_warning(analysis)),
        _others(analysis, "Other subsets, which mostly overlap those", local=False),
        _others(analysis, "Subsets that stand out only within a part of the data", local=True),
        _paragraph(sentences.not_found(analysis)) if analysis.variables else "",
        _errors(analysis, analysis.holdout, "On the held-out rows") if analysis.holdout else "",
        _significant_nodes(analysis),
        table_text(tables.complexity_table(analysis)) if 0 < len(analysis.complexity) < 20 else "",
    ]


def _significant_nodes(analysis: Analysis) -> str:
    """The largest few; or where nothing was tested, the tree itself if that is small."""
    wording, total = Wording.of(analysis), sum(len(tree.nodes) for tree in analysis.trees)
    if analysis.settings.significance == "none" and total <= LARGEST_TREE_SHOWN:
        return trees_text(analysis)
    nodes = [(tree, node) for tree in analysis.trees for node in tree.nodes if node.significant]
    several = len(analysis.trees) > 1 or analysis.trees[0].direction == "both"
    rows = [
        [
            str(node.number),
            f"{node.n:,}",
            wording.value(wording.level(node)),
            _evidence(node).replace(" *", ""),
        ]
        + [
            f"{node.direction} {tree.target or ''}" * several,
            clipped(rule_text(tree.rule(node), analysis.schema.predictors), 200),
        ]
        for tree, node in sorted(nodes, key=lambda each: -each[1].n)[:MOST_NODES]
    ]
    title = "Significant nodes" + f", the largest of {len(nodes):,}" * (len(nodes) > len(rows))
    table = aligned([["node", "n", wording.average, "", "", "rule"], *rows], {3, 4, 5})
    whole = f"The full tree has {counted(total, 'node')}. To see it, run: arf show --table tree"
    return f"{title}:\n{table}\n{whole}" if rows else whole


def _subset(analysis: Analysis, subset: Subset) -> str:
    wording, text = Wording.of(analysis), sentences.finding(analysis, subset)
    if analysis.stability and subset.rank <= len(analysis.stability.subsets):
        back = analysis.stability.subsets[subset.rank - 1]
        text += f" It came back in {percent(back.share, 0)} of the resamples."
    if analysis.holdout:
        check = analysis.holdout.subsets[subset.rank - 1]
        figures = (
            f", whose {wording.figure_name} is {wording.figure(check.figure)} "
            f"({wording.stated_interval(check)}; all held-out rows "
            f"{wording.figure(check.overall_figure)})"
        )
        text += f" Held out: {counted(check.n, 'row')}{figures if check.n else ''}."
    rule = rule_text(subset.rule, analysis.schema.predictors)
    return f"{subset.rank}. {rule}  [{subset.direction}, from node {subset.node}]\n" + _paragraph(
        text, "   "
    )


def _others(analysis: Analysis, title: str, local: bool) -> str:
    """The subsets that are not headlines, a line each."""
    wording = Wording.of(analysis)
    subsets = [each for each in analysis.subsets if not each.headline and each.local == local]
    several = len({(each.target, each.direction) for each in analysis.subsets}) > 1
    rows = [
        [
            f"{each.rank}.",
            f"{each.n:,}",
            wording.figure(each.figure),
            p_statement(sentences.shown_p(each)),
        ]
        + [
            f"{each.direction} {each.target or ''}" * several,
            clipped(rule_text(each.rule, analysis.schema.predictors), 200),
        ]
        for each in subsets[:MOST_OTHERS]
    ]
    more = f"\n… and {len(subsets) - len(rows):,} more" * (len(subsets) > len(rows))
    header = ["", "n", wording.figure_name, "", "", "rule"]
    return f"{title}:\n{aligned([header, *rows], {3, 4, 5})}{more}" if rows else ""


def _tree(analysis: Analysis, tree: Tree) -> str:
    wording = Wording.of(analysis)
    rows = [
        [
            "node",
            "condition",
            "n",
            wording.average,
            "change",
            "",
        ]
    ]
    for node in tree.nodes:
        own = (node.condition,) if node.condition else ()
        indent, centre = "  " * min(node.depth, 25), wording.level(node)
        condition = rule_text(own, analysis.schema.predictors)
        if node.condition and node.condition.levels and len(condition) > 60:
            condition = f"{condition[:40]}… ({counted(len(node.condition.levels), 'level')})"
            condition += " or missing" * node.condition.missing
        effect = centre - wording.level(tree.node(node.parent)) if node.parent else None
        rows.append(
            [str(node.number), indent + condition, f"{node.n:,}"]
            + [
                wording.value(centre),
                "" if effect is None or effect != effect else wording.difference(effect),
            ]
            + [_evidence(node)]
        )
    title = f"{capitalised(wording.measure(tree.target))}: {tree.direction}\n"
    return title * (len(analysis.trees) > 1) + aligned(rows, {1, 5})


def _evidence(node: Node) -> str:
    marks = [p_statement(sentences.shown_p(node)), "*" * node.significant, "!" * node.lost_to_junk]
    return " ".join(filter(None, marks))


def _ensemble(ensemble: Ensemble) -> list[str]:
    how = "Out of bag" if ensemble.settings.method == "FOREST" else "Cross-validated"
    single = _error(ensemble, ensemble.single_tree_error)
    ranked = zip(*tables.importance_table(ensemble).values(), strict=True)
    rows = [[name, _error(ensemble, rise)] for name, rise in ranked][:20]
    return [
        _paragraph(sentences.repeats_warning(ensemble)),
        _errors(
            ensemble, ensemble.assessment, f"{how}, with {counted(len(ensemble.votes), 'tree')}"
        ),
        f"One CART tree, cross-validated, has an error of {single}.",
        aligned([["variable", "rise in error when shuffled"], *rows], {0}),
    ]


def _errors(fit: Fit, validation: Validation, lead: str) -> str:
    levels, terms = fit.schema.response.levels, Wording.of(fit).terms
    if not terms.error:
        return ""
    text = _paragraph(
        f"{lead}, the {terms.error} is {_error(fit, validation.error)}; always predicting the "
        f"{terms.guess} gives {_error(fit, validation.baseline_error)}."
    )
    rows = [[a, *map(str, b)] for a, b in zip(levels, validation.confusion, strict=False)]
    return f"{text}\n{aligned([['actual / predicted', *levels], *rows], {0})}" if rows else text


def _error(fit: Fit, error: float) -> str:
    spread = fit.assessment.error if isinstance(fit, Ensemble) else None
    return Wording.of(fit).terms.error_text(error, spread)


def _paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
