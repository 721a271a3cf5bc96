// Package config reads the user's config file, which miao never writes. A
// mistake in it costs a warning and that one setting.
package config

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"miao/internal/keys"
	"miao/internal/wire"
)

// Config is the settings in effect.
type Config struct {
	DetachKey       keys.Key
	DefaultAgent    string
	ScrollbackLines int
	// AgentArgs are added to every launch of the agent with that id.
	AgentArgs map[string][]string
	// Agents are the files in the folder "agents".
	Agents                     []wire.Agent
	LeaseSecs, ResumeListLimit int

	Checkpoints, MCPApprove, MCPRollback bool

	Notify  Notify
	Curtain Curtain

	Windows Windows

	ContextWarning, ContextCritical, PreviewStaleSecs, MaxRecentDirs      int
	PreviewMinHeight, DetailMinWidth, DetailWidth, NarrowWidth, NameWidth int

	Debug    bool
	DebugLog string

	Colors          Colors
	SelectionSymbol string
	// Keybinds maps a dashboard command's id to its keys, where the user chose them.
	Keybinds map[string][]string
}

// Windows says how sessions open in the terminal around the dashboard.
type Windows struct {
	Backend, KittyPassword string
	Layout, OnClose        string
	NewTitle, ResumeTitle  string
}

// The values of Windows.Layout and Windows.OnClose.
const (
	Stacked, PerTab = "stacked", "per-tab"
	Close, Detach   = "close", "detach"
)

// Colors are the dashboard's.
type Colors struct {
	Title, Header, Attention, Error, Highlight, Selection, PickerHighlight, Chevron Color
}

// Default returns the settings of an empty file.
func Default() Config {
	return Config{
		DetachKey: keys.DefaultDetach, DefaultAgent: "claude", ScrollbackLines: 10_000, LeaseSecs: wire.DefaultLease, ResumeListLimit: 50, Checkpoints: true,
		AgentArgs: map[string][]string{}, Keybinds: map[string][]string{},
		ContextWarning: 175_000, ContextCritical: 400_000, PreviewStaleSecs: 20, MaxRecentDirs: 50,
		PreviewMinHeight: 16, DetailMinWidth: 70, DetailWidth: 36, NarrowWidth: 90, NameWidth: 35, DebugLog: "debug.log",
		Windows: Windows{
			KittyPassword: "i-am-the-captain-miao", Layout: Stacked, OnClose: Close,
			NewTitle: "{agent}: {basename}", ResumeTitle: "{agent}: {basename}",
		},
		Colors:          Colors{"cyan", "cyan", "yellow", "red", "dark_gray", "blue", "dark_gray", "blue"},
		SelectionSymbol: "❯ ",
		Notify: Notify{
			On:      []wire.Status{wire.StatusApproval, wire.StatusDecision, wire.StatusReview, wire.StatusError, wire.StatusDone},
			Command: []string{}, HostCommand: []string{},
		},
		Curtain: Curtain{Cover: []string{"working", "done", "needs_you"}, Theme: "animated", FPS: 2, Rules: []CurtainRule{}},
	}
}

// ForHosts is the part that hosts need.
func (c Config) ForHosts() wire.Settings {
	return wire.Settings{
		LeaseSecs: max(c.LeaseSecs, 1), Agents: c.Agents, Checkpoints: c.Checkpoints, NotifyCommand: c.Notify.HostCommand, NotifyOn: c.Notify.On,
	}
}

// AgentIDs lists what can be started by name.
func (c Config) AgentIDs() []string {
	ids := slices.Clone(wire.BuiltInAgents)
	for _, agent := range c.Agents {
		if !slices.Contains(ids, agent.ID) {
			ids = append(ids, agent.ID)
		}
	}
	return append(ids, wire.Shell)
}

// bounded is a whole number from 0 to most.
type bounded struct {
	value *int
	most  int
}

// oneOf is a word from a list.
type oneOf struct {
	value *string
	words []string
}

// settings maps each fixed key to where its value is kept.
func (c *Config) settings() map[string]any {
	return map[string]any{
		"terminal.detach_key":                &c.DetachKey,
		"terminal.backend":                   oneOf{&c.Windows.Backend, []string{"", "kitty", "ghostty", "iterm", "wezterm", "zellij", "tmux", "inline"}},
		"terminal.sessions_layout":           oneOf{&c.Windows.Layout, []string{Stacked, PerTab}},
		"kitty.rc_password":                  &c.Windows.KittyPassword,
		"remote.on_window_close":             oneOf{&c.Windows.OnClose, []string{Close, Detach}},
		"launcher.new_tab_title":             &c.Windows.NewTitle,
		"launcher.resume_tab_title":          &c.Windows.ResumeTitle,
		"launcher.max_recent_cwds":           bounded{&c.MaxRecentDirs, 100_000},
		"launcher.default_agent":             &c.DefaultAgent,
		"launcher.scrollback_lines":          bounded{&c.ScrollbackLines, wire.MaxScrollback},
		"launcher.resume_list_limit":         bounded{&c.ResumeListLimit, 100_000},
		"status.lease_secs":                  bounded{&c.LeaseSecs, math.MaxInt32},
		"review.checkpoints":                 &c.Checkpoints,
		"mcp.allow_approve":                  &c.MCPApprove,
		"mcp.allow_rollback":                 &c.MCPRollback,
		"notify.on":                          &c.Notify.On,
		"notify.command":                     &c.Notify.Command,
		"notify.host_command":                &c.Notify.HostCommand,
		"curtain.enabled":                    &c.Curtain.Enabled,
		"curtain.cover":                      &c.Curtain.Cover,
		"curtain.theme":                      &c.Curtain.Theme,
		"curtain.fps":                        bounded{&c.Curtain.FPS, 30},
		"curtain.show_model":                 &c.Curtain.ShowModel,
		"curtain.show_context":               &c.Curtain.ShowContext,
		"curtain.rules":                      &c.Curtain.Rules,
		"thresholds.context_warning_tokens":  bounded{&c.ContextWarning, math.MaxInt32},
		"thresholds.context_critical_tokens": bounded{&c.ContextCritical, math.MaxInt32},
		"ui.panels.preview_auto_min_height":  bounded{&c.PreviewMinHeight, math.MaxInt32},
		"thresholds.preview_stale_secs":      bounded{&c.PreviewStaleSecs, math.MaxInt32},
		"ui.panels.detail_auto_min_width":    bounded{&c.DetailMinWidth, math.MaxInt32},
		"ui.panels.detail_default_width":     bounded{&c.DetailWidth, wire.MaxDimension},
		"ui.panels.narrow_max_width":         bounded{&c.NarrowWidth, math.MaxInt32},
		"ui.table.name_truncate":             bounded{&c.NameWidth, wire.MaxDimension},
		"colors.ui.title_fg":                 &c.Colors.Title,
		"colors.ui.header_fg":                &c.Colors.Header,
		"colors.ui.attention_fg":             &c.Colors.Attention,
		"colors.ui.error_fg":                 &c.Colors.Error,
		"colors.ui.highlight_bg":             &c.Colors.Highlight,
		"colors.ui.selection_fg":             &c.Colors.Selection,
		"colors.ui.selection_symbol":         &c.SelectionSymbol,
		"colors.picker.highlight_bg":         &c.Colors.PickerHighlight,
		"colors.picker.chevron_fg":           &c.Colors.Chevron,
		"debug.enabled":                      &c.Debug,
		"debug.log_file":                     &c.DebugLog,
	}
}

// inert are keys and tables of captain-miao's config that have nothing to tune
// here. They pass in silence, so that one file serves both programs.
var inert = []string{"polling", "launcher.pooled", "launcher.approval_grace_secs", "remote.inherit_env", "debug.keybind_log_file"}

// Color is a name such as dark_gray, or #rrggbb.
type Color string

var (
	colorNames = []string{
		"black", "red", "green", "yellow", "blue", "magenta", "cyan", "gray",
		"darkgray", "lightred", "lightgreen", "lightyellow", "lightblue", "lightmagenta", "lightcyan", "white",
	}
	spellings = strings.NewReplacer("_", "", "-", "", " ", "", "grey", "gray", "bright", "light")
	hexColor  = regexp.MustCompile(`^#[0-9a-f]{6}$`)
)

// Code returns the colour as #rrggbb or as its number in the palette.
func (c Color) Code() (string, error) {
	name := spellings.Replace(strings.ToLower(string(c)))
	if i := slices.Index(colorNames, name); i >= 0 {
		return strconv.Itoa(i), nil
	}
	if hexColor.MatchString(name) {
		return name, nil
	}
	return "", fmt.Errorf(`%q is not a colour; use a name such as "dark_gray", or "#rrggbb"`, string(c))
}
