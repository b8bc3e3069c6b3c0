//! What an OpenSSH key's line holds it to.

use jiff::Timestamp;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SshLimits {
    /// The patterns of the namespaces that the key may sign in, with commas between them.
    pub(super) namespaces: Option<String>,
    pub valid_after: Option<Timestamp>,
    pub valid_before: Option<Timestamp>,
    /// What a security key was enrolled for, most often `ssh:`. Any other key has none.
    pub(super) application: Option<String>,
    /// Whether a security key must have checked its user, as by a PIN. It does not limit other keys.
    pub needs_verified_user: bool,
}

impl SshLimits {
    /// `None` stands for a signature that is not OpenSSH's, and so is in none of the listed namespaces.
    pub fn allows_namespace(&self, namespace: Option<&str>) -> bool {
        let is_listed =
            |list: &String| namespace.is_some_and(|namespace| list_matches(list, namespace));
        self.namespaces.as_ref().is_none_or(is_listed)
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
