#!/usr/bin/env python3
"""Time a default `ecbv audit` of `ecbv verify`, by the wall clock.

Exits with 0 if the median is under the target, 1 if it is not, and 2 on trouble.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_peers import ROOT, BenchError, cpu_model, positive, release_binary

TARGET_SECONDS = 10.0


def timed_audit(ecbv: Path, curve: str) -> tuple[float, int]:
    """The seconds that one audit takes, and the number of attacks that it runs."""
    with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as scratch:
        flags = ["--curve", curve, "--format", "json", "--out-dir", scratch]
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
    return seconds, len(json.loads(audit.stdout)["passed"])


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
        audits = [timed_audit(ecbv.resolve(), args.curve) for _ in range(args.rounds)]
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"bench_audit: {error}", file=sys.stderr)
        return 2
    times = [seconds for seconds, _ in audits]
    median = statistics.median(times)
    print(
        f"{args.curve}, {audits[0][1]} attacks: {median:.2f} s "
        f"({min(times):.2f} to {max(times):.2f} in {args.rounds} audits; "
        f"target {TARGET_SECONDS:g}) on {cpu_model()}"
    )
    return 0 if median < TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
