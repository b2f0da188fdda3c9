"""The methods of an analysis, as prose that can be pasted into a paper."""

from arftool.model.analysis import Analysis, Fit
from arftool.model.schema import Sampling
from arftool.options.settings import Settings
from arftool.outcomes import Terms
from arftool.output.wording import Wording
from arftool.words import clipped, counted, listed

REFERENCES = {
    "Amaratunga and Cabrera, 2004": "Amaratunga D, Cabrera J (2004). Mining data to find subsets "
    "of high activity. Journal of Statistical Planning and Inference 122, 23–41.",
    "Binder, 1983": "Binder DA (1983). On the variances of asymptotically normal estimators from "
    "complex surveys. International Statistical Review 51, 279–292.",
    "Breiman, 2001": "Breiman L (2001). Random forests. Machine Learning 45, 5–32.",
    "Breiman et al., 1984": "Breiman L, Friedman JH, Olshen RA, Stone CJ (1984). Classification "
    "and Regression Trees. Wadsworth.",
    "Buja and Lee, 2001": "Buja A, Lee Y-S (2001). Data mining criteria for tree-based regression "
    "and classification. Proceedings of the 7th ACM SIGKDD Conference, 27–36.",
    "Cox, 1972": "Cox DR (1972). Regression models and life-tables. Journal of the Royal "
    "Statistical Society B 34, 187–220.",
    "Efron, 1977": "Efron B (1977). The efficiency of Cox's likelihood function for censored data. "
    "Journal of the American Statistical Association 72, 557–565.",
    "Freund and Schapire, 1996": "Freund Y, Schapire RE (1996). Experiments with a new boosting "
    "algorithm. Proceedings of the 13th International Conference on Machine Learning, 148–156.",
    "Kaplan and Meier, 1958": "Kaplan EL, Meier P (1958). Nonparametric estimation from incomplete "
    "observations. Journal of the American Statistical Association 53, 457–481.",
    "Li et al., 2018": "Li F, Morgan KL, Zaslavsky AM (2018). Balancing covariates via propensity "
    "score weighting. Journal of the American Statistical Association 113, 390–400.",
    "Liang and Zeger, 1986": "Liang K-Y, Zeger SL (1986). Longitudinal data analysis using "
    "generalized linear models. Biometrika 73, 13–22.",
    "Meinshausen, 2008": "Meinshausen N (2008). Hierarchical testing of variable importance. "
    "Biometrika 95, 265–278.",
    "Wilson, 2019": "Wilson DJ (2019). The harmonic mean p-value for combining dependent tests. "
    "Proceedings of the National Academy of Sciences 116, 1195–1200.",
}
_PEELING = (
    "(Buja and Lee, 2001), which cuts one variable at a time so as to peel off the group with"
)
_SEARCHES = {
    "ARF": "the Active Region Finder (Amaratunga and Cabrera, 2004), which picks the interval of "
    "any variable whose response stands out most, with a reward for width, and then does the same "
    "below, inside and above that interval",
    "CART": "a classification and regression tree (Breiman et al., 1984), which cuts one variable "
    "at a time where that leaves the response most alike within the two parts",
    "XM": f"the high-means criterion {_PEELING} the highest response",
    "NM": f"the low-means criterion {_PEELING} the lowest response",
    "PURITY": f"the one-sided purity criterion {_PEELING} the most uniform response",
    "FOREST": "a random forest (Breiman, 2001). Its error was measured out of bag: each row was "
    "predicted only by the trees that did not see it",
    "BOOST": "AdaBoost.M1 (Freund and Schapire, 1996). Its error was measured by cross-validation",
}


def methods_of(fit: Fit) -> list[str]:
    """Its paragraphs."""
    parts = [_search(fit), _model(fit)]
    if isinstance(fit, Analysis):
        parts += [_test(fit), _subsets(fit.settings) * any(x.own_test for x in fit.subsets)]
    return [each for each in parts if each]


def references_in(prose: list[str]) -> list[str]:
    """The works that these paragraphs cite."""
    return [work for cited, work in REFERENCES.items() if any(cited in each for each in prose)]


def _search(fit: Fit) -> str:
    wording, clusters = Wording.of(fit), fit.clusters if isinstance(fit, Analysis) else None
    who = wording.rows(fit.rows, clusters) + f" with {clipped(wording.population, 400)}" * bool(
        wording.population
    )
    aim = "Subsets were sought" if isinstance(fit, Analysis) else "The response was predicted"
    return (
        f"The analysis was of {who}, and the response was {wording.response}. {aim} from "
        f"{counted(len(fit.schema.predictors), 'variable')} with {_SEARCHES[fit.settings.method]}. "
        f"No {fit.schema.unit} was dropped for a missing predictor.{wording.terms.search_remark} "
        f"The software was arftool {fit.versions.get('arftool', '')}."
    )


def _model(fit: Fit) -> str:
    schema, parts = fit.schema, []
    if schema.event:
        events = listed(schema.event.names(schema.event.yes), "or")
        parts.append(
            f"A time ended in the event where {schema.event.variable.name} was {events}, and was "
            "otherwise censored. Hazard ratios are from proportional hazards models (Cox, 1972), "
            "with Efron's method for ties (Efron, 1977). Survival curves are product-limit "
            f"estimates (Kaplan and Meier, 1958). Survival is quoted at {schema.horizon:g}, which "
            "is also where restricted means end."
        )
    if schema.exposure:
        parts.append(
            f"The response was a count over the exposure {schema.exposure.name}, and was allowed "
            "to vary more than Poisson counts do."
        )
    if schema.treatment:
        parts.append(
            "A regression with one constant treatment effect, and a smooth, shrunken curve for "
            "each variable, was fitted first. The search was of each residual times the arm less "
            "the chance of that arm, which is the score for a change in the effect on the "
            f"{schema.scale} scale."
        )
    if isinstance(fit, Analysis) and fit.trial and fit.trial.imbalances:
        parts.append(
            "As the arms differed, that chance was a fitted propensity, and corrected effects use "
            "overlap weights (Li et al., 2018)."
        )
    if schema.adjust:
        names = listed([each.name for each in schema.adjust])
        parts.append(
            f"The response was adjusted for {names}, by a regression with a smooth curve for each "
            "number."
        )
    return " ".join(parts)


def _test(analysis: Analysis) -> str:
    settings, terms = analysis.settings, Wording.of(analysis).terms
    if settings.significance == "none":
        return "No split was tested."
    if settings.significance == "nominal":
        return (
            "Each split had the one-sided p-value of a z test, as if it had been chosen in "
            f"advance, and was called significant below {settings.alpha:g}. That overstates the "
            "evidence."
        )
    sampling = analysis.schema.sampling
    test = terms.test if sampling == Sampling() or terms.effect else Terms().test
    if not all(each.own_test for each in analysis.subsets):
        return (
            f"Each split had a one-sided permutation test against the rest of its node ({test}), "
            "times the number of candidates searched. A subset has the p-value of its split."
        )
    return (
        "Every variable was tested, for a trend and for its cuts, intervals or groups of levels. "
        f"Each candidate had a one-sided test against the rest of its node ({test}), and a "
        "variable's tests were combined by their weighted harmonic mean (Wilson, 2019). The "
        f"significance level of {settings.alpha:g} was shared by the variables, and down the tree "
        f"by depth and node size (Meinshausen, 2008). {_dependence(sampling)}"
    )


def _dependence(sampling: Sampling) -> str:
    if sampling == Sampling():
        return "Observations were taken to be independent."
    models = {"": [], "series": ["a correlation that fades with time"]}
    causes = models.get(sampling.kind, [f"one correlation within each {sampling.noun}"])
    causes += [f"the weights {sampling.weights.name}"] if sampling.weights else []
    return (
        "Each test was scaled to the variance that follows from "
        f"{listed(causes) or 'the design'}, or to a sandwich variance (Liang and Zeger, 1986) "
        "where that was plainly larger. Intervals are by Taylor linearization (Binder, 1983)."
    )


def _subsets(settings: Settings) -> str:
    text = "Each significant split gave a subset."
    if not settings.no_refine:
        text += (
            " Its bounds were refitted by likelihood, each given the others; conditions that added "
            "little were dropped, and subsets that ended up alike were merged."
        )
    if settings.significance == "adjusted":
        text += (
            " It then had to pass its own test against the other observations, allowing for all "
            "rules with as many conditions. A subset that is picked for standing out is flattered, "
            "so its corrected figure and interval take off the optimism of each fitted bound and "
            "of having passed the test."
        )
    return text
