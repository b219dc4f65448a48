"""The first paper's comparison, and each of its methods, on a table of the paper's size."""

from pathlib import Path

import numpy as np
import pandas as pd
from harness import (
    BENCH_DIRECTORY,
    IOLENS,
    BenchmarkRunner,
    FloatArray,
    Measurement,
    select_fastest,
)
from methods import (
    CLUSTERERS,
    SELECTORS,
    check_agreement,
    compute_tie_shared_importances,
    time_clusterer,
    time_peers,
    time_selector,
    time_silhouettes,
)

TARGET = "throughput"
K_VALUES = range(3, 21)
FEATURE_SET_COUNT = 5
LOG_STEPS = "preprocess=[clamp_negative, log, drop_constant, drop_correlated, scale]"
TOTAL_LABELS = ("the whole command", "the same; the peer samples 10,000 rows")
TARGET_SPEEDUPS = {"mutual_info": 5, "decision_tree": 5, "extra_trees": 5, "gmm": 10, "ward": 20}


def resample_table(table: Path, row_count: int, destination: Path) -> Path:
    """Draws rows with replacement. Half get noise on every counter, and all on the target."""
    random = np.random.default_rng(1)
    source = pd.read_csv(table)
    resampled = source.iloc[random.integers(len(source), size=row_count)].reset_index(drop=True)
    target = resampled.pop(TARGET) * np.exp(random.normal(0, 0.1, row_count))
    noise = np.exp(random.normal(0, 0.1, resampled.shape))
    noise[random.permutation(row_count)[: row_count // 2]] = 1
    jobs = (resampled * noise).round().astype("int64").assign(**{TARGET: target})
    jobs.to_csv(destination, index=False)
    return destination


def preprocess_table(table: Path, use_log: bool) -> tuple[pd.DataFrame, FloatArray]:
    """Applies the preprocessing of comparison.yaml with pandas."""
    frame = pd.read_csv(table, float_precision="round_trip").astype(float).clip(lower=0)
    target = frame.pop(TARGET).to_numpy(np.float64)
    if use_log:
        frame = frame.apply(np.log1p)
    frame = frame.loc[:, frame.nunique() > 1]
    correlation = frame.corr().abs()
    kept: list[str] = []
    for name in frame.columns:
        if not (correlation[name][kept] > 0.8).any():
            kept.append(name)
    return ((frame - frame.min()) / (frame.max() - frame.min()))[kept], target


def run_comparison(runner: BenchmarkRunner, table: Path, use_log: bool) -> Measurement:
    argv: list[str | Path] = [
        IOLENS,
        "run",
        BENCH_DIRECTORY / "comparison.yaml",
        table,
        "-o",
        runner.output_directory,
    ]
    return runner.time_command("iolens", argv + (["--set", LOG_STEPS] if use_log else []))


def compare_selectors(runner: BenchmarkRunner, x: FloatArray, y: FloatArray) -> float:
    """Returns scikit-learn's time."""
    table, seconds = runner.save_matrix(x, y=y), 0.0
    for name in SELECTORS:
        measurement, peers = time_selector(runner, name, table), time_peers(runner, name, x=x, y=y)
        runner.print_row(name, measurement, select_fastest(peers), TARGET_SPEEDUPS.get(name, 3))
        is_tree = name == "decision_tree"
        check_agreement(
            runner,
            name,
            measurement.output,
            compute_tie_shared_importances(x, y) if is_tree else peers[0].output,
        )
        seconds += peers[0].seconds
    return seconds


def compare_clusterers(runner: BenchmarkRunner, table: Path, x: FloatArray) -> float:
    """Returns the time of scikit-learn and fastcluster for the paper's three."""
    seconds = 0.0
    for name in CLUSTERERS:
        measurement = time_clusterer(runner, name, table, K_VALUES)
        peers = time_peers(runner, name, x=x, k_values=K_VALUES)
        runner.print_row(name, measurement, select_fastest(peers), TARGET_SPEEDUPS.get(name, 3))
        check_agreement(runner, name, measurement.output, peers[0].output)
        seconds += peers[0].seconds if name != "hdbscan" else 0
    return seconds


def compare_metrics(runner: BenchmarkRunner, table: Path, x: FloatArray) -> tuple[float, float]:
    """Returns the peer's time for 54 labelings: exact, and with silhouettes of 10,000 rows."""
    measurement, peer, labels = time_silhouettes(runner, table, x, ["kmeans", "gmm", "ward"])
    runner.print_row("silhouette, 54 labelings", measurement, peer, 500)
    check_agreement(runner, "silhouette", measurement.output, peer.output)
    single = runner.time_pipeline(
        table, cluster={"plugin": "ward", "k": K_VALUES[-1]}, metrics="silhouette"
    )
    runner.print_row(
        "silhouette, 1 labeling",
        runner.get_stage_time(single, "metrics"),
        peer.scale_time(1 / len(labels)),
        20,
    )
    total = runner.time_pipeline(table, cluster=["kmeans", "gmm", "ward"], metrics="davies_bouldin")
    bouldin = runner.time_peer("scikit-learn", "davies_bouldin", x=x, labels=labels)
    runner.print_row(
        "davies_bouldin, 54 labelings", runner.get_stage_time(total, "metrics"), bouldin
    )
    check_agreement(
        runner,
        "davies_bouldin",
        runner.read_result("scores.csv")["davies_bouldin"].to_numpy(),
        bouldin.output,
    )
    sampled = runner.time_peer("scikit-learn", "silhouette", x=x, labels=labels[::18], sample=10000)
    return peer.seconds + bouldin.seconds, sampled.seconds * 18 + bouldin.seconds


def compare(runner: BenchmarkRunner, table: Path, use_log: bool) -> None:
    """Peer times on mutual_info's 7 features are extrapolated to all five feature sets."""
    runner.print_heading(f"First paper, {'with' if use_log else 'without'} log")
    total = run_comparison(runner, table, use_log)
    ingest_time = runner.get_stage_time(total, "ingest")
    features = runner.read_result("features.csv")
    selected = set(features[features["selector"] == "mutual_info"]["feature"])
    runner.print_row(
        "reading the CSV", ingest_time, runner.time_peer("pandas", "read_csv", path=str(table)), 2
    )
    frame, y = preprocess_table(table, use_log)
    select_seconds = compare_selectors(runner, frame.to_numpy(np.float64), y)
    x = frame[[name for name in frame if name in selected]].to_numpy(np.float64)
    matrix = runner.save_matrix(x)
    fit_seconds = compare_clusterers(runner, matrix, x)
    for score_seconds, label, target_speedup in zip(
        compare_metrics(runner, matrix, x), TOTAL_LABELS, (400, 3), strict=True
    ):
        seconds = select_seconds + FEATURE_SET_COUNT * (fit_seconds + score_seconds)
        runner.print_row(
            label, total, Measurement("scikit-learn, fastcluster", seconds, np.nan), target_speedup
        )
