//! What the flags say about every record.

use super::Trust;
use crate::engine::format::record::Layout;
use crate::engine::scheme::Hash;
use crate::engine::suite::Suite;

#[derive(Default)]
pub struct Policy {
    pub layout: Layout,
    /// For records that name none.
    pub suite: Option<Suite>,
    /// Required of every record that can name a hash.
    pub hash: Option<Hash>,
    pub trust: Option<Trust>,
    pub allow_digest: bool,
    /// Whether to try the usual mistakes on invalid records.
    pub explain: bool,
}
