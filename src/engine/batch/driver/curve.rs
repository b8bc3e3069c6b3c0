//! Puts a curve's algorithms under the driver, and keeps what its chunks can share.

use rand_chacha::ChaCha20Rng;

use super::PreparedRecords;
use crate::engine::batch::batch_tests::{n_prime, pairs, signless, two_pass};
use crate::engine::batch::chunk::{Bases, Chunk, Memory, PIECE};
use crate::engine::batch::exact::recovery::{self, Commitments, Recovery};
use crate::engine::batch::exact::{self, lockstep};
use crate::engine::batch::planner::{self, Census, Plan};
use crate::engine::batch::shared::{Algorithm, BatchTest, BoxedAttempt, Item, Log};
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::curve::{Domain, Edwards, Group, PrimeCurve, Variant, Visitor, Weierstrass};
use crate::engine::field::PrimeField;
use crate::engine::mul::Multiples;
use crate::engine::parallel;
use crate::engine::scheme::{
    Affine, Coordinates, CurveScheme, Ecdsa, Eddsa, FixedSign, Reason, Rules, Signed, Verdict,
};

/// R and −R, or why the record is invalid.
pub type Recovered = Result<[Coordinates; 2], Reason>;

/// A scheme on one curve, with the field type erased.
pub trait Engine: Send + Sync {
    fn prepare<'a>(
        &'a self,
        records: &[Signed<'a>],
        memory: &'a Memory,
    ) -> Box<dyn PreparedRecords + 'a>;

    /// By exact verification.
    fn recover(&self, records: &[Signed], memory: &Memory) -> Vec<Recovered>;

    /// The keys behind signatures of ECDSA or Ethereum. `chosen` is the user's algorithm.
    fn recover_keys(
        &self,
        records: &[Signed],
        commitments: Commitments,
        chosen: Algorithm,
        memory: &Memory,
    ) -> Recovery;
}

/// Builds a curve's engine.
pub struct Build(pub Rules);

impl Visitor for Build {
    type Output = Box<dyn Engine>;

    fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) -> Box<dyn Engine> {
        CurveEngine::boxed(Ecdsa::new(domain, self.0))
    }

    fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) -> Box<dyn Engine> {
        CurveEngine::boxed(Eddsa::new(domain, self.0))
    }

    fn x_only<F: PrimeField>(self, domain: Domain<PrimeCurve<F>>) -> Box<dyn Engine> {
        CurveEngine::boxed(FixedSign::bip340(domain, self.0))
    }

    fn ethereum<F: PrimeField>(
        self,
        domain: Domain<PrimeCurve<F>>,
        variant: Variant,
    ) -> Box<dyn Engine> {
        CurveEngine::boxed(FixedSign::ethereum(domain, self.0, variant))
    }
}

struct CurveEngine<S: CurveScheme> {
    scheme: S,
    multiples: Multiples<S::Curve>,
}

impl<S: CurveScheme> CurveEngine<S> {
    fn boxed(scheme: S) -> Box<dyn Engine> {
        Box::new(Self { multiples: Multiples::new(scheme.domain()), scheme })
    }
}

impl<S: CurveScheme> Engine for CurveEngine<S> {
    fn prepare<'a>(
        &'a self,
        records: &[Signed<'a>],
        memory: &'a Memory,
    ) -> Box<dyn PreparedRecords + 'a> {
        let chunk = Chunk::new(&self.scheme, &self.multiples, records, memory);
        Box::new(CurveRecords { chunk, proposed: Vec::new(), bases: Vec::new() })
    }

    fn recover(&self, records: &[Signed], memory: &Memory) -> Vec<Recovered> {
        let chunk = Chunk::new(&self.scheme, &self.multiples, records, memory);
        let curve = &self.scheme.domain().curve;
        let finish = |items: &[Item], sums: &[Affine<S>]| {
            let mut both = Vec::with_capacity(2 * sums.len());
            for sum in sums {
                both.push(*sum);
                both.push(curve.signed(sum, true));
            }
            where_valid(&chunk.judge(items, sums), &Coordinates::of(curve, &both))
        };
        let mut recover =
            |items: &[Item]| lockstep::map_sums(&chunk, items, &mut Log::default(), &finish);
        unless_rejected(&chunk.census.rejections(), &mut recover)
    }

    fn recover_keys(
        &self,
        records: &[Signed],
        commitments: Commitments,
        chosen: Algorithm,
        memory: &Memory,
    ) -> Recovery {
        recovery::recover((&self.scheme, &self.multiples, memory), records, commitments, chosen)
    }
}

/// `both` has R and −R for each verdict.
fn where_valid(verdicts: &[Verdict], both: &[Coordinates]) -> Vec<Recovered> {
    let pairs = both.as_chunks().0;
    verdicts.iter().zip(pairs).map(|(verdict, pair)| verdict.map(|()| *pair)).collect_vec()
}

/// Each record's rejection, or else what `recover` gives for it.
fn unless_rejected(
    rejections: &[Option<Reason>],
    recover: &mut dyn FnMut(&[Item]) -> Vec<Recovered>,
) -> Vec<Recovered> {
    let is_item = |&item: &Item| rejections[item as usize].is_none();
    let items = (0..rejections.len() as Item).filter(is_item).collect_vec();
    let mut found = recover(&items).into_iter();
    let mut next = || found.next().expect("one for each item");
    rejections.map_vec(|reason| reason.map_or_else(&mut next, Err))
}

struct CurveRecords<'a, S: CurveScheme> {
    chunk: Chunk<'a, S>,
    /// By item, the R's that the first pass of `two-pass` has found.
    proposed: Vec<Option<Affine<S>>>,
    /// The tables of `pairs`, while it runs.
    bases: Bases<Affine<S>>,
}

impl<S: CurveScheme> CurveRecords<'_, S> {
    /// Each item's R, as the first pass has proposed it or as the record gives it.
    fn commitments(&self, algorithm: Algorithm, items: &[Item]) -> Vec<Option<Affine<S>>> {
        let chunk = &self.chunk;
        if algorithm == Algorithm::TwoPass && self.lacks_signs() {
            return items.map_vec(|&item| self.proposed[item as usize]);
        }
        parallel::in_pieces(items, PIECE, |items| chunk.scheme.commitments(&chunk.claims(items)))
    }
}

impl<S: CurveScheme> PreparedRecords for CurveRecords<'_, S> {
    fn rejections(&self) -> Vec<Option<Reason>> {
        self.chunk.census.rejections()
    }

    fn plan(&self, items: &[Item], tests: &[Algorithm], batch_size: usize) -> Plan {
        planner::plan(&self.chunk.census, items, tests, batch_size)
    }

    fn census(&self) -> Option<&Census<'_>> {
        Some(&self.chunk.census)
    }

    fn lacks_signs(&self) -> bool {
        !S::FIXES_SIGN_OF_R
    }

    fn propose(&mut self, batches: &[&[Item]], rng: &mut ChaCha20Rng, log: &mut Log) -> Vec<Item> {
        if const { !S::FIXES_SIGN_OF_R } {
            self.proposed = two_pass::propose(&self.chunk, batches, rng, log);
        }
        let mut items = Vec::with_capacity(self.proposed.len());
        for (item, point) in (0..).zip(&self.proposed) {
            if point.is_some() {
                items.push(item);
            }
        }
        items
    }

    fn pair_up(&mut self, batches: &[&[Item]], log: &mut Log) -> Vec<Item> {
        let census = &self.chunk.census;
        let items = pairs::arrange(census, batches);
        self.bases = self.chunk.provide(&pairs::demand(census, &items), log);
        items
    }

    fn exact(&mut self, algorithm: Algorithm, items: &[Item], log: &mut Log) -> Vec<Verdict> {
        // Lets go of the tables, which an exact algorithm may replace.
        self.bases.clear();
        exact::verify(algorithm, &self.chunk, items, log)
    }

    fn attempts(
        &self,
        test: &BatchTest,
        batches: &[&[Item]],
        rng: &mut ChaCha20Rng,
    ) -> Vec<BoxedAttempt<'_>> {
        if test.algorithm.is_signless() {
            return signless::attempts(&self.chunk, test, batches, rng);
        }
        let mut attempts = Vec::with_capacity(batches.len());
        for items in batches {
            attempts.push(if test.algorithm == Algorithm::Pairs {
                pairs::attempt(&self.chunk, &self.bases, test, items, rng)
            } else {
                let commitments = self.commitments(test.algorithm, items);
                n_prime::attempt(&self.chunk, test, items, commitments, rng)
            });
        }
        attempts
    }
}
