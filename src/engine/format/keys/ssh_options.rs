//! What stands before the key on a line of `authorized_keys` or `known_hosts` (sshd(8)), or of
//! `allowed_signers` (ssh-keygen(1)).

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::error::damaged_ssh;
use super::ssh_limits::SshLimits;
use super::{KeyError, Scope};

const OF_ALLOWED_SIGNERS: &str = "namespaces valid-after valid-before";
const OF_AUTHORIZED_KEYS: &str = "agent-forwarding command environment expiry-time from \
    no-agent-forwarding no-port-forwarding no-pty no-touch-required no-user-rc no-x11-forwarding \
    permitlisten permitopen port-forwarding principals pty restrict tunnel user-rc verify-required \
    x11-forwarding";

/// The key's names and scope, from the fields before its type.
pub fn read(fields: &[&str]) -> Result<(Vec<String>, Scope), KeyError> {
    let mut all_options = fields.iter().flat_map(|field| options(field));
    if all_options.any(|(keyword, _)| keyword == "cert-authority" || keyword == "@revoked") {
        return Err(KeyError::NotASigner);
    }
    match *fields {
        [] => Ok((Vec::new(), Scope::Any)),
        [field] if is_options(field) => Ok((Vec::new(), scope(field, OF_AUTHORIZED_KEYS)?)),
        [principals] => Ok((names(principals), Scope::Any)),
        [principals, field] => Ok((names(principals), scope(field, OF_ALLOWED_SIGNERS)?)),
        _ => Err(damaged_ssh("there is more before it than principals and options")),
    }
}

/// Whether a lone field is options, and not principals. A misspelled limit must not pass for a name.
fn is_options(field: &str) -> bool {
    let is_unmistakable = |(keyword, value): (String, &str)| {
        let is_known = has(OF_AUTHORIZED_KEYS, &keyword) || has(OF_ALLOWED_SIGNERS, &keyword);
        is_known && (!value.is_empty() || keyword.contains('-') || keyword == "restrict")
    };
    field.contains("=\"")
        || options(field).any(is_unmistakable)
        || options(field).all(|(keyword, _)| has(OF_AUTHORIZED_KEYS, &keyword))
}

fn has(keywords: &str, keyword: &str) -> bool {
    keywords.split(' ').any(|known| known == keyword)
}

/// Each option's keyword in lower case, and its value as it is written.
fn options(field: &str) -> impl Iterator<Item = (String, &str)> {
    split_unquoted(field, |c| c == ',').map(|option| {
        let (keyword, value) = option.split_once('=').unwrap_or((option, ""));
        (keyword.to_ascii_lowercase(), value)
    })
}

/// The parts between separators that are not in double quotes, less the empty ones.
pub fn split_unquoted(text: &str, is_separator: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let ends_part = move |c: char| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\';
        is_separator(c) && !is_quoted
    };
    text.split(ends_part).filter(|part| !part.is_empty())
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

/// A pattern names only itself, and a negated one nothing.
fn names(principals: &str) -> Vec<String> {
    let names = unquoted(principals).split(',');
    names.filter(|name| !name.is_empty() && !name.starts_with('!')).map(String::from).collect()
}

/// An unknown option may be a limit that was misspelled, so it voids its line, as in OpenSSH.
fn scope(field: &str, keywords: &str) -> Result<Scope, KeyError> {
    let mut limits = SshLimits::default();
    for (keyword, value) in options(field) {
        let value = unquoted(value);
        let is_repeated = match &*keyword {
            _ if !has(keywords, &keyword) => {
                return Err(damaged_ssh(format!(
                    "`{keyword:.40}` is no option that may stand there"
                )));
            }
            "namespaces" => limits.namespaces.replace(value.replace("\\\"", "\"")).is_some(),
            "valid-after" => limits.valid_after.replace(time(value)?).is_some(),
            "valid-before" => limits.valid_before.replace(time(value)?).is_some(),
            "expiry-time" => {
                limits.valid_before = limits.valid_before.into_iter().chain([time(value)?]).min();
                false
            }
            "verify-required" => {
                limits.needs_verified_user = true;
                false
            }
            _ => false,
        };
        if is_repeated {
            return Err(damaged_ssh(format!("`{keyword}` is given twice")));
        }
    }
    Ok(Scope::Ssh(limits.into()))
}

/// `YYYYMMDD[HHMM[SS]]`, in local time unless `Z` or `UTC` follows.
fn time(text: &str) -> Result<Timestamp, KeyError> {
    let upper = text.to_ascii_uppercase();
    let (digits, zone) = match upper.strip_suffix('Z').or(upper.strip_suffix("UTC")) {
        Some(digits) => (digits, TimeZone::UTC),
        None => (&*upper, TimeZone::system()),
    };
    let is_whole = matches!(digits.len(), 8 | 12 | 14);
    let civil = DateTime::strptime("%Y%m%d%H%M%S", format!("{digits:0<14}"));
    let civil = civil.ok().filter(|_| is_whole);
    let civil =
        civil.ok_or_else(|| damaged_ssh(format!("`{text:.40}` is no YYYYMMDD[HHMM[SS]][Z]")))?;
    // Timestamps end a day before 99991231, which people write for "never".
    Ok(zone.to_timestamp(civil).unwrap_or(Timestamp::MAX))
}
