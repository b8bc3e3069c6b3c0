//! Writes k₀ + k₁·φ in base 8, with digits a + b·φ that serve both halves of a split scalar at once.
//!
//! φ² + φ + 1 = 0, so these are Eisenstein integers, and the six units ±φ^j cost a point next to nothing.
//! Up to units, twelve digits cover all 64 classes modulo 8. None of them is 0, so every lane adds at every
//! third position, and that addition can join the doubling before it.

use super::ratio::SignedInteger;
use super::recode::Digit;
use crate::engine::curve::{Addend, Group, lanes_of};

/// a + b·φ.
type Eisenstein = [i16; 2];

/// The bits of each half that a digit stands for.
const WIDTH: usize = 3;
const BASE: i16 = 1 << WIDTH;

/// The least member of each class, up to units. Each differs from the one before by a unit, except for
/// the last, which is twice the one before and stands for the class of 0.
const DIGITS: [Eisenstein; 12] = [
    [1, 0],
    [2, 1],
    [2, 2],
    [3, 3],
    [4, 3],
    [3, 2],
    [3, 1],
    [4, 2],
    [5, 2],
    [4, 1],
    [4, 0],
    [8, 0],
];

/// A point's row has d·P, φ·d·P and φ²·d·P for each of the digits d.
pub const ROW_LEN: usize = 3 * DIGITS.len();

/// By class, its member among the digits' associates, and the [`Digit::value`] that picks that from a row.
const CLASSES: [(Eisenstein, i16); (BASE * BASE) as usize] = {
    let mut classes = [([0; 2], 0); _];
    let (mut place, mut entry) = (0, [0; 2]);
    while place < ROW_LEN {
        let [a, b] = entry;
        entry = if place % 3 == 0 { DIGITS[place / 3] } else { [-b, a - b] };
        let (negated, value) = ([-entry[0], -entry[1]], 2 * place as i16 + 1);
        classes[class_of(negated)] = (negated, -value);
        classes[class_of(entry)] = (entry, value);
        place += 1;
    }
    classes
};

const fn class_of([a, b]: Eisenstein) -> usize {
    (a.rem_euclid(BASE) * BASE + b.rem_euclid(BASE)) as usize
}

/// The digits of k₀ + k₁·φ, lowest first.
pub fn digits(halves: &[SignedInteger; 2]) -> Vec<Digit> {
    let bits = halves[0].size.bits().max(halves[1].size.bits());
    let (mut digits, mut carry) = (Vec::with_capacity(bits / WIDTH + 2), [0; 2]);
    while WIDTH * digits.len() < bits || carry != [0; 2] {
        let position = WIDTH * digits.len();
        let low = [0, 1].map(|i| {
            let window = halves[i].size.word_at(position) as i16 & (BASE - 1);
            carry[i] + if halves[i].negative { -window } else { window }
        });
        let (digit, value) = CLASSES[class_of(low)];
        carry = [0, 1].map(|i| (low[i] - digit[i]) / BASE);
        digits.push(Digit { position: position as u16, value });
    }
    digits
}

/// The row of each point in turn. `rotate` is φ.
pub fn rows<G: Group>(
    group: &G,
    points: &[&G::Affine],
    rotate: &dyn Fn(&G::Affine) -> G::Affine,
) -> Vec<G::Affine> {
    let mut rows = vec![group.identity(); points.len() * ROW_LEN];
    let mut lanes = lanes_of(group, points.iter().copied());
    for (i, [a, b]) in DIGITS.into_iter().enumerate() {
        if i + 1 == DIGITS.len() {
            lanes.double(1);
        } else if i > 0 {
            // The units come first in a row.
            let (_, unit) = CLASSES[class_of([a - DIGITS[i - 1][0], b - DIGITS[i - 1][1]])];
            let place = usize::from(unit.unsigned_abs() / 2);
            let mut steps = Addend::each(rows.chunks(ROW_LEN).map(|row| &row[place]));
            steps.iter_mut().for_each(|step| step.negate = unit < 0);
            lanes.add(&steps);
        }
        for (row, entry) in rows.chunks_mut(ROW_LEN).zip(lanes.sums()) {
            let rotated = rotate(&entry);
            row[3 * i..][..3].copy_from_slice(&[entry, rotated, rotate(&rotated)]);
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::field::Uint;

    /// Three windows meet every class with every carry.
    #[test]
    fn the_digits_have_the_scalars_value_and_leave_no_gap() {
        let entry = |value| CLASSES.iter().find(|class| class.1 == value).unwrap().0;
        let signed = |k: i16| SignedInteger {
            size: Uint::new(k.unsigned_abs().into()),
            negative: k.is_negative(),
        };
        for halves in (-150..150).flat_map(|a| (-150..150).map(move |b| [a, b])) {
            let digits = digits(&halves.map(signed));
            let value = digits.iter().fold([0; 2], |sum, digit| {
                [0, 1].map(|i| sum[i] + (entry(digit.value)[i] << digit.position))
            });
            assert!(value == halves && digits.len() <= 4, "{halves:?}: {digits:?}");
        }
    }
}
