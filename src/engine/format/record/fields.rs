//! The fields of a record, and where the user's own data has them.

use crate::engine::choice::{Choice, choices};
use crate::engine::format::encoding::Encoding;
use crate::engine::format::field_flag::FieldFlag;
use crate::engine::format::filter::VERDICT;
use crate::engine::format::json::{Selector, SlotSet, path_of};
use crate::engine::format::table::Wanted;
use crate::engine::format::template::{MAX_SOURCES, Template};
use crate::engine::format::{case, printable};

choices! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Field {
        Id = "id",
        Curve = "curve",
        Scheme = "scheme",
        Hash = "hash",
        Key = "pub",
        KeyId = "kid",
        Bytes = "msg",
        Text = "text",
        File = "file",
        Digest = "digest",
        Signature = "sig",
        Recid = "recid",
        Point = "R",
        R = "r",
        S = "s",
        V = "v",
        Context = "context",
    }
}

/// Something for each field, at the field's number.
pub type ByField<T> = [T; Field::ALL.len()];

/// After the fields' slots, a [`Selector`] has one for [`VERDICT`] and one for each source of a template.
pub(super) const VERDICT_SLOT: usize = Field::ALL.len();
pub(super) const FIRST_SOURCE_SLOT: usize = VERDICT_SLOT + 1;
pub(super) const SLOTS: usize = FIRST_SOURCE_SLOT + MAX_SOURCES;
const _: () = assert!(SLOTS <= SlotSet::BITS as usize);

impl Field {
    /// The four ways to give a message.
    pub const MESSAGES: [Self; 4] = [Self::Bytes, Self::Text, Self::File, Self::Digest];

    /// The numbers that may stand for `sig`. They are read only where they are mapped.
    pub const PARTS: [Self; 3] = [Self::R, Self::S, Self::V];

    /// The field with this name, in any letter case but for `r` and `R`.
    fn spelled(name: &str) -> Option<Self> {
        if name == Self::R.name() { Some(Self::R) } else { Self::named(name) }
    }

    pub fn is_message(self) -> bool {
        Self::MESSAGES.contains(&self)
    }

    pub fn holds_bytes(self) -> bool {
        use Field::{Bytes, Context, Digest, Key, Point, Signature};

        matches!(self, Key | Bytes | Digest | Signature | Point | Context)
    }

    /// The fields that are read from every record. A [context](super::ContextReader) is not.
    pub(super) fn always_read() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|&field| field != Self::Context)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum MappingError {
    #[error(
        "--field: a record has no field `{}`\nhint: write NAME=SOURCE, where NAME is one of {}",
        printable(.0), Field::ALL.iter().map(|field| field.name()).collect::<Vec<_>>().join(", ")
    )]
    Unknown(String),
    #[error("--field: `{0}` is mapped twice\nhint: give each field one source")]
    Twice(Field),
    #[error(
        "--field: `{0}` has no source\nhint: name a member, a column or a JSON Pointer, as in {0}=/a/b"
    )]
    NoSource(Field),
    #[error(
        "--field: `{0}` holds text, and so takes no encoding\n\
         hint: drop the encoding; a message that is encoded goes in `msg`"
    )]
    Text(Field),
    #[error("--field: both `{0}` and `{1}` are mapped\nhint: a record has one message")]
    TwoMessages(Field, Field),
    #[error("--field maps `{0}`, and --message stands for it\nhint: a record has one message")]
    BesideTemplate(Field),
    #[error("--field: `{0}` is a number in hex, and so takes no encoding\nhint: drop the encoding")]
    Number(Field),
    #[error(
        "--field: a signature in parts has `r` and `s`, perhaps `v`, and no `sig`\n\
         hint: map both `r` and `s`, or else `sig` with `recid`; the hint R has a capital letter"
    )]
    Parts,
}

/// Where one field is.
#[derive(Clone)]
pub struct Place {
    /// A member, a column or a JSON Pointer.
    pub source: String,
    pub encoding: Encoding,
    /// Whether the user named the source. If not, it is the field's name.
    pub is_mapped: bool,
}

#[derive(Clone)]
pub struct Mapping {
    /// The place of each field, or `None` for one that is not read.
    places: ByField<Option<Place>>,
    /// What the message is built from, if no field holds it.
    pub(super) template: Option<Template>,
    /// Whether the input may have no [`VERDICT`], since the output gains one.
    pub(super) reserves_verdict: bool,
    pub(super) selector: Selector,
}

impl Default for Mapping {
    fn default() -> Self {
        Self::new(&[], Encoding::default(), false).expect("no flag, no mistake")
    }
}

impl Mapping {
    /// `usual` is the encoding of the fields whose flag names none. A `kid` that no flag maps is read
    /// only if there are trusted keys for it to name.
    pub fn new(
        flags: &[FieldFlag],
        usual: Encoding,
        has_trusted_keys: bool,
    ) -> Result<Self, MappingError> {
        let mut places = ByField::<Option<Place>>::default();
        let mut message = None;
        for FieldFlag { name, source, encoding } in flags {
            let field = Field::spelled(name).ok_or_else(|| MappingError::Unknown(name.clone()))?;
            if places[field as usize].is_some() {
                return Err(MappingError::Twice(field));
            } else if source.is_empty() {
                return Err(MappingError::NoSource(field));
            } else if encoding.is_some() && Field::PARTS.contains(&field) {
                return Err(MappingError::Number(field));
            } else if encoding.is_some() && !field.holds_bytes() {
                return Err(MappingError::Text(field));
            } else if field.is_message()
                && let Some(first) = message.replace(field)
            {
                return Err(MappingError::TwoMessages(first, field));
            }
            let (source, encoding) = (source.clone(), encoding.unwrap_or(usual));
            places[field as usize] = Some(Place { source, encoding, is_mapped: true });
        }
        let [r, s, v] = Field::PARTS.map(|field| places[field as usize].is_some());
        let has_parts = r || s || v;
        if has_parts && !(r && s && places[Field::Signature as usize].is_none()) {
            return Err(MappingError::Parts);
        }
        for &field in Field::ALL {
            let is_read = match field {
                Field::R | Field::S | Field::V => false,
                Field::Signature if has_parts => false,
                Field::Id => true,
                Field::KeyId => has_trusted_keys,
                // A log may have a `msg` beside its message.
                _ if field.is_message() && message.is_some() => false,
                // With `--field text=hash`, the `hash` there is no name of a hash function.
                _ => !flags.iter().any(|flag| case::same(&flag.source, field.name())),
            };
            if is_read {
                let place = Place { source: field.to_string(), encoding: usual, is_mapped: false };
                places[field as usize].get_or_insert(place);
            }
        }
        let selector = Selector::default();
        let mut mapping = Self { places, template: None, reserves_verdict: false, selector };
        mapping.select_all();
        Ok(mapping)
    }

    /// Lets the template stand for the four fields of a message.
    pub fn build_message_by(&mut self, template: Template) -> Result<(), MappingError> {
        for &field in Field::ALL {
            // A signed `hash` is seldom the name of a hash function, but a signed `pub` is the signer's.
            let is_kept = matches!(field, Field::Id | Field::Key | Field::KeyId | Field::Signature);
            let is_taken = template.reads(field.name()) && !is_kept;
            if self.is_mapped(field) && field.is_message() {
                return Err(MappingError::BesideTemplate(field));
            } else if !self.is_mapped(field) && (field.is_message() || is_taken) {
                self.places[field as usize] = None;
            }
        }
        self.template = Some(template);
        self.select_all();
        Ok(())
    }

    /// Refuses an input that has a [`VERDICT`] already.
    pub fn reserve_verdict(&mut self) {
        self.reserves_verdict = true;
        self.select_all();
    }

    /// Gives a slot to each value that is read from every record.
    fn select_all(&mut self) {
        let mut selector = Selector::default();
        for slot in Field::always_read().map(|field| field as usize) {
            self.places[slot].iter().for_each(|place| selector.add(&place.source, slot));
        }
        if self.reserves_verdict {
            selector.add_with_null(VERDICT, VERDICT_SLOT);
        }
        for (slot, source) in (FIRST_SOURCE_SLOT..).zip(self.message_sources()) {
            selector.add_with_null(source, slot);
        }
        self.selector = selector;
    }

    /// The members or columns that the template reads, if there is one.
    pub(super) fn message_sources(&self) -> &[String] {
        self.template.as_ref().map_or(&[], Template::sources)
    }

    pub fn place(&self, field: Field) -> Option<&Place> {
        self.places[field as usize].as_ref()
    }

    pub fn is_mapped(&self, field: Field) -> bool {
        self.place(field).is_some_and(|place| place.is_mapped)
    }

    /// Whether the field's member or column holds the message, a value of the template, or the signature.
    pub fn holds_signed_data(&self, field: Field) -> bool {
        let Some(Place { source, .. }) = self.place(field) else { return false };
        let signed = Field::MESSAGES.into_iter().chain(Field::PARTS).chain([Field::Signature]);
        let mut places = signed.filter_map(|field| self.place(field));
        places.any(|place| case::same(&path_of(&place.source)[0], source))
            || self.template.as_ref().is_some_and(|template| template.reads(source))
    }

    /// `sig`, or else the part that stands for it where one field must.
    pub fn signature_field(&self) -> Field {
        if self.is_mapped(Field::R) { Field::R } else { Field::Signature }
    }

    /// Lets a table lack the field's column, since the command adds it.
    pub fn make_optional(&mut self, field: Field) {
        self.places[field as usize].iter_mut().for_each(|place| place.is_mapped = false);
    }

    /// What a table must have: a signature, a message, and whatever else the user has mapped.
    pub fn needs(&self) -> Vec<Vec<Field>> {
        let signature = self.signature_field();
        let is_further =
            |field: &&Field| self.is_mapped(**field) && !field.is_message() && **field != signature;
        let further = Field::ALL.iter().filter(is_further).map(|&field| vec![field]);
        let message = self.template.is_none().then(|| Field::MESSAGES.into());
        [vec![signature]].into_iter().chain(message).chain(further).collect()
    }

    /// [`Self::needs`] and the template's sources, as the names of columns.
    pub fn wanted_columns(&self) -> Wanted {
        let source = |field: &Field| Some(self.place(*field)?.source.clone());
        let fields =
            self.needs().into_iter().map(|group| group.iter().filter_map(source).collect());
        fields.chain(self.message_sources().iter().map(|source| vec![source.clone()])).collect()
    }
}
