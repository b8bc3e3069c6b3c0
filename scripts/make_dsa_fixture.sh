#!/usr/bin/env bash
# Writes fixtures/dsa.jsonl: signatures by OpenSSL, under a new key in ecbv's built-in group.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly SOURCE=src/engine/other_schemes/arithmetic/dsa/group.rs
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

constant() {
    sed -n "/^pub const $1:/,/;/p" "$SOURCE" | grep -Eo '[0-9a-f]{64}' | tr -d '\n'
}

{
    printf 'asn1=SEQUENCE:group\n[group]\n'
    for name in P Q G; do echo "$name=INTEGER:0x$(constant $name)"; done
} >"$scratch/group.conf"
openssl asn1parse -genconf "$scratch/group.conf" -noout -out "$scratch/group.der"
{
    echo '-----BEGIN DSA PARAMETERS-----'
    openssl base64 -in "$scratch/group.der"
    echo '-----END DSA PARAMETERS-----'
} >"$scratch/group.pem"
openssl genpkey -paramfile "$scratch/group.pem" -out "$scratch/key.pem"

hex() { od -An -v -tx1 | tr -d ' \n'; }
# y, in exactly 256 bytes.
key=$(openssl pkey -in "$scratch/key.pem" -text_pub -noout | sed -n '/^pub:/,/^P:/p' | grep '^ ' | tr -d ' :\n')
key=$(printf '%0512d%s' 0 "$key" | tail -c 512)
for bits in 224 256 512; do
    signature=$(printf hello | openssl dgst "-sha$bits" -sign "$scratch/key.pem" | hex)
    printf '{"scheme":"dsa","hash":"SHA-%s","pub":"%s","text":"hello","sig":"%s"}\n' \
        "$bits" "$key" "$signature"
done >fixtures/dsa.jsonl
