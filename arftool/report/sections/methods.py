"""Methods: what was done, to which data, and how to do it again."""

from dataclasses import replace

import yaml
from reportlab.platypus import CondPageBreak

from arftool.model.analysis import Analysis, Fit
from arftool.model.schema import Sampling, Schema
from arftool.options.settings import OPTIONS, Settings
from arftool.outcomes import Terms
from arftool.output.sentences import NOMINAL_WARNING, rows_used
from arftool.report.chapter import Chapter, Story
from arftool.report.pdf import height_of
from arftool.report.tables import Cell, TableColumn, table
from arftool.report.text import heading, labelled
from arftool.words import listed

MOST_NAMED = 200
MOST_NOTES = 30

_ONE_SIDED = "(Buja and Lee, 2001) cuts one variable at a time, so as to peel off the group with"
_SEARCHES = {
    "ARF": "The Active Region Finder (Amaratunga and Cabrera, 2004) tries every interval of every "
    "variable and picks the one whose response stands out most, with a reward for width. It then "
    "does the same below, inside and above that interval. The defaults of the reward, lambda 1.5 "
    "and fraction 0.75, were fitted to the published tree for the Pima data.",
    "CART": "CART (Breiman et al., 1984) cuts one variable at a time, where that leaves the "
    "response most alike within the two parts.",
    "XM": f"The high-means criterion {_ONE_SIDED} the highest response.",
    "NM": f"The low-means criterion {_ONE_SIDED} the lowest response.",
    "PURITY": f"The one-sided purity criterion {_ONE_SIDED} the most uniform response.",
    "FOREST": "A random forest (Breiman, 2001) grows each tree on a bootstrap sample of the rows, "
    "trying a random few of the variables at each node, and takes the trees' vote or mean. Its "
    "error is measured out of bag: each row is predicted only by the trees that did not see it.",
    "BOOST": "AdaBoost.M1 (Freund and Schapire, 1996) grows small trees one after another, each "
    "giving more weight to the rows that the last got wrong, and takes their weighted vote. Its "
    "error is measured by cross-validation.",
}


def methods(chapter: Chapter[Fit]) -> Story:
    """Kept on one page, so that the report never ends with a few stray lines."""
    story = list(_methods(chapter))
    if (height := height_of(story, chapter.page.width)) < 0.75 * chapter.page.height:
        yield CondPageBreak(height)
    yield from story


def _methods(chapter: Chapter[Fit]) -> Story:
    fit, settings = chapter.fit, chapter.fit.settings
    yield heading("Methods")
    search = f"{_SEARCHES[settings.method]} No row is dropped for a missing predictor."
    yield labelled("Search.", search + chapter.wording.terms.search_remark)
    if model := _model(fit.schema):
        yield labelled("Model.", model)
    if chapter.distinct_trees:
        yield labelled("Test.", _test(chapter))
    if chapter.subsets and chapter.subsets[0].own_test:
        yield labelled("Subsets.", _subsets(settings))
    notes = list(fit.source.notes[:MOST_NOTES])
    if len(fit.source.notes) > MOST_NOTES:
        notes.append(f"The model file has {len(fit.source.notes) - MOST_NOTES:,} more notes.")
    yield labelled("Data.", " ".join([rows_used(fit), *notes]))
    columns = [TableColumn("Item", words=True, width=78), TableColumn("Value", words=True)]
    yield from chapter.table(
        table(columns, _record(chapter), chapter.page.width),
        "What is needed to repeat the analysis.",
    )


def _model(schema: Schema) -> str:
    parts = []
    if schema.event:
        events = listed(schema.event.names(schema.event.yes), "or")
        parts.append(
            f"The response is a time, which ends in the event where {schema.event.variable.name} "
            f"is {events}, and is otherwise censored. Hazard ratios are Cox's, with Efron's "
            "method for ties. Survival is by Kaplan and Meier, and is quoted at "
            f"{schema.horizon:g}, which is also where restricted means end."
        )
    if schema.exposure:
        parts.append(
            f"The response is a count over the exposure {schema.exposure.name}. The tests and "
            "intervals allow for more variation than Poisson counts have."
        )
    if schema.treatment:
        parts.append(
            "A regression with one constant treatment effect, and a smooth, shrunken curve for "
            "each variable, was fitted first. The search was of each row's residual times its "
            "arm, less its chance of that arm, which is the score for a change in the effect on "
            f"the {schema.scale} scale."
        )
    if schema.adjust:
        names = listed([each.name for each in schema.adjust])
        parts.append(
            f"The response was adjusted for {names}, by a regression with a smooth curve for each "
            "number."
        )
    return " ".join(parts)


def _test(chapter: Chapter[Fit]) -> str:
    settings = chapter.fit.settings
    if settings.significance == "none":
        return "No split was tested."
    if settings.significance == "nominal":
        return (
            "Each split has the one-sided p-value of a z test, as if it had been chosen in "
            f"advance, and is called significant below {settings.alpha:g}. {NOMINAL_WARNING}"
        )
    terms, plain = chapter.wording.terms, chapter.fit.schema.sampling == Sampling()
    test = terms.test if plain or terms.effect else Terms().test
    if isinstance(chapter.fit, Analysis) and not all(x.own_test for x in chapter.fit.subsets):
        return (
            f"Each split has a one-sided permutation test against the rest of its node ({test}), "
            "times the number of candidates searched. A subset has the p-value of its split."
        )
    return (
        "Every variable is tested, for a trend and for its cuts, intervals or groups of levels. "
        f"Each candidate has a one-sided permutation test against the rest of its node ({test}), "
        "and a variable's are combined by their weighted harmonic mean (Wilson, 2019). The "
        f"significance level of {settings.alpha:g} is shared equally by the variables, and down "
        f"the tree by depth and node size. {_dependence(chapter.fit.schema.sampling)}"
    )


def _dependence(sampling: Sampling) -> str:
    if sampling == Sampling():
        return "The tests assume that rows are independent."
    model = {
        "": "the weights",
        "series": "a correlation that fades with time",
    }.get(sampling.kind, "any weights, and one correlation between any two rows of a cluster")
    return (
        f"Each test is then scaled to the variance that follows from {model}, or to a sandwich "
        "variance where that is plainly larger. Intervals are by Taylor linearization, with the "
        "degrees of freedom of the clusters."
    )


def _subsets(settings: Settings) -> str:
    text = "Each significant split gives a subset."
    if not settings.no_refine:
        text += (
            " Subsets are then refined: each bound is refitted by likelihood given the others, "
            "conditions that add little are dropped, and subsets that end up alike are merged. A "
            "subset can therefore differ from the node that it came from."
        )
    if settings.significance == "adjusted":
        text += (
            " It must then pass its own test against the other rows, which allows for all rules "
            "with as many conditions. A subset that is picked for standing out tends to be "
            "flattered, so its corrected figure and its interval take off the optimism of each "
            "fitted bound and of having passed the test."
        )
    return text


def _record(chapter: Chapter[Fit]) -> list[list[Cell]]:
    fit = chapter.fit
    variables = [
        f"{each.name} ({each.label})" if each.label else each.name
        for each in (
            replace(fit.schema.response, name=fit.schema.response_name),
            *fit.schema.predictors,
        )
    ]
    command, config = fit.settings.command_line(fit.source.path or "DATA")
    settings = [
        f"{key} {', '.join(value) if isinstance(value, tuple) else value}"
        for key, value in fit.settings.applicable().items()
        if OPTIONS[key].metadata["group"] in ("trial", "design", "method", "size", "evidence")
        or key in ("direction", "highresp", "seed")
        if value is not False
    ]
    rows: list[list[Cell]] = [
        ["Data file", fit.source.path or "None: the data came from memory or standard input"],
        ["SHA-256", fit.source.sha256 or "None"],
        *(
            list[Cell]([f"SHA-256 of {step.text}", record.sha256])
            for step, record in zip(fit.schema.steps, fit.source.steps, strict=True)
            if record.sha256
        ),
        ["Response", variables[0]],
        ["Predictors", listed(variables[1:], most=MOST_NAMED)],
        ["Settings", "; ".join(settings)],
        ["Versions", ", ".join(f"{name} {version}" for name, version in fit.versions.items())],
        ["Command", command],
    ]
    # In flow style, YAML means the same however the page wraps and indents it.
    if config:
        text = yaml.safe_dump(
            config, default_flow_style=True, allow_unicode=True, sort_keys=False, width=2**30
        )
        rows.append(["config.yaml", text.strip()])
    return rows
