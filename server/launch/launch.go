// Package launch turns a request for a session into a command that can be run
// on this host, or into the reason why it cannot.
package launch

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"miao/internal/paths"
	"miao/internal/proc"
	"miao/internal/wire"
	"miao/server/agent"
)

// Plan is a request with its program, directory and environment worked out.
type Plan struct {
	wire.Start
	// Path is the program, and Argv0 the name it is given.
	Path  string `json:"path"`
	Argv0 string `json:"argv0"`
	Home  string `json:"home"`
	// Umask is the login's, if it was asked.
	Umask *int `json:"umask,omitempty"`
}

// Resolve plans a session. server is this executable.
func Resolve(start wire.Start, server string) (Plan, error) {
	if err := check(start); err != nil {
		return Plan{}, err
	}
	env, isLogin := proc.Env(start.Env), start.Env == nil
	if isLogin {
		env = os.Environ()
	}
	plan := Plan{Start: start, Home: cmp.Or(env.Get("HOME"), os.Getenv("HOME"))}
	var err error
	if plan.Dir, err = resolveDir(start.Dir, plan.Home); err != nil {
		return Plan{}, err
	}
	program, advice := plan.program(env)
	// The shell reads its start-up files itself.
	if isLogin && start.Agent != agent.Shell {
		env = loginEnv(env, server, func(env proc.Env) bool { return lookPath(program, plan.Dir, env) != "" })
	}
	if plan.Path = lookPath(program, plan.Dir, env); plan.Path == "" {
		return Plan{}, wire.Errorf(wire.CodeNotFound, "%s", advice)
	}
	if start.Agent == "" {
		plan.Args = start.Args[1:]
	}
	if plan.Argv0 = program; start.Agent == agent.Shell {
		plan.Argv0 = loginName(program)
	}
	if mask, err := strconv.Atoi(env.Get(umaskVar)); err == nil {
		plan.Umask = &mask
	}
	plan.Env = sessionEnv(env.Without(umaskVar), start.Terminal).With("PWD", plan.Dir)
	return plan, nil
}

func check(start wire.Start) error {
	isAgent := agent.Find(start.Agent) != nil
	switch {
	case !wire.ValidID(start.ID):
		return wire.Errorf(wire.CodeInvalid, "%q is not a session id", start.ID)
	case start.Agent == "" && len(start.Args) == 0:
		return wire.Errorf(wire.CodeInvalid, "no command was given")
	case start.Agent != "" && start.Agent != agent.Shell && !isAgent:
		return wire.Errorf(wire.CodeInvalid, "there is no agent %q; choose from %s, or start any program with `miao run`",
			start.Agent, strings.Join(agent.IDs(), ", "))
	case start.Prompt != "" && !isAgent:
		return wire.Errorf(wire.CodeInvalid, "only an agent takes a prompt; type into this session with `miao send`")
	case start.Scrollback != nil && (*start.Scrollback < 0 || *start.Scrollback > wire.MaxScrollback):
		return wire.Errorf(wire.CodeInvalid, "scrollback must be from 0 to %d lines", wire.MaxScrollback)
	case slices.ContainsFunc(append([]string{start.Prompt}, start.Args...), func(arg string) bool { return len(arg) > maxArg }):
		return wire.Errorf(wire.CodeTooLarge, "a prompt or argument is over the limit of %d KB; send long text with `miao send SESSION -`", maxArg>>10)
	}
	return wire.CheckName(start.Name)
}

// maxArg is just under what Linux allows one argument.
const maxArg = 127 << 10

// program returns what to run, and what to say if it is missing.
func (p Plan) program(env proc.Env) (name, advice string) {
	if adapter := agent.Find(p.Agent); adapter != nil {
		return adapter.Program, adapter.Program + " is not installed, or not on the PATH; install it there with `" + adapter.Install + "`"
	}
	if p.Agent == agent.Shell {
		name = userShell(env)
		return name, "the shell " + name + " cannot be run; check $SHELL"
	}
	return p.Args[0], p.Args[0] + " is not an executable file or on the PATH; install it there, or give its full path"
}

func resolveDir(dir, home string) (string, error) {
	if dir = paths.Expand(dir, home); !filepath.IsAbs(dir) {
		dir = filepath.Join(home, dir)
	}
	dir = filepath.Clean(dir)
	err := unix.Access(dir+"/.", unix.X_OK)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", wire.Errorf(wire.CodeNotFound, "the directory %s does not exist; create it, or choose another with --dir", dir)
	case err != nil:
		return "", wire.Errorf(wire.CodeInvalid, "cannot enter %s: %v; choose another directory with --dir", dir, err)
	}
	return dir, nil
}

// lookPath is exec.LookPath for another process's directory and PATH.
func lookPath(program, dir string, env proc.Env) string {
	folders := filepath.SplitList(env.Get("PATH"))
	if strings.Contains(program, "/") {
		folders, program = []string{""}, paths.Expand(program, env.Get("HOME"))
	}
	for _, folder := range folders {
		path := filepath.Join(folder, program)
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil {
			return path
		}
	}
	return ""
}
