//! ECDSA verification (FIPS 186-4, §6.4): x(u·G + v·Q) ≡ r (mod n), with u = e/s and v = r/s.

use super::signature::r_and_recid;
use super::{
    Candidates, Claim, Coordinates, CurveScheme, EcdsaReader, Equation, Hint, Point, Reason, Rules,
    Signed, Verdict, sec1,
};
use crate::engine::collect::{CollectVec, MapVec, present};
use crate::engine::curve::{Domain, Weierstrass, Xy};
use crate::engine::field::{Field, Uint};

pub struct Ecdsa<C: Weierstrass> {
    domain: Domain<C>,
    rules: Rules,
}

impl<C: Weierstrass> Ecdsa<C> {
    pub fn new(domain: Domain<C>, rules: Rules) -> Self {
        Self { domain, rules }
    }

    fn reader(&self) -> EcdsaReader<'_> {
        EcdsaReader { order: &self.domain.order, rules: self.rules, ethereum: None }
    }

    /// The field elements r, r + n, r + 2n, …, one of which is x(R).
    fn abscissas(&self, r: Uint) -> impl Iterator<Item = C::F> {
        let integers = std::iter::successors(Some(r), |x| Some(*x + *self.domain.order.n()));
        integers.map_while(|x| C::F::from_uint(&x))
    }

    fn fits(&self, p: &Xy<C::F>, r: &Uint) -> bool {
        !p.is_infinity() && self.domain.order.reduce(p.x.to_uint()) == *r
    }

    /// Only with `assume_even` does a record with no hint get this far.
    fn is_true(&self, hint: &Hint, p: &Coordinates) -> bool {
        let encodings = [sec1::uncompressed, sec1::compressed];
        (hint.is_given() || !p.sign)
            && hint.recid.is_none_or(|recid| recid == r_and_recid(p, self.domain.order.n()).1)
            && hint.point.is_none_or(|point| encodings.iter().any(|f| f(p, C::F::BITS) == point))
    }

    fn check_sanity(&self, points: &mut [Option<Xy<C::F>>]) {
        if !self.rules.skip_sanity_check {
            self.domain.curve.keep_subgroup(points);
        }
    }

    /// The `recid` of an even R, for each r that has only one candidate.
    #[inline(never)]
    fn even_recids(&self, rs: &[Uint]) -> Vec<Option<u32>> {
        let all: Vec<Vec<_>> = rs.map_vec(|&r| self.abscissas(r).collect_vec());
        // A lone candidate is checked anyway, when it is lifted.
        let mut contested = Vec::new();
        all.iter().filter(|xs| xs.len() > 1).for_each(|xs| contested.extend_from_slice(xs));
        let mut admitted = self.domain.curve.admits(&contested).into_iter();
        let recid = |xs: &Vec<_>| {
            let survivors = (0..xs.len())
                .filter(|_| xs.len() == 1 || admitted.next() == Some(true))
                .collect_vec();
            <[usize; 1]>::try_from(survivors).ok().map(|[j]| 2 * j as u32)
        };
        all.map_vec(recid)
    }

    /// The points of order n that these `recid`s name.
    #[inline(never)]
    fn recover(&self, recids: &[(&Uint, Option<u32>)]) -> Vec<Option<Xy<C::F>>> {
        let compress = |&(r, recid): &(&Uint, Option<u32>)| {
            Some((self.abscissas(*r).nth(recid? as usize / 2)?, recid? % 2 == 1))
        };
        let compressed = recids.map_vec(compress);
        let curve = &self.domain.curve;
        let mut points = curve.lift(&present(&compressed));
        self.check_sanity(&mut points);
        let mut points = points.into_iter();
        compressed.map_vec(|named| named.and_then(|_| points.next()?))
    }
}

impl<C: Weierstrass> CurveScheme for Ecdsa<C> {
    type Curve = C;

    const FIXES_SIGN_OF_R: bool = false;
    const KEYS_HAVE_ORDER_N: bool = true;

    fn domain(&self) -> &Domain<C> {
        &self.domain
    }

    fn keys(&self, encoded: &[&[u8]]) -> Vec<Option<Xy<C::F>>> {
        sec1::decode(&self.domain.curve, encoded)
    }

    fn equations<'a>(&self, records: &[Signed<'a>]) -> Vec<Result<Equation<'a>, Reason>> {
        self.reader().equations(records)
    }

    fn ecdsa_reader(&self) -> Option<EcdsaReader<'_>> {
        Some(self.reader())
    }

    fn judge(&self, claims: &[Claim], sums: &[Xy<C::F>]) -> Vec<Verdict> {
        let verdict = |(claim, sum): (&Claim, _)| {
            if self.fits(sum, &claim.r) { Ok(()) } else { Err(Reason::Equation) }
        };
        let mut verdicts = claims.iter().zip(sums).map(verdict).collect_vec();
        if self.rules.strict_hints {
            for (i, p) in Coordinates::of(&self.domain.curve, sums).iter().enumerate() {
                if verdicts[i].is_ok() && !self.is_true(&claims[i].hint, p) {
                    verdicts[i] = Err(Reason::Hint);
                }
            }
        }
        verdicts
    }

    /// Comparing projectively saves the inversion.
    fn judge_one(&self, claim: &Claim, sum: &Point<Self>) -> Verdict {
        let curve = &self.domain.curve;
        if self.rules.strict_hints {
            self.judge(&[*claim], &curve.normalize(&[*sum]))[0]
        } else if self.abscissas(claim.r).any(|x| curve.has_x(sum, x)) {
            Ok(())
        } else {
            Err(Reason::Equation)
        }
    }

    fn claims_commitment(&self, claim: &Claim) -> bool {
        claim.hint.is_given() || self.rules.assume_even
    }

    fn commitments(&self, claims: &[Claim]) -> Vec<Option<Xy<C::F>>> {
        let strict = self.rules.strict_hints;
        let encoded = claims.map_vec(|claim| claim.hint.point.unwrap_or_default());
        let mut stated = sec1::decode_any(&self.domain.curve, &encoded);
        self.check_sanity(&mut stated);
        let mut recids = Vec::with_capacity(claims.len());
        for (point, claim) in stated.iter_mut().zip(claims) {
            point.take_if(|p| !self.fits(p, &claim.r));
            recids.push((&claim.r, claim.hint.recid.filter(|_| strict || point.is_none())));
        }
        if self.rules.assume_even {
            let plain = (0..claims.len()).filter(|&i| !claims[i].hint.is_given()).collect_vec();
            let assumed = self.even_recids(&plain.map_vec(|&i| claims[i].r));
            plain.into_iter().zip(assumed).for_each(|(i, recid)| recids[i].1 = recid);
        }
        let choose = |((stated, recovered), claim): ((Option<_>, _), &Claim)| {
            let must_agree = strict && claim.hint.point.is_some() && claim.hint.recid.is_some();
            stated.or(recovered).filter(|_| !must_agree || stated == recovered)
        };
        stated.into_iter().zip(self.recover(&recids)).zip(claims).map(choose).collect_vec()
    }

    fn candidates(&self, claims: &[Claim]) -> Vec<Candidates<C::F>> {
        let mut all: Vec<Vec<_>> = claims.map_vec(|claim| self.abscissas(claim.r).collect_vec());
        if !self.rules.skip_sanity_check {
            let mut admitted = self.domain.curve.admits(&all.concat()).into_iter();
            all.iter_mut().for_each(|xs| xs.retain(|_| admitted.next() == Some(true)));
        }
        all.into_iter().map(|known| Candidates { known, sign: None }).collect_vec()
    }

    fn known_coordinates(&self, claims: &[Claim]) -> Vec<(usize, C::F)> {
        let mut known = Vec::with_capacity(claims.len());
        for (i, claim) in claims.iter().enumerate() {
            for x in self.abscissas(claim.r) {
                known.push((i, x));
            }
        }
        // With no cofactor, every point of the curve has order n.
        if self.domain.cofactor > 1 && !self.rules.skip_sanity_check {
            let mut admitted = self.domain.curve.admits(&known.map_vec(|&(_, x)| x)).into_iter();
            known.retain(|_| admitted.next() == Some(true));
        }
        known
    }

    fn lifts(&self, claims: &[Claim]) -> Vec<(usize, Xy<C::F>)> {
        let curve = &self.domain.curve;
        let (mut owners, mut compressed) = (Vec::new(), Vec::new());
        for (i, claim) in claims.iter().enumerate() {
            for x in self.abscissas(claim.r) {
                if self.rules.skip_sanity_check || curve.is_plausible(x) {
                    owners.push(i);
                    compressed.push((x, false));
                }
            }
        }
        let mut points = curve.lift(&compressed);
        self.check_sanity(&mut points);
        owners.into_iter().zip(points).filter_map(|(i, point)| Some((i, point?))).collect_vec()
    }

    fn clearing_doublings(&self) -> usize {
        0
    }
}
