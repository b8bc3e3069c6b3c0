//! A point with its field type erased.

use crate::engine::collect::CollectVec;
use crate::engine::curve::Curve;
use crate::engine::field::{Field, Uint};

/// A finite point, as the integers that its encodings are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coordinates {
    pub x: Uint,
    pub y: Uint,
    /// The bit that a compressed encoding keeps in place of one coordinate.
    pub sign: bool,
}

impl Coordinates {
    pub fn of<C: Curve>(curve: &C, points: &[C::Affine]) -> Vec<Self> {
        let convert = |(p, sign)| {
            let [x, y] = curve.coordinates(p);
            Self { x: x.to_uint(), y: y.to_uint(), sign }
        };
        points.iter().zip(curve.signs(points)).map(convert).collect_vec()
    }
}
