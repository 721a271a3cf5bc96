package holder

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"miao/internal/proc"
	"miao/internal/wire"
	"miao/server/launch"
	"miao/server/state"
)

// spec is what a holder reads on stdin, where no other user can see it.
type spec struct {
	launch.Plan
	State  string `json:"state"`
	Server string `json:"server"`
}

// Spawn starts a holder that owes nothing to this process, and returns once its
// program runs.
func Spawn(plan launch.Plan, store state.Store, server string) error {
	cmd := exec.Command(server, "hold", plan.ID)
	cmd.Dir = "/" // so as to keep no disk busy
	cmd.Env = proc.Env(os.Environ()).As(proc.HolderRole(plan.ID)).With("GOMAXPROCS", "1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Stdin = bytes.NewReader(wire.JSON(spec{plan, store.State, server}))
	err := proc.StartAndAwait(cmd, wire.ReadVerdict)
	if err != nil && wire.CodeOf(err) == "" {
		return fmt.Errorf("start a holder: %w", err)
	}
	return err
}
