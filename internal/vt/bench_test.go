package vt

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

// logLines returns n lines made from a format that takes the line's number.
func logLines(n int, format string) []byte {
	var b []byte
	for i := range n {
		b = fmt.Appendf(b, format+"\r\n", i)
	}
	return b
}

const (
	plainLine    = "2026-01-02T03:04:05Z INFO request %06d served from the cache in 12 ms, ok=1"
	colouredLine = "\x1b[2m2026-01-02T03:04:05Z\x1b[0m \x1b[1;32mINFO\x1b[0m request \x1b[38;5;208m%06d\x1b[39m served from " +
		"\x1b[38;2;120;160;250mthe cache\x1b[0m in 12 ms, \x1b[36mok\x1b[0m=1"
	cjkLine = "%06d 端末の画面を正確に復元します。终端会话已恢复，세션을 복원했습니다 🎉 👍🏽"
)

func tuiOutput(b *testing.B) (output []byte) {
	all := recordings(b)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		output = append(output, all[name]...)
	}
	return output
}

// benchmarkWrites feeds output in the 4 KB pieces that a pty gives.
func benchmarkWrites(b *testing.B, output []byte, write func([]byte)) {
	b.SetBytes(int64(len(output)))
	b.ReportAllocs()
	for b.Loop() {
		for piece := range slices.Chunk(output, 4096) {
			write(piece)
		}
	}
}

func benchmarkModel(b *testing.B, output []byte) {
	m := New(120, 40, 10_000)
	m.Write(logLines(10_000, plainLine))
	benchmarkWrites(b, output, func(p []byte) {
		m.Write(p)
		m.TakeReplies()
	})
}

func BenchmarkModelPlain(b *testing.B)    { benchmarkModel(b, logLines(10_000, plainLine)) }
func BenchmarkModelColoured(b *testing.B) { benchmarkModel(b, logLines(10_000, colouredLine)) }
func BenchmarkModelTUI(b *testing.B)      { benchmarkModel(b, tuiOutput(b)) }
func BenchmarkModelCJK(b *testing.B)      { benchmarkModel(b, logLines(10_000, cjkLine)) }

func BenchmarkFilter(b *testing.B) {
	run := func(name string, output []byte) {
		b.Run(name, func(b *testing.B) {
			f := NewFilter()
			var out []byte
			benchmarkWrites(b, output, func(p []byte) { out = f.Append(out[:0], p) })
		})
	}
	run("Plain", logLines(10_000, plainLine))
	run("Coloured", logLines(10_000, colouredLine))
	run("TUI", tuiOutput(b))
	run("CJK", logLines(10_000, cjkLine))
}

// BenchmarkHistory fills a history and restores it. The rate should not depend
// on its length.
func BenchmarkHistory(b *testing.B) {
	for _, lines := range []int{1000, 10_000, 100_000} {
		output := logLines(lines, plainLine)
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			b.SetBytes(int64(len(output)))
			for b.Loop() {
				m := New(120, 40, lines)
				m.Write(output)
				joined(m.Restore(0))
			}
			b.ReportMetric(float64(liveHeap(func() any { return writeInPieces(New(120, 40, lines), output) }))/1e6, "held-MB")
		})
	}
}
