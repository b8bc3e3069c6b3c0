#!/usr/bin/env python3
"""Time the papers' algorithms against `--algorithm single`, for one signer.

Each figure is the median of interleaved ratios of CPU time, for a whole process on
one thread. With --sizes, the batch sizes around each default are timed instead, which
is how the default sizes are chosen.
Exits with 0 if every target is met, and 1 if one is missed.
"""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench_peers import ROOT, cpu_seconds, output_of


@dataclass(frozen=True)
class Row:
    curve: str
    algorithm: str
    randomizer: str
    sizes: Sequence[int]
    count: int
    hint: str = "none"
    target: float = 0
    paper: float = 0


# The papers' figures are from Karati (2014), Tables 4.2, 4.3, 5.13 and 5.14, and from
# Cheon and Lee (2015), Table 10.
HEADLINES = (
    Row("P-256", "sp-gcd", "none", (5, 6, 7), 8400, target=4, paper=6.15),
    Row("P-521", "sp-gcd", "none", (5, 6, 7), 3360, target=4, paper=6.96),
    Row("P-256", "sp-gcd", "seminumeric", (5, 6, 7), 8400, target=1.3, paper=2.11),
    Row("P-521", "sp-gcd", "seminumeric", (5, 6, 7), 3360, target=2.1, paper=3.45),
    Row("K-233", "n-prime", "sparse-tau", (1000,), 20000, "point", 7.49, 7.49),
)


def speedups(ecbv: Path, row: Row, rounds: int) -> dict[int, float]:
    """The speed-up at each of the row's batch sizes."""
    with tempfile.NamedTemporaryFile("w") as batch:
        shape = ("--curve", row.curve, "--count", str(row.count), "--hint", row.hint)
        batch.write(output_of(ecbv, "gen", "--seed", "1", *shape))
        batch.flush()
        verify = (str(ecbv), "verify", "--threads", "1", batch.name, "--algorithm")
        method = (row.algorithm, "--randomizer", row.randomizer, "--unsafe")
        ratios: dict[int, list[float]] = {size: [] for size in row.sizes}
        for _ in range(rounds):
            for size, own in ratios.items():
                single = cpu_seconds((*verify, "single"))
                own.append(
                    single / cpu_seconds((*verify, *method, f"--batch-size={size}"))
                )
    return {size: statistics.median(own) for size, own in ratios.items()}


def headlines(ecbv: Path, rounds: int) -> bool:
    print("| Curve | Algorithm | Randomizer | Batch | Speed-up | Target | Paper's |")
    print("| --- | --- | --- | ---: | ---: | ---: | ---: |")
    met = True
    for row in HEADLINES:
        size, best = max(speedups(ecbv, row, rounds).items(), key=lambda pair: pair[1])
        met &= best >= row.target
        names = f"{row.curve} | `{row.algorithm}` | `{row.randomizer}`"
        print(f"| {names} | {size} | {best:.2f} | {row.target} | {row.paper} |")
    return met


def sweep(ecbv: Path, curve: str, rounds: int) -> None:
    listing = json.loads(output_of(ecbv, "list", "algorithms", "--format", "json"))
    for item in listing["items"]:
        if limit := item["max_batch_size"]:
            default = item["default_batch_size"]
            sizes = range(max(1, default - 2), min(limit, default + 2) + 1)
            found = speedups(
                ecbv, Row(curve, item["name"], "auto", sizes, 1680), rounds
            )
            cells = "  ".join(f"{size}: {ratio:.2f}" for size, ratio in found.items())
            print(f"{item['name']:9} {cells}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ecbv", type=Path, default=ROOT / "target/release/ecbv")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--sizes", metavar="CURVE", help="sweep the batch sizes")
    args = parser.parse_args()
    if args.sizes:
        sweep(args.ecbv, args.sizes, args.rounds)
        return 0
    return 0 if headlines(args.ecbv, args.rounds) else 1


if __name__ == "__main__":
    sys.exit(main())
