package holder

import (
	"context"
	"os"
	"reflect"
	"sync"
	"time"

	"miao/internal/wire"
	"miao/server/state"
)

// saveAgainAfter paces a save that fails, as on a full disk.
const saveAgainAfter = time.Second

type recorder struct {
	mu      sync.Mutex
	saved   state.Record
	removed bool // so that a late write does not bring the record back
}

// record leaves out what changes often and means nothing once the holder is gone.
func (h *holder) record() state.Record {
	r, _ := h.row.current()
	r.Status, r.StatusSince, r.WaitID, r.Request = "", time.Time{}, "", wire.Question{}
	r.PID, r.Clients, r.Tool, r.Subagents, r.HasJob, r.Holder.Rev = 0, 0, "", 0, false, 0
	s, k := h.spec, h.row.knowledge()
	record := state.Record{HolderPID: os.Getpid(), Server: s.Server, Program: s.Argv0, Args: s.Args, Dir: s.Dir, Row: r}
	if k.agent.Adapter == nil {
		record.Row.Title = ""
		return record
	}
	if record.Dir = k.dir(s.Dir); r.Detected {
		record.Args = k.agent.Args
	}
	switch {
	case k.facts.Stored && k.facts.Conversation != "", k.agent.ResumesWithoutID():
		record.GoOn, record.Conversation, record.Transcript = wire.Resume, k.facts.Conversation, k.facts.Transcript
	case s.Opening.How == wire.Fork: // some agents store a fork only at its first prompt
		record.GoOn, record.Conversation = wire.Fork, s.Opening.Conversation
	}
	return record
}

func (h *holder) saveRecord() error {
	h.recorder.mu.Lock()
	defer h.recorder.mu.Unlock()
	record := h.record()
	if h.recorder.removed || reflect.DeepEqual(record, h.recorder.saved) {
		return nil
	}
	err := h.store.Save(record)
	if err == nil {
		h.recorder.saved = record
		_ = h.store.Remember(record) // without it, a resume has the agent's default flags
	}
	return err
}

// keepRecord saves the row as it changes.
func (h *holder) keepRecord(ctx context.Context) {
	for {
		_, changed := h.row.current()
		var again <-chan time.Time
		if h.saveRecord() != nil { // which stops nothing, but a resume would go by the old record
			again = time.After(saveAgainAfter)
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-again:
		}
	}
}

// forget removes the session from the host and ends the holder.
func (h *holder) forget() error {
	h.recorder.mu.Lock()
	defer h.recorder.mu.Unlock()
	h.recorder.removed = true
	defer h.stop()
	return h.store.Remove(h.spec.ID)
}
