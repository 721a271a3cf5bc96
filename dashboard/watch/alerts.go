package watch

import (
	"context"
	"os"
	"sync"
	"time"

	"miao/dashboard/notify"
	"miao/internal/config"
	"miao/internal/wire"
	"miao/transport/client"
)

const (
	// maxCommands bounds what a host that invents waits can make the laptop run at once.
	maxCommands   = 8
	replyPatience = 20 * time.Second
	// farewell is how long a hub that is stopping lets its alerts get out.
	farewell = 3 * time.Second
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
	ledger   *ledger
	// stop ends ctx and the ledger.
	stop func()
}

func newAlerts(ctx context.Context, watcher *Watcher, hub *client.Client) *alerts {
	a := &alerts{watcher: watcher, hub: hub, slots: make(chan struct{}, maxCommands), ledger: newLedger(hub.Dirs().Notified())}
	var cancel context.CancelFunc
	a.ctx, cancel = context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(farewell, cancel) })
	keeping, stopKeeping := context.WithCancel(context.WithoutCancel(ctx))
	var keeper sync.WaitGroup
	keeper.Go(func() { a.ledger.keep(keeping) })
	a.stop = func() {
		cancel()
		stopKeeping()
		keeper.Wait()
	}
	a.desktop = notify.New(notify.Options{OnAction: a.act, OpenCommand: openCommand})
	a.tracker.Seen = a.ledger.load()
	return a
}

func (a *alerts) close() {
	a.desktop.Close()
	a.commands.Wait()
	a.stop()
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
		a.ledger.enter(a.tracker.Seen, changes.Raise)
	}
	for _, wait := range changes.Withdraw {
		_ = a.desktop.Withdraw(a.ctx, wait)
	}
	for _, row := range changes.Revise {
		_ = a.desktop.Revise(a.ctx, row)
	}
	for _, row := range changes.Raise {
		a.raise(row, settings.Command)
	}
}

// raise leaves an alert that is cut short to the next hub.
func (a *alerts) raise(row wire.Row, command []string) {
	select {
	case a.slots <- struct{}{}:
	case <-a.ctx.Done():
		return
	}
	shown := make(chan struct{})
	defer close(shown)
	a.commands.Go(func() {
		defer func() { <-a.slots }()
		_ = notify.Run(a.ctx, command, row)
		if <-shown; a.ctx.Err() == nil {
			a.ledger.told(row)
		}
	})
	if a.desktop.Show(a.ctx, row) != nil {
		a.watcher.ring(row)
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
