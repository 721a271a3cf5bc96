//go:build linux

package chaos

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"miao/internal/proc"
	"miao/internal/rig"
	"miao/internal/wire"
)

// session is what the test knows to be true of a session.
type session struct {
	w        *world
	name, id string
	label    string // its name in miao, which starts with name
	host     *host
	windows  []*window
	cols     int
	rows     int

	// These start afresh with each program.
	pid     int
	orders  *os.File
	printed int
	input   input
	wait    *wait // nil if none stands
}

// startSession opens a window for each of readOnly.
func (w *world) startSession(name string, h *host, readOnly ...bool) *session {
	s := w.newSession(name, h)
	s.id = w.laptop.Do(s.runArgs()...)
	s.findProgram()
	for _, flag := range readOnly {
		s.windows = append(s.windows, s.open(flag))
	}
	w.sessions = append(w.sessions, s)
	return s
}

func (w *world) newSession(name string, h *host) *session {
	s := &session{w: w, name: name, label: name, host: h, cols: 100, rows: 30}
	s.prepare()
	w.t.Cleanup(func() { s.orders.Close() })
	return s
}

// stem is outside the home, which may be full.
func (s *session) stem() string { return filepath.Join(s.host.Dir, s.name) }

func (s *session) runArgs() []string {
	self, err := os.Executable()
	rig.Must(s.w.t, err)
	return []string{"run", "--host", s.host.name, "--name", s.name, "--", self, programArg, s.stem()}
}

// prepare makes ready for a new program.
func (s *session) prepare() {
	s.forget()
	rig.Must(s.w.t, syscall.Mkfifo(s.stem(), 0o600))
	orders, err := os.OpenFile(s.stem(), os.O_RDWR, 0)
	rig.Must(s.w.t, err)
	s.orders, s.printed, s.input, s.wait = orders, 0, input{}, nil
}

func (s *session) forget() {
	s.orders.Close()
	for _, file := range append(s.logs(), s.stem()) {
		_ = os.Remove(file) // there is none before the first program
	}
}

// logs has a file for each time that the program has started.
func (s *session) logs() []string {
	found, _ := filepath.Glob(s.stem() + ".*.input")
	return found
}

func (s *session) findProgram() {
	s.w.await(func() string { return unless(len(s.logs()) > 0, "the program of %s has not started", s.name) })
	s.input.log = s.logs()[0]
	s.pid, _ = strconv.Atoi(strings.Split(filepath.Base(s.input.log), ".")[1])
}

func (s *session) order(words ...any) {
	_, err := fmt.Fprintln(s.orders, words...)
	rig.Must(s.w.t, err)
}

func (s *session) print(count int) {
	s.printed += count
	s.order("print", count)
}

// awaitPrinted returns once the holder has taken all but the last few lines.
func (s *session) awaitPrinted() {
	mark := s.stem() + ".printed"
	s.order("touch", mark)
	s.w.await(func() string { return unless(os.Remove(mark) == nil, "the program of %s is held up", s.name) })
}

func (s *session) checkAlive() {
	if _, alive := proc.Find(s.pid); !alive {
		s.w.t.Fatalf("the program of %s died, though its holder was not killed", s.name)
	}
}

// resume brings back a session whose holder was killed.
func (s *session) resume() {
	l := s.w.laptop
	s.w.await(func() string {
		row := l.Row(s.id)
		return unless(row.Status == wire.StatusLost && !row.Offline, "%s is not lost, but %s", s.name, wire.JSON(row))
	})
	for _, win := range s.windows {
		s.w.await(func() string {
			return unless(win.HasExited(), "a window stays on the lost %s:\n%s", s.name, win.Screen())
		})
	}
	s.w.await(func() string { _, alive := proc.Find(s.pid); return unless(!alive, "%s outlives its terminal", s.name) })
	s.checkKeys()
	s.prepare()
	if id := l.Do("resume", s.id); id != s.id {
		s.w.t.Fatalf("%s was resumed as %s, not as %s", s.name, id, s.id)
	}
	s.findProgram()
	for i, win := range s.windows {
		s.windows[i] = s.open(win.readOnly)
	}
}

// checkRows wants the sessions' rows and no others, each with its one program.
func (w *world) checkRows() {
	w.await(func() (lacking string) {
		rows := w.laptop.Rows()
		for _, s := range w.sessions {
			s.checkAlive()
			if len(s.logs()) != 1 {
				w.t.Fatalf("the program of %s started more than once: %q", s.name, s.logs())
			}
			row, _ := wire.Find(rows, s.id)
			isRight := row.PID == s.pid && !row.Offline && row.Clients == len(s.windows) && (row.Status == wire.StatusApproval) == (s.wait != nil)
			lacking = cmp.Or(lacking, unless(isRight, "%s has the pid %d, %d windows and the wait %v, but the row %s", s.name, s.pid, len(s.windows), s.wait, wire.JSON(row)))
		}
		return cmp.Or(lacking, unless(len(rows) == len(w.sessions), "there are other rows: %s", wire.JSON(rows)))
	})
}

func (w *world) checkDashboard() {
	w.await(func() (lacking string) {
		screen := w.dashboard.Screen()
		if w.dashboard.HasExited() {
			w.t.Fatalf("the dashboard has ended:\n%s", screen)
		}
		for _, s := range w.sessions {
			lacking = cmp.Or(lacking, unless(strings.Contains(screen, s.name), "the dashboard lacks %s:\n%s", s.name, screen))
		}
		return cmp.Or(lacking, unless(!strings.Contains(screen, "offline"), "the dashboard has a host offline:\n%s", screen))
	})
}
