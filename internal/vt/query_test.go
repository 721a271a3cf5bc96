package vt

import (
	"fmt"
	"strings"
	"testing"
)

func checkReplies(t *testing.T, profile Profile, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		m := New(80, 24, 0)
		m.SetProfile(profile)
		m.Write([]byte(c[0]))
		equal(t, fmt.Sprintf("the answer to %q", c[0]), string(m.TakeReplies()), c[1])
		equal(t, "a second answer", string(m.TakeReplies()), "")
	}
}

func TestQueries(t *testing.T) {
	checkReplies(t, Profile{}, [][2]string{
		{"\x1b[c", "\x1b[?62;22c"},
		{"\x1b[>c", "\x1b[>1;10;0c"},
		{"\x1b[>0q", "\x1bP>|miao\x1b\\"},
		{"\x1b[5nab\x1b[6n\n\x1b[?6n", "\x1b[0n\x1b[1;3R\x1b[?2;3R"},
		{"\x1b[5;9r\x1b[?6h\n\x1b[6n", "\x1b[2;1R"},
		{"\x1b[80Gx\x1b[6n", "\x1b[1;80R"},
		{"\x1b[14t\x1b[16t\x1b[18t", "\x1b[4;384;640t\x1b[6;16;8t\x1b[8;24;80t"},
		{"\x1b]10;?;?\a", "\x1b]10;rgb:ffff/ffff/ffff\a\x1b]11;rgb:0000/0000/0000\a"},
		{"\x1b]4;1;?;196;?;232;?\x1b\\", "\x1b]4;1;rgb:cdcd/0000/0000\x1b\\\x1b]4;196;rgb:ffff/0000/0000\x1b\\\x1b]4;232;rgb:0808/0808/0808\x1b\\"},
		{"\x1b]11;#fafbfc\a\x1b]11;?\a\x1b[?996n\x1b]111\a\x1b[?996n", "\x1b]11;rgb:fafa/fbfb/fcfc\a\x1b[?997;2n\x1b[?997;1n"},
		{"\x1b]7501;?\a", "\x1b]7501;?\x1b\\"},
		{"\x1b[1;4:3;38;2;1;2;3m\x1bP$qm\x1b\\", "\x1bP1$r0;1;4:3;38;2;1;2;3m\x1b\\"},
		{"\x1b[2;5r\x1bP$qr\x1b\\", "\x1bP1$r2;5r\x1b\\"},
		{"\x1b[5 q\x1bP$q q\x1b\\", "\x1bP1$r5 q\x1b\\"},
		{"\x1bP$qrm -rf\r\x1b\\", "\x1bP0$r\x1b\\"},
		{"\x1bP+q544e\x1b\\\x1bP+qls\r\x1b\\", "\x1bP0+r544e\x1b\\\x1bP0+r\x1b\\"},
		{"\x1b_Gi=1,a=q;AAAA\x1b\\\x1b[?2;1S\x1b]52;c;?\a\x1b]2;t\a\x1b[21t\x05", ""},
	})
}

func TestQueriesAboutTheUsersTerminal(t *testing.T) {
	colors := map[string]string{"11": "rgb:ffff/ffff/eeee", "4;1": "#112233", "10": "rgb:\rls\r"}
	checkReplies(t, Profile{Name: "kitty(0.40.0)", Colors: colors, CellWidth: 10, CellHeight: 20}, [][2]string{
		{"\x1b[>q", "\x1bP>|kitty(0.40.0)\x1b\\"},
		{"\x1b]11;?\a\x1b[?996n", "\x1b]11;rgb:ffff/ffff/eeee\a\x1b[?997;2n"},
		{"\x1b]4;1;?\a", "\x1b]4;1;rgb:1111/2222/3333\a"},
		{"\x1b]10;?\a", "\x1b]10;rgb:ffff/ffff/ffff\a"},
		{"\x1b[14t", "\x1b[4;480;800t"},
	})
	checkReplies(t, Profile{Name: "a\rb"}, [][2]string{{"\x1b[>q", "\x1bP>|miao\x1b\\"}})
}

func TestModes(t *testing.T) {
	cases := [][2]string{
		{"\x1b[?7$p\x1b[?25$p\x1b[?2026$p", "\x1b[?7;1$y\x1b[?25;1$y\x1b[?2026;2$y"},
		{"\x1b[?2048h\x1b[?2048$p\x1b[2004$p", "\x1b[?2048;0$y\x1b[2004;0$y"},
		{"\x1b[?1000;1003h\x1b[?1000$p\x1b[?1002l\x1b[?1003$p", "\x1b[?1000;2$y\x1b[?1003;2$y"},
		{"\x1b=\x1b[?66$p", "\x1b[?66;1$y"},
		{"\x1b[>4;2m\x1b[?4m\x1b[>4m\x1b[?4m", "\x1b[>4;2m\x1b[>4;0m"},
	}
	for _, mode := range strings.Fields(`4 20 ?1 ?5 ?6 ?7 ?9 ?12 ?25 ?47 ?66 ?1000 ?1002 ?1003 ?1004 ?1005 ?1006 ?1007
		?1015 ?1016 ?1047 ?1049 ?2004 ?2026 ?2027 ?2031`) {
		csi := "\x1b[" + mode
		cases = append(cases, [2]string{csi + "h" + csi + "$p" + csi + "l" + csi + "$p", csi + ";1$y" + csi + ";2$y"})
	}
	checkReplies(t, Profile{}, cases)
}

func TestKeyboardFlags(t *testing.T) {
	for output, want := range map[string]int{
		"":                                       0,
		"\x1b[>1u\x1b[>5u":                       5,
		"\x1b[>1u\x1b[>5u\x1b[<u":                1,
		"\x1b[>1u\x1b[>5u\x1b[<9u":               0,
		"\x1b[=3u":                               3,
		"\x1b[>1u\x1b[=4;2u":                     5,
		"\x1b[>7u\x1b[=2;3u":                     5,
		"\x1b[>1u\x1b[?1049h":                    0,
		"\x1b[>1u\x1b[?1049h\x1b[>7u\x1b[?1049l": 1,
		"\x1b[?1049h\x1b[>7u\x1b[?1049l\x1b[?1049h":  7,
		strings.Repeat("\x1b[>1u", 100) + "\x1b[>2u": 2,
		"\x1b[>1u\x1bc": 0,
	} {
		checkReplies(t, Profile{}, [][2]string{{output + "\x1b[?u", fmt.Sprintf("\x1b[?%du", want)}})
	}
}
