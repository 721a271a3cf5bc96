package vt

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRestoreGivesAnEqualModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, output := anyModel(t), []byte(anyOutput.Draw(t, "output"))
		cut := rapid.IntRange(0, len(output)).Draw(t, "left over")
		m.Write(output[:len(output)-cut])
		if hasJoiningNeighbours(m) {
			t.Skip()
		}
		w := restored(m)
		equalModels(t, w.Model, m)

		w.show(m.Write(output[len(output)-cut:]))
		equalModels(t, w.Model, m)
		equal(t, "replies from the window", string(w.TakeReplies()), "")
	})
}

func TestAWindowThatWatchesStaysEqual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := anyModel(t)
		w := newWindow(m.Size())
		for piece := range slices.Chunk([]byte(anyOutput.Draw(t, "output")), between(t, 1, 40)) {
			w.show(m.Write(piece))
		}
		equalModels(t, w.Model, m)
	})
}

func TestCatchUpGivesAnEqualModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := anyModel(t)
		w := newWindow(m.Size())
		w.show(m.Write([]byte(anyOutput.Draw(t, "seen"))))
		top := m.Top()
		m.Write([]byte(anyOutput.Draw(t, "missed")))
		w.toBaseline()
		w.Write([]byte("\x1b]0;\a")) // the title is the caller's to put back
		w.show(m.Restore(top)...)
		equalModels(t, w.Model, m)
	})
}

func TestRestoreAfterResizes(t *testing.T) {
	letters := func(m *Model) string {
		return strings.NewReplacer("|", "", " ", "").Replace(historyText(m))
	}
	rapid.Check(t, func(t *rapid.T) {
		m := anyModel(t)
		for range between(t, 1, 3) {
			m.Write([]byte(anyOutput.Draw(t, "output")))
			cols, rows := anySize(t)
			m.Resize(cols+1, rows) // one column has no room for the wide characters in history
		}
		w := restored(m)
		equalScreens(t, w.Model, m)
		equal(t, "history", letters(w.Model), letters(m))
	})
}

func TestCatchUpShowsEachLineOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cols, rows := anySize(t)
		m, w := New(cols+3, rows, testScrollback), newWindow(cols+3, rows)
		var want strings.Builder
		var top uint64
		behind := false
		for n := range between(t, 1, 60) {
			line := fmt.Sprintf("<%d%s>", n, strings.Repeat(pick(t, []string{"x", "世"}), between(t, 0, 20)))
			want.WriteString(line)
			whole := m.Write([]byte(line + "\r\n"))
			if behind = behind || between(t, 0, 3) == 3; !behind {
				w.show(whole)
				top = m.Top()
			} else if between(t, 0, 3) == 3 {
				w.toBaseline()
				w.show(m.Restore(top)...)
				top, behind = m.Top(), false
			}
		}
		w.toBaseline()
		w.show(m.Restore(top)...)
		equal(t, "text", strings.ReplaceAll(historyText(w.Model)+screenText(w.Model), "|", ""), want.String())
	})
}

func TestSplittingAWriteChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cols, rows := anySize(t)
		output := []byte(rapid.OneOf(anyOutput, hostileOutput).Draw(t, "output"))
		want := play(cols, rows, string(output))
		replies, filtered := string(want.TakeReplies()), string(NewFilter().Append(nil, output))
		for _, size := range []int{1, between(t, 1, len(output)+1)} {
			got, f := New(cols, rows, testScrollback), NewFilter()
			var out []byte
			for piece := range slices.Chunk(output, size) {
				got.Write(piece)
				out = f.Append(out, piece)
			}
			equalModels(t, got, want)
			equal(t, "replies", string(got.TakeReplies()), replies)
			equal(t, "filtered", string(out), filtered)
		}
	})
}

func TestFilterEmitsOnlyItsList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := NewFilter()
		checkAllowed(t, f.Append(nil, []byte(hostileOutput.Draw(t, "output"))))
		checkAllowed(t, f.Reset(nil))
	})
}

func TestResetReturnsToBaseline(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkReset(t, []byte(rapid.OneOf(anyOutput, hostileOutput).Draw(t, "output")))
	})
}

func checkReset(t failer, output []byte) {
	t.Helper()
	w := newWindow(20, 5)
	w.show(output)
	w.toBaseline()
	checkSound(t, w.Model)
	equalLines(t, "settings", describeSettings(w.Model), describeSettings(New(20, 5, 0)))
	equal(t, "modes", w.modes, 0)
	equal(t, "replies from the window", string(w.TakeReplies()), "")
}

func TestCropShowsThePartAroundTheCursor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, w := anyModel(t), newWindow(anySize(t))
		crop := NewCrop(w.cols, w.rows, 0)
		for piece := range slices.Chunk([]byte(anyOutput.Draw(t, "output")), between(t, 20, 200)) {
			if m.Write(piece); hasJoiningNeighbours(m) {
				continue
			}
			w.show(crop.Update(m)...)
			checkCrop(t, w.Model, m)
			equal(t, "a second update", string(joined(crop.Update(m))), "")
		}
	})
}

// checkCrop lays w over m so that their cursors meet, and compares the cells.
func checkCrop(t failer, w, m *Model) {
	t.Helper()
	checkSound(t, w)
	left, top := m.cursor.x-w.cursor.x, m.cursor.y-w.cursor.y
	if left < 0 || top < 0 || left > max(m.cols-w.cols, 0) || top > max(m.rows-w.rows, 0) {
		t.Fatalf("the view starts at %d,%d", left, top)
	}
	for y, r := range w.screen.rows {
		got, want := make([]cell, w.cols), make([]cell, w.cols)
		for x := range w.cols {
			if got[x] = r.at(x); top+y < m.rows {
				want[x] = m.screen.rows[top+y].at(left + x)
			}
			if x == 0 && want[x].isTail() || x == w.cols-1 && want[x].isWide() {
				want[x] = want[x].with(' ')
			}
		}
		equal(t, fmt.Sprint("row ", y), describeCells(w, got), describeCells(m, want))
	}
	settings := func(m *Model) string {
		return fmt.Sprint(m.AltScreen(), m.modes&^drawingModes, m.screen.keys, m.otherKeys, m.cursorShape, m.title, m.colors)
	}
	equal(t, "settings", settings(w), settings(m))
}
