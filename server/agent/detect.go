package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"miao/internal/proc"
)

// interpreters run an agent's script. Package runners such as npx and uv start one of these in turn.
var interpreters = []string{"node", "nodejs", "bun", "deno", "python", "sh", "bash", "dash", "zsh"}

// valued are the interpreters' own options that take the next argument.
var valued = []string{"-r", "--require", "--import", "--loader", "--config", "-X", "-W"}

// Running is an agent's process.
type Running struct {
	*Adapter
	PID int
	// Args follow the program or its script.
	Args []string
	Env  proc.Env
	// Known is what the holder has learnt so far.
	Known Facts
}

// Identify says which agent a process is, if any.
func (s Set) Identify(pid int) (Running, bool) {
	args := proc.Args(pid)
	if len(args) == 0 {
		return Running{}, false
	}
	adapter, args := s.match(args)
	if adapter == nil || adapter.IsNamesake != nil && adapter.IsNamesake(proc.Executable(pid)) {
		return Running{}, false
	}
	return Running{Adapter: adapter, PID: pid, Args: args, Env: proc.Environ(pid)}, true
}

// Has reports whether a process is one of the agents. A shell script that starts one is not.
func (s Set) Has(pid int) bool {
	running, ok := s.Identify(pid)
	return ok && !slices.Contains(shells, filepath.Base(append(proc.Args(running.PID), "")[0]))
}

func (s Set) match(args []string) (*Adapter, []string) {
	own := withoutInterpreter(args)
	name := filepath.Base(own[0])
	isScript := len(own) < len(args)
	for _, a := range s {
		isCommand := func(command string) bool {
			command = filepath.Base(command)
			// A short name with an extension is more likely someone's pi.py.
			return command == name || isScript && len(command) > 2 && command == strings.TrimSuffix(name, filepath.Ext(name))
		}
		isPackage := func(folder string) bool {
			return isScript && (strings.Contains(own[0], "/"+folder+"/") || strings.HasPrefix(own[0]+"@", "npm:"+folder+"@"))
		}
		if slices.ContainsFunc(a.Commands, isCommand) || slices.ContainsFunc(a.Packages, isPackage) {
			return a, own[1:]
		}
	}
	return nil, nil
}

// withoutInterpreter returns a command line from its script on.
func withoutInterpreter(args []string) []string {
	if !slices.Contains(interpreters, strings.ToLower(strings.TrimRight(filepath.Base(args[0]), "0123456789."))) {
		return args
	}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"-c", "-lc", "-ic", "-e", "-ec"}, arg): // what follows is code
			return args
		case slices.Contains(valued, arg):
			i++
		case !strings.HasPrefix(arg, "-") && arg != "run":
			return args[i:]
		}
	}
	return args
}
