package terminals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"miao/internal/proc"
)

var backends = []string{"zellij", "tmux", "iterm", "ghostty", "wezterm", "kitty", "inline"}

// ErrInline means that sessions are to be attached in place.
var ErrInline = errors.New("this terminal has no windows that miao can open")

// Options say which terminal to drive.
type Options struct {
	// Env is the environment of a process in the terminal, or a Terminal's Locator.
	Env proc.Env
	// Backend is a value of terminal.backend, or "" to go by Env.
	Backend       string
	KittyPassword string
	// Dir is a private folder for the windows' tags. It need not outlast a reboot.
	Dir string
}

// Detect returns the terminal that the options lead to. It does not ask the
// terminal anything, so a refusal shows only at the first call.
func Detect(ctx context.Context, o Options) (*Terminal, error) {
	t := &Terminal{name: o.Backend, env: o.Env, tags: tags(o.Dir)}
	if t.name == "" {
		t.name = guess(o.Env)
	}
	if variable := needs[t.name]; variable != "" && o.Env.Get(variable) == "" {
		return nil, fmt.Errorf("the backend is %s, but miao does not run in it: %s is not set", t.name, variable)
	}
	switch t.name {
	case "zellij":
		err := t.step(ctx, "read its version", func(ctx context.Context) (err error) {
			t.backend, err = newZellij(ctx, o)
			return err
		})
		if err != nil {
			return nil, err
		}
	case "tmux":
		t.backend = tmux{o.Env}
	case "iterm":
		t.backend = iterm{app{o.Env, "iTerm", "iTerm2"}}
	case "ghostty":
		t.backend = ghostty{app{o.Env, "Ghostty", "ghostty"}}
	case "wezterm":
		t.backend = wezterm{o.Env}
	case "kitty":
		t.backend = kitty{o.Env, o.KittyPassword}
	case "inline":
		return nil, ErrInline
	default:
		return nil, fmt.Errorf("%q is not a terminal backend; use one of %s", t.name, strings.Join(backends, ", "))
	}
	return t, nil
}

// needs names the variable without which a terminal's own client would pick just any instance.
var needs = map[string]string{"zellij": "ZELLIJ_SESSION_NAME", "tmux": "TMUX", "wezterm": "WEZTERM_PANE"}

// guess trusts the variables that every terminal sets over those that one may have inherited.
func guess(env proc.Env) string {
	program := env.Get("TERM_PROGRAM")
	// ssh may pass TERM_PROGRAM on, and the app on this machine is not the user's then.
	canScript := lookPath(env, "osascript") != "" && env.Get("SSH_CONNECTION") == ""
	switch {
	case env.Get("ZELLIJ_SESSION_NAME") != "":
		return "zellij"
	case env.Get("TMUX") != "":
		return "tmux"
	case env.Get("KITTY_WINDOW_ID") != "" && (env.Get("TERM") == "xterm-kitty" || program == ""):
		return "kitty"
	case program == "iTerm.app" && canScript:
		return "iterm"
	case program == "ghostty" && canScript:
		return "ghostty"
	case program == "WezTerm" && env.Get("WEZTERM_PANE") != "":
		return "wezterm"
	}
	return "inline"
}

var locating = []string{
	"PATH", "HOME", "TMPDIR", "XDG_RUNTIME_DIR", "TERM", "TERM_PROGRAM", "TMUX", "TMUX_PANE",
	"ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID", "ZELLIJ_SOCKET_DIR", "ITERM_SESSION_ID",
	"KITTY_WINDOW_ID", "KITTY_LISTEN_ON", "KITTY_PUBLIC_KEY", "WEZTERM_PANE", "WEZTERM_UNIX_SOCKET",
}

// Locator is the part of the environment that leads to the terminal. Saved, it lets
// a process outside, such as a global hotkey's, Detect the same one. It holds no secret.
func (t *Terminal) Locator() proc.Env {
	return slices.DeleteFunc(slices.Clone(t.env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(locating, name)
	})
}
