package tui

import (
	"cmp"
	"fmt"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/atotto/clipboard"

	"miao/dashboard/attach"
	"miao/dashboard/sessions"
	"miao/dashboard/words"
	"miao/internal/wire"
)

// outcome is the message by which finished work changes the model.
type outcome func(*model) tea.Cmd

func report(err error, success string) outcome {
	return func(m *model) tea.Cmd {
		if m.footer.say(success); err != nil {
			m.footer.fail(err.Error())
		}
		return nil
	}
}

// newSessionPlace is the selected row's host and directory, or else this directory.
func (m *model) newSessionPlace() sessions.Request {
	row, _ := m.table.selected()
	return sessions.Request{Host: cmp.Or(row.Host, wire.LocalHost), Dir: row.Dir}
}

func (m *model) startHere(agent string) (cmd tea.Cmd) {
	m.panel, cmd = m.start(m.newSessionPlace(), agent)
	return cmd
}

func (m *model) start(r sessions.Request, agent string) (panel, tea.Cmd) {
	r.Agent, r.Attaching = agent, true
	waiting := &startingPanel{fmt.Sprintf("Starting %s on %s…", agent, r.Host)}
	return waiting, func() tea.Msg {
		row, note, err := m.desk.Start(m.ctx, r, nil)
		return outcome(func(m *model) tea.Cmd {
			awaited := m.panel == panel(waiting)
			if err != nil && awaited {
				m.panel = &failedPanel{err.Error()}
				return nil
			} else if err != nil {
				return report(err, "")(m)
			} else if awaited {
				m.panel = nil
			}
			m.state, _ = m.source.State()
			m.table.setRows(m.state.Rows)
			m.table.selectSession(row.Ref())
			if m.footer.hold(note); !awaited || m.front() != nil {
				return nil // the user has moved on to something else
			}
			return m.open(row, attach.Options{JustStarted: true})
		})
	}
}

func (m *model) killSelected() tea.Cmd {
	row, _ := m.table.selected()
	kill := func(m *model) tea.Cmd {
		m.footer.hold("ending " + words.Title(row) + "…")
		return func() tea.Msg { return report(m.desk.Client.Kill(m.ctx, row), "ended "+words.Title(row)) }
	}
	atRest := row.Status == wire.StatusIdle || row.Status == wire.StatusDone || row.Status == wire.StatusExited || row.Status == wire.StatusLost
	if atRest && !row.HasJob && !row.Offline {
		return kill(m)
	}
	state := words.Status(row)
	if row.HasJob {
		state = "running a command"
	}
	m.panel = &confirmPanel{
		title: "End this session?", yes: "end it", run: kill,
		text: fmt.Sprintf("%s on %s (%s) will be ended, with everything that it started.", words.Title(row), row.Host, state),
	}
	return nil
}

func (m *model) renameSelected() tea.Cmd {
	row, _ := m.table.selected()
	m.panel = newForm("Rename "+words.Title(row), nil, []field{newField("Name", row.Name, "")}, func(m *model, values []string) (tea.Cmd, error) {
		return func() tea.Msg { return report(m.desk.Client.Rename(m.ctx, row, values[0]), "") }, wire.CheckName(values[0])
	})
	return nil
}

func (m *model) copyID() tea.Cmd {
	row, _ := m.table.selected()
	id := cmp.Or(row.ConversationID, row.ID)
	return func() tea.Msg {
		if clipboard.WriteAll(id) == nil {
			return report(nil, "copied "+id)
		}
		// With no display, as over ssh, the terminal may still have a clipboard.
		return outcome(func(m *model) tea.Cmd {
			m.footer.say("asked the terminal to copy " + id)
			return tea.SetClipboard(id)
		})
	}
}

// strayKeysLast covers keys that Bubble Tea read before a hand-over and delivers after it.
const strayKeysLast = 30 * time.Millisecond

// handover is the time during which a window has the terminal. Keys from around
// it were meant for the session, and must not run as commands.
type handover struct {
	active  bool
	endedAt time.Time
}

func (h handover) swallowsKeys(now time.Time) bool {
	return h.active || now.Sub(h.endedAt) < strayKeysLast
}

func (m *model) openSelected(steal bool) tea.Cmd {
	row, _ := m.table.selected()
	return m.open(row, attach.Options{Steal: steal})
}

func (m *model) open(row wire.Row, options attach.Options) tea.Cmd {
	if m.handover.active {
		return nil
	}
	m.handover.active = true
	var result attach.Result
	window := inPlace(func() (err error) {
		result, err = m.desk.Attach(m.ctx, row, options)
		return err
	})
	return tea.Exec(window, func(err error) tea.Msg {
		return outcome(func(m *model) tea.Cmd {
			m.handover = handover{endedAt: time.Now()}
			if result.Exit != nil {
				return report(err, fmt.Sprintf("%s exited with code %d", words.Title(row), result.Exit.Code))(m)
			}
			if result.Dropped {
				m.footer.fail(attach.DroppedMessage)
			}
			if err != nil {
				m.footer.fail(err.Error())
			}
			return nil
		})
	})
}

// inPlace is a tea.ExecCommand that uses the desk's own terminal.
type inPlace func() error

func (run inPlace) Run() error      { return run() }
func (inPlace) SetStdin(io.Reader)  {}
func (inPlace) SetStdout(io.Writer) {}
func (inPlace) SetStderr(io.Writer) {}
