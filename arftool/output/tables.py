"""A model's output tables, as plain columns. The command and the Python API share them."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from msgspec import structs

from arftool.model.analysis import Analysis, Ensemble
from arftool.model.condition import Condition, Rule, merged, rule_text, value_text
from arftool.model.effects import Contrast
from arftool.model.findings import Recurrence, Subset, Validation
from arftool.model.schema import Variable
from arftool.model.tree import Node, Tree

Table = dict[str, list[Any]]

NODE_COLUMNS = (
    "target node parent depth variable lower upper levels rule n share mean sd median effect z "
    "p_nominal p_adjusted significant leaf direction significance"
)
SUBSET_COLUMNS = (
    "subset target direction node within rule node_rule n share mean overall_mean lift ci_low "
    "ci_high p_adjusted rest_mean p_nominal local statistic significance headline "
    "p_split corrected_mean"
)
CONTRAST_COLUMNS = "measure effect rest_effect overall_effect corrected_effect"
SUBGROUP_COLUMNS = (
    "variable level n n_treated n_control effect ci_low ci_high shrunken p_interaction"
)
CHECK_COLUMNS = "subset target rule n mean ci_low ci_high overall_mean original_n original_mean"


def nodes_table(analysis: Analysis) -> Table:
    rows = []
    for tree in analysis.trees:
        rules: dict[int | None, Rule] = {None: ()}
        for node in tree.nodes:
            own = [node.condition] if node.condition else []
            rules[node.number] = merged([*rules[node.parent], *own])
            rows.append(_node_row(analysis, tree, node, rules[node.number]))
    return _table(NODE_COLUMNS, rows)


def subsets_table(analysis: Analysis) -> Table:
    columns = SUBSET_COLUMNS + f" {CONTRAST_COLUMNS}" * bool(analysis.schema.scale)
    columns += " events median_time" * bool(analysis.schema.event)
    columns += " n_treated n_control mean_treated mean_control" * bool(analysis.trial)
    columns += " clusters" * bool(analysis.clusters)
    columns += " weighted_share" * bool(analysis.schema.sampling.weights)
    return _table(columns, [_subset_row(analysis, subset) for subset in analysis.subsets])


def variables_table(analysis: Analysis) -> Table:
    """Strongest first. It has no tests unless they were adjusted."""
    predictors, used = analysis.schema.predictors, analysis.variables_in_subsets
    rows: list[dict[str, Any]] = [
        {"variable": each.name, "in_subset": index in used} for index, each in enumerate(predictors)
    ]
    for row, test in zip(rows, analysis.variables, strict=False):
        other = None if test.stands_in_for is None else predictors[test.stands_in_for].name
        row |= {"shape": test.shape, "p_adjusted": test.p_adjusted, "stands_in_for": other}
    rows.sort(key=lambda row: row.get("p_adjusted", 1))
    return _table("variable shape p_adjusted in_subset stands_in_for", rows)


def checks_table(analysis: Analysis, validation: Validation) -> Table:
    rows = [
        {
            **structs.asdict(check),
            "subset": subset.rank,
            "target": subset.target,
            "rule": rule_text(subset.rule, analysis.schema.predictors),
            "original_n": subset.n,
            "original_mean": subset.mean,
            "original_effect": subset.figure,
        }
        for subset, check in zip(analysis.subsets, validation.subsets, strict=True)
    ]
    columns = CHECK_COLUMNS + " effect overall_effect original_effect" * bool(analysis.schema.scale)
    return {name: [row[name] for row in rows] for name in columns.split()}


def subgroups_table(analysis: Analysis) -> Table:
    """It has rows only with a treatment."""
    rows = [
        structs.asdict(each)
        | {"n": each.n_treated + each.n_control, "effect": each.effect and each.effect.value}
        | {"ci_low": each.effect and each.effect.low, "ci_high": each.effect and each.effect.high}
        for each in (analysis.trial.subgroups if analysis.trial else ())
    ]
    return {name: [row[name] for row in rows] for name in SUBGROUP_COLUMNS.split()}


def rivals_table(analysis: Analysis) -> Table:
    rows = [
        {
            "node": node.number,
            "variable": analysis.schema.predictors[rival.condition.variable].name,
            "condition": rule_text((rival.condition,), analysis.schema.predictors),
            "n": rival.n,
            "score": rival.score,
            "winning_score": node.score,
        }
        for tree in analysis.distinct_trees
        for node in tree.nodes
        for rival in node.rivals
    ]
    return _table("node variable condition n score winning_score", rows)


def complexity_table(analysis: Analysis) -> Table:
    return _table("cp splits error cv_error cv_se chosen", map(structs.asdict, analysis.complexity))


def importance_table(ensemble: Ensemble) -> Table:
    named = zip(ensemble.schema.predictors, ensemble.importance, strict=True)
    ranked = sorted(named, key=lambda each: -each[1])
    return {"variable": [each.name for each, _ in ranked], "importance": [x for _, x in ranked]}


def errors_table(ensemble: Ensemble) -> Table:
    return {"trees": list(range(1, len(ensemble.errors) + 1)), "error": list(ensemble.errors)}


def _table(columns: str, rows: Iterable[dict[str, Any]]) -> Table:
    """The usual columns, which an empty table has too, and then any others."""
    rows = list(rows)
    names = dict.fromkeys([*columns.split(), *(rows[0] if rows else ())])
    return {name: [row.get(name) for row in rows] for name in names}


def _node_row(analysis: Analysis, tree: Tree, node: Node, rule: Rule) -> dict[str, Any]:
    schema = analysis.schema
    row = {
        name: getattr(node, name) for name in NODE_COLUMNS.split() if name in Node.__annotations__
    }
    row |= {
        "target": tree.target,
        "node": node.number,
        "rule": rule_text(rule, schema.predictors),
        "share": node.n / tree.root.n,
        "leaf": not tree.children(node),
        "significance": analysis.settings.significance,
    }
    if node.condition and node.parent:
        variable = schema.predictors[node.condition.variable]
        own = next(each for each in rule if each.variable == node.condition.variable)
        row |= {"variable": variable.name, "effect": node.mean - tree.node(node.parent).mean}
        row |= {"lower": _value(node.lower, variable), "upper": _value(node.upper, variable)}
        row["levels"] = _levels(own, variable)
    if tree.root.effect is not None:
        row["effect"] = node.effect
    row |= {
        x: getattr(node, x)
        for x in ("events", "survival", "se")
        if getattr(tree.root, x) is not None
    }
    if len(node.counts) > 2:
        most = node.class_shares.index(max(node.class_shares))
        row |= {"predicted": schema.response.levels[most], "loss": node.n - node.counts[most]}
        by_level = zip(schema.response.levels, node.class_shares, strict=True)
        row |= {f"share_{level}": share for level, share in by_level}
    if analysis.settings.junk:
        row["beats_junk"] = node.beats_junk
    if analysis.stability:
        recurrence = _numbered(analysis.stability.splits, node.number)
        row["recurrence"] = recurrence and recurrence.share
    return row


def _subset_row(analysis: Analysis, subset: Subset) -> dict[str, Any]:
    tree, predictors = analysis.trees[subset.tree], analysis.schema.predictors
    row = {
        name: value
        for name, value in structs.asdict(subset).items()
        if name in SUBSET_COLUMNS.split()
    }
    row |= {
        "subset": subset.rank,
        "rule": rule_text(subset.rule, predictors),
        "node_rule": rule_text(tree.rule(tree.node(subset.node)), predictors),
        "share": subset.n / analysis.rows,
        "lift": subset.mean / subset.overall_mean
        if subset.mean >= 0 < subset.overall_mean
        else None,
        "statistic": analysis.settings.statistic,
        **({"clusters": subset.clusters} if analysis.clusters else {}),
        **(
            {"weighted_share": subset.weighted_share or subset.n / analysis.rows}
            if analysis.schema.sampling.weights
            else {}
        ),
        "significance": analysis.settings.significance,
    }
    row |= _contrast_columns(subset.contrast) if subset.contrast else {}
    if analysis.stability:
        recurrence = _numbered(analysis.stability.subsets, subset.rank)
        row["recurrence"] = recurrence and recurrence.share
    if analysis.holdout:
        check = analysis.holdout.subsets[subset.rank - 1]
        row |= {f"holdout_{name}": getattr(check, name) for name in _checked(analysis)}
    return row


def _contrast_columns(contrast: Contrast) -> dict[str, Any]:
    row = {name: getattr(contrast, name) for name in CONTRAST_COLUMNS.split()}
    wanted = ["events"] * (contrast.inside.events is not None)
    wanted += ["median_time", "survival"] * (contrast.inside.survival is not None)
    wanted += ["expected"] * (contrast.inside.expected is not None)
    row |= {name: getattr(contrast.inside, name) for name in wanted}
    row |= {f"rest_{name}": getattr(contrast.rest, name) for name in wanted}
    for prefix, arms in (("", contrast.arms), ("rest_", contrast.rest_arms)):
        for name, arm in product(["n", "mean", *wanted], ("treated", "control")) if arms else ():
            row[f"{prefix}{name}_{arm}"] = getattr(getattr(arms, arm), name)
    return row


def _checked(analysis: Analysis) -> list[str]:
    """The fields of a `SubsetCheck` that this analysis fills."""
    effects = ["effect", "overall_effect"] * bool(analysis.schema.scale)
    return ["n", "mean", "ci_low", "ci_high", "overall_mean", *effects]


def _numbered(recurrences: tuple[Recurrence, ...], number: int) -> Recurrence | None:
    return next((each for each in recurrences if each.number == number), None)


def _value(value: float | None, variable: Variable) -> float | str | None:
    if value is None or variable.categorical:
        return None
    return value if variable.kind == "numeric" else value_text(value, variable)


def _levels(condition: Condition, variable: Variable) -> str | None:
    return condition.level_list(variable) if condition.levels else None
