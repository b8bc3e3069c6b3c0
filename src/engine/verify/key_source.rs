//! Reads one key file: a table as a stream, and any other into memory that is wiped after use.

use std::io::{Cursor, Read};

use zeroize::Zeroizing;

use super::{Input, InputError};
use crate::engine::curve::CurveId;
use crate::engine::format::keys::{
    self, Key, KeyDefaults, KeyError, KeyFile, KeyTable, Origin, Placed,
};
use crate::engine::format::packed::{self, Packing};

/// The keys in a file: at least one.
pub fn read_keys(input: &Input) -> Result<Vec<Key>, InputError> {
    const BARE_HEX: &str = "bare hex says neither its curve nor whether it is secret\n\
                            hint: give the key in PKCS#8, SPKI, OpenSSH or JWK form";

    let file = KeySource::open(input)?.into_whole()?;
    keys::parse_on(&file, None).map_err(|(line, cause)| match cause {
        KeyError::NoCurve => input.error(line, BARE_HEX),
        _ => input.error(line, cause),
    })
}

/// [`read_keys`], with a curve for bare points.
pub fn read_keys_on(input: &Input, curve: Option<CurveId>) -> Result<Vec<Key>, InputError> {
    let file = KeySource::open(input)?.into_whole()?;
    keys::parse_on(&file, curve).map_err(|(line, cause)| input.error(line, cause))
}

/// Gives `take` the signers of a key file: those of a table in many parts, and any others at once.
/// Says how many lines were passed over as a table's title.
pub(super) fn read_signers(
    input: &Input,
    defaults: KeyDefaults,
    name_column: Option<&str>,
    origin: Origin,
    take: &mut dyn FnMut(KeyFile) -> Result<(), InputError>,
) -> Result<usize, InputError> {
    let placed = |(line, cause): Placed<KeyError>| input.error(line, cause);
    let source = KeySource::open(input)?.unpacked()?;
    let Some(table) = KeyTable::find(&source.head, name_column).map_err(placed)? else {
        take(keys::signers(&source.into_whole()?, defaults, origin).map_err(placed)?)?;
        return Ok(0);
    };
    let title_lines = table.title_lines;
    let mut parts = table.signers(source.head.chain(source.rest), defaults, origin);
    parts.try_for_each(|part| take(part.map_err(placed)?)).map(|()| title_lines)
}

/// A key file of which the start has been read. It may hold a private key, so its buffers never move
/// and are wiped after use.
struct KeySource<'a> {
    input: &'a Input,
    head: Zeroizing<Vec<u8>>,
    rest: Box<dyn Read + Send>,
    /// The most bytes that the file may have, unless it is a table.
    limit: usize,
}

impl<'a> KeySource<'a> {
    const LIMIT: usize = 64 << 20;
    const PIPE_LIMIT: usize = 1 << 20;

    fn open(input: &'a Input) -> Result<Self, InputError> {
        let limit =
            input.size().map_or(Self::PIPE_LIMIT, |size| size.min(Self::LIMIT as u64) as usize);
        Self::start(input, input.open()?, limit)
    }

    fn start(
        input: &'a Input,
        mut rest: Box<dyn Read + Send>,
        limit: usize,
    ) -> Result<Self, InputError> {
        let head = input.read_wiped(&mut rest, limit.min(KeyTable::HEAD) + 1)?;
        Ok(Self { input, head, rest, limit })
    }

    /// What a packed file holds. That is of unknown size, like what comes from a pipe.
    fn unpacked(self) -> Result<Self, InputError> {
        /// A bare Ed25519 key may start with any bytes.
        const BARE_KEY: usize = 32;
        /// A bare point starts with the byte 4, as an LZ4 file does.
        const LONGEST_POINT: usize = 145;

        let Self { input, head, .. } = &self;
        if head.len() <= BARE_KEY {
            return Ok(self);
        }
        if head.len() > LONGEST_POINT {
            packed::refuse_foreign(head).map_err(|error| input.read_error(error))?;
        }
        let Some(packing) = Packing::of(head) else { return Ok(self) };
        let text = packing.unpack(Box::new(Cursor::new(self.head).chain(self.rest)));
        Self::start(self.input, text, Self::PIPE_LIMIT)
    }

    fn into_whole(self) -> Result<Zeroizing<Vec<u8>>, InputError> {
        let Self { input, head, rest, limit } = self;
        // A terminal would wait for more after its end.
        let is_whole = head.len() <= limit.min(KeyTable::HEAD);
        let file = if is_whole { head } else { input.read_wiped(head.chain(rest), limit + 1)? };
        if file.len() > limit {
            let cause = format!(
                "more than {} MiB of keys\n\
                 hint: a table of keys may be longer; or split them into files, with a --key for each",
                limit >> 20
            );
            return Err(input.error(None, cause));
        }
        Ok(file)
    }
}
