//! Stands in for the arithmetic in a build without the other schemes. No flag, record or key can
//! name one there, so none of this is reached.

use super::{Equations, OtherScheme};
use crate::engine::field::Uint;
use crate::engine::scheme::{Hash, Hasher, Signed};

impl OtherScheme {
    pub fn order(self) -> Uint {
        self.left_out()
    }

    pub fn hasher(self, _: Hash) -> Hasher {
        self.left_out()
    }

    pub fn equations(self, _: &[Signed]) -> Box<dyn Equations> {
        self.left_out()
    }

    pub fn encodings_of(self, _: &[u8]) -> Option<Vec<Vec<u8>>> {
        self.left_out()
    }

    pub fn left_out(self) -> ! {
        unreachable!("{self} cannot be named in this build")
    }
}
