package pool

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"miao/internal/vt"
	"miao/internal/wire"
)

const (
	// resumeCredit shows that a window has written most of what it was sent.
	resumeCredit = wire.InitialCredit / 2
	// repaintEvery paces a window of another size than the leader's.
	repaintEvery = 25 * time.Millisecond
)

// catchUpLocked restores a window that is behind, once it has room.
func (s *Session) catchUpLocked(w *window) {
	if w.behind && w.credit >= resumeCredit && !s.exited {
		s.restoreLocked(w)
	}
}

func (s *Session) startFromLocked(w *window, top *uint64, growth wire.Growth) {
	if w.blank = top == nil; top != nil {
		w.top = s.model.Rewind(*top, growth.Gained, growth.Widened)
	}
}

// restoreLocked sends the history after the window's top, then the screen.
func (s *Session) restoreLocked(w *window) {
	top := s.model.Top()
	header := wire.Restore{N: w.syncs, Exited: w.late}
	if w.blank {
		w.blank, w.top = false, s.model.Oldest()
		if w.top < top {
			// History can take seconds to cross a slow link.
			w.sendRestore(header, s.drawLocked(w, top))
		}
	}
	header.Top = &top
	w.sendRestore(header, s.drawLocked(w, w.top))
	w.top, w.behind, w.skipped = top, false, false
}

func (s *Session) drawLocked(w *window, from uint64) [][]byte {
	if w.size == s.sizeLocked() {
		w.crop = nil
		if pulled := w.pulled; pulled > 0 {
			w.pulled = 0
			return append([][]byte{fmt.Appendf(nil, "\x1b[%dH%s", w.size.Rows, strings.Repeat("\n", pulled))}, s.model.Restore(from)...)
		}
		return s.model.Restore(from)
	}
	w.crop = vt.NewCrop(w.size.Cols, w.size.Rows, from)
	return w.crop.Update(s.model)
}

func (s *Session) repaintSoonLocked(w *window) {
	if w.repaint != nil {
		return
	}
	w.repaint = time.AfterFunc(repaintEvery, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		w.repaint = nil
		if w.crop == nil || w.behind || s.exited {
			return
		}
		if update := w.crop.Update(s.model); w.credit > 0 && length(update) <= wire.MaxData {
			w.sendOutput(s.model.Top(), slices.Concat(update...))
			return
		}
		// Only a restore is applied whole or not at all.
		w.behind = true
		s.catchUpLocked(w)
	})
}

// syncLocked handles a window's own request to catch up.
func (s *Session) syncLocked(w *window, sync wire.Sync) {
	// While a window is being dragged, it skips the restores that its resizes cause.
	current := []uint64{s.model.Top()}
	if w.resizedTo == s.model.Top() {
		current = append(current, w.resizedFrom)
	}
	sawAll := !w.behind && w.crop == nil && sync.Top != nil && slices.Contains(current, *sync.Top)
	w.syncs, w.size, w.behind, w.pulled = sync.N, sync.Size.Usable(), true, 0
	if s.startFromLocked(w, sync.Top, sync.Growth); sawAll && sync.Widened > 0 && *sync.Top == w.resizedFrom {
		w.top = min(w.top, w.rewoundTo) // the model no longer has the rows that the terminal is rewrapping
	}
	if w == s.leader && (s.fitLeaderLocked() || sync.CursorRow > 0) && sawAll {
		w.resizedFrom, w.resizedTo, w.rewoundTo = *sync.Top, s.model.Top(), w.top
		s.alignLocked(w, sync)
	}
	s.catchUpAllLocked()
}

// alignLocked allows for what a terminal does by itself when it is resized: it
// moves rows that no longer fit to its scrollback, and may take rows back from there.
func (s *Session) alignLocked(w *window, sync wire.Sync) {
	if sync.CursorRow > 0 && !s.model.AltScreen() {
		w.top, w.pulled = s.model.Top(), max(min(sync.CursorRow, w.size.Rows)-1-s.model.CursorRow(), 0)
	} else if w.top == *sync.Top {
		w.top = s.model.Top()
	}
}

func (s *Session) catchUpAllLocked() {
	for _, w := range s.windows {
		s.catchUpLocked(w)
	}
}

func length(parts [][]byte) (n int) {
	for _, part := range parts {
		n += len(part)
	}
	return n
}
