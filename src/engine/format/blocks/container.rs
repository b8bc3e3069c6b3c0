//! What a block's records are part of.

use std::sync::Arc;

#[derive(Clone, Default)]
pub enum Container {
    #[default]
    None,
    /// A JSON array, of which so many items have gone before.
    Array(u64),
    Table(Arc<Header>),
}

impl Container {
    /// Whether the records of the two could stand in one file.
    pub fn matches(&self, other: &Self) -> bool {
        match (self.header(), other.header()) {
            (Some(own), Some(other)) => own.matches(other),
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    pub fn header(&self) -> Option<&Header> {
        match self {
            Self::Table(header) => Some(header),
            Self::None | Self::Array(_) => None,
        }
    }
}

/// A table's first row.
pub struct Header {
    /// As it is written, with its line end.
    pub line: Vec<u8>,
    pub delimiter: u8,
    /// As they are written, up to the last column that has a name.
    pub names: Vec<String>,
}

impl Header {
    /// Those that have this name, in any letter case.
    pub fn columns_named<'a>(&'a self, name: &str) -> impl Iterator<Item = usize> + 'a {
        let name = name.trim().to_lowercase();
        (0..self.names.len())
            .filter(move |&column| self.names[column].trim().to_lowercase() == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.columns_named(name).next().is_some()
    }

    /// Whether the rows of the two tables could stand under one header.
    pub fn matches(&self, other: &Self) -> bool {
        (self.delimiter, &self.names) == (other.delimiter, &other.names)
    }
}
