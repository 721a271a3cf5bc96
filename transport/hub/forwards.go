package hub

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"syscall"
	"time"

	"miao/internal/plain"
	"miao/internal/tunnel"
	"miao/internal/wire"
)

const (
	// A forward that cannot bind is tried again, soon at first, since the port's owner is often an old link on its way out.
	firstRebind = 100 * time.Millisecond
	lastRebind  = 5 * time.Second
	// linkPatience is how long a forwarded connection waits for a host that is reconnecting.
	linkPatience = 5 * time.Second
	// maxIncoming bounds the connections that one host can have the laptop make at once.
	maxIncoming = 256
)

// forwarding is a forward that is being kept up. The host's lock guards err and tried.
type forwarding struct {
	wire.Forward
	stop  context.CancelFunc
	err   string
	tried bool
}

// keepForwardsLocked starts and stops forwards to match the settings and the ssh config.
func (h *host) keepForwardsLocked() {
	var wanted []wire.Forward
	if !h.info.Suspended {
		for _, port := range h.info.Ports {
			wanted = append(wanted, port.Forward())
		}
		wanted = append(wanted, h.configured...)
	}
	h.forwards = slices.DeleteFunc(h.forwards, func(f *forwarding) bool {
		if !slices.Contains(wanted, f.Forward) {
			f.stop()
		}
		return !slices.Contains(wanted, f.Forward)
	})
	for _, forward := range wanted {
		if !slices.ContainsFunc(h.forwards, func(f *forwarding) bool { return f.Forward == forward }) && h.ctx.Err() == nil {
			ctx, stop := context.WithCancel(h.ctx)
			f := &forwarding{Forward: forward, stop: stop}
			h.forwards = append(h.forwards, f)
			h.workers.Go(func() { h.keepForward(ctx, f) })
		}
	}
	h.info.Forwards = []wire.Forward{}
	for _, f := range h.forwards {
		shown := f.Forward
		shown.Error = f.err
		h.info.Forwards = append(h.info.Forwards, shown)
	}
}

func (h *host) keepForward(ctx context.Context, f *forwarding) {
	report := func(err error) {
		reason := ""
		if errors.Is(err, syscall.EADDRINUSE) {
			reason = "the address is in use on this machine"
		} else if err != nil {
			reason = plain.Clip(err.Error(), 200)
		}
		h.update(func() {
			if reason != "" && reason != f.err {
				h.log.printf("forward %v: %s", f.Forward, reason)
			}
			f.err, f.tried = reason, true
		})
	}
	serve := h.listenHere
	if f.Kind == wire.ForwardRemote || f.Kind == wire.ForwardAgent {
		serve = h.listenThere
	}
	for pause := firstRebind; ctx.Err() == nil; pause = min(2*pause, lastRebind) {
		if err := serve(ctx, f.Forward, func() { report(nil); pause = firstRebind }); err != nil {
			report(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// listenHere keeps its port through reconnects.
func (h *host) listenHere(ctx context.Context, f wire.Forward, bound func()) error {
	listeners, err := tunnel.Listen(wire.EndpointAt(f.Listen))
	if err != nil {
		return err
	}
	bound()
	tunnel.Serve(ctx, listeners, func(conn net.Conn) {
		target, reply := wire.EndpointAt(f.Target), func(bool) {}
		if f.Target == "" {
			var err error
			if target.Address, reply, err = tunnel.ReadSOCKS(conn); err != nil {
				return
			}
		}
		stream, err := h.dialThere(ctx, target)
		if reply(err == nil); err != nil {
			h.log.printf("forward %v: %v", f, err)
			return
		}
		defer context.AfterFunc(ctx, func() { stream.Close() })()
		tunnel.Splice(stream, conn)
	})
	return nil
}

func (h *host) dialThere(ctx context.Context, target wire.Endpoint) (*wire.Conn, error) {
	waiting, cancel := context.WithTimeout(ctx, linkPatience)
	defer cancel()
	on := h.whenOnline(waiting)
	if on == nil {
		return nil, errors.New("the host is not connected")
	}
	return on.openReady(ctx, wire.KindDial, target)
}

// listenThere lasts as long as the link. The host only says that a connection
// has come; where that leads is the user's choice, and the hub opens its stream.
func (h *host) listenThere(ctx context.Context, f wire.Forward, bound func()) error {
	on := h.whenOnline(ctx)
	if on == nil {
		return nil
	}
	on.awaitClaim(ctx)
	at := wire.Listen{Endpoint: wire.EndpointAt(f.Listen), SOCKS: f.Target == ""}
	if f.Kind == wire.ForwardAgent {
		at = wire.Listen{Endpoint: wire.Endpoint{Network: wire.NetworkAgent}}
	}
	stream, err := on.openReady(ctx, wire.KindListen, at)
	if wire.CodeOf(err) != "" {
		return err
	} else if err != nil {
		return nil // a link that ends is no fault of the forward's
	}
	bound()
	var carriers sync.WaitGroup
	defer carriers.Wait()
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { stream.Close() })()
	for slots := make(chan struct{}, maxIncoming); ; {
		var incoming wire.Incoming
		if frame, err := stream.Expect(wire.TypeIncoming); err != nil || frame.Decode(&incoming) != nil {
			return nil // the next link listens again
		}
		select {
		case slots <- struct{}{}:
			carriers.Go(func() {
				defer func() { <-slots }()
				h.carryHere(ctx, on, f, incoming)
			})
		default:
		}
	}
}

func (h *host) carryHere(ctx context.Context, on *online, f wire.Forward, incoming wire.Incoming) {
	target := wire.EndpointAt(f.Target)
	if f.Kind == wire.ForwardAgent && f.Target == "" {
		target = wire.Endpoint{Network: "unix", Address: h.agents.current()}
	} else if f.Target == "" {
		target.Address = incoming.Target
	}
	var conn net.Conn
	err := fmt.Errorf("PermitRemoteOpen does not allow %.100q", target.Address)
	if f.Permits(target.Address) {
		conn, err = tunnel.Dial(ctx, target)
	}
	if err != nil {
		h.log.printf("forward %v: %v", f, err)
	}
	stream, openErr := on.open(wire.KindAccept, wire.Incoming{ID: incoming.ID, Refused: err != nil})
	if err == nil {
		defer conn.Close()
	}
	if openErr == nil {
		defer stream.Close()
		defer context.AfterFunc(ctx, func() { stream.Close() })()
	}
	if err == nil && openErr == nil {
		tunnel.Splice(stream, conn)
	}
}

// openReady opens a stream and waits until the link has connected or bound.
func (l *link) openReady(ctx context.Context, kind wire.Kind, params any) (*wire.Conn, error) {
	stream, err := l.open(kind, params)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { stream.Close() })()
	if _, err := stream.Expect(wire.TypeComplete); err != nil {
		stream.Close()
		return nil, err
	}
	return stream, nil
}

// whenOnline returns nil if ctx ends first.
func (h *host) whenOnline(ctx context.Context) (on *online) {
	h.await(ctx, func() bool { on = h.online; return on != nil })
	return on
}
