//! BIP-340's cases of the attacks on ranges and encodings. A key and an R are each an x alone.

use super::{Attacker, Draft};
use crate::engine::field::Uint;
use crate::engine::forge::draft::Pair;
use crate::engine::forge::notation::naturals;

/// Nobody can make a valid signature whose r or s is small enough to be written a second way. So
/// these catch a verifier that crashes or skips a record, and not one that reduces.
pub fn scalars(attacker: &mut Attacker) -> Vec<Draft> {
    let (curve, honest) = (attacker.curve, attacker.honest());
    let (r, s, ones) = (honest.commitment.x, honest.s, Uint::power_of_two(256) - Uint::ONE);
    let changes = [
        ([r, Uint::ZERO], "s = 0"),
        ([r, curve.id.n], "s = n"),
        ([r, ones], "s = 2^256 - 1"),
        ([r, (-s).value], "n - s"),
        ([Uint::ZERO, s.value], "r = 0"),
        ([Uint::ZERO, Uint::ZERO], "r = s = 0"),
        ([curve.field_size(), s.value], "r = p"),
        ([ones, s.value], "r = 2^256 - 1"),
    ];
    let change = |(halves, note): ([Uint; 2], _)| {
        honest.clone().with_signature(halves.map(|half| half.to_be_bytes(32)).concat()).note(note)
    };
    changes.map(change).into()
}

/// With the nonce 0, s·G − e·P = O, whatever r is stated.
pub fn infinities(attacker: &mut Attacker) -> Vec<Draft> {
    let random = attacker.nonce().point.x;
    let forge = |(r, name)| {
        let nonce = attacker.bare(attacker.curve.phantom(r));
        attacker.sign_with(&nonce).note(format!("s*G - e*P = O, with {name}"))
    };
    [(random, "a random r"), (Uint::ZERO, "r = 0"), (Uint::ONE, "r = 1")].map(forge).into()
}

pub fn keys(attacker: &mut Attacker) -> Vec<Draft> {
    let (curve, key) = (attacker.curve, attacker.fresh_key());
    let tiny = curve.first_point(naturals().skip(1));
    let unreduced = attacker.bare(curve.phantom(tiny.x + curve.field_size()));
    vec![
        attacker.sign_as(&Pair::new(-key.secret, key.point)).note("signed for the key with odd y"),
        attacker.sign_as(&unreduced).note("key: x not reduced"),
        attacker.sign_as(&attacker.bare(curve.neutral())).note("key: x = 0, with R = s*G"),
    ]
}
