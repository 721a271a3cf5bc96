package tui

import (
	"fmt"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"miao/dashboard/words"
	"miao/internal/wire"
)

// header drops its parts from the least important when they do not fit.
func header(m *model) string {
	t := m.theme
	tally, parts := words.Count(m.state.Rows), []string{t.title.paint("miao")}
	if tally.NeedsYou > 0 {
		parts = append(parts, (bold + t.attention).paint(tally.Waiting()))
	}
	for _, host := range m.state.Hosts {
		if mark, style := t.hostState(host.State); host.State != wire.HostConnected && !host.Suspended {
			parts = append(parts, style.paint(fmt.Sprintf("%s %s %s", mark, host.Name, host.State)))
		}
	}
	if tally.Working > 0 {
		parts = append(parts, t.busy.paint(tally.Busy()))
	}
	left := joinWhileFits(append(parts, fmt.Sprintf("%d total", tally.Total)), m.width)
	right := faint.paint("default: " + m.defaultAgent() + " on " + m.defaultHost() + " ")
	if !m.prefs.AllowSleep && slices.ContainsFunc(m.state.Rows, func(r wire.Row) bool { return r.Host == wire.LocalHost && r.Status.Busy() }) {
		right = "☕ " + right
	}
	if room := m.width - ansi.StringWidth(right); room > ansi.StringWidth(left)+2 {
		return fit(left, room) + right
	}
	return left
}

// welcome is what an empty dashboard shows.
func welcome(m *model, width, height int) string {
	t := m.theme
	lines := []string{t.title.paint(` /\_/\`), t.title.paint(`( o.o )`) + "  No sessions yet.", t.title.paint(` > ^ <`), ""}
	for _, h := range []hint{
		{m.keys.label("new_session"), "start " + m.defaultAgent()},
		{m.keys.label("new_session_cwd"), "choose where first"},
		{m.keys.label("resume"), "resume a conversation"},
		{m.keys.label("manage_hosts"), "add a host"},
		{m.keys.label("help"), "all keys"},
	} {
		if h.key != "" {
			lines = append(lines, bold.paint(fit(h.key, 9))+h.action)
		}
	}
	lines = append(lines, "", faint.paint("Or run: miao host add NAME"))
	const blockWidth = 30
	centred := make([]string, max((height-2-len(lines))/2, 0))
	for _, line := range lines {
		centred = append(centred, fit("", (width-2-blockWidth)/2)+line)
	}
	return box(t.title.paint("Sessions"), centred, width, height)
}
