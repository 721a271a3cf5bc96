package hub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"miao/internal/paths"
	"miao/internal/proc"
	"miao/internal/sock"
	"miao/internal/version"
	"miao/internal/wire"
)

const (
	// lockPatience covers a hub that is starting or closing its links.
	lockPatience = 10 * time.Second
	lockPoll     = 5 * time.Millisecond
)

var errTaken = errors.New("a hub at least as new is running")

// takeOver makes this process the hub, asking a lower version to leave.
func takeOver(ctx context.Context, dirs paths.Dirs) (unlock func(), err error) {
	if err := os.MkdirAll(dirs.State, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	lock := flock.New(dirs.HubLock(), flock.SetPermissions(0o600))
	for ; ctx.Err() == nil; time.Sleep(lockPoll) {
		if locked, err := lock.TryLock(); err != nil {
			return nil, err
		} else if locked {
			// On a full disk the hub works without this, unless its socket is deleted.
			_ = os.WriteFile(dirs.HubLock(), []byte(strconv.Itoa(os.Getpid())), 0o600)
			return func() { _ = lock.Unlock() }, nil
		}
		running, err := ask(ctx, dirs, wire.KindHubStatus)
		switch {
		case errors.Is(err, os.ErrNotExist):
			if pid := proc.ReadPID(dirs.HubLock()); proc.HasRole(pid, proc.HubRole) {
				_ = syscall.Kill(pid, sock.RebindSignal)
			}
		case err != nil:
		case version.Higher(version.Current, running.Version):
			_, _ = ask(ctx, dirs, wire.KindHubStop)
		default:
			return nil, errTaken
		}
	}
	return nil, fmt.Errorf("the running hub does not answer; end it with `kill -9 %d`, which ends no session", proc.ReadPID(dirs.HubLock()))
}

func ask(ctx context.Context, dirs paths.Dirs, kind wire.Kind) (status wire.Hub, err error) {
	conn, err := sock.Dial(dirs.HubSocket())
	if err == nil {
		err = wire.NewConn(conn).Call(ctx, wire.Open{Kind: kind}, wire.None{}, &status, nil)
	}
	return status, err
}
