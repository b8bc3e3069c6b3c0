//! Pairs of invalid records whose errors Eᵢ = uᵢ·G + vᵢ·Qᵢ − Rᵢ cancel in Σ zᵢ·Eᵢ, if the forger
//! knows the ratio of their two coefficients.

use super::{Attack, Attacker, Draft, Fault, Shape, ecdsa};
use crate::engine::forge::draft::{Message, Pair};
use crate::engine::forge::notation::Number;
use crate::engine::scheme::Scheme;

pub const CANCELLING_PAIR: Attack = Attack {
    name: "cancelling-pair",
    summary: "Two errors that sum to zero",
    fault: Fault::Coefficients,
    shape: Shape::Together(2),
    build: |attacker| opposed(attacker, [attacker.small(1); 2]),
    // Enough to catch two coefficients of four bits being equal.
    odds: 16,
    advice: "The sum has no coefficients, or a constant one, so errors cancel: multiply each \
             record's equation by its own random coefficient of 128 bits.",
    advice_if_rare: Some(
        "Errors cancel in some batches, so the coefficients are too short or repeat at some \
         positions: draw 128 fresh random bits for each record.",
    ),
    ..Attack::USUAL
};

pub const KNOWN_COEFFICIENTS: Attack = Attack {
    name: "known-coefficients",
    summary: "Two errors that cancel under predicted coefficients",
    fault: Fault::Coefficients,
    shape: Shape::Together(2),
    own_parameters: &[
        ("model", "counter (default) or constant"),
        ("start", "the counter's first value (default 1)"),
        ("file", "a list of the coefficients, one a line"),
    ],
    build: |attacker| {
        let z = [0, 1].map(|i| {
            attacker.curve.scalar(attacker.parameters.prediction.at(attacker.layout.places[i]))
        });
        opposed(attacker, z)
    },
    advice: "The coefficients can be predicted, as from a counter, a fixed seed or a hash that \
             leaves s out: draw them from the system's generator, or from a hash of the whole batch.",
    advice_if_rare: Some(
        "Predicted coefficients were right in some batches, so they are too short, or a counter \
         in places: draw 128 fresh random bits for each record.",
    ),
    ..Attack::USUAL
};

/// Errors z₂·E and −z₁·E. Only s depends on the zᵢ, so they may be a hash of all the rest.
fn opposed(attacker: &mut Attacker, [z1, z2]: [Number; 2]) -> Vec<Draft> {
    const MAX_TRIES: u64 = 100;

    let unit = attacker.scalar();
    let parts = [(); 2].map(|()| (attacker.nonce(), attacker.signer(), attacker.message()));
    let unchecked = z1.value.is_zero() && z2.value.is_zero();
    let with_error = |error: Number| -> Vec<_> {
        let errors = if unchecked { [error, -error] } else { [z2 * error, -z1 * error] };
        let forge = |i: usize| {
            let (nonce, key, message) = parts[i].clone();
            let note = if errors[i].value.is_zero() {
                "needs no error, as the other's coefficient is 0"
            } else {
                ["has an error", "has the error that cancels it"][i]
            };
            attacker.sign_message(&key, &nonce.off_by(errors[i]), message).note(note)
        };
        vec![forge(0), forge(1)]
    };
    // One E in four makes both values of s low. A high s that has no error needs a new start.
    (1..=MAX_TRIES)
        .map(|multiple| with_error(attacker.small(multiple) * unit))
        .find(|pair| pair.iter().all(|draft| attacker.admits(draft.s)))
        .unwrap_or_else(|| opposed(attacker, [z1, z2]))
}

/// Karati 2014, §5.1.1, attack 1. Negating s negates u and v, and the same r serves for −R.
pub const BERNSTEIN_1: Attack = Attack {
    name: "bernstein-1",
    summary: "Forged (r, s) and (r, −s) on one message",
    curves: ecdsa,
    build: |attacker| {
        let (victim, nonce, message, s) =
            (attacker.signer(), attacker.nonce(), attacker.message(), attacker.scalar());
        vec![
            attacker.assemble(&victim, &nonce, message.clone(), s).note("forged (r, s)"),
            attacker.assemble(&victim, &-&nonce, message, -s).note("forged (r, -s)"),
        ]
    },
    odds: 1,
    ..CANCELLING_PAIR
};

pub const BERNSTEIN_2: Attack = Attack {
    name: "bernstein-2",
    summary: "A forgery under any key, balanced by a record under the forger's",
    own_parameters: &[
        ("key", "the victim's public key, as a file or in hex"),
        ("msg", "the message to forge, in hex"),
    ],
    build: |attacker| attacker.retry(bernstein_2),
    odds: 1,
    ..CANCELLING_PAIR
};

/// Karati 2014, §5.1.1, attack 2. The forgery has R = k·G and any s, and so the error
/// (u − k)·G + v·Q. The forger's own record states v·Q for its R, and is signed with k − u.
fn bernstein_2(attacker: &mut Attacker) -> Option<Vec<Draft>> {
    let victim = match attacker.parameters.victim {
        Some(point) => attacker.bare(attacker.curve.point(point)),
        None => attacker.signer(),
    };
    let message =
        attacker.parameters.message.clone().map_or_else(|| attacker.message(), Message::Bytes);
    let (nonce, s) = (attacker.nonce(), attacker.any_s());
    let forgery = attacker.assemble(&victim, &nonce, message, s);

    let [u, v] = attacker.equation(&forgery);
    let q = match attacker.curve.scheme {
        Scheme::Ecdsa | Scheme::Ethereum => victim.point,
        Scheme::Eddsa | Scheme::Bip340 => -victim.point,
    };
    let (forger, balance) = (attacker.fresh_key(), Pair::new(nonce.secret - u, v * q));
    attacker.is_plain(balance.point).then(|| {
        let balance = attacker.sign(&forger, &balance).note("balances the forgery");
        vec![forgery.note("forged under the victim's key"), balance]
    })
}
