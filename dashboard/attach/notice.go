package attach

import (
	"fmt"
	"time"

	"github.com/clipperhouse/displaywidth"

	"miao/internal/plain"
)

// noticeLife is how long a passing notice stays, unless the user types.
const noticeLife = 6 * time.Second

// notice is a line over the bottom row. Drawing it spoils that row and the
// cursor, so only a catch-up takes it away.
type notice struct {
	text    string
	passing bool
	drawn   bool
	timer   *time.Timer
}

// announce shows text after a delay, until it is withdrawn.
func (s *screen) announce(delay time.Duration, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setNoticeLocked("", false)
	s.afterLocked(delay, func() {
		s.setNoticeLocked(text, false)
		s.drawNoticeLocked()
		s.flushLocked()
	})
}

// withdraw ends an announcement, which the next restore erases.
func (s *screen) withdraw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setNoticeLocked("", false)
}

// tell shows text for a few seconds.
func (s *screen) tell(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setNoticeLocked(text, true)
	s.afterLocked(noticeLife, s.dismissLocked)
	if !s.behind {
		s.drawNoticeLocked()
		s.flushLocked()
	}
}

func (s *screen) dismissNotice() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dismissLocked()
}

func (s *screen) dismissLocked() {
	if !s.notice.passing {
		return
	}
	if s.setNoticeLocked("", false); s.notice.drawn {
		s.resync()
	}
}

func (s *screen) setNoticeLocked(text string, passing bool) {
	if s.notice.timer != nil {
		s.notice.timer.Stop()
	}
	s.notice.text, s.notice.passing, s.notice.timer = text, passing, nil
}

// afterLocked runs change under the lock, unless the notice is replaced first.
func (s *screen) afterLocked(delay time.Duration, change func()) {
	var timer *time.Timer
	timer = time.AfterFunc(delay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.notice.timer == timer {
			change()
		}
	})
	s.notice.timer = timer
}

func (s *screen) drawNoticeLocked() {
	if s.notice.text == "" {
		return
	}
	s.beginLocked()
	text := displaywidth.TruncateString(" miao: "+plain.Line(s.notice.text)+" ", s.size.Cols-1, "…")
	s.clearBottomLocked("\x1b[?25l\x1b[7m" + text + "\x1b[m" + endFrame)
	s.notice.drawn = true
}

func (s *screen) eraseNoticeLocked() (wasDrawn bool) {
	if s.notice.drawn {
		s.clearBottomLocked("")
	}
	return s.notice.drawn
}

// clearBottomLocked goes through the filter, which must know of all that is to be undone.
func (s *screen) clearBottomLocked(then string) {
	const plainText = "\x1b[m\x1b]8;;\x1b\\\x1b(B\x0f"
	s.buf = s.filter.Append(s.buf, fmt.Appendf(nil, "%s\x1b[%d;1H\x1b[2K%s", plainText, s.size.Rows, then))
}
