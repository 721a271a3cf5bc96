package tui

import (
	"fmt"
	"slices"

	"miao/dashboard/draw"
	"miao/internal/wire"
)

// table is the sessions, and a cursor that stays on its session when rows move.
type table struct {
	all, rows     []wire.Row
	filter        filter
	cursor, first int
	// hasWait says that one of rows needs the user.
	hasWait bool
	// missed is the session that went from under the cursor, as one does for a moment in a restart.
	missed wire.Ref
}

func (t *table) setRows(all []wire.Row) {
	was := t.selected()
	t.all, t.rows = all, arrange(all, t.filter)
	t.hasWait = slices.ContainsFunc(t.rows, wire.Row.NeedsYou)
	if t.missed.ID != "" && t.selectSession(t.missed) {
		t.missed = wire.Ref{}
	} else if !t.selectSession(was.Ref()) {
		t.moveTo(t.cursor)
		if !slices.ContainsFunc(all, func(r wire.Row) bool { return r.Ref() == was.Ref() }) {
			t.missed = was.Ref()
		}
	}
}

func (t *table) setFilter(f filter) {
	was := t.selected()
	t.filter = f
	if t.setRows(t.all); !t.selectSession(was.Ref()) {
		t.cursor = 0
	}
}

func (t *table) selectSession(ref wire.Ref) (found bool) {
	i := slices.IndexFunc(t.rows, func(r wire.Row) bool { return r.Ref() == ref })
	if i >= 0 {
		t.cursor = i
	}
	return i >= 0
}

func (t *table) moveTo(i int) { t.cursor = max(min(i, len(t.rows)-1), 0) }

func (t *table) selected() wire.Row {
	if t.cursor >= len(t.rows) {
		return wire.Row{}
	}
	return t.rows[t.cursor]
}

// nextNeedingYou moves down, and around, to a row that waits.
func (t *table) nextNeedingYou() {
	for step := 1; step <= len(t.rows); step++ {
		if i := (t.cursor + step) % len(t.rows); t.rows[i].NeedsYou() {
			t.cursor = i
			return
		}
	}
}

func (t *table) view(m *model, width, height int) string {
	shown := height - tableChrome
	title, empty := m.theme.title.Paint("Sessions"), "No session matches."
	if t.filter.inbox {
		title, empty = (draw.Bold + m.theme.attention).Paint("Inbox"), "Nothing needs you."
	}
	if t.filter.query != "" {
		title, empty = title+m.theme.attention.Paint(" /"+t.filter.query), "No session matches."
	}
	if len(t.rows) > shown {
		title += draw.Faint.Paint(fmt.Sprintf(" %d of %d", t.cursor+1, len(t.rows)))
	}
	if hidden := len(t.all) - len(t.rows); hidden > 0 {
		title += draw.Faint.Paint(fmt.Sprintf(" · %d hidden", hidden))
	}
	if len(t.rows) == 0 {
		return box(title, draw.Wrap("\n"+empty, draw.Faint, width-2), width, height)
	}
	t.first = draw.Scroll(t.first, t.cursor, len(t.rows), shown)
	var cells [][]cell
	for i := t.first; i < min(t.first+shown, len(t.rows)); i++ {
		cells = append(cells, sessionCells(m, t.rows, i))
	}
	return box(title, m.theme.grid(m.theme.sessions, sessionColumns(m), cells, t.cursor-t.first, width-2), width, height)
}
