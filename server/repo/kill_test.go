package repo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"miao/internal/wire"
)

const victimVariable = "MIAO_TEST_VICTIM"

// victim is a request for a process of its own, which is killed while it works.
type victim struct {
	Merge    *wire.MemberRef
	Rollback *wire.CheckpointRef
	Launch   *wire.FleetLaunch
	// Fuse, if set, is a file whose appearance kills the process.
	Fuse string
}

func runVictim(request string) {
	var v victim
	err := json.Unmarshal([]byte(request), &v)
	env := append(os.Environ(), fmt.Sprint("VICTIM_PID=", os.Getpid()))
	ctx, host := context.Background(), New(filepath.Join(os.Getenv("HOME"), "state"), env, nil)
	host.audit = func(AuditEntry) error {
		if v.Fuse != "" {
			go func() {
				for errorOf(os.Stat(v.Fuse)) != nil {
				}
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			}()
		}
		return nil
	}
	switch {
	case v.Merge != nil:
		_, err = host.Merge(ctx, *v.Merge)
	case v.Rollback != nil:
		_, err = host.Rollback(ctx, *v.Rollback)
	case v.Launch != nil:
		_, err = host.Launch(ctx, *v.Launch, &fakeSessions{running: map[string]wire.Start{}})
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	syscall.Exit(0)
}

// killingGit runs the real git, and kills its caller instead of returning from the last call that is allowed.
const killingGit = `#!/bin/sh
"$REAL_GIT" "$@"
status=$?
printf x >>"$HOME/calls"
read calls <"$HOME/calls"
if [ ${#calls} -ge "$ALLOWED" ]; then kill -KILL "$VICTIM_PID"; fi
exit $status
`

// killed runs v for at most this many git commands, or any number if that is 0,
// and reports whether it died. It returns once every git that v started has ended too.
func (m *machine) killed(v victim, commands int) bool {
	m.t.Helper()
	self, err := os.Executable()
	m.check(err)
	cmd := exec.Command(self)
	env := m.env.With(victimVariable, string(wire.JSON(v)))
	if commands > 0 {
		realGit, err := exec.LookPath("git")
		m.check(err)
		m.at(m.home).write(files{"bin/git": killingGit, "calls": ""})
		env = append(env.With("PATH", m.home+"/bin:"+env.Get("PATH")), "REAL_GIT="+realGit, fmt.Sprint("ALLOWED=", commands))
	}
	output, inherited, err := os.Pipe()
	m.check(err)
	defer output.Close()
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = env, inherited, inherited, []*os.File{inherited}
	m.check(cmd.Start())
	inherited.Close()
	words, _ := io.ReadAll(output)
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() > 0 {
		m.t.Fatalf("%v: %s", err, words)
	}
	return !cmd.ProcessState.Success()
}

// isBetween fails unless each file is whole, as one of the two has it.
func (f folder) isBetween(before, after files) {
	f.t.Helper()
	now := f.files()
	for name := range before.with(after).with(now) {
		if now[name] != before[name] && now[name] != after[name] {
			f.t.Fatalf("%s is %q, neither %q nor %q", name, now[name], before[name], after[name])
		}
	}
}

func TestAMergeKilledAfterAnyStepLosesNothing(t *testing.T) {
	r := newMachine(t).repository("app", files{"poem": poem, "deleted": "1", "mine": "1", "dir": "1"})
	m := r.launch(1)[0]
	work := files{"poem": poemWith("one", "ONE"), "mine": "1", "dir/new": "2"}
	m.become(work)
	r.write(files{"mine": "22", "notes": "1"})
	before, after := r.files(), work.with(files{"mine": "22", "notes": "1"})
	wasHalfDone := false
	for commands := 1; r.killed(victim{Merge: &m.ref}, commands); commands++ {
		r.isBetween(before, after)
		r.same(m.files(), work)
		r.same(m.verdict(), wire.ReviewPending)
		wasHalfDone = wasHalfDone || r.files()["poem"] == poem && r.git("diff", "--cached", "--name-only") != ""
	}
	r.same(wasHalfDone, true)
	r.same(r.files(), after)
	r.same(r.git("status", "--porcelain", "--no-renames"), "D  deleted\nD  dir\nA  dir/new\n M mine\nM  poem\n?? notes")
}

func TestARollbackKilledAfterAnyStepLosesNothing(t *testing.T) {
	old := files{"a": "1", "deleted": "1"}
	r := newMachine(t).repository("app", old)
	ref := wire.CheckpointRef{Repo: r.dir, SHA: r.checkpoint().SHA}
	work := files{"a": "22", "new": "2"}
	r.become(work)
	commands := 1
	for ; r.killed(victim{Rollback: &ref}, commands); commands++ {
		r.same(r.files(), work)
	}
	r.same(commands > 5, true)
	r.same(r.files(), old)
	r.rollback(r.List(t.Context()).Checkpoints[0])
	r.same(r.files(), work)
}

// manyFiles take long enough to put in place for a kill to land among them. The file "0" goes first.
func manyFiles() (old, fresh files) {
	old, fresh = files{}, files{"0": "fresh"}
	for n := range 400 {
		name := fmt.Sprint("file", n)
		old[name], fresh[name] = "old", "fresh"
	}
	return old, fresh
}

// killAmongFiles tries until a kill leaves some files written and some not. After a miss, reset puts things back.
func (f folder) killAmongFiles(v victim, reset func()) {
	v.Fuse = f.path("0")
	for range 20 {
		if f.killed(v, 0) && f.files()["file99"] == "old" {
			return
		}
		reset()
	}
	f.t.Fatalf("no kill landed among the files")
}

func TestAMergeKilledAmongItsFilesIsFinishedByTheNext(t *testing.T) {
	old, fresh := manyFiles()
	r := newMachine(t).repository("app", old)
	m := r.launch(1)[0]
	m.write(fresh)
	r.killAmongFiles(victim{Merge: &m.ref}, func() { r.git("reset", "-q", "--hard") })
	r.isBetween(old, fresh)
	m.merge()
	r.same(r.files(), fresh)
	r.same(r.git("diff", "--name-only"), "")
}

func TestARollbackKilledAmongItsFilesCanBeUndone(t *testing.T) {
	work, target := manyFiles()
	r := newMachine(t).repository("app", target)
	ref := wire.CheckpointRef{Repo: r.dir, SHA: r.checkpoint().SHA}
	r.become(work)
	r.killAmongFiles(victim{Rollback: &ref}, func() { r.become(work) })
	r.isBetween(work, target)
	r.rollback(r.List(t.Context()).Checkpoints[0])
	r.same(r.files(), work)
}

func TestALaunchKilledAfterAnyStepCanBeCleaned(t *testing.T) {
	r := newMachine(t).repository("app", files{"a": "1"})
	request := wire.FleetLaunch{ID: "fleet1", Dir: r.dir, Agents: []string{"claude", "codex"}, Task: "fix"}
	first, cleaned := member{r, wire.MemberRef{Fleet: request.ID, Member: 1}}, 0
	for commands := 1; r.killed(victim{Launch: &request}, commands); commands++ {
		if len(r.List(t.Context()).Fleets) > 0 {
			r.refused(first.tryMerge(), wire.CodeLost, "cut short")
			r.check(first.clean(true))
			cleaned++
		}
		r.noFleetIsLeft()
	}
	r.same(cleaned > 0, true)
}
