"""Measures time and peak memory on a year of generated logs, and on two very large ones.

Logs missing from DIRECTORY are generated first and kept: about 6 GB for a million logs.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

BUILD_DIRECTORY = Path(__file__).resolve().parent.parent / "build"


def measure_command(label: str, command: Sequence[str | Path]) -> float:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"{label}: failed with exit status {os.waitstatus_to_exitcode(status)}")
    cpu = usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss * 1024 / 1e6
    print(f"{label:<44}{seconds:8.1f} s{cpu:8.1f} s CPU{megabytes:7.0f} MB", flush=True)
    return seconds


def generate_if_missing(build_directory: Path, kind: str, path: Path, *numbers: int) -> Path:
    if not path.exists():
        temp_path = path.with_name(path.name + ".part")
        subprocess.run(
            [build_directory / "bench/generate_logs", kind, temp_path, *map(str, numbers)],
            check=True,
        )
        temp_path.rename(path)
    return path


def check_with_parser(logs: Path, parser: str) -> None:
    sample = sorted(logs.rglob("*.darshan"))[:500]
    for log in sample:
        subprocess.run([parser, "--all", log], stdout=subprocess.DEVNULL, check=True)
    print(f"darshan-parser accepts {len(sample)} of {len(sample)} logs")


def measure_year(
    build_directory: Path, directory: Path, temp_directory: Path, log_count: int
) -> float:
    iolens = build_directory / "bin/iolens"
    logs = generate_if_missing(build_directory, "year", directory / str(log_count), log_count)
    added = generate_if_missing(
        build_directory, "year", directory / f"{log_count}-added", log_count // 100, log_count
    )
    store = temp_directory / f"{log_count}.sqlite"
    listing: list[str | Path] = ["find", logs, added, "-type", "f", "-printf", "%s %T@ %p\n"]
    ingest: list[str | Path] = [iolens, "ingest", "darshan_counters", "--strict", "-o", store]
    run: list[str | Path] = [
        iolens,
        "run",
        "characterize",
        "--strict",
        "-o",
        temp_directory / "result",
    ]
    print(f"{log_count:,} logs")
    seconds = measure_command("  characterize from the logs", [*run, logs])
    expected = (temp_directory / "result/assignments.csv").rename(temp_directory / "expected.csv")
    measure_command("  ingest into a new store", [*ingest, logs])
    measure_command("  characterize from the store", [*run, store])
    subprocess.run(["cmp", expected, temp_directory / "result/assignments.csv"], check=True)
    measure_command("  list the files with size and time (find)", listing)
    measure_command("  update with 1% more", [*ingest, logs, added])
    measure_command("  update with nothing new", [*ingest, logs, added])
    print(f"  the store has {store.stat().st_size / 1e6:.0f} MB")
    return seconds


def measure_large_logs(build_directory: Path, directory: Path) -> None:
    wide = generate_if_missing(build_directory, "wide", directory / "wide.darshan", 100_000)
    trace = generate_if_missing(build_directory, "trace", directory / "trace.darshan", 4096)
    for title, log in ("100,000 ranks, a million records", wide), ("4 GiB of trace", trace):
        print(title)
        for plugin, option in (
            ("darshan_counters", "behaviour=true"),
            ("darshan_phases", "times=bursts"),
        ):
            command: list[str | Path] = [build_directory / "bin/iolens", "ingest", plugin, log]
            measure_command(f"  {plugin}, {option}", [*command, "--set", option])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument(
        "--logs", type=int, default=1_000_000, help="log count; a tenth is also run"
    )
    parser.add_argument("--build", type=Path, default=BUILD_DIRECTORY)
    options = parser.parse_args()
    build_directory, directory, log_count = options.build, options.directory, options.logs
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=directory) as temp_directory:
        small, large = (
            measure_year(build_directory, directory, Path(temp_directory), n)
            for n in (log_count // 10, log_count)
        )
    print(f"ten times the logs take {large / small:.1f} times as long")
    measure_large_logs(build_directory, directory)
    if reference := shutil.which("darshan-parser"):
        check_with_parser(directory / f"{log_count}-added", reference)
    else:
        print("darshan-parser is not on PATH, so the logs were not checked")


if __name__ == "__main__":
    main()
