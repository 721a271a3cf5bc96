package tui

import (
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"
)

const (
	// tableChrome is the table's borders and headings.
	tableChrome = 3
	// leastPane has room for three lines between its borders.
	leastPane = 5
	// stackedDetail is the height of a detail that has no request to show.
	stackedDetail = 6
)

// layout is where each pane is on the screen. One that is not shown is empty.
type layout struct{ table, preview, detail, panel, behind image.Rectangle }

func splitBelow(r image.Rectangle, height int) (above, below image.Rectangle) {
	above, below = r, r
	above.Max.Y, below.Min.Y = r.Max.Y-height, r.Max.Y-height
	return above, below
}

func splitRight(r image.Rectangle, width int) (left, right image.Rectangle) {
	left, right = r, r
	left.Max.X, right.Min.X = r.Max.X-width, r.Max.X-width
	return left, right
}

func chosenOr(chosen *bool, automatic bool) bool {
	if chosen != nil {
		return *chosen
	}
	return automatic
}

func (m *model) isNarrow() bool { return m.width <= m.desk.Config.NarrowWidth }

func (m *model) wantsPreview() bool {
	return chosenOr(m.prefs.Preview, m.height >= m.desk.Config.PreviewMinHeight)
}

// wantsDetail makes room for a request at any width, since no column of a narrow table shows one.
func (m *model) wantsDetail() bool {
	return chosenOr(m.prefs.Detail, m.width >= m.desk.Config.DetailMinWidth || m.row().Request.ID != "")
}

// behind is the panel that stays on the screen over one that it has opened, or nil.
func (m *model) behind() panel {
	if front, ok := m.front().(interface{ openedFrom() panel }); ok {
		if _, isDocked := front.openedFrom().(docked); !isDocked {
			return front.openedFrom()
		}
	}
	return nil
}

func (m *model) layout() (l layout) {
	bottom := m.height - m.footer.height(m)
	if m.width < 10 || bottom < 1+tableChrome {
		return l
	}
	l.table = image.Rect(0, 1, m.width, bottom)
	if front := m.front(); front != nil {
		dock, ok := front.(docked)
		if !ok || l.table.Dy()-dock.height(m.width) < leastPane {
			return layout{panel: l.table}
		}
		l.table, l.panel = splitBelow(l.table, dock.height(m.width))
		if m.behind() != nil {
			return layout{behind: l.table, panel: l.panel}
		}
	}
	if m.row().ID == "" {
		return l
	}
	// This goes by the terminal's height, so that a message does not resize the table.
	tableHeight := min(max(len(m.state.Rows)+tableChrome, m.height/4), m.height/2)
	spare := l.table.Dy() - tableHeight
	preview, detail := m.wantsPreview() && spare >= leastPane, m.wantsDetail()
	detailWidth := min(max(m.desk.Config.DetailWidth, 20), m.width/2)
	if preview {
		l.table, l.preview = splitBelow(l.table, spare)
	}
	switch {
	case !detail:
	case !m.isNarrow() && preview:
		l.preview, l.detail = splitRight(l.preview, detailWidth)
	case !m.isNarrow():
		l.table, l.detail = splitRight(l.table, detailWidth)
	case !preview && spare >= leastPane:
		l.table, l.detail = splitBelow(l.table, spare)
	case preview:
		request := len(m.detail.request(m, m.width-2))
		if height := max(request+2, stackedDetail); spare-height >= leastPane+2 {
			l.detail, l.preview = splitBelow(l.preview, spare-height)
		} else if request > 0 || m.prefs.Detail != nil {
			l.detail, l.preview = l.preview, image.Rectangle{}
		}
	}
	return l
}

func (m *model) View() tea.View {
	view := tea.NewView(m.render())
	view.AltScreen, view.ReportFocus, view.MouseMode, view.WindowTitle = true, true, tea.MouseModeCellMotion, "miao"
	return view
}

func (m *model) render() string {
	l, screen := m.layout(), make([]string, m.height)
	if l.table.Empty() && l.panel.Empty() {
		return ""
	}
	// Panes that share lines are placed from left to right.
	place := func(r image.Rectangle, view func(m *model, width, height int) string) {
		if !r.Empty() {
			for i, line := range strings.Split(view(m, r.Dx(), r.Dy()), "\n") {
				screen[r.Min.Y+i] += line
			}
		}
	}
	screen[0] = header(m)
	if len(m.state.Rows) == 0 {
		place(l.table, welcome)
	} else {
		place(l.table, m.table.view)
	}
	place(l.preview, m.preview.view)
	place(l.detail, m.detail.view)
	if behind := m.behind(); behind != nil {
		place(l.behind, behind.view)
	}
	if front := m.front(); front != nil {
		place(l.panel, front.view)
	}
	footer := m.footer.view(m)
	copy(screen[m.height-len(footer):], footer)
	return strings.Join(screen, "\n")
}
