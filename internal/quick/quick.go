// Package quick carries a key and its echo without waking the Go runtime's
// monitor thread. An ordinary system call wakes it in each process that was
// idle, and a key passes through eight such.
package quick

import (
	"io"
	"runtime"
	"sync"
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

// maxBorrowed leaves the rest of a large host to its agents.
const maxBorrowed = 8

var loan struct {
	sync.Mutex
	borrowers, before int
}

// BorrowThreads lets a process that runs on one thread use more for a long job, until the last borrower gives them back.
func BorrowThreads() (giveBack func()) {
	loan.Lock()
	defer loan.Unlock()
	if loan.borrowers++; loan.borrowers == 1 {
		loan.before = runtime.GOMAXPROCS(min(runtime.NumCPU(), maxBorrowed))
	}
	return func() {
		loan.Lock()
		defer loan.Unlock()
		if loan.borrowers--; loan.borrowers == 0 {
			runtime.GOMAXPROCS(loan.before)
		}
	}
}
