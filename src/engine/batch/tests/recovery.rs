//! Recovery on the toy curves, against the logarithms of their points.

use crate::engine::batch::Algorithm;
use crate::engine::batch::chunk::Memory;
use crate::engine::batch::driver::curve::{Build, Engine};
use crate::engine::batch::exact::recovery::{Commitments, RecoveredKey};
use crate::engine::curve::{Domain, Edwards, Visitor, Weierstrass, toy};
use crate::engine::field::{Field, PrimeField, Uint};
use crate::engine::scheme::{Hint, Reason, Rules, Signed};

/// More than any toy curve's cofactor leaves room for.
const RECIDS: usize = 12;

struct Toy {
    n: usize,
    /// By logarithm, each point's encoding, its r and its `recid`. The first is O, and has none of them.
    points: Vec<([u8; 3], usize, usize)>,
    engine: Box<dyn Engine>,
}

/// r, s, e and the `recid`.
type Numbers = [usize; 4];

#[derive(Clone)]
struct Tabulate;

impl Visitor for Tabulate {
    type Output = Option<Toy>;

    fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) -> Option<Toy> {
        let n = domain.order.n().0[0] as usize;
        let describe = |k: usize| {
            let point = toy::times(&domain.curve, &Uint::new(k as u64), &domain.generator);
            let [x, y] = [point.x, point.y].map(|coordinate| coordinate.to_uint().0[0] as usize);
            let sign = usize::from(domain.curve.signs(&[point])[0]);
            ([4, x as u8, y as u8], x % n, x / n * 2 + sign)
        };
        let points = [([0; 3], 0, 0)].into_iter().chain((1..n).map(describe)).collect();
        Some(Toy { n, points, engine: Build(Rules::default()).weierstrass(domain) })
    }

    fn edwards<F: PrimeField>(self, _: Domain<Edwards<F>>) -> Option<Toy> {
        None
    }
}

impl Toy {
    fn all() -> impl Iterator<Item = Self> {
        toy::visit_all(Tabulate).into_iter().flatten()
    }

    /// The logarithm of the R that r and the `recid` name, if that has order n.
    fn nonce(&self, r: usize, recid: usize) -> Option<usize> {
        (1..self.n).find(|&k| (self.points[k].1, self.points[k].2) == (r, recid))
    }

    /// The key d·G for which s·k = e + r·d.
    fn expected(&self, [r, s, e, recid]: Numbers) -> RecoveredKey {
        let n = self.n;
        if !(1..n).contains(&r) || !(1..n).contains(&s) {
            return Err(Reason::Range);
        }
        let k = self.nonce(r, recid).ok_or(Reason::Equation)?;
        let d = (1..n).find(|d| (e + r * d) % n == s * k % n).ok_or(Reason::Equation)?;
        Ok(self.points[d].0.into())
    }

    fn recover(
        &self,
        cases: &[Numbers],
        commitments: Commitments,
        algorithm: Algorithm,
    ) -> Vec<(usize, RecoveredKey)> {
        let shift = 7 - self.n.ilog2();
        let bytes: Vec<_> =
            cases.iter().map(|&[r, s, e, _]| [r as u8, s as u8, (e << shift) as u8]).collect();
        let records: Vec<_> = (bytes.iter().zip(cases))
            .map(|(bytes, &[.., recid])| Signed {
                key: &[],
                signature: &bytes[..2],
                digest: &bytes[2..],
                hint: Hint { recid: Some(recid as u32), point: None },
            })
            .collect();
        let found = self.engine.recover_keys(&records, commitments, algorithm, &Memory::default());
        found.keys
    }
}

/// Every r, s and `recid`, with every digest where they name an R.
#[test]
fn every_signature_gives_its_key_or_its_reason() {
    for toy in Toy::all() {
        let (n, mut key_count) = (toy.n, 0);
        for r in 0..=n {
            let mut cases = Vec::new();
            for recid in 0..RECIDS {
                let digests = if toy.nonce(r, recid).is_some() { n } else { 1 };
                cases.extend((0..=n).flat_map(|s| (0..digests).map(move |e| [r, s, e, recid])));
            }
            let algorithm = if r % 8 == 1 { Algorithm::Single } else { Algorithm::Auto };
            let found = toy.recover(&cases, Commitments::Named, algorithm);
            assert_eq!(found.len(), cases.len());
            for (index, (&case, found)) in cases.iter().zip(found).enumerate() {
                key_count += usize::from(found.1.is_ok());
                assert_eq!(
                    found,
                    (index, toy.expected(case)),
                    "{case:?} on the curve of order {n}"
                );
            }
        }
        // For each R and s, one digest in n makes the key O.
        let commitments = toy.points.iter().filter(|(_, r, _)| *r != 0).count();
        assert_eq!(key_count, commitments * (n - 1) * (n - 1));
    }
}

#[test]
fn without_a_recid_every_key_that_verifies_is_found() {
    for toy in Toy::all() {
        let n = toy.n;
        let cases: Vec<_> =
            (0..=n).flat_map(|r| (0..=n).map(move |s| [r, s, (5 * r + s * s) % n, 0])).collect();
        for algorithm in [Algorithm::Single, Algorithm::Lockstep] {
            let mut found = vec![Vec::new(); cases.len()];
            for (case, key) in toy.recover(&cases, Commitments::All, algorithm) {
                found[case].extend(key);
            }
            for (&[r, s, e, _], mut found) in cases.iter().zip(found) {
                let mut expected: Vec<_> =
                    (0..RECIDS).flat_map(|recid| toy.expected([r, s, e, recid])).collect();
                found.sort();
                expected.sort();
                assert_eq!(found, expected, "{:?} on the curve of order {n}", [r, s, e]);
            }
        }
    }
}
