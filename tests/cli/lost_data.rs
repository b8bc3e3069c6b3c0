//! A failed or interrupted command loses nothing, and leaves nothing behind.
