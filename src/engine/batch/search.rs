//! Algorithm N (Karati 2014, §3.1): with every R in hand up to its sign, try the signs.
//!
//! The thesis forms all 2^t sums. Here the sums of each half meet in the middle, which decides the
//! same question with about 2^(t/2 + 2) additions.

use crate::engine::curve::Group;

/// Whether some point of each list, or its negative if `either_sign`, adds up to `target`.
pub fn finds_signs<G: Group>(
    group: &G,
    lists: &[Vec<G::Affine>],
    either_sign: bool,
    target: &G::Affine,
) -> bool {
    let all_sums = |start: G::Point, lists: &[Vec<G::Affine>], negate: bool| {
        let sums = lists.iter().fold(vec![start], |sums, list| {
            let signs = [negate, !negate].into_iter().take(1 + usize::from(either_sign));
            let options =
                signs.flat_map(|negate| list.iter().map(move |p| group.signed(p, negate)));
            options.flat_map(|p| sums.iter().map(move |sum| group.add_affine(sum, &p))).collect()
        });
        group.normalize(&sums)
    };
    let (first, second) = lists.split_at(lists.len().div_ceil(2));
    let left = all_sums(group.zero(), first, false);
    all_sums(group.project(target), second, true).iter().any(|right| left.contains(right))
}
