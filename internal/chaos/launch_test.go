//go:build linux

package chaos

import (
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"miao/internal/proc"
	"miao/internal/rig"
	"miao/internal/wire"
)

// launching is a session that is started only to be struck, and is then killed.
type launching struct {
	*session
	holderKilled bool
}

// launch may fail, but starts no program twice, and none without a row.
func (w *world) launch(s step) func() {
	l := &launching{session: w.newSession("extra"+strconv.Itoa(len(w.waits)), s.target.host)}
	w.launching = l
	wait := w.background(l.runArgs()...)
	w.pass(s.upTo(100 * time.Millisecond))
	return func() {
		outcome := wait()
		if outcome.Code == 0 && l.holderKilled {
			w.laptop.AwaitStatus(l.name, wire.StatusLost)
		} else if outcome.Code == 0 {
			l.findProgram()
			w.laptop.AwaitRow(l.name, func(r wire.Row) bool { return r.PID == l.pid && !r.Offline })
		}
		w.await(func() string {
			if row := w.laptop.Row(l.name); row.ID != "" {
				w.laptop.Do("kill", row.ID)
			}
			return unless(len(l.holders())+len(l.records()) == 0, "a launch left %v and %q with no row: %+v", l.holders(), l.records(), outcome)
		})
		if len(l.logs()) > 1 {
			w.t.Fatalf("one launch started %q", l.logs())
		}
		l.forget()
		w.launching = nil
	}
}

func (l *launching) killHolder() {
	rig.Until(l.w.t, "the new holder", func() bool { return len(l.holders()) > 0 })
	kill(l.holders())
	l.holderKilled = true
}

// holders and records are those of no lasting session, since a launch that fails tells no id.
func (l *launching) holders() []int {
	return slices.DeleteFunc(l.host.Processes(proc.HolderRole("")), func(pid int) bool {
		return slices.ContainsFunc(l.w.sessions, func(s *session) bool { return proc.HasRole(pid, proc.HolderRole(s.id)) })
	})
}

func (l *launching) records() []string {
	found, _ := filepath.Glob(filepath.Join(l.host.Dirs().Sessions(), "*.json"))
	return slices.DeleteFunc(found, func(path string) bool {
		return slices.ContainsFunc(l.w.sessions, func(s *session) bool { return filepath.Base(path) == s.id+".json" })
	})
}
