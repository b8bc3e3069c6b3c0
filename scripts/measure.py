#!/usr/bin/env python3
"""Measure the tables of docs/performance.md on this machine, and write them there.

Each table is what one of the bench_*.py scripts prints, less its targets. It replaces the
text between two comments in the page, with a line that names the CPU. The README's table
of speed is then made from the page's. A whole run takes about a quarter of an hour after
the builds.

The table `verify` is kept once for each kind of kernel. This measures every kind that the
CPU can run, and leaves the others as they are.
Exits with 0 once all is written, and with 2 on trouble.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench_peers import (
    CURVES,
    PEER_CRATE,
    ROOT,
    BenchError,
    cpu_model,
    output_of,
    release_binary,
    separate_peers,
    uses_ifma,
)

PAGE = ROOT / "docs/performance.md"
README = ROOT / "README.md"
PLOT = ROOT / "docs/speedup.svg"
PEER_PROGRAMS = PEER_CRATE / "target/release"

# A header, and then the rows.
Rows = list[list[str]]

# These columns steer the work on ecbv, and tell its users nothing.
TARGET_COLUMNS = {"Target", "Met", "Bound", "Holds"}
NO_FIGURE = "–"

# Each kind of kernel: the kernel that marks it, and the ECBV_CPU that holds ecbv to it.
KINDS = {
    "avx512": ("ifma", ""),
    "avx2": ("avx2", "avx2"),
    "portable": ("", "portable"),
}


def both(curve: str, flags: str = "") -> tuple[str, str]:
    """The names that bench_peers.py has for one signer, and for distinct ones."""
    suffix = f", {flags}" if flags else ""
    return f"{curve}, plain, one signer{suffix}", f"{curve}, plain, distinct{suffix}"


HEADLINES = {
    "P-256": both("P-256"),
    "P-256 with `recid` hints": ("", "P-256, recid, distinct"),
    "P-384": both("P-384"),
    "secp256k1": both("secp256k1"),
    "BIP-340": both("bip340"),
    "Ed25519": both("Ed25519"),
    "Ed25519, `--rules strict`": both("Ed25519", "--rules strict"),
}
PORTABLE_HEADLINES = {name: HEADLINES[name] for name in ("P-256", "Ed25519")}
OTHER_CURVES = {curve: both(curve) for curve in CURVES if curve not in HEADLINES}
VARIATIONS = {
    "P-256 with `R` hints": ("P-256, point, one signer", ""),
    "secp256k1 with `recid` hints": ("", "secp256k1, recid, distinct"),
    "P-256, only 1,000 signatures": both("P-256", "1,000 signatures"),
    "P-256, `--algorithm single`": both("P-256", "--algorithm single"),
}


@dataclass(frozen=True)
class Machine:
    """The binary, and how it is run."""

    ecbv: Path
    # With tiny sizes, to see that everything runs.
    is_trial: bool
    environment: dict[str, str] = field(default_factory=dict)

    def run(self, *command: str | Path) -> str:
        """The output of a benchmark, which may have missed a target."""
        words = [str(word) for word in command]
        done = subprocess.run(
            words,
            capture_output=True,
            text=True,
            check=False,
            env=os.environ | self.environment,
        )
        has_missed = done.returncode == 1 and not done.stderr
        if done.returncode != 0 and not has_missed:
            raise BenchError(f"`{shlex.join(words)}` failed\n{done.stderr}")
        return done.stdout

    def script(self, name: str, flags: str, trial: str, *more: str) -> list[Rows]:
        """The tables of a script. In a trial it gets the second flags too."""
        words = shlex.split(f"{flags} {trial}" if self.is_trial else flags)
        script = ROOT / "scripts" / name
        return tables(
            self.run(sys.executable, script, "--ecbv", self.ecbv, *words, *more)
        )

    def kernels(self) -> str:
        return self.run(self.ecbv, "--version").partition("kernels:")[2].strip()


def tables(markdown: str) -> list[Rows]:
    """Each table of the text, without the columns of targets."""
    found = []
    for block in re.findall(r"(?:^\|.*\n)+", f"{markdown}\n", re.MULTILINE):
        header, _, *rows = (
            [cell.strip() for cell in line[1:-1].split("|")]
            for line in block.splitlines()
        )
        kept = [i for i, name in enumerate(header) if name not in TARGET_COLUMNS]
        found.append([[row[i] for i in kept] for row in (header, *rows)])
    if not found:
        raise BenchError(f"expected a table, and got:\n{markdown}")
    return found


def as_markdown(rows: Rows) -> str:
    """Columns of numbers are set flush right."""
    header, *body = rows
    is_number = re.compile(rf"[\d*]|{NO_FIGURE}|$").match
    rule = [
        "---:" if all(is_number(row[i]) for row in body) else "---"
        for i in range(len(header))
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))


def rounded(cell: str) -> str:
    """A cell's first number, to no more digits than a shared machine repeats."""
    number = float(cell.split()[0])
    return f"{number:.1f}" if number < 20 else f"{number:.0f}"


def against_peers(
    machine: Machine, workloads: dict[str, tuple[str, str]], rounds: int
) -> list[Rows]:
    """A line for each label, with one signer beside distinct ones."""
    only = [f"--only={name}" for names in workloads.values() for name in names if name]
    flags = f"--no-build --all-curves --peer-seconds 0.1 --rounds {rounds}"
    [found] = machine.script("bench_peers.py", flags, "--rounds 1 --count 200", *only)
    results = {name: (peer, ours, ratio) for name, peer, _, ours, ratio in found[1:]}
    header = "Signatures|Fastest peer|One signer: µs|Ratio|All different: µs|Ratio"
    rows = [header.split("|")]
    for label, names in workloads.items():
        peers = dict.fromkeys(results[name][0] for name in names if name)
        rows.append([label, " / ".join(peers)])
        for name in names:
            rows[-1] += map(rounded, results[name][1:]) if name else [NO_FIGURE] * 2
    return [rows]


def bad_input(machine: Machine) -> list[Rows]:
    flags = "faults --only 'P-256, signers all' --rounds 5"
    [[_, *rows]] = machine.script("bench_auto.py", flags, "--rounds 1")
    return [[["Input", "Ratio"], *rows]]


def speedups_of(machine: Machine, grid: str, *more: str | Path, seconds: float) -> Rows:
    """The first table of `ecbv bench`."""
    budget = f"--time={1e-9 if machine.is_trial else seconds}"
    flags = (*grid.split(), budget, "--format", "markdown", *more)
    return tables(machine.run(machine.ecbv, "bench", *flags))[0]


def example(machine: Machine) -> list[Rows]:
    """What the README's command prints."""
    grid = "--algorithm n-prime,two-pass,auto --count 64,4096"
    return [speedups_of(machine, grid, seconds=1)]


def one_batch(machine: Machine) -> list[Rows]:
    """Five columns of the thesis's Table 4.2 on P-256, and their plot."""
    grid = "--algorithm n,n-prime,s2-prime,s3-gcd,sp-gcd --randomizer none --count 2..8"
    plot = () if machine.is_trial else ("--plot", PLOT)
    speedups = speedups_of(machine, grid, *plot, seconds=0.4)
    medians = ([cell.split()[0].strip("*") for cell in row] for row in speedups[1:])
    algorithms = (f"`{heading.split()[0]}`" for heading in speedups[0][1:])
    return [[["Batch", *algorithms], *medians]]


def library(machine: Machine) -> list[Rows]:
    """This one times the working tree's library, and not the binary."""
    program = PEER_PROGRAMS / "ecbv-in-process"
    return tables(machine.run(program, *["P-256"] * machine.is_trial))


def recovery(machine: Machine) -> list[Rows]:
    peer = f"--peer={PEER_PROGRAMS / 'ethereum'}"
    return machine.script("bench_recovery.py", "--rounds 3", "--rounds 1", peer)


def of_script(name: str, flags: str, trial: str) -> Callable[[Machine], list[Rows]]:
    return lambda machine: machine.script(name, flags, trial)


# The tables that are kept once, in the order of the page.
TABLES: dict[str, Callable[[Machine], list[Rows]]] = {
    "variations": lambda machine: against_peers(machine, VARIATIONS, 3),
    "curves": lambda machine: against_peers(machine, OTHER_CURVES, 3),
    "bad-input": bad_input,
    "cores": of_script(
        "bench_cores.py", "scaling --count 500000 --rounds 3", "--count 2000 --rounds 1"
    ),
    "signing": of_script("bench_signing.py", "--no-build --rounds 3", "P-256"),
    "data": of_script("bench_data.py", "--rounds 5", "--rounds 1 --rows 1000"),
    "messages": of_script("bench_messages.py", "--rounds 3", "--rounds 1 --rows 1000"),
    "paths": of_script("bench_paths.py", "--rounds 5", "--rounds 1 --count 1000"),
    "survey": of_script(
        "bench_paths.py", "--survey --rounds 3", "--rounds 1 --count 1000"
    ),
    "library": library,
    "recovery": recovery,
    "tokens": of_script("bench_recovery.py", "--tokens --rounds 3", "--rounds 1"),
    "nostr": of_script(
        "bench_archives.py", "nostr --no-build --size 40000", "--size 500"
    ),
    "zone": of_script("bench_archives.py", "zone --size 5000", "--size 50"),
    "zone-rsa": of_script("bench_archives.py", "zone-rsa --size 5000", "--size 50"),
    "one-batch": one_batch,
    "papers": of_script("bench_papers.py", "--rounds 3", "--rounds 1"),
    "audit": of_script("bench_audit.py", "--rounds 1", ""),
    "example": example,
}


def measure(name: str, machine: Machine) -> Iterator[tuple[str, Machine, list[Rows]]]:
    """Each block of the page that this table fills, and what it was measured on."""
    if name != "verify":
        yield name, machine, TABLES[name](machine)
        return
    present = machine.kernels().split()
    for kind, (kernel, setting) in KINDS.items():
        if not kernel or kernel in present:
            held = Machine(machine.ecbv, machine.is_trial, {"ECBV_CPU": setting})
            workloads = HEADLINES if kernel else PORTABLE_HEADLINES
            yield f"verify {kind}", held, against_peers(held, workloads, 5)


def page_of(block: str) -> Path:
    return README if block in ("headlines", "example") else PAGE


def find_block(name: str) -> tuple[str, str, str]:
    """The page's text before the block of this name, in it, and after it."""
    page = page_of(name)
    start, end = f"<!-- measured: {name} -->\n", "<!-- end -->\n"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    block, found, after = rest.partition(end)
    if not found:
        raise BenchError(f"{page} has no block that starts with {start.strip()}")
    return before + start, block, end + after


def write_block(name: str, paragraphs: Sequence[str]) -> None:
    before, _, after = find_block(name)
    block = "".join(f"\n{paragraph}\n" for paragraph in paragraphs)
    page_of(name).write_text(f"{before}{block}\n{after}", encoding="utf-8")


def ethereum_headline() -> list[str]:
    """The ratios of the table on recovery, under the kernels that it was measured with."""
    block = find_block("recovery")[1]
    ratio_of = {row[0]: row[-1] for row in tables(block)[0]}
    ratios = [ratio_of["`verify`, one sender"], ratio_of["`verify`, every sender new"]]
    measured, blank = [f"{float(ratio):.1f}" for ratio in ratios], [NO_FIGURE] * 2
    cells = blank + measured if KINDS["avx512"][0] in block else measured + blank
    return ["Ethereum, by address", *cells]


def headlines() -> list[str]:
    """The ratios of the page's tables for the vector kernels, side by side."""
    blocks = [find_block(name)[1] for name in ("verify avx2", "verify avx512")]
    sets = [
        {row[0]: [row[3], row[5]] for row in tables(block)[0][1:]} for block in blocks
    ]
    header = (
        "Signatures|AVX2: one signer|All different|AVX-512: one signer|All different"
    )
    rows = [header.split("|")]
    for label in sets[0]:
        pairs = (ratios.get(label, [NO_FIGURE] * 2) for ratios in sets)
        rows.append([label, *(ratio for pair in pairs for ratio in pair)])
    rows.append(ethereum_headline())
    cpus = (
        re.findall(r"^\*On (.*), \d+ CPUs", block, re.MULTILINE)[0] for block in blocks
    )
    return [as_markdown(rows), "*AVX2 on {}, and AVX-512 on {}.*".format(*cpus)]


def build(names: Sequence[str]) -> None:
    """Build the peers, so that no table is measured beside a compiler."""
    features = ("--features=avx512",) if uses_ifma() else ()
    release_binary(PEER_CRATE, "peer", *features, build=True)
    separate_peers(build=True)
    if {"library", "recovery"} & set(names):
        # Its lock file follows ecbv's dependencies, and it shares the peers' C libraries.
        manifest = f"--manifest-path={PEER_CRATE}/in_process/Cargo.toml"
        target = f"--target-dir={PEER_CRATE}/target"
        output_of("cargo", "build", "--release", manifest, target)


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add, names = parser.add_argument, ["verify", *TABLES]
    add("names", nargs="*", metavar="TABLE", help=f"default: {', '.join(names)}")
    add("--ecbv", type=Path, metavar="PATH", help="time this binary")
    add("--no-build", action="store_true", help="use the release builds as they are")
    add("--cpu", default=cpu_model(), help="the CPU's name (default: %(default)s)")
    add("--trial", action="store_true", help="use tiny sizes; print, and write nothing")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in names]:
        parser.error(f"no table {unknown[0]!r}; there are {', '.join(names)}")
    args.names = args.names or names
    return args


def run(args: argparse.Namespace) -> None:
    ecbv = args.ecbv or release_binary(ROOT, "ecbv", build=not args.no_build)
    if not args.no_build:
        build(args.names)
    for name in args.names:
        start = time.monotonic()
        for block, machine, found in measure(name, Machine(ecbv.resolve(), args.trial)):
            caption = (
                f"On {args.cpu}, {os.cpu_count()} CPUs; kernels: {machine.kernels()}."
            )
            paragraphs = [*map(as_markdown, found), f"*{caption}*"]
            if args.trial:
                find_block(block)
                print(*paragraphs, sep="\n\n", end="\n\n")
            else:
                write_block(block, paragraphs)
                write_block("headlines", headlines())
        print(f"{name}: {time.monotonic() - start:.0f} s", file=sys.stderr)


def main() -> int:
    try:
        run(parse_args())
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"measure: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
