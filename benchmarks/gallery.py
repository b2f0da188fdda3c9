"""Reports of every kind, to look at after a change to the design.

python -m benchmarks.gallery [NAME]... [--public FOLDER]
python -m benchmarks.gallery --picture
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

import arftool
import arftool.report.document  # Imported here, so that the first report's time leaves them out.
import arftool.report.word
from benchmarks.study.effects import Design
from benchmarks.study.gathering import GATHERINGS

ROOT = Path(__file__).parent.parent
PICTURE = ROOT / "docs" / "report.png"


@dataclass(frozen=True)
class Case:
    name: str
    grow: Callable[[], Any]
    report: dict[str, Any] = field(default_factory=dict)
    compare: tuple[Callable[[], Any], ...] = ()


def sample(name: str, fit: Callable[..., Any] | None = None, **options: Any) -> Callable[[], Any]:
    (data,) = (ROOT / "sample_data").glob(f"{name}.*")
    config = ROOT / "configs" / f"{name}.yaml"
    return partial(fit or arftool.grow, data, config=config, **options)


def simulated(
    make: Callable[[np.random.Generator], pd.DataFrame], **options: Any
) -> Callable[[], Any]:
    options.setdefault("title", f"Simulated data: {make.__doc__}")
    return lambda: arftool.grow(make(np.random.default_rng(1)), **options)


def uniform(random: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(random.random((rows, columns)).round(4)).add_prefix("x")


def noise(random: np.random.Generator) -> pd.DataFrame:
    """nothing to find"""
    return uniform(random, 500, 6).assign(event=random.random(500) < 0.3)


def three_classes(random: np.random.Generator) -> pd.DataFrame:
    """three outcomes"""
    frame = uniform(random, 900, 4)
    usual = np.where(
        frame.x0 > 0.7, "better", np.where(frame.x1.between(0.2, 0.5), "worse", "same")
    )
    other = random.choice(["better", "same", "worse"], len(frame))
    return frame.assign(outcome=np.where(random.random(len(frame)) < 0.6, usual, other))


def waves(random: np.random.Generator) -> pd.DataFrame:
    """a tree of 500 leaves"""
    frame = uniform(random, 20_000, 5)
    wave = 10 * np.sin(6 * frame.x0) + 20 * frame.x1 * frame.x2
    return frame.assign(y=wave + random.normal(size=len(frame)))


def million(random: np.random.Generator) -> pd.DataFrame:
    """a million rows"""
    frame = uniform(random, 1_000_000, 10)
    inside = frame.x0.between(0.3, 0.65) & frame.x1.between(0.25, 0.6)
    rate = np.where(inside, 0.6, np.where(frame.x2 > 0.95, 0.35, 0.2))
    return frame.assign(event=random.random(len(frame)) < rate)


def awkward(random: np.random.Generator) -> pd.DataFrame:
    """long names, <b>markup</b>, dates and 40 levels"""
    rows = 2500
    sites = np.array([f"Νοσοκομείο <i>R&D</i> $5-$10 č. {number}" for number in range(80)])
    site, dose = random.integers(80, size=rows), random.lognormal(size=rows).round(2)
    dose[random.random(rows) < 0.15] = np.nan
    days, sex = random.integers(900, size=rows), random.choice(["男", "女", "a<b"], rows)
    lift = 8 * ((site % 2 == 0) & ~(dose < 1.5)) + 5 * ((days > 650) & (sex == "男"))
    return pd.DataFrame(
        {
            "Κέντρο στο οποίο νοσηλεύτηκε ο ασθενής <img src=x.png> $a_1$": sites[site],
            "Суточная доза препарата в начале исследования, <b>мг</b> & ml": dose,
            "Datum zařazení do studie <br/> podle záznamů ošetřující sestry": pd.Timestamp(
                "2021-03-01"
            )
            + pd.to_timedelta(days, "D"),
            "性別": sex,
            "Изменение оценки боли через двенадцать недель </para> ščř 50%": lift
            + random.normal(0, 4, rows),
        }
    )


def right_to_left(random: np.random.Generator) -> pd.DataFrame:
    """names in Hebrew and Arabic"""
    age, city = random.integers(20, 90, 500), random.choice(["القاهرة", "تل أبيب", "حيفا"], 500)
    pain = random.normal(3 + 2 * ((age > 60) & (city != "حيفا"))).round(1)
    return pd.DataFrame({"גיל המטופל": age, "المدينة": city, "עוצמת כאב": pain})


def drawn(title: str, draw: Callable[..., pd.DataFrame], **options: Any) -> Callable[[], Any]:
    def make(random: np.random.Generator) -> pd.DataFrame:
        frame = draw(random).drop(columns="true", errors="ignore")
        return frame.assign(**frame.select_dtypes(float).round(2))

    return simulated(make, title=f"Simulated data: {title}", **{"response": "y"} | options)


def trials() -> Iterator[Case]:
    """Every outcome, with and without a treatment, weights and clusters."""
    yield Case("bp-trial", sample("bp_trial"))
    yield Case("skin-trial", sample("skin_subjects"))
    yield Case("gbsg", sample("gbsg"))
    yield Case("gbsg-treatment", sample("gbsg", treatment="hormon"))
    yield Case("boston-adjusted", sample("boston", adjust="RM,LSTAT"))
    step, benefit = "1.2 * (x1 > 0.5)", "1.5 * (x0 > 0.3)"
    for name, design in {
        "count": Design("count", prognosis=step, chance=None),
        "count-treatment": Design("count", benefit),
        "binary-treatment": Design("binary", benefit),
        "time-treatment": Design("time", benefit),
    }.items():
        yield Case(name, drawn(name, design.draw, **design.options))
    for name, effect in {
        "visits, under USUBJID": step,
        "visits, censored times": f"-{step}",
        "30 randomized sites": benefit,
        "weights, binary": step,
        "weights, censored times": f"-{step}",
        "a daily series": step,
    }.items():
        case = GATHERINGS[name]
        yield Case(
            name.replace(",", "").replace(" ", "-"),
            drawn(name, partial(case.draw, effect=effect), **case.options),
        )


def cases(public: Path | None) -> Iterator[Case]:
    for name in ("pima", "boston"):
        for method in ("ARF", "CART", "XM", "NM"):
            yield Case(f"{name}-{method.lower()}", sample(name, method=method))
    yield Case("pain-trial", sample("pain_trial"))
    yield Case("pain-trial-checked", sample("pain_trial", bootstrap=50, junk=5, holdout=0.3))
    yield Case("pima-nominal", sample("pima", significance="nominal"), {"paper": "Letter"})
    yield Case("pima-both", sample("pima", direction="both"), {"given": ("AGE",)})
    yield Case("boston-median", sample("boston", statistic="median"))
    yield Case(
        "boston-sections", sample("boston", method="CART", prune="cv"), {"sections": ("all",)}
    )
    others = tuple(sample("boston", method=method) for method in ("XM", "NM"))
    yield Case("boston-compared", sample("boston", method="CART"), compare=others)
    yield Case("boston-forest", sample("boston", arftool.forest))
    yield Case("pima-boost", sample("pima", arftool.boost))
    yield Case("three-classes-arf", simulated(three_classes))
    yield Case("three-classes-cart", simulated(three_classes, method="CART"))
    yield Case("no-finding", simulated(noise))
    yield Case("500-leaves", simulated(waves, method="CART", prune="none", min_size=30))
    yield Case("awkward-names", simulated(awkward), {"sections": ("response", "pairs")})
    yield Case("right-to-left", simulated(right_to_left))
    yield Case("million-rows", simulated(million))
    yield from trials()
    trial = "TRT01P,SITEGR1,AGE,SEX,RACE,BMIBL,WEIGHTBL,EDUCLVL,DURDIS,MMSETOT"
    files: dict[str, dict[str, Any]] = {
        "adsl.xpt": {"response": "DSRAEFL", "predictors": trial, "recode": {"DSRAEFL": {"": "N"}}},
        "adult.csv": {},
        "titanic.csv": {"response": "Survived"},
    }
    for name, options in files.items():
        if public and (path := next(public.rglob(name), None)):
            yield Case(path.stem, partial(arftool.grow, path, **options))


def write(case: Case, folder: Path) -> Path:
    """In Word and as a PDF, whose path is returned."""
    model, compare, line = case.grow(), [grow() for grow in case.compare], f"{case.name:26}"
    for ending in ("docx", "pdf"):
        path, start = folder / f"{case.name}.{ending}", time.perf_counter()
        model.report(path, compare=compare, **case.report)
        line += (
            f"{ending:>8}{time.perf_counter() - start:6.2f} s{path.stat().st_size / 1000:7,.0f} kB"
        )
    click.echo(line)
    return path


def make_picture(report: Path) -> None:
    """The summary beside the page of plots, in few enough colours to keep the file small."""
    import pdfplumber
    from PIL import Image, ImageOps

    with pdfplumber.open(report) as pdf:
        plots = next(page for page in pdf.pages if "Each dot is one" in page.extract_text())
        pages = [page.to_image(100, antialias=True).original for page in (pdf.pages[0], plots)]
    framed = [ImageOps.expand(page, 1, "#c5cbd2") for page in pages]
    width, height = framed[0].size
    sheet = Image.new("RGB", (2 * width + 16, height), "white")
    for index, page in enumerate(framed):
        sheet.paste(page, (index * (width + 16), 0))
    sheet.quantize(128, Image.Quantize.FASTOCTREE).save(PICTURE, optimize=True)


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
@click.option(
    "--public",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with adsl.xpt, adult.csv or titanic.csv in it or below it.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), default=ROOT / "gallery", help="The folder to fill."
)
@click.option("--picture", is_flag=True, help="Remake only the README's picture, docs/report.png.")
def main(names: tuple[str, ...], public: Path | None, out: Path, picture: bool) -> None:
    known = {case.name: case for case in cases(public)}
    if unknown := set(names) - set(known):
        raise click.UsageError(f"There is no {min(unknown)}. Choose from {', '.join(known)}.")
    out.mkdir(parents=True, exist_ok=True)
    if picture:
        make_picture(write(known["pima-arf"], out))
        return
    for name in names or known:
        write(known[name], out)


if __name__ == "__main__":
    main()
