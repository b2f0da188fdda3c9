"""python -m benchmarks.accuracy [FILE...]

Test errors of the ensembles beside scikit-learn's, on Pima, Boston and any other files, whose last
column is the response. Both sides get the same sizes of tree and the same five folds.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

import arftool
from benchmarks.markdown import heading, row

SAMPLES = Path(__file__).parent.parent / "sample_data"


def losses(frame: pd.DataFrame, boosting: bool) -> tuple[np.ndarray, bool]:
    """Each row's loss by arf and by scikit-learn, and whether the response is numeric."""
    x, y = pd.get_dummies(frame.iloc[:, :-1]), frame.iloc[:, -1]
    numeric, found = y.nunique() > 10, []
    for train, test in KFold(5, shuffle=True, random_state=0).split(x):
        model = (arftool.boost if boosting else arftool.forest)(frame.iloc[train])
        if boosting:
            peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), n_estimators=100)
        elif numeric:
            peer = RandomForestRegressor(500, max_features=1 / 3, min_samples_leaf=5, n_jobs=-1)
        else:
            peer = RandomForestClassifier(500, n_jobs=-1)
        peer.set_params(random_state=0).fit(x.iloc[train], y.iloc[train])
        both = np.array([model.predict(frame.iloc[test]).prediction, peer.predict(x.iloc[test])])
        actual = y.iloc[test].to_numpy()
        found.append((both - actual) ** 2 if numeric else (both != actual) * 100.0)
    return np.concatenate(found, axis=1), numeric


def main(paths: list[Path]) -> None:
    heading("data", "model", "error", "arf", "scikit-learn", "difference ± standard error")
    for path in paths:
        for name in ("forest", "boost"):
            (ours, theirs), numeric = losses(arftool.read(path), name == "boost")
            error = (ours - theirs).std() / np.sqrt(len(ours))
            figures = [f"{each.mean():.2f}" for each in (ours, theirs)]
            difference = f"{(ours - theirs).mean():+.2f} ± {error:.2f}"
            row([path.stem, name, "mean squared" if numeric else "% wrong", *figures, difference])
            if numeric:
                break


if __name__ == "__main__":
    main([SAMPLES / "pima.csv", SAMPLES / "boston.csv", *map(Path, sys.argv[1:])])
