package tui

import (
	"cmp"
	"slices"
	"strings"

	"miao/dashboard/draw"
)

// column says how one column of a grid gives way on a narrow screen.
type column struct {
	heading     string
	least, most int
	// Columns get their width in order of need, lowest first.
	need int
	// isTight leaves one space after it, not two.
	isTight bool
}

func (c column) gap() int {
	if c.isTight {
		return 1
	}
	return 2
}

type cell struct {
	text  string
	style draw.Style
	// path follows text, and loses its start if they do not fit.
	path string
}

// grid draws a heading and rows in width columns, marking the row at cursor.
func (t theme) grid(s selection, columns []column, rows [][]cell, cursor, width int) []string {
	indent := draw.Fit("", draw.Width(s.symbol))
	width -= len(indent)
	widths := share(columns, rows, width-1)
	paint := func(cells []cell, base draw.Style) string {
		var line strings.Builder
		rest := width
		for i, c := range cells {
			if widths[i] > 0 {
				if c.path != "" {
					c.text += draw.Tail(c.path, widths[i]-draw.Width(c.text))
				}
				if base != draw.Plain && !s.isSubtle {
					c.style = draw.Bold // the marks say as much as the colours
				}
				gap := min(columns[i].gap(), rest-widths[i])
				line.WriteString((base + c.style).Paint(draw.Fit(c.text, widths[i]) + "  "[:gap]))
				rest -= widths[i] + gap
			}
		}
		return line.String() + base.Paint(draw.Fit("", rest))
	}
	headings := make([]cell, len(columns))
	for i, c := range columns {
		headings[i] = cell{text: c.heading, style: t.heading}
	}
	lines := []string{indent + paint(headings, draw.Plain)}
	for y, cells := range rows {
		if y == cursor {
			lines = append(lines, s.cursor.Paint(s.symbol)+paint(cells, s.bar))
		} else {
			lines = append(lines, indent+paint(cells, draw.Plain))
		}
	}
	return lines
}

// share gives each column its least width while there is room, then the rest of
// what it can use. A column with nothing in it gets none.
func share(columns []column, rows [][]cell, room int) []int {
	widths, wanted, order := make([]int, len(columns)), make([]int, len(columns)), make([]int, len(columns))
	for i, c := range columns {
		for _, cells := range rows {
			wanted[i] = max(wanted[i], min(draw.Width(cells[i].text)+draw.Width(cells[i].path), c.most))
		}
		if order[i] = i; wanted[i] > 0 {
			wanted[i] = max(wanted[i], len(c.heading))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(columns[a].need, columns[b].need) })
	room++ // the last column needs no gap
	for _, i := range order {
		if least := min(wanted[i], max(columns[i].least, len(columns[i].heading))); least > 0 && least+columns[i].gap() <= room {
			widths[i], room = least, room-least-columns[i].gap()
		}
	}
	// A column at a time, so that the first does not take all that is left.
	for grown := true; grown; {
		grown = false
		for _, i := range order {
			if widths[i] > 0 && widths[i] < wanted[i] && room > 0 {
				widths[i], room, grown = widths[i]+1, room-1, true
			}
		}
	}
	return widths
}
