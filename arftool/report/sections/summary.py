"""Summary: the question and its answer, on one page that can be read alone."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from arftool.model.analysis import Analysis, Fit
from arftool.model.effects import Group
from arftool.model.findings import Subset
from arftool.output import comparisons, sentences
from arftool.report import theme
from arftool.report.chapter import Chapter
from arftool.report.content import Story
from arftool.report.forest_plot import (
    Entry,
    effect_entry,
    forest_table,
    overall_entry,
    rest_entry,
    subset_entry,
)
from arftool.report.pdf import height_of
from arftool.report.text import Span, heading, labelled, paragraph
from arftool.words import counted, listed, percent

_LENGTHS = ((5, 5), (4, 5), (3, 5), (2, 5), (1, 5), (1, 3), (1, 1), (1, 0))
"""How many subsets to put in words and how many to plot, from the fullest summary down."""


def summary(chapter: Chapter[Analysis], room: float) -> Story:
    """The fullest summary that is no taller than `room`."""
    for told, plotted in _LENGTHS:
        trial = replace(chapter, numbers=Counter())
        if height_of(_summary(trial, told, plotted), chapter.page.width) <= room:
            break
    return _summary(chapter, told, plotted)


def data_paragraph(chapter: Chapter[Fit], *more: str) -> Story:
    names = [chapter.wording.predictor(i) for i in range(len(chapter.fit.schema.predictors))]
    searched = f"The search covered {counted(len(names), 'variable')}"
    searched += (
        f": {text}." if len(text := listed(names, most=30)) < 400 else ", listed under Methods."
    )
    about = [sentences.design_sentence(chapter.fit), sentences.rows_used(chapter.fit)]
    yield labelled("Who was studied.", " ".join(filter(None, [*about, *more, searched])))
    yield from repeats_warnings([chapter])


def repeats_warnings(chapters: Sequence[Chapter[Fit]]) -> Story:
    warnings = dict.fromkeys(sentences.repeats_warning(chapter.fit) for chapter in chapters)
    yield from (labelled("Warning.", each) for each in warnings if each)


def forest_entries(chapter: Chapter[Analysis], subsets: list[Subset]) -> list[Entry]:
    """For each level of the response, its subsets and then all rows."""
    analysis, wording, entries = chapter.fit, chapter.wording, []
    targets = dict.fromkeys(subset.target for subset in subsets)
    for target in targets:
        own = [subset for subset in subsets if subset.target == target]
        if len(analysis.schema.targets) > 1:
            entries.append(Entry(Span(wording.outcome(target), bold=True)))
        for each in own:
            entries.append(subset_entry(wording, each, chapter.link("subset", each.rank)))
            entries.append(rest_entry(wording, each, analysis.rows))
        everyone = f"All {wording.units}"
        if analysis.trial:
            entries.append(effect_entry(everyone, analysis.trial.overall, own[0].overall_figure))
        elif not own[0].contrast:
            entries.append(overall_entry(analysis.rows, own[0].overall_mean, everyone))
    return entries


def _summary(chapter: Chapter[Analysis], told: int, plotted: int) -> Story:
    analysis, wording = chapter.fit, chapter.wording
    yield heading("Summary")
    yield labelled(
        "Question.", f"{sentences.question(analysis)} {sentences.endpoint(analysis)}".strip()
    )
    overall = {tree.target: wording.value(wording.level(tree.root)) for tree in analysis.trees}
    if analysis.schema.scale:
        root = analysis.trees[0].root
        whole = Group(root.n, root.mean, root.events, root.median, root.survival)
        average = (
            "" if root.events is None or analysis.trial else f"There are {wording.group(whole)}."
        )
    elif len(overall) == 1:
        average = f"The overall {wording.average} is {overall.popitem()[1]}."
    else:
        average = (
            f"The overall rates are {listed([f'{v} for {t}' for t, v in overall.items()], most=6)}."
        )
    yield from data_paragraph(chapter, average)
    if leak := sentences.leak_warning(analysis):
        yield labelled("Warning.", leak)
    if analysis.settings.significance == "nominal":
        yield labelled("Warning.", sentences.NOMINAL_WARNING)
    if warning := comparisons.arm_warning(analysis):
        yield labelled("Note.", warning)
    if analysis.trial:
        yield labelled("Overall effect.", comparisons.overall_effect(analysis))
    yield paragraph(sentences.verdict(analysis), style="answer")
    if not analysis.subsets and analysis.settings.significance != "none":
        differs = (
            "group's effect differs from the rest's"
            if analysis.trial
            else "group of rows differs from the rest"
        )
        yield paragraph(
            f"No {differs} by more than chance could explain in a search "
            "this wide. The splits in the full tree below are therefore not findings."
        )
    for subset in analysis.headlines[:told]:
        label = replace(
            chapter.link("subset", subset.rank, "Subset {}:"), bold=True, colour=theme.ACCENT
        )
        yield paragraph(label, Span(f" {wording.phrase(subset.rule)}", True), style="lead")
        yield paragraph(" ".join([sentences.finding(analysis, subset), *_checks(chapter, subset)]))
    if shown := analysis.headlines[:plotted]:
        compared = analysis.schema.scale and not analysis.trial
        line = (
            "no difference from the other rows"
            if compared
            else f"the {wording.average} of all {wording.units}"
        )
        caption = (
            f"Each subset (orange) beside the others (blue). A dot is the {wording.figure_name} as "
            "seen. A subset's bar is its 95% interval, corrected for the search. The upright "
            f"line is {line}."
        )
        if more := sum(not each.local for each in analysis.subsets) - len(shown):
            caption += f" Interesting subsets has {more:,} more."
        forest = forest_table(forest_entries(chapter, shown), wording, chapter.page.width)
        yield from chapter.figure(forest, caption)
    if analysis.settings.significance != "none":
        if absent := sentences.not_found(analysis):
            yield labelled("Not found.", absent)
        yield labelled("How sure.", _certainty(chapter))


def _checks(chapter: Chapter[Analysis], subset: Subset) -> list[str]:
    analysis, wording, parts = chapter.fit, chapter.wording, []
    for name, validation in chapter.checks:
        for check in validation.subsets:
            if check.rank == subset.rank and check.n:
                parts.append(
                    f"In the {name} it is {wording.figure(check.figure)} "
                    f"({counted(check.n, 'row')}), against {wording.figure(check.overall_figure)} "
                    "overall."
                )
    for recurrence in analysis.stability.subsets if analysis.stability else ():
        if recurrence.number == subset.rank:
            parts.append(f"It came back in {percent(recurrence.share, 0)} of resamples.")
    if analysis.trees[subset.tree].node(subset.node).lost_to_junk:
        parts.append("Its split does not clearly beat predictors of pure noise.")
    return parts


def _certainty(chapter: Chapter[Analysis]) -> str:
    settings = chapter.fit.settings
    nothing = "the effect were the same in all" if chapter.fit.trial else "no variable mattered"
    text = (
        f"The tests allow for the many subsets that were tried: if {nothing}, at most "
        f"{100 * settings.alpha:g}% of analyses like this one would report any subset."
    )
    if settings.significance == "nominal":
        text = "With nominal p-values, pure noise would very likely give such subsets too."
    elif chapter.fit.source.repeated_subjects:
        text = "The tests allow for the many subsets tried, but not for repeated subjects."
    if not chapter.fit.subsets:
        return text
    checked = any(not check.seen for _, check in chapter.checks)
    confirm = "" if checked else ", and they should be confirmed on new data"
    if chapter.fit.trial:
        return f"{text} The subsets were found after the fact{confirm}; see Credibility."
    return f"{text} The subsets are associations, which do not show cause and effect{confirm}."
