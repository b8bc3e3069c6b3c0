#!/usr/bin/env bash
# Fuzzes each parser for SECONDS, starting from the fixtures: fuzz.sh [SECONDS [TARGET...]]
# Needs `cargo install cargo-fuzz`, jq and a C++ compiler. The parsers have no `unsafe`, so they run
# with no sanitizer, and on stable Rust.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly SECONDS_EACH=${1:-120} CORPUS=fuzz/corpus
targets=("${@:2}")
((${#targets[@]} > 0)) || mapfile -t targets < <(cargo fuzz list)

mkdir -p $CORPUS/{batch,table,template,keys,key_table,signature,token,zone,nostr,flags,bench}
head -n 2 fixtures/mixed.jsonl | tee $CORPUS/batch/lines | jq . >$CORPUS/batch/pretty
jq --rawfile pem fixtures/one-signer.pub.pem --slurp '.[0].pub = $pem' $CORPUS/batch/lines >$CORPUS/batch/array
iconv -f UTF-8 -t UTF-16 $CORPUS/batch/array >$CORPUS/batch/utf16
jq -r '[.id, .pub, "two\nlines, \"quoted\"", .sig] | @csv' $CORPUS/batch/lines >$CORPUS/table/rows
jq -r '[.id, .pub, .curve] | @csv' $CORPUS/batch/lines >$CORPUS/key_table/rows
printf '%s\n' '{a}|{b:any}||{c:len} {c}\x00{d:sha256}' x '|y' z >$CORPUS/template/columns
printf '%s\n' '{a:base64:len} {a:base64}{/b:jcs:sha256}' aGk= '{"b":[1e2,null],"a":""}' >$CORPUS/template/steps
for file in fixtures/tools/*/*; do
    cp "$file" "$CORPUS/keys/${file//\//-}"
done
cp fixtures/tools/openssl/sig.* fixtures/keys/*.sig $CORPUS/signature
split -l 1 fixtures/tools/node/tokens.txt $CORPUS/token/
split -l 1 fixtures/tools/nostr/events.jsonl $CORPUS/nostr/
cp fixtures/zones/* fixtures/tools/dnssec/{ldns,bind,knot}.zone $CORPUS/zone
for value in nistp256 1.3.132.0.34 SHA256withECDSA sparse-tau:w=10:m=211:t=8 2..10 1.5% \
    seminumeric:l=96:recode=wnaf:w=4:draw=digits; do
    printf %s "$value" >"$CORPUS/flags/$value"
done
cat >$CORPUS/bench/rows <<'JSON'
{"format":1,"host":{"cpu":"any","kernels":["adx"]},"results":[{"name":"P-256/sp/none/n=2","count":2,
"baseline":"single","speedup":{"median":2,"low":1,"high":3},"ns_per_signature":{"median":2,"low":1,"high":3},
"ops":{"mul":9,"square":9,"invert":1,"sqrt":0,"point_add":5,"point_double":5}}]}
JSON
jq '.results[0].name as $row | .tables = [{title: "T", note: "N", heads: ["n"], cells:
    [{line: ["2"], column: "sp", result: $row, quantity: "speedup", versus: $row, paper: 1.5}]}]' \
    $CORPUS/bench/rows >$CORPUS/bench/tables

for target in "${targets[@]}"; do
    cargo fuzz run --sanitizer none --codegen-units 16 "$target" -- \
        -max_total_time="$SECONDS_EACH" -timeout=5 -verbosity=0 -print_final_stats=1
done
