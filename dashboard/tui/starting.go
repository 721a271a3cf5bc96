package tui

import (
	tea "charm.land/bubbletea/v2"

	"miao/internal/plain"
)

// startingPanel takes the keys while a session starts. They are meant for the
// session, and as commands they could end another.
type startingPanel struct{ text string }

func (p *startingPanel) update(_ *model, msg tea.Msg) (panel, tea.Cmd) { return untilEsc(p, msg), nil }

func (p *startingPanel) view(m *model, width, height int) string {
	return m.theme.box(m.theme.title.Render("New session"), wrap("\n"+p.text, m.theme.plain, width-2), width, height)
}

func (*startingPanel) hints(*model) []hint { return []hint{{"esc", "leave it to start"}} }

// failedPanel goes on taking those keys, until the user has seen that there is no session.
type failedPanel struct{ reason string }

func (p *failedPanel) update(_ *model, msg tea.Msg) (panel, tea.Cmd) { return untilEsc(p, msg), nil }

func (p *failedPanel) view(m *model, width, height int) string {
	return m.theme.box(m.theme.failure.Render("Not started"), wrap("\n"+plain.Line(p.reason), m.theme.plain, width-2), width, height)
}

func (*failedPanel) hints(*model) []hint { return []hint{{"esc", "back"}} }

func untilEsc(p panel, msg tea.Msg) panel {
	if keyOf(msg) == "esc" {
		return nil
	}
	return p
}
