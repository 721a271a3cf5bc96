package attach

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"miao/internal/vt"
	"miao/internal/wire"
)

const (
	beginFrame = "\x1b[?2026h"
	endFrame   = "\x1b[?2026l"
	pushTitle  = "\x1b[22;0t"
	popTitle   = "\x1b[23;0t"
	// keepBuffer is the largest buffer that is kept between writes.
	keepBuffer = 256 << 10
)

// screen is the user's terminal. All that a host sent goes through its filter.
type screen struct {
	resync func()

	mu     sync.Mutex
	out    io.Writer
	filter *vt.Filter
	buf    []byte
	size   wire.Size
	begun  bool    // the user's own screen has been scrolled out of the way
	top    *uint64 // nil until history has been written
	syncs  uint64
	// behind means that output does not fit what is on the screen, until the restore for syncs.
	behind bool
	// resizing means that no restore fits until another has been asked for.
	resizing  bool
	drawnSize wire.Size
	cursorRow int
	closed    bool
	notice    notice
	cover     cover
}

func newScreen(out io.Writer, size wire.Size, resync func()) *screen {
	return &screen{out: out, filter: vt.NewFilter(), size: size, resync: resync, behind: true}
}

// flushLocked ignores errors: a terminal that is gone also ends the input.
func (s *screen) flushLocked() {
	if s.cover.holdsFocus && bytes.Contains(s.buf, []byte(focusOff)) {
		s.buf = bytes.ReplaceAll(s.buf, []byte(focusOff), nil)
	}
	if len(s.buf) > 0 && !s.closed {
		_, _ = s.out.Write(s.buf)
	}
	if s.buf = s.buf[:0]; cap(s.buf) > keepBuffer {
		s.buf = nil
	}
}

func (s *screen) query(queries []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.buf = append(s.buf, queries...)
	s.flushLocked()
}

// beginLocked scrolls what is above the cursor into the scrollback.
func (s *screen) beginLocked() {
	if !s.begun {
		s.begun = true
		s.buf = append(s.buf, pushTitle+"\r"+strings.Repeat("\n", s.size.Rows-1)...)
	}
}

func (s *screen) output(top uint64, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.behind:
	case s.notice.drawn:
		s.behind = true
		s.resync()
	default:
		s.buf, s.top = s.filter.Append(s.buf, data), &top
		s.flushLocked()
	}
}

func (s *screen) restore(header wire.Restore, drawing [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if header.N != s.syncs || s.resizing {
		return
	}
	if s.cover.card != nil {
		s.redrawCardLocked()
		return
	}
	s.buf = append(s.buf, beginFrame...)
	s.beginLocked()
	s.buf = s.filter.Reset(s.buf)
	for i, chunk := range drawing {
		if i > 0 {
			s.flushLocked() // the terminal works on one while the next is filtered
		}
		s.buf = s.filter.Append(s.buf, chunk)
	}
	s.buf = append(s.buf, endFrame...)
	s.top, s.behind, s.notice.drawn = header.Top, header.Top == nil, false
	s.drawnSize, s.cursorRow, s.cover.spoiled = s.size, 0, false
	s.drawNoticeLocked()
	s.flushLocked()
}

// restart says what a new attachment is to catch up from.
func (s *screen) restart() wire.Sync {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.syncs, s.behind, s.resizing = 0, true, false
	return s.placeLocked()
}

func (s *screen) beginSync() wire.Sync {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.syncs++
	s.behind, s.resizing = true, false
	return s.placeLocked()
}

func (s *screen) placeLocked() wire.Sync {
	growth := wire.Growth{Gained: max(s.size.Rows-s.drawnSize.Rows, 0)}
	if s.size.Cols > s.drawnSize.Cols {
		growth.Widened = s.drawnSize.Rows
	}
	return wire.Sync{N: s.syncs, Top: s.top, Size: s.size, Growth: growth, CursorRow: s.cursorRow}
}

func (s *screen) isCurrent() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setNoticeLocked("", false)
	s.cover.card, s.cover.ended = nil, true
	return !s.behind && !s.notice.drawn
}

// resize stops drawing until the next catch-up, and reports whether the size is new.
func (s *screen) resize(size wire.Size) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if size == s.size {
		return false
	}
	s.size, s.behind, s.resizing, s.cursorRow = size, true, true, 0
	return true
}

// settle catches up after a resize. cursorRow is 0 if the terminal did not say.
func (s *screen) settle(cursorRow int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resizing {
		if !s.notice.drawn && !s.cover.spoiled {
			s.cursorRow = cursorRow
		}
		s.resync()
	}
}

// close gives the terminal back. Unless the program ended, the cursor goes to a fresh line.
func (s *screen) close(programEnded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cover.holdsFocus {
		s.cover.holdsFocus, s.buf = false, append(s.buf, focusOff...)
		s.flushLocked()
	}
	if s.begun {
		if s.cover.spoiled {
			s.notice.drawn, s.notice.rows = true, s.size.Rows
		}
		wasCovered := s.eraseNoticeLocked()
		s.buf = append(s.filter.Reset(s.buf), popTitle...)
		if !programEnded && !wasCovered {
			s.buf = append(s.buf, "\r\n\x1b[J"...)
		}
		s.flushLocked()
	}
	s.setNoticeLocked("", false)
	s.closed = true
}
