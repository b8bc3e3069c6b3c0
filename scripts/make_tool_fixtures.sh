#!/usr/bin/env bash
# Writes fixtures/tools/: keys and signatures in the forms that OpenSSL, ssh-keygen, Node, Java,
# minisign, signify, nostr-tools, eth-account and three DNSSEC signers give them.
# ecbv makes none. Each run draws new keys, for the folders that its
# arguments name, or else for all.
set -euo pipefail
SCRIPTS=$(realpath "$(dirname "$0")")
readonly SCRIPTS OUT=$SCRIPTS/../fixtures/tools MESSAGE=../message.txt PASSWORD=throwaway

with_openssl() {
    openssl ecparam -name secp384r1 -genkey -out key.params.pem
    local key=(-in key.params.pem)
    openssl ec "${key[@]}" -text -out key.text.pem
    openssl ec "${key[@]}" -no_public -outform DER -out key.sec1.der
    openssl ec "${key[@]}" -param_enc explicit -out key.explicit.pem
    openssl pkcs8 -topk8 -nocrypt -in key.explicit.pem -outform DER -out key.explicit.der
    openssl pkcs8 -topk8 -nocrypt "${key[@]}" -outform DER -out key.pkcs8.der

    openssl ec "${key[@]}" -pubout -out pub.pem
    openssl ec "${key[@]}" -pubout -conv_form compressed -outform DER -out pub.compressed.der
    openssl ec "${key[@]}" -pubout -param_enc explicit -outform DER -out pub.explicit.der
    openssl ec -pubin -in pub.pem -outform DER | tail -c 97 | od -An -v -tx1 >point.hex

    openssl req -x509 -newkey ed25519 -nodes -keyout ca.key -subj /CN=ca -out ca.pem
    openssl req -new -key key.params.pem -subj /CN=signer -out request.pem
    openssl x509 -req -in request.pem -CA ca.pem -CAkey ca.key -outform DER -out cert.v1.der
    openssl req -x509 -key key.params.pem -subj /CN=signer -text -out cert.text.pem
    openssl x509 -inform DER -in cert.v1.der | cat - ca.pem >chain.pem
    openssl pkeyutl -sign -rawin -inkey ca.key -in $MESSAGE -out ca.sig
    rm ca.key

    local sign=(-sign key.params.pem)
    openssl dgst -sha384 "${sign[@]}" -out sig.der $MESSAGE
    openssl dgst -sha384 "${sign[@]}" -hex -out sig.hex $MESSAGE
    openssl dgst -sha384 "${sign[@]}" -hex -c -out sig.colons.hex <$MESSAGE
    openssl dgst -sha384 "${sign[@]}" -hex -r -out sig.reversed.hex $MESSAGE
    openssl base64 -in sig.der -out sig.b64
    openssl dgst "${sign[@]}" -out sig.default-hash.der $MESSAGE

    openssl ec "${key[@]}" -aes128 -passout pass:$PASSWORD -out encrypted.sec1.pem
    openssl pkcs8 -topk8 "${key[@]}" -passout pass:$PASSWORD -outform DER -out encrypted.der
    openssl pkcs12 -export -inkey key.params.pem -in cert.text.pem -passout pass:$PASSWORD -out store.p12
    openssl ec "${key[@]}" -pubout -conv_form hybrid -out hybrid.pem
    openssl ecparam -name secp160r1 -genkey | openssl ec -pubout -out secp160r1.pem
    openssl ec -pubin -in secp160r1.pem -param_enc explicit -out secp160r1.explicit.pem
    openssl genpkey -algorithm ED448 | openssl pkey -pubout -out ed448.pem
    openssl genrsa 1024 | openssl pkey -pubout -out rsa.pem
}

with_ssh_keygen() {
    local bits
    for bits in 256 384 521; do
        ssh-keygen -q -t ecdsa -b $bits -N '' -C throwaway -f P-$bits
        ssh-keygen -e -m PKCS8 -f P-$bits.pub >P-$bits.pub.pem
    done
    ssh-keygen -q -t ed25519 -N '' -C throwaway -f Ed25519
    ssh-keygen -q -t ed25519 -N $PASSWORD -C throwaway -f encrypted
    ssh-keygen -q -t rsa -b 1024 -N '' -C throwaway -f rsa
    rm rsa encrypted.pub
    ssh-keygen -e -f P-256.pub | grep -v '^Comment:' >P-256.rfc4716

    # ssh-keygen signs a wrapper around the message's digest. The signature ends its file.
    ssh-keygen -Y sign -n file -f Ed25519 <$MESSAGE >wrapped.sig
    grep -v '^-----' wrapped.sig | openssl base64 -d | tail -c 64 >wrapper.sig
    printf 'SSHSIG\0\0\0\004file\0\0\0\0\0\0\0\006sha512\0\0\0\100' >wrapper
    openssl dgst -sha512 -binary $MESSAGE >>wrapper
}

with_node() {
    node "$SCRIPTS/fixtures/sign.mjs" $MESSAGE
}

with_java() {
    java "$SCRIPTS/fixtures/Sign.java" $MESSAGE
    local type
    for type in jks p12; do
        keytool -genkeypair -keyalg EC -groupname secp256r1 -dname CN=signer -keypass $PASSWORD \
            -keystore store.$type -storetype ${type/p12/pkcs12} -storepass $PASSWORD
    done
}

with_sshsig() {
    ssh-keygen -q -t ed25519 -N '' -C throwaway -f Ed25519
    ssh-keygen -q -t ecdsa -b 256 -N '' -C throwaway -f P-256
    ssh-keygen -q -t ecdsa -b 521 -N '' -C throwaway -f P-521
    ssh-keygen -q -t rsa -b 1024 -N '' -C throwaway -f rsa
    ssh-keygen -Y sign -n file -O hashalg=sha256 -f P-256 <$MESSAGE >P-256.sha256.sig
    local key
    for key in Ed25519 P-256 P-521 rsa; do
        ssh-keygen -Y sign -n file -f $key <$MESSAGE >$key.sig
        rm $key
    done
}

with_minisign() {
    minisign -G -W -p key.pub -s key
    minisign -S -s key -m $MESSAGE -t 'release 1' -x prehashed.minisig
    minisign -S -s key -m $MESSAGE -t 'release 1' -x legacy.minisig -l
    minisign -S -s key -m $MESSAGE -t $'caf\xe9 ' -x latin1.minisig
    rm key
}

with_signify() {
    signify-openbsd -G -n -p key.pub -s key.sec
    signify-openbsd -S -s key.sec -m $MESSAGE -x message.sig
    signify-openbsd -S -s key.sec -m $MESSAGE -x embedded.sig -e
    rm key.sec
}

# A certificate that strict readers refuse: it starts in 1950, and has a serial number of 24 bytes.
with_x509() {
    openssl ecparam -name prime256v1 -genkey -noout -out key.pem
    openssl dgst -sign key.pem -out message.sig $MESSAGE
    mkdir ca
    touch ca/index
    printf '7f%046d\n' 1 >ca/serial
    printf '%s\n' '[ca]' default_ca=ours '[ours]' database=ca/index serial=ca/serial \
        new_certs_dir=ca default_md=sha256 policy=any '[any]' commonName=supplied >ca/config
    openssl req -new -key key.pem -subj /CN=signer -out ca/request
    openssl ca -batch -notext -config ca/config -selfsign -keyfile key.pem -in ca/request \
        -startdate 500101000000Z -enddate 99991231235959Z -out odd.pem
    openssl genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out dh.pem
    rm -r ca key.pem
}

with_nostr() {
    npm install --silent --prefix . --no-save nostr-tools@2.26.1
    node "$SCRIPTS/fixtures/nostr.mjs"
    rm -r node_modules
}

with_ethereum() {
    local venv
    venv=$(mktemp -d)
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet eth-account==0.14.0 coincurve==21.0.0
    "$venv/bin/python" "$SCRIPTS/fixtures/ethereum.py"
    rm -r "$venv"
}

with_dnssec() {
    local unsigned=$OUT/../zones/unsigned.zone
    "$SCRIPTS/sign_zone.sh" ldns 13 nsec "$unsigned" ldns.key >ldns.zone
    "$SCRIPTS/sign_zone.sh" bind 15 opt-out "$unsigned" bind.key >bind.zone
    "$SCRIPTS/sign_zone.sh" knot 13 nsec3 "$unsigned" knot.key >knot.zone
    ZONEMD=1 "$SCRIPTS/sign_zone.sh" ldns 8,15 nsec "$unsigned" rsa.key >rsa.zone
    "$SCRIPTS/sign_zone.sh" ldns 13,16 nsec "$unsigned" ed448.key >ed448.zone
    "$SCRIPTS/sign_zone.sh" bind 15 nsec "$OUT/../zones/types.zone" >types.zone
    for digest in 1 2 4; do
        ldns-key2ds -n "-$digest" ldns.key
    done >ldns.ds
    date -u +%Y%m%d%H%M%S >signed-at.txt
}

(($#)) || set -- openssl ssh-keygen node java sshsig minisign signify x509 nostr ethereum dnssec
mkdir -p "$OUT"
printf 'Four tools signed this file,\nwhich has two lines.\n' >"$OUT/message.txt"
for tool; do
    declare -F "with_${tool/-/_}" >/dev/null || { echo "no such folder: $tool" >&2; exit 2; }
    rm -rf "${OUT:?}/$tool"
    mkdir "$OUT/$tool"
    (cd "$OUT/$tool" && "with_${tool/-/_}")
done
