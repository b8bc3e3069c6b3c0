//! Numbers outside their range, most of them right modulo n.

use super::{Attack, Attacker, Draft, Fault, bip340, only_if, probes};
use crate::engine::field::Uint;
use crate::engine::forge::notation::naturals;
use crate::engine::scheme::{Scheme, SignatureFormat, encode_ecdsa};

pub const RANGE_SCALAR: Attack = Attack {
    name: "range-scalar",
    summary: "r or s is 0, n, or too large by a multiple of n",
    fault: Fault::ScalarRange,
    build: |attacker| match attacker.curve.scheme {
        Scheme::Ecdsa | Scheme::Ethereum => ecdsa_scalars(attacker),
        Scheme::Eddsa => eddsa_scalars(attacker),
        Scheme::Bip340 => bip340::scalars(attacker),
    },
    advice: "A range check is missing: require 0 < r < n and 0 < s < n (Ed25519: S < l; \
             BIP-340: r < p and s < n) before anything is reduced, and r + j·n below \
             the field's size.",
    ..Attack::USUAL
};

fn ecdsa_scalars(attacker: &mut Attacker) -> Vec<Draft> {
    let (curve, one, any) = (attacker.curve, attacker.small(1), attacker.any_s());
    let (n, zero) = (curve.id.n, Uint::ZERO);
    let least = curve.first_point(naturals().skip(1));
    let large = curve.first_point(naturals().skip(1).map(|i| n + i));
    let (honest, tiny, reduced) =
        (attacker.honest(), attacker.valid_with(least, one), attacker.valid_with(large, any));
    let blank = Draft { message: attacker.zero_digest(), ..honest.clone() };
    let (r, s) = (honest.commitment.x, honest.s.value);

    let changes = [
        (&honest, [zero, s], "r = 0"),
        (&honest, [r, zero], "s = 0"),
        (&honest, [zero, zero], "r = s = 0"),
        (&blank, [zero, s], "r = 0 and digest = 0, so u*G + v*Q = O"),
        (&honest, [n, s], "r = n"),
        (&honest, [r, n], "s = n"),
        (&honest, [n, n], "r = s = n"),
        (&honest, [n + Uint::ONE, s], "r = n + 1"),
        (&honest, [r + n, s], "r + n"),
        (&honest, [r, s + n], "s + n"),
        (&honest, [r + Uint::power_of_two(n.bits()), s], "r plus a bit past the length of n"),
        (&tiny, [least.x + n, Uint::ONE], "r + n, for a tiny r"),
        (&tiny, [least.x, n + Uint::ONE], "s = n + 1, for s = 1"),
        (&reduced, [large.x, any.value], "r is x(R) >= n, unreduced"),
    ];
    let format = attacker.style.format;
    let len = if format == SignatureFormat::Raw { curve.order().bytes() } else { Uint::BYTES };
    let mut cases: Vec<_> = (changes.into_iter())
        .filter(|(_, rs, _)| rs.iter().all(|half| half.bits() <= 8 * len))
        .map(|(draft, rs, note)| {
            draft.clone().with_signature(encode_ecdsa(rs, len, format)).note(note)
        })
        .collect();

    let mut wrapped =
        attacker.solve_for_key(curve.phantom(least.x + curve.field_size()), any, least);
    wrapped.encoded.recid = wrapped.encoded.recid.map(|recid| recid | u32::from(least.sign));
    wrapped.encoded.point = wrapped.encoded.point.map(|_| least.encode());
    cases.push(wrapped.note("r + j*n is x(R) plus the field's size"));
    if attacker.low_s {
        cases.extend((probes::HIGH_S.build)(attacker));
    }
    cases
}

fn eddsa_scalars(attacker: &mut Attacker) -> Vec<Draft> {
    let (l, honest) = (attacker.curve.id.n, attacker.honest());
    // Under the key O, R = S·B is valid for any S: here for those at the ends of the range.
    let (neutral, one) = (attacker.bare(attacker.curve.neutral()), attacker.small(1));
    let [at_zero, at_one, at_top] =
        [attacker.small(0), one, -one].map(|s| attacker.sign(&neutral, &attacker.pair(s)));
    let s = honest.s.value;
    let changes = [
        (&honest, s + l, "S + l"),
        (&honest, s + l.times(2), "S + 2l"),
        (&honest, s + l.times(8), "S + 8l"),
        (&honest, s + Uint::power_of_two(253), "S + 2^253"),
        (&honest, s + Uint::power_of_two(255), "S + 2^255"),
        (&honest, Uint::ZERO, "S = 0"),
        (&honest, l, "S = l"),
        (&honest, Uint::power_of_two(256) - Uint::ONE, "S = 2^256 - 1"),
        (&at_zero, Uint::ZERO, "A = O, R = S*B, S = 0"),
        (&at_one, Uint::ONE, "A = O, R = S*B, S = 1"),
        (&at_top, l - Uint::ONE, "A = O, R = S*B, S = l - 1"),
        (&at_zero, l, "A = O, R = S*B, S = l"),
        (&at_one, l + Uint::ONE, "A = O, R = S*B, S = l + 1"),
    ];
    let change = |(draft, s, note): (&Draft, Uint, _)| {
        let r = draft.commitment.encode();
        draft.clone().with_signature([&r[..], &s.to_le_bytes(r.len())].concat()).note(note)
    };
    changes.map(change).into()
}

pub const RANGE_INFINITY: Attack = Attack {
    name: "range-infinity",
    summary: "uG + vQ = O",
    fault: Fault::Infinity,
    curves: |curve| {
        only_if(Scheme::of(curve) != Scheme::Eddsa, "there O is a point like any other")
    },
    build: |attacker| {
        if attacker.curve.scheme == Scheme::Bip340 {
            return bip340::infinities(attacker);
        }
        let points = [
            (attacker.nonce().point, "random"),
            (attacker.curve.first_point(naturals().skip(1)), "tiny"),
        ];
        let forge = |(stated, size)| {
            let (s, note) = (attacker.any_s(), format!("u*G + v*Q = O, with a {size} r"));
            attacker.solve_for_key(stated, s, attacker.curve.neutral()).note(note)
        };
        points.map(forge).into()
    },
    advice: "Reject a record whose u·G + v·Q is the point at infinity: with X = Z = 0, the \
             projective test X = r·Z² holds for every r.",
    ..Attack::USUAL
};
