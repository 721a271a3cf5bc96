package quick

import (
	"runtime"
	"testing"
)

func TestThreadsGoBackWithTheLastBorrower(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	first, second := BorrowThreads(), BorrowThreads()
	first()
	if got, want := runtime.GOMAXPROCS(0), min(runtime.NumCPU(), maxBorrowed); got != want {
		t.Errorf("the second borrower has %d threads, want %d", got, want)
	}
	second()
	if got := runtime.GOMAXPROCS(0); got != 1 {
		t.Errorf("%d threads are left", got)
	}
}
