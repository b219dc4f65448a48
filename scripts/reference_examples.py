"""Writes scikit-learn's and SciPy's results for the example plugins, on tests/data/jobs.csv.

Usage: python scripts/reference_examples.py
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import DBSCAN
from sklearn.feature_selection import f_regression
from sklearn.preprocessing import minmax_scale

DATA = Path(__file__).resolve().parent.parent / "tests/data"
RADII = (0.2, 0.3, 0.4)


def compute_dunn_index(x: Any, labels: Any) -> float:
    x, labels = x[labels >= 0], labels[labels >= 0]
    distances, same_cluster = squareform(pdist(x)), labels[:, None] == labels
    return float(distances[~same_cluster].min() / distances[same_cluster].max())


def select_mrmr(x: Any, y: Any) -> dict[int, float]:
    """Returns each feature's relevance / redundancy quotient, in selection order."""
    relevance, correlation = f_regression(x, y)[0], np.abs(np.corrcoef(x.T)).clip(0.001)
    selected: dict[int, float] = {}
    while len(selected) < len(relevance):
        quotients = relevance / (correlation[list(selected)].mean(0) if selected else 1)
        quotients[list(selected)] = -1
        selected[int(quotients.argmax())] = quotients.max()
    return selected


def main() -> None:
    jobs = pd.read_csv(DATA / "jobs.csv")
    y = jobs.pop("rate").to_numpy()
    x = minmax_scale(np.log1p(jobs.to_numpy(float)))
    labels = {f"eps{eps}": DBSCAN(eps, min_samples=6).fit_predict(x) for eps in RADII}
    pd.DataFrame(labels).to_csv(DATA / "jobs-dbscan.csv", index=False)
    dunn_indices = [compute_dunn_index(x, run_labels) for run_labels in labels.values()]
    scores = pd.DataFrame({"eps": RADII, "dunn": dunn_indices})
    scores.to_csv(DATA / "jobs-dunn.csv", index=False)
    selected = select_mrmr(x, y)
    names = jobs.columns[list(selected)]
    order = pd.DataFrame({"feature": names, "score": list(selected.values())})
    order.to_csv(DATA / "jobs-mrmr.csv", index=False)


if __name__ == "__main__":
    main()
