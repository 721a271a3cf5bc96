//go:build linux

package e2e

import (
	"strings"
	"testing"

	"miao/internal/rig"
	"miao/internal/wire"
)

func TestDashboardStartsOpensCopiesAndKills(t *testing.T) {
	l := laptop(t)
	l.StartDisplay()
	l.Configure("\ufeff[Launcher]\r\ndefault_agent = 'shell'\r\nbogus = 1\r\n")
	w := l.Open()
	w.Await("No sessions yet", "launcher.bogus: there is no such key")
	w.Type("?")
	w.Await("copy the conversation id")
	w.Type("qo")
	w.Await("prompt>")
	w.AwaitGone("Sessions")
	w.Type("echo $((6*7)); sleep 600\r")
	w.Await("42")
	shell := l.AwaitRow(l.Rows()[0].ID, func(r wire.Row) bool { return r.HasJob })
	w.Type(rig.Detach)
	w.Await("Sessions", "42")
	// Keys from the moment of a hand-over are not run as commands.
	w.Until("the id on the clipboard", func() bool { w.Type("y"); return l.Clipboard("UTF8_STRING") == shell.ID })

	other := l.Do("run", "--name", "other", "--", "sh", "-c", "echo previewed; exit 1")
	w.Await("■ exited 1")
	w.Type("j")
	w.Await("previewed")
	w.Type("x")
	w.Await("ended other")
	equal(t, "the killed row", l.Row(other).ID, "")

	w.Type("x")
	w.Await("End this session?")
	w.Type("n")
	w.AwaitGone("End this session?")
	equal(t, "rows after declining", len(l.Rows()), 1)
	w.Type("xy")
	w.Await("No sessions yet")
	w.Type("q")
	equal(t, "the exit code", w.Wait(), 0)
	atBaseline(t, w)
}

func TestDashboardAddsAHost(t *testing.T) {
	l := laptop(t)
	box := rig.NewHost(t, "box")
	w := l.Open()
	w.Await("No sessions yet")
	w.Type(" ha\r")
	w.Await("cannot name a host")
	w.Type("box\t\t\x1b[200~-F " + box.SSHConfig + "\x1b[201~\t \r")
	w.Await("box is connected")
	equal(t, "the clipboard", l.AwaitHost("box", wire.HostConnected).Clipboard, wire.ClipboardOn)
	w.Type("o")
	w.Await("claude is not installed")
	w.Type("\x1b")
	w.AwaitGone("Not started")
	w.Type(" hjw")
	w.Await("prompt>")
	w.Type("pwd\r")
	w.Await(box.Home)
	w.Type(rig.Detach)
	w.Await("Sessions", box.Home)

	box.Network.Refuse()
	box.Network.Cut()
	w.Await("box offline", "? offline")
	if !strings.Contains(w.Screen(), box.Home) {
		t.Fatalf("the last preview is gone:\n%s", w.Screen())
	}
}
