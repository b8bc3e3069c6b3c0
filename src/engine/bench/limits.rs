//! How much a saved benchmark may hold. A list is refused as soon as it is too long, since `{}`
//! takes a hundred times more room in memory than in the file.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};

pub const MAX_MEBIBYTES: u64 = 256;
/// The results in a file, and the cells in one of its tables.
pub const MAX_ROWS: usize = 100_000;
pub const MAX_TABLES: usize = 1000;
/// The labels of a table's line, and the kernels of a host.
pub const MAX_LABELS: usize = 32;

/// Reads a list of at most `N` items.
pub fn at_most<'de, const N: usize, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    deserializer.deserialize_seq(List { limit: N, item: PhantomData })
}

struct List<T> {
    limit: usize,
    item: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            if items.len() == self.limit {
                let cause = format_args!("a list is past its limit of {} items", self.limit);
                return Err(Error::custom(cause));
            }
            items.push(item);
        }
        Ok(items)
    }
}

/// Cuts a long label short. It is repeated, or padded to, on each line of its table.
pub fn brief(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 250;

    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
