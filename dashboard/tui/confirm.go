package tui

import (
	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
)

// confirmPanel runs something on y, and goes back on any other key.
type confirmPanel struct {
	title, text, yes string
	run              outcome
	opener
}

func (p *confirmPanel) update(m *model, msg tea.Msg) tea.Cmd {
	if m.panel = p.back; keyOf(msg) == "y" {
		return p.run(m)
	}
	return nil
}

func (p *confirmPanel) lines(width int) []string {
	return append(draw.Wrap(p.text, draw.Plain, width-2), "", " Press "+draw.Bold.Paint("y")+" to "+p.yes+".")
}

func (p *confirmPanel) height(width int) int { return len(p.lines(width)) + 2 }

func (p *confirmPanel) view(m *model, width, height int) string {
	return box((draw.Bold + m.theme.attention).Paint(p.title), p.lines(width), width, height)
}

func (p *confirmPanel) hints(*model) []hint { return []hint{{"y", p.yes}, {"esc", "cancel"}} }
