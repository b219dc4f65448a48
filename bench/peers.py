"""Runs one peer in a separate process: peers.py PEER TASK INPUT.npz OUTPUT.npz

Imports are local to each task, because the peers cannot all be installed in one environment.
"""

import signal
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

TaskData = dict[str, Any]


def run_mutual_info(data: TaskData) -> Any:
    from sklearn.feature_selection import mutual_info_regression

    return mutual_info_regression(data["x"], data["y"], random_state=0, n_jobs=-1)


def run_f_regression(data: TaskData) -> Any:
    from sklearn.feature_selection import f_regression

    return f_regression(data["x"], data["y"])[0]


def run_decision_tree(data: TaskData) -> Any:
    from sklearn.tree import DecisionTreeRegressor

    model = DecisionTreeRegressor(max_depth=10, random_state=0)
    return model.fit(data["x"], data["y"]).feature_importances_


def run_extra_trees(data: TaskData) -> Any:
    from sklearn.ensemble import ExtraTreesRegressor

    model = ExtraTreesRegressor(random_state=0, n_jobs=-1)
    return model.fit(data["x"], data["y"]).feature_importances_


def run_kmeans(data: TaskData) -> Any:
    from sklearn.cluster import KMeans

    return [KMeans(k, n_init=10, random_state=0).fit(data["x"]).inertia_ for k in data["k_values"]]


def run_gmm(data: TaskData) -> Any:
    from sklearn.mixture import GaussianMixture

    x = data["x"]
    return [GaussianMixture(k, random_state=0).fit(x).score(x) for k in data["k_values"]]


def run_ward(data: TaskData) -> Any:
    import fastcluster
    from scipy.cluster.hierarchy import fcluster

    tree = fastcluster.linkage_vector(np.ascontiguousarray(data["x"]), "ward")
    return [fcluster(tree, k, "maxclust") for k in data["k_values"]]


def run_hdbscan(data: TaskData) -> Any:
    """scikit-learn and iolens count a job among its own neighbours; the other two do not."""
    x = np.ascontiguousarray(data["x"])
    if data["peer"] == "fast_hdbscan":
        import fast_hdbscan

        return fast_hdbscan.HDBSCAN(min_cluster_size=15, min_samples=14).fit_predict(x)
    if data["peer"] == "hdbscan":
        import hdbscan

        model = hdbscan.HDBSCAN(15, 14, approx_min_span_tree=False, core_dist_n_jobs=-1)
        return model.fit_predict(x)
    from sklearn.cluster import HDBSCAN

    return HDBSCAN(15, n_jobs=-1, copy=True).fit_predict(x)


def run_silhouette(data: TaskData) -> Any:
    from sklearn.metrics import silhouette_score

    size = int(data["sample"]) if "sample" in data else None
    return [silhouette_score(data["x"], row, sample_size=size) for row in data["labels"]]


def run_davies_bouldin(data: TaskData) -> Any:
    from sklearn.metrics import davies_bouldin_score

    return [davies_bouldin_score(data["x"], row) for row in data["labels"]]


def run_pca(data: TaskData) -> Any:
    from sklearn.decomposition import PCA

    return PCA(3, random_state=0).fit_transform(data["x"])


def run_quantile_uniform(data: TaskData) -> Any:
    from sklearn.preprocessing import QuantileTransformer

    return QuantileTransformer(random_state=0).fit_transform(data["x"])


def run_quantile_normal(data: TaskData) -> Any:
    from sklearn.preprocessing import QuantileTransformer

    model = QuantileTransformer(output_distribution="normal", random_state=0)
    return model.fit_transform(data["x"])


def run_read_csv(data: TaskData) -> Any:
    import pandas as pd

    return pd.read_csv(str(data["path"])).shape


TASKS: dict[str, Callable[[TaskData], Any]] = {
    "mutual_info": run_mutual_info,
    "f_regression": run_f_regression,
    "decision_tree": run_decision_tree,
    "extra_trees": run_extra_trees,
    "kmeans": run_kmeans,
    "gmm": run_gmm,
    "ward": run_ward,
    "hdbscan": run_hdbscan,
    "silhouette": run_silhouette,
    "davies_bouldin": run_davies_bouldin,
    "pca": run_pca,
    "quantile_uniform": run_quantile_uniform,
    "quantile_normal": run_quantile_normal,
    "read_csv": run_read_csv,
}


def warm_up(task: Callable[[TaskData], Any], data: TaskData) -> None:
    """Excludes imports, JIT compilation and thread pool start-up from the measured time."""
    subset: TaskData = {name: data[name][:300] for name in ("x", "y") if name in data}
    task({**data, **subset, "k_values": [2], "labels": [np.arange(300) % 2]})


def main() -> None:
    peer, name, input_path, output_path = sys.argv[1:]
    warnings.simplefilter("ignore")
    if peer == "intelex":
        import sklearnex

        sklearnex.patch_sklearn(verbose=False)
    data = {"peer": peer, **np.load(input_path)}
    if "sparse" in data:
        from scipy.sparse import csr_matrix

        data["x"] = csr_matrix(data["x"])
    task = TASKS[name]
    warm_up(task, data)
    signal.setitimer(signal.ITIMER_REAL, float(data["timeout"]))
    start = time.perf_counter()
    output = task(data)
    np.savez(output_path, output=output, seconds=time.perf_counter() - start)


if __name__ == "__main__":
    main()
