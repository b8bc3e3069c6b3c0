//! Finds the values of a record's fields in a JSON object or in a row of a table.

use memchr::memchr;

use super::fields::{FIRST_SOURCE_SLOT, SLOTS, VERDICT_SLOT};
use super::{ByField, Field, Mapping, Names, Record, RecordError, Value};
use crate::engine::choice::Choice;
use crate::engine::format::blocks::Container;
use crate::engine::format::encoding::Encoding;
use crate::engine::format::filter::HasVerdict;
use crate::engine::format::json::{self, MemberOrder, SlotSet};
use crate::engine::format::table::{Cells, Header, RowError};
use crate::engine::format::template::{ValueError, Written};

/// Reads the records of one block.
pub struct Reader<'m> {
    mapping: &'m Mapping,
    table: Option<Box<Table>>,
    order: MemberOrder,
    names: Names,
    /// The last message that the template has built.
    built: Vec<u8>,
}

struct Table {
    cells: Cells,
    columns: ByField<Option<usize>>,
    /// The column of each of the template's sources.
    source_columns: Vec<usize>,
    has_padded_header: bool,
    ends_with_cr: bool,
}

/// The column of each field that the table has.
pub(super) fn columns(mapping: &Mapping, header: &Header) -> ByField<Option<usize>> {
    std::array::from_fn(|i| header.columns_named(&mapping.place(Field::ALL[i])?.source).next())
}

impl<'m> Reader<'m> {
    pub fn new(mapping: &'m Mapping, container: &Container) -> Self {
        let table = container.header().map(|header| {
            let cells = Cells::new(header.delimiter, header.names.len());
            let has_padded_header = header.is_padded;
            let (columns, ends_with_cr) = (columns(mapping, header), header.ends_with_cr());
            let column =
                |source: &String| header.columns_named(source).next().expect("it is wanted");
            let source_columns = mapping.message_sources().iter().map(column).collect();
            Box::new(Table { cells, columns, source_columns, has_padded_header, ends_with_cr })
        });
        let (order, names, built) = Default::default();
        Self { mapping, table, order, names, built }
    }

    pub fn read<'a>(&'a mut self, text: &'a [u8]) -> Result<Record<'a>, RecordError> {
        let (is_json, template) = (self.table.is_none(), self.mapping.template.as_ref());
        let mut found = ByField::default();
        match &mut self.table {
            Some(table) => {
                // A program that ends rows only at LF could take the rest of the cell for a row.
                if table.ends_with_cr && text.contains(&b'\n') {
                    return Err(RowError::LineEnd.into());
                }
                table.cells.read_whole(text)?;
                found = table.values()?;
                if let Some(template) = template {
                    template.build(|source| table.source(source), &mut self.built)?;
                }
            }
            None if template.is_some() || self.mapping.reserves_verdict => {
                let mut slots = [None; SLOTS];
                members(self.mapping, &mut self.order, text, &mut slots)?;
                found = *slots.first_chunk().expect("the fields come first");
                if slots[VERDICT_SLOT].is_some() {
                    return Err(HasVerdict.into());
                }
                if let Some(template) = template {
                    let json = |source: usize| slots[FIRST_SOURCE_SLOT + source];
                    let value = |source| json(source).map(Written::Json).ok_or(ValueError::Missing);
                    template.build(value, &mut self.built)?;
                }
            }
            None => members(self.mapping, &mut self.order, text, &mut found)?,
        }
        // A `kid` that the user has not asked for may be anything, and then it names no key.
        if is_json && !self.mapping.is_mapped(Field::KeyId) {
            let (field, encoding) = (Field::KeyId, Encoding::default());
            found[field as usize].take_if(|&mut written| {
                Value { field, encoding, written, is_json }.name().is_err()
            });
        }
        Record::new(&mut self.names, template.map(|_| &self.built[..]), |field| {
            let (written, place) = found[field as usize].zip(self.mapping.place(field))?;
            Some(Value { field, encoding: place.encoding, written, is_json })
        })
    }
}

fn members<'a>(
    mapping: &Mapping,
    order: &mut MemberOrder,
    text: &'a [u8],
    found: &mut [Option<&'a str>],
) -> Result<(), RecordError> {
    let text = simdutf8::compat::from_utf8(text)
        .map_err(|e| RecordError::Encoding(e.valid_up_to() + 1))?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if !text.trim_ascii_start().starts_with('{') {
        return Err(RecordError::NotAnObject);
    }
    let variants = match mapping.selector.select_flat(text, order, found) {
        Some(variants) => variants,
        None if json::is_too_deep(text) => return Err(RecordError::TooDeep),
        None => {
            found.fill(None);
            mapping.selector.select(text.trim_ascii_end(), found)?
        }
    };
    if variants == 0 { Ok(()) } else { check_variants(variants) }
}

/// Refuses a record that has a message or a signer only in another letter case. A reader that ignores
/// case would take that member for the one that was verified.
fn check_variants(variants: SlotSet) -> Result<(), RecordError> {
    if variants >> VERDICT_SLOT & 1 == 1 {
        return Err(HasVerdict.into());
    }
    let mut fields = Field::MESSAGES.into_iter().chain([Field::KeyId, Field::Key]);
    let found = fields.find(|&field| variants >> field as u32 & 1 == 1);
    found.map_or(Ok(()), |field| Err(RecordError::OtherCase(field)))
}

impl Table {
    /// An empty cell counts as absent, except a message's. Only a message keeps its outer spaces.
    fn values(&self) -> Result<ByField<Option<&str>>, RecordError> {
        let mut found = ByField::default();
        for field in Field::always_read() {
            let Some(column) = self.columns[field as usize] else { continue };
            let cell = simdutf8::basic::from_utf8(self.cells.get(column));
            let cell = cell.map_err(|_| RecordError::CellEncoding(field))?;
            let cell =
                if matches!(field, Field::Text | Field::File) { cell } else { cell.trim_ascii() };
            found[field as usize] = Some(cell).filter(|cell| !cell.is_empty());
        }
        // The other fields could not be decoded if they had a NUL.
        for field in [Field::Text, Field::File, Field::KeyId] {
            if found[field as usize].is_some_and(|cell| memchr(0, cell.as_bytes()).is_some()) {
                return Err(RecordError::Nul(field));
            }
        }
        for field in [Field::Text, Field::File] {
            if found[field as usize].is_some_and(|cell| is_padded(cell.as_bytes()))
                && self.is_padded()
            {
                return Err(RecordError::Padded(field));
            }
        }
        // Of several message columns, a row fills one. If it fills none, its message is empty.
        if Field::MESSAGES.iter().all(|&field| found[field as usize].is_none()) {
            let has_column = |field: &Field| self.columns[*field as usize].is_some();
            if let Some(field) = [Field::Bytes, Field::Text].into_iter().find(has_column) {
                found[field as usize] = Some("");
            }
        }
        Ok(found)
    }

    /// The cell of the template's source that has this index.
    fn source(&self, source: usize) -> Result<Written<'_>, ValueError> {
        let cell = self.cells.get(self.source_columns[source]);
        if cell.contains(&0) {
            return Err(ValueError::Nul);
        }
        let text = str::from_utf8(cell).map_err(|_| ValueError::NotUnicode)?;
        Ok(if is_padded(cell) && self.is_padded() {
            Written::PaddedCell(text)
        } else {
            Written::Cell(text)
        })
    }

    /// Whether there are spaces around cells in which they mean nothing.
    fn is_padded(&self) -> bool {
        let column = self.columns[Field::Signature as usize].or(self.columns[Field::S as usize]);
        let signature = column.map(|column| self.cells.get(column));
        self.has_padded_header || signature.is_some_and(is_padded)
    }
}

fn is_padded(cell: &[u8]) -> bool {
    cell.starts_with(b" ") || cell.ends_with(b" ")
}
