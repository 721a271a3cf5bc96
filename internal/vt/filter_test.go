package vt

import (
	"fmt"
	"strings"
	"testing"
)

func TestFilterPasses(t *testing.T) {
	for _, output := range []string{
		"text 世界 👍🏽\a\b\t\r\n", "\x1b[1;4:3;38;2;1;2;3m\x1b[m", "\x1b[2;3H\x1b[K\x1b[2J\x1b[3J\x1b[1;5r\x1b[2S\x1b[3b",
		"\x1b7\x1b8\x1bM\x1b(0\x1b=", "\x1b[?1049h\x1b[?2004h\x1b[?25l\x1b[4h", "\x1b[>1u\x1b[<u\x1b[>4;2m\x1b[5 q",
		"\x1b]0;✳ title\a", "\x1b[22;0t\x1b[23;0t", "\x1b]8;id=1;https://example.com/?a;b\x1b\\", "\x1b]4;1;#102030\a\x1b]104;1\x1b\\",
		"\x1b]9;3 tests failed\a", "\x1b]9;4;1;50\a", "\x1b]777;notify;a;b\a", "\x1b]133;D;0\a",
		"\x1b]52;c;" + strings.Repeat("YWJj", 100_000) + "\a",
	} {
		equal(t, "filtered", string(NewFilter().Append(nil, []byte(output))), output)
	}
}

func TestFilterRewrites(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b[?1000;3;1006h":            "\x1b[?1000h\x1b[?1006h",
		"\x1b]10;red;?\a":               "\x1b]10;red\a",
		"\x1b]2;a\nb\u009cc\a":          "\x1b]2;abc\a",
		"\x1b]133;A;click_events=1\a":   "\x1b]133;A\a",
		"\x1b]8;;\x05\a":                "\x1b]8;;\a",
		"\x1b[38:5:65536m":              "\x1b[38:5:65535m",
		"\x1b[65535b":                   "\x1b[1000b",
		"\x9b6n":                        "\ufffd6n",
		"\x1b[<u\x1b[23;0t\x1b]104\a":   "", // these would take what is the user's
		"\x1b[=5u":                      "\x1b[>5u",
		"\x1b[>1u\x1b[<9u":              "\x1b[>1u\x1b[<u",
		"\x1b[?2004h\x1bc":              "\x1b[?2004h\x1b[?2004l\x1b[H\x1b[2J\x1b7",
		"\x1b[4h\x1b[!p":                "\x1b[4h\x1b7\x1b[4l",
		strings.Repeat("\x1b[>1u", 100): strings.Repeat("\x1b[>1u", maxKeyDepth),
	} {
		equal(t, fmt.Sprintf("%q", output), string(NewFilter().Append(nil, []byte(output))), want)
	}
}

func TestResetKeepsWhatIsTheUsers(t *testing.T) {
	w := newWindow(20, 5)
	w.Write([]byte("\x1b[>3u\x1b]2;mine\a\x1b[22;0t\x1b]4;2;red\a$ miao\r\n"))
	want := describeSettings(w.Model)
	w.show([]byte("agent\x1b[<9u\x1b[23;0t\x1b]104\a\x1b[=1u\x1b[22;0t" + everySetting + "\x1b]0;unfinished"))
	equal(t, "alternate screen", w.filter.AltScreen(), true)
	w.toBaseline()
	equalLines(t, "settings", describeSettings(w.Model), want)
	w.show([]byte("!"))
	equal(t, "picture", picture(w.Model), "$ miao|agent!||| @6,1")
	equal(t, "alternate screen", w.filter.AltScreen(), false)
}

func TestResetAfterPlainTextSendsNothing(t *testing.T) {
	f := NewFilter()
	f.Append(nil, []byte("text\r\n\x1b[1mbold\x1b[m"))
	equal(t, "reset", string(f.Reset(nil)), "")
}

func TestResetClearsTheProgressBar(t *testing.T) {
	f := NewFilter()
	f.Append(nil, []byte("\x1b]9;4;3\a"))
	equal(t, "reset", string(f.Reset(nil)), "\x1b]9;4;0\x1b\\")
}
