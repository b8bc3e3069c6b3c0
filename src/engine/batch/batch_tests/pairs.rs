//! Verifies records two at a time, with no square root. It pays where both have one key.
//!
//! Records A and B then share the sum T = (u_A + u_B)·G + (v_A + v_B)·Q, which costs as
//! much as one record in `lockstep`. If both are valid then T = R_A + R_B. The signatures give one
//! coordinate of each R, and with T that fixes R_A by a rational formula. R_B is T − R_A.
//!
//! Let Δ = u·G + v·Q − R. By that subtraction Δ_B = −Δ_A, whatever the input. So the two terms of a
//! random sum become one, z·Δ_A, and [`n_prime`] needs only the first record of each pair. A pair takes
//! part once both of its R's fit their signatures, and is accepted only if that sum passes.
//!
//! Needs R_A of order n, as `n_prime` does; then R_B lies in the same subgroup. On Ed25519 all this
//! holds only up to points of small order, since v_A + v_B is reduced. The cofactored rules erase those.
//! Under the others, a pair takes part only if its first key has no small component.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha20Rng;

use super::n_prime;
use super::small_components::Sieve;
use crate::engine::batch::chunk::{Bases, Chunk, Demand};
use crate::engine::batch::exact::lockstep;
use crate::engine::batch::planner::Census;
use crate::engine::batch::shared::{Attempt, BatchTest, BoxedAttempt, Item};
use crate::engine::collect::{CollectVec, MapVec};
use crate::engine::curve::{Addend, Group, LANES, Symbolic, lanes_of};
use crate::engine::field::{Field, quotients};
use crate::engine::parallel;
use crate::engine::scheme::{Affine, Claim, CurveScheme};

/// The items of each batch in turn, with those of a key next to each other. Neighbours form pairs.
pub fn arrange(census: &Census, batches: &[&[Item]]) -> Vec<Item> {
    let mut items = Vec::new();
    for batch in batches {
        let start = items.len();
        items.extend_from_slice(batch);
        items[start..].sort_by_key(|&item| census.signer(item));
    }
    items
}

/// Each pair is one sum.
pub fn demand(census: &Census, items: &[Item]) -> Demand {
    let of_key = census.uses(items).map_vec(|uses| uses.div_ceil(2));
    Demand { sums: items.len().div_ceil(2), of_key }
}

/// Tests the pairs whose R's can be found. A last, odd record counts as a pair by itself.
#[inline(never)]
pub fn attempt<'a, S: CurveScheme>(
    chunk: &'a Chunk<'a, S>,
    bases: &Bases<Affine<S>>,
    test: &BatchTest,
    items: &[Item],
    rng: &mut ChaCha20Rng,
) -> BoxedAttempt<'a> {
    let firsts = items.iter().copied().step_by(2).collect_vec();
    let sieve = if const { S::KEYS_HAVE_ORDER_N } { None } else { Sieve::of(chunk) };
    let clean = sieve.map(|sieve| sieve.clean_signers(&firsts, 1));
    let (commitments, abandoned) = after_a_trial(items, &|items| {
        let pairs_in_piece = parallel::even_piece(items.len().div_ceil(2), LANES / 8..=LANES);
        let mut points = parallel::in_pieces(items, 2 * pairs_in_piece, |piece| {
            first_points(chunk, bases, piece)
        });
        // A pair under a key with a small component fails the trial too, so that little is wasted on it.
        if let Some(clean) = &clean {
            for (pair, point) in items.chunks(2).zip(&mut points) {
                point.take_if(|_| !clean.contains(&chunk.census.signer(pair[0])));
            }
        }
        points
    });
    let paired = Paired::new(n_prime::attempt(chunk, test, &firsts, commitments, rng), items);
    Box::new(Paired { abandoned, ..paired })
}

/// What `find` gives for each pair, and how many items it was not given.
///
/// A pair that fails has had its multiplication for nothing. So pairs from all over the batch go
/// first, as a trial, and the rest follow only if at least half of those succeed.
fn after_a_trial<A>(
    items: &[Item],
    find: &dyn Fn(&[Item]) -> Vec<Option<A>>,
) -> (Vec<Option<A>>, usize) {
    let is_in_trial = choose_trial(items.len().div_ceil(2));
    let (mut trial, mut rest) = (Vec::new(), Vec::new());
    for (pair, &is_in_trial) in items.chunks(2).zip(&is_in_trial) {
        if is_in_trial { trial.extend(pair) } else { rest.extend(pair) }
    }
    let of_trial = find(&trial);
    let goes_on = 2 * of_trial.iter().flatten().count() >= of_trial.len();
    let (of_rest, abandoned) = if goes_on { (find(&rest), 0) } else { (Vec::new(), rest.len()) };

    let (mut of_trial, mut of_rest) = (of_trial.into_iter(), of_rest.into_iter());
    let next = |&is_in_trial: &bool| if is_in_trial { of_trial.next()? } else { of_rest.next()? };
    (is_in_trial.map_vec(next), abandoned)
}

/// For each pair, whether it is in the trial. The pairs are cut into equal stretches, and one is
/// picked from each. Its place varies, since a fixed one could fall in step with a source that spoils
/// every tenth record.
fn choose_trial(pairs: usize) -> Vec<bool> {
    const MOST_IN_TRIAL: usize = 2 * LANES;

    // This costs or saves only time, so the places need be no secret.
    let mut places = SmallRng::seed_from_u64(0);
    let mut is_in_trial = vec![false; pairs];
    for stretch in is_in_trial.chunks_mut(pairs.div_ceil(MOST_IN_TRIAL).max(1)) {
        stretch[places.random_range(..stretch.len())] = true;
    }
    is_in_trial
}

/// A point that may be the R_A of the pair with this index.
struct Guess<A> {
    pair: usize,
    point: A,
}

/// For each pair, an R_A such that it and T − R_A fit the two signatures, if there is one.
#[inline(never)]
fn first_points<S: CurveScheme>(
    chunk: &Chunk<S>,
    bases: &Bases<Affine<S>>,
    items: &[Item],
) -> Vec<Option<Affine<S>>> {
    let scheme = chunk.scheme;
    let totals = lockstep::sums(chunk, bases, &mut items.chunks(2));
    let claims = chunk.claims(items);
    let guesses = guess(scheme, &claims, &totals);

    let firsts = guesses.map_vec(|guess| guess.point);
    let seconds = second_points(&scheme.domain().curve, &totals, &guesses);
    let of_firsts = scheme.judge(&guesses.map_vec(|guess| claims[2 * guess.pair]), &firsts);
    let of_seconds = scheme.judge(&guesses.map_vec(|guess| claims[2 * guess.pair + 1]), &seconds);

    let mut found = vec![None; totals.len()];
    for (i, &Guess { pair, point }) in guesses.iter().enumerate() {
        if of_firsts[i].is_ok() && of_seconds[i].is_ok() {
            found[pair] = Some(point);
        }
    }
    // An odd record's T is its own right side. So it is judged exactly, and joins the sum with Δ = O.
    if claims.len() % 2 == 1 {
        let last = totals.len() - 1;
        let is_valid = scheme.judge(&claims[2 * last..], &totals[last..])[0].is_ok();
        found[last] = is_valid.then_some(totals[last]);
    }
    found
}

/// T − R_A for each guess.
fn second_points<G: Group>(
    group: &G,
    totals: &[G::Affine],
    guesses: &[Guess<G::Affine>],
) -> Vec<G::Affine> {
    let mut lanes = lanes_of(group, guesses.iter().map(|guess| &totals[guess.pair]));
    let mut subtractions = Addend::each(guesses.iter().map(|guess| &guess.point));
    subtractions.iter_mut().for_each(|addend| addend.negate = true);
    lanes.add(&subtractions);
    lanes.sums()
}

/// Solves T = R_A + R_B for R_A, with each choice of the two known coordinates. Gives the solutions
/// that lie on the curve. Where the formula breaks down, as for T = O, a guess is merely missing or false.
#[inline(never)]
fn guess<S: CurveScheme>(
    scheme: &S,
    claims: &[Claim],
    totals: &[Affine<S>],
) -> Vec<Guess<Affine<S>>> {
    let curve = &scheme.domain().curve;
    let equation = curve.equation();
    let known = scheme.known_coordinates(claims);
    let (mut unsolved, mut numerators, mut denominators) = (Vec::new(), Vec::new(), Vec::new());
    for [first, second] in choices(&known.map_vec(|&(record, _)| record)) {
        let (pair, [first, second]) = (known[first].0 / 2, [known[first].1, known[second].1]);
        let [numerator, denominator] =
            equation.symbol_of_summand(curve.split(&totals[pair]), [first, second]);
        if !denominator.is_zero() {
            unsolved.push((pair, first));
            numerators.push(numerator);
            denominators.push(denominator);
        }
    }

    let mut guesses = Vec::with_capacity(unsolved.len());
    for (&(pair, first), &symbol) in unsolved.iter().zip(&quotients(&numerators, &denominators)) {
        if let Some(point) = curve.join(first, symbol) {
            guesses.push(Guess { pair, point });
        }
    }
    guesses
}

/// Given the record of each known coordinate, in order, every two places that belong to the first
/// and the second record of one pair.
fn choices(records: &[usize]) -> Vec<[usize; 2]> {
    let mut choices = Vec::with_capacity(records.len() / 2);
    for (first, &record) in records.iter().enumerate().filter(|(_, record)| *record % 2 == 0) {
        let later = (first + 1..records.len()).take_while(|&i| records[i] <= record + 1);
        choices.extend(later.filter(|&i| records[i] == record + 1).map(|second| [first, second]));
    }
    choices
}

/// A sum over the first records of some pairs, which stands for the second ones too.
struct Paired<'a> {
    of_firsts: BoxedAttempt<'a>,
    items: Vec<Item>,
    abandoned: usize,
}

impl<'a> Paired<'a> {
    /// Keeps those of the pairs in `items` whose first record took part.
    fn new(of_firsts: BoxedAttempt<'a>, items: &[Item]) -> Self {
        let mut firsts = of_firsts.items().iter().peekable();
        let pairs = items.chunks(2).filter(|pair| firsts.next_if_eq(&&pair[0]).is_some());
        let items = pairs.flatten().copied().collect_vec();
        Self { of_firsts, items, abandoned: 0 }
    }
}

impl<'a> Attempt<'a> for Paired<'a> {
    fn items(&self) -> &[Item] {
        &self.items
    }

    fn passed(&self) -> bool {
        self.of_firsts.passed()
    }

    fn abandoned(&self) -> usize {
        self.abandoned
    }

    fn halves(&self) -> Option<[BoxedAttempt<'a>; 2]> {
        Some(self.of_firsts.halves()?.map(|half| Box::new(Self::new(half, &self.items)) as _))
    }
}
