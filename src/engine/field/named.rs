//! The base fields of the named curves. Each K-/B- pair shares one.

use super::declare::{binary_field, prime_field};
use super::modulus::Modulus;
use super::polynomial::Polynomial;
use super::{Uint, backend, binary, pack, prime, reduction, roots};

prime_field! {
    /// p = 2^192 − 2^64 − 1.
    Fp192(P192) {
        limbs: 3, avx2_limbs: 7, ifma_limbs: 4, reduction: reduction::NearPower, generator: 11,
        p: "fffffffffffffffffffffffffffffffeffffffffffffffff",
    }
}

prime_field! {
    /// p = 2^224 − 2^96 + 1.
    Fp224(P224) {
        limbs: 4, avx2_limbs: 8, ifma_limbs: 5, reduction: reduction::P224, generator: 22,
        p: "ffffffffffffffffffffffffffffffff000000000000000000000001",
        root_of_unity: "395e40142de25856b7e38879fc315d7e6f6de3c1aa72e8c906610583",
    }
}

prime_field! {
    /// p = 2^256 − 2^224 + 2^192 + 2^96 − 1.
    Fp256(P256) {
        limbs: 4, avx2_limbs: 9, ifma_limbs: 5, reduction: reduction::P256, generator: 6,
        p: "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
    }
}

prime_field! {
    /// p = 2^384 − 2^128 − 2^96 + 2^32 − 1.
    Fp384(P384) {
        limbs: 6, avx2_limbs: 14, ifma_limbs: 8, reduction: reduction::NearPower, generator: 19,
        p: "ffffffffffffffffffffffffffffffffffffffffffffffff
            fffffffffffffffeffffffff0000000000000000ffffffff",
    }
}

prime_field! {
    /// p = 2^521 − 1.
    Fp521(P521) {
        limbs: 9, avx2_limbs: 18, ifma_limbs: 11, reduction: reduction::P521, generator: 3,
        p: "1ffffffffffffffffffffffffffffffffffffffffffffffffffffffffff
            ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff",
    }
}

prime_field! {
    /// p = 2^255 − 19.
    Fp25519(P25519) {
        limbs: 4, avx2_limbs: 9, ifma_limbs: 5, reduction: reduction::P25519, generator: 2,
        p: "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed",
        root_of_unity: "2b8324804fc1df0b2b4d00993dfbd7a72f431806ad2fe478c4ee1b274a0ea0b0",
    }
}

prime_field! {
    /// brainpoolP256r1's p, which has no shape.
    Fbp256(Bp256) {
        limbs: 4, ifma_limbs: 5, reduction: reduction::Generic, generator: 11,
        p: "a9fb57dba1eea9bc3e660a909d838d726e3bf623d52620282013481d1f6e5377",
    }
}

prime_field! {
    /// brainpoolP384r1's p, which has no shape.
    Fbp384(Bp384) {
        limbs: 6, ifma_limbs: 8, reduction: reduction::Generic, generator: 3,
        p: "8cb91e82a3386d280f5d6f7e50e641df152f7109ed5456b4
            12b1da197fb71123acd3a729901d1a71874700133107ec53",
    }
}

prime_field! {
    /// brainpoolP512r1's p, which has no shape.
    Fbp512(Bp512) {
        limbs: 8, ifma_limbs: 10, reduction: reduction::Generic, generator: 2,
        p: "aadd9db8dbe9c48b3fd4e6ae33c9fc07cb308db3b3c9d20ed6639cca70330871
            7d4d9b009bc66842aecda12ae6a380e62881ff2f2d82c68528aa6056583a48f3",
    }
}

prime_field! {
    /// p = 2^256 − 2^32 − 977.
    Fp256k1(P256k1) {
        limbs: 4, avx2_limbs: 9, ifma_limbs: 5, reduction: reduction::P256k1, generator: 3,
        p: "fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f",
    }
}

binary_field!(F2m163(T163): 163, 7, 6, 3, 0);
binary_field!(F2m233(T233): 233, 74, 0);
binary_field!(F2m283(T283): 283, 12, 7, 5, 0);
binary_field!(F2m409(T409): 409, 87, 0);
binary_field!(F2m571(T571): 571, 10, 5, 2, 0);
