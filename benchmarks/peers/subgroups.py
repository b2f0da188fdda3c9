"""python subgroups.py pysubgroup|PRIM FILE...

For each CSV, one line: the rows of the best two subsets, as "1 5 9;2 3", a tab, and the seconds
taken. It runs in its own environment, because pysubgroup needs numpy 1.
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd


def with_pysubgroup(frame: pd.DataFrame) -> list[np.ndarray]:
    """Beam search on 20 bins, by the measure that arf ranks with. A cube takes six cuts."""
    import pysubgroup as ps

    binary = frame["y"].nunique() == 2
    target = ps.BinaryTarget("y", 1) if binary else ps.NumericTarget("y")
    quality = ps.StandardQF(0.5) if binary else ps.StandardQFNumeric(0.5)
    cuts = ps.create_selectors(frame, nbins=20, intervals_only=False, ignore=["y"])
    task = ps.SubgroupDiscoveryTask(frame, target, cuts, quality, result_set_size=10, depth=6)
    found = [each[1].covers(frame) for each in ps.BeamSearch(beam_width=10).execute(task).results]
    return found[:1] + [rows for rows in found if not (rows & found[0]).any()][:1]


def with_prim(frame: pd.DataFrame) -> list[np.ndarray]:
    """PRIM leaves the choice of box to its user: take the step that ranks best, as arf would."""
    from ema_workbench.analysis import prim

    x, y, found = frame.drop(columns="y"), frame["y"].to_numpy(), []
    y = (y - y.min()) / np.ptp(y)  # its p-values fail on a mean outside 0 to 1
    x = x.astype({name: "category" for name in x if not pd.api.types.is_numeric_dtype(x[name])})
    mode = prim.sdutil.RuleInductionType["BINARY" if len(set(y)) == 2 else "REGRESSION"]
    # Peels of 20% recover the planted subsets far better than the default 5%.
    search = prim.Prim(x, y, threshold=-np.inf, mass_min=0.01, peel_alpha=0.2, mode=mode)
    for _ in range(2 if len(frame) < 10_000 else 1):
        box = search.find_box()
        steps = box.peeling_trajectory
        box.select(int(((steps["mean"] - y.mean()) * np.sqrt(steps["mass"])).argmax()))
        found.append(np.isin(np.arange(len(y)), box.yi))
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peer = {"pysubgroup": with_pysubgroup, "PRIM": with_prim}[sys.argv[1]]
    __import__("pysubgroup" if sys.argv[1] == "pysubgroup" else "ema_workbench.analysis.prim")
    for file in sys.argv[2:]:
        data = pd.read_csv(file)
        start = time.perf_counter()
        subsets = peer(data)
        seconds = time.perf_counter() - start
        print(
            ";".join(" ".join(map(str, np.flatnonzero(rows))) for rows in subsets),
            seconds,
            sep="\t",
        )
