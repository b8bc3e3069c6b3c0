//! Changes a record's signature and hints, or its key, and leaves its other fields as they are.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use serde_json::Value;

use super::{ByField, Field, Mapping, reader};
use crate::engine::format::blocks::{Container, Frame};
use crate::engine::format::encoding::Encoding;
use crate::engine::format::json::{self, MemberOrder, Members};
use crate::engine::format::table::{Cells, Header};
use crate::engine::format::template::Template;
use crate::engine::format::unicode::without_bom;
use crate::engine::format::{case, printable, printable_json};
use crate::engine::scheme::{Encoded, ethereum};

/// Copies the records of JSON inputs, or of tables that have the same header.
#[derive(Clone)]
pub struct Rewriter<'m> {
    mapping: &'m Mapping,
    /// The field that records gain, and that a table so needs a column for.
    added: Option<Field>,
    table: Option<Table>,
    order: MemberOrder,
}

#[derive(Clone)]
struct Table {
    header: Arc<Header>,
    cells: Cells,
    /// The column of each field. That of the added field may be past the header's last.
    columns: ByField<Option<usize>>,
}

impl<'m> Rewriter<'m> {
    /// The fields that records gain must be mapped to members or columns, and not to pointers.
    pub fn new(mapping: &'m Mapping, added: Option<Field>) -> Self {
        Self { mapping, added, table: None, order: MemberOrder::default() }
    }

    /// Writes the header, if the records are in a table.
    pub fn start(&mut self, container: &Container, out: &mut dyn Write) -> io::Result<()> {
        let Container::Table(header) = container else { return Ok(()) };
        let (mut names, mut columns) =
            (header.names.clone(), reader::columns(self.mapping, header));
        if let Some(field) = self.added
            && columns[field as usize].is_none()
        {
            columns[field as usize] = Some(names.len());
            names.push(self.source(field).into());
        }
        let cells = Cells::new(header.delimiter, header.names.len());
        self.table = Some(Table { header: Arc::clone(header), cells, columns });
        write_row(header, names.iter().map(String::as_bytes), out)
    }

    /// Writes the record, with this signature and these hints in place of its own.
    pub fn write(
        &mut self,
        frame: Frame,
        encoded: Option<&Encoded>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let changes = encoded.map_or(Vec::new(), |encoded| self.changes(encoded));
        match &mut self.table {
            Some(table) => table.write(frame, &changes, out),
            None => self.write_object(frame, &changes, out),
        }
    }

    /// Writes the record with this key as its `pub`. An address in hex comes after `0x`.
    pub fn write_key(&mut self, frame: Frame, key: &[u8], out: &mut dyn Write) -> io::Result<()> {
        let text = self.mapping.place(Field::Key).map(|place| match place.encoding {
            Encoding::Hex if ethereum::is_address(key) => const_hex::encode_prefixed(key),
            encoding => encoding.encode(key),
        });
        let change = Change { field: Field::Key, text };
        if let Some(table) = &mut self.table {
            return table.write(frame, &[change], out);
        }
        let record = str::from_utf8(without_bom(frame.text).trim_ascii());
        let line = self.tidied(record.map_err(io::Error::other)?);
        match self.with_replaced(&line, &change)? {
            Some(line) => writeln!(out, "{line}"),
            None => {
                let key = member(self.source(Field::Key), &change.json().unwrap_or_default());
                writeln!(out, "{},{key}}}", line.strip_suffix('}').unwrap_or(&line))
            }
        }
    }

    /// The record on one line and safe for a terminal, unless that could change its message.
    fn tidied<'a>(&self, record: &'a str) -> Cow<'a, str> {
        match json::on_one_line(record) {
            _ if self.mapping.template.as_ref().is_some_and(Template::signs_layout) => {
                record.into()
            }
            Cow::Borrowed(line) => printable_json(line),
            Cow::Owned(line) => printable_json(&line).into_owned().into(),
        }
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

    /// Writes the record on one line. The signature stays where it is, and the hints go at the end.
    fn write_object(
        &mut self,
        frame: Frame,
        changes: &[Change],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let Ok(record) = str::from_utf8(without_bom(frame.text).trim_ascii()) else {
            return write_as_it_is(frame, out);
        };
        let line = self.tidied(record);
        let (line, hints) = match changes {
            [] => return writeln!(out, "{line}"),
            [signature @ Change { field: Field::Signature, .. }, hints @ ..] => {
                (self.with_replaced(&line, signature)?.map_or(line, Cow::from), hints)
            }
            hints => (line, hints),
        };
        let mut members = Vec::new();
        for (name, value) in Members::of(&line)?.0 {
            if !hints.iter().any(|hint| self.source(hint.field) == name) {
                // Beside such a member, the hint would make the record malformed.
                let is_alike = |hint: &&Change| case::same(self.source(hint.field), &name);
                if let Some(hint) = hints.iter().filter(|hint| hint.text.is_some()).find(is_alike) {
                    return Err(io::Error::other(format!(
                        "the record on line {} has a member `{}`, which differs from the hint's only in \
                         letter case\nhint: choose another name with --field {}=NAME",
                        frame.line,
                        printable(&name),
                        hint.field
                    )));
                }
                members.push(member(&name, value.get()));
            }
        }
        for hint in hints {
            members.extend(hint.json().map(|json| member(self.source(hint.field), &json)));
        }
        writeln!(out, "{{{}}}", members.join(","))
    }

    /// The JSON with another value for one field, however deep that is, if it has that field.
    fn with_replaced(&mut self, json: &str, change: &Change) -> io::Result<Option<String>> {
        let mut found = ByField::default();
        reader::members(self.mapping, &mut self.order, json.as_bytes(), &mut found)
            .map_err(io::Error::other)?;
        let (Some(old), Some(new)) = (found[change.field as usize], change.json()) else {
            return Ok(None);
        };
        let start = old.as_ptr().addr() - json.as_ptr().addr();
        Ok(Some([&json[..start], &new, &json[start + old.len()..]].concat()))
    }
}

/// A field's new value. `None` takes the field away.
struct Change {
    field: Field,
    text: Option<String>,
}

impl Change {
    fn json(&self) -> Option<String> {
        let quote = if self.field == Field::Recid { "" } else { "\"" };
        self.text.as_ref().map(|text| format!("{quote}{text}{quote}"))
    }
}

fn member(name: &str, json: &str) -> String {
    format!("{}:{json}", printable_json(&Value::from(name).to_string()))
}

impl Table {
    fn write(&mut self, frame: Frame, changes: &[Change], out: &mut dyn Write) -> io::Result<()> {
        if self.cells.read_whole(frame.text).is_err() {
            return write_as_it_is(frame, out);
        }
        let mut row: Vec<_> =
            (0..self.cells.count()).map(|column| self.cells.get(column)).collect();
        if self.columns.contains(&Some(row.len())) {
            row.push(b"");
        }
        for Change { field, text } in changes {
            if let Some(column) = self.columns[*field as usize] {
                row[column] = text.as_deref().unwrap_or_default().as_bytes();
            }
        }
        write_row(&self.header, row, out)
    }
}

/// Writes the cells with the header's delimiter and line end.
fn write_row<'a>(
    header: &Header,
    cells: impl IntoIterator<Item = &'a [u8]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let terminator = match header.line.ends_with(b"\r\n") {
        true => csv::Terminator::CRLF,
        false => csv::Terminator::Any(b'\n'),
    };
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(header.delimiter).terminator(terminator).buffer_capacity(256);
    let mut row = builder.from_writer(Vec::new());
    row.write_record(cells)?;
    out.write_all(&row.into_inner().map_err(|error| error.into_error())?)
}

fn write_as_it_is(frame: Frame, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(frame.text).and_then(|()| writeln!(out))
}
