package tui

import tea "charm.land/bubbletea/v2"

// confirmPanel runs something on y, and goes back on any other key.
type confirmPanel struct {
	title, text, yes string
	run              func(*model) tea.Cmd
	back             panel
}

func (p *confirmPanel) update(m *model, msg tea.Msg) (panel, tea.Cmd) {
	if keyOf(msg) == "y" {
		return p.back, p.run(m)
	}
	return p.back, nil
}

func (p *confirmPanel) view(m *model, width, height int) string {
	t := m.theme
	lines := append([]string{""}, wrap(p.text, t.plain, width-2)...)
	return t.box(t.attention.Render(p.title), append(lines, "", " Press "+t.bold.Render("y")+" to "+p.yes+"."), width, height)
}

func (p *confirmPanel) hints(*model) []hint { return []hint{{"y", p.yes}, {"esc", "cancel"}} }
