//! Batches that any verifier should get right, however it works.

use super::{Attack, Attacker, Draft, Fault, Shape, ecdsa};
use crate::engine::field::Uint;
use crate::engine::forge::Signers;
use crate::engine::forge::notation::naturals;

pub const HONEST: Attack = Attack {
    name: "honest",
    summary: "Valid records",
    fault: Fault::BatchSize,
    shape: Shape::Whole(1),
    build: honest,
    advice: "Honest batches must pass at every size: look at how the batch is cut into pieces, and \
             at the last piece.",
    ..Attack::USUAL
};

pub const HONEST_ONE_KEY: Attack = Attack {
    name: "honest-one-key",
    summary: "Valid records under one key",
    fault: Fault::SharedKey,
    build: |attacker| {
        attacker.hire(Signers::ONE);
        honest(attacker)
    },
    advice: "Honest records may share a key: where its terms are merged, add their scalars modulo n.",
    ..HONEST
};

pub fn honest(attacker: &mut Attacker) -> Vec<Draft> {
    (0..attacker.layout.count).map(|_| attacker.honest()).collect()
}

pub const ONE_BAD: Attack = Attack {
    name: "one-bad",
    summary: "One record whose message was changed",
    fault: Fault::Chance,
    shape: Shape::Together(1),
    build: |attacker| vec![tampered(attacker)],
    odds: 4,
    advice: "Some record goes unchecked: every position must enter the sum, the first and the last \
             too, and no coefficient may be zero.",
    ..Attack::USUAL
};

/// Outside the catalogue: the batch that even a careless verifier rejects.
pub const ALL_BAD: Attack = Attack {
    name: "all-bad",
    shape: Shape::Whole(1),
    build: |attacker| (0..attacker.layout.count).map(|_| tampered(attacker)).collect(),
    ..ONE_BAD
};

pub fn tampered(attacker: &mut Attacker) -> Draft {
    Draft { message: attacker.message(), ..attacker.honest() }.note("message changed")
}

pub const NO_POINT: Attack = Attack {
    name: "no-point",
    summary: "One record whose r is the x of no point",
    fault: Fault::SkippedRecords,
    curves: ecdsa,
    shape: Shape::Together(1),
    build: |attacker| {
        let curve = attacker.curve;
        let r = attacker.retry(|attacker| {
            let r = attacker.scalar().value;
            let mut xs = (0..=curve.id.cofactor).map(|j| r + curve.id.n.times(j.into()));
            xs.all(|x| curve.lift(x).is_none()).then_some(r)
        });
        let nonce = attacker.bare(curve.phantom(r)).off_by(attacker.scalar());
        vec![attacker.sign_with(&nonce).note("r has no point")]
    },
    advice: "An r that lifts to no point makes its record invalid: check the square root, and \
             reject the record instead of skipping it.",
    ..Attack::USUAL
};

pub const LARGE_X: Attack = Attack {
    name: "large-x",
    summary: "Valid records with x(R) = r + j·n, for every j > 0",
    fault: Fault::LargeX,
    curves: ecdsa,
    build: large_x,
    advice: "r is x(R) reduced modulo n: try every r + j·n that is below the field's size.",
    ..Attack::USUAL
};

fn large_x(attacker: &mut Attacker) -> Vec<Draft> {
    let (curve, size) = (attacker.curve, attacker.curve.field_size());
    let above = |start: Uint| curve.first_point(naturals().skip(1).map(|i| start + i));
    let mut points = vec![
        (above(curve.id.n), "the smallest x above n".into()),
        (curve.first_point(naturals().skip(1).map(|i| size - i)), "the largest x".into()),
    ];
    for (j, start) in (1..).map(|j| (j, curve.id.n.times(j))).take_while(|(_, x)| *x < size) {
        let room = (size - start).min(curve.id.n);
        points.push((
            above(start + Uint::random(&mut attacker.rng, room.bits() - 2)),
            format!("j = {j}"),
        ));
    }
    let sign = |(point, note): (_, String)| {
        let s = attacker.any_s();
        attacker.valid_with(point, s).note(note)
    };
    points.into_iter().map(sign).collect()
}
