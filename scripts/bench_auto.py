#!/usr/bin/env python3
"""Hold `auto` to its promises, and print a Markdown table for each.

plans    against the best explicit algorithm, for many sizes and mixes of signers
faults   bad input against the clean run, and against `--algorithm single`
scale    two threads against one, and a million records against a tenth of that
start    one detached signature against `openssl dgst -verify`

A figure is the median of paired ratios between whole processes that take turns.
Exits with 0 if every bound holds, and 1 if one does not.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench_peers import ROOT, Command, cpu_seconds, output_of

Record = dict[str, object]
Spoiler = Callable[[list[Record]], list[Record]]


@dataclass(frozen=True)
class Shape:
    curve: str
    signers: str
    hint: str = "none"

    def __str__(self) -> str:
        hint = "" if self.hint == "none" else f", {self.hint}"
        return f"{self.curve}, signers {self.signers}{hint}"


@dataclass(frozen=True)
class Figure:
    """`value` should be at most `bound`, or at least that if `is_floor`."""

    name: str
    value: float
    bound: float
    is_floor: bool = False

    @property
    def holds(self) -> bool:
        return self.value >= self.bound if self.is_floor else self.value <= self.bound


def print_table(heading: str, figures: Iterable[Figure]) -> bool:
    """Print each figure as it comes, and say whether all hold."""
    print(f"| {heading} | Figure | Bound | Holds |\n| --- | ---: | ---: | --- |")
    holds = True
    for figure in figures:
        verdict = "yes" if figure.holds else "**no**"
        cells = f"{figure.name} | {figure.value:.2f} | {figure.bound:g}"
        print(f"| {cells} | {verdict} |", flush=True)
        holds &= figure.holds
    return holds


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    cpu_seconds(command)
    return time.perf_counter() - start


def peak_mebibytes(command: Command) -> float:
    _, _, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    return usage.ru_maxrss / 1024


@dataclass(frozen=True)
class Bench:
    ecbv: Path
    scratch: Path
    rounds: int
    only: str

    def generate(self, shape: Shape, count: int) -> Path:
        file = self.scratch / f"{count}.jsonl"
        command = [str(self.ecbv), "gen", "--seed", "1", "--count", str(count)]
        command += ["--curve", shape.curve, "--signers", shape.signers]
        with file.open("wb") as batch:
            subprocess.run([*command, "--hint", shape.hint], stdout=batch, check=True)
        return file

    def verify(self, file: Path, algorithm: str = "auto", threads: int = 1) -> Command:
        flags = ("--algorithm", algorithm, "--threads", str(threads))
        return (str(self.ecbv), "verify", "--quiet", *flags, str(file))

    def ratios(self, timers: Sequence[Callable[[], float]]) -> list[float]:
        """The time of the first over that of each of the others."""
        rounds = []
        for turn in range(self.rounds):
            order = range(len(timers))[:: 1 if turn % 2 else -1]
            times = {i: timers[i]() for i in order}
            rounds.append([times[0] / times[i] for i in range(1, len(timers))])
        return [statistics.median(column) for column in zip(*rounds, strict=True)]

    def chosen(self, shapes: Iterable[Shape]) -> list[Shape]:
        return [shape for shape in shapes if self.only in str(shape)]


def timer(command: Command, expect: int = 0) -> Callable[[], float]:
    return lambda: cpu_seconds(command, expect=expect)


def plans(bench: Bench) -> Iterator[Figure]:
    shapes = [
        Shape(curve, signers, hint)
        for curve, hints in [
            ("P-256", ("none", "recid")),
            ("P-384", ("none",)),
            ("K-233", ("none",)),
            ("B-233", ("none",)),
            ("Ed25519", ("none",)),
        ]
        for hint in hints
        for signers in ("1", "100", "all")
    ]
    for shape in bench.chosen(shapes):
        worst = Figure("", 0, 1.15)
        for count in (1, 8, 40, 200, 1000, 20_000):
            if shape.signers.isdigit() and int(shape.signers) > count:
                continue
            file = bench.generate(shape, count)
            rivals = ["lockstep", "two-pass", "pairs"]
            rivals += ["single", "sp-gcd"] * (count <= 200)
            if shape.hint != "none" or shape.curve == "Ed25519":
                rivals = [r for r in rivals if r != "sp-gcd"] + ["n-prime"]
            timers = [timer(bench.verify(file, name)) for name in ("auto", *rivals)]
            ratio, rival = max(zip(bench.ratios(timers), rivals, strict=True))
            if ratio > worst.value:
                worst = Figure(f"{shape}: {rival} on {count:,}", ratio, worst.bound)
        yield worst


def every(step: int, first: int = 0) -> Spoiler:
    return lambda records: [
        {**record, "msg": "00"} if i % step == first else record
        for i, record in enumerate(records)
    ]


def with_forged_pair(bench: Bench, shape: Shape) -> Spoiler:
    flags = ("--curve", shape.curve, "--hint", shape.hint, "--count", "2")
    lines = output_of(bench.ecbv, "forge", "--attack", "cancelling-pair", *flags)
    first, second = map(json.loads, lines.splitlines())
    return lambda r: [*r[:5000], first, *r[5001:15000], second, *r[15001:]]


def with_false_hints(records: list[Record]) -> list[Record]:
    return [{**r, "recid": int(str(r["recid"])) ^ 1} for r in records]


def faults(bench: Bench) -> Iterator[Figure]:
    shapes = [
        Shape("P-256", "all"),
        Shape("P-256", "1"),
        Shape("P-256", "all", "recid"),
        Shape("P-256", "1", "point"),
        Shape("K-163", "all"),
        Shape("K-233", "all", "recid"),
        Shape("Ed25519", "all"),
        Shape("Ed25519", "1"),
    ]

    def ratio(clean: Path, spoil: Spoiler, baseline: str, expect: int = 1) -> float:
        """Against `auto` on the clean file, or `single` on the spoiled one."""
        records = spoil([json.loads(line) for line in clean.read_text().splitlines()])
        bad = bench.scratch / "spoiled.jsonl"
        lines = (json.dumps(record, separators=(",", ":")) for record in records)
        bad.write_text("\n".join(lines))
        other = timer(bench.verify(bad, "single"), expect)
        if baseline == "clean":
            other = timer(bench.verify(clean))
        return bench.ratios([timer(bench.verify(bad), expect), other])[0]

    for shape in bench.chosen(shapes):
        clean = bench.generate(shape, 20_000)
        is_plain = shape.hint == "none" and shape.curve != "Ed25519"
        for name, spoil, bound in [
            ("one bad record", every(20_000, 12_345), 1.6),
            ("a forged pair", with_forged_pair(bench, shape), 1.6),
            ("1% bad", every(100, 50), 2 if is_plain else 4),
        ]:
            yield Figure(f"{shape}: {name}", ratio(clean, spoil, "clean"), bound)

        # Few records leave the least to share, so they are the hardest case.
        clean = bench.generate(shape, 1000)
        inputs = [("all bad", every(1), 1)]
        inputs += [(f"one in {step} bad", every(step), 1) for step in (12, 60, 200)]
        inputs.append(("all duplicates", lambda records: records[:1] * 1000, 0))
        if shape.hint == "recid":
            inputs.append(("all hints false", with_false_hints, 0))
        value, name = max((ratio(clean, s, "single", e), n) for n, s, e in inputs)
        yield Figure(f"{shape}: {name}, over `single`", value, 1.25)


def scale(bench: Bench) -> Iterator[Figure]:
    shapes = [Shape("P-256", "1"), Shape("P-256", "all"), Shape("P-256", "5000")]
    shapes += [Shape("P-256", "all", "recid"), Shape("Ed25519", "all")]
    for shape in bench.chosen(shapes):
        file = bench.generate(shape, 20_000)
        one, two = (bench.verify(file, threads=threads) for threads in (1, 2))
        timers = [lambda c=c: wall_seconds(c) for c in (one, two)]
        yield Figure(f"{shape}: two threads", bench.ratios(timers)[0], 1.7, True)

        large, small = (bench.verify(bench.generate(shape, n)) for n in (10**6, 10**5))
        few = Bench(bench.ecbv, bench.scratch, min(bench.rounds, 3), bench.only)
        growth = few.ratios([timer(large), timer(small)])[0]
        yield Figure(f"{shape}: 1,000,000 over 100,000", growth, 11)
        memory = peak_mebibytes(bench.verify(Path(large[-1]), threads=2))
        yield Figure(f"{shape}: MiB for 1,000,000", memory, 256)


def start(bench: Bench) -> Iterator[Figure]:
    key, pub, message = (str(bench.scratch / name) for name in ("key", "pub", "msg"))
    Path(message).write_text("hello")
    output_of(bench.ecbv, "keygen", "--curve", "P-256", "--out", key, "--pub-out", pub)
    output_of(bench.ecbv, "sign", "--key", key, "--detached", message)
    sig = f"{message}.sig"
    ours = (str(bench.ecbv), "verify", "--key", pub, "--sig", sig, message)
    theirs = ("openssl", "dgst", "-verify", pub, "-signature", sig, message)
    many = Bench(bench.ecbv, bench.scratch, 20 * bench.rounds, bench.only)
    timers = [lambda: wall_seconds(ours), lambda: wall_seconds(theirs)]
    yield Figure("One signature, over `openssl dgst`", many.ratios(timers)[0], 1)


PARTS = {part.__name__: part for part in (plans, faults, scale, start)}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    parser.add_argument("--ecbv", type=Path, default=ROOT / "target/release/ecbv")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", default="", help="the shapes whose name has this")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    holds = True
    with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as scratch:
        bench = Bench(args.ecbv.resolve(), Path(scratch), args.rounds, args.only)
        for part in args.parts or PARTS:
            holds &= print_table(part, PARTS[part](bench))
            print()
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
