package vt

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

var (
	texts = []string{
		"a", "bc", " ", "#q_", "hello, world", "0123456789 0123456789", "é", "─", "世", "界世界", "😀",
		"e\u0301", "\u0301", "❤\ufe0f", "1\ufe0f\u20e3", "👨\u200d👩\u200d👧", "👍🏽", "🇯🇵", "\xff", "\u0085",
	}
	controls = []string{
		"\r", "\n", "\r\n", "\r\n", "\b", "\t", "\x0e", "\x0f", "\x00", "\x18",
		"\x1b7", "\x1b8", "\x1bD", "\x1bE", "\x1bM", "\x1bH", "\x1b=", "\x1b>", "\x1b(0", "\x1b)0", "\x1b(B", "\x1b(A",
		"\x1b[s", "\x1b[u",
	}
	styles = []string{
		"", "0", "1", "2", "3", "4", "4:3", "4:0", "21", "5", "6", "7", "8", "9", "53", "22", "24", "27", "31", "97", "42", "104",
		"39", "49", "38;5;200", "48;5;1", "38;2;1;2;3", "48:2::4:5:6", "58:5:9", "58;2;7;8;9", "59",
	}
	settings = []string{
		"\x1b]8;;http://a\x1b\\", "\x1b]8;id=1;http://b\a", "\x1b]8;;\a", "\x1b]0;✳ one\a", "\x1b]2;two\x1b\\",
		"\x1b[22;0t", "\x1b[23;0t", "\x1b]4;1;#102030\a", "\x1b]11;rgb:1/2/3\a", "\x1b]104\a", "\x1b]111\a",
		"\x1b[>1u", "\x1b[>5u", "\x1b[<u", "\x1b[<9u", "\x1b[=2;2u", "\x1b[>4n", "\x1b[>4;2m", "\x1b[>4m", "\x1b[5 q", "\x1b[0 q",
		"\x1b[4h", "\x1b[4l", "\x1b[20h", "\x1b[20l", "\x1b[!p", "\x1bc", "\x1b#8", "\x1b[?5W", "\x1b[?2J",
		"\x1b[?1049h\x1b[>3u", "\x1b[?6h\x1b[2;4r", "\x1b[99Cx",
	}
	// oddities are queries, and sequences that are unknown, cut short or too long.
	oddities = []string{
		"\x1b[c", "\x1b[6n", "\x1b[?u", "\x1b[?2026$p", "\x1b]11;?\a", "\x1bP$qm\x1b\\", "\x1b_Gi=1\x1b\\", "\x1b]52;c;?\a",
		"\x1b[1", "\x1b]0;cut\x1b[m", "\x1b[2\nC", "\x1b[" + strings.Repeat("1;", maxSequence) + "m",
	}
	privateModes = []int{1, 5, 6, 6, 7, 7, 9, 12, 25, 47, 66, 1000, 1002, 1003, 1004, 1006, 1047, 1048, 1049, 1049, 2004, 2026, 2031}
)

func pick[T any](t *rapid.T, from []T) T { return rapid.SampledFrom(from).Draw(t, "") }

func between(t *rapid.T, low, high int) int { return rapid.IntRange(low, high).Draw(t, "") }

var token = rapid.Custom(func(t *rapid.T) string {
	switch between(t, 0, 11) {
	case 0, 1, 6, 11:
		return pick(t, texts)
	case 2, 7:
		return pick(t, controls)
	case 3:
		return "\x1b[" + pick(t, styles) + "m"
	case 4:
		return fmt.Sprintf("\x1b[%d%c", between(t, 0, 5), pick(t, []byte("JKLMPSTX@ABCDEFGIZbdg")))
	case 5:
		return fmt.Sprintf("\x1b[%d;%d%c", between(t, 0, 7), between(t, 0, 13), pick(t, []byte("HHr")))
	case 8:
		return fmt.Sprintf("\x1b[?%d%c", pick(t, privateModes), pick(t, []byte("hhl")))
	case 9:
		return pick(t, settings)
	}
	return pick(t, oddities)
})

// anyOutput is what a program might write, dense in what changes the state.
var anyOutput = rapid.Map(rapid.SliceOfN(rapid.SliceOf(token), 15, 40), func(bursts [][]string) string {
	return strings.Join(slices.Concat(bursts...), "")
})

// anySize is small, so that output keeps meeting the edges.
func anySize(t *rapid.T) (cols, rows int) {
	return rapid.IntRange(1, 12).Draw(t, "cols"), rapid.IntRange(1, 6).Draw(t, "rows")
}

func anyModel(t *rapid.T) *Model {
	cols, rows := anySize(t)
	return New(cols, rows, testScrollback)
}

// hostileOutput joins pieces of sequences in any order.
var hostileOutput = rapid.Map(rapid.SliceOfN(rapid.OneOf(
	rapid.SampledFrom([]string{"\x1b", "\x1b[", "\x1b[?", "\x1b[>", "\x1b]", "\x1bP", "\x1b_", "\x1b\\", "\a", ";", ";?", ":"}),
	rapid.SampledFrom(attacks),
	rapid.StringMatching(`\x1b\[[<=>?]?[0-9;:]{0,5}[ !"$'*]?[@-~]`),
	rapid.StringMatching(`\x1b\](0|4|7|8|9|10|52|99|104|133|777|1337);[0-9;?Acp\x05\x{9b}]{0,8}\x07`),
	rapid.Map(rapid.SliceOfN(rapid.Byte(), 1, 3), func(b []byte) string { return string(b) }),
	token,
), 10, 100), func(pieces []string) string { return strings.Join(pieces, "") })
