package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"miao/dashboard/words"
	"miao/internal/wire"
)

// header drops its parts from the least important when they do not fit.
func header(m *model) string {
	t := m.theme
	tally, parts := words.Count(m.state.Rows), []string{t.title.Render("miao")}
	if tally.NeedsYou > 0 {
		parts = append(parts, t.attention.Render(tally.Waiting()))
	}
	for _, host := range m.state.Hosts {
		if mark, style := t.hostState(host.State); host.State != wire.HostConnected && !host.Suspended {
			parts = append(parts, style.Render(fmt.Sprintf("%s %s %s", mark, host.Name, host.State)))
		}
	}
	if tally.Working > 0 {
		parts = append(parts, t.busy.Render(tally.Busy()))
	}
	left := joinWhileFits(append(parts, fmt.Sprintf("%d total", len(m.state.Rows))), m.width)
	right := t.faint.Render("new: " + m.desk.Config.DefaultAgent + " on " + m.newSessionPlace().Host + " ")
	if room := m.width - ansi.StringWidth(right); room > ansi.StringWidth(left)+gap {
		return fit(left, room) + right
	}
	return left
}

func joinWhileFits(parts []string, width int) string {
	for len(parts) > 1 && ansi.StringWidth(strings.Join(parts, "   ")) >= width {
		parts = parts[:len(parts)-1]
	}
	return ansi.Truncate(" "+strings.Join(parts, "   "), width, "…")
}

// welcome is what an empty dashboard shows.
func welcome(m *model, width, height int) string {
	t := m.theme
	lines := []string{t.title.Render(` /\_/\`), t.title.Render(`( o.o )`) + "  No sessions yet.", t.title.Render(` > ^ <`), ""}
	for _, h := range []hint{
		{m.keys.label("new_session"), "start " + m.desk.Config.DefaultAgent + " here"},
		{m.keys.label("shell_tab"), "start a shell here"},
		{m.keys.label("manage_hosts"), "add a host"},
		{m.keys.label("help"), "all keys"},
	} {
		if h.key != "" {
			lines = append(lines, t.bold.Render(fit(h.key, 9))+h.action)
		}
	}
	lines = append(lines, "", t.faint.Render("Or run: miao host add NAME"))
	const blockWidth = 28
	centred := make([]string, max((height-2-len(lines))/2, 0))
	for _, line := range lines {
		centred = append(centred, fit("", (width-2-blockWidth)/2)+line)
	}
	return t.box(t.title.Render("Sessions"), centred, width, height)
}
