// curve25519-voi's batch verifier under the ZIP 215 rules: exits with 0 if every record of the file
// is valid, with 1 if one is not, and with 2 on trouble.
package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"log"
	"os"

	"github.com/oasisprotocol/curve25519-voi/primitives/ed25519"
)

const batchSize = 1024

type hexBytes []byte

func (b *hexBytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, text)
	return err
}

type record struct {
	Pub, Msg, Sig hexBytes
}

func check(err error) {
	if err != nil {
		log.Print(err)
		os.Exit(2)
	}
}

func main() {
	file, err := os.Open(os.Args[1])
	check(err)
	options := &ed25519.Options{Verify: ed25519.VerifyOptionsZIP_215}
	batch := ed25519.NewBatchVerifierWithCapacity(batchSize)
	queued := 0
	flush := func() {
		if queued > 0 && !batch.VerifyBatchOnly(rand.Reader) {
			os.Exit(1)
		}
		batch.Reset()
		queued = 0
	}

	// A key that repeats is expanded once.
	var lastKey []byte
	var expanded *ed25519.ExpandedPublicKey
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		var r record
		check(json.Unmarshal(lines.Bytes(), &r))
		if !bytes.Equal(r.Pub, lastKey) {
			lastKey, expanded = r.Pub, nil
		} else if expanded == nil {
			expanded, _ = ed25519.NewExpandedPublicKey(ed25519.PublicKey(r.Pub))
		}
		if expanded != nil {
			batch.AddExpandedWithOptions(expanded, r.Msg, r.Sig, options)
		} else {
			batch.AddWithOptions(ed25519.PublicKey(r.Pub), r.Msg, r.Sig, options)
		}
		if queued++; queued == batchSize {
			flush()
		}
	}
	check(lines.Err())
	flush()
}
