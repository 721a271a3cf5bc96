package vt

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestResize(t *testing.T) {
	for _, c := range []struct {
		drawing
		cols, rows int
	}{
		{drawing{"wider", "abcdefgh\r\ni", "abcdefgh|i| @1,1"}, 9, 3},
		{drawing{"narrower", "abcdefgh\r\ni", "abc^def|gh|i @1,2"}, 3, 3},
		{drawing{"a full row is not a wrapped one", "abcdef\r\ng", "abcdef|g| @1,1"}, 9, 3},
		{drawing{"gap before a wide character", "abcde世", "abcde世|| @7,0"}, 9, 3},
		{drawing{"wide character at the new margin", "ab世", "ab|世| @2,1"}, 3, 3},
		{drawing{"one column", "世a", "\ufffd|a| @0,1"}, 1, 3},
		{drawing{"cursor inside a line", "abcdefgh\x1b[1;5H", "abc|def|gh @1,1"}, 3, 3},
		{drawing{"pending wrap", "abcdef", "abcdef|| @6,0"}, 9, 3},
		{drawing{"shorter drops empty rows first", "a\r\nb", "a|b @1,1"}, 6, 2},
		{drawing{"shorter", "a\r\nb\r\nc", "a^b|c @1,1"}, 6, 2},
		{drawing{"taller leaves history alone", "a\r\nb\r\nc\r\nd", "a^b|c|d| @1,2"}, 6, 4},
		{drawing{"alternate screen is cut", "\x1b[?1049hab世ef\r\ng", "ab|g @1,1"}, 3, 2},
	} {
		m := play(6, 3, c.output)
		m.Resize(c.cols, c.rows)
		equal(t, c.name, picture(m), c.want)
		checkSound(t, m)
	}
}

func TestResizeRewrapsBehindTheAlternateScreen(t *testing.T) {
	m := play(6, 3, "abcdefgh\x1b[?1049h")
	m.Resize(10, 3)
	m.Write([]byte("\x1b[?1049l"))
	equal(t, "picture", picture(m), "abcdefgh|| @8,0")
}

func TestHistoryRewrapsWhenRestored(t *testing.T) {
	for cols, want := range map[int]string{4: "abcd|e世|界fg|h^x|| @0,2", 6: "abcde|世界fg|h^x|| @0,2", 20: "abcde世界fg|h^x|| @0,2"} {
		m := play(6, 3, "\x1b[31mabcde世界fg\r\nh\r\nx\r\n\n")
		m.Resize(cols, 3)
		w := restored(m)
		equal(t, "picture", picture(w.Model), want)
		equal(t, "last row", w.History(1, true)[0], "\x1b[31mh\x1b[0m")
	}
}

func TestLinesNoLongerHeldAreCounted(t *testing.T) {
	for _, c := range []struct {
		scrollback int
		from       uint64
		want       string
	}{
		{3, 0, "97 lines skipped|97|98|99"},
		{3, 90, "7 lines skipped|97|98|99"},
		{3, 96, "1 line skipped|97|98|99"},
		{3, 97, "97|98|99"},
		{3, 99, "99"},
		{3, 100, ""},
		{3, 1000, ""},
		{0, 0, "100 lines skipped"},
	} {
		m, w := New(20, 2, c.scrollback), newWindow(20, 2)
		m.Write([]byte(numberedLines(0, 101)))
		equal(t, "rows held", [2]uint64{m.Oldest(), m.Top()}, [2]uint64{100 - uint64(c.scrollback), 100})
		w.show(m.Restore(c.from)...)
		equal(t, "history", historyText(w.Model), c.want)
		equal(t, "screen", screenText(w.Model), "100|")
	}
}

func TestCatchUpFromAnyRowOfAPage(t *testing.T) {
	m := play(80, 2, string(logLines(1000, plainLine)))
	all := m.History(1000, false)
	for from := range all {
		equalLines(t, "rows", m.History(len(all)-from, false)[:1], all[from:from+1])
	}
	w := newWindow(80, 2)
	w.show(m.Restore(700)...)
	equalLines(t, "history", w.History(1000, false), all[700:])
}

func TestHistoryOverItsByteLimitIsSkipped(t *testing.T) {
	m := writeInPieces(New(120, 40, 10_000), flood(4*megabyte, colouredCell))
	want := fmt.Sprintf("%d lines skipped", m.Oldest())
	if head := m.Restore(0)[0]; m.Oldest() == 0 || !bytes.Contains(head, []byte(want)) {
		t.Errorf("no %q in %q", want, head)
	}
}

func TestOnlyAWindowThatMissedAnEraseLosesItsScrollback(t *testing.T) {
	m := play(20, 2, numberedLines(0, 5))
	before := m.Top()
	m.Write([]byte("\x1b[3J" + numberedLines(5, 7)))
	for from, want := range map[uint64]string{before: "4|5", m.Oldest(): "mine|4|5"} {
		w := newWindow(20, 2)
		w.Write([]byte("mine\n\n"))
		w.show(m.Restore(from)...)
		equal(t, "history", historyText(w.Model), want)
	}
}

func TestLongHistoryKeepsItsRows(t *testing.T) {
	output := logLines(5000, "%d \x1b[32m世界\x1b[m "+strings.Repeat("wide 界", 17))
	text := strings.NewReplacer("|", "", " ", "")
	for _, cols := range []int{120, 47, 200} {
		m := play(120, 40, string(output))
		m.Resize(cols, 40)
		w, watching := restored(m), newWindow(cols, 40).Model
		watching.Write(output)
		// Where the screen starts depends on when the size changed.
		all := func(m *Model) string { return text.Replace(historyText(m) + screenText(m)) }
		equal(t, "all the text is there", all(w.Model) == all(watching), true)
		equalLines(t, "rows", w.History(maxScrollback, true)[:4900], watching.History(maxScrollback, true)[:4900])
		equalScreens(t, w.Model, m)
	}
}

func TestARestoreOutlivesLaterOutput(t *testing.T) {
	m := New(80, 5, 500)
	m.Write(logLines(1000, plainLine))
	parts := m.Restore(0)
	want := joined(parts)
	read := make(chan []byte)
	go func() { read <- joined(parts) }()
	m.Write(slices.Concat(logLines(2000, colouredLine), []byte("\x1b[3J"), logLines(1000, cjkLine)))
	equal(t, "unchanged meanwhile", bytes.Equal(<-read, want), true)
	equal(t, "unchanged afterwards", bytes.Equal(joined(parts), want), true)
}

func TestRestoreLeavesTheUsersScrollbackAlone(t *testing.T) {
	m := play(20, 3, numberedLines(0, 9))
	for _, drawn := range [][]byte{joined(m.Restore(0)), joined(NewCrop(5, 2, 0).Update(m))} {
		if bytes.ContainsRune(drawn, 'J') || bytes.Contains(drawn, []byte("1049")) {
			t.Errorf("%q erases the display or changes screens", drawn)
		}
	}
}
