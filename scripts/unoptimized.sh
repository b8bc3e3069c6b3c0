# shellcheck shell=bash
# Sourced by the checks that need a working ecbv but not a fast one. They share one unoptimized build
# of the dependencies, and build one curve.

CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}/unoptimized")
export CARGO_TARGET_DIR
export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
# Unoptimized arithmetic has large stack frames.
export RUST_MIN_STACK=$((64 << 20))
