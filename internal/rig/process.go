//go:build linux

package rig

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func procFile(pid int, name string) string { return fmt.Sprintf("/proc/%d/%s", pid, name) }

// IsAlive reports whether pid exists, even as a zombie.
func IsAlive(pid int) bool { return ReadFile(procFile(pid, "stat")) != "" }

// IsStopped reports whether pid has been stopped by a signal.
func IsStopped(pid int) bool { return strings.Contains(ReadFile(procFile(pid, "status")), "State:\tT") }

// PrivateMemory is a process's RssAnon in bytes.
func PrivateMemory(t testing.TB, pid int) int {
	t.Helper()
	found := regexp.MustCompile(`RssAnon:\s+(\d+) kB`).FindStringSubmatch(ReadFile(procFile(pid, "status")))
	if found == nil {
		t.Fatalf("process %d is gone", pid)
	}
	kilobytes, _ := strconv.Atoi(found[1])
	return kilobytes << 10
}

// Pause lets real time pass, where that is itself what is being tried: a laptop
// that sleeps, or a process that idles. To wait for something, use Await.
func Pause(d time.Duration) { time.Sleep(d) }

// startServer runs cmd until the test ends.
func startServer(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
}
