#!/usr/bin/env bash
# Checks that `cargo install` gives a working ecbv from a folder, a git URL and the package archive.
#
# The git URL gives the last commit; the other two give the working tree. Only the packaging is under
# test, so each build is unoptimized and has one curve.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/unoptimized.sh

readonly ROOT=$PWD

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# check NAME ARGUMENT...: installs from the source that the arguments name, and runs the result.
check() {
    local name=$1 status=0
    shift
    cargo install --quiet --debug --locked --no-default-features --features cli,p256 \
        --root "$scratch/$name" "$@"
    local ecbv=$scratch/$name/bin/ecbv
    "$ecbv" verify --quiet fixtures/one-signer.jsonl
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
