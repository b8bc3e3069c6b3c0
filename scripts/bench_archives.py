#!/usr/bin/env python3
"""Time `verify --nostr` and `verify --zone` against their peers, and print a table.

nostr     events, 40 from each author, against the loop in scripts/peers
zone      2.2 RRSIGs of algorithm 13 for each name, against BIND, Knot and ldns
zone-rsa  the same zone under RSA-2048

A ratio compares the CPU times of whole processes, with ecbv on one thread. The programs
take turns, and each figure is a median. The zones need Debian's ldnsutils, bind9-utils
and knot-dnssecutils.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench_peers import PEER_CRATE, ROOT, Command, release_binary

ORIGIN = "example.test."
ALGORITHMS = {"zone": "13", "zone-rsa": "8"}


def save(file: Path, *command: str | Path) -> None:
    with file.open("wb") as out:
        subprocess.run(command, stdout=out, check=True)


def measure(command: Command) -> tuple[float, float, float]:
    """The seconds of CPU time and of wall time, and the peak of memory in MiB."""
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = time.perf_counter()
    pid = os.posix_spawnp(command[0], command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(pid, 0)
    wall = time.perf_counter() - start
    if status != 0:
        sys.exit(f"bench_archives: {' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024


def print_rows(commands: dict[str, Command], rounds: int) -> None:
    """The times are also given over that of the first command."""
    runs = [list(map(measure, commands.values())) for _ in range(rounds)]
    for column, name in enumerate(commands):
        cpu, wall, peak = map(statistics.median, zip(*(run[column] for run in runs)))
        ratio = statistics.median(run[column][0] / run[0][0] for run in runs)
        print(f"| {name} | {cpu:.2f} | {ratio:.1f} | {wall:.2f} | {peak:.0f} |")


def nostr(ecbv: Command, peer: Path, scratch: Path, count: int) -> dict[str, Command]:
    events = scratch / f"{count}.jsonl"
    if not events.exists():
        save(events, peer, "make", str(count), str(max(1, count // 40)))
    ours = (*ecbv, "--nostr", "--keep-going", "--print", "valid")
    return {
        "`ecbv verify --nostr`": (*ours, str(events)),
        "serde_json, sha2 and libsecp256k1": (str(peer), "filter", str(events)),
        "ecbv on ten times the events": (*ours, *[str(events)] * 10),
    }


def unsigned_records(names: int) -> Iterator[str]:
    """Hosts, mail domains and delegations, with 2.2 RRSIGs for each name once signed."""
    yield f"$ORIGIN {ORIGIN}\n$TTL 3600\n@ SOA ns hostmaster 1 7200 3600 1209600 3600"
    yield "@ NS ns\nns A 192.0.2.1"
    for i in range(names):
        if i % 10 < 7:
            yield f"n{i} A 198.51.100.{i % 256}"
        if i % 10 < 2:
            yield f"n{i} AAAA 2001:db8::{i % 9999}"
        if i % 10 == 6:
            yield f"n{i} MX 10 n{i - 1}\nn{i} MX 20 n{i - 2}"
        if i % 10 >= 7:
            yield f"n{i} NS ns1.example.net.\nn{i} NS ns2.example.net."
        if i % 10 >= 8:
            yield f"n{i} DS {i % 65536} 13 2 {i:064x}"


def signed_zone(scratch: Path, names: int, algorithm: str) -> str:
    unsigned, signed = scratch / "unsigned", scratch / f"{names}-{algorithm}.zone"
    if not signed.exists():
        with unsigned.open("w") as file:
            file.writelines(f"{line}\n" for line in unsigned_records(names))
        save(signed, ROOT / "scripts/sign_zone.sh", "ldns", algorithm, "nsec", unsigned)
    return str(signed)


def zone(
    ecbv: Command, scratch: Path, algorithm: str, names: int
) -> dict[str, Command]:
    file = signed_zone(scratch, names, algorithm)
    commands: dict[str, Command] = {
        "`ecbv verify --zone`": (*ecbv, "--zone", file),
        "ecbv on all cores": (ecbv[0], "verify", "--zone", file),
        "`dnssec-verify`": ("dnssec-verify", "-o", ORIGIN, file),
        "`kzonecheck`": ("kzonecheck", "--dnssec", "on", "-o", ORIGIN, file),
        "`ldns-verify-zone`": ("ldns-verify-zone", file),
    }
    if algorithm == "13":
        tenfold = signed_zone(scratch, 10 * names, algorithm)
        commands["ecbv on ten times the names"] = (*ecbv, "--zone", tenfold)
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workload", choices=("nostr", *ALGORITHMS))
    parser.add_argument("--ecbv", type=Path, default=ROOT / "target/release/ecbv")
    parser.add_argument("--no-build", action="store_true", help="build nothing")
    parser.add_argument("--size", type=int, help="200,000 events, or 50,000 names")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs to stay in")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    ecbv = (str(args.ecbv), "verify", "--threads", "1")
    with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as temporary:
        scratch = args.keep or Path(temporary)
        if algorithm := ALGORITHMS.get(args.workload):
            commands = zone(ecbv, scratch, algorithm, args.size or 50_000)
        else:
            peer = release_binary(PEER_CRATE, "nostr", build=not args.no_build)
            commands = nostr(ecbv, peer, scratch, args.size or 200_000)
        print("| Program | CPU, s | Over ecbv | Wall, s | MiB |")
        print("| --- | ---: | ---: | ---: | ---: |")
        print_rows(commands, args.rounds)


if __name__ == "__main__":
    main()
