package tui

import (
	"fmt"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"

	"miao/dashboard/attach"
	"miao/dashboard/windows"
	"miao/dashboard/words"
	"miao/internal/wire"
)

const (
	// strayKeysLast covers keys that Bubble Tea read before a hand-over and delivers after it.
	strayKeysLast = 30 * time.Millisecond
	// windowPatience is how long a terminal that hangs can keep the keys from the dashboard.
	windowPatience = 2 * time.Second
)

// handover is the time in which the keyboard passes to a session. Keys from
// around it were meant for the session, and must not run as commands.
type handover struct {
	inPlace bool
	until   time.Time
}

func (h *handover) toWindow(now time.Time) { h.until = now.Add(windowPatience) }

func (h *handover) opened() { h.until = time.Time{} }

func (h *handover) swallows(key string, now time.Time) bool {
	if key == "esc" {
		h.opened()
	}
	return h.inPlace || now.Before(h.until)
}

func (m *model) openInPlace(row wire.Row, how windows.How) tea.Cmd {
	if m.handover.inPlace {
		return nil
	}
	m.handover.inPlace = true
	ctx, desk := m.ctx, m.desk
	var result attach.Result
	window := inPlace(func() (err error) {
		result, err = desk.Attach(ctx, row, attach.Options{Steal: how.Steal, JustStarted: how.JustStarted})
		return err
	})
	return tea.Batch(m.seen(row), tea.Exec(window, func(err error) tea.Msg {
		return does(func(m *model) {
			m.handover = handover{until: time.Now().Add(strayKeysLast)}
			switch {
			case err != nil:
				m.footer.fail(err.Error())
			case result.Exit != nil:
				m.footer.say(fmt.Sprintf("%s exited with code %d", words.Title(row), result.Exit.Code))
			case result.Dropped:
				m.footer.fail(attach.DroppedMessage)
			}
		})
	}))
}

// inPlace is a tea.ExecCommand that uses the desk's own terminal.
type inPlace func() error

func (run inPlace) Run() error      { return run() }
func (inPlace) SetStdin(io.Reader)  {}
func (inPlace) SetStdout(io.Writer) {}
func (inPlace) SetStderr(io.Writer) {}
