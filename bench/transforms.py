"""Times the transforms beside scikit-learn, and checks that the outputs agree."""

import json

import numpy as np
from harness import BenchmarkRunner, FloatArray, Measurement, select_fastest
from wide import make_points

SHAPES = [(630000, 7), (62946, 100)]
CASES: dict[str, dict[str, dict[str, object]]] = {
    "pca": {"pca": {"components": 3}},
    "quantile_uniform": {"quantile": {"distribution": "uniform"}},
    "quantile_normal": {"quantile": {"distribution": "normal"}},
}
REPEAT_COUNT = 3
CLUSTERING = {"cluster": {"plugin": "kmeans", "k": 1, "starts": 1}, "metrics": "distortion"}


def read_exemplars(runner: BenchmarkRunner) -> FloatArray:
    model = json.loads((runner.output_directory / "model.json").read_text())["groups"][0]
    return np.array(model["exemplars"], dtype=np.float64).reshape(-1, len(model["features"]))


def check_outputs(runner: BenchmarkRunner, task: str, x: FloatArray) -> None:
    """A table this small is not subsampled, and the model keeps each of its rows."""
    runner.time_pipeline(runner.save_matrix(x), preprocess=[CASES[task]], **CLUSTERING)
    error = np.abs(
        read_exemplars(runner) - runner.time_peer("scikit-learn", task, x=x).output
    ).max()
    runner.check_range("largest error", error, maximum=1e-6)


def time_transform(runner: BenchmarkRunner, task: str) -> Measurement:
    """Includes the default step `missing` and the range checks."""
    table = runner.temp_directory / "matrix.csv"
    return runner.get_stage_time(
        runner.time_pipeline(table, preprocess=[CASES[task]], **CLUSTERING), "preprocess"
    )


def compare(runner: BenchmarkRunner) -> None:
    for row_count, column_count in SHAPES:
        runner.print_heading(f"Transforms, {row_count} x {column_count}")
        x, _ = make_points(row_count, row_count, column_count)
        runner.save_matrix(x)
        for task in CASES:
            actual = select_fastest([time_transform(runner, task) for _ in range(REPEAT_COUNT)])
            peer = select_fastest(
                [runner.time_peer("scikit-learn", task, x=x) for _ in range(REPEAT_COUNT)]
            )
            runner.print_row(task, actual, peer)
        for task in CASES:
            check_outputs(runner, task, x[:1500])
