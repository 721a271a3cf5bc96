package review

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"miao/dashboard/draw"
	"miao/internal/plain"
)

const (
	// leastPane is the narrowest diff that is worth putting beside something else.
	leastPane    = 39
	sidebarWidth = 34
	// stripHeight is the most files listed above a diff that has no room beside it.
	stripHeight = 5
	panStep     = 8
)

// pager shows the diff of one subject, or of two members side by side.
type pager struct {
	subjects []subject
	// document is nil until it has arrived.
	*document
	lines, list window
	side, left  int
}

func (p *pager) subject() subject { return p.subjects[p.side] }

func (p *pager) press(key string) {
	if p.document == nil || p.lines.move(key, p.length()) {
		return
	}
	switch at := p.fileAt(p.lines.cursor); key {
	case "n", "]":
		p.jump(at + 1)
	case "p", "[":
		p.jump(p.fileAt(p.lines.cursor - 1))
	case "h", "left":
		p.left = max(p.left-panStep, 0)
	case "l", "right":
		p.left += panStep
	case "tab":
		p.side = (p.side + 1) % len(p.subjects)
	}
}

func (p *pager) jump(file int) {
	if file >= 0 && file < len(p.files) {
		p.lines.cursor, p.lines.first = p.files[file].start, p.files[file].start
	}
}

// place says where the cursor is, in words that an agent can follow. It is "" outside any file.
func (p *pager) place() (short, full string) {
	if p.document == nil || p.fileAt(p.lines.cursor) < 0 {
		return "", ""
	}
	path, l := p.files[p.fileAt(p.lines.cursor)].path, p.sides[p.side][p.lines.cursor]
	if l.number == 0 {
		return path, path
	}
	short = fmt.Sprintf("%s:%d", path, l.number)
	code := plain.Clip(strings.TrimSpace(l.text[1:]), 200)
	if l.kind == removedLine {
		return short, fmt.Sprintf("%s (the removed line `%s`)", short, code)
	}
	return short, fmt.Sprintf("%s (`%s`)", short, code)
}

func (p *pager) view(styles Styles, width, height int) []string {
	if p.document == nil {
		return []string{draw.Faint.Paint(" reading the diff…")}
	}
	if width < sidebarWidth+(leastPane+20)*len(p.sides) {
		strip := p.viewFiles(styles, width, min(len(p.files), stripHeight, height/4))
		return append(strip, p.viewSides(styles, width, height-len(strip))...)
	}
	return beside(height, []int{sidebarWidth, width - sidebarWidth - 1},
		p.viewFiles(styles, sidebarWidth, height), p.viewSides(styles, width-sidebarWidth-1, height))
}

func (p *pager) viewFiles(styles Styles, width, height int) (lines []string) {
	p.list.cursor = p.fileAt(p.lines.cursor)
	for i, end := p.list.show(len(p.files), height); i < end; i++ {
		counts := strings.Join(p.files[i].counts, " | ")
		path := draw.Tail(p.files[i].path, width-draw.Width(counts)-4)
		lines = append(lines, styles.row(path, draw.Faint.Paint(counts), i == p.list.cursor, width))
	}
	return lines
}

func (p *pager) viewSides(styles Styles, width, height int) []string {
	if len(p.sides) == 1 || width <= 2*leastPane {
		return p.viewSide(styles, p.side, width, height)
	}
	half := (width - 1) / 2
	return beside(height, []int{half, width - half - 1}, p.viewSide(styles, 0, half, height), p.viewSide(styles, 1, width-half-1, height))
}

func (p *pager) viewSide(styles Styles, side, width, height int) []string {
	style := draw.Faint
	if side == p.side {
		style = styles.Title
	}
	title := "── " + p.subjects[side].name() + " · " + p.summaries[side] + " "
	lines := []string{style.Paint(title) + draw.Faint.Paint(strings.Repeat("─", max(width-draw.Width(title), 0)))}
	for i, end := p.lines.show(p.length(), height-1); i < end; i++ {
		lines = append(lines, p.viewLine(styles, p.sides[side][i], side == p.side && i == p.lines.cursor, width))
	}
	return lines
}

func (p *pager) viewLine(styles Styles, l line, selected bool, width int) string {
	gutter, left := " ", 0
	if selected {
		gutter = cursorMark
	}
	if l.number > 0 {
		gutter, l.text, left = fmt.Sprintf("%s%*d %c", gutter, p.digits, l.number, l.kind), l.text[1:], p.left
	}
	// A minified file is one line of megabytes, and only its start can be on the screen.
	const mostBytesPerColumn = 16
	text := strings.ToValidUTF8(l.text[:min(len(l.text), (left+max(width, 0))*mostBytesPerColumn)], "")
	text = draw.Fit(gutter+ansi.TruncateLeft(strings.ReplaceAll(text, "\t", "    "), left, ""), width)
	var style draw.Style
	switch l.kind {
	case fileLine:
		style = styles.Title
	case hunkLine, noteLine:
		style = draw.Faint
	case addedLine:
		style = styles.Added
	case removedLine:
		style = styles.Removed
	}
	if selected {
		style += styles.Selected
	}
	return style.Paint(text)
}

func beside(height int, widths []int, left, right []string) []string {
	cell := func(lines []string, y, width int) string {
		if y >= len(lines) {
			return draw.Fit("", width)
		}
		return draw.Fit(lines[y], width)
	}
	rule, lines := draw.Faint.Paint("│"), make([]string, max(height, 0))
	for y := range lines {
		lines[y] = cell(left, y, widths[0]) + rule + cell(right, y, widths[1])
	}
	return lines
}
