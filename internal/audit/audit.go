// Package audit keeps a machine's log of changes: a line of JSON for each, from any number of processes.
package audit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"miao/internal/wire"
)

// maxSize is where the log is set aside as audit.log.1, in place of the one before.
const maxSize = 16 << 20

// Around logs a change before it is made, so that a kill cannot hide one, and
// again with its error if it fails. Nothing is changed unless the first is logged.
func Around(change func() error, log func(failure string) error) error {
	if err := log(""); err != nil {
		return fmt.Errorf("nothing was changed, because the audit log cannot be written: %w", err)
	}
	err := change()
	if err != nil {
		_ = log(err.Error())
	}
	return err
}

// Append adds an entry to audit.log in the state folder.
func Append(state string, entry any) error {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(state, "audit.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(append(wire.JSON(entry), '\n')); err == nil {
		setAsideIfFull(file)
	}
	return errors.Join(err, file.Close())
}

// setAsideIfFull leaves the job to a later writer if it fails.
func setAsideIfFull(file *os.File) {
	written, err := file.Stat()
	if err != nil || written.Size() < maxSize || unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return
	}
	// Another writer may have done it, and a fresh log must not replace that one.
	if named, err := os.Stat(file.Name()); err == nil && os.SameFile(written, named) {
		_ = os.Rename(file.Name(), file.Name()+".1")
	}
}
