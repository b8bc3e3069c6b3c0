//! Takes a sequence in DER apart.

use der::asn1::AnyRef;
use der::{Reader, SliceReader, Tag, Tagged};

/// The fields of a sequence, as far as any of ours goes.
pub fn fields(sequence: AnyRef) -> der::Result<Vec<AnyRef>> {
    sequence.tag().assert_eq(Tag::Sequence)?;
    let mut reader = SliceReader::new(sequence.value())?;
    std::iter::from_fn(|| (!reader.is_finished()).then(|| reader.decode())).take(12).collect()
}
