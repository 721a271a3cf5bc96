//go:build linux

package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"miao/internal/proc"
	"miao/internal/rig"
	"miao/internal/wire"
)

// fault is something that goes wrong. Its strike returns once the cause is gone,
// and the user has done what only the user can.
type fault struct {
	name                string
	weight              int // less for those that take seconds
	needsSSH, needsRoot bool
	strike              func(*world, step)
}

var faults = []fault{
	{name: "a cut link", weight: 6, needsSSH: true, strike: func(_ *world, s step) { s.target.host.ssh.Network.Cut() }},
	{name: "a short stall", weight: 3, needsSSH: true, strike: func(w *world, s step) { w.stall(s.target.host, s.upTo(wire.MaxInputDelay)) }},
	{name: "a long stall", weight: 1, needsSSH: true, strike: (*world).stallLong},
	{name: "a half-open link", weight: 2, needsSSH: true, strike: (*world).loseLink},
	{name: "a stopped laptop", weight: 2, strike: (*world).sleep},
	{name: "a killed window", weight: 5, strike: (*world).killWindow},
	{name: "a killed dashboard", weight: 2, strike: (*world).killDashboard},
	{name: "a killed hub", weight: 4, strike: (*world).killHub},
	{name: "a killed link", weight: 5, strike: (*world).killLink},
	{name: "a killed sshd", weight: 4, needsSSH: true, strike: func(_ *world, s step) { s.target.host.ssh.KillServers() }},
	{name: "a killed holder", weight: 4, strike: (*world).killHolder},
	{name: "an upgrade", weight: 1, strike: (*world).upgrade},
	{name: "a deleted socket folder", weight: 4, strike: (*world).deleteSockets},
	{name: "a full disk", weight: 4, needsRoot: true, strike: (*world).fillDisk},
	{name: "a resize storm", weight: 4, strike: (*world).resize},
}

func (w *world) stall(h *host, length time.Duration) {
	h.ssh.Network.Stall()
	began := time.Now()
	w.pass(length)
	for _, s := range w.sessions {
		if s.host == h {
			s.markStale(began)
		}
	}
	h.ssh.Network.Restore()
}

func (w *world) stallLong(s step) {
	w.isAway = false
	w.stall(s.target.host, staleAfter+time.Second)
}

func (w *world) loseLink(s step) {
	s.target.host.ssh.Network.Lose()
	s.target.host.ssh.Network.Restore()
}

func (w *world) sleep(s step) {
	windows := []*rig.Window{w.dashboard}
	for _, session := range w.sessions {
		for _, win := range session.windows {
			windows = append(windows, win.Window)
		}
	}
	var moved []*rig.Host // a laptop may wake on the same network
	for _, h := range w.hosts[1:] {
		if s.IntN(4) > 0 {
			moved = append(moved, h.ssh)
		}
	}
	w.laptop.Sleep(moved, windows, func() {
		for _, session := range w.sessions {
			session.print(s.IntN(2 * scrollback))
		}
	})
}

func kill(pids []int) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
	}
}

func (w *world) killWindow(s step) {
	n := s.IntN(len(s.target.windows))
	win := s.target.windows[n]
	win.Signal(syscall.SIGKILL)
	s.target.windows[n] = s.target.open(win.readOnly)
}

func (w *world) killDashboard(step) {
	w.dashboard.Signal(syscall.SIGKILL)
	w.openDashboard()
}

func (w *world) killHub(step) { kill(w.census()[hubPart]) }

// killLink takes the shell that is deploying, if there is no link yet.
func (w *world) killLink(s step) {
	h := s.target.host
	if h.ssh == nil {
		kill(h.Processes(proc.LinkRole))
		return
	}
	kill(slices.DeleteFunc(h.Processes(""), func(pid int) bool {
		env := proc.Environ(pid)
		return env.Get(proc.SessionVar) != "" || strings.HasPrefix(env.Get(proc.RoleVar), proc.HolderRole(""))
	}))
}

func (w *world) killHolder(s step) {
	s.target.wait.least = 0 // the question may die with its program
	s.target.host.Signal(proc.HolderRole(s.target.id), syscall.SIGKILL)
	s.target.resume()
}

// install puts miao on the laptop as an installer would. Another version is the same
// code with other digits, which spares a build and gives the server a new hash.
func (w *world) install(version string) {
	for _, name := range []string{"miao-server", "miao"} {
		path := filepath.Join(filepath.Dir(w.laptop.Miao), name)
		rig.WriteFile(w.t, path+".new", strings.ReplaceAll(rig.ReadFile(filepath.Join(rig.Bin(), name)), rig.Version, version))
		rig.Must(w.t, os.Rename(path+".new", path))
	}
}

func (w *world) upgrade(step) {
	w.upgrades = min(w.upgrades+1, 799) // 9.9.9 is the last that fits
	number := 200 + w.upgrades
	version := fmt.Sprintf("%d.%d.%d", number/100, number/10%10, number%10)
	for _, h := range w.hosts { // as if a month had passed, so that the new link clears unused builds away
		builds, _ := filepath.Glob(h.Path(".cache/captain-miao/server/*"))
		for _, build := range builds {
			_ = os.Chtimes(build, time.Time{}, time.Now().AddDate(0, -1, 0)) // an upload may have just been renamed
		}
	}
	w.install(version)
	for _, h := range w.hosts {
		w.await(func() string {
			w.tick()
			found := w.hostState(h)
			return unless(found.State == wire.HostConnected && found.ServerVersion == version, "%s has not got %s: %+v", h.name, version, found)
		})
	}
}

func (w *world) deleteSockets(s step) {
	w.await(func() string { // a socket may be bound meanwhile
		err := os.RemoveAll(s.target.host.Dirs().Sockets)
		return unless(err == nil, "the sockets stay: %v", err)
	})
}

func (w *world) fillDisk(s step) {
	h := s.target.host
	if s.IntN(3) == 0 {
		h = w.hosts[0]
	}
	free := h.FillDisk()
	// A rename makes the holder write its record.
	w.laptop.Try("rename", s.target.id, s.target.name+" on a full disk")
	w.pass(200*time.Millisecond + s.upTo(400*time.Millisecond))
	w.checkStored()
	free()
	w.await(func() string {
		// A host on which an install has failed waits for the user, and a command tries it again.
		renamed := w.laptop.Try("rename", s.target.id, s.target.name)
		if renamed.Code != 0 && w.hostState(s.target.host).State == wire.HostFailed {
			w.laptop.Try("host", "resume", s.target.host.name)
		}
		return unless(renamed.Code == 0, "%s cannot be renamed: %s", s.target.name, renamed.Stderr)
	})
}

func (w *world) resize(s step) {
	session := s.target
	for range 5 + s.IntN(40) {
		pick(s.Rand, session.windows).Resize(10+s.IntN(150), 3+s.IntN(50))
		w.dashboard.Resize(10+s.IntN(150), 3+s.IntN(50))
		w.pass(s.upTo(20 * time.Millisecond))
	}
	session.cols, session.rows = 70+s.IntN(60), 10+s.IntN(40) // no line wraps at this size
	for _, win := range session.windows {
		win.Resize(session.cols, session.rows)
		win.resized = true
	}
	w.dashboard.Resize(120, 30)
}
