//! Seeded damage to good inputs. The library's tests use this file too.

use std::path::Path;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// What means something to one parser or another.
const PIECES: [&[u8]; 24] = [
    b"\n",
    b"\r\n",
    b" ",
    b"\"",
    b"\\",
    b"{",
    b"}",
    b"[",
    b"]",
    b",",
    b":",
    b".",
    b"=",
    b"#",
    b"0x",
    b"00",
    b"null",
    b"-----",
    b"\0",
    b"\x1b",
    b"\x30\x80",
    b"\xef\xbb\xbf",
    b"\xff\xfe",
    b"\\ud800",
];

pub struct Mutator(ChaCha8Rng);

impl Mutator {
    /// `ECBV_SEED` picks other cases.
    pub fn new() -> Self {
        let seed = std::env::var("ECBV_SEED").map_or(1, |seed| seed.parse().unwrap());
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    /// The bytes after one to three edits.
    pub fn mutate(&mut self, good: &[u8]) -> Vec<u8> {
        let mut bytes = good.to_vec();
        for _ in 0..=self.below(6).saturating_sub(3) {
            let at = self.below(bytes.len() + 1);
            let end = bytes.len().min(at + 1 + self.below(40));
            match self.below(8) {
                0..=2 if at < bytes.len() => bytes[at] ^= 1 << self.below(8),
                3 => bytes.truncate(at),
                4 => _ = bytes.drain(at..end),
                5 => _ = bytes.splice(at..at, bytes[at..end].to_vec()),
                _ => _ = bytes.splice(at..at, PIECES[self.below(PIECES.len())].to_vec()),
            }
        }
        bytes
    }
}

/// The contents of the files that other tools made, in the order of their names.
pub fn tool_files() -> Vec<Vec<u8>> {
    let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/tools");
    let folders =
        ["java", "minisign", "node", "openssl", "signify", "ssh-keygen", "sshsig", "x509"]
            .map(|tool| tools.join(tool));
    let entries = folders.iter().flat_map(|folder| folder.read_dir().unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}
