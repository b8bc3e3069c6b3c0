//! Many independent sums of points, scheduled so that each step adds once to many of them.

use crate::engine::curve::{Addend, Group};

/// Addends grouped by a small round number.
pub struct Rounds<'a, A> {
    addends: Vec<Addend<'a, A>>,
    /// Round i is `addends[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
}

impl<'a, A> Rounds<'a, A> {
    /// A counting sort.
    pub fn new(numbered: &[(u32, Addend<'a, A>)]) -> Self {
        let rounds = numbered.iter().map(|&(round, _)| round as usize + 1).max().unwrap_or(0);
        let mut bounds = vec![0; rounds + 1];
        for &(round, _) in numbered {
            bounds[round as usize] += 1;
        }
        for round in 0..rounds {
            bounds[round + 1] += bounds[round];
        }
        let mut addends: Vec<_> = numbered.iter().map(|&(_, addend)| addend).collect();
        for &(round, addend) in numbered.iter().rev() {
            bounds[round as usize] -= 1;
            addends[bounds[round as usize]] = addend;
        }
        Self { addends, bounds }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[Addend<'a, A>]> + ExactSizeIterator {
        self.bounds.windows(2).map(|bounds| &self.addends[bounds[0]..bounds[1]])
    }
}

/// The most rounds in one pass. A round costs an inversion however few lanes it feeds.
const MAX_ROUNDS: u32 = 16;

/// The sum of the addends of each of `count` lanes. A lane may be named any number of times.
///
/// A long sum spills into extra lanes, which a further pass adds up. So the number of rounds grows
/// with the logarithm of the longest sum, even when every addend names the same lane.
pub fn sum_lanes<G: Group>(
    group: &G,
    count: usize,
    addends: &[Addend<G::Affine>],
) -> Vec<G::Affine> {
    // For each sum, the lane that it is filling and the next round there.
    let mut filling: Vec<(u32, u32)> = (0..count as u32).map(|lane| (lane, 0)).collect();
    // The sums that spilled, and for each lane that feeds one of them, its place in that list.
    let (mut spilled, mut parts) = (Vec::new(), Vec::new());
    let mut place_of_extra: Vec<u32> = Vec::new();
    let mut numbered = Vec::with_capacity(addends.len());
    for addend in addends {
        let (lane, round) = &mut filling[addend.lane as usize];
        if *round == MAX_ROUNDS {
            let place = match (*lane as usize).checked_sub(count) {
                Some(extra) => place_of_extra[extra],
                None => {
                    parts.push((*lane, spilled.len() as u32));
                    spilled.push(*lane as usize);
                    spilled.len() as u32 - 1
                }
            };
            (*lane, *round) = ((count + place_of_extra.len()) as u32, 0);
            place_of_extra.push(place);
            parts.push((*lane, place));
        }
        numbered.push((*round, Addend { lane: *lane, ..*addend }));
        *round += 1;
    }

    let mut lanes = group.lanes(count + place_of_extra.len());
    Rounds::new(&numbered).iter().for_each(|round| lanes.add(round));
    let mut sums = lanes.finish();
    if !spilled.is_empty() {
        let part = |&(from, lane)| Addend { point: &sums[from as usize], lane, negate: false };
        let totals = sum_lanes(group, spilled.len(), &parts.iter().map(part).collect::<Vec<_>>());
        spilled.into_iter().zip(totals).for_each(|(lane, total)| sums[lane] = total);
    }
    sums.truncate(count);
    sums
}
