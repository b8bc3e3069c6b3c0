#!/usr/bin/env python3
"""Time `ecbv sign --lines` against other libraries and print a Markdown table.

Each figure is the CPU time of a whole process on one thread, which reads the lines,
signs each and writes its record. Every signer's records must pass `ecbv verify`.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bench_peers import (
    CURVES,
    PEER_CRATE,
    ROOT,
    BenchError,
    Command,
    cpu_model,
    cpu_seconds,
    positive,
    release_binary,
)

COUNT = 20_000
# OpenSSL takes up to milliseconds for a signature, so it gets only the first lines.
OPENSSL_COUNT = 300
PEERS = {
    "P-256": "aws-lc",
    "P-384": "aws-lc",
    "P-521": "aws-lc",
    "Ed25519": "aws-lc",
    "secp256k1": "libsecp256k1",
}


def write_lines(file: Path, count: int) -> str:
    file.write_text("".join(f"{number:032}\n" for number in range(count)))
    return str(file)


def require_valid_records(ecbv: str, signer: Command) -> None:
    records = subprocess.run(signer, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run([ecbv, "verify", "-q"], input=records, check=True)


def row(curve: str, ecbv: str, peer: str, scratch: Path, rounds: int) -> str:
    library, key = PEERS.get(curve, "openssl"), str(scratch / f"{curve}.pem")
    share = OPENSSL_COUNT if library == "openssl" else COUNT // 4
    subprocess.run([ecbv, "keygen", "--curve", curve, "--out", key], check=True)
    lines = write_lines(scratch / "all", COUNT)
    ours = (ecbv, "sign", "--threads", "1", "--lines", "--key", key, lines)
    theirs = (peer, "sign", library, curve, write_lines(scratch / "some", share))
    for signer in (ours, theirs):
        require_valid_records(ecbv, signer)

    times = [
        (cpu_seconds(ours) / COUNT, cpu_seconds(theirs) / share) for _ in range(rounds)
    ]
    micros = statistics.median(own for own, _ in times) * 1e6
    ratio = statistics.median(other / own for own, other in times)
    return f"| {curve} | {library} | {micros:.1f} | {ratio:.1f} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("curves", nargs="*", default=CURVES, metavar="CURVE")
    parser.add_argument("--rounds", type=positive, default=5, metavar="N")
    parser.add_argument("--ecbv", type=Path, metavar="PATH", help="time this binary")
    parser.add_argument("--no-build", action="store_true", help="build nothing")
    args = parser.parse_args()
    try:
        ecbv = args.ecbv or release_binary(ROOT, "ecbv", build=not args.no_build)
        peer = release_binary(PEER_CRATE, "peer", build=not args.no_build)
        print(f"CPU: {cpu_model()}\n")
        print("| Curve | Peer | µs | Ratio |\n| --- | --- | ---: | ---: |")
        with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as scratch:
            for curve in args.curves:
                programs = str(ecbv.resolve()), str(peer)
                print(row(curve, *programs, Path(scratch), args.rounds), flush=True)
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"bench_signing: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
