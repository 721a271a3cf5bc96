package watch

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"miao/dashboard/notify"
	"miao/internal/config"
	"miao/internal/wire"
	"miao/transport/client"
)

const (
	// maxCommands bounds what a host that invents waits can make the laptop run at once.
	maxCommands   = 8
	replyPatience = 20 * time.Second
)

// alerts raises one notification for each wait. Its methods belong to one goroutine.
type alerts struct {
	ctx      context.Context
	watcher  *Watcher
	hub      *client.Client
	desktop  notify.Notifier
	tracker  notify.Tracker
	slots    chan struct{}
	commands sync.WaitGroup
}

func newAlerts(ctx context.Context, watcher *Watcher, hub *client.Client) *alerts {
	a := &alerts{ctx: ctx, watcher: watcher, hub: hub, slots: make(chan struct{}, maxCommands)}
	a.desktop = notify.New(notify.Options{OnAction: a.act, OpenCommand: openCommand})
	saved, _ := os.ReadFile(hub.Dirs().Notified())
	_ = json.Unmarshal(saved, &a.tracker.Seen) // at worst a wait is told of again
	return a
}

func (a *alerts) close() {
	a.desktop.Close()
	a.commands.Wait()
}

func (a *alerts) update(rows []wire.Row, settings config.Notify) {
	latest := func() (wait notify.Wait) {
		if n := len(a.tracker.Seen); n > 0 {
			wait = a.tracker.Seen[n-1]
		}
		return wait
	}
	before := latest()
	changes := a.tracker.Update(rows, settings.On, a.watcher.inFocus)
	if latest() != before {
		_ = renameio.WriteFile(a.hub.Dirs().Notified(), wire.JSON(a.tracker.Seen), 0o600)
	}
	for _, wait := range changes.Withdraw {
		_ = a.desktop.Withdraw(a.ctx, wait)
	}
	for _, row := range changes.Revise {
		_ = a.desktop.Revise(a.ctx, row)
	}
	for _, row := range changes.Raise {
		a.run(settings.Command, row)
		if a.desktop.Show(a.ctx, row) != nil {
			a.watcher.ring(row)
		}
	}
}

func (a *alerts) run(command []string, row wire.Row) {
	if len(command) == 0 {
		return
	}
	select {
	case a.slots <- struct{}{}:
		a.commands.Go(func() {
			defer func() { <-a.slots }()
			_ = notify.Run(a.ctx, command, row)
		})
	case <-a.ctx.Done():
	}
}

func openCommand(session wire.Ref) []string {
	self, _ := os.Executable()
	return []string{self, "focus", "--session=" + session.Host + "/" + session.ID}
}

// act opens the session's window if its request could not be answered, so that the user sees that it still waits.
func (a *alerts) act(row wire.Row, action notify.Action) {
	ctx, cancel := context.WithTimeout(a.ctx, replyPatience)
	defer cancel()
	if action == notify.Open || a.hub.Reply(ctx, row, wire.Reply{Request: row.Request.ID, Deny: action == notify.Deny}) != nil {
		_ = notify.Run(a.ctx, openCommand(row.Ref()), row)
	}
}
