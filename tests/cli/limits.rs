//! Stated limits, and growth below them.
