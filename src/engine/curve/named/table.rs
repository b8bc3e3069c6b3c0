//! The constants of the named curves: FIPS 186-4 appendix D, RFC 8032 §5.1, RFC 5639 §3 and SEC 2.

use der::asn1::ObjectIdentifier;

use super::{BaseField, Family, Named};
use crate::engine::field::Uint;

const fn hex(digits: &str) -> Uint {
    Uint::from_hex(digits)
}

#[rustfmt::skip]
pub static CURVES: [Named; 20] = [
    Named {
        name: "P-192", aliases: &["secp192r1", "prime192v1", "nistp192"],
        oid: ObjectIdentifier::new_unwrap("1.2.840.10045.3.1.1"),
        family: Family::Prime, field: BaseField::Fp192, bits: 192, cofactor: 1,
        a: hex("fffffffffffffffffffffffffffffffefffffffffffffffc"),
        b: hex("64210519e59c80e70fa7e9ab72243049feb8deecc146b9b1"),
        n: hex("ffffffffffffffffffffffff99def836146bc9b1b4d22831"),
        generator: [
            hex("188da80eb03090f67cbf20eb43a18800f4ff0afd82ff1012"),
            hex("7192b95ffc8da78631011ed6b24cdd573f977a11e794811"),
        ],
    },
    Named {
        name: "P-224", aliases: &["secp224r1", "nistp224"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.33"),
        family: Family::Prime, field: BaseField::Fp224, bits: 224, cofactor: 1,
        a: hex("fffffffffffffffffffffffffffffffefffffffffffffffffffffffe"),
        b: hex("b4050a850c04b3abf54132565044b0b7d7bfd8ba270b39432355ffb4"),
        n: hex("ffffffffffffffffffffffffffff16a2e0b8f03e13dd29455c5c2a3d"),
        generator: [
            hex("b70e0cbd6bb4bf7f321390b94a03c1d356c21122343280d6115c1d21"),
            hex("bd376388b5f723fb4c22dfe6cd4375a05a07476444d5819985007e34"),
        ],
    },
    Named {
        name: "P-256", aliases: &["secp256r1", "prime256v1", "nistp256"],
        oid: ObjectIdentifier::new_unwrap("1.2.840.10045.3.1.7"),
        family: Family::Prime, field: BaseField::Fp256, bits: 256, cofactor: 1,
        a: hex("ffffffff00000001000000000000000000000000fffffffffffffffffffffffc"),
        b: hex("5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b"),
        n: hex("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551"),
        generator: [
            hex("6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"),
            hex("4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"),
        ],
    },
    Named {
        name: "P-384", aliases: &["secp384r1", "nistp384"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.34"),
        family: Family::Prime, field: BaseField::Fp384, bits: 384, cofactor: 1,
        a: hex("ffffffffffffffffffffffffffffffffffffffffffffffff
                fffffffffffffffeffffffff0000000000000000fffffffc"),
        b: hex("b3312fa7e23ee7e4988e056be3f82d19181d9c6efe814112
                0314088f5013875ac656398d8a2ed19d2a85c8edd3ec2aef"),
        n: hex("ffffffffffffffffffffffffffffffffffffffffffffffff
                c7634d81f4372ddf581a0db248b0a77aecec196accc52973"),
        generator: [
            hex("aa87ca22be8b05378eb1c71ef320ad746e1d3b628ba79b98
                 59f741e082542a385502f25dbf55296c3a545e3872760ab7"),
            hex("3617de4a96262c6f5d9e98bf9292dc29f8f41dbd289a147c
                 e9da3113b5f0b8c00a60b1ce1d7e819d7a431d7c90ea0e5f"),
        ],
    },
    Named {
        name: "P-521", aliases: &["secp521r1", "nistp521"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.35"),
        family: Family::Prime, field: BaseField::Fp521, bits: 521, cofactor: 1,
        a: hex("1fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff
                ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc"),
        b: hex("51953eb9618e1c9a1f929a21a0b68540eea2da725b99b315f3b8b489918ef109e
                156193951ec7e937b1652c0bd3bb1bf073573df883d2c34f1ef451fd46b503f00"),
        n: hex("1fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff
                a51868783bf2f966b7fcc0148f709a5d03bb5c9b8899c47aebb6fb71e91386409"),
        generator: [
            hex("c6858e06b70404e9cd9e3ecb662395b4429c648139053fb521f828af606b4d3db
                 aa14b5e77efe75928fe1dc127a2ffa8de3348b3c1856a429bf97e7e31c2e5bd66"),
            hex("11839296a789a3bc0045c8a5fb42c7d1bd998f54449579b446817afbd17273e662
                 c97ee72995ef42640c550b9013fad0761353c7086a272c24088be94769fd16650"),
        ],
    },
    Named {
        name: "K-163", aliases: &["sect163k1", "nistk163"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.1"),
        family: Family::Koblitz, field: BaseField::F2m163, bits: 163, cofactor: 2,
        a: hex("1"),
        b: hex("1"),
        n: hex("4000000000000000000020108a2e0cc0d99f8a5ef"),
        generator: [
            hex("2fe13c0537bbc11acaa07d793de4e6d5e5c94eee8"),
            hex("289070fb05d38ff58321f2e800536d538ccdaa3d9"),
        ],
    },
    Named {
        name: "K-233", aliases: &["sect233k1", "nistk233"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.26"),
        family: Family::Koblitz, field: BaseField::F2m233, bits: 233, cofactor: 4,
        a: hex("0"),
        b: hex("1"),
        n: hex("8000000000000000000000000000069d5bb915bcd46efb1ad5f173abdf"),
        generator: [
            hex("17232ba853a7e731af129f22ff4149563a419c26bf50a4c9d6eefad6126"),
            hex("1db537dece819b7f70f555a67c427a8cd9bf18aeb9b56e0c11056fae6a3"),
        ],
    },
    Named {
        name: "K-283", aliases: &["sect283k1", "nistk283"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.16"),
        family: Family::Koblitz, field: BaseField::F2m283, bits: 283, cofactor: 4,
        a: hex("0"),
        b: hex("1"),
        n: hex("1ffffffffffffffffffffffffffffffffffe9ae2ed07577265dff7f94451e061e163c61"),
        generator: [
            hex("503213f78ca44883f1a3b8162f188e553cd265f23c1567a16876913b0c2ac2458492836"),
            hex("1ccda380f1c9e318d90f95d07e5426fe87e45c0e8184698e45962364e34116177dd2259"),
        ],
    },
    Named {
        name: "K-409", aliases: &["sect409k1", "nistk409"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.36"),
        family: Family::Koblitz, field: BaseField::F2m409, bits: 409, cofactor: 4,
        a: hex("0"),
        b: hex("1"),
        n: hex("7ffffffffffffffffffffffffffffffffffffffffffffffffff
                e5f83b2d4ea20400ec4557d5ed3e3e7ca5b4b5c83b8e01e5fcf"),
        generator: [
            hex("60f05f658f49c1ad3ab1890f7184210efd0987e307c84c27acc
                 fb8f9f67cc2c460189eb5aaaa62ee222eb1b35540cfe9023746"),
            hex("1e369050b7c4e42acba1dacbf04299c3460782f918ea427e6325
                 165e9ea10e3da5f6c42e9c55215aa9ca27a5863ec48d8e0286b"),
        ],
    },
    Named {
        name: "K-571", aliases: &["sect571k1", "nistk571"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.38"),
        family: Family::Koblitz, field: BaseField::F2m571, bits: 571, cofactor: 4,
        a: hex("0"),
        b: hex("1"),
        n: hex("200000000000000000000000000000000000000000000000000000000000000000000001
                31850e1f19a63e4b391a8db917f4138b630d84be5d639381e91deb45cfe778f637c1001"),
        generator: [
            hex("26eb7a859923fbc82189631f8103fe4ac9ca2970012d5d46024804801841ca4437095849
                 3b205e647da304db4ceb08cbbd1ba39494776fb988b47174dca88c7e2945283a01c8972"),
            hex("349dc807f4fbf374f4aeade3bca95314dd58cec9f307a54ffc61efc006d8a2c9d4979c0a
                 c44aea74fbebbb9f772aedcb620b01a7ba7af1b320430c8591984f601cd4c143ef1c7a3"),
        ],
    },
    Named {
        name: "B-163", aliases: &["sect163r2", "nistb163"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.15"),
        family: Family::Binary, field: BaseField::F2m163, bits: 163, cofactor: 2,
        a: hex("1"),
        b: hex("20a601907b8c953ca1481eb10512f78744a3205fd"),
        n: hex("40000000000000000000292fe77e70c12a4234c33"),
        generator: [
            hex("3f0eba16286a2d57ea0991168d4994637e8343e36"),
            hex("d51fbc6c71a0094fa2cdd545b11c5c0c797324f1"),
        ],
    },
    Named {
        name: "B-233", aliases: &["sect233r1", "nistb233"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.27"),
        family: Family::Binary, field: BaseField::F2m233, bits: 233, cofactor: 2,
        a: hex("1"),
        b: hex("66647ede6c332c7f8c0923bb58213b333b20e9ce4281fe115f7d8f90ad"),
        n: hex("1000000000000000000000000000013e974e72f8a6922031d2603cfe0d7"),
        generator: [
            hex("fac9dfcbac8313bb2139f1bb755fef65bc391f8b36f8f8eb7371fd558b"),
            hex("1006a08a41903350678e58528bebf8a0beff867a7ca36716f7e01f81052"),
        ],
    },
    Named {
        name: "B-283", aliases: &["sect283r1", "nistb283"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.17"),
        family: Family::Binary, field: BaseField::F2m283, bits: 283, cofactor: 2,
        a: hex("1"),
        b: hex("27b680ac8b8596da5a4af8a19a0303fca97fd7645309fa2a581485af6263e313b79a2f5"),
        n: hex("3ffffffffffffffffffffffffffffffffffef90399660fc938a90165b042a7cefadb307"),
        generator: [
            hex("5f939258db7dd90e1934f8c70b0dfec2eed25b8557eac9c80e2e198f8cdbecd86b12053"),
            hex("3676854fe24141cb98fe6d4b20d02b4516ff702350eddb0826779c813f0df45be8112f4"),
        ],
    },
    Named {
        name: "B-409", aliases: &["sect409r1", "nistb409"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.37"),
        family: Family::Binary, field: BaseField::F2m409, bits: 409, cofactor: 2,
        a: hex("1"),
        b: hex("21a5c2c8ee9feb5c4b9a753b7b476b7fd6422ef1f3dd674761f
                a99d6ac27c8a9a197b272822f6cd57a55aa4f50ae317b13545f"),
        n: hex("1000000000000000000000000000000000000000000000000000
                1e2aad6a612f33307be5fa47c3c9e052f838164cd37d9a21173"),
        generator: [
            hex("15d4860d088ddb3496b0c6064756260441cde4af1771d4db01ff
                 e5b34e59703dc255a868a1180515603aeab60794e54bb7996a7"),
            hex("61b1cfab6be5f32bbfa78324ed106a7636b9c5a7bd198d0158a
                 a4f5488d08f38514f1fdf4b4f40d2181b3681c364ba0273c706"),
        ],
    },
    Named {
        name: "B-571", aliases: &["sect571r1", "nistb571"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.39"),
        family: Family::Binary, field: BaseField::F2m571, bits: 571, cofactor: 2,
        a: hex("1"),
        b: hex("2f40e7e2221f295de297117b7f3d62f5c6a97ffcb8ceff1cd6ba8ce4a9a18ad84ffabbd8
                efa59332be7ad6756a66e294afd185a78ff12aa520e4de739baca0c7ffeff7f2955727a"),
        n: hex("3ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe
                661ce18ff55987308059b186823851ec7dd9ca1161de93d5174d66e8382e9bb2fe84e47"),
        generator: [
            hex("303001d34b856296c16c0d40d3cd7750a93d1d2955fa80aa5f40fc8db7b2abdbde53950f
                 4c0d293cdd711a35b67fb1499ae60038614f1394abfa3b4c850d927e1e7769c8eec2d19"),
            hex("37bf27342da639b6dccfffeb73d69d78c6c27a6009cbbca1980f8533921e8a684423e43b
                 ab08a576291af8f461bb2a8b3531d2f0485c19b16e2f1516e23dd3c1a4827af1b8ac15b"),
        ],
    },
    Named {
        name: "Ed25519", aliases: &["edwards25519"],
        oid: ObjectIdentifier::new_unwrap("1.3.101.112"),
        family: Family::Edwards, field: BaseField::Fp25519, bits: 255, cofactor: 8,
        a: hex("7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffec"),
        b: hex("52036cee2b6ffe738cc740797779e89800700a4d4141d8ab75eb4dca135978a3"),
        n: hex("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed"),
        generator: [
            hex("216936d3cd6e53fec0a4e231fdd6dc5c692cc7609525a7b2c9562d608f25d51a"),
            hex("6666666666666666666666666666666666666666666666666666666666666658"),
        ],
    },
    Named {
        name: "brainpoolP256r1", aliases: &["bp256r1", "BP-256"],
        oid: ObjectIdentifier::new_unwrap("1.3.36.3.3.2.8.1.1.7"),
        family: Family::Prime, field: BaseField::Fbp256, bits: 256, cofactor: 1,
        a: hex("7d5a0975fc2c3057eef67530417affe7fb8055c126dc5c6ce94a4b44f330b5d9"),
        b: hex("26dc5c6ce94a4b44f330b5d9bbd77cbf958416295cf7e1ce6bccdc18ff8c07b6"),
        n: hex("a9fb57dba1eea9bc3e660a909d838d718c397aa3b561a6f7901e0e82974856a7"),
        generator: [
            hex("8bd2aeb9cb7e57cb2c4b482ffc81b7afb9de27e1e3bd23c23a4453bd9ace3262"),
            hex("547ef835c3dac4fd97f8461a14611dc9c27745132ded8e545c1d54c72f046997"),
        ],
    },
    Named {
        name: "brainpoolP384r1", aliases: &["bp384r1", "BP-384"],
        oid: ObjectIdentifier::new_unwrap("1.3.36.3.3.2.8.1.1.11"),
        family: Family::Prime, field: BaseField::Fbp384, bits: 384, cofactor: 1,
        a: hex("7bc382c63d8c150c3c72080ace05afa0c2bea28e4fb22787
                139165efba91f90f8aa5814a503ad4eb04a8c7dd22ce2826"),
        b: hex("4a8c7dd22ce28268b39b55416f0447c2fb77de107dcd2a6
                2e880ea53eeb62d57cb4390295dbc9943ab78696fa504c11"),
        n: hex("8cb91e82a3386d280f5d6f7e50e641df152f7109ed5456b3
                1f166e6cac0425a7cf3ab6af6b7fc3103b883202e9046565"),
        generator: [
            hex("1d1c64f068cf45ffa2a63a81b7c13f6b8847a3e77ef14fe3
                 db7fcafe0cbd10e8e826e03436d646aaef87b2e247d4af1e"),
            hex("8abe1d7520f9c2a45cb1eb8e95cfd55262b70b29feec5864
                 e19c054ff99129280e4646217791811142820341263c5315"),
        ],
    },
    Named {
        name: "brainpoolP512r1", aliases: &["bp512r1", "BP-512"],
        oid: ObjectIdentifier::new_unwrap("1.3.36.3.3.2.8.1.1.13"),
        family: Family::Prime, field: BaseField::Fbp512, bits: 512, cofactor: 1,
        a: hex("7830a3318b603b89e2327145ac234cc594cbdd8d3df91610a83441caea9863bc
                2ded5d5aa8253aa10a2ef1c98b9ac8b57f1117a72bf2c7b9e7c1ac4d77fc94ca"),
        b: hex("3df91610a83441caea9863bc2ded5d5aa8253aa10a2ef1c98b9ac8b57f1117a7
                2bf2c7b9e7c1ac4d77fc94cadc083e67984050b75ebae5dd2809bd638016f723"),
        n: hex("aadd9db8dbe9c48b3fd4e6ae33c9fc07cb308db3b3c9d20ed6639cca70330870
                553e5c414ca92619418661197fac10471db1d381085ddaddb58796829ca90069"),
        generator: [
            hex("81aee4bdd82ed9645a21322e9c4c6a9385ed9f70b5d916c1b43b62eef4d0098e
                 ff3b1f78e2d0d48d50d1687b93b97d5f7c6d5047406a5e688b352209bcb9f822"),
            hex("7dde385d566332ecc0eabfa9cf7822fdf209f70024a57b1aa000c55b881f8111
                 b2dcde494a5f485e5bca4bd88a2763aed1ca2b2fa8f0540678cd1e0f3ad80892"),
        ],
    },
    Named {
        name: "secp256k1", aliases: &["ansip256k1", "P-256K"],
        oid: ObjectIdentifier::new_unwrap("1.3.132.0.10"),
        family: Family::Prime, field: BaseField::Fp256k1, bits: 256, cofactor: 1,
        a: hex("0"),
        b: hex("7"),
        n: hex("fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141"),
        generator: [
            hex("79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798"),
            hex("483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8"),
        ],
    },
];
