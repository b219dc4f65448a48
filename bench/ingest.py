"""Benchmarks reading a directory of 3.x logs against darshan-parser, one process per CPU."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
from harness import IOLENS, BenchmarkRunner

PARSER = ["darshan-parser", "--total", "--perf", "--file", "--show-incomplete"]


def check_bytes(runner: BenchmarkRunner, table: Path) -> None:
    jobs = pd.read_csv(table).head(200)
    mismatch_count = 0
    for log, written_bytes in zip(jobs["log"], jobs["writeBytesPOSIX"], strict=True):
        text = subprocess.run([*PARSER, log], capture_output=True, check=True).stdout
        match = re.search(rb"^total_POSIX_BYTES_WRITTEN: (\d+)", text, re.MULTILINE)
        mismatch_count += written_bytes != (int(match[1]) if match else 0)
    runner.check_range("logs with different byte counts", mismatch_count, maximum=0)


def compare(runner: BenchmarkRunner, directory: Path) -> None:
    logs = list(directory.rglob("*.darshan"))
    runner.print_heading(
        f"{len(logs)} logs, {sum(log.stat().st_size for log in logs) / 1e6:.1f} MB"
    )
    listing, archive, table = (
        runner.temp_directory / name for name in ("list", "logs.tar", "jobs.csv")
    )
    listing.write_bytes(b"\0".join(map(bytes, logs)))
    xargs: list[str | Path] = ["xargs", "-0a", listing, "-n1", f"-P{len(os.sched_getaffinity(0))}"]
    peer = runner.time_best_of(PARSER[0], [*xargs, *PARSER]) if shutil.which(PARSER[0]) else None
    subprocess.run(["tar", "cf", archive, "-C", directory, "."], check=True)
    for plugin in "darshan_counters", "darshan_phases":
        for input_kind, path in ("directory", directory), ("tar", archive):
            measurement = runner.time_best_of("iolens", [IOLENS, "ingest", plugin, path])
            runner.print_row(f"{plugin}, {input_kind}", measurement, peer, 10)
    runner.time_command("iolens", [IOLENS, "ingest", "darshan_counters", directory, "-o", table])
    # iolens counts identical logs once, so a directory of copies would measure deduplication.
    runner.check_range("duplicate or skipped logs", len(logs) - len(pd.read_csv(table)), maximum=0)
    if peer:
        check_bytes(runner, table)
