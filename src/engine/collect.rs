//! Gathers an iterator into a vector, with less work for the compiler than `collect`.
//!
//! `collect` passes through nine nested generic functions, and the optimizer goes over the loop anew
//! in each of them. Code that is compiled once for every field has thousands of such loops.

pub trait CollectVec: Iterator + Sized {
    #[inline(never)]
    fn collect_vec(self) -> Vec<Self::Item> {
        let mut items = Vec::with_capacity(self.size_hint().0);
        for item in self {
            items.push(item);
        }
        items
    }
}

impl<I: Iterator> CollectVec for I {}
