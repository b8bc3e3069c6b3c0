#!/usr/bin/env python3
"""Time `ecbv audit` of `ecbv verify` by the wall clock, and print a Markdown table.

Exits with 0 if a default audit is under the target, 1 if it is not, and 2 on trouble.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_peers import ROOT, BenchError, positive, release_binary

TARGET_SECONDS = 10.0


def timed_audit(ecbv: Path, curve: str, *depth: str) -> float:
    """The seconds that one audit takes."""
    with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as scratch:
        flags = ["--curve", curve, "--out-dir", scratch, *depth]
        start = time.perf_counter()
        audit = subprocess.run(
            [str(ecbv), "audit", *flags, "--", str(ecbv), "verify", "{}"],
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
    if audit.returncode != 0:
        raise BenchError(f"the audit did not pass\n{audit.stdout}{audit.stderr}")
    return seconds


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--curve", default="P-256", help="the curve to audit (default: %(default)s)")
    add("--rounds", type=positive, default=5, help="audits (default: %(default)s)")
    add("--ecbv", type=Path, metavar="PATH", help="time this binary; build nothing")
    return parser.parse_args()


def main() -> int:
    args = parse_args()
    try:
        ecbv = args.ecbv or release_binary(ROOT, "ecbv", build=True)
        quick, usual = (
            statistics.median(
                timed_audit(ecbv.resolve(), args.curve, *depth)
                for _ in range(args.rounds)
            )
            for depth in (["--quick"], [])
        )
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"bench_audit: {error}", file=sys.stderr)
        return 2
    print(f"| Audit on {args.curve} | Seconds | Target |\n| --- | ---: | ---: |")
    print(f"| `--quick` | {quick:.1f} | |")
    print(f"| By default | {usual:.1f} | {TARGET_SECONDS:g} |")
    return 0 if usual < TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
