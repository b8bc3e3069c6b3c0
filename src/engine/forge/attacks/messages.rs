//! Messages that are not short, printable text, as those of every other attack are.

use rand_chacha::rand_core::Rng;

use super::{Attack, Attacker, Draft, Fault};
use crate::engine::forge::draft::Message;

const MAX_LENGTH: usize = 1 << 16;

pub const HONEST_MESSAGES: Attack = Attack {
    name: "honest-messages",
    summary: "Valid records whose messages are empty, binary or up to 64 KiB",
    fault: Fault::Messages,
    build: unusual,
    advice: Fault::Messages.advice().unwrap(),
    ..Attack::USUAL
};

fn unusual(attacker: &mut Attacker) -> Vec<Draft> {
    /// Around where the padding of SHA-256 or SHA-512 needs another block, and where a block ends,
    /// with and without the 64 bytes of R and the key.
    const LENGTHS: [usize; 15] =
        [0, 47, 48, 55, 56, 63, 64, 65, 111, 112, 127, 128, 129, 1000, MAX_LENGTH];

    let mut binary = vec![0; 256];
    attacker.rng.fill_bytes(&mut binary);
    let contents: [(&[u8], _); 5] = [
        (b"\0be\0fore\0", "with NULs"),
        (b"\xff\xfe\x80 caf\xe9", "that is not UTF-8"),
        ("\u{feff}e\u{301} \u{1f511}".as_bytes(), "in UTF-8, not normalized"),
        (b" Two\r\nLines\n", "with white space at its ends"),
        (&binary, "of random bytes"),
    ];
    let mut messages = contents.map(|(bytes, note)| (bytes.to_vec(), note.to_owned())).to_vec();
    messages.extend(LENGTHS.map(|length| (attacker.letters(length), format!("of {length} bytes"))));
    let sign = |(bytes, note)| signed(attacker, bytes).note(format!("message {note}"));
    messages.into_iter().map(sign).collect()
}

pub const MESSAGE_SUFFIX: Attack = Attack {
    name: "message-suffix",
    summary: "Signed messages with bytes appended, or with their end cut off",
    build: extended,
    ..HONEST_MESSAGES
};

fn extended(attacker: &mut Attacker) -> Vec<Draft> {
    let mut changes = Vec::new();
    for length in (0..=MAX_LENGTH.ilog2()).map(|power| 1 << power) {
        let text = attacker.letters(length);
        changes.push(([&text[..], b"x"].concat(), text, format!("a byte appended to {length}")));
    }
    let text = attacker.letters(20);
    let with = |suffix: &[u8]| [&text, suffix].concat();
    let others = [
        (b"x".to_vec(), Vec::new(), "a byte appended to an empty message"),
        (with(b"\0more"), with(b""), "a NUL and more appended"),
        (with(b"\0more"), with(b"\0"), "bytes appended after a NUL"),
        (with(b"\0"), with(b""), "a NUL appended"),
        (with(b"\n"), with(b""), "a line feed appended"),
        (with(b"\xff"), with(b""), "a byte appended that is not UTF-8"),
        (Vec::new(), with(b""), "the whole message cut off"),
    ];
    changes.extend(others.map(|(sent, original, note)| (sent, original, note.into())));
    let forge = |(sent, original, note): (_, _, String)| {
        Draft { message: Message::Bytes(sent), ..signed(attacker, original) }.note(note)
    };
    changes.into_iter().map(forge).collect()
}

fn signed(attacker: &mut Attacker, bytes: Vec<u8>) -> Draft {
    let key = attacker.signer();
    attacker.sign_chosen(&key, Message::Bytes(bytes))
}
