#!/usr/bin/env bash
# Runs every safe entry of `ecbv list combinations` on every edge vector of its curve, with the release
# binary. `cargo test -- --ignored` runs only a sample of them.
set -euo pipefail
cd "$(dirname "$0")/.."

: "${ECBV_VECTORS:?set it to the folder of test vectors}"
cargo build --release --locked
ECBV_BINARY=${CARGO_TARGET_DIR:-target}/release/ecbv ECBV_SAMPLE=all \
    cargo test --locked --test cli -- --ignored safe_entries_give_the_expected_verdicts
