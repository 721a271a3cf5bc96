package hub

import (
	"context"
	"slices"
	"sync"
	"time"

	"miao/internal/feed"
	"miao/internal/wire"
)

// connectPatience is how long a stream waits for a host that shows no progress.
const connectPatience = 45 * time.Second

// host is what the hub knows of one host. Its keeper owns the connection.
type host struct {
	name string
	ctx  context.Context
	stop context.CancelFunc
	done chan struct{}
	feed *feed.Feed
	log  *journal
	// These wake the keeper: to dial now, to drop the link for new settings, to check that the link is alive.
	hurry, reconfigured, typed chan struct{}

	mu       sync.Mutex
	info     wire.Host
	progress wire.Progress
	failures int // counts failed attempts, so that a stream can wait for the next
	online   *online
	rows     map[string]row
	changed  chan struct{} // closed and replaced by each change to the above, rows apart
}

// online is a link for as long as it answers. Streams end with ctx.
type online struct {
	*link
	ctx    context.Context
	cancel context.CancelFunc
}

func startHost(ctx context.Context, settings wire.HostSettings, deployer Deployer, f *feed.Feed) *host {
	h := &host{
		name: settings.Name, done: make(chan struct{}), feed: f, log: &journal{},
		hurry: make(chan struct{}, 1), reconfigured: make(chan struct{}, 1), typed: make(chan struct{}, 1),
		rows: map[string]row{}, changed: make(chan struct{}),
	}
	h.ctx, h.stop = context.WithCancel(ctx)
	h.update(func() {
		h.info = wire.Host{HostSettings: settings, State: wire.HostConnecting}
		if h.name == wire.LocalHost {
			h.info.Shares = []wire.Ability{wire.SharesEnvironment, wire.SharesFiles, wire.SharesClipboard}
		}
	})
	k := &keeper{host: h, dial: func(ctx context.Context, a attempt) (*link, error) { return dial(ctx, a, deployer) }}
	go func() {
		defer close(h.done)
		k.run(h.ctx)
	}()
	return h
}

func (h *host) close() {
	h.stop()
	<-h.done
}

// current returns the host's state, and a channel that is closed when it next changes.
func (h *host) current() (wire.Host, <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.info, h.changed
}

// update applies a change under the lock, and publishes it.
func (h *host) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	h.info.Sessions = len(h.rows)
	h.feed.Set(h.name, wire.TypeHost, wire.JSON(h.info))
	close(h.changed)
	h.changed = make(chan struct{})
}

func (h *host) configure(settings wire.HostSettings) {
	h.update(func() {
		old := h.info.HostSettings
		h.info.HostSettings = settings
		if old.Target != settings.Target || !slices.Equal(old.Options, settings.Options) {
			h.leaveLocked(wire.HostConnecting, "")
			nudge(h.reconfigured)
		}
	})
}

// goOnline lets streams use the link. fresh, if not nil, replaces the rows.
func (h *host) goOnline(l *link, fresh map[string]row) {
	h.update(func() {
		if h.online != nil {
			h.online.cancel()
		}
		h.online = &online{link: l}
		h.online.ctx, h.online.cancel = context.WithCancel(h.ctx)
		h.info.State, h.info.Error, h.progress = wire.HostConnected, "", wire.Progress{}
		h.info.ServerVersion, h.info.Features, h.info.ServerPath = l.version, l.features, l.server
		h.info.LatencyMS = milliseconds(l.latency())
		h.replaceRowsLocked(fresh)
	})
}

func (h *host) leaveLocked(state wire.HostState, reason string) {
	if h.online != nil {
		h.online.cancel()
	}
	h.online, h.progress = nil, wire.Progress{}
	h.info.State, h.info.Error, h.info.LatencyMS = state, reason, 0
	h.replaceRowsLocked(nil)
}

// awaitLink waits for the host to be connected, telling conn how that goes. An
// impatient stream makes the host dial now, and fails if that attempt does.
func (h *host) awaitLink(conn *wire.Conn, patient bool) (*online, error) {
	expired := time.NewTimer(connectPatience)
	defer expired.Stop()
	var told wire.Progress
	for failuresBefore := -1; ; {
		h.mu.Lock()
		on, info, progress, failures, changed := h.online, h.info, h.progress, h.failures, h.changed
		h.mu.Unlock()
		switch {
		case on != nil && failuresBefore < 0:
			return on, nil
		case on != nil:
			// If its client has given up meanwhile, this fails, and the request is not made.
			return on, conn.WriteJSON(wire.TypeProgress, wire.Progress{Step: "connected"})
		case failuresBefore < 0:
			if failuresBefore = failures; !patient {
				nudge(h.hurry)
			}
		case failures > failuresBefore && !patient:
			return nil, wire.Errorf(wire.CodeOffline, "%s", info.Error)
		}
		if progress != told && progress.Step != "" {
			if err := conn.WriteJSON(wire.TypeProgress, progress); err != nil {
				return nil, err
			}
			told = progress
			expired.Reset(connectPatience)
		}
		select {
		case <-changed:
		case <-expired.C:
			return nil, wire.Errorf(wire.CodeOffline, "connect: no answer in %v; check your network, and see `miao host ls`", connectPatience)
		case <-h.ctx.Done():
			return nil, wire.Errorf(wire.CodeOffline, "the hub stopped connecting to it; try again")
		}
	}
}

func (h *host) relay(near *wire.Conn, open wire.Open) error {
	on, err := h.awaitLink(near, open.Patient)
	if err != nil {
		return err
	}
	// The client hears a plain end: nobody knows how much of its stream got through.
	defer context.AfterFunc(on.ctx, func() { near.Close() })()
	far, err := on.session.Open()
	if err != nil {
		return wire.Errorf(wire.CodeOffline, "the connection has just ended; try again")
	}
	wire.Relay(near, far, open, func(f wire.Frame) error {
		f.SetStamp(on.heartbeat.Stamp())
		nudge(h.typed)
		return nil
	})
	return nil
}

func milliseconds(d time.Duration) float64 { return float64(d.Round(100*time.Microsecond)) / 1e6 }

// nudge wakes the one goroutine that waits on a channel of capacity 1.
func nudge(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
