package tui

import (
	"fmt"
	"slices"
	"strings"

	"miao/dashboard/words"
	"miao/internal/wire"
)

// table is the sessions, and a cursor that stays on its session when rows move.
type table struct {
	rows          []wire.Row
	cursor, first int
}

func (t *table) setRows(rows []wire.Row) {
	was, _ := t.selected()
	t.rows = rows
	t.moveTo(t.cursor)
	t.selectSession(was.Ref())
}

func (t *table) selectSession(ref wire.Ref) {
	if i := slices.IndexFunc(t.rows, func(r wire.Row) bool { return r.Ref() == ref }); i >= 0 {
		t.cursor = i
	}
}

func (t *table) moveTo(i int) { t.cursor = max(min(i, len(t.rows)-1), 0) }

func (t *table) selected() (wire.Row, bool) {
	if t.cursor >= len(t.rows) {
		return wire.Row{}, false
	}
	return t.rows[t.cursor], true
}

// nextNeedingYou moves down, and around, to a row that waits.
func (t *table) nextNeedingYou() {
	for step := 1; step <= len(t.rows); step++ {
		if i := (t.cursor + step) % len(t.rows); t.rows[i].Status.NeedsYou() {
			t.cursor = i
			return
		}
	}
}

func (t *table) view(m *model, width, height int) string {
	columns := []column{
		{"STATUS", 12, 12, 0},
		{"FOR", 4, 4, 3},
		{"HOST", 6, 16, 2},
		{"NAME", 14, max(m.desk.Config.NameWidth, 1), 1},
		{"AGENT", 6, 10, 6},
		{"DIR", 14, 32, 4},
		{"BRANCH", 10, 24, 7},
		{"MODEL", 10, 20, 9},
		{"CTX", 4, 5, 8},
		{"LATEST", 16, wire.MaxDimension, 10},
	}
	shown := height - 3
	t.first = scroll(t.first, t.cursor, len(t.rows), shown)
	var cells [][]cell
	for _, row := range t.rows[t.first:min(t.first+shown, len(t.rows))] {
		cells = append(cells, rowCells(m, row))
	}
	title := m.theme.title.Render("Sessions")
	if len(t.rows) > shown {
		title += m.theme.faint.Render(fmt.Sprintf(" %d of %d", t.cursor+1, len(t.rows)))
	}
	return m.theme.box(title, m.theme.grid(columns, cells, t.cursor-t.first, width-2), width, height)
}

func rowCells(m *model, row wire.Row) []cell {
	t := m.theme
	mark, style := t.status(row.Status)
	tokens, latest, age := t.plain, cell{row.LastPrompt, t.plain}, words.Age(row.StatusSince, m.now)
	if row.ContextTokens >= m.desk.Config.ContextCritical {
		tokens = t.failure
	} else if row.ContextTokens >= m.desk.Config.ContextWarning {
		tokens = t.attention
	}
	switch {
	case row.Request.ID != "":
		latest = cell{words.Request(row), t.attention.Bold(false)}
	case row.Subagents > 0:
		latest.text = fmt.Sprintf("[%d subagents] %s", row.Subagents, latest.text)
	case row.Tool != "":
		latest.text = "[" + row.Tool + "] " + latest.text
	case row.Command != words.Title(row) && row.Agent == "":
		latest = cell{row.Command, t.faint}
	}
	online := row
	online.Offline = false
	cells := []cell{
		{mark + " " + words.Status(online), style},
		{age, t.plain},
		{row.Host, t.plain},
		{words.Title(row), t.bold},
		{row.Agent, t.plain},
		{row.Dir, t.plain},
		{row.Branch, t.good},
		{strings.TrimPrefix(row.Model, row.Agent+"-"), t.plain},
		{words.Tokens(row.ContextTokens), tokens},
		latest,
	}
	if row.Offline {
		cells[0].text = "? offline"
		cells[len(cells)-1].text = "last seen " + words.Status(online)
		for i := range cells {
			cells[i].style = t.faint
		}
	}
	return cells
}
