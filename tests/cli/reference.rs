//! Forged batches, against a verifier on big integers that shares no code with ecbv.
