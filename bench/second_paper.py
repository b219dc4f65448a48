"""The second paper's sweep, on a synthetic table in which each job has 1 to 4 phases."""

import numpy as np
import pandas as pd
from harness import BenchmarkRunner, FloatArray, Measurement, select_fastest
from methods import check_agreement, read_labelings

K_VALUES = range(3, 21)


def make_table(job_count: int, phase_count: int) -> FloatArray:
    """Phases are drawn by Zipf's law."""
    random = np.random.default_rng(1)
    popularity = 1 / np.arange(1, phase_count + 1)
    table = np.zeros((job_count, phase_count))
    for row in table:
        job_phases = random.choice(
            phase_count, random.integers(1, 5), False, popularity / popularity.sum()
        )
        row[job_phases] = (100 * random.dirichlet(np.ones(len(job_phases)))).round(8)
    return table


def compare(runner: BenchmarkRunner) -> None:
    """Peer times exclude parsing; one silhouette is extrapolated to all 18."""
    runner.print_heading("Second paper, 30,000 jobs x 600 phases")
    x, path = make_table(30000, 600), runner.temp_directory / "phases.csv"
    pd.DataFrame(x).add_prefix("POSIX, READ, ").to_csv(path, index=False, float_format="%.12g")
    keys = {"cluster": "kmeans", "metrics": ["silhouette", "distortion"], "elbow": "distortion"}
    total = runner.time_pipeline(path, **keys)
    fit_time = runner.get_stage_time(total, "cluster")
    score_time = runner.get_stage_time(total, "silhouette")
    runner.time_pipeline(path, **keys, output={"labels": "all"})
    scores, labels = runner.read_result("scores.csv"), read_labelings(runner)[-1:]
    matrix_formats: list[dict[str, bool]] = [{"sparse": True}, {}]
    fits = [runner.time_peer("scikit-learn", "kmeans", 0, x=x, k_values=K_VALUES, sparse=True)]
    fits.append(runner.time_peer("intelex", "kmeans", fits[0].seconds, x=x, k_values=K_VALUES))
    fit = select_fastest(fits)
    runner.print_row("kmeans", fit_time, fit)
    check_agreement(runner, "kmeans", scores["objective"].to_numpy(), fit.output)
    score = select_fastest(
        [
            runner.time_peer("scikit-learn", "silhouette", 0, x=x, labels=labels, **matrix_format)
            for matrix_format in matrix_formats
        ]
    )
    runner.print_row("silhouette, 18 labelings", score_time, score.scale_time(len(K_VALUES)))
    check_agreement(runner, "silhouette", scores["silhouette"].to_numpy()[-1:], score.output)
    peer = Measurement("scikit-learn", fit.seconds + len(K_VALUES) * score.seconds, score.peak_mb)
    runner.print_row("the whole command", total, peer, 20)
