#!/usr/bin/env bash
# Checks that the crate compiles, with no warning, for a CPU that has none of the x86-64 kernels.
#
# Uses rustup's target if it is installed. If not, micromamba fetches conda-forge's toolchain into
# the target directory, at the oldest Rust version that the crate supports.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly TRIPLE=aarch64-unknown-linux-gnu RUST_VERSION=1.94.0
work=$(realpath -m "${CARGO_TARGET_DIR:-target}/aarch64")

if [[ ! -d $(rustc --print target-libdir --target "$TRIPLE") ]]; then
    toolchain=$work/toolchain
    if [[ ! -d $toolchain/lib/rustlib/$TRIPLE ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "check_aarch64: run \`rustup target add $TRIPLE\`, or install micromamba" >&2
            exit 1
        fi
        micromamba create --quiet --yes --prefix "$toolchain" --channel conda-forge \
            "rust=$RUST_VERSION" "rust-std-$TRIPLE=$RUST_VERSION"
    fi
    PATH=$toolchain/bin:$PATH
fi

RUSTFLAGS="-D warnings" cargo check --locked --all-targets --target "$TRIPLE" --target-dir "$work"
