"""python -m benchmarks.speed [--peer-python PATH] [PART...]

Prints the tables of docs/speed.md, or some parts of them.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import click

import arftool
from benchmarks.markdown import heading, row
from benchmarks.speed import versus
from benchmarks.speed.shapes import scale, wide
from benchmarks.speed.timing import output_of, seconds


def jobs() -> None:
    with tempfile.TemporaryDirectory() as folder:
        data, outputs = shutil.copy(versus.PIMA, folder), [f"{folder}/{i}.json" for i in range(200)]
        command = ["xargs", "-0", "-P", "2", "-n", "1", sys.executable, "-m", "arftool", "grow"]
        taken = seconds(lambda: output_of(*command, data, "--out", given="\0".join(outputs)), 1)
        expected = arftool.grow(data).fit
        right = sum(arftool.load(output).fit == expected for output in outputs)
    print(f"\n200 jobs in one folder under `xargs -P 2`: {right} right, in {taken:.0f} s.")


VERSUS = (versus.arf, versus.trials, versus.commands, versus.cart, versus.forests, versus.reports)
TABLES = (scale, wide, jobs)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([x.__name__ for x in (*VERSUS, *TABLES)]))
@click.option("--peer-python", help="The Python that has pysubgroup and ema_workbench.")
@click.option("--rscript", default="Rscript", help="The Rscript that has glmnet, for the trials.")
@click.option(
    "--public", type=Path, help="A folder with telco.csv.gz and hillstrom.csv.gz below it."
)
def main(
    parts: tuple[str, ...], peer_python: str | None, rscript: str, public: Path | None
) -> None:
    if chosen := [each for each in VERSUS if each.__name__ in parts or not parts]:
        heading("work", "arf, s", "peer", "peer, s", "ratio")
    for part in chosen:
        for work, ours, peers in part(versus.Setup(peer_python, rscript, public)):
            own = [work, f"{ours:.2g}"]
            for peer, time in peers.items():
                row([*own, peer, f"{time:.2g}", f"{time / ours:.2f}"])
                own = ["", ""]
    for table in TABLES:
        if table.__name__ in parts or not parts:
            table()


if __name__ == "__main__":
    main()
