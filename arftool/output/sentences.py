"""Findings in plain words, and the number formats that go with them."""

from bisect import bisect
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from msgspec import structs

from arftool.model.analysis import Analysis, Fit
from arftool.model.condition import Condition, Rule, rule_text
from arftool.model.findings import Subset, SubsetCheck
from arftool.model.schema import Schema, Variable
from arftool.model.tree import Node
from arftool.outcomes import Terms, outcome_for
from arftool.words import capitalised, clipped, counted, listed, p_statement, percent

BRIEF_LIST = 90
"""A brief rule counts the end of a list of levels that has more characters than this."""

NOMINAL_WARNING = "P-values are nominal: they ignore the search, and so overstate the evidence."
SEEN_WARNING = "The model was grown on the data given to check it, so those figures are no check."


@dataclass(frozen=True)
class Wording:
    """Words variables by their labels, and the response on one scale throughout."""

    schema: Schema
    statistic: str = "mean"
    spread: float | None = None
    """The response's standard deviation, which sets the decimals of a mean."""

    @classmethod
    def of(cls, fit: Fit) -> "Wording":
        spread = fit.trees[0].root.sd if isinstance(fit, Analysis) else None
        return cls(fit.schema, fit.settings.statistic, spread)

    @cached_property
    def terms(self) -> Terms:
        return outcome_for(self.schema, self.statistic).terms

    @property
    def average(self) -> str:
        return self.terms.average

    @property
    def response(self) -> str:
        label = self.name(self.schema.response)
        return replace(self.schema, response=Variable(label)).response_name

    def name(self, variable: Variable) -> str:
        if variable.label in self._shared_labels:
            return clipped(f"{variable.label} ({variable.name})")
        return clipped(variable.label or variable.name)

    def predictor(self, index: int) -> str:
        variable = self.schema.predictors[index]
        return self.response if variable is self.schema.response else self.name(variable)

    def outcome(self, target: str | None) -> str:
        """What is measured: "Price", or "Diabetes = Yes"."""
        return self.response if target is None else f"{self.response} = {clipped(target)}"

    def measure(self, target: str | None) -> str:
        """Its summary: "mean Price", or "rate of “Diabetes = Yes”"."""
        return self.terms.measure.format(self.outcome(target))

    def level(self, node: Node) -> float:
        """The figure that stands for a node: its rate, its mean, or on request its median."""
        return self.terms.of_node(node)

    def value(self, value: float | None) -> str:
        return "–" if value is None else self.terms.value(value, self.spread)

    def difference(self, value: float) -> str:
        """A signed difference; between rates, in percentage points."""
        text = self.terms.difference(value, self.spread)
        return f"+{text}" if value > 0 and text.strip("0.") else text

    def interval(self, finding: Subset | SubsetCheck) -> str:
        if finding.ci_low is None:
            return "–"
        return f"{self.value(finding.ci_low)} to {self.value(finding.ci_high)}"

    def stated_interval(self, finding: Subset | SubsetCheck) -> str:
        if finding.ci_low is None:
            return "too few rows for an interval"
        return f"95% interval {self.interval(finding)}"

    def rule(self, rule: Rule, brief: bool = False) -> str:
        """The rule for print. A brief one counts the end of a long list of levels."""
        predictors = list(self.schema.predictors)
        if brief:
            rule = tuple(_shortened(condition, predictors) for condition in rule)
        return rule_text(rule, predictors, self.name, pretty=True)

    @cached_property
    def _shared_labels(self) -> set[str]:
        labels = [each.label for each in {self.schema.response, *self.schema.predictors}]
        return {label for label in labels if label and labels.count(label) > 1}


def _shortened(condition: Condition, predictors: list[Variable]) -> Condition:
    """End a long list with a count. The variable in `predictors` gets the levels to show."""
    variable, codes = predictors[condition.variable], condition.levels or ()
    lengths = list(accumulate(len(variable.levels[code]) + 2 for code in codes))
    if len(codes) in (0, len(variable.levels)) or lengths[-1] <= BRIEF_LIST:
        return condition
    kept = codes[: max(1, bisect(lengths, BRIEF_LIST * 2 / 3))]
    names = [clipped(variable.levels[code]) for code in kept]
    names += [f"… {len(codes) - len(kept)} more"] if len(kept) < len(codes) else []
    predictors[condition.variable] = replace(variable, levels=(*names, *variable.levels))
    return structs.replace(condition, levels=tuple(range(len(names))))


def shown_p(tested: Subset | Node) -> float | None:
    return tested.p_nominal if tested.p_adjusted is None else tested.p_adjusted


def question(analysis: Analysis) -> str:
    wording = Wording.of(analysis)
    targets = list(dict.fromkeys(tree.target for tree in analysis.trees if tree.target is not None))
    if len(targets) > 1:
        sought = _sought(analysis).replace("high", "common").replace("low", "rare")
        subject = f"one level of {wording.response} ({listed([*map(clipped, targets)], 'or')})"
        return f"In which subsets of the data is {subject} unusually {sought}?"
    measure = wording.measure(analysis.trees[0].target)
    return f"In which subsets of the data is the {measure} unusually {_sought(analysis)}?"


def rows_used(fit: Fit) -> str:
    source = fit.source
    held_out = fit.holdout.n if isinstance(fit, Analysis) and fit.holdout else 0
    reasons = [
        f"{n:,} {reason}"
        for n, reason in (
            (source.rows_outside_where, "outside the chosen rows"),
            (source.rows_without_response, "with no response"),
            (held_out, "kept back to check the findings"),
        )
        if n
    ]
    if not reasons:
        return f"All {counted(fit.rows, 'row')} were used; none was left out."
    return f"Of {counted(source.rows_read, 'row')}, {fit.rows:,} were used. " + (
        f"Left out: {listed(reasons)}."
    )


def repeats_warning(fit: Fit) -> str:
    """Empty unless some subjects have several rows."""
    if not (column := fit.source.repeated_subjects):
        return ""
    return (
        f"Some values of {clipped(column)} have several rows, but the analysis treats each row as "
        "a separate subject. If they are the same subject's, it overstates the evidence, and "
        "findings may be chance. Keep one row for each subject, with the config key “where”."
    )


def verdict(analysis: Analysis) -> str:
    """The answer in one sentence."""
    if analysis.settings.significance == "none":
        return "No subset is reported, because significance testing was turned off."
    if analysis.settings.max_depth == 0:
        return "No subset was looked for, because --max-depth is 0."
    if not analysis.subsets and analysis.pruned_significant:
        return "No subset is reported: significant splits were pruned as too small. See --cp."
    if not analysis.subsets:
        return "No significant subset was found."
    local = sum(subset.local for subset in analysis.subsets)
    clear, leading = len(analysis.subsets) - local, len(analysis.headlines)
    kind = "nominally significant" if analysis.settings.significance == "nominal" else "significant"
    if not clear:
        found = f"{counted(local, f'{kind} subset')} {'was' if local == 1 else 'were'} found"
        return f"No subset stands out from the whole data. {found} within a part of it."
    found = f"{counted(clear, f'{kind} subset')} {'was' if clear == 1 else 'were'} found"
    if leading == clear:
        return f"{found}."
    return f"{found}. They come down to {counted(leading, 'distinct finding')}."


def finding(analysis: Analysis, subset: Subset) -> str:
    """How many rows a subset has, how they differ from the others, and how sure that is."""
    wording = Wording.of(analysis)
    inside = f", all within subset {subset.within}" if subset.within else ""
    test = ("nominal " if subset.p_adjusted is None else "") + p_statement(shown_p(subset))
    others = f"{wording.value(subset.rest_mean)} in all other rows"
    text = (
        f"In these {counted(subset.n, 'row')} ({percent(subset.n / analysis.rows)} of the data"
        f"{inside}) the {wording.measure(subset.target)} is {wording.value(subset.mean)}"
    )
    if subset.local:
        tree = analysis.trees[subset.tree]
        parent = tree.node(tree.node(subset.node).parent or tree.root.number)
        text += (
            f". That is {subset.direction} against the {wording.value(wording.level(parent))} of "
            f"the {counted(parent.n, 'row')} that it was split from ({test}), but not clearly so "
            f"against {others}."
        )
    else:
        text += f", against {others} ({test}{'' if subset.own_test else ' for its split'})."
    if subset.corrected_mean is None or subset.p_adjusted is None:
        text += f" {capitalised(wording.stated_interval(subset))}."
    else:
        text += (
            f" Corrected for the search, it is {wording.value(subset.corrected_mean)} "
            f"({wording.stated_interval(subset)})."
        )
    if subset.trend:
        name = wording.predictor(subset.rule[0].variable)
        text += (
            f" The {wording.average} {'rises' if subset.trend > 0 else 'falls'} gradually with "
            f"{name}, so the bound is a convenient cut, not a threshold."
        )
    return text


def leak_warning(analysis: Analysis) -> str:
    """Empty unless some predictors give the response exactly."""
    if not analysis.leaks:
        return ""
    (leak,), schema = analysis.leaks, analysis.schema
    if leak.subset:
        rule = analysis.subsets[leak.subset - 1].rule
        variables = [condition.variable for condition in rule]
        how = f"is given exactly by the rule {rule_text(rule, schema.predictors, pretty=True)}"
    else:
        variables = [variable for variable, _ in leak.terms]
        terms = [
            f"{'−' if weight < 0 else '+'} {f'{abs(weight):g} × ' * (abs(weight) != 1)}"
            f"{schema.predictors[variable].name}"
            for variable, weight in leak.terms
        ]
        terms += [f"{'−+'[leak.constant > 0]} {abs(leak.constant):g}"] * bool(leak.constant)
        how = f"is exactly {' '.join(terms).removeprefix('+ ')}"
    names = ",".join(schema.predictors[each].name for each in variables)
    return (
        f"{schema.response.name} {how}. A finding that rests on that tells nothing new. To look "
        f"for anything else, give --exclude {names}."
    )


def variable_status(analysis: Analysis, variable: int) -> str:
    """One of "used", "stands in", "matters" and "no evidence"."""
    if variable in analysis.variables_in_subsets:
        return "used"
    test = analysis.variables[variable]
    if test.p_adjusted > analysis.settings.alpha:
        return "no evidence"
    return "matters" if test.stands_in_for is None else "stands in"


def not_found(analysis: Analysis) -> str:
    """What became of the variables in no subset, and what was not looked for."""
    wording, parts = Wording.of(analysis), _idle_variables(analysis)
    found = {(subset.target, subset.direction) for subset in analysis.subsets}
    absent = [
        f"a {direction} {wording.measure(tree.target)}"
        for tree in analysis.trees
        for direction in ("high", "low")
        if tree.direction in (direction, "both") and (tree.target, direction) not in found
    ]
    if absent and found:
        parts.append(f"No subset has {listed(absent, 'or')}.")
    if analysis.detectable:
        size = wording.terms.difference(analysis.detectable, wording.spread)
        parts.append(
            f"A quarter of the rows would have to differ from the others by about {size}"
            f"{wording.terms.difference_noun} to be found four times in five. Smaller differences, "
            "or those in smaller groups, may have been missed."
        )
    elif parts:
        parts.append("A small or weak effect may have been missed.")
    opposite = {"high": "low", "low": "high"}.get(_sought(analysis))
    if opposite:
        parts.append(f"Subsets with a {opposite} {wording.average} were not looked for.")
    return " ".join(parts)


def _idle_variables(analysis: Analysis) -> list[str]:
    name, tests, used = (
        Wording.of(analysis).predictor,
        analysis.variables,
        analysis.variables_in_subsets,
    )
    idle = [index for index in range(len(analysis.schema.predictors)) if index not in used]
    if not tests:
        return [f"No subset's rule uses {listed([*map(name, idle)], 'or')}."] * bool(idle)
    groups: dict[str | int, list[str]] = {}
    for index in sorted(idle, key=lambda index: tests[index].p_adjusted):
        other = tests[index].stands_in_for
        groups.setdefault(variable_status(analysis, index) if other is None else other, []).append(
            name(index)
        )
    alone, silent = groups.pop("matters", []), groups.pop("no evidence", [])
    parts = [
        f"{listed(names, most=6)} also matter{'s' * (len(names) == 1)}, but mostly as "
        f"{'a stand-in' if len(names) == 1 else 'stand-ins'} for {name(int(other))}."
        for other, names in list(groups.items())[:5]
    ]
    if alone:
        verbs = ("matters", "is") if len(alone) == 1 else ("matter", "are")
        parts.append(f"{listed(alone, most=8)} {verbs[0]} too, but {verbs[1]} in no subset's rule.")
    return parts + [f"There is no evidence for {listed(silent, 'or')}."] * bool(silent)


def _sought(analysis: Analysis) -> str:
    directions = {tree.direction for tree in analysis.trees}
    return "high or low" if len(directions) > 1 or "both" in directions else directions.pop()
