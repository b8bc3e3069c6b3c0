//! Which keys of a file are trusted, and for what.
