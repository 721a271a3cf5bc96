package pool

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"miao/internal/proc"
)

const (
	// killGrace is how long processes get to end by themselves.
	killGrace = 2 * time.Second
	// killPatience gives up on a process that not even KILL ends.
	killPatience = 10 * time.Second
	killPoll     = 10 * time.Millisecond
)

// Foreground returns the pid of the job that reads the keyboard, or 0.
func (s *Session) Foreground() int { return s.pty.foreground() }

// front names the processes of the foreground job.
func (s *Session) front() (names []string) {
	group := s.Foreground()
	for _, p := range proc.Descendants(os.Getpid()) {
		if p.Group == group {
			names = append(names, p.Name)
		}
	}
	return names
}

// Kill ends the program and everything that it started.
func (s *Session) Kill() error {
	s.mayRead.Ring()
	err := Sweep(s.spec.ID, os.Getpid())
	if err == nil {
		select {
		case <-s.finished:
		case <-time.After(killPatience):
		}
	}
	return err
}

// Sweep ends a session's processes: those marked with its id, and the
// descendants of these and of its holder, if it still has one (else pass 0).
func Sweep(id string, holder int) error {
	asked := map[int]bool{}
	var start time.Time // from the first signal, however long a busy machine takes to list its processes
	for ; ; time.Sleep(killPoll) {
		pids, err := members(id, holder)
		if err != nil || len(pids) == 0 {
			return err
		}
		if start.IsZero() {
			start = time.Now()
		}
		if time.Since(start) > killPatience {
			return fmt.Errorf("processes %v do not end; they may be stuck on a disk, or belong to another user", pids)
		}
		for _, pid := range pids {
			if time.Since(start) > killGrace {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !asked[pid] {
				asked[pid] = true
				for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM, syscall.SIGCONT} {
					_ = syscall.Kill(pid, signal)
				}
			}
		}
	}
}

// members never enters a hub, a link or another holder, which an agent may have started.
func members(id string, holder int) ([]int, error) {
	all, err := proc.List()
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	children := map[int][]int{}
	var next []int
	for _, p := range all {
		env := proc.Environ(p.PID)
		if env.Get(proc.RoleVar) != "" || p.PID == os.Getpid() {
			continue
		}
		children[p.Parent] = append(children[p.Parent], p.PID)
		if env.Get(proc.SessionVar) == id || holder != 0 && p.Parent == holder {
			next = append(next, p.PID)
		}
	}
	var found []int
	for len(next) > 0 {
		pid := next[0]
		found, next = append(found, pid), append(next[1:], children[pid]...)
		delete(children, pid)
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}
