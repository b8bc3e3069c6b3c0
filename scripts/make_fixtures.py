#!/usr/bin/env python3
"""Write the files under fixtures/ with the openssl command line.

Every key, digest and signature comes from OpenSSL and none from ecbv, so the
fixtures are an independent check. Each run draws new keys.
"""

import argparse
import base64
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Record = dict[str, str]
MessageField = Literal["msg", "text", "digest"]

HASHES = ("SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512")
DETACHED_MESSAGE = b"OpenSSL signed this file on each of the 16 curves.\n"


@dataclass(frozen=True)
class Curve:
    name: str
    order_bytes: int
    default_hash: str | None  # None on Ed25519, which takes the message itself.


P256 = Curve("P-256", 32, "SHA-256")
ED25519 = Curve("Ed25519", 32, None)
CURVES = (
    Curve("P-192", 24, "SHA-256"),
    Curve("P-224", 28, "SHA-256"),
    P256,
    Curve("P-384", 48, "SHA-384"),
    Curve("P-521", 66, "SHA-512"),
    Curve("K-163", 21, "SHA-256"),
    Curve("K-233", 29, "SHA-256"),
    Curve("K-283", 36, "SHA-256"),
    Curve("K-409", 51, "SHA-384"),
    Curve("K-571", 72, "SHA-512"),
    Curve("B-163", 21, "SHA-256"),
    Curve("B-233", 30, "SHA-256"),
    Curve("B-283", 36, "SHA-256"),
    Curve("B-409", 52, "SHA-384"),
    Curve("B-571", 72, "SHA-512"),
    ED25519,
)
OTHER_CURVES = (
    Curve("brainpoolP256r1", 32, "SHA-256"),
    Curve("brainpoolP384r1", 48, "SHA-384"),
    Curve("brainpoolP512r1", 64, "SHA-512"),
    Curve("secp256k1", 32, "SHA-256"),
)


@dataclass(frozen=True)
class Form:
    """How a record is written. Ed25519 heeds only `field`, and has no digest form."""

    field: MessageField = "msg"
    hash_name: str | None = None  # None stands for the curve's default.
    raw_signature: bool = False
    compressed_key: bool = False


def openssl(*args: str | Path, stdin: bytes = b"") -> bytes:
    command = ["openssl", *map(str, args)]
    done = subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True)
    return done.stdout


def hash_option(hash_name: str) -> str:
    return "-" + hash_name.replace("-", "").lower()


def der_contents(der: bytes) -> Iterator[bytes]:
    """Yield the content of each of the DER elements that lie side by side in `der`."""
    while der:
        start, length = 2, der[1]
        if length >= 0x80:
            start += length - 0x80
            length = int.from_bytes(der[2:start], "big")
        yield der[start : start + length]
        der = der[start + length :]


def der_pair(der: bytes) -> tuple[bytes, bytes]:
    """Return the contents of the two members of a DER sequence."""
    (sequence,) = der_contents(der)
    first, second = der_contents(sequence)
    return first, second


def raw_signature(der: bytes, width: int) -> bytes:
    return b"".join(half.lstrip(b"\0").rjust(width, b"\0") for half in der_pair(der))


@dataclass(frozen=True)
class Signer:
    curve: Curve
    key: Path

    @classmethod
    def generate(cls, curve: Curve, key: Path) -> "Signer":
        if curve == ED25519:
            options = ["-algorithm", "ED25519"]
        else:
            options = ["-algorithm", "EC", "-pkeyopt", f"group:{curve.name}"]
        key.write_bytes(openssl("genpkey", *options))
        return cls(curve, key)

    def public_pem(self) -> bytes:
        return openssl("pkey", "-in", self.key, "-pubout")

    def public_point(self, *, compressed: bool = False) -> bytes:
        form = ["-ec_conv_form", "compressed"] if compressed else []
        spki = openssl("pkey", "-in", self.key, "-pubout", "-outform", "DER", *form)
        _algorithm, bit_string = der_pair(spki)
        return bit_string[1:]  # The first byte counts unused bits.

    def sign(self, message: bytes, hash_name: str | None) -> bytes:
        if hash_name is not None:
            return openssl(
                "dgst", hash_option(hash_name), "-sign", self.key, stdin=message
            )
        # pkeyutl needs the length of an Ed25519 message in advance, so no pipe will do.
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "message")
            file.write_bytes(message)
            return openssl(
                "pkeyutl", "-sign", "-rawin", "-inkey", self.key, "-in", file
            )

    def record(self, record_id: str, text: str, form: Form) -> Record:
        message = text.encode()
        record = {"id": record_id, "curve": self.curve.name}
        content = {"text": text} if form.field == "text" else {"msg": message.hex()}
        if self.curve.default_hash is None:
            point, signature = self.public_point(), self.sign(message, None)
        else:
            record["hash"] = hash_name = form.hash_name or self.curve.default_hash
            point = self.public_point(compressed=form.compressed_key)
            signature = self.sign(message, hash_name)
            if form.raw_signature:
                signature = raw_signature(signature, self.curve.order_bytes)
            if form.field == "digest":
                option = hash_option(hash_name)
                content = {
                    "digest": openssl("dgst", option, "-binary", stdin=message).hex()
                }
        return {**record, "pub": point.hex(), **content, "sig": signature.hex()}


def write_batch(path: Path, records: Iterable[Record]) -> None:
    lines = (json.dumps(r, ensure_ascii=False, separators=(",", ":")) for r in records)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())


def mixed_records(curve: Curve, turn: int, scratch: Path) -> list[Record]:
    """Return four records by two signers. `turn` rotates the choice of hashes."""
    signers = [Signer.generate(curve, scratch / f"signer-{i}.pem") for i in range(2)]
    hashes = [HASHES[(turn + step) % len(HASHES)] for step in range(3)]
    samples = (
        ("A plain record.", Form()),
        (
            'Text with "quotes", Σ and a newline.\n',
            Form("text", hashes[0], raw_signature=True),
        ),
        (
            "Signed by the first key again.",
            Form("digest", hashes[1], compressed_key=True),
        ),
        (
            "Long enough for two hash blocks. " * 4,
            Form("msg", hashes[2], raw_signature=True, compressed_key=True),
        ),
    )
    return [
        signers[i % 2].record(f"{curve.name}/{i + 1}", text, form)
        for i, (text, form) in enumerate(samples)
    ]


def write_mixed(path: Path, curves: Iterable[Curve], scratch: Path) -> None:
    by_curve = [mixed_records(c, turn, scratch) for turn, c in enumerate(curves)]
    interleaved = (record for row in zip(*by_curve, strict=True) for record in row)
    write_batch(path, interleaved)


def write_one_signer(out: Path, scratch: Path) -> None:
    signer = Signer.generate(P256, scratch / "one-signer.pem")
    records = (signer.record(f"s{i}", f"log entry {i}", Form()) for i in range(1, 33))
    write_batch(out / "one-signer.jsonl", records)
    (out / "one-signer.pub.pem").write_bytes(signer.public_pem())


def write_one_bad(out: Path, scratch: Path) -> None:
    signer = Signer.generate(P256, scratch / "one-bad.pem")
    records = [signer.record(f"a{i}", f"pay {i} coins", Form()) for i in range(1, 9)]
    records[5]["msg"] = b"pay 600 coins".hex()
    write_batch(out / "one-bad.jsonl", records)


def write_keys(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "message.txt").write_bytes(DETACHED_MESSAGE)
    for curve in CURVES + OTHER_CURVES:
        signer = Signer.generate(curve, folder / f"{curve.name}.pem")
        signature = signer.sign(DETACHED_MESSAGE, curve.default_hash)
        (folder / f"{curve.name}.pub.pem").write_bytes(signer.public_pem())
        (folder / f"{curve.name}.sig").write_bytes(signature)


def write_devices(out: Path, scratch: Path) -> None:
    """Write a table as a user might have it. Its third reading is changed afterwards."""
    (out / "keys").mkdir(parents=True, exist_ok=True)
    signers = {}
    for name, curve in (("pump-1", P256), ("valve-2", ED25519)):
        signers[name] = Signer.generate(curve, scratch / f"{name}.pem")
        (out / "keys" / f"{name}.pem").write_bytes(signers[name].public_pem())
    lines = ["device,payload,signature"]
    for name, payload in (
        ("pump-1", "seq=1 bar=2.4"),
        ("valve-2", "seq=1 open"),
        ("pump-1", "seq=2 bar=9.7"),
        ("valve-2", "seq=2 shut"),
    ):
        signer = signers[name]
        signature = signer.sign(payload.encode(), signer.curve.default_hash)
        lines.append(f"{name},{payload},{base64.b64encode(signature).decode()}")
    table = "".join(f"{line}\n" for line in lines).replace("bar=9.7", "bar=2.5")
    (out / "readings.csv").write_bytes(table.encode())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(__file__).resolve().parent.parent / "fixtures",
        metavar="DIR",
        help="where to write (default: the repository's fixtures/)",
    )
    out: Path = parser.parse_args().out
    try:
        write_keys(out / "keys")
        with tempfile.TemporaryDirectory() as scratch:
            write_mixed(out / "mixed.jsonl", CURVES, Path(scratch))
            write_mixed(out / "other-curves.jsonl", OTHER_CURVES, Path(scratch))
            write_one_signer(out, Path(scratch))
            write_one_bad(out, Path(scratch))
            write_devices(out / "devices", Path(scratch))
    except (OSError, subprocess.CalledProcessError) as error:
        print(
            f"make_fixtures: {error}\n"
            "hint: this needs a writable folder, and OpenSSL 3 with the binary curves",
            file=sys.stderr,
        )
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
