//! The usual mistakes about what was signed: its hash, its line ends, a byte order mark, and hashing
//! it twice.

use std::io::{self, Read};

use super::{Repair, Suspect};
use crate::engine::admission::Message;
use crate::engine::choice::Choice;
use crate::engine::curve::{CurveId, Variant};
use crate::engine::scheme::{Hash, Hasher, Preimage, Scheme, Signed, ethereum};

const BOM: &[u8] = "\u{feff}".as_bytes();

/// The ways that a message can end, longest first.
const ENDINGS: [(&[u8], &str); 4] =
    [(b"\r\n", "CRLF"), (b"\n", "newline"), (b"\r", "carriage return"), (b"", "")];

fn ending_of(bytes: &[u8]) -> (&'static [u8], &'static str) {
    ENDINGS.into_iter().find(|(ending, _)| bytes.ends_with(ending)).expect("the last always fits")
}

/// The digests that the signer may have used, the likeliest first. The very first is the record's.
pub(super) fn digests(
    curve: CurveId,
    used: Hash,
    record: &Signed,
    suspect: &Suspect,
) -> Vec<Repair> {
    let (source, context) = (suspect.statement.message, suspect.context());
    let start = |hash| {
        Preimage::new(curve, hash, record.key, record.signature).in_context(context).hasher()
    };
    let scheme = Scheme::of(curve);
    let hashes = if scheme.takes_any_hash() { used_first(used) } else { vec![used] };
    // Where a scheme hashes more than the message, the message's own digests take hashers of their own.
    let plain: &[_] = match curve.variant() {
        Some(Variant::Eip191) => &[Hash::Keccak256],
        _ if scheme.signs_digest() => &[],
        _ => &[Hash::Sha256, Hash::Sha512],
    };
    let hashers =
        hashes.iter().map(|&hash| start(hash)).chain(plain.iter().map(|&h| Hasher::new(h)));
    let mut scan = Scan::new(hashers.collect());
    let is_read = source.reopen().is_some_and(|message| scan.read(message).is_ok());

    let mut repairs = vec![Repair::none(record.digest)];
    let mut inner = vec![(used, record.digest.to_vec())];
    if is_read {
        repairs.extend(scan.repairs(&hashes).into_iter().skip(1));
        repairs.extend(
            other_start(start(used), used, source, scan.head.starts_with(BOM)).unwrap_or_default(),
        );
        let whole = |hasher| finish(hasher, &scan.tail);
        inner = hashes.iter().chain(plain).copied().zip(scan.bodies.iter().map(whole)).collect();
    }
    for (first, digest) in &inner[usize::from(!plain.is_empty())..] {
        let name = first.name();
        let twice =
            format!("if the message were hashed twice: what was signed is its {name} digest");
        let hex = const_hex::encode(digest);
        let seconds =
            if *first == used || !scheme.takes_any_hash() { &[used][..] } else { &[*first, used] };
        for &second in seconds {
            repairs.push(Repair::new(finish(&start(second), digest), &twice));
        }
        for text in [format!("{hex}\n"), hex] {
            let digest = finish(&start(seconds[0]), text.as_bytes());
            repairs.push(Repair::new(digest, format!("{twice} in hex")));
        }
    }
    if is_read && scheme.has_addresses() {
        repairs.extend(with_sha3(curve, source));
    }
    let is_digest = |len| Hash::ALL.iter().any(|hash| hash.bytes() == len);
    if is_read && scheme.signs_digest() && is_digest(scan.head.len()) {
        let change = "if the message were itself the digest, which is now hashed twice";
        repairs.push(Repair::new(scan.head, change));
    }
    repairs
}

/// The digest of a signer who took SHA3-256 for Ethereum's Keccak-256.
fn with_sha3(curve: CurveId, source: Message) -> Option<Repair> {
    let mut hashers = [match curve.variant() {
        Some(Variant::Eip191) => ethereum::personal_hasher(Hash::Sha3_256),
        _ => Hasher::new(Hash::Sha3_256),
    }];
    Hasher::drain(&mut hashers, source.reopen()?).ok()?;
    let change = "if Ethereum hashed with SHA3-256, as the signer did; it uses Keccak-256";
    Some(Repair::new(finish(&hashers[0], &[]), change))
}

/// The message without its byte order mark or with one, and with each change to its line ends too.
fn other_start(hasher: Hasher, hash: Hash, source: Message, has_bom: bool) -> Option<Vec<Repair>> {
    let (mut message, mut scan) = (source.reopen()?, Scan::new(vec![hasher]));
    let change = if has_bom {
        message.read_exact(&mut [0; BOM.len()]).and_then(|()| scan.read(message)).ok()?;
        "without the byte order mark that starts the message"
    } else {
        scan.read(BOM.chain(message)).ok()?;
        "with a byte order mark before the message"
    };
    let mut repairs = scan.repairs(&[hash]);
    repairs.iter_mut().for_each(|repair| repair.changes.insert(0, change.into()));
    Some(repairs)
}

fn used_first(used: Hash) -> Vec<Hash> {
    [used].into_iter().chain(Hash::ALL.iter().copied().filter(|&hash| hash != used)).collect()
}

fn finish(hasher: &Hasher, last: &[u8]) -> Vec<u8> {
    let mut hasher = hasher.clone();
    hasher.update(last);
    hasher.finish()
}

/// All that one pass over a message leaves.
struct Scan {
    /// Hashers that have had the message without its tail.
    bodies: Vec<Hasher>,
    /// The line end that the message ends with, if any.
    tail: Vec<u8>,
    /// Copies of the first hasher, which have had every line end as LF, and as CRLF.
    converted: [Hasher; 2],
    /// The message's first bytes, up to one more than any digest has.
    head: Vec<u8>,
}

impl Scan {
    fn new(bodies: Vec<Hasher>) -> Self {
        let converted = [bodies[0].clone(), bodies[0].clone()];
        Self { bodies, tail: Vec::new(), converted, head: Vec::new() }
    }

    fn read(&mut self, mut message: impl Read) -> io::Result<()> {
        (&mut message).take(65).read_to_end(&mut self.head)?;
        let mut part = self.head.clone();
        loop {
            let is_last = (&mut message).take(64 << 10).read_to_end(&mut part)? == 0;
            let body = &part[..part.len() - ending_of(&part).0.len()];
            self.bodies.iter_mut().for_each(|hasher| hasher.update(body));
            self.bodies.iter().try_for_each(Hasher::check_room)?;
            self.convert(if is_last { &part } else { body });
            part.drain(..body.len());
            if is_last {
                self.tail = part;
                return Ok(());
            }
        }
    }

    /// Feeds the converted hashers. No CRLF may be split between two calls.
    fn convert(&mut self, text: &[u8]) {
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let content = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n"));
            for (hasher, ending) in self.converted.iter_mut().zip(["\n", "\r\n"]) {
                hasher.update(content.unwrap_or(line));
                hasher.update(content.map_or("", |_| ending).as_bytes());
            }
        }
    }

    /// Each hash with each ending, and the first hash with each kind of line end throughout. The
    /// very first changes nothing.
    fn repairs(&self, hashes: &[Hash]) -> Vec<Repair> {
        let (tail, old) = ending_of(&self.tail);
        let mut repairs = Vec::new();
        let others = ENDINGS.into_iter().filter(|&(ending, _)| ending != tail && ending != b"\r");
        for (ending, new) in [(tail, old)].into_iter().chain(others) {
            let change = match (old, new) {
                _ if old == new => None,
                (_, "") => Some(format!("without the message's trailing {old}")),
                ("", _) => Some(format!("with a trailing {new} added to the message")),
                _ => Some(format!("with a {new} for the message's trailing {old}")),
            };
            for (&hash, body) in hashes.iter().zip(&self.bodies) {
                let changes = other_hash(hash, hashes[0]).into_iter().chain(change.clone());
                repairs.push(Repair { bytes: finish(body, ending), changes: changes.collect() });
            }
        }
        for (hasher, [new, old]) in self.converted.iter().zip([["LF", "CRLF"], ["CRLF", "LF"]]) {
            let change = format!("with {new} in place of {old} at every newline of the message");
            repairs.push(Repair::new(finish(hasher, &[]), change));
        }
        repairs
    }
}

fn other_hash(hash: Hash, used: Hash) -> Option<String> {
    let note = match hash {
        Hash::Sha256 => ", the default of `openssl dgst` on any curve",
        Hash::Keccak256 => ", which Ethereum's tools may call SHA-3",
        _ => "",
    };
    let (name, used_name) = (hash.name(), used.name());
    (hash != used)
        .then(|| format!("with the hash {name}{note}, in place of {used_name} (--hash {name})"))
}
