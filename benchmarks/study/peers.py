"""Running a peer on many data sets."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

PEERS = Path(__file__).parent.parent / "peers"
IN_R = {name: ["Rscript", f"{PEERS}/study.R", name] for name in ("rpart", "ctree")}


def peer_subsets(frames: list[pd.DataFrame], command: list[str]) -> list[list[np.ndarray]]:
    """The rows of the best subsets that the peer reports in each frame."""
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{index}.csv" for index in range(len(frames))]
        for frame, file in zip(frames, files, strict=True):
            frame.to_csv(file, index=False)
        output = subprocess.run([*command, *files], check=True, stdout=subprocess.PIPE, text=True)
    everyone = np.arange(len(frames[0]))
    lists = (line.split("\t")[0].split(";") for line in output.stdout.splitlines())
    return [
        [np.isin(everyone, np.array(rows.split(), int)) for rows in subsets if rows.strip()]
        for subsets in lists
    ]
