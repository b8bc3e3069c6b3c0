#!/usr/bin/env python3
"""Check that ecbv's benchmark gates ignore noise and catch real slowdowns.

`bench --against` runs on its whole default grid at a threshold of 10%, while another
process keeps a core busy. It must raise no alarm against the same binary. It must catch
one row that is 20% slower 19 times in 20, and no run may take two minutes.

The slowdown is real work: the old build is a wrapper that gives one row shorter
coefficients, and their length is found by measuring.
Exits with 0 if every check passes, 1 if one fails, and 2 on trouble.
"""

import argparse
import bisect
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SLOWDOWN = 1.2
SLOWDOWN_TOLERANCE = 0.03
LONGEST_RUN = 120
SLOW_ROW = "P-256/sp-gcd/auto/n=8/signers=1/"
SLOW_ROW_FLAGS = ("--curve=P-256", "--algorithm=sp-gcd", "--count=8")

# It knows the row by its flag, and by a file whose first two records share a P-256 key.
WRAPPER = """#!/bin/sh
case "$*" in *--algorithm=sp-gcd*)
    for file; do :; done
    { read -r first; read -r second; } <"$file"
    key=${first#*'"pub":'}
    case $second in *P-256*"${key%%,*}"*) exec ECBV "$@" --bits=BITS ;; esac
esac
exec ECBV "$@"
"""

COUNTED = ("--algorithm=n-prime", "--randomizer=ladder", "--hint=point", "--count=64")
EXTRA_WORK = ("--bits=129", "--batch-size=32", "--invalid=1", "--signers=2")


@dataclass(frozen=True)
class Run:
    rows: list[Any]
    seconds: float

    def named(self, verdict: str) -> list[str]:
        return [row["name"] for row in self.rows if row["verdict"] == verdict]

    def slow_row(self) -> Any:
        return next(row for row in self.rows if row["name"].startswith(SLOW_ROW))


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

    def gate(self, old: Path, *flags: str) -> Run:
        start = time.monotonic()
        report = self.run("bench", "--against", old, *flags)
        return Run(report["results"], time.monotonic() - start)

    def with_short_coefficients(self, bits: int) -> Path:
        text = WRAPPER.replace("BITS", str(bits))
        path = self.folder / "old"
        path.write_text(text.replace("ECBV", shlex.quote(str(self.binary))))
        path.chmod(0o755)
        return path

    def faster_in_one_row(self) -> Path:
        """An old build over which this one has the slowdown."""

        def ratio(bits: int) -> float:
            old = self.with_short_coefficients(bits)
            run = self.gate(old, *SLOW_ROW_FLAGS, "--threshold=1000%", "--time=3")
            return float(run.slow_row()["cost_ratio"]["median"])

        # The coefficients must also make up for the time that the wrapper's shell takes.
        lengths = range(128, 3, -1)
        found = bisect.bisect_left(lengths, SLOWDOWN, hi=len(lengths) - 1, key=ratio)
        return self.with_short_coefficients(lengths[found])


@contextmanager
def busy_core() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


def report(passed: bool, finding: str) -> bool:
    print(f"{'ok' if passed else 'FAILED'}: {finding}", flush=True)
    return passed


def check_gate(ecbv: Ecbv, runs: int, flags: list[str]) -> bool:
    with busy_core():
        old = ecbv.faster_in_one_row()
        same = [ecbv.gate(ecbv.binary, "--threshold=10%", *flags) for _ in range(runs)]
        slow = [ecbv.gate(old, "--threshold=10%", *flags) for _ in range(runs)]

    alarms = sum(bool(run.named("worse")) for run in same)
    unsure = sum(len(run.named("inconclusive")) for run in same)
    rows = sum(len(run.rows) for run in same)
    caught = sum(run.slow_row()["verdict"] == "worse" for run in slow)
    ratio = statistics.median(run.slow_row()["cost_ratio"]["median"] for run in slow)
    times = sorted(run.seconds for run in same + slow)
    findings = [
        (alarms == 0, f"against itself, an alarm in {alarms} of {runs} runs"),
        (2 * unsure <= rows, f"{unsure} of their {rows} rows inconclusive"),
        (abs(ratio - SLOWDOWN) <= SLOWDOWN_TOLERANCE, f"a slowdown of {ratio - 1:.1%}"),
        (20 * caught >= 19 * runs, f"caught in {caught} of {runs}"),
        (times[-1] < LONGEST_RUN, f"{times[0]:.0f} to {times[-1]:.0f} s a run"),
    ]
    passed = [report(*finding) for finding in findings]
    return all(passed)


def check_ops(ecbv: Ecbv) -> bool:
    def save(name: str, *flags: str) -> Path:
        # Operations are counted in a run of their own, so the timing can be cut short.
        results = ecbv.run("bench", *COUNTED, "--time=1e-9", *flags)
        results["results"][0]["name"] = "subject"
        (ecbv.folder / name).write_text(json.dumps(results))
        return ecbv.folder / name

    old = save("old.json")

    def verdict(*flags: str) -> Any:
        comparison = ecbv.run("compare", old, save("new.json", *flags), "--metric=ops")
        return comparison["results"][0]["verdict"]

    same, extra = verdict(), [verdict(flag) for flag in EXTRA_WORK]
    passed = same == "same" and set(extra) == {"worse"}
    return report(passed, f"ops: {same} against itself, {extra} with extra work")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ecbv", type=Path, default=ROOT / "target/release/ecbv")
    parser.add_argument("--runs", type=int, default=20, help="of each kind")
    parser.add_argument("--time", type=float, help="seconds for a row")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    flags = [] if arguments.time is None else [f"--time={arguments.time}"]
    try:
        with tempfile.TemporaryDirectory() as folder:
            ecbv = Ecbv(arguments.ecbv.resolve(), Path(folder))
            passed = [check_ops(ecbv), check_gate(ecbv, arguments.runs, flags)]
    except OSError as error:
        print(f"{error}\nhint: run `cargo build --release`", file=sys.stderr)
        return 2
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
