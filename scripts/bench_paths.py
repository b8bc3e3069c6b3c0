#!/usr/bin/env python3
"""Time the paths beside the tuned one, each against its yardstick, in a Markdown table.

Everything is on P-256 and one thread. A ratio is the median of paired wall times of
whole processes that take turns. Exits with 0 if every bound holds, and 1 if not.

With --survey, it times every input, output and command instead, on one record and on
many, each over `verify` on as many records in compact JSON Lines.
"""

import argparse
import base64
import hashlib
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench_auto import Bench, Figure, print_table
from bench_peers import ROOT, cpu_seconds, output_of

Timer = Callable[[], float]


@dataclass(frozen=True)
class Way:
    """A command that the survey times, and the exit status that it must have."""

    name: str
    arguments: tuple[str, ...]
    status: int = 0


class Paths:
    """A key, and some messages as lines, as files and as signed records."""

    def __init__(self, bench: Bench, count: int) -> None:
        self.bench, self.count = bench, count
        self.key, self.pub = self.path("key.pem"), self.path("pub.pem")
        self.ecbv("keygen", "--curve=P-256", "--out", self.key, "--pub-out", self.pub)
        messages = [f"reading {number}" for number in range(count)]
        self.lines = self.write("lines", "".join(f"{line}\n" for line in messages))
        self.tree = self.path("tree")
        Path(self.tree).mkdir()
        files = (self.write(f"tree/{i}", text) for i, text in enumerate(messages))
        self.files = self.write("files", "\n".join(files))
        signed = self.ecbv("sign", "--key", self.key, "--lines", "--text", self.lines)
        self.records = [json.loads(line) for line in signed.splitlines()]
        self.batch = self.write("batch.jsonl", signed)

    def path(self, name: str) -> str:
        return str(self.bench.scratch / name)

    def write(self, name: str, text: str) -> str:
        Path(self.path(name)).write_text(text)
        return self.path(name)

    def ecbv(self, *arguments: str) -> str:
        return output_of(self.bench.ecbv, *arguments)

    def timer(self, *arguments: str, expect: int = 0) -> Timer:
        return timer(str(self.bench.ecbv), "--threads=1", *arguments, expect=expect)

    def figure(self, name: str, path: Timer, yardstick: Timer, bound: float) -> Figure:
        return Figure(name, self.bench.ratios([path, yardstick])[0], bound)


def timer(*command: str, expect: int = 0) -> Timer:
    def run() -> float:
        start = time.perf_counter()
        cpu_seconds(command, expect=expect)
        return time.perf_counter() - start

    return run


def files(paths: Paths) -> Iterator[Figure]:
    sign, verify = ("sign", "--key", paths.key), ("verify", "--key", paths.pub)
    lines = paths.timer(*sign, "--lines", paths.lines)
    listed = paths.timer(*sign, "--files-from", paths.files)
    yield paths.figure("`sign` on small files, over `--lines`", listed, lines, 4)

    def afresh() -> float:
        for signature in Path(paths.tree).glob("*.sig"):
            signature.unlink()
        return paths.timer(*sign, "--detached", paths.tree)()

    yield paths.figure("`sign --detached` on a tree, over `--lines`", afresh, lines, 20)
    tree = paths.timer(*verify, "--detached", paths.tree)
    batch = paths.timer(*verify, paths.batch)
    yield paths.figure("`verify --detached` on a tree, over a batch", tree, batch, 7)


def explanations(paths: Paths) -> Iterator[Figure]:
    changed = (json.dumps({**record, "text": "x"}) for record in paths.records[:100])
    batch = paths.write("changed.jsonl", "\n".join(changed))
    explain = paths.timer("verify", "--explain", batch, expect=1)
    valid = "\n".join(json.dumps(record) for record in paths.records[:1000])
    single = paths.timer("verify", "--algorithm=single", paths.write("valid", valid))
    ratio = 10 * paths.bench.ratios([explain, single])[0]
    yield Figure("`--explain` on a record, in single verifications", ratio, 50)


def wide_tables(paths: Paths) -> Iterator[Figure]:
    def table(columns: int, rows: int) -> Timer:
        header = "text,sig," + ",".join(f"c{i}" for i in range(columns))
        padding = ",1" * columns
        body = (f"{r['text']},{r['sig']}{padding}" for r in paths.records[:rows])
        file = paths.write(f"{columns}.csv", "\n".join([header, *body]))
        return paths.timer("verify", "--key", paths.pub, file)

    name = "16,000 columns, over as many cells in 4,000"
    yield paths.figure(name, table(16_000, 250), table(4000, 1000), 1.3)


def long_messages(paths: Paths) -> Iterator[Figure]:
    message, copies = Path(paths.path("long")), 100
    message.write_bytes(random.Random(1).randbytes(1 << 20))
    record = json.loads(paths.ecbv("sign", "--key", paths.key, str(message)))
    encoded = base64.b64encode(message.read_bytes()).decode()
    line = json.dumps({"msg": encoded, "sig": record["sig"]}, separators=(",", ":"))
    batch = paths.write("long.jsonl", f"{line}\n" * copies)
    verify = paths.timer("verify", "--key", paths.pub, "--field=msg=msg:base64", batch)
    openssl = timer("openssl", "dgst", "-sha256", *[str(message)] * copies)
    yield paths.figure("1 MB in base64, over `openssl dgst`", verify, openssl, 1.8)


def reports(paths: Paths) -> Iterator[Figure]:
    plain = paths.timer("verify", paths.batch)
    for words, bound in [
        ("verify --format=jsonl", 1.2),
        ("verify --print=valid", 1.2),
        ("hint --as=recid", 3),
    ]:
        command = paths.timer(*words.split(), paths.batch)
        yield paths.figure(f"`{words}`, over `verify`", command, plain, bound)


def base64_of(text: str, url: bool = False) -> str:
    encode = base64.urlsafe_b64encode if url else base64.b64encode
    encoded = encode(bytes.fromhex(text)).decode()
    return encoded.rstrip("=") if url else encoded


def base58_of(text: str) -> str:
    """For bytes whose first is not zero."""
    alphabet = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
    number, digits = int(text, 16), ""
    while number:
        number, digit = divmod(number, 58)
        digits = alphabet[digit] + digits
    return digits


def inputs(paths: Paths) -> Iterator[Way]:
    """Each kind of input, with the same signer."""
    records, key = paths.records, ("--key", paths.pub)

    def jsonl(name: str, change: Callable[[dict[str, str]], object]) -> str:
        return paths.write(name, "\n".join(json.dumps(change(r)) for r in records))

    def table(name: str, encode: Callable[[str], str], separator: str = ",") -> str:
        rows = [("text", "sig"), *((r["text"], encode(r["sig"])) for r in records)]
        return paths.write(name, "\r\n".join(map(separator.join, rows)))

    yield Way("JSON Lines with spaces", ("verify", jsonl("spaced", dict)))
    array = paths.write("array", json.dumps(records, indent=2))
    yield Way("An indented JSON array", ("verify", array))
    nested = jsonl("nested", lambda r: {"body": {"n": [1, 2], **r}})
    fields = ("--field=text=/body/text", "--field=sig=/body/sig")
    yield Way("Nested members", ("verify", *key, *fields, nested))
    pem = Path(paths.pub).read_text()
    yield Way("PEM in `pub`", ("verify", jsonl("pem", lambda r: {**r, "pub": pem})))

    def digest(record: dict[str, str]) -> object:
        hashed = hashlib.sha256(record["text"].encode()).hexdigest()
        return {"digest": hashed, "sig": record["sig"], "kid": "pub"}

    digests = jsonl("digests", digest)
    yield Way("Digests with a `kid`", ("verify", *key, "--allow-digest", digests))
    yield Way("CSV", ("verify", *key, table("hex.csv", str)))
    wide = Path(paths.path("wide.tsv"))
    wide.write_text(Path(table("tsv", str, "\t")).read_text(), "utf-16")
    yield Way("TSV in UTF-16", ("verify", *key, str(wide)))
    for name, encode in [("base64", base64_of), ("base58", base58_of)]:
        file = table(f"{name}.csv", encode)
        yield Way(f"CSV in {name}", ("verify", *key, f"--encoding={name}", file))

    parts = (records[first : first + 10] for first in range(0, len(records), 10))
    texts = ("\n".join(map(json.dumps, part)) for part in parts)
    names = [paths.write(f"part-{i}", text) for i, text in enumerate(texts)]
    listed = paths.write("parts", "\n".join(names))
    yield Way("Files of ten records", ("verify", "--files-from", listed))
    signed = paths.ecbv("sign", "--key", paths.key, "--files-from", paths.files)
    of_files = ("verify", *key, "--root", paths.tree, paths.write("of-files", signed))
    yield Way("Records that name files", of_files)

    def part(value: object) -> str:
        return base64_of(json.dumps(value).encode().hex(), url=True)

    head = part({"alg": "ES256", "kid": "pub"})
    claims = ({"sub": record["text"], "exp": 4e9} for record in records)
    bodies = paths.write("bodies", "\n".join(f"{head}.{part(c)}" for c in claims))
    flags = ("--key", paths.key, "--lines", "--text", "--sig-format=raw", bodies)
    raw = map(json.loads, paths.ecbv("sign", *flags).splitlines())
    tokens = (f"{r['text']}.{base64_of(r['sig'], url=True)}" for r in raw)
    yield Way(
        "Tokens", ("verify", *key, "--jwt", paths.write("jwt", "\n".join(tokens)))
    )
    torn = jsonl("torn", lambda r: {**r, "sig": "xy"})
    yield Way("Malformed records", ("verify", "--keep-going", torn), 1)


def outputs(paths: Paths) -> Iterator[Way]:
    for flag in ("--format=json", "--format=jsonl", "--print=valid"):
        yield Way(f"`verify {flag}`", ("verify", flag, paths.batch))
    changed = (json.dumps({**record, "text": "x"}) for record in paths.records)
    invalid = paths.write("invalid", "\n".join(changed))
    for form in ("text", "json"):
        arguments = ("verify", f"--format={form}", invalid)
        yield Way(f"Invalid records, reported in {form}", arguments, 1)


def commands(paths: Paths) -> Iterator[Way]:
    for form in ("recid", "point", "even"):
        yield Way(f"`hint --as={form}`", ("hint", f"--as={form}", paths.batch))
    table = ("--key", paths.pub, paths.path("hex.csv"))
    yield Way("`hint` on CSV", ("hint", "--as=recid", *table))
    yield Way("`sign --lines`", ("sign", "--key", paths.key, "--lines", paths.lines))
    size = ("--curve=P-256", f"--count={paths.count}")
    yield Way("`gen`", ("gen", *size))
    yield Way("`gen --signers=all`", ("gen", *size, "--signers=all"))
    if paths.count > 1:
        yield Way(
            "`forge`", ("forge", *size, "--attack=cancelling-pair", "--signers=1")
        )
        return
    yield Way("`forge`", ("forge", "--curve=P-256", "--attack=cancelling-pair"))
    yield Way("`keygen`", ("keygen", "--curve=P-256"))
    yield Way("`agree`", ("agree", "--key", paths.key, "--peer", paths.pub))
    for words in ("list curves", "list attacks", "completions bash", "man"):
        yield Way(f"`{words}`", tuple(words.split()))


def survey(sizes: Sequence[Paths]) -> None:
    """Print each path's time over that of `verify` on compact JSON Lines."""
    rows: dict[str, dict[int, str]] = {}
    for paths in sizes:
        tuned = paths.timer("verify", paths.batch)
        for way in (way for ways in (inputs, outputs, commands) for way in ways(paths)):
            path = paths.timer(*way.arguments, expect=way.status)
            ratio = paths.bench.ratios([path, tuned])[0]
            rows.setdefault(way.name, {})[paths.count] = f"{ratio:.2f}"
    counts = [paths.count for paths in sizes]
    print("| Path |", *(f"{count:,} |" for count in counts))
    print("| --- |" + " ---: |" * len(counts))
    for name, cells in rows.items():
        print(f"| {name} |", *(f"{cells.get(count, '')} |" for count in counts))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--ecbv", type=Path, default=ROOT / "target/release/ecbv")
    parser.add_argument("--count", type=int, default=10_000, help="at least 1,000")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--survey", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="ecbv-bench-") as scratch:

        def paths(count: int) -> Paths:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            return Paths(Bench(args.ecbv.resolve(), folder, args.rounds, ""), count)

        many = paths(args.count)
        if args.survey:
            survey([paths(1), many])
            return 0
        groups = (files, explanations, wide_tables, long_messages, reports)
        holds = print_table("What", (row for rows in groups for row in rows(many)))
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
