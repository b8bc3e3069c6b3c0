#!/usr/bin/env bash
# Checks that `cargo install` gives a working ecbv from a folder, a git URL and the package archive,
# and that another crate can use the library from the last two.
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

# check_library NAME SOURCE: runs examples/verify.rs as a crate that has the library from that source.
check_library() {
    local name=$1 source=$2 crate=$scratch/user-of-$1
    mkdir -p "$crate/src"
    cp examples/verify.rs "$crate/src/main.rs"
    cp Cargo.lock "$crate"
    cat >"$crate/Cargo.toml" <<TOML
[package]
name = "user"
edition = "2024"

[dependencies]
ecbv = { $source, default-features = false, features = ["p256"] }
TOML
    env -u RUST_MIN_STACK cargo run --quiet --manifest-path "$crate/Cargo.toml" |
        cut -d : -f 2 | diff - <(printf ' %s\n' valid 'invalid (equation)' valid)
    if grep -E '^name = "(clap|indicatif|plotters|signal-hook|tabled)"' "$crate/Cargo.lock"; then
        echo "check_install: $name: the library needs crates of the command" >&2
        exit 1
    fi
    echo "$name: the library builds, and verifies"
}

# check_links FOLDER: each relative link of the Markdown files there must lead to a file, and to a heading.
check_links() {
    local page link file
    while IFS= read -r page; do
        while IFS= read -r link; do
            file=${link%%#*}
            file=$(dirname "$page")/${file:-$(basename "$page")}
            [[ -e $file && ($link != *#* || $'\n'$(anchors "$file")$'\n' == *$'\n'${link#*#}$'\n'*) ]] && continue
            echo "check_install: ${page#"$1"/}: the link to $link is dead in the package" >&2
            exit 1
        done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")
    done < <(find "$1" -name '*.md')
    echo "archive: no link is dead"
}

# anchors FILE: the names that GitHub gives to its headings.
anchors() {
    sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/; p}' "$1"
}

check path --path "$ROOT"

# A repository of one branch, since the checkout's HEAD may be detached or shallow.
git init --quiet --bare --initial-branch=main "$scratch/ecbv.git"
git -C "$scratch/ecbv.git" fetch --quiet --update-shallow "$ROOT" HEAD:main
check git --git "file://$scratch/ecbv.git" ecbv
check_library git "git = \"file://$scratch/ecbv.git\""

rm -f "$CARGO_TARGET_DIR"/package/ecbv-*.crate
cargo package --quiet --locked --allow-dirty --no-verify
mkdir "$scratch/unpacked"
tar -xzf "$CARGO_TARGET_DIR"/package/ecbv-*.crate -C "$scratch/unpacked" --strip-components=1
check archive --path "$scratch/unpacked"
test -f "$scratch/unpacked/examples/verify.rs"
check_links "$scratch/unpacked"
check_library archive "path = \"$scratch/unpacked\""
