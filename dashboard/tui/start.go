package tui

import (
	"cmp"
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"miao/dashboard/draw"
	"miao/dashboard/sessions"
	"miao/dashboard/windows"
	"miao/internal/plain"
	"miao/internal/wire"
)

// here is the selected row's host and directory, or else the default host.
func (m *model) here(agent string) sessions.Request {
	return sessions.Request{Host: cmp.Or(m.row().Host, m.defaultHost()), Dir: m.row().Dir, Agent: agent}
}

func (m *model) start(r sessions.Request) tea.Cmd {
	r.Attaching = true
	return m.begin(fmt.Sprintf("Starting %s on %s", r.Agent, r.Host), windows.How{}, func(ctx context.Context, desk sessions.Desk, progress func(wire.Progress)) (wire.Row, string, error) {
		return desk.Start(ctx, r, progress)
	})
}

// openShell reuses only a shell that is at its prompt.
func (m *model) openShell() tea.Cmd {
	r := m.here(wire.Shell)
	for _, row := range m.state.Rows {
		if row.Agent == wire.Shell && row.Host == r.Host && row.Dir == r.Dir && isRunning(row) && windows.AtRest(row) {
			m.reveal(row.Ref())
			return m.open(row, windows.How{})
		}
	}
	return m.start(r)
}

// starter makes a session, and may have a note for the user.
type starter func(context.Context, sessions.Desk, func(wire.Progress)) (row wire.Row, note string, err error)

// begin makes a session and opens it, unless the user has moved on by then.
func (m *model) begin(doing string, how windows.How, start starter) tea.Cmd {
	waiting := &startingPanel{text: doing + "…"}
	m.panel, how.JustStarted = waiting, true
	return m.background(func(ctx context.Context, desk sessions.Desk) outcome {
		row, note, err := start(ctx, desk, func(p wire.Progress) { m.post(does(func(*model) { waiting.step = p.String() })) })
		return func(m *model) tea.Cmd {
			awaited := m.panel == panel(waiting)
			if err != nil && awaited {
				m.footer.record(err.Error(), true)
				waiting.text, waiting.step, waiting.hasFailed = err.Error(), "", true
				return nil
			} else if err != nil {
				return report(err, "")(m)
			}
			if m.footer.hold(cmp.Or(note, row.Note)); !awaited {
				return nil
			}
			m.panel = nil
			if m.reveal(row.Ref()); m.front() != nil {
				return nil
			}
			return m.open(row, how)
		}
	})
}

// startingPanel takes the keys while a session starts, and until the user has seen that it did
// not. They are meant for the session, and as commands they could end another.
type startingPanel struct {
	text, step string
	hasFailed  bool
}

func (p *startingPanel) update(m *model, msg tea.Msg) tea.Cmd {
	if keyOf(msg) == "esc" {
		m.panel = nil
	}
	return nil
}

func (p *startingPanel) lines(width int) []string {
	return append(draw.Wrap(plain.Line(p.text), draw.Plain, width-2), draw.Wrap(plain.Line(p.step), draw.Faint, width-2)...)
}

func (p *startingPanel) height(width int) int { return len(p.lines(width)) + 2 }

func (p *startingPanel) view(m *model, width, height int) string {
	if p.hasFailed {
		return box(m.theme.failure.Paint("Not started"), p.lines(width), width, height)
	}
	return box(m.theme.title.Paint("New session"), p.lines(width), width, height)
}

func (p *startingPanel) hints(*model) []hint {
	if p.hasFailed {
		return []hint{{"esc", "back"}}
	}
	return []hint{{"esc", "leave it to start"}}
}
