#!/usr/bin/env python3
"""Time templates, packed files and `--print all`, and print a Markdown table.

The workload is a log of readings, signed on P-256 by one key. A template is timed
against the same records with their message ready in one field, and a packed file
against its own tool piped into ecbv.

A ratio is the median of paired wall times of whole processes that take turns. Memory
grows until the chunks in flight are full, so its figures need 200,000 rows or more.
Exits with 0 if every bound holds, and 1 if one does not.
"""

import argparse
import base64
import json
import multiprocessing
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from bench_auto import Bench, Figure, peak_mebibytes, print_table
from bench_data import timer
from bench_peers import ROOT, Command, output_of

PACKERS = {"gzip": "gz", "zstd": "zst", "xz": "xz"}
COLUMNS = "--message={device}|{time}|{value}"


def signatures(bench: Bench, messages: Iterable[str]) -> list[str]:
    sign = (str(bench.ecbv), "sign", "--key", str(bench.scratch / "key"), "--lines")
    signed = subprocess.check_output(sign, input="\n".join(messages), text=True)
    in_hex = (json.loads(line)["sig"] for line in signed.splitlines())
    return [base64.b64encode(bytes.fromhex(sig)).decode() for sig in in_hex]


def write_workload(bench: Bench, rows: int) -> None:
    def write(name: str, lines: Iterable[str]) -> None:
        (bench.scratch / name).write_text("".join(f"{line}\n" for line in lines))

    key, public = (str(bench.scratch / name) for name in ("key", "pub"))
    output_of(bench.ecbv, "keygen", "--curve=P-256", "--out", key, "--pub-out", public)
    rng = random.Random(1)
    readings = [
        {
            "device": f"pump-{rng.randrange(500)}",
            "time": 1_700_000_000 + row,
            "value": rng.randrange(1000) + 0.25,
        }
        for row in range(rows)
    ]

    joined = ["|".join(map(str, reading.values())) for reading in readings]
    pairs = list(zip(joined, signatures(bench, joined), strict=True))
    write("ready.csv", ["text,sig", *(f"{text},{sig}" for text, sig in pairs)])
    cells = [f"{text.replace('|', ',')},{sig}" for text, sig in pairs]
    write("columns.csv", ["device,time,value,sig", *cells])
    for tool, extension in PACKERS.items():
        packed = bench.scratch / f"columns.{extension}"
        with (bench.scratch / "columns.csv").open("rb") as plain:
            fast = ["-1"] if tool == "xz" else []
            packed.write_bytes(subprocess.check_output([tool, *fast], stdin=plain))

    bodies = [json.dumps(reading, separators=(",", ":")) for reading in readings]
    pairs = list(zip(bodies, signatures(bench, bodies), strict=True))
    write("ready.jsonl", (json.dumps({"text": b, "sig": s}) for b, s in pairs))
    write("nested.jsonl", (f'{{"body": {b}, "sig": "{s}"}}' for b, s in pairs))


def figures(bench: Bench) -> Iterator[Figure]:
    def verify(*flags: str) -> Command:
        key = f"--key={bench.scratch / 'pub'}"
        return (str(bench.ecbv), "verify", "--quiet", "--encoding=base64", key, *flags)

    def path(name: str) -> str:
        return str(bench.scratch / name)

    def ratio(first: Command, second: Command) -> float:
        return bench.ratios([timer(*first), timer(*second)])[0]

    table, lines = verify(path("ready.csv")), verify(path("ready.jsonl"))
    columns = verify(COLUMNS, path("columns.csv"))
    raw, jcs = (
        verify(f"--message={{body:{step}}}", path("nested.jsonl"))
        for step in ("raw", "jcs")
    )
    for name, command, ready, bound in (
        ("Three joined columns, over a ready message", columns, table, 1.15),
        ("A sub-object by `raw`, over a ready message", raw, lines, 1.15),
        ("A sub-object by `jcs`, over a ready message", jcs, lines, 2),
        (
            "`--print all` on a table, over without",
            (*table, "--print=all"),
            table,
            1.15,
        ),
        ("`--print all` on JSON, over without", (*lines, "--print=all"), lines, 1.15),
    ):
        if bench.only in name:
            yield Figure(name, ratio(command, ready), bound)

    for tool, extension in PACKERS.items():
        name, packed = f"A file of {tool}", path(f"columns.{extension}")
        if bench.only not in name:
            continue
        piped = ("sh", "-c", f'{tool} -dc "$0" | "$@"', packed, *verify(COLUMNS))
        speed = ratio(verify(COLUMNS, packed), piped)
        yield Figure(f"{name}, over `{tool} -dc` in a pipe", speed, 1)
        with open(path("tenfold"), "wb") as tenfold:
            for _ in range(10):
                with open(packed, "rb") as once:
                    shutil.copyfileobj(once, tenfold)
        few, many = (peak_mebibytes(verify(COLUMNS, f)) for f in (packed, tenfold.name))
        yield Figure(f"{name}: memory at ten times the rows", many / few, 1.2)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ecbv", type=Path, default=ROOT / "target/release/ecbv")
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--only", default="", help="the rows whose names have this")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as scratch:
        bench = Bench(args.ecbv.resolve(), Path(scratch), args.rounds, args.only)
        # A child's peak memory starts from its parent's, so that must stay small.
        writer = multiprocessing.Process(target=write_workload, args=(bench, args.rows))
        writer.start()
        writer.join()
        holds = print_table("What", figures(bench))
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
