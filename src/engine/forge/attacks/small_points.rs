//! Errors of small order, which even a secret random coefficient erases with fair probability.

use super::{Attack, Attacker, Draft, Exists, Fault, Shape, ecdsa, only_if};
use crate::engine::curve::CurveId;
use crate::engine::forge::draft::Pair;
use crate::engine::forge::invalid_curve::{twist_abscissa, twist_order};
use crate::engine::forge::notation::Point;
use crate::engine::scheme::{Coordinates, Scheme};

pub const TWIST: Attack = Attack {
    name: "twist",
    summary: "Two records with uG + vQ = O, whose r has small order on the twist",
    fault: Fault::CurveCheck,
    curves: |curve| {
        ecdsa(curve)?;
        only_if(twist_order(curve).is_some(), "its twist has no usable point of small order")
    },
    shape: Shape::Together(2),
    build: |attacker| vec![on_twist(attacker, false), on_twist(attacker, true)],
    advice: "There is no on-curve check for R: before any arithmetic on x alone, check that r is \
             the x of a point of the curve, and not of its twist.",
    ..Attack::USUAL
};

pub const TWIST_SINGLE: Attack = Attack {
    name: "twist-single",
    summary: "One such record",
    shape: Shape::Together(1),
    build: |attacker| vec![on_twist(attacker, false)],
    ..TWIST
};

/// Karati 2014, §4.2.5 and §4.8. The record adds O to one side of the equation, and z·R to the other.
fn on_twist(attacker: &mut Attacker, sign: bool) -> Draft {
    let curve = attacker.curve;
    let order = twist_order(curve.id).expect("the attack exists on this curve");
    let x = *attacker.twist_abscissa.get_or_insert_with(|| twist_abscissa(curve, order));
    let (stated, s) = (curve.point(Coordinates { sign, ..*curve.phantom(x) }), attacker.any_s());
    let note = format!("r is on the twist, with order {order}");
    attacker.solve_for_key(stated, s, curve.neutral()).note(note).hiding(order)
}

pub const TORSION_R2: Attack = Attack {
    name: "torsion-r2",
    summary: "Two R's shifted by the point of order 2",
    fault: Fault::SubgroupCheck,
    curves: |curve| ecdsa(curve).and(has_cofactor(curve)),
    shape: Shape::Together(2),
    build: |attacker| opposite_shifts(attacker, 2),
    advice: "There is no subgroup check for R: check that each R has order n, since a coefficient \
             can erase a component of order 2 or 4.",
    ..Attack::USUAL
};

pub const TORSION_R2_SINGLE: Attack = Attack {
    name: "torsion-r2-single",
    summary: "One R shifted by the point of order 2",
    shape: Shape::Together(1),
    build: |attacker| vec![shifted(attacker, attacker.curve.torsion(2))],
    ..TORSION_R2
};

pub const TORSION_R4: Attack = Attack {
    name: "torsion-r4",
    summary: "Two R's shifted by opposite points of order 4",
    curves: |curve| ecdsa(curve).and(only_if(curve.cofactor == 4, "it has no point of order 4")),
    build: |attacker| opposite_shifts(attacker, 4),
    ..TORSION_R2
};

pub const TORSION_R4_SINGLE: Attack = Attack {
    name: "torsion-r4-single",
    summary: "One R shifted by a point of order 4",
    shape: Shape::Together(1),
    build: |attacker| vec![shifted(attacker, attacker.curve.torsion(4))],
    ..TORSION_R4
};

fn has_cofactor(curve: CurveId) -> Exists {
    only_if(curve.cofactor > 1, "its order is prime, so it has no point of small order")
}

/// Signed with k, for R = k·G + T.
pub fn shifted(attacker: &mut Attacker, torsion: Point) -> Draft {
    let (nonce, order) = (attacker.shifted_nonce(torsion), torsion.small_order());
    attacker.sign_with(&nonce).note(format!("R shifted by a point of order {order}")).hiding(order)
}

pub fn opposite_shifts(attacker: &mut Attacker, order: u32) -> Vec<Draft> {
    let torsion = attacker.curve.torsion(order);
    vec![shifted(attacker, torsion), shifted(attacker, -torsion)]
}

pub const TORSION_KEY: Attack = Attack {
    name: "torsion-key",
    summary: "Keys with a component of small order",
    fault: Fault::SubgroupCheck,
    curves: has_cofactor,
    build: |attacker| match attacker.curve.scheme {
        Scheme::Ecdsa | Scheme::Ethereum => keys_outside(attacker),
        Scheme::Eddsa => mixed_keys(attacker),
        Scheme::Bip340 => unreachable!("its curve has no cofactor"),
    },
    advice: "A key's small component changes the verdict. ECDSA needs a subgroup check on each \
             key. On Ed25519, multiply the sum by the cofactor 8: a cofactorless batch must \
             also check that each R + h·A has no small component.",
    ..Attack::USUAL
};

/// A record under a key with the small component T, and with v·T = `residue`.
pub fn with_residue(
    attacker: &mut Attacker,
    key: &Pair,
    nonce: &Pair,
    torsion: Point,
    residue: Point,
) -> Draft {
    attacker.retry(|attacker| {
        Some(attacker.sign(key, nonce))
            .filter(|draft| attacker.equation(draft)[1] * torsion == residue)
    })
}

/// ECDSA: invalid keys, on which the equation holds.
fn keys_outside(attacker: &mut Attacker) -> Vec<Draft> {
    let (curve, mut cases) = (attacker.curve, Vec::new());
    for order in [2, 4].into_iter().filter(|&order| order <= curve.id.cofactor) {
        let torsion = curve.torsion(order);
        for (key, suffix) in
            [(attacker.fresh_key().shifted(torsion), "n"), (attacker.bare(torsion), "")]
        {
            let nonce = attacker.nonce();
            let draft = with_residue(attacker, &key, &nonce, torsion, curve.neutral());
            cases.push(draft.note(format!("key of order {order}{suffix}")).hiding(order));
        }
    }
    cases
}

/// EdDSA: valid keys, on which the equation holds up to h·T.
fn mixed_keys(attacker: &mut Attacker) -> Vec<Draft> {
    let (curve, mut cases) = (attacker.curve, Vec::new());
    let (neutral, t8) = (curve.neutral(), curve.torsion(8));
    let mut add = |torsion: Point, shift, residue, note| {
        let (key, nonce) = (attacker.fresh_key().shifted(torsion), attacker.shifted_nonce(shift));
        let (draft, order) =
            (with_residue(attacker, &key, &nonce, torsion, residue), torsion.small_order());
        cases.push(draft.note(format!("key of order {order}l, {note}")).hiding(order));
    };
    for torsion in [8, 4, 2].map(|order| curve.torsion(order)) {
        add(torsion, neutral, torsion, "h*T is not O");
    }
    add(t8, neutral, neutral, "h*T = O");
    add(t8, -t8, t8, "R shifted by -h*T");
    cases
}
