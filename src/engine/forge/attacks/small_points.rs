//! Errors of small order, which even a secret random coefficient erases with fair probability.

use super::{Attack, Draft, Exists, Lab, Shape, ecdsa, only_if};
use crate::engine::curve::CurveId;
use crate::engine::forge::draft::Pair;
use crate::engine::forge::notation::Point;
use crate::engine::forge::sibling::{twist_abscissa, twist_order};
use crate::engine::scheme::Coordinates;

pub const TWIST: Attack = Attack {
    name: "twist",
    summary: "Two records with uG + vQ = O, whose r has small order on the twist",
    curves: |curve| {
        ecdsa(curve)?;
        only_if(twist_order(curve).is_some(), "its twist has no usable point of small order")
    },
    shape: Shape::Together(2),
    build: |lab| vec![on_twist(lab, false), on_twist(lab, true)],
    advice: "There is no on-curve check for R: before any arithmetic on x alone, check that r is \
             the x of a point of the curve, and not of its twist.",
    ..Attack::USUAL
};

pub const TWIST_SINGLE: Attack = Attack {
    name: "twist-single",
    summary: "One such record",
    shape: Shape::Together(1),
    build: |lab| vec![on_twist(lab, false)],
    ..TWIST
};

/// Karati 2014, §4.2.5 and §4.8. The record adds O to one side of the equation, and z·R to the other.
fn on_twist(lab: &mut Lab, sign: bool) -> Draft {
    let curve = lab.curve;
    let order = twist_order(curve.id).expect("the attack exists on this curve");
    let x = *lab.twist_abscissa.get_or_insert_with(|| twist_abscissa(curve, order));
    let (stated, s) = (curve.point(Coordinates { sign, ..*curve.phantom(x) }), lab.scalar());
    let note = format!("r is on the twist, with order {order}");
    lab.solve_for_key(stated, s, curve.neutral()).note(note).hiding(order)
}

pub const TORSION_R2: Attack = Attack {
    name: "torsion-r2",
    summary: "Two R's shifted by the point of order 2",
    curves: |curve| ecdsa(curve).and(has_cofactor(curve)),
    shape: Shape::Together(2),
    build: |lab| opposite_shifts(lab, 2),
    advice: "There is no subgroup check for R: check that each R has order n, since a coefficient \
             can erase a component of order 2 or 4.",
    ..Attack::USUAL
};

pub const TORSION_R2_SINGLE: Attack = Attack {
    name: "torsion-r2-single",
    summary: "One R shifted by the point of order 2",
    shape: Shape::Together(1),
    build: |lab| vec![shifted(lab, lab.curve.torsion(2))],
    ..TORSION_R2
};

pub const TORSION_R4: Attack = Attack {
    name: "torsion-r4",
    summary: "Two R's shifted by opposite points of order 4",
    curves: |curve| ecdsa(curve).and(only_if(curve.cofactor == 4, "it has no point of order 4")),
    build: |lab| opposite_shifts(lab, 4),
    ..TORSION_R2
};

pub const TORSION_R4_SINGLE: Attack = Attack {
    name: "torsion-r4-single",
    summary: "One R shifted by a point of order 4",
    shape: Shape::Together(1),
    build: |lab| vec![shifted(lab, lab.curve.torsion(4))],
    ..TORSION_R4
};

fn has_cofactor(curve: CurveId) -> Exists {
    only_if(curve.cofactor > 1, "its order is prime, so it has no point of small order")
}

/// Signed with k, for R = k·G + T.
pub fn shifted(lab: &mut Lab, torsion: Point) -> Draft {
    let (nonce, order) = (lab.shifted_nonce(torsion), torsion.small_order());
    lab.sign_with(&nonce).note(format!("R shifted by a point of order {order}")).hiding(order)
}

pub fn opposite_shifts(lab: &mut Lab, order: u32) -> Vec<Draft> {
    let torsion = lab.curve.torsion(order);
    vec![shifted(lab, torsion), shifted(lab, -torsion)]
}

pub const TORSION_KEY: Attack = Attack {
    name: "torsion-key",
    summary: "Keys with a component of small order",
    curves: has_cofactor,
    build: |lab| if lab.curve.id.is_edwards() { mixed_keys(lab) } else { keys_outside(lab) },
    advice: "A key's small component changes the verdict. ECDSA needs a subgroup check on each \
             key. On Ed25519, multiply the sum by the cofactor 8: a cofactorless batch cannot \
             agree with single verification.",
    ..Attack::USUAL
};

/// A record under a key with the small component T, and with v·T = `residue`.
pub fn with_residue(
    lab: &mut Lab,
    key: &Pair,
    nonce: &Pair,
    torsion: Point,
    residue: Point,
) -> Draft {
    lab.retry(|lab| {
        Some(lab.sign(key, nonce)).filter(|draft| lab.equation(draft)[1] * torsion == residue)
    })
}

/// ECDSA: invalid keys, on which the equation holds.
fn keys_outside(lab: &mut Lab) -> Vec<Draft> {
    let (curve, mut cases) = (lab.curve, Vec::new());
    for order in [2, 4].into_iter().filter(|&order| order <= curve.id.cofactor) {
        let torsion = curve.torsion(order);
        for (key, suffix) in [(lab.fresh_key().shifted(torsion), "n"), (lab.bare(torsion), "")] {
            let nonce = lab.nonce();
            let draft = with_residue(lab, &key, &nonce, torsion, curve.neutral());
            cases.push(draft.note(format!("key of order {order}{suffix}")).hiding(order));
        }
    }
    cases
}

/// EdDSA: valid keys, on which the equation holds up to h·T.
fn mixed_keys(lab: &mut Lab) -> Vec<Draft> {
    let (curve, mut cases) = (lab.curve, Vec::new());
    let (neutral, t8) = (curve.neutral(), curve.torsion(8));
    let mut add = |torsion: Point, shift, residue, note| {
        let (key, nonce) = (lab.fresh_key().shifted(torsion), lab.shifted_nonce(shift));
        let (draft, order) =
            (with_residue(lab, &key, &nonce, torsion, residue), torsion.small_order());
        cases.push(draft.note(format!("key of order {order}l, {note}")).hiding(order));
    };
    for torsion in [8, 4, 2].map(|order| curve.torsion(order)) {
        add(torsion, neutral, torsion, "h*T is not O");
    }
    add(t8, neutral, neutral, "h*T = O");
    add(t8, -t8, t8, "R shifted by -h*T");
    cases
}
