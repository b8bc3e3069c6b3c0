//! Reads a record's `context`, in a second pass over its text.
//!
//! Only Ed25519ph and Ed25519ctx ask for it. Any other record may use the word as it likes, and even
//! repeat it.

use super::{Field, Mapping, RecordError, Value};
use crate::engine::format::blocks::{Container, Header};
use crate::engine::format::json::Selector;
use crate::engine::format::table::Cells;
use crate::engine::format::unicode::without_bom;
use crate::engine::scheme::Context;

/// Serves the records of one block.
pub struct ContextReader<'m> {
    mapping: &'m Mapping,
    container: Container,
    selector: Option<Selector>,
    cells: Option<Cells>,
    bytes: Vec<u8>,
}

impl<'m> ContextReader<'m> {
    pub fn new(mapping: &'m Mapping, container: &Container) -> Self {
        let container = container.clone();
        Self { mapping, container, selector: None, cells: None, bytes: Vec::new() }
    }

    /// Takes the text of a record that has been read already. `None` if it names no context.
    pub fn read(&mut self, text: &[u8]) -> Result<Option<Context<'_>>, RecordError> {
        let Some(place) = self.mapping.place(Field::Context) else { return Ok(None) };
        let header = self.container.header();
        let written = match header {
            Some(header) => cell(&mut self.cells, header, &place.source, text)?,
            None => member(&mut self.selector, &place.source, text)?,
        };
        let Some(written) = written else { return Ok(None) };
        let (encoding, is_json) = (place.encoding, header.is_none());
        self.bytes.clear();
        Value { field: Field::Context, encoding, written, is_json }.decode(&mut self.bytes)?;
        Context::new(&self.bytes).map(Some).ok_or(RecordError::LongContext(self.bytes.len()))
    }
}

fn member<'a>(
    selector: &mut Option<Selector>,
    source: &str,
    json: &'a [u8],
) -> Result<Option<&'a str>, RecordError> {
    let selector = selector.get_or_insert_with(|| {
        let mut selector = Selector::default();
        selector.add(source, 0);
        selector
    });
    let json = str::from_utf8(without_bom(json));
    let json = json.map_err(|error| RecordError::Encoding(error.valid_up_to() + 1))?;
    let mut found = [None];
    selector.select(json.trim_ascii_end(), &mut found)?;
    Ok(found[0])
}

fn cell<'a>(
    cells: &'a mut Option<Cells>,
    header: &Header,
    source: &str,
    row: &[u8],
) -> Result<Option<&'a str>, RecordError> {
    let mut columns = header.columns_named(source);
    let Some(column) = columns.next() else { return Ok(None) };
    if columns.next().is_some() {
        return Err(RecordError::TwoContexts);
    }
    let cells = cells.get_or_insert_with(|| Cells::new(header.delimiter, header.names.len()));
    cells.read_whole(row)?;
    let cell = str::from_utf8(cells.get(column).trim_ascii());
    let cell = cell.map_err(|_| RecordError::CellEncoding(Field::Context))?;
    Ok(Some(cell).filter(|cell| !cell.is_empty()))
}
