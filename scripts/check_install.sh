#!/usr/bin/env bash
# Checks that `cargo install` gives a working ecbv from a folder, a git URL and the package archive.
#
# The git URL gives the last commit; the other two give the working tree. The builds are debug
# builds that share their dependencies.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly ROOT=$PWD
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}/install")
export CARGO_TARGET_DIR
# Only the packaging is under test, so the code need not be fast.
export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# check NAME ARGUMENT...: installs from the source that the arguments name, and runs the result.
check() {
    local name=$1 status=0
    shift
    cargo install --quiet --debug --locked --root "$scratch/$name" "$@"
    local ecbv=$scratch/$name/bin/ecbv
    "$ecbv" verify --quiet fixtures/mixed.jsonl
    "$ecbv" verify --quiet fixtures/one-bad.jsonl || status=$?
    if ((status != 1)); then
        echo "check_install: $name: exit status $status on a bad batch" >&2
        exit 1
    fi
    echo "$name: installed, and verifies"
}

check path --path "$ROOT"

# A repository of one branch, since the checkout's HEAD may be detached or shallow.
git init --quiet --bare --initial-branch=main "$scratch/ecbv.git"
git -C "$scratch/ecbv.git" fetch --quiet --update-shallow "$ROOT" HEAD:main
check git --git "file://$scratch/ecbv.git" ecbv

rm -f "$CARGO_TARGET_DIR"/package/ecbv-*.crate
cargo package --quiet --locked --allow-dirty --no-verify
mkdir "$scratch/unpacked"
tar -xzf "$CARGO_TARGET_DIR"/package/ecbv-*.crate -C "$scratch/unpacked" --strip-components=1
check archive --path "$scratch/unpacked"
