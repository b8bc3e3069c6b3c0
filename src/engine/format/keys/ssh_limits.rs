//! The namespaces and the times that an OpenSSH key's options hold it to.

use std::time::SystemTime;

use crate::engine::scheme::{Reason, Verdict};

#[derive(Clone, Default)]
pub struct SshLimits {
    /// A list of patterns.
    pub(super) namespaces: Option<String>,
    pub(super) valid_after: Option<SystemTime>,
    pub(super) valid_before: Option<SystemTime>,
}

impl SshLimits {
    pub fn allow(&self, namespace: &str, now: SystemTime) -> Verdict {
        if self.namespaces.as_ref().is_some_and(|list| !list_matches(list, namespace)) {
            Err(Reason::Namespace)
        } else if self.valid_after.is_some_and(|start| now < start) {
            Err(Reason::NotYetValid)
        } else if self.valid_before.is_some_and(|end| now > end) {
            Err(Reason::Expired)
        } else {
            Ok(())
        }
    }
}

/// Whether some pattern matches, and no negated one does (ssh_config(5), PATTERNS).
fn list_matches(list: &str, text: &str) -> bool {
    let matches = |pattern: &str| pattern_matches(pattern.as_bytes(), text.as_bytes());
    let (negated, plain): (Vec<_>, Vec<_>) = list.split(',').partition(|p| p.starts_with('!'));
    plain.into_iter().any(matches) && !negated.into_iter().any(|pattern| matches(&pattern[1..]))
}

/// `*` stands for any bytes, and `?` for one.
fn pattern_matches(pattern: &[u8], text: &[u8]) -> bool {
    // Whether the pattern so far matches the text's first 0, 1, 2, … bytes.
    let mut fits: Vec<_> = (0..=text.len()).map(|len| len == 0).collect();
    for &symbol in pattern {
        if symbol == b'*' {
            (1..fits.len()).for_each(|len| fits[len] |= fits[len - 1]);
        } else {
            for (last, &byte) in text.iter().enumerate().rev() {
                fits[last + 1] = fits[last] && (symbol == b'?' || symbol == byte);
            }
            fits[0] = false;
        }
    }
    fits[text.len()]
}
