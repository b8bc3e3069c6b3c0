#!/usr/bin/env python3
"""Derives the group of dsa-star and harn-dsa from a label, and prints p, q and g in hex.

p = 2qr + 1 has 2,048 bits, q has 256, and all of p, q and r are prime. Each of q and r is the first
number that will do, counting up from a hash of the label, and g is 2^(2r) mod p. So nobody chose
any of them. The search takes about a minute.
"""

import hashlib
import itertools
import math
from collections.abc import Iterator

LABEL = b"ecbv DSA group"
P_BITS, Q_BITS = 2048, 256
SIEVE_BOUND = 1 << 24
STRETCH = 1 << 22


def start(name: bytes, bits: int) -> int:
    """An odd number of this length. Its two top bits are set, which fixes the length of p."""
    digest = hashlib.shake_256(LABEL + b" " + name).digest(P_BITS // 8)
    return int.from_bytes(digest, "big") >> (P_BITS - bits) | 3 << (bits - 2) | 1


def is_probable_prime(n: int) -> bool:
    """Fermat's test, which is enough for numbers that nobody chose."""
    return all(pow(base, n - 1, n) == 1 for base in (2, 3, 5, 7))


def odd_primes() -> list[int]:
    is_prime = bytearray([1]) * SIEVE_BOUND
    for n in range(3, math.isqrt(SIEVE_BOUND) + 1, 2):
        is_prime[n * n :: n] = bytes(len(range(n * n, SIEVE_BOUND, n)))
    return [n for n in range(3, SIEVE_BOUND, 2) if is_prime[n]]


def sieved(first: int, q: int) -> Iterator[int]:
    """The odd r from `first` on for which neither r nor 2qr + 1 has a small factor."""
    primes = odd_primes()
    for low in itertools.count(first, 2 * STRETCH):
        survives = bytearray([1]) * STRETCH
        for prime in primes:
            for root in (0, -pow(2 * q, -1, prime)):
                at = (root - low % prime) * (prime + 1) // 2 % prime
                survives[at::prime] = bytes(len(range(at, STRETCH, prime)))
        yield from itertools.compress(itertools.count(low, 2), survives)


def main() -> None:
    q = next(filter(is_probable_prime, itertools.count(start(b"q", Q_BITS), 2)))
    candidates = sieved(start(b"r", P_BITS - Q_BITS - 1), q)
    r = next(
        r
        for r in candidates
        if is_probable_prime(r) and is_probable_prime(2 * q * r + 1)
    )
    p = 2 * q * r + 1
    print(f"p = {p:x}\nq = {q:x}\ng = {pow(2, 2 * r, p):x}")


if __name__ == "__main__":
    main()
