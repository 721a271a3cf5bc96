package holder

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"

	"miao/internal/proc"
	"miao/internal/wire"
	"miao/server/repo"
)

// takeCheckpoints snapshots the agent's repository each time that it starts a turn.
func (h *holder) takeCheckpoints(ctx context.Context) {
	inTurn := func(r wire.Row) bool {
		return slices.Contains([]wire.Status{wire.StatusWorking, wire.StatusCompacting, wire.StatusApproval}, r.Status) ||
			r.Status == wire.StatusDecision && r.LastPrompt != ""
	}
	for {
		h.row.await(ctx, func(r wire.Row) bool { return r.Status == wire.StatusWorking && r.Agent != "" && r.Agent != wire.Shell })
		if ctx.Err() != nil {
			return
		}
		if k := h.row.knowledge(); k.settings.Checkpoints {
			if dir := k.dir(h.spec.Dir); isInRepository(dir) {
				h.runChild(exec.Command(h.spec.Server, "checkpoint", dir))
			}
		}
		h.row.await(ctx, func(r wire.Row) bool { return !inTurn(r) })
	}
}

func isInRepository(dir string) bool {
	_, _, found := gitPlace(dir)
	return found
}

// runChild starts work that would make the holder large or slow. The session reaps it, and a kill ends it.
func (h *holder) runChild(cmd *exec.Cmd) {
	cmd.Env = proc.Env(h.spec.Env).Without(proc.RoleVar, proc.SessionVar).With(proc.StateVar, h.spec.State)
	if cmd.Start() == nil {
		_ = cmd.Process.Release()
	}
}

// Checkpoint is `miao-server checkpoint DIR`.
func Checkpoint(ctx context.Context, args []string) error {
	if len(args) != 1 || os.Getenv(proc.StateVar) == "" {
		return errors.New("only a holder takes checkpoints")
	}
	_, _, err := repo.New(os.Getenv(proc.StateVar), os.Environ(), nil).Checkpoint(ctx, args[0])
	return err
}
