#!/usr/bin/env bash
# Checks that `keygen`, `sign` and `agree` have no branch and no address that depends on a secret.
#
# The release binary tells valgrind's memcheck that its secrets are undefined, so any such use is
# an error. A second binary, built with planted_leaks.patch, shows that the check can fail.
# Needs x86-64 with AVX2, BMI2 and PCLMULQDQ, valgrind and patch. Valgrind cannot run AVX-512.
set -euo pipefail
cd "$(dirname "$0")/.."

# B-m shares its field and ladder with K-m, and differs in the constant b.
readonly CURVES=(
    P-192 P-224 P-256 P-384 P-521 K-163 K-233 B-283 K-409 B-571 Ed25519
    brainpoolP256r1 brainpoolP384r1 brainpoolP512r1 secp256k1
)
readonly PLANTED_CURVES=(P-256 B-283 Ed25519)
readonly PLANTED_FEATURES=p256,nist-binary,ed25519
# `antipa` differs from `separate` in public work only, and ECMQV's `combined` covers all the rest.
readonly AGREEMENTS=(ecdh/separate ecmqv/combined)
# So many lines take the table and the lanes, and leave their last pack partly empty.
readonly LINE_COUNT=9
readonly TARGET=${CARGO_TARGET_DIR:-target}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
readonly LOG=$scratch/memcheck.log
seq "$LINE_COUNT" >"$scratch/lines"

fail() {
    echo "check_constant_time: $*" >&2
    exit 1
}

# memcheck BINARY MODE ARGUMENT...: runs ecbv with `portable` or `tuned` kernels, logging to $LOG.
memcheck() {
    local binary=$1 cpu=${2/tuned/}
    shift 2
    ECBV_CPU=$cpu valgrind --tool=memcheck --default-suppressions=no --leak-check=no \
        --error-limit=no --show-error-list=yes --log-file="$LOG" "$binary" "$@"
}

logged_errors() {
    sed -n 's/.*ERROR SUMMARY: \([0-9]*\) errors.*/\1/p' "$LOG" | tail -n 1 | grep . ||
        fail "memcheck gave no summary: $(cat "$LOG")"
}

# count_errors BINARY MODE CURVE COMMAND [FLAG...]: prints how many errors memcheck finds.
# `sign` and `lines` use the key of the last `keygen`, and take any further flags.
count_errors() {
    local binary=$1 mode=$2 curve=$3 command=$4 arguments
    shift 4
    case $command in
    keygen) arguments=(keygen --curve "$curve" --out "$scratch/key.pem" --force) ;;
    sign) arguments=(sign --key "$scratch/key.pem" --hint recid fixtures/keys/message.txt) ;;
    lines) arguments=(sign --key "$scratch/key.pem" --lines "$scratch/lines") ;;
    esac
    memcheck "$binary" "$mode" "${arguments[@]}" "$@" >"$scratch/output" ||
        fail "$command failed on $curve ($mode): $(cat "$LOG")"
    if [[ $command != keygen ]]; then
        "$binary" verify --quiet --key "$scratch/key.pem" "$scratch/output" ||
            fail "the signature on $curve ($mode) is not valid"
    fi
    logged_errors
}

require_kernels() {
    local binary=$1 kernels kernel
    kernels=$(memcheck "$binary" portable --version | sed -n 's/^kernels: //p')
    [[ $kernels == portable ]] || fail "the portable run uses kernels: $kernels"
    kernels=$(memcheck "$binary" tuned --version | sed -n 's/^kernels: //p')
    for kernel in adx pclmul avx2; do
        [[ " $kernels " == *" $kernel "* ]] || fail "the tuned run has no $kernel, only: $kernels"
    done
    echo "tuned kernels under valgrind: $kernels"
}

require_no_leak() {
    local binary=$1 mode=$2 curve=$3 command errors commands=(keygen sign)
    # Portable lanes are slow under valgrind, and the same code on every curve of a family.
    [[ $mode == portable && " ${PLANTED_CURVES[*]} " != *" $curve "* ]] || commands+=(lines)
    for command in "${commands[@]}"; do
        errors=$(count_errors "$binary" "$mode" "$curve" "$command")
        ((errors == 0)) || fail "$command leaks on $curve ($mode): $(cat "$LOG")"
    done
    echo "$curve, $mode: no leak in keygen or sign"
}

# Follows require_no_leak on the scheme's curve, for its key.
require_no_leak_in_scheme() {
    local binary=$1 mode=$2 scheme=$3 command errors
    for command in sign lines; do
        errors=$(count_errors "$binary" "$mode" "$scheme" "$command" --scheme "$scheme")
        ((errors == 0)) || fail "$command leaks in $scheme ($mode): $(cat "$LOG")"
    done
    echo "$scheme, $mode: no leak in sign"
}

# agree_errors BINARY MODE CURVE SCHEME METHOD: prints how many errors memcheck finds in an agreement
# with one certificate, which the peer confirms.
agree_errors() {
    local binary=$1 mode=$2 curve=$3 scheme=$4 method=$5 name tag
    for name in a b x y ca; do
        "$binary" keygen --curve "$curve" --out "$scratch/$name" --pub-out "$scratch/$name.pub" --force
    done
    "$binary" sign --key "$scratch/ca" --hint point <"$scratch/b.pub" >"$scratch/certs"
    local ours=(--scheme "$scheme" --key "$scratch/a" --peer "$scratch/b.pub")
    local theirs=(--scheme "$scheme" --key "$scratch/b" --peer "$scratch/a.pub")
    if [[ $scheme == ecmqv ]]; then
        ours+=(--ephemeral "$scratch/x" --peer-ephemeral "$scratch/y.pub")
        theirs+=(--ephemeral "$scratch/y" --peer-ephemeral "$scratch/x.pub")
    fi
    [[ $method != combined-naf ]] || ours+=(--unsafe)
    tag=$("$binary" agree "${theirs[@]}" | sed -n 's/^our_tag: //p')
    memcheck "$binary" "$mode" agree "${ours[@]}" --method "$method" --confirm "$tag" \
        --certs "$scratch/certs" --ca "$scratch/ca.pub" >"$scratch/output" 2>&1 ||
        fail "agree failed on $curve ($mode): $(cat "$scratch/output" "$LOG")"
    logged_errors
}

require_no_leak_in_agree() {
    local binary=$1 mode=$2 curve=$3 setting errors
    for setting in "${AGREEMENTS[@]}"; do
        errors=$(agree_errors "$binary" "$mode" "$curve" "${setting%/*}" "${setting#*/}")
        ((errors == 0)) || fail "agree $setting leaks on $curve ($mode): $(cat "$LOG")"
    done
    echo "$curve, $mode: no leak in agree"
}

# combined-naf follows the key's digits, which shows that the key is still marked inside `agree`.
require_leak_in_naf() {
    local errors
    errors=$(agree_errors "$1" tuned P-256 ecdh combined-naf)
    ((errors > 0)) || fail "the leak of combined-naf was missed"
    echo "P-256, tuned: the known leak of combined-naf found $errors times"
}

# How often the last run under memcheck met the planted leak of this name.
times_found() {
    awk -v name="$1" '/errors in context/ { count = $2 }
        / at 0x/ && index($0, name) { total += count }
        END { print total + 0 }' "$LOG"
}

require_leak() {
    local binary=$1 mode=$2 curve=$3 in_keygen in_sign place places=(table lanes field_inversion)
    count_errors "$binary" "$mode" "$curve" keygen >/dev/null
    in_keygen=$(times_found leak_in_one_product)
    ((in_keygen > 0)) || fail "the planted leak was missed in keygen on $curve ($mode)"
    # `sign` multiplies by the key, as `keygen` does, and then by the nonce. Both must show.
    count_errors "$binary" "$mode" "$curve" sign >/dev/null
    in_sign=$(times_found leak_in_one_product)
    ((2 * in_sign > 3 * in_keygen)) ||
        fail "the planted leak was missed in sign on $curve ($mode): $in_sign errors," \
            "against $in_keygen in keygen"

    count_errors "$binary" "$mode" "$curve" lines >/dev/null
    [[ $curve == Ed25519 ]] || places+=(scalar_inversion)
    for place in "${places[@]}"; do
        (($(times_found "leak_in_$place") > 0)) ||
            fail "the leak planted in the $place was missed on $curve ($mode)"
    done
    echo "$curve, $mode: planted leaks found in keygen, sign, ${places[*]}"
}

# Builds on a copy of the compiled dependencies, so that no leaky binary is left in $TARGET. Each
# leak is known by its name, so this build need not be optimized as far as the real one.
build_planted() {
    local copy=$1
    mkdir -p "$copy/target"
    cp -R --parents Cargo.toml Cargo.lock build.rs src scripts/adapters "$copy"
    cp -a "$TARGET/release" "$copy/target"
    rm "$copy/target/release/ecbv"
    patch --quiet --fuzz=0 --strip=1 --directory="$copy" <scripts/planted_leaks.patch
    cargo build --release --locked --no-default-features --features "cli,$PLANTED_FEATURES" \
        --config profile.release.package.ecbv.opt-level=1 \
        --manifest-path "$copy/Cargo.toml" --target-dir "$copy/target"
}

for tool in valgrind patch; do
    command -v "$tool" >/dev/null || fail "$tool is not installed"
done

cargo build --release --locked --target-dir "$TARGET"
require_kernels "$TARGET/release/ecbv"
for curve in "${CURVES[@]}"; do
    for mode in portable tuned; do
        require_no_leak "$TARGET/release/ecbv" "$mode" "$curve"
        case $curve in
        secp256k1) require_no_leak_in_scheme "$TARGET/release/ecbv" "$mode" bip340 ;;
        Ed25519) require_no_leak_in_scheme "$TARGET/release/ecbv" "$mode" ed25519ph ;;
        esac
        [[ $curve == Ed25519 ]] || require_no_leak_in_agree "$TARGET/release/ecbv" "$mode" "$curve"
    done
done
require_leak_in_naf "$TARGET/release/ecbv"

build_planted "$scratch/planted"
for curve in "${PLANTED_CURVES[@]}"; do
    for mode in portable tuned; do
        require_leak "$scratch/planted/target/release/ecbv" "$mode" "$curve"
    done
done
