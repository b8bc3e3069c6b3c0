//! Tells a binary file from a text with a damaged line. Cut into lines, the former would pass for so
//! many invalid records.

use std::io::{self, Read};

use super::Packing;
use crate::engine::format::unicode::AsUtf8;

/// A format that holds records, but that another tool must open.
struct Foreign {
    name: &'static str,
    /// Where its magic bytes are.
    offset: usize,
    magic: &'static [u8],
    /// Writes its contents to stdout.
    command: &'static str,
}

#[rustfmt::skip]
const FOREIGN: [Foreign; 8] = [
    Foreign { name: "Parquet", offset: 0, magic: b"PAR1",
              command: "duckdb -c \"COPY (FROM 'FILE') TO '/dev/stdout' (FORMAT csv)\"" },
    Foreign { name: "bzip2", offset: 0, magic: b"BZh", command: "bzip2 -dc FILE" },
    Foreign { name: "zip", offset: 0, magic: b"PK\x03\x04", command: "unzip -p FILE" },
    Foreign { name: "tar", offset: 257, magic: b"ustar", command: "tar -xOf FILE" },
    Foreign { name: "LZ4", offset: 0, magic: b"\x04\x22\x4d\x18", command: "lz4 -dc FILE" },
    Foreign { name: "SQLite", offset: 0, magic: b"SQLite format 3\0",
              command: "sqlite3 -csv -header FILE 'SELECT * FROM NAME'" },
    Foreign { name: "BIND raw zone", offset: 0, magic: b"\0\0\0\x02",
              command: "named-compilezone -q -j -i none -k ignore -f raw -o - ZONE FILE" },
    Foreign { name: "BIND map zone", offset: 0, magic: b"\0\0\0\x03",
              command: "named-compilezone -q -j -i none -k ignore -f map -o - ZONE FILE" },
];

fn refusal(cause: String) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::InvalidData, cause))
}

/// Fails if a file with this start is in a known format that ecbv does not read.
pub fn refuse_foreign(head: &[u8]) -> io::Result<()> {
    let has_magic = |format: &&Foreign| {
        head.get(format.offset..).is_some_and(|rest| rest.starts_with(format.magic))
    };
    // A table's first column could be named `PAR1`, and a message could have `mustard` in it.
    match FOREIGN.iter().find(has_magic).filter(|_| head.iter().any(is_control)) {
        Some(Foreign { name, command, .. }) => refusal(format!(
            "it is a {name} file, and not text\nhint: convert it, and pipe that in: {command} | ecbv …"
        )),
        None => Ok(()),
    }
}

/// Fails unless a file with this start is text.
pub fn refuse(head: &[u8]) -> io::Result<()> {
    refuse_foreign(head)?;
    if let Some(packing) = Packing::of(head) {
        return refusal(format!(
            "it is packed twice, the inner time by {packing}\nhint: unpack it once, and pipe that in"
        ));
    }
    let mut text = Vec::new();
    AsUtf8::new(head).read_to_end(&mut text)?;
    if !is_binary(&text) {
        return Ok(());
    }
    refusal(
        "it is a binary file, and not text\nhint: an input is text, plain or packed by gzip, zstd \
         or xz; a signed file needs --sig or --detached"
            .into(),
    )
}

fn is_control(byte: &u8) -> bool {
    byte.is_ascii_control() && !byte.is_ascii_whitespace()
}

fn is_text(bytes: &[u8]) -> bool {
    !bytes.contains(&0) && str::from_utf8(bytes).is_ok()
}

/// Whether most of the head is noise, starting with its first line.
fn is_binary(head: &[u8]) -> bool {
    /// Random bytes hardly ever start with a line of text that is this long.
    const CONVINCING_LINE: usize = 8;
    /// A few stray bytes are a damaged line, and no file of another kind.
    const SHORTEST_FILE: usize = 16;

    let lines = || head.split_inclusive(|&byte| byte == b'\n');
    let starts_as_text =
        lines().next().is_some_and(|line| line.len() >= CONVINCING_LINE && is_text(line));
    let noise: usize = lines().filter(|line| is_noise(line)).map(<[u8]>::len).sum();
    !starts_as_text && head.len() >= SHORTEST_FILE && 2 * noise > head.len()
}

/// A tenth of random bytes are controls, and a hundredth of what they give as UTF-16 is the mark of a
/// broken character. A text in Latin-1 has neither, and a row with one NUL has too few.
fn is_noise(line: &[u8]) -> bool {
    let controls = line.iter().filter(|byte| is_control(byte)).count();
    let broken = line.iter().filter(|&&byte| byte == 0xff).count();
    !is_text(line) && (32 * controls > line.len() || broken >= 8)
}
