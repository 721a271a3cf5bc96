package tui

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"miao/dashboard/sessions"
	"miao/internal/config"
	"miao/internal/wire"
	"miao/transport/client"
)

type fixedState client.State

func (s *fixedState) State() (client.State, <-chan struct{}) { return client.State(*s), nil }

func dashboard(t *testing.T, toml string, count int) (*model, *fixedState) {
	state := &fixedState{Hosts: []wire.Host{
		{HostSettings: wire.HostSettings{Name: "local"}, State: wire.HostConnected},
		{HostSettings: wire.HostSettings{Name: "box", Target: "box"}, State: wire.HostFailed, Error: strings.Repeat("a long reason ", 20)},
	}}
	for i := range count {
		state.Rows = append(state.Rows, wire.Row{
			ID: fmt.Sprintf("row%03d", i), Host: "local", Name: fmt.Sprintf("修复登录 🐈 %d", i), Agent: "claude", Dir: "~/a/long/path/to/a/project",
			Status: wire.Statuses[i%len(wire.Statuses)], LastPrompt: strings.Repeat("words ", 50), ContextTokens: 1000 * i,
		})
	}
	settings, warnings := config.Parse([]byte(toml))
	m := newModel(t.Context(), sessions.Desk{Config: settings}, state, warnings)
	m.refresh()
	m.Update(tea.WindowSizeMsg{Width: 100, Height: 30})
	return m, state
}

func press(m *model, keys string) {
	for _, key := range keys {
		m.Update(tea.KeyPressMsg{Code: key, Text: string(key)})
	}
}

func TestEveryScreenFitsEverySize(t *testing.T) {
	for _, count := range []int{0, 3, 60} {
		for _, keys := range []string{"", "G", " ", "?", "x", " hj", " ha", "e"} {
			m, _ := dashboard(t, "bogus = 1", count)
			press(m, keys)
			m.preview.lines = []string{"\x1b[41m" + strings.Repeat("宽", 200), "\x1b]0;title\a\x1b[2Jtext"}
			for _, size := range [][2]int{{0, 0}, {1, 1}, {10, 9}, {40, 12}, {41, 24}, {80, 24}, {200, 60}} {
				m.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
				screen := m.render()
				lines := strings.Split(screen, "\n")
				if size[0] >= 40 && len(lines) != size[1] || strings.Contains(screen, "\x1b[2J") || strings.Contains(screen, "\x1b]0") {
					t.Fatalf("%d rows, keys %q, at %v:\n%s", count, keys, size, screen)
				}
				for _, line := range lines {
					if ansi.StringWidth(line) > size[0] {
						t.Fatalf("%d rows, keys %q, at %v: %q is too wide", count, keys, size, line)
					}
				}
			}
		}
	}
}

func TestNarrowTableShowsStatusAndName(t *testing.T) {
	m, _ := dashboard(t, "", 60)
	m.Update(tea.WindowSizeMsg{Width: 40, Height: 20})
	press(m, "G")
	if screen := ansi.Strip(m.render()); !strings.Contains(screen, "❯ ● working   local  修复登录 🐈 59") {
		t.Fatalf("got:\n%s", screen)
	}
}

func TestCursorStaysOnItsSession(t *testing.T) {
	m, state := dashboard(t, "", 4)
	press(m, "jj")
	for _, step := range []struct {
		order []int
		want  string
	}{{[]int{2, 0, 1, 3}, "row002"}, {[]int{3, 1}, "row003"}} {
		all, _ := dashboard(t, "", 4)
		state.Rows = nil
		for _, i := range step.order {
			state.Rows = append(state.Rows, all.state.Rows[i])
		}
		m.Update(changedMsg{})
		if row, _ := m.table.selected(); row.ID != step.want {
			t.Fatalf("with %v the cursor is on %s, want %s", step.order, row.ID, step.want)
		}
	}
}

func TestUsersBindingTakesTheKey(t *testing.T) {
	m, _ := dashboard(t, "[keybinds]\nbottom = ['x', 'Shift+b']\nhelp = []\nprev = 'x'", 4)
	if !strings.Contains(m.footer.message, `keybinds.prev: "x" is already bound to bottom`) {
		t.Fatalf("the warning is %q", m.footer.message)
	}
	for keys, want := range map[string]int{"x": 3, "B": 3, "G": 0, "?j": 1} {
		if press(m, "gg"+keys); m.table.cursor != want || m.panel != nil {
			t.Errorf("%q: the cursor is at %d, want %d", keys, m.table.cursor, want)
		}
	}
}

func TestKeysDuringAHandOverAreNotCommands(t *testing.T) {
	m, _ := dashboard(t, "", 4)
	m.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
	if press(m, "jx"); m.table.cursor != 0 || m.panel != nil {
		t.Fatal("a key meant for the session ran as a command")
	}
}

func TestKeysTypedAheadOfANewSessionAreNotCommands(t *testing.T) {
	m, _ := dashboard(t, "", 4)
	press(m, "ojfix")
	if _, waiting := m.panel.(*startingPanel); !waiting || m.table.cursor != 0 {
		t.Fatalf("the panel is %T, and the cursor at %d", m.panel, m.table.cursor)
	}
}
