//! The records on which sound verifiers differ.

use crate::engine::forge::ForgedBatch;
use crate::engine::forge::notation::View;
use crate::engine::scheme::{EddsaRules, Scheme, has_prime_order};

/// The indices of the records that some policy accepts and another rejects.
pub fn disputed(batch: &ForgedBatch) -> Vec<usize> {
    let curve = batch.curve;
    let mut places = batch.places.clone();
    match Scheme::of(curve) {
        // A key in hybrid form, which is sent only with a true signature.
        Scheme::Ecdsa => places.retain(|&place| match &batch.drafts[place].key[..] {
            [tag @ (6 | 7), xy @ ..] => {
                let key = View::of(curve).decode(&[&[4], xy].concat());
                key.is_some_and(|key| *tag == 6 + u8::from(key.sign))
            }
            _ => false,
        }),
        // Valid under the most lenient rules, with an A or R that no honest signer would make.
        Scheme::Eddsa => {
            // This spares the arithmetic on large honest batches.
            places.retain(|&place| batch.drafts[place].note != "honest");
            if !places.is_empty() {
                let is_valid = batch.valid_under(EddsaRules::Zip215);
                places.retain(|&place| {
                    let draft = &batch.drafts[place];
                    let is_plain = |point| has_prime_order(curve, point);
                    is_valid[place]
                        && !(is_plain(&draft.key) && is_plain(&draft.encoded.signature[..32]))
                });
            }
        }
        Scheme::Bip340 | Scheme::Ethereum => places.clear(),
    }
    places
}
