//! Every attack of `forge`, on the smallest curve of each family and on those that have no vectors.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Reference, reference_for};
use crate::forge::{attacks_on, suite_flag};
use crate::support::{CURVES, Cpu, VALID, ecbv, from_lines, without};

const COMMON_ALGORITHMS: [&str; 6] = ["auto", "single", "antipa", "lockstep", "two-pass", "pairs"];

/// Records, and what the reference verifier says of them.
#[derive(Clone, Default)]
struct Judged {
    records: Vec<Value>,
    /// For each record, whether it is valid under each rule set.
    accepted: Vec<Vec<bool>>,
}

/// The index of the rule set that `verify` takes with no flag.
const DEFAULT_RULES: usize = 0;

impl Judged {
    /// The smallest batch that holds the attack, and at least two records.
    fn forge(curve: &str, attack: &str, reference: &dyn Reference) -> Self {
        let forge = |count: &str| {
            let flags = "--hint recid --seed 1 --threads 1";
            let suite = suite_flag(curve);
            ecbv(&format!("forge {suite} --attack {attack} --count {count} {flags}"))
        };
        let pair = forge("2").run();
        let records = if pair.code == 0 {
            from_lines(&pair.stdout)
        } else {
            let (advice, _) = pair.stderr.split_once(" or more").expect(&pair.stderr);
            forge(advice.rsplit(' ').next().unwrap()).records()
        };
        let accepted: Vec<_> = records.iter().map(|record| reference.accepts(record)).collect();
        for (record, accepted) in records.iter().zip(&accepted) {
            assert_eq!(record["expect"] == VALID, accepted[DEFAULT_RULES], "{attack}: {record}");
        }
        Self { records, accepted }
    }

    /// Only the verdicts under the default rules still hold.
    fn without_hints(&self) -> Self {
        let accepted = self.accepted.iter().map(|all| vec![all[DEFAULT_RULES]]).collect();
        Self { records: without(&self.records, &["recid", "R"]), accepted }
    }

    fn append(&mut self, other: Self) {
        self.records.extend(other.records);
        self.accepted.extend(other.accepted);
    }

    #[track_caller]
    fn require(&self, rules: usize, flags: &str, cpu: Cpu) {
        let verify = ecbv(&format!("verify --threads 1 {flags}")).cpu(cpu);
        let verdicts = verify.batch(&self.records).verdicts();
        assert_eq!(verdicts.len(), self.records.len());
        for ((record, accepted), verdict) in self.records.iter().zip(&self.accepted).zip(verdicts) {
            assert_eq!(verdict == VALID, accepted[rules], "{flags}, {cpu:?}: {verdict}: {record}");
        }
    }
}

/// Verifies the attacks one by one and then all together, and returns them with and without hints.
fn try_attacks(curve: &str, attacks: &[String]) -> Judged {
    let reference = reference_for(curve);
    let mut all = Judged::default();
    for attack in attacks {
        // A forgery cancels only in the batch that it was made for, with no other fault beside it.
        let batch = Judged::forge(curve, attack, &*reference);
        for algorithm in ["n-prime", "two-pass", "pairs"] {
            batch.require(DEFAULT_RULES, &format!("--algorithm {algorithm}"), Cpu::Tuned);
        }
        all.append(batch);
    }
    let answers: BTreeSet<_> = all.accepted.iter().map(|all| all[DEFAULT_RULES]).collect();
    assert_eq!(answers.len(), 2, "some records are valid, and some are not");
    for (rules, flags) in reference.rule_flags().iter().enumerate() {
        all.require(rules, flags, Cpu::Tuned);
    }
    all.append(all.without_hints());
    for algorithm in COMMON_ALGORITHMS {
        all.require(DEFAULT_RULES, &format!("--algorithm {algorithm}"), Cpu::Tuned);
    }
    all
}

fn try_every_attack(curve: &str) -> Judged {
    let attacks = attacks_on(curve);
    assert!(attacks.len() > 20, "{curve}: {attacks:?}");
    try_attacks(curve, &attacks)
}

#[test]
fn nist_prime() {
    try_every_attack("P-192");
}

#[test]
fn koblitz() {
    try_every_attack("K-163");
}

/// K-163 has the cofactor 2. With 4 there are more points of small order, and more x's for an r.
#[test]
fn koblitz_with_cofactor_4() {
    let mut attacks = attacks_on("K-233");
    attacks.retain(|attack| attack.starts_with("torsion") || attack == "large-x");
    try_attacks("K-233", &attacks);
}

#[test]
fn random_binary() {
    try_every_attack("B-163");
}

#[test]
fn ed25519() {
    try_every_attack("Ed25519");
}

#[test]
fn bip340() {
    let attacks = attacks_on("bip340");
    assert!(attacks.contains(&"sign-flip".into()), "{attacks:?}");
    try_attacks("bip340", &attacks);
}

/// They differ from Ed25519 only in what they hash.
#[test]
fn ed25519_variants() {
    for scheme in ["ed25519ph", "ed25519ctx"] {
        let batch = Judged::forge(scheme, "one-bad", &*reference_for(scheme));
        assert_ne!(batch.accepted[0], batch.accepted[1]);
    }
}

#[test]
fn strict_rules() {
    const STRICT: usize = 3;

    let reference = reference_for("Ed25519");
    for attack in ["small-order-a", "small-order-r", "noncanonical-a", "torsion-key"] {
        let forge = format!("forge --curve Ed25519 --rules strict --attack {attack} --seed 1");
        for record in ecbv(&forge).records() {
            assert_eq!(record["expect"] == VALID, reference.accepts(&record)[STRICT], "{record}");
            assert_eq!(record["expect"], record["expect_strict"]);
        }
    }
}

/// These curves have no code of their own but their fields'.
#[test]
fn brainpool() {
    for curve in CURVES.into_iter().filter(|curve| curve.starts_with("brainpool")) {
        try_every_attack(curve);
    }
}

/// Its endomorphism reaches into every kind of algorithm.
#[test]
fn secp256k1() {
    let all = try_every_attack("secp256k1");
    let sums = ["n-prime", "n-prime --msm straus", "sp-gcd", "s2-prime --randomizer ladder"];
    for algorithm in COMMON_ALGORITHMS.into_iter().chain(sums) {
        for cpu in Cpu::all_for("secp256k1") {
            all.require(DEFAULT_RULES, &format!("--algorithm {algorithm}"), cpu);
        }
    }
}

#[test]
fn the_curves_above_have_every_attack() {
    let listing = ecbv("list attacks").json();
    let names = listing["items"].as_array().unwrap().iter().map(|item| item["name"].as_str());
    let on_k233 = attacks_on("K-233").into_iter().filter(|attack| attack.starts_with("torsion"));
    let tried: BTreeSet<_> =
        ["P-192", "K-163", "Ed25519"].into_iter().flat_map(attacks_on).chain(on_k233).collect();
    assert_eq!(tried, names.map(|name| name.unwrap().to_owned()).collect());
}
