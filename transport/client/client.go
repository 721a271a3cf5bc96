// Package client is how the dashboard, windows and commands reach sessions. It
// talks to the hub, and starts one when none is running.
package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"

	"miao/internal/paths"
	"miao/internal/proc"
	"miao/internal/sock"
	"miao/internal/version"
	"miao/internal/wire"
)

// ErrNoHub is what HubStatus and StopHub return when no hub runs. They never start one.
var ErrNoHub = errors.New("the hub is not running")

// Client is safe for concurrent use.
type Client struct {
	dirs paths.Dirs
	// vetted is set once the hub is known not to be older than this build.
	vetted atomic.Bool
	// within is set inside the hub's own process.
	within func() *wire.Conn
}

// New returns a client of the current user's hub. It connects to nothing yet.
func New() (*Client, error) {
	dirs, err := paths.Find()
	return &Client{dirs: dirs}, err
}

// Dirs are the folders that the client's hub uses.
func (c *Client) Dirs() paths.Dirs { return c.dirs }

// Dial returns a new stream to the hub, on which nothing has been sent.
func (c *Client) Dial(ctx context.Context) (*wire.Conn, error) {
	if c.within != nil {
		return c.within(), nil
	}
	if !c.vetted.Load() {
		if hub, err := c.HubStatus(ctx); err == nil && version.Higher(version.Current, hub.Version) {
			if err := c.startHub(); err != nil {
				return nil, err
			}
		}
		c.vetted.Store(true)
	}
	conn, err := sock.Dial(c.dirs.HubSocket())
	if err != nil {
		if err := c.startHub(); err != nil {
			return nil, err
		}
		conn, err = sock.Dial(c.dirs.HubSocket())
	}
	if err != nil {
		return nil, fmt.Errorf("reach the hub: %w", err)
	}
	return wire.NewConn(conn), nil
}

// startHub returns once some hub, no older than this build, takes connections.
func (c *Client) startHub() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "hub", "run")
	cmd.Dir, cmd.Env = "/", proc.Env(os.Environ()).As(proc.HubRole)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := proc.StartAndAwait(cmd, wire.ReadVerdict); err != nil {
		return fmt.Errorf("start the hub: %w", err)
	}
	return nil
}

// HubStatus describes the running hub.
func (c *Client) HubStatus(ctx context.Context) (wire.Hub, error) {
	return c.askHub(ctx, wire.KindHubStatus)
}

// StopHub ends the hub, which ends no session, and returns what it was.
func (c *Client) StopHub(ctx context.Context) (wire.Hub, error) {
	hub, err := c.askHub(ctx, wire.KindHubStop)
	if err == nil {
		err = proc.AwaitEnd(ctx, hub.PID, proc.HubRole)
	}
	return hub, err
}

func (c *Client) askHub(ctx context.Context, kind wire.Kind) (hub wire.Hub, err error) {
	conn, err := sock.Dial(c.dirs.HubSocket())
	if pid := proc.ReadPID(c.dirs.HubLock()); errors.Is(err, os.ErrNotExist) && proc.HasRole(pid, proc.HubRole) {
		// Its socket has been deleted, and a second hub makes it bind again.
		if err = c.startHub(); err == nil {
			conn, err = sock.Dial(c.dirs.HubSocket())
		}
	}
	if err != nil {
		return hub, ErrNoHub
	}
	err = wire.NewConn(conn).Call(ctx, wire.Open{Kind: kind}, wire.Caller{Agent: os.Getenv("SSH_AUTH_SOCK")}, &hub, nil)
	return hub, err
}

// Open starts a stream and waits until it is accepted. The stream outlives ctx.
func (c *Client) Open(ctx context.Context, open wire.Open) (*wire.Conn, error) {
	conn, err := c.Dial(ctx)
	if err != nil {
		return nil, err
	}
	keep := context.AfterFunc(ctx, func() { conn.Close() })
	if _, err = conn.Start(open); !keep() {
		err = ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// errUnknown is for a request that may or may not have arrived.
var errUnknown = errors.New("the connection ended, so the outcome is unknown; check with `miao ls`")

func (c *Client) call(ctx context.Context, open wire.Open, params, result any, progress func(wire.Progress)) error {
	conn, err := c.Dial(ctx)
	if err != nil {
		return err
	}
	if err = conn.Call(ctx, open, params, result, progress); err != nil && wire.CodeOf(err) == "" && ctx.Err() == nil {
		return errUnknown
	}
	return err
}

// At names the host and the step in an error. An error from connecting names its own step.
func At(host, step string, err error) error {
	switch {
	case err == nil:
		return nil
	case wire.CodeOf(err) == wire.CodeOffline:
		return fmt.Errorf("%s: %w", host, err)
	}
	return fmt.Errorf("%s: %s: %w", host, step, err)
}
