package tui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"miao/dashboard/words"
	"miao/internal/vt"
	"miao/internal/wire"
)

const previewRetry = 500 * time.Millisecond

// preview is the selected session's live screen.
type preview struct {
	hidden bool

	session wire.Ref
	lines   []string
	// screens and stop are nil while no session is followed.
	screens chan wire.Screen
	stop    context.CancelFunc
}

type screenMsg struct {
	from   chan wire.Screen
	screen wire.Screen
}

// follow makes the preview show row, if wanted, and else stops it using the link.
func (p *preview) follow(m *model, row wire.Row, wanted bool) tea.Cmd {
	wanted = wanted && row.Status != wire.StatusLost
	if p.stop != nil && (!wanted || p.session != row.Ref()) {
		p.stop()
		p.screens, p.stop = nil, nil
	}
	if p.session != row.Ref() {
		p.session, p.lines = row.Ref(), nil
	}
	if !wanted || p.stop != nil {
		return nil
	}
	ctx, stop := context.WithCancel(m.ctx)
	screens := make(chan wire.Screen)
	p.screens, p.stop = screens, stop
	return tea.Batch(p.next(), func() tea.Msg {
		defer close(screens)
		for ctx.Err() == nil {
			// The row says why a screen cannot be had.
			_ = m.desk.Client.Screens(ctx, row, wire.Peek{ANSI: true, Follow: true}, func(screen wire.Screen) {
				select {
				case screens <- screen:
				case <-ctx.Done():
				}
			})
			select {
			case <-time.After(previewRetry):
			case <-ctx.Done():
			}
		}
		return nil
	})
}

func (p *preview) next() tea.Cmd {
	screens := p.screens
	return func() tea.Msg { return screenMsg{screens, <-screens} }
}

func (p *preview) receive(msg screenMsg) tea.Cmd {
	if msg.from != p.screens {
		return nil
	}
	p.lines = msg.screen.Lines[:min(len(msg.screen.Lines), wire.MaxDimension)]
	return p.next()
}

func (p *preview) view(m *model, row wire.Row, width, height int) string {
	t := m.theme
	title := t.title.Render(words.Title(row)) + t.faint.Render(" "+row.Host+":"+row.Dir)
	if row.Outdated {
		title += t.faint.Render(" · build " + words.Build(row))
	}
	if row.Offline {
		title = t.attention.Render("offline ") + title
	}
	var lines []string
	if row.Status == wire.StatusLost {
		lines = wrap("The process that held this session is gone, as after a reboot.", t.faint, width-2)
	} else {
		lines = lastLines(p.lines, height-2)
	}
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width-2, "") + ansi.ResetStyle
	}
	return t.box(title, lines, width, height)
}

// lastLines picks the end of a screen, where agents ask their questions. If the
// screen is too tall, runs of blank rows shrink to one, so that more of it fits.
func lastLines(screen []string, count int) []string {
	var lines, compact []string
	blanks := 0
	for _, line := range screen {
		if line = vt.SafeLine(line); strings.TrimSpace(ansi.Strip(line)) == "" {
			blanks++
			continue
		}
		lines = append(append(lines, make([]string, blanks)...), line)
		compact, blanks = append(append(compact, make([]string, min(blanks, 1))...), line), 0
	}
	if len(lines) > count {
		lines = compact
	}
	return lines[max(len(lines)-count, 0):]
}
