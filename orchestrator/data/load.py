"""From a request to a dataset."""

import os
import re
import tarfile
from pathlib import Path

import arff
import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn import datasets

from algorithms.evaluation.rows import Rows
from algorithms.names import look_up
from orchestrator.data.dataset import DataRequest, Dataset
from orchestrator.data.download import fetch
from orchestrator.data.named import NAMED
from orchestrator.data.remotes import REMOTES


def _frame(path: Path) -> pd.DataFrame:
    if path.suffix == ".arff":
        read = arff.loads(re.sub(r"integer \[.*\]", "real", path.read_text()))
        return pd.DataFrame(read["data"], columns=[name for name, _ in read["attributes"]])
    if path.suffix == ".mat":
        held = loadmat(path)
        return pd.DataFrame(held["X"]).add_prefix("x").assign(Y=held["Y"].ravel())
    if path.suffix == ".gz":
        with tarfile.open(path) as tar:
            X, y = (
                np.loadtxt(tar.extractfile(f"alon_{part}.csv") or [], delimiter=",") for part in ("inputs", "outputs")
            )
        return pd.DataFrame(X).add_prefix("x").assign(**{"class": y.astype(int)})
    if path.suffix == ".txt":
        return pd.read_csv(path, names=["class", *(f"x{i}" for i in range(44))])
    return pd.read_csv(path, header=1, float_precision="round_trip")


def load_dataset(request: DataRequest, data_dir: Path | None = None) -> Dataset:
    entry, name = look_up("dataset", request.source, NAMED), request.source.strip().lower()
    if data_dir is None and os.environ.get("MOTHLIGHT_DATA"):
        data_dir = Path(os.environ["MOTHLIGHT_DATA"])
    if entry.files:
        frame = pd.concat([_frame(fetch(REMOTES[file], data_dir)) for file in entry.files])
    elif name == "synthetic-wide":
        X, y = np.random.RandomState(0).standard_normal((100, 1000)), np.arange(100) % 2
        X[:, 50::100] += y[:, None]
        names = [f"{'planted' if i % 100 == 50 else 'noise'}_{i}" for i in range(1000)]
        frame = pd.DataFrame(X, columns=names).assign(**{"class": y})
    else:
        frame = (datasets.load_wine if name == "wine" else datasets.load_breast_cancer)(as_frame=True).frame
    labels = frame.pop(next(c for c in frame if c.lower() in (entry.target.lower(), "target")))
    if name == "liver-disorders":
        labels = (labels >= 3).map({True: "3 or more", False: "under 3"})
    values, y = np.unique(labels.astype(int) if labels.astype(str).str.isdigit().all() else labels, return_inverse=True)
    classes = ("malignant", "benign") if name == "wdbc" else tuple(map(str, values))
    groups = frame.pop(entry.group).to_numpy() if entry.group else None
    frame = frame.drop(columns=list(entry.drop))
    blocks = []
    for _, column in frame.items():
        try:
            blocks.append(column.to_numpy().astype(float)[:, None])
        except ValueError:
            block = pd.get_dummies(column, drop_first=column.nunique() == 2).to_numpy(float, copy=True)
            block[column.isna()] = np.nan
            blocks.append(block)
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    rows = Rows(np.ascontiguousarray(np.hstack(blocks)), y, owners, None if request.split_by_row else groups)
    positive = classes.index(entry.positive) if entry.positive else None
    return Dataset(name, rows, tuple(frame), classes, positive, (), entry.credit, entry.notes, entry.caveats)
