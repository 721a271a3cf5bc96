package windows

import (
	"context"
	"regexp"
	"slices"
	"time"

	"miao/dashboard/sessions"
	"miao/dashboard/terminals"
	"miao/internal/config"
	"miao/internal/wire"
)

const (
	// together is how close in time two windows go when their tab or terminal does.
	together = 2 * time.Second
	// noteDelay is for a window that goes at the last moment to note so.
	noteDelay = 300 * time.Millisecond
	// closingPatience bounds the questions to the terminal and the hub, and the kill.
	closingPatience = 30 * time.Second
)

// AtRest reports whether ending the session would interrupt nothing.
func AtRest(row wire.Row) bool {
	return !row.Offline && !row.HasJob && (row.Status == wire.StatusIdle || row.Status == wire.StatusDone || row.Status == wire.StatusExited)
}

// closing is what is known a little after a window was hung up on, and not by miao.
type closing struct {
	window terminals.Window
	at     time.Time
	// list is empty if the terminal did not answer.
	list []terminals.Window
	// others has the time at which each of miao's other windows went.
	others map[string]time.Time
	// row is empty if the hub did not answer.
	row wire.Row
}

// endsSession holds only if the user has plainly closed this one window, and is done with it.
func (c closing) endsSession() bool {
	for _, at := range c.others {
		if at.Sub(c.at).Abs() <= together {
			return false
		}
	}
	return terminals.WasClosed(c.window, c.list) && c.row.Clients == 0 && AtRest(c.row)
}

// afterHangup applies remote.on_window_close. A hangup alone cannot tell a closed window from a lost terminal.
func afterHangup(ctx context.Context, desk sessions.Desk, t ticket, id string, at time.Time) error {
	// The file may have changed since the window opened, and a mistake in it may hide a "detach".
	var warnings []string
	if desk.Config, warnings = config.Load(); desk.Config.Windows.OnClose != config.Close || mayHideSetting(warnings) {
		return nil
	}
	time.Sleep(time.Until(at.Add(together + noteDelay)))
	ctx, cancel := context.WithTimeout(ctx, closingPatience)
	defer cancel()
	m, err := reach(ctx, desk, t.Place)
	if err != nil {
		return err
	}
	c := closing{window: t.Place.Window, at: at}
	if c.list, err = m.List(ctx); err != nil {
		return err
	}
	state, err := desk.Client.Glance(ctx)
	c.row, _ = state.Row(t.Session)
	c.others = m.files.departed()
	if delete(c.others, id); err != nil || !c.endsSession() {
		return err
	}
	return desk.Client.Kill(ctx, c.row)
}

func mayHideSetting(warnings []string) bool {
	return slices.ContainsFunc(warnings, regexp.MustCompile(`on_window_close|config.toml: line \d|whole file|was not read`).MatchString)
}
