package link

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"miao/internal/feed"
	"miao/internal/wake"
	"miao/internal/wire"
	"miao/server/state"
)

const (
	// rescanEvery stands in for fsnotify where that is unavailable.
	rescanEvery = time.Second
	// answerPatience is how long a frozen holder may delay the full set of rows.
	answerPatience = 2 * time.Second
	retryAfter     = 100 * time.Millisecond
)

// Roster is the rows of every session on this host.
type Roster struct {
	store    state.Store
	feed     feed.Feed
	complete chan struct{}
	rescan   wake.Bell

	mu sync.Mutex
	// tracked maps each id that has a goroutine to the channel that makes it look again.
	tracked map[string]wake.Bell
}

// newRoster returns a roster that is empty until Run.
func newRoster(store state.Store) *Roster {
	return &Roster{
		store: store, complete: make(chan struct{}), rescan: wake.New(),
		tracked: map[string]wake.Bell{},
	}
}

// Serve is the wire.Handler of the row stream.
func (r *Roster) Serve(conn *wire.Conn, open wire.Open) error {
	<-r.complete
	return r.feed.Serve(conn, open)
}

// Rescan looks for sessions that have come or gone.
func (r *Roster) Rescan() { r.rescan.Ring() }

// Run follows the host's sessions until ctx ends.
func (r *Roster) Run(ctx context.Context) {
	var trackers sync.WaitGroup
	defer trackers.Wait()
	var events <-chan fsnotify.Event
	var failures <-chan error
	watch := func() bool { return false }
	if watcher, err := fsnotify.NewWatcher(); err == nil {
		defer watcher.Close()
		events, failures = watcher.Events, watcher.Errors
		watch = func() bool {
			return slices.Contains(watcher.WatchList(), r.store.Sessions()) ||
				os.MkdirAll(r.store.Sessions(), 0o700) == nil && watcher.Add(r.store.Sessions()) == nil
		}
	}
	for first := true; first || ctx.Err() == nil; first = false {
		var poll <-chan time.Time
		if !watch() {
			poll = time.After(rescanEvery)
		}
		if answered := r.scan(ctx, &trackers); first {
			answered.Wait()
			close(r.complete)
		}
		select {
		case <-ctx.Done():
			return
		case <-events:
		case <-failures:
		case <-poll:
		case <-r.rescan:
		}
	}
}

// scan tracks every new session. The result is done when each has a row or is known to have none.
func (r *Roster) scan(ctx context.Context, trackers *sync.WaitGroup) *sync.WaitGroup {
	var answered sync.WaitGroup
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, again := range r.tracked {
		again.Ring()
	}
	for _, id := range r.store.IDs() {
		if r.tracked[id] != nil {
			continue
		}
		again := wake.New()
		r.tracked[id] = again
		answered.Add(1)
		trackers.Go(func() { r.track(ctx, id, again, sync.OnceFunc(answered.Done)) })
	}
	return &answered
}

func (r *Roster) track(ctx context.Context, id string, again <-chan struct{}, answered func()) {
	defer answered()
	var lostSince time.Time
	for ctx.Err() == nil {
		conn, err := r.store.Dial(id)
		retry := time.After(retryAfter)
		switch wire.CodeOf(err) {
		case "":
			if r.follow(ctx, conn, id, answered) {
				continue
			}
		case wire.CodeNotFound:
			r.feed.Delete(id, wire.TypeGone, wire.JSON(wire.Ref{ID: id}))
			if r.untrack(id, again) {
				return
			}
			continue
		case wire.CodeLost:
			if lostSince.IsZero() {
				lostSince = time.Now().UTC().Truncate(time.Millisecond)
			}
			r.remember(id, wire.StatusLost, lostSince)
			retry = nil
		default:
			r.remember(id, wire.StatusError, time.Time{})
			retry = time.After(rescanEvery)
		}
		answered()
		select {
		case <-ctx.Done():
		case <-again:
		case <-retry:
		}
	}
}

// untrack refuses if a scan has just counted on this tracker to look again.
func (r *Roster) untrack(id string, again <-chan struct{}) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-again:
		return false
	default:
		delete(r.tracked, id)
		return true
	}
}

// follow passes a holder's rows on as they are, and reports whether it got any.
func (r *Roster) follow(ctx context.Context, conn *wire.Conn, id string, answered func()) (heard bool) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var first sync.Once
	defer first.Do(func() {})
	frozen := time.AfterFunc(answerPatience, func() {
		first.Do(func() { r.remember(id, wire.StatusError, time.Time{}) })
		answered()
	})
	defer frozen.Stop()
	if _, err := conn.Start(wire.Open{Kind: wire.KindRows, Session: id}); err != nil {
		return false
	}
	for {
		f, err := conn.Expect(wire.TypeRow)
		if err != nil {
			return heard
		}
		first.Do(func() {})
		r.feed.Set(id, wire.TypeRow, f.Payload)
		heard = true
		answered()
	}
}

// remember shows the saved row of a session whose holder does not answer.
func (r *Roster) remember(id string, status wire.Status, since time.Time) {
	record, err := r.store.Load(id)
	if errors.Is(err, os.ErrNotExist) {
		return
	}
	row := record.Row
	row.ID, row.Status, row.StatusSince, row.WaitID = id, status, since, string(status)
	if err != nil {
		row.Note = err.Error()
	}
	r.feed.Set(id, wire.TypeRow, wire.JSON(row))
}
