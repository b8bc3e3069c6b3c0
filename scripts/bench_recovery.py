#!/usr/bin/env python3
"""Time recovery against a loop over libsecp256k1, and print a Markdown table.

Each figure is the CPU time of a whole process on one thread, for one record. The two
take turns on the same file, and must first agree on every sender. The rows of the
library are timed inside one process.
"""

import argparse
import base64
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench_peers import (
    PEER_CRATE,
    ROOT,
    BenchError,
    Command,
    cpu_seconds,
    output_of,
    positive,
    release_binary,
)

COUNT = 20_000
TOKEN_SIGNERS = 100

# For each round, the microseconds for a record: ecbv's, and those it is compared with.
Rounds = Sequence[Sequence[float]]


def row(work: str, rounds: Rounds) -> str:
    ours, theirs = (statistics.median(side) for side in zip(*rounds, strict=True))
    ratio = statistics.median(other / ecbv for ecbv, other in rounds)
    return f"| {work} | {ours:.1f} | {theirs:.1f} | {ratio:.2f} |"


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


@dataclass(frozen=True)
class Bench:
    ecbv: str
    scratch: Path
    rounds: int

    def write(self, name: str, lines: Sequence[str]) -> str:
        file = self.scratch / name
        file.write_text("".join(f"{line}\n" for line in lines))
        return str(file)

    def generate(self, *flags: str) -> list[str]:
        return output_of(self.ecbv, "gen", "--seed=1", *flags).splitlines()

    def ethereum(self, signers: int, *flags: str) -> str:
        shape = f"--count={COUNT}", f"--signers={signers}"
        lines = self.generate("--scheme=ethereum", *shape, *flags)
        return self.write(f"{signers}-{len(flags)}.jsonl", lines)

    def command(self, *arguments: str) -> Command:
        return (self.ecbv, "--threads=1", *arguments)

    def race(self, ours: Command, theirs: Command, exits: tuple[int, int]) -> Rounds:
        return [
            [
                1e6 * cpu_seconds(command, expect=status) / COUNT
                for command, status in zip((ours, theirs), exits, strict=True)
            ]
            for _ in range(self.rounds)
        ]

    def ethereum_rows(self, peer: str) -> Iterator[str]:
        yield "| Work | ecbv, µs | libsecp256k1, µs | Ratio |"
        yield "| --- | ---: | ---: | ---: |"
        fresh = self.ethereum(COUNT)
        ours, theirs = self.command("recover", fresh), (peer, "recover", fresh)
        senders = [json.loads(line)["pub"] for line in output_of(*ours).splitlines()]
        if senders != output_of(*theirs).splitlines():
            raise BenchError("ecbv and libsecp256k1 recover different senders")
        yield row("`recover`", self.race(ours, theirs, (0, 0)))

        flood = "--corrupt=" + ",".join(map(str, range(1, COUNT)))
        for work, file, status in (
            ("every sender new", fresh, 0),
            ("20 records for each sender", self.ethereum(COUNT // 20), 0),
            ("one sender", self.ethereum(1), 0),
            ("one true record, then false ones", self.ethereum(1, flood), 1),
        ):
            ours, theirs = self.command("verify", "-q", file), (peer, "verify", file)
            yield row(f"`verify`, {work}", self.race(ours, theirs, (status, status)))

        lines = output_of(peer, "blocks", fresh).splitlines()
        blocks = [[float(word) for word in line.split()] for line in lines]
        for column, call in ((1, "recover_each"), (2, "verify_each")):
            rounds = [(block[column], block[0]) for block in blocks]
            yield row(f"`{call}`, 200 new senders in a call", rounds)

    def tokens(self, key: Path, count: int) -> list[str]:
        """Makes a key, and tokens by it that have no `kid`."""
        output_of(self.ecbv, "keygen", "--curve=P-256", f"--out={key}")
        header = base64url(b'{"alg":"ES256"}')
        payloads = (base64url(b'{"n":%d}' % number) for number in range(count))
        file = self.write("unsigned", [f"{header}.{body}" for body in payloads])
        flags = "--lines", "--text", "--sig-format=raw", f"--key={key}"
        lines = output_of(self.ecbv, "sign", *flags, file).splitlines()
        return [
            f"{record['text']}.{base64url(bytes.fromhex(record['sig']))}"
            for record in map(json.loads, lines)
        ]

    def token_rows(self) -> Iterator[str]:
        yield "| Tokens with no `kid` | µs | Under one key, µs | Ratio |"
        yield "| --- | ---: | ---: | ---: |"
        only, signers = self.scratch / "only.pem", self.scratch / "signers"
        signers.mkdir()
        by_one = self.write("by-one", self.tokens(only, COUNT))
        baseline = self.command("verify", "-q", "--jwt", f"--key={only}", by_one)
        by_signer = [
            self.tokens(signers / f"{number}.pem", COUNT // TOKEN_SIGNERS)
            for number in range(TOKEN_SIGNERS)
        ]
        turns = zip(*by_signer, strict=True)
        mixed = self.write("mixed", [token for turn in turns for token in turn])
        others = self.generate("--curve=P-256", "--count=9900", "--signers=all")
        points = self.write("points", [json.loads(line)["pub"] for line in others])
        for count, more in (("100", ()), ("10,000", (f"--key={points}",))):
            flags = "-q", "--jwt", "--curve=P-256", f"--key={signers}", *more
            for kind, file, status in (("Valid", mixed, 0), ("Invalid", by_one, 1)):
                ours = self.command("verify", *flags, file)
                rounds = self.race(ours, baseline, (status, 0))
                yield row(f"{kind}, under {count} keys", rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=positive, default=3, metavar="N")
    parser.add_argument("--ecbv", type=Path, metavar="PATH", help="time this binary")
    parser.add_argument("--peer", type=Path, metavar="PATH", help="and this loop")
    parser.add_argument("--no-build", action="store_true", help="build nothing")
    parser.add_argument(
        "--tokens",
        action="store_true",
        help="time nameless tokens under many trusted keys instead",
    )
    args = parser.parse_args()
    build = not args.no_build
    try:
        ecbv = args.ecbv or release_binary(ROOT, "ecbv", build=build)
        with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as scratch:
            bench = Bench(str(ecbv.resolve()), Path(scratch), args.rounds)
            if args.tokens:
                rows = bench.token_rows()
            else:
                crate = PEER_CRATE / "in_process"
                peer = args.peer or release_binary(crate, "ethereum", build=build)
                rows = bench.ethereum_rows(str(peer.resolve()))
            for line in rows:
                print(line, flush=True)
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"bench_recovery: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
