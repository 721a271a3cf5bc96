package tui

import (
	"image"
	"time"

	tea "charm.land/bubbletea/v2"
)

const (
	doubleClick = 400 * time.Millisecond
	wheelStep   = 3
)

// clickable is a panel with a list. y counts from its top border.
type clickable interface {
	selectLine(m *model, y int) (found bool)
}

// click is the last one that selected something.
type click struct {
	y  int
	at time.Time
}

func (c *click) isSecond(y int, now time.Time) bool {
	if c.y == y && now.Sub(c.at) < doubleClick {
		*c = click{}
		return true
	}
	*c = click{y, now}
	return false
}

func (m *model) mouse(msg tea.MouseMsg) tea.Cmd {
	mouse, panes := msg.Mouse(), m.layout()
	at := image.Pt(mouse.X, mouse.Y)
	_, isPress := msg.(tea.MouseClickMsg)
	_, isWheel := msg.(tea.MouseWheelMsg)
	isClick, down := isPress && mouse.Button == tea.MouseLeft, scrollBy(keyOf(msg))
	list, hasList := m.front().(clickable)
	switch {
	case m.handover.inPlace:
	case isWheel && at.In(panes.preview) && down == 0:
		m.preview.pan(map[tea.MouseButton]int{tea.MouseWheelLeft: -panStep, tea.MouseWheelRight: panStep}[mouse.Button])
	case isWheel && at.In(panes.preview):
		return m.preview.scroll(m, -down*wheelStep)
	case isWheel && at.In(panes.detail):
		m.detail.first += down * wheelStep
	case down != 0 && m.front() != nil:
		return m.front().update(m, msg)
	case down != 0:
		m.table.moveTo(m.table.cursor + down)
	case isClick && hasList && at.In(panes.panel.Inset(1)):
		if list.selectLine(m, at.Y-panes.panel.Min.Y) && m.click.isSecond(at.Y, m.now) {
			return m.front().update(m, tea.KeyPressMsg{Code: tea.KeyEnter})
		}
	case isClick && m.front() == nil && at.In(panes.table.Inset(1)):
		if line := at.Y - panes.table.Min.Y - 2; line >= 0 && m.table.first+line < len(m.table.rows) {
			if m.table.moveTo(m.table.first + line); m.click.isSecond(at.Y, m.now) {
				return m.focus()
			}
		}
	}
	return nil
}
