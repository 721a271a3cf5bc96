package vt

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSmoke(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.raw")
	for _, name := range files {
		data, _ := os.ReadFile(name)
		m := New(120, 40, 1000)
		for c := range slices.Chunk(data, 3001) {
			m.Write(c)
			w := New(120, 40, 1000)
			w.Write(NewFilter().Append(nil, bytes.Join(m.Restore(0), nil)))
			if !slices.Equal(w.Lines(true), m.Lines(true)) || !slices.Equal(w.History(1000, true), m.History(1000, true)) {
				t.Fatal(name)
			}
		}
		t.Log(name, m.Top(), m.Title())
	}
}
