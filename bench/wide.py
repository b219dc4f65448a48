"""Benchmarks each method on varied matrix shapes, and whole commands at three sizes."""

from pathlib import Path

import numpy as np
from first_paper import resample_table, run_comparison
from harness import IOLENS, BenchmarkRunner, FloatArray, select_fastest
from methods import (
    CLUSTERERS,
    SELECTORS,
    time_clusterer,
    time_peers,
    time_selector,
    time_silhouettes,
)

ROW_COUNTS = (500, 62946, 630000)
DEFAULT_K_VALUES = (3, 10, 20)
# Rows, distinct rows, features, and k.
SHAPES = [
    (500, 500, 7, DEFAULT_K_VALUES),
    (62946, 62946, 2, DEFAULT_K_VALUES),
    (62946, 62946, 7, DEFAULT_K_VALUES),
    (62946, 62946, 30, DEFAULT_K_VALUES),
    (62946, 62946, 100, DEFAULT_K_VALUES),
    (62946, 600, 7, DEFAULT_K_VALUES),
    (62946, 62946, 7, (50, 100)),
    (630000, 630000, 2, DEFAULT_K_VALUES),
    (630000, 630000, 7, DEFAULT_K_VALUES),
]


def make_points(
    row_count: int, distinct_count: int, feature_count: int
) -> tuple[FloatArray, FloatArray]:
    """Returns 12 overlapping Gaussians of unequal size, and a target based on two features."""
    random = np.random.default_rng(2)
    component = random.choice(12, distinct_count, p=random.dirichlet(np.ones(12)))
    x = random.uniform(0, 1, (12, feature_count))[component] + random.normal(
        0, 0.1, (distinct_count, feature_count)
    )
    x = x[random.permutation(row_count) % distinct_count].round(7)
    return x, (3 * x[:, 0] + np.sin(6 * x[:, 1]) + random.normal(0, 0.3, row_count)).round(7)


def compare_methods(runner: BenchmarkRunner, peer_timeout: float) -> None:
    """A peer times out after at least `peer_timeout` seconds; 0 disables the peers."""
    for row_count, distinct_count, feature_count, k_values in SHAPES:
        runner.print_heading(
            f"{row_count} x {feature_count}, {distinct_count} distinct, k to {k_values[-1]}"
        )
        x, y = make_points(row_count, distinct_count, feature_count)
        selectors = SELECTORS if k_values == DEFAULT_K_VALUES else []
        table = runner.save_matrix(x, y=y)
        for name in selectors + CLUSTERERS:
            table = runner.save_matrix(x) if name == CLUSTERERS[0] else table
            measurement = (
                time_selector(runner, name, table)
                if name in SELECTORS
                else time_clusterer(runner, name, table, k_values)
            )
            timeout = peer_timeout and max(peer_timeout, 3 * measurement.seconds)
            runner.print_row(
                name,
                measurement,
                select_fastest(time_peers(runner, name, timeout, x=x, y=y, k_values=k_values))
                if timeout
                else None,
            )
        sweep = {"plugin": "kmeans", "k": list(k_values)}
        if peer_timeout and row_count == ROW_COUNTS[0]:
            runner.print_row("silhouette", *time_silhouettes(runner, table, x, sweep)[:2])
        else:
            runner.print_row(
                "silhouette",
                runner.get_stage_time(
                    runner.time_pipeline(table, cluster=sweep, metrics="silhouette"), "metrics"
                ),
            )


def time_worst_case_shapes(runner: BenchmarkRunner) -> None:
    """These shapes make a naive nearest-neighbour search quadratic or cubic."""
    runner.print_heading("Worst-case shapes")
    positions = np.arange(200000.0)
    shapes = {
        "a chain of 200,000 widening gaps": positions[:, None] ** 2,
        "a lattice of 200,000": np.column_stack(np.divmod(positions, 447)),
        "a hub with 1,500 spokes": np.eye(1501, 1500),
    }
    for shape, x in shapes.items():
        for name in "ward", "hdbscan":
            runner.print_row(
                f"{name}, {shape}",
                time_clusterer(runner, name, runner.save_matrix(x), DEFAULT_K_VALUES),
            )


def time_commands(runner: BenchmarkRunner, source: Path) -> None:
    for row_count in ROW_COUNTS:
        runner.print_heading(f"Whole commands, {row_count} jobs")
        table = resample_table(source, row_count, runner.temp_directory / "jobs.csv")
        commands: dict[str, list[str | Path]] = {
            "ingest csv": ["ingest", "csv", table],
            "run characterize": ["run", "characterize", table, "-o", runner.output_directory],
            "assign": [
                "assign",
                runner.output_directory,
                table,
                "-o",
                runner.temp_directory / "assigned",
            ],
        }
        for name, argv in commands.items():
            runner.print_row(name, runner.time_command("iolens", [IOLENS, *argv]))
        runner.print_row(
            "run the first paper's comparison", run_comparison(runner, table, use_log=False)
        )
