package vt

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// TestMain fixes the seed of the property tests. To search further, pass
// -rapid.seed=0 -rapid.checks=100000.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

const testScrollback = 10_000

// play returns a new model that has taken output.
func play(cols, rows int, output string) *Model {
	m := New(cols, rows, testScrollback)
	m.Write([]byte(output))
	return m
}

// A window is a user's terminal behind its filter.
type window struct {
	*Model
	filter *Filter
}

func newWindow(cols, rows int) window { return window{New(cols, rows, maxScrollback), NewFilter()} }

func (w window) show(parts ...[]byte) {
	for _, part := range parts {
		w.Write(w.filter.Append(nil, part))
	}
}

func (w window) toBaseline() { w.Write(w.filter.Reset(nil)) }

// restored returns a new window that has attached to m.
func restored(m *Model) window {
	w := newWindow(m.Size())
	w.show(m.Restore(m.Oldest())...)
	return w
}

func screenText(m *Model) string  { return strings.Join(m.Lines(false), "|") }
func historyText(m *Model) string { return strings.Join(m.History(maxScrollback, false), "|") }

func numberedLines(from, to int) string {
	var b strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintf(&b, "%d\r\n", n)
	}
	return b.String()
}

func recordings(t testing.TB) map[string][]byte {
	t.Helper()
	names, err := filepath.Glob("testdata/*.raw")
	if err != nil || len(names) == 0 {
		t.Fatalf("no recordings: %v", err)
	}
	all := map[string][]byte{}
	for _, name := range names {
		if all[strings.TrimSuffix(filepath.Base(name), ".raw")], err = os.ReadFile(name); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func equal[T comparable](t failer, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func equalLines(t failer, what string, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s, line %d:\n got %q\nwant %q", what, i, got[i], want[i])
		}
	}
	if n := min(len(got), len(want)); len(got) != len(want) {
		t.Fatalf("%s, from line %d:\n got %q\nwant %q", what, n, got[n:], want[n:])
	}
}

// equalModels compares all that a user or later output could tell apart.
func equalModels(t failer, got, want *Model) {
	t.Helper()
	equalScreens(t, got, want)
	equalLines(t, "history", got.History(maxScrollback, true), want.History(maxScrollback, true))
}

func equalScreens(t failer, got, want *Model) {
	t.Helper()
	checkSound(t, got)
	checkSound(t, want)
	equalLines(t, "state", describe(got), describe(want))
}

// describe reads the cells themselves, so that it shares no fault with Restore.
func describe(m *Model) []string {
	lines := append(describeSettings(m),
		fmt.Sprintf("cursor %s, saved on main %s, saved here %s", describeCursor(m, m.cursor),
			describeCursor(m, m.main.saved), describeCursor(m, m.screen.saved)),
		fmt.Sprintf("title %q", m.title))
	for _, r := range slices.Concat(m.main.rows, m.screen.rows) {
		lines = append(lines, fmt.Sprint(describeCells(m, r.cells[:r.used()]), " wrapped ", r.wrapped))
	}
	return lines
}

// describeSettings is the state that Filter.Reset must undo.
func describeSettings(m *Model) []string {
	var stops []int
	for x := range m.cols - 1 { // a tab stops at the last column anyway
		if m.tabs.has(x) {
			stops = append(stops, x)
		}
	}
	c := m.cursor
	return []string{
		fmt.Sprintf("alt %d, region %d-%d, tabs %v", m.altMode, m.top, m.bottom, stops),
		fmt.Sprintf("modes %b, shape %d", m.modes&^synchronized, m.cursorShape),
		fmt.Sprintf("keys %v %v %d", m.main.keys, m.alt.keys, m.otherKeys),
		fmt.Sprintf("colours %v, titles %q", m.colors, m.titles),
		fmt.Sprintf("pen %s, origin %v, charsets %v", describeStyle(m, c.pen), c.origin, c.charsets),
	}
}

func describeCursor(m *Model, c cursor) string {
	return fmt.Sprint(c.x, c.y, c.pending, c.origin, c.charsets, describeStyle(m, c.pen))
}

func describeStyle(m *Model, c cell) string {
	link := ""
	if c.link() != 0 {
		link = m.links.get(c.link())
	}
	return fmt.Sprintf("{%x %x %s}", c.paint, c.underColor(), link)
}

func describeCells(m *Model, cells []cell) string {
	var b []byte
	var style cell
	for _, c := range cells {
		if c.style() != style {
			style = c.style()
			b = append(b, describeStyle(m, c)...)
		}
		if c.isTail() {
			b = append(b, '<')
		} else {
			b = m.appendText(b, c)
		}
		b = append(b, ',')
	}
	return string(b)
}

// checkSound checks what the package assumes of a model.
func checkSound(t failer, m *Model) {
	t.Helper()
	equal(t, "recovered panics", m.Panics(), 0)
	for _, c := range []cursor{m.cursor, m.main.saved, m.screen.saved} {
		if c.x < 0 || c.x >= m.cols || c.y < 0 || c.y >= m.rows || c.pending && c.x != m.cols-1 {
			t.Fatalf("cursor %+v on %dx%d", c, m.cols, m.rows)
		}
	}
	if c := m.cursor; c.origin && (c.y < m.top || c.y > m.bottom) {
		t.Fatalf("cursor %+v outside the region %d-%d", c, m.top, m.bottom)
	}
	for _, s := range []*screen{&m.main, m.screen} {
		equal(t, "rows", len(s.rows), m.rows)
		equal(t, "the last row wraps", s.rows[m.rows-1].wrapped, false)
		for y, r := range s.rows {
			whole := len(r.cells) <= m.cols && !r.at(0).isTail()
			for x, c := range r.cells {
				whole = whole && c.isWide() == r.at(x+1).isTail()
			}
			if !whole {
				t.Fatalf("row %d of width %d is %s", y, m.cols, describeCells(m, r.cells))
			}
		}
	}
}

// hasJoiningNeighbours reports whether two cells would become one cluster if
// written in order, such as half an emoji drawn to the left of another. Restore
// and Crop draw from left to right, and so cannot keep them apart.
func hasJoiningNeighbours(m *Model) bool {
	for _, s := range []*screen{&m.main, m.screen} {
		before := cell{}
		for _, r := range s.rows {
			for x := range m.cols {
				if c := r.at(x); !c.isTail() {
					if c.content() >= utf8.RuneSelf && joins(m.appendText(nil, before), m.appendText(nil, c)) {
						return true
					}
					before = c
				}
			}
		}
	}
	return false
}

func joins(left, right []byte) bool {
	_, size := utf8.DecodeRune(right)
	return isOneCluster(append(left, right[:size]...))
}

func joined(parts [][]byte) []byte { return bytes.Join(parts, nil) }
