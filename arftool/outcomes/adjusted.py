"""What some columns do not explain of a response: the observed against the expected."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from arftool.arrays import Bools, Floats
from arftool.inference.additive import fit_additive
from arftool.inference.effects import Estimate
from arftool.model.effects import Group
from arftool.model.schema import Dataset, Scale
from arftool.outcomes.base import Outcome
from arftool.outcomes.scored import Scored
from arftool.outcomes.terms import EffectTerms, Terms
from arftool.outcomes.wrapping import Wrapping, terms_of
from arftool.workers import lazy


@dataclass(frozen=True, kw_only=True)
class Adjusted(Wrapping):
    predictor: Floats
    """The linear predictor from the columns adjusted for."""
    expected: Floats
    alike: Floats
    """Each row's expected response with those columns, and without them."""

    noun: ClassVar[str] = "--adjust"

    @classmethod
    def of(cls, base: Outcome, sought: str | None, scale: Scale, data: Dataset) -> "Adjusted":
        """Fit the response to the columns that the data's schema adjusts for."""
        predictor = expected = alike = np.zeros(len(data))
        scores = (predictor, predictor)
        if len(data):
            family, columns = base.family(scale), data.schema.adjust
            terms = terms_of((each, data.roles[each.name]) for each in columns)
            predictor = fit_additive(family, terms, [np.ones(len(data))], len(terms)).predictor
            scores, expected, alike = (
                family.at(predictor),
                family.means(predictor),
                family.means(alike),
            )
        own: dict[str, Any] = {"predictor": predictor, "expected": expected, "alike": alike}
        if isinstance(base, Scored):
            own |= {"lean": base.lean, "hazards": base.hazards}
        return cls(**cls.fields_of(*scores), scale=scale, base=base, sought=sought, **own)

    @lazy
    def terms(self) -> Terms:
        base, name = self.base.terms, f"adjusted {self._measure.name}"
        words = {"measure": f"adjusted {base.measure}", "test": "of the residuals"}
        words["node_remark"] = "Its figure is of the observed against the expected."
        return EffectTerms.of(base, name, self._measure.ratio, **words)

    def group(self) -> Group:
        if not len(self):
            return super().group()
        share = self.expected[self.rows].sum() / (self.alike[self.rows].sum() or 1)
        whole = self._average * share if self._average else self.expected[self.rows].mean()
        return replace(super().group(), expected=float(whole))

    def own_effect(self) -> float | None:
        """Against what is expected."""
        excess = self.figures.mean.item()
        return max(1 + excess, 0.01) if self._measure.ratio else excess

    def effect_of(self, inside: Bools) -> Estimate | None:
        """The subset's coefficient in a regression on it and on the linear predictor, with a
        sandwich variance."""
        if min(inside.sum(), (~inside).sum()) < 2:
            return None
        family, fixed = self.observed.family(self.scale), self.predictor[self.rows]
        columns = np.array(
            [np.ones(len(self)), inside, (fixed - fixed.mean()) / (fixed.std() or 1)]
        )
        fit = fit_additive(family, [], list(columns), free=25.0 if self._measure.ratio else 1e8)
        residuals, information = family.at(fit.predictor)
        bread = np.linalg.pinv((columns * information) @ columns.T)[1]
        variance = float((((bread @ columns) * residuals) ** 2).sum())
        return Estimate(
            float(fit.fixed[1]), variance if family.free_dispersion else max(variance, bread[1])
        )

    @property
    def _average(self) -> float:
        return self.base.estimate()
