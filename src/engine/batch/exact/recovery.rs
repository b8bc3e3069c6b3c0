//! Recovers ECDSA keys: Q = u·G + v·R, with u = −e/r and v = s/r (SEC 1, §4.1.6). Exact.
//!
//! That is `lockstep`'s own sum with R in the key's place. So R is decoded as a key is, and there is no Q
//! unless R is a point of order n. Nor is O a key. Any Q that is left verifies the signature, so finding
//! one says nothing about who signed.

use std::iter::successors;

use super::lockstep;
use crate::engine::batch::chunk::{Bases, Chunk, Demand, Memory, Reduce, Reduced};
use crate::engine::batch::planner::Load;
use crate::engine::batch::shared::{Algorithm, Item, Log, Step};
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::curve::{Addend, Curve, Group, LANES, lanes_of};
use crate::engine::field::{Field, Uint};
use crate::engine::mul::{FixedBase, Multiples, Product};
use crate::engine::parallel;
use crate::engine::scheme::{Affine, Coordinate, CurveScheme, EcdsaReader, Reason, Signed, sec1};

/// A key in uncompressed SEC 1 form, or why there is none.
pub type RecoveredKey = Result<Vec<u8>, Reason>;

/// The values of R to recover a key from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commitments {
    /// The one that the record's `recid` names.
    Named,
    /// Every one that r allows: two on most curves, and up to eight.
    All,
}

/// What came of some records.
pub struct Recovery {
    /// For each R in turn, the index of its record and its key. Every record has at least one entry.
    pub keys: Vec<(usize, RecoveredKey)>,
    /// `single` or `lockstep`.
    pub algorithm: Algorithm,
    pub log: Log,
}

/// The records are taken one at a time if they are few, or if `single` is the `chosen` algorithm.
#[inline(never)]
pub fn recover<S: CurveScheme>(
    (scheme, multiples, memory): (&S, &Multiples<S::Curve>, &Memory),
    records: &[Signed],
    commitments: Commitments,
    chosen: Algorithm,
) -> Recovery {
    let reader = scheme.ecdsa_reader().expect("the scheme is a form of ECDSA");
    let (size, bits) = (Coordinate::<S>::SIZE, Coordinate::<S>::BITS);
    let guesses = Guesses::new(&reader, (&size, bits), records, commitments);
    let reduce: Reduce = &|records| reader.key_equations(records);
    let chunk = Chunk::reduced_by(reduce, scheme, multiples, &guesses.as_keys(records), memory);
    let (items, algorithm) = plan(&chunk, chosen);

    let mut log = Log::default();
    log.note(Step::Recovered, records.len());
    let (bases, piece) = match algorithm {
        Algorithm::Single => (Vec::new(), 8),
        _ => {
            let demand = Demand { sums: items.len(), of_key: Vec::new() };
            (chunk.provide(&demand, &mut log), parallel::even_piece(items.len(), LANES / 8..=LANES))
        }
    };
    let curve = &scheme.domain().curve;
    let encode = |key: &Affine<S>| {
        let [x, y] = curve.coordinates(key);
        (*key != curve.identity()).then(|| sec1::of_coordinates([x.to_uint(), y.to_uint()], bits))
    };
    let keys = parallel::in_pieces(&items, piece, |items| {
        let mut keys = match algorithm {
            Algorithm::Single => {
                let vs = items.map_vec(|&item| chunk.key_term(item));
                curve.normalize(&multiples.double_bases(&chunk.us(items), &vs))
            }
            _ => lockstep::sums(&chunk, &bases, &mut items.chunks(1)),
        };
        if commitments == Commitments::All {
            keys = with_opposites(&chunk, &bases, items, &keys);
        }
        keys.map_vec(encode)
    });
    Recovery { keys: guesses.outcomes(&items, keys, commitments), algorithm, log }
}

/// The guesses that are points of order n, and the algorithm that suits so many.
fn plan(chunk: &Reduced, chosen: Algorithm) -> (Vec<Item>, Algorithm) {
    let census = &chunk.census;
    let items: Vec<_> = (0..census.records() as Item).filter(|&i| census.is_item(i)).collect();
    let load = Load::fresh(items.len() as f64, 1.0);
    let is_many = items.len() > 1 && census.model.lockstep(load) < census.model.single();
    let has_lanes = is_many && chosen != Algorithm::Single;
    (items, if has_lanes { Algorithm::Lockstep } else { Algorithm::Single })
}

/// Each key, followed by the one that −R gives. The two add up to 2u·G, which needs no doublings of R.
#[inline(never)]
fn with_opposites<S: CurveScheme>(
    chunk: &Chunk<S>,
    bases: &Bases<Affine<S>>,
    items: &[Item],
    keys: &[Affine<S>],
) -> Vec<Affine<S>> {
    let (curve, us) = (&chunk.scheme.domain().curve, chunk.us(items));
    let mut lanes = match bases.last() {
        Some(Some(table)) => {
            let product = |(lane, &scalar)| Product { lane, scalar, negate: false, table };
            FixedBase::sums(curve, us.len(), &[(0..).zip(&us).map(product).collect_vec()])
        }
        _ => {
            lanes_of(curve, curve.normalize(&us.map_vec(|u| chunk.multiples.single_base(u))).iter())
        }
    };
    lanes.double(1);
    lanes.add(&Addend::each(keys.iter()).map_vec(|key| Addend { negate: true, ..*key }));
    let mut both = Vec::with_capacity(2 * keys.len());
    for (key, opposite) in keys.iter().zip(lanes.sums()) {
        both.extend([*key, opposite]);
    }
    both
}

/// What the records' R's may be.
struct Guesses {
    /// For each guess, the index of its record, and the reason if the guess gives no key.
    owners: Vec<(usize, Reason)>,
    /// Each guess as a compressed point. A record that has no R gets zeros, which encode none.
    encodings: Vec<u8>,
    encoding_len: usize,
}

impl Guesses {
    /// The field has `size` elements of `bits` bits. Where all R's are wanted, a guess stands for ±R.
    fn new(
        reader: &EcdsaReader,
        (size, bits): (&Uint, usize),
        records: &[Signed],
        commitments: Commitments,
    ) -> Self {
        let len = bits.div_ceil(8);
        let mut guesses = Self {
            owners: Vec::with_capacity(records.len()),
            encodings: Vec::with_capacity(records.len() * (1 + len)),
            encoding_len: 1 + len,
        };
        let abscissas =
            |r| successors(Some(r), |x| Some(*x + *reader.order.n())).take_while(|x| x < size);
        for (owner, record) in records.iter().enumerate() {
            let mut add = |guess: Result<(Uint, bool), Reason>| {
                let (x, tag) = guess.map_or((Uint::ZERO, 0), |(x, sign)| (x, 2 + u8::from(sign)));
                guesses.owners.push((owner, guess.err().unwrap_or(Reason::Equation)));
                guesses.encodings.push(tag);
                guesses.encodings.extend(x.to_be_bytes(len));
            };
            match (reader.read(record).map(|equation| equation.claim), commitments) {
                (Err(reason), _) => add(Err(reason)),
                (Ok(claim), _) if claim.r >= *size => add(Err(Reason::Equation)),
                (Ok(claim), Commitments::All) => {
                    abscissas(claim.r).for_each(|x| add(Ok((x, false))))
                }
                (Ok(claim), Commitments::Named) => {
                    add(claim.hint.recid.ok_or(Reason::Hint).and_then(|recid| {
                        let x = abscissas(claim.r).nth(recid as usize / 2);
                        Ok((x.ok_or(Reason::Equation)?, recid % 2 == 1))
                    }))
                }
            }
        }
        guesses
    }

    /// A record for each guess, which has the guess as its key.
    fn as_keys<'a>(&'a self, records: &[Signed<'a>]) -> Vec<Signed<'a>> {
        let guesses = self.owners.iter().zip(self.encodings.chunks(self.encoding_len));
        guesses.map(|(&(owner, _), key)| Signed { key, ..records[owner] }).collect()
    }

    /// `keys` are those of the guesses that are `items`, with `None` for O.
    fn outcomes(
        &self,
        items: &[Item],
        keys: Vec<Option<Vec<u8>>>,
        commitments: Commitments,
    ) -> Vec<(usize, RecoveredKey)> {
        let signs = if commitments == Commitments::All { 2 } else { 1 };
        let (mut items, mut keys) = (items.iter().peekable(), keys.into_iter());
        let mut outcomes = Vec::with_capacity(signs * self.owners.len());
        for (guess, &(owner, reason)) in (0..).zip(&self.owners) {
            match items.next_if_eq(&&guess) {
                Some(_) => {
                    outcomes.extend(keys.by_ref().take(signs).map(|key| (owner, key.ok_or(reason))))
                }
                None => outcomes.push((owner, Err(reason))),
            }
        }
        outcomes
    }
}
