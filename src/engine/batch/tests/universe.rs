//! Every key and every signature of a toy curve, with verdicts taken straight from the standards.

use crate::engine::batch::chunk::Memory;
use crate::engine::batch::driver::Driver;
use crate::engine::batch::driver::curve::{Build, Engine};
use crate::engine::batch::shared::BatchTest;
use crate::engine::batch::{Rigor, Settings, Summary};
use crate::engine::curve::toy::{self, plus, points, times};
use crate::engine::curve::{
    Curve, Domain, Edwards, Group, Niels, PrimeCurve, Variant, Visitor, Weierstrass,
};
use crate::engine::field::{Field, PrimeField, Uint};
use crate::engine::scheme::{EddsaRules, Hint, Rules, Signed, Verdict};

#[derive(Clone, Debug)]
pub struct Case {
    pub key: Vec<u8>,
    signature: [u8; 2],
    digest: [u8; 1],
    recid: Option<u32>,
    point: Option<[u8; 3]>,
    pub valid: bool,
    /// Whether the record gives its R, and nothing false about it.
    pub true_hint: bool,
    /// Whether the key is valid, and the record names an R that passes every check.
    pub well_formed: bool,
    /// Where only a point of small order makes the record invalid, that point.
    pub small_error: Option<SmallError>,
}

/// The point is `multiple` times a fixed one, whose order is the `cofactor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmallError {
    pub multiple: usize,
    pub cofactor: usize,
}

pub struct Universe {
    pub name: String,
    pub n: Uint,
    pub fixes_sign_of_r: bool,
    /// Sorted by key.
    pub cases: Vec<Case>,
    engine: Box<dyn Fn() -> Box<dyn Engine>>,
}

impl Universe {
    /// The toy curves that these rules say something about.
    pub fn all(rules: Rules) -> impl Iterator<Item = Self> {
        let x_only = toy::prime_curves().map(|domain| Enumerate(rules).x_only(domain));
        let ethereum =
            toy::prime_curves().map(|domain| Enumerate(rules).ethereum(domain, Variant::Ethereum));
        toy::visit_all(Enumerate(rules)).into_iter().chain(x_only).chain(ethereum).flatten()
    }

    pub fn of_edwards(rules: Rules) -> impl Iterator<Item = Self> {
        toy::edwards_curves().into_iter().filter_map(move |domain| Enumerate(rules).edwards(domain))
    }

    pub fn verify(
        &self,
        settings: &Settings,
        test: Option<BatchTest>,
        cases: &[&Case],
    ) -> (Vec<Verdict>, Summary) {
        let (engine, driver) = ((self.engine)(), Driver::new(settings, test));
        let memory = Memory::default();
        let (mut verdicts, mut summary) = (Vec::new(), Summary::default());
        for cases in cases.chunks(50_000) {
            let records: Vec<_> = cases.iter().map(|case| case.signed()).collect();
            let mut prepared = engine.prepare(&records, &memory);
            verdicts
                .extend(driver.run(&mut *prepared, Rigor::AsSettingsSay, &mut summary).unwrap());
        }
        (verdicts, summary)
    }
}

impl Case {
    fn signed(&self) -> Signed<'_> {
        let hint = Hint { recid: self.recid, point: self.point.as_ref().map(|point| &point[..]) };
        Signed { key: &self.key, signature: &self.signature, digest: &self.digest, hint }
    }
}

#[derive(Clone)]
struct Enumerate(Rules);

fn byte(x: impl Field) -> u8 {
    x.to_uint().0[0] as u8
}

fn multiples<C: Curve>(Domain { curve, order, .. }: &Domain<C>, p: &C::Affine) -> Vec<C::Affine> {
    (0..=order.n().0[0]).map(|k| times(curve, &Uint::new(k), p)).collect()
}

impl Visitor for Enumerate {
    type Output = Option<Universe>;

    /// Keys and hints range over the whole curve, and r and s from 0 to n. Digests and the kinds of
    /// hint take turns.
    fn weierstrass<C: Weierstrass>(self, domain: Domain<C>) -> Option<Universe> {
        let (Self(rules), Domain { curve, order, .. }) = (self, &domain);
        if rules.eddsa == EddsaRules::Cofactorless {
            return None;
        }
        let (n, finite) = (order.n().0[0] as usize, &points(curve)[1..]);
        let of_g = multiples(&domain, &domain.generator);
        let signs = curve.signs(&of_g);
        let encode = |p: &C::Affine| [4, byte(p.x), byte(p.y)];
        let x = |k: usize| usize::from(byte(of_g[k].x));
        let recid = |k: usize| (x(k) / n * 2) as u32 + u32::from(signs[k]);
        let inverses: Vec<_> = (0..=n).map(|s| (1..n).find(|w| w * s % n == 1)).collect();

        let mut cases = Vec::new();
        for q in finite {
            let log = of_g.iter().position(|p| p == q);
            // A key outside the subgroup fails before its signature is read.
            let signatures = (0..=n).flat_map(|r| (0..=n).map(move |s| (r, s)));
            for (r, s) in signatures.step_by(if log.is_some() { 1 } else { 97 }) {
                let turn = (cases.len() * 0x9e37_79b9) >> 12;
                let e = turn % (1 << order.bits());
                let k = log.zip(inverses[s]).map(|(d, w)| (e + r * d) * w % n);
                let k = k.filter(|&k| k != 0 && r != 0 && x(k) % n == r);
                // Some R that fits r: the true one, if there is one.
                let fitting = k.or_else(|| (1..n).find(|&k| r != 0 && x(k) % n == r));
                let (fit_recid, fit_point) =
                    (fitting.map(recid), fitting.map(|k| encode(&of_g[k])));
                let (any_recid, any_point) = (
                    Some((turn >> 11) as u32 % 12),
                    Some(encode(&finite[(turn >> 11) % finite.len()])),
                );
                let (recid, point) = [
                    (None, None),
                    (fit_recid, None),
                    (None, fit_point),
                    (fit_recid, fit_point),
                    (any_recid, None),
                    (None, any_point),
                    (any_recid, fit_point),
                    (fit_recid, any_point),
                ][(turn >> 8) % 8];
                let fits = (recid.is_some() || point.is_some())
                    && recid.is_none_or(|_| recid == fit_recid)
                    && point.is_none_or(|_| point == fit_point);
                cases.push(Case {
                    key: encode(q).to_vec(),
                    signature: [r as u8, s as u8],
                    digest: [(e << (8 - order.bits())) as u8],
                    recid,
                    point,
                    valid: k.is_some()
                        && (fits || !rules.strict_hints)
                        && (2 * s < n || !rules.low_s),
                    true_hint: fits,
                    well_formed: fits && log.is_some() && inverses[s].is_some(),
                    small_error: None,
                });
            }
        }
        let name = format!("the Weierstrass curve of order {}·{n}", domain.cofactor);
        Some(Universe {
            name,
            n: *order.n(),
            fixes_sign_of_r: false,
            cases,
            engine: Box::new(move || Build(rules).weierstrass(domain.clone())),
        })
    }

    /// BIP-340. The x of the key and of R range from 0 to p, and s from 0 to n. So every signature
    /// that was made with −R is among them.
    fn x_only<F: PrimeField>(self, domain: Domain<PrimeCurve<F>>) -> Option<Universe> {
        let (Self(rules), Domain { order, .. }) = (self, &domain);
        if rules.eddsa != EddsaRules::default() {
            return None;
        }
        let (n, p) = (order.n().0[0] as usize, F::SIZE.0[0] as u8);
        let of_g = multiples(&domain, &domain.generator);
        // The logarithm of the point that has this x and an even y.
        let log = |x| (1..n).find(|&k| byte(of_g[k].x) == x && byte(of_g[k].y).is_multiple_of(2));
        let lifted: Vec<_> = (0..=p).map(|x| (x, log(x))).collect();

        let mut cases = Vec::new();
        for &(key, d) in &lifted {
            let signatures = lifted.iter().flat_map(|r| (0..=n).map(move |s| (r, s)));
            for (&(r, k), s) in signatures.step_by(if d.is_some() { 1 } else { 97 }) {
                let digest = ((cases.len() * 0x9e37_79b9) >> 12) as u8;
                let logs = d.zip(k).filter(|_| s < n);
                cases.push(Case {
                    key: vec![key],
                    signature: [r, s as u8],
                    digest: [digest],
                    recid: None,
                    point: None,
                    valid: logs.is_some_and(|(d, k)| s == (k + usize::from(digest) * d) % n),
                    true_hint: true,
                    well_formed: logs.is_some(),
                    small_error: None,
                });
            }
        }
        Some(Universe {
            name: format!("BIP-340 on the curve of order {n}"),
            n: *order.n(),
            fixes_sign_of_r: true,
            cases,
            engine: Box::new(move || Build(rules).x_only(domain.clone())),
        })
    }

    /// Ethereum under keys, with the parity in the top bit of s. Every key meets every r and s from 0 to n.
    /// Digests and parities take turns, and where x(R) ≡ r there is a case for each parity.
    fn ethereum<F: PrimeField>(
        self,
        domain: Domain<PrimeCurve<F>>,
        variant: Variant,
    ) -> Option<Universe> {
        let (Self(rules), Domain { order, .. }) = (self, &domain);
        if rules.eddsa != EddsaRules::default() {
            return None;
        }
        let (n, of_g) = (order.n().0[0] as usize, multiples(&domain, &domain.generator));
        let compressed = |k: usize| (usize::from(byte(of_g[k].x)), byte(of_g[k].y) % 2);
        let commitments: Vec<_> = (1..n).map(compressed).collect();
        let inverses: Vec<_> = (0..=n).map(|s| (1..n).find(|w| w * s % n == 1)).collect();

        let mut cases = Vec::new();
        for (d, q) in of_g[..n].iter().enumerate().skip(1) {
            for (r, s) in (0..=n).flat_map(|r| (0..=n).map(move |s| (r, s))) {
                let turn = (cases.len() * 0x9e37_79b9) >> 12;
                let e = turn % (1 << order.bits());
                let inverse = inverses[s].filter(|_| (1..n).contains(&r));
                let k = inverse.map(|w| (e + r * d) * w % n).filter(|&k| k != 0);
                let is_close = k.is_some_and(|k| compressed(k).0 % n == r);
                for parity in [0, 1].into_iter().filter(|&p| is_close || p == (turn >> 8) as u8 % 2)
                {
                    cases.push(Case {
                        key: vec![4, byte(q.x), byte(q.y)],
                        signature: [r as u8, s as u8 | parity << 7],
                        digest: [(e << (8 - order.bits())) as u8],
                        recid: None,
                        point: None,
                        valid: k.map(compressed) == Some((r, parity)),
                        true_hint: true,
                        well_formed: inverse.is_some() && commitments.contains(&(r, parity)),
                        small_error: None,
                    });
                }
            }
        }
        Some(Universe {
            name: format!("Ethereum on the curve of order {n}"),
            n: *order.n(),
            fixes_sign_of_r: true,
            cases,
            engine: Box::new(move || Build(rules).ethereum(domain.clone(), variant)),
        })
    }

    /// A and R range over all bytes whose y is at most p + 2. With each A and R, S ranges from 0 to n
    /// while digests take turns, and then h from 0 to n − 1 with the S that fits the cofactored equation.
    fn edwards<F: PrimeField>(self, domain: Domain<Edwards<F>>) -> Option<Universe> {
        let (Self(rules), Domain { curve, order, .. }) = (self, &domain);
        let (n, p, all) = (order.n().0[0] as usize, F::SIZE.0[0] as u8, points(curve));
        let cofactor = Uint::new(domain.cofactor.into());
        let encode = |point: &Niels<F>| {
            let [x, y] = curve.coordinates(point).map(byte);
            y | x << 7
        };
        let decode = |bytes: u8| {
            let same_y = all.iter().filter(|point| encode(point) & 127 == (bytes & 127) % p);
            let point = same_y.min_by_key(|point| (encode(point) ^ bytes) >> 7)?;
            let is_canonical = encode(point) == bytes;
            let is_taken = match rules.eddsa {
                EddsaRules::Zip215 | EddsaRules::Cofactorless => true,
                EddsaRules::Rfc8032 => is_canonical,
                EddsaRules::Strict => is_canonical && times(curve, &cofactor, point) != all[0],
            };
            is_taken.then_some(*point)
        };
        let encodings: Vec<_> =
            (0..p + 3).flat_map(|y| [y, y | 128]).map(|b| (b, decode(b))).collect();
        let of_g = multiples(&domain, &domain.generator);
        // Every point is s·B + t·T for one s and one t, where T has the cofactor for its order.
        let count = domain.cofactor as usize;
        let cycle = |point| (0..count as u64).map(move |t| times(curve, &Uint::new(t), &point));
        let mut small = all.iter().map(|point| times(curve, order.n(), point));
        let small =
            small.find(|&point| cycle(point).skip(1).all(|multiple| multiple != all[0])).unwrap();
        let mut logs = [[0; 2]; 256];
        for (t, small) in cycle(small).enumerate() {
            (0..n).for_each(|s| logs[usize::from(encode(&plus(curve, &of_g[s], &small)))] = [s, t]);
        }

        let mut cases = Vec::new();
        for &(key, a) in &encodings {
            let of_a = a.map(|a| multiples(&domain, &curve.signed(&a, true)));
            let sum = |s: usize, h: usize| Some(plus(curve, &of_g[s], &of_a.as_ref()?[h % n]));
            for &(r_bytes, r) in &encodings {
                let is_canonical = r.is_some_and(|r| encode(&r) == r_bytes);
                // The s and the t of R + h·A.
                let right_side = |h: usize| {
                    let [a, r] = [a?, r?].map(|point| logs[usize::from(encode(&point))]);
                    Some([(r[0] + h % n * a[0]) % n, (r[1] + h % n * a[1]) % count])
                };
                let in_turn = (0..=n).map(|s| (s, (((cases.len() + s) * 0x9e37_79b9) >> 12) % 256));
                let fitting = (0..n).filter_map(|h| Some((right_side(h)?[0], h)));
                for (s, h) in in_turn.chain(fitting).collect::<Vec<_>>() {
                    let valid = s < n
                        && sum(s, h).zip(r).is_some_and(|(sum, r)| match rules.eddsa {
                            EddsaRules::Cofactorless | EddsaRules::Strict => {
                                encode(&sum) == r_bytes
                            }
                            _ => times(curve, &cofactor, &sum) == times(curve, &cofactor, &r),
                        });
                    let small_error = right_side(h)
                        .filter(|&[log, _]| log == s && is_canonical && !valid)
                        .map(|[_, multiple]| SmallError { multiple, cofactor: count });
                    cases.push(Case {
                        key: vec![key],
                        signature: [r_bytes, s as u8],
                        digest: [h as u8],
                        recid: None,
                        point: None,
                        valid,
                        true_hint: true,
                        well_formed: s < n && a.is_some() && r.is_some(),
                        small_error,
                    });
                }
            }
        }
        let name = format!("the Edwards curve of order {}·{n}", domain.cofactor);
        Some(Universe {
            name,
            n: *order.n(),
            fixes_sign_of_r: true,
            cases,
            engine: Box::new(move || Build(rules).edwards(domain.clone())),
        })
    }
}
