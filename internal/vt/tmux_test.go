package vt

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const tmuxCuts = 5

// applicationCommand matches an APC, which tmux alone takes for a title.
var applicationCommand = regexp.MustCompile("\x1b_[^\x1b]*\x1b\\\\")

// At each cut, a tmux that took the output itself must agree with one that
// attaches now, and with one that attached at the cut before.
func TestRestoreAgreesWithTmux(t *testing.T) {
	all := recordings(t)
	maps.Copy(all, scripted())
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tmux := startTmux(t)
			m, filter := New(tmuxCols, tmuxRows, testScrollback), NewFilter()
			var direct, attached []byte
			for piece := range slices.Chunk(all[name], len(all[name])/tmuxCuts+1) {
				whole := m.Write(piece)
				direct = append(direct, whole...)
				want, at := tmux.play(applicationCommand.ReplaceAll(direct, nil)), fmt.Sprint(" at byte ", len(direct))
				equalPanes(t, "attached earlier"+at, tmux.play(filter.Append(attached, whole)), want)

				filter = NewFilter()
				attached = filter.Append(nil, joined(m.Restore(m.Oldest())))
				equalPanes(t, "attached"+at, tmux.play(attached), want)
			}
			checkSound(t, m)
		})
	}
}

// scripted returns output with what the recordings lack.
func scripted() map[string][]byte {
	var inline, drawing strings.Builder
	for n := range 60 {
		fmt.Fprintf(&inline, "\x1b[1;36r\x1b[36;1H\r\n\x1b[3%dmanswer %d\x1b[m\x1b[r\x1b[38;1H\x1b[2K> prompt %[2]d", n%8, n)
	}
	for n, style := range styles {
		fmt.Fprintf(&drawing, "\x1b[%sm%s e\u0301\x1b[m\r\n", style, strings.Repeat("x世", 38+n))
		drawing.WriteString("\x1b]8;;http://example.com\x1b\\link\x1b]8;;\x1b\\\x1b(0lqk\x1b(B\x1b[44m\x1b[K\x1b[m\r\n")
	}
	return map[string][]byte{
		"scripted-inline":  []byte(inline.String()),
		"scripted-drawing": []byte(drawing.String()),
		"scripted-modes":   []byte(everySetting + strings.Repeat("some text\x1b[2D\x1b[Pqq\x1b7\x1b[3;3H\x1b[L\r!\x1b8\x1bM\r\n\n", 30)),
	}
}

const everySetting = "\x1b[?1049h\x1b[3g\x1b[6G\x1bH\x1b[31G\x1bH\x1b[5;20r\x1b[?6;1;1002;1006;1004;2004h\x1b[?7;25l" +
	"\x1b[4h\x1b=\x1b[>4;2m\x1b[>1u\x1b)0\x0e\x1b[1;35m"

func TestResetReturnsTmuxToBaseline(t *testing.T) {
	tmux, f := startTmux(t), NewFilter()
	out := f.Append(nil, []byte("before\r\n"+everySetting+"\x1b[?1049l\x1b[?6l\x1b[2;1H\x1b[?1049hduring"))
	got := tmux.play(append(f.Reset(out), "\tquit"...))
	want := tmux.play([]byte("before\r\n\x1b[120G\x1bH\r\tquit")) // a stop in the last column does nothing
	equalPanes(t, "tmux", got, want)
}

// tmux 3.3 takes the heart for one column.
func TestARowOfDisputedWidthStillReachesScrollback(t *testing.T) {
	first := "❤\ufe0f" + strings.Repeat("a", tmuxCols-2)
	m := play(tmuxCols, tmuxRows, first+"b"+strings.Repeat("\n", tmuxRows-1))
	pane := startTmux(t).play(NewFilter().Append(nil, joined(m.Restore(0))))
	equalLines(t, "rows", pane.rows[:3], []string{first, "b", ""})
}

func TestTmuxCanRewrapRestoredLines(t *testing.T) {
	lines := []string{strings.Repeat("abc", 90), strings.Repeat("x世", 100), strings.Repeat("y", 100*60), "end"}
	m := play(100, tmuxRows, strings.Join(lines, "\r\n"))
	m.Resize(tmuxCols, tmuxRows)
	m.Write([]byte("\r\n" + strings.Repeat("z", tmuxCols*50) + "\r\n"))
	tmux := startTmux(t)
	pane := tmux.play(NewFilter().Append(nil, joined(m.Restore(0))))
	got := strings.Fields(tmux.run("capture-pane", "-pJ", "-S-", "-t", pane.id))
	want := append(lines, strings.Repeat("z", tmuxCols*50))
	equalLines(t, "lines", got, want)
}
