//! The points of keys that have had a chunk to themselves.
//!
//! A server may verify one signature at a time, under keys that it has met before. A key's square
//! root is then a tenth of the work, and there is no other to share it with.

use std::sync::Mutex;

use foldhash::HashMap;

use crate::engine::curve::Curve;
use crate::engine::field::{Field, Uint};
use crate::engine::parallel::lock;
use crate::engine::scheme::{Affine, CurveScheme};

/// The coordinates of each valid key's Q, by the key's encoding.
#[derive(Default)]
pub struct LoneKeys(Mutex<HashMap<Vec<u8>, [Uint; 2]>>);

impl LoneKeys {
    /// Past this many keys it starts afresh.
    const MOST: usize = 1024;

    /// What [`CurveScheme::keys`] gives for this key.
    #[inline(never)]
    pub fn decode<S: CurveScheme>(&self, scheme: &S, encoded: &[u8]) -> Option<Affine<S>> {
        let curve = &scheme.domain().curve;
        let known = lock(&self.0).get(encoded).copied();
        if let Some([x, y]) = known {
            return curve.point(Field::from_uint(&x)?, Field::from_uint(&y)?);
        }
        let key = scheme.keys(&[encoded])[0]?;
        let [x, y] = curve.coordinates(&key);
        self.remember(encoded, [x.to_uint(), y.to_uint()]);
        Some(key)
    }

    fn remember(&self, encoded: &[u8], coordinates: [Uint; 2]) {
        let mut keys = lock(&self.0);
        if keys.len() == Self::MOST {
            keys.clear();
        }
        keys.insert(encoded.to_vec(), coordinates);
    }
}
