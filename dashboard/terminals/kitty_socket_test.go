package terminals

import "testing"

func TestBase85AgreesWithPython(t *testing.T) {
	const data, text = "\x00\x00\x00\x00\xff\xff\xff\xffmiao\x00\x00", "00000|NsC0ZE0a|000"
	if got := toBase85([]byte(data)); got != text {
		t.Errorf("encoded as %q", got)
	}
	if got := string(fromBase85(text)); got != data {
		t.Errorf("decoded as %q", got)
	}
}
