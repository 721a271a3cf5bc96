package tunnel

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

func request(sent string) (target, rest string, err error) {
	from := strings.NewReader(sent)
	target, _, err = ReadSOCKS(struct {
		io.Reader
		io.Writer
	}{from, io.Discard})
	return target, sent[len(sent)-from.Len():], err
}

var requests = map[string]string{
	"\x04\x01\x00\x50\x0a\x00\x00\x01me\x00":                                  "10.0.0.1:80",
	"\x04\x01\x00\x50\x00\x00\x00\x07\x00db\x00":                              "db:80",
	"\x05\x02\x02\x00\x05\x01\x00\x01\x0a\x00\x00\x01\x01\xbb":                "10.0.0.1:443",
	"\x05\x01\x00\x05\x01\x00\x03\x02db\x00\x50":                              "db:80",
	"\x05\x01\x00\x05\x01\x00\x04" + strings.Repeat("\x00", 15) + "\x01\x00P": "[::1]:80",
}

func TestSOCKS(t *testing.T) {
	for sent, want := range requests {
		if target, rest, err := request(sent + "data"); target != want || rest != "data" || err != nil {
			t.Errorf("%q: got %q, then %q, %v", sent, target, rest, err)
		}
		for end := range len(sent) {
			if target, _, err := request(sent[:end]); err == nil {
				t.Errorf("%q passed for %s", sent[:end], target)
			}
		}
	}
	for _, sent := range []string{"GET / HTTP/1.1\r\n", "\x05\x01\x02", "\x05\x01\x00\x05\x02\x00\x01aaaapp", "\x04\x01ppaaaa" + strings.Repeat("u", 999) + "\x00"} {
		if target, _, err := request(sent); err == nil {
			t.Errorf("%.20q passed for %s", sent, target)
		}
	}
}

func TestDamagedRequestReadsLittle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		sent := []byte{byte(4 + random.IntN(2))}
		for range 2000 {
			sent = append(sent, byte(random.IntN(1+random.IntN(6))))
		}
		if target, rest, err := request(string(sent)); len(rest) < 1400 || err == nil && !strings.Contains(target, ":") {
			t.Fatalf("%.30q gave %q, and left %d bytes", sent, target, len(rest))
		}
	}
}
