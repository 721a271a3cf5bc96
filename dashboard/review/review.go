// Package review has the dashboard's fleet launcher and review screen. Each is
// given every message while it is open, and no key waits for the network.
package review

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"miao/dashboard/draw"
	"miao/internal/plain"
)

// Styles are the dashboard's. The zero value has no colours, which loses no meaning.
type Styles struct {
	Title, Heading, Attention, Failure draw.Style
	// Added and Removed are for the lines of a diff, and Selected for the row under the cursor.
	Added, Removed, Selected draw.Style
}

// Result is the message that ends a request. If it arrives after its screen has
// closed, Text and Err say what became of a change; both are empty for a mere read.
type Result struct {
	Text string
	Err  error

	owner any
	apply func() tea.Cmd
}

const (
	cursorMark = "❯"
	// maxNoticeLines is enough for an error that names its host, step and fix, at 40 columns.
	maxNoticeLines = 8
)

// notice is the latest thing that a screen has to say.
type notice struct {
	text  string
	isBad bool
}

func noticeOf(text string, err error) notice {
	if err != nil {
		return notice{err.Error(), true}
	}
	return notice{text: text}
}

func (s Styles) notice(n notice, width int) []string {
	if n.text == "" {
		return nil
	}
	style := s.Attention
	if n.isBad {
		style = s.Failure
	}
	lines := wrap(n.text, style, width)
	return lines[:min(len(lines), maxNoticeLines)]
}

func wrap(text string, style draw.Style, width int) []string {
	return draw.Wrap(plain.Text(text), style, width)
}

// spread puts right at the end of a line, and gives left what remains.
func spread(left, right string, width int) string {
	return draw.Fit(draw.Fit(left, width-draw.Width(right)-1)+" "+right, width)
}

// row draws one line of a list.
func (s Styles) row(left, right string, selected bool, width int) string {
	if selected {
		return s.Selected.Paint(ansi.Strip(spread(cursorMark+" "+left, right+" ", width)))
	}
	return spread("  "+left, right+" ", width)
}

// frame returns exactly height lines of exactly width columns: what body draws in the room that foot leaves.
func frame(body func(height int) []string, foot []string, width, height int) string {
	height = max(height, 0)
	foot = foot[max(len(foot)-height, 0):]
	lines := make([]string, height-len(foot), height)
	copy(lines, body(len(lines)))
	lines = append(lines, foot...)
	for i := range lines {
		lines[i] = draw.Fit(lines[i], width)
	}
	return strings.Join(lines, "\n")
}

// window is a cursor in a list, and the part of the list that is shown.
type window struct{ cursor, first, height int }

// move handles the keys that every list has, and reports whether key was one.
func (w *window) move(key string, count int) bool {
	page := max(w.height-1, 1)
	switch key {
	case "j", "down", "ctrl+n":
		w.cursor++
	case "k", "up", "ctrl+p":
		w.cursor--
	case "ctrl+d", "pgdown", "space":
		w.cursor, w.first = w.cursor+page, w.first+page
	case "ctrl+u", "pgup":
		w.cursor, w.first = w.cursor-page, w.first-page
	case wheelDown:
		w.cursor, w.first = w.cursor+wheelStep, w.first+wheelStep
	case wheelUp:
		w.cursor, w.first = w.cursor-wheelStep, w.first-wheelStep
	case "g", "home":
		w.cursor = 0
	case "G", "end":
		w.cursor = count
	default:
		return false
	}
	w.show(count, w.height)
	return true
}

// show returns the range to draw, scrolling only to keep the cursor in it.
func (w *window) show(count, height int) (first, end int) {
	w.height, w.cursor = max(height, 0), max(min(w.cursor, count-1), 0)
	w.first = draw.Scroll(w.first, w.cursor, count, w.height)
	return w.first, min(w.first+w.height, count)
}

const (
	wheelUp, wheelDown = "wheelup", "wheeldown"
	wheelStep          = 3
)

// keyOf names a key or a turn of the wheel, and is "" for any other message.
func keyOf(msg tea.Msg) string {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return msg.String()
	case tea.MouseWheelMsg:
		return map[tea.MouseButton]string{tea.MouseWheelUp: wheelUp, tea.MouseWheelDown: wheelDown}[msg.Button]
	}
	return ""
}
