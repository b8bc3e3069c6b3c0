//! Signatures of OpenSSH, minisign and signify, and those inside JSON.
