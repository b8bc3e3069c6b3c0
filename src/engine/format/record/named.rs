//! The scheme, curve and hash that records name.

use super::{RecordError, Value};
use crate::engine::curve::CurveId;
use crate::engine::format::names::{self, NameError};
use crate::engine::scheme::Hash;
use crate::engine::suite::Suite;

/// A reader for each field that holds a name.
pub struct Names {
    pub scheme: NameReader<Suite>,
    pub curve: NameReader<CurveId>,
    pub hash: NameReader<Hash>,
}

impl Default for Names {
    fn default() -> Self {
        Self {
            scheme: NameReader { find: names::scheme, last: None },
            curve: NameReader { find: names::curve, last: None },
            hash: NameReader { find: names::hash, last: None },
        }
    }
}

/// Most records repeat the names of the one before, and then nothing is looked up.
pub struct NameReader<T> {
    find: fn(&str) -> Result<T, NameError>,
    /// A name as it was written, and what it stands for.
    last: Option<(String, T)>,
}

impl<T: Copy> NameReader<T> {
    #[inline]
    pub fn read(&mut self, value: Value) -> Result<T, RecordError> {
        match &self.last {
            Some((written, meaning)) if written == value.written => Ok(*meaning),
            _ => self.look_up(value),
        }
    }

    fn look_up(&mut self, value: Value) -> Result<T, RecordError> {
        let meaning = (self.find)(&value.text()?)?;
        self.last = Some((value.written.into(), meaning));
        Ok(meaning)
    }
}
