//! The readers of batches: JSON and tables.

use std::error::Error;
use std::io::Read;

use serde_json::Value;

use super::check_message;
use crate::engine::format::blocks::{Block, Blocks, LineError, Stream};
use crate::engine::format::record::{
    Field, InputFormat, Layout, Reader, Record, RecordMessage, Rewriter,
};
use crate::engine::format::table::Cells;
use crate::engine::format::unicode::{AsUtf8, without_bom};
use crate::engine::scheme::Encoded;

fn blocks_of(file: &[u8], layout: &Layout) -> Result<Vec<Block>, LineError> {
    let mut blocks = Blocks::new(Stream::file(AsUtf8::new(file)), layout.framing(""));
    std::iter::from_fn(|| blocks.wait().transpose()).collect()
}

fn decode_fields(record: &Record) {
    let bytes = &mut Vec::new();
    assert!(!record.id.is_some_and(|id| id.to_json().contains('\n')));
    let _ = record.key.map(|key| key.decode_key(bytes).map_err(check_message));
    let _ = record.signature.decode(|| None, bytes).map_err(check_message);
    if let RecordMessage::Field(message) = record.message {
        let _ = message.text().map_err(check_message);
    }
}

/// A JSON batch that is read to its end has lost no record and gained none.
pub fn batch(file: &[u8]) {
    let Ok(records) = copies_of(file).map_err(check_message) else { return };
    let mut text = Vec::new();
    AsUtf8::new(file).read_to_end(&mut text).unwrap();
    let lines = text.split(|&byte| byte == b'\n').map(|line| without_bom(line).trim_ascii());
    let text = lines.collect::<Vec<_>>().join(&b'\n');
    // The parser of values is stricter about numbers and surrogates that no field needs.
    let values = serde_json::Deserializer::from_slice(&text).into_iter();
    let Ok(values) = values.collect::<Result<Vec<Value>, _>>() else { return };
    let expected = values.first().and_then(Value::as_array).unwrap_or(&values);
    let records = records.iter().map(|record| serde_json::from_slice::<Value>(record).unwrap());
    assert_eq!(&records.collect::<Vec<_>>(), expected);
}

/// Each record, as `ecbv hint` would copy it.
fn copies_of(file: &[u8]) -> Result<Vec<Vec<u8>>, Box<dyn Error>> {
    let (layout, mut copies) = (Layout::default(), Vec::new());
    let mut rewriter = Rewriter::new(&layout.mapping, Some(Field::Recid));
    for block in blocks_of(file, &layout)? {
        let mut reader = Reader::new(&layout.mapping, &block.container);
        for frame in block.frames() {
            decode_fields(&reader.read(frame.text)?);
            let _ = rewriter.write(frame, Some(&Encoded::default()), &mut Vec::new());

            let mut copy = Vec::new();
            rewriter.write(frame, None, &mut copy).unwrap();
            copies.push(copy);
        }
    }
    Ok(copies)
}

/// Whatever rows come before it, a table's last row is not swallowed. And a row that is read has
/// the cells that the csv crate's own reader finds.
pub fn table(rows: &[u8]) {
    const LAST: &[u8] = b"last,04,a message,30";

    let file = [b"id,pub,text,sig\n", rows, b"\n", LAST].concat();
    let layout = Layout { format: Some(InputFormat::Table), ..Layout::default() };
    let blocks = blocks_of(&file, &layout).unwrap();
    assert_eq!(blocks.iter().flat_map(Block::frames).last().unwrap().text, LAST);
    for block in &blocks {
        let (mut reader, mut cells) =
            (Reader::new(&layout.mapping, &block.container), Cells::new(b',', 4));
        for frame in block.frames() {
            let _ =
                reader.read(frame.text).map(|record| decode_fields(&record)).map_err(check_message);
            if cells.read_whole(frame.text).is_ok() {
                let expected = cells_by_library(frame.text);
                assert!((0..4).all(|column| cells.get(column) == &expected[column]));
            }
        }
    }
}

fn cells_by_library(row: &[u8]) -> csv::ByteRecord {
    let text = [b"header\n", row].concat();
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(&text[..]);
    reader.byte_records().next().unwrap().unwrap()
}
