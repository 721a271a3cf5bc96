package client

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"miao/internal/sock"
	"miao/internal/version"
	"miao/internal/wire"
)

// rewatchAfter paces a view whose hub has gone.
const rewatchAfter = 200 * time.Millisecond

// View follows every host and row. It outlives the hub, whose rows then read as offline.
type View struct {
	stop context.CancelFunc
	done chan struct{}

	mu    sync.Mutex
	hosts map[string]wire.Host
	rows  map[wire.Ref]wire.Row
	// carried are rows from an earlier hub, kept until their host has been heard from.
	carried map[wire.Ref]bool
	changed chan struct{}
}

// Watch returns a view that holds all that the hub knows. It lasts until Close.
func (c *Client) Watch(ctx context.Context) (*View, error) {
	v := &View{done: make(chan struct{}), rows: map[wire.Ref]wire.Row{}, carried: map[wire.Ref]bool{}, changed: make(chan struct{})}
	conn, err := v.connect(ctx, c)
	if err != nil {
		return nil, err
	}
	ctx, v.stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(v.done)
		for {
			if conn != nil {
				v.follow(ctx, conn)
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(rewatchAfter):
				conn, _ = v.connect(ctx, c)
			}
		}
	}()
	return v, nil
}

// Close ends the view.
func (v *View) Close() {
	v.stop()
	<-v.done
}

func (v *View) connect(ctx context.Context, c *Client) (*wire.Conn, error) {
	conn, err := c.Open(ctx, wire.Open{Kind: wire.KindRows})
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	fresh, err := readAll(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	v.update(func() {
		v.hosts = fresh.hosts
		for ref, row := range fresh.rows {
			v.rows[ref] = row
			delete(v.carried, ref)
		}
	})
	return conn, nil
}

// readAll reads the full set that starts a row stream.
func readAll(conn *wire.Conn) (*View, error) {
	v := &View{hosts: map[string]wire.Host{}, rows: map[wire.Ref]wire.Row{}}
	for {
		f, err := conn.Read()
		if err != nil || f.Type == wire.TypeComplete {
			return v, err
		}
		v.applyLocked(f)
	}
}

// Glance returns what the hub knows now, or ErrNoHub. It never starts one.
func (c *Client) Glance(ctx context.Context) (State, error) {
	socket, err := sock.Dial(c.dirs.HubSocket())
	if err != nil {
		return State{}, ErrNoHub
	}
	conn := wire.NewConn(socket)
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err := conn.Start(wire.Open{Kind: wire.KindRows}); err != nil {
		return State{}, err
	}
	v, err := readAll(conn)
	state, _ := v.State()
	return state, err
}

func (v *View) follow(ctx context.Context, conn *wire.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	for f, err := conn.Read(); err == nil; f, err = conn.Read() {
		v.update(func() { v.applyLocked(f) })
	}
	v.update(func() {
		for name, host := range v.hosts {
			host.State, host.Error, host.LatencyMS = wire.HostConnecting, "", 0
			v.hosts[name] = host
		}
		for ref, row := range v.rows {
			row.Offline = true
			v.rows[ref], v.carried[ref] = row, true
		}
	})
}

func (v *View) update(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
	for ref := range v.carried {
		if host, ok := v.hosts[ref.Host]; !ok || host.State == wire.HostConnected {
			delete(v.rows, ref)
			delete(v.carried, ref)
		}
	}
	close(v.changed)
	v.changed = make(chan struct{})
}

func (v *View) applyLocked(f wire.Frame) {
	var host wire.Host
	var sent wire.HostRow
	var ref wire.Ref
	switch {
	case f.Type == wire.TypeHost && f.Decode(&host) == nil:
		v.hosts[host.Name] = host
	case f.Type == wire.TypeHostGone && f.Decode(&host) == nil:
		delete(v.hosts, host.Name)
	case f.Type == wire.TypeGone && f.Decode(&ref) == nil:
		delete(v.rows, ref)
	case f.Type == wire.TypeRow && f.Decode(&sent) == nil:
		var row wire.Row
		_ = json.Unmarshal(sent.Row, &row) // a field of an unexpected type must not hide a session
		row.Host, row.Offline = sent.Host, sent.Offline
		v.rows[row.Ref()] = row.Plain()
		delete(v.carried, row.Ref())
	}
}

// State returns the hosts and rows, and a channel that is closed when they next change.
func (v *View) State() (State, <-chan struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	rows := slices.SortedFunc(maps.Values(v.rows), wire.ByUrgency)
	for i, row := range rows {
		server := v.hosts[row.Host].ServerVersion
		rows[i].Outdated = server != row.Holder.Version && version.Higher(server, row.Holder.Version)
	}
	return State{Hosts: slices.SortedFunc(maps.Values(v.hosts), byName), Rows: rows}, v.changed
}

// Await returns the first state that satisfies done or, when ctx ends, the last one.
func (v *View) Await(ctx context.Context, done func(State) bool) (State, error) {
	for {
		state, changed := v.State()
		if done(state) {
			return state, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return state, ctx.Err()
		}
	}
}
