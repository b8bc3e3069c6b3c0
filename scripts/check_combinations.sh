#!/usr/bin/env bash
# Runs every safe entry of `ecbv list combinations` on every edge vector of its curve.
# `cargo test` runs only a sample of them.
set -euo pipefail
cd "$(dirname "$0")/.."

: "${ECBV_VECTORS:?set it to the folder of test vectors}"
ECBV_SAMPLE=all cargo test --release --test cli safe_entries_give_the_expected_verdicts
