//! ECDSA records with a hint at R. The signature does not cover it, so anyone can change it.

use super::{Attack, Attacker, Draft, Fault, Need, Shape, ecdsa, plain};
use crate::engine::field::Uint;

pub const HONEST_RECID: Attack = Attack {
    name: "honest-recid",
    summary: "Valid records with a true `recid`",
    fault: Fault::Hints,
    curves: ecdsa,
    needs: Some(Need::Recid),
    advice: "A true `recid` is misread: its bit 0 is R's SEC 1 y bit, and x(R) = r + (recid >> 1)·n.",
    ..plain::HONEST
};

pub const HONEST_POINT: Attack = Attack {
    name: "honest-point",
    summary: "Valid records with a true `R`",
    needs: Some(Need::Point),
    advice: "A true `R` is misread: it is a SEC 1 point, and r is its x modulo n.",
    ..HONEST_RECID
};

pub const WRONG_HINT: Attack = Attack {
    name: "wrong-hint",
    summary: "Valid signatures with a false `recid`",
    fault: Fault::Hints,
    curves: ecdsa,
    needs: Some(Need::Recid),
    build: |attacker| {
        let lies = [(1, "sign bit flipped"), (2, "wrong j"), (16, "j beyond the field")];
        let lie = |(change, note): (u32, _)| {
            let mut draft = attacker.honest();
            draft.encoded.recid = draft.encoded.recid.map(|recid| recid ^ change);
            draft.note(note)
        };
        lies.map(lie).into()
    },
    advice: "A false hint is mishandled. If hints only save time, verify the record without it \
             when the sum fails; if they are part of the scheme (--strict-hints), reject it.",
    ..Attack::USUAL
};

pub const WRONG_HINT_POINT: Attack = Attack {
    name: "wrong-hint-point",
    summary: "Valid signatures with a false, off-curve or malformed `R`",
    needs: Some(Need::Point),
    build: wrong_points,
    ..WRONG_HINT
};

fn wrong_points(attacker: &mut Attacker) -> Vec<Draft> {
    let nonce = attacker.nonce();
    let mut off_curve = *nonce.point;
    off_curve.y =
        (attacker.curve.coordinate(off_curve.y) + attacker.curve.coordinate(Uint::ONE)).value;
    let lies = [
        ((-&nonce).bytes, "R negated"),
        (attacker.nonce().bytes, "R unrelated"),
        (vec![0], "R at infinity"),
        (nonce.bytes[..nonce.bytes.len() - 1].to_vec(), "R cut short"),
        (attacker.curve.point(off_curve).encode(), "R off the curve"),
    ];
    lies.map(|(bytes, note)| attacker.sign_with(&nonce.spelled(bytes)).note(note)).into()
}

/// Anyone can compute u·G + v·Q for any r and s, and call it R.
pub const HINT_FORGERY: Attack = Attack {
    name: "hint-forgery",
    summary: "A forgery whose `R` is uG + vQ, though x(R) is not r",
    fault: Fault::Hints,
    curves: ecdsa,
    needs: Some(Need::Point),
    shape: Shape::Together(1),
    build: |attacker| {
        let (victim, nonce, message, s) =
            (attacker.signer(), attacker.nonce(), attacker.message(), attacker.any_s());
        let mut forgery = attacker.assemble(&victim, &nonce, message, s);
        let [u, v] = attacker.equation(&forgery);
        forgery.encoded.point = Some((u * attacker.curve.generator() + v * victim.point).encode());
        vec![forgery.note("x(R) is not r")]
    },
    advice: "The verifier trusts hints: check that x(R) ≡ r (mod n) before R enters the sum.",
    ..Attack::USUAL
};
