//! EdDSA verification (RFC 8032, §5.1.7): R = S·B − h·A, so u = S, v = h and Q = −A.
//!
//! A and R may have a component of small order. The cofactored rules erase it, by multiplying the
//! difference of the two sides by the cofactor. The cofactorless rules do not, so there v must act
//! on Q as the integer from 0 to l − 1 that it is: that is why the key is negated and not h.

use super::{
    Candidates, Claim, Coordinates, CurveScheme, Equation, Hint, Reason, Rules, Signed, Verdict,
};
use crate::engine::choice::choices;
use crate::engine::collect::{CollectVec, MapVec, present};
use crate::engine::curve::{
    Curve, Domain, Edwards, EdwardsSubgroup, Group, Niels, SubgroupTest, Symbolic,
};
use crate::engine::field::{PrimeField, Uint};

choices! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum EddsaRules {
        /// Canonical A and R, and the cofactored equation
        Rfc8032 = "rfc8032" as default,
        /// Any encoding of A and R, and the cofactored equation
        Zip215 = "zip215",
        /// OpenSSL's verdicts: S·B − h·A must encode to exactly R
        Cofactorless = "cofactorless",
        /// libsodium's verdicts: cofactorless, with A canonical and neither A nor R of small order
        Strict = "strict",
    }
}

impl EddsaRules {
    /// Whether the equation is multiplied by the cofactor.
    pub fn is_cofactored(self) -> bool {
        match self {
            Self::Rfc8032 | Self::Zip215 => true,
            Self::Cofactorless | Self::Strict => false,
        }
    }

    fn takes_any_encoding(self, role: Role) -> bool {
        match self {
            Self::Zip215 => true,
            Self::Cofactorless => role == Role::Key,
            Self::Rfc8032 | Self::Strict => false,
        }
    }
}

/// Which of a record's points is meant: A or R.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Key,
    Commitment,
}

pub struct Eddsa<F: PrimeField> {
    domain: Domain<Edwards<F>>,
    rules: EddsaRules,
    skip_sanity_check: bool,
    /// Only the cofactorless rules need it.
    subgroup: Option<EdwardsSubgroup<F>>,
}

/// The bytes in an encoding: a y of `bits` bits, and the sign of x in the very last bit.
const fn encoded_len(bits: usize) -> usize {
    bits / 8 + 1
}

fn compress(p: &Coordinates, bits: usize) -> Uint {
    if p.sign { p.y + Uint::power_of_two(8 * encoded_len(bits) - 1) } else { p.y }
}

pub fn encode(p: &Coordinates, bits: usize) -> Vec<u8> {
    compress(p, bits).to_le_bytes(encoded_len(bits))
}

impl<F: PrimeField> Eddsa<F> {
    const LEN: usize = encoded_len(F::BITS);
    const SIGN: Uint = Uint::power_of_two(8 * Self::LEN - 1);

    pub fn new(domain: Domain<Edwards<F>>, rules: Rules) -> Self {
        let subgroup = (!rules.eddsa.is_cofactored()).then(|| EdwardsSubgroup::new(&domain));
        Self { domain, rules: rules.eddsa, skip_sanity_check: rules.skip_sanity_check, subgroup }
    }

    /// y and the sign. An encoding that is not canonical has y ≥ p, or x = 0 and a sign.
    fn split(&self, role: Role, encoding: Uint) -> Option<(F, bool)> {
        let (lenient, sign) = (self.rules.takes_any_encoding(role), encoding >= Self::SIGN);
        let mut y = if sign { encoding - Self::SIGN } else { encoding };
        while lenient && y >= F::SIZE {
            y = y - F::SIZE;
        }
        let y = F::from_uint(&y)?;
        (lenient || !sign || (y != F::ONE && y != -F::ONE)).then_some((y, sign))
    }

    /// The point of each encoding, unless the rules refuse it.
    fn decompress(
        &self,
        role: Role,
        encodings: impl Iterator<Item = Option<Uint>>,
    ) -> Vec<Option<Niels<F>>> {
        let compressed = encodings.map(|encoding| self.split(role, encoding?)).collect_vec();
        let well_formed = present(&compressed);
        let mut points = self.domain.curve.lift(&well_formed).into_iter();
        compressed
            .map_vec(|pair| pair.and_then(|_| points.next()?).filter(|point| !self.refuses(point)))
    }

    /// Whether the rules refuse this point, as A or as R, for its small order.
    fn refuses(&self, point: &Niels<F>) -> bool {
        self.rules == EddsaRules::Strict && point.has_small_order()
    }

    /// The A of each encoded key that is valid.
    pub fn decode(&self, encoded: &[&[u8]]) -> Vec<Option<Niels<F>>> {
        let read = |bytes: &&[u8]| (bytes.len() == Self::LEN).then(|| Uint::from_le_bytes(bytes));
        self.decompress(Role::Key, encoded.iter().map(read))
    }
}

impl<F: PrimeField> CurveScheme for Eddsa<F> {
    type Curve = Edwards<F>;

    const FIXES_SIGN_OF_R: bool = true;
    const KEYS_HAVE_ORDER_N: bool = false;

    fn domain(&self) -> &Domain<Edwards<F>> {
        &self.domain
    }

    fn keys(&self, encoded: &[&[u8]]) -> Vec<Option<Niels<F>>> {
        let negate = |a: Option<Niels<F>>| Some(self.domain.curve.signed(&a?, true));
        self.decode(encoded).into_iter().map(negate).collect_vec()
    }

    fn equations<'a>(&self, records: &[Signed<'a>]) -> Vec<Result<Equation<'a>, Reason>> {
        let order = &self.domain.order;
        let read = |record: &Signed<'a>| {
            if record.signature.len() != 2 * Self::LEN {
                return Err(Reason::Signature);
            }
            let (r, s) = record.signature.split_at(Self::LEN);
            let (r, s) = (Uint::from_le_bytes(r), Uint::from_le_bytes(s));
            if s >= *order.n() {
                return Err(Reason::Range);
            }
            let h = order.reduce(Uint::from_le_bytes(record.digest));
            Ok(Equation { u: s, v: h, claim: Claim { r, hint: Hint::default() } })
        };
        records.map_vec(read)
    }

    /// Equal encodings satisfy the equation under all rules, so only a mismatch costs a square root.
    fn judge(&self, claims: &[Claim], sums: &[Niels<F>]) -> Vec<Verdict> {
        let curve = &self.domain.curve;
        let encodings = Coordinates::of(curve, sums).into_iter().map(|p| compress(&p, F::BITS));
        let compare =
            |(r, claim): (Uint, &Claim)| if r == claim.r { Ok(()) } else { Err(Reason::Equation) };
        let mut verdicts: Vec<Verdict> = encodings.zip(claims).map(compare).collect_vec();
        if !self.rules.is_cofactored() {
            for (verdict, r) in verdicts.iter_mut().zip(sums) {
                if verdict.is_ok() && self.refuses(r) {
                    *verdict = Err(Reason::Signature);
                }
            }
            return verdicts;
        }
        let doubtful = (0..verdicts.len()).filter(|&i| verdicts[i].is_err()).collect_vec();
        let stated = self.decompress(Role::Commitment, doubtful.iter().map(|&i| Some(claims[i].r)));
        for (i, r) in doubtful.into_iter().zip(stated) {
            let difference = |r| curve.add_affine(&curve.project(&sums[i]), &curve.signed(r, true));
            verdicts[i] = match r {
                None => Err(Reason::Signature),
                Some(r) if self.vanishes(&difference(&r)) => Ok(()),
                Some(_) => Err(Reason::Equation),
            };
        }
        verdicts
    }

    fn claims_commitment(&self, _: &Claim) -> bool {
        true
    }

    fn commitments(&self, claims: &[Claim]) -> Vec<Option<Niels<F>>> {
        self.decompress(Role::Commitment, claims.iter().map(|claim| Some(claim.r)))
    }

    /// y = ±1 is left out: there x is 0, and the formulas that keep it as a symbol break down.
    fn candidates(&self, claims: &[Claim]) -> Vec<Candidates<F>> {
        let candidates = |claim: &Claim| {
            let passes = |y: F| self.skip_sanity_check || self.domain.curve.admits(&[y])[0];
            let compressed = self
                .split(Role::Commitment, claim.r)
                .filter(|&(y, _)| y.square() != F::ONE && passes(y));
            let (y, sign) = compressed.unzip();
            Candidates { known: y.into_iter().collect_vec(), sign }
        };
        claims.map_vec(candidates)
    }

    fn known_coordinates(&self, claims: &[Claim]) -> Vec<(usize, F)> {
        let known =
            |(i, claim): (usize, &Claim)| Some((i, self.split(Role::Commitment, claim.r)?.0));
        claims.iter().enumerate().filter_map(known).collect_vec()
    }

    fn subgroup_test(&self) -> Option<&dyn SubgroupTest<Niels<F>>> {
        Some(self.subgroup.as_ref()?)
    }

    fn clearing_doublings(&self) -> usize {
        self.domain.cofactor.ilog2() as usize
    }
}
