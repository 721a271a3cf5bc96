package quick

import (
	"io"
	"os"
)

// Wrap returns f. On macOS, system calls must go through libc.
func Wrap(f File) io.ReadWriteCloser { return f }

// Reopen returns nil.
func Reopen(*os.File) io.ReadWriteCloser { return nil }
