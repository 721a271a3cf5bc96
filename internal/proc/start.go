package proc

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"
)

const endPoll = 5 * time.Millisecond

// StartAndAwait starts a process that may outlive this one, and lets await read
// from its stdout whether it came up.
func StartAndAwait(cmd *exec.Cmd, await func(stdout io.ReadWriteCloser) error) error {
	verdict, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	cmd.Stdout = stdout
	err = cmd.Start()
	stdout.Close()
	if err != nil {
		verdict.Close()
		return err
	}
	err = await(verdict)
	pid := cmd.Process.Pid
	_ = cmd.Process.Release()
	go reapAfter(verdict, pid) // ends with either process
	return err
}

// reapAfter waits for the end of a child's output first. Unlike a wait for the child itself, that holds no thread.
func reapAfter(stdout io.ReadCloser, pid int) {
	_, _ = io.ReadAll(stdout) // there is no more of it
	stdout.Close()
	if child, err := os.FindProcess(pid); err == nil {
		_, _ = child.Wait()
	}
}

// AwaitEnd returns once pid no longer has the role. It need not be a child.
func AwaitEnd(ctx context.Context, pid int, role string) error {
	for HasRole(pid, role) && ctx.Err() == nil {
		time.Sleep(endPoll)
	}
	return ctx.Err()
}

// ReadPID returns the pid in a file, or 0.
func ReadPID(path string) int {
	data, _ := os.ReadFile(path)
	pid, _ := strconv.Atoi(string(data))
	return pid
}
