"""Times each method and its peers on a matrix, and checks that the outputs agree."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from harness import BenchmarkRunner, FloatArray, Measurement
from sklearn.metrics import adjusted_rand_score
from sklearn.tree import DecisionTreeRegressor

PEERS = {
    "mutual_info": ["scikit-learn"],
    "f_regression": ["scikit-learn"],
    "decision_tree": ["scikit-learn"],
    "extra_trees": ["scikit-learn", "intelex"],
    "kmeans": ["scikit-learn", "intelex"],
    "gmm": ["scikit-learn"],
    "ward": ["fastcluster"],
    "hdbscan": ["hdbscan", "fast_hdbscan"],
}
SELECTORS, CLUSTERERS = list(PEERS)[:4], list(PEERS)[4:]


def time_selector(runner: BenchmarkRunner, name: str, table: Path) -> Measurement:
    """`table` must have the target column y. The output is each feature's score."""
    measurement = runner.get_stage_time(
        runner.time_pipeline(
            table,
            target="y",
            select={"plugin": name, "top": 1000},
            cluster={"plugin": "kmeans", "k": 1, "starts": 1},
            metrics="distortion",
        ),
        "select",
    )
    scores = runner.read_result("features.csv").set_index("feature")["score"]
    measurement.output = scores[[f"f{i}" for i in range(len(scores))]].to_numpy()
    return measurement


def time_clusterer(
    runner: BenchmarkRunner, name: str, table: Path, k_values: Sequence[int]
) -> Measurement:
    """Includes row deduplication. The output is each fit's objective, or its labels."""
    options = {"min_cluster_size": 15} if name == "hdbscan" else {"k": list(k_values)}
    total = runner.time_pipeline(
        table,
        cluster={"plugin": name, **options},
        metrics="davies_bouldin",
        output={"labels": "all" if name in ("ward", "hdbscan") else "best"},
    )
    measurement = runner.get_stage_time(total, "preprocess", "cluster")
    by_objective = name in ("kmeans", "gmm")
    measurement.output = (
        runner.read_result("scores.csv")["objective"] if by_objective else read_labelings(runner)
    )
    return measurement


def read_labelings(runner: BenchmarkRunner) -> FloatArray:
    return runner.read_result("labels.csv").drop(columns="row").to_numpy().T


def compute_tie_shared_importances(x: FloatArray, y: FloatArray) -> FloatArray:
    """Credits each split of scikit-learn's tree to all features that give the same partition.

    scikit-learn credits one of them at random, so its importances vary widely between seeds.
    It is fitted on ranks because it rounds features to float32, which merges close values.
    """
    x = pd.DataFrame(x).rank(method="dense").to_numpy(np.float64)
    model = DecisionTreeRegressor(max_depth=10, random_state=0).fit(x, y)
    members = model.decision_path(x).toarray().T.astype(bool)
    importances = np.zeros(x.shape[1])
    for left, right in zip(model.tree_.children_left, model.tree_.children_right, strict=True):
        if left < 0:
            continue
        a, b = members[left], members[right]
        tied = (x[a].max(0) < x[b].min(0)) | (x[b].max(0) < x[a].min(0))
        gain = (y[a].mean() - y[b].mean()) ** 2 / (1 / a.sum() + 1 / b.sum())
        importances += gain * tied / tied.sum()
    return importances / float(importances.sum())


def check_agreement(
    runner: BenchmarkRunner, name: str, actual: FloatArray, expected: FloatArray
) -> None:
    if name in ("f_regression", "silhouette", "davies_bouldin"):
        runner.check_range(
            "largest relative error", np.abs(actual / expected - 1).max(), maximum=1e-6
        )
    elif name in SELECTORS:
        runner.check_range(
            "Spearman correlation", pd.Series(actual).corr(pd.Series(expected), "spearman"), 0.85
        )
    elif name == "kmeans":
        runner.check_range(
            "inertia above the peer's", float(np.mean(actual / expected)) - 1, maximum=0.01
        )
    elif name == "gmm":
        gain = float(np.mean((actual - expected) / np.abs(expected)))
        runner.check_range("log-likelihood above the peer's", gain, minimum=-0.01)
    else:
        # HDBSCAN breaks ties by row order, as do the peers.
        pairs = zip(actual, np.atleast_2d(expected), strict=True)
        minimum = min(adjusted_rand_score(a, b) for a, b in pairs)
        runner.check_range("minimum adjusted Rand index", minimum, 1 if name == "ward" else 0.9)


def time_peers(
    runner: BenchmarkRunner, name: str, timeout: float = 0, **data: object
) -> list[Measurement]:
    return [runner.time_peer(peer, name, timeout, **data) for peer in PEERS[name]]


def time_silhouettes(
    runner: BenchmarkRunner, table: Path, x: FloatArray, cluster: object
) -> tuple[Measurement, Measurement, FloatArray]:
    """The peer scores only the last labeling; its time is extrapolated to all."""
    total = runner.time_pipeline(
        table, cluster=cluster, metrics="silhouette", output={"labels": "all"}
    )
    measurement = runner.get_stage_time(total, "metrics")
    labels = read_labelings(runner)
    measurement.output = runner.read_result("scores.csv")["silhouette"].to_numpy()[-1:]
    peer = runner.time_peer("scikit-learn", "silhouette", x=x, labels=labels[-1:])
    return measurement, peer.scale_time(len(labels)), labels
