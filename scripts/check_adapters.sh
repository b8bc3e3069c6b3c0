#!/usr/bin/env bash
# Runs a short audit of each adapter in scripts/adapters.
#
# Usage: check_adapters.sh [ECBV]
# It needs Go, Node, a JDK from 17 on, and a Python with cryptography, which PYTHON may name.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly TARGET=${CARGO_TARGET_DIR:-target}
readonly ECBV=${1:-$TARGET/release/ecbv}
readonly BUILT=$TARGET/adapters
# Those that tell of the adapter, and not of the version of its library.
readonly ATTACKS=honest,honest-messages,one-bad,cancelling-pair,swapped-fields

audit() {
    echo "audit $*"
    "$ECBV" audit --attack "$ATTACKS" --trials 4 --max-count 5 --rules any --persistent \
        --timeout 60 --out-dir "$BUILT/findings" "$@"
}

mkdir -p "$BUILT"
go build -o "$BUILT/adapter-go" scripts/adapters/adapter.go
javac -d "$BUILT" scripts/adapters/Adapter.java
cargo build --quiet --locked --manifest-path scripts/adapters/rust/Cargo.toml --target-dir "$BUILT"

for curve in P-256 Ed25519; do
    audit --curve "$curve" --verdicts -- "${PYTHON:-python3}" scripts/adapters/adapter.py
    audit --curve "$curve" --verdicts -- "$BUILT/adapter-go"
    audit --curve "$curve" --verdicts -- node scripts/adapters/adapter.mjs
    audit --curve "$curve" --verdicts -- java -cp "$BUILT" Adapter
done
audit --curve P-256 -- java -cp "$BUILT" Adapter --fail-fast
audit --curve Ed25519 -- "$BUILT/debug/adapter"
