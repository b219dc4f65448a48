"""Benchmarks iolens against its peers on all cores. Exits with 1 if their outputs differ."""

import argparse
import sys
import tempfile
from pathlib import Path

import first_paper
import ingest
import second_paper
import transforms
import wide
from harness import BENCH_DIRECTORY, BenchmarkRunner

PARTS = ("ingest", "first", "first-log", "second", "methods", "transforms", "commands")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    default_table = BENCH_DIRECTORY.parent.parent / "shared/tables/cori-jobs.csv.gz"
    add(
        "--table",
        type=Path,
        default=default_table,
        help="CSV of counters, with the target throughput",
    )
    add("--logs", type=Path, action="append", default=[], help="another directory of 3.x logs")
    add(
        "--peer-limit",
        type=float,
        default=10,
        dest="peer_timeout",
        metavar="SECONDS",
        help="timeout for a peer in 'methods'; 0 disables the peers",
    )
    add("--intelex", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    arguments.parts = arguments.parts or PARTS
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown PART '{unknown.pop()}'; expected one of {', '.join(PARTS)}")
    if {"first", "first-log", "commands"} & set(arguments.parts) and not arguments.table.exists():
        parser.error(f"--table '{arguments.table}' does not exist")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as temp_directory:
        runner = BenchmarkRunner(Path(temp_directory), arguments.intelex)
        for part in arguments.parts:
            if part == "ingest":
                for directory in [BENCH_DIRECTORY.parent / "examples/logs", *arguments.logs]:
                    ingest.compare(runner, directory)
            elif part.startswith("first"):
                table = first_paper.resample_table(
                    arguments.table, 62946, Path(temp_directory, "paper.csv")
                )
                first_paper.compare(runner, table, use_log=part == "first-log")
            elif part == "second":
                second_paper.compare(runner)
            elif part == "transforms":
                transforms.compare(runner)
            elif part == "methods":
                wide.compare_methods(runner, arguments.peer_timeout)
                wide.time_worst_case_shapes(runner)
            else:
                wide.time_commands(runner, arguments.table)
    return 1 if runner.failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
