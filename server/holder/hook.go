package holder

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"miao/internal/paths"
	"miao/internal/proc"
	"miao/internal/wire"
	"miao/server/agent"
	"miao/server/state"
)

const (
	// hookPatience is the most that a frozen holder can cost an agent.
	hookPatience = time.Second
	// maxHookPayload allows for a tool result that holds an image.
	maxHookPayload = 128 << 20
)

// Hook is `miao-server hook AGENT`, which an agent runs. It parses the payload
// here, so that the holder never has a large one in memory.
func Hook(ctx context.Context, agentID string, stdin io.Reader) error {
	adapter, id := agent.Find(agentID), os.Getenv(proc.SessionVar)
	if adapter == nil || !wire.ValidID(id) {
		return fmt.Errorf("not inside a miao session of %q", agentID)
	}
	payload, err := io.ReadAll(io.LimitReader(stdin, maxHookPayload))
	if err != nil {
		return err
	}
	event, err := adapter.ParseHook(payload)
	if err != nil {
		return err
	}
	conn, err := state.Store{Dirs: paths.At(os.Getenv(proc.StateVar))}.Dial(id)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, hookPatience)
	defer cancel()
	return conn.Call(ctx, wire.Open{Kind: wire.KindHook, Session: id}, event, &wire.Changed{}, nil)
}
