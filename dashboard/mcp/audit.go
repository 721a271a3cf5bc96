package mcp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"miao/internal/proc"
	"miao/internal/wire"
)

type auditEntry struct {
	Time time.Time `json:"time"`
	Kind string    `json:"kind"`
	// Caller is the session that the server runs in, if it is in one.
	Caller    string `json:"caller,omitempty"`
	Arguments any    `json:"arguments"`
	Error     string `json:"error,omitempty"`
}

// audited logs a change before it is made, so that a kill cannot hide one, and again if it fails.
func audited(state, tool string, arguments any, change func() error) error {
	entry := auditEntry{Time: time.Now().UTC(), Kind: "mcp." + tool, Caller: os.Getenv(proc.SessionVar), Arguments: arguments}
	if err := entry.appendTo(state); err != nil {
		return fmt.Errorf("nothing was changed, because the audit log cannot be written: %w", err)
	}
	err := change()
	if err != nil {
		entry.Error = err.Error()
		_ = entry.appendTo(state)
	}
	return err
}

func (e auditEntry) appendTo(state string) error {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(state, "audit.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(wire.JSON(e), '\n'))
	return errors.Join(err, file.Close())
}
