//! Text as Windows saves it: after a byte order mark, or in UTF-16.

use std::io::{self, Cursor, Read};

use zeroize::Zeroizing;

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// Makes a UTF-16 code unit of its two bytes.
type ByteOrder = fn([u8; 2]) -> u16;

/// Our texts start with a byte order mark or in ASCII, so two bytes tell UTF-16 from UTF-8.
fn utf16_order(text: &[u8]) -> Option<ByteOrder> {
    match text {
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// Half a character becomes a byte that is no UTF-8, for the parser to refuse. A replacement
/// character would make it another message.
fn transcode(utf16: &[u8], order: ByteOrder, out: &mut Vec<u8>) {
    const BROKEN: u8 = 0xff;

    let (units, odd_byte) = utf16.as_chunks();
    for character in char::decode_utf16(units.iter().copied().map(order)) {
        match character {
            Ok(c) if c.is_ascii() => out.push(c as u8),
            Ok(c) => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(_) => out.push(BROKEN),
        }
    }
    out.extend(odd_byte.iter().map(|_| BROKEN));
}

/// A small file as text, with LF for every line end. It may be a private key, so no copy is left unwiped.
pub fn decode(file: &[u8]) -> Zeroizing<String> {
    let mut transcoded = Zeroizing::new(Vec::new());
    let utf8 = utf16_order(file).map_or(file, |order| {
        transcoded.reserve_exact(2 * file.len());
        transcode(file, order, &mut transcoded);
        &transcoded
    });
    // Among lines that end in LF, a lone CR is part of one, as it is to the tools that wrote them.
    let line_end = if utf8.contains(&b'\n') { "\r\n" } else { "\r" };
    // Files that were joined have byte order marks in the middle.
    let mut text = Zeroizing::new(String::with_capacity(utf8.len()));
    for part in utf8.utf8_chunks() {
        for (i, line) in part.valid().split(line_end).enumerate() {
            text.extend((i > 0).then_some('\n'));
            text.extend(line.split('\u{feff}'));
        }
        text.extend(part.invalid().iter().map(|_| '?'));
    }
    text
}

/// Passes UTF-8 through, and turns UTF-16 into it.
pub struct AsUtf8<R> {
    stream: R,
    encoding: Encoding,
    /// Read from the stream, but not yet transcoded.
    raw: Vec<u8>,
    ready: Cursor<Vec<u8>>,
}

enum Encoding {
    Unknown,
    Utf8,
    Utf16(ByteOrder),
}

impl<R: Read> AsUtf8<R> {
    pub fn new(stream: R) -> Self {
        Self { stream, encoding: Encoding::Unknown, raw: Vec::new(), ready: Cursor::default() }
    }

    /// Whether the stream had that many more bytes.
    fn read_raw(&mut self, len: usize) -> io::Result<bool> {
        Ok((&mut self.stream).take(len as u64).read_to_end(&mut self.raw)? == len)
    }
}

impl<R: Read> Read for AsUtf8<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Encoding::Unknown = self.encoding {
            self.read_raw(2)?;
            self.encoding = utf16_order(&self.raw).map_or(Encoding::Utf8, Encoding::Utf16);
            if let Encoding::Utf8 = self.encoding {
                self.ready = Cursor::new(std::mem::take(&mut self.raw));
            }
        }
        match (self.ready.read(buffer)?, &self.encoding) {
            (0, &Encoding::Utf16(order)) if !buffer.is_empty() => {
                let has_more = self.read_raw(32 << 10)?;
                // The first half of a surrogate pair waits for the second.
                let is_split = self.raw.last_chunk().is_some_and(|&unit| order(unit) >> 10 == 0x36);
                let whole = self.raw.len() - if has_more && is_split { 2 } else { 0 };
                let mut text = Vec::with_capacity(whole / 2);
                transcode(&self.raw[..whole], order, &mut text);
                self.raw.drain(..whole);
                self.ready = Cursor::new(text);
                self.ready.read(buffer)
            }
            (0, _) => self.stream.read(buffer),
            (len, _) => Ok(len),
        }
    }
}
