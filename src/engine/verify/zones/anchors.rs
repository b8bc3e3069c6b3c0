//! Trust anchors: the DNSKEY and DS records that say which key a zone's own keys must be signed by.

use foldhash::HashMap;

use super::zone::read_entries;
use crate::engine::format::zone::Rtype;
use crate::engine::format::zone::rdata::Dnskey;
use crate::engine::scheme::{Hash, Hasher};
use crate::engine::verify::{Input, InputError};

/// The digest types of DS records (RFC 4034, RFC 4509, RFC 6605).
const DIGESTS: [(u8, Hash); 3] = [(1, Hash::Sha1), (2, Hash::Sha256), (4, Hash::Sha384)];

/// The name of each anchor's file, by the anchor's owner, type and data.
pub struct Anchors(HashMap<(Vec<u8>, Rtype, Vec<u8>), String>);

impl Anchors {
    /// `None` if there are no files. Records of other types are passed over.
    pub fn load(files: &[Input]) -> Result<Option<Self>, InputError> {
        let mut anchors = HashMap::default();
        for file in files {
            let mut is_empty = true;
            read_entries(file, |frame, record| {
                let record = record.map_err(|error| {
                    let hint = "hint: under --zone, --key takes DNSKEY or DS records";
                    file.error(Some(frame.line), format!("{error}\n{hint}"))
                })?;
                if let Some(data) = record.data.filter(|data| is_anchor(record.rtype, data)) {
                    anchors.insert((record.owner.into(), record.rtype, data.into()), file.stem());
                    is_empty = false;
                }
                Ok(())
            })?;
            if is_empty {
                let cause = "no trust anchor\nhint: under --zone, --key takes DNSKEY records, \
                             or DS records with SHA-1, SHA-256 or SHA-384";
                return Err(file.error(None, cause));
            }
        }
        Ok((!files.is_empty()).then_some(Self(anchors)))
    }

    /// The name of an anchor for the DNSKEY with this owner and data.
    pub fn name_for(&self, owner: &[u8], dnskey: &[u8]) -> Option<&str> {
        let Dnskey { tag, algorithm, .. } = Dnskey::parse(dnskey)?;
        let as_ds = DIGESTS.into_iter().map(|(digest_type, hash)| {
            let digest = Hasher::new(hash).chain(owner).chain(dnskey).finish();
            (Rtype::DS, [&tag.to_be_bytes()[..], &[algorithm, digest_type], &digest].concat())
        });
        let mut forms = [(Rtype::DNSKEY, dnskey.to_vec())].into_iter().chain(as_ds);
        forms.find_map(|(rtype, data)| Some(&**self.0.get(&(owner.into(), rtype, data))?))
    }
}

fn is_anchor(rtype: Rtype, data: &[u8]) -> bool {
    match (rtype, data) {
        (Rtype::DS, [_, _, _, digest_type, ..]) => {
            DIGESTS.iter().any(|(own, _)| own == digest_type)
        }
        _ => rtype == Rtype::DNSKEY,
    }
}
