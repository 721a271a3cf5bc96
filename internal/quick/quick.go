// Package quick carries a key and its echo without waking the Go runtime's
// monitor thread. An ordinary system call wakes it in each process that was
// idle, and a key passes through eight such.
package quick

import (
	"io"
	"runtime"
	"syscall"
)

// File is a socket, a pipe or a pty.
type File interface {
	io.ReadWriteCloser
	syscall.Conn
}

// SpareThread is for a process that waits for keys in a blocking call. That call
// keeps its thread's turn until the monitor takes it away, so with only one turn
// to have, the key just read would wait up to 20 ms to be handled.
func SpareThread() { runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), 2)) }
