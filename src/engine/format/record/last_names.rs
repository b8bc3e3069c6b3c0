//! The names that the last record gave. The next one most often writes the same.

use super::{RecordError, Value};
use crate::engine::curve::CurveId;
use crate::engine::format::names::NameError;
use crate::engine::scheme::Hash;
use crate::engine::suite::Suite;

#[derive(Default)]
pub struct LastNames {
    pub scheme: LastName<Suite>,
    pub curve: LastName<CurveId>,
    pub hash: LastName<Hash>,
}

/// A name as it was written, and what it stands for.
pub struct LastName<T>(Option<(String, T)>);

impl<T> Default for LastName<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Copy> LastName<T> {
    /// What the value names, if the record has one.
    #[inline]
    pub fn resolve(
        &mut self,
        value: Option<Value>,
        look_up: fn(&str) -> Result<T, NameError>,
    ) -> Result<Option<T>, RecordError> {
        let Some(value) = value else { return Ok(None) };
        match &self.0 {
            Some((written, known)) if written == value.written => Ok(Some(*known)),
            _ => Ok(Some(self.0.insert((value.written.into(), look_up(&value.text()?)?)).1)),
        }
    }
}
