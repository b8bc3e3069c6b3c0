//! Changes a record's signature and hints, or its key, and leaves its other fields as they are written.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use serde_json::Value;

use super::{ByField, Field, Mapping, reader};
use crate::engine::choice::Choice;
use crate::engine::format::blocks::{Container, Frame};
use crate::engine::format::encoding::Encoding;
use crate::engine::format::json::{self, MemberOrder, Members, Selector, SlotSet};
use crate::engine::format::table::{Cells, Header, as_cell, without_line_end, written_cells};
use crate::engine::format::template::Template;
use crate::engine::format::unicode::without_bom;
use crate::engine::format::{case, printable, printable_json};
use crate::engine::scheme::{Encoded, ethereum};

/// The fields that may change.
const CHANGING: [Field; 4] = [Field::Key, Field::Signature, Field::Recid, Field::Point];

/// Copies the records of JSON inputs, or of tables that have the same header.
#[derive(Clone)]
pub struct Rewriter<'m> {
    mapping: &'m Mapping,
    /// The field that records gain, and that a table so needs a column for.
    added: Option<Field>,
    table: Option<Table>,
    /// Finds the fields that may change in an object, even where they are `null`.
    selector: Selector,
    order: MemberOrder,
    /// What comes before the value of each such field, when an object gains it.
    openings: ByField<String>,
}

#[derive(Clone)]
struct Table {
    header: Arc<Header>,
    cells: Cells,
    /// The column of each field. That of the added field may be past the header's last.
    columns: ByField<Option<usize>>,
}

/// A field's new value. `None` takes the field away.
struct Change {
    field: Field,
    text: Option<String>,
}

impl<'m> Rewriter<'m> {
    /// The fields that records gain must be mapped to members or columns, and not to pointers.
    pub fn new(mapping: &'m Mapping, added: Option<Field>) -> Self {
        let (mut selector, mut openings) = (Selector::default(), ByField::<String>::default());
        for field in CHANGING {
            let Some(place) = mapping.place(field) else { continue };
            selector.add_with_null(&place.source, field as usize);
            openings[field as usize] = format!(",{}:", json_string(&place.source));
        }
        Self { mapping, added, table: None, selector, order: MemberOrder::default(), openings }
    }

    /// Writes the header, if the records are in a table.
    pub fn start(&mut self, container: &Container, out: &mut dyn Write) -> io::Result<()> {
        let Container::Table(header) = container else { return Ok(()) };
        let mut columns = reader::columns(self.mapping, header);
        // Columns match in any letter case, but `r` is seldom the hint, which is about to be replaced.
        let is_r = |column: usize| header.names[column] == Field::R.name();
        if self.added != Some(Field::Key)
            && self.source(Field::Point) == Field::Point.name()
            && columns[Field::Point as usize].is_some_and(is_r)
        {
            return Err(io::Error::other(
                "the table has a column `r`, which differs from the hint's only in letter case\n\
                 hint: to keep it, choose another name with --field R=NAME; if it is the hint, \
                 pass --field R=r",
            ));
        }
        let new_column = self.added.filter(|&field| columns[field as usize].is_none());
        let new_name = new_column.map(|field| {
            columns[field as usize] = Some(header.names.len());
            Change { field, text: Some(self.source(field).into()) }
        });
        let cells = Cells::new(header.delimiter, header.names.len());
        let table = self.table.insert(Table { header: Arc::clone(header), cells, columns });
        table.write_row(without_bom(without_line_end(&header.line)), new_name.as_slice(), out)
    }

    /// Writes the record, with this signature and these hints in place of its own.
    pub fn write(
        &mut self,
        frame: Frame,
        encoded: Option<&Encoded>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let changes = encoded.map_or(Vec::new(), |encoded| self.changes(encoded));
        self.write_changed(frame, &changes, out)
    }

    /// Writes the record with this key as its `pub`. An address in hex comes after `0x`.
    pub fn write_key(&mut self, frame: Frame, key: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let text = self.mapping.place(Field::Key).map(|place| match place.encoding {
            Encoding::Hex if ethereum::is_address(key) => const_hex::encode_prefixed(key),
            encoding => encoding.encode(key),
        });
        self.write_changed(frame, &[Change { field: Field::Key, text }], out)
    }

    fn source(&self, field: Field) -> &str {
        self.mapping.place(field).map_or("", |place| &place.source)
    }

    fn changes(&self, Encoded { signature, recid, point }: &Encoded) -> Vec<Change> {
        let encode = |field, bytes: Option<&Vec<u8>>| {
            let place = self.mapping.place(field);
            Change {
                field,
                text: place.zip(bytes).map(|(place, bytes)| place.encoding.encode(bytes)),
            }
        };
        let recid = Change { field: Field::Recid, text: recid.map(|recid| recid.to_string()) };
        let mut changes = vec![
            encode(Field::Signature, Some(signature)),
            recid,
            encode(Field::Point, point.as_ref()),
        ];
        changes.retain(|change| self.mapping.place(change.field).is_some());
        changes
    }

    fn write_changed(
        &mut self,
        frame: Frame,
        changes: &[Change],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        if let Some(table) = &mut self.table {
            return match table.cells.read_whole(frame.text) {
                Ok(()) => table.write_row(frame.text, changes, out),
                Err(_) => write_line(frame.text, out),
            };
        }
        match simdutf8::basic::from_utf8(without_bom(frame.text).trim_ascii()) {
            Ok(record) if changes.is_empty() => write_line(self.tidied(record).as_bytes(), out),
            Ok(record) => self.write_object(&self.tidied(record), frame.line, changes, out),
            Err(_) => write_line(frame.text, out),
        }
    }

    /// The record on one line and safe for a terminal, unless that could change its message.
    fn tidied<'a>(&self, record: &'a str) -> Cow<'a, str> {
        if self.mapping.template.as_ref().is_some_and(Template::signs_layout) {
            return record.into();
        }
        match json::on_one_line(record) {
            Cow::Borrowed(line) => printable_json(line),
            Cow::Owned(line) => printable_json(&line).into_owned().into(),
        }
    }

    /// A signature or a key stays where it is, however deep. Hints, and a new key, go at the end.
    fn write_object(
        &mut self,
        json: &str,
        line: u64,
        changes: &[Change],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (found, variants) = self.select(json)?;
        if changes.iter().any(|change| change.is_hint() && found[change.field as usize].is_some()) {
            return self.write_object(&self.without_hints(json, changes)?, line, changes, out);
        }
        let is_blocked =
            |change: &&Change| change.text.is_some() && variants >> change.field as u32 & 1 == 1;
        if let Some(change) = changes.iter().find(is_blocked) {
            return Err(self.clash(json, line, change.field));
        }

        let mut rest = json.strip_suffix('}').unwrap_or(json);
        for change in changes {
            if let Some(old) = found[change.field as usize] {
                let start = old.as_ptr().addr() - rest.as_ptr().addr();
                change.write_json(&rest[..start], out)?;
                rest = &rest[start + old.len()..];
            } else if change.text.is_some() {
                out.write_all(std::mem::take(&mut rest).as_bytes())?;
                change.write_json(&self.openings[change.field as usize], out)?;
            }
        }
        out.write_all(rest.as_bytes()).and_then(|()| out.write_all(b"}\n"))
    }

    /// The values of the fields that may change, and which of those are there only in another case.
    fn select<'a>(&mut self, json: &'a str) -> io::Result<(ByField<Option<&'a str>>, SlotSet)> {
        let mut found = ByField::default();
        let variants = match self.selector.select_flat(json, &mut self.order, &mut found) {
            Some(variants) => variants,
            None => self.selector.select(json, &mut found)?,
        };
        Ok((found, variants))
    }

    fn without_hints(&self, json: &str, changes: &[Change]) -> io::Result<String> {
        let is_hint = |name: &str| {
            changes.iter().any(|change| change.is_hint() && self.source(change.field) == name)
        };
        let kept = Members::of(json)?.0.into_iter().filter(|(name, _)| !is_hint(name));
        let members: Vec<_> =
            kept.map(|(name, value)| format!("{}:{}", json_string(&name), value.get())).collect();
        Ok(format!("{{{}}}", members.join(",")))
    }

    /// The error for a record that the field would make malformed, as it has that name in another case.
    fn clash(&self, json: &str, line: u64, field: Field) -> io::Error {
        let members = Members::of(json).map_or(Vec::new(), |members| members.0);
        let alike = members.iter().find(|(name, _)| case::same(name, self.source(field)));
        io::Error::other(format!(
            "the record on line {line} has a member `{}`, which differs from the hint's only in \
             letter case\nhint: choose another name with --field {field}=NAME",
            printable(alike.map_or("", |(name, _)| name))
        ))
    }
}

impl Change {
    fn is_hint(&self) -> bool {
        matches!(self.field, Field::Recid | Field::Point)
    }

    /// Writes `before`, and then the value. No encoding has a character that JSON escapes.
    fn write_json(&self, before: &str, out: &mut dyn Write) -> io::Result<()> {
        let quote = if self.field == Field::Recid { "" } else { "\"" };
        let parts = [before, quote, self.text.as_deref().unwrap_or_default(), quote];
        parts.iter().try_for_each(|part| out.write_all(part.as_bytes()))
    }
}

fn json_string(text: &str) -> String {
    printable_json(&Value::from(text).to_string()).into()
}

impl Table {
    /// Writes a sound row with the header's line end. The other cells keep their quotes, by which
    /// PostgreSQL and DuckDB tell an empty text from a null.
    fn write_row(&self, row: &[u8], changes: &[Change], out: &mut dyn Write) -> io::Result<()> {
        let (delimiter, width) = (self.header.delimiter, self.header.names.len());
        let added = self.columns.contains(&Some(width)).then_some(&b""[..]);
        for (column, old) in written_cells(row, delimiter).take(width).chain(added).enumerate() {
            if column > 0 {
                out.write_all(&[delimiter])?;
            }
            match changes.iter().find(|change| self.columns[change.field as usize] == Some(column))
            {
                Some(Change { text, .. }) => {
                    out.write_all(
                        as_cell(text.as_deref().unwrap_or_default(), delimiter).as_bytes(),
                    )?;
                }
                None => out.write_all(old)?,
            }
        }
        out.write_all(if self.header.line.ends_with(b"\r\n") { b"\r\n" } else { b"\n" })
    }
}

fn write_line(line: &[u8], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(line).and_then(|()| out.write_all(b"\n"))
}
