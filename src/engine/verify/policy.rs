//! What the flags say about every record.

use super::Trust;
use crate::engine::format::record::Layout;
use crate::engine::scheme::{Context, Hash};
use crate::engine::suite::Suite;

#[derive(Default)]
pub struct Policy {
    pub layout: Layout,
    /// For records that name none.
    pub suite: Option<Suite>,
    /// Required of every record that can name a hash.
    pub hash: Option<Hash>,
    /// Required of every record that can name a context. It has at most 255 bytes.
    pub context: Option<Vec<u8>>,
    pub trust: Option<Trust>,
    pub allow_digest: bool,
    /// Whether to try the usual mistakes on invalid records.
    pub explain: bool,
}

impl Policy {
    pub fn context(&self) -> Option<Context<'_>> {
        self.context.as_deref().map(|bytes| Context::new(bytes).expect("the flag was checked"))
    }
}
