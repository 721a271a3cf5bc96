package vt

import "testing"

func TestRewind(t *testing.T) {
	// Rows 0 to 4 are history: a, bbbb, b, c, d. The screen has eeee, e, f.
	m := play(4, 3, "a\r\nbbbbb\r\nc\r\nd\r\neeeee\r\nf")
	for _, c := range []struct {
		top             uint64
		gained, widened int
		want            uint64
	}{
		{5, 0, 0, 5}, {5, 1, 0, 4}, {5, 3, 0, 1}, {5, 99, 0, 0}, {5, 0, 3, 4}, {5, 1, 3, 3},
		{1, 0, 3, 0}, {2, 0, 2, 1}, {3, 0, 2, 3}, {0, 5, 5, 0}, {9, 5, 5, 9}, {5, -1, -1, 5},
	} {
		if got := m.Rewind(c.top, c.gained, c.widened); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
