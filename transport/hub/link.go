package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"miao/internal/child"
	"miao/internal/mux"
	"miao/internal/plain"
	"miao/internal/wire"
	"miao/transport/sshdial"
)

const (
	// stallLimit ends an attempt that has made no progress.
	stallLimit  = 40 * time.Second
	maxFeatures = 128
	maxLabel    = 64
)

// attempt is one try at connecting.
type attempt struct {
	settings      wire.HostSettings
	eager, redial bool
	log           *journal
	progress      func(wire.Progress)
}

// link is one connection to a host.
type link struct {
	session   *mux.Session
	heartbeat *mux.Heartbeat
	rowStream *wire.Conn
	firstRows map[string]row
	version   string
	features  []string
	server    string

	roundTrip atomic.Int64
	// ponged wakes the keeper.
	ponged  chan struct{}
	workers sync.WaitGroup
}

// dial returns a link whose rows are known. ctx bounds only this call.
func dial(ctx context.Context, a attempt, deployer Deployer) (*link, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallLimit, func() {
		cancel(fmt.Errorf("connect: nothing happened for %v; check your network, and that the host's start-up files do not wait for input", stallLimit))
	})
	defer stalled.Stop()
	progress := func(p wire.Progress) {
		stalled.Reset(stallLimit)
		a.progress(p)
	}
	progress(wire.Progress{Step: "connecting"})
	pipe, err := openShell(ctx, a, deployer.Command(a.settings))
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, func() { pipe.Close() })
	var l *link
	output, server, err := deployer.Start(pipe, a.settings, progress)
	if err == nil {
		l, err = greet(struct {
			io.Reader
			io.WriteCloser
		}{output, pipe}, a.log)
	}
	if !keep() {
		err = context.Cause(ctx)
	}
	if err != nil {
		pipe.Close()
		l.close()
		return nil, err
	}
	l.server = plain.Clip(server, 1<<10)
	return l, nil
}

func openShell(ctx context.Context, a attempt, command string) (io.ReadWriteCloser, error) {
	if a.settings.Name == wire.LocalHost {
		return child.Start(exec.Command("/bin/sh", "-c", command), a.log, func(error, string) error { return io.EOF })
	}
	return sshdial.Run(ctx, sshdial.Request{
		Target: a.settings.Target, Options: a.settings.Options, Command: command,
		Eager: a.eager, Redial: a.redial, Log: a.log,
	})
}

// greet opens the control and row streams in one flight. It returns the link
// even with an error, to be closed.
func greet(conn io.ReadWriteCloser, log *journal) (*link, error) {
	session, err := mux.Client(conn)
	if err != nil {
		return nil, err
	}
	l := &link{session: session, firstRows: map[string]row{}, ponged: make(chan struct{}, 1)}
	l.workers.Go(l.refuseStreams)
	control, controlErr := l.open(wire.KindControl)
	rows, rowsErr := l.open(wire.KindRows)
	if err = errors.Join(controlErr, rowsErr); err == nil {
		l.rowStream = rows
		err = l.startHeartbeat(control)
	}
	if err == nil {
		err = l.readFirstRows(log)
	}
	if err != nil {
		// Not %w: a host's own code must not pass for a reason to stop redialling.
		return l, fmt.Errorf("start the server: it did not answer (%s); see `miao host log`", plain.Clip(err.Error(), 200))
	}
	return l, nil
}

func (l *link) open(kind wire.Kind) (*wire.Conn, error) {
	conn, err := l.session.Open()
	if err == nil {
		err = conn.WriteJSON(wire.TypeOpen, wire.Open{Kind: kind})
	}
	return conn, err
}

func (l *link) startHeartbeat(control *wire.Conn) error {
	l.heartbeat = mux.NewHeartbeat(control)
	l.workers.Go(func() { l.heartbeat.SendPings(l.session.Done()) })
	l.heartbeat.Ping()
	accept, err := control.ReadAccept()
	if err != nil {
		return err
	}
	l.version = plain.Line(plain.Clip(accept.Version, maxLabel))
	l.features = slices.DeleteFunc(accept.Features[:min(len(accept.Features), maxFeatures)], func(feature string) bool {
		return len(feature) > maxLabel || plain.Line(feature) != feature
	})
	if err := l.readPong(); err != nil {
		return err
	}
	l.workers.Go(func() {
		defer l.session.Close()
		for l.readPong() == nil {
			nudge(l.ponged)
		}
	})
	return nil
}

func (l *link) readPong() error {
	roundTrip, err := l.heartbeat.ReadPong()
	l.roundTrip.Store(int64(roundTrip))
	return err
}

func (l *link) latency() time.Duration { return time.Duration(l.roundTrip.Load()) }

func (l *link) readFirstRows(log *journal) error {
	if _, err := l.rowStream.ReadAccept(); err != nil {
		return err
	}
	for {
		f, err := l.rowStream.Read()
		if err != nil || f.Type == wire.TypeComplete {
			return err
		}
		if _, err := applyRow(l.firstRows, f); err != nil {
			log.printf("ignored a row: %v", err)
		}
	}
}

// refuseStreams answers a host that asks the laptop for anything.
func (l *link) refuseStreams() {
	for {
		conn, err := l.session.Accept()
		if err != nil {
			return
		}
		conn.Fail(wire.Errorf(wire.CodeDenied, "the hub takes no requests from a host"))
	}
}

func (l *link) close() {
	if l != nil {
		l.session.Close()
		l.workers.Wait()
	}
}
