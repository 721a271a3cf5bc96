package vt

import (
	"slices"
	"strings"
	"testing"
)

func fuzzSeeds() []string {
	seeds := slices.Concat(attacks, oddities, settings)
	for i, text := range texts {
		seeds = append(seeds, "\x1b["+styles[i]+"m"+text+controls[i]+text+"\x1b[3b\x1b[2;2H\x1b[@"+text)
	}
	return append(seeds, strings.Join(styles, "m\x1b["), strings.Join(controls, "世"), strings.Join(settings, "x"),
		"\x1b[2;4r\x1b[?6;1049h\x1b[L\x1b[M\x1b[S\x1b[T\x1b[P\x1b[X\x1b[1J\x1b[K\x1b[3J\x1b[?7l世界世界\x1b[?47l")
}

// FuzzModel cuts the output into as many pieces as there are sizes, and resizes
// before each. One model takes each piece whole, and another byte by byte.
func FuzzModel(f *testing.F) {
	for i, seed := range fuzzSeeds() {
		f.Add([]byte(seed), []byte{byte(i * 37), byte(i * 11)})
	}
	f.Fuzz(func(t *testing.T, output, sizes []byte) {
		m, split := New(10, 4, 20), New(10, 4, 20)
		cropped, crop := newWindow(5, 3), NewCrop(5, 3, 0)
		sizes = sizes[:min(len(sizes), 8)]
		for piece := range slices.Chunk(output, len(output)/max(len(sizes), 1)+1) {
			if len(sizes) > 0 {
				cols, rows := int(sizes[0]%32), int(sizes[0]/32)
				m.Resize(cols, rows)
				split.Resize(cols, rows)
				sizes = sizes[1:]
			}
			checkSound(t, m)
			m.Write(piece)
			for b := range slices.Chunk(piece, 1) {
				split.Write(b)
			}
			cropped.show(crop.Update(m)...)
			checkSound(t, m)
		}
		equalModels(t, split, m)
		equal(t, "replies", string(split.TakeReplies()), string(m.TakeReplies()))
		w := restored(m)
		equalLines(t, "restored settings", describeSettings(w.Model), describeSettings(m))
		if !hasJoiningNeighbours(m) {
			equalScreens(t, w.Model, m)
		}
		checkSound(t, m)
		checkSound(t, cropped.Model)
	})
}

func FuzzFilter(f *testing.F) {
	for i, seed := range fuzzSeeds() {
		f.Add([]byte(seed), byte(i))
	}
	f.Fuzz(func(t *testing.T, output []byte, size byte) {
		filter := NewFilter()
		var out []byte
		for piece := range slices.Chunk(output, int(size)+1) {
			out = filter.Append(out, piece)
		}
		equal(t, "filtered in pieces", string(out), string(NewFilter().Append(nil, output)))
		checkAllowed(t, filter.Reset(out))
		checkReset(t, output)
	})
}
