package tui

import (
	"context"
	"runtime"
	"testing"

	"github.com/creack/pty"

	"miao/internal/rig"
)

func TestDashboardGetsASpareThread(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	user, terminal, err := pty.Open()
	rig.Must(t, err)
	defer user.Close()
	defer terminal.Close()
	d := newDesk(t, "terminal.backend = 'inline'")
	ctx, stop := context.WithCancel(t.Context())
	d.ctx, d.desk.In, d.desk.Out = ctx, terminal, terminal
	_, err = user.WriteString("q\n")
	rig.Must(t, err)
	rig.Must(t, show(d.model, stop))
	if threads := runtime.GOMAXPROCS(0); threads != 2 {
		t.Errorf("it ran on %d threads, want 2", threads)
	}
}
