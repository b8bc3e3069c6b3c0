//! Valid batches that lead a verifier into its special cases: equal points, opposite points, zeros.

use num_bigint::BigUint;

use super::{Attack, Draft, Lab, Need, Shape, ecdsa, only_if};
use crate::engine::field::Uint;
use crate::engine::forge::draft::{Message, Pair};
use crate::engine::forge::notation::{View, naturals};
use crate::engine::scheme::Hash;

pub const DUPLICATE: Attack = Attack {
    name: "degenerate-duplicate",
    summary: "The same record three times",
    shape: Shape::Together(3),
    build: |lab| vec![lab.honest().note("duplicate"); 3],
    advice: "Duplicate records are valid: merge them, or fall back to single verification when \
             equal points give a zero denominator.",
    ..Attack::USUAL
};

pub const SHARED_NONCE: Attack = Attack {
    name: "degenerate-shared-nonce",
    summary: "R, R and −R under different keys",
    shape: Shape::Together(3),
    build: |lab| {
        let nonce = lab.nonce();
        let sign = |(nonce, note)| {
            let key = lab.fresh_key();
            lab.sign(&key, nonce).note(note)
        };
        [(&nonce, "nonce point R"), (&nonce, "nonce point R"), (&-&nonce, "nonce point -R")]
            .map(sign)
            .into()
    },
    advice: "Valid records can have equal or opposite points: every addition must handle P + P \
             and P − P, or fall back to single verification.",
    ..Attack::USUAL
};

pub const OPPOSITE_KEYS: Attack = Attack {
    name: "degenerate-opposite-keys",
    summary: "Keys Q and −Q",
    shape: Shape::Together(2),
    build: |lab| {
        let key = lab.fresh_key();
        vec![lab.sign_as(&key).note("key Q"), lab.sign_as(&-&key).note("key -Q")]
    },
    advice: "Q and −Q are different keys: tell keys apart by both coordinates, and let additions \
             handle P − P.",
    ..Attack::USUAL
};

pub const KEY_G: Attack = Attack {
    name: "degenerate-key-g",
    summary: "Q = G, and Q = R = G",
    shape: Shape::Together(2),
    build: |lab| under_generator(lab, lab.pair(lab.small(1)), "G"),
    ..SHARED_NONCE
};

pub const KEY_MINUS_G: Attack = Attack {
    name: "degenerate-key-minus-g",
    summary: "Q = −G, and Q = R = −G",
    build: |lab| under_generator(lab, lab.pair(-lab.small(1)), "-G"),
    ..KEY_G
};

fn under_generator(lab: &mut Lab, key: Pair, name: &str) -> Vec<Draft> {
    let plain = lab.sign_as(&key).note(format!("Q = {name}"));
    vec![plain, lab.sign(&key, &key).note(format!("Q = R = {name}"))]
}

pub const SUM_ZERO: Attack = Attack {
    name: "degenerate-sum-zero",
    summary: "R's that sum to O",
    shape: Shape::Whole(2),
    build: |lab| {
        let mut nonces: Vec<_> = (1..lab.layout.count).map(|_| lab.nonce()).collect();
        nonces.push(lab.pair(nonces.iter().fold(lab.small(0), |rest, nonce| rest - nonce.secret)));
        nonces.iter().map(|nonce| lab.sign_with(nonce).note("the R's sum to O")).collect()
    },
    advice: "A sum of valid records can be O, which has no coordinates: handle it, or fall back to \
             single verification.",
    ..Attack::USUAL
};

pub const NEGATED_S: Attack = Attack {
    name: "degenerate-negated-s",
    summary: "(r, s) with (r, n − s)",
    curves: ecdsa,
    shape: Shape::Together(2),
    build: |lab| {
        let (key, nonce, message) = (lab.signer(), lab.nonce(), lab.message());
        vec![
            lab.sign_message(&key, &nonce, message.clone()).note("(r, s)"),
            lab.sign_message(&key, &-&nonce, message).note("(r, n - s)"),
        ]
    },
    advice: "(r, s) and (r, n − s) are both valid, with opposite R's: accept a high s, and let \
             additions handle P − P.",
    ..Attack::USUAL
};

/// With d = e/r, v·Q = (r/s)·(e/r)·G = u·G.
pub const DOUBLING: Attack = Attack {
    name: "degenerate-doubling",
    summary: "uG = vQ",
    curves: ecdsa,
    shape: Shape::Together(1),
    build: |lab| {
        let (nonce, message) = (lab.nonce(), lab.message());
        let key = lab.pair(lab.e(&message) / lab.r(nonce.point));
        vec![lab.sign_message(&key, &nonce, message).note("u*G = v*Q")]
    },
    advice: "u·G can equal v·Q: the addition that joins them must handle P + P.",
    ..Attack::USUAL
};

pub const DIGEST_ZERO: Attack = Attack {
    name: "degenerate-digest-zero",
    summary: "A digest of 0",
    curves: ecdsa,
    needs: Some(Need::Digest),
    shape: Shape::Together(1),
    build: |lab| vec![sign_digest(lab, lab.zero_digest()).note("digest = 0")],
    advice: "A digest of 0 is valid, and makes u·G = O: multiplication and addition must handle it.",
    ..Attack::USUAL
};

pub const DIGEST_LARGE: Attack = Attack {
    name: "degenerate-digest-large",
    summary: "Digests of n and more",
    curves: |curve| ecdsa(curve).and(only_if(curve.n.bits() <= 512, "every digest is below its n")),
    needs: Some(Need::Digest),
    build: large_digests,
    advice: "Cut the digest to the length of n in bits, then reduce it modulo n: it may be n or more.",
    ..Attack::USUAL
};

fn sign_digest(lab: &mut Lab, digest: Message) -> Draft {
    let (key, nonce) = (lab.signer(), lab.nonce());
    lab.sign_message(&key, &nonce, digest)
}

fn large_digests(lab: &mut Lab) -> Vec<Draft> {
    let (n, usual) = (lab.curve.id.n, Hash::default_for(lab.curve.id));
    let hash = if 8 * usual.bytes() >= n.bits() { usual } else { Hash::Sha512 };
    let ones = Uint::power_of_two(n.bits()) - Uint::ONE;
    let sign = |(value, name): (Uint, _)| {
        let digest = (BigUint::from(value) << (8 * hash.bytes() - n.bits())).to_bytes_be();
        sign_digest(lab, Message::Digest(hash, digest)).note(format!("truncated digest = {name}"))
    };
    [(n, "n"), (n + Uint::ONE, "n + 1"), (ones, "all ones")].map(sign).into()
}

pub const TINY: Attack = Attack {
    name: "degenerate-tiny",
    summary: "The smallest and largest r and s",
    curves: ecdsa,
    build: |lab| {
        let (curve, one) = (lab.curve, lab.small(1));
        let least = curve.first_point(naturals().skip(1));
        let most = curve.first_point(naturals().skip(1).map(|i| curve.id.n - i));
        vec![
            lab.valid_with(least, one).note("smallest r, s = 1"),
            lab.valid_with(least, lab.r(least)).note("smallest r, s = r"),
            lab.valid_with(least, -one).note("smallest r, s = n - 1"),
            lab.valid_with(most, -one).note("largest r, s = n - 1"),
        ]
    },
    advice: "Every r and s from 1 to n − 1 is allowed: look at the bounds, and at short integers.",
    ..Attack::USUAL
};

pub const X_ZERO: Attack = Attack {
    name: "degenerate-x-zero",
    summary: "x(Q) = 0, and R's whose sum has x = 0",
    curves: |curve| {
        let exists = curve.cofactor == 1 && View::of(curve).lift(Uint::ZERO).is_some();
        ecdsa(curve).and(only_if(exists, "it has no point of order n with x = 0"))
    },
    shape: Shape::Whole(2),
    build: x_zero,
    advice: "A point with x = 0 is an ordinary point: do not take it for O, and do not divide by \
             its x, as some ladders do.",
    ..Attack::USUAL
};

fn x_zero(lab: &mut Lab) -> Vec<Draft> {
    let target = lab.curve.lift(Uint::ZERO).expect("the attack exists on this curve");
    let first =
        if lab.forms.digest { lab.valid_under(target).note("x(Q) = 0") } else { lab.honest() };
    let mut drafts = vec![first];
    drafts.extend((2..lab.layout.count).map(|_| lab.honest()));
    let (rest, s) =
        (drafts.iter().fold(target, |rest, draft| rest - draft.commitment), lab.scalar());
    drafts.push(lab.valid_with(rest, s).note("brings the sum of the R's to x = 0"));
    drafts
}
