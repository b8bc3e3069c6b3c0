//! Stands in for this module in a build without the other schemes. No flag can name one there, so
//! none of this is reached.

use std::ops::Range;

use super::{ForgeError, Outline, Workload};
use crate::engine::other_schemes::OtherScheme;

pub struct Keyring {
    pub scheme: OtherScheme,
}

impl Keyring {
    pub fn new(scheme: OtherScheme, _seed: u64) -> Self {
        Self { scheme }
    }

    pub fn lines(&self, _: &Workload, _: Range<u64>) -> Vec<u8> {
        self.scheme.left_out()
    }
}

pub struct Attack {
    pub name: &'static str,
    pub summary: &'static str,
    pub advice: &'static str,
}

impl Attack {
    pub fn on(_: OtherScheme) -> impl Iterator<Item = &'static Self> {
        std::iter::empty()
    }

    pub fn lines(
        &self,
        keyring: &Keyring,
        _: Outline,
        _: Option<&[usize]>,
    ) -> Result<Vec<u8>, ForgeError> {
        keyring.scheme.left_out()
    }
}
