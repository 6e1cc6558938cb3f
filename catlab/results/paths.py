"""Where the examinees of a multistage test went."""

import numpy as np
import pandas as pd

from catlab._support.arrays import Ints
from catlab.design.panel import Panel


def path_names(paths: Ints) -> np.ndarray:
    """Each row of modules as text, such as "1-3-2"."""
    distinct, which = np.unique(paths, axis=0, return_inverse=True)
    return np.array(["-".join(map(str, row[row > 0])) for row in distinct], dtype=object)[which]


def by_path(examinees: pd.DataFrame) -> pd.DataFrame:
    groups = examinees[examinees["length"] > 0].groupby("path")
    table = groups[["estimate", "se", "ipui"]].mean()
    table.insert(0, "examinees", groups.size())
    table.insert(1, "share", groups.size() / groups.size().sum())
    in_order = sorted(table.index, key=lambda path: [*map(int, path.split("-"))])
    return table.loc[in_order].reset_index()


def by_module(panel: Panel, paths: Ints) -> pd.DataFrame:
    table = panel.to_frame().groupby(["stage", "module"]).size().rename("items").reset_index()
    taken = paths[:, table["stage"] - 1] == table["module"].to_numpy()
    return table.assign(share=taken.sum(axis=0) / max(np.count_nonzero(paths[:, 0]), 1))
