"""An adapter for `ecbv audit`, on pyca/cryptography. Put your library in `is_valid`.

ecbv audit --curve P-256 --persistent --verdicts -- python3 adapter.py
"""

import json
import sys

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.hashes import SHA256


def is_valid(curve: str, key: bytes, message: bytes, signature: bytes) -> bool:
    """Bytes that are no key or no signature give False."""
    try:
        if curve == "Ed25519":
            ed25519.Ed25519PublicKey.from_public_bytes(key).verify(signature, message)
        else:
            group = {"P-256": ec.SECP256R1(), "secp256k1": ec.SECP256K1()}[curve]
            public = ec.EllipticCurvePublicKey.from_encoded_point(group, key)
            public.verify(signature, message, ec.ECDSA(SHA256()))
    except (InvalidSignature, ValueError):
        return False
    return True


for path in sys.stdin:
    invalid = []
    with open(path.removesuffix("\n"), encoding="utf-8") as batch:
        for index, record in enumerate(map(json.loads, batch)):
            fields = (bytes.fromhex(record[name]) for name in ("pub", "msg", "sig"))
            if not is_valid(record["curve"], *fields):
                invalid.append(index)
    print(1 if invalid else 0, *invalid, flush=True)
