package proc

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"syscall"
	"testing"
	"time"
)

func TestChildrenHoldNoThreadsAndAreReaped(t *testing.T) {
	const children = 40
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	stdin, feed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer stdin.Close()
	defer feed.Close()
	threads := pprof.Lookup("threadcreate")
	before := threads.Count()
	var pids []int
	for range children {
		cmd := exec.Command("sh", "-c", "echo; read -r _")
		cmd.Stdin = stdin
		if err := StartAndAwait(cmd, func(stdout io.ReadWriteCloser) error {
			pids = append(pids, cmd.Process.Pid)
			_, err := stdout.Read(make([]byte, 1))
			return err
		}); err != nil {
			t.Fatal(err)
		}
	}
	if made := threads.Count() - before; made >= children/2 {
		t.Errorf("%d children took %d threads", children, made)
	}
	feed.Close()
	poll, expired := time.Tick(endPoll), time.After(time.Minute)
	for _, pid := range pids {
		for syscall.Kill(pid, 0) == nil { // which a zombie still takes
			select {
			case <-poll:
			case <-expired:
				t.Fatalf("%d was not reaped", pid)
			}
		}
	}
}
