package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
)

type helpPanel struct{ first int }

func (p *helpPanel) update(_ *model, msg tea.Msg) (panel, tea.Cmd) {
	switch keyOf(msg) {
	case "j", "down":
		p.first++
	case "k", "up":
		p.first--
	default:
		return nil, nil
	}
	return p, nil
}

func (p *helpPanel) view(m *model, width, height int) string {
	t, keyWidth := m.theme, min(18, width/3)
	var lines []string
	add := func(keys, help string) {
		for i, line := range wrap(help, t.plain, width-keyWidth-2) {
			if i > 0 {
				keys = ""
			}
			lines = append(lines, " "+t.heading.Render(fit(keys, keyWidth))+line)
		}
	}
	for _, c := range m.keys.commands {
		if len(c.keys) > 0 {
			add(strings.Join(c.keys, ", "), c.help)
		}
	}
	lines = append(lines, "", " "+t.bold.Render("In a session"))
	add(m.desk.Config.DetachKey.String(), "come back here")
	add("ctrl+v", "paste the clipboard's image, if the host's clipboard is on")
	p.first = max(min(p.first, len(lines)-height+2), 0)
	return t.box(t.title.Render("Keys"), lines[p.first:], width, height)
}

func (*helpPanel) hints(*model) []hint { return []hint{{"esc", "close"}, {"j k", "scroll"}} }

// keyOf names a key press, and is "" for any other message.
func keyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}
