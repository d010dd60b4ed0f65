// Seals and opens with crypto/hpke. peer.rs describes the requests.
package main

import (
	"bufio"
	"crypto/hpke"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const turn = 3 * time.Millisecond

var kems = map[string]hpke.KEM{
	"X-Wing":      hpke.MLKEM768X25519(),
	"ML-KEM-768":  hpke.MLKEM768(),
	"ML-KEM-1024": hpke.MLKEM1024(),
}

// The length of enc, which crypto/hpke does not tell.
var encLengths = map[string]int{"X-Wing": 1120, "ML-KEM-768": 1088, "ML-KEM-1024": 1568}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// hpke.Seal and hpke.Open take no aad, so a message that has some goes through a Sender or a Recipient.
func prepare(fields []string) func() []byte {
	action, scheme, info, aad := fields[0], fields[1], []byte(fields[4]), []byte(fields[5])
	kdf := must(hpke.NewKDF(uint16(must(strconv.Atoi(fields[2])))))
	aead := must(hpke.NewAEAD(uint16(must(strconv.Atoi(fields[3])))))
	rawKey, input := must(os.ReadFile("key")), must(os.ReadFile("input"))

	if action == "seal" {
		key := must(kems[scheme].NewPublicKey(rawKey))
		if len(aad) == 0 {
			return func() []byte { return must(hpke.Seal(key, kdf, aead, info, input)) }
		}
		return func() []byte {
			enc, sender, err := hpke.NewSender(key, kdf, aead, info)
			return append(enc, must(must(sender, err).Seal(aad, input))...)
		}
	}
	key := must(kems[scheme].NewPrivateKey(rawKey))
	if len(aad) == 0 {
		return func() []byte { return must(hpke.Open(key, kdf, aead, info, input)) }
	}
	enc, ciphertext := input[:encLengths[scheme]], input[encLengths[scheme]:]
	return func() []byte { return must(must(hpke.NewRecipient(enc, key, kdf, aead, info)).Open(aad, ciphertext)) }
}

func median(call func() []byte) time.Duration {
	var times []time.Duration
	for began := time.Now(); len(times) == 0 || time.Since(began) < turn; {
		start := time.Now()
		call()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[len(times)/2]
}

func main() {
	var call func() []byte
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		if requests.Text() == "time" {
			fmt.Println(median(call).Nanoseconds())
			continue
		}
		call = prepare(strings.Split(requests.Text(), ","))
		if err := os.WriteFile("output", call(), 0o600); err != nil {
			log.Fatal(err)
		}
		fmt.Println("done")
	}
}
