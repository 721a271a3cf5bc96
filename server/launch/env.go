package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"miao/internal/proc"
	"miao/internal/wire"
	"miao/server/agent"
)

const fallbackTerm = "xterm-256color"

// outerVars describe a terminal that the session is not in, and may outlive.
var outerVars = []string{
	"TMUX", "TMUX_PANE", "STY", "WINDOW", "ZELLIJ", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID",
	"COLUMNS", "LINES", "SSH_TTY", "GPG_TTY", "OLDPWD", "_",
}

func sessionEnv(env proc.Env, terminal wire.Terminal) proc.Env {
	env = env.Without(outerVars...).Without(agent.SessionVars()...)
	for _, name := range wire.TerminalVars {
		if value := terminal.Env[name]; value != "" {
			env = env.With(name, value)
		}
	}
	if !hasTerminfo(env) {
		env = env.With("TERM", fallbackTerm)
	}
	if env.Get("LANG")+env.Get("LC_ALL")+env.Get("LC_CTYPE") == "" {
		env = env.With("LANG", map[string]string{"linux": "C.UTF-8", "darwin": "en_US.UTF-8"}[runtime.GOOS])
	}
	return env
}

func hasTerminfo(env proc.Env) bool {
	term := env.Get("TERM")
	if term == "" || term == "dumb" || strings.Contains(term, "/") {
		return false
	}
	folders := append(filepath.SplitList(env.Get("TERMINFO_DIRS")), env.Get("TERMINFO"),
		filepath.Join(env.Get("HOME"), ".terminfo"), "/etc/terminfo", "/lib/terminfo", "/usr/share/terminfo")
	for _, folder := range folders {
		// macOS names the subfolders in hex.
		for _, initial := range []string{term[:1], fmt.Sprintf("%02x", term[0])} {
			if _, err := os.Stat(filepath.Join(folder, initial, term)); err == nil && folder != "" {
				return true
			}
		}
	}
	return false
}
