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

// TakesImages reports whether Ctrl-V should paste an image, given the names of the processes that
// read the keyboard. A command that was started by name may be an agent that has no adapter.
func TakesImages(isAgent, isCommand bool, front []string) bool {
	onlyShells := true
	for _, name := range front {
		name, _, _ = strings.Cut(name, ".") // Debian has vim.basic
		name, _, _ = strings.Cut(name, "-") // and emacs-nox
		if slices.Contains(editors, name) {
			return false
		}
		onlyShells = onlyShells && slices.Contains(shells, name)
	}
	return isAgent || isCommand && !onlyShells
}
