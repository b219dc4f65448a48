"""Writes tests/data/recorded-* from darshan-parser's text for the example logs.

Usage: python scripts/reference_counters.py, with darshan-parser 3.5 on PATH.
"""

import csv
import gzip
import re
import subprocess
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CALLS = "(INDEP_|COLL_|SPLIT_|NB_)?"
# For each column: the counters that are summed, without their module's prefix.
SUMS = {
    "readBytes{}": "BYTES_READ",
    "writeBytes{}": "BYTES_WRITTEN",
    "ReadReq{}": CALLS + "READS",
    "WriteReq{}": CALLS + "WRITES",
    "OpenReq{}": CALLS + "OPENS",
    "readTime{}only": "F_READ_TIME",
    "writeTime{}only": "F_WRITE_TIME",
    "metaTime{}": "F_META_TIME",
}
POSIX_SUMS = {
    "SeekReq{}": "SEEKS",
    "StatReq{}": "STATS",
    "seqReadReq{}": "SEQ_READS",
    "seqWriteReq{}": "SEQ_WRITES",
    "consecReadReq{}": "CONSEC_READS",
    "consecWriteReq{}": "CONSEC_WRITES",
}
JOB_FIELDS = {
    "darshan log version": "version",
    "jobid": "jobID",
    "uid": "userID",
    "nprocs": "numProc",
    "start_time": "startTime",
    "run time": "runTime",
}


def sum_module_counters(module: str, section: str) -> dict[str, str]:
    sums: defaultdict[str, float] = defaultdict(float)
    files = set()
    patterns = SUMS | POSIX_SUMS if module == "POSIX" else SUMS
    for line in section.splitlines():
        if line.startswith("#") or "\t" not in line:
            continue
        _, _, file, counter, value = line.split("\t")[:5]
        files.add(file)
        for column, pattern in patterns.items():
            if re.fullmatch(f"{module}_{pattern}", counter):
                sums[column.format(module)] += max(0, float(value))
    sums[f"totalFile{module}"] = len(files)
    sums[f"slowestTime{module}"] = float(re.findall(r"agg_time_by_slowest: (\S+)", section)[0])
    return {column: f"{value:.15g}" for column, value in sums.items()}


def parse_log(log: Path) -> dict[str, str]:
    text = subprocess.check_output(["darshan-parser", "--base", "--perf", log], text=True)
    header, *parts = re.split(r"^# (\S+) module data$", text, flags=re.MULTILINE)
    fields = dict(re.findall(r"^# ([a-z_ ]+): (\S+)$", header, flags=re.MULTILINE))
    row = {"log": log.name} | {column: fields[field] for field, column in JOB_FIELDS.items()}
    for module, section in zip(parts[::2], parts[1::2], strict=True):
        if module in ("POSIX", "MPI-IO", "STDIO"):
            row |= sum_module_counters(module.replace("-", ""), section)
    return row


def save_text(log: Path) -> None:
    """Saves the parser's output without its explanatory comments."""
    text = subprocess.check_output(["darshan-parser", "--all", log], text=True)
    explanation = r"^#(  | ?\t| <|<| \*\*| --| \.\.| WARNING| description| \(|$).*\n"
    stripped = re.sub(explanation, "", text, flags=re.MULTILINE)
    compressed = gzip.compress(stripped.encode(), mtime=0)
    (ROOT / "tests/data/recorded-log.txt.gz").write_bytes(compressed)


def main() -> None:
    logs = sorted((ROOT / "examples/logs").rglob("*.darshan"))
    save_text(next(log for log in logs if "restart" in log.name))
    rows = [parse_log(log) for log in logs]
    columns = dict.fromkeys(column for row in rows for column in row)
    with (ROOT / "tests/data/recorded-counters.csv").open("w") as file:
        writer = csv.DictWriter(file, list(columns), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
