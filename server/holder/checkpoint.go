package holder

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"miao/internal/proc"
	"miao/internal/wire"
	"miao/server/repo"
)

const checkpointPatience = 5 * time.Minute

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
				h.runChild([]string{h.spec.Server, "checkpoint", dir}, nil, checkpointPatience)
			}
		}
		h.row.await(ctx, func(r wire.Row) bool { return !inTurn(r) })
	}
}

func isInRepository(dir string) bool {
	_, _, found := gitPlace(dir)
	return found
}

// Checkpoint is `miao-server checkpoint DIR`.
func Checkpoint(ctx context.Context, args []string) error {
	if len(args) != 1 || os.Getenv(proc.StateVar) == "" {
		return errors.New("only a holder takes checkpoints")
	}
	_, _, err := repo.New(os.Getenv(proc.StateVar), os.Environ(), nil).Checkpoint(ctx, args[0])
	return err
}
