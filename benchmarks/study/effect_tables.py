"""The study's tables on treatment effects, censored times and counts."""

import re
from concurrent.futures import Executor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr

import arftool
from arftool.model.condition import selected
from arftool.outcomes import outcome_of
from arftool.prepare.replay import replay
from benchmarks.markdown import heading, row
from benchmarks.study.cases import random_for
from benchmarks.study.effects import BENEFITS, CONSTANT_EFFECT, NO_PROGNOSIS, Design
from benchmarks.study.peers import PEERS, peer_subsets
from benchmarks.study.trial_tables import Runs
from benchmarks.study.trials import SIX_SHAPES

POPULATION = 60_000
PEERS_OF = {
    "numeric": ("mob", "watch", "grf"),
    "binary": ("mob", "watch"),
    "time": ("mob", "watch"),
}


def data_of(design: Design, seed: int) -> pd.DataFrame:
    return design.draw(random_for(re.sub(r" at 0x\w+", "", str(design)), seed))


def false_finding(design: Design, seed: int) -> bool:
    try:
        return bool(arftool.grow(data_of(design, seed), jobs=1, **design.options).fit.subsets)
    except arftool.ArfError as error:  # a trial with rare events may have too few in an arm
        assert "event" in str(error)
        return False


def measures(design: Design, seed: int) -> dict[str, float]:
    """The truth is the same plain effect, for the same rule, in a large population."""
    frame = data_of(design, seed)
    model = arftool.grow(frame, jobs=1, **design.options)
    if not model.fit.headlines:
        return {"found": 0, "overlap": 0}
    fit, top = model.fit, model.fit.subsets[0]
    rows = replay(_population(design), fit.schema, fit.settings, response=True)[0]
    outcome, inside = _outcomes.get(design) or outcome_of(rows), selected(top.rule, rows.columns)
    truth, sign = (
        _outcomes.setdefault(design, outcome).figure_of(inside),
        1 if top.direction == "high" else -1,
    )
    link = np.log if fit.schema.scale == "ratio" else float
    # With a time, the planted rows are those with the lower hazard.
    planted_side = (top.direction == "high") != (design.kind == "time" and bool(design.chance))
    own = selected(top.rule, model.dataset().columns) == planted_side
    return {
        "found": 1,
        "overlap": _overlap(design, frame, own),
        "covers": top.ci_low <= truth <= top.ci_high,
        "raw bias": sign * (link(top.figure) - link(truth)),
        "bias": sign * (link(top.corrected_figure) - link(truth)),
    }


_outcomes: dict[Design, object] = {}


@cache
def _population(design: Design) -> pd.DataFrame:
    _outcomes.clear()
    return design.draw(random_for("population", 0), POPULATION)


def _overlap(design: Design, frame: pd.DataFrame, rows: np.ndarray) -> float:
    pattern = np.asarray(
        frame.eval(design.benefit if design.chance else f"-({design.prognosis})", engine="python"),
        float,
    )
    planted = pattern > pattern.mean()
    return (planted & rows).sum() / (planted | rows).sum()


def effect_nulls(pool: Executor, runs: Runs) -> None:
    for title, designs in (
        ("one constant effect", CONSTANT_EFFECT),
        ("nothing matters", NO_PROGNOSIS),
    ):
        heading(title, "any subset reported")
        for name, design in designs.items():
            found = pool.map(partial(false_finding, design), runs(1000), chunksize=25)
            row([name, f"{np.mean([*found]):.1%}"])


def effect_power(pool: Executor, runs: Runs, rscript: str | None, peer_runs: int) -> None:
    """Each cell has the share of runs with a finding, and the mean overlap."""
    figures = {}
    heading("finding (overlap)", *BENEFITS, "mean")
    designs = {kind: [Design(kind, benefit) for benefit in BENEFITS.values()] for kind in PEERS_OF}
    designs["hazard, no arms"] = [
        Design(
            "time",
            prognosis=f"-1.2 * ({shape.effect})",
            chance=None,
            rows=400,
            follow_up="0.38 + 0 * x0",
        )
        for shape in SIX_SHAPES.values()
    ]
    for kind, each in designs.items():
        own = [pd.DataFrame(pool.map(partial(measures, x), runs(400), chunksize=50)) for x in each]
        figures[kind] = pd.concat(own).astype(float).mean()
        _power_row(f"{kind}: arf", [(x.found.mean(), x.overlap.mean()) for x in own])
        for peer in PEERS_OF.get(kind, ("ctree",)) if rscript else ():
            count = {"ctree": 400, "mob": 2 * peer_runs}.get(peer, peer_runs)
            _power_row(
                f"{kind}: {peer}",
                [
                    *pool.map(
                        partial(_peer, [rscript, f"{PEERS}/effects.R", peer], runs(count)), each
                    )
                ],
            )
    heading("top subset", "interval covers", "bias", "corrected")
    for kind, each in figures.items():
        row([kind, f"{each.covers:.1%}", f"{each['raw bias']:.3f}", f"{each.bias:z.3f}"])


def _peer(command: list[str], seeds: range, design: Design) -> tuple[float, float]:
    frames = [data_of(design, seed) for seed in seeds]
    found = peer_subsets(frames, command)
    overlaps = [
        _overlap(design, frame, rows[0]) if rows else 0
        for frame, rows in zip(frames, found, strict=True)
    ]
    return np.mean([*map(bool, found)]), np.mean(overlaps)


def _power_row(name: str, cells: list[tuple[float, float]]) -> None:
    row(
        [
            name,
            *(f"{a:.2f} ({b:.2f})".replace("0.", ".") for a, b in [*cells, np.mean(cells, axis=0)]),
        ]
    )


def published(
    pool: Executor, runs: Runs, folder: Path, rscript: str | None, peer_runs: int
) -> None:
    """The four numeric scenarios of Sun et al. (2024), at twice their unit of interaction."""
    scenarios = pd.read_csv(folder / "scenarios.csv").query("type == 'continuous' and b1_rel == 2")
    draws = [partial(_scenario, folder, each) for each in scenarios.to_dict("records")]
    heading("Sun et al.", "1", "2", "3", "4", "mean")
    shares = {
        "arf": [
            np.mean([*pool.map(partial(_declares, draw), runs(400), chunksize=20)])
            for draw in draws
        ]
    }
    for peer in PEERS_OF["numeric"] if rscript else ():
        frames = [[*map(draw, runs(peer_runs * (2 if peer == "mob" else 1)))] for draw in draws]
        found = pool.map(
            partial(peer_subsets, command=[rscript, f"{PEERS}/effects.R", peer]), frames
        )
        shares[peer] = [np.mean([*map(bool, each)]) for each in found]
    for name, each in shares.items():
        row([name, *(f"{share:.2f}" for share in (*each, np.mean(each)))])


def _scenario(folder: Path, scenario: dict, seed: int) -> pd.DataFrame:
    random = random_for(scenario["pred"], seed)
    frame = _covariates(folder).sample(500, random_state=random).reset_index(drop=True)
    prognosis, benefit = (
        frame.eval(
            scenario[key].replace("pnorm", "@normal"), engine="python", local_dict={"normal": ndtr}
        )
        * 1.0
        for key in ("prog", "pred")
    )
    arm = random.permutation(np.arange(500) % 2)
    return frame.assign(
        trt=arm, y=random.normal(prognosis + arm * (scenario["b0"] + scenario["b1"] * benefit))
    )


@cache
def _covariates(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "covariates.csv.gz")


def _declares(draw: partial, seed: int) -> bool:
    return bool(arftool.grow(draw(seed), treatment="trt", jobs=1).fit.headlines)
