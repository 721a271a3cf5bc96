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
	if h.adapter == nil {
		r.Title = ""
	}
	return state.Record{HolderPID: os.Getpid(), Server: h.spec.Server, Args: h.spec.Args, Dir: h.spec.Dir, Row: r}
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
	}
	return err
}

// keepRecord saves the row as it changes.
func (h *holder) keepRecord(ctx context.Context) {
	for {
		_, changed := h.row.current()
		_ = h.saveRecord() // a failed write stops nothing, and the next change tries again
		select {
		case <-ctx.Done():
			return
		case <-changed:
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
