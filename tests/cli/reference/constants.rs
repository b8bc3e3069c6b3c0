//! The curves' constants, as `openssl ecparam -param_enc explicit -text` prints them.

use super::Reference;
use super::binary::BinaryCurve;
use super::bip340::Bip340;
use super::ecdsa::{Affine, Ecdsa};
use super::ed25519::Ed25519;
use super::group::from_hex;
use super::prime::PrimeCurve;

pub fn reference_for(curve: &str) -> Box<dyn Reference> {
    match curve {
        "P-192" => P192.prime(),
        "secp256k1" => SECP256K1.prime(),
        "brainpoolP256r1" => BRAINPOOL_P256R1.prime(),
        "brainpoolP384r1" => BRAINPOOL_P384R1.prime(),
        "brainpoolP512r1" => BRAINPOOL_P512R1.prime(),
        "K-163" => K163.binary(),
        "K-233" => K233.binary(),
        "B-163" => B163.binary(),
        "bip340" => SECP256K1.bip340(),
        "Ed25519" | "ed25519ph" | "ed25519ctx" => Box::new(Ed25519::new()),
        _ => panic!("the reference verifier has no {curve}"),
    }
}

/// In hex.
struct Constants {
    /// The field's prime, or its polynomial.
    modulus: &'static str,
    a: &'static str,
    b: &'static str,
    gx: &'static str,
    gy: &'static str,
    n: &'static str,
}

impl Constants {
    fn prime(&self) -> Box<dyn Reference> {
        let [p, a, b] = [self.modulus, self.a, self.b].map(from_hex);
        Box::new(Ecdsa::new(PrimeCurve { p, a, b }, &self.generator(), from_hex(self.n)))
    }

    fn bip340(&self) -> Box<dyn Reference> {
        let [p, a, b, n] = [self.modulus, self.a, self.b, self.n].map(from_hex);
        Box::new(Bip340 { curve: PrimeCurve { p, a, b }, g: self.generator(), n })
    }

    fn binary(&self) -> Box<dyn Reference> {
        let [modulus, a, b] = [self.modulus, self.a, self.b].map(from_hex);
        let curve = BinaryCurve::new(&modulus, &a, &b);
        Box::new(Ecdsa::new(curve, &self.generator(), from_hex(self.n)))
    }

    fn generator(&self) -> Affine {
        Affine { x: from_hex(self.gx), y: from_hex(self.gy) }
    }
}

const P192: Constants = Constants {
    modulus: "fffffffffffffffffffffffffffffffeffffffffffffffff",
    a: "-3",
    b: "64210519e59c80e70fa7e9ab72243049feb8deecc146b9b1",
    gx: "188da80eb03090f67cbf20eb43a18800f4ff0afd82ff1012",
    gy: "7192b95ffc8da78631011ed6b24cdd573f977a11e794811",
    n: "ffffffffffffffffffffffff99def836146bc9b1b4d22831",
};

const SECP256K1: Constants = Constants {
    modulus: "fffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f",
    a: "0",
    b: "7",
    gx: "79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798",
    gy: "483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8",
    n: "fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141",
};

const BRAINPOOL_P256R1: Constants = Constants {
    modulus: "a9fb57dba1eea9bc3e660a909d838d726e3bf623d52620282013481d1f6e5377",
    a: "7d5a0975fc2c3057eef67530417affe7fb8055c126dc5c6ce94a4b44f330b5d9",
    b: "26dc5c6ce94a4b44f330b5d9bbd77cbf958416295cf7e1ce6bccdc18ff8c07b6",
    gx: "8bd2aeb9cb7e57cb2c4b482ffc81b7afb9de27e1e3bd23c23a4453bd9ace3262",
    gy: "547ef835c3dac4fd97f8461a14611dc9c27745132ded8e545c1d54c72f046997",
    n: "a9fb57dba1eea9bc3e660a909d838d718c397aa3b561a6f7901e0e82974856a7",
};

const BRAINPOOL_P384R1: Constants = Constants {
    modulus: "8cb91e82a3386d280f5d6f7e50e641df152f7109ed5456b4\
              12b1da197fb71123acd3a729901d1a71874700133107ec53",
    a: "7bc382c63d8c150c3c72080ace05afa0c2bea28e4fb22787\
        139165efba91f90f8aa5814a503ad4eb04a8c7dd22ce2826",
    b: "4a8c7dd22ce28268b39b55416f0447c2fb77de107dcd2a6\
        2e880ea53eeb62d57cb4390295dbc9943ab78696fa504c11",
    gx: "1d1c64f068cf45ffa2a63a81b7c13f6b8847a3e77ef14fe3\
         db7fcafe0cbd10e8e826e03436d646aaef87b2e247d4af1e",
    gy: "8abe1d7520f9c2a45cb1eb8e95cfd55262b70b29feec5864\
         e19c054ff99129280e4646217791811142820341263c5315",
    n: "8cb91e82a3386d280f5d6f7e50e641df152f7109ed5456b3\
        1f166e6cac0425a7cf3ab6af6b7fc3103b883202e9046565",
};

const BRAINPOOL_P512R1: Constants = Constants {
    modulus: "aadd9db8dbe9c48b3fd4e6ae33c9fc07cb308db3b3c9d20ed6639cca70330871\
              7d4d9b009bc66842aecda12ae6a380e62881ff2f2d82c68528aa6056583a48f3",
    a: "7830a3318b603b89e2327145ac234cc594cbdd8d3df91610a83441caea9863bc\
        2ded5d5aa8253aa10a2ef1c98b9ac8b57f1117a72bf2c7b9e7c1ac4d77fc94ca",
    b: "3df91610a83441caea9863bc2ded5d5aa8253aa10a2ef1c98b9ac8b57f1117a7\
        2bf2c7b9e7c1ac4d77fc94cadc083e67984050b75ebae5dd2809bd638016f723",
    gx: "81aee4bdd82ed9645a21322e9c4c6a9385ed9f70b5d916c1b43b62eef4d0098e\
         ff3b1f78e2d0d48d50d1687b93b97d5f7c6d5047406a5e688b352209bcb9f822",
    gy: "7dde385d566332ecc0eabfa9cf7822fdf209f70024a57b1aa000c55b881f8111\
         b2dcde494a5f485e5bca4bd88a2763aed1ca2b2fa8f0540678cd1e0f3ad80892",
    n: "aadd9db8dbe9c48b3fd4e6ae33c9fc07cb308db3b3c9d20ed6639cca70330870\
        553e5c414ca92619418661197fac10471db1d381085ddaddb58796829ca90069",
};

const K163: Constants = Constants {
    modulus: "800000000000000000000000000000000000000c9",
    a: "1",
    b: "1",
    gx: "2fe13c0537bbc11acaa07d793de4e6d5e5c94eee8",
    gy: "289070fb05d38ff58321f2e800536d538ccdaa3d9",
    n: "4000000000000000000020108a2e0cc0d99f8a5ef",
};

const K233: Constants = Constants {
    modulus: "20000000000000000000000000000000000000004000000000000000001",
    a: "0",
    b: "1",
    gx: "17232ba853a7e731af129f22ff4149563a419c26bf50a4c9d6eefad6126",
    gy: "1db537dece819b7f70f555a67c427a8cd9bf18aeb9b56e0c11056fae6a3",
    n: "8000000000000000000000000000069d5bb915bcd46efb1ad5f173abdf",
};

const B163: Constants = Constants {
    modulus: "800000000000000000000000000000000000000c9",
    a: "1",
    b: "20a601907b8c953ca1481eb10512f78744a3205fd",
    gx: "3f0eba16286a2d57ea0991168d4994637e8343e36",
    gy: "d51fbc6c71a0094fa2cdd545b11c5c0c797324f1",
    n: "40000000000000000000292fe77e70c12a4234c33",
};
