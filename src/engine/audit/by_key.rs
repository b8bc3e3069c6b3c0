//! Lets a verifier that takes one key a batch be audited like any other.
//!
//! Many attacks bring keys of their own. Such a verifier would reject them all for that alone, and be
//! blamed for faults that it does not have. So it gets the records of each key as a batch of their own.

use serde::Deserialize;

use super::subject::indices;
use super::{AuditError, Ending, Reply, Subject};

pub struct ByKey<'a> {
    pub verifier: &'a mut dyn Subject,
    /// If not, every batch goes to the verifier whole.
    pub splits: bool,
}

/// The records of a batch that share a key.
struct Part<'a> {
    key: &'a str,
    /// Their indices in the whole batch.
    places: Vec<usize>,
    lines: Vec<u8>,
}

impl Subject for ByKey<'_> {
    /// The batch is accepted if each part is. A part that gets no verdict speaks for the whole.
    fn ask(&mut self, batch: &[u8]) -> Result<Reply, AuditError> {
        let parts = if self.splits { split(batch) } else { Vec::new() };
        if parts.len() < 2 {
            return self.verifier.ask(batch);
        }
        let mut whole = Reply::from(Ending::Accepted);
        for part in parts {
            let reply = self.verifier.ask(&part.lines)?;
            if reply.verdict().is_none() {
                return Ok(reply);
            }
            if let Some(list) = &reply.blame {
                whole.blame.get_or_insert_default().push_str(&part.renumber(list));
            }
            if reply.ending == Ending::Rejected {
                (whole.ending, whole.stderr) = (reply.ending, reply.stderr);
            }
        }
        Ok(whole)
    }

    fn appetite(&self) -> usize {
        if self.splits { 1 } else { self.verifier.appetite() }
    }

    fn ask_all(&mut self, batches: &[Vec<u8>]) -> Result<Vec<Reply>, AuditError> {
        if self.splits {
            batches.iter().map(|batch| self.ask(batch)).collect()
        } else {
            self.verifier.ask_all(batches)
        }
    }

    fn remembers(&self) -> bool {
        self.verifier.remembers()
    }

    fn restart(&mut self) {
        self.verifier.restart();
    }
}

impl Part<'_> {
    /// The verifier's list of invalid records, as indices in the whole batch. A list that makes no
    /// sense for this part makes none for the whole.
    fn renumber(&self, list: &str) -> String {
        let in_whole = |index: usize| self.places.get(index).map(|place| format!(" {place}"));
        let renumbered = indices(list).and_then(|own| own.into_iter().map(in_whole).collect());
        renumbered.unwrap_or_else(|| format!(" ({})", list.trim()))
    }
}

/// In the order in which the keys first appear.
fn split(batch: &[u8]) -> Vec<Part<'_>> {
    #[derive(Deserialize)]
    struct Record<'a> {
        #[serde(rename = "pub")]
        key: &'a str,
    }

    let mut parts: Vec<Part> = Vec::new();
    for (place, line) in batch.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let Record { key } = serde_json::from_slice(line).expect("a forged record has a key");
        match parts.iter_mut().find(|part| part.key == key) {
            Some(part) => {
                part.places.push(place);
                part.lines.extend(line);
            }
            None => parts.push(Part { key, places: vec![place], lines: line.to_vec() }),
        }
    }
    parts
}
