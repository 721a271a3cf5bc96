//go:build linux

package rig

import (
	_ "embed"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"miao/internal/wire"
)

//go:embed claude-version
var claudeVersion string

// InstallClaude puts the pinned Claude Code on the PATH of the machine's logins.
// It talks to the model that is returned, with a dummy key, and trusts the folders.
func (m *Machine) InstallClaude(trusted ...string) *Model {
	m.t.Helper()
	if interfaces, err := net.Interfaces(); os.Getuid() == 0 && (err != nil || hasWayOut(interfaces)) {
		m.t.Fatal("as root, an agent may run only where there is nothing but loopback")
	}
	pinned := filepath.Join(cached(m.t, "claude-"+claudeVersion), "claude")
	model := newModel(m.t)
	m.Install("claude", fmt.Sprintf("export ANTHROPIC_BASE_URL=%s ANTHROPIC_AUTH_TOKEN=dummy CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1\nexec '%s' --permission-mode default \"$@\"",
		model.server.URL, pinned))
	projects := map[string]any{}
	for _, dir := range trusted {
		projects[dir] = map[string]bool{"hasTrustDialogAccepted": true}
	}
	WriteFile(m.t, m.Path(".claude.json"), string(wire.JSON(map[string]any{"hasCompletedOnboarding": true, "projects": projects})))
	WriteFile(m.t, m.Path(".claude/settings.json"), `{"includeCoAuthoredBy":false}`)
	return model
}

func hasWayOut(interfaces []net.Interface) bool {
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return true
		}
	}
	return false
}
