//! What must hold of the readers of benchmark files.
