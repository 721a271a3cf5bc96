package vt

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A drawing is what output leaves on a 6x3 screen: the rows, then the cursor's
// column and row. History comes before the rows, ended by "^".
type drawing struct{ name, output, want string }

func picture(m *Model) string {
	text := fmt.Sprintf("%s @%d,%d", screenText(m), m.cursor.x, m.cursor.y)
	if m.Oldest() < m.Top() {
		return historyText(m) + "^" + text
	}
	return text
}

// checkDrawings also writes each output byte by byte, and restores the result.
func checkDrawings(t *testing.T, drawings []drawing) {
	for _, d := range drawings {
		t.Run(d.name, func(t *testing.T) {
			m, split := play(6, 3, d.output), New(6, 3, testScrollback)
			equal(t, "picture", picture(m), d.want)
			for b := range slices.Chunk([]byte(d.output), 1) {
				split.Write(b)
			}
			equalModels(t, split, m)
			equalModels(t, restored(m).Model, m)
		})
	}
}

func TestText(t *testing.T) {
	const family = "👨\u200d👩\u200d👧"
	checkDrawings(t, []drawing{
		{"full row", "abcdef", "abcdef|| @5,0"},
		{"full row and newline", "abcdef\r\ng", "abcdef|g| @1,1"},
		{"wrap", "abcdefg", "abcdef|g| @1,1"},
		{"style keeps a pending wrap", "abcdef\x1b[1mg", "abcdef|g| @1,1"},
		{"no autowrap", "\x1b[?7labcdefgh", "abcdeh|| @5,0"},
		{"wide", "a世b", "a世b|| @4,0"},
		{"wide at the margin", "abcde世", "abcde|世| @2,1"},
		{"wide at the margin without autowrap", "\x1b[?7labcde世", "abcd世|| @5,0"},
		{"left half overwritten", "世界\rx", "x 界|| @1,0"},
		{"right half overwritten", "世界\x1b[2Gx", " x界|| @2,0"},
		{"combining mark", "e\u0301x", "e\u0301x|| @2,0"},
		{"combining mark at the margin", "abcdee\u0301", "abcdee\u0301|| @5,0"},
		{"combining mark with no base", "\u0301", "|| @0,0"},
		{"joined emoji", family + "x", family + "x|| @3,0"},
		{"joined emoji at the margin", "abcd" + family + "x", "abcd" + family + "|x| @1,1"},
		{"skin tone", "👍🏽x", "👍🏽x|| @3,0"},
		{"two flags", "🇯🇵🇫🇷", "🇯🇵🇫🇷|| @4,0"},
		{"emoji selector widens", "❤\ufe0fx", "❤\ufe0fx|| @3,0"},
		{"emoji selector wraps", "abcde❤\ufe0f", "abcde|❤\ufe0f| @2,1"},
		{"emoji selector on a letter", "a\ufe0fx", "a\ufe0fx|| @2,0"},
		{"keycap", "1\ufe0f\u20e3", "1\ufe0f\u20e3|| @2,0"},
		{"jamo", "\u1112\u1161\u11abx", "\u1112\u1161\u11abx|| @3,0"},
		{"Arabic letters stay apart", "\u0644\u0627", "\u0644\u0627|| @2,0"},
		{"invalid UTF-8", "a\xffb\xe4\xb8c", "a\ufffdb\ufffd\ufffdc|| @5,0"},
		{"C1 controls", "a\u009b2Jb", "a2Jb|| @4,0"},
		{"0x9C in a title", "\x1b]0;✳ Claude\ax", "x|| @1,0"},
		{"line drawing", "\x1b(0lqk\x1b(Bq", "┌─┐q|| @4,0"},
		{"shifted", "\x1b)0x\x0ex\x0fx", "x│x|| @3,0"},
		{"british", "\x1b(A#", "£|| @1,0"},
		{"repeat", "a\x1b[6b", "aaaaaa|a| @1,1"},
		{"repeat wide", "世\x1b[b", "世世|| @4,0"},
		{"insert mode", "abcde\r\x1b[4hx世", "x世abc|| @3,0"},
		{"newline mode", "\x1b[20ha\nb", "a|b| @1,1"},
	})
}

func TestCursor(t *testing.T) {
	checkDrawings(t, []drawing{
		{"position", "\x1b[2;3H", "|| @2,1"},
		{"clamped", "\x1b[99999999999;99H", "|| @5,2"},
		{"relative", "\x1b[2B\x1b[4C\x1b[A\x1b[2D\b", "|| @1,1"},
		{"by row and column", "\x1b[3d\x1b[4Ga\x1b[Fb\x1b[Ec", "|b|c  a @1,2"},
		{"control inside a sequence", "\x1b[2\nC", "|| @2,1"},
		{"cancelled sequence", "\x1b[2\x18C", "C|| @1,0"},
		{"tab stops at the margin", "a\tb", "a    b|| @5,0"},
		{"own tab stops", "\x1b[3G\x1bH\x1b[5G\x1bH\r\ta\tb\x1b[2Zc", "  c b|| @3,0"},
		{"cleared tab stop", "\x1b[3G\x1bH\x1b[g\r\t", "|| @5,0"},
		{"saved with its charset", "\x1b(0a\x1b7\x1b(B\x1b[3Hq\x1b8q", "▒─||q @2,0"},
		{"saved with its pending wrap", "abcdef\x1b[s\x1b[H\x1b[ug", "abcdef|g| @1,1"},
		{"never saved", "\x1b[2;2H\x1b8", "|| @0,0"},
		{"keyboard flags do not restore it", "\x1b7ab\x1b[>1u\x1b[<u", "ab|| @2,0"},
		{"origin", "\x1b[2;3r\x1b[?6ha\x1b[9;2Hb\x1b[9A", "|a| b @2,1"},
		{"stops at a margin", "\x1b[1;2r\x1b[9B", "|| @0,1"},
		{"soft reset", "ab\x1b[4h\x1b(0\x1b[!p\rq", "qb|| @1,0"},
		{"soft reset in origin mode", "\x1b[2;3r\x1b[?6ha\x1b[!p", "|a| @0,0"},
	})
}

func TestEditing(t *testing.T) {
	const full = "abcd\r\nefgh\r\nijkl\x1b[2;2H"
	checkDrawings(t, []drawing{
		{"erase right", full + "\x1b[K", "abcd|e|ijkl @1,1"},
		{"erase left", full + "\x1b[1K", "abcd|  gh|ijkl @1,1"},
		{"erase row", full + "\x1b[2K", "abcd||ijkl @1,1"},
		{"erase below", full + "\x1b[J", "abcd|e| @1,1"},
		{"erase above", full + "\x1b[1J", "|  gh|ijkl @1,1"},
		{"erase all", full + "\x1b[2J", "|| @1,1"},
		{"erase characters", full + "\x1b[2X", "abcd|e  h|ijkl @1,1"},
		{"erase after a full row", "abcdef\x1b[K", "abcdef|| @5,0"},
		{"erase half a wide character", "世界\x1b[4G\x1b[K", "世|| @3,0"},
		{"insert characters", full + "\x1b[3@", "abcd|e   fg|ijkl @1,1"},
		{"insert pushes half a wide character out", "abcd世\r\x1b[@", " abcd|| @0,0"},
		{"delete characters", full + "\x1b[2P", "abcd|eh|ijkl @1,1"},
		{"delete half a wide character", "世ab\r\x1b[P", " ab|| @0,0"},
		{"insert rows", full + "\x1b[L", "abcd||efgh @0,1"},
		{"delete rows", full + "\x1b[M", "abcd|ijkl| @0,1"},
		{"delete outside the region", full + "\x1b[2;3r\x1b[M", "abcd|efgh|ijkl @0,0"},
		{"alignment", "\x1b#8", "EEEEEE|EEEEEE|EEEEEE @0,0"},
		{"full reset", "0\r\n" + full + "\x1b[?1049h\x1bc", "0^|| @0,0"},
	})
}

func TestScrolling(t *testing.T) {
	const full = "a\r\nb\r\nc"
	checkDrawings(t, []drawing{
		{"newline", full + "\r\nd", "a^b|c|d @1,2"},
		{"up", full + "\x1b[2S", "a|b^c|| @1,2"},
		{"down", full + "\x1b[T", "|a|b @1,2"},
		{"reverse index", full + "\x1b[H\x1bM", "|a|b @0,0"},
		{"a region at the top feeds history", full + "\x1b[1;2r\x1b[2H\nd\r\ne", "a|b^d|e|c @1,1"},
		{"a lower region does not", full + "\x1b[2;3r\x1b[3H\nd", "a|c|d @1,2"},
		{"below the region", full + "\x1b[1;2r\x1b[3H\n", "a|b|c @0,2"},
		{"region taller than the screen", full + "\x1b[1;40r\x1bM", "|a|b @0,0"},
		{"upside-down region", full + "\x1b[3;2r\n", "a^b|c| @1,2"},
		{"history erased", full + "\r\nd\x1b[3J\r\ne", "b^c|d|e @1,2"},
		{"wide characters wrap into history", "abcde世界世界世界世界", "abcde^世界世|界世界|世界 @4,2"},
	})
}

func TestScreens(t *testing.T) {
	checkDrawings(t, []drawing{
		{"alternate starts empty", "ab\x1b[?1049hc", "  c|| @3,0"},
		{"alternate has no history", "\x1b[?1049h1\r\n2\r\n3\r\n4", "2|3|4 @1,2"},
		{"back with the cursor", "ab\x1b[?1049h\x1b[3Hc\x1b[?1049l", "ab|| @2,0"},
		{"back without it", "ab\x1b[?1047h\x1b[3Hc\x1b[?1047l", "ab|| @1,2"},
		{"a saved cursor each", "ab\x1b[?1049h\x1b[2;5H\x1b7\x1b[?1049l", "ab|| @2,0"},
		{"entered twice", "ab\x1b[?1049h\x1b[3H\x1b[?1049h\x1b[?1049l", "ab|| @2,0"},
		{"keyboard flags left on the alternate", "ab\x1b[?1049h\x1b[>1u\x1b[?1049l", "ab|| @2,0"},
		{"entered again", "\x1b[?1049hx\x1b[?1049l\x1b[?1049h", "|| @0,0"},
	})
}

func TestStyles(t *testing.T) {
	const link = "\x1b]8;id=1;http://a\x1b\\"
	for output, want := range map[string]string{
		"\x1b[1;2;3;4;5;7;8;9;53mx":                              "\x1b[1;2;3;5;7;8;9;53;4mx\x1b[0m",
		"\x1b[1;2;3;4;5;7;8;9;53m\x1b[22;23;24;25;27;28;29;55mx": "x",
		"\x1b[31;102mx\x1b[39my\x1b[mz":                          "\x1b[31;102mx\x1b[39my\x1b[0mz",
		"\x1b[38;5;1;48:5:200mx":                                 "\x1b[38;5;1;48;5;200mx\x1b[0m",
		"\x1b[38;2;1;2;3;1mx":                                    "\x1b[1;38;2;1;2;3mx\x1b[0m",
		"\x1b[38:2:1:2:3;48:2::0:0:0mx":                          "\x1b[38;2;1;2;3;48;2;0;0;0mx\x1b[0m",
		"\x1b[4:3;58;2;1;2;3mx\x1b[59;21my":                      "\x1b[4:3m\x1b[58:2::1:2:3mx\x1b[0;4:2my\x1b[0m",
		"\x1b[38;5;256;3mx":                                      "\x1b[3mx\x1b[0m",
		"\x1b[38;2;1mx":                                          "x",
		"\x1b[>4;2mx":                                            "x",
		"a\x1b[1;44m\x1b[K":                                      "a\x1b[44m     \x1b[0m",
		link + "x\x1b[my\x1b]8;;\az":                             link + "xy" + closeLink + "z",
		"\x1b]8;;http://\x01\ax":                                 "x",
	} {
		m := play(6, 1, output)
		equal(t, fmt.Sprintf("%q on the screen", output), m.Lines(true)[0], want)
		m.Write([]byte("\n"))
		equal(t, fmt.Sprintf("%q in history", output), m.History(1, true)[0], want)
	}
}

func TestSafeLine(t *testing.T) {
	equal(t, "line", SafeLine("a\x1b[31m世\x1b]52;c;?\a\x1b[2J\r\u009bb\x1b[1"), "a\x1b[31m世b\x1b[0m")
}

func TestTitle(t *testing.T) {
	for output, want := range map[string]string{
		"\x1b]0;✳ Claude Code\a":                     "✳ Claude Code",
		"\x1b]2;a\nb\u009bc\xff\x1b\\":               "abc",
		"\x1b]2;a\a\x1b]1;icon\a":                    "a",
		"\x1b]2;a\a\x1b[22;0t\x1b]2;b\a\x1b[23;0t":   "a",
		"\x1b]2;" + strings.Repeat("世", 1000) + "\a": strings.Repeat("世", maxTitle/3),
	} {
		equal(t, "title", play(6, 3, output).Title(), want)
	}
}

func TestWriteReturnsWholeTokens(t *testing.T) {
	m := New(6, 3, 0)
	for _, step := range [][2]string{
		{"a\x1b[3", "a"}, {"1mb\xe4", "\x1b[31mb"}, {"\xb8", ""}, {"\x96\x1b]0;t\x1b", "世"}, {"\\", "\x1b]0;t\x1b\\"},
		{"\x1b[1\x1b[" + strings.Repeat("1", maxSequence), "\x1b[1\x18"}, {"1mc", "c"},
	} {
		equal(t, fmt.Sprintf("after %q", step[0]), string(m.Write([]byte(step[0]))), step[1])
	}
}

func TestReports(t *testing.T) {
	m := New(6, 3, 0)
	var got []string
	m.OnReport(func(osc int, payload string) { got = append(got, fmt.Sprint(osc, " ", payload)) })
	m.Write([]byte("\x1b]7501;?\a\x1b]7501;state=working\x1b\\\x1b]7501;state=done\a"))
	m.Write([]byte("\x1b]7501;" + strings.Repeat("x", maxReport+1) + "\a"))
	m.Write([]byte("\x1b]2;title\a\x1b]0;title\a\x1b]9;4;3\a\x1b]777;notify;a;b\a"))
	equalLines(t, "reports", got, []string{"7501 state=working", "7501 state=done", "0 title", "9 4;3", "777 notify;a;b"})
}

func TestAPanicCostsOnlyTheScreens(t *testing.T) {
	for name, use := range map[string]func(*Model){
		"Write":   func(m *Model) { m.Write([]byte("\u0301")) },
		"Resize":  func(m *Model) { m.Resize(4, 1) },
		"Restore": func(m *Model) { equal(t, "paste", restored(m).BracketedPaste(), true) },
		"Lines":   func(m *Model) { equal(t, "screen", screenText(m), "||") },
		"Crop":    func(m *Model) { equal(t, "updates", len(NewCrop(4, 4, m.Top()).Update(m)), 1) },
	} {
		m := play(6, 3, "\x1b[?2004h\x1b[>1uold\r\n\n\ne\u0301\x1b[He\u0301\x1b[3;2H")
		m.clusters = table{} // the cells now name a cluster that is not there
		use(m)
		equal(t, name+": panics", m.Panics(), 1)
		m.Write([]byte("new\x1b[?u\x1b[?2004$p"))
		equal(t, name+": screen", m.Lines(false)[0], "new")
		equal(t, name+": history", historyText(m), "old")
		equal(t, name+": modes", string(m.TakeReplies()), "\x1b[?1u\x1b[?2004;1$y")
	}
}
