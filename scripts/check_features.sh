#!/usr/bin/env bash
# Checks that ecbv works with the feature `p256` alone, and that it names the feature of whatever is
# left out. `ed25519` and `secp256k1` must each compile alone too.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/unoptimized.sh

readonly ECBV=$CARGO_TARGET_DIR/debug/ecbv

# needs FEATURE ARGUMENT...: ecbv must stop with exit status 2, and name the feature.
needs() {
    local feature=$1 status=0 message
    shift
    message=$("$ECBV" "$@" 2>&1 >/dev/null) || status=$?
    if ((status != 2)) || [[ $message != *"cargo feature \`$feature\`"* ]]; then
        echo "check_features: ecbv $*: expected exit status 2 and $feature, not $status: $message" >&2
        exit 1
    fi
}

cargo build --quiet --locked --no-default-features --features cli,p256
"$ECBV" verify --quiet fixtures/one-signer.jsonl

for pair in P-384:nist-prime K-233:nist-binary brainpoolP256r1:brainpool secp256k1:secp256k1 \
    Ed25519:ed25519; do
    curve=${pair%:*} feature=${pair#*:}
    needs "$feature" gen --curve "$curve" --count 1
    needs "$feature" verify <<<"{\"curve\":\"$curve\",\"pub\":\"00\",\"msg\":\"\",\"sig\":\"00\"}"
    needs "$feature" verify --key "fixtures/keys/$curve.pub.pem" fixtures/one-signer.jsonl
    needs "$feature" sign --key "fixtures/keys/$curve.pem" fixtures/keys/message.txt
done
needs zone verify --zone fixtures/tools/dnssec/ldns.zone
needs other-schemes gen --scheme bls --count 1
needs other-schemes verify <<<'{"scheme":"rsa","pub":"00","msg":"","sig":"00"}'
needs other-schemes verify --key fixtures/tools/openssl/rsa.pem fixtures/one-signer.jsonl
echo "p256: verifies, and names the features that it lacks"

for feature in ed25519 secp256k1; do
    cargo check --quiet --locked --no-default-features --features "cli,$feature"
    echo "$feature: compiles"
done
