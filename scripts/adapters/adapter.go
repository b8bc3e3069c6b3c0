// An adapter for `ecbv audit`, on Go's standard library. Put your library in isValid.
//
//	go build adapter.go
//	ecbv audit --curve P-256 --persistent --verdicts -- ./adapter
package main

import (
	"bufio"
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
)

// Bytes that are no key or no signature give false.
func isValid(curve string, key, message, signature []byte) bool {
	switch curve {
	case "Ed25519":
		return len(key) == ed25519.PublicKeySize && ed25519.Verify(key, message, signature)
	case "P-256":
		x, y := elliptic.Unmarshal(elliptic.P256(), key)
		digest := sha256.Sum256(message)
		public := ecdsa.PublicKey{Curve: elliptic.P256(), X: x, Y: y}
		return x != nil && ecdsa.VerifyASN1(&public, digest[:], signature)
	}
	panic("no such curve: " + curve)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	unhex := func(digits string) []byte { return must(hex.DecodeString(digits)) }
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		batch := json.NewDecoder(bytes.NewReader(must(os.ReadFile(paths.Text()))))
		status, invalid := 0, ""
		for index := 0; batch.More(); index++ {
			var record struct{ Curve, Pub, Msg, Sig string }
			if err := batch.Decode(&record); err != nil {
				panic(err)
			}
			if !isValid(record.Curve, unhex(record.Pub), unhex(record.Msg), unhex(record.Sig)) {
				status, invalid = 1, fmt.Sprintf("%s %d", invalid, index)
			}
		}
		fmt.Printf("%d%s\n", status, invalid)
	}
}
