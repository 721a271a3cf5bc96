package agent

import (
	"slices"
	"strings"
)

// These programs use Ctrl-V themselves.
var (
	editors = []string{"vi", "vim", "nvim", "view", "vimdiff", "emacs", "nano", "pico", "micro", "hx", "kak", "less"}
	shells  = []string{"sh", "bash", "dash", "zsh", "fish", "ksh", "tcsh", "csh", "nu"}
)

// TakesImages reports whether Ctrl-V should paste an image into a session of
// the agent, given the names of the processes that read its keyboard.
func TakesImages(id string, front []string) bool {
	agentInFront, onlyShells := Find(id) != nil, true
	for _, name := range front {
		name, _, _ = strings.Cut(name, ".") // Debian has vim.basic
		name, _, _ = strings.Cut(name, "-") // and emacs-nox
		if slices.Contains(editors, name) {
			return false
		}
		agentInFront = agentInFront || slices.ContainsFunc(adapters, func(a *Adapter) bool { return a.Program == name })
		onlyShells = onlyShells && slices.Contains(shells, name)
	}
	// A command that was started by name may be an agent that has no adapter.
	return agentInFront || id != Shell && !onlyShells
}
