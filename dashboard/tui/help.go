package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
)

const (
	helpColumn   = 59
	helpKeyWidth = 17
)

type helpPanel struct{ first int }

func (p *helpPanel) update(m *model, msg tea.Msg) tea.Cmd {
	if by := scrollBy(keyOf(msg)); by != 0 {
		p.first += by
	} else {
		m.panel = nil
	}
	return nil
}

// helpLines dims the keys that would do nothing now.
func helpLines(m *model, width int) (lines []string) {
	t, keyWidth, group := m.theme, min(helpKeyWidth, width/3), ""
	add := func(in, keys, help string, style draw.Style) {
		if in != group {
			lines, group = append(lines, "", " "+draw.Bold.Paint(in)), in
		}
		left, right := draw.Wrap(keys, style+t.heading, keyWidth+2), draw.Wrap(help, style, width-keyWidth-1)
		for i := range max(len(left), len(right)) {
			left, right = append(left, ""), append(right, "")
			lines = append(lines, draw.Fit(left[i], keyWidth+1)+right[i])
		}
	}
	for _, c := range m.keys.commands {
		style := draw.Plain
		if !c.when.holds(m) {
			style = draw.Faint
		}
		if len(c.keys) > 0 && c.help != "" {
			add(c.group, c.spelled(), c.help, style)
		}
	}
	add("In a session", m.desk.Config.DetachKey.String(), "detach", draw.Plain)
	add("In a session", "ctrl+v", "paste the clipboard's image", draw.Plain)
	add("Marks", "🙈", "no window shows it", draw.Plain)
	add("Marks", "👀", "only a window elsewhere shows it", draw.Plain)
	add("Marks", "🌿", "it works in a git worktree", draw.Plain)
	add("Marks", "☕", "this machine is to stay awake", draw.Plain)
	return lines[1:]
}

func (p *helpPanel) view(m *model, width, height int) string {
	across := max((width-2)/helpColumn, 1)
	columnWidth := (width - 2) / across
	all := helpLines(m, columnWidth)
	// A column ends between the groups that are nearest to its share of the lines.
	var lines []string
	for column := 0; len(all) > 0; column++ {
		share, end := len(all)/(across-column), len(all)
		for i, line := range all {
			if line == "" && max(i-share, share-i) < max(end-share, share-end) {
				end = i
			}
		}
		for i, line := range all[:end] {
			if i == len(lines) {
				lines = append(lines, "")
			}
			lines[i] = draw.Fit(lines[i], column*columnWidth) + strings.TrimRight(line, " ")
		}
		all = all[min(end+1, len(all)):]
	}
	lines, note := page(lines, &p.first, height-2)
	return box(m.theme.title.Paint("Keys")+note, lines, width, height)
}

func (*helpPanel) hints(*model) []hint { return []hint{{"esc", "close"}, {"j k", "scroll"}} }
