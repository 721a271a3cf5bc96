package tui

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
	"miao/internal/plain"
)

// searchPanel filters the table as the user types.
type searchPanel struct{ input textinput.Model }

func (m *model) search() tea.Cmd {
	p := &searchPanel{draw.NewInput(m.table.filter.query)}
	p.input.Placeholder = "name, host, agent, status, directory, branch or prompt"
	p.input.Focus()
	m.panel = p
	return nil
}

func (m *model) setQuery(query string) {
	m.table.setFilter(filter{plain.Line(strings.TrimSpace(query)), m.table.filter.inbox})
}

func (m *model) toggleInbox() tea.Cmd {
	if m.table.setFilter(filter{inbox: !m.table.filter.inbox}); m.table.filter.inbox {
		m.table.moveTo(0)
	}
	return nil
}

func (m *model) clearFilter() tea.Cmd {
	m.table.setFilter(filter{inbox: m.table.filter.inbox && m.table.filter.query != ""})
	return nil
}

func (p *searchPanel) update(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "esc":
		m.setQuery("")
		m.panel = nil
	case "enter":
		m.panel = nil
	case "down", "ctrl+n":
		m.table.moveTo(m.table.cursor + 1)
	case "up", "ctrl+p":
		m.table.moveTo(m.table.cursor - 1)
	default:
		p.input, _ = p.input.Update(msg)
		m.setQuery(p.input.Value())
	}
	return nil
}

func (*searchPanel) height(int) int { return 3 }

func (p *searchPanel) view(m *model, width, height int) string {
	return box(m.theme.title.Paint("Search"), []string{inputLine(m.theme, &p.input, width-2)}, width, height)
}

func (*searchPanel) hints(*model) []hint {
	return []hint{{"enter", "keep"}, {"esc", "show all"}, {"↑ ↓", "move"}}
}
