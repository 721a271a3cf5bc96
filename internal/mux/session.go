// Package mux carries many streams over the one connection between hub and
// link, and tells whether that connection is alive.
package mux

import (
	"encoding/binary"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"miao/internal/wake"
	"miao/internal/wire"
)

// Session is one end of a multiplexed connection.
type Session struct {
	mux     *yamux.Session
	carrier *carrier
	pacer   *pacer
}

// Client starts the hub's end. The connection's Close must unblock its Read,
// or yamux hangs on a dead network.
func Client(conn io.ReadWriteCloser) (*Session, error) { return start(conn, yamux.Client) }

// Server starts the link's end, under the same rule as Client.
func Server(conn io.ReadWriteCloser) (*Session, error) { return start(conn, yamux.Server) }

func start(conn io.ReadWriteCloser, side func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error)) (*Session, error) {
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	// The heartbeat alone decides that a link is dead: yamux's own timers give
	// up on one that is merely slow.
	config.EnableKeepAlive = false
	config.StreamOpenTimeout = 0
	config.ConnectionWriteTimeout = 24 * time.Hour
	c := &carrier{ReadWriteCloser: conn, owesAck: wake.New()}
	mux, err := side(c, config)
	return &Session{mux, c, &pacer{carrier: c, turn: make(chan struct{}, 1), acked: wake.New()}}, err
}

// Open starts a stream. It needs no round trip.
func (s *Session) Open() (*wire.Conn, error) { return s.wrap(s.mux.OpenStream()) }

// Accept waits for a stream that the other end opened.
func (s *Session) Accept() (*wire.Conn, error) { return s.wrap(s.mux.AcceptStream()) }

// Close ends the connection and every stream.
func (s *Session) Close() error { return s.mux.Close() }

// Done is closed when the connection has ended.
func (s *Session) Done() <-chan struct{} { return s.mux.CloseChan() }

// Received counts the bytes that have arrived. Any change is a sign of life.
func (s *Session) Received() uint64 { return s.carrier.received.Load() }

func (s *Session) wrap(raw *yamux.Stream, err error) (*wire.Conn, error) {
	if err != nil {
		return nil, err
	}
	return wire.NewConn(&stream{Stream: raw, session: s, closed: make(chan struct{})}), nil
}

type stream struct {
	*yamux.Stream
	session *Session
	closed  chan struct{}
	closing sync.Once

	// These are the pacer's.
	unpaced  int
	sentUpTo uint64
}

func (s *stream) Write(p []byte) (int, error) { return s.session.pacer.write(s, p, s.session.Done()) }

// Close ends both directions; yamux's own leaves a reader blocked.
func (s *stream) Close() error {
	_ = s.SetReadDeadline(time.Now())
	defer s.closing.Do(func() { close(s.closed) })
	return s.Stream.Close()
}

// carrier is the connection under yamux.
type carrier struct {
	io.ReadWriteCloser
	received, acknowledged, written atomic.Uint64
	owesAck                         wake.Bell
	held                            []byte // a data frame's header, waiting for its body
}

func (c *carrier) Read(p []byte) (int, error) {
	n, err := c.ReadWriteCloser.Read(p)
	if c.received.Add(uint64(n))-c.acknowledged.Load() >= ackEvery {
		c.owesAck.Ring()
	}
	return n, err
}

// Write joins a data frame's header and body, which yamux writes in turn from
// one goroutine, so that a key costs one SSH packet and not two.
func (c *carrier) Write(p []byte) (int, error) {
	const headerSize, typeData = 12, 0
	awaitsBody := len(c.held) == 0 && len(p) == headerSize && p[1] == typeData && binary.BigEndian.Uint32(p[8:]) > 0
	c.held = append(c.held, p...)
	if awaitsBody {
		return len(p), nil
	}
	c.written.Add(uint64(len(c.held)))
	_, err := c.ReadWriteCloser.Write(c.held)
	c.held = c.held[:0]
	if err != nil {
		return 0, err
	}
	return len(p), nil
}
