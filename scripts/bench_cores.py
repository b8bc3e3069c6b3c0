#!/usr/bin/env python3
"""Measure how the commands use several cores, and print a Markdown table.

scaling  for each workload, on two of this machine's cores:
         - the wall time of two threads, over that of two processes on the halves
         - the wall time of one thread, over that of two
         - the CPU time of 64 threads, over that of one
         - the serial share: how long only one thread runs, in a scheduler trace by
           `perf`, over all the CPU time
         - the share of reading, which one thread at a time does: the CPU time of
           `wc -l`, over that of one thread
         - the peak of memory on 1, 2 and 64 threads
soak     the memory of one process on an endless pipe whose busy keys keep changing

A ratio is the median over whole processes that take turns. The zone needs Debian's
ldnsutils.
"""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench_archives import save, signed_zone
from bench_peers import ROOT, Command, output_of


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    mebibytes: float


def run_together(*commands: Command) -> Usage:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    pids = [os.posix_spawnp(c[0], c, os.environ, file_actions=quiet) for c in commands]
    ends = [os.wait4(pid, 0) for pid in pids]
    wall = time.perf_counter() - start
    if any(status != 0 for _, status, _ in ends):
        raise SystemExit(f"bench_cores: {' '.join(commands[0])} failed")
    cpu = sum(usage.ru_utime + usage.ru_stime for _, _, usage in ends)
    return Usage(wall, cpu, max(usage.ru_maxrss for _, _, usage in ends) / 1024)


def serial_share(command: Command, trace: Path) -> float:
    """A thread that the scheduler has put aside for another still counts as running."""
    record = ("perf", "record", "--quiet", "--switch-events", "--event=dummy")
    run_together((*record, f"--output={trace}", "--", *command))
    script = ("perf", "script", "--show-switch-events", "--ns", "--fields=tid,time")
    running: set[str] = set()
    alone = total = last = 0.0
    for line in output_of(*script, f"--input={trace}").splitlines():
        thread, stamp, _, *switch = line.split()
        now = float(stamp.rstrip(":"))
        alone += (now - last) * (len(running) == 1)
        total += (now - last) * len(running)
        last = now
        if switch == ["OUT"]:
            running.discard(thread)
        else:
            running.add(thread)
    return alone / total


@dataclass(frozen=True)
class Workload:
    """A command's arguments, and its input in parts that could go to two processes."""

    arguments: Command
    parts: Sequence[Path]


@dataclass(frozen=True)
class Inputs:
    ecbv: Path
    scratch: Path
    count: int

    def halves(self, name: str, write: Callable[[Path, int], None]) -> list[Path]:
        files = [self.scratch / f"{name}-{self.count}-{half}" for half in (1, 2)]
        for half, file in enumerate(files):
            if not file.exists():
                write(file, half)
        return files

    def generated(self, signers: str) -> list[Path]:
        whole = self.scratch / "whole"

        def write(file: Path, half: int) -> None:
            if half == 0:
                flags = (f"--count={self.count}", f"--signers={signers}", "--seed=1")
                save(whole, self.ecbv, "gen", "--curve=P-256", *flags)
            lines = f"{self.count // 2}"
            save(file, "tail" if half else "head", f"--lines={lines}", whole)

        return self.halves(f"signers-{signers}", write)

    def key(self, curve: str, name: str = "key") -> str:
        file = self.scratch / f"{name}-{curve}.pem"
        if not file.exists():
            flags = (f"--curve={curve}", f"--out={file}", f"--pub-out={file}.pub")
            output_of(self.ecbv, "keygen", *flags)
        return str(file)

    def lines(self) -> list[Path]:
        def write(file: Path, half: int) -> None:
            numbers = range(half, self.count, 2)
            file.write_text("".join(f"reading {number}\n" for number in numbers))

        return self.halves("lines", write)

    def table(self) -> list[Path]:
        def write(file: Path, half: int) -> None:
            flags = ("--key", self.key("P-256"), "--lines", "--text")
            signed = output_of(self.ecbv, "sign", *flags, self.lines()[half])
            records = map(json.loads, signed.splitlines())
            rows = (f"{record['text']},{record['sig']}\n" for record in records)
            file.write_text("text,sig\n" + "".join(rows))

        return self.halves("table", write)

    def notes(self, author: int, count: int) -> list[str]:
        key, ids = self.key("secp256k1", f"author-{author}"), self.scratch / "ids"
        sign = (self.ecbv, "sign", "--scheme=bip340", "--key", key, "--lines", ids)
        ids.write_text("any")
        pubkey = json.loads(output_of(*sign))["pub"]
        events: dict[bytes, dict[str, object]] = {}
        created_at = 1_700_000_000
        while len(events) < count:
            created_at += 1
            content = f"This is the note of second {created_at}. " * 3
            fields: list[object] = [0, pubkey, created_at, 1, [], content]
            serialized = json.dumps(fields, separators=(",", ":")).encode()
            # An id is signed as a line, so it may hold no line feed.
            if b"\n" not in (digest := hashlib.sha256(serialized).digest()):
                names = ("id", "pubkey", "created_at", "kind", "tags", "content")
                events[digest] = dict(zip(names, [digest.hex(), *fields[1:]]))
        ids.write_bytes(b"\n".join(events))
        signed = map(json.loads, output_of(*sign).splitlines())
        return [
            json.dumps({**event, "sig": record["sig"]}, separators=(",", ":"))
            for event, record in zip(events.values(), signed, strict=True)
        ]

    def events(self) -> list[Path]:
        authors = 100

        def write(file: Path, _: int) -> None:
            count = self.count // 2 // authors
            turns = zip(*(self.notes(author, count) for author in range(authors)))
            file.write_text("".join(f"{event}\n" for turn in turns for event in turn))

        return self.halves("events", write)

    def workloads(self) -> dict[str, Callable[[], Workload]]:
        def hint() -> Workload:
            return Workload(("hint", "--as=recid"), self.generated("1"))

        def sign() -> Workload:
            flags = ("sign", "--key", self.key("P-256"), "--lines")
            return Workload(flags, self.lines())

        def table() -> Workload:
            flags = ("verify", "--key", f"{self.key('P-256')}.pub")
            return Workload(flags, self.table())

        def zone() -> Workload:
            file = signed_zone(self.scratch, 40_000, "13")
            return Workload(("verify", "--zone"), [Path(file)])

        return {
            "One signer": lambda: Workload(("verify",), self.generated("1")),
            "Distinct signers": lambda: Workload(("verify",), self.generated("all")),
            "Nostr, 100 authors": lambda: Workload(
                ("verify", "--nostr"), self.events()
            ),
            "CSV, one signer": table,
            "`hint`": hint,
            "`sign --lines`": sign,
            "A zone of 88,000 RRSIGs": zone,
        }


def scaling_row(inputs: Inputs, workload: Workload, rounds: int) -> Iterator[str]:
    def command(threads: int, parts: Sequence[Path] = workload.parts) -> Command:
        flags = (*workload.arguments, f"--threads={threads}")
        return (str(inputs.ecbv), *flags, *map(str, parts))

    sides: dict[str, list[Command]] = {
        **{str(threads): [command(threads)] for threads in (1, 2, 64)},
        "reading": [("wc", "-l", *map(str, workload.parts))],
    }
    if len(workload.parts) == 2:
        sides["halves"] = [command(1, [part]) for part in workload.parts]
    orders = (list(sides)[:: 1 if turn % 2 else -1] for turn in range(rounds))
    runs = [{side: run_together(*sides[side]) for side in order} for order in orders]

    def ratio(field: str, over: str, under: str) -> float:
        pairs = ((getattr(run[side], field) for side in (over, under)) for run in runs)
        return float(statistics.median(first / second for first, second in pairs))

    yield f"{ratio('wall', '2', 'halves'):.2f}" if "halves" in sides else ""
    yield f"{ratio('wall', '1', '2'):.2f}"
    yield f"{ratio('cpu', '64', '1'):.2f}"
    yield f"{serial_share(command(2), inputs.scratch / 'trace'):.1%}"
    yield f"{ratio('cpu', 'reading', '1'):.1%}"
    peaks = (max(run[side].mebibytes for run in runs) for side in ("1", "2", "64"))
    yield ", ".join(f"{peak:.0f}" for peak in peaks)


def scaling(inputs: Inputs, only: str, rounds: int) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print(
        "| Workload | Two threads over two processes | One thread over two "
        "| CPU time, 64 threads over one | Serial | Reading | MiB on 1, 2, 64 threads |"
    )
    print("| --- |" + " ---: |" * 6)
    for name, workload in inputs.workloads().items():
        if only in name:
            cells = " | ".join(scaling_row(inputs, workload(), rounds))
            print(f"| {name} | {cells} |", flush=True)


def soak(ecbv: Path, count: int) -> None:
    """Each round has 100,000 records of new signers, who are 1, 10, 100 or 1,000."""
    command = (str(ecbv), "verify", "--quiet", "--threads=2")
    rounds = count // 100_000
    print("| Million records | Peak, MiB |\n| ---: | ---: |")
    with subprocess.Popen(command, stdin=subprocess.PIPE) as verify:
        for turn in range(1, rounds + 1):
            flags = ("--count=100000", f"--signers={10 ** (turn % 4)}")
            generate = (str(ecbv), "gen", "--curve=P-256", *flags, f"--seed={turn}")
            subprocess.run(generate, stdout=verify.stdin, check=True)
            if turn % max(rounds // 10, 1) == 0:
                status = Path(f"/proc/{verify.pid}/status").read_text().split()
                peak = int(status[status.index("VmHWM:") + 1]) / 1024
                print(f"| {turn / 10:g} | {peak:.0f} |", flush=True)
    if verify.returncode != 0:
        raise SystemExit(f"bench_cores: verify exited with {verify.returncode}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=("scaling", "soak"))
    parser.add_argument("--ecbv", type=Path, default=ROOT / "target/release/ecbv")
    parser.add_argument("--count", type=int, help="default: 1 million; to soak, 50")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="the workloads whose name has this")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs to stay in")
    args = parser.parse_args()
    if args.part == "soak":
        soak(args.ecbv.resolve(), args.count or 50_000_000)
        return
    with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as temporary:
        scratch = args.keep or Path(temporary)
        inputs = Inputs(args.ecbv.resolve(), scratch, args.count or 1_000_000)
        scaling(inputs, args.only, args.rounds)


if __name__ == "__main__":
    main()
