//go:build linux

package awake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"miao/internal/rig"
)

const holderVar = "MIAO_TEST_HOLD_AWAKE"

func TestMain(m *testing.M) {
	if os.Getenv(holderVar) != "" {
		fmt.Println(new(Keeper).Set(context.Background(), true))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

// lock is logind's side of an inhibitor, which holds until every copy of the other end is closed.
type lock struct {
	request     string
	ours, their *os.File
}

func (l lock) isHeld(t *testing.T) bool {
	l.their.Close()
	rig.Must(t, l.ours.SetReadDeadline(time.Now().Add(50*time.Millisecond)))
	_, err := l.ours.Read(make([]byte, 1))
	return !errors.Is(err, io.EOF)
}

// enter gives this process the laptop's environment, and a private bus for a system bus.
func enter(t *testing.T) *rig.Laptop {
	l := rig.NewLaptop(t)
	l.StartBus()
	l.Env = l.Env.With("DBUS_SYSTEM_BUS_ADDRESS", l.Env.Get("DBUS_SESSION_BUS_ADDRESS"))
	for _, entry := range l.Env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	return l
}

// startLogind stands in for logind, for the real systemd-inhibit to talk to.
func startLogind(t *testing.T, l *rig.Laptop) <-chan lock {
	conn, err := dbus.Connect(l.Env.Get("DBUS_SYSTEM_BUS_ADDRESS"))
	rig.Must(t, err)
	t.Cleanup(func() { conn.Close() })
	locks := make(chan lock, 8)
	rig.Must(t, conn.ExportMethodTable(map[string]any{"Inhibit": func(what, who, _, mode string) (dbus.UnixFD, *dbus.Error) {
		ours, their, err := os.Pipe()
		if err != nil {
			return 0, dbus.MakeFailedError(err)
		}
		fd := their.Fd()
		locks <- lock{what + " " + who + " " + mode, ours, their}
		return dbus.UnixFD(fd), nil
	}}, "/org/freedesktop/login1", "org.freedesktop.login1.Manager"))
	_, err = conn.RequestName("org.freedesktop.login1", 0)
	rig.Must(t, err)
	return locks
}

func TestHoldsUntilAsked(t *testing.T) {
	locks := startLogind(t, enter(t))
	var k Keeper
	for range 2 {
		rig.Must(t, errors.Join(k.Set(t.Context(), false), k.Set(t.Context(), true), k.Set(t.Context(), true)))
		held := <-locks
		if held.request != "sleep miao block" || !held.isHeld(t) || len(locks) > 0 {
			t.Errorf("want one lock that holds, got %q and %d more", held.request, len(locks))
		}
		rig.Must(t, k.Set(t.Context(), false))
		rig.Until(t, "the release", func() bool { return !held.isHeld(t) })
	}
}

func TestReleasedWhenKilled(t *testing.T) {
	l := enter(t)
	locks := startLogind(t, l)
	self, err := os.Executable()
	rig.Must(t, err)
	l.Env = l.Env.With(holderVar, "1")
	holder := rig.NewWindow(t, l.Command(self), 80, 24)
	holder.Await("<nil>")
	held := <-locks
	if !held.isHeld(t) {
		t.Fatal("the lock does not hold")
	}
	holder.Signal(syscall.SIGKILL)
	rig.Until(t, "the release", func() bool { return !held.isHeld(t) })
}

func TestRefusalIsReportedOnce(t *testing.T) {
	enter(t)
	var k Keeper
	for range 2 {
		if err := k.Set(t.Context(), true); err == nil || !strings.Contains(err.Error(), "systemd-inhibit: Failed to inhibit") {
			t.Errorf("with no logind: %v", err)
		}
		rig.Must(t, errors.Join(k.Set(t.Context(), true), k.Set(t.Context(), false)))
	}
}

func TestCaffeinate(t *testing.T) {
	l, k := enter(t), Keeper{system: "darwin"}
	if err := k.Set(t.Context(), true); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("with no caffeinate: %v", err)
	}
	calls := l.StandIn("caffeinate", `shift; exec "$@"`)
	rig.Must(t, errors.Join(k.Set(t.Context(), false), k.Set(t.Context(), true), k.Set(t.Context(), false)))
	if got := calls(); !reflect.DeepEqual(got, [][]string{{"-i", "/bin/cat"}}) {
		t.Errorf("caffeinate got %q", got)
	}

	l.Install("caffeinate", "exec sleep 600")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := k.Set(ctx, true); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with one that hangs: %v", err)
	}
}
