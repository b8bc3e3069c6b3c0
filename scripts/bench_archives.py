#!/usr/bin/env python3
"""Time `verify --nostr` and `verify --zone` against their peers, and print a table.

nostr    200,000 events from 5,000 authors, against the loop in scripts/peers
zone     about 110,000 RRSIGs of algorithm 13, against BIND and ldns

A time is the CPU time of a whole process, with ecbv on one thread. The programs take
turns, and each figure is a median. `zone` needs Debian's ldnsutils and bind9-utils.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench_peers import PEER_CRATE, ROOT, Command

ORIGIN = "example.test."


def save(file: Path, *command: str | Path) -> None:
    with file.open("wb") as out:
        subprocess.run(command, stdout=out, check=True)


def seconds_and_mebibytes(command: Command) -> tuple[float, float]:
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    pid = os.posix_spawnp(command[0], command, os.environ, file_actions=quiet)
    _, status, usage = os.wait4(pid, 0)
    if status != 0:
        sys.exit(f"bench_archives: {' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def print_rows(commands: dict[str, Command], rounds: int) -> None:
    """The times are also given over that of the first command."""
    runs = [list(map(seconds_and_mebibytes, commands.values())) for _ in range(rounds)]
    for column, name in enumerate(commands):
        seconds, memory = map(statistics.median, zip(*(run[column] for run in runs)))
        ratio = statistics.median(run[column][0] / run[0][0] for run in runs)
        print(f"| {name} | {seconds:.2f} | {ratio:.1f} | {memory:.0f} |", flush=True)


def nostr(ecbv: Command, peer: Path, scratch: Path) -> dict[str, Command]:
    events = scratch / "events.jsonl"
    if not events.exists():
        save(events, peer, "make", "200000", "5000")
    own = (*ecbv, "--nostr", "--keep-going", "--print", "valid")
    return {
        "`ecbv verify --nostr`": (*own, str(events)),
        "serde_json, sha2 and libsecp256k1": (str(peer), "filter", str(events)),
        "ecbv on ten times the events": (*own, *[str(events)] * 10),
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


def signed_zone(scratch: Path, names: int) -> str:
    unsigned, signed = scratch / "unsigned", scratch / f"{names}.zone"
    if not signed.exists():
        with unsigned.open("w") as file:
            file.writelines(f"{line}\n" for line in unsigned_records(names))
        save(signed, ROOT / "scripts/sign_zone.sh", "ldns", "13", "nsec", unsigned)
    return str(signed)


def zone(ecbv: Command, scratch: Path) -> dict[str, Command]:
    file, tenfold = (signed_zone(scratch, names) for names in (50_000, 500_000))
    return {
        "`ecbv verify --zone`": (*ecbv, "--zone", file),
        "`dnssec-verify`": ("dnssec-verify", "-o", ORIGIN, file),
        "`ldns-verify-zone`": ("ldns-verify-zone", file),
        "ecbv on ten times the names": (*ecbv, "--zone", tenfold),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workload", choices=("nostr", "zone"))
    parser.add_argument("--ecbv", type=Path, default=ROOT / "target/release/ecbv")
    parser.add_argument("--peer", type=Path, help="the Nostr loop, if it is built")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs to stay in")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    ecbv = (str(args.ecbv), "verify", "--threads", "1")
    if args.workload == "nostr" and not args.peer:
        build = ("cargo", "build", "--release", "--locked", "--bin", "nostr")
        subprocess.run(build, cwd=PEER_CRATE, check=True)
    peer = args.peer or PEER_CRATE / "target/release/nostr"
    with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as temporary:
        scratch = args.keep or Path(temporary)
        is_zone = args.workload == "zone"
        commands = zone(ecbv, scratch) if is_zone else nostr(ecbv, peer, scratch)
        print("| Program | Seconds | Over ecbv | MiB |\n| --- | ---: | ---: | ---: |")
        print_rows(commands, args.rounds)


if __name__ == "__main__":
    main()
