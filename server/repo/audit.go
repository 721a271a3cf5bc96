package repo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"miao/internal/wire"
)

// AuditEntry tells of a merge or a rollback.
type AuditEntry struct {
	Time time.Time `json:"time"`
	// Kind is wire.KindReviewMerge, with Fleet and Member, or wire.KindReviewRollback, with SHA and Undo.
	Kind   wire.Kind `json:"kind"`
	Repo   string    `json:"repo"`
	Fleet  string    `json:"fleet,omitempty"`
	Member int       `json:"member,omitempty"`
	SHA    string    `json:"sha,omitempty"`
	Undo   string    `json:"undo,omitempty"`
	Files  []string  `json:"files"`
	Error  string    `json:"error,omitempty"`
}

// Audit is told of a change before it is made, so that a kill cannot hide one, and
// again, with Error set, if it then fails. An error from it stops the change.
type Audit func(AuditEntry) error

// AuditLog appends a line of JSON for each entry to audit.log in the state folder.
func AuditLog(state string) Audit {
	return func(entry AuditEntry) error {
		file, err := os.OpenFile(filepath.Join(state, "audit.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(append(wire.JSON(entry), '\n'))
		return errors.Join(err, file.Close())
	}
}

func (h *Host) audited(entry AuditEntry, change func() error) error {
	if h.audit == nil {
		return change()
	}
	entry.Time = h.now().UTC()
	if err := h.audit(entry); err != nil {
		return fmt.Errorf("nothing was changed, because the audit log cannot be written: %w", err)
	}
	err := change()
	if err != nil {
		entry.Error = err.Error()
		_ = h.audit(entry)
	}
	return err
}
