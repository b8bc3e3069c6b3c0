//! Outside the catalogue: records that are valid or not by a matter of policy. Each list asks one
//! question, and its records are as ordinary as they can be in every other way.

use super::edwards::{as_key, noncanonical, respellings, small_points};
use super::small_points::shifted;
use super::{Attack, Attacker, Draft};
use crate::engine::forge::draft::Pair;

const fn probe(name: &'static str, build: fn(&mut Attacker) -> Vec<Draft>) -> Attack {
    Attack { name, build, ..Attack::USUAL }
}

/// A cofactorless sum erases a shift of order 2 every other time, so those show it soonest.
pub const COFACTORED: Attack = probe("cofactored", |attacker| {
    [8, 4, 2, 2, 2, 2].map(|order| shifted(attacker, attacker.curve.torsion(order))).into()
});

pub const NONCANONICAL_A: Attack =
    probe("noncanonical_a", |attacker| under_each(&noncanonical(attacker), attacker));

pub const NONCANONICAL_R: Attack = probe("noncanonical_r", |attacker| {
    let nonces = respellings(attacker, attacker.curve.neutral());
    nonces.iter().map(|nonce| attacker.sign_with(nonce)).collect()
});

/// Of the orders 1, 8, 4, 8 and 2.
pub const SMALL_ORDER_A: Attack =
    probe("small_order_a", |attacker| under_each(&small_points(attacker)[..5], attacker));

pub const SMALL_ORDER_R: Attack = probe("small_order_r", |attacker| {
    vec![attacker.sign_with(&attacker.bare(attacker.curve.neutral()))]
});

pub const HIGH_S: Attack = probe("high_s", |attacker| {
    let high = attacker.retry(|attacker| {
        let (key, nonce, message) = (attacker.signer(), attacker.nonce(), attacker.message());
        let draft = attacker.sign_message(&key, &nonce, message);
        attacker.curve.order().is_high(&draft.s.value).then_some(draft)
    });
    vec![high.note("high s")]
});

pub const HYBRID_KEYS: Attack = probe("hybrid_keys", |attacker| {
    let key = attacker.fresh_key();
    let hybrid = [&[6 + u8::from(key.point.sign)], &key.bytes[1..]].concat();
    vec![attacker.sign_as(&key.spelled(hybrid))]
});

/// Records with h·A = O, on which both equations hold.
fn under_each(keys: &[Pair], attacker: &mut Attacker) -> Vec<Draft> {
    keys.iter().map(|key| as_key(attacker, key).remove(0)).collect()
}
