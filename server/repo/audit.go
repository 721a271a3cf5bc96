package repo

import (
	"time"

	"miao/internal/audit"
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

// Audit is told of a change before it is made, and again, with Error set, if it then fails.
// An error from it stops the change.
type Audit func(AuditEntry) error

// AuditLog writes to the audit log in the state folder.
func AuditLog(state string) Audit {
	return func(entry AuditEntry) error { return audit.Append(state, entry) }
}

func (h *Host) audited(entry AuditEntry, change func() error) error {
	entry.Time = h.now().UTC()
	return audit.Around(change, func(failure string) error {
		entry.Error = failure
		return h.audit(entry)
	})
}
