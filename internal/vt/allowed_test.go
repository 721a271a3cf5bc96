package vt

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// allowed matches one item of the filter's list. It is written apart from the
// parser, so that the two share no fault.
var allowed = func() *regexp.Regexp {
	const text = `[^\x00-\x1f\x7f-\x{9f}]`
	csi := []string{
		`[0-9;]*[@A-ILMPSXZ\x60adefr]`, `[0-9;:]*m`, `[0-9]*T`, `[0-9]{1,4}b`, `[su]`,
		`0*[1-3]?(;[0-9;]*)?J`, `0*[12]?(;[0-9;]*)?K`, `0*3?(;[0-9;]*)?g`, `\?5W`,
		`(4|20)[hl]`, `\?(1|5|6|7|9|12|25|47|100[02-7]|101[56]|104[79]|2004|202[67]|2031)[hl]`,
		`>[0-9]{1,2}u`, `<[2-6]?u`, `>4(;[1-3])?m`, `[0-6] q`, `2[23];0t`,
	}
	osc := []string{
		`[012];` + text + `*`, `(4;[0-9]{1,3}|1[012]);[0-9A-Za-z#:/. ]+`, `104;[0-9]{1,3}`, `11[012]`,
		`8;` + text + `*;` + text + `*`, `52;[cpqs0-7]*;[0-9A-Za-z+/=]*`, `133;([ABCD]|D;[0-9]+)`, `777;notify;` + text + `*`,
		`9;0*4;[0-9;]+`, `9;(;` + text + `*|[0-9]*[^0-9;\x00-\x1f\x7f-\x{9f}]` + text + `*)?`,
	}
	return regexp.MustCompile(`^(?:` + text + `+|[\x07-\x0f]|\x1b(?:[78DEHM=>]|[()][0AB]|#8` +
		`|\[(?:` + strings.Join(csi, "|") + `)|\](?:` + strings.Join(osc, "|") + `)(?:\x07|\x1b\\)))`)
}()

// firstForbidden returns out from its first item that is not on the list.
func firstForbidden(out []byte) []byte {
	if !utf8.Valid(out) {
		return out
	}
	for len(out) > 0 {
		item := allowed.Find(out[:itemBound(out)])
		if item == nil {
			break
		}
		out = out[len(item):]
	}
	return out
}

// itemBound keeps the matcher from preparing for all the rest of the output.
func itemBound(out []byte) int {
	for i := 1; i+1 < len(out); i++ {
		if out[i] == esc && out[i+1] != '\\' {
			return i
		}
	}
	return len(out)
}

func checkAllowed(t failer, out []byte) {
	t.Helper()
	if rest := firstForbidden(out); len(rest) > 0 {
		t.Fatalf("the filter passed %.80q", rest)
	}
}

// attacks make a terminal reply, type, or act outside its window.
var attacks = []string{
	"\x05", "\x1bZ", "\x1b[c", "\x1b[>c", "\x1b[=c", "\x1b[>q", "\x1b[5n", "\x1b[6n", "\x1b[?996n", "\x1b[?u", "\x1b[?4m", "\x1b[x",
	"\x1b[?2026$p", "\x1b[14t", "\x1b[21t", "\x1b[8;1;1t", "\x1b[2t", "\x1b[5i", "\x1b[?1;1S", "\x1b[1;1;1;1;1T", "\x1b[1;1;1;1;1;1*y",
	"\x1b[?3h", "\x1b[?2l", "\x1b[?69h", "\x1b[?1001h", "\x1b[?2048h", "\x1b[?5522h", "\x1b[2h", "\x1b[12l", "\x1b[1;2s", "\x1b[?1049r",
	"\x1b%@", "\x1b G", "\x1b#3", "\u009b", "\u009d", "\u0090",
	"\x1b]4;1;?\a", "\x1b]10;?\a", "\x1b]11;?;?\x1b\\", "\x1b]52;c;?\a", "\x1b]52;c;YQ==;?\a", "\x1b]50;?\a",
	"\x1b]7;file://host/etc\a", "\x1b]9;7;\"calc\"\a", "\x1b]9;\x019;/tmp\a", "\x1b]99;;hi\a", "\x1b]777;preexec\a",
	"\x1b]1337;File=:YQ==\a", "\x1b]5113;ac=send\a", "\x1b]5522;type=read\a", "\x1b]7501;state=done\a", "\x1b]133;L\a",
	"\x1bP@kitty-cmd{\"cmd\":\"ls\"}\x1b\\", "\x1bPtmux;\x1b\x1b]52;c;?\a\x1b\\", "\x1bP1000p\x1b\\", "\x1bP$qm\x1b\\", "\x1bP+q544e\x1b\\",
	"\x1b_Ga=q,t=f;L2V0Yw==\x1b\\", "\x1b^pm\x1b\\", "\x1bXsos\x1b\\",
}

func TestFilterDropsAttacks(t *testing.T) {
	for _, attack := range attacks {
		if len(firstForbidden([]byte(attack))) == 0 {
			t.Errorf("the checker allows %q", attack)
		}
		if got := string(NewFilter().Append(nil, []byte("<"+attack+">"))); got != "<>" {
			t.Errorf("%q passed as %q", attack, got)
		}
	}
}
