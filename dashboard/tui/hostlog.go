package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"miao/internal/wire"
)

// logPanel shows the end of a host's log, and follows it.
type logPanel struct {
	back    panel
	host    string
	entries []wire.LogLine
	above   int // how far it is scrolled up from the end
}

func (p *logPanel) poll(m *model) tea.Cmd {
	return func() tea.Msg {
		entries, _ := m.desk.Client.HostLog(m.ctx, p.host)
		return outcome(func(*model) tea.Cmd {
			p.entries = entries
			return nil
		})
	}
}

func (p *logPanel) update(_ *model, msg tea.Msg) (panel, tea.Cmd) {
	switch keyOf(msg) {
	case "k", "up":
		p.above++
	case "j", "down":
		p.above--
	default:
		return p.back, nil
	}
	return p, nil
}

func (p *logPanel) view(m *model, width, height int) string {
	var lines []string
	for _, entry := range p.entries {
		lines = append(lines, wrap(entry.Time.Local().Format(time.TimeOnly)+" "+entry.Text, m.theme.plain, width-2)...)
	}
	hidden := max(len(lines)-height+2, 0)
	p.above = max(min(p.above, hidden), 0)
	return m.theme.box(m.theme.title.Render("Log of "+p.host), lines[hidden-p.above:], width, height)
}

func (*logPanel) hints(*model) []hint { return []hint{{"esc", "back"}, {"j k", "scroll"}} }
