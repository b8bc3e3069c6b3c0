//! Finds the records in a sequence of JSON objects, each starting on a line of its own, or in one
//! JSON array of them.

use memchr::{memchr, memchr_iter, memrchr};
use serde::de::IgnoredAny;

use crate::engine::format::blocks::{Container, Framing, LineError, Step, Supply};
use crate::engine::format::unicode::without_bom;

#[derive(Default)]
pub struct Values {
    at_end: bool,
    /// The items of the array so far.
    items: u64,
    place: Place,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Start,
    Objects,
    AfterBracket,
    AfterComma,
    AfterItem,
    AfterArray,
}

impl Framing for Values {
    fn step(&mut self, rest: &[u8], supply: Supply) -> Result<Option<Step>, LineError> {
        self.at_end = supply == Supply::Ended;
        if self.place == Place::Start {
            let content = without_bom(rest).trim_ascii_start();
            match content.first() {
                Some(b'[') => {
                    self.place = Place::AfterBracket;
                    return Ok(Some(Step::over(&rest[..=rest.len() - content.len()], None)));
                }
                Some(_) => self.place = Place::Objects,
                None => {
                    return Ok(memrchr(b'\n', rest).map(|last| Step::over(&rest[..=last], None)));
                }
            }
        }
        match self.place {
            Place::Objects => Ok(self.object(rest)),
            _ => self.in_array(rest),
        }
    }

    fn container(&self) -> Container {
        match self.place {
            Place::Start | Place::Objects => Container::None,
            _ => Container::Array(self.items),
        }
    }
}

impl Values {
    /// A line is a record, unless it opens an object and leaves it open.
    fn object(&self, rest: &[u8]) -> Option<Step> {
        let line_end = |from: usize| {
            let found = memchr(b'\n', &rest[from..]).map(|end| from + end);
            found.or((self.at_end && !rest.is_empty()).then_some(rest.len()))
        };
        let end = line_end(0)?;
        let record = match without_bom(&rest[..end]).trim_ascii() {
            [] => None,
            [b'{', .., b'}'] => Some(0..end),
            [b'{', ..] => {
                let json = without_bom(rest);
                let stop = rest.len() - json.len() + self.value_len(json)?;
                // A record that was cut short is not blamed on the line after it.
                let end = match rest[..stop] {
                    [.., b'\n', b'{'] => stop - 2,
                    [.., b'\n'] => stop - 1,
                    _ => line_end(stop)?,
                };
                return Some(Step::over(&rest[..rest.len().min(end + 1)], Some(0..end)));
            }
            _ => Some(0..end),
        };
        let lines = usize::from(end < rest.len());
        Some(Step { len: end + lines, lines, record })
    }

    fn in_array(&mut self, rest: &[u8]) -> Result<Option<Step>, LineError> {
        let indent = rest.iter().take_while(|byte| b" \t\r\n".contains(byte)).count();
        // Indentation stays with its item, so that the columns of errors are the file's.
        if let Some(last) = memrchr(b'\n', &rest[..indent]) {
            return Ok(Some(Step::over(&rest[..=last], None)));
        }
        let items = self.items;
        let fault = |cause| {
            Err(LineError::Layout(format!(
                "bad JSON array: after {items} records, {cause}\n\
                 hint: a batch is one array of JSON objects, or one object a line"
            )))
        };
        self.place = match (self.place, rest.get(indent)) {
            (_, None) if !self.at_end || self.place == Place::AfterArray => return Ok(None),
            (_, None) => return fault("the file ends before the closing `]`"),
            (Place::AfterArray, _) => return fault("something follows the closing `]`"),
            (Place::AfterItem, Some(b',')) => Place::AfterComma,
            (Place::AfterItem | Place::AfterBracket, Some(b']')) => Place::AfterArray,
            (Place::AfterItem, _) => return fault("expected `,` or `]`"),
            (_, Some(b'{')) => {
                let Some(len) = self.value_len(rest) else { return Ok(None) };
                (self.place, self.items) = (Place::AfterItem, self.items + 1);
                return Ok(Some(Step::over(&rest[..len], Some(0..len))));
            }
            (_, Some(b']')) => return fault("a comma comes before the closing `]`"),
            _ => return fault("what comes next is not a JSON object"),
        };
        Ok(Some(Step { len: indent + 1, lines: 0, record: None }))
    }

    /// Where the JSON value that starts `text` ends, or goes wrong. `None` if more must be read.
    fn value_len(&self, text: &[u8]) -> Option<usize> {
        let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
        let Some(Err(error)) = values.next() else { return Some(values.byte_offset()) };
        let line_feed = error.line().checked_sub(2).and_then(|i| memchr_iter(b'\n', text).nth(i));
        let stop = text.len().min(line_feed.map_or(0, |at| at + 1) + error.column());
        let rest_of_character = text[stop..].iter().take_while(|&byte| byte & 0xc0 == 0x80).count();
        Some(stop + rest_of_character).filter(|&stop| stop < text.len() || self.at_end)
    }
}
