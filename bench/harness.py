"""Times iolens and its peers (other implementations), and prints the comparison."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]

BENCH_DIRECTORY = Path(__file__).resolve().parent
IOLENS = BENCH_DIRECTORY.parent / "build/bin/iolens"
INTELEX_ENVIRONMENT_PEERS = ("intelex", "hdbscan", "fast_hdbscan")
TIMEOUT_STATUS = 128 + signal.SIGALRM


@dataclass
class Measurement:
    """If `timed_out`, `seconds` is a lower bound and `output` is None."""

    name: str
    seconds: float
    peak_mb: float
    output: Any = None
    timed_out: bool = False

    def scale_time(self, count: float) -> "Measurement":
        return Measurement(
            self.name, self.seconds * count, self.peak_mb, self.output, self.timed_out
        )


def select_fastest(peers: Sequence[Measurement]) -> Measurement:
    return min(peers, key=lambda peer: (peer.timed_out, peer.seconds))


class BenchmarkRunner:
    def __init__(self, temp_directory: Path, intelex: Path) -> None:
        self.temp_directory = temp_directory
        self.intelex = intelex
        self.output_directory = temp_directory / "result"
        self.failure_count = 0

    def time_command(self, name: str, argv: Sequence[str | Path]) -> Measurement:
        """`peak_mb` is the peak resident size of the largest process."""
        peak_path, stderr_path = self.temp_directory / "peak", self.temp_directory / "errors"
        timer: list[str | Path] = ["/usr/bin/time", "-qf%M", "-o", peak_path]
        start = time.perf_counter()
        with stderr_path.open("wb") as file:
            child = subprocess.Popen(
                [*timer, *argv], stdout=subprocess.DEVNULL, stderr=file, start_new_session=True
            )
        try:
            status = child.wait()
            seconds = time.perf_counter() - start
        finally:
            with suppress(ProcessLookupError):  # Workers outlive a timed-out peer.
                os.killpg(child.pid, signal.SIGKILL)
        if status not in (0, TIMEOUT_STATUS):
            message = stderr_path.read_text(errors="replace")
            sys.exit(f"{name} failed with exit status {status}:\n{message}")
        return Measurement(
            name, seconds, int(peak_path.read_text()) * 1024 / 1e6, timed_out=status != 0
        )

    def time_best_of(self, name: str, argv: Sequence[str | Path], count: int = 5) -> Measurement:
        return select_fastest([self.time_command(name, argv) for _ in range(count)])

    def time_peer(self, name: str, task: str, timeout: float = 0, **data: Any) -> Measurement:
        input_path = self.temp_directory / "input.npz"
        output_path = self.temp_directory / "output.npz"
        np.savez(input_path, timeout=timeout, **data)
        python = self.intelex if name in INTELEX_ENVIRONMENT_PEERS else Path(sys.executable)
        measurement = self.time_command(
            name, [python, BENCH_DIRECTORY / "peers.py", name, task, input_path, output_path]
        )
        if measurement.timed_out:
            return Measurement(name, timeout, measurement.peak_mb, timed_out=True)
        stored = np.load(output_path)
        return Measurement(name, float(stored["seconds"]), measurement.peak_mb, stored["output"])

    def time_pipeline(self, table: Path, **pipeline_keys: Any) -> Measurement:
        """Times `iolens run` on `table` with a pipeline made of `pipeline_keys`."""
        pipeline = self.temp_directory / "pipeline.yaml"
        pipeline.write_text(json.dumps({"ingest": "csv", **pipeline_keys}))
        return self.time_command(
            "iolens", [IOLENS, "run", pipeline, table, "-o", self.output_directory]
        )

    def read_result(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.output_directory / name, float_precision="round_trip")

    def get_stage_time(self, total: Measurement, *steps: str) -> Measurement:
        """Returns the last run's time in the stages or plugins named by `steps`."""
        timings = self.read_result("timings.csv")
        rows = timings[timings["stage"].isin(steps) | timings["plugin"].isin(steps)]
        return Measurement(total.name, float(rows["seconds"].sum()), total.peak_mb)

    def save_matrix(self, x: FloatArray, **extra_columns: FloatArray) -> Path:
        path = self.temp_directory / "matrix.csv"
        pd.DataFrame(x).add_prefix("f").assign(**extra_columns).to_csv(path, index=False)
        return path

    def print_heading(self, title: str) -> None:
        columns = f"{'iolens s':>9}{'MB':>6}{'peer s':>10}{'MB':>6}{'ratio':>9}  goal"
        print(f"\n{title:<44}{columns}", flush=True)

    def print_row(
        self,
        label: str,
        measurement: Measurement,
        peer: Measurement | None = None,
        target_speedup: float = 3,
    ) -> None:
        line = f"  {label:<42}{measurement.seconds:9.3f}{measurement.peak_mb:6.0f}"
        if peer:
            ratio, bound_marker = peer.seconds / measurement.seconds, ">" if peer.timed_out else " "
            line += f"{bound_marker}{peer.seconds:9.3f}{peer.peak_mb:6.0f}{bound_marker}"
            line += f"{ratio:8.1f}{target_speedup:6g}"
            is_below_target = ratio < target_speedup and not peer.timed_out
            line += f"  {peer.name}{'  SHORT' if is_below_target else ''}"
        print(line, flush=True)

    def check_range(
        self, description: str, value: float, minimum: float = -np.inf, maximum: float = np.inf
    ) -> None:
        is_in_range = bool(minimum <= value <= maximum)
        self.failure_count += not is_in_range
        print(
            f"      {'agrees' if is_in_range else 'DIFFERS'}: {description} {value:.3g}", flush=True
        )
