//! Key agreement with one certificate, against the same multiplication with none.

use rand_chacha::ChaCha20Rng;

use super::{require, rng};
use crate::engine::agree::{Agreement, Certificate, Chain, Exchange, Method, Outcome, Refusal};
use crate::engine::bench::BenchError;
use crate::engine::bench::sampler::{Benchmark, Side};
use crate::engine::curve::CurveId;
use crate::engine::field::Order;
use crate::engine::scheme::{Hash, Hasher, HintForm, Message, SecretKey, Style};

pub struct KeyAgreement {
    curve: CurveId,
    method: Method,
    is_mqv: bool,
    seed: u64,
    agreement: Agreement,
    round: Option<Round>,
}

struct Round {
    /// Ours and the peer's, static and then ephemeral.
    keys: [SecretKey; 4],
    chain: Chain,
    rng: ChaCha20Rng,
    outcome: Result<Outcome, Refusal>,
}

impl KeyAgreement {
    /// Needs a Weierstrass curve.
    pub fn new(curve: CurveId, method: Method, is_mqv: bool, seed: u64) -> Self {
        let agreement = Agreement::new(curve, method, false).expect("a Weierstrass curve");
        Self { curve, method, is_mqv, seed, agreement, round: None }
    }

    fn draw(&self, mut rng: ChaCha20Rng) -> Round {
        let (curve, order) = (self.curve, Order::new(self.curve.n));
        let [authority, keys @ ..] = [(); 5].map(|()| {
            let secret = order.random(&mut rng).to_be_bytes(order.bytes());
            SecretKey::new(curve, &secret).expect("a scalar in range")
        });
        let (subject, hash) = (*keys[1].public(), Hash::default_for(curve));
        let (message, mut hasher) = (subject.encode(), Hasher::new(hash));
        hasher.update(&message);
        let signature = authority.sign(hash, Message::Bytes(&message)).expect("no file is read");
        let signature =
            signature.encode(curve, Style { hint: HintForm::Point, ..Style::default() });
        let certificate =
            Certificate { line: 1, issuer: None, subject, digest: hasher.finish(), signature };
        let chain = Chain { authority: *authority.public(), certificates: vec![certificate] };
        Round { keys, chain, rng, outcome: Err(Refusal::Confirmation) }
    }

    /// As the side with this index, 0 for ours.
    fn agree(&mut self, side: usize, certified: bool) -> Result<&mut Round, BenchError> {
        let round = self.round.as_mut().expect("a round is prepared");
        let Round { keys, chain, rng, .. } = round;
        let ephemerals = self.is_mqv.then(|| (&keys[2 + side], keys[3 - side].public()));
        let exchange = Exchange { key: &keys[side], peer: keys[1 - side].public(), ephemerals };
        round.outcome = self.agreement.run(&exchange, certified.then_some(chain), rng)?;
        Ok(round)
    }
}

impl Benchmark for KeyAgreement {
    fn has_baseline(&self) -> bool {
        true
    }

    fn size(&self) -> u64 {
        1
    }

    /// The first run builds G's tables. It also shows if the key is one that the method refuses.
    fn prepare(&mut self, round: u64) -> Result<(), BenchError> {
        let (mut rng, method) = (rng(self.seed, round), self.method);
        loop {
            self.round = Some(self.draw(rng));
            let round = self.agree(0, true)?;
            if round.outcome.as_ref().map_err(|_| BenchError::WrongResult)?.method == method {
                return Ok(());
            }
            rng = round.rng.clone();
        }
    }

    fn run(&mut self, side: Side) -> Result<(), BenchError> {
        self.agree(0, side == Side::Subject).map(drop)
    }

    fn check(&mut self) -> Result<(), BenchError> {
        let ours = self.round.as_ref().and_then(|round| round.outcome.as_ref().ok());
        let tag = ours.ok_or(BenchError::WrongResult)?.shared.our_tag();
        let theirs = self.agree(1, false)?.outcome.as_ref();
        require(theirs.is_ok_and(|outcome| outcome.shared.is_confirmed_by(&tag)))
    }
}
