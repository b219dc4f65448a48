"""Writes tests/data/jobs.csv, a synthetic job table, and scikit-learn 1.9's results for it.

Usage: python scripts/reference_methods.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_selection import f_regression, mutual_info_regression
from sklearn.metrics import (
    adjusted_mutual_info_score,
    adjusted_rand_score,
    calinski_harabasz_score,
    davies_bouldin_score,
    silhouette_score,
)
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import minmax_scale
from sklearn.tree import DecisionTreeRegressor

DATA = Path(__file__).resolve().parent.parent / "tests/data"
K_VALUES = range(3, 13)
SEEDS = range(20)


def generate_jobs() -> pd.DataFrame:
    """Generates counters with realistic structure: clusters, heavy tails, ties, duplicate rows."""
    random = np.random.default_rng(7)
    cluster = random.integers(6, size=700)
    sizes = random.uniform(4, 12, (6, 5))[cluster] + random.normal(0, 0.5, (700, 5))
    jobs = pd.DataFrame(
        np.exp(sizes).round(), columns=["bytes", "reads", "writes", "opens", "seeks"]
    )
    jobs["ranks"] = 2 ** random.integers(0, 4, 700)
    jobs["stripes"] = random.choice([1, 8], 700, p=[0.8, 0.2])
    jobs["idle"] = random.uniform(0, 100, 700).round()
    jobs = pd.concat([jobs, jobs.sample(300, replace=True, random_state=1)]).astype("int64")
    rate = 3 * np.log(jobs["bytes"]) + jobs["ranks"] + np.sin(np.log(jobs["opens"]))
    return jobs.assign(rate=(rate + random.normal(0, 0.5, len(jobs))).round(4))


def main() -> None:
    jobs = generate_jobs()
    jobs.to_csv(DATA / "jobs.csv", index=False)
    y = jobs.pop("rate").to_numpy()
    x = minmax_scale(np.log1p(jobs.to_numpy(float)))

    trees = [DecisionTreeRegressor(max_depth=10, random_state=s).fit(x, y) for s in SEEDS]
    features = {
        "feature": jobs.columns,
        "f_regression": f_regression(x, y)[0],
        "mutual_info": np.mean([mutual_info_regression(x, y, random_state=s) for s in SEEDS], 0),
        "decision_tree": np.mean([tree.feature_importances_ for tree in trees], 0),
        "extra_trees": ExtraTreesRegressor(2000, random_state=0).fit(x, y).feature_importances_,
    }
    pd.DataFrame(features).to_csv(DATA / "jobs-features.csv", index=False)

    ward = {f"k{k}": AgglomerativeClustering(k).fit_predict(x) for k in K_VALUES}
    pd.DataFrame(ward).to_csv(DATA / "jobs-ward.csv", index=False)
    # For these sizes, scikit-learn's result does not depend on the order of the rows.
    hdbscan = {f"size{n}": HDBSCAN(n, copy=True).fit_predict(x) for n in (15, 40)}
    hdbscan["size8_of_1"] = HDBSCAN(8, min_samples=1, copy=True).fit_predict(x)
    pd.DataFrame(hdbscan).to_csv(DATA / "jobs-hdbscan.csv", index=False)
    runs = [
        {
            "k": k,
            "ward_silhouette": silhouette_score(x, ward[f"k{k}"]),
            "ward_davies_bouldin": davies_bouldin_score(x, ward[f"k{k}"]),
            "ward_calinski_harabasz": calinski_harabasz_score(x, ward[f"k{k}"]),
            "ward_adjusted_rand": adjusted_rand_score(jobs["ranks"], ward[f"k{k}"]),
            "ward_adjusted_mutual_info": adjusted_mutual_info_score(jobs["ranks"], ward[f"k{k}"]),
            "kmeans": np.mean(
                [KMeans(k, n_init=10, random_state=s).fit(x).inertia_ for s in SEEDS]
            ),
            "gmm": np.mean([GaussianMixture(k, random_state=s).fit(x).score(x) for s in SEEDS]),
            "gmm_of_one": GaussianMixture(1).fit(x).score(x),
        }
        for k in K_VALUES
    ]
    pd.DataFrame(runs).to_csv(DATA / "jobs-runs.csv", index=False)


if __name__ == "__main__":
    main()
