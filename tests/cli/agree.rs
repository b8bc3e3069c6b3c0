//! Key agreement: the published answers, certificate chains, and key confirmation.

use der::asn1::{BitStringRef, OctetStringRef};
use der::{Decode, Encode};
use hmac::{KeyInit, Mac, SimpleHmac};
use num_bigint::BigUint;
use serde_json::Value;
use sha2::{Digest, Sha256};
use spki::SubjectPublicKeyInfoRef;

use crate::support::{Ecbv, Scratch, ecbv, read_records, read_text, to_lines, with, without};
use crate::vectors::folder;

const METHODS: [&str; 4] = ["separate", "antipa", "combined", "combined-naf --unsafe"];
const ECDH: [&str; 2] = ["--key a.key --peer b.pub", "--key b.key --peer a.pub"];
const ECMQV: [&str; 2] = [
    "--scheme ecmqv --key a.key --peer b.pub --ephemeral x.key --peer-ephemeral y.pub",
    "--scheme ecmqv --key b.key --peer a.pub --ephemeral y.key --peer-ephemeral x.pub",
];

fn bytes(hex: &Value) -> Vec<u8> {
    const_hex::decode(hex.as_str().unwrap()).unwrap()
}

/// Key files and certificates on one curve.
struct Keys {
    scratch: Scratch,
    /// The DER of some public key on the curve.
    sample: Vec<u8>,
}

impl Keys {
    fn on(curve: &str) -> Self {
        let pem = read_text(format!("fixtures/keys/{curve}.pub.pem"));
        Self { scratch: Scratch::new(), sample: der::pem::decode_vec(pem.as_bytes()).unwrap().1 }
    }

    /// With NAME.key and NAME.pub for each name, the same in every run.
    fn named(curve: &str, names: &str) -> Self {
        let keys = Self::on(curve);
        for name in names.split(' ') {
            let filler = [Sha256::digest(name); 3].concat();
            keys.write_secret(name, &filler[..keys.info().subject_public_key.bit_len() / 16 - 2]);
            keys.write_public(name, &keys.point(name));
        }
        keys
    }

    fn info(&self) -> SubjectPublicKeyInfoRef<'_> {
        SubjectPublicKeyInfoRef::from_der(&self.sample).unwrap()
    }

    fn write_secret(&self, name: &str, private_key: &[u8]) {
        let inner = sec1::EcPrivateKey { private_key, parameters: None, public_key: None };
        let inner = inner.to_der().unwrap();
        let inner = OctetStringRef::new(&inner).unwrap();
        let der = pkcs8::PrivateKeyInfoRef::new(self.info().algorithm, inner).to_der();
        self.scratch.write(&format!("{name}.key"), der.unwrap());
    }

    fn write_public(&self, name: &str, point: &[u8]) {
        let subject_public_key = BitStringRef::from_bytes(point).unwrap();
        let info = SubjectPublicKeyInfoRef { subject_public_key, ..self.info() };
        self.scratch.write(&format!("{name}.pub"), info.to_der().unwrap());
    }

    fn point(&self, name: &str) -> Vec<u8> {
        bytes(&self.sign(name, "none", [])["pub"])
    }

    fn sign(&self, signer: &str, hint: &str, message: impl Into<Vec<u8>>) -> Value {
        let sign = self.scratch.ecbv(&format!("sign --key {signer}.key --hint {hint}"));
        sign.stdin(message).records().remove(0)
    }

    fn certify(&self, issuer: &str, subject: &str) -> Value {
        self.sign(issuer, "point", self.scratch.read(&format!("{subject}.pub")))
    }

    fn agree(&self, flags: &str) -> Ecbv {
        self.scratch.ecbv(&format!("agree {flags}"))
    }

    fn certified(&self, flags: &str, method: &str, chain: &[Value]) -> Ecbv {
        self.agree(&format!("{flags} --method {method} --ca ca.pub --certs -")).batch(chain)
    }

    /// Our report, given the tag of an honest peer.
    fn confirmed(&self, [ours, theirs]: [&str; 2], method: &str, chain: &[Value]) -> Value {
        let tag = self.agree(theirs).json()["our_tag"].as_str().unwrap().to_owned();
        let run = self.certified(&format!("{ours} --format json --confirm {tag}"), method, chain);
        let run = run.run();
        let report: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
        assert_eq!(run.code, i32::from(report["z"].is_null()), "{report}");
        assert_eq!(report["confirmed"], run.code == 0);
        assert_eq!(report["peer_tag"].as_str(), (run.code == 0).then_some(&*tag));
        report
    }
}

#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn ecdh_gives_the_published_answers() {
    let records = read_records(folder().join("kas/ecc-cdh.jsonl"));
    assert_eq!(records.len(), 375);
    for record in records {
        let keys = Keys::on(record["curve"].as_str().unwrap());
        keys.write_secret("a", &bytes(&record["priv"]));
        keys.write_public("b", &bytes(&record["peer_pub"]));
        assert_eq!(keys.agree(ECDH[0]).json()["z"], record["z"], "{}", record["id"]);
    }
}

/// Twelve of the answers were computed with another associate value than the standard's.
#[test]
#[ignore = "needs the vectors that ECBV_VECTORS names"]
fn ecmqv_gives_the_published_answers_that_conform() {
    let mut matches = 0;
    for record in read_records(folder().join("kas/ecc-mqv.jsonl")) {
        let keys = Keys::on(record["curve"].as_str().unwrap());
        let mut sides = ECMQV.map(String::from);
        for (name, field) in
            [("a", "u_static"), ("b", "v_static"), ("x", "u_ephemeral"), ("y", "v_ephemeral")]
        {
            if let Some(secret) = record.get(format!("{field}_priv")) {
                keys.write_secret(name, &bytes(secret));
                keys.write_public(name, &bytes(&record[format!("{field}_pub")]));
            } else {
                let drop = |side: String| side.replace("--peer-ephemeral y.pub", "");
                sides = sides.map(|side| drop(side).replace("--ephemeral y.key", ""));
            }
        }
        let [u, v] = sides.map(|side| keys.agree(&side).json());
        assert_eq!([&u["z"], &u["our_tag"]], [&v["z"], &v["peer_tag"]]);
        assert_eq!(record["avf_standard"], u["z"] == record["z"], "{}", record["id"]);
        matches += usize::from(u["z"] == record["z"]);
    }
    assert_eq!(matches, 18);
}

#[test]
fn every_method_gives_the_same_key_and_refuses_a_bad_signature() {
    for curve in ["P-224", "P-521", "K-233", "B-163", "secp256k1"] {
        let keys = Keys::named(curve, "a b x y ca sub");
        let direct = [keys.certify("ca", "b")];
        let chain = [keys.certify("ca", "sub"), keys.sign("sub", "recid", keys.point("b"))];
        for (sides, chain, methods) in [
            (ECDH, &direct[..], &METHODS[..]),
            (ECDH, &chain, &METHODS[..3]),
            (ECMQV, &chain, &METHODS[..3]),
        ] {
            let z = &keys.agree(sides[1]).json()["z"];
            for method in methods {
                assert_eq!(keys.confirmed(sides, method, chain)["z"], *z, "{curve} {method}");
                let reason = if method.contains("combined") { "confirmation" } else { "equation" };
                for i in 0..chain.len() {
                    // Only the equation can tell that the signature is on another digest.
                    let mut bad = chain.to_vec();
                    bad[i]["hash"] = "SHA-1".into();
                    assert_eq!(keys.confirmed(sides, method, &bad)["reason"], reason);
                }
            }
        }
    }
}

#[test]
fn a_combined_method_prints_only_our_tag_until_it_is_confirmed() {
    let keys = Keys::named("P-256", "a b ca");
    let (good, peer) = ([keys.certify("ca", "b")], keys.agree(ECDH[1]).json());
    let bad = [with(&good[0], "hash", "SHA-1")];
    for method in &METHODS[2..] {
        let text = |chain| keys.certified(ECDH[0], method, chain).exits(0).stdout;
        assert_eq!(text(&good), format!("our_tag: {}\n", peer["peer_tag"].as_str().unwrap()));
        // The coefficient is fresh, so a wrong key is never the same twice.
        assert_ne!(text(&bad), text(&bad));

        let report = keys.certified(ECDH[0], method, &good).json();
        assert!(report.get("z").or(report.get("peer_tag")).is_none(), "{report}");
        let reflected = format!("{} --confirm {}", ECDH[0], report["our_tag"].as_str().unwrap());
        assert_eq!(keys.certified(&reflected, method, &good).exits(1).stdout, "");
    }
}

#[test]
fn the_tags_are_as_documented() {
    let keys = Keys::named("P-192", "a b x y");
    for (flags, scheme, names) in [(ECDH[0], "ecdh", "a b"), (ECMQV[0], "ecmqv", "a x b y")] {
        let report = keys.agree(flags).json();
        let input = [&[0, 0, 0, 1], &bytes(&report["z"])[..], b"ecbv key confirmation"].concat();
        let mut hmac = SimpleHmac::<Sha256>::new_from_slice(&Sha256::digest(input)).unwrap();
        hmac.update(scheme.as_bytes());
        names.split(' ').for_each(|name| hmac.update(&keys.point(name)));
        hmac.verify_slice(&bytes(&report["our_tag"])).unwrap();
        let wrong = format!("{flags} --confirm {}", "00".repeat(32));
        assert_eq!(keys.agree(&wrong).exits(1).stdout, "");
    }
}

#[test]
fn a_chain_must_lead_from_the_authority_to_the_peer() {
    let keys = Keys::named("P-192", "a b ca sub other");
    let [top, leaf] = [keys.certify("ca", "sub"), keys.certify("sub", "b")];
    let stray = keys.certify("other", "b");
    for method in &METHODS[..3] {
        for (chain, reason, line) in [
            (vec![leaf.clone()], "issuer", 1),
            (vec![top.clone()], "subject", 1),
            (vec![leaf.clone(), top.clone()], "issuer", 1),
            (vec![top.clone(), stray.clone()], "issuer", 2),
            (vec![top.clone(), keys.certify("sub", "other")], "subject", 2),
            (vec![top.clone(), with(&leaf, "sig", "00")], "signature", 2),
            (vec![with(&top, "sig", "00".repeat(48)), leaf.clone()], "range", 1),
        ] {
            let report = keys.confirmed(ECDH, method, &chain);
            assert_eq!((report["reason"].as_str(), &report["line"]), (Some(reason), &line.into()));
        }
        let unnamed = |last: &Value| without(&[top.clone(), last.clone()], &["pub", "curve"]);
        assert_eq!(keys.confirmed(ECDH, method, &unnamed(&leaf))["certificates"], 2);
        assert!(keys.confirmed(ECDH, method, &unnamed(&stray))["z"].is_null());
    }
}

#[test]
fn a_certificate_may_sign_any_form_of_the_key() {
    let keys = Keys::named("P-192", "a b ca");
    let (point, der) = (keys.point("b"), keys.scratch.read("b.pub"));
    let compressed = [&[2 + point[48] % 2], &point[1..25]].concat();
    let pem = der::pem::encode_string("PUBLIC KEY", der::pem::LineEnding::LF, &der).unwrap();
    let hex = const_hex::encode(&point) + "\n";
    let forms = [point, compressed, der, pem.into(), hex.into()];
    for certificate in forms.map(|form| keys.sign("ca", "recid", form)) {
        assert_eq!(keys.confirmed(ECDH, "combined", &[certificate])["confirmed"], true);
    }
}

/// With R = k·G and s = (e + r·d)/k, Δ is O whatever r is.
#[test]
fn a_commitment_must_fit_r() {
    let keys = Keys::named("P-192", "a b ca");
    let n = BigUint::parse_bytes(b"ffffffffffffffffffffffff99def836146bc9b1b4d22831", 16).unwrap();
    let (k, d) = (BigUint::from(5_u8), BigUint::from(7_u8));
    keys.write_secret("k", &k.to_bytes_be());
    keys.write_secret("ca", &d.to_bytes_be());
    keys.write_public("ca", &keys.point("ca"));
    let e = BigUint::from_bytes_be(&Sha256::digest(keys.scratch.read("b.pub"))[..24]);
    let commitment = keys.point("k");
    let signed = |r: BigUint| {
        let s = (&e + &r * &d) * k.modinv(&n).unwrap() % &n;
        let record = with(&keys.certify("ca", "b"), "R", const_hex::encode(&commitment));
        [with(&record, "sig", format!("{r:048x}{s:048x}"))]
    };
    let x = BigUint::from_bytes_be(&commitment[1..25]);
    for (method, reason) in METHODS.into_iter().zip(["equation", "equation", "hint", "hint"]) {
        assert_eq!(keys.confirmed(ECDH, method, &signed(x.clone()))["confirmed"], true);
        assert_eq!(keys.confirmed(ECDH, method, &signed(&x + 1_u8))["reason"], reason);
    }
}

#[test]
fn a_commitment_must_be_a_point_of_order_n() {
    let keys = Keys::named("K-163", "a b ca");
    let forge = keys.scratch.ecbv("forge --curve K-163 --attack torsion-r2-single --hint point");
    let forged = forge.records().into_iter().find(|record| record["expect"] == "invalid").unwrap();
    let honest = keys.certify("ca", "b");
    // This R fits its r, and has order 2n.
    let shifted = [with(&with(&honest, "sig", forged["sig"].clone()), "R", forged["R"].clone())];
    for method in &METHODS[2..] {
        assert_eq!(keys.confirmed(ECDH, method, &shifted)["reason"], "hint");
        for point in [&*format!("04{}", "01".repeat(42)), "00", "not hex"] {
            let chain = [with(&honest, "R", point)];
            assert_eq!(keys.confirmed(ECDH, method, &chain)["reason"], "hint");
            assert_eq!(keys.confirmed(ECDH, "antipa", &chain)["confirmed"], true);
        }
    }
}

#[test]
fn a_key_with_few_digits_gets_a_uniform_coefficient() {
    let keys = Keys::named("P-256", "b ca");
    let good = [keys.certify("ca", "b")];
    // 3^80 < √n < 3^81, and the NAF of 0x55…5 has four digits for each byte.
    for (secret, method) in [
        (vec![1], "combined"),
        (vec![0x55; 20], "combined"),
        ([vec![1], vec![0x55; 20]].concat(), "combined-naf"),
    ] {
        keys.write_secret("a", &secret);
        keys.write_public("a", &keys.point("a"));
        let report = keys.confirmed(ECDH, METHODS[3], &good);
        assert_eq!((report["method"].as_str(), report["z"].is_string()), (Some(method), true));
    }
}

#[test]
fn bad_input_is_an_error() {
    let keys = Keys::named("K-163", "a b x y ca");
    let (good, scratch) = (keys.certify("ca", "b"), &keys.scratch);
    // (0, 1) is on the curve, and has order 2.
    keys.write_public("small", &[&[4][..], &[0; 41], &[1]].concat());
    scratch.write("p256.pub", read_text("fixtures/keys/P-256.pub.pem"));
    scratch.write("ed.key", read_text("fixtures/keys/Ed25519.pem"));
    let digest =
        with(&without(std::slice::from_ref(&good), &["msg"])[0], "digest", "00".repeat(32));
    for (name, chain) in [
        ("empty", vec![]),
        ("two", vec![keys.certify("ca", "ca"), good.clone()]),
        ("plain", without(std::slice::from_ref(&good), &["R"])),
        ("digest", vec![digest]),
        ("file", scratch.ecbv("sign --key ca.key --hint point b.pub").records()),
        ("scheme", without(&[with(&good, "scheme", "rsa")], &["curve"])),
        ("text", vec![keys.sign("ca", "point", "no key")]),
        ("curve", vec![with(&good, "curve", "B-163")]),
    ] {
        scratch.write(name, to_lines(&chain));
    }
    let own = format!("--key a.key --peer a.pub --confirm {}", "00".repeat(32));
    for (flags, cause, hint) in [
        ("--key a.pub --peer b.pub", "a.pub: this is a public key", "private"),
        ("--key a.key --peer small.pub", "small.pub: not a valid K-163 key", ""),
        ("--key a.key --peer p256.pub", "p256.pub: the key is on P-256", "one curve"),
        ("--key ed.key --peer ed.key", "ed.key: Ed25519 keys only sign", "P-256"),
        ("--key - --peer -", "stdin is needed twice", "name a file"),
        (&own, "the peer's keys are our own", "--peer"),
    ] {
        keys.agree(flags).fails(cause, hint);
    }
    for (flags, cause, hint) in [
        ("--ephemeral x.key", "ecdh takes no ephemeral keys", "ecmqv"),
        ("--scheme ecmqv", "ecmqv needs ephemeral keys", "--peer-ephemeral"),
        ("--scheme ecmqv --peer-ephemeral small.pub", "small.pub: not a valid", ""),
        ("--scheme ecmqv --ephemeral x.key --method combined-naf", "combined-naf is for", ""),
        ("--method combined-naf", "the time that combined-naf takes", "--unsafe"),
        ("--ca ca.pub --certs two --method combined-naf --unsafe", "combined-naf takes one", ""),
        ("--ca ca.pub --certs plain --method combined", "plain:1: no `R`", "ecbv hint"),
        ("--ca small.pub --certs two", "small.pub: not a valid", ""),
        ("--ca ca.pub --certs empty", "empty: no records", "ecbv sign"),
        ("--ca ca.pub --certs digest", "digest:1: a `digest` certifies no key", "`msg`"),
        ("--ca ca.pub --certs file", "file:1: a certificate comes from the peer", "< PUB"),
        ("--ca ca.pub --certs scheme", "scheme:1: the certificate is in rsa", "one curve"),
        ("--ca ca.pub --certs text", "text:1: the message is not a valid K-163", "SEC 1"),
        ("--ca ca.pub --certs curve", "curve:1: the certificate is on B-163", "one curve"),
    ] {
        keys.agree(&format!("{} {flags}", ECDH[0])).fails(cause, hint);
    }
    for flags in ["--ca ca.pub", "--certs two", "--confirm 00"] {
        assert_eq!(keys.agree(&format!("{} {flags}", ECDH[0])).exits(2).stdout, "");
    }
}

#[test]
fn an_even_signature_needs_no_hint() {
    let keys = Keys::named("P-256", "a b c1 c2 c3 c4 c5 ca");
    let mut parities = std::collections::BTreeSet::new();
    for middle in ["c1", "c2", "c3", "c4", "c5"] {
        let chain = [keys.certify("ca", middle), keys.certify(middle, "b")];
        let are_even =
            chain.iter().all(|record| bytes(&record["R"]).last().unwrap().is_multiple_of(2));
        parities.insert(are_even);
        let plain = without(&chain, &["R"]);
        let reason = |method: &str, chain: &[Value]| {
            keys.confirmed(ECDH, &format!("{method} --assume-even"), chain)["reason"].clone()
        };
        // An odd R spoils a combined key, and only costs time elsewhere.
        assert_eq!(reason("combined", &plain).as_str(), (!are_even).then_some("confirmation"));
        assert!(reason("antipa", &plain).is_null() && reason("combined", &chain).is_null());

        let even = ecbv("hint --as even").batch(&plain).records();
        assert!(reason("combined", &even).is_null());
        let forged = [with(&even[0], "sig", even[1]["sig"].clone()), even[1].clone()];
        assert_eq!(reason("combined", &forged), "confirmation");
        assert!(
            keys.certified(ECDH[0], "combined", &even).exits(2).stderr.contains("--assume-even")
        );
    }
    assert_eq!(parities.len(), 2);
}

#[test]
fn the_benchmark_counts_what_a_certificate_adds() {
    let saved = ecbv("bench --preset struik --time 1e-9 --seed 1 --format json").ok();
    let results: Value = serde_json::from_str(&saved).unwrap();
    let rows = results["results"].as_array().unwrap();
    // Figure 4 adds RSA at five lengths, and two methods on four more curves.
    assert_eq!(rows.len(), 7 + 5 + 8);
    for row in &rows[..7] {
        let [all, key] = ["ops", "baseline_ops"].map(|ops| row[ops]["point_double"].as_i64());
        let expected = match row["randomizer"].as_str().unwrap() {
            "separate" => 384,
            "antipa" => 192,
            _ => 0,
        };
        assert!((all.unwrap() - key.unwrap() - expected).abs() < 10, "{row}");
    }
    let text = ecbv("bench --from -").stdin(saved).ok();
    for part in
        ["Figure 1", "Figure 2", "Figure 3", "Figure 4", "15360", "| 852", "| 2.34", "| 1.67"]
    {
        assert!(text.contains(part), "{part}: {text}");
    }
    assert!(text.lines().all(|line| line.chars().count() <= 120), "{text}");
}
