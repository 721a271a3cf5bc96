package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
	"miao/dashboard/sessions"
)

// logPanel shows the end of a log, and follows it: a host's, or with no host the footer's messages.
type logPanel struct {
	back    panel
	host    string
	entries []message
	above   int // how far it is scrolled up from the end
}

func (p *logPanel) poll(m *model) tea.Cmd {
	if p.host == "" {
		return nil
	}
	return m.background(func(ctx context.Context, desk sessions.Desk) outcome {
		lines, _ := desk.Client.HostLog(ctx, p.host)
		var entries []message
		for _, line := range lines {
			entries = append(entries, message{text: line.Text, at: line.Time})
		}
		return does(func(*model) { p.entries = entries })
	})
}

func (p *logPanel) update(m *model, msg tea.Msg) tea.Cmd {
	if by := scrollBy(keyOf(msg)); by != 0 {
		p.above -= by
	} else {
		m.panel = p.back
	}
	return nil
}

func (p *logPanel) view(m *model, width, height int) string {
	title, entries := "Log of "+p.host, p.entries
	if p.host == "" {
		title, entries = "Messages", m.footer.history
	}
	var lines []string
	for _, entry := range entries {
		stamp := draw.Faint.Paint(" " + entry.at.Local().Format(time.TimeOnly))
		for _, line := range draw.Wrap(entry.text, m.theme.message(entry), width-3-len(time.TimeOnly)) {
			lines, stamp = append(lines, stamp+line), draw.Fit("", 1+len(time.TimeOnly))
		}
	}
	if len(lines) == 0 {
		lines = draw.Wrap("Nothing yet.", draw.Faint, width-2)
	}
	hidden := max(len(lines)-height+2, 0)
	p.above = max(min(p.above, hidden), 0)
	return box(m.theme.title.Paint(title), lines[hidden-p.above:], width, height)
}

func (*logPanel) hints(*model) []hint { return []hint{{"esc", "back"}, {"j k", "scroll"}} }
