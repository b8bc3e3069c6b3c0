//! Points as bytes (SEC 1, §2.3.3 and §2.3.4).

use super::Coordinates;
use crate::engine::curve::{Weierstrass, Xy};
use crate::engine::field::{Field, Uint};

/// The points of order n among these encodings.
pub fn decode<C: Weierstrass>(curve: &C, encoded: &[&[u8]]) -> Vec<Option<Xy<C::F>>> {
    let mut points = decode_any(curve, encoded);
    curve.keep_subgroup(&mut points);
    points
}

/// The points of the curve among these encodings. Infinity and X9.62's hybrid form are not accepted.
pub fn decode_any<C: Weierstrass>(curve: &C, encoded: &[&[u8]]) -> Vec<Option<Xy<C::F>>> {
    let len = C::F::BITS.div_ceil(8);
    let element = |bytes| C::F::from_uint(&Uint::from_be_bytes(bytes));
    let mut points = vec![None; encoded.len()];
    let (mut places, mut compressed) = (Vec::new(), Vec::new());
    for (place, bytes) in encoded.iter().enumerate() {
        match bytes {
            [4, xy @ ..] if xy.len() == 2 * len => {
                let xy = element(&xy[..len]).zip(element(&xy[len..]));
                points[place] = xy.and_then(|(x, y)| curve.point(x, y));
            }
            [tag @ (2 | 3), x @ ..] if x.len() == len => {
                if let Some(x) = element(x) {
                    places.push(place);
                    compressed.push((x, *tag == 3));
                }
            }
            _ => {}
        }
    }
    places.into_iter().zip(curve.lift(&compressed)).for_each(|(place, p)| points[place] = p);
    points
}

/// For coordinates of `bits` bits.
pub fn uncompressed(p: &Coordinates, bits: usize) -> Vec<u8> {
    of_coordinates([p.x, p.y], bits)
}

/// The uncompressed point with these coordinates of `bits` bits.
pub fn of_coordinates(xy: [Uint; 2], bits: usize) -> Vec<u8> {
    let [x, y] = xy.map(|coordinate| coordinate.to_be_bytes(bits.div_ceil(8)));
    [&[4], &x[..], &y].concat()
}

pub fn compressed(p: &Coordinates, bits: usize) -> Vec<u8> {
    [vec![2 + u8::from(p.sign)], p.x.to_be_bytes(bits.div_ceil(8))].concat()
}
