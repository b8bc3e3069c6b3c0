//! Invalid records that resemble valid ones, for a verifier that remembers, merges or reorders.

use super::plain::tampered;
use super::{Attack, Attacker, Draft, Fault, Shape};
use crate::engine::forge::Signers;
use crate::engine::forge::draft::{Message, Pair};
use crate::engine::forge::notation::Point;
use crate::engine::scheme::Scheme;

pub const ALTERED_COPY: Attack = Attack {
    name: "altered-copy",
    summary: "A valid record, and its copy with one field changed",
    fault: Fault::ResultCache,
    shape: Shape::Pairs,
    build: altered_copies,
    advice: "A record is taken for another that was valid: a cache or a search for duplicates must \
             compare the key, the message and the signature, each in full and each by itself.",
    ..Attack::USUAL
};

/// Makes a changed copy of a record that was signed with this key and nonce.
type Change = fn(&mut Attacker, [&Pair; 2], Draft) -> Draft;

fn altered_copies(attacker: &mut Attacker) -> Vec<Draft> {
    let fields: [(Change, _); 4] = [
        (|attacker, _, valid| Draft { message: attacker.message(), ..valid }, "another message"),
        (|attacker, _, valid| valid.with_key(attacker.fresh_key().bytes), "another key"),
        (
            |attacker, [key, _], valid| {
                let nonce = attacker.nonce();
                attacker.assemble(key, &nonce, valid.message, valid.s)
            },
            "another r",
        ),
        (
            |attacker, [key, nonce], valid| {
                let s = attacker.any_s();
                attacker.assemble(key, nonce, valid.message, s)
            },
            "another s",
        ),
    ];
    let details: [(Change, _); 4] = [
        (
            |_, _, valid| edit_message(valid, |bytes| bytes[0] ^= 1),
            "its message's first byte changed",
        ),
        (
            |_, _, valid| edit_message(valid, |bytes| bytes[31] ^= 1),
            "its message's last byte changed",
        ),
        // These two are the same as the valid record once its fields are joined.
        (
            |_, _, mut valid| {
                let moved = valid.key.pop().expect("a key has bytes");
                edit_message(valid, |bytes| bytes.insert(0, moved))
            },
            "a byte moved from the key to the message",
        ),
        (
            |_, _, mut valid| {
                let moved = valid.encoded.signature.remove(0);
                edit_message(valid, |bytes| bytes.push(moved))
            },
            "a byte moved from the signature to the message",
        ),
    ];
    let mut pairs = Vec::new();
    for (change, note) in fields.into_iter().chain(details) {
        pairs.extend(with_copy(attacker, change, note));
    }
    // Where duplicates are merged, it may be the last that stays.
    for (change, note) in fields {
        let [valid, copy] = with_copy(attacker, change, &format!("{note}, sent first"));
        pairs.extend([copy, valid]);
    }
    if attacker.strict_hints {
        let false_hint: Change =
            |attacker, [key, nonce], valid| attacker.assemble(key, &-nonce, valid.message, valid.s);
        pairs.extend(with_copy(attacker, false_hint, "a false hint"));
    }
    pairs
}

fn with_copy(attacker: &mut Attacker, change: Change, note: &str) -> [Draft; 2] {
    let (key, nonce) = (attacker.signer(), attacker.nonce());
    let valid = attacker.sign(&key, &nonce);
    let copy = change(attacker, [&key, &nonce], valid.clone());
    [valid.note("the original"), copy.note(format!("a copy with {note}"))]
}

fn edit_message(mut draft: Draft, edit: impl FnOnce(&mut Vec<u8>)) -> Draft {
    let (Message::Bytes(bytes) | Message::Digest(_, bytes)) = &mut draft.message;
    edit(bytes);
    draft
}

pub const SIMILAR_KEY: Attack = Attack {
    name: "similar-key",
    summary: "A valid record, then its signer's signature under a similar key",
    fault: Fault::KeyCache,
    shape: Shape::Pairs,
    build: similar_keys,
    advice: Fault::KeyCache.advice().unwrap(),
    ..Attack::USUAL
};

fn similar_keys(attacker: &mut Attacker) -> Vec<Draft> {
    type Lookalike = fn(&Attacker, &Pair) -> Vec<u8>;

    let mut lookalikes: Vec<(Lookalike, _)> = vec![
        (|attacker, key| nearby(attacker, key, |len| len - 1).encode(), "the same first bytes"),
        (same_last_bytes, "the same last bytes"),
    ];
    if attacker.curve.scheme != Scheme::Bip340 {
        lookalikes.push((|_, key| (-key).bytes, "the other sign"));
    }
    let mut pairs = Vec::new();
    for (lookalike, note) in lookalikes {
        // Where the key is hashed, the verifier may hash the one that it has kept, or the record's.
        let hashes_key = !attacker.curve.scheme.signs_digest();
        for hashes_new_key in [false, true].into_iter().filter(|&new| hashes_key || !new) {
            let key = attacker.fresh_key();
            let other = key.spelled(lookalike(attacker, &key));
            let (hashed, remark) =
                if hashes_new_key { (&other, ", which is hashed") } else { (&key, "") };
            let forgery = attacker.sign_as(hashed).with_key(other.bytes.clone());
            pairs.push(attacker.sign_as(&key).note("under the first key"));
            pairs.push(forgery.note(format!("under a key with {note}{remark}")));
        }
    }
    pairs
}

/// A valid key whose compressed form differs in one byte, which is chosen from their number.
fn nearby(attacker: &Attacker, key: &Pair, place: fn(usize) -> usize) -> Point {
    let change = |mask| {
        let mut bytes = key.point.compress();
        let place = place(bytes.len());
        bytes[place] ^= mask;
        attacker.curve.decode(&bytes)
    };
    (1..=u8::MAX).find_map(change).expect("at least one encoding in eight is of a key")
}

/// An uncompressed key that keeps its y is off the curve, but a cache is asked before that is seen.
fn same_last_bytes(attacker: &Attacker, key: &Pair) -> Vec<u8> {
    const EARLY: usize = 2;

    let mut bytes = key.bytes.clone();
    bytes[EARLY] = nearby(attacker, key, |_| EARLY).encode()[EARLY];
    bytes
}

pub const ODD_KEY_OUT: Attack = Attack {
    name: "odd-key-out",
    summary: "Records of one signer, of which one names another key",
    fault: Fault::SharedKey,
    shape: Shape::Together(1),
    build: |attacker| {
        attacker.hire(Signers::ONE);
        vec![attacker.honest().with_key(attacker.fresh_key().bytes).note("names another key")]
    },
    odds: 2,
    advice: "The batch is taken to have one signer when it has two: compare every record's key \
             before taking the path for one key.",
    ..Attack::USUAL
};

pub const SWAPPED_FIELDS: Attack = Attack {
    name: "swapped-fields",
    summary: "Two valid records that have exchanged a field",
    fault: Fault::ResultCache,
    shape: Shape::Pairs,
    build: swapped,
    advice: "A signature counts for another record's key or message: keep each record's fields \
             together when the batch is sorted or grouped.",
    ..Attack::USUAL
};

fn swapped(attacker: &mut Attacker) -> Vec<Draft> {
    let mut pairs = Vec::new();
    let key = attacker.signer();
    let [mut a, mut b] = [(); 2].map(|()| attacker.sign_as(&key));
    std::mem::swap(&mut a.message, &mut b.message);
    pairs.extend([a, b].map(|draft| draft.note("messages exchanged, under one key")));

    let (keys, message) = ([(); 2].map(|()| attacker.fresh_key()), attacker.message());
    let [mut a, mut b] = keys.map(|key| attacker.sign_chosen(&key, message.clone()));
    std::mem::swap(&mut a.key, &mut b.key);
    pairs.extend([a, b].map(|draft| draft.note("keys exchanged, on one message")));
    pairs
}

/// Outside the catalogue: an audit sends the two records of each pair in a batch each, to one process.
pub const STALE_STATE: Attack = Attack {
    name: "stale-state",
    summary: "Two batches in a row, the second of which resembles the first",
    fault: Fault::StaleState,
    shape: Shape::Pairs,
    build: |attacker| {
        let (bad, other) = (tampered(attacker), tampered(attacker));
        let mut pairs = vec![bad.clone(), bad.note("a rejected record, sent again")];
        pairs.extend([other.note("a valid batch after this one"), attacker.honest()]);
        for build in [altered_copies, similar_keys, super::CANCELLING_PAIR.build] {
            pairs.extend(build(attacker));
        }
        pairs
    },
    advice: Fault::StaleState.advice().unwrap(),
    ..Attack::USUAL
};
