//! A finished batch: records, and what exact verification says of each.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::draft::{Draft, Message, context};
use crate::engine::batch::{Algorithm, Settings, Verifier};
use crate::engine::curve::CurveId;
use crate::engine::format::record::{Content, NewRecord, SignedBy};
use crate::engine::scheme::{EddsaRules, Hint, Rules, Scheme, Signed};

const EDDSA_FIELDS: [(&str, EddsaRules); 4] = [
    ("expect_rfc8032", EddsaRules::Rfc8032),
    ("expect_zip215", EddsaRules::Zip215),
    ("expect_cofactorless", EddsaRules::Cofactorless),
    ("expect_strict", EddsaRules::Strict),
];

#[derive(Clone)]
pub struct ForgedBatch {
    pub curve: CurveId,
    pub drafts: Vec<Draft>,
    /// The indices of the attack's own records. The others are honest.
    pub places: Vec<usize>,
    /// Whether each record is valid under the chosen rules.
    pub valid: Vec<bool>,
}

impl ForgedBatch {
    pub(super) fn new(
        curve: CurveId,
        rules: Rules,
        drafts: Vec<Draft>,
        places: Vec<usize>,
    ) -> Self {
        Self { curve, valid: judge(curve, rules, &drafts, &places), drafts, places }
    }

    pub fn count(&self) -> usize {
        self.drafts.len()
    }

    pub fn key_count(&self) -> usize {
        BTreeSet::from_iter(self.drafts.iter().map(|draft| &draft.key)).len()
    }

    pub fn is_valid(&self) -> bool {
        self.valid.iter().all(|&valid| valid)
    }

    /// The indices of the invalid records, in order.
    pub fn invalid(&self) -> Vec<usize> {
        (0..self.count()).filter(|&index| !self.valid[index]).collect()
    }

    /// Whether each record is valid under these rules for Ed25519.
    pub fn valid_under(&self, eddsa: EddsaRules) -> Vec<bool> {
        judge(self.curve, Rules { eddsa, ..Rules::default() }, &self.drafts, &self.places)
    }

    /// The role of the attack's first invalid record, or else of its first.
    pub fn case(&self) -> &str {
        let invalid = self.places.iter().find(|&&place| !self.valid[place]);
        &self.drafts[invalid.or(self.places.first()).copied().unwrap_or(0)].note
    }

    /// The batch of the records with these indices, which must be in order.
    pub fn only(&self, kept: &[usize]) -> Self {
        Self {
            curve: self.curve,
            drafts: kept.iter().map(|&index| self.drafts[index].clone()).collect(),
            places: self.places.iter().filter_map(|place| kept.binary_search(place).ok()).collect(),
            valid: kept.iter().map(|&index| self.valid[index]).collect(),
        }
    }

    /// The batch with honest records after it.
    pub fn followed_by(mut self, padding: Self) -> Self {
        self.drafts.extend(padding.drafts);
        self.valid.extend(padding.valid);
        self
    }

    /// The batch with another message in these records, which makes an ordinary one invalid.
    pub fn spoiled(mut self, indices: &[usize]) -> Self {
        for &index in indices {
            let draft = &mut self.drafts[index];
            let (Message::Bytes(bytes) | Message::Digest(_, bytes)) = &mut draft.message;
            match bytes.first_mut() {
                Some(first) => *first ^= 2,
                None => bytes.push(b'x'),
            }
            (draft.note, self.valid[index]) = ("message changed".into(), false);
        }
        self
    }

    /// The largest order of a small point that a record hides, or 1.
    pub fn hidden_order(&self) -> u32 {
        self.drafts.iter().filter_map(|draft| draft.order).max().unwrap_or(1)
    }

    /// The batch as JSON Lines.
    pub fn lines(&self) -> Vec<u8> {
        let curve = self.curve;
        let mut columns = vec![("expect", self.valid.clone())];
        if Scheme::of(curve).has_rule_sets() {
            columns.extend(EDDSA_FIELDS.map(|(field, rules)| (field, self.valid_under(rules))));
        }

        let mut lines = Vec::new();
        for (index, draft) in self.drafts.iter().enumerate() {
            let verdict = |valid: &[bool]| if valid[index] { "valid" } else { "invalid" }.into();
            let mut remarks: BTreeMap<_, Value> =
                columns.iter().map(|(field, valid)| (*field, verdict(valid))).collect();
            remarks.insert("note", draft.note.as_str().into());
            remarks.extend(draft.order.map(|order| ("order", order.into())));
            remarks.extend(
                context(curve)
                    .map(|context| ("context", const_hex::encode(context.bytes()).into())),
            );
            let content = match &draft.message {
                Message::Bytes(bytes) => Content::Bytes(bytes),
                Message::Digest(_, digest) => Content::Digest(digest),
            };
            let (id, hash) = (index.to_string(), draft.message.hash(curve));
            let (key, signature) = (&draft.key, &draft.encoded);
            NewRecord {
                id: Some(&id),
                suite: curve.into(),
                hash,
                signed_by: SignedBy::Key(key),
                content,
                signature,
            }
            .write_with(&remarks, &mut lines);
        }
        lines
    }
}

/// Whether each record is valid by itself. The padding is, under all rules.
fn judge(curve: CurveId, rules: Rules, drafts: &[Draft], places: &[usize]) -> Vec<bool> {
    let placed = || places.iter().map(|&place| &drafts[place]);
    let digests: Vec<_> = placed().map(|draft| draft.digest(curve)).collect();
    let records: Vec<_> = (placed().zip(&digests))
        .map(|(Draft { key, encoded, .. }, digest)| {
            let hint = Hint { recid: encoded.recid, point: encoded.point.as_deref() };
            Signed { key, signature: &encoded.signature, digest, hint }
        })
        .collect();
    let settings = Settings { algorithm: Algorithm::Single, rules, ..Settings::default() };
    let verifier = Verifier::new(settings).expect("`single` goes with all rules");
    let verdicts = verifier.verify(curve, &records).expect("`single` draws no coefficients");
    let mut valid = vec![true; drafts.len()];
    for (&place, verdict) in places.iter().zip(verdicts) {
        valid[place] = verdict.is_ok();
    }
    valid
}
