#!/usr/bin/env python3
"""Time ecbv against other libraries and print a Markdown table.

Each figure is the CPU time (user + system) of a whole process on one thread.
ecbv and its peers read the same file and take turns, in alternating order.
Exits with 0 if every target is met, 1 if one is missed, and 2 on trouble.
"""

import argparse
import json
import os
import platform
import shlex
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Command = tuple[str, ...]

ROOT = Path(__file__).resolve().parent.parent
PEER_CRATE = ROOT / "scripts" / "peers"
PEER_LIBRARIES = (
    "aws-lc-rs",
    "commonware-cryptography-curve25519",
    "crrl",
    "p192",
    "secp256k1",
    "ed25519-zebra",
    "solana-ed25519",
)

CURVES = (
    *(f"P-{bits}" for bits in (192, 224, 256, 384, 521)),
    *(f"{kind}-{bits}" for kind in "KB" for bits in (163, 233, 283, 409, 571)),
    "Ed25519",
    *(f"brainpoolP{bits}r1" for bits in (256, 384, 512)),
    "secp256k1",
)

# The one-at-a-time peers of each curve, besides OpenSSL, which has every curve.
OTHER_PEERS = {
    "P-192": ("p192",),
    "P-256": ("aws-lc", "crrl"),
    "P-384": ("aws-lc",),
    "P-521": ("aws-lc",),
    "secp256k1": ("libsecp256k1", "crrl"),
    "Ed25519": ("solana", "zebra-single", "aws-lc", "crrl"),
}

# The peers that have Ed25519's cofactorless rules. None of them batches.
PEERS_BY_RULES = {
    "cofactorless": ("aws-lc", "dalek-single", "openssl"),
    "strict": ("libsodium", "solana-strict"),
}

# A peer that takes this many times as long as the best on a sample is not timed.
OUTCLASSED = 2.0
SAMPLE = 300


class BenchError(Exception):
    """Something that keeps the benchmark from giving a trustworthy figure."""


def uses_ifma() -> bool:
    """Whether ecbv runs on AVX-512 IFMA here, so that a peer may too."""
    cpuinfo = Path("/proc/cpuinfo")
    has_ifma = cpuinfo.exists() and "avx512ifma" in cpuinfo.read_text()
    return has_ifma and not os.environ.get("ECBV_CPU")


@dataclass(frozen=True)
class Workload:
    curve: str
    signers: Literal["1", "100", "all"]
    hint: Literal["none", "recid", "point"] = "none"
    algorithm: Literal["auto", "single"] = "auto"
    count: int = 20_000
    rules: Literal["rfc8032", "cofactorless", "strict"] = "rfc8032"

    @property
    def name(self) -> str:
        parts = [
            self.curve,
            "plain" if self.hint == "none" else self.hint,
            {"1": "one signer", "100": "100 signers", "all": "distinct"}[self.signers],
        ]
        if self.count != Workload.count:
            parts.append(f"{self.count:,} signatures")
        return ", ".join([*parts, " ".join(self.flags)] if self.flags else parts)

    @property
    def flags(self) -> Command:
        """What `ecbv verify` takes beyond its defaults."""
        algorithm = ("--algorithm", self.algorithm) * (self.algorithm != "auto")
        return algorithm + ("--rules", self.rules) * (self.rules != "rfc8032")

    @property
    def peers(self) -> tuple[str, ...]:
        if self.rules in PEERS_BY_RULES:
            return PEERS_BY_RULES[self.rules]
        if self.curve == "Ed25519" and self.algorithm == "auto":
            simd = ("ed25519-simd",) if uses_ifma() else ()
            return ("zebra-batch", "commonware", "voi", *simd)
        if self.curve == "bip340":
            return ("libsecp256k1",)
        return (*OTHER_PEERS.get(self.curve, ()), "openssl")


def plain(curves: Sequence[str], one: float, distinct: float) -> dict[Workload, float]:
    """The same targets on each curve, for one signer and for distinct ones."""
    ones = {Workload(curve, "1"): one for curve in curves}
    both = ones | {Workload(curve, "all"): distinct for curve in curves}
    return dict(sorted(both.items(), key=lambda row: curves.index(row[0].curve)))


# ecbv should be at least this many times as fast as the fastest peer.
TARGETS: dict[Workload, float] = {
    Workload("P-256", "1"): 14,
    Workload("P-256", "all"): 4,
    Workload("P-256", "all", hint="recid"): 10,
    Workload("P-256", "1", hint="point"): 25,
    Workload("P-256", "100"): 7,
    Workload("P-256", "1", count=1000): 7,
    Workload("P-256", "all", count=1000): 2.5,
    **plain(["P-224", "P-384", "P-521"], 12, 3.5),
    **plain(["P-192"], 25, 8),
    **plain([curve for curve in CURVES if curve[:2] in ("K-", "B-")], 90, 40),
    **plain(["Ed25519"], 2, 2),
    Workload("Ed25519", "1", rules="strict"): 7,
    Workload("Ed25519", "all", rules="strict"): 4.2,
    Workload("Ed25519", "1", rules="cofactorless"): 7,
    Workload("Ed25519", "all", rules="cofactorless"): 4.2,
    **plain(["bip340"], 12, 6),
    Workload("secp256k1", "1"): 8,
    Workload("secp256k1", "all", hint="recid"): 5,
    Workload("P-256", "1", algorithm="single"): 0.75,
    Workload("P-256", "all", algorithm="single"): 0.75,
    Workload("Ed25519", "1", algorithm="single"): 0.75,
    Workload("Ed25519", "all", algorithm="single"): 0.75,
}


@dataclass(frozen=True)
class Result:
    """Microseconds for each signature, round by round."""

    workload: Workload
    peer: str
    peer_times: Sequence[float]
    ecbv_times: Sequence[float]

    @property
    def ratios(self) -> list[float]:
        return [p / e for p, e in zip(self.peer_times, self.ecbv_times, strict=True)]

    @property
    def missed(self) -> bool:
        return statistics.median(self.ratios) < TARGETS.get(self.workload, 0)


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.strip()


def cpu_seconds(command: Command, *, expect: int = 0) -> float:
    """Run a command, insist on its exit status, and return the CPU time it took."""
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    pid = os.posix_spawnp(command[0], command, os.environ, file_actions=quiet)
    _, wait_status, usage = os.wait4(pid, 0)
    status = os.waitstatus_to_exitcode(wait_status)
    if status != expect:
        raise BenchError(f"`{shlex.join(command)}` exited with {status}, not {expect}")
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Bench:
    ecbv: Path
    peer: Path
    # The peers that are programs of their own, by name.
    programs: dict[str, Path]
    scratch: Path
    count: int | None
    peer_seconds: float | None
    rounds: int

    def generate(self, workload: Workload, file: Path, *options: str) -> None:
        kind = "--scheme" if workload.curve == "bip340" else "--curve"
        command = [str(self.ecbv), "gen", kind, workload.curve, *options]
        command += ["--signers", workload.signers, "--hint", workload.hint]
        with file.open("wb") as batch:
            subprocess.run([*command, "--seed", "1"], stdout=batch, check=True)
        if "commonware" in workload.peers:
            file.write_text(output_of(self.peer, "reframe", file) + "\n")

    def command(self, workload: Workload, name: str, file: Path) -> Command:
        if name in self.programs:
            return (str(self.programs[name]), str(file))
        if name != "ecbv":
            return (str(self.peer), name, str(file))
        flags = ("--threads", "1", "-q", *workload.flags)
        return (str(self.ecbv), "verify", *flags, str(file))

    def contenders(self, workload: Workload) -> dict[str, tuple[Command, int]]:
        """Check that every command tells good from bad; return those worth timing,
        each with its number of signatures."""
        good, bad, start = (self.scratch / name for name in ("good", "bad", "start"))
        count = self.count or workload.count
        self.generate(workload, good, "--count", str(count))
        self.generate(workload, bad, "--count", "8", "--corrupt", "3")
        for name in ("ecbv", *workload.peers):
            cpu_seconds(self.command(workload, name, bad), expect=1)

        lines = good.read_bytes().splitlines(keepends=True)
        start.write_bytes(b"".join(lines[:SAMPLE]))
        each = {
            name: cpu_seconds(self.command(workload, name, start)) / min(count, SAMPLE)
            for name in workload.peers
        }
        best = min(each.values())
        share = count
        if self.peer_seconds and best * count > 2 * self.peer_seconds:
            share = max(int(self.peer_seconds / best), 1)
        start.write_bytes(b"".join(lines[:share]))
        peers = {
            name: (self.command(workload, name, start), share)
            for name in workload.peers
            if each[name] <= OUTCLASSED * best
        }
        return {"ecbv": (self.command(workload, "ecbv", good), count), **peers}

    def measure(self, workload: Workload) -> Result:
        contenders = self.contenders(workload)
        times: dict[str, list[float]] = {name: [] for name in contenders}
        order = list(contenders)
        for _ in range(self.rounds):
            for name in order:
                command, count = contenders[name]
                times[name].append(cpu_seconds(command) * 1e6 / count)
            order.reverse()
        ecbv_times = times.pop("ecbv")
        if min(ecbv_times) == 0:
            raise BenchError("a run was too short to time\nhint: raise --count")
        fastest = min(times, key=lambda name: statistics.median(times[name]))
        return Result(workload, fastest, times[fastest], ecbv_times)


def release_binary(
    crate: Path, name: str, *options: str, build: bool, native: bool = False
) -> Path:
    manifest = f"--manifest-path={crate / 'Cargo.toml'}"
    if build:
        flags = {"RUSTFLAGS": "-C target-cpu=native"} if native else {}
        command = ["cargo", "build", "--release", "--locked", manifest, *options]
        subprocess.run(command, env=os.environ | flags, check=True)
    metadata = output_of(
        "cargo", "metadata", "--no-deps", "--format-version=1", manifest
    )
    binary = Path(json.loads(metadata)["target_directory"], "release", name)
    if not binary.is_file():
        raise BenchError(f"{binary} does not exist\nhint: leave out --no-build")
    return binary


def separate_peers(*, build: bool) -> dict[str, Path]:
    """curve25519-voi is in Go, and ed25519-simd must be built for this CPU."""
    programs = {"voi": PEER_CRATE / "target" / "voi"}
    if build:
        command = ["go", "build", "-o", str(programs["voi"]), "."]
        subprocess.run(command, cwd=PEER_CRATE / "voi", check=True)
    if uses_ifma():
        programs["ed25519-simd"] = release_binary(
            PEER_CRATE / "simd", "ecbv-peer-simd", build=build, native=True
        )
    return programs


def cpu_model() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def describe_setup(bench: Bench) -> str:
    lock = tomllib.loads((PEER_CRATE / "Cargo.lock").read_text())
    locked = {package["name"]: package["version"] for package in lock["package"]}
    libraries = [f"{name} {locked[name]}" for name in PEER_LIBRARIES]
    libraries += output_of(bench.peer, "--versions").splitlines()
    limit = f"; slow peers stop after {bench.peer_seconds} s" * bool(bench.peer_seconds)
    return (
        f"- CPU: {cpu_model()}\n"
        f"- Build: {output_of(bench.ecbv, '--version')}, {output_of('rustc', '--version')}\n"
        f"- Peers: {', '.join(libraries)}\n"
        f"- Method: CPU time of a whole process on one thread, "
        f"{bench.count or Workload.count:,} signatures, "
        f"median of {bench.rounds} interleaved rounds{limit}\n"
    )


TABLE_HEAD = (
    "| Workload | Fastest peer | Peer, µs/sig | ecbv, µs/sig "
    "| Ratio (min–max) | Target | Met |\n"
    "| --- | --- | ---: | ---: | ---: | ---: | --- |"
)


def table_row(result: Result) -> str:
    ratios, target = result.ratios, TARGETS.get(result.workload)
    cells = [
        result.workload.name,
        result.peer,
        f"{statistics.median(result.peer_times):.2f}",
        f"{statistics.median(result.ecbv_times):.2f}",
        f"{statistics.median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})",
    ]
    if target is None:
        cells += ["", ""]
    else:
        cells += [f"{target:g}", "**no**" if result.missed else "yes"]
    return f"| {' | '.join(cells)} |"


def select(only: Sequence[str], *, all_curves: bool) -> list[Workload]:
    workloads = list(TARGETS)
    if all_curves:
        rows = (w for c in CURVES for w in (Workload(c, "1"), Workload(c, "all")))
        workloads += [workload for workload in rows if workload not in TARGETS]

    def matches(text: str) -> list[Workload]:
        chosen = [w for w in workloads if text == w.name]
        chosen = chosen or [w for w in workloads if text.lower() in w.name.lower()]
        if not chosen:
            names = "".join(f"\n  {workload.name}" for workload in workloads)
            raise BenchError(
                f"no workload matches {text!r}\n"
                f"hint: --all-curves has rows for every curve; this run has{names}"
            )
        return chosen

    return [workload for text in only or [""] for workload in matches(text)]


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return number


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--count",
        type=positive,
        metavar="N",
        help="signatures in each workload (default: 20,000, or as the row says)",
    )
    add(
        "--peer-seconds",
        type=float,
        metavar="S",
        help="give a peer that would take over twice this long only the start of the "
        "file, for about S seconds; OpenSSL needs over a minute a run on K-571",
    )
    add(
        "--rounds",
        type=positive,
        default=5,
        metavar="N",
        help="timed runs of each command (default: %(default)s)",
    )
    add(
        "--only",
        action="append",
        metavar="NAME",
        help="run the row of this name, or else those whose name contains it; repeats",
    )
    add(
        "--all-curves",
        action="store_true",
        help="add plain rows, with no target, for every curve",
    )
    add("--no-build", action="store_true", help="use the release builds as they are")
    add(
        "--ecbv",
        type=Path,
        metavar="PATH",
        help="time this binary; build only the peers",
    )
    return parser.parse_args()


def run(args: argparse.Namespace) -> int:
    workloads = select(args.only, all_curves=args.all_curves)
    build = not args.no_build
    ecbv = (
        args.ecbv.resolve() if args.ecbv else release_binary(ROOT, "ecbv", build=build)
    )
    features = ("--features=avx512",) if uses_ifma() else ()
    peer = release_binary(PEER_CRATE, "peer", *features, build=build)
    missed = False
    with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as scratch:
        bench = Bench(
            ecbv,
            peer,
            separate_peers(build=build),
            Path(scratch),
            args.count,
            args.peer_seconds,
            args.rounds,
        )
        print(describe_setup(bench), TABLE_HEAD, sep="\n", flush=True)
        for workload in workloads:
            result = bench.measure(workload)
            print(table_row(result), flush=True)
            missed |= result.missed
    return 1 if missed else 0


def main() -> int:
    try:
        return run(parse_args())
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"bench_peers: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
