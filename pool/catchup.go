package pool

import (
	"slices"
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
	sawAll := !w.behind && w.crop == nil && sync.Top != nil && *sync.Top == s.model.Top()
	w.syncs, w.size, w.behind = sync.N, sync.Size.Usable(), true
	w.startFrom(sync.Top)
	if w == s.leader && s.fitLeaderLocked() && sawAll {
		// Its terminal has itself moved to scrollback the rows that no longer fit.
		w.top = s.model.Top()
	}
	s.catchUpAllLocked()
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
