"""Findings in plain words."""

from arftool.model.analysis import Analysis, Fit
from arftool.model.condition import rule_text
from arftool.model.findings import Subset
from arftool.model.tree import Node
from arftool.output import comparisons
from arftool.output.phrases import either, explained
from arftool.output.wording import Wording
from arftool.words import capitalised, clipped, counted, listed, p_statement, percent

NOMINAL_WARNING = "P-values are nominal: they ignore the search, and so overstate the evidence."
SEEN_WARNING = "The model was grown on the data given to check it, so those figures are no check."


def shown_p(tested: Subset | Node) -> float | None:
    return tested.p_nominal if tested.p_adjusted is None else tested.p_adjusted


def question(analysis: Analysis) -> str:
    wording = Wording.of(analysis)
    if analysis.trial:
        return comparisons.question(analysis, _sought(analysis))
    targets = list(dict.fromkeys(tree.target for tree in analysis.trees if tree.target is not None))
    if len(targets) > 1:
        sought = _sought(analysis).replace("high", "common").replace("low", "rare")
        subject = f"one level of {wording.response} ({listed([*map(clipped, targets)], 'or')})"
        return f"In which subsets of the data is {subject} unusually {sought}?"
    measure = wording.base.measure(analysis.trees[0].target)
    adjusted = listed([wording.name(each) for each in analysis.schema.adjust])
    given = f", given {adjusted}" * bool(adjusted)
    return f"In which subsets of the data is the {measure} unusually {_sought(analysis)}{given}?"


def endpoint(fit: Fit) -> str:
    """How the response was made and what counts as its event. Empty if there is nothing to add."""
    schema, name = fit.schema, fit.schema.response.name
    made = [explained(x) for x in schema.steps if x.kind == "derive" and name in x.makes]
    made += [
        f"{clipped(join.summarise[name], 300)}, over each {schema.unit}'s rows in {join.name}"
        + f" with {clipped(join.where or '', 300)}" * bool(join.where)
        for join in fit.settings.join
        if name in join.summarise
    ]
    parts = [f"{Wording.of(fit).name(schema.response)} is defined as {each}." for each in made]
    if flag := schema.event:
        parts.append(f"The event is {flag.variable.name} = {either(flag.names(flag.yes))}.")
    return " ".join(parts)


def rows_used(fit: Fit) -> str:
    source = fit.source
    held_out = fit.holdout.n if isinstance(fit, Analysis) and fit.holdout else 0
    reasons = [
        f"{n:,} {reason}"
        for n, reason in (
            (source.rows_outside_where, "outside that population"),
            (source.rows_without_response, f"with no {clipped(fit.schema.response.name)}"),
            *source.left_out,
            (held_out, "kept back to check the findings"),
        )
        if n
    ]
    who = f"{counted(fit.rows, fit.schema.unit)} were analysed"
    if population := Wording.of(fit).population:
        who += f", all with {clipped(population, 400)}"
    if not reasons:
        return f"{who if population else f'All {who}'}; none was left out."
    return f"{who}. Left out of the data's {source.rows_read:,} rows: {listed(reasons)}."


def design_sentence(fit: Fit) -> str:
    """How the tests allow for the way that the rows were gathered. Empty if they need not."""
    sampling, wording, parts = fit.schema.sampling, Wording.of(fit), []
    clusters = fit.clusters if isinstance(fit, Analysis) else None
    names, rows = listed([*map(clipped, sampling.columns)]), wording.rows(fit.rows, clusters)
    whole = f"the tests treat each {sampling.noun} as a whole"
    if sampling.kind == "subjects":
        parts.append(f"{names} repeats, so these are {rows}, and {whole}. It is no predictor.")
    elif sampling.kind == "given" and clusters:
        parts.append(f"These are {rows} ({names}), and {whole}.")
    elif sampling.kind == "copies":
        parts.append(
            f"More rows are exact copies than chance can explain: there are {rows}. The tests "
            "count each once."
        )
    elif sampling.kind == "series":
        parts.append(
            f"In order of {names}, each row resembles the last (the residuals' correlation is "
            f"{sampling.correlation:.2f}), and the tests allow for that."
        )
    if sampling.weights:
        parts.append(
            f"Figures are weighted by {clipped(sampling.weights.name)}, and counts are not."
        )
    if sampling.strata:
        parts.append(f"The strata are those of {clipped(sampling.strata.name)}.")
    return " ".join(parts)


def repeats_warning(fit: Fit) -> str:
    """Empty unless some subjects have several rows, and the tests ignore that."""
    if not (column := fit.source.repeated_subjects):
        return ""
    return (
        f"Some values of {clipped(column)} have several rows, but the analysis treats each row as "
        "a separate subject. If they are the same subject's, it overstates the evidence, and "
        f"findings may be chance. Grow it again with --cluster {clipped(column)}."
    )


def verdict(analysis: Analysis) -> str:
    """The answer in one sentence."""
    if analysis.settings.significance == "none":
        return "No subset is reported, because significance testing was turned off."
    if analysis.settings.max_depth == 0:
        return "No subset was looked for, because --max-depth is 0."
    if not analysis.subsets and analysis.pruned_significant:
        return "No subset is reported: significant splits were pruned as too small. See --cp."
    if not analysis.subsets and analysis.trial:
        return "No subset was found in which the effect differs significantly."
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
    told = subset.within and analysis.subsets[subset.within - 1].headline
    inside = f", all within subset {subset.within}" if told else ""
    test = ("nominal " if subset.p_adjusted is None else "") + p_statement(shown_p(subset))
    share = f"{percent(subset.n / analysis.rows)} of the data"
    if subset.weighted_share is not None:
        share += f", and {percent(subset.weighted_share)} once weighted"
    text = f"In these {wording.rows(subset.n, subset.clusters)} ({share}{inside}) "
    if subset.contrast:
        text += comparisons.figures(analysis, subset, subset.contrast, test)
    else:
        text += _plain_figures(analysis, subset, test)
    if subset.corrected_figure is None or subset.p_adjusted is None:
        text += f" {capitalised(wording.stated_interval(subset))}."
    else:
        what = f"the subset's {wording.figure_name}" if subset.contrast else "it"
        text += (
            f" Corrected for the search, {what} is {wording.figure(subset.corrected_figure)} "
            f"({wording.stated_interval(subset)})."
        )
    if subset.trend:
        name, what = (
            wording.predictor(subset.rule[0].variable),
            "effect" if analysis.trial else wording.base.average,
        )
        text += (
            f" The {what} {'rises' if subset.trend > 0 else 'falls'} gradually with "
            f"{name}, so the bound is a convenient cut, not a threshold."
        )
    return text


def _plain_figures(analysis: Analysis, subset: Subset, test: str) -> str:
    wording = Wording.of(analysis)
    own, rest = (
        "" if analysis.schema.sampling.weights else wording.terms.tally(*each)
        for each in ((subset.mean, subset.n), (subset.rest_mean, analysis.rows - subset.n))
    )
    others = wording.value(subset.rest_mean) + f" ({rest})" * bool(rest)
    others += f" {comparisons.in_the_others(analysis, subset)}"
    text = f"the {wording.measure(subset.target)} is {wording.value(subset.mean)}"
    text += f" ({own} {wording.units})" * bool(own)
    if not subset.local:
        return f"{text}, against {others} ({test}{'' if subset.own_test else ' for its split'})."
    tree = analysis.trees[subset.tree]
    parent = tree.node(tree.node(subset.node).parent or tree.root.number)
    return (
        f"{text}. That is {subset.direction} against the {wording.value(wording.level(parent))} of "
        f"the {wording.rows(parent.n)} that it was split from ({test}), but not clearly so "
        f"against {others}."
    )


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
    """One of "used", "stands in", "matters", "within" and "no evidence"."""
    if variable in analysis.variables_in_subsets:
        return "used"
    test = analysis.variables[variable]
    if test.p_adjusted > analysis.settings.alpha:
        return "within" if variable in analysis.variables_in_splits else "no evidence"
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
    if absent and found and not analysis.trial:
        parts.append(f"No subset has {listed(absent, 'or')}.")
    if analysis.detectable:
        terms, how = wording.terms, " in their effect" if analysis.trial else ""
        who = f"A quarter of the {wording.units} would have to differ from the others{how}"
        size = terms.difference(float(f"{analysis.detectable:.2g}"), wording.spread)
        size = "about " + (
            size.rstrip("0").rstrip(".") if "." in size and "e" not in size else size
        )
        size = f"a factor of {size}" if terms.ratio else size + terms.difference_noun
        parts.append(
            f"{who} by {size} to be found four times in five. Smaller differences, or those in "
            "smaller groups, may have been missed."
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
    within = groups.pop("within", [])
    parts = [
        f"{listed(names, most=6)} also matter{'s' * (len(names) == 1)}, but mostly as "
        f"{'a stand-in' if len(names) == 1 else 'stand-ins'} for {name(int(other))}."
        for other, names in list(groups.items())[:5]
    ]
    if alone:
        verbs = ("matters", "is") if len(alone) == 1 else ("matter", "are")
        parts.append(f"{listed(alone, most=8)} {verbs[0]} too, but {verbs[1]} in no subset's rule.")
    if within:
        parts.append(
            f"The tree has a significant split on {listed(within, most=6)}, within a part of the "
            "data."
        )
    none = "that the effect depends on" if analysis.trial else "for"
    none = (
        f"beyond the adjustment {none}" if analysis.schema.adjust and not analysis.trial else none
    )
    return parts + [f"There is no evidence {none} {listed(silent, 'or')}."] * bool(silent)


def _sought(analysis: Analysis) -> str:
    directions = {tree.direction for tree in analysis.trees}
    return "high or low" if len(directions) > 1 or "both" in directions else directions.pop()
