// Package tui is the dashboard. It draws what a client.View holds, and no key
// waits for the network: requests run as commands and report to the footer.
package tui

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"miao/dashboard/attach"
	"miao/dashboard/sessions"
	"miao/internal/wire"
	"miao/transport/client"
)

// Run shows the dashboard until the user quits or ctx ends.
func Run(ctx context.Context, desk sessions.Desk, warnings []string) error {
	if attach.Check(desk.In, desk.Out) != nil {
		return errors.New("the dashboard needs a terminal; in a script, use `miao ls --json`")
	}
	view, err := desk.Client.Watch(ctx)
	if err != nil {
		return err
	}
	defer view.Close()
	if hub, _ := desk.Client.HubStatus(ctx); hub.Problem != "" {
		warnings = append(warnings, hub.Problem)
	}
	var answering sync.WaitGroup
	defer answering.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, desk, view, warnings)
	answering.Go(func() { desk.Client.Answer(ctx, wire.Answering{Standing: true}, m.ask) })
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// panel takes the place of the table, and every key, while it is open.
type panel interface {
	// update returns the panel to show next, which is nil to close it.
	update(m *model, msg tea.Msg) (panel, tea.Cmd)
	view(m *model, width, height int) string
	hints(m *model) []hint
}

// poller is a panel that fetches what it shows, once a second.
type poller interface{ poll(m *model) tea.Cmd }

// stateSource is the part of a client.View that the dashboard reads.
type stateSource interface {
	State() (client.State, <-chan struct{})
}

type model struct {
	ctx    context.Context
	desk   sessions.Desk
	source stateSource
	theme  theme
	keys   keymap
	// posted carries changes from outside the event loop, in order.
	posted chan outcome

	width, height int
	now           time.Time
	state         client.State
	table         table
	preview       preview
	footer        footer
	panel         panel
	questions     []*question
	handover      handover
}

type (
	tickMsg    time.Time
	changedMsg struct{}
)

func newModel(ctx context.Context, desk sessions.Desk, source stateSource, warnings []string) *model {
	m := &model{ctx: ctx, desk: desk, source: source, theme: newTheme(desk.Config), now: time.Now(), posted: make(chan outcome, 16)}
	m.desk.Ask = m.ask
	var more []string
	m.keys, more = newKeymap(desk.Config.Keybinds)
	if warnings = append(warnings, more...); len(warnings) == 1 {
		m.footer.fail(warnings[0])
	} else if len(warnings) > 1 {
		m.footer.fail(fmt.Sprintf("%s (and %d more; see `miao config`)", warnings[0], len(warnings)-1))
	}
	return m
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.refresh(), tick(), m.nextPosted) }

func (m *model) post(change outcome) {
	select {
	case m.posted <- change:
	case <-m.ctx.Done():
	}
}

func (m *model) nextPosted() tea.Msg {
	select {
	case change := <-m.posted:
		return outcome(func(m *model) tea.Cmd { return tea.Batch(change(m), m.nextPosted) })
	case <-m.ctx.Done():
		return nil
	}
}

// front is the panel that has the screen and the keys, or nil.
func (m *model) front() panel {
	if len(m.questions) > 0 {
		return m.questions[0]
	}
	return m.panel
}

func tick() tea.Cmd { return tea.Tick(time.Second, func(t time.Time) tea.Msg { return tickMsg(t) }) }

// refresh takes the latest state, and returns the command that waits for the next.
func (m *model) refresh() tea.Cmd {
	var changed <-chan struct{}
	m.state, changed = m.source.State()
	m.table.setRows(m.state.Rows)
	return func() tea.Msg {
		select {
		case <-changed:
			return changedMsg{}
		case <-m.ctx.Done():
			return nil
		}
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.now = time.Now()
	cmd := m.handle(msg)
	row, selected := m.table.selected()
	return m, tea.Batch(cmd, m.preview.follow(m, row, selected && m.showsPreview() && m.front() == nil && !m.handover.active))
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tickMsg:
		m.footer.expire(m.now)
		if p, ok := m.panel.(poller); ok {
			return tea.Batch(tick(), p.poll(m))
		}
		return tick()
	case changedMsg:
		return m.refresh()
	case screenMsg:
		return m.preview.receive(msg)
	case outcome:
		return msg(m)
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		return m.toPanel(msg)
	}
	return nil
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	if m.handover.swallowsKeys(m.now) {
		return nil
	}
	if key.String() == "ctrl+c" {
		return tea.Quit
	}
	m.footer.clear()
	if m.front() != nil {
		return m.toPanel(key)
	}
	if command := m.keys.press(key.String()); command != nil && command.applies(m) {
		return command.run(m)
	}
	return nil
}

func (m *model) toPanel(msg tea.Msg) (cmd tea.Cmd) {
	if len(m.questions) > 0 {
		_, cmd = m.questions[0].update(m, msg)
	} else if m.panel != nil {
		m.panel, cmd = m.panel.update(m, msg)
	}
	return cmd
}

func (m *model) showsPreview() bool {
	return !m.preview.hidden && m.height >= max(m.desk.Config.PreviewMinHeight, 10)
}

func (m *model) View() tea.View {
	view := tea.NewView(m.render())
	view.AltScreen, view.WindowTitle = true, "miao"
	return view
}

func (m *model) render() string {
	footer := m.footer.view(m)
	height := m.height - 2 - strings.Count(footer, "\n")
	if m.width < 10 || height < 3 {
		return ""
	}
	return strings.Join([]string{header(m), m.body(height), footer}, "\n")
}

func (m *model) body(height int) string {
	row, selected := m.table.selected()
	switch {
	case m.front() != nil:
		return m.front().view(m, m.width, height)
	case !selected:
		return welcome(m, m.width, height)
	case !m.showsPreview() || height < 8:
		return m.table.view(m, m.width, height)
	}
	const chrome = 3 // borders and headings
	tableHeight := min(max(len(m.state.Rows)+chrome, height/4), height/2)
	return m.table.view(m, m.width, tableHeight) + "\n" + m.preview.view(m, row, m.width, height-tableHeight)
}
