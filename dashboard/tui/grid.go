package tui

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

const gap = 2

// column says how one column of a grid gives way on a narrow screen.
type column struct {
	heading     string
	least, most int
	// Columns get their width in order of need, lowest first.
	need int
}

type cell struct {
	text  string
	style lipgloss.Style
}

// grid draws a heading and rows in width columns, marking the row at cursor.
func (t theme) grid(columns []column, rows [][]cell, cursor, width int) []string {
	indent := strings.Repeat(" ", ansi.StringWidth(t.symbol))
	widths := share(columns, rows, width-len(indent))
	headings := make([]cell, len(columns))
	for i, c := range columns {
		headings[i] = cell{c.heading, t.heading}
	}
	lines := []string{indent + draw(headings, widths, width-len(indent), t.plain)}
	for y, cells := range rows {
		if y != cursor {
			lines = append(lines, indent+draw(cells, widths, width-len(indent), t.plain))
			continue
		}
		// Few colours can be read on the bar, and the marks say as much.
		bar, cells := t.bold.Background(t.highlight), slices.Clone(cells)
		for i := range cells {
			cells[i].style = t.plain
		}
		lines = append(lines, t.cursor.Render(t.symbol)+draw(cells, widths, width-len(indent), bar))
	}
	return lines
}

func draw(cells []cell, widths []int, width int, base lipgloss.Style) string {
	var line strings.Builder
	for i, c := range cells {
		if widths[i] > 0 {
			span := min(widths[i]+gap, width)
			line.WriteString(c.style.Inherit(base).Render(fit(fit(c.text, widths[i]), span)))
			width -= span
		}
	}
	return line.String() + base.Render(fit("", width))
}

// share gives each column its least width while there is room, then the rest of
// what it can use. A column with nothing in it gets none.
func share(columns []column, rows [][]cell, room int) []int {
	widths, wanted, order := make([]int, len(columns)), make([]int, len(columns)), make([]int, len(columns))
	for i, c := range columns {
		for _, cells := range rows {
			wanted[i] = max(wanted[i], min(ansi.StringWidth(cells[i].text), c.most))
		}
		if order[i] = i; wanted[i] > 0 {
			wanted[i] = max(wanted[i], len(c.heading))
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(columns[a].need, columns[b].need) })
	room += gap
	for _, i := range order {
		if least := min(wanted[i], max(columns[i].least, len(columns[i].heading))); least > 0 && least+gap <= room {
			widths[i], room = least, room-least-gap
		}
	}
	for _, i := range order {
		if widths[i] > 0 {
			extra := min(wanted[i]-widths[i], room)
			widths[i], room = widths[i]+extra, room-extra
		}
	}
	return widths
}

// scroll returns the first of the rows to show, moving it only to keep the cursor in view.
func scroll(first, cursor, count, shown int) int {
	return max(min(max(first, cursor-shown+1), cursor, count-shown), 0)
}
