//! The adapters that `audit --adapter` prints. Each says in its header how to run it.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Adapter {
    /// On pyca/cryptography; save it as adapter.py
    Python,
    /// On Go's standard library; save it as adapter.go
    Go,
    /// On node:crypto; save it as adapter.mjs
    Node,
    /// On the JDK's providers; save it as Adapter.java
    Java,
    /// On ed25519-dalek's batches; save it as src/main.rs
    Rust,
}

impl Adapter {
    pub fn source(self) -> &'static str {
        match self {
            Self::Python => include_str!("../../../scripts/adapters/adapter.py"),
            Self::Go => include_str!("../../../scripts/adapters/adapter.go"),
            Self::Node => include_str!("../../../scripts/adapters/adapter.mjs"),
            Self::Java => include_str!("../../../scripts/adapters/Adapter.java"),
            Self::Rust => include_str!("../../../scripts/adapters/adapter.rs"),
        }
    }
}
