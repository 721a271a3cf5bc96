package sshdial

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

const (
	// raceEvery is far below the seconds that a lost SYN waits to be sent again.
	raceEvery = 500 * time.Millisecond
	// racePatience keeps the extra connections under sshd's MaxStartups.
	racePatience = 3 * time.Second
)

const banner = "SSH-2.0-miao"

// greeted is a connection whose server has begun to speak. The banner has been
// sent already, since a front end that shares its port waits for it.
type greeted struct {
	net.Conn
	buffered   *bufio.Reader
	pastBanner bool
}

func (g *greeted) Read(p []byte) (int, error) { return g.buffered.Read(p) }

func (g *greeted) Write(p []byte) (int, error) {
	if !g.pastBanner {
		g.pastBanner = true
		return len(p), nil
	}
	return g.Conn.Write(p)
}

// reach returns the first connection on which the server speaks. When eager it
// starts another while the earlier ones hang.
func reach(ctx context.Context, c config, eager bool) (net.Conn, error) {
	type outcome struct {
		conn net.Conn
		err  error
	}
	var racers sync.WaitGroup
	defer racers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	outcomes := make(chan outcome)
	race := func(patience time.Duration, decides bool) {
		conn, err := greet(ctx, c, patience)
		if err != nil && !decides {
			return
		}
		select {
		case outcomes <- outcome{conn, err}:
		case <-ctx.Done():
			if err == nil {
				conn.Close()
			}
		}
	}
	racers.Go(func() { race(c.connectTimeout(), true) })
	var again <-chan time.Time
	if eager {
		again = time.Tick(raceEvery)
	}
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case first := <-outcomes:
			return first.conn, first.err
		case <-again:
			racers.Go(func() { race(racePatience, false) })
		}
	}
}

func greet(ctx context.Context, c config, patience time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	network := "tcp" + map[string]string{"inet": "4", "inet6": "6"}[c.get("addressfamily")]
	conn, err := new(net.Dialer).DialContext(ctx, network, c.address())
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, func() { conn.Close() })
	g := &greeted{Conn: conn, buffered: bufio.NewReader(conn)}
	_, _ = io.WriteString(conn, banner+"\r\n") // the read says if it failed
	if _, err = g.buffered.Peek(1); !keep() || err != nil {
		conn.Close()
		return nil, errors.Join(ctx.Err(), err)
	}
	return g, nil
}
