//! How many batches an attack gets, and their sizes, positions and signers.

use std::num::NonZeroU32;

use super::{Audit, Depth};
use crate::engine::forge::attacks::{Attack, CANCELLING_PAIR, HONEST, ONE_BAD, Shape};
use crate::engine::forge::spec::Spec;
use crate::engine::forge::{
    ForgeError, ForgedBatch, Forger, Outline, Parameters, Placement, Signers,
};

/// Most are one past a power of two, so that a verifier which works in pieces has a record left.
const SIZES: [usize; 8] = [1, 2, 3, 5, 8, 17, 65, 129];
/// Many verifiers check a few records one by one, and batch only from some size up.
const SMALL: [usize; 5] = [1, 2, 3, 5, 8];
const LARGE: [usize; 5] = [17, 17, 17, 17, 65];
/// A thorough audit puts the records of a pair further apart than a verifier's pieces are long.
const FAR: [usize; 1] = [REACH + 1];
/// For the trials that only repeat a chance.
const REPEATS: [usize; 4] = [17, 17, 17, 2];
const PLACEMENTS: [Placement; 4] =
    [Placement::First, Placement::Last, Placement::Random, Placement::Ends];
/// The trials in which every size meets every placement.
const SWEEP: u32 = (SIZES.len() * PLACEMENTS.len()) as u32;

/// Trials for each unit of odds. A fault with those odds escapes once in e⁸ ≈ 3,000 audits.
const PERSISTENCE: u32 = 8;
/// Longer odds than these are not worth waiting for.
const MAX_ODDS: u32 = 32;
/// The odds that two coefficients of 8 bits are equal, which a thorough audit waits for.
const THOROUGH_ODDS: u32 = 256;
/// The largest power of two that a batch goes past, by default and in a thorough audit.
const REACH: usize = 512;
const THOROUGH_REACH: usize = 16_384;

/// The kinds of batch that a list goes through in turn, so that each of its cases meets them all.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Small,
    /// Large, with a key for each record.
    ManyKeys,
    /// Large enough for a verifier to take a path of its own for one key.
    OneKey,
    /// With no padding, since a batch of one often goes to another function.
    Alone,
}

const PASSES: [Pass; 4] = [Pass::Small, Pass::ManyKeys, Pass::OneKey, Pass::Alone];

/// A size and a placement, and the signers if it is not their turn that decides.
type Edge = (usize, Placement, Option<Signers>);

pub struct Schedule {
    trials: Option<NonZeroU32>,
    odds: u32,
    shape: Shape,
    /// The sizes and placements of the trials that follow those for the odds.
    edges: Vec<Edge>,
    /// The sizes of the large batches of a list.
    large: &'static [usize],
    signers: Option<Signers>,
    /// The bounds on a batch's size.
    least: usize,
    most: usize,
}

impl Schedule {
    pub fn new(audit: &Audit, attack: &Attack, parameters: &Parameters) -> Self {
        let chosen = parameters.places.iter().flatten().map(|place| place + 1);
        let least = chosen.fold(attack.shape.least(), usize::max);
        let limits =
            parameters.prediction.reach().into_iter().chain(audit.max_count.map(usize::from));
        let most = limits.min().unwrap_or(usize::MAX);
        let is_thorough = audit.depth == Depth::Thorough;
        let reach = if is_thorough { THOROUGH_REACH } else { REACH };
        let is_patient = is_thorough && *attack == CANCELLING_PAIR;
        Self {
            trials: audit.trials,
            odds: if is_patient { THOROUGH_ODDS } else { attack.odds },
            shape: attack.shape,
            edges: if parameters.places.is_none() {
                edges(attack, reach, most)
            } else {
                Vec::new()
            },
            large: if is_thorough && attack.shape == Shape::Pairs { &FAR } else { &LARGE },
            signers: audit.signers,
            least,
            most,
        }
    }

    /// Takes note of a record that gets through once in `odds` tries.
    fn allow_for(&mut self, odds: u32) {
        if odds <= MAX_ODDS {
            self.odds = self.odds.max(odds);
        }
    }

    fn length(&self) -> u32 {
        self.trials.map_or(PERSISTENCE * self.odds + self.edges.len() as u32, u32::from)
    }

    /// Whether this trial is due, after this many whole passes over the attack's records.
    fn wants(&self, trial: u32, passes: u32) -> bool {
        trial < self.length() || (self.trials.is_none() && passes < PASSES.len() as u32)
    }

    /// The first trial is the smallest. The two records of a pair are side by side in small batches,
    /// and far apart in large ones.
    pub fn outline(&self, trial: u32, passes: u32) -> Outline {
        let pass = self.shape.is_list().then_some(PASSES[passes as usize % PASSES.len()]);
        let sizes: &[usize] = match pass {
            Some(Pass::Small) => &SMALL,
            Some(Pass::ManyKeys) => self.large,
            Some(Pass::OneKey) => &LARGE[..1],
            Some(Pass::Alone) => &[1],
            None if trial < self.length().min(SWEEP) => &SIZES,
            None => &REPEATS,
        };
        let (round, step) = (trial as usize / sizes.len(), trial as usize % sizes.len());
        let in_turn = match pass {
            Some(Pass::ManyKeys) => Signers::All,
            Some(Pass::OneKey) => Signers::ONE,
            Some(Pass::Small | Pass::Alone) | None => {
                [Signers::All, Signers::ONE][(round + step / 2) % 2]
            }
        };
        let placement = match self.shape {
            Shape::Pairs if pass == Some(Pass::Small) => PLACEMENTS[(round + step) % 2],
            Shape::Pairs => Placement::Ends,
            _ => PLACEMENTS[(round + step) % PLACEMENTS.len()],
        };
        let past_odds = trial.checked_sub(PERSISTENCE * self.odds);
        let edge = past_odds.and_then(|index| self.edges.get(index as usize));
        let (count, placement, signers) = edge.copied().unwrap_or((sizes[step], placement, None));
        self.within_bounds(count, placement, signers.unwrap_or(in_turn))
    }

    /// A quick audit has one size, at which most verifiers batch. Places and signers take turns.
    pub fn quick_outline(&self, records: usize, trial: usize) -> Outline {
        let placement = match self.shape {
            Shape::Pairs => Placement::Ends,
            _ => PLACEMENTS[trial % PLACEMENTS.len()],
        };
        let signers = [Signers::All, Signers::ONE][(trial + trial / PLACEMENTS.len()) % 2];
        self.within_bounds(records, placement, signers)
    }

    fn within_bounds(&self, count: usize, placement: Placement, signers: Signers) -> Outline {
        let count = Some(count.min(self.most).max(self.least));
        Outline { count, placement, signers: self.signers.unwrap_or(signers) }
    }
}

/// The batches of one attack, made as they are asked for.
pub fn batches(
    audit: &Audit,
    Spec { attack, parameters }: &Spec,
) -> Result<impl Iterator<Item = Result<ForgedBatch, ForgeError>> + use<>, ForgeError> {
    let mut forger = Forger::new(attack, parameters.clone(), audit.setup)?;
    let mut schedule = Schedule::new(audit, attack, parameters);
    let mut passes = 0;
    Ok((0..).map_while(move |trial| {
        (schedule.wants(trial, passes) || forger.has_cases_left()).then(|| {
            let batch = forger.probe(schedule.outline(trial, passes))?;
            schedule.allow_for(batch.hidden_order());
            passes += u32::from(!forger.has_cases_left());
            Ok(batch)
        })
    }))
}

/// Batches that end at each power of two and just past it, where a verifier's pieces may end. The
/// bad record is the first of a new piece, the first of all, or the last of a full piece.
fn edges(attack: &Attack, reach: usize, most: usize) -> Vec<Edge> {
    let powers = (2..=reach.ilog2()).map(|exponent| 1usize << exponent);
    // The last of them is cut down to the verifier's limit.
    let powers = powers.take_while(|power| power / 2 < most);
    let around = |power: usize| {
        let past = |signers| (power + 1, Placement::Last, signers);
        let full = (power, Placement::Last, None);
        if *attack == ONE_BAD {
            let [first, last_of_piece] =
                [Placement::First, Placement::At(power - 1)].map(|place| (power + 1, place, None));
            vec![past(Some(Signers::All)), past(Some(Signers::ONE)), first, last_of_piece, full]
        } else if *attack == HONEST {
            vec![past(None), full]
        } else {
            Vec::new()
        }
    };
    powers.flat_map(around).collect()
}
