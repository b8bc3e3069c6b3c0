//! Decodes the fields of a record, and makes a claim of them.

use foldhash::HashMap;

use super::{BatchError, Batches};
use crate::engine::admission::{Claim, Form, GivenKey, Message, Name, Statement};
use crate::engine::format::blocks::Container;
use crate::engine::format::record::{
    ContextReader, DecodedKey, Field, Record, RecordError, RecordMessage, Value,
};
use crate::engine::scheme::Hint;
use crate::engine::suite::Suite;
use crate::engine::verify::pipeline::Intake;

/// Serves the records of one block.
pub struct ClaimReader<'a> {
    batches: &'a Batches,
    /// Whether `--field` maps `kid`, so that every record needs one.
    needs_name: bool,
    keys: KeyDecoder,
    contexts: ContextReader<'a>,
    /// The decoded signature, message and hint of the record at hand.
    bytes: Vec<u8>,
}

impl<'a> ClaimReader<'a> {
    pub fn new(batches: &'a Batches, container: &Container) -> Self {
        let mapping = &batches.layout.mapping;
        Self {
            batches,
            needs_name: mapping.is_mapped(Field::KeyId),
            keys: KeyDecoder::default(),
            contexts: ContextReader::new(mapping, container),
            bytes: Vec::new(),
        }
    }

    /// `text` is the record as it stands in its input.
    #[inline]
    pub fn admit(
        &mut self,
        record: &Record,
        text: &[u8],
        intake: &mut Intake,
    ) -> Result<(), BatchError> {
        let key_id = record.key_id.map(Value::name).transpose();
        let name = match key_id.as_ref().ok().and_then(Option::as_deref) {
            key_id if self.needs_name => Name::Required(key_id),
            key_id => key_id.map_or(Name::None, Name::Offered),
        };
        let shown_name = match name {
            Name::Offered(shown) | Name::Required(Some(shown)) if intake.policy.binds(name) => {
                Some(shown)
            }
            _ => None,
        };
        intake.label_next(record.id.map(Value::to_json).as_deref(), shown_name);
        if let Name::Required(None) = name {
            record.key_id.map(Value::name).transpose()?;
            intake.remark_on_next("it has no name where --field looks for its `kid`");
        }

        let bytes = &mut self.bytes;
        bytes.clear();
        let key = record.key.filter(|_| !intake.policy.recovers_keys);
        let key = key.map(|key| self.keys.decode(key)).transpose()?;
        let suite = || intake.policy.likely_suite(record.suite(), key);
        let signature = record.signature.decode(suite, bytes)?;
        // A malformed hint is no error. No point has the empty encoding.
        let point = record.point.map(|point| point.decode(bytes).unwrap_or_default());
        let (words, file);
        let message = match record.message {
            RecordMessage::Built(bytes) => Message::Bytes(bytes),
            RecordMessage::Field(value) if value.field == Field::Text => {
                words = value.text()?;
                Message::Bytes(words.as_bytes())
            }
            RecordMessage::Field(value) if value.field == Field::File => {
                file = self.batches.files.stream(&value.text()?)?;
                Message::Stream(&file)
            }
            RecordMessage::Field(value) => {
                let place = value.decode(bytes)?;
                let decoded = &self.bytes[place];
                if value.field == Field::Digest {
                    Message::Digest(decoded)
                } else {
                    Message::Bytes(decoded)
                }
            }
        };
        let recid = record.recid.or(signature.recid);
        let hint = Hint { recid, point: point.map(|point| &self.bytes[point]) };
        let statement = Statement {
            hint,
            hash: record.hash,
            ..Statement::new(&self.bytes[signature.bytes], message)
        };
        let mut claim = Claim { statement, form: Form::Record, suite: record.suite(), key, name };
        if intake.policy.suite_of(&claim).is_some_and(Suite::has_context) {
            claim.statement.context = self.contexts.read(text)?.map(|context| context.bytes());
        }
        Ok(intake.admit(&mut claim)?)
    }
}

/// Decodes the records' `pub`s. A run of records under one key decodes it once.
#[derive(Default)]
struct KeyDecoder {
    bytes: Vec<u8>,
    /// The end of the wrapped keys in `bytes`. Only the last bare key follows them.
    wrapped_len: usize,
    last_written: String,
    last: Option<DecodedKey>,
    /// The keys in SPKI or PEM, which take longer to decode than to look up.
    wrapped: HashMap<Box<str>, DecodedKey>,
}

impl KeyDecoder {
    #[inline]
    fn decode(&mut self, key: Value) -> Result<GivenKey<'_>, RecordError> {
        let last = self.last.as_ref().filter(|_| self.last_written == key.written);
        let DecodedKey { bytes, suite } = match last.or_else(|| self.wrapped.get(key.written)) {
            Some(known) => known.clone(),
            None => self.decode_new(key)?,
        };
        Ok(GivenKey { bytes: &self.bytes[bytes], suite })
    }

    fn decode_new(&mut self, key: Value) -> Result<DecodedKey, RecordError> {
        self.last = None;
        self.bytes.truncate(self.wrapped_len);
        let decoded = key.decode_key(&mut self.bytes)?;
        if decoded.suite.is_some() {
            self.wrapped.insert(key.written.into(), decoded.clone());
            self.wrapped_len = self.bytes.len();
        }
        key.written.clone_into(&mut self.last_written);
        Ok(self.last.insert(decoded).clone())
    }
}
