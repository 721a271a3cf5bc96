//go:build linux && screenshot

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"miao/internal/rig"
	"miao/internal/wire"
)

// TestScreenshot takes the README's picture: real agents, with a mock model, in kitty.
func TestScreenshot(t *testing.T) {
	l := rig.NewLaptop(t)
	l.StartDisplay()
	machines := map[string]*rig.Machine{"local": l.Machine, "box": l.AddHost("box").Machine, "gpu": l.AddHost("gpu").Machine}
	start := func(agent, host, dir, branch, name, prompt string) (*rig.Model, string) {
		machines[host].Sh("git init -q -b " + branch + " " + dir)
		model := machines[host].InstallAgent(agent, machines[host].Path(dir))
		id := l.Do("new", agent, "--host", host, "--dir", "~/"+dir, "--name", name, "--prompt", prompt)
		model.AwaitTurn()
		return model, id
	}
	model, asking := start("claude", "box", "shop", "login", "fix-login", "fix the login test")
	model.Call("Bash", input{"command": "rm -r build && make -j$(nproc) test", "description": "Rebuild, and run the tests"})
	l.AwaitStatus(asking, wire.StatusApproval)
	model, finished := start("codex", "gpu", "ranker", "main", "eval", "compare the two rankers")
	model.Say("Finished.")
	l.AwaitRow(finished, func(row wire.Row) bool { return row.Status == wire.StatusDone && row.ContextTokens > 0 })
	start("claude", "local", "blog", "drafts", "proofread", "proofread the new post")
	start("codex", "box", "search", "index", "speed-up", "speed up the search")
	l.AwaitStatus(l.Do("new", "shell", "--host", "gpu", "--dir", "~/ranker", "--name", "shell"), wire.StatusIdle)

	socket := "unix:" + filepath.Join(l.Dir, "kitty")
	l.StartKitty("allow_remote_control yes\nlisten_on none\nfont_size 10\nremember_window_size no\ninitial_window_width 1280\ninitial_window_height 640\nbackground #16161e",
		"--listen-on", socket, l.Miao)
	rig.Until(t, "the preview", func() bool {
		return strings.Contains(rig.Run(t, l.Command("kitty", "@", "--to", socket, "get-text")).Stdout, "Do you want to proceed")
	})
	picture, err := filepath.Abs("../../docs/dashboard.png")
	rig.Must(t, err)
	l.Sh("import -window root -crop 1280x640+0+0 +repage -strip +dither -colors 255 '" + picture + "'")
}
