package state

import (
	"errors"
	"os"
	"syscall"
	"time"

	"miao/internal/proc"
	"miao/internal/sock"
	"miao/internal/stored"
	"miao/internal/wire"
)

const (
	rebindPatience = time.Second
	rebindPoll     = 5 * time.Millisecond
)

// Dial connects to a session's holder, asking it to bind again if its socket
// has been deleted. It fails with wire.CodeNotFound if there is no such session,
// and with wire.CodeLost if the holder is gone.
func (s Store) Dial(id string) (*wire.Conn, error) {
	for deadline := time.Now().Add(rebindPatience); ; time.Sleep(rebindPoll) {
		conn, dialErr := sock.Dial(s.HolderSocket(id))
		if dialErr == nil {
			return wire.NewConn(conn), nil
		}
		record, err := s.Load(id)
		switch {
		case errors.Is(err, os.ErrNotExist):
			return nil, wire.Errorf(wire.CodeNotFound, "session %s no longer exists", id)
		case stored.IsNewer(err):
			return nil, err
		case !proc.HasRole(record.HolderPID, proc.HolderRole(id)):
			return nil, wire.Errorf(wire.CodeLost, "session %s is lost: its holder is gone, as after a reboot; `miao resume %[1]s` brings it back, and `miao kill %[1]s` drops its row", id)
		case time.Now().After(deadline):
			return nil, wire.Errorf(wire.CodeFailed, "reach the holder of session %s: %v", id, dialErr)
		case errors.Is(dialErr, os.ErrNotExist):
			_ = syscall.Kill(record.HolderPID, sock.RebindSignal)
		}
	}
}
