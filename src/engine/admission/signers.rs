//! Finds the key that each record's signature gives, in place of a verdict.

use super::{Tries, judge_by};
use crate::engine::batch::{Rigor, Verifier, VerifierError};
use crate::engine::scheme::Signed;
use crate::engine::scheme::ethereum::{self, Address};
use crate::engine::suite::Suite;

/// The key that a signature gives. Nobody is shown to hold it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signer {
    has_address: bool,
    /// The key, in uncompressed SEC 1 form.
    pub point: Vec<u8>,
}

impl Signer {
    /// The key's address, in a scheme that has them.
    pub fn address(&self) -> Option<Address> {
        self.has_address.then(|| ethereum::address_of(&self.point))
    }
}

/// By block and record, the signer of each record that a [recovering](super::Policy::recovers_keys) policy
/// has admitted. Where there is none, the record's [verdict](Tries::verdict) says why.
pub fn recover_signers(
    blocks: &mut [&mut Tries],
    verifier: &Verifier,
) -> Result<Vec<Vec<Option<Signer>>>, VerifierError> {
    let (mut found, mut places) = (Vec::new(), Vec::new());
    let recover = |suite: Suite, _, tries: Vec<Signed>| {
        let curve = suite.curve().expect("the policy admits only schemes with recovery");
        let mut keep = |point| {
            found.push(Some(Signer { has_address: suite.has_addresses(), point }));
            found.len() - 1
        };
        Ok(verifier
            .recover_keys(curve, &tries)?
            .into_iter()
            .map(|key| key.map(&mut keep))
            .collect())
    };
    judge_by(blocks, Rigor::Exact, recover, |place, _, _, index| places.push((place, index)))?;

    let mut signers: Vec<_> = blocks.iter().map(|tries| tries.blanks()).collect();
    for ([block, record], index) in places {
        signers[block][record] = found[index].take();
    }
    Ok(signers)
}
