package vt

import "testing"

func TestCrop(t *testing.T) {
	const full = "abcdef\r\nghijkl\r\nmn"
	for _, c := range []struct {
		drawing
		cols, rows int
	}{
		{drawing{"larger", full, "abcdef|ghijkl|mn| @2,2"}, 9, 4},
		{drawing{"last rows", full, "ghij|mn @2,1"}, 4, 2},
		{drawing{"last rows in use", "a\r\nb", "a|b @1,1"}, 4, 2},
		{drawing{"follows the cursor", full + "\x1b[1;6H", "cdef|ijkl @3,0"}, 4, 2},
		{drawing{"halves of wide characters", "世界世\r\n\x1b[5G", " 界| @3,1"}, 4, 2},
		{drawing{"history rewraps", full + "\r\no", "abcd|ef^mn|o @1,1"}, 4, 2},
		{drawing{"alternate screen", full + "\r\n\x1b[?1049h\x1b[Hx", "abcd|ef^x| @1,0"}, 4, 2},
	} {
		w := newWindow(c.cols, c.rows)
		w.show(NewCrop(c.cols, c.rows, 0).Update(play(6, 3, c.output))...)
		equal(t, c.name, picture(w.Model), c.want)
	}
}

func TestCropSendsEachLineOfHistoryOnce(t *testing.T) {
	m, w, crop := New(6, 3, 100), newWindow(9, 5), NewCrop(9, 5, 0)
	for _, output := range []string{numberedLines(0, 4), "x\r", numberedLines(4, 6) + "\x1b[?1049h", "\x1b[?1049l", numberedLines(6, 7)} {
		m.Write([]byte(output))
		w.show(crop.Update(m)...)
	}
	equal(t, "picture", picture(w.Model), "0|1|2|3|4^5|6||| @0,2")
	m.Write([]byte("\x1b[3J"))
	w.show(crop.Update(m)...)
	equal(t, "picture after an erase", picture(w.Model), "5|6||| @0,2")
}

func TestCropRepaintsOnlyWhatChanged(t *testing.T) {
	m, crop := play(6, 3, "one\r\ntwo"), NewCrop(9, 5, 0)
	crop.Update(m)
	m.Write([]byte("!"))
	equal(t, "update", string(joined(crop.Update(m))), beginFrame+"\x1b[?7l\x1b[2;1H\x1b[2Ktwo!\x1b[?7h\x1b[2;5H"+endFrame)
}
