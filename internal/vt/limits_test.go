package vt

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const megabyte = 1 << 20

// liveHeap returns how much memory the result of build holds on to.
func liveHeap(build func() any) int {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC() // pools take two
	runtime.ReadMemStats(&before)
	kept := build()
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(kept)
	runtime.KeepAlive(build) // freeing its input would hide as much
	return int(after.HeapAlloc) - int(before.HeapAlloc)
}

func writeInPieces(m *Model, output []byte) *Model {
	for piece := range slices.Chunk(output, 32<<10) {
		m.Write(piece)
	}
	return m
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

// flood repeats what next returns until there are size bytes.
func flood(size int, next func(i int) string) []byte {
	b := make([]byte, 0, size)
	for i := 0; len(b) < size; i++ {
		b = append(b, next(i)...)
	}
	return b
}

func colouredCell(i int) string {
	return fmt.Sprintf("\x1b[38;2;%d;%d;200;48;2;200;%[1]d;%[2]dmx", i%256, i/256%256)
}

func distinctLink(i int) string { return fmt.Sprintf("\x1b]8;;%0128d\ax", i) }

func distinctCluster(i int) string {
	return string(rune(0x4e00+i%20000)) + strings.Repeat("\u0301", 30)
}

func TestPlainHistoryIsSmall(t *testing.T) {
	output := logLines(10_040, plainLine)
	size := liveHeap(func() any {
		m := writeInPieces(New(120, 40, 10_000), output)
		equal(t, "rows held", m.Top()-m.Oldest(), 10_000)
		return m
	})
	if t.Log(size, "bytes"); size > 2*megabyte {
		t.Errorf("10,000 lines take %d bytes", size)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	endless := bytes.Repeat([]byte("1"), 3*megabyte)
	cells, links := flood(4*megabyte, colouredCell), flood(megabyte/2, distinctLink)
	clusters := flood(megabyte/8, distinctCluster)
	for _, c := range []struct {
		name   string
		output []byte
		limit  int
	}{
		{"an endless line", endless, 2 * megabyte},
		{"an endless string", slices.Concat([]byte("\x1b]0;"), endless), 2 * megabyte},
		{"an endless sequence", slices.Concat([]byte("\x1b["), endless), megabyte / 4},
		{"an endless cluster", []byte("e" + strings.Repeat("\u0301", 150_000)), megabyte / 4},
		{"random bytes", randomBytes(megabyte), 2 * megabyte},
		{"unread replies", bytes.Repeat([]byte("\x1b[c"), 40_000), megabyte / 4},
		{"a colour for each cell", cells, 7 * megabyte / 2},
		{"everything at once", slices.Concat(cells, links, clusters, []byte("\x1b[?1049h"), links, clusters,
			[]byte("\x1b]52;c;"), endless[:maxString-100]), 11 * megabyte / 2},
	} {
		size := liveHeap(func() any {
			m := writeInPieces(New(120, 40, 10_000), c.output)
			equal(t, "recovered panics", m.Panics(), 0)
			return m
		})
		if t.Log(c.name, size, "bytes"); size > c.limit {
			t.Errorf("%s takes %d bytes, more than %d", c.name, size, c.limit)
		}
	}
}

func TestFilterMemoryIsBounded(t *testing.T) {
	endless := bytes.Repeat([]byte("A"), 32<<10)
	size := liveHeap(func() any {
		f := NewFilter()
		out := f.Append(nil, []byte("\x1b]52;c;"))
		for range 200 {
			out = f.Append(out, endless)
		}
		equal(t, "filtered", string(f.Append(out, []byte("\aafter"))), "after")
		return f
	})
	if size > megabyte/4 {
		t.Errorf("the filter holds %d bytes", size)
	}
}

func TestOverlongSequencesDoNothing(t *testing.T) {
	long := strings.Repeat("1", maxString+100<<10)
	for _, output := range []string{
		"\x1b]2;" + long + "\a", "\x1b]2;" + long + "\x1b\\", "\x1bP" + long + "\x1b\\", "\x1b_" + long + "\x1b[m",
		"\x1b]2;" + long + "\x18", "\x1b[" + long + "C", "\x1b[" + long + "\x1b[m", "\x1b[" + strings.Repeat("1;", maxParams) + "1m",
	} {
		for _, m := range []*Model{play(6, 3, output+"x"), writeInPieces(New(6, 3, 0), []byte(output+"x"))} {
			equalModels(t, m, play(6, 3, "x"))
		}
	}
}

func TestFullTablesMakeRoom(t *testing.T) {
	m := play(20, 2, string(flood(megabyte, distinctLink))+closeLink+string(flood(megabyte/16, distinctCluster)))
	const last = "\x1b]8;;http://last\x1b\\o\u0308" + closeLink
	m.Write([]byte("\r\n" + last))
	equal(t, "last row", m.Lines(true)[1], last)
}

func TestAScreenOfTooManyClustersKeepsTheirBases(t *testing.T) {
	var output strings.Builder
	for i := range maxClusters + 1 {
		output.WriteString(string(rune(0x4e00+i)) + "\u0301\x1b[m")
	}
	m := play(128, 70, output.String())
	equal(t, "last character", m.Lines(false)[maxClusters/64], string(rune(0x4e00+maxClusters)))
}

func TestAbsurdInputAtAbsurdSizes(t *testing.T) {
	var absurd []byte
	for final := '@'; final <= '~'; final++ {
		for _, params := range []string{"", "0;0", "99999999999999999999", "65535;65535", "2;1", ";;;", "-1", "?65535", "1:2:3"} {
			absurd = fmt.Appendf(absurd, "世x\x1b[%s%c", params, final)
		}
	}
	sizes := [][2]int{{1, 1}, {1000, 1000}, {1, 1000}, {1000, 1}, {0, -5}, {1 << 30, 2}}
	for i, size := range sizes {
		m := New(size[0], size[1], 100)
		for _, output := range [][]byte{absurd, randomBytes(20_000)} {
			m.Write(output)
			checkSound(t, m)
			equal(t, "restored screen", screenText(restored(m).Model), screenText(m))
		}
		next := sizes[(i+1)%len(sizes)]
		w := newWindow(next[0], next[1])
		w.show(NewCrop(next[0], next[1], 0).Update(m)...)
		m.Resize(next[0], next[1])
		checkSound(t, m)
		checkSound(t, w.Model)
	}
}

func TestLongStringsShareABuffer(t *testing.T) {
	copies := bytes.Repeat([]byte("\x1b]52;c;"+strings.Repeat("A", maxString-100)+"\a"+strings.Repeat("\r", 70<<10)), 8)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	writeInPieces(New(6, 3, 0), copies)
	runtime.ReadMemStats(&after)
	// Under the race detector a pool drops some of what it is given.
	if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > len(copies)*3/2 {
		t.Errorf("%d bytes of strings allocated %d", len(copies), allocated)
	}
}

// A holder that allocated as it went would grow to the collector's goal.
func TestSteadyOutputAllocatesNothing(t *testing.T) {
	output := slices.Concat(logLines(300, colouredLine), logLines(100, cjkLine), []byte("\x1b[?2026h\x1b]0;title\a\x1b[?25l\x1b[5 q\x1b[?2026l"))
	m, f := New(120, 40, 100), NewFilter()
	var out []byte
	write := func() {
		for piece := range slices.Chunk(output, 4096) {
			out = f.Append(out[:0], m.Write(piece))
		}
	}
	write()
	equal(t, "allocations", testing.AllocsPerRun(10, write), 0)
}
