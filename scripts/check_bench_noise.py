#!/usr/bin/env python3
"""Check that `ecbv compare` ignores this machine's noise and catches real slowdowns.

The slowdown is real work: longer coefficients, and so a longer ladder for each
signature. Only the row's name is edited, so that `compare` can match it.
Exits with 0 if every check passes, 1 if one fails, and 2 on trouble.
"""

import argparse
import bisect
import json
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WORKLOAD = ("--algorithm=n-prime", "--randomizer=ladder", "--hint=point", "--count=64")
BITS = 128
TRIALS = 20
SLOWDOWN = 1.25
EXTRA_WORK = ("--bits=129", "--batch-size=32", "--invalid=1", "--signers=2")
# Operations are counted in a run of their own, so the timing can be cut short.
NO_TIME = "--time=1e-9"


@dataclass(frozen=True)
class Ecbv:
    binary: Path
    folder: Path

    def run(self, *arguments: str | Path) -> Any:
        """The JSON that a command prints."""
        command = [self.binary, *arguments, "--format=json"]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
        if not ended.stdout:
            raise OSError(ended.stderr.strip())
        return json.loads(ended.stdout)

    def bench(self, *flags: str) -> Any:
        results = self.run("bench", *WORKLOAD, *flags)
        results["results"][0]["name"] = "subject"
        return results

    def compare(self, old: Any, new: Any, *flags: str) -> Any:
        """The judged row."""
        paths = self.folder / "old.json", self.folder / "new.json"
        for path, results in zip(paths, (old, new), strict=True):
            path.write_text(json.dumps(results))
        return self.run("compare", *paths, *flags)["results"][0]


def slower_bits(ecbv: Ecbv) -> int:
    """The least soundness that takes SLOWDOWN times as many field products."""

    def products(bits: int) -> int:
        ops = ecbv.bench(NO_TIME, f"--bits={bits}")["results"][0]["ops"]
        return int(ops["mul"] + ops["square"])

    choices = range(BITS, 200)
    return choices[bisect.bisect_left(choices, SLOWDOWN * products(BITS), key=products)]


def report(title: str, rows: list[Any], passed: bool) -> bool:
    verdicts = Counter(row["verdict"] for row in rows)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.items())
    ratios = [row["cost_ratio"]["median"] for row in rows]
    spread = f"{min(ratios):.3f} to {max(ratios):.3f}"
    print(f"{'ok' if passed else 'FAILED'}: {title}: {tally}")
    print(f"    cost ratios {spread}, median {statistics.median(ratios):.3f}")
    return passed


def count(rows: list[Any], *verdicts: str) -> int:
    return sum(row["verdict"] in verdicts for row in rows)


def check_speedup(ecbv: Ecbv, seconds: float) -> bool:
    time, bits = f"--time={seconds}", slower_bits(ecbv)
    same, slow = [], []
    for _ in range(TRIALS):
        old = ecbv.bench(time)
        same.append(ecbv.compare(old, ecbv.bench(time), "--threshold=10%"))
        slower = ecbv.bench(time, f"--bits={bits}")
        slow.append(ecbv.compare(old, slower, "--threshold=10%"))
    # With a single row, an inconclusive one fails the gate too.
    quiet = report("against itself", same, count(same, "worse", "inconclusive") == 0)
    caught = report(f"with --bits={bits}", slow, count(slow, "worse") >= TRIALS - 1)
    return quiet and caught


def check_ops(ecbv: Ecbv) -> bool:
    old = ecbv.bench(NO_TIME)

    def judge(*flags: str) -> Any:
        return ecbv.compare(old, ecbv.bench(NO_TIME, *flags), "--metric=ops")

    same, extra = [judge()], [judge(flag) for flag in EXTRA_WORK]
    quiet = report("ops against itself", same, count(same, "same") == 1)
    caught = report("ops with extra work", extra, count(extra, "worse") == len(extra))
    return quiet and caught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ecbv", type=Path, default=ROOT / "target/release/ecbv")
    parser.add_argument("--time", type=float, default=0.7, help="seconds for a run")
    arguments = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as folder:
            ecbv = Ecbv(arguments.ecbv.resolve(), Path(folder))
            passed = [check_ops(ecbv), check_speedup(ecbv, arguments.time)]
    except OSError as error:
        print(f"{error}\nhint: run `cargo build --release`", file=sys.stderr)
        return 2
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
